//! `# tfcond:ignore CODE` comments.

use std::ops::Range;
use std::sync::Arc;

use tfcond_eval::closest_name;
use tfcond_model::{Code, Location, Rule, SourceFile};

use crate::{Diagnostic, TextRange, TextSize};

pub(crate) const DIRECTIVE: &str = "tfcond:ignore";

/// A comment on a rule silences all its failures. One on a value also silences the echo on the rule.
pub(crate) fn applies(diagnostic: &Diagnostic, rule: Option<&Rule>) -> bool {
    let is_silenced =
        |location: &Location| diagnostic.codes().any(|code| is_silenced(location, code));
    is_silenced(&diagnostic.location)
        || diagnostic.former_location.as_ref().is_some_and(is_silenced)
        || rule.is_some_and(|rule| {
            is_silenced(&rule.block.header_location()) || is_silenced(&rule.condition_location())
        })
        || diagnostic.is_echo
            && diagnostic.related.iter().all(|related| is_silenced(&related.location))
}

/// Looks at the line that `location` starts on, and at the comment lines right above it.
fn is_silenced(location: &Location, code: Code) -> bool {
    let (line, before) = location.line_and_before();
    let is_comment = |line: &&str| {
        ["#", "//"]
            .iter()
            .any(|opener| line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with(opener))
    };
    let above: usize =
        before.split_inclusive('\n').rev().take_while(is_comment).map(str::len).sum();
    let lines = before.len() - above..before.len() + line.len();
    comments(&location.file, lines).any(|comment| comment.words().any(|word| word == code.name()))
}

/// Reports the comments of `file` that do not silence all that they are meant to.
pub(crate) fn useless_comments(file: &Arc<SourceFile>) -> Vec<Diagnostic> {
    comments(file, 0..file.text.len()).flat_map(|comment| comment.mistakes()).collect()
}

/// An ignore comment, from its directive to the end of the line.
struct Comment(Location);

fn comments(file: &Arc<SourceFile>, within: Range<usize>) -> impl Iterator<Item = Comment> {
    file.text[within.clone()].match_indices(DIRECTIVE).filter_map(move |(offset, _)| {
        let (before, rest) = file.text.split_at(within.start + offset);
        let start = TextSize::of(before);
        if !before.trim_end_matches([' ', '\t']).ends_with(['#', '/']) || file.is_in_string(start) {
            return None;
        }
        let line = rest.lines().next()?.trim_end();
        Some(Comment(file.locate(TextRange::at(start, TextSize::of(line)))))
    })
}

impl Comment {
    fn words(&self) -> impl Iterator<Item = &str> {
        self.0.text()[DIRECTIVE.len()..].split([' ', '\t', ',']).filter(|word| !word.is_empty())
    }

    fn mistakes(&self) -> Vec<Diagnostic> {
        let mistake = |summary: String| {
            Diagnostic::new(Code::UnusedSetting, self.0.clone(), summary)
                .with_detail("tfcond explain lists the codes.")
        };
        if self.words().next().is_none() {
            return vec![mistake("This comment names no code, so it silences nothing".to_owned())];
        }
        let unknown = self.unknown_codes().into_iter();
        unknown
            .map(|word| {
                mistake(format!("No code is named {word:?}")).suggesting(word, code_names())
            })
            .collect()
    }

    /// A reason may follow the codes, so not every word is meant as one.
    fn unknown_codes(&self) -> Vec<&str> {
        let is_code = |word: &str| code_names().any(|name| name == word);
        let is_misspelt = |word: &str| closest_name(word, code_names()).is_some();
        let is_listed = |word: &str| {
            let mut items = self.0.text().split(',').skip(1);
            word.contains('-') && items.any(|item| item.trim() == word)
        };
        let mut unknown: Vec<&str> = self.words().collect();
        unknown.retain(|word| !is_code(word) && (is_misspelt(word) || is_listed(word)));
        if unknown.is_empty() && !self.words().any(is_code) {
            unknown.extend(self.words().next());
        }
        unknown
    }
}

fn code_names<'a>() -> impl Iterator<Item = &'a str> {
    Code::ALL.iter().map(|code| code.name())
}
