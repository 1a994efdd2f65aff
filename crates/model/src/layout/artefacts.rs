//! Tells a missing path that is made before a plan from one that is misspelt.

use std::path::Path;
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::paths::file_name;
use crate::{Reader, System};

/// The folders that tools download or build into.
const OUTPUT_FOLDERS: &[&str] = &[
    ".build",
    ".terraform",
    ".terragrunt-cache",
    "artifacts",
    "bin",
    "build",
    "dist",
    "generated",
    "node_modules",
    "out",
    "output",
    "target",
    "tmp",
    "vendor",
];
const ARCHIVES: &[&str] = &["gz", "jar", "tar", "tgz", "war", "wasm", "whl", "zip"];
/// What is added to a file's name for the one that it is copied or decrypted from.
const ORIGINALS: &[&str] = &["age", "dist", "enc", "encrypted", "example", "gpg", "sample", "sops"];

/// Why `path`, which does not exist, may exist by the time of a plan, in words that follow "because".
pub(crate) fn why_made_later(reader: &Reader, path: &Path) -> Option<&'static str> {
    let missing: Vec<&Path> =
        path.ancestors().take_while(|it| reader.canonicalize(it).is_err()).collect();
    let outermost = *missing.last()?;
    let existing = outermost.parent()?;
    let neighbours = reader.list(existing).ok()?;
    let name = file_name(outermost);

    if neighbours.iter().any(|it| it.name == name) {
        return Some("it is behind a link whose target is missing");
    }
    if is_ignored(reader, existing, path) {
        return Some("Git ignores it");
    }
    // Such as a submodule that is not checked out.
    if neighbours.iter().all(|it| it.name.starts_with('.')) {
        return Some("it is in a folder that is yet to be filled");
    }
    let is_archive = path.extension().is_some_and(|it| ARCHIVES.iter().any(|known| it == *known));
    if is_archive || missing.iter().any(|it| OUTPUT_FOLDERS.contains(&file_name(it))) {
        return Some("it is named like something that is built or downloaded");
    }
    let is_original = |neighbour: &str| {
        let suffix = neighbour.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
        suffix.is_some_and(|it| ORIGINALS.contains(&it))
    };
    if neighbours.iter().any(|it| is_original(&it.name)) {
        return Some("a sample or an encrypted copy of it is there");
    }
    None
}

/// Whether the nearest `.gitignore` that speaks of `path` ignores it, as a file or as a folder.
fn is_ignored(reader: &Reader, existing: &Path, path: &Path) -> bool {
    let top = reader.boundary(existing);
    let folders = existing.ancestors().take_while(|dir| dir.starts_with(&top));
    let mut answers = folders
        .map(|dir| ignore_rules(reader, dir).matched_path_or_any_parents(path, true).map(|_| ()));
    answers.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
}

fn ignore_rules(reader: &Reader, dir: &Path) -> Arc<Gitignore> {
    reader.memoize(dir.to_owned(), |_| {
        let bytes = reader.read(&dir.join(".gitignore")).unwrap_or_default();
        let mut rules = GitignoreBuilder::new(dir);
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines() {
            // Git passes over a pattern that it cannot read.
            rules.add_line(None, line).ok();
        }
        Arc::new(rules.build().unwrap_or_else(|_| Gitignore::empty()))
    })
}
