//! Checks each findable fix before and after its commit, and counts what was caught.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use itertools::Itertools;
use serde_json::Value as Json;

use crate::cases::Case;

#[derive(PartialEq, Eq, Hash, Clone)]
struct Flag {
    code: String,
    severity: String,
}

pub(crate) fn measure(half: &Path, labels: &Path) -> Result<()> {
    let (mut findable, mut caught, mut warned) = (0, 0, 0);
    for line in fs::read_to_string(labels)?.lines().filter(|it| !it.starts_with('#')) {
        let Some((name, .., label, kind)) =
            line.split('\t').collect_tuple::<(_, _, _, _, _, _, _)>()
        else {
            bail!("expected seven columns: {line}");
        };
        match label {
            "findable" => findable += 1,
            "not-findable" | "no-fix" | "repeat" => continue,
            _ => bail!("unknown label: {line}"),
        }
        let dir = half.join(name);
        let case: Case =
            serde_json::from_slice(&fs::read(dir.join("case.json")).context(line.to_owned())?)?;
        let before = flags(&dir.join("before"), &case.file, &case.before)?;
        let after = flags(&dir.join("after"), &case.file, &case.after)?;
        let (gone, left): (Vec<_>, Vec<_>) = before.iter().partition(|it| !after.contains(it));
        caught += usize::from(!gone.is_empty());
        warned +=
            usize::from(gone.iter().any(|it| it.severity == "warning" || it.severity == "error"));
        println!("{name}\t{kind}\tgone: {}\tstill there: {}", list(&gone), list(&left));
    }
    println!("Of {findable} findable fixes, {caught} end a flag on their rule.");
    println!("For {warned}, that flag is a warning or an error.");
    Ok(())
}

/// The diagnostics that point into the rule.
fn flags(dir: &Path, file: &str, rule: &Range<usize>) -> Result<Vec<Flag>> {
    let binary = env::var_os("TFCOND_BINARY").unwrap_or(env!("CARGO_BIN_EXE_tfcond").into());
    let mut command = Command::new(binary);
    command.current_dir(dir).env("TFCOND_TERRAFORM_VERSION", "1.15.5");
    let output = command.args(["check", "--format", "json", file]).output()?;
    let report: Json = serde_json::from_slice(&output.stdout).with_context(|| {
        format!("{}: {}", dir.display(), String::from_utf8_lossy(&output.stderr))
    })?;
    let is_in_rule = |place: &Json| {
        let start = place["range"]["start"]["byte"].as_u64();
        place["range"]["filename"] == file && start.is_some_and(|it| rule.contains(&(it as usize)))
    };
    let on_rule = elements(&report["diagnostics"])
        .filter(|it| is_in_rule(it) || elements(&it["related"]).any(is_in_rule));
    let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
    let flags = on_rule.map(|it| Flag { code: text(&it["code"]), severity: text(&it["severity"]) });
    Ok(flags.unique().collect())
}

fn elements(array: &Json) -> impl Iterator<Item = &Json> {
    array.as_array().into_iter().flatten()
}

fn list(flags: &[&Flag]) -> String {
    flags.iter().map(|it| format!("{} ({})", it.code, it.severity)).join(", ")
}
