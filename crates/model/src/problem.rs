//! Faults other than a rule's verdict.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tfcond_eval::{Error, Slip, closest_name};
use tfcond_syntax::{TextRange, is_identifier};

use crate::{Code, Location, MAX_FILE_BYTES, Role, Severity, Site, SourceFile};

#[derive(Debug, Clone)]
pub struct Problem {
    pub code: Code,
    pub severity: Severity,
    pub location: Location,
    pub summary: String,
    pub detail: String,
    pub correction: Option<Correction>,
}

/// The name that was probably meant.
#[derive(Debug, Clone)]
pub struct Correction {
    pub location: Location,
    pub text: String,
}

impl Correction {
    /// `None` too if the misspelt name is computed, and so not written where the error is.
    pub fn of_error(site: &Site, error: &Error) -> Option<Correction> {
        let (Slip { written, meant }, location) = (error.slip.as_ref()?, site.locate(error.range));
        let is_written = location.text().trim_matches(['.', '[', '"', ']']) == written;
        let is_computed = location.text() == format!("[{written}]");
        (is_written && !is_computed && is_identifier(meant))
            .then(|| location.text().replacen(written.as_str(), meant, 1))
            .map(|text| Correction { location, text })
    }
}

impl Problem {
    pub(crate) fn new(code: Code, location: Location, summary: impl Into<String>) -> Problem {
        let (summary, detail) = (summary.into(), String::new());
        Problem { code, severity: code.severity(), location, summary, detail, correction: None }
    }

    pub(crate) fn from_error(code: Code, site: &Site, error: &Error) -> Problem {
        let problem = Problem::new(code, site.locate(error.range), &error.summary);
        Problem {
            correction: Correction::of_error(site, error),
            ..problem.with_detail(&error.detail)
        }
    }

    pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Problem {
        let start = Arc::new(SourceFile::new(path.into(), Role::Data, &[], None))
            .locate(TextRange::default());
        match error.kind() {
            io::ErrorKind::FileTooLarge => Problem::new(
                Code::LimitExceeded,
                start,
                format!("This file is over {} MB", MAX_FILE_BYTES >> 20),
            )
            .with_detail("It is not read, and what it declares or sets is unknown."),
            // It was listed, so it is a link whose target may be made before a plan.
            io::ErrorKind::NotFound => Problem {
                severity: Severity::Warning,
                ..Problem::new(
                    Code::UnreadableSource,
                    start,
                    "This file, or what it links to, does not exist",
                )
                .with_detail("What it declares or sets is unknown.")
            },
            _ => Problem::new(Code::UnreadableSource, start, "This file cannot be read")
                .with_detail(error.to_string()),
        }
    }

    pub(crate) fn with_detail(self, detail: impl Into<String>) -> Problem {
        Problem { detail: detail.into(), ..self }
    }

    /// Suggests the candidate that `written`, which stands in the problem's text, is a slip for.
    pub(crate) fn suggesting<'a>(
        mut self,
        written: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Problem {
        let Some(meant) = closest_name(written, candidates) else { return self };
        self.detail = format!("{} Did you mean {meant:?}?", self.detail).trim_start().to_owned();
        self.correction = self.location.text().rsplit_once(written).map(|(before, after)| {
            Correction { location: self.location.clone(), text: format!("{before}{meant}{after}") }
        });
        self
    }
}
