//! Which roots a var file is for.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::{Inventory, ListedFile, ListedModule};
use super::naming;
use super::outline::Names;
use crate::paths::file_name;

/// As from `envs` to `stacks/web`.
const MOST_STEPS_TO_NEAR_ROOT: usize = 3;

pub(super) struct Takers<'a> {
    pub(super) roots: Vec<&'a ListedModule>,
    pub(super) clue: Clue,
}

/// What ties a file to its roots, besides the names that they declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Clue {
    /// It lies in or below the root's folder.
    Inside,
    /// Its path has the root's name in it.
    Named,
    /// No nearer root declares its names.
    Nearest,
}

pub(super) struct Search<'a> {
    top: &'a Path,
    modules: Vec<&'a ListedModule>,
    /// Those that are not there to be called, or planned as `tfcond.toml` says.
    open: Vec<&'a ListedModule>,
    /// The same, by the folder that theirs is in.
    by_parent: HashMap<Option<&'a Path>, Vec<&'a ListedModule>>,
    by_stack: FxHashMap<String, Vec<&'a ListedModule>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(top: &'a Path, inventory: &'a Inventory) -> Search<'a> {
        let mut by_stack: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for module in &inventory.modules {
            if let Some(stack) = module.dir.strip_prefix(top).ok().and_then(naming::stack) {
                by_stack.entry(stack).or_default().push(module);
            }
        }
        let open = inventory.modules.iter().filter(|it| is_open(it)).collect_vec();
        let by_parent = open.iter().copied().into_group_map_by(|it| it.dir.parent());
        Search { top, modules: inventory.modules.iter().collect(), open, by_parent, by_stack }
    }

    /// Looks in ever wider folders around `file`, up to the module that it fits and lies in.
    pub(super) fn takers(&self, file: &ListedFile) -> Option<Takers<'a>> {
        let mut around = file.path.ancestors().skip(1).take_while(|it| it.starts_with(self.top));
        let around_file = file.home.map(|index| self.modules[index]);
        let Some(home) = around_file.filter(|home| file.fits(home)) else {
            // Names that are merely spelt alike do not take a file away from the module around it.
            let known_there = around_file.map_or(0, |it| file.count_in(it));
            let takes_more = |it: &Takers| declared_by(&it.roots, file).len() > known_there;
            return around.find_map(|dir| {
                self.named(file, dir).or_else(|| self.nearest(file, dir).filter(takes_more))
            });
        };
        let at_home = Takers { roots: vec![home], clue: Clue::Inside };
        if file.folder() == home.dir {
            return Some(at_home);
        }
        // A module in the home's folder takes the file only on better evidence.
        let beats_home = |takers: &Takers| {
            let most = takers.roots.iter().map(|root| file.count_in(root)).max();
            let wins_tie =
                home.is_library || takers.clue == Clue::Named && !home.outline.is_deployable;
            most > Some(file.count_in(home)) || most == Some(file.count_in(home)) && wins_tie
        };
        let mut rivals = around.take_while(|dir| dir.starts_with(&home.dir)).flat_map(|dir| {
            let may_be_beaten = home.is_library || file.count_in(home) < file.outline.names.len();
            let nearest = if may_be_beaten { self.nearest(file, dir) } else { None };
            self.named(file, dir).into_iter().chain(nearest)
        });
        rivals.find(beats_home).or(Some(at_home))
    }

    /// The roots under `dir` that the path from there to `file` names best.
    fn named(&self, file: &ListedFile, dir: &Path) -> Option<Takers<'a>> {
        let stacks = naming::stacks_named_by(file.path.strip_prefix(dir).ok()?);
        let namesakes = stacks.iter().filter_map(|stack| self.by_stack.get(stack));
        let candidates = namesakes.flat_map(|modules| under(modules, dir)).copied().filter(|it| {
            !file.path.starts_with(&it.dir)
                && may_take(it, file)
                && (file.fits(it) || file.outline.is_empty())
        });
        let named_length = |module: &ListedModule| -> usize {
            let folders = module.dir.ancestors().take_while(|it| *it != dir);
            let names = folders.map(|it| naming::plain(file_name(it)));
            names.filter(|name| stacks.contains(name)).map(|name| name.len()).sum()
        };
        let roots = candidates.max_set_by_key(|it| (file.count_in(it), named_length(it)));
        (!roots.is_empty()).then_some(Takers { roots, clue: Clue::Named })
    }

    /// The roots under `dir` that together declare most of the names in `file`.
    fn nearest(&self, file: &ListedFile, dir: &Path) -> Option<Takers<'a>> {
        let mut candidates = self.in_reach(file, dir);
        candidates.retain(|it| {
            may_take(it, file)
                && file.count_in(it) > 0
                && (is_near(it, file) || !is_coincidence(it, file))
        });

        let mut roots = candidates.iter().copied().max_set_by_key(|it| {
            let sets_required = file.outline.count_in(&it.outline.required) > 0;
            (file.count_in(it), it.outline.is_deployable, !it.has_own_files, sets_required)
        });
        let of_best = declared_by(&roots, file);
        let parents: FxHashSet<_> = roots.iter().map(|it| it.dir.parent()).collect();
        let needs_it = |module: &&ListedModule| {
            let (variables, required) = (&module.outline.variables, &module.outline.required);
            let takes_rest =
                file.outline.names.difference(&of_best).any(|it| variables.contains(it));
            let lacks_inputs = module.outline.is_deployable
                && 2 * file.outline.count_in(required) > required.len();
            parents.contains(&module.dir.parent())
                && !module.has_own_files
                && (takes_rest || lacks_inputs)
        };
        roots.extend(candidates.into_iter().filter(needs_it));
        let roots = roots.into_iter().unique_by(|it| &it.dir).collect_vec();

        let declared = declared_by(&roots, file);
        let count = file.outline.count_in(&declared);
        let is_for_another =
            || under(&self.modules, dir).iter().any(|it| file.count_in(it) > count);
        let fits = file.outline.fits(&declared) || roots.iter().any(|root| file.fits(root));
        (fits && !is_for_another()).then_some(Takers { roots, clue: Clue::Nearest })
    }

    /// The open modules under `dir` that `file` can be for, sorted. A sample's file sets names that
    /// many modules have, so those alone tie it to none far away.
    fn in_reach(&self, file: &ListedFile, dir: &Path) -> Vec<&'a ListedModule> {
        let Some(samples) = &file.samples else { return under(&self.open, dir).to_vec() };
        let near = [Some(file.folder()), file.folder().parent(), samples.parent()];
        let groups = near.iter().unique().filter_map(|parent| self.by_parent.get(parent));
        let modules = groups.flat_map(|modules| under(modules, dir)).copied();
        modules.sorted_by_key(|it| &it.dir).collect()
    }
}

