use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::Snapshot;
use crate::system::{Changes, DirEntry, MemorySystem, System, Walk};

/// The texts in `/a`, and whether they had to be gathered anew.
fn texts(snapshot: &Snapshot) -> (String, bool) {
    let (reader, is_computed) = (snapshot.reader(), Cell::new(false));
    let texts = reader.memoize("texts", |_| {
        is_computed.set(true);
        let dir = Path::new("/a");
        let read = |name: &str| String::from_utf8(reader.read(&dir.join(name)).unwrap().to_vec());
        reader.list(dir).unwrap().iter().map(|it| read(&it.name).unwrap()).collect::<String>()
    });
    (texts, is_computed.get())
}

fn write(snapshot: &Snapshot, system: &mut MemorySystem, path: &str, text: &str) -> Snapshot {
    let rearranged = !system.files.contains_key(Path::new(path));
    system.write(path, text);
    snapshot.after(Arc::new(system.clone()), &Changes { edited: vec![path.into()], rearranged })
}

/// A snapshot whose result is in use, as a judgement's are.
fn start() -> (Snapshot, MemorySystem, impl Sized) {
    let mut system = MemorySystem::default();
    system.write("/a/1", "x");
    let snapshot = Snapshot::new(Arc::new(system.clone()), [].into());
    texts(&snapshot);
    let reader = snapshot.reader();
    let user = reader.record(|| reader.memoize("texts", |_| String::new()));
    drop(reader);
    (snapshot, system, user)
}

#[test]
fn only_a_change_to_what_was_read_counts() {
    let (mut snapshot, mut system, _user) = start();
    for (path, text, expected, is_computed) in [
        ("/b/1", "new, elsewhere", "x", false),
        ("/b/1", "edited, elsewhere", "x", false),
        ("/a/1", "x", "x", false),
        ("/a/1", "y", "y", true),
        ("/a/2", "z", "yz", true),
    ] {
        snapshot = write(&snapshot, &mut system, path, text);
        assert_eq!(texts(&snapshot), (expected.to_owned(), is_computed), "{path}: {text}");
    }
}

#[test]
fn an_overtaken_snapshot_keeps_to_its_own_files() {
    let (old, mut system, _user) = start();
    let new = write(&old, &mut system, "/a/1", "y");
    assert_eq!(texts(&new), ("y".to_owned(), true));
    assert_eq!(texts(&old).0, "x");
    assert_eq!(texts(&new), ("y".to_owned(), false));
}

#[test]
fn results_that_nothing_uses_are_dropped() {
    let (mut snapshot, mut system, _user) = start();
    for round in 0..1000 {
        snapshot.reader().memoize(round, |_| round);
        snapshot = write(&snapshot, &mut system, "/b/1", "text");
    }
    assert!(snapshot.shared.table.len() < 10);
}

/// An empty system whose clock stands at this many seconds.
struct Clock(u64);

impl System for Clock {
    fn read(&self, _: &Path) -> io::Result<Arc<[u8]>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> io::Result<Arc<[DirEntry]>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn walk(&self, _: &Path) -> Walk {
        Walk::default()
    }

    fn canonicalize(&self, _: &Path) -> io::Result<PathBuf> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn env(&self, _: &str) -> Option<String> {
        None
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.0)
    }
}

#[test]
fn a_result_that_read_the_clock_is_outdated_by_it() {
    let first = Snapshot::new(Arc::new(Clock(1)), [].into());
    let reader = first.reader();
    let (_, reads) = reader.record(|| reader.memoize("time", |_| reader.now()));
    let after = |seconds| first.after(Arc::new(Clock(seconds)), &Changes::default());
    assert!(after(1).confirms(&reads));
    assert!(!after(2).confirms(&reads));
}
