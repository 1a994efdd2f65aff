//! Makes one configuration from a seed. It never works out what the configuration means: the real
//! program says that.

use std::collections::BTreeMap;

use fastrand::Rng;
use itertools::Itertools;

use super::configuration::{Configuration, Program};

pub(super) struct Generator {
    pub(super) rng: Rng,
    pub(super) made: Configuration,
    /// Scales the odds of whatever is likely to fail, since the first failure hides much else.
    boldness: u32,
    names: u32,
}

impl Generator {
    pub(super) fn new(seed: u64) -> Generator {
        let mut rng = Rng::with_seed(seed);
        let program = if rng.u32(..3) == 0 { Program::OpenTofu } else { Program::Terraform };
        let made = Configuration {
            program,
            files: BTreeMap::new(),
            options: Vec::new(),
            environment: Vec::new(),
            has_broken_var_file: false,
        };
        Generator { boldness: rng.choice([0, 0, 1, 1, 2]).unwrap(), rng, made, names: 0 }
    }

    pub(super) fn configuration(mut self) -> Configuration {
        let is_tested = self.chance(50);
        if is_tested {
            self.boldness /= 2;
        }
        if self.chance(15) {
            let workspace = self.pick(&["default", "a", "dd"]);
            self.made.environment.push(("TF_WORKSPACE".to_owned(), workspace.to_owned()));
        }
        let root = self.module("", 0);
        self.automatic_inputs(&root);
        if is_tested {
            self.boldness = self.pick(&[0, 0, 1]);
            self.test_files(&root);
        } else {
            self.command_line(&root);
            self.show_values(&root);
        }
        if self.chance(10) {
            self.add_snippet(include_str!("mistakes.txt"));
        }
        if self.chance(20) {
            self.add_snippet(include_str!("oddities.txt"));
        }
        if self.is_opentofu() {
            self.mark_as_opentofu();
        }
        // tfcond is as strict as a real plan only once options or a scenario say what is planned.
        if self.made.options.is_empty() {
            self.append("tfcond.toml", "[[scenario]]\nname = \"default\"\n");
        }
        if self.chance(5) {
            self.made.files.values_mut().for_each(|text| *text = text.replace('\n', "\r\n"));
        }
        self.made
    }

    /// Adds one paragraph of `snippets` to one of the modules.
    fn add_snippet(&mut self, snippets: &str) {
        let snippet = self.snippet(snippets);
        let folders = self.made.files.keys().filter_map(|name| name.strip_suffix("main.tf"));
        let folder = self.pick(&folders.map(str::to_owned).collect_vec());
        if snippet.contains("./empty") {
            self.made.files.insert(format!("{folder}empty/empty.tf"), "locals {}\n".to_owned());
        }
        let (ordinary, overriding) = snippet.split_once("# override\n").unwrap_or((&snippet, ""));
        self.append(&format!("{folder}extra.tf"), ordinary);
        self.append(&format!("{folder}extra_override.tf"), overriding);
    }

    /// Any paragraph but the first, which describes the file.
    pub(super) fn snippet(&mut self, snippets: &str) -> String {
        let paragraphs = snippets.split("\n\n").skip(1).collect_vec();
        format!("{}\n", self.pick(&paragraphs).trim_end())
    }

    fn mark_as_opentofu(&mut self) {
        match self.rng.u32(..3) {
            0 => self.append("tfcond.toml", "dialect = \"opentofu\"\n"),
            1 => self.append("versions.tofu", "terraform {}\n"),
            _ => {
                self.append("either.tofu", "locals {\n  either = 1\n}\n");
                self.append("either.tf", "locals {\n  either = var.undeclared\n}\n");
            }
        }
    }

    pub(super) fn append(&mut self, filename: &str, text: &str) {
        if !text.is_empty() {
            self.made.files.entry(filename.to_owned()).or_default().push_str(text);
        }
    }

    /// All numbers have two digits, so that no name is the start of another.
    pub(super) fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{:02}", self.names)
    }

    pub(super) fn is_opentofu(&self) -> bool {
        self.made.program == Program::OpenTofu
    }

    pub(super) fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    /// The chance of something that is likely to fail.
    pub(super) fn risk(&mut self, percent: u32) -> bool {
        self.chance(percent * self.boldness)
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }
}

/// Each item is an argument or a nested block.
pub(super) fn block(header: &str, items: &[String]) -> String {
    let lines = items.iter().flat_map(|item| item.lines());
    format!("{header} {{\n{}}}\n", lines.map(|line| format!("  {line}\n")).join(""))
}
