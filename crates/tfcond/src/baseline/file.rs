//! The stored format, which docs/baseline.md describes. Every release must read every earlier one.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tfcond_analysis::Severity;

use super::identity::Identity;
use crate::output_file;

const VERSION: u64 = 1;

pub(super) struct Entry {
    pub(super) identity: Identity,
    pub(super) severity: Severity,
    pub(super) count: usize,
}

/// All that a file of any version has.
#[derive(Deserialize)]
#[serde(expecting = "a baseline")]
struct Header {
    tfcond_baseline: u64,
}

#[derive(Deserialize)]
struct Body {
    entries: Vec<Line>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an entry")]
struct Line {
    file: String,
    place: String,
    /// Not a `Code`, so that an entry for a code that is gone merely matches nothing.
    code: String,
    #[serde(serialize_with = "by_name")]
    severity: Severity,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scenario: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instance: Option<String>,
    count: usize,
}

fn by_name<S: serde::Serializer>(severity: &Severity, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(severity.name())
}

pub(super) fn read(path: &Path) -> Result<Vec<Entry>> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("there is no such file. --write-baseline makes one")
        }
        bytes => bytes?,
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let damaged = |error| {
        anyhow!("it is damaged ({error}). Restore it, or write it anew with --write-baseline")
    };
    let Header { tfcond_baseline: version } = serde_json::from_slice(bytes).map_err(damaged)?;
    ensure!(
        version <= VERSION,
        "it has format version {version}, and this tfcond reads up to {VERSION}. Upgrade tfcond"
    );
    ensure!(version > 0, "it is damaged (there is no format version 0)");
    let Body { entries } = serde_json::from_slice(bytes).map_err(damaged)?;
    Ok(entries.into_iter().map(Entry::from).collect())
}

/// One entry a line, so that a diff shows what was accepted and what was mended.
pub(super) fn write(path: &Path, entries: &[Entry]) -> Result<()> {
    let lines: Vec<_> =
        entries.iter().map(|it| serde_json::to_string(&Line::from(it))).try_collect()?;
    let lines = lines.iter().map(|line| format!("\n    {line}")).join(",");
    let text = format!("{{\n  \"tfcond_baseline\": {VERSION},\n  \"entries\": [{lines}\n  ]\n}}\n");
    output_file::replace(path, &text)
}

impl From<Line> for Entry {
    fn from(line: Line) -> Entry {
        let Line { file, place, code, severity, rule, root, scenario, instance, count } = line;
        let identity = Identity { file, place, code, rule, root, scenario, instance };
        Entry { identity, severity, count }
    }
}

impl From<&Entry> for Line {
    fn from(&Entry { ref identity, severity, count }: &Entry) -> Line {
        let Identity { file, place, code, rule, root, scenario, instance } = identity.clone();
        Line { file, place, code, severity, rule, root, scenario, instance, count }
    }
}
