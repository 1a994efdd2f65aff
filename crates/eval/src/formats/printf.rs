//! The `%` verbs of `format`.

use dashu_int::ops::UnsignedAbs;
use tfcond_value::{Cause, Data, Notation, Number, Reason, Type, Value, convert};
use unicode_segmentation::UnicodeSegmentation;

use super::json;

const MAX_WIDTH: usize = 100_000;
const MAX_LENGTH: usize = 16 << 20;

pub(crate) enum FormatError {
    BadFormat(String),
    /// The index of the first value that is left over.
    Unused(usize),
    Misfit {
        index: usize,
        letter: char,
        wanted: &'static str,
    },
    Limit(Reason),
}

type Result<T> = std::result::Result<T, FormatError>;

/// The values must be wholly known.
pub(crate) fn format(mut rest: &str, values: &[Value]) -> Result<String> {
    let mut text = String::new();
    let (mut next, mut used) = (0, 0);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        rest = after;
        let verb = Verb::parse(&mut rest).ok_or_else(|| {
            FormatError::BadFormat("a `%` must start a placeholder such as `%s` or `%d`; write `%%` for a percent sign".into())
        })?;
        let index = verb.position.map_or(next, |position| position - 1);
        let value = values.get(index).ok_or_else(|| {
            FormatError::BadFormat(format!(
                "its placeholders need {} values, but the call gives {}",
                index + 1,
                values.len()
            ))
        })?;
        if verb.width.max(verb.precision.unwrap_or(0)) > MAX_WIDTH || text.len() > MAX_LENGTH {
            return Err(FormatError::Limit(Reason::new(
                Cause::Limit,
                "the formatted text would be too long",
            )));
        }
        text += &verb.apply(value, index)?;
        next = index + 1;
        used = used.max(next);
    }
    if used < values.len() {
        return Err(FormatError::Unused(used));
    }
    Ok(text + rest)
}

/// `%`, flags, width, `.precision`, `[position]`, letter.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn parse(rest: &mut &'a str) -> Option<Verb<'a>> {
        let flags = take(rest, "0#-+ ");
        let width = count(rest);
        let mut precision = None;
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            precision = Some(count(rest));
        }
        let mut position = None;
        if let Some(after) = rest.strip_prefix('[')
            && !after.starts_with('0')
        {
            *rest = after;
            position = Some(count(rest));
            if position == Some(0) {
                return None;
            }
            *rest = rest.strip_prefix(']')?;
        }
        let letter = rest.chars().next().filter(|it| "vtsqbdoxXeEfgG".contains(*it))?;
        *rest = &rest[1..];
        Some(Verb { flags, width, precision, position, letter })
    }

    fn apply(&self, value: &Value, index: usize) -> Result<String> {
        let needs = |wanted| FormatError::Misfit { index, letter: self.letter, wanted };
        let (ty, what) = match self.letter {
            'v' => return self.any(value).ok_or_else(|| needs("a finite value")),
            't' => (Type::Bool, "a bool"),
            's' | 'q' => (Type::String, "a string"),
            _ => (Type::Number, "a number"),
        };
        match convert(value, &ty).map_err(|_| needs(what))?.data() {
            Data::Bool(it) => Ok(it.to_string()),
            Data::String(text) => Ok(self.string(text)),
            Data::Number(number) if "eEfgG".contains(self.letter) => Ok(self.float(number)),
            Data::Number(number) => self.integer(number).ok_or_else(|| needs("a whole number")),
            Data::Unknown(unknown) => Err(FormatError::Limit(unknown.reason.clone())),
            _ => Err(needs(what)),
        }
    }

    fn any(&self, value: &Value) -> Option<String> {
        Some(self.padded_text(match value.data() {
            Data::String(text) if !self.has('#') => text.to_string(),
            Data::Number(number) if !self.has('#') => number.format(Notation::Compact, None),
            _ => json::encode(value)?,
        }))
    }

    fn string(&self, text: &str) -> String {
        let length = self.precision.filter(|&it| it > 0).unwrap_or(usize::MAX);
        let text: String = text.graphemes(true).take(length).collect();
        self.padded_text(if self.letter == 'q' { json::quote(&text) } else { text })
    }

    fn integer(&self, number: &Number) -> Option<String> {
        let size = number.to_integer()?.unsigned_abs();
        if number.is_zero() && self.precision == Some(0) {
            return Some(String::new());
        }
        let (prefix, digits) = match self.letter {
            'b' => ("0b", format!("{size:b}")),
            'o' => ("0", format!("{size:o}")),
            'x' => ("0x", format!("{size:x}")),
            'X' => ("0X", format!("{size:X}")),
            _ => ("", size.to_string()),
        };
        let lead =
            [self.sign(number.is_negative()), if self.has('#') { prefix } else { "" }].concat();
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        let takes_zeros = self.precision.is_none() && !self.has('-');
        Some(self.padded_number(&lead, &digits, takes_zeros))
    }

    fn float(&self, number: &Number) -> String {
        if number.is_infinite() {
            let plus = if self.has(' ') { " " } else { "+" };
            return self.padded_number(if number.is_negative() { "-" } else { plus }, "Inf", false);
        }
        let digits = match self.letter {
            'f' => number.abs().format(Notation::Fixed, self.precision.or(Some(6))),
            'e' | 'E' => number.abs().format(Notation::Exponent, self.precision.or(Some(6))),
            _ => number.abs().format(Notation::Compact, self.precision),
        };
        let digits = if self.letter.is_uppercase() { digits.to_uppercase() } else { digits };
        self.padded_number(self.sign(number.has_minus_sign()), &digits, true)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            () if is_negative => "-",
            () if self.has('+') => "+",
            () if self.has(' ') => " ",
            () => "",
        }
    }

    fn padded_number(&self, lead: &str, digits: &str, takes_zeros: bool) -> String {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        if takes_zeros && self.has('0') {
            return [lead, &"0".repeat(missing), digits].concat();
        }
        self.aligned([lead, digits].concat(), " ".repeat(missing))
    }

    fn padded_text(&self, text: String) -> String {
        let missing = self.width - text.graphemes(true).take(self.width).count();
        self.aligned(text, if self.has('0') { "0" } else { " " }.repeat(missing))
    }

    fn aligned(&self, text: String, padding: String) -> String {
        if self.has('-') { text + &padding } else { padding + &text }
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }
}

/// Zero when there are no digits.
fn count(rest: &mut &str) -> usize {
    let digits = take(rest, "0123456789").bytes().map(|digit| usize::from(digit - b'0'));
    digits.fold(0, |count: usize, digit| count.saturating_mul(10).saturating_add(digit))
}

fn take<'a>(rest: &mut &'a str, characters: &str) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|it| !characters.contains(it)).unwrap_or(rest.len()));
    taken
}
