//! Decodes JSON and YAML through the cache, and tells where each element is written.

use tfcond_value::{PathStep, Value};

use super::document::{DecodeError, Decoded, ElementRanges};
use super::{json, pieces, yaml};
use crate::cached;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    Json,
    Yaml,
}

impl Format {
    pub(crate) fn decode(self, text: &str) -> Result<Decoded, DecodeError> {
        let decode = || match self {
            Format::Json => pieces::decode_json(text).map_or_else(|| json::decode(text), Ok),
            Format::Yaml => pieces::decode_yaml(text).map_or_else(|| yaml::decode(text), Ok),
        };
        cached((self, text), decode, |_| Decoded::estimated_bytes(text))
    }
}

/// Tells where `jsondecode` or `yamldecode` got each part of its result.
pub struct Outline(Decoded);

impl Outline {
    /// `None` when the text does not decode. Shares the cached work of those functions.
    pub fn new(text: &str, format: Format) -> Option<Outline> {
        format.decode(text).ok().map(Outline)
    }

    pub fn value(&self) -> &Value {
        &self.0.value
    }

    /// Follows aliases and merges to where the element is written.
    pub fn locate(&self, path: &[PathStep]) -> ElementRanges {
        self.0.locate(path)
    }
}
