//! A question about the language, its answer, and how tfcond's answers are compared with
//! Terraform's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use tempfile::TempDir;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Case {
    Expression {
        expr: String,
    },
    /// The value of a variable that has this type and is given this input.
    Variable {
        constraint: String,
        input: String,
    },
}

/// A line of `tfcond eval --format json`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Answer {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) r#type: Option<Value>,
    /// As text, to keep every digit. `None` for null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) value: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) sensitive: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) unknown: bool,
    /// Why tfcond gave up where Terraform goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) limit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
    /// Terraform has a value, but cannot write it as JSON: it holds an infinity.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) infinite: bool,
}

/// Fails on any difference but a stated limit, and when limits account for more than a few cases.
pub(crate) fn assert_tfcond_agrees(cases: &[Case], expected: &[Answer]) {
    let mut differences = Vec::new();
    let mut limits = BTreeMap::<String, usize>::new();
    for ((case, expected), actual) in cases.iter().zip(expected).zip(tfcond_answers(cases)) {
        if agree(expected, &actual) {
            continue;
        }
        match actual.limit {
            Some(limit) => *limits.entry(limit).or_default() += 1,
            None => differences.push(format!(
                "{}\n  terraform {}\n  tfcond    {}\n",
                json(case),
                json(expected),
                json(&actual)
            )),
        }
    }
    #[expect(clippy::print_stderr)]
    for (limit, count) in &limits {
        eprintln!("{count:6} unknown on purpose: {limit}");
    }
    let count = differences.len();
    assert!(count == 0, "{}{count} of {} cases differ", differences.concat(), cases.len());
    assert!(
        limits.values().sum::<usize>() * 100 <= cases.len(),
        "over 1% of the cases hit a limit"
    );
}

fn agree(expected: &Answer, actual: &Answer) -> bool {
    if expected.infinite {
        return actual.value.as_ref().is_some_and(|it| it.get().contains("Inf\""));
    }
    let essence = |it: &Answer| {
        let value = it.value.as_deref().map_or(Value::Null, with_digits_kept);
        (it.error.is_some(), it.unknown, it.r#type.clone(), it.sensitive, value)
    };
    essence(expected) == essence(actual)
}

/// The JSON with each number as a string. The type tells the two apart.
fn with_digits_kept(raw: &RawValue) -> Value {
    let text = raw.get();
    if let Ok(elements) = serde_json::from_str::<Vec<&RawValue>>(text) {
        return elements.into_iter().map(with_digits_kept).collect();
    }
    if let Ok(entries) = serde_json::from_str::<BTreeMap<String, &RawValue>>(text) {
        return entries.into_iter().map(|(key, value)| (key, with_digits_kept(value))).collect();
    }
    let is_number = text.starts_with(|it: char| it == '-' || it.is_ascii_digit());
    if is_number { text.into() } else { serde_json::from_str(text).unwrap() }
}

fn tfcond_answers(cases: &[Case]) -> Vec<Answer> {
    let directory = copy_of_module();
    let directory = directory.path();
    let refusals = refused_variables(directory, cases);
    let questions = write_cases(directory, cases, &refusals);
    let output = tfcond_eval(directory, &questions);
    let mut answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let answer = |(index, case)| match refusals.get(&index) {
        Some(message) => Answer { error: Some(message.clone()), ..Answer::default() },
        None => answers.next().and_then(Result::ok).unwrap_or_else(|| {
            panic!("no answer to {}\n{}", json(case), String::from_utf8_lossy(&output.stderr))
        }),
    };
    cases.iter().enumerate().map(answer).collect()
}

/// A bad type or input keeps `tfcond eval` from answering at all, so those are found first.
fn refused_variables(directory: &Path, cases: &[Case]) -> BTreeMap<usize, String> {
    write_cases(directory, cases, &BTreeMap::new());
    let refusal = |problem: &str| {
        let (_extension, place) = problem.split_once("inputs.")?.1.split_once(':')?;
        let (line, message) = place.split_once(':')?;
        Some((line.parse::<usize>().ok()? - 1, message.to_owned()))
    };
    String::from_utf8_lossy(&tfcond_eval(directory, "").stderr)
        .lines()
        .filter_map(refusal)
        .collect()
}

/// Gives the lines to evaluate. A variable and its input go on the line that has the case's number.
fn write_cases(directory: &Path, cases: &[Case], refusals: &BTreeMap<usize, String>) -> String {
    let [mut locals, mut variables, mut inputs, mut questions] = <[String; 4]>::default();
    for (index, case) in cases.iter().enumerate() {
        match case {
            Case::Expression { expr } if !expr.contains('\n') => questions += &format!("{expr}\n"),
            Case::Expression { expr } => {
                locals += &format!("locals {{\n  v{index} = {expr}\n}}\n");
                questions += &format!("local.v{index}\n");
            }
            Case::Variable { .. } if refusals.contains_key(&index) => {}
            Case::Variable { constraint, input } => {
                variables += &format!("variable \"v{index}\" {{ type = {constraint} }}");
                inputs += &format!("v{index} = {input}");
                questions += &format!("var.v{index}\n");
            }
        }
        variables.push('\n');
        inputs.push('\n');
    }
    for (name, text) in
        [("main.tf", locals), ("inputs.tf", variables), ("inputs.auto.tfvars", inputs)]
    {
        fs::write(directory.join(name), text).unwrap();
    }
    questions
}

fn tfcond_eval(directory: &Path, questions: &str) -> Output {
    fs::write(directory.join("questions"), questions).unwrap();
    Command::new(env!("CARGO_BIN_EXE_tfcond"))
        .args(["eval", "--format", "json"])
        .env("TFCOND_TERRAFORM_VERSION", "1.15.5")
        .current_dir(directory)
        .stdin(File::open(directory.join("questions")).unwrap())
        .output()
        .unwrap()
}

pub(crate) fn copy_of_module() -> TempDir {
    let directory = TempDir::new().unwrap();
    let module = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/terraform/module");
    copy_contents(Path::new(module), directory.path());
    directory
}

pub(crate) fn copy_contents(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            fs::create_dir(&copy).unwrap();
            copy_contents(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}

pub(crate) fn json(it: &impl Serialize) -> String {
    serde_json::to_string(it).unwrap()
}
