//! The functions of hashicorp/assert, as of its release 0.15. The value under test comes last.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::de::IgnoredAny;
use tfcond_value::{Cause, Number, Reason, Value};

use super::patterns::searched;
use super::times::now;
use super::{Arguments, CallError, CallResult, Function, declare};
use crate::formats::document::DecodeError;
use crate::formats::network::parse_length;
use crate::formats::time::{Strictness, Timestamp};
use crate::formats::yaml;
use crate::regex::Regex;
use crate::{ErrorKind, unicode};

declare! {
    /// Whether the number is in the range, both ends included.
    between(low: number, high: number, number: number) -> bool =
        |it| Ok((it.number(0)..=it.number(1)).contains(&it.number(2)).into());
    /// Whether the string is an IPv4 or IPv6 prefix.
    cidr(prefix: string) -> bool = |it| Ok(prefix_address(it).is_some().into());
    /// Whether the string is an IPv4 prefix.
    cidrv4(prefix: string) -> bool = |it| Ok(prefix_address(it).is_some_and(|it| it.is_ipv4()).into());
    /// Whether the string is an IPv6 prefix.
    cidrv6(prefix: string) -> bool = |it| Ok(prefix_address(it).is_some_and(|it| it.is_ipv6()).into());
    /// Whether the list has the element.
    contains(list: list(string), element: string) -> bool =
        |it| Ok(strings(it, 0)?.values().any(|element| *element == it[1]).into());
    /// Whether the string has no characters.
    empty(string: string) -> bool = |it| Ok(it.string(0).is_empty().into());
    /// Whether the string ends with the suffix.
    ends_with(suffix: string, string: string) -> bool =
        |it| Ok(it.string(1).ends_with(it.string(0)).into());
    /// Whether the two numbers are equal.
    equal(expected: number, number: number) -> bool = |it| compare(it, Number::eq);
    /// Whether the string is an RFC 3339 timestamp in the past.
    expired(timestamp: string) -> bool = expired;
    /// Whether the value is false.
    false(value: bool) -> bool = |it| Ok((it[0].as_bool() == Some(false)).into());
    /// Whether the second number is greater than the first.
    greater(bound: number, number: number) -> bool = |it| compare(it, Number::gt);
    /// Whether the second number is at least the first.
    greater_or_equal(bound: number, number: number) -> bool = |it| compare(it, Number::ge);
    /// Whether the number is a registered HTTP status of the 400s.
    http_client_error(status: number) -> bool =
        |it| Ok(matches!(it.integer(0)?, 400..=418 | 421..=426 | 428 | 429 | 431 | 451).into());
    /// Whether the number is a registered HTTP status of the 300s.
    http_redirect(status: number) -> bool =
        |it| Ok(matches!(it.integer(0)?, 300..=305 | 307 | 308).into());
    /// Whether the number is a registered HTTP status of the 500s.
    http_server_error(status: number) -> bool =
        |it| Ok(matches!(it.integer(0)?, 500..=508 | 510 | 511).into());
    /// Whether the number is a registered HTTP status of the 200s.
    http_success(status: number) -> bool = |it| Ok(matches!(it.integer(0)?, 200..=208 | 226).into());
    /// Whether the string is an IPv4 or IPv6 address.
    ip(address: string) -> bool = |it| is_address(it, |_| true);
    /// Whether the string is an IPv4 address.
    ipv4(address: string) -> bool = |it| is_address(it, IpAddr::is_ipv4);
    /// Whether the string is an IPv6 address.
    ipv6(address: string) -> bool = |it| is_address(it, IpAddr::is_ipv6);
    /// Whether the map has the key.
    key(key: string, map: map(string)) -> bool =
        |it| Ok(strings(it, 1)?.attribute(it.string(0)).is_some().into());
    /// Whether the second number is less than the first.
    less(bound: number, number: number) -> bool = |it| compare(it, Number::lt);
    /// Whether the second number is at most the first.
    less_or_equal(bound: number, number: number) -> bool = |it| compare(it, Number::le);
    /// Whether every letter of the string is in lower case.
    lowercased(string: string) -> bool = |it| all_letters(it, unicode::is_lowercase);
    /// Whether the number is below zero.
    negative(number: number) -> bool = |it| Ok(it.number(0).is_negative().into());
    /// Whether the string has any characters.
    not_empty(string: string) -> bool = |it| Ok((!it.string(0).is_empty()).into());
    /// Whether the two numbers differ.
    not_equal(unexpected: number, number: number) -> bool = |it| compare(it, Number::ne);
    /// Whether the value is anything but null.
    not_null(value: any [NULL UNTYPED]) -> bool = |it| Ok((!is_null(it)?).into());
    /// Whether the value is null.
    null(value: any [NULL UNTYPED]) -> bool = |it| Ok(is_null(it)?.into());
    /// Whether the number is above zero.
    positive(number: number) -> bool = |it| Ok((*it.number(0) > Number::from(0)).into());
    /// Whether the pattern matches anywhere in the string.
    regex(pattern: string, string: string) -> bool = matches_pattern;
    /// Whether the string starts with the prefix.
    starts_with(prefix: string, string: string) -> bool =
        |it| Ok(it.string(1).starts_with(it.string(0)).into());
    /// Whether the value is true.
    true(value: bool) -> bool = |it| Ok(it[0].clone());
    /// Whether every letter of the string is in upper case.
    uppercased(string: string) -> bool = |it| all_letters(it, unicode::is_uppercase);
    /// Whether the string is a JSON object, or null.
    valid_json(json: string) -> bool = valid_json;
    /// Whether the string is a YAML mapping, or null.
    valid_yaml(yaml: string) -> bool = valid_yaml;
    /// Whether the map has the value.
    value(value: string, map: map(string)) -> bool =
        |it| Ok(strings(it, 1)?.values().any(|value| *value == it[0]).into());
}

