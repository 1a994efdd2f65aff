//! Finds what waits for itself.

use std::hash::Hash;

use itertools::Itertools;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::GraphMap;
use petgraph::visit::{Dfs, NodeFiltered, Reversed, Walker};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Module, Symbol};
use crate::{Code, Problem};

pub(super) type Graph<N> = GraphMap<N, (), petgraph::Directed, FxBuildHasher>;

/// What waits, or is waited for.
///
/// A call has two of these, since each of its outputs waits for some of its arguments only.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Wait {
    /// For a call: its source, its instances and its `depends_on`, which every output waits for.
    Symbol(Symbol),
    /// A call with all its arguments.
    WholeCall(usize),
}

impl Wait {
    pub(super) fn symbol(self) -> Symbol {
        match self {
            Wait::Symbol(symbol) => symbol,
            Wait::WholeCall(index) => Symbol::Call(index),
        }
    }
}

pub(super) fn find(module: &mut Module, waits: &[(Wait, Wait)]) {
    if knots_among(&module.graph, |_| true).is_empty() {
        return;
    }
    find_value_cycles(module, waits);
    find_validation_cycles(module);
}

fn find_value_cycles(module: &mut Module, waits: &[(Wait, Wait)]) {
    let calls =
        (0..module.calls.len()).map(|it| (Wait::WholeCall(it), Wait::Symbol(Symbol::Call(it))));
    let graph = Graph::from_edges(waits.iter().copied().chain(calls));
    // Most cycles through a variable's validations leave every value computable.
    for knot in knots_among(&graph, |wait| !matches!(wait.symbol(), Symbol::Variable(_))) {
        let Some(&first) = knot.iter().min() else { continue };
        let path = path_back(&graph, first, graph.neighbors(first), &knot).unwrap_or_default();
        let mut path = path.into_iter().map(Wait::symbol).dedup().collect_vec();
        if let [only] = path[..] {
            path.push(only);
        }
        let summary = format!("{} depends on itself", module.address(first.symbol()));
        module.problems.extend(module.declaration(first.symbol()).map(|location| {
            Problem::new(Code::ReferenceCycle, location, summary)
                .with_detail(module.describe_path(&path))
        }));
    }
}

fn find_validation_cycles(module: &mut Module) {
    let knots = knots_among(&module.graph, |symbol| !matches!(symbol, Symbol::Call(_)));
    let knot_of: FxHashMap<Symbol, &FxHashSet<Symbol>> =
        knots.iter().flat_map(|knot| knot.iter().map(move |&symbol| (symbol, knot))).collect();
    for index in 0..module.rules.len() {
        let rule = &module.rules[index];
        if let (Symbol::Variable(_), Some(knot)) = (rule.owner, knot_of.get(&rule.owner)) {
            let reads = rule.reads.iter().copied().filter(|&read| read != rule.owner);
            module.rules[index].cycle = path_back(&module.graph, rule.owner, reads, knot);
        }
    }
}

/// The groups of nodes in which each waits for all the others, or for itself.
fn knots_among<N: Copy + Ord + Hash>(
    graph: &Graph<N>,
    include: impl Fn(N) -> bool,
) -> Vec<FxHashSet<N>> {
    let components = kosaraju_scc(&NodeFiltered::from_fn(graph, include));
    let is_knot = |nodes: &Vec<N>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
    components.into_iter().filter(is_knot).map(FxHashSet::from_iter).collect()
}

/// A short path from `start`, through one of `first_steps`, back to `start`.
fn path_back<N: Copy + Ord + Hash>(
    graph: &Graph<N>,
    start: N,
    mut first_steps: impl Iterator<Item = N>,
    knot: &FxHashSet<N>,
) -> Option<Vec<N>> {
    let first = first_steps.find(|step| knot.contains(step))?;
    let within = NodeFiltered::from_fn(graph, |node| knot.contains(&node));
    let (_, rest) = astar(&within, first, |node| node == start, |_| 1, |_| 0)?;
    Some([vec![start], rest].concat())
}

impl Module {
    /// `symbol`, and all that waits for it.
    pub fn dependents(&self, symbol: Symbol) -> FxHashSet<Symbol> {
        let graph = Reversed(&self.graph);
        Dfs::new(graph, symbol).iter(graph).collect()
    }

    /// Such as `var.a → local.b → var.a`, with the middle of a long path left out.
    pub fn describe_path(&self, path: &[Symbol]) -> String {
        const SHOWN_AT_EACH_END: usize = 5;
        let join = |part: &[Symbol]| part.iter().map(|&symbol| self.address(symbol)).join(" → ");
        if path.len() <= 2 * SHOWN_AT_EACH_END {
            return join(path);
        }
        format!(
            "{} → … → {}",
            join(&path[..SHOWN_AT_EACH_END]),
            join(&path[path.len() - SHOWN_AT_EACH_END..])
        )
    }
}
