//! `--write-baseline` and `--baseline`, and SARIF's fingerprints and suppressions.

use std::fs;

use itertools::Itertools;
use serde_json::Value;

use crate::client::assert_contains;
use crate::commands::{command, finish, run};
use crate::folder::{Folder, REPLICAS, SIZES};

/// As the first release with baselines wrote it for [`project`]. Users have committed such files,
/// so this one never changes.
const VERSION_1: &str = include_str!("baseline/version-1.json");

const PORTS: &str = r#"variable "ports" {
  type = list(number)

  validation {
    condition     = alltrue([for port in var.ports : port >= 1024])
    error_message = "Privileged."
  }
  validation {
    condition     = alltrue([for port in var.ports : port < 65536])
    error_message = "Too high."
  }
}
"#;

const CALLER: &str = r#"module "web" {
  for_each = toset(["ann", "b\"]ob"])
  source   = "../service"
  replicas = 77
}
"#;

const RUN: &str = "run \"many\" {\n  command = plan\n  variables {\n    replicas = 88\n  }\n}\n";

fn project() -> Folder {
    Folder::with(&[
        ("app/main.tf", CALLER),
        ("data/main.tf", SIZES),
        ("data/sizes.yaml", "name: x\ncount: 66\n"),
        ("net/main.tf", PORTS),
        ("net/prod.tfvars", "ports = [8080, 443]\n"),
        ("service/main.tf", REPLICAS),
        ("service/a.tftest.hcl", RUN),
        ("typo/main.tf", "output \"o\" { value = { \"a b\" = local.gone } }\n"),
    ])
}

fn recorded(folder: Folder) -> Folder {
    let written = run(&folder, &["check", "--write-baseline", "base.json"]);
    assert_eq!(written.status, 0, "{}", written.stderr);
    assert_eq!(new_places(&folder), [""; 0]);
    folder
}

fn report(folder: &Folder, arguments: &[&str]) -> Value {
    let run = run(folder, &[&["check"], arguments].concat());
    serde_json::from_str(&run.stdout).expect(&run.stderr)
}

/// Each `FILE:LINE:COLUMN` that the baseline does not cover.
fn new_places(folder: &Folder) -> Vec<String> {
    let report = report(folder, &["--format=json", "--baseline=base.json"]);
    let diagnostics = report["diagnostics"].as_array().unwrap();
    let ranges = diagnostics.iter().filter(|it| it["echo"].is_null()).map(|it| &it["range"]);
    let places = ranges.map(|it| {
        let (file, start) = (it["filename"].as_str().unwrap(), &it["start"]);
        format!("{file}:{}:{}", start["line"], start["column"])
    });
    let places = places.collect_vec();
    assert_eq!(places.is_empty(), diagnostics.is_empty(), "an echo goes with its diagnostic");
    places
}

