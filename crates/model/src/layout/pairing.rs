//! Pairs the var files of a repository with its roots, once for them all.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::{Inventory, ListedFile, ListedModule};
use super::layering::{self, ByFolder, Namesakes};
use super::naming;
use super::outline::{Names, VarFileOutline};
use super::takers::{Clue, Search, Takers};
use crate::Reader;
use crate::paths::{file_name, real};
use crate::role::is_automatic;
use crate::wording::enumerate;

#[derive(Default)]
pub(super) struct Pairings {
    pub(super) by_folder: FxHashMap<PathBuf, Arc<FolderInputs>>,
    /// The roots that each var file is passed to.
    pub(super) roots: FxHashMap<PathBuf, BTreeSet<PathBuf>>,
}

/// What pairing has to say to one folder.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct FolderInputs {
    pub(crate) deployments: Vec<Deployment>,
    /// The var files in or below it that no root takes.
    pub(crate) strays: Vec<Stray>,
    /// Those of its var files that other roots take too.
    pub(crate) shared: BTreeMap<PathBuf, Arc<Audience>>,
}

/// Var files that are passed to a root together.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Deployment {
    /// The weakest first.
    pub(crate) beneath: Vec<PathBuf>,
    /// The last one passed, which the deployment is named for.
    pub(crate) file: PathBuf,
    pub(crate) is_guess: bool,
    pub(crate) evidence: Vec<String>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Stray {
    pub(crate) path: PathBuf,
    /// It sets something, is committed, and is of no other use that we can see.
    pub(crate) is_unused: bool,
}

/// The roots that one var file serves.
#[derive(PartialEq, Eq)]
pub(crate) struct Audience {
    pub(crate) roots: Vec<PathBuf>,
    /// The names in the file that none of them declares.
    pub(crate) undeclared: Names,
}

struct Pairer<'a> {
    inventory: &'a Inventory,
    search: Search<'a>,
    /// `common.tfvars` and its kin.
    shared: ByFolder<'a>,
    namesakes: Namesakes<'a>,
    pairings: Pairings,
}

impl Pairings {
    pub(super) fn new(reader: &Reader, top: &Path, inventory: &Inventory) -> Pairings {
        let inputs = inventory.files.iter().filter(|it| !it.is_for_backend);
        let (shared, others): (Vec<_>, Vec<_>) = inputs.partition(|it| naming::is_shared(&it.path));
        let mut pairer = Pairer {
            inventory,
            search: Search::new(top, inventory),
            shared: ByFolder::new(shared.iter().copied()),
            namesakes: Namesakes::new(&others),
            pairings: Pairings::default(),
        };
        inventory.given.iter().for_each(|(root, file)| pairer.note_use(root, file));
        pairer.pair(&others);
        pairer.pair_shared(&shared);
        pairer.add_strays();
        pairer.add_audiences(reader);

        let mut pairings = pairer.pairings;
        for inputs in pairings.by_folder.values_mut() {
            Arc::make_mut(inputs).deployments.sort_by(|one, other| one.file.cmp(&other.file));
        }
        pairings
    }
}

