//! Placeholders that keep a var file from loading until a pipeline or a person replaces them.

use crate::layout::is_sample;
use crate::{Code, Diagnostic, Location};

/// What is written around the name of one.
const DELIMITERS: [(&str, &str); 7] =
    [("#{", "}"), ("${", "}"), ("$(", ")"), ("<", ">"), ("__", "__"), ("@", "@"), ("%", "%")];

/// Whether `problem`, which is of a var file, comes from a placeholder.
pub(super) fn explains(problem: &Diagnostic) -> bool {
    let place = &problem.location;
    match problem.code {
        Code::NotConstant => is_name_of_one(place),
        Code::SyntaxError => {
            // `[#{zones}#]` loses its bracket to a comment, and the error shows further down.
            let item = place.file.item_at(place.range.start());
            let start = item.map(|item| place.file.locate(item.range));
            is_on_line(place) || start.is_some_and(|start| is_on_line(&start))
        }
        _ => false,
    }
}

/// For one that parses as a reference: `__SIZE__`, `"${SIZE}"`, or `SIZE` in a sample.
fn is_name_of_one(reference: &Location) -> bool {
    let (name, file) = (reference.text(), &reference.file);
    if name.starts_with("__") && name.ends_with("__") {
        return true;
    }
    let is_interpolated = file.text[..reference.range.start().into()].ends_with("${");
    is_upper_case(name) && (is_interpolated || is_sample(&file.path))
}

fn is_on_line(place: &Location) -> bool {
    let code = outside_strings_and_comments(place.line_and_before().0);
    let is_delimited = DELIMITERS.iter().any(|(opener, closer)| {
        code.match_indices(opener).any(|(start, _)| {
            code[start + opener.len()..].split_once(closer).is_some_and(|(name, _)| is_label(name))
        })
    });
    is_delimited || code.split('$').skip(1).any(|rest| is_upper_case(rest.trim()))
}

fn outside_strings_and_comments(line: &str) -> String {
    let code = line.replace("\\\"", "").split('"').step_by(2).collect::<String>();
    let comments = code.match_indices('#').chain(code.match_indices("//"));
    let starts = comments.map(|(start, _)| start).filter(|&start| !code[start..].starts_with("#{"));
    code[..starts.min().unwrap_or(code.len())].to_owned()
}

/// Such as `size` or `your team`. A reference of Terraform's is a mistake, and no placeholder.
fn is_label(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphanumeric() || " _-.:/|".contains(it))
        && !["var.", "local.", "module.", "data."].iter().any(|it| text.starts_with(it))
}

fn is_upper_case(word: &str) -> bool {
    word.starts_with(|it: char| it.is_ascii_uppercase())
        && word.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_')
}
