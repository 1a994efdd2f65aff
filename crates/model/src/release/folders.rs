//! The folders around a root, in which tools keep their settings.

use std::path::Path;
use std::sync::Arc;

use crate::{DirEntry, Reader, System};

/// The files in `dir`, sorted by name. Of its folders, which may be thousands, only those that can
/// hold a tool's settings are kept.
pub(super) fn entries(reader: &Reader, dir: &Path) -> Arc<[DirEntry]> {
    reader.memoize(dir.to_owned(), |_| {
        let entries = reader.list(dir).unwrap_or_default();
        let is_kept = |it: &&DirEntry| !it.is_dir || it.name.starts_with('.') || it.name == "mise";
        entries.iter().filter(is_kept).cloned().collect()
    })
}

pub(super) fn has_entry(entries: &[DirEntry], name: &str) -> bool {
    entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).is_ok()
}