impl<'a> Pairer<'a> {
    fn pair(&mut self, files: &[&'a ListedFile]) {
        let taken = files.iter().filter_map(|&it| Some((it, self.takers(it)?))).collect_vec();
        let mut by_root: BTreeMap<&Path, (&ListedModule, Vec<_>)> = BTreeMap::new();
        for (file, takers) in &taken {
            for &root in &takers.roots {
                by_root.entry(&root.dir).or_insert((root, Vec::new())).1.push((*file, takers));
            }
        }
        by_root.values().for_each(|(root, files)| self.deploy_all(root, files));
    }

    fn deploy_all(&mut self, root: &ListedModule, files: &[(&ListedFile, &Takers)]) {
        let by_folder = ByFolder::new(files.iter().map(|(file, _)| *file));
        let complements =
            files.iter().map(|it| layering::complements(&by_folder, it.0)).collect_vec();
        let parts: FxHashSet<_> = complements.iter().flatten().map(|it| &it.path).collect();

        for (&(file, takers), complements) in files.iter().zip(&complements) {
            let mut deployment = self.deployment(root, file, takers);
            let companions = layering::undisputed(complements);
            if !companions.is_empty() {
                deployment.beneath.extend(companions.iter().map(|it| it.path.clone()));
                let evidence =
                    format!("The rest of its inputs seem to be in {}.", names(&companions));
                deployment.evidence.push(evidence);
            }
            let may_be_a_part = !complements.is_empty()
                || parts.contains(&file.path)
                || files.iter().any(|(other, _)| layering::are_on_different_axes(file, other));
            if may_be_a_part && companions.is_empty() {
                deployment.evidence.push("Files near it set other variables.".to_owned());
            }
            deployment.is_guess |= may_be_a_part;
            self.add(root, deployment);
        }
    }

    /// A shared file stands by itself for the roots that have nothing to put over it.
    fn pair_shared(&mut self, files: &[&'a ListedFile]) {
        let served: FxHashSet<_> = self.pairings.by_folder.keys().cloned().collect();
        // The deeper ones go over the others.
        for file in files.iter().sorted_by_key(|it| Reverse(it.path.iter().count())) {
            let Some(takers) = self.takers(file) else { continue };
            let users = self.pairings.roots.get(&file.path).cloned().unwrap_or_default();
            for root in takers.roots.iter().filter(|root| !users.contains(&root.dir)) {
                if users.is_empty() || !served.contains(&root.dir) {
                    self.add(root, self.deployment(root, file, &takers));
                }
            }
        }
    }

    fn takers(&self, file: &ListedFile) -> Option<Takers<'a>> {
        if file.is_configured {
            return None;
        }
        // The links to a file say where it is meant to go.
        self.search.takers(file).filter(|it| it.clue == Clue::Inside || !file.is_link_target)
    }

    /// `file` over the shared files that go under it.
    fn deployment(&self, root: &ListedModule, file: &ListedFile, takers: &Takers) -> Deployment {
        let mut bases = layering::bases(&self.shared, file, root);
        bases.retain(|base| {
            let home = base.home.map(|index| &self.inventory.modules[index]);
            home.is_none_or(|home| home.dir == root.dir || !base.fits(home))
        });
        let mut evidence = vec![takers.explain(file, root)];
        if !bases.is_empty() {
            evidence.push(format!("It goes over {}, named for what is shared.", names(&bases)));
        }
        let namesake = self.namesakes.above(file, root);
        if let Some(namesake) = namesake {
            let dir = file_name(namesake.folder());
            evidence.push(format!("It goes over the file of the same name in {dir}."));
        }
        let may_replace = bases.iter().any(|base| layering::replaces(file, base));
        bases.extend(namesake);
        Deployment {
            beneath: bases.iter().map(|it| it.path.clone()).collect(),
            file: file.path.clone(),
            is_guess: takers.is_guess(file) || may_replace || namesake.is_some(),
            evidence,
        }
    }

    fn add(&mut self, root: &ListedModule, deployment: Deployment) {
        let files = deployment.beneath.iter().chain([&deployment.file]);
        files.for_each(|file| self.note_use(&root.dir, file));
        self.inputs_of(&root.dir).deployments.push(deployment);
    }

    fn note_use(&mut self, root: &Path, file: &Path) {
        self.pairings.roots.entry(file.to_owned()).or_default().insert(root.to_owned());
    }

    fn add_strays(&mut self) {
        for file in &self.inventory.files {
            if self.pairings.roots.contains_key(&file.path) {
                continue;
            }
            let has_other_use = file.is_for_backend || file.is_link_target;
            let is_unused = !has_other_use && !file.is_ignored && !file.outline.is_empty();
            let dir = match file.home {
                Some(home) => &self.inventory.modules[home].dir,
                None if is_unused => file.folder(),
                None => continue,
            };
            self.inputs_of(dir).strays.push(Stray { path: file.path.clone(), is_unused });
        }
    }

    fn add_audiences(&mut self, reader: &Reader) {
        let roots = mem::take(&mut self.pairings.roots);
        for names in roots.iter().into_group_map_by(|(path, _)| real(reader, path)).into_values() {
            let mut users = Vec::new();
            for (path, roots) in names {
                users.extend(roots.iter().map(|root| (root.as_path(), path)));
            }
            let roots =
                users.iter().map(|(root, _)| root.to_path_buf()).sorted().dedup().collect_vec();
            let file = users[0].1;
            // Terraform would load it in a folder that holds only a backend, if it were run there.
            if let Some(dir) = file.parent()
                && is_automatic(file_name(file))
                && reader.is_module(dir)
                && self.inventory.module_in(dir).is_none()
            {
                users.push((dir, file));
            }
            if users.len() == 1 {
                continue;
            }
            let mut undeclared = VarFileOutline::read(reader, file).names.clone();
            for index in roots.iter().filter_map(|root| self.inventory.module_in(root)) {
                undeclared
                    .retain(|it| !self.inventory.modules[index].outline.variables.contains(it));
            }
            let audience = Arc::new(Audience { roots, undeclared });
            for (root, path) in users {
                self.inputs_of(root).shared.insert(path.clone(), audience.clone());
            }
        }
        self.pairings.roots = roots;
    }

    fn inputs_of(&mut self, dir: &Path) -> &mut FolderInputs {
        Arc::make_mut(self.pairings.by_folder.entry(dir.to_owned()).or_default())
    }
}

fn names(files: &[&ListedFile]) -> String {
    enumerate(&files.iter().map(|it| file_name(&it.path)).unique().collect_vec(), 4)
}
