//! The validation that each run starts with, which no override or expected failure gets past.

use std::sync::Arc;

use itertools::Itertools;

use crate::{Code, Diagnostic, Evaluation, Module, Reader, Root, Scenario, Stage, Verdict};

pub(super) struct Validated {
    pub(super) module: Arc<Module>,
    /// What is wrong with its text, and with that of the local modules that it calls.
    pub(super) errors: Vec<Diagnostic>,
    /// Terraform refuses it whatever the inputs are.
    pub(super) is_refused: bool,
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
        let evaluation = Evaluation::new(reader, root, &scenario);
        let breaks_rule = evaluation.verdicts().iter().any(Verdict::fails_validation);
        let has_fault = evaluation.faults().iter().any(|(_, fault)| is_error(fault));
        let own = evaluation.instances().filter(|it| !it.is_installed()).map(|it| it.module());
        let problems = own.unique_by(|it| &it.dir).flat_map(|it| it.problems_in(root.release));
        let errors: Vec<_> = problems.filter(is_error).collect();
        // A module that is being typed says nothing yet about its tests.
        let is_invalid = errors.iter().any(|problem| problem.code != Code::SyntaxError);
        Validated {
            module: module.clone(),
            errors,
            is_refused: breaks_rule || has_fault || is_invalid,
        }
    }
}

/// Whether Terraform has it as an error too.
pub(super) fn is_error(problem: &Diagnostic) -> bool {
    problem.is_fatal() && problem.code != Code::LimitExceeded
}
