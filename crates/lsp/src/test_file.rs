//! The code action that generates tests.
//!
//! The server writes the file itself. Given an edit, VS Code, Neovim and Helix all create an empty file
//! and put the text in a buffer that is neither saved nor shown, and the protocol has no way to save it.

use std::path::{Path, PathBuf};

use serde_json::json;
use tfcond_analysis::{Analysis, System, paths};
use tower_lsp::Client;
use tower_lsp::lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, Command, MessageType, ShowDocumentParams, Url,
};

use crate::snapshot::Snapshot;
use crate::uri;

/// Takes the URI of a module's folder. It is a command because the search is too slow to run each
/// time that an editor lists its actions.
pub(crate) const COMMAND: &str = "tfcond.generateTests";

pub(crate) fn action(snapshot: &Snapshot, params: &CodeActionParams) -> Option<CodeAction> {
    let (file, offset) = snapshot.locate(&params.text_document.uri, params.range.start)?;
    let root = snapshot.uri(&snapshot.analysis.root_to_test(file, offset)?)?;
    let title = "Generate tests for this module's validations".to_owned();
    Some(CodeAction {
        command: Some(Command::new(title.clone(), COMMAND.to_owned(), Some(vec![json!(root)]))),
        title,
        kind: Some(CodeActionKind::REFACTOR),
        ..CodeAction::default()
    })
}

pub(crate) struct Generated {
    /// `None` if there was nothing to write.
    pub(crate) file: Option<Url>,
    level: MessageType,
    message: String,
}

impl Generated {
    /// Writes the tests of the module at the URI `root`.
    pub(crate) fn new(snapshot: &Snapshot, root: &str) -> Generated {
        write(snapshot, root).unwrap_or_else(|why| Generated {
            file: None,
            level: MessageType::WARNING,
            message: format!("tfcond cannot generate tests: {why}"),
        })
    }

    pub(crate) async fn show(self, client: Client) {
        if let Some(uri) = self.file {
            // Helix opens the file though it does not say that it can. An editor that cannot answers
            // with an error, and the message names the file anyway.
            let params =
                ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: None };
            _ = client.show_document(params).await;
        }
        client.show_message(self.level, self.message).await;
    }
}

fn write(snapshot: &Snapshot, root: &str) -> Result<Generated, String> {
    let root = Url::parse(root).ok().and_then(|uri| uri::to_path(&uri));
    let root = snapshot.files.real(&root.ok_or("that is not the URI of a folder")?);
    let file = snapshot.analysis.test_file(&root)?;
    let path = free_path(snapshot, &root);
    let name = paths::relative(&path, &root);

    let mut message = format!("tfcond: {}", file.summary(&name));
    if file.runs > 0 && !file.missing_runs.is_empty() {
        message += " The end of the file names the runs for which no inputs were found.";
    }
    for warning in &file.warnings {
        message += &format!(" Warning: {warning}.");
    }
    let is_complete = file.missing_runs.is_empty() && file.warnings.is_empty();
    let level = if is_complete { MessageType::INFO } else { MessageType::WARNING };
    if file.runs == 0 {
        return Ok(Generated { file: None, level, message });
    }
    if !snapshot.may_edit(&path) {
        let target = snapshot.files.real(&path);
        return Err(format!("{} is outside the repository or workspace", target.display()));
    }
    Analysis::create_test_file(&path, &file)
        .map_err(|error| format!("cannot write {name}: {error}"))?;
    Ok(Generated { file: snapshot.uri(&path), level, message })
}

/// An editor has no `--output`, so a name that is taken gets a number.
fn free_path(snapshot: &Snapshot, root: &Path) -> PathBuf {
    let mut path = Analysis::test_file_path(root);
    // The listing has broken links and unsaved files too.
    let taken = path.parent().and_then(|dir| snapshot.files.list(dir).ok()).unwrap_or_default();
    let usual = paths::file_name(&path).to_owned();
    for number in 2.. {
        if taken.iter().all(|it| it.name != paths::file_name(&path)) {
            break;
        }
        path.set_file_name(usual.replacen('.', &format!("_{number}."), 1));
    }
    path
}
