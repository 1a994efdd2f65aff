//! Inputs that were meant for a variable and miss it. Terragrunt ignores them without a word.

use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_model::{Caveat, Code, Diagnostic, Reader, Root};

use super::survey;
use crate::Unit;

/// Most inputs that a module does not declare are meant for other units, so only a near miss of a
/// variable that has no value counts.
pub(super) fn inputs(reader: &Reader, unit: &Unit, root: &Root) -> Vec<Diagnostic> {
    let (variables, scenario) = (&root.module.variables, &root.scenarios[0]);
    let unset = || variables.keys().map(SmolStr::as_str).filter(|it| scenario.input(it).is_none());
    if root.working_folder.as_ref().is_some_and(|folder| folder.is_partial) {
        return Vec::new();
    }
    let mut problems = Vec::new();
    for name in unit.inputs.keys().filter(|name| !variables.contains_key(*name)) {
        if closest_name(name, unset()).is_none()
            || root.module.files.iter().any(|it| it.may_hide(name))
        {
            continue;
        }
        let Some(key) = unit.input_entry(reader, name).and_then(|entry| entry.key) else {
            continue;
        };
        if *key.file.path != *unit.file {
            let (dir, file, name) = (root.dir.clone(), key.file.path.clone(), name.clone());
            if reader.distill(move |reader| survey::may_be_taken(reader, &dir, &file, &name)) {
                continue;
            }
        }
        let summary = format!("The module has no variable {name:?}");
        let problem = Diagnostic::new(Code::UndeclaredInput, key, summary)
            .with_detail("Terragrunt passes it, and Terraform ignores it.");
        problems.push(problem.with_caveat(Caveat::Ignored).suggesting(name, unset()));
    }
    problems
}
