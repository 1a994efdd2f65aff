//! One row for each different value, with the instances and scenarios that give it.

use itertools::Itertools;
use tfcond_eval::Error;
use tfcond_value::{Data, Value};

use super::{LONGEST_LIST, MOST_LABELS, name_labels};
use crate::markdown;
use crate::wording::type_name;

const MOST_ROWS: usize = 10;
/// About how many lines the rows have between them.
const MOST_LINES: usize = 40;
/// The numbers of characters to try cutting a value at.
const BUDGETS: [usize; 5] = [1600, 800, 400, 200, 100];
/// A longer value has its comment above it, not beside it.
const WIDEST_BESIDE: usize = 40;

#[derive(Default)]
pub(super) struct ValueRows {
    rows: Vec<Row>,
    /// How many answers got no row.
    hidden: usize,
}

struct Row {
    /// A value, or the text of an error.
    answer: Result<Value, String>,
    labels: Vec<String>,
    origins: Vec<String>,
}

impl ValueRows {
    pub(super) fn add(
        &mut self,
        label: String,
        result: &Result<Value, Error>,
        origin: impl FnOnce() -> Option<String>,
    ) {
        let answer = result.as_ref().map(without_secrets).map_err(Error::to_string);
        let row = match self.rows.iter().position(|row| row.answer == answer) {
            Some(index) => &mut self.rows[index],
            None if self.rows.len() == MOST_ROWS => {
                self.hidden += 1;
                return;
            }
            None => self.rows.push_mut(Row { answer, labels: Vec::new(), origins: Vec::new() }),
        };
        row.labels.push(label);
        if row.labels.len() <= MOST_LABELS
            && let Some(origin) = origin()
            && !row.origins.contains(&origin)
        {
            row.origins.push(origin);
        }
    }

    pub(super) fn shared_type(&self) -> Option<String> {
        self.rows.iter().filter_map(Row::type_name).all_equal_value().ok()
    }

    pub(super) fn render(&self) -> String {
        if self.rows.is_empty() {
            return String::new();
        }
        let lines_each = MOST_LINES / self.rows.len();
        // What is known is the answer, so it comes first.
        let rows = self.rows.iter().sorted_by_key(|row| row.is_unknown()).collect_vec();
        let texts: Vec<String> = rows.iter().map(|row| row.text(lines_each)).collect();
        let is_short = |text: &String| text.len() <= WIDEST_BESIDE && !text.contains('\n');
        let width = texts.iter().map(|text| text.chars().count()).max().unwrap_or(0);
        let (is_table, has_own_types) = (texts.iter().all(is_short), self.shared_type().is_none());
        let lines = rows.iter().zip(&texts).map(|(row, text)| {
            match row.comment(self.rows.len() > 1, has_own_types) {
                comment if comment.is_empty() => text.clone(),
                comment if is_table => format!("{text:width$}  # {comment}"),
                comment => format!("# {comment}\n{text}"),
            }
        });
        let rest = (self.hidden > 0).then(|| format!("# … and {} more", self.hidden));
        markdown::block("hcl", &lines.chain(rest).join("\n"))
    }
}

impl Row {
    fn is_unknown(&self) -> bool {
        self.answer.as_ref().is_ok_and(|value| !value.is_known())
    }

    fn type_name(&self) -> Option<String> {
        let value = self.answer.as_ref().ok()?;
        (!value.is_untyped() && value.deep_marks().is_empty()).then(|| type_name(&value.ty()))
    }

    fn text(&self, most_lines: usize) -> String {
        let value = match &self.answer {
            Ok(value) => value,
            Err(error) => return format!("error: {error}"),
        };
        let mut cuts = BUDGETS.iter().map(|&budget| value.pretty().budget(budget).to_string());
        let text = cuts.find(|text| text.lines().count() <= most_lines);
        let text = text.unwrap_or_else(|| value.display().to_string());
        let Some(unknown) = value.first_unknown() else { return text };
        match value.data() {
            _ if !value.deep_marks().is_empty() => text,
            Data::Unknown(it) if it.loose_value().is_some() => text,
            Data::Unknown(it) if it.known_attributes().is_none_or(|it| it.is_empty()) => {
                format!("unknown, because {}", it.reason)
            }
            _ => format!("{text}\n# Partly unknown, because {}", unknown.reason),
        }
    }

    /// For whom, of what type, and from where.
    fn comment(&self, has_peers: bool, with_type: bool) -> String {
        let mut parts = Vec::new();
        // An answer that is the same for everyone need not list them.
        if has_peers || self.labels.len() == 1 {
            parts.extend(name_labels(&self.labels, has_peers, str::to_owned));
        }
        if with_type {
            parts.extend(self.type_name());
        }
        let origins = self.origins.join(", ");
        match self.origins.as_slice() {
            [] => {}
            [first, _, ..] if origins.len() > LONGEST_LIST => {
                parts.push(format!("from {first} and elsewhere"))
            }
            _ => parts.push(format!("from {origins}")),
        }
        parts.join(" · ").replace('\n', " ")
    }
}

/// Even whether two secrets are equal must not show, nor the keys in their types.
fn without_secrets(value: &Value) -> Value {
    if !value.marks().is_empty() {
        return Value::NULL.with_marks(value.marks());
    }
    if value.deep_marks().is_empty() || !value.is_known() {
        return value.clone();
    }
    match value.as_entries() {
        Some(entries) => {
            Value::object(entries.iter().map(|(key, it)| (key.clone(), without_secrets(it))))
        }
        None => Value::tuple(value.values().map(without_secrets)),
    }
}
