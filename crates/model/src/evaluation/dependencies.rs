//! What a value is made from, and what it waits for, across module instances.

use rustc_hash::FxHashSet;
use tfcond_eval::references;
use tfcond_syntax::Expr;

use super::{Evaluation, Frame, Instance, VariableSource, Verdict};
use crate::{Diagnostic, Symbol, Target};

/// A declaration in one module instance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node<'e> {
    pub instance: Instance<'e>,
    pub symbol: Symbol,
}

impl<'e> Node<'e> {
    pub fn frame(self) -> Frame<'e> {
        self.instance.frame(self.symbol)
    }

    /// All that its value is made from, itself included.
    pub fn sources(self) -> FxHashSet<Node<'e>> {
        Node::sources_of_all(vec![self])
    }

    pub fn sources_of_all(nodes: Vec<Node<'e>>) -> FxHashSet<Node<'e>> {
        reach(nodes, Node::direct_sources)
    }

    /// What its value is made from, one step back.
    pub fn direct_sources(self) -> Vec<Node<'e>> {
        match self.symbol {
            Symbol::Variable(index) => match self.instance.variable_source(index) {
                VariableSource::Argument(argument, frame) => {
                    frame.instance.named_in(Some(frame.owner), &argument.value)
                }
                VariableSource::Input(_) | VariableSource::Default => Vec::new(),
            },
            Symbol::Call(index) => {
                let outputs = self.instance.children(index).flat_map(|child| {
                    (0..child.module().outputs.len()).map(move |it| child.node(Symbol::Output(it)))
                });
                self.named().chain(outputs).collect()
            }
            _ => self.named().collect(),
        }
    }

    /// All that Terraform evaluates before it, so that a failure of theirs keeps it from running.
    pub fn prerequisites(self) -> FxHashSet<Node<'e>> {
        let mut nodes = reach(vec![self], Node::direct_prerequisites);
        nodes.remove(&self);
        nodes
    }

    /// Beside its sources, it waits for what its validations read, and for its module's call.
    fn direct_prerequisites(self) -> Vec<Node<'e>> {
        let mut nodes = self.direct_sources();
        nodes.extend(self.named());
        if let Some((call, frame)) = self.instance.caller() {
            for attribute in call.repeat.attribute().into_iter().chain(&call.depends_on) {
                nodes.extend(frame.instance.named_in(Some(frame.owner), &attribute.value));
            }
        }
        nodes
    }

    /// What its own block names.
    fn named(self) -> impl Iterator<Item = Node<'e>> {
        self.instance.module().graph.neighbors(self.symbol).map(move |it| self.instance.node(it))
    }
}

fn reach<'e>(
    mut pending: Vec<Node<'e>>,
    next: fn(Node<'e>) -> Vec<Node<'e>>,
) -> FxHashSet<Node<'e>> {
    let mut reached = FxHashSet::default();
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(next(node));
        }
    }
    reached
}

impl<'e> Verdict<'e> {
    pub fn node(&self) -> Node<'e> {
        self.frame.instance.node(self.rule.owner)
    }

    /// What the rule names.
    pub fn direct_sources(&self) -> Vec<Node<'e>> {
        let (instance, owner) = (self.frame.instance, Some(self.rule.owner));
        self.rule.expressions().flat_map(|expr| instance.named_in(owner, expr)).collect()
    }

    /// All that the rule's values are made from.
    pub fn sources(&self) -> FxHashSet<Node<'e>> {
        Node::sources_of_all(self.direct_sources())
    }
}

impl Evaluation<'_> {
    /// What `expr`, in the root module, names.
    pub fn named_in(&self, expr: &Expr) -> Vec<Node<'_>> {
        self.root_instance().named_in(None, expr)
    }

    /// An error in something that `expr`, in the root module, is made from.
    pub fn error_behind(&self, expr: &Expr) -> Option<Diagnostic> {
        let sources = Node::sources_of_all(self.named_in(expr));
        let mut faults = self.faults().into_iter();
        faults
            .find(|(node, fault)| fault.is_fatal() && sources.contains(node))
            .map(|(_, fault)| fault)
    }
}

impl<'e> Instance<'e> {
    /// Whether `expr` is made of nothing that only Terraform knows, and that might settle it.
    pub(crate) fn knows_as_much_as_terraform(self, expr: &Expr) -> bool {
        // The answer rests on more than this instance's arguments.
        self.evaluation.forbid_reuse();
        let sources = Node::sources_of_all(self.named_in(None, expr));
        sources.into_iter().all(|Node { instance, symbol }| match symbol {
            Symbol::Variable(index) => instance.variable(index).first_hidden().is_none(),
            Symbol::Local(index) => instance.local(index).first_hidden().is_none(),
            Symbol::Resource(index) => {
                instance.module().resources[index].address.kind == "terraform_data"
                    || instance.evaluation.scenario.run().is_some()
                        && instance.resource(index).first_hidden().is_none()
            }
            Symbol::Call(index) => instance.children(index).next().is_some(),
            _ => true,
        })
    }

    /// The nodes that `expr` names, when it is a part of `owner`.
    fn named_in(self, owner: Option<Symbol>, expr: &Expr) -> Vec<Node<'e>> {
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