pub(super) fn provided() -> Vec<Function> {
    functions().into_iter().map(|it| it.provided_by("hashicorp/assert")).collect()
}

fn is_null(arguments: &Arguments<'_>) -> Result<bool, CallError> {
    arguments.require_wholly_known()?;
    Ok(arguments[0].is_null())
}

fn compare(arguments: &Arguments<'_>, holds: fn(&Number, &Number) -> bool) -> CallResult {
    Ok(holds(arguments.number(1), arguments.number(0)).into())
}

fn all_letters(arguments: &Arguments<'_>, has_case: fn(char) -> bool) -> CallResult {
    Ok(arguments.string(0).chars().filter(|&it| unicode::is_letter(it)).all(has_case).into())
}

/// A list or map of strings, in which the provider takes no null.
fn strings<'a>(arguments: &'a Arguments<'_>, index: usize) -> Result<&'a Value, CallError> {
    arguments.require_wholly_known()?;
    if arguments[index].values().any(Value::is_null) {
        return Err(CallError::at(index, "one of its elements is null").with_kind(ErrorKind::Null));
    }
    Ok(&arguments[index])
}

fn matches_pattern(arguments: &Arguments<'_>) -> CallResult {
    let regex = Regex::cached(arguments.string(0))?;
    Ok(regex.find(searched(&regex, arguments, 1))?.is_some().into())
}

/// Unlike Terraform's own functions, the provider refuses leading zeros.
fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok()
}

fn is_address(arguments: &Arguments<'_>, is_of_family: fn(&IpAddr) -> bool) -> CallResult {
    Ok(address(arguments.string(0)).is_some_and(|it| is_of_family(&it.to_canonical())).into())
}

fn prefix_address(arguments: &Arguments<'_>) -> Option<IpAddr> {
    let (text, length) = arguments.string(0).split_once('/')?;
    let address = address(text)?;
    parse_length(length, if address.is_ipv4() { 32 } else { 128 })?;
    Some(address.to_canonical())
}

fn expired(arguments: &Arguments<'_>) -> CallResult {
    let time = Timestamp::parse(arguments.string(0), Strictness::Lenient);
    Ok(time.is_some_and(|it| it.unix_nanoseconds() < now(arguments).unix_nanoseconds()).into())
}

fn valid_json(arguments: &Arguments<'_>) -> CallResult {
    let object = serde_json::from_str::<Option<BTreeMap<String, IgnoredAny>>>(arguments.string(0));
    Ok(object.is_ok().into())
}

/// The provider's reader takes some things that `yamldecode` refuses, and refuses repeated keys.
fn valid_yaml(arguments: &Arguments<'_>) -> CallResult {
    let text = arguments.string(0);
    match yaml::check_syntax(text) {
        Ok(()) => {}
        Err(DecodeError::Invalid { .. }) => return Ok(false.into()),
        Err(DecodeError::Limit(reason)) => return Err(CallError::Unknown(reason)),
    }
    match yaml::decode(text) {
        Ok(document) => {
            let is_mapping = document.value.is_null() || document.value.as_entries().is_some();
            Ok((is_mapping && !document.repeats_a_key()).into())
        }
        Err(DecodeError::Invalid { problem, .. }) if problem == yaml::NO_DOCUMENT => {
            Ok(true.into())
        }
        Err(_) => Err(CallError::Unknown(Reason::new(
            Cause::Unsupported,
            "only the provider can judge this YAML",
        ))),
    }
}
