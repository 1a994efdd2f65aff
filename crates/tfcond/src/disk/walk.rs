//! Finds the files that Git does not ignore.
//!
//! The walker of the `ignore` crate opens whatever is named `.gitignore`, and waits for ever if that
//! is a named pipe. So only its matcher is used, on text that [`Disk`] has read.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tfcond_analysis::paths::{self};
use tfcond_analysis::{System, Walk};

use super::Disk;

pub(super) fn walk(disk: &Disk, dir: &Path) -> Walk {
    let mut walker = Walker { disk, found: Walk::default() };
    let repository = paths::repository(disk, dir);
    let outer = dir.ancestors().skip(1);
    let outer: Vec<_> =
        outer.filter(|it| repository.is_none_or(|top| it.starts_with(top))).collect();
    let rules: Vec<_> = outer.into_iter().rev().flat_map(|it| walker.all_rules(it)).collect();
    walker.visit(dir, &Vec::from_iter(&rules));
    walker.found.files.sort_unstable();
    walker.found.unreadable.sort_unstable();
    walker.found
}

struct Walker<'a> {
    disk: &'a Disk,
    found: Walk,
}

impl Walker<'_> {
    /// `outer_rules` has the weakest first.
    fn visit(&mut self, dir: &Path, outer_rules: &[&Gitignore]) {
        self.found.consulted.push(dir.to_owned());
        let entries: Vec<DirEntry> = match fs::read_dir(dir).and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return,
            Err(_) => return self.found.unreadable.push(dir.to_owned()),
        };
        let has = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        let is_repository = has(".git");
        let own_rules =
            if is_repository || has(".gitignore") { self.all_rules(dir) } else { Vec::new() };
        let inherited = if is_repository { &[] } else { outer_rules };
        let rules: Vec<_> = inherited.iter().copied().chain(&own_rules).collect();

        for entry in entries {
            let (path, is_dir) = (entry.path(), entry.file_type().is_ok_and(|it| it.is_dir()));
            if is_left_out(&path, is_dir, &rules) {
                continue;
            }
            if is_dir {
                self.visit(&path, &rules);
            } else {
                self.found.files.push(path);
            }
        }
    }

    /// The weakest first. Rules that cannot be read leave nothing out.
    fn all_rules(&mut self, dir: &Path) -> Vec<Gitignore> {
        let files = [self.git_folder(dir).join("info/exclude"), dir.join(".gitignore")];
        files.into_iter().filter_map(|file| self.rules(dir, file)).collect()
    }

    fn rules(&mut self, dir: &Path, file: PathBuf) -> Option<Gitignore> {
        let text = self.text(&file);
        self.found.consulted.push(file);
        let mut builder = GitignoreBuilder::new(dir);
        for line in text?.trim_start_matches('\u{feff}').lines() {
            // As in Git, a malformed pattern matches nothing.
            _ = builder.add_line(None, line);
        }
        builder.build().ok()
    }

    /// In a submodule or a linked worktree, `.git` is a file that points to it.
    fn git_folder(&self, dir: &Path) -> PathBuf {
        let pointer = self.text(&dir.join(".git")).unwrap_or_default();
        let own = dir.join(pointer.strip_prefix("gitdir: ").map_or(".git", str::trim_end));
        let common = self.text(&own.join("commondir")).unwrap_or_default();
        paths::join(&own, common.trim_end())
    }

    fn text(&self, file: &Path) -> Option<String> {
        Some(String::from_utf8_lossy(&self.disk.read(file).ok()?).into_owned())
    }
}

fn is_left_out(path: &Path, is_dir: bool, rules: &[&Gitignore]) -> bool {
    match rules.iter().rev().map(|it| it.matched(path, is_dir)).find(|it| !it.is_none()) {
        Some(Match::Ignore(_)) => true,
        Some(_) => false,
        None => paths::file_name(path).starts_with('.'),
    }
}
