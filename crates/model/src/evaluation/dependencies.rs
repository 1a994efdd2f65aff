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

    /// All that the rule's values are made from.
    pub fn sources(&self) -> FxHashSet<Node> {
        let instance = self.frame.instance;
        let named =
            self.rule.expressions().flat_map(|expr| instance.named_in(Some(self.rule.owner), expr));
        instance.evaluation.reach(named.collect(), false)
    }
}

impl Evaluation<'_> {
    /// All that the value of `node` is made from, itself included.
    pub fn sources(&self, node: Node) -> FxHashSet<Node> {
        self.reach(vec![node], false)
    }

    /// An error in something that `expr`, in the root module, is made from.
    pub fn error_behind(&self, expr: &Expr) -> Option<Problem> {
        let mut faults = self.faults();
        faults.retain(|fault| fault.problem.severity == Severity::Error);
        let sources = self.reach(self.root_instance().named_in(None, expr), false);
        faults.into_iter().find(|fault| sources.contains(&fault.node)).map(|fault| fault.problem)
    }

    /// All that Terraform evaluates before `node`, so that a failure of theirs keeps it from running.
    pub fn prerequisites(&self, node: Node) -> FxHashSet<Node> {
        let mut nodes = self.reach(vec![node], true);
        nodes.remove(&node);
        nodes
    }

    fn reach(&self, mut pending: Vec<Node>, for_order: bool) -> FxHashSet<Node> {
        let mut reached = FxHashSet::default();
        while let Some(node) = pending.pop() {
            if !reached.insert(node) {
                continue;
            }
            let instance = self.instance(node.instance);
            if for_order || !matches!(node.symbol, Symbol::Variable(_)) {
                let neighbors = instance.module().graph.neighbors(node.symbol);
                pending.extend(neighbors.map(|symbol| instance.node(symbol)));
            }
            match node.symbol {
                Symbol::Variable(index) => {
                    if let Supply::Argument(argument, frame) = instance.supply(index) {
                        pending.extend(frame.instance.named_in(Some(frame.owner), &argument.value));
                    }
                }
                Symbol::Call(index) => {
                    for child in instance.children(index) {
                        let outputs = (0..child.module().outputs.len()).map(Symbol::Output);
                        pending.extend(outputs.map(|output| child.node(output)));
                    }
                }
                _ => {}
            }
            if for_order && let Some((call, frame)) = instance.caller() {
                for attribute in call.repeat.attribute().into_iter().chain(&call.depends_on) {
                    pending.extend(frame.instance.named_in(Some(frame.owner), &attribute.value));
                }
            }
        }
        reached
    }
}

impl Instance<'_> {
    /// Whether `expr` is made of nothing that only Terraform knows, and that might settle it.
    pub(crate) fn knows_as_much_as_terraform(self, expr: &Expr) -> bool {
        let sources = self.evaluation.reach(self.named_in(None, expr), false);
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
