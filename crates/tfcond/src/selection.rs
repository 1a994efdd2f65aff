//! From the paths and inputs on the command line to the judgements that they ask for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, mem};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use tfcond_analysis::paths::{self, Links, WriteBounds};
use tfcond_analysis::{Analysis, CommandInput, Judgement, ModuleCache, Settings, System, pool};

use crate::disk::Disk;
use crate::progress::Progress;

pub(crate) struct Selection {
    pub(crate) settings: Settings,
    /// With their links resolved, since that is where Terraform's `..` starts from.
    pub(crate) dirs: Vec<PathBuf>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) bounds: WriteBounds,
    pub(crate) disk: Arc<Disk>,
    pub(crate) links: Arc<Links>,
}

impl Selection {
    /// Fails if a path or a var file cannot be read.
    pub(crate) fn new(given: &[PathBuf], inputs: &[CommandInput]) -> Result<Selection> {
        let working_dir = env::current_dir()
            .and_then(|dir| Disk::default().canonicalize(&dir))
            .context("cannot find the working directory")?;
        let links = Arc::new(Links::default());
        let disk = Arc::new(Disk { links: Some(links.clone()) });
        let cannot_read = |path: &Path| format!("cannot read {}", path.display());
        let (mut dirs, mut files, mut chosen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for path in given {
            let absolute = locate(&working_dir, path);
            if !absolute.exists() && is_unit_of_stack(&disk, &working_dir, &absolute) {
                dirs.push(absolute);
            } else if fs::metadata(&absolute).with_context(|| cannot_read(path))?.is_dir() {
                fs::read_dir(&absolute).with_context(|| cannot_read(path))?;
                dirs.push(paths::real(&*disk, &absolute));
                chosen.insert(absolute);
            } else {
                chosen.extend(absolute.parent().map(Path::to_owned));
                files.push(absolute);
            }
        }
        let mut inputs = inputs.to_vec();
        for input in &mut inputs {
            let CommandInput::File(path) = input else { continue };
            let absolute = locate(&working_dir, path);
            ensure!(
                absolute.exists() || path.is_absolute(),
                "{}: there is no such file. The path starts from the current folder, not from \
                the module",
                cannot_read(path)
            );
            disk.read(&absolute).with_context(|| cannot_read(path))?;
            *path = absolute;
        }
        let bounds = WriteBounds::around(&*disk, chosen.iter().map(PathBuf::as_path));
        let folders = [&working_dir].into_iter().chain(&dirs).unique().cloned().collect();
        let settings = Settings { folders, working_dir, inputs, ..Settings::default() };
        Ok(Selection { settings, dirs, files, bounds, disk, links })
    }

    pub(crate) fn analysis(&self) -> Analysis {
        Analysis::new(self.disk.clone(), self.settings.clone())
    }

    /// Fails if there is none.
    pub(crate) fn roots(&self, analysis: &Analysis) -> Result<BTreeSet<PathBuf>> {
        let mut roots = self.named_roots(analysis);
        // Inputs are meant for the named roots alone.
        if self.settings.inputs.is_empty() {
            roots.extend(self.users_of_files(analysis, &roots));
        } else {
            roots.retain(|root| analysis.is_module(root) || fs::read_dir(root).is_err());
        }
        if roots.is_empty() {
            let exclusions = self.exclusions(analysis);
            ensure!(exclusions.is_empty(), "nothing to check: {}", exclusions.join("; "));
        }
        let given = self.dirs.iter().chain(&self.files).map(|path| self.relative(path));
        ensure!(
            !roots.is_empty(),
            "nothing to check: no Terraform module is in or reads `{}`",
            given.format("`, `")
        );
        Ok(roots)
    }

    /// A clause for each given path that `tfcond.toml` excludes.
    pub(crate) fn exclusions(&self, analysis: &Analysis) -> Vec<String> {
        let describe = |path: &PathBuf| {
            let pattern = analysis.exclusion(path)?;
            let place = format!("{}:{}", self.relative(&pattern.file.path), pattern.line());
            Some(format!("`{}` is excluded by {} at {place}", self.relative(path), pattern.text()))
        };
        self.dirs.iter().chain(&self.files).filter_map(describe).collect()
    }

    /// Reads the disk afresh. Fails if there is nothing to judge.
    pub(crate) fn judge(&self) -> Result<Vec<Arc<Judgement>>> {
        let analysis = self.analysis();
        let judgements = judge_roots(&analysis, self.roots(&analysis)?);
        // The process is about to end, which frees memory faster than we could.
        mem::forget(analysis);
        Ok(judgements)
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        paths::relative(path, &self.settings.working_dir)
    }

    /// The path for people, to whom the way to their cache folder is of no use.
    pub(crate) fn label(&self, path: &Path) -> String {
        let packages = ModuleCache::find(&*self.disk).map(|cache| cache.packages_dir());
        match packages {
            Some(dir) if path.starts_with(&dir) => {
                format!("[cache]/{}", paths::relative(path, &dir))
            }
            _ => self.relative(path),
        }
    }

    /// A scenario that is named by its file answers to any path to that file.
    pub(crate) fn scenario_name(&self, given: &str) -> String {
        let (path, run) = given.split_at(given.find("::").unwrap_or(given.len()));
        let file = locate(&self.settings.working_dir, Path::new(path));
        if !file.is_file() {
            return given.to_owned();
        }
        let root = self.analysis().root_of(&file);
        let in_real_root = root.and_then(|it| paths::moved(&file, &it, &self.real(&it)));
        self.relative(&in_real_root.unwrap_or(file)) + run
    }

    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        paths::real(&*self.disk, path)
    }

