//! Applies fixes to the files on disk.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use tfcond_analysis::{Diagnostic, Edit, SourceFile};

/// Applies each diagnostic's first safe fix, unless it touches one that was taken already.
/// Returns how many it applied.
pub(crate) fn apply_safe_fixes(diagnostics: &[Diagnostic]) -> Result<usize> {
    // By real path, since modules often share a file through links.
    let mut by_file: BTreeMap<PathBuf, Vec<&Edit>> = BTreeMap::new();
    let mut applied = 0;
    for fix in diagnostics.iter().filter_map(|it| it.fixes.iter().find(|fix| fix.is_safe)) {
        let targets = fix.edits.iter().map(|edit| dunce::canonicalize(&edit.location.file.path));
        let targets: Vec<_> = targets.collect::<Result<_, _>>()?;
        let is_free = |(edit, target): (&Edit, &PathBuf)| {
            let mut taken = by_file.get(target).into_iter().flatten();
            taken.all(|other| other.location.range.intersect(edit.location.range).is_none())
        };
        if fix.edits.iter().zip(&targets).all(is_free) {
            for (edit, target) in fix.edits.iter().zip(targets) {
                by_file.entry(target).or_default().push(edit);
            }
            applied += 1;
        }
    }
    for (path, mut edits) in by_file {
        edits.sort_by_key(|edit| (edit.location.range.start(), edit.location.range.end()));
        let file = &edits[0].location.file;
        replace(&path, file, &edited(&file.text, &edits))
            .with_context(|| format!("cannot fix {}", path.display()))?;
    }
    Ok(applied)
}

fn edited(text: &str, sorted_edits: &[&Edit]) -> String {
    let is_crlf = text.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r'));
    let line_end = if is_crlf { "\r\n" } else { "\n" };
    let mut result = String::new();
    let mut copied = 0;
    for edit in sorted_edits {
        result += &text[copied..edit.location.range.start().into()];
        result += &edit.text.replace("\r\n", "\n").replace('\n', line_end);
        copied = edit.location.range.end().into();
    }
    result + &text[copied..]
}

/// Atomic: a reader sees the old text or the new. Permissions are kept.
fn replace(target: &Path, file: &SourceFile, text: &str) -> Result<()> {
    let is_as_judged = fs::read(target)? == file.text.as_bytes();
    ensure!(is_as_judged, "it is not all UTF-8, or it changed during the check");
    let permissions = fs::metadata(target)?.permissions();
    ensure!(!permissions.readonly(), "it is read-only");

    let mut temporary = NamedTempFile::new_in(target.parent().context("it is in no folder")?)?;
    temporary.write_all(text.as_bytes())?;
    temporary.as_file().set_permissions(permissions)?;
    temporary.as_file().sync_all()?;
    temporary.persist(target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use tfcond_analysis::{Fix, TextRange, TextSize};

    use super::*;
    use crate::selection::Selection;

    /// Fixes a file that starts with `text`. Each fix is its safety, an old text and a new one.
    fn check(text: &str, fixes: &[(bool, &str, &str)], expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.tf");
        // The syntax error only serves to get hold of a diagnostic in the file.
        fs::write(&path, format!("{text}?")).unwrap();
        let permissions = fs::metadata(&path).unwrap().permissions();
        let judgements = Selection::new(&[folder.path().into()], &[]).unwrap().judge().unwrap();
        let template = tfcond_analysis::diagnostics(&judgements).remove(0);
        let diagnostics = fixes.iter().map(|&(is_safe, old, new)| {
            let start = TextSize::of(&text[..text.find(old).unwrap()]);
            let location = template.location.file.locate(TextRange::at(start, TextSize::of(old)));
            let edits = vec![Edit { location, text: new.to_owned() }];
            let fix = Fix { title: String::new(), is_safe, edits };
            Diagnostic { fixes: vec![fix], ..template.clone() }
        });
        apply_safe_fixes(&Vec::from_iter(diagnostics)).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), format!("{expected}?"));
        assert_eq!(fs::metadata(&path).unwrap().permissions(), permissions);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_file_keeps_its_byte_order_mark_and_line_ends() {
        check(
            "\u{feff}# é\r\n#\tx\r\n",
            &[(true, "x", "y\n# z")],
            "\u{feff}# é\r\n#\ty\r\n# z\r\n",
        );
    }

    #[test]
    fn unsafe_and_overlapping_fixes_are_left_out() {
        let fixes = [(true, "c d", "1"), (true, "d e", "2"), (false, "b", "3"), (true, "a", "4")];
        check("# a b c d e\n", &fixes, "# 4 b 1 e\n");
    }
}
