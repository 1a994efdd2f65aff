//! What people see, as plain data: diagnostics, explanations and hovers. Knows no protocol.
//!
//! An [`Analysis`] is one snapshot of the workspace. Everything else is a question put to it.

mod completion;
mod console;
mod definition;
mod descent;
mod diagnostic;
mod excerpt;
mod explain;
mod findings;
mod fixes;
#[cfg(test)]
mod fixture;
mod hover;
mod inlay_hints;
mod judgement;
mod markdown;
mod position;
mod probe;
mod requests;
mod settings;
mod signature;
#[cfg(test)]
mod tests;
mod typing;
mod values;
mod wording;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tfcond_model::secrets::SharedSecrets;
pub use tfcond_model::{
    Changes, Code, CommandInput, Entry, Location, MAX_FILE_BYTES, MemorySystem, RuleKind,
    SETTINGS_FILE, STACK_BYTES, Severity, SourceFile, Status, System, paths,
};
use tfcond_model::{Memo, Reader, Root, Snapshot};
pub use tfcond_syntax::{TextRange, TextSize};
pub use tfcond_value::Value;

pub use crate::completion::{Completion, CompletionKind, Completions};
pub use crate::console::Console;
pub use crate::diagnostic::{Diagnostic, Edit, Fix, Related};
pub use crate::excerpt::{Excerpt, Excerpts};
pub use crate::findings::diagnostics;
pub use crate::hover::Hover;
pub use crate::inlay_hints::InlayHint;
pub use crate::judgement::{Judgement, RuleResult, RunResult, ScenarioSummary};
pub use crate::probe::{Gap, TestFile};
pub use crate::settings::Settings;
pub use crate::signature::SignatureHelp;
pub use crate::values::ReferencedValue;

pub struct Analysis {
    snapshot: Snapshot,
    settings: Arc<Settings>,
    judgements: Mutex<FxHashMap<Arc<Path>, Judged>>,
    examples: Arc<probe::Examples>,
    secrets: Arc<SharedSecrets>,
}

#[derive(Clone)]
struct Judged {
    judgement: Arc<Judgement>,
    /// An outdated judgement still tells which files its root reads.
    is_current: bool,
    /// Only the roots that the latest edit or a request since reached have one.
    memo: Option<Arc<Memo>>,
}

impl Analysis {
    pub fn new(system: Arc<dyn System>, settings: Settings) -> Analysis {
        let snapshot = Snapshot::new(system, settings.folders.as_slice().into());
        Analysis {
            snapshot,
            settings: Arc::new(settings),
            judgements: Mutex::default(),
            examples: Arc::default(),
            secrets: Arc::default(),
        }
    }

    /// The next snapshot, which keeps every result that read no changed file.
    pub fn after(&self, system: Arc<dyn System>, changes: &Changes) -> Analysis {
        let mut judgements = self.judgements.lock().clone();
        if changes.rearranged {
            judgements.retain(|_, judged| judged.is_current);
        }
        let reads_edited = Judgement::reading_any(&changes.edited);
        for judged in judgements.values_mut() {
            let is_edited = reads_edited(&judged.judgement);
            judged.is_current &= !(is_edited || changes.rearranged);
            if !changes.edited.is_empty() {
                judged.memo = is_edited.then(|| judged.memo.take().unwrap_or_default());
            }
        }
        let snapshot = self.snapshot.after(system, changes);
        Analysis {
            snapshot,
            settings: self.settings.clone(),
            judgements: Mutex::new(judgements),
            examples: self.examples.clone(),
            secrets: self.secrets.clone(),
        }
    }

    /// The folders under `dir` that hold a module, sorted.
    pub fn roots_under(&self, dir: &Path) -> Vec<PathBuf> {
        self.snapshot.roots_under(dir)
    }

    /// The folder of the nearest module around `file`.
    pub fn root_of(&self, file: &Path) -> Option<PathBuf> {
        self.snapshot.root_of(file)
    }

    /// Judges every scenario of the module in `root`. A root that is judged later may tell that a
    /// file which both read holds a secret; asking again then gives a judgement that withholds it.
    pub fn judge(&self, root: &Path) -> Arc<Judgement> {
        if let Some(judgement) = self.current(root) {
            return judgement;
        }
        let earlier = self.judgements.lock().get(root).cloned();
        let (earlier, memo) = earlier.map(|it| (it.judgement, it.memo)).unzip();
        let memo = memo.flatten();
        let reader = Reader::with_memo(&self.snapshot, memo.as_deref());
        let loaded = self.load(&reader, root);
        let judgement =
            Arc::new(Judgement::new(reader, &self.settings, loaded, earlier.as_deref()));
        if let Some(memo) = &memo {
            memo.sweep();
        }
        let judged = Judged { judgement: judgement.clone(), is_current: true, memo };
        self.judgements.lock().insert(root.into(), judged);
        judgement
    }

    /// False once another root has told of a secret that `judgement` may show.
    pub fn is_current(&self, judgement: &Judgement) -> bool {
        self.secrets.is_known_to(&judgement.loaded)
    }

    fn current(&self, root: &Path) -> Option<Arc<Judgement>> {
        self.judgements
            .lock()
            .get(root)
            .filter(|judged| judged.is_current && self.is_current(&judged.judgement))
            .map(|judged| judged.judgement.clone())
    }

    /// Gives a judged root a memo if it has none, since one request is seldom the last.
    fn memo(&self, root: &Path) -> Option<Arc<Memo>> {
        Some(self.judgements.lock().get_mut(root)?.memo.get_or_insert_default().clone())
    }

    fn root(&self, reader: &Reader, dir: &Path) -> Arc<Root> {
        self.current(dir).map_or_else(|| self.load(reader, dir), |it| it.loaded.clone())
    }

    fn load(&self, reader: &Reader, dir: &Path) -> Arc<Root> {
        let Settings { inputs, working_dir, .. } = &*self.settings;
        let mut root = Root::load(reader, dir, inputs, working_dir);
        self.secrets.exchange(reader, &mut root);
        Arc::new(root)
    }

    /// The root around `file`, then those that read it when they were last judged: first
    /// those in which one of its rules failed.
    pub fn roots_reading(&self, file: &Path) -> Vec<PathBuf> {
        let own = self.root_of(file);
        let judgements = self.judgements.lock();
        let readers =
            judgements.values().map(|judged| &judged.judgement).filter(|it| it.reads(file));
        let is_failure = |it: &RuleResult| it.status.is_bad() && *it.rule.file.path == *file;
        let others = readers.filter(|it| Some(&it.root) != own.as_ref());
        let mut others: Vec<(bool, PathBuf)> =
            others.map(|it| (!it.results.iter().any(is_failure), it.root.clone())).collect();
        others.sort_unstable();
        own.into_iter().chain(others.into_iter().map(|(_, root)| root)).collect()
    }
}
