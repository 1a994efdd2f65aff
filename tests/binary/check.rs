//! `tfcond check`: what it selects, how it reports, and how it exits.

use expect_test::{Expect, expect};
use itertools::Itertools;
use serde_json::Value;

use crate::client::assert_contains;
use crate::commands::{command, finish, run};
use crate::folder::{Folder, REPLICAS, SIZES};

fn failing() -> Folder {
    Folder::with(&[("main.tf", REPLICAS), ("é, 100%.auto.tfvars", "replicas = 9\n")])
}

fn check_format(format: &str, expected: Expect) {
    let run = run(&failing(), &["check", "--format", format]);
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
    expected.assert_eq(&run.stdout);
}

fn json(folder: &Folder, arguments: &[&str]) -> Value {
    let run = run(folder, &[&["check", "--format=json"], arguments].concat());
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

/// Each distinct `ROOT SCENARIO STATUS` among the results.
fn verdicts(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let describe =
        |it: &Value| ["root", "scenario", "status"].map(|key| it[key].as_str().unwrap()).join(" ");
    json(folder, arguments)["results"].as_array().unwrap().iter().map(describe).dedup().collect()
}

#[test]
fn text_format() {
    check_format(
        "text",
        expect![[r#"
        error[validation-failed]: 9 replicas are too many.
         --> é, 100%.auto.tfvars:1:12
          |
        1 | replicas = 9
          |            ^
          |
         ::: main.tf:5:21
          |
        5 |     condition     = var.replicas <= 5
          |                     ----------------- The validation that fails
          |
          = var.replicas is 9, which is not <= 5

        Checked 1 module: 1 error. Verdicts: 0 passed, 1 failed, 0 unknown.
    "#]],
    );
}

#[test]
fn github_format() {
    check_format(
        "github",
        expect![[r#"
        ::error file=é%2C 100%25.auto.tfvars,line=1,endLine=1,col=12,endColumn=13,title=tfcond (validation-failed)::9 replicas are too many.%0Avar.replicas is 9, which is not <= 5%0Amain.tf:5: The validation that fails
        Checked 1 module: 1 error. Verdicts: 0 passed, 1 failed, 0 unknown.
    "#]],
    );
}

#[test]
fn json_format() {
    expect![[r#"
        {
          "diagnostics": [
            {
              "code": "validation-failed",
              "detail": "var.replicas is 9, which is not <= 5",
              "echo": true,
              "range": {
                "end": {
                  "byte": 91,
                  "column": 38,
                  "line": 5
                },
                "filename": "main.tf",
                "start": {
                  "byte": 74,
                  "column": 21,
                  "line": 5
                }
              },
              "related": [
                {
                  "message": "The value comes from here",
                  "range": {
                    "end": {
                      "byte": 12,
                      "column": 13,
                      "line": 1
                    },
                    "filename": "é, 100%.auto.tfvars",
                    "start": {
                      "byte": 11,
                      "column": 12,
                      "line": 1
                    }
                  }
                }
              ],
              "scenarios": [
                "default"
              ],
              "severity": "error",
              "summary": "9 replicas are too many."
            },
            {
              "code": "validation-failed",
              "detail": "var.replicas is 9, which is not <= 5",
              "range": {
                "end": {
                  "byte": 12,
                  "column": 13,
                  "line": 1
                },
                "filename": "é, 100%.auto.tfvars",
                "start": {
                  "byte": 11,
                  "column": 12,
                  "line": 1
                }
              },
              "related": [
                {
                  "message": "The validation that fails",
                  "range": {
                    "end": {
                      "byte": 91,
                      "column": 38,
                      "line": 5
                    },
                    "filename": "main.tf",
                    "start": {
                      "byte": 74,
                      "column": 21,
                      "line": 5
                    }
                  }
                }
              ],
              "scenarios": [
                "default"
              ],
              "severity": "error",
              "summary": "9 replicas are too many."
            }
          ],
          "format_version": "1.0",
          "results": [
            {
              "address": "var.replicas",
              "filename": "main.tf",
              "kind": "validation",
              "line": 4,
              "message": "9 replicas are too many.",
              "root": ".",
              "scenario": "default",
              "status": "fail",
              "values": [
                {
                  "statement": "is 9",
                  "traversal": "var.replicas"
                }
              ]
            }
          ],
          "runs": [],
          "silenced": {
            "baseline": 0,
            "comments": 0,
            "settings": 0
          },
          "unchecked": []
        }"#]]
    .assert_eq(&format!("{:#}", json(&failing(), &[])));
}

#[test]
fn sarif_format() {
    let log: Value =
        serde_json::from_str(&run(&failing(), &["check", "--format=sarif"]).stdout).unwrap();
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(log["runs"][0]["tool"]["driver"]["rules"][0]["id"], "validation-failed");
    expect![[r#"
        [
          {
            "level": "error",
            "locations": [
              {
                "physicalLocation": {
                  "artifactLocation": {
                    "uri": "%C3%A9%2C%20100%25.auto.tfvars"
                  },
                  "region": {
                    "endColumn": 13,
                    "endLine": 1,
                    "startColumn": 12,
                    "startLine": 1
                  }
                }
              }
            ],
            "message": {
              "text": "9 replicas are too many.\nvar.replicas is 9, which is not <= 5"
            },
            "partialFingerprints": {
              "tfcond/v1": "2f427de327ae7735378bf5492eceeb26:1"
            },
            "relatedLocations": [
              {
                "id": 0,
                "message": {
                  "text": "The validation that fails"
                },
                "physicalLocation": {
                  "artifactLocation": {
                    "uri": "main.tf"
                  },
                  "region": {
                    "endColumn": 38,
                    "endLine": 5,
                    "startColumn": 21,
                    "startLine": 5
                  }
                }
              }
            ],
            "ruleId": "validation-failed",
            "suppressions": []
          }
        ]"#]]
    .assert_eq(&format!("{:#}", log["runs"][0]["results"]));
}

#[test]
fn warnings_fail_only_on_request() {
    let module = r#"
variable "size" { default = 9 }
check "size" {
  assert {
    condition     = var.size < 5
    error_message = "Large."
  }
}
"#;
    let folder = Folder::with(&[("main.tf", module), ("terraform.tfvars", "size = 8")]);
    assert_eq!(run(&folder, &["check"]).status, 0);
    assert_eq!(run(&folder, &["check", "--deny-warnings"]).status, 1);
    assert_eq!(run(&folder, &["check", "--deny-warnings", "--var=size=1"]).status, 0);
}

#[test]
fn var_files_are_found_by_their_folder_and_by_any_path() {
    let folder = Folder::with(&[
        ("app/main.tf", REPLICAS),
        ("app/envs/big.tfvars", "replicas = 9\n"),
        ("other/main.tf", REPLICAS),
    ]);
    assert_eq!(verdicts(&folder, &["app/envs"]), verdicts(&folder, &["app"]));
    for path in ["./app/envs/big.tfvars", "other/../app/envs/big.tfvars"] {
        assert_eq!(verdicts(&folder, &["--scenario", path]), ["app app/envs/big.tfvars fail"]);
    }
}

#[test]
fn what_cannot_be_checked_is_said() {
    let folder = Folder::with(&[("app/main.tf", REPLICAS), ("docs/notes.md", "")]);
    for (argument, expected) in [
        ("missing", "cannot read missing"),
        ("docs", "nothing to check: no Terraform module is in or reads `docs`"),
        ("docs/notes.md", "nothing to check: no Terraform module is in or reads `docs/notes.md`"),
        ("--var-file=missing.tfvars", "cannot read missing.tfvars"),
        ("--var-file=docs", "cannot read docs: not a regular file"),
        ("--scenario=prod", "no scenario is named \"prod\""),
        ("--var=replicas", "expected NAME=VALUE"),
    ] {
        let run = run(&folder, &["check", argument]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{argument}");
        assert_contains(&run.stderr, expected);
    }
}

#[test]
fn ignored_modules_are_skipped_but_an_ignored_var_file_loads() {
    let folder = Folder::with(&[
        (".gitignore", "vendor/\n*.tfvars\n"),
        ("app/main.tf", REPLICAS),
        ("app/terraform.tfvars", "replicas = 9"),
        ("app/.terraform/modules/other/main.tf", REPLICAS),
        ("vendor/main.tf", REPLICAS),
    ]);
    assert_eq!(verdicts(&folder, &[]), ["app default fail"]);
    assert_eq!(verdicts(&folder, &["vendor"]), ["vendor default unknown"]);
}

#[test]
fn a_file_selects_the_modules_that_read_it() {
    let folder = Folder::with(&[
        ("app/main.tf", REPLICAS),
        ("live/main.tf", "module \"app\" {\n  source = \"../app\"\n  replicas = 9\n}\n"),
        ("other/main.tf", SIZES),
        ("other/sizes.yaml", "count: 1"),
    ]);
    assert_eq!(verdicts(&folder, &["app/main.tf"]), ["app default unknown", "live default fail"]);
    assert_eq!(verdicts(&folder, &["./app/../other/sizes.yaml"]), ["other default pass"]);
}

#[test]
fn inputs_and_scenario_names_select_one_scenario() {
    let folder = Folder::with(&[
        ("main.tf", REPLICAS),
        ("dev.tfvars", "replicas = 1"),
        ("prod.tfvars", "replicas = 9"),
        ("unrelated/main.tf", REPLICAS),
    ]);
    assert_eq!(verdicts(&folder, &["--scenario=prod.tfvars"]), [". prod.tfvars fail"]);
    assert_eq!(verdicts(&folder, &["--var-file=dev.tfvars"]), [". default pass"]);
    assert_eq!(verdicts(&folder, &["--var=replicas=7"]), [". default fail"]);
}

#[test]
fn secrets_are_masked_in_every_format() {
    let module = r#"
variable "login" {
  type      = object({ user = string, password = string })
  sensitive = true

  validation {
    condition     = length(var.login.password) > 20
    error_message = "The password is short."
  }
}
"#;
    let inputs = "login = {\r\n  user = \"zaphod\", password = \"hunter2\"\r\n} # é\r\n";
    let folder = Folder::with(&[("main.tf", module), ("terraform.tfvars", inputs)]);
    for format in ["text", "json", "sarif", "github"] {
        let output = run(&folder, &["check", "--format", format]).stdout;
        assert_contains(&output, "The password is short.");
        assert!(!output.contains("hunter2") && !output.contains("zaphod"), "{output}");
    }
}

#[test]
fn a_users_text_commands_neither_the_terminal_nor_the_workflow() {
    let module = REPLICAS.replace("too many.", "\\u001b[2J\\u009b\\n::stop-commands::x ##[error]y");
    let folder =
        Folder::with(&[("main.tf", &module), ("terraform.tfvars", "replicas = 9 # \x1b[2J")]);
    for format in ["text", "github"] {
        let output = run(&folder, &["check", "--format", format]).stdout;
        assert_contains(&output, "stop-commands");
        assert!(!output.contains("##["), "{output}");
        assert!(!output.contains(['\x1b', '\u{9b}']), "{output:?}");
        assert!(!output.lines().any(|line| line.trim_start().starts_with("::stop")), "{output}");
    }
}

#[test]
fn colour_follows_the_environment() {
    let is_coloured = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        finish(command(&failing(), &["check"]).envs(variables), "").stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_changes_nothing() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = finish(command(&failing(), &["check"]).stdout(writer), "");
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}

#[cfg(unix)]
#[test]
fn file_functions_read_only_regular_files_inside_the_repository() {
    let outside = Folder::with(&[("secret.txt", "hunter2")]);
    let folder = Folder::with(&[("main.tf", ""), (".git/HEAD", "")]);
    let made = std::process::Command::new("mkfifo").arg(folder.path("pipe")).status().unwrap();
    assert!(made.success());
    std::fs::File::create(folder.path("huge")).unwrap().set_len(1 << 25).unwrap();
    let link = |target: &std::path::Path, name| {
        std::os::unix::fs::symlink(target, folder.path(name)).unwrap()
    };
    link(&outside.path("secret.txt"), "out");
    link("/dev/zero".as_ref(), "zero");
    link("loop".as_ref(), "loop");
    let answers = [
        ("/dev/zero", "outside the repository"),
        ("zero", "outside the repository"),
        ("out", "outside the repository"),
        ("huge", "16 MB"),
        ("loop", "cannot be read"),
        ("pipe", "regular file"),
    ];
    for (path, answer) in answers {
        let rule = format!("condition = file({path:?}) == path.root\nerror_message = \"No.\"");
        std::fs::write(
            folder.path("main.tf"),
            format!("check \"a\" {{\nassert {{\n{rule}\n}}\n}}"),
        )
        .unwrap();
        assert_contains(&run(&folder, &["check", "--format", "json"]).stdout, answer);
    }
}

#[cfg(unix)]
#[test]
fn pipes_huge_files_and_link_loops_are_refused_at_once() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let made = std::process::Command::new("mkfifo").arg(folder.path("pipe.tf")).status().unwrap();
    assert!(made.success());
    std::fs::File::create(folder.path("huge.tf")).unwrap().set_len(1 << 25).unwrap();
    std::os::unix::fs::symlink(".", folder.path("loop")).unwrap();
    let run = run(&folder, &["check"]);
    assert_contains(&run.stdout, "not a regular file");
    assert_contains(&run.stdout, "16 MB");
    assert_contains(&run.stdout, "Checked 1 module:");
}
