//! Which runs share a state, and what a run leaves in it when it applies.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::evaluate_constant;
use tfcond_syntax::Block;
use tfcond_value::{Type, Value, convert};

use crate::address::WrittenAddress;
use crate::paths::join;
use crate::scenario::run::{Applied, State};
use crate::{Evaluation, Frame, Resource, ResourceMode, Run, Symbol};

/// Runs with the same key share a state.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum StateKey {
    /// By `state_key`. That of the root module is empty.
    Named(SmolStr),
    Module(PathBuf),
}

pub(super) fn state_key(run: &Block, root: &Path) -> StateKey {
    let named = run.body.attribute("state_key").and_then(|it| evaluate_constant(&it.value).ok());
    if let Some(name) =
        named.and_then(|it| convert(&it, &Type::String).ok()?.as_smol_str().cloned())
    {
        return StateKey::Named(name);
    }
    match run.body.blocks_of("module").find_map(|it| it.body.attribute("source")) {
        Some(source) => StateKey::Module(join(root, source.value.as_text().unwrap_or_default())),
        None => StateKey::Named(SmolStr::default()),
    }
}

pub(super) fn state_after(run: &Run, evaluation: &Evaluation) -> State {
    if !run.completes() {
        return State::Unknown;
    }
    let (mut objects, mut vague) = (FxHashMap::default(), FxHashSet::default());
    for instance in evaluation.instances() {
        for (index, resource) in instance.module().resources.values().enumerate() {
            if resource.address.mode != ResourceMode::Managed {
                continue;
            }
            for frame in instance.frames(Symbol::Resource(index)) {
                let Some(address) = frame.address().as_written() else { continue };
                if address.has_unknown_key() {
                    vague.insert(address.without_keys());
                } else {
                    objects.insert(address, lasting_object(frame, resource));
                }
            }
        }
    }
    // An overridden module keeps its objects out of sight.
    if run.mocks.overrides_modules() {
        match &*run.state {
            State::Empty => {}
            State::Applied(before) => {
                let gone = before.objects.keys().filter(|it| !objects.contains_key(it));
                vague.extend(gone.map(WrittenAddress::without_keys));
                vague.extend(before.vague.iter().cloned());
            }
            State::Unknown => return State::Unknown,
        }
    }
    let module = evaluation.scenario.module.dir.clone();
    State::Applied(Applied { module, objects, vague, fingerprint: OnceLock::new() })
}

/// Of a real provider's object, a later run can rely on nothing but that it exists.
fn lasting_object(frame: Frame, resource: &Resource) -> Value {
    if !resource.is_terraform_data() && frame.resource_mock(resource).is_none() {
        return Value::NULL;
    }
    frame.planned_object().unwrap_or(Value::NULL)
}
