//! Small pieces of English.

use std::fmt::Display;

use itertools::Itertools;
use tfcond_model::{Frame, ScenarioKind, Status, Symbol};
use tfcond_value::Type;

use crate::Settings;

/// Source text with each run of line breaks and indentation made one space.
pub(crate) fn on_one_line(text: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).join(" ")
}

/// Source text that fits in a sentence.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 80;
    let mut line = on_one_line(text);
    if let Some((end, _)) = line.char_indices().nth(LONGEST) {
        let between_words = line[..end].rfind(' ').filter(|&space| space > end / 2);
        line.replace_range(between_words.map_or(end, |space| space + 1).., "…");
    }
    line
}

/// Such as `a, b and c`, or `a, b and 7 more`.
pub(crate) fn enumerate(items: &[impl Display], most: usize) -> String {
    match items {
        [] => String::new(),
        [only] => only.to_string(),
        [first @ .., last] if items.len() <= most => {
            format!("{} and {last}", first.iter().join(", "))
        }
        _ => format!("{} and {} more", items[..most - 1].iter().join(", "), items.len() + 1 - most),
    }
}

/// Names an instance and its scenario, leaving out whatever is the plain case: a module by itself,
/// with its default inputs and no repetition, is just `default`.
pub(crate) fn occurrence(frame: Frame, settings: &Settings) -> String {
    let evaluation = frame.instance.evaluation;
    let instance = instance_name(frame);
    let root = settings.relative(&evaluation.root.dir);
    let scenario = match evaluation.scenario.kind {
        ScenarioKind::Default if !frame.instance.is_root() && root != "." => root,
        ScenarioKind::Default if !instance.is_empty() => return instance,
        _ => evaluation.scenario.name.to_string(),
    };
    if instance.is_empty() { scenario } else { format!("{instance} in {scenario}") }
}

/// The repeated block or the module instance that `frame` is in. Empty for the plain root.
pub(crate) fn instance_name(frame: Frame) -> String {
    match frame.owner {
        Symbol::Resource(_) | Symbol::Call(_) if frame.is_repeated() => frame.address().to_string(),
        _ => frame.instance.address().to_string(),
    }
}

/// As it is declared, or in a few words if that is long.
pub(crate) fn type_name(ty: &Type) -> String {
    const LONGEST: usize = 60;
    Some(ty.to_string()).filter(|it| it.len() <= LONGEST).unwrap_or_else(|| ty.friendly_name())
}

pub(crate) fn symbol(status: Status) -> char {
    match status {
        Status::Error => '!',
        Status::Fail => '✗',
        Status::Unknown => '?',
        Status::Pass => '✓',
    }
}
