//! The code action that generates tests. The editor creates the file, so the user can undo that.

use serde_json::json;
use tfcond_analysis::{System, paths};
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Command, CreateFile, DocumentChangeOperation,
    DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Range, ResourceOp,
    TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};

use crate::snapshot::Snapshot;

/// Takes the URI of a module's folder. It is a command because the search is too slow to run each
/// time that an editor lists its actions.
pub(crate) const COMMAND: &str = "tfcond.generateTests";

pub(crate) fn action(snapshot: &Snapshot, params: &CodeActionParams) -> Option<CodeAction> {
    let (file, offset) = snapshot.locate(&params.text_document.uri, params.range.start)?;
    let root = Url::from_file_path(snapshot.analysis.root_to_test(file, offset)?).ok()?;
    let title = "Generate tests for this module's validations".to_owned();
    Some(CodeAction {
        command: Some(Command::new(title.clone(), COMMAND.to_owned(), Some(vec![json!(root)]))),
        title,
        kind: Some(CodeActionKind::REFACTOR),
        ..CodeAction::default()
    })
}

/// The edit and a sentence about it, or why there is none.
pub(crate) fn edit(snapshot: &Snapshot, root: &str) -> Result<(WorkspaceEdit, String), String> {
    let root = Url::parse(root).ok().and_then(|uri| uri.to_file_path().ok());
    let root = root.ok_or("that is not the URI of a folder")?;
    let file = snapshot.analysis.test_file(&snapshot.files.real(&root))?;
    let name = snapshot.config.folders.for_editor(&file.path);
    // Not every editor refuses to create a file that exists. The listing has broken links too.
    let neighbours = file.path.parent().and_then(|dir| snapshot.files.list(dir).ok());
    if neighbours.unwrap_or_default().iter().any(|it| it.name == paths::file_name(&file.path)) {
        return Err(format!("{} exists already", name.display()));
    }
    if !snapshot.may_edit(&file.path) {
        let target = snapshot.files.real(&file.path);
        return Err(format!("{} is outside the repository or workspace", target.display()));
    }
    let uri = snapshot.uri(&file.path).ok_or("the file has no URI")?;
    let create = CreateFile { uri: uri.clone(), options: None, annotation_id: None };
    let fill = TextDocumentEdit {
        text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
        edits: vec![OneOf::Left(TextEdit::new(Range::default(), file.text))],
    };
    let operations = vec![
        DocumentChangeOperation::Op(ResourceOp::Create(create)),
        DocumentChangeOperation::Edit(fill),
    ];
    let edit = WorkspaceEdit {
        document_changes: Some(DocumentChanges::Operations(operations)),
        ..WorkspaceEdit::default()
    };
    let gaps = match file.gaps.len() {
        0 => String::new(),
        count => format!(", and names {count} for which no inputs were found"),
    };
    Ok((edit, format!("tfcond: {} has {} runs{gaps}", name.display(), file.runs)))
}
