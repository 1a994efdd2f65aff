//! What a value is made from, and what it waits for, across module instances.

use rustc_hash::FxHashSet;
use tfcond_eval::references;
use tfcond_syntax::Expr;

use super::{Evaluation, Instance, Supply, Verdict};
use crate::{Problem, Severity, Symbol, Target};

/// A symbol of one module instance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node {
    pub instance: usize,
    pub symbol: Symbol,
}

impl Verdict<'_> {
    pub fn node(&self) -> Node {
        self.frame.instance.node(self.rule.owner)
    }

    /// What the rule names.
    pub fn direct_sources(&self) -> Vec<Node> {
        let (instance, owner) = (self.frame.instance, Some(self.rule.owner));
        self.rule.expressions().flat_map(|expr| instance.named_in(owner, expr)).collect()
    }

    /// All that the rule's values are made from.
    pub fn sources(&self) -> FxHashSet<Node> {
        self.frame.instance.evaluation.sources_of_all(self.direct_sources())
    }
}

impl Evaluation<'_> {
    /// All that the value of `node` is made from, itself included.
    pub fn sources(&self, node: Node) -> FxHashSet<Node> {
        self.sources_of_all(vec![node])
    }

    pub fn sources_of_all(&self, nodes: Vec<Node>) -> FxHashSet<Node> {
        reach(nodes, |node| self.direct_sources(node))
    }

    /// An error in something that `expr`, in the root module, is made from.
    pub fn error_behind(&self, expr: &Expr) -> Option<Problem> {
        let mut faults = self.faults();
        faults.retain(|fault| fault.problem.severity == Severity::Error);
        let sources = self.sources_of_all(self.root_instance().named_in(None, expr));
        faults.into_iter().find(|fault| sources.contains(&fault.node)).map(|fault| fault.problem)
    }

    /// All that Terraform evaluates before `node`, so that a failure of theirs keeps it from running.
    pub fn prerequisites(&self, node: Node) -> FxHashSet<Node> {
        let mut nodes = reach(vec![node], |node| self.direct_prerequisites(node));
        nodes.remove(&node);
        nodes
    }

    /// What the value of `node` is made from, one step back.
    pub fn direct_sources(&self, node: Node) -> Vec<Node> {
        let instance = self.instance(node.instance);
        let named = instance.module().graph.neighbors(node.symbol).map(|it| instance.node(it));
        match node.symbol {
            Symbol::Variable(index) => match instance.supply(index) {
                Supply::Argument(argument, frame) => {
                    frame.instance.named_in(Some(frame.owner), &argument.value)
                }
                Supply::Input(_) | Supply::Default => Vec::new(),
            },
            Symbol::Call(index) => {
                let outputs = instance.children(index).flat_map(|child| {
                    (0..child.module().outputs.len()).map(move |it| child.node(Symbol::Output(it)))
                });
                named.chain(outputs).collect()
            }
            _ => named.collect(),
        }
    }

    /// Beside its sources, `node` waits for what its validations read, and for its module's call.
    fn direct_prerequisites(&self, node: Node) -> Vec<Node> {
        let instance = self.instance(node.instance);
        let mut nodes = self.direct_sources(node);
        nodes.extend(instance.module().graph.neighbors(node.symbol).map(|it| instance.node(it)));
        if let Some((call, frame)) = instance.caller() {
            for attribute in call.repeat.attribute().into_iter().chain(&call.depends_on) {
                nodes.extend(frame.instance.named_in(Some(frame.owner), &attribute.value));
            }
        }
        nodes
    }
}

fn reach(mut pending: Vec<Node>, next: impl Fn(Node) -> Vec<Node>) -> FxHashSet<Node> {
    let mut reached = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(next(node));
        }
    }
    reached
}

impl Instance<'_> {
    /// Whether `expr` is made of nothing that only Terraform knows, and that might settle it.
    pub(crate) fn knows_as_much_as_terraform(self, expr: &Expr) -> bool {
        let sources = self.evaluation.sources_of_all(self.named_in(None, expr));
        sources.into_iter().all(|Node { instance, symbol }| {
            let instance = self.evaluation.instance(instance);
            match symbol {
                Symbol::Variable(index) => instance.variable(index).first_hidden().is_none(),
                Symbol::Local(index) => instance.local(index).first_hidden().is_none(),
                Symbol::Resource(index) => {
                    instance.module().resources[index].address.kind == "terraform_data"
                }
                Symbol::Call(index) => instance.children(index).next().is_some(),
                _ => true,
            }
        })
    }

    /// The nodes that `expr` names, when it is a part of `owner`.
    fn named_in(self, owner: Option<Symbol>, expr: &Expr) -> Vec<Node> {
        let mut nodes = Vec::new();
        for reference in references(expr) {
            let Ok((target, _)) = Target::parse(reference.root, reference.steps) else { continue };
            match target {
                Target::Resource(it) if it.kind == "output" && owner == Some(Symbol::Run) => {
                    let output = self.module().outputs.get_index_of(&it.name);
                    nodes.extend(output.map(|index| self.node(Symbol::Output(index))));
                }
                Target::SelfObject => nodes.extend(owner.map(|owner| self.node(owner))),
                Target::EachKey | Target::EachValue | Target::CountIndex => {
                    let repeat = owner.and_then(|owner| self.module().repeat(owner).attribute());
                    nodes.extend(repeat.into_iter().flat_map(|it| self.named_in(None, &it.value)));
                }
                _ => nodes.extend(self.module().symbol(&target).map(|symbol| self.node(symbol))),
            }
        }
        nodes
    }
}
