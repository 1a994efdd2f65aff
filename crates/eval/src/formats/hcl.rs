//! Writes values as HCL, laid out as `terraform fmt` would.

use std::fmt::Write;

use smol_str::SmolStr;
use tfcond_syntax::is_identifier;
use tfcond_value::{Data, Value};
use unicode_segmentation::UnicodeSegmentation;

use crate::unicode;

/// The value must be wholly known.
pub(crate) fn encode_expression(value: &Value) -> String {
    let mut writer = HclWriter::default();
    writer.value(value);
    writer.finish().trim_end().to_owned()
}

/// One attribute for each entry. The values must be wholly known.
pub(crate) fn encode_attributes(entries: &[(SmolStr, Value)]) -> String {
    let mut writer = HclWriter::default();
    writer.entries(entries);
    writer.finish()
}

#[derive(Default)]
struct HclWriter {
    lines: Vec<Line>,
    line: Line,
}

#[derive(Default)]
struct Line {
    key: Option<String>,
    text: String,
    /// How many more brackets the line opens than it closes.
    opened: isize,
}

impl HclWriter {
    fn value(&mut self, value: &Value) {
        match value.data() {
            Data::Null(_) | Data::Unknown(_) => self.write("null", 0),
            Data::Bool(it) => self.write(&it.to_string(), 0),
            Data::Number(number) => self.write(&number.to_string(), 0),
            Data::String(text) => self.write(&quote(text), 0),
            Data::List(elements) | Data::Set(elements) | Data::Tuple(elements) => {
                self.write("[", 1);
                for (index, element) in elements.iter().enumerate() {
                    self.write(if index > 0 { ", " } else { "" }, 0);
                    self.value(element);
                }
                self.write("]", -1);
            }
            Data::Map(entries) | Data::Object(entries) => {
                self.write("{", 1);
                if !entries.is_empty() {
                    self.end_line();
                }
                self.entries(entries);
                self.write("}", -1);
            }
        }
    }

    fn entries(&mut self, entries: &[(SmolStr, Value)]) {
        for (key, value) in entries {
            self.line.key = Some(if is_identifier(key) { key.to_string() } else { quote(key) });
            self.value(value);
            self.end_line();
        }
    }

    fn write(&mut self, text: &str, opened: isize) {
        self.line.text += text;
        self.line.opened += opened;
    }

    fn end_line(&mut self) {
        self.lines.push(std::mem::take(&mut self.line));
    }

    /// Indents by one step for each line that left brackets open, and aligns the `=` of
    /// neighbouring one-line attributes.
    fn finish(mut self) -> String {
        if !self.line.text.is_empty() {
            self.end_line();
        }
        let is_aligned = |line: &Line| line.key.is_some() && line.opened == 0;
        let key_width =
            |line: &Line| line.key.as_ref().map_or(0, |key| key.graphemes(true).count());
        let mut text = String::new();
        // For each open bracket, the indentation of what is inside it.
        let mut indents = Vec::new();
        for group in self.lines.chunk_by(|above, below| is_aligned(above) && is_aligned(below)) {
            let width = group.iter().map(key_width).max().unwrap_or(0);
            for line in group {
                let open = indents.len().saturating_add_signed(line.opened);
                indents.truncate(open);
                let indent = indents.last().copied().unwrap_or(0);
                indents.resize(open, indent + 2);
                text += &" ".repeat(indent);
                if let Some(key) = &line.key {
                    text.extend([key, &" ".repeat(width - key_width(line)), " = "]);
                }
                text.extend([&line.text, "\n"]);
            }
        }
        text
    }
}

fn quote(text: &str) -> String {
    let mut quoted = String::new();
    for character in text.replace("${", "$${").replace("%{", "%%{").chars() {
        let _ = match u32::from(character) {
            _ if "\n\r\t\"\\".contains(character) => {
                write!(quoted, "{}", character.escape_default())
            }
            _ if unicode::is_printable(character) => quoted.write_char(character),
            code @ ..=0xffff => write!(quoted, "\\u{code:04x}"),
            code => write!(quoted, "\\U{code:08x}"),
        };
    }
    format!("\"{quoted}\"")
}
