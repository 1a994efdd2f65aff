//! Makes a root of each unit: the folder that Terragrunt would run Terraform in, and what it passes.

mod alternative;
mod cache_folder;
mod encoding;
mod inputs;
mod misspelt;
mod source;
mod survey;
mod units;
mod working_folder;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_model::paths::file_name;
use tfcond_model::{CommandInput, Module, Reader, Role, Root, ScenarioEnv};

use self::source::Findings;
use self::units::{Site, is_stack_file, is_unit_file};
use crate::Unit;

/// The folders under `dir` that there is something to say about, sorted: the modules, the units and
/// stacks, and the units elsewhere that complete one of those modules.
pub fn roots_under(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    #[derive(Clone)]
    struct Roots(Vec<PathBuf>);

    reader.memoize(dir.to_owned(), |_| Roots(find_roots(reader, dir))).0
}

fn find_roots(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let modules = reader.roots_under(dir);
    let mut roots = units::dirs_under(reader, dir);
    let others = modules.iter().filter(|it| roots.binary_search(it).is_err());
    let completers: Vec<_> = others.flat_map(|it| survey::units_completing(reader, it)).collect();
    roots.extend(completers);
    roots.retain(|root| !reader.project(root).excludes(root));
    roots.extend(modules);
    roots.sort_unstable();
    roots.dedup();
    roots
}

/// The unit or stack that `file` defines, or else a unit that passes it or completes its module.
pub fn root_of(reader: &Reader, file: &Path) -> Option<PathBuf> {
    let (dir, name) = (file.parent()?, file_name(file));
    if is_stack_file(name) || is_unit_file(name) && units::site_of(reader, dir).is_some() {
        return (!reader.project(dir).excludes(file)).then(|| dir.to_owned());
    }
    if Role::of(file) == Role::Variables {
        return survey::units_passing(reader, file).into_iter().next();
    }
    if Role::of(file) == Role::Configuration && !reader.likely_module(dir).problems.is_empty() {
        return survey::units_completing(reader, dir).into_iter().next();
    }
    None
}

/// The unit that runs in `dir`, when `env` is put over the real environment.
pub fn unit_in(reader: &Reader, dir: &Path, env: &ScenarioEnv) -> Option<Arc<Unit>> {
    Some(Unit::read(reader, &units::site_of(reader, dir)?.folder, env))
}

/// The root in `dir`, whether or not Terragrunt has a part in it.
pub fn load_root(
    reader: &Reader,
    dir: &Path,
    options: &[CommandInput],
    working_dir: &Path,
) -> Root {
    let (unit, reads) = reader.record(|| {
        let site = units::site_of(reader, dir)?;
        Some(of_unit(reader, site, options, working_dir))
    });
    reader.depend_on(&reads);
    let mut root = match unit {
        Some(mut root) => {
            root.wrapper_reads = Some(reads);
            root
        }
        None => of_module(reader, dir, options, working_dir),
    };
    units::stack_findings(reader, dir).add_to(&mut root);
    root
}

fn of_module(reader: &Reader, dir: &Path, options: &[CommandInput], working_dir: &Path) -> Root {
    // A var file that a unit passes is judged there, with the unit's other inputs.
    let is_taken = |file: &Path| {
        let file = file.to_owned();
        reader.distill(move |reader| !survey::units_passing(reader, &file).is_empty())
    };
    let root = Root::load_without(reader, dir, options, working_dir, &is_taken);
    if root.module.problems.is_empty() {
        return root;
    }
    // The units report whatever is still wrong once they have added their files.
    if survey::units_completing(reader, dir).is_empty() {
        return root;
    }
    root.emptied()
}

fn of_unit(reader: &Reader, site: Site, options: &[CommandInput], working_dir: &Path) -> Root {
    let unit = Unit::read(reader, &site.folder, &ScenarioEnv::default());
    let mut findings = Findings { problems: unit.problems.clone(), ..Findings::default() };
    let mut folder = working_folder::of(reader, &unit, &mut findings);
    folder.downloads.extend(site.downloads);

    let pass = |module: &Module, folder: &_, env: &ScenarioEnv| {
        inputs::passed(reader, &Unit::read(reader, &site.folder, env), folder, module)
    };
    let mut root = Root::wrapped(reader, &site.folder.dir, folder, &pass, options, working_dir);
    findings.problems.extend(misspelt::inputs(reader, &unit, &root));
    findings.add_to(&mut root);
    root
}
