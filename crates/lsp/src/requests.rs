//! The answers to requests. Each is a function of a snapshot, and changes nothing.

use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use tfcond_analysis::{Diagnostic, Fix, SourceFile, System};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Hover, HoverContents,
    HoverParams, TextDocumentIdentifier,
};

use crate::publisher::Published;
use crate::snapshot::Snapshot;
use crate::to_protocol::{self, Converter};

pub(crate) fn hover(snapshot: &Snapshot, params: HoverParams) -> Option<Hover> {
    if !snapshot.config.options.hover {
        return None;
    }
    let cursor = params.text_document_position_params;
    let (file, offset) = snapshot.locate(&cursor.text_document.uri, cursor.position)?;
    let hover = snapshot.analysis.hover(file, offset)?;
    Some(Hover {
        range: Some(Converter::new(snapshot).range(&hover.location)),
        contents: HoverContents::Markup(to_protocol::markdown(hover.markdown)),
    })
}

/// The fixes of the diagnostics that the user sees there.
pub(crate) fn code_actions(
    snapshot: &Snapshot,
    published: &Published,
    params: CodeActionParams,
) -> Option<CodeActionResponse> {
    let (file, start) = snapshot.locate(&params.text_document.uri, params.range.start)?;
    let (_, end) = snapshot.locate(&params.text_document.uri, params.range.end)?;
    let is_current = |file: &SourceFile| {
        snapshot.files.read(&file.path).is_ok_and(|bytes| *bytes == *file.text.as_bytes())
    };
    let is_selected = |Diagnostic { location, .. }: &&Diagnostic| {
        location.range.start() <= end && start <= location.range.end() && is_current(&location.file)
    };
    let applies = |fix: &&Fix| fix.edits.iter().all(|edit| is_current(&edit.location.file));

    let mut converter = Converter::new(snapshot);
    let mut actions: Vec<CodeAction> = Vec::new();
    for diagnostic in published.diagnostics(file)?.iter().filter(is_selected) {
        for fix in diagnostic.fixes.iter().chain(&diagnostic.silencing_fix()).filter(applies) {
            let action = CodeAction {
                title: fix.title.clone(),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![converter.diagnostic(diagnostic)]),
                edit: converter.workspace_edit(fix),
                is_preferred: Some(fix.is_safe),
                ..CodeAction::default()
            };
            // Several rules may fail on one value, and have the same fix.
            if actions.iter().all(|other| other.edit != action.edit) {
                actions.push(action);
            }
        }
    }
    Some(actions.into_iter().map(Into::into).collect())
}

#[derive(Serialize)]
pub(crate) struct Scenarios {
    names: Vec<String>,
    focus: Option<String>,
}

/// The scenarios that a user could focus on from an open file.
pub(crate) fn scenarios(snapshot: &Snapshot, document: TextDocumentIdentifier) -> Scenarios {
    let names = snapshot.files.find(&document.uri).map(|(file, _)| scenario_names(snapshot, file));
    Scenarios { names: names.unwrap_or_default(), focus: snapshot.config.focus.clone() }
}

/// A misspelt focus would hide every verdict without a word.
pub(crate) fn unknown_focus(snapshot: &Snapshot) -> Option<String> {
    let mut known = snapshot.files.documents.keys().flat_map(|file| scenario_names(snapshot, file));
    snapshot.config.focus.clone().filter(|focus| !known.any(|name| name == *focus))
}

/// Those of the file's module, then those of its callers.
fn scenario_names(Snapshot { analysis, .. }: &Snapshot, file: &Path) -> Vec<String> {
    let judgements: Vec<_> =
        analysis.roots_reading(file).iter().map(|it| analysis.judge(it)).collect();
    let scenarios = judgements.iter().flat_map(|judgement| &judgement.scenarios);
    scenarios.map(|scenario| scenario.name.to_string()).unique().collect()
}
