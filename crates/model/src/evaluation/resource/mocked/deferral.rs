//! Whether a plan reads a data source, or leaves that to the apply.

use tfcond_eval::references;
use tfcond_value::{Cause, Reason, Value};

use super::kept::is_unchanged;
use crate::evaluation::resource::fill::prior;
use crate::scenario::run::{Prior, State};
use crate::{Frame, Instance, Node, Resource, ResourceMode, Symbol};

/// Why the computed attributes are unknown in the plan; `None` if it reads them.
pub(super) fn deferral(frame: Frame, resource: &Resource, configured: &Value) -> Option<Reason> {
    let address = &resource.address;
    let put_off = |why: &str| {
        Reason::new(Cause::AfterApply, format!("{address} is read only at apply, since {why}"))
    };
    if waits_for_apply(configured) {
        return Some(put_off("its arguments are not known before"));
    }
    let Dependencies { certain, possible } = Dependencies::of(frame, resource);
    if let Some(node) = certain.iter().find(|it| has_changes(**it) == Some(true)) {
        return Some(put_off(&format!("it depends on {}", node.frame().address())));
    }
    if let Some(unknown) = configured.first_unknown() {
        return Some(unknown.reason.clone());
    }
    let node = certain.iter().chain(&possible).find(|it| has_changes(**it) != Some(false))?;
    let text = format!("{address} may wait for a change to {}", node.frame().address());
    Some(Reason::new(Cause::Undetermined, text))
}

fn waits_for_apply(value: &Value) -> bool {
    match value.as_unknown() {
        Some(unknown) => unknown.reason.is_after_apply(),
        None => !value.is_wholly_known() && value.values().any(waits_for_apply),
    }
}

/// What a data source waits for, if it is a managed resource with a change.
#[derive(Default)]
struct Dependencies<'e> {
    certain: Vec<Node<'e>>,
    /// We take a module's outputs as one, and Terraform does not.
    possible: Vec<Node<'e>>,
}

impl<'e> Dependencies<'e> {
    fn of(frame: Frame<'e>, resource: &'e Resource) -> Dependencies<'e> {
        let (instance, module) = (frame.instance, frame.instance.module());
        let mut found = Dependencies::default();
        found.certain.extend(module.graph.neighbors(frame.owner).map(|it| instance.node(it)));

        let callers = instance.ancestors().filter_map(Instance::caller);
        let of_calls = callers.map(|(call, caller)| (caller.instance, &call.depends_on));
        for (holder, depends_on) in of_calls.chain([(instance, &resource.depends_on)]) {
            let named = depends_on.iter().flat_map(|it| references(&it.value));
            for symbol in named.filter_map(|it| holder.module().referent(it.root, it.steps)) {
                found.add_whole(holder.node(symbol));
                if holder != instance || !matches!(symbol, Symbol::Resource(_)) {
                    found.possible.extend(holder.node(symbol).prerequisites());
                }
            }
        }
        // With conditions, it waits for all that it is made from.
        if module.rules.iter().any(|rule| rule.owner == frame.owner) {
            let before = instance.node(frame.owner).prerequisites();
            match before.iter().any(|it| matches!(it.symbol, Symbol::Call(_))) {
                true => found.possible.extend(before),
                false => found.certain.extend(before),
            }
        }
        found.possible.sort();
        found
    }

    fn add_whole(&mut self, node: Node<'e>) {
        let Symbol::Call(call) = node.symbol else { return self.certain.push(node) };
        for child in node.instance.children(call) {
            let resources = (0..child.module().resources.len()).map(Symbol::Resource);
            let calls = (0..child.module().calls.len()).map(Symbol::Call);
            resources.chain(calls).for_each(|symbol| self.add_whole(child.node(symbol)));
        }
    }
}

/// Whether the plan changes an instance of `node`; `None` if that is not known.
fn has_changes(node: Node) -> Option<bool> {
    let Symbol::Resource(index) = node.symbol else { return Some(false) };
    let resource = &node.instance.module().resources[index];
    if resource.address.mode != ResourceMode::Managed {
        return Some(false);
    }
    let mut changes = Vec::new();
    for frame in node.instance.frames(node.symbol) {
        changes.push(match prior(frame, resource) {
            _ if frame.doubt().is_some() => None,
            Prior::Absent => return Some(true),
            Prior::Applied(old) => is_unchanged(&frame.planned_object()?, &old).map(|it| !it),
            Prior::Unknown => None,
        });
    }
    if changes.contains(&Some(true)) {
        return Some(true);
    }
    let target = node.frame().address().as_written()?.without_keys();
    let may_lose_instance = match &*node.instance.evaluation.scenario.run()?.state {
        State::Empty => false,
        State::Applied(applied) => {
            applied.objects.keys().filter(|it| it.without_keys() == target).count() > changes.len()
        }
        State::Unknown => true,
    };
    (!may_lose_instance && !changes.contains(&None)).then_some(false)
}
