//! Asks the real Terraform, thousands of cases to a plan.
//!
//! One failing expression would fail the whole plan, so each is wrapped in `try`, which also tells
//! the three outcomes apart: it yields the value, the fallback, or an unknown.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::Value;
use serde_json::value::RawValue;

use crate::case::{Answer, Case, copy_of_module};

const BATCH_SIZE: usize = 5000;

/// A plan prints no type beside an unknown, and rounds numbers. So the first plan reports each
/// outcome as text, and a second one, of the known values alone, gives their types.
const OUTCOMES: &str = r#"[for it in local.results : try(
  [jsonencode(it[0]), issensitive(jsonencode(it))], [it[0], "infinite"][1], it)]"#;
const VALUES: &str = "[for it in local.results : it[0]]";

pub(crate) fn answers(cases: &[Case]) -> Vec<Answer> {
    cases.chunks(BATCH_SIZE).flat_map(batch).collect()
}

pub(crate) fn terraform(directory: &Path, arguments: &[&str]) -> Output {
    crate::program::run("terraform", directory, arguments)
}

fn batch(cases: &[Case]) -> Vec<Answer> {
    let directory = copy_of_module();
    let directory = directory.path();
    fs::remove_file(directory.join("variables.tf")).unwrap();

    let error = |kind: &str| Answer { error: Some(kind.to_owned()), ..Answer::default() };
    let mut answers: Vec<_> = cases.iter().map(|_| error("refused")).collect();
    let mut pending: Vec<_> = (0..cases.len()).collect();
    let plan = loop {
        match plan(directory, cases, &pending, OUTCOMES) {
            Ok(plan) => break plan,
            Err(refused) => pending.retain(|index| !refused.contains(index)),
        }
    };
    let mut known = Vec::new();
    let change = &plan["output_changes"]["results"];
    for (position, &index) in pending.iter().enumerate() {
        match &change["after"][position] {
            Value::Array(outcome) if outcome[0].is_string() => {
                let json = outcome[0].as_str().unwrap().to_owned();
                answers[index] = Answer {
                    value: Some(RawValue::from_string(json).unwrap()),
                    sensitive: outcome[1] == true,
                    ..Answer::default()
                };
                known.push(index);
            }
            Value::String(outcome) if outcome == "infinite" => {
                answers[index] = Answer { infinite: true, ..Answer::default() };
            }
            Value::String(outcome) => answers[index] = error(outcome),
            _ => answers[index] = Answer { unknown: true, ..Answer::default() },
        }
    }
    let plan = self::plan(directory, cases, &known, VALUES).expect("these cases passed before");
    let types = &plan["planned_values"]["outputs"]["results"]["type"][1];
    for (position, &index) in known.iter().enumerate() {
        answers[index].r#type = Some(types[position].clone());
    }
    answers
}

/// The plan as JSON, or the cases that Terraform refuses before `try` can catch them.
fn plan(
    directory: &Path,
    cases: &[Case],
    chosen: &[usize],
    output: &str,
) -> Result<Value, BTreeSet<usize>> {
    write_configuration(directory, cases, chosen, output);
    let run = terraform(directory, &["plan", "-json", "-input=false", "-out=plan"]);
    if run.status.success() {
        let shown = terraform(directory, &["show", "-json", "plan"]);
        return Ok(serde_json::from_slice(&shown.stdout).expect("the plan is JSON"));
    }
    let log = String::from_utf8_lossy(&run.stdout);
    let refused: BTreeSet<_> = log.lines().filter_map(|line| blamed(directory, line)).collect();
    assert!(!refused.is_empty(), "{log}{}", String::from_utf8_lossy(&run.stderr));
    Err(refused)
}

/// The case that an error points at, going by the last `/*case N*/` before that place.
fn blamed(directory: &Path, log_line: &str) -> Option<usize> {
    let diagnostic = &serde_json::from_str::<Value>(log_line).ok()?["diagnostic"];
    let range = &diagnostic["range"];
    let text = fs::read_to_string(directory.join(range["filename"].as_str()?)).ok()?;
    let (_, marked) = text[..range["start"]["byte"].as_u64()? as usize].rsplit_once("/*case ")?;
    marked.split_once("*/")?.0.parse().ok().filter(|_| diagnostic["severity"] == "error")
}

fn write_configuration(directory: &Path, cases: &[Case], chosen: &[usize], output: &str) {
    let (mut inputs, mut variables, mut results) = (String::new(), String::new(), String::new());
    for &index in chosen {
        let mark = format!("/*case {index}*/");
        let expression = match &cases[index] {
            Case::Expression { expr } => expr.clone(),
            Case::Variable { constraint, input } => {
                inputs += &format!("{mark} v{index} = {input}\n");
                variables += &format!("{mark} variable \"v{index}\" {{ type = {constraint} }}\n");
                format!("var.v{index}")
            }
        };
        // The outer `try` catches Terraform's own crashes in the inner one.
        results += &format!("{mark} try(try([{expression}], \"error\"), \"crash\"),\n");
    }
    let output = format!("output \"results\" {{\nsensitive = true\nvalue = {output}\n}}\n");
    let configuration = format!("{output}{variables}locals {{\nresults = [\n{results}]\n}}\n");
    fs::write(directory.join("main.tf"), configuration).unwrap();
    fs::write(directory.join("terraform.tfvars"), inputs).unwrap();
}