#[test]
fn a_version_1_file_is_read_and_is_what_is_written() {
    let folder = project();
    folder.write("base.json", &format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n")));
    let checked = run(&folder, &["check", "--baseline", "base.json", "--deny-warnings"]);
    assert_eq!(checked.status, 0, "{}", checked.stdout);
    assert!(
        checked.stdout.starts_with("Silenced: 5 by the baseline.\nChecked"),
        "{}",
        checked.stdout
    );
    assert_eq!(recorded(folder).read("base.json"), VERSION_1);
}

#[test]
fn it_is_the_same_from_any_working_directory() {
    let folder = project();
    let from_net = |option| {
        let mut command = command(&folder, &["check", "..", option, "../base.json"]);
        finish(command.current_dir(folder.path("net")), "").status
    };
    assert_eq!(from_net("--write-baseline"), 0);
    assert_eq!(folder.read("base.json"), VERSION_1);
    assert_eq!(from_net("--baseline"), 0);
}

#[test]
fn it_outlasts_moved_lines_another_layout_and_other_messages() {
    let folder = recorded(project());
    let (first, second) = PORTS.split_at(PORTS.rfind("  validation").unwrap());
    let (head, first) = first.split_at(first.find("  validation").unwrap());
    let swapped = format!("\n\n{head}{}{first}}}\n", second.strip_suffix("}\n").unwrap());
    let reworded = swapped.replace("Privileged", "Low").replace("([for", "([ # All.\nfor");
    folder.write("net/main.tf", &reworded.replace('\n', "\r\n"));
    folder.write(
        "net/prod.tfvars",
        "\u{feff}# Ports\r\nports = [\r\n\t9000,\r\n\t8080,\r\n\t443,\r\n]\r\n",
    );
    folder.write("data/sizes.yaml", "# Sizes\n{ \"count\": 66, name: x }\n");
    assert_eq!(new_places(&folder), [""; 0]);
}

#[test]
fn it_hides_nothing_new() {
    let after = |name: &str, text: &str| {
        let folder = recorded(project());
        folder.write(name, text);
        new_places(&folder)
    };
    assert_eq!(after("net/prod.tfvars", "ports = [8080, 443, 22]\n"), ["net/prod.tfvars:1:21"]);
    assert_eq!(
        after("net/prod.tfvars", "ports = [22, 8080, 443]\n"),
        ["net/prod.tfvars:1:10", "net/prod.tfvars:1:20"]
    );
    assert_eq!(after("net/prod.tfvars", "ports = [8080, 99999]\n"), ["net/prod.tfvars:1:16"]);
    assert_eq!(after("net/dev.tfvars", "ports = [8080, 443]\n"), ["net/dev.tfvars:1:16"]);
    assert_eq!(
        after("app/main.tf", &CALLER.replace("\"ann\"", "\"ann\", \"cy\"")),
        ["app/main.tf:4:14"]
    );
}

#[test]
fn the_same_place_in_another_scenario_is_new() {
    let scenario =
        |name| format!("[[scenario]]\nname = \"{name}\"\nvar_files = [\"all.tfvars\"]\n");
    let folder = recorded(Folder::with(&[
        ("main.tf", REPLICAS),
        ("all.tfvars", "replicas = 9\n"),
        ("tfcond.toml", &scenario("dev")),
    ]));
    folder.write("tfcond.toml", &(scenario("dev") + &scenario("prod")));
    let report = report(&folder, &["--format=json", "--baseline=base.json"]);
    assert_eq!(report["diagnostics"][0]["scenarios"], serde_json::json!(["prod"]));
}

#[test]
fn another_use_of_a_newer_feature_is_new_unless_it_is_silenced() {
    let using = |name: &str, comment: &str| {
        format!(
            r#"variable "{name}" {{
  type     = string
  nullable = false
  validation {{
    condition     = startswith(var.{name}, "x") {comment}
    error_message = "No x."
  }}
}}
"#
        )
    };
    let folder = recorded(Folder::with(&[
        ("versions.tf", "terraform { required_version = \">= 1.2\" }\n"),
        ("a.tf", &using("a", "")),
    ]));
    folder.write("b.tf", &using("b", ""));
    assert_eq!(new_places(&folder).len(), 1);
    folder.write("b.tf", &using("b", "# tfcond:ignore requires-newer-version"));
    let checked = run(&folder, &["check", "--baseline=base.json"]).stdout;
    assert!(checked.starts_with("Silenced: 1 by comments, 1 by the baseline."), "{checked}");
}

#[test]
fn entries_that_mark_the_rules_for_a_newer_feature_still_count() {
    let using = |name: &str, condition: &str| {
        format!(
            "variable \"{name}\" {{\ntype = object({{ a = optional(string) }})\nvalidation {{\n\
            condition = {}\nerror_message = \"No.\"\n}}\n}}\n",
            condition.replace("IT", &format!("var.{name}.a"))
        )
    };
    let guard = "IT == null || length(IT) > 0";
    let rules = [using("a", guard), using("b", guard), using("c", "contains([\"a\"], IT)")];
    let folder = Folder::with(&[
        ("versions.tf", "terraform { required_version = \">= 1.3\" }\n"),
        ("main.tf", &rules.concat()),
        ("base.json", include_str!("baseline/features-on-rules.json")),
    ]);
    let checked = run(&folder, &["check", "--baseline=base.json"]).stdout;
    assert!(checked.starts_with("Silenced: 2 by the baseline."), "{checked}");
    assert!(!checked.contains("no longer"), "{checked}");
    folder.write("more.tf", &using("d", guard));
    assert_eq!(new_places(&folder).len(), 1);
}

