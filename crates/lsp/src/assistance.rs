//! The requests that help with typing and reading. Like all requests, each is a function of a
//! snapshot.

use tfcond_analysis::{Completion, CompletionKind};
use tower_lsp::lsp_types::{
    CompletionItem, CompletionItemKind, CompletionResponse, Documentation, GotoDefinitionResponse,
    InlayHint, InlayHintParams, ParameterInformation, ParameterLabel, SignatureHelp,
    SignatureInformation, TextDocumentPositionParams, TextEdit,
};

use crate::hints::Hints;
use crate::snapshot::Snapshot;
use crate::to_protocol::Converter;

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
    // Editors find a plain word by themselves, and a range is most of an item's size.
    let is_plain_word = word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    let convert = |(index, item): (usize, Completion)| CompletionItem {
        kind: Some(kind(item.kind)),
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

fn kind(kind: CompletionKind) -> CompletionItemKind {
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

pub(crate) fn inlay_hints(
    snapshot: &Snapshot,
    hints: &Hints,
    params: InlayHintParams,
) -> Option<Vec<InlayHint>> {
    let (file, start) = snapshot.locate(&params.text_document.uri, params.range.start)?;
    let (_, end) = snapshot.locate(&params.text_document.uri, params.range.end)?;
    let mut converter = Converter::new(snapshot);
    let hints = hints.of(snapshot, file).into_iter();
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
