//! Values as HCL, for people. Sensitive and ephemeral parts are always withheld.

use std::fmt::{self, Write};

use smol_str::SmolStr;

use crate::{Data, Refinement, Unknown, Value};

/// Made by [`Value::display`] and [`Value::pretty`].
#[derive(Clone, Copy)]
pub struct Rendering<'a> {
    value: &'a Value,
    multiline: bool,
    budget: usize,
}

/// A list or tuple of primitives that is no wider than this stays on one line.
const INLINE_WIDTH: usize = 60;
/// However little budget is left, text is not cut shorter than this.
const SHORTEST_CUT: usize = 24;

impl Value {
    /// HCL on one line, cut after about 120 characters.
    pub fn display(&self) -> Rendering<'_> {
        Rendering { value: self, multiline: false, budget: 120 }
    }

    /// HCL on several lines, cut after about 2,000 characters.
    pub fn pretty(&self) -> Rendering<'_> {
        Rendering { value: self, multiline: true, budget: 2000 }
    }

    /// A phrase for a sentence, such as `the string "a"` or `an empty list of string`.
    pub fn describe(&self) -> String {
        if let Some(mark) = self.marks().name() {
            let article = if mark == "ephemeral" { "an" } else { "a" };
            return format!("{article} {mark} value");
        }
        let (ty, shown) = (self.ty(), self.display().budget(60));
        match self.data() {
            Data::Null(_) if ty.is_dynamic() => "null".to_owned(),
            Data::Null(_) => format!("a null {}", ty.friendly_name()),
            Data::Unknown(_) if ty.is_dynamic() => "an unknown value".to_owned(),
            Data::Unknown(_) => format!("an unknown {}", ty.friendly_name()),
            _ if self.values().len() == 0 && !ty.is_primitive() => {
                format!("an empty {}", ty.friendly_name())
            }
            _ => format!("the {} {shown}", ty.friendly_name()),
        }
    }
}

impl Rendering<'_> {
    /// Cuts after about this many characters instead.
    pub fn budget(self, budget: usize) -> Self {
        Rendering { budget, ..self }
    }

    /// Cuts nothing.
    pub fn in_full(self) -> Self {
        self.budget(usize::MAX)
    }
}

impl fmt::Display for Rendering<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { text: String::new(), budget: self.budget };
        printer.value(self.value, self.multiline.then_some(0))?;
        f.write_str(&printer.text)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} as {}", self.display().in_full(), self.ty())
    }
}

struct Printer {
    text: String,
    budget: usize,
}

/// How deep the current line is indented; `None` to stay on one line.
type Indent = Option<usize>;

