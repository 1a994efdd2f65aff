//! One row for each different verdict, with the instances and scenarios that give it.

use itertools::Itertools;
use tfcond_model::{Status, Table, Verdict};

use super::name_labels;
use crate::markdown;
use crate::wording::symbol;

/// Both limits are for each status of each rule.
const MOST_ROWS: usize = 3;
const MOST_EXPLAINED: usize = 30;

/// By condition, which is empty if the hover is on the rule itself.
#[derive(Default)]
pub(super) struct VerdictRows(Table<(usize, String), Table<Answer, Group>>);

/// Ordered from the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Answer {
    Plain(Status),
    ExpectedFailure,
}

impl Answer {
    pub(super) fn of(verdict: &Verdict) -> Answer {
        if verdict.is_expected_failure() {
            return Answer::ExpectedFailure;
        }
        Answer::Plain(verdict.outcome.status())
    }

    fn markdown(self) -> String {
        match self {
            Answer::Plain(status) => format!("{} **{}**", symbol(status), status.name()),
            Answer::ExpectedFailure => "**fail**, as the test expects,".to_owned(),
        }
    }
}

#[derive(Default)]
struct Group {
    labels_by_detail: Table<String, Vec<String>>,
    count: usize,
    /// How many verdicts got no row.
    hidden: usize,
}

impl VerdictRows {
    /// A rule is told by its number and its condition.
    pub(super) fn add(
        &mut self,
        rule: (usize, String),
        answer: Answer,
        label: String,
        detail: impl FnOnce() -> String,
    ) {
        let group = self.0.entry(rule).or_default().entry(answer).or_default();
        group.count += 1;
        let rows = &mut group.labels_by_detail;
        // Details take evaluating, so only the first verdicts get one, unless they have had none.
        let has_no_details = rows.len() == 1 && rows.contains_key("");
        if has_no_details || group.count <= MOST_EXPLAINED {
            let detail = detail();
            if rows.len() < MOST_ROWS || rows.contains_key(&detail) {
                return rows.entry(detail).or_default().push(label);
            }
        }
        group.hidden += 1;
    }

    /// The worst comes first.
    pub(super) fn render(&self) -> String {
        let rules = self.0.iter().sorted_by_key(|(_, groups)| groups.keys().min());
        let mut sections = rules.flat_map(|((_, condition), groups)| {
            let has_peers = groups.len() > 1;
            let groups = groups.iter().sorted_by_key(|(answer, _)| *answer);
            groups.flat_map(move |(&answer, group)| group.sections(answer, condition, has_peers))
        });
        sections.join("\n\n")
    }
}

impl Group {
    fn sections(&self, answer: Answer, condition: &str, has_peers: bool) -> Vec<String> {
        let verdict = answer.markdown();
        let subject = match condition {
            "" => String::new(),
            _ => format!(": {}", markdown::code(condition)),
        };
        let has_peers = has_peers || self.labels_by_detail.len() > 1;
        let rows = self.labels_by_detail.iter().map(|(detail, labels)| {
            let labels =
                name_labels(labels, has_peers, markdown::code).map(|it| format!(" for {it}"));
            let line = format!("{verdict}{}{subject}", labels.unwrap_or_default());
            format!("{line}\n{}", markdown::block("text", detail)).trim_end().to_owned()
        });
        let rest = (self.hidden > 0)
            .then(|| format!("{verdict} for {} more, with no values shown{subject}", self.hidden));
        rows.chain(rest).collect()
    }
}
