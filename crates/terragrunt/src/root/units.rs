//! Which folders are units, among those on disk and those that a stack would generate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_model::paths::file_name;
use tfcond_model::{Diagnostic, Download, Reader, Role, ScenarioEnv, System};

use super::source::{self, Findings};
use super::survey;
use crate::file::ConfigFile;
use crate::{Folder, Member, MemberKind, STACK_FILE, Stack, UNIT_FILES, Unit};

const STACK_FOLDER: &str = ".terragrunt-stack";

/// Ends a stack that holds itself.
const MAX_STACK_DEPTH: usize = 10;
const MOST_MEMBERS: usize = 10_000;

/// Where a unit runs, and where its files are.
#[derive(Clone)]
pub(super) struct Site {
    pub(super) folder: Folder,
    /// What the stacks around it download.
    pub(super) downloads: Vec<Download>,
}

/// All that `terragrunt stack generate` would make of one stack.
#[derive(Default)]
struct Generation {
    /// Sorted by folder.
    units: Vec<Site>,
    findings: Findings,
}

pub(super) fn is_unit_file(name: &str) -> bool {
    UNIT_FILES.contains(&name)
}

pub(super) fn is_stack_file(name: &str) -> bool {
    name == STACK_FILE
}

/// The folders of the units and stacks under `dir`, sorted.
pub(super) fn dirs_under(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    if reader.list(dir).is_err() {
        return Vec::from_iter(in_stack(reader, dir).map(|it| it.folder.dir));
    }
    let files = reader.walk(dir).files;
    let candidates = folders_with(&files, is_unit_file);
    let is_included = |it: &PathBuf| survey::is_included(reader, it);
    let kinds = reader.in_parallel(&candidates, |reader, dir| {
        let dir = dir.clone();
        reader.distill(move |reader| Kind::of(reader, &dir))
    });
    // Only this thread asks for the survey, or each would make one of its own.
    let mut dirs = Vec::new();
    for (dir, kind) in candidates.into_iter().zip(kinds) {
        if kind == Kind::Unit || kind == Kind::UnitUnlessIncluded && !is_included(&dir) {
            dirs.push(dir);
        }
    }
    for stack in folders_with(&files, is_stack_file) {
        dirs.extend(generate(reader, &stack).units.iter().map(|it| it.folder.dir.clone()));
        dirs.push(stack);
    }
    dirs.sort_unstable();
    dirs
}

/// Everything under `dir` that may be a unit, with the files that are only included.
pub(super) fn candidates_under(reader: &Reader, dir: &Path) -> Vec<Folder> {
    let files = reader.walk(dir).files;
    let mut folders: Vec<_> =
        folders_with(&files, is_unit_file).into_iter().map(Folder::new).collect();
    for stack in folders_with(&files, is_stack_file) {
        folders.extend(generate(reader, &stack).units.iter().map(|it| it.folder.clone()));
    }
    folders
}

/// `None` if no unit runs in `dir`.
pub(super) fn site_of(reader: &Reader, dir: &Path) -> Option<Site> {
    // A stack's copies on disk may be out of date, so it is the stack that is asked.
    let is_generated = dir.iter().any(|name| name == STACK_FOLDER) || reader.list(dir).is_err();
    if is_generated && let Some(site) = in_stack(reader, dir) {
        return Some(site);
    }
    if !has_file(reader, dir, is_unit_file) {
        return None;
    }
    let is_unit = match Kind::of(reader, dir) {
        Kind::Unit => true,
        Kind::UnitUnlessIncluded => !survey::is_included(reader, dir),
        Kind::NoUnit => false,
    };
    is_unit.then(|| Site { folder: Folder::new(dir), downloads: Vec::new() })
}

/// What is wrong with the stack in `dir`, if there is one, and what it downloads.
pub(super) fn stack_findings(reader: &Reader, dir: &Path) -> Findings {
    if !has_file(reader, dir, is_stack_file) {
        return Findings::default();
    }
    generate(reader, dir).findings.clone()
}

/// What a folder's own `terragrunt.hcl` says about whether it is a unit.
#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Unit,
    UnitUnlessIncluded,
    NoUnit,
}

impl Kind {
    fn of(reader: &Reader, dir: &Path) -> Kind {
        let unit = Unit::read(reader, &Folder::new(dir), &ScenarioEnv::default());
        Kind::of_unit(reader, &unit)
    }

