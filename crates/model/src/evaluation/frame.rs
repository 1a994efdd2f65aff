//! The names that an expression sees, and their values.

mod assertion;
mod schema_check;

use smol_str::SmolStr;
use tfcond_eval::{Error, ErrorKind, Host, Release, Scope};
use tfcond_syntax::{Attribute, For, Step, TextRange};
use tfcond_value::{Cause, Reason, Type, Value};

use super::readings::reads_file;
use super::{Instance, Repetition};
use crate::reference::attribute_name;
use crate::{
    Address, Caveat, Code, Diagnostic, InstanceKey, Located, RuleKind, Site, Symbol, Target,
};

/// How much of a value one step of evaluation can make.
const MOST_PARTS_PER_STEP: usize = 4;

/// A place in a module instance.
#[derive(Clone, Copy)]
pub struct Frame<'e> {
    pub instance: Instance<'e>,
    pub owner: Symbol,
    /// Which instance of the owner, for a resource or module call.
    pub repetition: Option<&'e Repetition>,
    /// The kind of the enclosing rule, which decides what `self` is.
    pub rule: Option<RuleKind>,
}

impl<'e> Frame<'e> {
    pub(crate) fn repeating(self, repetition: &'e Repetition) -> Frame<'e> {
        Frame { repetition: Some(repetition), ..self }
    }

    /// The address of the owner.
    pub fn address(self) -> Address {
        let (instance, module) = (self.instance.address().clone(), self.instance.module().clone());
        Address { instance, module, symbol: self.owner, key: self.key().clone() }
    }

    pub fn is_repeated(self) -> bool {
        matches!(self.key(), InstanceKey::Index(_) | InstanceKey::Name(_))
    }

    pub fn key(self) -> &'e InstanceKey {
        self.repetition.map_or(&InstanceKey::Only, |repetition| &repetition.key)
    }

    /// Why the owner's instance may not exist at all.
    pub(super) fn doubt(self) -> Option<&'e Reason> {
        match self.key() {
            InstanceKey::Unknown(reason) if !self.instance.evaluation.is_validation() => {
                Some(reason)
            }
            _ => self.instance.state.placement.doubt.as_ref(),
        }
    }

    /// The value of an attribute. An error is reported, and leaves an unknown.
    pub(super) fn compute(self, attribute: &Located<Attribute>) -> Value {
        if self.instance.evaluation.is_validation()
            && let Some(mistake) = self.schema_mistake_in(&attribute.value)
        {
            return self.settle(&attribute.site, attribute, Err(mistake));
        }
        let budget = &self.instance.evaluation.budget;
        let before = budget.left();
        let result = self.evaluate_or_recall(attribute).map(|value| {
            // What took no steps to make is shared with a value that has been paid for.
            let fresh =
                value.size().min(MOST_PARTS_PER_STEP * before.saturating_sub(budget.left()));
            budget
                .keep(fresh)
                .map_or_else(|reason| Value::unknown(Type::Dynamic, reason), |()| value)
        });
        self.settle(&attribute.site, attribute, result)
    }

    /// As `compute`, for a value that is about to be converted, at `steps` for each part of it.
    pub(super) fn compute_copy(self, attribute: &Located<Attribute>, steps: usize) -> Value {
        let value = self.compute(attribute);
        match self.instance.evaluation.budget.take(value.size() * steps) {
            Ok(()) => value,
            Err(reason) => {
                self.settle(&attribute.site, attribute, Ok(Value::unknown(Type::Dynamic, reason)))
            }
        }
    }

    pub(super) fn settle(
        self,
        site: &Site,
        attribute: &Attribute,
        result: Result<Value, Error>,
    ) -> Value {
        let result = self.instance.evaluation.root.secrets.withhold(site, &attribute.value, result);
        let value = result.unwrap_or_else(|error| {
            let mut problem = Diagnostic::from_error(Code::EvaluationError, site, &error);
            if misses_file_of_root(site, &error) && !self.instance.evaluation.is_planned_alone() {
                problem.caveats.push(Caveat::MayBeNoRoot);
            }
            self.report(problem);
            let owner = self.instance.module().address(self.owner);
            unknown_because(Cause::Mistake, format!("{owner} has an error"))
        });
        if let Some(unknown) = value.first_unknown() {
            let node = self.instance.node(self.owner);
            self.instance
                .evaluation
                .report_limit(node, &unknown.reason, || site.locate(attribute.name.range));
            if unknown.reason.cause == Cause::UnreadableFile && reads_file(&attribute.value) {
                let location = site.locate(attribute.name.range);
                let problem =
                    Diagnostic::new(Code::UnreadableSource, location, "A file is not at hand")
                        .with_detail(format!("This is unknown, because {}.", unknown.reason));
                self.report(problem.with_caveat(Caveat::OnlyUnknown));
            }
        }
        value
    }

    pub(super) fn report(self, problem: Diagnostic) {
        if self.doubt().is_none() && !self.is_of_skipped_arguments() {
            self.instance.report(self.owner, problem);
        }
    }

    /// The validation pass knows a variable only inside its own rules.
    pub(super) fn variable(self, index: usize) -> Value {
        if self.instance.evaluation.is_validation() && self.owner != Symbol::Variable(index) {
            return self.instance.module().variables[index].unknown(before_plan());
        }
        self.instance.variable(index)
    }

    /// `None` for a name that means nothing here, which the module has reported already.
    fn value_of(self, target: &Target, rest: &[Step]) -> Option<(Value, usize)> {
        let (instance, evaluation) = (self.instance, self.instance.evaluation);
        let value = match (target, instance.module().symbol(target)) {
            (_, Some(Symbol::Resource(_) | Symbol::Call(_))) | (Target::SelfObject, _)
                if evaluation.is_validation() =>
            {
                Value::unknown(Type::Dynamic, before_plan())
            }
            (_, Some(Symbol::Variable(index))) => self.variable(index),
            (_, Some(Symbol::Local(index))) => instance.local(index),
            (_, Some(Symbol::Resource(index))) => {
                let resource = &instance.module().resources[index];
                if rest.first().is_some_and(|step| resource.wrong_key(step).is_some()) {
                    return None;
                }
                instance.resource(index)
            }
            (_, Some(Symbol::Call(index))) => return Some(instance.call_value(index, rest)),
            (Target::CountIndex, _) => match self.key() {
                InstanceKey::Index(index) => Value::from(*index),
                InstanceKey::Unknown(reason) => Value::unknown(Type::Number, reason.clone()),
                _ => return None,
            },
            (Target::EachKey, _) => match self.key() {
                InstanceKey::Name(name) => Value::string(name.clone()),
                InstanceKey::Unknown(reason) => Value::unknown(Type::String, reason.clone()),
                _ => return None,
            },
            (Target::EachValue, _) => self.repetition?.value.clone()?,
            (Target::SelfObject, _) if self.rule == Some(RuleKind::Precondition) => {
                self.configured_object()?
            }
            (Target::SelfObject, _) => self.planned_object()?,
            (Target::ModulePath, _) => Value::string(instance.state.placement.path.clone()),
            (Target::RootPath, _) => {
                Value::string(evaluation.root_instance().state.placement.path.clone())
            }
            (Target::WorkingDir, _) => {
                Value::string(evaluation.root_dir().to_string_lossy().replace('\\', "/"))
            }
            (Target::Workspace, _)
                if evaluation.is_validation() && evaluation.scenario.workspace.is_none() =>
            {
                Value::unknown(Type::String, before_plan())
            }
            (Target::Workspace, _) if evaluation.is_any_workspace => {
                Value::unknown(Type::String, Reason::new(Cause::NoInput, "no workspace is chosen"))
                    .not_null()
            }
            (Target::Workspace, _) => {
                Value::string(evaluation.scenario.workspace.as_deref().unwrap_or("default"))
            }
            (Target::Other, _) => {
                unknown_because(Cause::Undetermined, "only Terraform itself knows it")
            }
            _ => return None,
        };
        Some((value, 0))
    }
}

