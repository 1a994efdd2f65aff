//! Source lines that are safe to quote.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_analysis::{Judgement, Location, TextRange};

use crate::terminal::printable;

/// The whole lines around a location.
pub(super) struct Excerpt {
    pub(super) text: String,
    /// The location, within `text`.
    pub(super) span: Range<usize>,
}

/// Where sensitive values are written: by file, sorted and disjoint.
pub(super) struct Secrets<'a>(FxHashMap<&'a Path, Vec<TextRange>>);

impl Secrets<'_> {
    pub(super) fn of(judgements: &[Arc<Judgement>]) -> Secrets<'_> {
        let mut by_file: FxHashMap<_, Vec<TextRange>> = FxHashMap::default();
        for secret in judgements.iter().flat_map(|judgement| &judgement.secrets).sorted() {
            let ranges = by_file.entry(&*secret.file.path).or_default();
            match ranges.last_mut() {
                Some(last) if last.end() >= secret.range.start() => {
                    *last = last.cover(secret.range);
                }
                _ => ranges.push(secret.range),
            }
        }
        Secrets(by_file)
    }

    pub(super) fn excerpt(&self, location: &Location) -> Excerpt {
        let source = &location.file.text;
        let secrets = self.0.get(&*location.file.path).map_or(&[][..], Vec::as_slice);
        let Range { start, end } = Range::<usize>::from(location.range);
        let first = source[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let last = source[end..].find(['\r', '\n']).map_or(source.len(), |newline| end + newline);

        // A secret that the location only cuts into is marked as a whole.
        let marked = overlapping(secrets, start..end)
            .fold(start..end, |marked, it| marked.start.min(it.start)..marked.end.max(it.end));
        let (start, end) = (marked.start.max(first), marked.end.min(last));
        let [before, marked, after] =
            [first..start, start..end, end..last].map(|part| masked(source, part, secrets));
        let before = before.trim_start_matches('\u{feff}');
        let span = before.len()..before.len() + marked.len();
        Excerpt { text: format!("{before}{marked}{after}"), span }
    }
}

/// Keeps the number of lines, and nothing else about a secret.
fn masked(source: &str, part: Range<usize>, secrets: &[TextRange]) -> String {
    let mut text = String::new();
    let mut copied = part.start;
    for secret in overlapping(secrets, part.clone()) {
        let hidden = secret.start.max(part.start)..secret.end.min(part.end);
        text += &source[copied..hidden.start];
        copied = hidden.end;
        text += &source[hidden].split_terminator('\n').map(|_| "(sensitive)").join("\n");
    }
    printable(&(text + &source[copied..part.end]))
}

fn overlapping(secrets: &[TextRange], part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let first = secrets.partition_point(|secret| usize::from(secret.end()) <= part.start);
    secrets[first..].iter().map(|&it| Range::from(it)).take_while(move |it| it.start < part.end)
}
