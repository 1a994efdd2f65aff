//! Reads `tfcond.toml` key by key, so that a mistake costs only the setting that it is in.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use tfcond_eval::Dialect;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, ValueDeserializer};

use super::recovery::{Recovered, recover};
use super::{SETTINGS_FILE, invalid, locate};
use crate::{Code, Diagnostic, Severity, SourceFile};

#[derive(Default)]
pub(super) struct Settings {
    pub(super) dialect: Option<Dialect>,
    pub(super) version: Option<Spanned<String>>,
    pub(super) workspace: Option<String>,
    pub(super) exclude: Vec<Spanned<String>>,
    /// `None` turns a code off.
    pub(super) severities: BTreeMap<Code, Option<Severity>>,
    pub(super) scenarios: Vec<ScenarioSettings>,
}

pub(super) struct ScenarioSettings {
    pub(super) name: Spanned<String>,
    pub(super) root: Option<Spanned<String>>,
    pub(super) var_files: Vec<Spanned<String>>,
    pub(super) workspace: Option<Spanned<String>>,
    pub(super) state: Option<Spanned<String>>,
    pub(super) vars: Values,
    pub(super) env: Values,
    pub(super) unknown: Vec<Spanned<String>>,
}

pub(super) type Values = BTreeMap<Spanned<String>, Spanned<serde_json::Value>>;

/// Each key, with an example of it.
type Keys = [(&'static str, &'static str)];

