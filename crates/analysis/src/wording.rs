//! Small pieces of English.

use std::fmt;

pub(crate) use tfcond_model::wording::enumerate;
use tfcond_model::{Frame, Scenario, ScenarioKind, Status, Symbol};
use tfcond_value::Type;

use crate::Settings;

/// The instance and the scenario that a row of a hover is about.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum RowLabel {
    /// A module by itself, with its default inputs and no repetition.
    Plain,
    Named(String),
}

impl fmt::Display for RowLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RowLabel::Plain => f.write_str(Scenario::DEFAULT),
            RowLabel::Named(name) => f.write_str(name),
        }
    }
}

/// Names an instance and its scenario, leaving out whichever is the plain case.
pub(crate) fn occurrence(frame: Frame, settings: &Settings) -> RowLabel {
    let evaluation = frame.instance.evaluation;
    let instance = instance_name(frame);
    let root = settings.relative(&evaluation.root.dir);
    let scenario = match evaluation.scenario.kind {
        ScenarioKind::Default if !frame.instance.is_root() && root != "." => root,
        ScenarioKind::Default if instance.is_empty() => return RowLabel::Plain,
        ScenarioKind::Default => return RowLabel::Named(instance),
        _ => evaluation.scenario.name.to_string(),
    };
    RowLabel::Named(if instance.is_empty() {
        scenario
    } else {
        format!("{instance} in {scenario}")
    })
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
    let declared = ty.to_string();
    if declared.len() <= LONGEST { declared } else { ty.friendly_name() }
}

pub(crate) fn symbol(status: Status) -> char {
    match status {
        Status::Error => '!',
        Status::Fail => '✗',
        Status::Unknown => '?',
        Status::Pass => '✓',
    }
}
