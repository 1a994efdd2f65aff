//! What people see, as plain data: diagnostics, explanations and hovers. Knows no protocol.
//!
//! An [`Analysis`] is one snapshot of the workspace. Everything else is a question put to it.

mod completion;
mod console;
mod coverage;
mod definition;
mod descent;
mod excerpt;
mod explain;
mod findings;
mod fixes;
#[cfg(test)]
mod fixture;
mod gap;
mod hover;
mod inlay_hints;
mod judgement;
mod landmarks;
mod markdown;
mod navigation;
mod policy;
mod position;
mod probe;
mod requests;
mod runs;
mod settings;
mod signature;
mod standing;
mod test_file;
#[cfg(test)]
mod tests;
mod typing;
mod values;
mod wording;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tfcond_model::secrets::SharedSecrets;
pub use tfcond_model::{
    Caveat, Changes, Code, CommandInput, Diagnostic, Dialect, DirEntry, Edit, Fix, Location,
    MAX_FILE_BYTES, MemorySystem, ModuleCache, Package, Related, Role, RuleKind, SETTINGS_FILE,
    STACK_BYTES, Scenario, ScenarioKind, Severity, Silencer, SourceFile, Status, System, Walk,
    Within, paths, pool,
};
use tfcond_model::{ProviderRequirement, Reader, Root, Snapshot};
pub use tfcond_probe::TestFile;
pub use tfcond_syntax::{TextRange, TextSize};
pub use tfcond_value::{Cause, Value};

pub use crate::completion::{Completion, CompletionKind, Completions};
pub use crate::console::Console;
pub use crate::coverage::{Coverage, RuleCoverage};
pub use crate::excerpt::{Excerpt, Excerpts};
pub use crate::findings::{Sighting, merge};
pub use crate::fixes::silencing_fix;
pub use crate::gap::Gap;
pub use crate::hover::Hover;
pub use crate::inlay_hints::InlayHint;
pub use crate::judgement::{
    Judgement, Mark, RuleResult, RunResult, ScenarioSummary, diagnostics, mark,
};
pub use crate::landmarks::{Landmarks, RuleLandmark};
pub use crate::navigation::ReadingRule;
pub use crate::policy::in_editor;
pub use crate::runs::{Doubt, RunOutcome, Suite, TestedFile, TestedRun};
pub use crate::settings::{Extent, ScenarioFocus, Settings};
pub use crate::signature::SignatureHelp;
pub use crate::standing::ModuleStanding;
pub use crate::values::ReferencedValue;

pub struct Analysis {
    snapshot: Snapshot,
    settings: Arc<Settings>,
    /// The latest of each root. An outdated one still tells which files its root reads.
    judgements: Arc<Mutex<FxHashMap<PathBuf, Arc<Judgement>>>>,
    secrets: Arc<SharedSecrets>,
}

impl Analysis {
    pub fn new(system: Arc<dyn System>, settings: Settings) -> Analysis {
        Analysis {
            snapshot: Snapshot::new(system, settings.folders.as_slice().into()),
            settings: Arc::new(settings),
            judgements: Arc::default(),
            secrets: Arc::default(),
        }
    }

    /// The next snapshot, which reuses every result that read nothing changed.
    pub fn after(&self, system: Arc<dyn System>, changes: &Changes) -> Analysis {
        if changes.rearranged {
            self.judgements.lock().retain(|root, it| {
                system
                    .list(it.loaded.working_folder.as_ref().map_or(root, |it| &it.own_dir))
                    .is_ok()
            });
        }
        Analysis {
            snapshot: self.snapshot.after(system, changes),
            settings: self.settings.clone(),
            judgements: self.judgements.clone(),
            secrets: self.secrets.clone(),
        }
    }

    /// The folders under `dir` that hold a module or a Terragrunt unit, sorted.
    pub fn roots_under(&self, dir: &Path) -> Vec<PathBuf> {
        tfcond_terragrunt::roots_under(&self.snapshot.reader(), dir)
    }

    /// The roots that take `file` as a var file.
    pub fn roots_taking(&self, file: &Path) -> Vec<PathBuf> {
        self.snapshot.reader().roots_taking(file)
    }

