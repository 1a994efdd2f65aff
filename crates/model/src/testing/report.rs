//! What is wrong with a test file, and what that means for the run at hand.

use tfcond_eval::{Feature, Release};

use crate::module::schema::Checker;
use crate::paths::file_name;
use crate::scenario::run::Standing;
use crate::{Code, Diagnostic, Location, release};

pub(super) struct Report<'a> {
    pub(super) release: Release,
    pub(super) problems: &'a mut Vec<Diagnostic>,
    pub(super) standing: Standing,
}

impl Report<'_> {
    pub(super) fn add(&mut self, problem: Diagnostic) {
        if problem.is_fatal() {
            self.lower(Standing::Refused);
        }
        self.problems.push(problem);
    }

    pub(super) fn lower(&mut self, standing: Standing) {
        self.standing = self.standing.max(standing);
    }

    pub(super) fn add_checked(&mut self, checker: Checker) {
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
        self.add(invalid(location, format!("Duplicate {what}")).with_detail(detail));
    }
}

pub(super) fn invalid(location: Location, summary: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidDeclaration, location, summary)
}
