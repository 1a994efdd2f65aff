//! What a mock makes of a resource whose schema is known.

mod deferral;
mod kept;
mod opentofu;

use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_value::{Cause, Data, Reason, Type, Value, convert};

use self::deferral::deferral;
use self::kept::kept;
use super::fill::prior;
use super::walk::map_entries;
use crate::scenario::run::{Mock, Prior, Run, Sample};
use crate::{
    AttributeSchema, BlockSchema, Code, Diagnostic, Frame, NestingMode, Resource, ResourceMode,
};

pub(super) struct Mocking<'e> {
    pub(super) frame: Frame<'e>,
    pub(super) resource: &'e Resource,
    pub(super) run: &'e Run,
    pub(super) mock: &'e Mock,
}

/// An attribute that is being filled in, such as `rule.0.id`.
type Path = Vec<SmolStr>;

impl Mocking<'_> {
    pub(super) fn object(&self, configured: &Value, schema: &BlockSchema) -> Value {
        let address = &self.resource.address;
        let unknown = |reason: Reason| all_unknown(configured, schema, &reason);
        let may_be_refused = |text: String| {
            self.frame.doubt_provider(text.clone());
            unknown(Reason::new(Cause::Undetermined, text))
        };
        match address.mode {
            ResourceMode::Ephemeral => may_be_refused(format!("a mock may not serve {address}")),
            ResourceMode::Managed if self.may_be_imported() => {
                may_be_refused(format!("{address} is imported, which takes an override_resource"))
            }
            ResourceMode::Data if self.run.is_apply => self.filled(configured, schema),
            ResourceMode::Data => deferral(self.frame, self.resource, configured)
                .map_or_else(|| self.filled(configured, schema), unknown),
            ResourceMode::Managed => match prior(self.frame, self.resource) {
                Prior::Absent if self.run.is_apply || self.mock.is_during_plan => {
                    self.filled(configured, schema)
                }
                Prior::Absent if self.is_opentofu() => self.filled(configured, schema),
                Prior::Absent => unknown(pending(self.resource)),
                Prior::Applied(old) if old.as_entries().is_some() && self.is_opentofu() => {
                    self.filled(&kept::unless_ignored(self.resource, configured, &old), schema)
                }
                Prior::Applied(old) if old.as_entries().is_some() => {
                    kept(&kept::unless_ignored(self.resource, configured, &old), &old, schema)
                }
                Prior::Applied(_) | Prior::Unknown => {
                    let configured = kept::unless_ignored(self.resource, configured, &Value::NULL);
                    all_unknown(&configured, schema, &kept::uncertain())
                }
            },
        }
    }

    fn may_be_imported(&self) -> bool {
        let imports = &self.frame.instance.evaluation.scenario.module.imports;
        let mut targets = imports.iter().filter_map(|it| it.attribute("to"));
        targets.any(|it| it.value_location().text().contains(&self.resource.address.to_string()))
    }

    fn filled(&self, configured: &Value, schema: &BlockSchema) -> Value {
        if let Some(unknown) = self.mock.values.as_unknown() {
            return all_unknown(configured, schema, &unknown.reason);
        }
        if self.is_opentofu() {
            self.refuse_for_opentofu(configured, &self.mock.values, schema);
        }
        self.fill(configured, Some(&self.mock.values), schema, &mut Path::new())
    }

    /// One object in the mock serves every nested block of its type.
    fn fill(
        &self,
        object: &Value,
        given: Option<&Value>,
        schema: &BlockSchema,
        path: &mut Path,
    ) -> Value {
        map_entries(object, |name, value| {
            let computed = schema.attributes.get(name).filter(|it| it.computed && value.is_null());
            let part = given.and_then(|it| it.attribute(name));
            path.push(name.clone());
            let filled = match (computed, schema.nested(name)) {
                (Some(attribute), _) => {
                    if given.is_some_and(|it| !matches!(it.ty(), Type::Object(_))) {
                        self.refuse(&path[..1], "A nested block takes one object, not a list.");
                    }
                    self.attribute(part.as_ref(), attribute, path).with_marks(value.marks())
                }
                (None, Some(nested)) => nested.map_objects(value, |position, object| {
                    path.push(position.to_string().into());
                    let filled = self.fill(object, part.as_ref(), &nested.block, path);
                    path.pop();
                    filled
                }),
                (None, None) => value.clone(),
            };
            path.pop();
            filled
        })
    }

    fn attribute(&self, given: Option<&Value>, schema: &AttributeSchema, path: &Path) -> Value {
        let Some(given) = given else { return self.generated(&schema.ty, path) };
        let is_collection = |nesting| !matches!(nesting, NestingMode::Single | NestingMode::Group);
        let value = match &schema.nested {
            _ if self.is_opentofu() => converted(given, &schema.ty),
            // Terraform takes one object for these, and then leaves them empty.
            Some(nested) if is_collection(nested.nesting) => match given.data() {
                Data::Object(_) => Ok(self.generated(&schema.ty, path)),
                _ => Err("Terraform takes only an object for it".to_owned()),
            },
            _ => self.completed(given, &schema.ty, path),
        };
        value.unwrap_or_else(|fault| {
            self.refuse(path, &format!("In the test's mock or override, {fault}."));
            Value::unknown(schema.ty.clone(), Reason::new(Cause::Mistake, "its mock has an error"))
        })
    }

    /// Terraform makes up what an object in a mock lacks, and drops what it has too many.
    fn completed(&self, given: &Value, ty: &Type, path: &Path) -> Result<Value, String> {
        let within = |step: SmolStr| Path::from_iter(path.iter().cloned().chain([step]));
        let completed = match (ty, ty.element(), given.pairs()) {
            (Type::Object(fields), ..) if given.as_entries().is_some() => {
                let mut entries = Vec::new();
                for field in fields.iter() {
                    let path = within(field.name.clone());
                    let value = match given.attribute(&field.name) {
                        Some(value) => self.completed(&value, &field.ty, &path)?,
                        None => self.generated(&field.ty, &path),
                    };
                    entries.push((field.name.clone(), value));
                }
                Value::object(entries)
            }
            (_, Some(element @ Type::Object(_)), Some(pairs)) => {
                let mut parts = Vec::new();
                for (position, (_, part)) in pairs.enumerate() {
                    parts.push(self.completed(
                        part,
                        element,
                        &within(position.to_string().into()),
                    )?);
                }
                match given.as_entries() {
                    Some(entries) => Value::object(entries.keys().cloned().zip(parts)),
                    None => Value::tuple(parts),
                }
            }
            (Type::Object(_), ..) | (_, Some(Type::Object(_)), _) if given.is_known() => {
                return Err(format!("{} is required, not {}", ty.with_article(), given.describe()));
            }
            _ => given.clone(),
        };
        converted(&completed.with_marks(given.marks()), ty)
    }

    fn generated(&self, ty: &Type, path: &Path) -> Value {
        match ty {
            Type::String => self.made_up_string(path),
            Type::Number => Value::from(0),
            Type::Bool => Value::from(false),
            Type::List(element) => Value::list(Type::clone(element), []),
            Type::Set(element) => Value::set(Type::clone(element), []),
            Type::Map(element) => Value::map::<SmolStr>(Type::clone(element), []),
            Type::Object(fields) => Value::object(fields.iter().map(|field| {
                let path = Path::from_iter(path.iter().chain([&field.name]).cloned());
                (field.name.clone(), self.generated(&field.ty, &path))
            })),
            Type::Dynamic | Type::Tuple(_) => Value::null(ty.clone()),
        }
    }

    fn made_up_string(&self, path: &Path) -> Value {
        let (address, dialect) = (&self.resource.address, self.dialect());
        match self.run.sample {
            // OpenTofu draws the same strings for all the objects of a type that are set alike.
            Some(sample @ Sample::Letters) if self.is_opentofu() => {
                sample.made_up(dialect, (&address.kind, path)).into()
            }
            Some(sample) => sample
                .made_up(dialect, (&self.run.name, self.frame.address().as_written(), path))
                .into(),
            None => {
                let text =
                    format!("the mock makes up the {} of {address} at random", path.join("."));
                Value::unknown(Type::String, Reason::new(Cause::Provider, text)).not_null()
            }
        }
    }

    fn refuse(&self, path: &[SmolStr], detail: &str) {
        let summary =
            format!("A mock cannot give this {} of {}", path.join("."), self.resource.address);
        let location = self.mock.location.clone().unwrap_or(self.resource.block.header_location());
        self.frame
            .report(Diagnostic::new(Code::InvalidValue, location, summary).with_detail(detail));
    }

    fn dialect(&self) -> Dialect {
        self.frame.instance.evaluation.root.release.dialect
    }

    fn is_opentofu(&self) -> bool {
        self.dialect() == Dialect::OpenTofu
    }
}

pub(super) fn pending(resource: &Resource) -> Reason {
    let text = format!("the mock of {} takes effect only at apply", resource.address);
    Reason::new(Cause::AfterApply, text)
}

fn converted(value: &Value, ty: &Type) -> Result<Value, String> {
    convert(value, ty).map_err(|error| error.to_string())
}

/// `object` with each computed attribute that it does not set unknown.
fn all_unknown(object: &Value, schema: &BlockSchema, reason: &Reason) -> Value {
    map_entries(object, |name, value| match (schema.attributes.get(name), schema.nested(name)) {
        (Some(attribute), _) if attribute.computed && value.is_null() => {
            Value::unknown(attribute.ty.clone(), reason.clone()).with_marks(value.marks())
        }
        (_, Some(nested)) => {
            nested.map_objects(value, |_, it| all_unknown(it, &nested.block, reason))
        }
        (_, None) => value.clone(),
    })
}
