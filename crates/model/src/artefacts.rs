//! Tells a missing path that is made before a plan from one that is misspelt.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::paths::file_name;
use crate::source::has_word;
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
const BUILD_FILES: &[&str] =
    &[".gitlab-ci.yml", "justfile", "makefile", "taskfile.yaml", "taskfile.yml"];
const MANIFESTS: &[&str] = &[".gitmodules", "terrafile", "vendir.yml", "vendor.yaml"];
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
    let is_in_repository = |dir: &Path| reader.project(dir).repository.is_some();
    if !is_in_repository(existing) && reader.folders().iter().any(|it| is_in_repository(it)) {
        return Some("it is outside the repository");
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
    let manifests = files_above(reader, existing, |name| MANIFESTS.contains(&name));
    if missing.iter().any(|it| any_has_word(reader, &manifests, file_name(it))) {
        return Some("it is listed as a submodule, or for vendoring");
    }
    is_named_by_script(reader, existing, name).then_some("a script names it")
}

/// The name of a configuration file that `dir` lacks, that Git ignores and that a script names.
pub(crate) fn missing_configuration(reader: &Reader, dir: &Path) -> Option<String> {
    // These hold settings, and nothing to refer to.
    const SETTINGS: &[&str] = &["backend", "override", "provider", "versions"];
    let is_missing = |name: &&str| {
        name.ends_with(".tf")
            && !name.contains(['*', '!', '#'])
            && !SETTINGS.iter().any(|word| name.contains(word))
            && reader.read(&dir.join(name)).is_err()
            && is_ignored(reader, dir, &dir.join(name))
            && is_named_by_script(reader, dir, name)
    };
    files_above(reader, dir, |name| name == ".gitignore").iter().find_map(|path| {
        let text = text_of(reader, path);
        let mut names = text.lines().filter_map(|line| line.trim().rsplit('/').next());
        names.find(is_missing).map(str::to_owned)
    })
}

/// Whether a workflow, or a script or makefile in `dir` or above it, has `name` as a word.
fn is_named_by_script(reader: &Reader, dir: &Path, name: &str) -> bool {
    let mut scripts =
        files_above(reader, dir, |it| it.ends_with(".sh") || BUILD_FILES.contains(&it));
    let workflows = reader.boundary(dir).join(".github/workflows");
    scripts.extend(
        reader.list(&workflows).unwrap_or_default().iter().map(|it| workflows.join(&it.name)),
    );
    any_has_word(reader, &scripts, name)
}

/// The files in `dir` and above it, within its repository, whose names in lower case are `wanted`.
fn files_above(reader: &Reader, dir: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for folder in reader.enclosing(dir) {
        let entries = reader.list(folder).unwrap_or_default();
        let names = entries.iter().map(|it| &it.name).filter(|it| wanted(&it.to_lowercase()));
        files.extend(names.map(|name| folder.join(name)));
    }
    files
}

fn any_has_word(reader: &Reader, files: &[PathBuf], word: &str) -> bool {
    files.iter().any(|file| has_word(&text_of(reader, file), word))
}

fn text_of(reader: &Reader, path: &Path) -> String {
    let bytes = reader.read(path).unwrap_or_default();
    String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned()
}

/// Whether the nearest `.gitignore` that speaks of `path` ignores it, as a file or as a folder.
fn is_ignored(reader: &Reader, existing: &Path, path: &Path) -> bool {
    let mut answers = reader
        .enclosing(existing)
        .map(|dir| ignore_rules(reader, dir).matched_path_or_any_parents(path, true).map(|_| ()));
    answers.find(|it| !it.is_none()).is_some_and(|it| it.is_ignore())
}

fn ignore_rules(reader: &Reader, dir: &Path) -> Arc<Gitignore> {
    reader.memoize(dir.to_owned(), |_| {
        let mut rules = GitignoreBuilder::new(dir);
        for line in text_of(reader, &dir.join(".gitignore")).lines() {
            // Git passes over a pattern that it cannot read.
            rules.add_line(None, line).ok();
        }
        Arc::new(rules.build().unwrap_or_else(|_| Gitignore::empty()))
    })
}
