//! What the runs that apply leave behind for the later ones.

use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_value::Value;

use crate::address::ObjectPath;
use crate::{Evaluation, Frame, InstanceKey, Resource, ResourceMode, Symbol};

pub(crate) enum State {
    Empty,
    Applied(Applied),
    Unknown,
}

pub(crate) struct Applied {
    /// Another module may move the objects to other addresses.
    module: PathBuf,
    objects: FxHashMap<ObjectPath, Value>,
    /// The resources, without keys, of which it is not known what instances there are.
    vague: FxHashSet<ObjectPath>,
}

/// What the state holds for one resource instance.
pub(crate) enum Prior {
    Absent,
    Applied(Value),
    Unknown,
}

impl State {
    /// The state after the run of `evaluation`, which started from this one, has applied.
    pub(super) fn after(&self, evaluation: &Evaluation) -> State {
        let module = evaluation.scenario.module.dir.clone();
        let (mut objects, mut vague) = (FxHashMap::default(), FxHashSet::default());
        for instance in evaluation.instances() {
            let is_counted =
                instance.ancestors().filter_map(|it| it.caller()).all(|it| has_key(it.1));
            for (index, resource) in instance.module().resources.values().enumerate() {
                if resource.address.mode != ResourceMode::Managed {
                    continue;
                }
                for frame in instance.frames(Symbol::Resource(index)) {
                    let Some(path) = frame.address().path() else { continue };
                    if is_counted && has_key(frame) {
                        objects.insert(path, lasting_object(frame, resource));
                    } else {
                        vague.insert(path.without_keys());
                    }
                }
            }
        }
        // An overridden module keeps its objects out of sight.
        if evaluation.scenario.run().is_some_and(|run| run.mocks.overrides_modules()) {
            match self {
                State::Empty => {}
                State::Applied(before) => {
                    let gone = before.objects.keys().filter(|path| !objects.contains_key(path));
                    vague.extend(gone.map(ObjectPath::without_keys));
                    vague.extend(before.vague.iter().cloned());
                }
                State::Unknown => return State::Unknown,
            }
        }
        State::Applied(Applied { module, objects, vague })
    }

    pub(crate) fn prior(&self, frame: Frame, resource: &Resource) -> Prior {
        let applied = match self {
            State::Empty => return Prior::Absent,
            State::Applied(applied) => applied,
            State::Unknown => return Prior::Unknown,
        };
        let Some(path) = frame.address().path() else { return Prior::Unknown };
        if applied.module != frame.instance.evaluation.scenario.module.dir {
            return Prior::Unknown;
        }
        let is_uncounted = path.0.iter().any(|(_, key)| matches!(key, InstanceKey::Unknown(_)));
        match applied.objects.get(&path) {
            Some(_) if is_replaced_by_others(resource) => Prior::Unknown,
            Some(object) => Prior::Applied(object.clone()),
            None if is_uncounted || applied.vague.contains(&path.without_keys()) => Prior::Unknown,
            None => Prior::Absent,
        }
    }
}

impl Prior {
    pub(crate) fn attribute(&self, name: &str) -> Option<Value> {
        let Prior::Applied(object) = self else { return None };
        object.as_unknown()?.known_attributes()?.get(name).cloned()
    }
}

fn has_key(frame: Frame) -> bool {
    !matches!(frame.key(), InstanceKey::Unknown(_))
}

/// Of a real provider's object, a later run can rely on nothing but that it exists.
fn lasting_object(frame: Frame, resource: &Resource) -> Value {
    if !resource.is_terraform_data() && frame.resource_mock(resource).is_none() {
        return Value::NULL;
    }
    frame.applied_object().unwrap_or(Value::NULL)
}

fn is_replaced_by_others(resource: &Resource) -> bool {
    let mut lifecycles = resource.block.body.blocks_of("lifecycle");
    lifecycles.any(|it| it.body.attribute("replace_triggered_by").is_some())
}