    fn named_roots(&self, analysis: &Analysis) -> BTreeSet<PathBuf> {
        let in_dir = |dir: &PathBuf| {
            let roots = analysis.roots_under(dir);
            let takes_inputs =
                !self.settings.inputs.is_empty() && roots.contains(dir) && analysis.is_module(dir);
            if takes_inputs { vec![dir.clone()] } else { roots }
        };
        let of_files = self.files.iter().filter_map(|file| self.root_of(analysis, file));
        self.dirs.iter().flat_map(in_dir).chain(of_files).collect()
    }

    /// The roots that take a var file among the given paths, or that read a given file.
    fn users_of_files(&self, analysis: &Analysis, named: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
        let takers = |file: &PathBuf| analysis.roots_taking(file);
        let (mut users, mut files) = (Vec::new(), self.files.clone());
        users.extend(self.files.iter().flat_map(takers));
        for dir in &self.dirs {
            let inside = self.disk.walk(dir).files;
            users.extend(inside.iter().flat_map(takers));
            // A folder with no module, such as `envs`, stands for its files.
            if !named.iter().any(|root| root.starts_with(dir) && analysis.is_module(root)) {
                files.extend(inside);
            }
        }
        if !files.is_empty() {
            users.extend(self.readers(analysis, &files));
        }
        users.iter().unique().map(|root| self.real(root)).collect()
    }

    fn root_of(&self, analysis: &Analysis, file: &Path) -> Option<PathBuf> {
        Some(self.real(&analysis.root_of(file)?))
    }

    /// The roots that read any of `files`, by any name. Only judging a root tells what it reads.
    fn readers(&self, analysis: &Analysis, files: &[PathBuf]) -> Vec<PathBuf> {
        let working_dir = &self.settings.working_dir;
        let folders = files.iter().filter_map(|file| file.parent()).unique();
        let elsewhere = folders.map(|it| self.real(it)).filter(|it| !it.starts_with(working_dir));
        let searched = elsewhere.chain([working_dir.clone()]);
        let mut candidates: BTreeSet<_> =
            searched.flat_map(|it| analysis.roots_under(&it)).collect();
        candidates.extend(files.iter().filter_map(|file| self.root_of(analysis, file)));
        let judgements = for_each_root(candidates, |root| analysis.judge(root));

        let names = self.links.widen(&*self.disk, files);
        let names = names.iter().map(PathBuf::as_path).collect();
        // A folder that cannot be read may hold readers, and its judgement says so.
        let is_unreadable = |root: &Path| fs::read_dir(root).is_err();
        let readers =
            judgements.iter().filter(|it| it.reads_any(&names) || is_unreadable(&it.root));
        readers.map(|judgement| judgement.root.clone()).collect()
    }
}

/// The name that analysis has for a path on the command line.
fn locate(working_dir: &Path, given: &Path) -> PathBuf {
    paths::as_listed(&Disk::default(), &paths::join(working_dir, given))
}

/// Such a unit is named by a folder that is yet to be generated.
fn is_unit_of_stack(disk: &Arc<Disk>, working_dir: &Path, dir: &Path) -> bool {
    let settings = Settings { folders: vec![working_dir.to_owned()], ..Settings::default() };
    Analysis::new(disk.clone(), settings).is_module(dir)
}

pub(crate) fn judge_roots(analysis: &Analysis, roots: BTreeSet<PathBuf>) -> Vec<Arc<Judgement>> {
    let judge = |root: &Path| {
        let judgement = analysis.judge(root);
        analysis.probe(&judgement, &|| false);
        judgement
    };
    // A root may tell of a secret that those before it have shown, so each is asked for again.
    pool::map(&for_each_root(roots, judge), |it| judge(&it.root))
}

fn for_each_root<T: Send>(roots: BTreeSet<PathBuf>, work: impl Fn(&Path) -> T + Sync) -> Vec<T> {
    let progress = Progress::new(roots.len());
    let roots = Vec::from_iter(roots);
    pool::map(&roots, |root| {
        let result = work(root);
        progress.advance();
        result
    })
}
