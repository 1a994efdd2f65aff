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
use dashmap::mapref::one::RefMut;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tfcond_analysis::{Changes, DirEntry, System, Walk};

type ByPath<T> = DashMap<PathBuf, T, FxBuildHasher>;
/// `None` until it is asked for.
type Answer<T> = Option<Result<T, io::ErrorKind>>;
/// When a path was modified, its size and its permissions.
pub(crate) type Stamp = Result<(SystemTime, u64, fs::Permissions), io::ErrorKind>;

pub(crate) struct DiskCache {
    disk: Arc<dyn System>,
    /// Every path on which an answer depends.
    entries: ByPath<Entry>,
    /// A walk is slow, so it happens outside the map's lock.
    walks: ByPath<Arc<OnceLock<Walk>>>,
}

struct Entry {
    /// Taken before any of the answers.
    stamp: Stamp,
    contents: Answer<Arc<[u8]>>,
    listing: Answer<Arc<[DirEntry]>>,
    real_path: Answer<PathBuf>,
}

impl DiskCache {
    pub(crate) fn new(disk: Arc<dyn System>) -> DiskCache {
        DiskCache { disk, entries: ByPath::default(), walks: ByPath::default() }
    }

    pub(crate) fn uncached(&self) -> &dyn System {
        &*self.disk
    }

    /// Whether an answer may depend on `path`.
    pub(crate) fn concerns(&self, path: &Path) -> bool {
        path.ancestors().take(2).any(|path| self.entries.contains_key(path))
            || self.walks.iter().any(|walk| is_visible_under(walk.key(), path))
    }

    /// Asks again about every path whose stamp differs, and about `suspects`, as a quick second
    /// write can leave a stamp as it was.
    pub(crate) fn refresh(&self, suspects: Vec<PathBuf>) -> Changes {
        let mut touched = FxHashSet::from_iter(suspects);
        for mut entry in self.entries.iter_mut() {
            let current = stamp(entry.key());
            if entry.stamp != current {
                entry.stamp = current;
                touched.insert(entry.key().clone());
            }
        }
        let mut changes = Changes::default();
        for path in &touched {
            let Some(mut entry) = self.entries.get_mut(path) else { continue };
            let Some(known) = &mut entry.contents else { continue };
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
            // These go first: a walk that ends meanwhile must not be left without its stamps.
            self.entries.clear();
            self.walks.clear();
        }
        changes
    }

    fn is_rearranged(&self, touched: &FxHashSet<PathBuf>) -> bool {
        let nearby: FxHashSet<_> = touched.iter().flat_map(|it| it.ancestors().take(2)).collect();
        let is_outdated = |path: &Path| {
            self.entries.get(path).is_some_and(|entry| {
                differs(&entry.listing, || self.disk.list(path))
                    || differs(&entry.real_path, || self.disk.canonicalize(path))
            })
        };
        if nearby.into_iter().any(is_outdated) {
            return true;
        }
        // Writing to a file that was known already cannot change the outcome of a walk, unless
        // the walk went by it.
        let is_news = |path: &&PathBuf| {
            !self.entries.get(*path).is_some_and(|entry| matches!(entry.contents, Some(Ok(_))))
        };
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
        self.entry(dir);
        let walk = self.disk.walk(dir);
        walk.consulted.iter().for_each(|path| _ = self.entry(path));
        walk
    }

    fn remember<T: Clone>(
        &self,
        path: &Path,
        field: fn(&mut Entry) -> &mut Answer<T>,
        ask: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let mut entry = self.entry(path);
        // Most of the files that Terraform looks for are not there.
        let is_missing = entry.stamp == Err(io::ErrorKind::NotFound);
        let answer = field(&mut entry).get_or_insert_with(|| {
            if is_missing { Err(io::ErrorKind::NotFound) } else { ask().map_err(|it| it.kind()) }
        });
        Ok(answer.clone()?)
    }

    fn entry(&self, path: &Path) -> RefMut<'_, PathBuf, Entry> {
        if let Some(entry) = self.entries.get_mut(path) {
            return entry;
        }
        let blank = || Entry { stamp: stamp(path), contents: None, listing: None, real_path: None };
        self.entries.entry(path.to_owned()).or_insert_with(blank)
    }
}

impl System for DiskCache {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        self.remember(path, |it| &mut it.contents, || self.disk.read(path))
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        self.remember(dir, |it| &mut it.listing, || self.disk.list(dir))
    }

    fn walk(&self, dir: &Path) -> Walk {
        let walk = self.walks.entry(dir.to_owned()).or_default().clone();
        walk.get_or_init(|| self.walk_and_track(dir)).clone()
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.remember(path, |it| &mut it.real_path, || self.disk.canonicalize(path))
    }

    fn env(&self, name: &str) -> Option<String> {
        self.disk.env(name)
    }

    fn now(&self) -> SystemTime {
        self.disk.now()
    }
}

pub(crate) fn stamp(path: &Path) -> Stamp {
    let stamp = fs::metadata(path).and_then(|it| Ok((it.modified()?, it.len(), it.permissions())));
    stamp.map_err(|error| error.kind())
}

fn differs<T: PartialEq>(answer: &Answer<T>, ask: impl FnOnce() -> io::Result<T>) -> bool {
    answer.as_ref().is_some_and(|known| *known != ask().map_err(|error| error.kind()))
}

fn is_visible_under(dir: &Path, path: &Path) -> bool {
    let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
    path.strip_prefix(dir).is_ok_and(|relative| !relative.iter().any(is_hidden))
}
