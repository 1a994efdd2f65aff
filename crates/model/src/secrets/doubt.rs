//! Signs that something was meant to be secret, in text that is mistyped or does not say.

use tfcond_eval::closest_name;
use tfcond_syntax::{Block, ExprKind};

use crate::module::SECRECY_FLAGS;

pub(super) fn resembles(word: &str, meant: &str) -> bool {
    word == meant || closest_name(word, [meant]).is_some()
}

fn is_flag(word: &str) -> bool {
    closest_name(word, SECRECY_FLAGS).is_some() && !word.starts_with(['i', 'n'])
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '-')
}

pub(super) fn mentions_flag(text: &str) -> bool {
    words(text).any(is_flag)
}

/// Whether a name ends as those of secrets do. Decides only where no declaration can.
pub fn sounds_secret(name: &str) -> bool {
    const ENDINGS: [&str; 12] = [
        "access_key",
        "api_key",
        "credential",
        "pass",
        "passphrase",
        "password",
        "private_key",
        "pw",
        "pwd",
        "secret",
        "secret_key",
        "token",
    ];
    let ends_with = |name: &str, ending: &str| {
        let mut bytes =
            name.bytes().rev().map(|it| if it == b'-' { b'_' } else { it.to_ascii_lowercase() });
        ending.bytes().rev().all(|it| bytes.next() == Some(it))
            && matches!(bytes.next(), None | Some(b'_'))
    };
    let forms = [name, name.strip_suffix(['s', 'S']).unwrap_or(name)];
    forms.iter().any(|form| ENDINGS.iter().any(|ending| ends_with(form, ending)))
}

/// Whether the block has a flag that is not plainly off.
pub(super) fn has_flag(block: &Block) -> bool {
    const USUAL: [&str; 5] = ["default", "description", "nullable", "type", "value"];
    let mut attributes = block.body.attributes.iter().filter(|it| !USUAL.contains(&&*it.name.text));
    attributes.any(|it| it.value.kind != ExprKind::Bool(false) && is_flag(&it.name.text))
}
