//! The files of version managers: tfenv, tofuenv, tenv, tfswitch, asdf and mise.

use std::path::Path;

use tfcond_eval::Dialect;
use tfcond_syntax::TextRange;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::folders::{entries, has_entry};
use super::pin::Pin;
use crate::{Reader, Role};

/// A program, and its version as written.
type ToolVersion = (Dialect, Spanned<String>);
type Parse = fn(&str) -> Vec<ToolVersion>;

/// Within a folder, an earlier file wins.
const FILES: [(&str, Parse); 13] = [
    (".terraform-version", |text| bare(text, Dialect::Terraform)),
    (".opentofu-version", |text| bare(text, Dialect::OpenTofu)),
    (".tfswitch.toml", tfswitch),
    (".tfswitchrc", |text| bare(text, Dialect::Terraform)),
    (".mise.local.toml", mise),
    ("mise.local.toml", mise),
    (".mise.toml", mise),
    ("mise.toml", mise),
    ("mise/config.toml", mise),
    (".mise/config.toml", mise),
    (".config/mise.toml", mise),
    (".config/mise/config.toml", mise),
    (".tool-versions", tool_versions),
];

pub(super) fn pins_in(reader: &Reader, dir: &Path) -> Vec<(Dialect, Pin)> {
    let (entries, mut pins) = (entries(reader, dir), Vec::new());
    for (source, parse) in FILES {
        let first = source.split_once('/').map_or(source, |(folder, _)| folder);
        if !has_entry(&entries, first) {
            continue;
        }
        let Ok(file) = reader.file(&dir.join(source), Role::Data) else { continue };
        for (dialect, value) in parse(&file.text) {
            let [start, end] = [value.span().start, value.span().end].map(|it| it as u32);
            let location = file.locate(TextRange::new(start.into(), end.into()));
            pins.push((dialect, Pin { source, value: value.into_inner(), location }));
        }
    }
    pins
}

/// The version, on the first line that has one.
fn bare(text: &str, dialect: Dialect) -> Vec<ToolVersion> {
    lines(text).take(1).map(|line| (dialect, spanned(text, line))).collect()
}

/// Lines such as `terraform 1.9.8 1.8.5`, in which the first version counts.
fn tool_versions(text: &str) -> Vec<ToolVersion> {
    let request = |line: &str| {
        let mut words = line.split_whitespace();
        Some((program(words.next()?)?, spanned(text, words.next()?)))
    };
    lines(text).filter_map(request).collect()
}

fn tfswitch(text: &str) -> Vec<ToolVersion> {
    let Ok(table) = DeTable::parse(text) else { return Vec::new() };
    let product = table.get_ref().get("product").and_then(|it| it.get_ref().as_str());
    let version = table.get_ref().get("version").and_then(version_in);
    Vec::from_iter(program(product.unwrap_or("terraform")).zip(version))
}

fn mise(text: &str) -> Vec<ToolVersion> {
    let Ok(table) = DeTable::parse(text) else { return Vec::new() };
    let tools = table.get_ref().get("tools").and_then(|it| it.get_ref().as_table());
    let tools = tools.into_iter().flatten();
    tools.filter_map(|(name, value)| program(name.get_ref()).zip(version_in(value))).collect()
}

/// `"1.9"`, `["1.9", "1.8"]` or `{ version = "1.9" }`.
fn version_in(value: &Spanned<DeValue>) -> Option<Spanned<String>> {
    match value.get_ref() {
        DeValue::String(text) => Some(Spanned::new(value.span(), text.to_string())),
        DeValue::Array(versions) => version_in(versions.first()?),
        DeValue::Table(options) => version_in(options.get("version")?),
        _ => None,
    }
}

/// By a name such as `terraform` or `aqua:opentofu/opentofu`.
fn program(tool: &str) -> Option<Dialect> {
    match tool.rsplit([':', '/']).next()? {
        "terraform" => Some(Dialect::Terraform),
        "opentofu" | "tofu" => Some(Dialect::OpenTofu),
        _ => None,
    }
}

/// Trimmed, and without comments and blank ones.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    lines.filter_map(|line| line.split('#').next()).map(str::trim).filter(|line| !line.is_empty())
}

/// `part` is a slice of `text`.
fn spanned(text: &str, part: &str) -> Spanned<String> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    Spanned::new(start..start + part.len(), part.to_owned())
}
