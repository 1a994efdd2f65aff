//! Writes a folder for each possible fix: the module before and after, and the change to read.

use std::collections::HashSet;
use std::fs;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::changes::{Change, possible_fixes};
use crate::git::{Commit, Repository};
use crate::rules::local_sources;

#[derive(Serialize, Deserialize)]
pub(crate) struct Case {
    pub(crate) repository: String,
    pub(crate) commit: String,
    pub(crate) file: String,
    pub(crate) rule: String,
    /// Where the rule is in the file, before the commit and after.
    pub(crate) before: Range<usize>,
    pub(crate) after: Range<usize>,
}

pub(crate) fn collect(clones: &[PathBuf], output: &Path) -> Result<()> {
    // Repositories that share a template make the same change.
    let mut known = HashSet::new();
    for clone in clones {
        let name = clone.file_name().context("a clone has no name")?.to_string_lossy();
        let mut repository = Repository::open(clone)?;
        let mut count = 0;
        for commit in repository.commits()? {
            for (file, change) in changes_of(&mut repository, &commit)? {
                if known.insert([change.before.condition.clone(), change.after.condition.clone()]) {
                    Case::new(&name, &commit, file, &change).write(
                        &mut repository,
                        &commit,
                        &change,
                        output,
                    )?;
                    count += 1;
                }
            }
        }
        println!("{count:4} {name}");
    }
    Ok(())
}

/// A mistake that the commit mends in several places counts once.
fn changes_of<'a>(
    repository: &mut Repository,
    commit: &'a Commit,
) -> Result<Vec<(&'a str, Change)>> {
    let (mut changes, mut shapes) = (Vec::new(), HashSet::new());
    for file in &commit.files {
        let before = repository.read(&commit.parent(), file)?;
        let found = possible_fixes(&before, &repository.read(&commit.hash, file)?);
        let distinct = found.into_iter().filter(|it| shapes.insert(it.shape()));
        changes.extend(distinct.map(|it| (file.as_str(), it)));
    }
    Ok(changes)
}

impl Case {
    fn new(repository: &str, commit: &Commit, file: &str, change: &Change) -> Case {
        Case {
            repository: repository.to_owned(),
            commit: commit.hash.clone(),
            file: file.to_owned(),
            rule: change.before.owner.clone(),
            before: change.before.bytes.clone(),
            after: change.after.bytes.clone(),
        }
    }

    fn write(
        &self,
        repository: &mut Repository,
        commit: &Commit,
        change: &Change,
        output: &Path,
    ) -> Result<()> {
        let is_seen = Sha256::digest(&self.commit)[0].is_multiple_of(2);
        let half = output.join(if is_seen { "seen" } else { "held-out" });
        let place = Sha256::digest(format!("{}:{}", self.file, self.before.start));
        let dir = half.join(format!("{}-{:02x}{:02x}", &self.commit[..8], place[0], place[1]));
        let module = Path::new(&self.file).parent().context("a file has no folder")?;
        check_out(repository, &commit.parent(), module, &dir.join("before"))?;
        check_out(repository, &commit.hash, module, &dir.join("after"))?;
        fs::write(dir.join("case.json"), serde_json::to_string(self)?)?;
        let Change { before, after } = change;
        let text = format!(
            "# {}: {}\n## Before\n  {}\n## After\n  {}\n## The block before\n{}\n",
            self.repository, commit.subject, before.text, after.text, before.owner_text
        );
        Ok(fs::write(dir.join("change.txt"), text)?)
    }
}

/// Writes a module, and the local modules that it calls.
fn check_out(repository: &mut Repository, revision: &str, module: &Path, to: &Path) -> Result<()> {
    let (mut pending, mut done) = (vec![module.to_owned()], HashSet::new());
    while let Some(dir) = pending.pop() {
        if !done.insert(dir.clone()) {
            continue;
        }
        fs::create_dir_all(to.join(&dir))?;
        for file in repository.module_files(revision, &dir)? {
            let text = repository.read(revision, &file)?;
            if text.contains("module \"") {
                pending.extend(local_sources(&text).iter().filter_map(|it| resolve(&dir, it)));
            }
            fs::write(to.join(file), text)?;
        }
    }
    Ok(())
}

/// `None` if `source` leaves the repository.
fn resolve(dir: &Path, source: &str) -> Option<PathBuf> {
    let mut resolved = dir.to_owned();
    for component in Path::new(source).components() {
        match component {
            Component::Normal(name) => resolved.push(name),
            Component::ParentDir if !resolved.pop() => return None,
            _ => {}
        }
    }
    Some(resolved)
}
