//! Base64, URLs, JSON, YAML and CSV.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use tfcond_syntax::{SyntaxError, TextRange, TextSize};
use tfcond_value::{Cause, Reason, Type, Unknown, Value};

use super::{Arguments, CallError, CallResult, Function, declare};
use crate::formats::charset::{Charset, CharsetError};
use crate::formats::document::{DecodeError, Decoded, line_and_column};
use crate::formats::outline::Format;
use crate::formats::{csv, from_base64, json, to_base64, yaml};
use crate::{Feature, Release};

declare! {
    /// The UTF-8 text that Base64 stands for.
    base64decode(base64: string) -> string = decode_base64;
    /// The string's UTF-8 bytes in Base64.
    base64encode(string: string) -> string = |it| Ok(to_base64(it.string(0).as_bytes()).into());
    /// The text that was compressed with gzip and then written in Base64.
    base64gunzip(base64: string) -> string = gunzip, needs(Feature::Base64Gunzip);
    /// The string compressed with gzip, in Base64.
    base64gzip(string: string) -> string = gzip;
    /// An object for each row of a CSV text, with the first row's fields as attribute names.
    csvdecode(csv: string) -> any =
        |it| csv::decode(it.string(0)).map_err(|error| undecodable(it, "CSV", error));
    /// The value that a JSON text stands for.
    jsondecode(json: string) -> any = decode_json, typed_by(json_type), may_be_null();
    /// The value as JSON.
    jsonencode(value: any [NULL UNKNOWN UNTYPED]) -> string = encode_json;
    /// The text that Base64 stands for, in a character set such as `UTF-16LE`.
    textdecodebase64(base64: string, encoding: string) -> string = decode_text,
        needs(Feature::TextEncoding);
    /// The string's bytes in a character set such as `UTF-16LE`, in Base64.
    textencodebase64(string: string, encoding: string) -> string = encode_text,
        needs(Feature::TextEncoding);
    /// The text that a part of a URL's query stands for.
    urldecode(string: string) -> string = decode_url, needs(Feature::UrlDecode);
    /// The string escaped for use in a URL's query.
    urlencode(string: string) -> string = encode_url;
    /// The value that a YAML document stands for.
    yamldecode(yaml: string) -> any = decode_yaml, may_be_null();
    /// The value as YAML.
    yamlencode(value: any [NULL UNTYPED]) -> string = encode_yaml, may_be_null();
}

const MAX_UNZIPPED_BYTES: u64 = 16 << 20;

pub(super) fn base64_argument(arguments: &Arguments<'_>) -> Result<Vec<u8>, CallError> {
    from_base64(arguments.string(0)).ok_or_else(|| arguments.mismatch(0, "Base64 with padding"))
}

/// For functions that put any bytes into a string, which ours cannot hold.
pub(super) fn bytes_as_string(bytes: Vec<u8>) -> CallResult {
    let not_text =
        |_| CallError::Unknown(Reason::new(Cause::Unsupported, "the result is not UTF-8 text"));
    String::from_utf8(bytes).map(Value::from).map_err(not_text)
}

fn decode_base64(arguments: &Arguments<'_>) -> CallResult {
    let text = String::from_utf8(base64_argument(arguments)?);
    text.map(Value::from).map_err(|_| CallError::at(0, "the decoded bytes are not UTF-8 text"))
}

fn gzip(_: &Arguments<'_>) -> CallResult {
    const HEADER: &str = "H4sIAAAAAAAA/";
    let reason =
        Reason::new(Cause::Unsupported, "only Go's compressor gives the exact bytes of base64gzip");
    Ok(Value::unknown(Type::String, reason).with_prefix(HEADER))
}

fn gunzip(arguments: &Arguments<'_>) -> CallResult {
    let mut bytes = Vec::new();
    let zipped = base64_argument(arguments)?;
    let read = MultiGzDecoder::new(&*zipped).take(MAX_UNZIPPED_BYTES).read_to_end(&mut bytes);
    if read.map_err(|_| CallError::at(0, "the bytes are not gzip data"))? as u64
        == MAX_UNZIPPED_BYTES
    {
        return Err(CallError::Unknown(Reason::new(
            Cause::Unsupported,
            "the unzipped text reaches the limit of 16 MB",
        )));
    }
    bytes_as_string(bytes)
}

fn decode_text(arguments: &Arguments<'_>) -> CallResult {
    let text = charset(arguments)?.decode(&base64_argument(arguments)?);
    text.map(Value::from).map_err(unconvertible)
}

fn encode_text(arguments: &Arguments<'_>) -> CallResult {
    let bytes = charset(arguments)?.encode(arguments.string(0)).map_err(unconvertible)?;
    Ok(to_base64(&bytes).into())
}

fn charset(arguments: &Arguments<'_>) -> Result<Charset, CallError> {
    let wanted = "the IANA name of a character set that Terraform has";
    Charset::named(arguments.string(1)).ok_or_else(|| arguments.mismatch(1, wanted))
}

