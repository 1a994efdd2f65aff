//! Moves a diagnostic out of text that nobody edits, to what generates or downloads that text.

use tfcond_model::paths::file_name;
use tfcond_model::{Caveat, Code, Diagnostic, Location, Root, Severity};

/// `None` if it is of use only to the author of a downloaded module.
pub(super) fn in_editable_text(mut diagnostic: Diagnostic, root: &Root) -> Option<Diagnostic> {
    let Some(folder) = &root.working_folder else { return Some(diagnostic) };
    // What is not found may be among the files that are missing.
    if folder.is_partial && diagnostic.code == Code::UnreadableSource {
        diagnostic.caveats.push(Caveat::MayBeSupplied);
    }
    for related in &mut diagnostic.related {
        related.location = related.location.in_real_file();
    }
    let is_editable =
        |it: &Location| it.file.writer.is_none() && !root.has_downloaded(&it.file.path);
    diagnostic.fixes.retain(|fix| fix.edits.iter().all(|edit| is_editable(&edit.location)));

    let original = diagnostic.location.clone();
    let (name, line) = (file_name(&original.file.path), original.line());
    if let Some(writer) = &original.file.writer {
        diagnostic.location = writer.clone();
        diagnostic.add_line(&format!("This is in line {line} of the generated {name}."));
    }
    if let Some(download) = folder.download_around(&diagnostic.location.file.path) {
        if diagnostic.is_echo || diagnostic.code.severity() == Severity::Warning {
            return None;
        }
        diagnostic.location = download.source.clone();
        if original.file.writer.is_none() {
            diagnostic.add_line(&format!("This is in line {line} of the downloaded {name}."));
        }
    }
    Some(diagnostic)
}
