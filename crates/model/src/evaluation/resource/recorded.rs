//! What a state adds to a resource that the configuration leaves as it is.
//!
//! No schema tells which change replaces an object, so after any change nothing of it is taken.

mod comparison;
mod defaults;
mod moves;
mod remote_state;
mod secrets;
mod upstream;

use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_value::{Cause, Reason, Type, Unknown, Value};

use self::comparison::{Change, Comparison, is_same};
use super::Attributes;
use super::configured::Configured;
use crate::paths::file_name;
use crate::scenario::ScenarioState;
use crate::scenario::run::as_withheld;
use crate::state::{Record, Recording, StateDoubt, StateFormat, typed, untyped};
use crate::{Frame, Resource, ResourceMode};

/// These data sources read files or run programs, which are edited along with the configuration.
const READERS_OF_FILES: &[&str] =
    &["local_file", "local_sensitive_file", "archive_file", "external"];

#[derive(Default)]
pub(super) struct Recorded {
    supplied: Attributes,
    /// The attributes that the state has as sensitive.
    secret: Vec<SmolStr>,
    /// Why the state has no more to give.
    reason: Option<Reason>,
}

/// One resource instance, and its record.
struct Lookup<'e, 'a> {
    frame: Frame<'e>,
    resource: &'e Resource,
    configured: &'a Configured,
    record: &'a Record,
    format: StateFormat,
}

/// What a record gives to the configuration as it stands.
#[derive(Default)]
struct Taken {
    attributes: Attributes,
    change: Option<Change>,
    doubt: Option<StateDoubt>,
}

impl Recorded {
    pub(super) fn new<'e>(
        frame: Frame<'e>,
        resource: &'e Resource,
        configured: &Configured,
    ) -> Recorded {
        let scenario = frame.instance.evaluation.scenario;
        if scenario.run().is_some() || resource.block.body.has_gaps {
            return Recorded::default();
        }
        let kind = resource.address.kind.as_str();
        match (resource.address.mode, &scenario.state) {
            (ResourceMode::Data, _) if resource.is_remote_state() => {
                remote_state::read(frame, resource, configured)
            }
            (ResourceMode::Data, _) if READERS_OF_FILES.contains(&kind) => Recorded::default(),
            (ResourceMode::Ephemeral, _) | (_, None) => Recorded::default(),
            (_, Some(state)) => Recorded::from_state(frame, resource, configured, state),
        }
    }

    fn from_state<'e>(
        frame: Frame<'e>,
        resource: &'e Resource,
        configured: &Configured,
        ScenarioState { file, is_shared }: &ScenarioState,
    ) -> Recorded {
        let evaluation = frame.instance.evaluation;
        // The answer rests on the callers' blocks, and not only on this instance's arguments.
        evaluation.forbid_reuse();
        let (name, own_address) = (file_name(file), frame.address());
        let state = match evaluation.reader.state(file) {
            Ok(state) => state,
            Err(error) => {
                return Recorded::because(Reason::new(
                    Cause::UnreadableFile,
                    format!("{name} {error}"),
                ));
            }
        };
        let Some((address, record)) = moves::find(frame, &state) else {
            return Recorded::because(Reason::new(
                Cause::Provider,
                format!("{name} has no {own_address}"),
            ));
        };
        let lookup = Lookup { frame, resource, configured, record, format: state.format };
        let Taken { mut attributes, change, doubt } = lookup.take().unwrap_or_else(Taken::nothing);
        lookup.withhold_secrets(&mut attributes);
        frame.note_recording(Recording {
            file: Arc::clone(file),
            address,
            doubt: doubt.or(is_shared.then_some(StateDoubt::SharedByScenarios)),
            attributes: attributes.keys().cloned().collect(),
            is_unchanged: change.is_none(),
        });
        let reason = change.map(|change| {
            let text = format!("{own_address} may no longer be as {name} has it: {change}");
            Reason::new(Cause::Provider, text)
        });
        Recorded { supplied: attributes, secret: lookup.secret_attributes(), reason }
    }

    fn because(reason: Reason) -> Recorded {
        Recorded { reason: Some(reason), ..Recorded::default() }
    }

    /// Fills in what is unknown in `object`.
    pub(super) fn complete(self, object: Value) -> Value {
        if self.supplied.is_empty() && self.secret.is_empty() && self.reason.is_none() {
            return object;
        }
        let open = object.as_unknown();
        let entries = object.as_entries().or_else(|| open?.known_attributes());
        let mut attributes: Attributes = entries.iter().flat_map(|it| it.iter().cloned()).collect();
        for (name, recorded) in self.supplied {
            let value = match attributes.get(&name) {
                Some(known) if known.is_wholly_known() => continue,
                Some(unknown) => secrets::in_place_of(unknown, recorded),
                None => recorded,
            };
            attributes.insert(name, value);
        }
        for (name, value) in &mut attributes {
            if self.secret.contains(name) {
                *value = secrets::withheld_unless_marked(value);
            }
            if let Some(reason) = &self.reason {
                *value = with_reason(value, reason);
            }
        }
        let completed = match open {
            Some(it) => Value::open_object(attributes, self.reason.unwrap_or(it.reason.clone())),
            None => Value::object(attributes),
        };
        completed.with_marks(object.marks())
    }
}

