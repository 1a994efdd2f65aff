//! Text with `{name}` in it, and the paths that it matches.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tfcond_syntax::is_identifier;

use crate::System;
use crate::paths::join;

/// What each `{name}` stands for.
pub(super) type Bindings = BTreeMap<String, String>;

pub(super) struct Pattern<'a>(Vec<Piece<'a>>);

#[derive(Clone, Copy)]
enum Piece<'a> {
    Text(&'a str),
    Name(&'a str),
}

impl<'a> Pattern<'a> {
    /// `{{name}}` is the text `{name}`. Any other brace is itself.
    pub(super) fn parse(mut text: &'a str) -> Pattern<'a> {
        let mut pieces = Vec::new();
        while let Some(brace) = text.find('{') {
            pieces.push(Piece::Text(&text[..brace]));
            let inside = &text[brace + 1..];
            let (piece, rest) = if let Some((name, rest)) = name_between(inside, "{", "}}") {
                (Piece::Text(&inside[..name.len() + "{}".len()]), rest)
            } else if let Some((name, rest)) = name_between(inside, "", "}") {
                (Piece::Name(name), rest)
            } else {
                (Piece::Text("{"), inside)
            };
            pieces.push(piece);
            text = rest;
        }
        pieces.push(Piece::Text(text));
        Pattern(pieces)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> + use<'a, '_> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Name(name) => Some(*name),
            Piece::Text(_) => None,
        })
    }

    /// Whether nothing says where one name ends and the next starts.
    pub(super) fn has_adjacent_names(&self) -> bool {
        self.0.windows(3).any(|it| matches!(it, [Piece::Name(_), Piece::Text(""), Piece::Name(_)]))
    }

    /// `None` if a name has no value.
    pub(super) fn fill(&self, bindings: &Bindings) -> Option<String> {
        let text = |piece: &Piece<'a>| match *piece {
            Piece::Text(text) => Some(text),
            Piece::Name(name) => bindings.get(name).map(String::as_str),
        };
        self.0.iter().map(text).collect()
    }
}

fn name_between<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str)> {
    text.strip_prefix(open)?.split_once(close).filter(|(name, _)| is_identifier(name))
}

/// The paths from `dir` that exist and match `pattern`, each with `bindings` and what it adds to them.
pub(super) fn matching_paths(
    system: &dyn System,
    dir: &Path,
    pattern: &str,
    bindings: &Bindings,
) -> Vec<(PathBuf, Bindings)> {
    let mut found = vec![(dir.to_owned(), bindings.clone())];
    for segment in Path::new(pattern) {
        let segment = segment.to_string_lossy();
        let segment = Pattern::parse(&segment);
        found = found.iter().flat_map(|(dir, it)| step(system, dir, &segment, it)).collect();
    }
    found.retain(|(path, _)| system.canonicalize(path).is_ok());
    found
}

fn step(
    system: &dyn System,
    dir: &Path,
    segment: &Pattern,
    bindings: &Bindings,
) -> Vec<(PathBuf, Bindings)> {
    if let Some(name) = segment.fill(bindings) {
        return vec![(join(dir, name), bindings.clone())];
    }
    let mut found = Vec::new();
    for entry in system.list(dir).unwrap_or_default().iter() {
        let ways = bind(&segment.0, &entry.name, bindings);
        found.extend(ways.into_iter().map(|bindings| (dir.join(&entry.name), bindings)));
    }
    found
}

/// Each way in which `pieces` match all of `text`, with the shortest values first. As in a shell,
/// what starts with a dot is matched only by a written one.
fn bind(pieces: &[Piece], text: &str, bindings: &Bindings) -> Vec<Bindings> {
    let Some((first, later)) = pieces.split_first() else {
        return if text.is_empty() { vec![bindings.clone()] } else { Vec::new() };
    };
    let after = |start: &str, bindings: &Bindings| match text.strip_prefix(start) {
        Some(rest) => bind(later, rest, bindings),
        None => Vec::new(),
    };
    match *first {
        Piece::Text(start) => after(start, bindings),
        Piece::Name(name) if bindings.contains_key(name) => after(&bindings[name], bindings),
        Piece::Name(_) if text.starts_with('.') => Vec::new(),
        Piece::Name(name) => {
            let (mut ways, mut bindings) = (Vec::new(), bindings.clone());
            for (start, last) in text.char_indices() {
                let value = &text[..start + last.len_utf8()];
                bindings.insert(name.to_owned(), value.to_owned());
                ways.extend(after(value, &bindings));
            }
            ways
        }
    }
}
