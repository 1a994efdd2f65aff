//! Small workspaces, and what a unit in them comes to. Files start at a line `#- PATH`.

mod inputs;
mod mistakes;
mod origins;
mod settings;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use expect_test::Expect;
use tfcond_model::paths::relative;
use tfcond_model::{Diagnostic, Location, MemorySystem, Snapshot};
use tfcond_value::Value;

use crate::{Env, Folder, Unit};

const TOP: &str = "/repo";

fn system(fixture: &str) -> MemorySystem {
    let mut system = MemorySystem::default();
    system.write(Path::new(TOP).join(".git/HEAD"), "");
    system.env.insert("REAL".into(), "hunter2".into());
    for file in fixture.split("#- ").skip(1) {
        let (path, text) = file.split_once('\n').unwrap();
        system.write(Path::new(TOP).join(path), text);
    }
    system
}

fn snapshot(fixture: &str) -> Snapshot {
    Snapshot::new(Arc::new(system(fixture)), [PathBuf::from(TOP)].into())
}

/// The unit in `a/u`.
fn unit(snapshot: &Snapshot) -> Arc<Unit> {
    Unit::read(&snapshot.reader(), &Folder::new("/repo/a/u"), &Env::default())
}

fn place(location: &Location) -> String {
    let path = relative(&location.file.path, Path::new(TOP));
    format!("{path}:{} `{}`", location.line(), location.text())
}

fn show(value: &Value) -> String {
    match value.as_unknown() {
        Some(unknown) => format!("unknown: {}", unknown.reason),
        None => value.display().to_string(),
    }
}

fn show_problems(problems: &[Diagnostic]) -> String {
    let mut text = String::new();
    for problem in problems {
        let weight = if problem.is_fatal() { "" } else { " (doubted)" };
        let (code, message) = (problem.code.name(), problem.message().replace('\n', " | "));
        writeln!(text, "{} {code}{weight}: {message}", place(&problem.location)).unwrap();
    }
    text
}

fn show_inputs(unit: &Unit) -> String {
    let mut text = show_problems(&unit.problems);
    for (name, value) in &unit.inputs {
        let guess = unit.assumed_env_of(name).map(|it| format!(" (if {it} is unset)"));
        writeln!(text, "{name} = {}{}", show(value), guess.unwrap_or_default()).unwrap();
    }
    if let Some(reason) = &unit.other_inputs {
        writeln!(text, "others: {reason}").unwrap();
    }
    text
}

#[track_caller]
fn check(fixture: &str, expected: Expect) {
    expected.assert_eq(&show_inputs(&unit(&snapshot(fixture))));
}

#[test]
fn the_manual_names_every_function() {
    let manual = include_str!("../../../docs/terragrunt.md");
    for function in crate::functions() {
        assert!(manual.contains(&format!("`{}`", function.name)), "{}", function.name);
    }
}
