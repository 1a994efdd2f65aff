//! Finds what waits for itself.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graphmap::GraphMap;
use petgraph::visit::{Dfs, NodeFiltered, Reversed, Walker};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;

use super::{Module, Symbol};
use crate::{Code, Diagnostic};

pub(super) type Graph<N> = GraphMap<N, (), petgraph::Directed, FxBuildHasher>;

/// What waits, or is waited for.
///
/// A call has several of these, since each of its outputs waits for some of its arguments only.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Wait {
    /// For a call: its source, its instances and its `depends_on`, which every output waits for.
    Symbol(Symbol),
    Argument {
        call: usize,
        index: usize,
    },
    /// A call with all its arguments.
    WholeCall(usize),
}

/// What waits for what, in more detail than the module's graph keeps.
#[derive(Default)]
pub(super) struct Waits {
    pub(super) edges: Vec<(Wait, Wait)>,
    pub(super) output_reads: Vec<OutputRead>,
    /// Which of those come from each declaration, and then from each rule.
    pub(super) stretches: Vec<Stretch>,
}

pub(super) struct Stretch {
    /// The address of the block or attribute, unless there is more to say of its references.
    pub(super) sound_node: Option<usize>,
    pub(super) edges: Range<usize>,
    pub(super) output_reads: Range<usize>,
}

#[derive(Clone)]
pub(super) struct OutputRead {
    pub(super) reader: Wait,
    pub(super) call: usize,
    pub(super) output: SmolStr,
}

impl Waits {
    pub(super) fn extend_from(&mut self, other: &Waits, stretch: &Stretch) {
        self.edges.extend_from_slice(&other.edges[stretch.edges.clone()]);
        self.output_reads.extend_from_slice(&other.output_reads[stretch.output_reads.clone()]);
    }
}

impl Wait {
    pub(super) fn symbol(self) -> Symbol {
        match self {
            Wait::Symbol(symbol) => symbol,
            Wait::Argument { call, .. } | Wait::WholeCall(call) => Symbol::Call(call),
        }
    }
}

/// Makes the graph of the module's waits. Most edits leave it as it was in `earlier`.
pub(super) fn connect(module: &mut Module, earlier: &Module) {
    if module.waits.edges == earlier.waits.edges && module.calls.len() == earlier.calls.len() {
        module.graph = earlier.graph.clone();
        module.has_cycle = earlier.has_cycle;
        module.call_order = earlier.call_order.clone();
        return;
    }
    let edges = module.waits.edges.iter().map(|(from, to)| (from.symbol(), to.symbol()));
    module.graph = Arc::new(Graph::from_edges(edges));
    module.has_cycle = !cycles_among(&module.graph, |_| true).is_empty();
    module.call_order = call_order(module);
}

pub(super) fn find(module: &mut Module) {
    if !module.has_cycle {
        return;
    }
    find_validation_cycles(module);
    let problems = value_cycles(module, Vec::new());
    module.may_cycle_through_calls = problems.is_empty();
    module.problems.extend(problems);
}

impl Module {
    /// `symbol`, and all that waits for it.
    pub fn dependents(&self, symbol: Symbol) -> FxHashSet<Symbol> {
        let graph = Reversed(&*self.graph);
        Dfs::new(graph, symbol).iter(graph).collect()
    }

    /// `symbol`, and all that it waits for.
    pub fn prerequisites(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        Dfs::new(&*self.graph, symbol).iter(&*self.graph)
    }

    /// Such as `var.a → local.b → var.a`, with the middle of a long path left out.
    pub fn describe_path(&self, path: &[Symbol]) -> String {
        const SHOWN_AT_EACH_END: usize = 5;
        let join = |part: &[Symbol]| part.iter().map(|&symbol| self.address(symbol)).join(" → ");
        if path.len() <= 2 * SHOWN_AT_EACH_END {
            return join(path);
        }
        let (start, end) = (&path[..SHOWN_AT_EACH_END], &path[path.len() - SHOWN_AT_EACH_END..]);
        format!("{} → … → {}", join(start), join(end))
    }

