//! Replays the cases in `tests/units` on the `terragrunt` on `PATH`.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::folder::Folder;
use crate::program;
use crate::recorded_cases::{self, Expected};

#[derive(Debug, PartialEq)]
enum Plan {
    Succeeds,
    FailsARule,
    Stops,
}

#[test]
fn terragrunt_plans_as_recorded() {
    for (case, expected) in recorded_cases::in_folder("units") {
        let copy = copy_of(&case, &expected);
        for unit in &expected.applied {
            assert_eq!(
                run(&copy.path(unit), &["apply", "-auto-approve"], &expected),
                Plan::Succeeds
            );
        }
        let outcome =
            |status: &str| if status == "fail" { Plan::FailsARule } else { Plan::Succeeds };
        let judged = expected.roots.iter().map(|(unit, status)| (unit, outcome(status)));
        for (unit, outcome) in judged.chain(expected.stopped.iter().map(|it| (it, Plan::Stops))) {
            let found = run(&copy.path(unit), &["plan", "-input=false"], &expected);
            assert_eq!(found, outcome, "{unit} of {}", case.display());
        }
    }
}

/// With its stacks generated.
fn copy_of(case: &Path, expected: &Expected) -> Folder {
    let (copy, mut stacks) = (Folder::with(&[]), Vec::new());
    for entry in WalkDir::new(case).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(case).unwrap();
        if entry.file_type().is_file() {
            copy.write(name.to_str().unwrap(), &fs::read_to_string(entry.path()).unwrap());
        }
        if name.ends_with("terragrunt.stack.hcl") {
            stacks.push(copy.path(name.parent().unwrap()));
        }
    }
    for stack in stacks {
        assert_eq!(run(&stack, &["stack", "generate"], expected), Plan::Succeeds);
    }
    copy
}

fn run(dir: &Path, arguments: &[&str], expected: &Expected) -> Plan {
    let settings =
        [("TG_TF_PATH", "terraform"), ("TG_NON_INTERACTIVE", "true"), ("TG_NO_COLOR", "true")];
    let settings = settings.map(|(name, value)| (name.to_owned(), value.to_owned()));
    let environment: Vec<_> = expected.env.clone().into_iter().chain(settings).collect();
    let output = program::run_with("terragrunt", dir, arguments, &environment);
    if output.status.success() {
        return Plan::Succeeds;
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let is_of_rule =
        ["checked by the validation rule", "precondition failed"].map(|it| errors.contains(it));
    if is_of_rule.contains(&true) { Plan::FailsARule } else { Plan::Stops }
}