    /// Whether `dir` holds any configuration file, or is a Terragrunt unit.
    pub fn is_module(&self, dir: &Path) -> bool {
        let reader = self.snapshot.reader();
        reader.is_module(dir) || tfcond_terragrunt::unit_in(&reader, dir, &Arc::default()).is_some()
    }

    /// The pattern in `tfcond.toml` that excludes `path`.
    pub fn exclusion(&self, path: &Path) -> Option<Location> {
        self.snapshot.reader().project(path).exclusion(path).cloned()
    }

    /// The folder of the nearest module around `file`.
    pub fn root_of(&self, file: &Path) -> Option<PathBuf> {
        let reader = self.snapshot.reader();
        tfcond_terragrunt::root_of(&reader, file).or_else(|| reader.root_of(file))
    }

    /// The program that the module in `root` is meant for, and what it needs from the module cache.
    pub fn remote_packages(&self, root: &Path) -> (Dialect, Vec<Package>) {
        let reader = self.snapshot.reader();
        let root = self.load(&reader, root);
        (root.release.dialect, root.packages(&reader))
    }

    /// The program that the module in `root` is meant for, and the providers that it requires.
    pub fn required_providers(&self, root: &Path) -> (Dialect, Vec<ProviderRequirement>) {
        let root = self.load(&self.snapshot.reader(), root);
        (root.release.dialect, root.providers.requirements().cloned().collect())
    }

    /// Adds the faults in the root module's own rules to the diagnostics of `judgement`. If it is
    /// interrupted, it adds nothing, but the next call need not start over.
    pub fn probe(&self, judgement: &Judgement, is_interrupted: &(dyn Fn() -> bool + Sync)) {
        if judgement.awaits_probe() {
            judgement.probe.settle(&judgement.loaded, is_interrupted);
        }
    }

    /// False once the settings or something that `judgement` read have changed, or another root has
    /// told of a secret that it may show.
    pub fn is_current(&self, judgement: &Judgement) -> bool {
        Arc::ptr_eq(&self.settings, &judgement.settings)
            && self.snapshot.confirms(&judgement.reads)
            && self.secrets.is_known_to(&judgement.loaded)
    }

    /// The root around `file`, then those that read it when they were last judged: first
    /// those in which one of its rules failed.
    pub fn roots_reading(&self, file: &Path) -> Vec<PathBuf> {
        self.first_roots_reading(file, usize::MAX)
    }

    fn first_roots_reading(&self, file: &Path, most: usize) -> Vec<PathBuf> {
        let own = self.root_of(file);
        let judgements = self.judgements.lock();
        let mut others = BTreeSet::new();
        for judgement in judgements.values().filter(|it| Some(&it.root) != own.as_ref()) {
            let rank = (!judgement.has_failure_in(file), judgement.root.as_os_str());
            // Thousands may read the file, and asking each is what takes time.
            let would_be_kept = others.len() < most || Some(&rank) < others.last();
            if would_be_kept && judgement.reads(file) {
                others.insert(rank);
            }
            if others.len() > most {
                others.pop_last();
            }
        }
        let others = others.into_iter().map(|(_, root)| root.into());
        own.into_iter().chain(others).take(most).collect()
    }

    fn root(&self, reader: &Reader, dir: &Path) -> Arc<Root> {
        self.judged_root(dir).unwrap_or_else(|| Arc::new(self.load(reader, dir)))
    }

    /// As it was loaded for its last judgement, if that is current.
    fn judged_root(&self, dir: &Path) -> Option<Arc<Root>> {
        let judgement = self.judgements.lock().get(dir).cloned()?;
        self.is_current(&judgement).then(|| judgement.loaded.clone())
    }

    fn load(&self, reader: &Reader, dir: &Path) -> Root {
        self.load_with(reader, dir, |root| root.with_test_runs(reader, &self.settings.working_dir))
    }

    fn load_with(&self, reader: &Reader, dir: &Path, add_runs: impl FnOnce(Root) -> Root) -> Root {
        let Settings { inputs, working_dir, extent, .. } = &*self.settings;
        let root = match extent {
            Extent::Everything => tfcond_terragrunt::load_root(reader, dir, inputs, working_dir),
            Extent::Tests(_) => Root::load_for_tests(reader, dir, inputs, working_dir),
        };
        let mut root = add_runs(root);
        self.secrets.exchange(reader, &mut root);
        root
    }
}