#[test]
fn a_graver_severity_is_new_and_a_milder_one_is_not() {
    let lenient = "[severity]\nvalidation-failed = \"warning\"\n";
    let files = [("main.tf", REPLICAS), ("terraform.tfvars", "replicas = 9\n")];
    let folder = recorded(Folder::with(&files));
    folder.write("tfcond.toml", lenient);
    assert_eq!(new_places(&folder), [""; 0]);

    let folder = recorded(folder);
    folder.write("tfcond.toml", "");
    assert_eq!(new_places(&folder), ["terraform.tfvars:1:12"]);
}

#[test]
fn nothing_of_a_secret_decides_what_is_written() {
    let written = |secret: &str| {
        let module = format!(
            r#"variable "tokens" {{
  sensitive = true
  validation {{
    condition     = alltrue([for it in var.tokens : it != "{secret}"])
    error_message = "Not {secret}."
  }}
}}
"#
        );
        let inputs = format!("tokens = {{ {secret} = \"{secret}\" }}\n");
        recorded(Folder::with(&[("main.tf", &module), ("terraform.tfvars", &inputs)]))
            .read("base.json")
    };
    assert_contains(&written("hunter2"), "validation-failed");
    assert_eq!(written("hunter2"), written("abc"));
}

#[test]
fn it_counts_the_entries_that_were_looked_for_and_match_nothing() {
    let folder = recorded(project());
    folder.write("net/prod.tfvars", "ports = [8080]\n");
    fs::remove_dir_all(folder.path("typo")).unwrap();
    let checked = run(&folder, &["check", "--baseline", "base.json"]);
    assert_eq!(checked.status, 0);
    assert_contains(&checked.stdout, "2 entries of the baseline no longer match");
    let stale = |path| {
        report(&folder, &[path, "--format=json", "--baseline=base.json"])["stale_baseline_entries"]
            .clone()
    };
    assert_eq!([stale("net"), stale("app")], [1, 0]);
}

#[test]
fn what_was_not_looked_at_stays_listed() {
    let folder = recorded(Folder::with(&[("main.tf", "module \"a\" { source = \"./gone\" }\n")]));
    let report = report(&folder, &["--format=json", "--baseline=base.json"]);
    assert_eq!(report["unchecked"].as_array().unwrap().len(), 1);
    assert_eq!(run(&folder, &["check", "--baseline=base.json", "--deny-unchecked"]).status, 1);
}

#[test]
fn a_file_that_cannot_be_used_is_trouble() {
    let folder = project();
    let complaint = |option: &str, name: &str| {
        let run = run(&folder, &["check", option, name]);
        assert_eq!(run.status, 2, "{name}");
        run.stderr
    };
    assert_contains(&complaint("--baseline", "base.json"), "there is no such file");
    for damaged in ["", "[]", "{}", &VERSION_1[..200], &VERSION_1.replace("\"count\"", "\"cuont\"")]
    {
        folder.write("base.json", damaged);
        assert_contains(&complaint("--baseline", "base.json"), "base.json: it is damaged");
    }
    folder.write("base.json", r#"{"tfcond_baseline": 2, "entries": {}}"#);
    assert_contains(&complaint("--baseline", "base.json"), "Upgrade tfcond");

    assert_contains(&complaint("--write-baseline", "net"), "not a regular file");
    assert_contains(&complaint("--write-baseline", "gone/base.json"), "folder does not exist");
    assert_contains(&complaint("--write-baseline", "net/main.tf"), "Terraform reads");
    assert_eq!(folder.read("net/main.tf"), PORTS);
}

#[test]
fn sarif_has_lasting_fingerprints_and_says_what_is_suppressed() {
    let folder = recorded(Folder::with(&[("main.tf", PORTS), ("a.tfvars", "ports = [443]\n")]));
    let results = |key: &str| {
        let log = report(&folder, &["--format=sarif", "--baseline=base.json"]);
        let results = log["runs"][0]["results"].as_array().unwrap();
        results.iter().map(|it| it[key].to_string()).collect_vec()
    };
    let before = results("partialFingerprints");
    folder
        .write("a.tfvars", "\n\nports = [\n443,\n22,\n21, # tfcond:ignore validation-failed\n]\n");
    let after = results("partialFingerprints");
    assert_eq!(after[..1], before);
    assert!(after.iter().all_unique());
    assert_eq!(
        results("suppressions"),
        [r#"[{"kind":"external"}]"#, "[]", r#"[{"kind":"inSource"}]"#]
    );
}
