//! Which members a set keeps, and in what order.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::fmt::Write;

use itertools::Itertools;

use crate::{Data, Equal, Notation, Type, Value};

/// Known values come first, then unknowns, then null. No unknown repeats another.
pub(crate) fn sorted_members(mut values: Vec<Value>, element: &Type) -> Vec<Value> {
    if element.is_primitive() {
        values.sort_by(compare_primitives);
        values.dedup_by(|left, right| is_repeat(left, right));
        return values;
    }
    let keyed = values.iter().map(|value| (rank(value), sort_key(value), value));
    let keyed = keyed.sorted_by(|left, right| (left.0, &left.1).cmp(&(right.0, &right.1)));
    let keyed = keyed.collect_vec();
    let mut seen = HashSet::with_capacity(keyed.len());
    let members =
        keyed.iter().filter(|(_, key, it)| !it.is_wholly_known() || seen.insert((key, Equal(it))));
    members.map(|&(_, _, value)| value.clone()).collect()
}

/// The order of two members of one set.
pub(crate) fn compare_members(left: &Value, right: &Value) -> Ordering {
    compare_primitives(left, right).then_with(|| sort_key(left).cmp(&sort_key(right)))
}

fn is_repeat(left: &Value, right: &Value) -> bool {
    match (left.data(), right.data()) {
        // Sets tell zero from negative zero, although `==` does not.
        (Data::Number(left), Data::Number(right)) => {
            left.equals(right) && left.has_minus_sign() == right.has_minus_sign()
        }
        _ => left.known_equals(right) == Some(true),
    }
}

fn rank(value: &Value) -> u8 {
    match value.data() {
        Data::Unknown(_) => 1,
        Data::Null(_) => 2,
        _ => 0,
    }
}

fn compare_primitives(left: &Value, right: &Value) -> Ordering {
    match (left.data(), right.data()) {
        (Data::String(left), Data::String(right)) => left.cmp(right),
        (Data::Number(left), Data::Number(right)) => {
            left.cmp(right).then(right.has_minus_sign().cmp(&left.has_minus_sign()))
        }
        (Data::Bool(left), Data::Bool(right)) => left.cmp(right),
        _ => rank(left).cmp(&rank(right)),
    }
}

/// Terraform orders collections by the bytes of this rendering, so `[10]` comes before `[9]`.
fn sort_key(value: &Value) -> String {
    let mut key = String::new();
    write_key(value, &mut key);
    key
}

fn write_key(value: &Value, key: &mut String) {
    let (open, close) = match value.data() {
        Data::Unknown(_) => return key.push('?'),
        Data::Null(_) => return key.push('~'),
        Data::Bool(it) => return key.push(if *it { 'T' } else { 'F' }),
        Data::Number(number) => return key.push_str(&number.format(Notation::Compact, Some(10))),
        Data::String(text) => return write_go_quoted(text, key),
        Data::List(_) | Data::Set(_) => ('[', ']'),
        Data::Map(_) => ('{', '}'),
        Data::Tuple(_) | Data::Object(_) => ('<', '>'),
    };
    key.push(open);
    for (index, part) in value.values().enumerate() {
        if let Data::Map(entries) = value.data() {
            write_go_quoted(&entries[index].0, key);
            key.push(':');
        }
        write_key(part, key);
        key.push(';');
    }
    key.push(close);
}

fn write_go_quoted(text: &str, key: &mut String) {
    key.push('"');
    for character in text.chars() {
        let code = u32::from(character);
        _ = match character {
            '"' | '\\' => write!(key, "\\{character}"),
            '\x07'..='\r' => write!(key, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
            _ if crate::display::is_printable(character) => key.write_char(character),
            '\0'..='\x7f' => write!(key, "\\x{code:02x}"),
            '\0'..='\u{ffff}' => write!(key, "\\u{code:04x}"),
            _ => write!(key, "\\U{code:08x}"),
        };
    }
    key.push('"');
}
