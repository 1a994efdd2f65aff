//! Character sets by their IANA names.

use encoding_rs::Encoding;

#[derive(Clone, Copy)]
pub(crate) enum Charset {
    Utf8,
    Utf16 {
        big_endian: bool,
        has_mark: bool,
    },
    /// Each byte up to this one is the character with that number.
    UpTo(u8),
    Web(&'static Encoding),
    /// We have no table for it, so only ASCII can be converted.
    ExtendsAscii,
    Other,
}

pub(crate) enum CharsetError {
    NotInCharset,
    /// Terraform may have an answer.
    Unsupported,
}

use CharsetError::{NotInCharset, Unsupported};

impl Charset {
    pub(crate) fn named(name: &str) -> Option<Charset> {
        let mut table =
            include_str!("charsets.txt").lines().filter_map(|line| line.split_once(" = "));
        let (kind, _) = table
            .find(|(_, names)| names.split(' ').any(|it| it.eq_ignore_ascii_case(name.trim())))?;
        Some(match kind {
            "utf-8" => Charset::Utf8,
            "utf-16" => Charset::Utf16 { big_endian: true, has_mark: true },
            "utf-16be" => Charset::Utf16 { big_endian: true, has_mark: false },
            "utf-16le" => Charset::Utf16 { big_endian: false, has_mark: false },
            "ascii" => Charset::UpTo(0x7f),
            "latin1" => Charset::UpTo(0xff),
            "extends-ascii" => Charset::ExtendsAscii,
            label => Encoding::for_label(label.as_bytes()).map_or(Charset::Other, Charset::Web),
        })
    }

    pub(crate) fn encode(self, text: &str) -> Result<Vec<u8>, CharsetError> {
        match self {
            Charset::Utf8 => Ok(text.into()),
            Charset::Utf16 { big_endian, has_mark } => {
                let units = has_mark.then_some(0xfeff).into_iter().chain(text.encode_utf16());
                Ok(units
                    .flat_map(if big_endian { u16::to_be_bytes } else { u16::to_le_bytes })
                    .collect())
            }
            Charset::UpTo(last) => (text.chars())
                .map(|it| u8::try_from(it).ok().filter(|&byte| byte <= last).ok_or(NotInCharset))
                .collect(),
            Charset::Web(encoding) => match encoding.encode(text) {
                (_, _, true) => Err(NotInCharset),
                (bytes, ..) => agreed(encoding, text, &bytes).map(|()| bytes.into()),
            },
            Charset::ExtendsAscii if text.is_ascii() => Ok(text.into()),
            Charset::ExtendsAscii | Charset::Other => Err(Unsupported),
        }
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Result<String, CharsetError> {
        let lossy = |encoding: &'static Encoding, bytes| {
            encoding.decode_without_bom_handling(bytes).0.into_owned()
        };
        let text = match self {
            Charset::Utf8 => lossy(encoding_rs::UTF_8, bytes),
            Charset::Utf16 { big_endian, has_mark } => match bytes {
                [0xfe, 0xff, rest @ ..] if has_mark => lossy(encoding_rs::UTF_16BE, rest),
                [0xff, 0xfe, rest @ ..] if has_mark => lossy(encoding_rs::UTF_16LE, rest),
                _ if big_endian => lossy(encoding_rs::UTF_16BE, bytes),
                _ => lossy(encoding_rs::UTF_16LE, bytes),
            },
            Charset::UpTo(last) if bytes.iter().any(|&byte| byte > last) => {
                return Err(NotInCharset);
            }
            Charset::ExtendsAscii if !bytes.is_ascii() => return Err(Unsupported),
            Charset::UpTo(_) | Charset::ExtendsAscii => {
                bytes.iter().copied().map(char::from).collect()
            }
            Charset::Web(encoding) => lossy(encoding, bytes),
            Charset::Other => return Err(Unsupported),
        };
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(NotInCharset);
        }
        if let Charset::Web(encoding) = self {
            agreed(encoding, &text, bytes)?;
        }
        Ok(text)
    }
}

/// Go's tables are the web's, less the C1 controls, the private characters and the stand-ins that
/// do not convert back.
fn agreed(encoding: &'static Encoding, text: &str, bytes: &[u8]) -> Result<(), CharsetError> {
    let is_disputed = |it| matches!(it, '\u{80}'..='\u{9f}' | '\u{e000}'..='\u{f8ff}');
    if encoding.is_single_byte() {
        return if text.contains(|it| ('\u{80}'..='\u{9f}').contains(&it)) {
            Err(NotInCharset)
        } else {
            Ok(())
        };
    }
    let converts_back =
        encoding.encode(text).0 == bytes && encoding.decode_without_bom_handling(bytes).0 == text;
    if converts_back && !text.contains(is_disputed) { Ok(()) } else { Err(Unsupported) }
}
