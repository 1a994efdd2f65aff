//! Narrowing a module's roots to one scenario. The editor keeps the choice, and hands it back at
//! the next start.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use tfcond_analysis::{Judgement, ScenarioFocus, paths};
use tower_lsp::lsp_types::{TextDocumentIdentifier, Url};

use crate::snapshot::Snapshot;
use crate::status::StatusBoard;
use crate::uri;

/// Takes the name of a scenario or null, and then an open file. With no file it is for all modules.
pub(crate) const COMMAND: &str = "tfcond.focusScenario";

/// The scenario in focus, by the URI of its root or by the root's path from the workspace folder.
pub(crate) type KeptFocus = BTreeMap<String, String>;

/// What the user asked for, in terms of roots.
pub(crate) struct FocusChange {
    /// `None` stands for all.
    cleared: Option<Vec<PathBuf>>,
    narrowed: ScenarioFocus,
    pub(crate) warning: Option<String>,
}

impl FocusChange {
    pub(crate) fn new(
        snapshot: &Snapshot,
        board: &StatusBoard,
        name: Option<String>,
        file: Option<&str>,
    ) -> Result<FocusChange, String> {
        let Some(file) = file else { return Ok(FocusChange::everywhere(snapshot, board, name)) };
        let path = open_file(snapshot, file).ok_or_else(|| format!("{file} is not open"))?;
        let judgements = judgements_of(snapshot, board, &path);
        let mut narrowed = ScenarioFocus::default();
        if let Some(name) = name {
            let having = judgements.iter().filter(|it| it.has_scenario(&name));
            narrowed.by_root = having.map(|it| (it.root.clone(), name.clone())).collect();
            if narrowed.by_root.is_empty() {
                let known = names(&judgements).join(", ");
                return Err(format!("this module has no scenario {name:?}. It has: {known}"));
            }
        }
        let cleared = judgements.iter().map(|it| it.root.clone()).collect();
        Ok(FocusChange { cleared: Some(cleared), narrowed, warning: None })
    }

    fn everywhere(snapshot: &Snapshot, board: &StatusBoard, name: Option<String>) -> FocusChange {
        let is_known = |name: &str| {
            let files = snapshot.files.documents.keys();
            files.flat_map(|it| judgements_of(snapshot, board, it)).any(|it| it.has_scenario(name))
        };
        // A misspelt focus would do nothing, without a word.
        let warning = name.as_ref().filter(|name| !is_known(name)).map(|name| {
            format!("tfcond: no open file is part of a scenario named {name:?}. Modules without it are judged in full")
        });
        let narrowed = ScenarioFocus { everywhere: name, ..ScenarioFocus::default() };
        FocusChange { cleared: None, narrowed, warning }
    }

    pub(crate) fn apply(self, focus: &mut ScenarioFocus) {
        let mut by_root = self.narrowed.by_root;
        if let Some(cleared) = self.cleared {
            focus.by_root.retain(|root, _| !cleared.contains(root));
            by_root.append(&mut focus.by_root);
        }
        *focus = ScenarioFocus { everywhere: self.narrowed.everywhere, by_root };
    }
}

pub(crate) fn to_keep(snapshot: &Snapshot) -> KeptFocus {
    let by_root = snapshot.config.focus.by_root.iter();
    by_root.filter_map(|(root, name)| Some((snapshot.uri(root)?.into(), name.clone()))).collect()
}

pub(crate) fn restore(snapshot: &Snapshot, kept: KeptFocus) -> ScenarioFocus {
    let resolve = |(folder, name): (String, String)| {
        // A folder is named as the files in it are.
        let inside = path_of(snapshot, &folder).join("main.tf");
        let inside = snapshot.config.folders.for_analysis(&*snapshot.files, &inside);
        Some((inside.parent()?.to_owned(), name))
    };
    ScenarioFocus { everywhere: None, by_root: kept.into_iter().filter_map(resolve).collect() }
}

/// For an editor with no status item, where a forgotten focus would pass for a clean workspace.
pub(crate) fn reminder(snapshot: &Snapshot) -> Option<String> {
    let by_root = &snapshot.config.focus.by_root;
    if by_root.is_empty() {
        return None;
    }
    let working_dir = snapshot.config.settings().working_dir;
    let describe = |(root, name): (&PathBuf, _)| {
        format!("{name} in `{}`", paths::relative(root, &working_dir))
    };
    let list = by_root.iter().map(describe).join(", ");
    Some(format!("tfcond: the focus is on {list}. The other scenarios there are not judged"))
}

#[derive(Serialize)]
pub(crate) struct Scenarios {
    names: Vec<String>,
    focus: Option<String>,
}

/// The scenarios that a user could focus on from an open file.
pub(crate) fn scenarios(
    snapshot: &Snapshot,
    board: &StatusBoard,
    document: TextDocumentIdentifier,
) -> Scenarios {
    let file = snapshot.files.find(&document.uri);
    let judgements = file.map(|(it, _)| judgements_of(snapshot, board, it)).unwrap_or_default();
    let focus = judgements.iter().find_map(|it| it.focus()).map(str::to_owned);
    Scenarios { names: names(&judgements), focus }
}

/// That of the file's module, then those of its callers.
fn judgements_of(snapshot: &Snapshot, board: &StatusBoard, file: &Path) -> Vec<Arc<Judgement>> {
    // A change of focus starts the analysis afresh, so for a while only the board knows the callers.
    let known = board.roots_of(file).others.into_iter().map(|it| it.root.clone());
    let roots = snapshot.analysis.roots_reading(file).into_iter().chain(known).unique();
    roots.map(|root| snapshot.analysis.judge(&root)).collect()
}

fn names(judgements: &[Arc<Judgement>]) -> Vec<String> {
    let scenarios = judgements.iter().flat_map(|judgement| judgement.scenarios());
    scenarios.map(|scenario| scenario.name.to_string()).unique().collect()
}

fn open_file(snapshot: &Snapshot, given: &str) -> Option<PathBuf> {
    let path = snapshot.config.folders.for_analysis(&*snapshot.files, &path_of(snapshot, given));
    snapshot.files.documents.contains_key(&path).then_some(path)
}

/// In Helix the user types it, so it may be a path.
fn path_of(snapshot: &Snapshot, given: &str) -> PathBuf {
    let of_uri = Url::parse(given).ok().and_then(|it| uri::to_path(&it));
    of_uri.unwrap_or_else(|| paths::join(&snapshot.config.settings().working_dir, given))
}
