//! Character properties as Terraform has them: Unicode 15.0, with one-to-one case mapping.

use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

type CharacterClass = LazyLock<ClassUnicode>;

static ASSIGNED: CharacterClass =
    CharacterClass::new(|| latest(r"\p{Age=15.0}").expect("the table is built in"));
static LETTERS: CharacterClass = CharacterClass::new(|| built_in(r"\pL"));
static LOWERCASE: CharacterClass = CharacterClass::new(|| built_in(r"\p{Ll}"));
static UPPERCASE: CharacterClass = CharacterClass::new(|| built_in(r"\p{Lu}"));
static PRINTABLE: CharacterClass = CharacterClass::new(|| built_in(r"[\pL\pM\pN\pP\pS ]"));

/// The characters that a class such as `\p{Greek}` had in Unicode 15.0.
pub(crate) fn class(pattern: &str) -> Option<ClassUnicode> {
    const NEVER_ASSIGNED: char = '\u{378}';
    let mut class = latest(pattern)?;
    if contains(&class, NEVER_ASSIGNED) {
        let mut unassigned = ASSIGNED.clone();
        unassigned.negate();
        class.union(&unassigned);
    } else {
        class.intersect(&ASSIGNED);
    }
    Some(class)
}

fn built_in(pattern: &str) -> ClassUnicode {
    class(pattern).expect("the table is built in")
}

fn latest(pattern: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(pattern).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(class)) => Some(class),
        HirKind::Literal(only) => {
            let only = str::from_utf8(&only.0).ok()?.chars().next()?;
            Some(ClassUnicode::new([ClassUnicodeRange::new(only, only)]))
        }
        _ => None,
    }
}

fn contains(class: &ClassUnicode, character: char) -> bool {
    let ranges = class.ranges();
    let index = ranges.partition_point(|range| range.end() < character);
    ranges.get(index).is_some_and(|range| range.start() <= character)
}

pub(crate) fn is_letter(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_alphabetic()
    } else {
        contains(&LETTERS, character)
    }
}

pub(crate) fn is_lowercase(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_lowercase()
    } else {
        contains(&LOWERCASE, character)
    }
}

pub(crate) fn is_uppercase(character: char) -> bool {
    if character.is_ascii() {
        character.is_ascii_uppercase()
    } else {
        contains(&UPPERCASE, character)
    }
}

pub(crate) fn is_printable(character: char) -> bool {
    if character.is_ascii() {
        !character.is_ascii_control()
    } else {
        contains(&PRINTABLE, character)
    }
}

pub(crate) fn to_lower(character: char) -> char {
    match character {
        'İ' => 'i',
        _ => one_to_one(character, character.to_lowercase()),
    }
}

pub(crate) fn to_upper(character: char) -> char {
    match character {
        // Greek with iota subscript, which Rust expands to two letters.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(character, 8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(character, 9),
        _ => one_to_one(character, character.to_uppercase()),
    }
}

pub(crate) fn to_title(character: char) -> char {
    match character {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but starts no word with one.
        'ა'..='ჿ' => character,
        _ => to_upper(character),
    }
}

fn shifted(character: char, distance: u32) -> char {
    char::from_u32(u32::from(character) + distance).unwrap_or(character)
}

fn one_to_one(character: char, mut mapped: impl Iterator<Item = char>) -> char {
    let is_known = |it: char| it < '\u{250}' || contains(&ASSIGNED, it);
    match (mapped.next(), mapped.next()) {
        (Some(only), None) if only != character && is_known(only) && is_known(character) => only,
        _ => character,
    }
}