fn unconvertible(error: CharsetError) -> CallError {
    match error {
        CharsetError::NotInCharset => {
            CallError::at(0, "it has characters that the character set lacks")
        }
        CharsetError::Unsupported => CallError::Unknown(Reason::new(
            Cause::Unsupported,
            "tfcond lacks a part of this character set",
        )),
    }
}

fn encode_url(arguments: &Arguments<'_>) -> CallResult {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~').remove(b' ');
    Ok(utf8_percent_encode(arguments.string(0), ESCAPED).to_string().replace(' ', "+").into())
}

fn decode_url(arguments: &Arguments<'_>) -> CallResult {
    let text = arguments.string(0).replace('+', " ");
    let starts_escape = |it: &str| it.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    if !text.split('%').skip(1).all(starts_escape) {
        return Err(CallError::at(0, "a `%` is not followed by two hexadecimal digits"));
    }
    bytes_as_string(percent_decode_str(&text).collect())
}

fn decode_json(arguments: &Arguments<'_>) -> CallResult {
    let document = Format::Json.decode(arguments.string(0));
    document.map(|it| it.value).map_err(|error| undecodable(arguments, "JSON", error))
}

/// What the known start of an unknown text gives away.
fn json_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    let prefix = arguments[0].as_unknown().map_or("", Unknown::prefix);
    match prefix.trim_start().chars().next() {
        None | Some('{' | '[' | 'n') => Ok(Type::Dynamic),
        Some('"') => Ok(Type::String),
        Some('t' | 'f') => Ok(Type::Bool),
        Some('-' | '.' | '0'..='9') => Ok(Type::Number),
        Some(first) => Err(CallError::at(0, format!("JSON cannot start with {first:?}"))),
    }
}

fn encode_json(arguments: &Arguments<'_>) -> CallResult {
    if let Some(unknown) = unknown_encoding(&arguments[0]) {
        return Ok(unknown);
    }
    json::encode(&arguments[0])
        .map(Value::from)
        .ok_or_else(|| CallError::at(0, "JSON has no infinity"))
}

/// The JSON or HCL for a value that is not wholly known, of which the first sign may be certain.
pub(super) fn unknown_encoding(value: &Value) -> Option<Value> {
    let unknown = value.first_unknown()?.derive(Type::String).not_null();
    Some(unknown.with_prefix(match value.ty() {
        _ if !value.is_not_null() => "",
        Type::String => "\"",
        Type::Map(_) | Type::Object(_) => "{",
        Type::List(_) | Type::Set(_) | Type::Tuple(_) => "[",
        _ => "",
    }))
}

fn decode_yaml(arguments: &Arguments<'_>) -> CallResult {
    let document = yaml_document(arguments.string(0), arguments.scope.release());
    document.map(|it| it.value).map_err(|error| undecodable(arguments, "YAML", error))
}

fn yaml_document(text: &str, release: Release) -> Result<Decoded, DecodeError> {
    if release.has(Feature::YamlMergeSequence) && text.contains("<<") {
        return yaml::decode_with(text, yaml::Merge::Sequences);
    }
    Format::Yaml.decode(text)
}

impl Function {
    /// `None` unless it decodes a format that `text` is not valid in. The message quotes no value.
    pub fn syntax_error_in(&self, text: &str, release: Release) -> Option<SyntaxError> {
        let (format, error) = match self.name {
            "csvdecode" => ("CSV", csv::decode(text).err()?),
            "jsondecode" => ("JSON", Format::Json.decode(text).err()?),
            "yamldecode" => ("YAML", yaml_document(text, release).err()?),
            _ => return None,
        };
        let DecodeError::Invalid { problem, offset } = error else { return None };
        // At the end of the text, it is the last word that something should follow.
        let content = text.trim_end();
        let last_word = content.trim_end_matches(|it: char| !it.is_whitespace()).len();
        let start =
            if offset < content.len() { text.floor_char_boundary(offset) } else { last_word };
        let rest = text[start..].lines().next().unwrap_or_default().trim_end();
        Some(SyntaxError {
            message: format!("Invalid {format}: {problem}."),
            range: TextRange::at(TextSize::of(&text[..start]), TextSize::of(rest)),
            is_limit: false,
        })
    }
}

fn encode_yaml(arguments: &Arguments<'_>) -> CallResult {
    arguments.require_wholly_known()?;
    Ok(yaml::encode(&arguments[0]).into())
}

fn undecodable(arguments: &Arguments<'_>, format: &str, error: DecodeError) -> CallError {
    match error {
        DecodeError::Limit(reason) => CallError::Unknown(reason),
        DecodeError::Invalid { problem, offset } => {
            let (line, column) = line_and_column(arguments.string(0), offset);
            CallError::at(0, format!("at line {line}, column {column} of the {format}, {problem}"))
        }
    }
}
