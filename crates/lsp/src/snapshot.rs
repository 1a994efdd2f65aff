//! The session at one moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_analysis::{Analysis, TextSize};
use tower_lsp::lsp_types::{Position, Url};

use crate::overlay::Overlay;
use crate::session::Config;

pub(crate) struct Snapshot {
    pub(crate) analysis: Analysis,
    pub(crate) files: Arc<Overlay>,
    pub(crate) config: Config,
    pub(crate) active_file: Option<PathBuf>,
    pub(crate) revision: u64,
}

impl Snapshot {
    /// The file and byte offset of a position in an open buffer.
    pub(crate) fn locate(&self, uri: &Url, position: Position) -> Option<(&Path, TextSize)> {
        let (path, document) = self.files.find(uri)?;
        let char_index = self.config.encoding.char_index(&document.text, position);
        Some((path, document.text.char_to_byte(char_index).try_into().ok()?))
    }

    pub(crate) fn uri(&self, path: &Path) -> Option<Url> {
        match self.files.documents.get(path) {
            Some(document) => Some(document.uri.clone()),
            None => Url::from_file_path(path).ok(),
        }
    }

    /// `None` for a file that is not open.
    pub(crate) fn version(&self, path: &Path) -> Option<i32> {
        Some(self.files.documents.get(path)?.version)
    }
}
