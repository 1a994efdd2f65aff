//! Finds what waits for itself.

use itertools::Itertools;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::visit::{Dfs, NodeFiltered, Reversed, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Module, Symbol};
use crate::{Code, Problem};

pub(super) fn find(module: &mut Module) {
    // A call's outputs each wait for their own inputs only, so a loop through one may be no cycle.
    let knots = knots_among(module, |symbol| !matches!(symbol, Symbol::Call(_)));
    if knots.is_empty() {
        return;
    }

    // Most cycles through a variable's validations leave every value computable.
    let value_knots =
        knots_among(module, |symbol| matches!(symbol, Symbol::Local(_) | Symbol::Resource(_)));
    for knot in &value_knots {
        let Some(&first) = knot.iter().min() else { continue };
        let path =
            path_back(module, first, module.graph.neighbors(first), knot).unwrap_or_default();
        module.problems.extend(module.declaration(first).map(|location| {
            Problem::new(
                Code::ReferenceCycle,
                location,
                format!("{} depends on itself", module.address(first)),
            )
            .with_detail(module.describe_path(&path))
        }));
    }

    let knot_of: FxHashMap<Symbol, &FxHashSet<Symbol>> =
        knots.iter().flat_map(|knot| knot.iter().map(move |&symbol| (symbol, knot))).collect();
    for index in 0..module.rules.len() {
        let rule = &module.rules[index];
        if let (Symbol::Variable(_), Some(knot)) = (rule.owner, knot_of.get(&rule.owner)) {
            let reads = rule.reads.iter().copied().filter(|&read| read != rule.owner);
            module.rules[index].cycle = path_back(module, rule.owner, reads, knot);
        }
    }
}

/// The groups of symbols in which each waits for all the others, or for itself.
fn knots_among(module: &Module, include: impl Fn(Symbol) -> bool) -> Vec<FxHashSet<Symbol>> {
    let components = kosaraju_scc(&NodeFiltered::from_fn(&module.graph, include));
    let is_knot = |symbols: &Vec<Symbol>| {
        symbols.len() > 1 || module.graph.contains_edge(symbols[0], symbols[0])
    };
    components.into_iter().filter(is_knot).map(FxHashSet::from_iter).collect()
}

/// A short path from `start`, through one of `first_steps`, back to `start`.
fn path_back(
    module: &Module,
    start: Symbol,
    mut first_steps: impl Iterator<Item = Symbol>,
    knot: &FxHashSet<Symbol>,
) -> Option<Vec<Symbol>> {
    let first = first_steps.find(|step| knot.contains(step))?;
    let within = NodeFiltered::from_fn(&module.graph, |symbol| knot.contains(&symbol));
    let (_, rest) = astar(&within, first, |symbol| symbol == start, |_| 1, |_| 0)?;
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
