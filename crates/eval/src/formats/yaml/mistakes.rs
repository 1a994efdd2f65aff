//! Puts the parser's complaints into plain words, at the place that has to change.

use crate::formats::document::DecodeError;

/// The parser gave up at `stop`, in a part of `text` that it had begun to read at `start`.
pub(super) fn explain(
    text: &str,
    complaint: &'static str,
    start: usize,
    stop: usize,
) -> DecodeError {
    // What is left open is noticed only at the next key, or at the end.
    let is_left_open = stop >= text.trim_end().len()
        || text.get(start..stop).is_some_and(|it| it.contains('\n'))
            && indentation_at(text, stop) <= indentation_at(text, start);
    let is_at_tab = text.get(stop..).is_some_and(|it| it.starts_with('\t'));
    let (problem, offset) = match complaint {
        "could not find expected ':'" => ("this key has no `:` after it", start),
        "found unexpected end of stream" => ("this string has no closing quote", start),
        "did not find expected ',' or ']'" if is_left_open => {
            ("this `[` has no closing `]`", start)
        }
        "did not find expected ',' or '}'" if is_left_open => {
            ("this `{` has no closing `}`", start)
        }
        "did not find expected ',' or ']'" => ("a comma or `]` is missing", stop),
        "did not find expected ',' or '}'" => ("a comma or `}` is missing", stop),
        "did not find expected node content" => ("a value is missing", stop),
        "did not find expected key" | "did not find expected '-' indicator" => (
            "this does not line up with the entries above it, or a quote before it is not closed",
            stop,
        ),
        "mapping values are not allowed in this context" => (
            "this `:` is inside a value. Check the indentation and the `:` of the line above, or \
            quote the value",
            stop,
        ),
        "block sequence entries are not allowed in this context" => {
            ("a `-` entry has to start a line of its own", stop)
        }
        "found character that cannot start any token"
        | "found a tab character that violates indentation"
        | "found a tab character where an indentation space is expected"
            if is_at_tab =>
        {
            ("a tab cannot indent. Use spaces", stop)
        }
        "found character that cannot start any token" => {
            ("a value that starts with this character needs quotes", stop)
        }
        _ => (complaint, stop),
    };
    DecodeError::Invalid { problem: problem.into(), offset }
}

fn indentation_at(text: &str, offset: usize) -> usize {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    line.len() - line.trim_start().len()
}
