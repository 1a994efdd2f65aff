//! What, among all that a failure is made from, decides how much it weighs.
//!
//! Thousands of failures may share thousands of sources, so each source is summed up only once.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::GraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tfcond_model::{Instance, Node, Symbol};

/// One earlier failure is enough to name, and a few spare ones cover those that do not count.
const MOST_KEPT: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Influences<'e> {
    pub(super) reads_workspace: bool,
    /// The variables of the root module.
    pub(super) inputs: BTreeSet<usize>,
    /// The first few variables that fail a validation.
    pub(super) invalid: BTreeSet<Node<'e>>,
    /// The resources and outputs of the same module instance that fail a condition.
    pub(super) stopped: BTreeSet<Node<'e>>,
    pub(super) is_stopped_in_other_module: bool,
}

impl<'e> Influences<'e> {
    /// The influences on each of `starts`, and on all that they are made from.
    pub(super) fn of_all(
        starts: Vec<Node<'e>>,
        invalid: &FxHashSet<Node<'e>>,
        stopped: &FxHashSet<Node<'e>>,
    ) -> FxHashMap<Node<'e>, Influences<'e>> {
        let mut graph: GraphMap<Node, (), petgraph::Directed, FxBuildHasher> = GraphMap::default();
        for node in Node::sources_of_all(starts) {
            graph.add_node(node);
            graph.extend(node.direct_sources().into_iter().map(|source| (node, source)));
        }
        let mut all: FxHashMap<Node, Influences> = FxHashMap::default();
        // Each group is a node or a cycle, and comes after those that it is made from.
        for group in kosaraju_scc(&graph) {
            let mut influences = Influences::default();
            for &node in &group {
                influences.reads_workspace |= node.symbol == Symbol::Workspace;
                if let (true, Symbol::Variable(index)) = (node.instance.is_root(), node.symbol) {
                    influences.inputs.insert(index);
                }
                if invalid.contains(&node) {
                    influences.invalid.insert(node);
                }
                if stopped.contains(&node) {
                    influences.stopped.insert(node);
                }
                for source in graph.neighbors(node).filter_map(|source| all.get(&source)) {
                    influences.add(source, node.instance);
                }
            }
            all.extend(group.into_iter().map(|node| (node, influences.clone())));
        }
        all
    }

    /// Takes on the influences on a source of something in `instance`.
    pub(super) fn add(&mut self, source: &Influences<'e>, instance: Instance<'e>) {
        self.reads_workspace |= source.reads_workspace;
        self.inputs.extend(&source.inputs);
        self.invalid.extend(&source.invalid);
        while self.invalid.len() > MOST_KEPT {
            self.invalid.pop_last();
        }
        self.is_stopped_in_other_module |= source.is_stopped_in_other_module;
        for &node in &source.stopped {
            if node.instance == instance {
                self.stopped.insert(node);
            } else {
                self.is_stopped_in_other_module = true;
            }
        }
    }
}
