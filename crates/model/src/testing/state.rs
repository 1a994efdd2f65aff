//! Works out the state that a run leaves when it applies.

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_value::Value;

use crate::address::WrittenAddress;
use crate::scenario::run::{Applied, State};
use crate::{Evaluation, Frame, Resource, ResourceMode, Run, Symbol};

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
    State::Applied(Applied { module: evaluation.scenario.module.dir.clone(), objects, vague })
}

/// Of a real provider's object, a later run can rely on nothing but that it exists.
fn lasting_object(frame: Frame, resource: &Resource) -> Value {
    if !resource.is_terraform_data() && frame.resource_mock(resource).is_none() {
        return Value::NULL;
    }
    frame.planned_object().unwrap_or(Value::NULL)
}
