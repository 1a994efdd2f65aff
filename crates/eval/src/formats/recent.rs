//! Keeps the latest large documents, since every scenario and every keystroke asks for them again.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::document::{DecodeError, Format, Node};
use super::yaml::sections::{self, Sections};
use super::{json, yaml};

const SMALLEST_KEPT: usize = 2 << 10;
/// The latest document is kept even if it is larger.
const KEPT_BYTES: usize = 400 << 10;

static RECENT: Mutex<VecDeque<Arc<Document>>> = Mutex::new(VecDeque::new());

struct Document {
    format: Format,
    text: Box<str>,
    root: Node,
    sections: Sections,
}

impl Format {
    pub(crate) fn decode(self, text: &str) -> Result<Node, DecodeError> {
        if text.len() < SMALLEST_KEPT {
            return self.decode_whole(text);
        }
        let lock = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier: Vec<_> = lock().iter().filter(|it| it.format == self).cloned().collect();
        if let Some(same) = earlier.iter().find(|it| *it.text == *text) {
            return Ok(same.root.clone());
        }

        let known = earlier
            .iter()
            .flat_map(|it| it.sections.iter().map(|(range, node)| (&it.text[range.clone()], node)));
        let in_sections =
            (self == Format::Yaml).then(|| sections::decode(text, &known.collect())).flatten();
        let (root, sections) = match in_sections {
            Some(decoded) => decoded,
            None => (self.decode_whole(text)?, Sections::new()),
        };

        let mut recent = lock();
        recent.push_front(Arc::new(Document {
            format: self,
            text: text.into(),
            root: root.clone(),
            sections,
        }));
        while recent.len() > 1 && recent.iter().map(|it| it.text.len()).sum::<usize>() > KEPT_BYTES
        {
            recent.pop_back();
        }
        Ok(root)
    }

    fn decode_whole(self, text: &str) -> Result<Node, DecodeError> {
        match self {
            Format::Json => json::decode(text),
            Format::Yaml => yaml::decode(text),
        }
    }
}
