//! What keeps a file from being read or parsed.

use std::io;
use std::path::Path;
use std::sync::Arc;

use tfcond_syntax::TextRange;

use super::{Caveat, Diagnostic};
use crate::{Code, Location, MAX_FILE_BYTES, SourceFile};

impl Diagnostic {
    /// The code and the place that baselines know it by, which stay when it moves to a data file.
    pub fn as_first_released(&self) -> (Code, &Location) {
        match (self.former_code, &self.former_location) {
            (Some(code), Some(location)) => (code, location),
            _ => (self.code, &self.location),
        }
    }

    pub(crate) fn encrypted(path: &Path) -> Diagnostic {
        Diagnostic::new(Code::UnreadableSource, Location::start_of(path), "This file is encrypted")
            .with_detail("What it declares or sets is unknown. Decrypt it to have that judged.")
            .with_caveat(Caveat::MayBeSupplied)
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
        let start = Location::start_of(path);
        match error.kind() {
            io::ErrorKind::FileTooLarge => {
                let summary = format!("This file is over {} MB", MAX_FILE_BYTES >> 20);
                Diagnostic::new(Code::LimitExceeded, start, summary)
                    .with_detail("It is not read, and what it declares or sets is unknown.")
            }
            // It was listed, so it is a link whose target may be made before a plan.
            io::ErrorKind::NotFound => {
                let summary = "This file, or what it links to, does not exist";
                Diagnostic::new(Code::UnreadableSource, start, summary)
                    .with_detail("What it declares or sets is unknown.")
                    .with_caveat(Caveat::MayBeSupplied)
            }
            _ => Diagnostic::new(Code::UnreadableSource, start, "This file cannot be read")
                .with_detail(error.to_string()),
        }
    }
}

impl SourceFile {
    pub fn syntax_problems(self: &Arc<Self>) -> Vec<Diagnostic> {
        if let Some(range) = self.replaced().find(|&range| self.needs_utf8_at(range)) {
            return vec![self.misencoded(Code::SyntaxError, range)];
        }
        let errors = self
            .syntax
            .items
            .iter()
            .flat_map(|item| item.errors.iter().map(move |error| (item, error)));
        let problems = errors.map(|(item, error)| {
            let code = if error.is_limit { Code::LimitExceeded } else { Code::SyntaxError };
            Diagnostic::new(code, self.site(item).locate(error.range), &error.message)
        });
        let problems: Vec<Diagnostic> = problems.collect();
        match problems.iter().find(|it| is_at_template_tag(&it.location)) {
            Some(first) => vec![first.clone().with_caveat(Caveat::InTemplate)],
            None => problems,
        }
    }

    pub(crate) fn misencoded(self: &Arc<Self>, code: Code, range: TextRange) -> Diagnostic {
        let encoding =
            if self.is_utf16() { "UTF-16" } else { "an older encoding, such as Windows-1252" };
        Diagnostic::new(code, self.locate(range), "This file is not UTF-8")
            .with_detail(format!("It seems to be in {encoding}. Save it as UTF-8."))
    }

    /// Terraform takes any byte in a comment, and in a string of a JSON file.
    fn needs_utf8_at(&self, range: TextRange) -> bool {
        let Some(item) = self.item_at(range.start()) else { return false };
        let offset = range.start() - item.range.start();
        item.structure.is_none()
            || item.errors.iter().any(|error| error.range.contains_inclusive(offset))
            || (!self.is_json() && self.is_in_string(range.start()))
    }
}

/// Whether its line has a tag of Jinja, Go or ERB outside a string.
fn is_at_template_tag(location: &Location) -> bool {
    let (line, _) = location.line_and_before();
    [("{%", "%}"), ("{{", "}}"), ("<%", "%>")].iter().any(|(opener, closer)| {
        line.match_indices(opener).any(|(offset, _)| {
            let is_in_string = line[..offset].matches('"').count() % 2 == 1;
            line[offset..].contains(closer) && !is_in_string
        })
    })
}
