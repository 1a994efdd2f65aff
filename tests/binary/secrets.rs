//! A planted secret shows in no output of the command.

#[path = "../support/planted.rs"]
mod planted;

use crate::commands::{command, finish, run};
use crate::folder::Folder;

#[test]
fn no_report_holds_a_planted_secret() {
    for seed in 0..120 {
        let workspace = planted::workspace(seed);
        let folder = Folder::with(&[]);
        workspace.files.iter().for_each(|(name, text)| folder.write(name, text));
        let checks = ["text", "json", "sarif", "github"].map(|it| ["check", "--format", it]);
        // `eval` loads one root, and so learns nothing from another.
        let is_alone = !workspace.files.keys().any(|name| name.starts_with("other/"));
        let eval = is_alone.then_some(["eval", "--dir", "app"]);
        for arguments in checks.into_iter().chain(eval) {
            let mut command = command(&folder, &arguments);
            let input = "var.word\nlocal.word\nlocal.all\nlocal.keyed\nlocal.number\n";
            let run = finish(
                command.envs(&workspace.environment),
                if arguments[0] == "eval" { input } else { "" },
            );
            let output = run.stdout + &run.stderr;
            assert!(!output.is_empty(), "seed {seed}: {arguments:?}");
            assert!(!planted::has_secret(&output), "seed {seed}: {output}\n{workspace:#?}");
        }
    }
}

const PORT: &str = r#"variable "word" {}
variable "port" {
  validation {
    condition     = var.port > 1024 && var.word != ""
    error_message = "Too low for ${var.word}."
  }
}
"#;

#[cfg(unix)]
#[test]
fn a_linked_var_file_is_as_secret_as_any_root_says() {
    let secret = "variable \"word\" { sensitive = true }\nvariable \"port\" {}\n";
    let folder = Folder::with(&[
        ("a/main.tf", PORT),
        ("a/terraform.tfvars.json", r#"{"word": "hunter2", "port": 80}"#),
        ("z/main.tf", secret),
    ]);
    let link = folder.path("z/terraform.tfvars.json");
    std::os::unix::fs::symlink("../a/terraform.tfvars.json", link).unwrap();
    expect_test::expect![[r#"
        error[validation-failed]: Too low for (sensitive value).
         --> a/terraform.tfvars.json:1:31
          |
        1 | {"word": (sensitive), "port": 80}
          |                               ^^
          |
         ::: a/main.tf:4:21
          |
        4 |     condition     = var.port > 1024 && var.word != ""
          |                     --------------------------------- The validation that fails
          |
          = var.port is 80, which is not > 1024
          = var.word is sensitive

        Checked 2 modules: 1 error. Verdicts: 0 passed, 1 failed, 0 unknown.
    "#]]
    .assert_eq(&run(&folder, &["check"]).stdout);
}

#[test]
fn an_option_is_withheld_and_only_json_evaluates_to_it() {
    let module = format!("{PORT}locals {{ safe = sensitive(var.word) }}\n");
    let folder = Folder::with(&[("main.tf", &module)]);
    let output = |arguments: &[&str]| {
        run(&folder, &[arguments, &["--var", "word=hunter2", "--var", "port=8000"]].concat()).stdout
    };
    assert_eq!(
        output(&["eval", "[var.word, issensitive(var.word)]"]),
        "[(sensitive value), false]\n"
    );
    assert_eq!(
        output(&["eval", "--format", "json", "var.word"]),
        "{\"type\":\"string\",\"value\":\"hunter2\",\"sensitive\":false}\n"
    );
}
