//! What a YAML scalar means to Terraform: YAML 1.1's booleans and dates, with 1.2's numbers.

use tfcond_value::{Number, Value};

use crate::formats::time::{Strictness, Timestamp};
use crate::formats::{document, from_base64};

pub(super) const UNKNOWN_TAG: &str = "Terraform does not support this tag here";

/// `int` for `!!int`; nothing that is valid for a custom tag.
pub(super) fn kind(tag: &str) -> &str {
    tag.strip_prefix("tag:yaml.org,2002:").unwrap_or("custom")
}

pub(super) fn resolve(
    text: &str,
    tag: Option<&str>,
    is_quoted: bool,
) -> Result<Value, &'static str> {
    const MISFIT: &str = "the value does not fit its tag";
    let kind = tag.map(kind);
    match kind {
        None | Some("bool" | "int" | "float" | "null" | "timestamp") => {}
        Some("str") => return Ok(text.into()),
        Some("binary") => return from_base64(text).map(|_| text.into()).ok_or(MISFIT),
        Some(_) => return Err(UNKNOWN_TAG),
    }
    // Text that starts like a keyword or a number is taken at face value, whatever its tag.
    if text.bytes().next().is_none_or(|it| it.is_ascii_digit() || b"+-.~yYnNtTfFoO".contains(&it)) {
        if is_quoted {
            return Ok(text.into());
        }
        if kind.is_none() && matches!(text, ".nan" | ".NaN" | ".NAN") {
            return Err("Terraform has no NaN");
        }
        if let Some(value) = keyword(text) {
            return Ok(value);
        }
        if is_number(text) {
            return number(text).ok_or("the number is too large");
        }
    }
    match kind {
        None => Ok(timestamp(text).unwrap_or_else(|| text.into())),
        Some("null") => Ok(Value::NULL),
        Some("int" | "float") => number(&text.replace('_', "")).ok_or(MISFIT),
        Some("timestamp") => timestamp(text).ok_or(MISFIT),
        Some(_) => Err(MISFIT),
    }
}

fn keyword(text: &str) -> Option<Value> {
    Some(match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            false.into()
        }
        "" | "~" | "null" | "Null" | "NULL" => Value::NULL,
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Number::infinity().into(),
        "-.inf" | "-.Inf" | "-.INF" => Number::infinity().negate().into(),
        _ => return None,
    })
}

fn is_number(text: &str) -> bool {
    let are_digits =
        |digits: &str, radix| !digits.is_empty() && digits.chars().all(|it| it.is_digit(radix));
    match text.split_at_checked(2) {
        Some(("0o", digits)) => are_digits(digits, 8),
        Some(("0x", digits)) => are_digits(digits, 16),
        _ if text.starts_with('.') => document::number(text).is_some(),
        // Beyond these characters, Rust and YAML differ on what a float looks like.
        _ => {
            text.bytes().all(|it| it.is_ascii_digit() || b"+-.eE".contains(&it))
                && text.parse::<f64>().is_ok()
        }
    }
}

fn number(text: &str) -> Option<Value> {
    document::number(text).or_else(|| {
        let (prefix, digits) = text.strip_prefix(['+', '-']).unwrap_or(text).split_at_checked(2)?;
        let radix = match prefix {
            "0b" | "0B" => 2,
            "0o" | "0O" => 8,
            "0x" | "0X" => 16,
            _ => return None,
        };
        let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
        let integer = if text.starts_with('-') { i64::try_from(-size).ok()?.into() } else { size };
        Number::from_integer(integer.into()).ok().map(Value::from)
    })
}

fn timestamp(text: &str) -> Option<Value> {
    Timestamp::parse(text, Strictness::Yaml).map(|time| time.to_string().into())
}
