//! Open buffers laid over the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use tfcond_analysis::paths::{self, Links};
use tfcond_analysis::{Changes, DirEntry, MAX_FILE_BYTES, System, Walk};
use tower_lsp::lsp_types::Url;

use crate::disk_cache::DiskCache;
use crate::document::Document;

pub(crate) struct Overlay {
    pub(crate) documents: BTreeMap<PathBuf, Arc<Document>>,
    /// For whoever reads an open file by another name.
    by_real_path: BTreeMap<PathBuf, Arc<Document>>,
    /// The real paths of those that have no file yet.
    unsaved: Vec<PathBuf>,
    disk: Arc<DiskCache>,
    /// The names read so far that are not real paths.
    pub(crate) links: Arc<Links>,
}

impl Overlay {
    /// Of the `buffers` that hold one file, the last counts.
    pub(crate) fn new(
        buffers: &[Arc<Document>],
        disk: Arc<DiskCache>,
        links: Arc<Links>,
    ) -> Overlay {
        let with_real_path = |it: &Arc<Document>| (paths::real(&*disk, &it.path), it.clone());
        let by_real_path: BTreeMap<_, _> = buffers.iter().map(with_real_path).collect();
        let unsaved = by_real_path.keys().filter(|path| disk.canonicalize(path).is_err());
        Overlay {
            documents: buffers.iter().map(|it| (it.path.clone(), it.clone())).collect(),
            unsaved: unsaved.cloned().collect(),
            by_real_path,
            disk,
            links,
        }
    }

    /// The buffer that holds the text of `path`, under this name or another.
    pub(crate) fn buffer(&self, path: &Path) -> Option<&Arc<Document>> {
        self.documents.get(path).or_else(|| self.by_real_path.get(&self.real(path)))
    }

    pub(crate) fn real(&self, path: &Path) -> PathBuf {
        paths::real(&*self.disk, path)
    }

    /// `changes`, with every name by which the edited files have been read so far.
    pub(crate) fn widen(&self, changes: &Changes) -> Changes {
        Changes { edited: self.names(&*self.disk, &changes.edited), rearranged: changes.rearranged }
    }

    /// `files`, their real paths, and the links by which they have been read.
    pub(crate) fn names(&self, disk: &dyn System, files: &[PathBuf]) -> Vec<PathBuf> {
        let names = files.iter().flat_map(|file| [file.clone(), paths::real(disk, file)]);
        self.links.widen(disk, &Vec::from_iter(names))
    }

    pub(crate) fn find(&self, uri: &Url) -> Option<(&Path, &Arc<Document>)> {
        let (path, document) = self.documents.iter().find(|(_, document)| document.uri == *uri)?;
        Some((path, document))
    }

    /// The buffers at any depth under `dir` that have no file yet, relative to it.
    fn unsaved_under(&self, dir: &Path) -> impl Iterator<Item = &Path> {
        let inside = self.unsaved.iter().filter_map(|path| path.strip_prefix(self.real(dir)).ok());
        inside.filter(|relative| !relative.as_os_str().is_empty())
    }
}

impl System for Overlay {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        let real = self.real(path);
        if real != path {
            self.links.note(path);
        }
        match self.documents.get(path).or_else(|| self.by_real_path.get(&real)) {
            Some(document) if document.text.len_bytes() as u64 > MAX_FILE_BYTES => {
                Err(io::ErrorKind::FileTooLarge.into())
            }
            Some(document) => Ok(document.bytes()),
            None => self.disk.read(path),
        }
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        let saved = self.disk.list(dir);
        let saved_entries = saved.as_deref().unwrap_or_default();
        let entry = |path: &Path| {
            let name = path.iter().next()?.to_str()?.to_owned();
            Some(DirEntry { name, is_dir: path.iter().count() > 1 })
        };
        let buffers = self.unsaved_under(dir).filter_map(entry);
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

    fn walk(&self, dir: &Path) -> Walk {
        let mut walk = self.disk.walk(dir);
        // A saved file that the walk left out is hidden or ignored, and opening it changes nothing.
        for path in self.unsaved_under(dir).map(|path| dir.join(path)) {
            let index = walk.files.partition_point(|it| *it < path);
            walk.files.insert(index, path);
        }
        walk
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.disk.canonicalize(path).or_else(|error| {
            let is_unsaved = self.unsaved.iter().any(|it| it.starts_with(self.real(path)));
            if is_unsaved { Ok(self.real(path)) } else { Err(error) }
        })
    }

    fn env(&self, name: &str) -> Option<String> {
        self.disk.env(name)
    }

    fn now(&self) -> SystemTime {
        self.disk.now()
    }
}
