//! Small pieces of English.

use itertools::Itertools;
pub(crate) use tfcond_model::wording::enumerate;
use tfcond_model::{Frame, ScenarioKind, Status, Symbol};
use tfcond_value::Type;

use crate::Settings;

/// Names an instance and its scenario, leaving out whichever is the plain case. Empty for a module
/// by itself, with its default inputs and no repetition.
pub(crate) fn occurrence(frame: Frame, settings: &Settings) -> String {
    let evaluation = frame.instance.evaluation;
    let root = settings.relative(&evaluation.root.dir);
    let is_one_of_many = !frame.instance.is_root() || evaluation.root.working_folder.is_some();
    let scenario = match evaluation.scenario.kind {
        ScenarioKind::Default if !is_one_of_many || root == "." => "",
        ScenarioKind::Default => &root,
        _ => &evaluation.scenario.name,
    };
    within(&instance_name(frame), scenario)
}

/// Such as `a in b`, or the one of them that is not empty.
pub(crate) fn within(inner: &str, outer: &str) -> String {
    [inner, outer].iter().filter(|name| !name.is_empty()).join(" in ")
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
