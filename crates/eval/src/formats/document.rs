//! A decoded data file: its value, and where in the text each part of it is.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::{TextRange, TextSize};
use tfcond_value::{Cause, Number, NumberError, PathStep, Reason, Value, normalize};

pub(super) const MAX_DEPTH: usize = 128;

/// Where the deepest element that exists on a path is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ElementRanges {
    pub value: TextRange,
    /// `None` for the whole document, and for an element of a sequence.
    pub key: Option<TextRange>,
    /// How many steps of the path led here.
    pub steps: usize,
}

#[derive(Debug, Clone)]
pub(crate) enum DecodeError {
    Invalid {
        problem: Cow<'static, str>,
        offset: usize,
    },
    /// Terraform may well read the text.
    Limit(Reason),
}

impl DecodeError {
    pub(super) fn too_deep() -> DecodeError {
        DecodeError::Limit(Reason::new(
            Cause::Limit,
            format!("the data is nested over {MAX_DEPTH} levels deep"),
        ))
    }
}

/// Both count from 1.
pub(crate) fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, line.chars().count() + 1)
}

#[derive(Clone)]
pub(crate) struct Decoded {
    pub(crate) value: Value,
    range: TextRange,
    members: Option<Arc<Vec<DecodedChild>>>,
}

#[derive(Clone)]
pub(super) struct DecodedChild {
    pub(super) key: Option<(SmolStr, TextRange)>,
    pub(super) node: Decoded,
    /// Brought in by YAML's `<<`.
    pub(super) is_merged: bool,
    /// Where the text that its ranges count from starts.
    pub(super) base: TextSize,
}

impl DecodedChild {
    pub(super) fn element(node: Decoded) -> DecodedChild {
        DecodedChild { key: None, node, is_merged: false, base: TextSize::new(0) }
    }

    pub(super) fn entry(key: SmolStr, key_range: Range<usize>, node: Decoded) -> DecodedChild {
        DecodedChild {
            key: Some((normalize(key), text_range(key_range))),
            node,
            is_merged: false,
            base: TextSize::new(0),
        }
    }

    pub(super) fn moved_by(&self, bytes: usize) -> DecodedChild {
        DecodedChild { base: self.base + TextSize::new(bytes as u32), ..self.clone() }
    }

    pub(super) fn name(&self) -> Option<&SmolStr> {
        self.key.as_ref().map(|(name, _)| name)
    }
}

impl Decoded {
    /// Roughly the memory that the nodes and values of `text` take.
    pub(super) fn estimated_bytes(text: &str) -> usize {
        text.len().saturating_mul(12)
    }

    pub(super) fn scalar(value: Value, range: Range<usize>) -> Decoded {
        Decoded { value, range: text_range(range), members: None }
    }

    pub(super) fn sequence(members: Vec<DecodedChild>, range: Range<usize>) -> Decoded {
        let value = Value::tuple(members.iter().map(|it| it.node.value.clone()));
        Decoded { value, range: text_range(range), members: Some(Arc::new(members)) }
    }

    pub(super) fn mapping(members: Vec<DecodedChild>, range: Range<usize>) -> Decoded {
        let entry =
            |it: &DecodedChild| (it.name().cloned().unwrap_or_default(), it.node.value.clone());
        let value = Value::object(members.iter().map(entry));
        Decoded { value, range: text_range(range), members: Some(Arc::new(members)) }
    }

    /// The same collection, that many bytes later in the text.
    pub(super) fn moved_by(self, bytes: usize) -> Decoded {
        let members = self.members().iter().map(|member| member.moved_by(bytes)).collect();
        let range = text_range(self.start() + bytes..self.end() + bytes);
        Decoded { range, members: Some(Arc::new(members)), ..self }
    }

    pub(super) fn end(&self) -> usize {
        self.range.end().into()
    }

    pub(super) fn start(&self) -> usize {
        self.range.start().into()
    }

    pub(super) fn members(&self) -> &[DecodedChild] {
        self.members.as_deref().map_or(&[], Vec::as_slice)
    }

    pub(crate) fn repeats_a_key(&self) -> bool {
        let mut written = self.members().iter().filter(|it| !it.is_merged);
        !written.clone().filter_map(DecodedChild::name).all_unique()
            || written.any(|it| it.node.repeats_a_key())
    }

    pub(super) fn locate(&self, path: &[PathStep]) -> ElementRanges {
        let mut located = ElementRanges { value: self.range, key: None, steps: 0 };
        let (mut node, mut base) = (self, TextSize::new(0));
        for step in path {
            let member = match step {
                PathStep::Index(index) => node.members().get(*index).filter(|it| it.key.is_none()),
                PathStep::Key(key) => node.members().iter().rfind(|it| it.name() == Some(key)),
                _ => None,
            };
            let Some(member) = member else { break };
            (node, base) = (&member.node, base + member.base);
            let key = member.key.as_ref().map(|(_, range)| *range + base);
            located = ElementRanges { value: node.range + base, key, steps: located.steps + 1 };
        }
        located
    }
}

/// `None` when the text is no number.
pub(super) fn number(text: &str) -> Option<Value> {
    match Number::parse(text) {
        Ok(number) => Some(number.into()),
        Err(NumberError::Limit) => {
            Some(Value::unknown(tfcond_value::Type::Number, Number::limit_reason()).not_null())
        }
        Err(_) => None,
    }
}

fn text_range(range: Range<usize>) -> TextRange {
    let size = |offset| TextSize::try_from(offset).unwrap_or(TextSize::new(u32::MAX));
    TextRange::new(size(range.start), size(range.end.max(range.start)))
}
