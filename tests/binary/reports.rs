//! What a report says beside its diagnostics: what was not checked, what is silenced, and the summary.

mod readme;
mod totals;

use expect_test::expect;
use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::commands::run;
use crate::folder::{Folder, REPLICAS};

fn report(folder: &Folder, arguments: &[&str]) -> Value {
    let run = run(folder, &[&["check"], arguments].concat());
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

fn with_encrypted_inputs() -> Folder {
    Folder::with(&[("main.tf", REPLICAS), ("prod.tfvars", "\0GITCRYPT\0abc")])
}

#[test]
fn every_format_says_what_was_not_checked() {
    let folder = with_encrypted_inputs();
    let entry = &report(&folder, &["--format=json"])["unchecked"][0];
    assert_eq!(entry["reason"], "input-not-readable");
    assert_eq!(entry["range"]["filename"], "prod.tfvars");
    assert_contains(entry["summary"].as_str().unwrap(), "decrypt");

    let log = report(&folder, &["--format=sarif"]);
    let notification = &log["runs"][0]["invocations"][0]["toolExecutionNotifications"][0];
    assert_eq!(notification["descriptor"]["id"], "input-not-readable");
    assert_contains(
        &run(&folder, &["check", "--format=github"]).stdout,
        "title=Not checked by tfcond (input-not-readable)::",
    );
    assert_contains(
        &run(&folder, &["check"]).stdout,
        "\nNot checked: 1 input cannot be read (at prod.tfvars); ",
    );
}

#[test]
fn modules_that_are_not_installed_are_one_line_and_no_diagnostic() {
    let call = |name, source| format!("module \"{name}\" {{ source = \"acme/{source}/aws\" }}\n");
    let calls = [call("a", "net"), call("b", "net"), call("c", "disk")];
    let folder = Folder::with(&[("main.tf", &calls.concat())]);
    expect![[r#"
        Not checked: 3 calls of 2 modules are not installed; run tfcond fetch.
        Checked 1 module: no problems. No rules to judge.
    "#]]
    .assert_eq(&run(&folder, &["check"]).stdout);
    let report = report(&folder, &["--format=json"]);
    assert_eq!(report["diagnostics"], json!([]));
    assert_eq!(report["unchecked"][2]["reason"], "module-not-installed");
    assert_eq!(report["unchecked"][2]["range"]["start"]["line"], 3);
}

#[cfg(unix)]
#[test]
fn a_folder_name_commands_no_terminal_and_no_pipeline() {
    let name = "::error::\x1b[2J\n::warning::##[group]";
    let folder = Folder::with(&[
        (&format!("{name}/main.tf"), REPLICAS),
        (&format!("{name}/a.tfvars"), "\0GITCRYPT\0abc"),
    ]);
    for format in ["--format=text", "--format=github"] {
        let text = run(&folder, &["check", "--summary", format]).stdout;
        let (_, closing) = text.split_once(" Passed").unwrap();
        assert!(!text.contains('\x1b') && !closing.contains("##["), "{text}");
        assert!(closing.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
    }
}

#[test]
fn deny_unchecked_fails_only_if_something_was_not_checked() {
    let status = |folder: &Folder, option| run(folder, &["check", option]).status;
    assert_eq!(status(&with_encrypted_inputs(), "--no-probe"), 0);
    assert_eq!(status(&with_encrypted_inputs(), "--deny-unchecked"), 1);
    assert_eq!(status(&Folder::with(&[("main.tf", REPLICAS)]), "--deny-unchecked"), 0);
}

#[test]
fn what_is_silenced_is_counted() {
    let folder = Folder::with(&[
        ("main.tf", REPLICAS),
        ("a.tfvars", "replicas = 9 # tfcond:ignore validation-failed\n"),
        ("b.tfvars", "replicas = \"many\"\n"),
        ("tfcond.toml", "[severity]\ninvalid-value = \"off\"\n"),
    ]);
    assert_contains(
        &run(&folder, &["check"]).stdout,
        "Silenced: 1 by comments, 1 by tfcond.toml.\n",
    );
    let counts = &report(&folder, &["--format=json"])["silenced"];
    assert_eq!(*counts, json!({ "comments": 1, "settings": 1, "baseline": 0 }));
}

#[test]
fn a_comment_that_names_no_code_is_reported() {
    let comments = r##"# tfcond:ignore
// tfcond:ignore validation-faild
# tfcond:ignore everything here
# tfcond:ignore invalid-value, no-such-thing
# tfcond:ignore invalid-value, syntax-error: a well-known gap, see the wiki
# tfcond:ignore invalid-value, syntax-error because of a well-known gap, sadly
output "text" { value = "# tfcond:ignore" }
"##;
    let folder = Folder::with(&[
        ("main.tf", &format!("{}{REPLICAS}", comments.replace('\n', "\r\n"))),
        ("a.tfvars", "replicas = 1 # tfcond:ignore\n"),
    ]);
    expect![[r#"
        ::warning file=a.tfvars,line=1,endLine=1,col=16,endColumn=29,title=tfcond (unused-setting)::This comment names no code, so it silences nothing%0Atfcond explain lists the codes.
        ::warning file=main.tf,line=1,endLine=1,col=3,endColumn=16,title=tfcond (unused-setting)::This comment names no code, so it silences nothing%0Atfcond explain lists the codes.
        ::warning file=main.tf,line=2,endLine=2,col=4,endColumn=34,title=tfcond (unused-setting)::No code is named "validation-faild"%0Atfcond explain lists the codes. Did you mean "validation-failed"?
        ::warning file=main.tf,line=3,endLine=3,col=3,endColumn=32,title=tfcond (unused-setting)::No code is named "everything"%0Atfcond explain lists the codes.
        ::warning file=main.tf,line=4,endLine=4,col=3,endColumn=45,title=tfcond (unused-setting)::No code is named "no-such-thing"%0Atfcond explain lists the codes.
        ::warning file=main.tf,line=5,endLine=5,col=3,endColumn=76,title=tfcond (unused-setting)::No code is named "syntax-error:"%0Atfcond explain lists the codes. Did you mean "syntax-error"?
        Checked 1 module: 6 warnings. Verdicts: 1 passed, 0 failed, 0 unknown.
    "#]].assert_eq(&run(&folder, &["check", "--format=github"]).stdout);
    assert_eq!(Client::start(&folder).codes("a.tfvars"), ["unused-setting"]);
}

fn with_scenarios() -> Folder {
    let run = "run \"few\" {\n  variables {\n    replicas = 2\n  }\n}\n";
    Folder::with(&[
        ("app/main.tf", REPLICAS),
        ("app/prod.tfvars", "replicas = 4\n"),
        ("app/a.tftest.hcl", run),
        ("empty/main.tf", "locals {}\n"),
        (
            "tfcond.toml",
            "[[scenario]]\nname = \"big\"\nroot = \"app\"\nvar_files = [\"big.tfvars\"]\n",
        ),
        ("big.tfvars", "replicas = 5\n"),
    ])
}

#[test]
fn the_summary_suits_each_format() {
    let folder = with_scenarios();
    let text = run(&folder, &["check", "--summary"]).stdout;
    expect![[r#"
         Passed  Failed Unknown  Root   Scenario
              1       0       0  app    big
              1       0       0  app    app/prod.tfvars
              1       0       0  app    app/a.tftest.hcl::few
              0       0       0  empty  default

        Checked 2 modules: no problems. Verdicts: 3 passed, 0 failed, 0 unknown. Test runs: 1 passed, 0 failed, 0 unknown.
    "#]].assert_eq(&text);
    assert_eq!(run(&folder, &["check", "--summary", "--format=github"]).stdout, text);
    assert_eq!(run(&folder, &["check", "--summary", "--format=sarif"]).stderr, text);
    let summary = &report(&folder, &["--summary", "--format=json", "--scenario=big"])["summary"];
    let row = json!({ "root": "app", "scenario": "big", "passed": 1, "failed": 0, "unknown": 0 });
    assert_eq!(*summary, json!({ "scenarios": [row], "unknowns": [] }));
}

#[test]
fn eval_takes_a_scenario_of_any_kind() {
    let folder = with_scenarios();
    let eval = |name| run(&folder, &["eval", "var.replicas", "--dir=app", "--scenario", name]);
    let values =
        ["./app/prod.tfvars", "big", "app/a.tftest.hcl::few"].map(|name| eval(name).stdout);
    assert_eq!(values, ["4\n", "5\n", "2\n"]);
    assert_eq!(eval("bog").status, 2);
    assert_contains(&eval("bog").stderr, "no scenario named \"bog\"; it has default, big");
}

#[test]
fn eval_sees_the_overrides_and_the_module_of_a_run() {
    let runs = r#"run "overridden" {
  override_resource {
    target = cloud_disk.main
    values = { id = "disk-1" }
  }
}
run "other" {
  module { source = "./service" }
  variables { replicas = 3 }
}
"#;
    let folder = Folder::with(&[
        ("main.tf", "resource \"cloud_disk\" \"main\" {}\n"),
        ("service/main.tf", REPLICAS),
        ("a.tftest.hcl", runs),
    ]);
    let eval = |text, name| run(&folder, &["eval", text, "--scenario", name]).stdout;
    assert_eq!(eval("cloud_disk.main.id", "a.tftest.hcl::overridden"), "\"disk-1\"\n");
    assert_eq!(eval("var.replicas", "a.tftest.hcl::other"), "3\n");
}

#[cfg(unix)]
#[test]
fn a_fault_in_a_linked_file_is_reported_once_with_its_roots() {
    let shared = r#"output "size" {
  value = local.size
  precondition {
    condition     = local.size < 5
    error_message = "${local.size} is too large."
  }
}
"#;
    let folder = Folder::with(&[("shared/size.txt", shared)]);
    for (root, size) in [("a", 1), ("b", 8), ("c", 9)] {
        folder.write(&format!("{root}/main.tf"), &format!("locals {{ size = {size} }}\n"));
        std::os::unix::fs::symlink("../shared/size.txt", folder.path(root).join("size.tf"))
            .unwrap();
    }
    expect![[r#"
        error[precondition-failed]: 8 is too large.
         --> shared/size.txt:4:21
          |
        4 |     condition     = local.size < 5
          |                     ^^^^^^^^^^^^^^
          |
          = local.size is 8, which is not < 5
          = In root modules b and c.
          = In root module c it says: 9 is too large.

        Checked 3 modules: 1 error. Verdicts: 1 passed, 2 failed, 0 unknown.
    "#]]
    .assert_eq(&run(&folder, &["check"]).stdout);
    let mut client = Client::start(&folder);
    assert_eq!(
        ["a", "b", "c"].map(|it| client.diagnostics(&format!("{it}/size.tf")).len()),
        [0, 1, 1]
    );
}
