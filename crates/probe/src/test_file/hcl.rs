//! Writes blocks and values as `terraform fmt` lays them out.

use std::fmt;

use itertools::Itertools;
use tfcond_value::{Quoted, Value, is_identifier};

/// A collection of primitives that is no wider than this stays on one line.
const INLINE_WIDTH: usize = 60;

/// The contents of a file or a block, as paragraphs with a blank line between them.
#[derive(Default)]
pub(super) struct Body(Vec<String>);

impl Body {
    pub(super) fn text(&mut self, text: impl Into<String>) {
        self.0.push(text.into());
    }

    /// Each is a name with the text of its expression.
    pub(super) fn attributes<N: fmt::Display>(
        &mut self,
        attributes: impl IntoIterator<Item = (N, String)>,
    ) {
        let attributes = attributes.into_iter().map(|(name, text)| (name.to_string(), text));
        let text = aligned(&attributes.collect_vec());
        if !text.is_empty() {
            self.text(text);
        }
    }

    /// `header` may start with lines of comment.
    pub(super) fn block(&mut self, header: &str, body: &Body) {
        self.text(format!("{header} {}", enclosed('{', &body.to_string(), '}')));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("\n\n"))
    }
}

pub(super) fn expression(value: &Value) -> String {
    let line = value.display().in_full().to_string();
    let is_record = value.as_entries().is_some_and(|entries| entries.len() > 1);
    if value.depth() == 0 || value.depth() == 1 && !is_record && line.len() <= INLINE_WIDTH {
        return line;
    }
    match value.as_entries() {
        Some(entries) => object(entries.iter().map(|(name, part)| (key(name), expression(part)))),
        None => enclosed('[', &value.values().map(|it| expression(it) + ",").join("\n"), ']'),
    }
}

/// From the text of each key and value.
pub(super) fn object(entries: impl Iterator<Item = (String, String)>) -> String {
    enclosed('{', &aligned(&entries.collect_vec()), '}')
}

fn key(name: &str) -> String {
    if is_identifier(name) && name != "for" { name.to_owned() } else { Quoted(name).to_string() }
}

/// The `=` of neighbours line up, but a value on several lines stands apart.
fn aligned(attributes: &[(String, String)]) -> String {
    let mut lines = Vec::new();
    for group in attributes.chunk_by(|one, next| !one.1.contains('\n') && !next.1.contains('\n')) {
        let width = group.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        lines.extend(group.iter().map(|(name, text)| format!("{name:width$} = {text}")));
    }
    lines.join("\n")
}

fn enclosed(open: char, text: &str, close: char) -> String {
    if text.is_empty() {
        return format!("{open}{close}");
    }
    let indented = |line: &str| if line.is_empty() { String::new() } else { format!("  {line}") };
    format!("{open}\n{}\n{close}", text.lines().map(indented).join("\n"))
}
