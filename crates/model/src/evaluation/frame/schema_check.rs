//! Holds the steps after a resource's name to its schema, as Terraform does before it evaluates.
//!
//! Only the literal steps straight after the name count, and neither `try` nor a branch that is
//! not taken hides a mistake in them. Later steps fail only when they are evaluated.

use tfcond_eval::{Error, apply_step, closest_name, references};
use tfcond_syntax::{Expr, Step, StepKind};
use tfcond_value::{Type, Value};

use super::before_plan;
use crate::callers::callers_of;
use crate::{Frame, Repeat, Resource, ResourceSchema, Symbol, Target, VersionBasis};

impl<'e> Frame<'e> {
    /// The resource that a reference names, and the steps after that name.
    pub fn resource_in<'s>(
        self,
        root: &str,
        steps: &'s [Step],
    ) -> Option<(&'e Resource, &'s [Step])> {
        let module = self.instance.module();
        let (target, length) = Target::parse(root, steps).ok()?;
        let symbol = match target {
            Target::SelfObject if self.rule.is_some() => self.owner,
            Target::Resource(_) => module.symbol(&target)?,
            _ => return None,
        };
        let Symbol::Resource(index) = symbol else { return None };
        Some((&module.resources[index], &steps[length..]))
    }

    /// The first mistake in any reference of `expr`, whether or not its evaluation comes to that.
    pub(crate) fn schema_mistake_in(self, expr: &Expr) -> Option<Error> {
        references(expr).iter().find_map(|it| self.schema_mistake(it.root, it.steps))
    }

    pub(super) fn schema_mistake(self, root: &str, steps: &[Step]) -> Option<Error> {
        let (resource, steps) = self.resource_in(root, steps)?;
        let steps = if root == "self" { steps } else { after_instance_key(resource, steps)? };
        if resource.is_terraform_data() {
            return builtin_mistake(steps.first()?);
        }
        let schema = self.instance.likely_schema(resource).ok()?;
        let mut value = Value::unknown(schema.block.ty.clone(), before_plan());
        for step in steps.iter().take_while(|step| step.is_literal()) {
            let error = match apply_step(&value, step, &self) {
                Ok(next) => {
                    value = next;
                    continue;
                }
                Err(error) => error,
            };
            let is_slip = match (value.ty(), &step.kind) {
                // A list of blocks takes any key for now.
                (Type::List(_), StepKind::Index(_)) => return None,
                (Type::Set(_), _) => true,
                _ => error.misspelling.is_some(),
            };
            return self
                .is_real_mistake(&schema, is_slip)
                .then(|| citing(&error, resource, &schema));
        }
        None
    }

    /// Another version of the provider may have what this one lacks. If the version is in doubt, it
    /// must look like a slip, and no caller must be there to choose another.
    fn is_real_mistake(self, schema: &ResourceSchema, is_slip: bool) -> bool {
        let evaluation = self.instance.evaluation;
        evaluation.relies_on(schema)
            || is_slip
                && schema.basis == VersionBasis::Newest
                && callers_of(evaluation.reader, &evaluation.root.dir).is_empty()
    }
}

/// `terraform_data` has no schema to fetch. `step` comes straight after one of its instances.
fn builtin_mistake(step: &Step) -> Option<Error> {
    const ATTRIBUTES: [&str; 5] = ["id", "input", "output", "store", "triggers_replace"];
    let StepKind::Attribute(name) = &step.kind else { return None };
    if ATTRIBUTES.contains(&name.as_str()) {
        return None;
    }
    let meant = closest_name(name, ATTRIBUTES);
    let detail = match meant {
        Some(meant) => {
            format!("terraform_data has no attribute {name:?}; the closest is {meant:?}.")
        }
        None => format!("terraform_data has no attribute {name:?}."),
    };
    Some(Error::new(step.range, "Unsupported attribute", detail).with_misspelling(name, meant))
}

/// `None` unless the steps name one instance outright.
fn after_instance_key<'s>(resource: &Resource, steps: &'s [Step]) -> Option<&'s [Step]> {
    let (first, rest) = steps.split_first()?;
    match (&resource.repeat, &first.kind) {
        (Repeat::Count(_) | Repeat::ForEach(_), StepKind::Index(_)) if first.is_literal() => {
            Some(rest)
        }
        (Repeat::Once | Repeat::Enabled(_), StepKind::Attribute(_)) => Some(steps),
        _ => None,
    }
}

/// The same error with where the knowledge comes from, and of the kind that `try` does not catch.
fn citing(error: &Error, resource: &Resource, schema: &ResourceSchema) -> Error {
    let ResourceSchema { provider, version, .. } = schema;
    let kind = &resource.address.kind;
    let mut detail =
        format!("{} The schema is that of {kind} in {provider} {version}", error.detail);
    detail += match schema.basis {
        VersionBasis::Pinned => ".",
        _ => ", the newest allowed version at the last `tfcond fetch`.",
    };
    let cited = Error::new(error.range, &error.summary, detail);
    match &error.misspelling {
        Some(it) => cited.with_misspelling(&it.written, Some(&it.meant)),
        None => cited,
    }
}
