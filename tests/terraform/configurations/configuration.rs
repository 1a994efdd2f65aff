//! A configuration, and how it is to be run.

use std::collections::BTreeMap;
use std::{fmt, fs};

use tempfile::TempDir;

pub(super) const RULE_KINDS: [&str; 4] = ["validation", "precondition", "postcondition", "assert"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Program {
    Terraform,
    OpenTofu,
}

impl Program {
    pub(super) fn name(self) -> &'static str {
        match self {
            Program::Terraform => "terraform",
            Program::OpenTofu => "tofu",
        }
    }
}

pub(super) struct Configuration {
    pub(super) program: Program,
    pub(super) files: BTreeMap<String, String>,
    /// `var=…` and `var-file=…`, without the dashes that each program puts before them.
    pub(super) options: Vec<String>,
    pub(super) environment: Vec<(String, String)>,
    pub(super) has_broken_var_file: bool,
}

/// The first line of a rule's block.
#[derive(Clone, PartialEq)]
pub(super) struct Rule {
    pub(super) filename: String,
    pub(super) line: usize,
}

impl Configuration {
    pub(super) fn write(&self) -> TempDir {
        let folder = TempDir::with_prefix("configuration").unwrap();
        for (name, text) in &self.files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    pub(super) fn has_tests(&self) -> bool {
        self.files.keys().any(|name| name.ends_with("test.hcl"))
    }

    pub(super) fn has_modules(&self) -> bool {
        self.files.values().any(|text| text.contains("source"))
    }

    pub(super) fn has_secrets(&self) -> bool {
        self.files.values().any(|text| text.contains("sensitive") || text.contains("ephemeral"))
    }

    /// The rule that has its header, its condition or its message on this line.
    pub(super) fn rule_at(&self, filename: &str, line: usize) -> Option<Rule> {
        let lines: Vec<_> = self.files.get(filename)?.lines().collect();
        let opens_rule = |line: &usize| {
            let kind = lines.get(line - 1).and_then(|text| text.trim().strip_suffix(" {"));
            kind.is_some_and(|kind| RULE_KINDS.contains(&kind))
        };
        let line = (1..=line).rev().take(3).find(opens_rule)?;
        Some(Rule { filename: filename.to_owned(), line })
    }
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, text) in &self.files {
            writeln!(f, "-- {name}")?;
            for (number, line) in (1..).zip(text.lines()) {
                writeln!(f, "{number:3} {line}")?;
            }
        }
        writeln!(f, "-- {} with {:?} and {:?}", self.program.name(), self.options, self.environment)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.filename, self.line)
    }
}
