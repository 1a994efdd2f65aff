//! What is wrong with a test file, and what that means for the run at hand.

use std::sync::Arc;

use tfcond_eval::{Dialect, Feature, Release};
use tfcond_syntax::Attribute;
use tfcond_value::Cause;

use crate::module::invalid;
use crate::module::schema::{BodySchema, Checker};
use crate::paths::file_name;
use crate::scenario::run::Standing;
use crate::{Code, Diagnostic, Located, Location, SourceFile, release};

pub(super) const BROKEN_TEST_FILE: Standing =
    Standing::Uncertain(Cause::Mistake, "a test file has an error");
pub(super) const BROKEN_MODULE: Standing =
    Standing::Uncertain(Cause::Mistake, "a module has an error");
pub(super) const AFTER_MARKED_INPUT: Standing = Standing::Uncertain(
    Cause::Undetermined,
    "OpenTofu may refuse a sensitive or ephemeral value in an earlier run, and skip this one",
);

pub(super) struct Report<'a> {
    pub(super) release: Release,
    pub(super) problems: &'a mut Vec<Diagnostic>,
    pub(super) standing: Standing,
    /// OpenTofu may refuse an input of a run so far, and then skips the rest of the file.
    pub(super) has_marked_input: bool,
}

impl Report<'_> {
    pub(super) fn add(&mut self, problem: Diagnostic) {
        if problem.is_fatal() {
            self.lower(Standing::Refused);
        }
        self.problems.push(problem);
    }

    pub(super) fn refuse(&mut self, location: Location, summary: impl Into<String>, detail: &str) {
        self.add(invalid(location, summary).with_detail(detail));
    }

    pub(super) fn lower(&mut self, standing: Standing) {
        self.standing = self.standing.max(standing);
    }

    pub(super) fn is_opentofu(&self) -> bool {
        self.release.dialect == Dialect::OpenTofu
    }

    /// Adds what `file` has that its language does not.
    pub(super) fn check(&mut self, file: &Arc<SourceFile>, language: &'static BodySchema) {
        file.syntax_problems().into_iter().for_each(|problem| self.add(problem));
        let mut checker = Checker::default();
        checker.file(file, language);
        checker.problems.into_iter().for_each(|problem| self.add(problem));
        for (feature, location) in checker.features {
            self.require(feature, location);
        }
    }

    pub(super) fn require(&mut self, feature: Feature, location: Location) {
        if !self.release.has(feature) {
            self.add(release::refusal(feature, location, self.release));
        }
    }

    pub(super) fn duplicate(&mut self, what: &str, location: Location, first: &Location) {
        let detail =
            format!("There is another at {}:{}.", file_name(&first.file.path), first.line());
        self.refuse(location, format!("Duplicate {what}"), &detail);
    }
}

pub(super) fn no_such_folder(source: &Located<Attribute>) -> Diagnostic {
    Diagnostic::new(Code::UnreadableSource, source.value_location(), "There is no such folder")
        .with_detail("In a test file, a path starts from the module under test, not from the file.")
}

/// Whether Terraform has it as an error too.
pub(super) fn is_error(problem: &Diagnostic) -> bool {
    problem.is_fatal() && problem.code != Code::LimitExceeded
}
