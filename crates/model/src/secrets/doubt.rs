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
    let name = name.to_lowercase().replace('-', "_");
    let forms = [name.as_str(), name.strip_suffix('s').unwrap_or(&name)];
    let mut stems = forms.into_iter().flat_map(|it| ENDINGS.map(|end| it.strip_suffix(end)));
    stems.any(|stem| stem.is_some_and(|stem| stem.is_empty() || stem.ends_with('_')))
}

/// Whether the block has a flag that is not plainly off.
pub(super) fn has_flag(block: &Block) -> bool {
    const USUAL: [&str; 5] = ["default", "description", "nullable", "type", "value"];
    let mut attributes = block.body.attributes.iter().filter(|it| !USUAL.contains(&&*it.name.text));
    attributes.any(|it| it.value.kind != ExprKind::Bool(false) && is_flag(&it.name.text))
}
