//! The passes that rest on a state which may be out of date.

use itertools::Itertools;
use tfcond_analysis::Location;

use super::Report;
use crate::terminal::{count, one_line};

const MOST_LINES: usize = 5;

/// Each rule with such a pass, and its proviso.
pub(super) fn passes<'r>(report: &'r Report) -> Vec<(&'r Location, &'r str)> {
    let results = report.all_counted();
    results.filter_map(|it| Some((&it.rule, it.proviso.as_deref()?))).unique().collect()
}

/// Such as `Assumed: main.tf:5 passes with values from terraform.tfstate (aws_instance.web), if no
/// argument was removed since.`
pub(super) fn lines(report: &Report) -> Vec<String> {
    let passes = passes(report);
    let line = |(rule, proviso): &(&Location, &str)| {
        let (file, line) = (report.file_name(rule), rule.line());
        one_line(&format!("Assumed: {file}:{line} passes with values {proviso}."))
    };
    let mut lines = passes.iter().take(MOST_LINES).map(line).collect_vec();
    if passes.len() > MOST_LINES {
        let more = count(passes.len() - MOST_LINES, "more verdict");
        lines.push(format!("Assumed: the like for {more}, which --format json lists."));
    }
    if !passes.is_empty() {
        lines.push(
            "To be surer, give the scenario the JSON of a fresh plan as its state.".to_owned(),
        );
    }
    lines
}
