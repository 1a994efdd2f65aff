//! Source lines that are safe to print.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::secrets::Mask;
use tfcond_model::{Code, Location, Package, Role, SourceFile};
use tfcond_syntax::{TextRange, TextSize};

use crate::Judgement;

/// The whole lines around a location.
pub struct Excerpt {
    pub before: String,
    pub marked: String,
    pub after: String,
}

pub struct Excerpts<'a> {
    judgements: &'a [Arc<Judgement>],
    has_secrets: bool,
    readers_by_file: OnceCell<FxHashMap<&'a Path, Vec<&'a Judgement>>>,
    broken_files: OnceCell<FxHashSet<&'a Path>>,
}

impl<'a> Excerpts<'a> {
    pub fn new(judgements: &'a [Arc<Judgement>]) -> Excerpts<'a> {
        Excerpts {
            judgements,
            has_secrets: judgements.iter().any(|it| it.loaded.secrets.is_wary()),
            readers_by_file: OnceCell::new(),
            broken_files: OnceCell::new(),
        }
    }

    pub fn around(&self, location: &Location) -> Excerpt {
        let (source, range) = (&location.file.text, location.range);
        let (_, earlier) = location.line_and_before();
        let mark =
            if earlier.is_empty() && source.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let rest = source[range.end().into()..].split(['\r', '\n']).next().unwrap_or_default();
        let first = (TextSize::of(earlier) + TextSize::of(mark)).min(range.start());
        let lines = TextRange::new(first, range.end() + TextSize::of(rest));
        let mut masks = self.masks(location, lines);
        masks.extend(sources_with_credentials(&location.file));

        // A secret that the location only cuts into is marked as a whole.
        let is_cut = |mask: &&Mask| {
            mask.range.start() < range.end().max(range.start() + TextSize::new(1))
                && range.start() < mask.range.end()
        };
        let marked = masks.iter().filter(is_cut).fold(range, |all, mask| all.cover(mask.range));
        let marked = marked.intersect(lines).unwrap_or(range);
        let quote = |start, end| Mask::apply(&masks, source, TextRange::new(start, end));
        Excerpt {
            before: quote(lines.start(), marked.start()),
            marked: quote(marked.start(), marked.end()),
            after: quote(marked.end(), lines.end()),
        }
    }

    fn readers_of(&self, file: &Path) -> &[&'a Judgement] {
        let readers_by_file = self.readers_by_file.get_or_init(|| {
            let mut readers: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for judgement in self.judgements {
                for file in judgement.reads.files() {
                    readers.entry(file).or_default().push(&**judgement);
                }
            }
            readers
        });
        readers_by_file.get(file).map_or(&[], Vec::as_slice)
    }

    fn is_broken(&self, file: &SourceFile) -> bool {
        let broken_files = self.broken_files.get_or_init(|| {
            let all = self.judgements.iter().flat_map(|it| it.sightings()).map(|it| it.diagnostic);
            let errors = all.filter(|it| it.code == Code::SyntaxError);
            errors.map(|it| &*it.location.file.path).collect()
        });
        broken_files.contains(&*file.path)
    }

    fn masks(&self, location: &Location, lines: TextRange) -> Vec<Mask> {
        let file = &location.file;
        if file.role == Role::Data {
            if !self.has_secrets {
                return Vec::new();
            }
            if self.is_broken(file) || file.is_broken_settings() {
                return whole_lines(location, lines);
            }
            // tfcond.toml is the one such file in which a secret itself may be marked.
            let of_roots =
                self.judgements.iter().flat_map(|it| it.loaded.masks(&file.locate(lines)));
            return of_roots.chain(in_data(location, lines)).collect();
        }
        if !self.has_secrets && !matches!(file.role, Role::Variables | Role::Wrapper) {
            return Vec::new();
        }
        let readers = self.readers_of(&file.path).iter();
        let by_root: Vec<_> = readers.map(|it| it.loaded.masks(&file.locate(lines))).collect();
        // A root has its doubts about each input that is meant for another one.
        let is_kept = |mask: &&Mask| {
            let overlaps = |other: &Mask| other.range.intersect(mask.range).is_some();
            let is_shared = by_root.iter().all(|masks| masks.iter().any(overlaps));
            self.has_secrets || is_shared
        };
        by_root.iter().flatten().filter(is_kept).copied().collect()
    }
}

fn sources_with_credentials(file: &Arc<SourceFile>) -> Vec<Mask> {
    let calls = file.blocks().filter(|block| block.kind.text == "module");
    let sources = calls.filter_map(|call| Some(call.attribute("source")?.value_location()));
    let has_credentials = |source: &Location| {
        Package::parse(source.text().trim_matches('"'), None).0.has_credentials()
    };
    sources.filter(has_credentials).map(|source| Mask::secret(source.range)).collect()
}

/// In a file that does not parse, nothing tells a key from a value.
fn whole_lines(location: &Location, lines: TextRange) -> Vec<Mask> {
    let text = &location.file.text[lines];
    let indentation = TextSize::of(text) - TextSize::of(text.trim_start());
    vec![Mask::doubtful(TextRange::new(lines.start() + indentation, lines.end()))]
}

/// Which call reads which file takes evaluating, so of a data file only the marked value and its
/// key are shown. No diagnostic marks a value that is itself secret.
fn in_data(location: &Location, lines: TextRange) -> Vec<Mask> {
    let (source, range) = (&location.file.text, location.range);
    let is_layout = |it: char| it.is_whitespace() || "-,:[]{}".contains(it);
    let is_in_key = |it: char| it.is_alphanumeric() || "_-./\"'".contains(it);

    let before = &source[TextRange::new(lines.start(), range.start())];
    let others = match before.trim_end().strip_suffix(':') {
        Some(keyed) => keyed.trim_end().trim_end_matches(is_in_key),
        None => before,
    };
    let (marked, after) = (location.text(), &source[TextRange::new(range.end(), lines.end())]);
    let is_collection = marked.starts_with(['{', '[', '-'])
        && marked.contains(|it: char| "{[ ".contains(it))
        || marked.contains('\n')
        || !marked.starts_with(['"', '\'']) && marked.contains(": ");
    let marked = if is_collection { marked } else { "" };

    let parts = [(lines.start(), others), (range.start(), marked), (range.end(), after)];
    let masks = parts.into_iter().map(|(start, text)| {
        let layout = &text[..text.len() - text.trim_start_matches(is_layout).len()];
        let content = text.trim_matches(is_layout);
        Mask::doubtful(TextRange::at(start + TextSize::of(layout), TextSize::of(content)))
    });
    masks.filter(|mask| !mask.range.is_empty()).collect()
}
