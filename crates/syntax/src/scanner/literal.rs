//! The text between a template's sequences, and its escapes.

use std::borrow::Cow;

use super::template::TemplateSyntax;
use super::{Result, Scanner};
use crate::SyntaxError;

impl<'a> Scanner<'a> {
    /// Decodes text up to the next sequence, the closing quote or the end of the line.
    pub(super) fn literal(&self, offset: &mut usize, form: TemplateSyntax) -> Result<Cow<'a, str>> {
        let bytes = self.text.as_bytes();
        let is_quoted = form == TemplateSyntax::Quoted;
        let mut decoded = String::new();
        let (mut copied, mut end) = (*offset, *offset);
        loop {
            let is_special = |byte: &u8| matches!(byte, b'$' | b'%' | b'"' | b'\\' | b'\n' | b'\r');
            end += bytes[end..].iter().position(is_special).unwrap_or(bytes.len() - end);
            match &bytes[end..] {
                [] | [b'$' | b'%', b'{', ..] => break,
                [b'"' | b'\n' | b'\r', ..] if is_quoted => break,
                [b'\n', ..] => {
                    end += 1;
                    break;
                }
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => {
                    decoded.extend([&self.text[copied..=end], "{"]);
                    end += 3;
                    copied = end;
                }
                // Terraform cuts the line here, so a `~` on the next strips no further.
                [b'$' | b'%', _, b'\n', ..] | [b'$' | b'%', _, b'\r', b'\n', ..] if !is_quoted => {
                    end += 2;
                    break;
                }
                [b'\\', ..] if is_quoted => {
                    let (character, length) =
                        unescape(&self.text[end..]).ok_or_else(|| self.bad_escape(end))?;
                    decoded.push_str(&self.text[copied..end]);
                    decoded.push(character);
                    end += length;
                    copied = end;
                }
                [b'\r', b'\n', ..] => end += 1,
                [b'\r', ..] if form == TemplateSyntax::File && end > *offset => break,
                // After a lone carriage return, Terraform takes the rest of a file as text.
                [b'\r', ..] if form == TemplateSyntax::File => {
                    *offset = bytes.len();
                    return Ok(unescape_pairs(&self.text[end..]).into());
                }
                [b'\r', ..] => {
                    let message = super::stray_message("\r");
                    return Err(SyntaxError::new(self.range(end, end + 1), message));
                }
                _ => end += 1,
            }
        }
        *offset = end;
        let rest = &self.text[copied..end];
        Ok(if decoded.is_empty() { rest.into() } else { (decoded + rest).into() })
    }

    fn bad_escape(&self, offset: usize) -> SyntaxError {
        let message = "This is not an escape. Write `\\\\` for a backslash; the others are `\\n`, \
                       `\\r`, `\\t`, `\\\"`, `\\u` with 4 hex digits and `\\U` with 8.";
        SyntaxError::new(self.range(offset, offset + 1), message)
    }
}

/// The character that the escape at the start of `text` stands for, and the escape's length.
fn unescape(text: &str) -> Option<(char, usize)> {
    let length = match text.as_bytes().get(1)? {
        b'n' => return Some(('\n', 2)),
        b'r' => return Some(('\r', 2)),
        b't' => return Some(('\t', 2)),
        b'"' => return Some(('"', 2)),
        b'\\' => return Some(('\\', 2)),
        b'u' => 6,
        b'U' => 10,
        _ => return None,
    };
    let digits = text.get(2..length).filter(|digits| !digits.starts_with('+'))?;
    Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, length))
}

/// Undoes `$${` and `%%{` in text without sequences, where the signs pair up from the left.
fn unescape_pairs(text: &str) -> String {
    let mut decoded = String::new();
    for character in text.chars() {
        let is_paired = |sign| decoded.chars().rev().take_while(|it| *it == sign).count() % 2 == 0;
        if character == '{' && ['$', '%'].iter().any(|&it| decoded.ends_with(it) && is_paired(it)) {
            decoded.pop();
        }
        decoded.push(character);
    }
    decoded
}
