//! Applies fixes to the files on disk.

mod rewrite;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use tfcond_analysis::{Diagnostic, Edit, Fix, paths};

use crate::selection::Selection;
use crate::terminal::{self, count, one_line};

/// Keeps account of what was done. Files go by their real paths, since modules often share one
/// through links.
pub(crate) struct Fixer<'a> {
    selection: &'a Selection,
    /// How many fixes each file got.
    fixed: BTreeMap<PathBuf, usize>,
    /// Why a file was left with something to fix.
    refused: BTreeMap<PathBuf, String>,
}

/// The edits of one fix, each with the file that it lands in.
type Plan<'a> = Vec<(PathBuf, &'a Edit)>;

impl<'a> Fixer<'a> {
    pub(crate) fn new(selection: &'a Selection) -> Fixer<'a> {
        Fixer { selection, fixed: BTreeMap::new(), refused: BTreeMap::new() }
    }

    /// Applies each diagnostic's first safe fix, unless it touches one that was taken already.
    /// Returns how many it applied.
    pub(crate) fn apply_safe_fixes(&mut self, diagnostics: &[Diagnostic]) -> usize {
        self.refused.clear();
        let fixes = diagnostics.iter().filter_map(|it| it.fixes.iter().find(|fix| fix.is_safe));
        let mut by_file: BTreeMap<PathBuf, Vec<&Edit>> = BTreeMap::new();
        let mut taken: Vec<BTreeSet<PathBuf>> = Vec::new();
        for (plan, proposers) in self.plans(fixes) {
            let is_free = |(target, edit): &(PathBuf, &Edit)| {
                let mut others = by_file.get(target).into_iter().flatten();
                others.all(|other| other.location.range.intersect(edit.location.range).is_none())
            };
            if plan.iter().all(is_free) && self.admits(&plan, &proposers) {
                taken.push(plan.iter().map(|(target, _)| target.clone()).collect());
                for (target, edit) in plan {
                    by_file.entry(target).or_default().push(edit);
                }
            }
        }

        let mut written = BTreeSet::new();
        for (path, mut edits) in by_file {
            edits.sort_by_key(|edit| (edit.location.range.start(), edit.location.range.end()));
            let old = &edits[0].location.file.text;
            match rewrite::rewrite(&path, old, &edited(old, &edits)) {
                Ok(()) => _ = written.insert(path),
                Err(why) => _ = self.refused.insert(path, format!("{why:#}")),
            }
        }
        for path in taken.iter().flat_map(|files| files.intersection(&written)) {
            *self.fixed.entry(path.clone()).or_default() += 1;
        }
        taken.iter().filter(|files| files.is_subset(&written)).count()
    }

    /// On standard error, which suits every report format.
    pub(crate) fn tell(&self) {
        for (path, &fixes) in &self.fixed {
            let name = one_line(&self.selection.relative(path));
            _ = writeln!(io::stderr(), "Fixed {} in {name}.", count(fixes, "problem"));
        }
        for (path, why) in &self.refused {
            terminal::print_error(&format!("cannot fix {}: {why}", self.selection.relative(path)));
        }
    }

    pub(crate) fn has_refused(&self) -> bool {
        !self.refused.is_empty()
    }

    /// Each distinct fix, with the names by which the modules that ask for it know its files.
    fn plans<'d>(
        &self,
        fixes: impl Iterator<Item = &'d Fix>,
    ) -> Vec<(Plan<'d>, BTreeSet<PathBuf>)> {
        let mut plans: Vec<(Plan, BTreeSet<PathBuf>)> = Vec::new();
        let mut indexes = BTreeMap::new();
        for fix in fixes {
            let names = fix.edits.iter().map(|edit| &*edit.location.file.path);
            let plan: Plan =
                names.clone().map(|it| self.selection.real(it)).zip(&fix.edits).collect();
            let changes = plan.iter().map(|(target, Edit { location, text })| {
                (target.clone(), location.range.start(), location.range.end(), text)
            });
            let index = *indexes.entry(changes.collect_vec()).or_insert(plans.len());
            if index == plans.len() {
                plans.push((plan, BTreeSet::new()));
            }
            plans[index].1.extend(names.map(|name| self.in_real_folder(name)));
        }
        plans
    }

    /// A fix is applied whole or not at all.
    fn admits(&mut self, plan: &Plan, proposers: &BTreeSet<PathBuf>) -> bool {
        for (target, edit) in plan.iter().unique_by(|(target, _)| target) {
            if let Err(why) = self.examine(target, edit, proposers) {
                self.refused.insert(target.clone(), format!("{why:#}"));
                return false;
            }
        }
        true
    }

    fn examine(&self, target: &Path, edit: &Edit, proposers: &BTreeSet<PathBuf>) -> Result<()> {
        let Selection { bounds, disk, links, .. } = self.selection;
        ensure!(
            bounds.allow(&**disk, target),
            "it is outside the repository, or without one the checked folders. Run `tfcond check --fix` there"
        );
        rewrite::open(target, &edit.location.file.text)?;
        // A fix may write out a local, which each module that shares the file defines for itself.
        for name in links.names(&**disk, target).iter().sorted() {
            ensure!(
                proposers.contains(&self.in_real_folder(name)),
                "modules share it, and the fix does not suit the one that reads it as {}",
                self.selection.relative(name)
            );
        }
        Ok(())
    }

    fn in_real_folder(&self, path: &Path) -> PathBuf {
        paths::in_real_folder(&*self.selection.disk, path)
    }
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

#[cfg(test)]
mod tests {
    use std::fs;

    use tfcond_analysis::{TextRange, TextSize};

    use super::*;

    /// Fixes a file that starts with `text`. Each fix is its safety, an old text and a new one.
    fn check(text: &str, fixes: &[(bool, &str, &str)], expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.tf");
        // The syntax error only serves to get hold of a diagnostic in the file.
        fs::write(&path, format!("{text}?")).unwrap();
        let permissions = fs::metadata(&path).unwrap().permissions();
        let selection = Selection::new(&[folder.path().into()], &[]).unwrap();
        let judgements = selection.judge().unwrap();
        let template = tfcond_analysis::diagnostics(&judgements).remove(0);
        let diagnostics = fixes.iter().map(|&(is_safe, old, new)| {
            let start = TextSize::of(&text[..text.find(old).unwrap()]);
            let location = template.location.file.locate(TextRange::at(start, TextSize::of(old)));
            let edits = vec![Edit { location, text: new.to_owned() }];
            let fix = Fix { title: String::new(), is_safe, edits };
            Diagnostic { fixes: vec![fix], ..template.clone() }
        });
        Fixer::new(&selection).apply_safe_fixes(&Vec::from_iter(diagnostics));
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