impl Takers<'_> {
    /// Whether `file` may well be meant for only some of them, or for none.
    pub(super) fn is_guess(&self, file: &ListedFile) -> bool {
        match (self.clue, &self.roots[..]) {
            (Clue::Inside, _) | (Clue::Named, [_]) => false,
            (Clue::Nearest, [root]) => {
                !root.outline.is_deployable
                    || !file.outline.names.is_subset(&root.outline.variables)
            }
            _ => true,
        }
    }

    /// Why `root`, which is one of them, is taken to be planned with `file`.
    pub(super) fn explain(&self, file: &ListedFile, root: &ListedModule) -> String {
        let tie = match (self.clue, self.roots.len()) {
            (Clue::Inside, _) => "lies in or below this folder".to_owned(),
            (Clue::Named, _) => "has this root's name in its path".to_owned(),
            (Clue::Nearest, 1) => "fits no nearer root".to_owned(),
            (Clue::Nearest, count) => format!("seems to serve {count} roots"),
        };
        let (name, declared) = (file_name(&file.path), file.count_in(root));
        let all = file.outline.names.len().max(declared);
        format!("{name} {tie}, and the root declares its names: {declared} of {all}.")
    }
}

/// Whether `module` may take any file from outside its folder.
fn is_open(module: &ListedModule) -> bool {
    !module.is_library && !module.is_configured
}

fn may_take(module: &ListedModule, file: &ListedFile) -> bool {
    let is_for_other_environment =
        module.environment.zip(file.environment).is_some_and(|(one, other)| one != other);
    is_open(module)
        && !is_for_other_environment
        && module.samples.as_ref().is_none_or(|samples| file.path.starts_with(samples))
}

fn is_near(module: &ListedModule, file: &ListedFile) -> bool {
    let common =
        module.dir.iter().zip(file.folder()).take_while(|(one, other)| one == other).count();
    let (up, down) = (file.folder().iter().count() - common, module.dir.iter().count() - common);
    up == 0 || up + down <= MOST_STEPS_TO_NEAR_ROOT
}

/// Whether `file` has only a name or two of `module`, and leaves out more that are required.
fn is_coincidence(module: &ListedModule, file: &ListedFile) -> bool {
    let required = &module.outline.required;
    let (set, unset) = (file.count_in(module), required.len() - file.outline.count_in(required));
    set <= 2 && unset > set
}

/// Those of the sorted `modules` that are in or below `dir`.
fn under<'s, 'a>(modules: &'s [&'a ListedModule], dir: &Path) -> &'s [&'a ListedModule] {
    let from_dir = &modules[modules.partition_point(|it| *it.dir < *dir)..];
    &from_dir[..from_dir.partition_point(|it| it.dir.starts_with(dir))]
}

/// The names in `file` that any of `roots` declares.
fn declared_by(roots: &[&ListedModule], file: &ListedFile) -> Names {
    let declared =
        roots.iter().flat_map(|it| file.outline.names.intersection(&it.outline.variables));
    declared.cloned().collect()
}
