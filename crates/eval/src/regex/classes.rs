//! Go's named character classes.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use crate::unicode;

/// The scripts whose whole name looks like one of the four-letter codes, which Go does not take.
const SHORT_SCRIPTS: [&str; 9] =
    ["ahom", "cham", "kawi", "lisu", "miao", "modi", "newa", "thai", "toto"];

/// The characters from `first` to `last`, leaving out surrogates.
pub(super) fn range(first: u32, last: u32) -> ClassUnicode {
    let first = char::from_u32(first).unwrap_or('\u{e000}');
    let last = char::from_u32(last).unwrap_or('\u{d7ff}');
    ClassUnicode::new((first <= last).then(|| ClassUnicodeRange::new(first, last)))
}

pub(super) fn perl(letter: u8) -> Option<ClassUnicode> {
    match letter {
        b'd' => posix("digit"),
        b'w' => posix("word"),
        b's' => Some(ascii(|it| it.is_ascii_whitespace())),
        _ => None,
    }
}

pub(super) fn posix(name: &str) -> Option<ClassUnicode> {
    Some(ascii(match name {
        "alnum" => char::is_ascii_alphanumeric,
        "alpha" => char::is_ascii_alphabetic,
        "ascii" => char::is_ascii,
        "blank" => |it| matches!(it, ' ' | '\t'),
        "cntrl" => char::is_ascii_control,
        "digit" => char::is_ascii_digit,
        "graph" => char::is_ascii_graphic,
        "lower" => char::is_ascii_lowercase,
        "print" => |it| !it.is_ascii_control(),
        "punct" => char::is_ascii_punctuation,
        "space" => |it| it.is_whitespace(),
        "upper" => char::is_ascii_uppercase,
        "word" => |it| it.is_ascii_alphanumeric() || *it == '_',
        "xdigit" => char::is_ascii_hexdigit,
        _ => return None,
    }))
}

fn ascii(is_member: fn(&char) -> bool) -> ClassUnicode {
    ClassUnicode::new(('\0'..='\x7f').filter(is_member).map(|it| ClassUnicodeRange::new(it, it)))
}

/// A general category or a script.
pub(super) fn unicode(name: &str) -> Option<ClassUnicode> {
    // Go tidies the name before it looks in a list of untidied ones, and so misses `Old_Italic`.
    let is_one_word = !name.contains([' ', '_', '-']) && name != "SignWriting";
    let name = name.replace([' ', '_', '-'], "").to_ascii_lowercase();
    if name.starts_with("is") || !name.bytes().all(|it| it.is_ascii_alphabetic()) {
        return None;
    }
    match &*name {
        "any" => return Some(range(0, char::MAX.into())),
        "cs" | "surrogate" => return Some(ClassUnicode::empty()),
        _ => {}
    }
    let may_be_script = is_one_word && (name.len() != 4 || SHORT_SCRIPTS.contains(&&*name));
    let script = || {
        unicode::class(&format!(r"\p{{sc={name}}}"))
            .filter(|it| may_be_script && !it.ranges().is_empty())
    };
    unicode::class(&format!(r"\p{{gc={name}}}")).or_else(script)
}
