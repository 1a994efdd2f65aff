//! The outcome of a test run, on its header.

use itertools::Itertools;
use tfcond_model::wording::{enumerate, excerpt};
use tfcond_model::{Diagnostic, Location, Role, Status};

use super::{Hover, MOST_LABELS};
use crate::position::Position;
use crate::{Analysis, Doubt, Judgement, RunOutcome, markdown, wording};

const MOST_CAUSES: usize = 5;

impl Analysis {
    /// `None` anywhere but on the header of a run.
    pub(super) fn hover_on_run(&self, position: &Position) -> Option<Hover> {
        let [block] = position.blocks.as_slice() else { return None };
        let is_run = position.role() == Role::Test && block.kind.text == "run";
        if !is_run || !block.header().contains_inclusive(position.offset) {
            return None;
        }
        let (file, header) = (&position.site.file.path, position.site.locate(block.header()));
        // Whether it is skipped depends on the runs before it.
        let judgement = self.judge(&self.root_of(file)?);
        let run = judgement.runs_in(file).into_iter().find(|run| run.header == header)?;

        if run.outcome.would_pass() {
            let markdown = format!(
                "{} **pass**, once the error elsewhere in this file is mended: run {}\n\n\
                Until then, Terraform starts none of the runs.",
                wording::symbol(Status::Pass),
                markdown::code(&run.name)
            );
            return Some(Hover { location: header, markdown });
        }
        let (symbol, status) = (run.outcome.symbol(), run.outcome.name());
        let heading = format!("{symbol} **{status}**: run {}", markdown::code(&run.name));
        let sections = match &run.outcome {
            RunOutcome::Pass { assertions, expected_failures, has_providers } => {
                let mut sections = vec![pass(*assertions, expected_failures)];
                if *has_providers {
                    sections.push(RunOutcome::PROVIDER_CAVEAT.to_owned());
                }
                sections
            }
            RunOutcome::Fail(causes) => failure(causes, &judgement),
            RunOutcome::Unknown(doubt) => unknown(doubt, &judgement),
            RunOutcome::Skip { after } => vec![format!(
                "Run {} ends in an error, so Terraform skips the rest of this file.",
                markdown::code(after)
            )],
        };
        let markdown = [heading].into_iter().chain(sections).join("\n\n");
        Some(Hover { location: header, markdown })
    }
}

fn pass(assertions: usize, expected_failures: &[String]) -> String {
    let of_assertions = match assertions {
        0 => "It has no assertion.".to_owned(),
        1 => "Its assertion holds.".to_owned(),
        count => format!("Its {count} assertions hold."),
    };
    let names = expected_failures.iter().map(|it| markdown::code(it)).collect_vec();
    match names.as_slice() {
        [] => format!("{of_assertions} No rule of the module stops it."),
        [only] => format!("{only} fails, as the run expects. {of_assertions}"),
        _ => {
            format!("{} fail, as the run expects. {of_assertions}", enumerate(&names, MOST_LABELS))
        }
    }
}

fn failure(causes: &[Diagnostic], judgement: &Judgement) -> Vec<String> {
    let mut sections = Vec::new();
    for cause in causes.iter().take(MOST_CAUSES) {
        sections.push(markdown::block("text", &cause.message()));
        sections.push(format!("From {}", place(&cause.location, judgement)));
        let related = cause.related.iter().take(MOST_CAUSES);
        sections.extend(
            related.map(|it| format!("{}: {}", it.message, place(&it.location, judgement))),
        );
    }
    if causes.len() > MOST_CAUSES {
        sections.push(format!("`tfcond test` shows {} more.", causes.len() - MOST_CAUSES));
    }
    sections
}

fn unknown(doubt: &Doubt, judgement: &Judgement) -> Vec<String> {
    let origin = doubt.place.as_ref().map(|it| format!("From {}", place(it, judgement)));
    [markdown::block("text", &doubt.message())].into_iter().chain(origin).collect()
}

/// The text at `location`, and where that is.
fn place(location: &Location, judgement: &Judgement) -> String {
    let citation = markdown::code(&judgement.settings.cite(location));
    // A root cannot tell which parts of a data file are secret.
    if location.file.role == Role::Data || location.range.is_empty() {
        return citation;
    }
    format!("{} at {citation}", markdown::code(&excerpt(&judgement.loaded.quote(location))))
}