const TOP_KEYS: &Keys = &[
    ("dialect", r#"dialect = "opentofu""#),
    ("version", r#"version = "1.9""#),
    ("workspace", r#"workspace = "staging""#),
    ("exclude", r#"exclude = ["tests/fixtures"]"#),
    ("severity", r#"[severity], and under it a line such as dropped-attribute = "error""#),
    ("scenario", r#"[[scenario]], with two brackets, and under it name = "production""#),
];

const SCENARIO_KEYS: &Keys = &[
    ("name", r#"name = "production""#),
    ("root", r#"root = "stacks/app""#),
    ("var_files", r#"var_files = ["production.tfvars"]"#),
    ("workspace", r#"workspace = "production""#),
    ("state", r#"state = "plan.json""#),
    ("vars", r#"vars = { region = "eu-west-1" }"#),
    ("env", r#"env = { TF_VAR_region = "eu-west-1" }"#),
    ("unknown", r#"unknown = ["db_password"]"#),
];

const DIALECTS: &[(&str, Dialect)] =
    &[("terraform", Dialect::Terraform), ("opentofu", Dialect::OpenTofu)];

const LEVELS: &[(&str, Option<Severity>)] = &[
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("info", Some(Severity::Info)),
    ("hint", Some(Severity::Hint)),
    ("off", None),
];

const BELONGS_AT_TOP: &str = "Move it to the top of the file, above every line in brackets.";

pub(super) fn read(file: &Arc<SourceFile>) -> (Settings, Vec<Diagnostic>) {
    let Recovered { text, lost_keys, first_error } = recover(&file.text);
    let table = DeTable::parse(&text).map(Spanned::into_inner).unwrap_or_default();
    let mut parser = Parser { file, lost_keys, problems: Vec::new() };
    let settings = parser.settings(&table);
    // What comes after a syntax error may be misread, so it is the only word on the file.
    let problems = match first_error {
        Some((span, message)) => {
            vec![invalid(locate(file, span), format!("Invalid TOML: {message}"))]
        }
        None => parser.problems,
    };
    (settings, problems)
}

impl SourceFile {
    /// Whether it is a `tfcond.toml` that has a syntax error.
    pub fn is_broken_settings(&self) -> bool {
        self.path.ends_with(SETTINGS_FILE) && DeTable::parse(&self.text).is_err()
    }
}

struct Parser<'a> {
    file: &'a Arc<SourceFile>,
    /// The offsets of the keys that syntax errors have cost.
    lost_keys: Vec<usize>,
    problems: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    key: &'a Spanned<DeString<'a>>,
    value: &'a Spanned<DeValue<'a>>,
}

impl Parser<'_> {
    fn settings(&mut self, table: &DeTable) -> Settings {
        let mut settings = Settings::default();
        for entry in entries(table) {
            match entry.name() {
                "dialect" => settings.dialect = self.choice(entry, DIALECTS),
                "version" => settings.version = self.text(entry),
                "workspace" => settings.workspace = self.text(entry).map(Spanned::into_inner),
                "exclude" => settings.exclude = self.texts(entry),
                "severity" => settings.severities = self.severities(entry),
                "scenario" => settings.scenarios = self.scenarios(entry),
                name if example(SCENARIO_KEYS, name).is_some() => {
                    let summary = format!("{name} is a setting of a scenario");
                    self.refuse(entry.key.span(), summary, "Put it under a [[scenario]] line.");
                }
                _ => self.refuse_key(entry, TOP_KEYS),
            }
        }
        settings
    }

    fn severities(&mut self, entry: Entry) -> BTreeMap<Code, Option<Severity>> {
        let mut severities = BTreeMap::new();
        let Some(table) = self.table(entry) else { return severities };
        for entry in entries(table) {
            let name = entry.name();
            if let Some(&code) = Code::ALL.iter().find(|code| code.name() == name) {
                severities.extend(self.choice(entry, LEVELS).map(|level| (code, level)));
            } else if example(TOP_KEYS, name).is_some() {
                self.refuse(
                    entry.key.span(),
                    format!("{name} does not belong under [severity]"),
                    BELONGS_AT_TOP,
                );
            } else {
                let summary = format!("No code is named {name:?}");
                let problem = invalid(locate(self.file, entry.key.span()), summary)
                    .with_detail("tfcond explain lists the codes.");
                self.problems.push(problem.suggesting(name, Code::ALL.iter().map(|it| it.name())));
            }
        }
        severities
    }

    /// One with a mistake is left out: judged without a part of its inputs, it would raise false alarms.
    fn scenarios(&mut self, entry: Entry) -> Vec<ScenarioSettings> {
        let elements = entry.value.get_ref().as_array();
        let Some(elements) = elements.filter(|it| it.iter().all(|it| it.get_ref().is_table()))
        else {
            let summary = "Each scenario needs a [[scenario]] line".to_owned();
            self.refuse(entry.key.span(), summary, &entry.advice());
            return Vec::new();
        };
        let mut scenarios = Vec::new();
        for element in elements {
            let reported = self.problems.len();
            let scenario = self.scenario(element);
            if self.problems.len() == reported && !self.has_lost_key_under(element.span()) {
                scenarios.extend(scenario);
            }
            for problem in &mut self.problems[reported..] {
                problem.add_line("This scenario is not checked until that is mended.");
            }
        }
        scenarios
    }

    fn scenario(&mut self, element: &Spanned<DeValue>) -> Option<ScenarioSettings> {
        let (table, reported) = (element.get_ref().as_table()?, self.problems.len());
        for entry in entries(table).filter(|it| example(SCENARIO_KEYS, it.name()).is_none()) {
            if example(TOP_KEYS, entry.name()).is_some() {
                let summary = format!("{} does not belong in a scenario", entry.name());
                self.refuse(entry.key.span(), summary, BELONGS_AT_TOP);
            } else {
                self.refuse_key(entry, SCENARIO_KEYS);
            }
        }
        let get = |name| entries(table).find(|entry| entry.name() == name);
        // An unknown key may be the name, misspelt.
        if get("name").is_none() && self.problems.len() == reported {
            let summary = "This scenario has no name".to_owned();
            self.refuse(element.span(), summary, r#"Add a line such as name = "production"."#);
        }
        Some(ScenarioSettings {
            root: get("root").and_then(|it| self.text(it)),
            var_files: get("var_files").map(|it| self.texts(it)).unwrap_or_default(),
            workspace: get("workspace").and_then(|it| self.text(it)),
            state: get("state").and_then(|it| self.text(it)),
            vars: get("vars").map(|it| self.values(it)).unwrap_or_default(),
            env: get("env").map(|it| self.values(it)).unwrap_or_default(),
            unknown: get("unknown").map(|it| self.texts(it)).unwrap_or_default(),
            name: self.text(get("name")?)?,
        })
    }

    fn text(&mut self, entry: Entry) -> Option<Spanned<String>> {
        if let Some(text) = as_text(entry.value) {
            return Some(text);
        }
        let advice = match entry.value.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) => entry.advice(),
            _ => format!("Write {} = \"{}\".", entry.name(), &self.file.text[entry.value.span()]),
        };
        self.refuse(entry.value.span(), format!("{} must be a string", entry.name()), &advice);
        None
    }

    fn texts(&mut self, entry: Entry) -> Vec<Spanned<String>> {
        let summary = format!("{} must be a list of strings", entry.name());
        let Some(elements) = entry.value.get_ref().as_array() else {
            let advice = match entry.value.get_ref().as_str() {
                Some(text) => format!("Write {} = [{text:?}].", entry.name()),
                None => entry.advice(),
            };
            self.refuse(entry.value.span(), summary, &advice);
            return Vec::new();
        };
        if let Some(other) = elements.iter().find(|it| !it.get_ref().is_str()) {
            self.refuse(other.span(), summary, &entry.advice());
        }
        elements.iter().filter_map(as_text).collect()
    }

    fn choice<T: Copy>(&mut self, entry: Entry, choices: &[(&'static str, T)]) -> Option<T> {
        let written = entry.value.get_ref().as_str().unwrap_or_default();
        if let Some(&(_, chosen)) = choices.iter().find(|(name, _)| *name == written) {
            return Some(chosen);
        }
        let names = || choices.iter().map(|&(name, _)| name);
        let listed = names().map(|name| format!("{name:?}")).join(", ");
        let summary = format!("{} must be one of {listed}", entry.name());
        let problem = invalid(locate(self.file, entry.value.span()), summary);
        self.problems.push(problem.suggesting(written, names()));
        None
    }

    fn values(&mut self, entry: Entry) -> Values {
        let mut values = Values::new();
        for entry in self.table(entry).into_iter().flat_map(entries) {
            let (name, span) = (entry.name(), entry.value.span());
            match serde_json::Value::deserialize(ValueDeserializer::from(entry.value.clone())) {
                Ok(value) => {
                    let name = Spanned::new(entry.key.span(), name.to_owned());
                    values.insert(name, Spanned::new(span, value));
                }
                Err(_) => {
                    let summary = format!("The value of {name} has no form in JSON");
                    self.refuse(span, summary, "Write it as a string, in quotes.");
                }
            }
        }
        values
    }

    fn table<'t>(&mut self, entry: Entry<'t>) -> Option<&'t DeTable<'t>> {
        let table = entry.value.get_ref().as_table();
        if table.is_none() {
            // The value may be a secret, so it is not marked.
            let summary = format!("{} must be a table", entry.name());
            self.refuse(entry.key.span(), summary, &entry.advice());
        }
        table
    }

    /// Whether one is lost from `header` up to the next.
    fn has_lost_key_under(&self, header: Range<usize>) -> bool {
        let rest = &self.file.text[header.end..];
        let next = ["\n[[scenario]]", "\n[severity]"].iter().filter_map(|it| rest.find(it)).min();
        let extent = header.start..=header.end + next.unwrap_or(rest.len());
        self.lost_keys.iter().any(|offset| extent.contains(offset))
    }

    fn refuse_key(&mut self, entry: Entry, keys: &Keys) {
        let names = || keys.iter().map(|&(name, _)| name);
        let summary = format!("No setting is named {:?}", entry.name());
        let problem = invalid(locate(self.file, entry.key.span()), summary);
        let mut problem = problem.suggesting(entry.name(), names());
        if problem.detail.is_empty() {
            problem.detail = format!("This place takes: {}.", names().format(", "));
        }
        self.problems.push(problem);
    }

    fn refuse(&mut self, span: Range<usize>, summary: String, advice: &str) {
        self.problems.push(invalid(locate(self.file, span), summary).with_detail(advice));
    }
}

impl<'a> Entry<'a> {
    fn name(self) -> &'a str {
        self.key.get_ref()
    }

    fn advice(self) -> String {
        let example = example(TOP_KEYS, self.name()).or(example(SCENARIO_KEYS, self.name()));
        format!("For example, write {}.", example.unwrap_or_default())
    }
}

fn entries<'t>(table: &'t DeTable<'t>) -> impl Iterator<Item = Entry<'t>> {
    table.iter().map(|(key, value)| Entry { key, value })
}

fn example(keys: &Keys, name: &str) -> Option<&'static str> {
    keys.iter().find(|(key, _)| *key == name).map(|&(_, example)| example)
}

fn as_text(value: &Spanned<DeValue>) -> Option<Spanned<String>> {
    Some(Spanned::new(value.span(), value.get_ref().as_str()?.to_owned()))
}
