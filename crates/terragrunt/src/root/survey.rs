//! What only all the units of a repository can tell. That takes reading them, so it is asked last.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::paths::{file_name, join};
use tfcond_model::{Contents, Dialect, Package, Reader, ScenarioEnv};

use super::source::{Findings, is_remote};
use super::units::{self, Kind};
use super::{alternative, inputs, working_folder};
use crate::Unit;

/// It loads every file that the other does, or a twin of it.
pub(super) const DIALECT: Dialect = Dialect::OpenTofu;

#[derive(Default)]
struct Survey {
    /// Each with the folder of its module, if that is at hand.
    units: Vec<(Arc<Unit>, Option<PathBuf>)>,
    /// The folders whose `terragrunt.hcl` some unit includes.
    included: FxHashSet<PathBuf>,
    /// The units that take Terraform files from each folder other than their own.
    users: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// The units that give each var file to Terraform.
    passers: FxHashMap<PathBuf, Vec<PathBuf>>,
}

pub(super) fn is_included(reader: &Reader, dir: &Path) -> bool {
    around(reader, dir).included.contains(dir)
}

/// The units that use the module in `dir`, if it does not stand by itself.
pub(super) fn units_completing(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    match around(reader, dir).users.get(dir) {
        Some(users) if !reader.module(dir, DIALECT).problems.is_empty() => users.clone(),
        _ => Vec::new(),
    }
}

pub(super) fn units_passing(reader: &Reader, var_file: &Path) -> Vec<PathBuf> {
    let survey = around(reader, var_file.parent().unwrap_or(var_file));
    survey.passers.get(var_file).cloned().unwrap_or_default()
}

/// Whether a unit near `dir` that reads `file` may have a variable called `name`.
pub(super) fn may_be_taken(reader: &Reader, dir: &Path, file: &Path, name: &str) -> bool {
    let survey = around(reader, dir);
    let mut readers =
        survey.units.iter().filter(|(unit, _)| unit.files.iter().any(|it| *it.path == *file));
    readers.any(|(unit, module_dir)| {
        if module_dir.is_none() {
            return true;
        }
        let folder = working_folder::of(reader, unit, &mut Findings::default());
        folder.module(reader, DIALECT).variables.contains_key(name)
    })
}

fn around(reader: &Reader, dir: &Path) -> Arc<Survey> {
    let top = reader.boundary(dir);
    reader.memoize(top.clone(), |_| Arc::new(Survey::of(reader, &top)))
}

impl Survey {
    fn of(reader: &Reader, top: &Path) -> Survey {
        let candidates = units::candidates_under(reader, top);
        let all = reader.in_parallel(&candidates, |reader, folder| {
            let unit = Unit::read(reader, folder, &ScenarioEnv::default());
            let folder = working_folder::of(reader, &unit, &mut Findings::default());
            let working_copy = working_copy(reader, &unit, top);
            (Kind::of_unit(reader, &unit), unit, folder, working_copy)
        });
        let mut survey = Survey::default();
        for file in all.iter().flat_map(|(_, unit, ..)| &unit.included) {
            if units::is_unit_file(file_name(file)) {
                survey.included.extend(file.parent().map(Path::to_owned));
            }
        }
        for (kind, unit, folder, working_copy) in all {
            let dir = &unit.folder.dir;
            if kind == Kind::NoUnit || kind != Kind::Unit && survey.included.contains(dir) {
                continue;
            }
            let copied = folder.generated.iter().filter_map(|file| match &file.contents {
                Contents::CopyOf(original) => original.parent(),
                _ => None,
            });
            let used: FxHashSet<&Path> = copied
                .chain(working_copy.as_deref())
                .chain([&*folder.module_dir, &folder.own_dir])
                .collect();
            for used in used.into_iter().filter(|it| it != dir) {
                survey.users.entry(used.to_owned()).or_default().push(dir.clone());
            }
            for file in inputs::var_files(reader, &unit, &folder) {
                survey.passers.entry(file).or_default().push(dir.clone());
            }
            survey.units.push((unit, (!folder.is_partial).then_some(folder.module_dir)));
        }
        survey
    }
}

/// Where the repository at `top` has the module of which `unit` takes a release.
fn working_copy(reader: &Reader, unit: &Unit, top: &Path) -> Option<PathBuf> {
    let source = unit.source.as_ref()?.value.as_str().filter(|it| is_remote(it))?;
    let (_, subdir) = Package::parse(source, None);
    let same_path = join(top, &subdir);
    if !subdir.is_empty() && reader.is_module(&same_path) {
        return Some(same_path);
    }
    alternative::local_module(reader, unit)
}
