//! Keeps secrets out of the values that are copied into a test file.
//!
//! The file gets committed, so this goes further than marks do: a name that sounds secret is enough,
//! and text that is secret in one place is secret in all.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_model::secrets::sounds_secret;
use tfcond_value::{Cause, Reason, Type, Value};

use super::leaves::{rebuilt, texts};

/// A shorter secret occurs in other text by chance, so it is looked for only as a whole string.
const SHORTEST_PART: usize = 4;

#[derive(Default)]
pub(super) struct SecretTexts(FxHashSet<SmolStr>);

impl SecretTexts {
    pub(super) fn add(&mut self, text: SmolStr) {
        if !text.is_empty() {
            self.0.insert(text);
        }
    }

    /// Takes note of the secrets in the value that stands under `name`.
    pub(super) fn learn(&mut self, name: &str, value: &Value) {
        if !value.marks().is_empty() || sounds_secret(name) {
            // `tokens = "tokens"` gives nothing away.
            return texts(value).into_iter().filter(|it| it != name).for_each(|it| self.add(it));
        }
        // As in `{ name = "DB_PASSWORD", value = "…" }`.
        if let Some(label) = value.attribute("name").or_else(|| value.attribute("key"))
            && let (Some(label), Some(labelled)) = (label.as_str(), value.attribute("value"))
        {
            self.learn(label, &labelled);
        }
        match value.as_entries() {
            Some(entries) => entries.iter().for_each(|(key, part)| self.learn(key, part)),
            None => value.values().for_each(|part| self.learn(name, part)),
        }
    }

    /// The value with an unknown in place of each secret.
    pub(super) fn removed_from(&self, name: &str, value: &Value) -> Value {
        let mut keys = value.as_entries().into_iter().flat_map(|entries| entries.keys());
        let is_secret = !value.marks().is_empty()
            || value.as_number().is_some() && sounds_secret(name)
            || value.as_str().is_some_and(|text| self.is_in(text))
            || keys.any(|key| self.0.contains(key));
        if is_secret {
            return Value::unknown(Type::Dynamic, Reason::new(Cause::Undetermined, "it is secret"));
        }
        rebuilt(value, |key, part| self.removed_from(key.map_or(name, SmolStr::as_str), part))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        let is_part = |it: &SmolStr| it.len() >= SHORTEST_PART && text.contains(it.as_str());
        self.0.contains(text) || self.0.iter().any(is_part) || holds_credentials(text)
    }
}

/// A private key, a URL with a password, or a setting such as `Password=…` in a longer text.
fn holds_credentials(text: &str) -> bool {
    let mut authorities = text.split("://").skip(1).filter_map(|rest| rest.split('/').next());
    let has_password = |it: &str| it.split_once('@').is_some_and(|(user, _)| user.contains(':'));
    let mut before_values = text.match_indices(['=', ':']).filter_map(|(end, sign)| {
        // An ARN has `:secret:` in it.
        let before =
            if sign == "=" { text[..end].trim_end() } else { text[..end].strip_suffix('"')? };
        before.rsplit(|it: char| !it.is_alphanumeric() && it != '_' && it != '-').next()
    });
    text.contains("PRIVATE KEY")
        || authorities.any(has_password)
        || before_values.any(sounds_secret)
}
