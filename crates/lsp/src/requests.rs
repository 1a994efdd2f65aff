//! The answers to requests. Each is a function of a snapshot, and changes nothing.

use tfcond_analysis::{Completion, CompletionKind, Diagnostic, Fix, SourceFile, System};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CompletionItem,
    CompletionItemKind, CompletionResponse, Documentation, GotoDefinitionResponse, Hover,
    HoverContents, HoverParams, InlayHint, InlayHintParams, Location, ParameterInformation,
    ParameterLabel, SignatureHelp, SignatureInformation, TextDocumentPositionParams, TextEdit,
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

pub(crate) fn completion(
    snapshot: &Snapshot,
    cursor: TextDocumentPositionParams,
) -> Option<CompletionResponse> {
    let (analysis, options) = (&snapshot.analysis, &snapshot.config.options);
    let (file, offset) = snapshot.locate(&cursor.text_document.uri, cursor.position)?;
    let values = || options.value_completion.then(|| analysis.complete_value(file, offset))?;
    let names = || options.name_completion.then(|| analysis.complete_name(file, offset))?;
    let completions = values().or_else(names)?;
    let range = Converter::new(snapshot).range(&completions.replaced);
    let word = completions.replaced.text();
    let is_quoted = word.starts_with('"');
    // Editors find a plain word before the cursor by themselves, and a range is most of an item's size.
    let is_plain_word = completions.replaced.range.end() == offset
        && word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let convert = |(index, item): (usize, Completion)| CompletionItem {
        kind: Some(completion_kind(item.kind)),
        sort_text: Some(format!("{index:04}")),
        // A bare word must match the string that it becomes.
        filter_text: item.text.strip_prefix('"').filter(|_| !is_quoted).map(str::to_owned),
        text_edit: (!is_plain_word).then(|| TextEdit::new(range, item.text.clone()).into()),
        label: item.text,
        detail: item.detail,
        documentation: item.help.map(Documentation::String),
        ..CompletionItem::default()
    };
    Some(Vec::from_iter(completions.items.into_iter().enumerate().map(convert)).into())
}

fn completion_kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
        CompletionKind::Variable => CompletionItemKind::VARIABLE,
        CompletionKind::Attribute => CompletionItemKind::FIELD,
        CompletionKind::Namespace => CompletionItemKind::MODULE,
        CompletionKind::Function => CompletionItemKind::FUNCTION,
    }
}

pub(crate) fn signature_help(
    snapshot: &Snapshot,
    cursor: TextDocumentPositionParams,
) -> Option<SignatureHelp> {
    if !snapshot.config.options.signature_help {
        return None;
    }
    let (file, offset) = snapshot.locate(&cursor.text_document.uri, cursor.position)?;
    let help = snapshot.analysis.signature_help(file, offset)?;
    // An index past the end marks no parameter, where none at all would mark the first.
    let active_parameter = help.active_parameter.unwrap_or(help.parameters.len()).try_into().ok();
    let parameter =
        |label| ParameterInformation { label: ParameterLabel::Simple(label), documentation: None };
    let signature = SignatureInformation {
        label: help.signature,
        documentation: Some(Documentation::String(help.help.to_owned())),
        parameters: Some(help.parameters.into_iter().map(parameter).collect()),
        active_parameter: None,
    };
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

pub(crate) fn definition(
    snapshot: &Snapshot,
    cursor: TextDocumentPositionParams,
) -> Option<GotoDefinitionResponse> {
    if !snapshot.config.options.definition {
        return None;
    }
    let (file, offset) = snapshot.locate(&cursor.text_document.uri, cursor.position)?;
    let declaration = snapshot.analysis.definition(file, offset)?;
    Some(Converter::new(snapshot).location(&declaration)?.into())
}

/// From a rule to the values that fail it, and from a value to the rules that read it. No other
/// Terraform server answers this request, so the list is whole and holds nothing else.
pub(crate) fn implementation(
    snapshot: &Snapshot,
    cursor: TextDocumentPositionParams,
) -> Option<GotoDefinitionResponse> {
    let analysis = &snapshot.analysis;
    let (file, offset) = snapshot.locate(&cursor.text_document.uri, cursor.position)?;
    let places = analysis.failing_values(file, offset).unwrap_or_else(|| {
        analysis.reading_rules(file, offset).into_iter().map(|it| it.condition).collect()
    });
    Some(locations(snapshot, &places)?.into())
}

/// The rules that read a value. The editor adds these to what terraform-ls finds.
pub(crate) fn references(
    snapshot: &Snapshot,
    cursor: TextDocumentPositionParams,
) -> Option<Vec<Location>> {
    if !snapshot.config.options.references {
        return None;
    }
    let (file, offset) = snapshot.locate(&cursor.text_document.uri, cursor.position)?;
    let rules = snapshot.analysis.reading_rules(file, offset).into_iter();
    let places = Vec::from_iter(rules.filter(|it| !it.is_plain_reference).map(|it| it.condition));
    locations(snapshot, &places)
}

fn locations(snapshot: &Snapshot, places: &[tfcond_analysis::Location]) -> Option<Vec<Location>> {
    if places.is_empty() {
        return None;
    }
    let mut converter = Converter::new(snapshot);
    Some(places.iter().filter_map(|place| converter.location(place)).collect())
}

pub(crate) fn inlay_hints(
    snapshot: &Snapshot,
    published: &Published,
    params: InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let (file, start) = snapshot.locate(&params.text_document.uri, params.range.start)?;
    let (_, end) = snapshot.locate(&params.text_document.uri, params.range.end)?;
    let mut converter = Converter::new(snapshot);
    let hints = published.hints.of(snapshot, &published.status, file).into_iter();
    let visible = hints.filter(|hint| (start..=end).contains(&hint.location.range.start()));
    let converted = visible.map(|hint| InlayHint {
        position: converter.range(&hint.location).start,
        label: hint.label.into(),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        tooltip: None,
        data: None,
    });
    Some(converted.collect())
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
    let can_edit = |file: &SourceFile| is_current(file) && snapshot.may_edit(&file.path);
    let applies = |fix: &&Fix| fix.edits.iter().all(|edit| can_edit(&edit.location.file));

    let mut converter = Converter::new(snapshot);
    let mut actions: Vec<CodeAction> = Vec::new();
    for diagnostic in published.diagnostics(file)?.iter().filter(is_selected) {
        for fix in diagnostic
            .fixes
            .iter()
            .chain(&tfcond_analysis::silencing_fix(diagnostic))
            .filter(applies)
        {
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
