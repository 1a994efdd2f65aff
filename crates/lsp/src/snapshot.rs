//! The session at one moment.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use tfcond_analysis::paths::WriteBounds;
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
    /// Set once the session has moved on, so that work for this snapshot can stop.
    pub(crate) is_obsolete: AtomicBool,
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
            None => self.config.folders.for_editor(path),
        }
    }

    /// Whether an edit to `path` would land in a buffer that the user sees, or else in the repository.
    pub(crate) fn may_edit(&self, path: &Path) -> bool {
        if self.files.buffer(path).is_some() {
            return true;
        }
        let in_workspace =
            |file: &&PathBuf| self.config.folders.real().any(|it| file.starts_with(it));
        let strays = self.files.documents.keys().filter(|file| !in_workspace(file));
        let folders = self.config.folders.real().chain(strays.filter_map(|file| file.parent()));
        WriteBounds::around(&*self.files, folders).allow(&*self.files, path)
    }

    /// `None` for a file that is not open.
    pub(crate) fn version(&self, path: &Path) -> Option<i32> {
        Some(self.files.documents.get(path)?.version)
    }
}
