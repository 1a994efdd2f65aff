//! A buffer that is open in the editor.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use ropey::Rope;
use tower_lsp::lsp_types::{TextDocumentContentChangeEvent, TextDocumentItem, Url};

use crate::position::Encoding;
use crate::uri;

pub(crate) struct Document {
    /// As the client spells it.
    pub(crate) uri: Url,
    /// As analysis knows it.
    pub(crate) path: PathBuf,
    pub(crate) version: i32,
    pub(crate) text: Rope,
    /// Flattened on demand, as analysis skips the versions in the middle of a burst of edits.
    bytes: OnceLock<Arc<[u8]>>,
}

impl Document {
    pub(crate) fn new(uri: Url, path: PathBuf, version: i32, text: Rope) -> Document {
        Document { uri, path, version, text, bytes: OnceLock::new() }
    }

    pub(crate) fn edited(
        &self,
        version: i32,
        edits: Vec<TextDocumentContentChangeEvent>,
        encoding: Encoding,
    ) -> Document {
        let mut text = self.text.clone();
        for edit in edits {
            let Some(range) = edit.range else {
                text = edit.text.into();
                continue;
            };
            let start = encoding.char_index(&text, range.start);
            let end = encoding.char_index(&text, range.end).max(start);
            text.remove(start..end);
            text.insert(start, &edit.text);
        }
        Document::new(self.uri.clone(), self.path.clone(), version, text)
    }

    pub(crate) fn bytes(&self) -> Arc<[u8]> {
        self.bytes.get_or_init(|| String::from(&self.text).into_bytes().into()).clone()
    }
}

/// Where analysis finds a buffer. An untitled one is a module of its own, in a folder that does
/// not exist. Other schemes, such as the old side of a diff, are left alone.
pub(crate) fn path_of(item: &TextDocumentItem) -> Option<PathBuf> {
    let extension = match (item.uri.scheme(), item.language_id.as_str()) {
        ("file", _) => return uri::to_path(&item.uri),
        ("untitled", "terraform") => "tf",
        ("untitled", "opentofu") => "tofu",
        _ => return None,
    };
    let folder = format!("tfcond-{:x}", RandomState::new().hash_one(&item.uri));
    Some(std::env::temp_dir().join(folder).join("untitled").with_extension(extension))
}
