//! One row for each different answer, with the instances and scenarios that give it.

use itertools::Itertools;
use tfcond_model::{Scenario, Status, Table};

use crate::markdown;
use crate::wording::enumerate;

const MOST_ROWS: usize = 8;
const MOST_LABELS: usize = 4;
/// Answers past this many are counted but not worked out.
const MOST_ANSWERS: usize = 200;

#[derive(Default)]
pub(super) struct Rows {
    /// The worst status comes first.
    labels: Table<(Status, String), Vec<String>>,
    answers: usize,
}

impl Rows {
    pub(super) fn add(&mut self, label: String, answer: impl FnOnce() -> String) {
        self.add_ranked(Status::Pass, label, answer);
    }

    pub(super) fn add_ranked(
        &mut self,
        status: Status,
        label: String,
        answer: impl FnOnce() -> String,
    ) {
        self.answers += 1;
        let is_worst_yet = || self.labels.keys().all(|(other, _)| status < *other);
        if self.answers <= MOST_ANSWERS || is_worst_yet() {
            self.labels.entry((status, answer())).or_default().push(label);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.answers == 0
    }

    pub(super) fn render(mut self) -> String {
        self.labels.sort_by(|(left, _), _, (right, _), _| left.cmp(right));
        let shown = self.labels.iter().take(MOST_ROWS);
        let hidden = self.answers - shown.clone().map(|(_, labels)| labels.len()).sum::<usize>();
        let is_plain = self.labels.values().flatten().all(|label| label == Scenario::DEFAULT);
        let rows = shown.map(|((_, answer), labels)| {
            let labels: Vec<String> =
                labels.iter().unique().map(|label| markdown::code(label)).collect();
            if is_plain {
                answer.clone()
            } else {
                format!("For {}:\n\n{answer}", enumerate(&labels, MOST_LABELS))
            }
        });
        rows.chain((hidden > 0).then(|| format!("… and {hidden} more"))).join("\n\n")
    }
}
