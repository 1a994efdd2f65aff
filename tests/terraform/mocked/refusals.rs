//! Provisioners, numbers and provider aliases, over which a run fails whatever it asserts.
//!
//! A case in `refusals.txt` starts with `=== TERRAFORM OPENTOFU: TITLE`, the outcomes of its run `r`.
//! One with a `?` is unknown to tfcond. Its `main.tf` follows, and each other file after `--- PATH`.

use itertools::Itertools;
use tempfile::TempDir;

use super::project::{Answers, Project};

const PROGRAMS: [(&str, &str); 2] = [("terraform", "terraform"), ("tofu", "opentofu")];

const PLAN: &str = "mock_provider \"random\" {}\nrun \"r\" { command = plan }\n";

/// The mirror has the providers under Terraform's registry only.
const REQUIREMENTS: &str = r#"terraform {
  required_providers {
    random = { source = "registry.terraform.io/hashicorp/random" }
    local  = { source = "registry.terraform.io/hashicorp/local" }
  }
}
"#;

struct Case {
    title: &'static str,
    /// For each of `PROGRAMS`.
    outcomes: Vec<&'static str>,
    project: Project,
}

impl Case {
    fn all() -> Vec<Case> {
        include_str!("refusals.txt").split("=== ").skip(1).map(Case::parse).collect()
    }

    fn parse(text: &'static str) -> Case {
        let (header, body) = text.split_once('\n').unwrap();
        let (outcomes, title) = header.split_once(": ").unwrap();
        let mut project = Project([("a.tftest.hcl".to_owned(), PLAN.to_owned())].into());
        for file in format!("main.tf\n{body}").split("--- ") {
            let (path, text) = file.split_once('\n').unwrap();
            project.0.insert(path.to_owned(), text.to_owned());
            if path.ends_with("main.tf") && !text.contains("required_providers") {
                project.0.insert(path.replace("main", "versions"), REQUIREMENTS.to_owned());
            }
        }
        Case { title, outcomes: outcomes.split(' ').collect(), project }
    }
}

/// A run that never starts counts as failed.
fn outcome(answers: &Answers) -> &str {
    answers.get("a.tftest.hcl::r").map_or("fail", |it| &it.status)
}

#[test]
fn the_programs_give_the_recorded_outcomes() {
    for case in Case::all() {
        for ((program, _), recorded) in PROGRAMS.into_iter().zip(case.outcomes) {
            let answers = case.project.test_with(program);
            assert_eq!(
                outcome(&answers),
                recorded.trim_end_matches('?'),
                "{program}: {}",
                case.title
            );
        }
    }
}

#[test]
fn tfcond_predicts_the_recorded_outcomes() {
    let (cases, cache) = (Case::all(), TempDir::new().unwrap());
    cases[0].project.fetch_schemas(cache.path());
    let mut differences = Vec::new();
    for Case { title, outcomes, mut project } in cases {
        for ((_, dialect), recorded) in PROGRAMS.into_iter().zip(outcomes) {
            project.0.insert("tfcond.toml".to_owned(), format!("dialect = \"{dialect}\"\n"));
            let answer = &project.predict(cache.path())["a.tftest.hcl::r"];
            let expected = if recorded.ends_with('?') { "unknown" } else { recorded };
            if answer.status != expected {
                differences.push(format!("{dialect}: {title}: {answer}, and not {expected}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.iter().format("\n"));
}