impl Printer {
    fn value(&mut self, value: &Value, indent: Indent) -> fmt::Result {
        if let Some(mark) = value.marks().name() {
            return write!(self.text, "({mark} value)");
        }
        match value.data() {
            Data::Null(_) => self.text.write_str("null"),
            Data::Unknown(unknown) => self.unknown(unknown, indent),
            Data::Bool(it) => write!(self.text, "{it}"),
            Data::Number(number) => self.number(number),
            Data::String(text) => self.string(text),
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                let indent = if indent.is_none() || fits_inline(value) { None } else { indent };
                self.items(['[', ']'], elements, indent, |this, element, indent| {
                    this.value(element, indent)?;
                    this.text.write_str(if indent.is_some() { "," } else { "" })
                })
            }
            Data::Map(entries) | Data::Object(entries) => self.entries(entries, indent),
        }
    }

    fn unknown(&mut self, unknown: &Unknown, indent: Indent) -> fmt::Result {
        match &unknown.refinement {
            Refinement::Loose(value) => self.value(value, indent),
            Refinement::Attributes(known) if !known.is_empty() => {
                // A configured list is known by its indices, since a provider may make a set of it.
                let by_index = (0..known.len()).map(|index| known.get(&index.to_string()).cloned());
                if let Some(elements) = by_index.collect::<Option<Vec<_>>>() {
                    self.value(&Value::tuple(elements), indent)?;
                    return self.text.write_str(" (as configured)");
                }
                self.entries(known, indent)?;
                self.text.write_str(" (and unknown attributes)")
            }
            Refinement::Prefix(prefix) => {
                self.text += "(unknown string starting with ";
                self.string(prefix)?;
                self.text.write_char(')')
            }
            _ if unknown.ty.is_dynamic() => self.text.write_str("(unknown)"),
            _ => write!(self.text, "(unknown {})", unknown.ty.friendly_name()),
        }
    }

    fn number(&mut self, number: &crate::Number) -> fmt::Result {
        let digits = number.to_string();
        if digits.len() > self.room() {
            write!(self.text, "{}…", number.format(crate::Notation::Compact, Some(16)))
        } else {
            self.text.write_str(&digits)
        }
    }

    fn string(&mut self, text: &str) -> fmt::Result {
        let Some((end, _)) = text.char_indices().nth(self.room()) else {
            return write!(self.text, "{}", Quoted(text));
        };
        write!(self.text, "{} … {} more", Quoted(&text[..end]), text[end..].chars().count())
    }

    fn entries(&mut self, entries: &[(SmolStr, Value)], indent: Indent) -> fmt::Result {
        self.items(['{', '}'], entries, indent, |this, (key, value), indent| {
            if key.len() > this.room() {
                this.string(key)?
            } else {
                write!(this.text, "{}", ObjectKey(key))?
            }
            this.text += " = ";
            this.value(value, indent)
        })
    }

    fn items<T>(
        &mut self,
        [open, close]: [char; 2],
        items: &[T],
        indent: Indent,
        write_item: impl Fn(&mut Printer, &T, Indent) -> fmt::Result,
    ) -> fmt::Result {
        let inner = indent.map(|indent| indent + 2);
        let padding = if open == '{' { " " } else { "" };
        self.text.push(open);
        for (index, item) in items.iter().enumerate() {
            self.separate(inner, if index == 0 { padding } else { ", " })?;
            if self.text.len() >= self.budget {
                write!(self.text, "… {} more", items.len() - index)?;
                break;
            }
            write_item(self, item, inner)?;
        }
        if !items.is_empty() {
            self.separate(indent, padding)?;
        }
        self.text.write_char(close)
    }

    fn separate(&mut self, indent: Indent, on_one_line: &str) -> fmt::Result {
        match indent {
            Some(indent) => write!(self.text, "\n{:indent$}", ""),
            None => self.text.write_str(on_one_line),
        }
    }

    fn room(&self) -> usize {
        self.budget.saturating_sub(self.text.len()).max(SHORTEST_CUT)
    }
}

fn fits_inline(sequence: &Value) -> bool {
    sequence.depth() <= 1
        && sequence.display().budget(INLINE_WIDTH + 1).to_string().len() <= INLINE_WIDTH
}

/// Whether the text is shown after a dot, or as a bare key. The syntax also allows other letters
/// than those of ASCII.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_')
        && text.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '-'))
}

/// False for control and format characters, and for spaces other than the ordinary one.
pub(crate) fn is_printable(character: char) -> bool {
    // The leading letter keeps `escape_debug` from escaping combining marks.
    matches!(character, ' '..='~') || format!("a{character}").escape_debug().count() == 2
}

/// An object key: bare where it can be.
pub(crate) struct ObjectKey<'a>(pub(crate) &'a str);

impl fmt::Display for ObjectKey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if is_identifier(self.0) && self.0 != "for" {
            f.write_str(self.0)
        } else {
            Quoted(self.0).fmt(f)
        }
    }
}

/// An HCL string literal, in which nothing is invisible.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !br#""\$%"#.contains(byte);
        let (plain, rest) = self.0.split_at(self.0.bytes().take_while(is_plain).count());
        f.write_str(plain)?;
        for (index, character) in rest.char_indices() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(f, "{}", character.escape_default()),
                '$' | '%' if rest[index + 1..].starts_with('{') => {
                    write!(f, "{character}{character}")
                }
                _ if is_printable(character) => f.write_char(character),
                '\0'..='\u{ffff}' => write!(f, "\\u{:04x}", u32::from(character)),
                _ => write!(f, "\\U{:08x}", u32::from(character)),
            }?;
        }
        f.write_char('"')
    }
}