    /// The cycles that go into a called module by an argument, and come out by an output.
    pub fn cycles_through_calls<'m>(
        &self,
        callee: impl Fn(usize) -> Option<&'m Module>,
    ) -> Vec<Diagnostic> {
        if !self.may_cycle_through_calls {
            return Vec::new();
        }
        let mut crossings = Vec::new();
        let readers = self.waits.output_reads.iter().map(|it| ((it.call, &it.output), it.reader));
        for ((call, output), readers) in readers.into_group_map().into_iter().sorted() {
            let Some(callee) = callee(call) else { continue };
            let names = callee.variables_behind(output).into_iter();
            for index in names.filter_map(|name| self.calls[call].arguments.get_index_of(name)) {
                let argument = Wait::Argument { call, index };
                crossings.extend(readers.iter().map(|&reader| (reader, argument)));
            }
        }
        value_cycles(self, crossings)
    }

    /// The variables that an output is sure to wait for. The way through a further call is left out.
    fn variables_behind(&self, output: &str) -> Vec<&SmolStr> {
        let mut pending = Vec::from_iter(self.outputs.get_index_of(output).map(Symbol::Output));
        let (mut seen, mut names) = (FxHashSet::default(), Vec::new());
        while let Some(symbol) = pending.pop() {
            match symbol {
                Symbol::Variable(index) => names.push(&self.variables[index].name),
                Symbol::Call(_) => {}
                _ => pending.extend(self.graph.neighbors(symbol).filter(|&it| seen.insert(it))),
            }
        }
        names
    }
}

fn value_cycles(module: &Module, crossings: Vec<(Wait, Wait)>) -> Vec<Diagnostic> {
    let mut graph = Graph::from_edges(module.waits.edges.iter().copied().chain(crossings));
    for (call, declared) in module.calls.values().enumerate() {
        let arguments = (0..declared.arguments.len()).map(|index| Wait::Argument { call, index });
        let parts = arguments.chain([Wait::Symbol(Symbol::Call(call))]);
        graph.extend(parts.map(|part| (Wait::WholeCall(call), part)));
    }
    // Most cycles through a variable's validations leave every value computable.
    let cycles = cycles_among(&graph, |wait| !matches!(wait.symbol(), Symbol::Variable(_)));
    cycles.iter().filter_map(|cycle| cycle_problem(module, &graph, cycle)).collect()
}

fn cycle_problem(
    module: &Module,
    graph: &Graph<Wait>,
    cycle: &FxHashSet<Wait>,
) -> Option<Diagnostic> {
    let &first = cycle.iter().min()?;
    let path = path_back(graph, first, graph.neighbors(first), cycle)?;
    let mut symbols = path.iter().map(|wait| wait.symbol()).dedup().collect_vec();
    if let [only] = symbols[..] {
        symbols.push(only);
    }
    let mut detail = module.describe_path(&symbols);
    if path.iter().any(|wait| matches!(wait, Wait::WholeCall(_))) {
        detail.push_str("\nWhat names a module, but not one of its outputs by a fixed path, waits for all its arguments.");
    }
    let summary = format!("{} depends on itself", module.address(first.symbol()));
    let location = module.declaration(first.symbol())?;
    Some(Diagnostic::new(Code::ReferenceCycle, location, summary).with_detail(detail))
}

fn find_validation_cycles(module: &mut Module) {
    let cycles = cycles_among(&module.graph, |symbol| !matches!(symbol, Symbol::Call(_)));
    let cycle_of: FxHashMap<Symbol, &FxHashSet<Symbol>> =
        cycles.iter().flat_map(|cycle| cycle.iter().map(move |&symbol| (symbol, cycle))).collect();
    for index in 0..module.rules.len() {
        let rule = &module.rules[index];
        if let (Symbol::Variable(_), Some(cycle)) = (rule.owner, cycle_of.get(&rule.owner)) {
            let reads = rule.reads.iter().copied().filter(|&read| read != rule.owner);
            module.rules[index].cycle = path_back(&module.graph, rule.owner, reads, cycle);
        }
    }
}

/// The groups of nodes in which each waits for all the others, or for itself.
fn cycles_among<N: Copy + Ord + Hash>(
    graph: &Graph<N>,
    include: impl Fn(N) -> bool,
) -> Vec<FxHashSet<N>> {
    let components = kosaraju_scc(&NodeFiltered::from_fn(graph, include));
    let is_cycle = |nodes: &Vec<N>| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]);
    components.into_iter().filter(is_cycle).map(FxHashSet::from_iter).collect()
}

/// A short path from `start`, through one of `first_steps`, back to `start`.
fn path_back<N: Copy + Ord + Hash>(
    graph: &Graph<N>,
    start: N,
    mut first_steps: impl Iterator<Item = N>,
    cycle: &FxHashSet<N>,
) -> Option<Vec<N>> {
    let first = first_steps.find(|step| cycle.contains(step))?;
    let within = NodeFiltered::from_fn(graph, |node| cycle.contains(&node));
    let (_, rest) = astar(&within, first, |node| node == start, |_| 1, |_| 0)?;
    Some([vec![start], rest].concat())
}

fn call_order(module: &Module) -> Vec<usize> {
    let all = 0..module.calls.len();
    if all.len() < 2 {
        return all.collect();
    }
    let in_order =
        kosaraju_scc(&*module.graph).into_iter().flatten().filter_map(|symbol| match symbol {
            Symbol::Call(index) => Some(index),
            _ => None,
        });
    in_order.chain(all).unique().collect()
}