/// Gives the reason to a value that was left to the provider.
fn with_reason(value: &Value, reason: &Reason) -> Value {
    match value.as_unknown() {
        Some(unknown) if unknown.reason.cause == Cause::Provider => {
            let unknown = Unknown { reason: reason.clone(), ..unknown.clone() };
            Value::from(unknown).with_marks(value.marks())
        }
        _ => value.clone(),
    }
}

impl Taken {
    fn nothing(change: Change) -> Taken {
        Taken { change: Some(change), ..Taken::default() }
    }
}

impl Lookup<'_, '_> {
    fn take(&self) -> Result<Taken, Change> {
        if self.record.is_tainted {
            return Err(Change::Tainted);
        }
        upstream::check(self.frame, self.resource, self.record)?;
        if self.resource.is_terraform_data() {
            return self.take_terraform_data();
        }
        let schema = self.frame.instance.schema(self.resource).ok();
        let schema = schema.as_ref().map(|it| &*it.block);
        let mut comparison = Comparison::new(self.resource, self.record, schema);
        let attributes = comparison.resource(self.configured)?;
        let is_data = self.resource.address.mode == ResourceMode::Data;
        let is_read_again = is_data && self.format != StateFormat::Plan;
        let doubt = if is_read_again { Some(StateDoubt::ReadAgain) } else { comparison.doubt };
        Ok(Taken { attributes, change: None, doubt })
    }

    /// Only `triggers_replace` replaces it, so it keeps its `id` when its `input` changes.
    fn take_terraform_data(&self) -> Result<Taken, Change> {
        let mut taken = Taken::default();
        let triggers = self.kept_argument("triggers_replace")?;
        taken.attributes.insert("triggers_replace".into(), triggers);
        taken.attributes.extend(self.known("id").map(|id| ("id".into(), id)));
        match self.kept_argument("input") {
            Ok(input) => {
                if self.known("output").is_some() {
                    let is_secret = self.secret_attributes().iter().any(|it| it == "input");
                    let output = if is_secret {
                        secrets::withheld_unless_marked(&input)
                    } else {
                        input.clone()
                    };
                    taken.attributes.insert("output".into(), as_withheld(output));
                }
                taken.attributes.insert("input".into(), input);
            }
            Err(change) => taken.change = Some(change),
        }
        Ok(taken)
    }

    /// An argument of `terraform_data`, which may have any type, if a plan leaves it as it is.
    fn kept_argument(&self, name: &str) -> Result<Value, Change> {
        let configured = self.configured.arguments.get(name).cloned().unwrap_or(Value::NULL);
        let recorded = self.known(name).ok_or_else(|| Change::Unknown(name.into()))?;
        let is_raw = self.format == StateFormat::Raw;
        let value = if is_raw { typed(&recorded, &Type::Dynamic) } else { untyped(&recorded) };
        if self.resource.ignores_all_of(name) {
            return Ok(value);
        }
        let is_kept = match configured.is_wholly_known() {
            false => None,
            true if is_raw => configured.known_equals(&value),
            true => is_same(&configured, &recorded),
        };
        Change::unless(is_kept, name).map(|()| configured)
    }

    fn known(&self, name: &str) -> Option<Value> {
        self.record.object().attribute(name).filter(Value::is_wholly_known)
    }
}
