//! Messages as bytes. A bad frame costs that frame only.

use std::io::{self, BufRead, Read, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

#[derive(Debug, PartialEq)]
pub(crate) enum Incoming {
    Request(Request),
    Response(Response),
    /// The answer to something that is neither.
    Refused(Response),
}

/// `None` at the end of the input.
pub(crate) fn read(input: &mut impl BufRead) -> Option<Incoming> {
    let length = read_headers(input)?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(decode(&String::from_utf8_lossy(&body)))
}

pub(crate) fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

/// Skips to the end of the next headers that give a length. The rest of a body that was longer
/// than announced may come before them, on the same line.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    for line in input.split(b'\n') {
        let line = String::from_utf8_lossy(&line.ok()?).to_ascii_lowercase();
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            length = digits.trim().parse().ok();
        } else if line.trim().is_empty() && length.is_some() {
            return length;
        }
    }
    None
}

fn decode(body: &str) -> Incoming {
    let refuse = |id, error| Incoming::Refused(Response::from_error(id, error));
    let parsed = serde_json::from_str(body)
        .or_else(|_| serde_json::from_str(&replace_lone_surrogates(body)));
    let mut message = match parsed {
        Ok(Value::Object(message)) => message,
        Ok(_) => return refuse(Id::Null, Error::invalid_request()),
        Err(_) => return refuse(Id::Null, Error::parse_error()),
    };
    // tower-lsp refuses null where it expects no parameters, as in `shutdown`.
    if message.get("params").is_some_and(Value::is_null) {
        message.remove("params");
    }
    let id = message.get("id").and_then(|id| Id::deserialize(id).ok()).unwrap_or_default();
    let decoded = if message.contains_key("method") {
        serde_json::from_value(message.into()).map(Incoming::Request)
    } else {
        serde_json::from_value(message.into()).map(Incoming::Response)
    };
    decoded.unwrap_or_else(|_| refuse(id, Error::invalid_request()))
}

/// An editor's UTF-16 buffer can hold half a surrogate pair, which a Rust string cannot. Its
/// replacement is one code unit too, so later positions still agree.
fn replace_lone_surrogates(json: &str) -> String {
    const ESCAPE_LENGTH: usize = r"\u0000".len();
    let code_unit_at = |index: usize| {
        let digits = json.get(index..index + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut repaired = json.to_owned();
    let mut index = 0;
    while let Some(&byte) = json.as_bytes().get(index) {
        index += match (code_unit_at(index), code_unit_at(index + ESCAPE_LENGTH)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE_LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                repaired.replace_range(index..index + ESCAPE_LENGTH, r"\ufffd");
                ESCAPE_LENGTH
            }
            _ if byte == b'\\' => 2,
            _ => 1,
        };
    }
    repaired
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        for (json, expected) in [
            (r"a\ud83db", r"a\ufffdb"),
            (r"\ude00\ud83d", r"\ufffd\ufffd"),
            (r"\ud83d\ud83d\ude00", r"\ufffd\ud83d\ude00"),
            (r"\\ud83d é\u00e9\", r"\\ud83d é\u00e9\"),
        ] {
            assert_eq!(replace_lone_surrogates(json), expected);
        }
    }
}
