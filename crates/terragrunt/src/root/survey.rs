//! What only all the units of a repository can tell. That takes reading them, so it is asked last.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::paths::{file_name, join};
use tfcond_model::{Contents, Dialect, Package, Reader, ScenarioEnv};

use super::source::{Findings, is_remote};
use super::units::{self, Kind};
use super::{alternative, inputs, working_folder};
use crate::{Folder, Unit};

/// It loads every file that the other does, or a twin of it.
const DIALECT: Dialect = Dialect::OpenTofu;

#[derive(Default)]
struct Survey {
    units: Vec<(Folder, Arc<UnitOutline>)>,
    /// The folders whose `terragrunt.hcl` some unit includes.
    included: FxHashSet<PathBuf>,
    /// The units that take Terraform files from each folder other than their own.
    users: FxHashMap<PathBuf, Vec<PathBuf>>,
    /// The units that give each var file to Terraform.
    passers: FxHashMap<PathBuf, Vec<PathBuf>>,
}

/// The little that a survey needs to know of a unit. Most edits leave it the same.
#[derive(PartialEq)]
struct UnitOutline {
    kind: Kind,
    /// Every Terragrunt file that was read for it.
    files: Vec<Arc<Path>>,
    /// The folders whose `terragrunt.hcl` it includes.
    included: Vec<PathBuf>,
    /// The other folders that it takes Terraform files from.
    used: BTreeSet<PathBuf>,
    var_files: Vec<PathBuf>,
}

pub(super) fn is_included(reader: &Reader, dir: &Path) -> bool {
    let dir = dir.to_owned();
    reader.distill(move |reader| around(reader, &dir).included.contains(&dir))
}

/// The units that use the module in `dir`, if it does not stand by itself.
pub(super) fn units_completing(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let dir = dir.to_owned();
    reader.distill(move |reader| match around(reader, &dir).users.get(&dir) {
        Some(users) if !reader.module(&dir, DIALECT).problems.is_empty() => users.clone(),
        _ => Vec::new(),
    })
}

pub(super) fn units_passing(reader: &Reader, var_file: &Path) -> Vec<PathBuf> {
    let survey = around(reader, var_file.parent().unwrap_or(var_file));
    survey.passers.get(var_file).cloned().unwrap_or_default()
}

/// Whether a unit near `dir` that reads `file` may have a variable called `name`.
pub(super) fn may_be_taken(reader: &Reader, dir: &Path, file: &Path, name: &str) -> bool {
    let survey = around(reader, dir);
    let mut readers =
        survey.units.iter().filter(|(_, unit)| unit.files.iter().any(|it| **it == *file));
    readers.any(|(folder, _)| {
        let unit = Unit::read(reader, folder, &ScenarioEnv::default());
        let folder = working_folder::of(reader, &unit, &mut Findings::default());
        folder.is_partial || folder.module(reader, DIALECT).variables.contains_key(name)
    })
}

fn around(reader: &Reader, dir: &Path) -> Arc<Survey> {
    let top = reader.boundary(dir);
    reader.memoize(top.clone(), |_| Arc::new(Survey::of(reader, &top)))
}

impl Survey {
    fn of(reader: &Reader, top: &Path) -> Survey {
        let candidates = units::candidates_under(reader, top);
        let outlines =
            reader.in_parallel(&candidates, |reader, it| UnitOutline::read(reader, it, top));
        let included = outlines.iter().flat_map(|unit| unit.included.iter().cloned()).collect();
        let mut survey = Survey { included, ..Survey::default() };
        for (folder, unit) in candidates.into_iter().zip(outlines) {
            let dir = &folder.dir;
            if unit.kind == Kind::NoUnit || unit.kind != Kind::Unit && survey.included.contains(dir)
            {
                continue;
            }
            for used in &unit.used {
                survey.users.entry(used.clone()).or_default().push(dir.clone());
            }
            for file in &unit.var_files {
                survey.passers.entry(file.clone()).or_default().push(dir.clone());
            }
            survey.units.push((folder, unit));
        }
        survey
    }
}

impl UnitOutline {
    fn read(reader: &Reader, folder: &Folder, top: &Path) -> Arc<UnitOutline> {
        let (folder, top) = (folder.clone(), top.to_owned());
        reader.distill(move |reader| Arc::new(UnitOutline::new(reader, &folder, &top)))
    }

    fn new(reader: &Reader, folder: &Folder, top: &Path) -> UnitOutline {
        let unit = Unit::read(reader, folder, &ScenarioEnv::default());
        let working = working_folder::of(reader, &unit, &mut Findings::default());
        let copied = working.generated.iter().filter_map(|file| match &file.contents {
            Contents::CopyOf(original) => original.parent(),
            _ => None,
        });
        let working_copy = working_copy(reader, &unit, top);
        let used =
            copied.chain(working_copy.as_deref()).chain([&*working.module_dir, &working.own_dir]);
        let included = unit.included.iter().filter(|file| units::is_unit_file(file_name(file)));
        UnitOutline {
            kind: Kind::of_unit(reader, &unit),
            files: unit.files.iter().map(|file| file.path.clone()).collect(),
            included: included.filter_map(|file| file.parent()).map(Path::to_owned).collect(),
            used: used.filter(|it| *it != folder.dir).map(Path::to_owned).collect(),
            var_files: inputs::var_files(reader, &unit, &working),
        }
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
