//! The results of analysis, in the protocol's types.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use ropey::Rope;
use rustc_hash::FxHashMap;
use tfcond_analysis::{Diagnostic, Fix, Location, Severity, TextSize};
use tower_lsp::lsp_types as lsp;

use crate::snapshot::Snapshot;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Converts results that were computed from the texts of one snapshot.
pub(crate) struct Converter<'a> {
    snapshot: &'a Snapshot,
    /// Files that are not open, as an editor would show them.
    closed_files: FxHashMap<Arc<Path>, Rope>,
}

impl Converter<'_> {
    pub(crate) fn new(snapshot: &Snapshot) -> Converter<'_> {
        Converter { snapshot, closed_files: FxHashMap::default() }
    }

    pub(crate) fn range(&mut self, location: &Location) -> lsp::Range {
        let file = &location.file;
        let text = match self.snapshot.files.buffer(&file.path) {
            Some(document) => &document.text,
            None => self
                .closed_files
                .entry(file.path.clone())
                .or_insert_with(|| file.text.trim_start_matches(BYTE_ORDER_MARK).into()),
        };
        let hidden_bytes = file.text.len().saturating_sub(text.len_bytes());
        let position = |offset: TextSize| {
            let offset = usize::from(offset).saturating_sub(hidden_bytes);
            self.snapshot.config.encoding.position(text, offset)
        };
        lsp::Range::new(position(location.range.start()), position(location.range.end()))
    }

    pub(crate) fn location(&mut self, location: &Location) -> Option<lsp::Location> {
        Some(lsp::Location::new(self.snapshot.uri(&location.file.path)?, self.range(location)))
    }

    pub(crate) fn diagnostic(&mut self, diagnostic: &Diagnostic) -> lsp::Diagnostic {
        let related = diagnostic.related.iter().filter_map(|related| {
            let location = self.location(&related.location)?;
            Some(lsp::DiagnosticRelatedInformation { location, message: related.message.clone() })
        });
        let (shown_severity, message) = tfcond_analysis::in_editor(diagnostic);
        lsp::Diagnostic {
            related_information: Some(related.collect::<Vec<_>>()).filter(|it| !it.is_empty()),
            range: self.range(&diagnostic.location),
            severity: Some(severity(shown_severity)),
            code: Some(lsp::NumberOrString::String(diagnostic.code.name().to_owned())),
            source: Some("tfcond".to_owned()),
            message,
            ..lsp::Diagnostic::default()
        }
    }

    pub(crate) fn workspace_edit(&mut self, fix: &Fix) -> Option<lsp::WorkspaceEdit> {
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for edit in &fix.edits {
            // The range counts in the buffer's text, which the file's other names may not have yet.
            let path = &edit.location.file.path;
            let open_name = self.snapshot.files.buffer(path).map(|buffer| buffer.path.as_path());
            let uri = self.snapshot.uri(open_name.unwrap_or(path))?;
            let range = self.range(&edit.location);
            changes.entry(uri).or_default().push(lsp::TextEdit::new(range, edit.text.clone()));
        }
        Some(lsp::WorkspaceEdit::new(changes))
    }
}

pub(crate) fn markdown(value: String) -> lsp::MarkupContent {
    lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value }
}

fn severity(severity: Severity) -> lsp::DiagnosticSeverity {
    match severity {
        Severity::Error => lsp::DiagnosticSeverity::ERROR,
        Severity::Warning => lsp::DiagnosticSeverity::WARNING,
        Severity::Info => lsp::DiagnosticSeverity::INFORMATION,
        Severity::Hint => lsp::DiagnosticSeverity::HINT,
    }
}
