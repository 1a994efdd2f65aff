//! Paths as text. Nothing here asks whether they exist.

use std::path::{Component, Path};

use itertools::Itertools;

use super::{Arguments, CallError, CallResult, declare};
use tfcond_value::Cause;

declare! {
    /// The path, made absolute from the root module's folder.
    abspath(path: string) -> string = absolute;
    /// The last part of a path.
    basename(path: string) -> string = |it| Ok(base_name(it.string(0)).into());
    /// A path without its last part.
    dirname(path: string) -> string =
        |it| Ok(clean(it.string(0).trim_end_matches(|it| !std::path::is_separator(it))).into());
    /// The path with a leading `~` replaced by the home folder.
    pathexpand(path: string) -> string = |it| Ok(expand_home(it)?.into());
}

fn absolute(arguments: &Arguments<'_>) -> CallResult {
    let path = arguments.scope.host().root_dir().join(arguments.string(0));
    Ok(clean(&path.to_string_lossy()).into())
}

fn base_name(path: &str) -> &str {
    let last = path.rsplit(std::path::is_separator).find(|part| !part.is_empty());
    last.unwrap_or(if path.is_empty() { "." } else { "/" })
}

pub(super) fn expand_home(arguments: &Arguments<'_>) -> Result<String, CallError> {
    let path = arguments.string(0);
    let Some(rest) = path.strip_prefix('~') else { return Ok(path.to_owned()) };
    if !rest.is_empty() && !rest.starts_with(['/', '\\']) {
        return Err(CallError::at(0, "`~` cannot name another user's home folder"));
    }
    let homeless = || {
        CallError::Unknown(tfcond_value::Reason::new(
            Cause::Unsupported,
            "the home folder is not known",
        ))
    };
    let home = arguments.scope.host().home_dir().ok_or_else(homeless)?;
    Ok(clean(&format!("{}/{rest}", home.display())))
}

/// Without `.`, doubled slashes, or any `..` that has a name before it. Links play no part.
pub(super) fn clean(path: &str) -> String {
    let (volume, rest) = split_volume(path);
    volume.replace('\\', "/") + &clean_in_volume(rest)
}

/// On Windows a path may start with a drive or a share, which no `..` leaves.
fn split_volume(path: &str) -> (&str, &str) {
    match Path::new(path).components().next() {
        Some(Component::Prefix(volume)) => path.split_at(volume.as_os_str().len()),
        _ => ("", path),
    }
}

fn clean_in_volume(path: &str) -> String {
    let is_rooted = path.starts_with(std::path::is_separator);
    let mut parts = Vec::new();
    for part in path.split(std::path::is_separator) {
        match part {
            "" | "." => {}
            ".." if parts.pop_if(|last| *last != "..").is_some() || is_rooted => {}
            _ => parts.push(part),
        }
    }
    match (is_rooted, parts.is_empty()) {
        (true, _) => format!("/{}", parts.iter().format("/")),
        (false, true) => ".".to_owned(),
        (false, false) => parts.join("/"),
    }
}
