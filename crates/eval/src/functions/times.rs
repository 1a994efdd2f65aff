//! Dates and times.

use std::time::UNIX_EPOCH;

use tfcond_value::{Cause, Reason};

use super::{Arguments, CallError, CallResult, declare};
use crate::Feature;
use crate::formats::time::{Strictness, Timestamp, parse_duration};

declare! {
    /// An RFC 3339 timestamp in a format such as `DD MMM YYYY hh:mm ZZZ`.
    formatdate(format: string, timestamp: string) -> string = format_date;
    /// The time of the plan, in RFC 3339 form.
    plantimestamp() -> string = |it| Ok(now(it).to_string().into()),
        needs(Feature::PlanTimestamp);
    /// The timestamp that is a duration such as `1h30m` or `-10s` later.
    timeadd(timestamp: string, duration: string) -> string = add, may_be_null();
    /// -1, 0 or 1, as the first timestamp is before, at or after the second.
    timecmp(first: string, second: string) -> number = compare, needs(Feature::TimeCmp);
    /// The time of the apply, in RFC 3339 form. Unknown until then.
    timestamp() -> string =
        |_| Err(CallError::Unknown(Reason::new(Cause::Inherent, "timestamp gives the time of the apply")));
}

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub(super) fn now(arguments: &Arguments<'_>) -> Timestamp {
    let elapsed = arguments.scope.host().now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Timestamp::UNIX_EPOCH.after(elapsed.as_nanos().try_into().unwrap_or(i64::MAX))
}

fn timestamp_argument(
    arguments: &Arguments<'_>,
    index: usize,
    strictness: Strictness,
) -> Result<Timestamp, CallError> {
    Timestamp::parse(arguments.string(index), strictness)
        .ok_or_else(|| arguments.mismatch(index, "a timestamp such as \"2030-12-31T23:59:59Z\""))
}

fn add(arguments: &Arguments<'_>) -> CallResult {
    let time = timestamp_argument(arguments, 0, Strictness::Rfc3339)?;
    let wanted = "a duration such as \"1h30m\", of under 292 years and with no unit above hours,";
    let duration =
        parse_duration(arguments.string(1)).ok_or_else(|| arguments.mismatch(1, wanted))?;
    Ok(time.after(duration).to_string().into())
}

fn compare(arguments: &Arguments<'_>) -> CallResult {
    let instant = |index| timestamp_argument(arguments, index, Strictness::Lenient);
    Ok((instant(0)?.unix_nanoseconds().cmp(&instant(1)?.unix_nanoseconds()) as i32).into())
}

fn format_date(arguments: &Arguments<'_>) -> CallResult {
    let time = timestamp_argument(arguments, 1, Strictness::Rfc3339)?;
    let mut rest = arguments.string(0);
    let mut text = String::new();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' => {
                quoted(rest, &mut text).ok_or_else(|| CallError::at(0, "a `'` is never closed"))?
            }
            _ if first.is_ascii_alphabetic() => {
                let verb = &rest[..rest.find(|it| it != first).unwrap_or(rest.len())];
                let unknown = || {
                    format!(
                        "`{verb}` is not a date or time field; put literal letters in single quotes"
                    )
                };
                text += &field(&time, verb).ok_or_else(|| CallError::at(0, unknown()))?;
                verb.len()
            }
            _ => {
                text.push(first);
                first.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    Ok(text.into())
}

/// Copies the quoted text that `format` starts with, and gives its length. `''` is an apostrophe.
fn quoted(format: &str, text: &mut String) -> Option<usize> {
    if format.starts_with("''") {
        text.push('\'');
        return Some(2);
    }
    let mut rest = &format[1..];
    loop {
        let (part, after) = rest.split_once('\'')?;
        *text += part;
        let Some(after) = after.strip_prefix('\'') else { return Some(format.len() - after.len()) };
        text.push('\'');
        if after.is_empty() {
            return Some(format.len());
        }
        rest = after;
    }
}

fn field(time: &Timestamp, verb: &str) -> Option<String> {
    let padded = |number: i64| format!("{number:00$}", verb.len());
    let (month, weekday) = (MONTHS[time.month as usize - 1], WEEKDAYS[time.weekday()]);
    Some(match verb {
        "YYYY" => padded(time.year),
        "YY" => padded(time.year % 100),
        "MMMM" => month.into(),
        "MMM" => month[..3].into(),
        "MM" | "M" => padded(time.month),
        "DD" | "D" => padded(time.day),
        "EEEE" => weekday.into(),
        "EEE" => weekday[..3].into(),
        "hh" | "h" => padded(time.hour),
        "HH" | "H" => padded((time.hour + 11) % 12 + 1),
        "AA" => if time.hour < 12 { "AM" } else { "PM" }.into(),
        "aa" => if time.hour < 12 { "am" } else { "pm" }.into(),
        "mm" | "m" => padded(time.minute),
        "ss" | "s" => padded(time.second),
        "ZZZZZ" => time.zone(":", None),
        "ZZZZ" => time.zone("", None),
        "ZZZ" => time.zone("", Some("UTC")),
        "Z" => time.zone(":", Some("Z")),
        _ => return None,
    })
}
