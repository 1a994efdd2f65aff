//! The changes elsewhere that change an object whose own arguments stay the same.

use tfcond_eval::{evaluate, references};
use tfcond_syntax::Attribute;

use super::super::mock::root_provider;
use super::comparison::{Change, is_same};
use crate::scenario::run::ProviderName;
use crate::state::Record;
use crate::{Frame, Instance, Node, Resource, ResourceMode, Symbol};

/// The settings of a provider that say where its objects are.
const PLACES: [&str; 3] = ["region", "project", "zone"];

pub(super) fn check(frame: Frame, resource: &Resource, record: &Record) -> Result<(), Change> {
    check_awaited(frame, resource)?;
    check_provider(frame.instance, resource, record)
}

pub(super) fn check_awaited(frame: Frame, resource: &Resource) -> Result<(), Change> {
    let awaited = match resource.address.mode {
        ResourceMode::Managed => named_in(frame.instance, resource.triggers.as_deref()),
        _ => awaited_by_data_source(frame, resource),
    };
    match awaited.into_iter().find(|node| !is_unchanged(*node)) {
        Some(node) => Err(Change::Upstream(node.frame().address().to_string())),
        None => Ok(()),
    }
}

/// A data source is read only after the changes to the resources that it names, and to what it or
/// a module around it `depends_on`.
fn awaited_by_data_source<'e>(frame: Frame<'e>, resource: &Resource) -> Vec<Node<'e>> {
    let instance = frame.instance;
    let named = instance.module().graph.neighbors(frame.owner);
    let named = named.filter(|it| matches!(it, Symbol::Resource(_)) && *it != frame.owner);
    let mut nodes: Vec<_> = named.map(|symbol| instance.node(symbol)).collect();
    nodes.extend(named_in(instance, resource.depends_on.as_deref()));
    for (call, caller) in instance.ancestors().filter_map(Instance::caller) {
        nodes.extend(named_in(caller.instance, call.depends_on.as_deref()));
    }
    nodes
}

fn named_in<'e>(instance: Instance<'e>, attribute: Option<&Attribute>) -> Vec<Node<'e>> {
    let named = attribute.map(|it| references(&it.value)).unwrap_or_default();
    let symbols = named.iter().filter_map(|it| instance.module().referent(it.root, it.steps));
    symbols.map(|symbol| instance.node(symbol)).collect()
}

/// Whether a plan leaves every managed object of a resource or module call as it is recorded.
fn is_unchanged(Node { instance, symbol }: Node) -> bool {
    match symbol {
        Symbol::Resource(index) => {
            instance.module().resources[index].address.mode != ResourceMode::Managed
                || instance.frames(symbol).all(|frame| {
                    frame.planned_object();
                    frame.recording().is_some_and(|it| it.is_unchanged)
                })
        }
        Symbol::Call(index) => {
            let is_at_hand = instance.children(index).count() == instance.frames(symbol).count();
            is_at_hand
                && instance.children(index).all(|child| {
                    let resources = (0..child.module().resources.len()).map(Symbol::Resource);
                    let calls = (0..child.module().calls.len()).map(Symbol::Call);
                    resources.chain(calls).all(|symbol| is_unchanged(child.node(symbol)))
                })
        }
        _ => true,
    }
}

/// An object that leaves its place to the provider is recorded with the one that it got.
fn check_provider(instance: Instance, resource: &Resource, record: &Record) -> Result<(), Change> {
    let root = instance.evaluation.root_instance();
    let Some(name) = root_provider(instance, resource) else { return Ok(()) };
    let mut blocks = root.module().provider_blocks.iter().rev();
    let Some(block) = blocks.find(|it| ProviderName::of_block(it).as_ref() == Some(&name)) else {
        return Ok(());
    };
    for place in PLACES.into_iter().filter(|it| resource.argument(it).is_none()) {
        let recorded = record.object().attribute(place).filter(|it| it.as_str().is_some());
        let Some((recorded, setting)) = recorded.zip(block.body.attribute(place)) else { continue };
        let setting = evaluate(&setting.value, &root.frame(Symbol::Console)).ok();
        if setting.as_ref().is_some_and(|it| it.is_null()) {
            continue;
        }
        Change::unless(setting.and_then(|it| is_same(&it, &recorded)), place)?;
    }
    Ok(())
}
