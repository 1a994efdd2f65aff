//! Mistakes in how modules hand provider configurations to each other. Each fails every run.

use tfcond_eval::{Dialect, references};
use tfcond_syntax::{Attribute, Block};

use crate::module::invalid;
use crate::scenario::run::{PassedProvider, ProviderName, listed_aliases, passed_providers};
use crate::{Diagnostic, Evaluation, Instance, Located, Module, ModuleCall};

/// One module call, seen from both sides.
struct Handover<'e> {
    caller: &'e Module,
    call: &'e ModuleCall,
    callee: &'e Module,
    passed: Vec<PassedProvider<'e>>,
    dialect: Dialect,
}

#[derive(Default)]
pub(super) struct Miswirings {
    /// These stop `init`, so that no run starts.
    pub(super) in_loading: Vec<Diagnostic>,
    pub(super) in_planning: Vec<Diagnostic>,
}

impl Miswirings {
    pub(super) fn find(evaluation: &Evaluation) -> Miswirings {
        let mut found = Miswirings::default();
        for instance in evaluation.instances() {
            found.in_loading.extend(foreign_aliases(instance.module()));
            let Some(handover) = Handover::to(instance) else { continue };
            found.in_loading.extend(handover.missing_aliases());
            found.in_loading.extend(handover.passed.iter().filter_map(|it| handover.misfit(it)));
            found.in_loading.extend(configuration_in_repeated_call(instance));
            found.in_planning.extend(handover.unknown_aliases());
        }
        found
    }
}

impl<'e> Handover<'e> {
    /// `None` also where the text at hand may not be all there is to it.
    fn to(instance: Instance<'e>) -> Option<Handover<'e>> {
        let (call, frame) = instance.caller()?;
        let (caller, callee) = (&**frame.instance.module(), &**instance.module());
        let is_in_doubt = |it: &Module| !it.problems.is_empty() || it.may_hide("provider");
        if call.is_overridden || is_in_doubt(caller) || is_in_doubt(callee) {
            return None;
        }
        let dialect = instance.evaluation.root.release.dialect;
        Some(Handover { caller, call, callee, passed: passed_providers(&call.block), dialect })
    }

    fn is_passed(&self, name: &ProviderName) -> bool {
        self.passed.iter().any(|it| it.inner == *name)
    }

    fn missing_aliases(&self) -> Vec<Diagnostic> {
        let listed = listed_aliases(self.callee).into_iter().map(|it| it.name);
        let missing = listed.filter(|it| !self.is_passed(it) && !has_settings(self.callee, it));
        missing.map(|it| self.lacks(&it, "lists in configuration_aliases")).collect()
    }

    /// Those that the callee uses without listing them. No alias is inherited.
    fn unknown_aliases(&self) -> Vec<Diagnostic> {
        let listed = listed_aliases(self.callee);
        let is_known = |name: &ProviderName| {
            self.is_passed(name)
                || name.is_configured_in(self.callee)
                || listed.iter().any(|it| it.name == *name)
        };
        let unknown = ProviderName::aliases_used_in(self.callee).filter(|it| !is_known(it));
        unknown.map(|it| self.lacks(&it, "uses")).collect()
    }

    fn lacks(&self, name: &ProviderName, verb: &str) -> Diagnostic {
        let summary = format!("module.{} is not passed {name}, which it {verb}", self.call.name);
        let detail =
            format!("Pass it one, as in providers = {{ {name} = {} }}.", name.local_name());
        invalid(self.call.block.header_location(), summary).with_detail(detail)
    }

    fn misfit(&self, passed: &PassedProvider) -> Option<Diagnostic> {
        let PassedProvider { inner, outer, outer_expr } = passed;
        let refuse = |fault: String, detail: String| {
            let location = self.call.block.site.locate(outer_expr.range);
            let summary = format!("module.{} {fault}", self.call.name);
            Some(invalid(location, summary).with_detail(detail))
        };
        if has_settings(self.callee, inner) {
            let detail = "Remove this entry, or the provider block in that module.".to_owned();
            return refuse(format!("configures {inner} itself"), detail);
        }
        let wanted = self.callee.provider_source(inner.local_name());
        let is_listed = || listed_aliases(self.callee).iter().any(|it| it.name == *inner);
        if inner.alias.is_some()
            && !self.is_implied(inner, &wanted)
            && !inner.is_configured_in(self.callee)
            && !is_listed()
        {
            let detail = "Add it to configuration_aliases in that module.".to_owned();
            return refuse(format!("takes no provider {inner}"), detail);
        }
        // Where the caller requires a provider under the inner name, Terraform goes by that.
        let namesake = self.caller.providers.get(inner.to_string().as_str()).cloned();
        let given = namesake.unwrap_or_else(|| self.caller.provider_source(outer.local_name()));
        if given == wanted || given.is_empty() || wanted.is_empty() {
            return None;
        }
        let detail = format!("There {inner} is {wanted}, and here {outer} is {given}.");
        refuse("is passed another provider than it requires".to_owned(), detail)
    }

    /// Whether `source` is one that its name alone would stand for. It then needs no declaring.
    fn is_implied(&self, name: &ProviderName, source: &str) -> bool {
        let host = match self.dialect {
            Dialect::Terraform => "registry.terraform.io/",
            Dialect::OpenTofu => "registry.opentofu.org/",
        };
        let mut hosted = self.callee.hosted_providers.iter();
        source.starts_with("hashicorp/")
            && !hosted.any(|(it, source)| it == name.local_name() && !source.starts_with(host))
    }
}

/// The entries of `configuration_aliases` that do not start with the name of their provider.
fn foreign_aliases(module: &Module) -> Vec<Diagnostic> {
    let foreign = listed_aliases(module).into_iter().filter(|it| it.name.local_name() != it.owner);
    foreign
        .map(|it| invalid(it.location, format!("{} is no alias of {}", it.name, it.owner)))
        .collect()
}

/// A module that configures a provider is called once, and waits for nothing.
fn configuration_in_repeated_call(instance: Instance) -> Option<Diagnostic> {
    let block = instance.module().provider_blocks.iter().find(|it| is_configuration(it))?;
    let calls = instance.ancestors().filter_map(|it| Some(it.caller()?.0));
    let argument = calls.filter_map(|call| call.repeat.attribute().or(awaited(call))).next()?;
    let summary = format!("This module cannot be called with {}", argument.name.text);
    let detail = format!(
        "It, or one that it calls, has its own {}. Move that to the root module.",
        block.header_location().text()
    );
    Some(invalid(argument.name_location(), summary).with_detail(detail))
}

fn awaited(call: &ModuleCall) -> Option<&Located<Attribute>> {
    call.depends_on.as_ref().filter(|it| !references(&it.value).is_empty())
}

fn has_settings(module: &Module, name: &ProviderName) -> bool {
    let mut blocks = module.provider_blocks.iter();
    blocks.any(|it| is_configuration(it) && ProviderName::of_block(it).as_ref() == Some(name))
}

/// An empty provider block only says that the caller may pass one.
fn is_configuration(block: &Block) -> bool {
    !block.body.blocks.is_empty() || block.body.attributes.iter().any(|it| it.name.text != "alias")
}
