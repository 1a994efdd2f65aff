//! The values that a rule's references have.

use std::fmt;

use tfcond_model::wording::on_one_line;
use tfcond_model::{Cursor, Target, Verdict, range_through};
use tfcond_value::{Data, Unknown, Value};

#[derive(Debug, Clone, PartialEq)]
pub struct ReferencedValue {
    /// Such as `var.pool`.
    pub traversal: String,
    /// Such as `is "pool-1"`.
    pub statement: String,
}

impl ReferencedValue {
    /// Whether the sentences of an explanation already give it, or the part of it that matters.
    pub(crate) fn is_given_in(&self, sentences: &[String]) -> bool {
        let (name, value) = (&self.traversal, self.statement.trim_start_matches("is "));
        let forms = [self.to_string(), format!("{name} ({value})"), format!("{name}[")];
        let quoted = format!("the string {value}");
        sentences.iter().any(|sentence| {
            forms.iter().any(|form| sentence.contains(form))
                || sentence.contains(name) && sentence.ends_with(&quoted)
        })
    }
}

impl fmt::Display for ReferencedValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.traversal, self.statement)
    }
}

/// Sorted, and each reference once.
pub(crate) fn of(verdict: &Verdict) -> Vec<ReferencedValue> {
    let environment = verdict.environment();
    let mut values: Vec<ReferencedValue> = Vec::new();
    for reference in verdict.rule.references() {
        let cursor = environment.at(reference.expr);
        let Some((value, count)) = deepest_value(&cursor, reference.root) else { continue };
        let traversal = on_one_line(environment.site.text(range_through(reference.expr, count)));
        if let Err(position) = values.binary_search_by(|it| it.traversal.cmp(&traversal)) {
            let statement = format!("is {}", state(&value));
            values.insert(position, ReferencedValue { traversal, statement });
        }
    }
    values
}

/// Goes through attributes and constant indexes for as long as they resolve.
fn deepest_value(cursor: &Cursor, root: &str) -> Option<(Value, usize)> {
    let (_, steps) = cursor.expr.split();
    let shortest = Target::parse(root, steps).map_or(steps.len().min(1), |(_, length)| length);
    let longest = steps.iter().take_while(|step| step.is_literal()).count();
    (shortest..=longest).rev().find_map(|count| cursor.value_through(count).ok())
}

/// What follows "x is". Null, unknown and withheld values each say so.
pub(crate) fn state(value: &Value) -> String {
    let is_partly_known =
        |unknown: &Unknown| unknown.known_attributes().is_some() || unknown.loose_value().is_some();
    match value.data() {
        _ if let Some(mark) = value.marks().name() => mark.to_owned(),
        Data::Unknown(unknown) if !is_partly_known(unknown) => {
            format!("unknown, because {}", unknown.reason)
        }
        _ => value.display().to_string(),
    }
}
