//! Mistakes in `tfcond.toml`, and paths that it has a say in.

use expect_test::expect;
use serde_json::json;

use super::shown;
use crate::client::{Client, assert_contains};
use crate::commands::run;
use crate::folder::{Folder, REPLICAS};

const SETTINGS: &str = "tfcond.toml";

#[test]
fn a_mistake_says_what_to_write() {
    let folder = Folder::with(&[("app/main.tf", REPLICAS), ("app/a.tfvars", ""), (SETTINGS, "")]);
    let mut client = Client::start(&folder);
    client.open(SETTINGS);
    let texts = [
        "[scenario]\nname = \"a\"",
        "[scenario.a]\nroot = \"app\"",
        "exclude = \"tests\"",
        "exclude = [1]",
        "exclude = [\"[a\"]",
        "version = 1.9",
        "dialect = \"OpenTofu\"",
        "workspaces = \"a\"",
        "colour = true",
        "var_files = []",
        "severity = \"off\"",
        "[severity]\nvalidation_failed = \"off\"",
        "[severity]\nvalidation-failed = \"warn\"",
        "[severity]\nexclude = []",
        "[[scenario]]\nroot = \"app\"",
        "[[scenario]]\nname = \"a\"\nvar_file = \"a.tfvars\"",
        "[[scenario]]\nname = \"a\"\nvars = [\"a=1\"]",
        "[[scenario]]\nname = \"a\"\nroot = \"app\"\nvar_files = [\"a.tfvars\"]",
        "workspace = live",
        "exclude = [\"a\"\nworkspace = \"b\"",
        "[[scenario]\nname = \"a\"",
    ];
    let entries = texts.map(|text| {
        client.change(SETTINGS, json!([{ "text": text }]));
        format!("== {}\n{}", text.replace('\n', " ⏎ "), shown(&mut client, &[SETTINGS]))
    });
    expect![[r#"
        == [scenario] ⏎ name = "a"
        tfcond.toml:1 error invalid-setting: Each scenario needs a [[scenario]] line
          For example, write [[scenario]], with two brackets, and under it name = "production".
        == [scenario.a] ⏎ root = "app"
        tfcond.toml:1 error invalid-setting: Each scenario needs a [[scenario]] line
          For example, write [[scenario]], with two brackets, and under it name = "production".
        == exclude = "tests"
        tfcond.toml:1 error invalid-setting: exclude must be a list of strings
          Write exclude = ["tests"].
        == exclude = [1]
        tfcond.toml:1 error invalid-setting: exclude must be a list of strings
          For example, write exclude = ["tests/fixtures"].
        == exclude = ["[a"]
        tfcond.toml:1 error invalid-setting: This pattern is not valid: unclosed character class; missing ']'
        == version = 1.9
        tfcond.toml:1 error invalid-setting: version must be a string
          Write version = "1.9".
        == dialect = "OpenTofu"
        tfcond.toml:1 error invalid-setting: dialect must be one of "terraform", "opentofu"
          Did you mean "opentofu"?
        == workspaces = "a"
        tfcond.toml:1 error invalid-setting: No setting is named "workspaces"
          Did you mean "workspace"?
        == colour = true
        tfcond.toml:1 error invalid-setting: No setting is named "colour"
          This place takes: dialect, version, workspace, exclude, severity, scenario.
        == var_files = []
        tfcond.toml:1 error invalid-setting: var_files is a setting of a scenario
          Put it under a [[scenario]] line.
        == severity = "off"
        tfcond.toml:1 error invalid-setting: severity must be a table
          For example, write [severity], and under it a line such as dropped-attribute = "error".
        == [severity] ⏎ validation_failed = "off"
        tfcond.toml:2 error invalid-setting: No code is named "validation_failed"
          tfcond explain lists the codes. Did you mean "validation-failed"?
        == [severity] ⏎ validation-failed = "warn"
        tfcond.toml:2 error invalid-setting: validation-failed must be one of "error", "warning", "info", "hint", "off"
        == [severity] ⏎ exclude = []
        tfcond.toml:2 error invalid-setting: exclude does not belong under [severity]
          Move it to the top of the file, above every line in brackets.
        == [[scenario]] ⏎ root = "app"
        tfcond.toml:1 error invalid-setting: This scenario has no name
          Add a line such as name = "production".
          This scenario is not checked until that is mended.
        == [[scenario]] ⏎ name = "a" ⏎ var_file = "a.tfvars"
        tfcond.toml:3 error invalid-setting: No setting is named "var_file"
          Did you mean "var_files"?
          This scenario is not checked until that is mended.
        == [[scenario]] ⏎ name = "a" ⏎ vars = ["a=1"]
        tfcond.toml:3 error invalid-setting: vars must be a table
          For example, write vars = { region = "eu-west-1" }.
          This scenario is not checked until that is mended.
        == [[scenario]] ⏎ name = "a" ⏎ root = "app" ⏎ var_files = ["a.tfvars"]
        tfcond.toml:4 error invalid-setting: There is no file at "a.tfvars"
          The path starts from the folder of tfcond.toml. Did you mean "app/a.tfvars"?
        == workspace = live
        tfcond.toml:1 error invalid-setting: Invalid TOML: string values must be quoted
        == exclude = ["a" ⏎ workspace = "b"
        tfcond.toml:1 error invalid-setting: Invalid TOML: this value is not closed
        == [[scenario] ⏎ name = "a"
        tfcond.toml:1 error invalid-setting: Invalid TOML: unclosed array table, expected `]`
    "#]].assert_eq(&entries.concat());
}

#[test]
fn the_other_settings_still_apply() {
    let sound = r#"
exclude = ["old"]
[severity]
validation-failed = "warning"
[[scenario]]
name = "large"
vars = { replicas = 9 }
"#;
    let mistakes = [
        ("version = 1.9", ""),
        ("workspaces = \"a\"", ""),
        ("workspace = \"a", ""),
        ("worksp", ""),
        ("workspace = [\"a\"", ""),
        ("", "[[scenario]\nname = \"half\""),
        ("", "[[scenario]]\nname = \"half\"\nvar_files = \"a.tfvars\""),
        ("", "[[scenario]]\nname = \"half\"\nvar_files = [\"a.tf"),
    ];
    for (before, after) in mistakes {
        let settings = format!("{before}{sound}{after}");
        let folder =
            Folder::with(&[("main.tf", REPLICAS), ("old/main.tf", "{"), (SETTINGS, &settings)]);
        let report = run(&folder, &["check"]).stdout;
        assert_contains(&report, "Checked 1 module: 1 error, 1 warning.");
        assert_contains(&report, "9 replicas are too many.");
    }
}

#[test]
fn a_path_that_is_not_checked_says_why() {
    let files =
        [("app/main.tf", REPLICAS), ("old/main.tf", "{"), (SETTINGS, "exclude = [\"old\"]")];
    let folder = Folder::with(&files);
    let commands: [&[&str]; 3] = [
        &["check", "old/main.tf"],
        &["check", "app", "old"],
        &["check", "app", "--var-file", "a.tfvars"],
    ];
    let answers = commands.map(|arguments| {
        let run = run(&folder, arguments);
        format!("{} {}", run.status, run.stderr)
    });
    expect![[r#"
        2 error: nothing to check: `old/main.tf` is excluded by "old" at tfcond.toml:1
        0 Not checked: `old` is excluded by "old" at tfcond.toml:1.
        2 error: cannot read a.tfvars: there is no such file. The path starts from the current folder, not from the module
    "#]]
    .assert_eq(&answers.concat());
}