impl Scope for Frame<'_> {
    fn resolve(&self, root: &str, steps: &[Step], _: TextRange) -> Result<(Value, usize), Error> {
        if let Some(mistake) = self.schema_mistake(root, steps) {
            return Err(mistake);
        }
        if self.owner == Symbol::Run
            && let Some(found) = assertion::resolve(self.instance, root, steps)
        {
            return Ok(found);
        }
        if let Ok((target, length)) = Target::parse(root, steps)
            && let Some((value, more)) = self.value_of(&target, &steps[length..])
        {
            return Ok((value, length + more));
        }
        let name = match steps.first().and_then(attribute_name) {
            Some(name) => format!("{root}.{name}"),
            None => root.to_owned(),
        };
        Ok((unknown_because(Cause::Mistake, format!("{name} is not declared here")), 0))
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        let module = self.instance.module();
        let declared = module.providers.get(local_name).map(|source| source.as_str());
        declared.or_else(|| module.may_hide("required_providers").then_some(""))
    }

    fn release(&self) -> Release {
        self.instance.evaluation.root.release
    }

    fn host(&self) -> &dyn Host {
        self.instance.evaluation
    }

    fn keeps_sections_of(&self, it: &For) -> bool {
        let (instance, evaluation) = (self.instance, self.instance.evaluation);
        evaluation.reader.follows_changes()
            && !evaluation.is_from_scratch
            && !self.is_repeated()
            && !instance.is_in_repeated_call()
            && !it.body().any(|part| instance.names_resource(part))
    }
}

/// A value of which not even the type is known.
pub(super) fn unknown_because(cause: Cause, text: impl Into<SmolStr>) -> Value {
    Value::unknown(Type::Dynamic, Reason::new(cause, text))
}

fn before_plan() -> Reason {
    Reason::new(Cause::Inherent, "Terraform validates before it has any values")
}

/// A path that is written out as a relative one starts where Terraform runs, and not at the module.
fn misses_file_of_root(site: &Site, error: &Error) -> bool {
    let path = site.text(error.range).strip_prefix('"');
    error.kind == ErrorKind::MissingFile && path.is_some_and(|it| !it.starts_with(['$', '/', '~']))
}
