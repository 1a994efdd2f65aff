//! Remembers what the disk answered, so that a keystroke costs no system call, and finds out on
//! request which answers no longer hold.
//!
//! All snapshots share it. An answer is only dropped along with the [`Changes`] that make every
//! earlier snapshot obsolete.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;
use std::{fs, io};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tfcond_analysis::{Changes, DirEntry, System, Walk};

type ByPath<T> = DashMap<PathBuf, T, FxBuildHasher>;
type Answer<T> = Result<T, io::ErrorKind>;
/// When a path was modified, its size and its permissions. `None` if it does not exist.
pub(crate) type Stamp = Option<(SystemTime, u64, fs::Permissions)>;

pub(crate) struct DiskCache {
    disk: Arc<dyn System>,
    files: ByPath<Answer<Arc<[u8]>>>,
    listings: ByPath<Answer<Arc<[DirEntry]>>>,
    links: ByPath<Answer<PathBuf>>,
    /// A walk is slow, so it happens outside the map's lock.
    walks: ByPath<Arc<OnceLock<Walk>>>,
    /// Every path on which an answer depends.
    stamps: ByPath<Stamp>,
}

impl DiskCache {
    pub(crate) fn new(disk: Arc<dyn System>) -> DiskCache {
        DiskCache {
            disk,
            files: ByPath::default(),
            listings: ByPath::default(),
            links: ByPath::default(),
            walks: ByPath::default(),
            stamps: ByPath::default(),
        }
    }

    pub(crate) fn uncached(&self) -> &dyn System {
        &*self.disk
    }

    /// Whether an answer may depend on `path`.
    pub(crate) fn concerns(&self, path: &Path) -> bool {
        path.ancestors().take(2).any(|path| self.stamps.contains_key(path))
            || self.walks.iter().any(|walk| is_visible_under(walk.key(), path))
    }

    /// Asks again about every path whose stamp differs, and about `suspects`, as a quick second
    /// write can leave a stamp as it was.
    pub(crate) fn refresh(&self, suspects: Vec<PathBuf>) -> Changes {
        let mut touched = FxHashSet::from_iter(suspects);
        for mut entry in self.stamps.iter_mut() {
            let current = stamp(entry.key());
            if *entry.value() != current {
                *entry.value_mut() = current;
                touched.insert(entry.key().clone());
            }
        }
        let mut changes = Changes::default();
        for path in &touched {
            let Some(mut known) = self.files.get_mut(path) else { continue };
            let current = self.disk.read(path).map_err(|error| error.kind());
            match (&*known, &current) {
                (known, current) if known == current => {}
                (Ok(_), Ok(_)) => changes.edited.push(path.clone()),
                _ => changes.rearranged = true,
            }
            *known = current;
        }
        if changes.rearranged || self.is_rearranged(&touched) {
            changes.rearranged = true;
            // Stamps go first: an answer that arrives meanwhile must not be left without one.
            self.stamps.clear();
            self.files.clear();
            self.listings.clear();
            self.links.clear();
            self.walks.clear();
        }
        changes
    }

    fn is_rearranged(&self, touched: &FxHashSet<PathBuf>) -> bool {
        let nearby: FxHashSet<_> = touched.iter().flat_map(|it| it.ancestors().take(2)).collect();
        let is_outdated = |path: &Path| {
            differs(&self.listings, path, || self.disk.list(path))
                || differs(&self.links, path, || self.disk.canonicalize(path))
        };
        if nearby.into_iter().any(is_outdated) {
            return true;
        }
        // Writing to a file that was known already cannot change the outcome of a walk, unless
        // the walk went by it.
        let is_news = |path: &&PathBuf| !self.files.get(*path).is_some_and(|file| file.is_ok());
        let news: Vec<_> = touched.iter().filter(is_news).collect();
        let walks: Vec<_> =
            self.walks.iter().map(|it| (it.key().clone(), it.value().clone())).collect();
        walks.iter().any(|(dir, known)| {
            let known = known.get_or_init(|| self.walk_and_track(dir));
            let is_suspect = news.iter().any(|path| is_visible_under(dir, path))
                || known.consulted.iter().any(|path| touched.contains(path));
            is_suspect && *known != self.disk.walk(dir)
        })
    }

    fn walk_and_track(&self, dir: &Path) -> Walk {
        self.track(dir);
        let walk = self.disk.walk(dir);
        walk.consulted.iter().for_each(|path| self.track(path));
        walk
    }

    fn remember<T: Clone>(
        &self,
        answers: &ByPath<Answer<T>>,
        path: &Path,
        ask: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        if let Some(answer) = answers.get(path) {
            return Ok(answer.clone()?);
        }
        let answer = answers.entry(path.to_owned()).or_insert_with(|| {
            self.track(path);
            ask().map_err(|error| error.kind())
        });
        Ok(answer.clone()?)
    }

    fn track(&self, path: &Path) {
        self.stamps.entry(path.to_owned()).or_insert_with(|| stamp(path));
    }
}

impl System for DiskCache {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.remember(&self.files, path, || self.disk.read(path))
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        self.remember(&self.listings, dir, || self.disk.list(dir))
    }

    fn walk(&self, dir: &Path) -> Walk {
        let walk = self.walks.entry(dir.to_owned()).or_default().clone();
        walk.get_or_init(|| self.walk_and_track(dir)).clone()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.remember(&self.links, path, || self.disk.canonicalize(path))
    }

    fn env(&self, name: &str) -> Option<String> {
        self.disk.env(name)
    }

    fn now(&self) -> SystemTime {
        self.disk.now()
    }
}

pub(crate) fn stamp(path: &Path) -> Stamp {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len(), metadata.permissions()))
}

fn differs<T: PartialEq>(
    answers: &ByPath<Answer<T>>,
    path: &Path,
    ask: impl FnOnce() -> io::Result<T>,
) -> bool {
    answers.get(path).is_some_and(|known| *known != ask().map_err(|error| error.kind()))
}

fn is_visible_under(dir: &Path, path: &Path) -> bool {
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    path.strip_prefix(dir).is_ok_and(|relative| !relative.iter().any(is_hidden))
}
