//! Strings. Positions and lengths count what a reader sees as one character.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_value::{Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use super::{Arguments, CallError, CallResult, declare};
use crate::{ErrorKind, Feature, unicode};

declare! {
    /// The string without any line breaks at its end.
    chomp(string: string) -> string = |it| Ok(it.string(0).trim_end_matches(['\r', '\n']).into());
    /// Whether the string ends with the suffix.
    endswith(string: string, suffix: string) -> bool =
        |it| Ok(it.string(0).ends_with(it.string(1)).into()), needs(Feature::StartsWith);
    /// Puts that many spaces before every line but the first.
    indent(spaces: number, string: string) -> string = indent;
    /// The strings of the lists, with the separator between them.
    join(separator: string, lists: list(string) [VARIADIC]) -> string = join;
    /// The string in lower case.
    lower(string: string [UNTYPED]) -> string = |it| Ok(map_characters(it, unicode::to_lower));
    /// The parts of the string between the separators.
    split(separator: string, string: string) -> list(string) = split;
    /// Whether the string starts with the prefix.
    startswith(string: string [UNKNOWN], prefix: string) -> bool = starts_with, needs(Feature::StartsWith);
    /// Whether the part occurs anywhere in the string.
    strcontains(string: string, part: string) -> bool =
        |it| Ok(it.string(0).contains(it.string(1)).into()), needs(Feature::StrContains), may_be_null();
    /// The string with its characters in reverse order.
    strrev(string: string [UNTYPED]) -> string =
        |it| Ok(it.string(0).graphemes(true).rev().collect::<String>().into());
    /// That many characters from the offset. A negative offset counts from the end, and a negative
    /// length takes the rest.
    substr(string: string [UNTYPED], offset: number [UNTYPED], length: number [UNTYPED]) -> string =
        substring;
    /// The string with the first letter of each word in upper case.
    title(string: string) -> string = title;
    /// The string without any of these characters at either end.
    trim(string: string, characters: string) -> string = trim;
    /// The string without the prefix, if it starts with it.
    trimprefix(string: string, prefix: string) -> string =
        |it| Ok(it.string(0).strip_prefix(it.string(1)).unwrap_or(it.string(0)).into());
    /// The string without white space at either end.
    trimspace(string: string) -> string = |it| Ok(it.string(0).trim().into());
    /// The string without the suffix, if it ends with it.
    trimsuffix(string: string, suffix: string) -> string =
        |it| Ok(it.string(0).strip_suffix(it.string(1)).unwrap_or(it.string(0)).into());
    /// The string in upper case.
    upper(string: string [UNTYPED]) -> string = |it| Ok(map_characters(it, unicode::to_upper));
}

fn indent(arguments: &Arguments<'_>) -> CallResult {
    let spaces = usize::try_from(arguments.integer(0)?);
    let spaces = spaces.map_err(|_| arguments.mismatch(0, "zero or more"))?;
    let text = arguments.string(1);
    arguments.reserve_text(spaces.saturating_mul(text.matches('\n').count().max(1)))?;
    Ok(text.replace('\n', &("\n".to_owned() + &" ".repeat(spaces))).into())
}

fn join(arguments: &Arguments<'_>) -> CallResult {
    if arguments.len() < 2 {
        return Err(CallError::new("it needs a list after the separator"));
    }
    arguments.require_wholly_known()?;
    let mut parts = Vec::new();
    for list in 1..arguments.len() {
        for (index, element) in arguments.elements(list).iter().enumerate() {
            let null = || CallError::at(list, format!("element {index} is null"));
            parts.push(element.as_str().ok_or_else(|| null().with_kind(ErrorKind::Null))?);
        }
    }
    arguments.reserve_text(parts.len().saturating_mul(arguments.string(0).len()))?;
    Ok(parts.join(arguments.string(0)).into())
}

fn map_characters(arguments: &Arguments<'_>, map: fn(char) -> char) -> Value {
    arguments.string(0).chars().map(map).collect::<String>().into()
}

fn split(arguments: &Arguments<'_>) -> CallResult {
    let (separator, text) = (arguments.string(0), arguments.string(1));
    arguments.reserve(text.matches(separator).count())?;
    let parts = text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    Ok(Value::list(Type::String, parts.map(Value::from)))
}

fn starts_with(arguments: &Arguments<'_>) -> CallResult {
    let prefix = arguments.string(1);
    match arguments[0].as_unknown() {
        None => Ok(arguments.string(0).starts_with(prefix).into()),
        Some(unknown) if unknown.prefix().len() >= prefix.len() => {
            Ok(unknown.prefix().starts_with(prefix).into())
        }
        Some(unknown) => Ok(unknown.derive(Type::Bool)),
    }
}

fn substring(arguments: &Arguments<'_>) -> CallResult {
    let characters = arguments.string(0).graphemes(true);
    let (offset, length) = (arguments.integer(1)?, arguments.integer(2)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start =
        if offset < 0 { characters.clone().count().saturating_sub(distance) } else { distance };
    // After a negative offset, Terraform takes the rest for a length of zero too.
    let length = usize::try_from(length).ok().filter(|&length| length > 0 || offset >= 0);
    Ok(characters.skip(start).take(length.unwrap_or(usize::MAX)).collect::<String>().into())
}

fn title(arguments: &Arguments<'_>) -> CallResult {
    let separates =
        |it: char| it.is_whitespace() || it.is_ascii() && !it.is_alphanumeric() && it != '_';
    let pairs = [' '].into_iter().chain(arguments.string(0).chars()).tuple_windows();
    let titled =
        pairs.map(|(before, it)| if separates(before) { unicode::to_title(it) } else { it });
    Ok(titled.collect::<String>().into())
}

fn trim(arguments: &Arguments<'_>) -> CallResult {
    let unwanted: FxHashSet<char> = arguments.string(1).chars().collect();
    Ok(arguments.string(0).trim_matches(|it| unwanted.contains(&it)).into())
}