    pub(super) fn of_unit(reader: &Reader, unit: &Unit) -> Kind {
        // It is a template for stacks.
        if unit.lacks_values {
            return Kind::NoUnit;
        }
        let Ok(file) = reader.file(&unit.file, Role::Wrapper) else { return Kind::Unit };
        // A file that is included cannot include another.
        if file.blocks().any(|block| block.kind.text == "include") {
            return Kind::Unit;
        }
        let has_module = unit.source.is_some() || reader.is_module(&unit.folder.files);
        // A mistake may be all that hides its source.
        let has_mistake = ConfigFile::load(reader, &unit.file, Role::Wrapper)
            .is_ok_and(|it| it.problems.iter().any(Diagnostic::is_fatal));
        if has_module || has_mistake {
            return Kind::UnitUnlessIncluded;
        }
        Kind::NoUnit
    }
}

fn folders_with(files: &[PathBuf], is_wanted: fn(&str) -> bool) -> Vec<PathBuf> {
    let files = files.iter().filter(|file| is_wanted(file_name(file)));
    let mut dirs: Vec<_> = files.filter_map(|file| file.parent()).map(Path::to_owned).collect();
    dirs.dedup();
    dirs
}

fn has_file(reader: &Reader, dir: &Path, is_wanted: fn(&str) -> bool) -> bool {
    reader.list(dir).is_ok_and(|entries| entries.iter().any(|it| !it.is_dir && is_wanted(&it.name)))
}

fn in_stack(reader: &Reader, dir: &Path) -> Option<Site> {
    let written = dir.ancestors().skip(1).filter(|it| it.iter().all(|name| name != STACK_FOLDER));
    written.filter(|it| has_file(reader, it, is_stack_file)).find_map(|stack| {
        let units = &generate(reader, stack).units;
        let index = units.binary_search_by_key(&dir, |it| &it.folder.dir).ok()?;
        Some(units[index].clone())
    })
}

fn generate(reader: &Reader, dir: &Path) -> Arc<Generation> {
    reader.memoize(dir.to_owned(), |_| {
        let mut generation = Generation::default();
        let site = Site { folder: Folder::new(dir), downloads: Vec::new() };
        generation.add_stack(reader, &site, 0);
        generation.units.sort_by(|a, b| a.folder.dir.cmp(&b.folder.dir));
        Arc::new(generation)
    })
}

impl Generation {
    fn site_of(&mut self, reader: &Reader, member: &Member, stack: &Site) -> Option<Site> {
        let mut downloads = stack.downloads.clone();
        // The stack itself reports a path that leads nowhere.
        if member.source.value.as_str().is_some_and(|it| it.starts_with(['.', '/'])) {
            return Some(Site { folder: member.local_folder()?, downloads });
        }
        let found = source::find(reader, &member.source, &stack.folder.files, &mut self.findings)?;
        downloads.extend(found.download);
        Some(Site { folder: member.folder(found.dir), downloads })
    }

    fn add_stack(&mut self, reader: &Reader, site: &Site, depth: usize) {
        let stack = Stack::read(reader, &site.folder, &ScenarioEnv::default());
        // It is a template for other stacks.
        if depth == 0 && stack.lacks_values {
            return;
        }
        let first_problem = self.findings.problems.len();
        self.findings.problems.extend(stack.problems.iter().cloned());
        for member in &stack.members {
            let Some(inner) = self.site_of(reader, member, site) else { continue };
            match member.kind {
                MemberKind::Unit => self.units.push(inner),
                MemberKind::Stack if depth < MAX_STACK_DEPTH && self.units.len() < MOST_MEMBERS => {
                    self.add_stack(reader, &inner, depth + 1);
                }
                MemberKind::Stack => {
                    self.findings.problems.push(source::nests_too_deep(&member.source))
                }
            }
        }
        // Nobody edits a downloaded stack, so its problems stand on what asks for it.
        if let Some(download) = site.downloads.first() {
            for problem in &mut self.findings.problems[first_problem..] {
                if site.downloads.iter().any(|it| problem.location.file.path.starts_with(&it.dir)) {
                    problem.location = download.source.clone();
                }
            }
        }
    }
}
