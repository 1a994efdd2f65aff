//! Open buffers laid over the disk.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use tfcond_analysis::{Entry, MAX_FILE_BYTES, System};
use tower_lsp::lsp_types::Url;

use crate::disk_cache::DiskCache;
use crate::document::Document;

#[derive(Clone)]
pub(crate) struct Overlay {
    pub(crate) documents: BTreeMap<PathBuf, Arc<Document>>,
    pub(crate) disk: Arc<DiskCache>,
}

impl Overlay {
    pub(crate) fn find(&self, uri: &Url) -> Option<(&Path, &Arc<Document>)> {
        let (path, document) = self.documents.iter().find(|(_, document)| document.uri == *uri)?;
        Some((path, document))
    }

    /// The buffers at any depth under `dir`, relative to it.
    fn buffers_under<'a>(&'a self, dir: &'a Path) -> impl Iterator<Item = &'a Path> {
        let following = self.documents.range::<Path, _>((Bound::Excluded(dir), Bound::Unbounded));
        following.map_while(move |(path, _)| path.strip_prefix(dir).ok())
    }
}

impl System for Overlay {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        match self.documents.get(path) {
            Some(document) if document.text.len_bytes() as u64 > MAX_FILE_BYTES => {
                Err(io::ErrorKind::FileTooLarge.into())
            }
            Some(document) => Ok(document.bytes()),
            None => self.disk.read(path),
        }
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[Entry]>> {
        let saved = self.disk.list(dir);
        let saved_entries = saved.as_deref().unwrap_or_default();
        let entry = |path: &Path| {
            let name = path.iter().next()?.to_str()?.to_owned();
            Some(Entry { name, is_dir: path.iter().count() > 1 })
        };
        let buffers = self.buffers_under(dir).filter_map(entry);
        let mut entries: Vec<_> =
            buffers.filter(|entry| saved_entries.binary_search(entry).is_err()).collect();
        if entries.is_empty() {
            return saved;
        }
        entries.extend_from_slice(saved_entries);
        entries.sort();
        entries.dedup();
        Ok(entries.into())
    }

    fn walk(&self, dir: &Path) -> Vec<PathBuf> {
        let mut files = self.disk.walk(dir);
        // A saved file that the walk left out is hidden or ignored, and opening it changes nothing.
        let buffers = self.buffers_under(dir).map(|path| dir.join(path));
        files.extend(buffers.filter(|path| self.disk.canonicalize(path).is_err()));
        files.sort();
        files
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.disk.canonicalize(path).or_else(|error| {
            let is_unsaved =
                self.documents.contains_key(path) || self.buffers_under(path).next().is_some();
            match (path.parent(), path.file_name()) {
                (Some(parent), Some(name)) if is_unsaved => {
                    Ok(self.canonicalize(parent)?.join(name))
                }
                _ => Err(error),
            }
        })
    }

    fn env(&self, name: &str) -> Option<String> {
        self.disk.env(name)
    }

    fn now(&self) -> SystemTime {
        self.disk.now()
    }
}
