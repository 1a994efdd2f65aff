//! The validation that each run starts with, which no override or expected failure gets past.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_eval::{Dialect, references};
use tfcond_value::{Cause, Fingerprint, Reason};

use super::arguments::check_names;
use super::report::is_error;
use super::wiring::Miswirings;
use crate::{
    Code, Diagnostic, Evaluation, Instance, Location, Module, Node, Reader, Repeat, ResourceMode,
    Root, Run, Scenario, Stage, Symbol, Verdict,
};

#[derive(Clone)]
pub(super) struct Validated {
    pub(super) module: Arc<Module>,
    /// What is wrong with its text, and with that of the local modules that it calls.
    pub(super) errors: Vec<Diagnostic>,
    /// What is wrong with the arguments of its resources and the providers of its calls, whatever
    /// the inputs are.
    pub(super) misfits: Vec<Diagnostic>,
    /// Why a provider may refuse one of those arguments.
    pub(super) provider_doubt: Option<Reason>,
    pub(super) can_be_loaded: bool,
    /// The sources in it and below it that are not written out.
    pub(super) computed_sources: Vec<Location>,
    /// Terraform refuses it whatever the inputs are.
    pub(super) is_refused: bool,
    /// The modes of the resources, in it and below it, whose schemas are known.
    modes_with_schema: FxHashSet<ResourceMode>,
}

impl Validated {
    pub(super) fn new(
        reader: &Reader,
        root: &Root,
        module: &Arc<Module>,
        base: &Scenario,
    ) -> Validated {
        let workspace = base.workspace.clone();
        let scenario = Scenario { workspace, ..Scenario::empty(module, Stage::Validate) };
        // Every test file of a root asks for it.
        let fingerprint = root.fingerprint_for(&scenario);
        let fits = |(earlier, validated): &(Fingerprint, Validated)| {
            *earlier == fingerprint && Arc::ptr_eq(&validated.module, module)
        };
        let (_, validated) =
            reader.memoize_if((root.dir.clone(), module.dir.clone()), fits, |_| {
                root.note_sources(reader, &root.scenarios[0]);
                (fingerprint, Validated::by(&Evaluation::new(reader, root, &scenario)))
            });
        validated
    }

    fn by(evaluation: &Evaluation) -> Validated {
        let (root, module) = (evaluation.root, &evaluation.scenario.module);
        let breaks_rule = evaluation.verdicts().iter().any(Verdict::fails_validation);
        let mut faults = evaluation.faults();
        faults.retain(|(node, fault)| is_error(fault) && !is_in_enabled(*node, fault));
        let stops_init = root.release.dialect == Dialect::Terraform
            && faults.iter().any(|(_, fault)| is_about_arguments(fault));
        let own = evaluation.instances().filter(|it| !it.is_installed()).map(|it| it.module());
        let own: Vec<_> = own.unique_by(|it| &it.dir).collect();
        let problems = own.iter().flat_map(|it| it.problems_in(root.release));
        let errors: Vec<_> = problems.filter(is_error).collect();
        let has_refused_rule = own.iter().flat_map(|it| &it.rules).any(|it| it.refusal.is_some());
        // A module that is being typed says nothing yet about its tests.
        let is_invalid = errors.iter().any(|problem| {
            !problem.location.is_in_broken_item() && problem.code != Code::SyntaxError
        });
        let calls = evaluation.instances().flat_map(|it| it.module().calls.values());
        let sources = calls.filter_map(|call| call.source.as_ref());
        let computed = sources.filter(|it| !references(&it.value).is_empty());
        let Miswirings { in_loading, in_planning } = Miswirings::find(evaluation);
        let can_be_loaded =
            errors.is_empty() && !has_refused_rule && !stops_init && in_loading.is_empty();
        let (modes_with_schema, mut misfits) = check_resources(evaluation);
        let mut doubts = evaluation.instances().flat_map(Instance::provider_doubts);
        let mut provider_doubt = doubts.next().map(|(_, reason)| reason);
        misfits.extend(in_loading);
        if root.release.dialect == Dialect::Terraform {
            misfits.extend(in_planning);
        } else if let Some(problem) = in_planning.first() {
            // OpenTofu needs no provider for what a run overrides.
            provider_doubt = Some(Reason::new(Cause::Provider, &problem.summary));
        }
        let is_invalid = is_invalid || !misfits.is_empty();
        Validated {
            modes_with_schema,
            misfits,
            provider_doubt,
            computed_sources: computed.map(|it| it.value_location()).collect(),
            module: module.clone(),
            can_be_loaded,
            errors,
            is_refused: breaks_rule || !faults.is_empty() || is_invalid,
        }
    }

    /// Whether `run`, which tests this module, may get strings that are made up at random.
    pub(super) fn may_make_up_strings(&self, run: &Run, dialect: Dialect) -> bool {
        let fills_resources =
            run.is_apply || dialect == Dialect::OpenTofu || run.mocks.act_during_plan();
        let has = |mode| self.modes_with_schema.contains(&mode);
        has(ResourceMode::Data) || fills_resources && has(ResourceMode::Managed)
    }
}

/// The modes of the resources that have a schema, and what is wrong with any resource.
fn check_resources(evaluation: &Evaluation) -> (FxHashSet<ResourceMode>, Vec<Diagnostic>) {
    let (mut modes, mut problems) = (FxHashSet::default(), Vec::new());
    let earlier_faults = evaluation.faults().len();
    for instance in evaluation.instances().unique_by(|it| &it.module().dir) {
        for (index, resource) in instance.module().resources.values().enumerate() {
            let schema = instance.schema(resource).ok();
            if let Some(schema) = &schema {
                modes.insert(resource.address.mode);
                problems.extend(check_names(resource, schema));
            }
            let frames = instance.frames(Symbol::Resource(index));
            frames.for_each(|frame| frame.validate_arguments(resource, schema.as_ref()));
        }
    }
    let faults = evaluation.faults().into_iter().skip(earlier_faults);
    problems.extend(faults.map(|(_, fault)| fault).filter(is_error));
    (modes, problems)
}

/// Terraform matches the arguments of a call with its module's variables as it installs the module.
fn is_about_arguments(fault: &Diagnostic) -> bool {
    matches!(fault.code, Code::MissingInput | Code::UndeclaredInput)
}

/// OpenTofu does not look at whether a resource is enabled until it plans.
fn is_in_enabled(node: Node, fault: &Diagnostic) -> bool {
    match (node.symbol, node.instance.module().repeat(node.symbol)) {
        (Symbol::Resource(_), Repeat::Enabled(it)) => it.value_location().contains(&fault.location),
        _ => false,
    }
}
