//! The configurations in `tests/cases` and `tests/units`, each with the answers that it should give.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Expected {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(crate) about: String,
    /// Who gave these answers. After a colon, the command that gives the exit status.
    pub(crate) source: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) env: BTreeMap<String, String>,
    /// The answers are those after `tfcond fetch`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) fetch: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) exit: Option<i32>,
    /// Text that no report may hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) withheld: Vec<String>,
    /// Each rule's worst verdict in the default scenario, with the other rules blanked out.
    #[serde(default)]
    pub(crate) rules: Vec<Rule>,
    /// Where there is an error that is no rule's.
    #[serde(default)]
    pub(crate) errors: Vec<Place>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) runs: Vec<Run>,
    /// The worst verdict of each Terragrunt unit.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) roots: BTreeMap<String, String>,
    /// The units that cannot be planned, for an error that is no rule's.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) stopped: Vec<String>,
    /// The units that are applied before the others are planned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) applied: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) filename: String,
    pub(crate) line: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rule {
    #[serde(flatten)]
    pub(crate) place: Place,
    /// `none` when the rule has no instance.
    pub(crate) status: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) messages: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub(crate) filename: String,
    pub(crate) first: u64,
    pub(crate) last: u64,
    /// `None` when these lines must draw no error or warning.
    pub(crate) code: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) filename: String,
    pub(crate) name: String,
    pub(crate) status: String,
    /// The outcome rests on a value that only a provider knows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) or_unknown: bool,
}

pub(crate) fn all() -> Vec<(PathBuf, Expected)> {
    in_folder("cases")
}

pub(crate) fn in_folder(name: &str) -> Vec<(PathBuf, Expected)> {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests");
    let folders = fs::read_dir(tests.join(name)).unwrap();
    let read = |folder: PathBuf| {
        let expected =
            serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
        (folder, expected)
    };
    folders.map(|entry| read(entry.unwrap().path())).collect()
}

/// The worst of some verdicts.
pub(crate) fn worst<'a>(statuses: impl IntoIterator<Item = &'a str>) -> &'static str {
    let statuses: Vec<&str> = statuses.into_iter().collect();
    ["error", "fail", "unknown", "pass"]
        .into_iter()
        .find(|it| statuses.contains(it))
        .unwrap_or("none")
}
