//! From the paths and inputs on the command line to the judgements that they ask for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs, mem};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use tfcond_analysis::{Analysis, CommandInput, Judgement, STACK_BYTES, Settings, System, paths};

use crate::disk::Disk;
use crate::progress::Progress;

pub(crate) struct Selection {
    pub(crate) settings: Settings,
    pub(crate) dirs: Vec<PathBuf>,
    pub(crate) files: Vec<PathBuf>,
}

impl Selection {
    /// Fails if a path or a var file cannot be read.
    pub(crate) fn new(given: &[PathBuf], inputs: &[CommandInput]) -> Result<Selection> {
        let working_dir = env::current_dir().context("cannot find the working directory")?;
        let cannot_read = |path: &Path| format!("cannot read {}", path.display());
        let (mut dirs, mut files) = (Vec::new(), Vec::new());
        for path in given {
            let absolute = paths::join(&working_dir, path);
            if fs::metadata(&absolute).with_context(|| cannot_read(path))?.is_dir() {
                fs::read_dir(&absolute).with_context(|| cannot_read(path))?;
                dirs.push(absolute);
            } else {
                files.push(absolute);
            }
        }
        let mut inputs = inputs.to_vec();
        for input in &mut inputs {
            let CommandInput::File(path) = input else { continue };
            let absolute = paths::join(&working_dir, &path);
            Disk.read(&absolute).with_context(|| cannot_read(path))?;
            *path = absolute;
        }
        let folders = [&working_dir].into_iter().chain(&dirs).unique().cloned().collect();
        let settings = Settings { folders, working_dir, inputs, ..Settings::default() };
        Ok(Selection { settings, dirs, files })
    }

    pub(crate) fn analysis(&self) -> Analysis {
        Analysis::new(Arc::new(Disk), self.settings.clone())
    }

    /// Reads the disk afresh. Fails if there is nothing to judge.
    pub(crate) fn judge(&self) -> Result<Vec<Arc<Judgement>>> {
        let analysis = self.analysis();
        let named = self.named_roots(&analysis);
        // Only judging a root tells whether it reads one of the files. Inputs are meant for the
        // named roots alone.
        let mut candidates = named.clone();
        // A folder with no module, such as `envs`, stands for its files.
        let bare_dirs = self.dirs.iter().filter(|dir| !named.iter().any(|it| it.starts_with(dir)));
        let files =
            bare_dirs.flat_map(|dir| Disk.walk(dir)).chain(self.files.clone()).collect_vec();
        if !files.is_empty() && self.settings.inputs.is_empty() {
            candidates.extend(analysis.roots_under(&self.settings.working_dir));
            candidates.extend(files.iter().filter_map(|file| analysis.root_of(file)));
        }
        let is_wanted =
            |it: &Judgement| named.contains(&it.root) || files.iter().any(|file| it.reads(file));
        let judgements = judge_all(&analysis, candidates, is_wanted)?;
        // The process is about to end, which frees memory faster than we could.
        mem::forget(analysis);

        let given = self.dirs.iter().chain(&self.files).map(|path| self.relative(path));
        ensure!(
            !judgements.is_empty(),
            "nothing to check: no Terraform module is in or reads `{}`",
            given.format("`, `")
        );
        Ok(judgements)
    }

    pub(crate) fn relative(&self, path: &Path) -> String {
        paths::relative(path, &self.settings.working_dir)
    }

    /// A scenario that is named by its file answers to any path to that file.
    pub(crate) fn scenario_name(&self, given: &str) -> String {
        let (path, run) = given.split_at(given.find("::").unwrap_or(given.len()));
        let file = paths::join(&self.settings.working_dir, path);
        if file.is_file() { self.relative(&file) + run } else { given.to_owned() }
    }

    fn named_roots(&self, analysis: &Analysis) -> BTreeSet<PathBuf> {
        let in_dir = |dir: &PathBuf| {
            let roots = analysis.roots_under(dir);
            let takes_inputs = !self.settings.inputs.is_empty() && roots.contains(dir);
            if takes_inputs { vec![dir.clone()] } else { roots }
        };
        let of_files = self.files.iter().filter_map(|file| analysis.root_of(file));
        self.dirs.iter().flat_map(in_dir).chain(of_files).collect()
    }
}

/// Keeps and probes the judgements that are wanted.
fn judge_all(
    analysis: &Analysis,
    roots: BTreeSet<PathBuf>,
    is_wanted: impl Fn(&Judgement) -> bool + Sync,
) -> Result<Vec<Arc<Judgement>>> {
    let progress = Progress::new(roots.len());
    let judge = |root: &PathBuf| {
        let judgement = Some(analysis.judge(root)).filter(|it| is_wanted(it));
        if let Some(judgement) = &judgement {
            analysis.probe(judgement, &|| false);
        }
        progress.advance();
        judgement
    };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    Ok(pool
        .install(|| Vec::from_iter(roots).par_iter().with_max_len(1).filter_map(judge).collect()))
}
