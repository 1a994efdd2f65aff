//! Writes YAML as `yamlencode` does: block style, with every string quoted or literal.

use itertools::Itertools;
use tfcond_value::{Data, Value};

use super::is_break;

/// A quoted string is folded at its first space past this column.
const LINE_WIDTH: usize = 80;
/// A longer key is written after a `?`.
const MAX_SIMPLE_KEY: usize = 128;

/// The value must be wholly known.
pub(crate) fn encode(value: &Value) -> String {
    let mut writer = YamlWriter { text: String::new(), column: 0 };
    writer.value(value, 0, Preceding::Sign);
    writer.start_line(0);
    if matches!(value.data(), Data::Null(_) | Data::Bool(_) | Data::Number(_)) {
        writer.write("...\n");
    }
    writer.text
}

struct YamlWriter {
    text: String,
    column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Preceding {
    /// `-`, `?` or a lone `:`, after which a collection starts on the same line.
    Sign,
    Key,
}

impl YamlWriter {
    fn value(&mut self, value: &Value, indent: usize, preceding: Preceding) {
        match value.data() {
            Data::Null(_) | Data::Unknown(_) => self.word("null"),
            Data::Bool(it) => self.word(&it.to_string()),
            Data::Number(number) => self.word(&number.to_string()),
            Data::String(text) => self.string(text, indent.max(2)),
            Data::Map(entries) | Data::Object(entries) if entries.is_empty() => self.word("{}"),
            Data::Map(entries) | Data::Object(entries) => {
                for (index, (key, value)) in entries.iter().enumerate() {
                    self.start_item(index, indent, preceding);
                    self.entry(key, value, indent);
                }
            }
            _ if value.values().len() == 0 => self.word("[]"),
            _ => {
                let indent = if preceding == Preceding::Key { indent - 2 } else { indent };
                for (index, element) in value.values().enumerate() {
                    self.start_item(index, indent, preceding);
                    self.write("-");
                    self.value(element, indent + 2, Preceding::Sign);
                }
            }
        }
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() <= MAX_SIMPLE_KEY && !key.contains(is_break) {
            self.quoted(key, None);
            self.write(":");
            return self.value(value, indent + 2, Preceding::Key);
        }
        self.write("?");
        self.string(key, indent + 2);
        self.start_line(indent);
        self.write(":");
        self.value(value, indent + 2, Preceding::Sign);
    }

    fn string(&mut self, text: &str, indent: usize) {
        let has_trailing_space = text.split(is_break).any(|line| line.ends_with(' '));
        self.word("");
        if text.contains('\n') && !has_trailing_space && text.chars().all(is_printable) {
            self.literal(text, indent);
        } else {
            self.quoted(text, Some(indent));
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.write(if text.starts_with(|it| it == ' ' || is_break(it)) { "|2" } else { "|" });
        self.write(match text.strip_suffix(is_break) {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.start_line(indent);
            }
            self.write(line);
        }
    }

    /// Long lines are folded if there is an `indent` to go on at.
    fn quoted(&mut self, text: &str, indent: Option<usize>) {
        self.write("\"");
        let padded = [None].into_iter().chain(text.chars().map(Some)).chain([None]);
        for window in padded.tuple_windows() {
            match (window, indent) {
                ((Some(before), Some(' '), Some(after)), Some(indent))
                    if before != ' ' && self.column > LINE_WIDTH =>
                {
                    self.start_line(indent);
                    self.write(if after == ' ' { "\\" } else { "" });
                }
                ((_, Some(character), _), _) => self.escaped(character),
                _ => {}
            }
        }
        self.write("\"");
    }

    fn escaped(&mut self, character: char) {
        const SPECIAL: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}";
        const LETTERS: &str = "0abtnvfre\"\\NLP";
        let letter = SPECIAL.chars().zip(LETTERS.chars()).find(|(it, _)| *it == character);
        match (letter, u32::from(character)) {
            (Some((_, letter)), _) => self.write(&format!("\\{letter}")),
            _ if is_printable(character) => self.write(character.encode_utf8(&mut [0; 4])),
            (_, code @ ..=0xff) => self.write(&format!("\\x{code:02X}")),
            (_, code @ ..=0xffff) => self.write(&format!("\\u{code:04X}")),
            (_, code) => self.write(&format!("\\U{code:08X}")),
        }
    }

    fn start_item(&mut self, index: usize, indent: usize, preceding: Preceding) {
        if index == 0 && preceding == Preceding::Sign {
            self.word("");
        } else {
            self.start_line(indent);
        }
    }

    fn start_line(&mut self, indent: usize) {
        self.write(if self.column > 0 { "\n" } else { "" });
        self.write(&" ".repeat(indent));
    }

    fn word(&mut self, word: &str) {
        self.write(if self.column > 0 { " " } else { "" });
        self.write(word);
    }

    /// A line break may only come last.
    fn write(&mut self, text: &str) {
        self.text += text;
        self.column = if text.ends_with(is_break) { 0 } else { self.column + text.chars().count() };
    }
}

fn is_printable(character: char) -> bool {
    matches!(character, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}
