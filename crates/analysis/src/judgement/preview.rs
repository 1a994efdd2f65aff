//! What to show in a file that is being typed in, before its tests and callers are judged again.
//!
//! Those can take a hundred times as long as the module by itself. Until they are done, what they
//! last said of the file stays where it was, so that nothing flickers.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{Code, Diagnostic, Role, Severity, SourceFile, Within};
use tfcond_syntax::{TextChange, TextRange};

use super::{Judgement, Runs};
use crate::Analysis;
use crate::findings::merge;

/// A diagnostic in a file, in just enough detail to tell it from the others.
pub type Mark = (TextRange, Code, Severity);

impl Analysis {
    /// The diagnostics of `file` by the plans of its `root`, with the rest of those `shown` so far.
    ///
    /// `None` where that would tell nothing new and may be out of date, or is no quicker.
    pub fn preview(
        &self,
        root: &Path,
        file: &Path,
        shown: &[Diagnostic],
        is_cancelled: &AtomicBool,
    ) -> Option<Vec<Diagnostic>> {
        let source = self.source(file).filter(|it| it.role != Role::Test)?;
        let earlier = self.judgements.lock().get(root).cloned()?;
        let mut own = self.judge_plans(&earlier, is_cancelled)?.of_plans_in(file);
        let (before, now) = (marks(&moved(&earlier.of_plans_in(file), &source)), marks(&own));

        let mut others = moved(shown, &source);
        others.retain(|it| !before.contains(&mark(it)) && !now.contains(&mark(it)));
        if before == now && !others.is_empty() {
            return None;
        }
        own.extend(others);
        own.sort_by_key(|it| (it.location.range.start(), it.location.range.end(), it.code));
        Some(own)
    }

    fn judge_plans(
        &self,
        earlier: &Judgement,
        is_cancelled: &AtomicBool,
    ) -> Option<Arc<Judgement>> {
        if earlier.runs.is_empty() {
            return self.judge_until(&earlier.root, is_cancelled);
        }
        let reader = self.snapshot.reader();
        // Loading the runs evaluates them. The earlier ones tell as well which failures are expected.
        let load = || {
            self.load_with(&reader, &earlier.root, |mut root| {
                let runs = earlier.loaded.scenarios.iter().filter(|it| it.run().is_some());
                root.scenarios.extend(runs.cloned());
                root
            })
        };
        let judgement =
            Judgement::new(&reader, &self.settings, load, Some(earlier), Runs::None, is_cancelled);
        (!is_cancelled.load(Ordering::Relaxed)).then(|| Arc::new(judgement))
    }
}

impl Judgement {
    fn of_plans_in(&self, file: &Path) -> Vec<Diagnostic> {
        let sightings = self.sightings().filter(|it| {
            *it.diagnostic.location.file.path == *file
                && it.diagnostic.silenced_by.is_none()
                && !it.occurrence().is_some_and(|it| matches!(it.within, Within::Run(..)))
        });
        merge(sightings, &Arc::clone)
    }
}

/// The diagnostics at their places in a later version of their file, apart from those whose text
/// is partly gone.
fn moved(diagnostics: &[Diagnostic], source: &Arc<SourceFile>) -> Vec<Diagnostic> {
    let mut changes = FxHashMap::default();
    let move_one = |diagnostic: &Diagnostic| {
        let old = &diagnostic.location.file;
        let change = changes
            .entry(Arc::as_ptr(old))
            .or_insert_with(|| TextChange::between(&old.text, &source.text));
        let location = source.locate(change.moved(diagnostic.location.range)?);
        // A fix would edit the earlier text.
        Some(Diagnostic { location, fixes: Vec::new(), ..diagnostic.clone() })
    };
    diagnostics.iter().filter_map(move_one).collect()
}

fn marks(diagnostics: &[Diagnostic]) -> FxHashSet<Mark> {
    diagnostics.iter().map(mark).collect()
}

pub fn mark(diagnostic: &Diagnostic) -> Mark {
    (diagnostic.location.range, diagnostic.code, diagnostic.severity)
}
