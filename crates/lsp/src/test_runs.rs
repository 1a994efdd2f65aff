//! Test runs and their coverage, for an editor that lists tests. The protocol has nothing for that.
//!
//! A client that asks for it is told which roots' tests have changed, and requests what it shows.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tfcond_analysis::{Diagnostic, Judgement, RunOutcome, TestedRun};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::{Location, Range, Url};

use crate::snapshot::Snapshot;
use crate::to_protocol::Converter;

/// The experimental capability by which a client asks for [`TestsChanged`].
pub(crate) const CAPABILITY: &str = "testExplorer";

#[derive(Serialize, Deserialize)]
pub(crate) struct TestsChanged {
    roots: Vec<Url>,
}

impl Notification for TestsChanged {
    type Params = TestsChanged;
    const METHOD: &'static str = "tfcond/testsChanged";
}

/// The roots that have tests, each with its judgement when the worker last looked.
#[derive(Default)]
pub(crate) struct TestedRoots {
    is_watched: AtomicBool,
    judgements: Mutex<BTreeMap<Url, Arc<Judgement>>>,
}

impl TestedRoots {
    pub(crate) fn watch(&self) {
        self.is_watched.store(true, Ordering::Relaxed);
    }

    /// The roots that are new, gone or judged afresh since the last call.
    pub(crate) fn update(
        &self,
        snapshot: &Snapshot,
        judgements: &[Arc<Judgement>],
    ) -> Option<TestsChanged> {
        if !self.is_watched.load(Ordering::Relaxed) {
            return None;
        }
        let tested = judgements.iter().filter(|it| it.has_tests());
        let latest: BTreeMap<_, _> =
            tested.filter_map(|it| Some((snapshot.uri(&it.root)?, it.clone()))).collect();
        let mut known = self.judgements.lock();
        let is_news = |(root, judgement): &(&Url, &Arc<Judgement>)| {
            known.get(root).is_none_or(|earlier| !Arc::ptr_eq(earlier, judgement))
        };
        let changed = latest.iter().filter(is_news).map(|(root, _)| root);
        let gone = known.keys().filter(|root| !latest.contains_key(root));
        let roots: Vec<Url> = changed.chain(gone).cloned().collect();
        *known = latest;
        if roots.is_empty() { None } else { Some(TestsChanged { roots }) }
    }

    /// As of `snapshot`, which the worker may have yet to get to.
    fn judge(&self, snapshot: &Snapshot, root: &Url) -> Option<Arc<Judgement>> {
        let dir = self.judgements.lock().get(root)?.root.clone();
        Some(snapshot.analysis.judge(&dir))
    }
}

#[derive(Deserialize)]
pub(crate) struct TestsParams {
    root: Url,
}

#[derive(Serialize)]
pub(crate) struct TestFileItem {
    uri: Url,
    runs: Vec<RunItem>,
    /// Those that keep its runs from starting.
    errors: Vec<Message>,
}

#[derive(Serialize)]
struct RunItem {
    name: String,
    range: Range,
    status: &'static str,
    gist: Option<String>,
    messages: Vec<Message>,
}

#[derive(Clone, Serialize)]
struct Message {
    text: String,
    location: Option<Location>,
}

/// Empty for a root that has no tests any more.
pub(crate) fn tests(
    snapshot: &Snapshot,
    roots: &TestedRoots,
    params: TestsParams,
) -> Vec<TestFileItem> {
    let Some(judgement) = roots.judge(snapshot, &params.root) else { return Vec::new() };
    let suite = judgement.suite();
    let mut converter = Converter::new(snapshot);
    let errors: Vec<_> = suite.errors.iter().map(|it| message(it, &mut converter)).collect();
    let mut files = Vec::new();
    for file in &suite.files {
        let Some(uri) = snapshot.uri(&file.path) else { continue };
        let runs = file.runs.iter().map(|run| run_item(run, &mut converter)).collect();
        files.push(TestFileItem { uri, runs, errors: errors.clone() });
    }
    files
}

fn run_item(run: &TestedRun, converter: &mut Converter) -> RunItem {
    let messages = match &run.outcome {
        RunOutcome::Fail(causes) => causes.iter().map(|it| message(it, converter)).collect(),
        RunOutcome::Unknown(doubt) => vec![Message {
            text: doubt.message(),
            location: converter.location(doubt.place.as_ref().unwrap_or(&run.header)),
        }],
        RunOutcome::Pass { .. } | RunOutcome::Skip { .. } => Vec::new(),
    };
    RunItem {
        name: run.name.to_string(),
        range: converter.range(&run.block),
        status: run.outcome.name(),
        gist: run.outcome.gist(),
        messages,
    }
}

fn message(diagnostic: &Diagnostic, converter: &mut Converter) -> Message {
    Message { text: diagnostic.message(), location: converter.location(&diagnostic.location) }
}

#[derive(Deserialize)]
pub(crate) struct CoverageParams {
    roots: Vec<Url>,
}

#[derive(Serialize)]
pub(crate) struct RuleItem {
    name: String,
    location: Location,
    passed: usize,
    failed: usize,
}

pub(crate) fn coverage(
    snapshot: &Snapshot,
    roots: &TestedRoots,
    params: CoverageParams,
) -> Vec<RuleItem> {
    let judgements: Vec<_> =
        params.roots.iter().filter_map(|it| roots.judge(snapshot, it)).collect();
    let mut converter = Converter::new(snapshot);
    let rules = snapshot.analysis.coverage(&judgements).rules.into_iter();
    let items = rules.filter_map(|it| {
        let location = converter.location(&it.rule)?;
        Some(RuleItem { name: it.name(), location, passed: it.passed, failed: it.failed })
    });
    items.collect()
}
