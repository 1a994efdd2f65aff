//! Regular expressions.

use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_value::{Cause, Reason, Type, Value};

use super::{Arguments, CallError, CallResult, declare};
use crate::regex::{Match, PatternError, Regex};

declare! {
    /// The first match: its text, a tuple of its groups, or an object of its named groups. No match
    /// is an error.
    regex(pattern: string, string: string) -> any = first_match, typed_by(match_type);
    /// A list of all the matches, each as `regex` gives it.
    regexall(pattern: string, string: string) -> list(any) = all_matches,
        typed_by(|it| match_type(it).map(Type::list));
    /// Replaces every occurrence of a text, or every match of a `/pattern/`, whose groups the
    /// replacement can name as `$1` or `$name`.
    replace(string: string, search: string, replacement: string) -> string = replace;
}

/// Blames the first argument.
impl From<PatternError> for CallError {
    fn from(error: PatternError) -> CallError {
        pattern_failure(error, 0)
    }
}

fn pattern_failure(error: PatternError, argument: usize) -> CallError {
    match error {
        PatternError::Invalid(problem) => CallError::at(argument, problem),
        PatternError::TooLarge => CallError::Unknown(Reason::new(
            Cause::Limit,
            "the regular expression, or its search, is too large",
        )),
    }
}

/// The text at `index`, once paid for: matching reads a byte in about the time of visiting a value.
pub(super) fn searched<'a>(regex: &Regex, arguments: &Arguments<'a>, index: usize) -> &'a str {
    arguments.budget.spend(regex.steps(arguments.string(index)));
    arguments.budget.spend_on_parts(arguments.string(index).len());
    arguments.string(index)
}

fn first_match(arguments: &Arguments<'_>) -> CallResult {
    let regex = extracting_regex(arguments.string(0))?;
    match regex.find(searched(&regex, arguments, 1))? {
        Some(found) => Ok(extract(&regex, &found)),
        None => {
            Err(CallError::new(format!("the pattern does not match {}", arguments[1].describe())))
        }
    }
}

fn all_matches(arguments: &Arguments<'_>) -> CallResult {
    let regex = extracting_regex(arguments.string(0))?;
    let mut values = Vec::new();
    for found in regex.matches(searched(&regex, arguments, 1))? {
        arguments.reserve(regex.groups().len() + 1)?;
        values.push(extract(&regex, &found?));
    }
    Ok(Value::list(extracted_type(&regex), values))
}

fn match_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    let Some(pattern) = arguments[0].as_str() else { return Ok(Type::Dynamic) };
    extracting_regex(pattern).map(|regex| extracted_type(&regex))
}

fn extracting_regex(pattern: &str) -> Result<Arc<Regex>, CallError> {
    let regex = Regex::cached(pattern)?;
    if !regex.groups().iter().map(Option::is_some).all_equal() {
        return Err(CallError::at(
            0,
            "it mixes named and unnamed groups; name them all, or write the unnamed ones as `(?:...)`",
        ));
    }
    Ok(regex)
}

fn extracted_type(regex: &Regex) -> Type {
    match regex.groups() {
        [] => Type::String,
        groups @ [None, ..] => Type::tuple(groups.iter().map(|_| Type::String)),
        groups => {
            Type::object(groups.iter().flatten().unique().map(|it| (it.clone(), Type::String)))
        }
    }
}

fn extract(regex: &Regex, found: &Match<'_>) -> Value {
    let group = |index| found.group(index).map_or(Value::null(Type::String), Value::from);
    match regex.groups() {
        [] => group(0),
        groups @ [None, ..] => Value::tuple((1..=groups.len()).map(group)),
        groups => Value::object(groups.iter().flatten().cloned().zip((1..).map(group))),
    }
}

fn replace(arguments: &Arguments<'_>) -> CallResult {
    let [text, sought, replacement] = [0, 1, 2].map(|index| arguments.string(index));
    let Some(pattern) = sought.strip_prefix('/').and_then(|it| it.strip_suffix('/')) else {
        arguments.reserve_text(text.matches(sought).count().saturating_mul(replacement.len()))?;
        return Ok(text.replace(sought, replacement).into());
    };
    let regex = Regex::cached(pattern).map_err(|error| pattern_failure(error, 1))?;
    let mut replaced = String::new();
    let mut position = 0;
    for found in regex.matches(searched(&regex, arguments, 0))? {
        let found = found?;
        replaced += &text[position..found.range.start];
        position = found.range.end;
        let mut rest = replacement;
        while !rest.is_empty() {
            replaced += next_piece(&mut rest, regex.groups(), &found);
            arguments.budget.check_text(replaced.len());
            arguments.reserve(4)?;
        }
    }
    Ok((replaced + &text[position..]).into())
}

/// Takes plain text, `$$`, `$name` or `${name}` off the start of a replacement.
fn next_piece<'a>(rest: &mut &'a str, groups: &[Option<SmolStr>], found: &Match<'a>) -> &'a str {
    let Some(after) = rest.strip_prefix('$') else {
        let plain;
        (plain, *rest) = rest.split_at(rest.find('$').unwrap_or(rest.len()));
        return plain;
    };
    let Some((name, after)) = leading_name(after) else {
        *rest = after.strip_prefix('$').unwrap_or(after);
        return "$";
    };
    *rest = after;
    let text = match name.parse() {
        Ok(index) if name == "0" || !name.starts_with('0') => found.group(index),
        _ => (groups.iter().positions(|it| it.as_deref() == Some(name)))
            .find_map(|index| found.group(index + 1)),
    };
    text.unwrap_or_default()
}

fn leading_name(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('{').unwrap_or(text);
    let end = inside.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(inside.len());
    let (name, rest) = inside.split_at(end);
    let rest = if text.starts_with('{') { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}
