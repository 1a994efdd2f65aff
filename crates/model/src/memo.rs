//! The one way in which work is kept from one snapshot to the next.
//!
//! Whatever needs the outside world asks a [`Reader`], which notes each question and its answer.
//! [`Reader::memoize`] keeps a result together with those [`Reads`], and a later snapshot reuses it
//! if the answers still hold. Nothing is invalidated, so nothing can be forgotten.

mod file_filter;
mod reads;
#[cfg(test)]
mod tests;

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::SystemTime;
use std::{io, mem};

use dashmap::DashMap;
use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::reads::Reads;
use self::reads::{Answer, History, Question};
use crate::pool;
use crate::system::{Changes, DirEntry, MAX_FILE_BYTES, System, Walk};

/// The workspace at one moment.
pub struct Snapshot {
    system: Arc<dyn System>,
    /// The folders that the user opened.
    folders: Arc<[PathBuf]>,
    history: History,
    shared: Arc<Memo>,
    /// What it works out once a later snapshot exists, and must not force on that one.
    own: Table,
}

#[derive(Default)]
struct Memo {
    table: Table,
    latest_revision: AtomicU64,
    size_after_sweep: AtomicUsize,
}

/// By the hash of a key and its type.
type Table = DashMap<u64, Memoized, FxBuildHasher>;

#[derive(Clone)]
struct Memoized {
    key_and_value: Arc<dyn Any + Send + Sync>,
    reads: Arc<Reads>,
}

/// A view of a snapshot that notes what is read through it.
///
/// Threads that shared one would mix up their reads, so use [`Reader::in_parallel`].
pub struct Reader<'s> {
    snapshot: &'s Snapshot,
    /// What the innermost computation under way has read so far, by address.
    parts: Mutex<FxHashMap<usize, Arc<Reads>>>,
}

impl Snapshot {
    pub fn new(system: Arc<dyn System>, folders: Arc<[PathBuf]>) -> Snapshot {
        let history = History::default();
        Snapshot { system, folders, history, shared: Arc::default(), own: Table::default() }
    }

    pub fn after(&self, system: Arc<dyn System>, changes: &Changes) -> Snapshot {
        let revision = self.shared.latest_revision.fetch_add(1, Ordering::SeqCst) + 1;
        self.shared.sweep();
        Snapshot {
            system,
            folders: self.folders.clone(),
            history: self.history.after(changes, revision),
            shared: self.shared.clone(),
            own: Table::default(),
        }
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { snapshot: self, parts: Mutex::default() }
    }

    /// Whether this snapshot gives the same answers.
    pub fn confirms(&self, reads: &Reads) -> bool {
        reads.hold(self)
    }

    /// The revision at which what it finds now can be said to hold. There is none once it has been
    /// overtaken: the later one may not know all the names by which this one reads an edited file.
    fn lasting_revision(&self) -> Option<u64> {
        self.is_latest().then_some(self.history.revision)
    }

    fn is_latest(&self) -> bool {
        self.history.revision == self.shared.latest_revision.load(Ordering::SeqCst)
    }
}

impl Memo {
    /// Drops the results from which no other was made; their own parts may stay until a later
    /// sweep. Waiting until the table has doubled keeps the cost of that constant for each result.
    fn sweep(&self) {
        if self.table.len() > 2 * self.size_after_sweep.load(Ordering::Relaxed) {
            self.table.retain(|_, memoized| Arc::strong_count(&memoized.reads) > 1);
            self.size_after_sweep.store(self.table.len(), Ordering::Relaxed);
        }
    }
}

impl Reader<'_> {
    pub fn folders(&self) -> &[PathBuf] {
        &self.snapshot.folders
    }

    /// A reader of the same snapshot, whose reads this one does not depend on.
    pub fn for_other_thread(&self) -> Reader<'_> {
        self.snapshot.reader()
    }

    /// False in a one-off check, where a result that is asked for only once is not worth keeping.
    pub fn follows_changes(&self) -> bool {
        self.snapshot.history.revision > 0
    }

    /// As [`System::read`], for a state, which may be larger than any other file.
    pub(crate) fn read_large(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        match self.ask(Question::Contents, path) {
            Answer::Contents(bytes) => Ok(bytes),
            other => Err(other.into_error()),
        }
    }

    /// The value for `key`. `compute` must depend on nothing but the key and this reader, and is
    /// given the outdated value if there is one. The types of key and value are a part of the key.
    pub fn memoize<K, V>(&self, key: K, compute: impl FnOnce(Option<V>) -> V) -> V
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Clone + Send + Sync + 'static,
    {
        self.memoize_if(key, |_| true, compute)
    }

    /// The same for a value that depends on more, which `fits` compares with what it was made from.
    pub fn memoize_if<K, V>(
        &self,
        key: K,
        fits: impl Fn(&V) -> bool,
        compute: impl FnOnce(Option<V>) -> V,
    ) -> V
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Clone + Send + Sync + 'static,
    {
        self.find_or_add(key, fits, |outdated| self.record(|| compute(outdated)))
    }

    /// The result of `extract`. The caller then depends on that result, and not on all that was read
    /// for it. `extract` runs again whenever any of that changes, so what is costly in it must be memoized.
    pub fn distill<V>(&self, extract: impl Fn(&Reader) -> V + Send + Sync + 'static) -> V
    where
        V: Clone + PartialEq + Send + Sync + 'static,
    {
        let (value, sources) = self.record(|| extract(self));
        // Holding on to what it was last made from keeps that from being swept.
        let (kept, files, sources) = (value.clone(), sources.filter(), Mutex::new(sources));
        let holds = Box::new(move |snapshot: &Snapshot| {
            let last_sources = sources.lock().clone();
            if last_sources.hold(snapshot) {
                return true;
            }
            let reader = snapshot.reader();
            let (value, reads) = reader.record(|| extract(&reader));
            // What rests on this is looked at again only after an edit to one of those files.
            let is_same = value == kept && files.may_include(reads.filter());
            if is_same {
                *sources.lock() = reads;
            }
            is_same
        });
        let reads = Arc::new(Reads::of_extract(holds, files, self.snapshot.lasting_revision()));
        self.parts.lock().insert(Arc::as_ptr(&reads).addr(), reads);
        value
    }

    /// The result of `work`, and what it read.
    pub fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Arc<Reads>) {
        let outer = mem::take(&mut *self.parts.lock());
        let result = work();
        let parts = mem::replace(&mut *self.parts.lock(), outer);
        (result, Arc::new(Reads::of_parts(parts.into_values(), self.snapshot.lasting_revision())))
    }

    /// Makes the computation under way depend on what another has read.
    pub fn depend_on(&self, reads: &Arc<Reads>) {
        self.parts.lock().insert(Arc::as_ptr(reads).addr(), reads.clone());
    }

    /// Does `work` for each item on the pool.
    pub fn in_parallel<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&Reader, &I) -> T + Sync,
    ) -> Vec<T> {
        // With fewer, waking another thread takes about as long as it saves.
        const FEWEST_ITEMS: usize = 3;
        if items.len() < FEWEST_ITEMS {
            return items.iter().map(|item| work(self, item)).collect();
        }
        let on_own_reader = |item: &I| {
            let reader = self.for_other_thread();
            let result = work(&reader, item);
            self.parts.lock().extend(reader.parts.into_inner());
            result
        };
        pool::map(items, on_own_reader)
    }

    fn find_or_add<K, V>(
        &self,
        key: K,
        fits: impl Fn(&V) -> bool,
        compute: impl FnOnce(Option<V>) -> (V, Arc<Reads>),
    ) -> V
    where
        K: Hash + Eq + Send + Sync + 'static,
        V: Clone + Send + Sync + 'static,
    {
        let snapshot = self.snapshot;
        let hash = FxBuildHasher.hash_one((TypeId::of::<(K, V)>(), &key));
        let find = |table: &Table| {
            let Memoized { key_and_value, reads } = table.get(&hash)?.clone();
            let (found, value) = key_and_value.downcast_ref::<(K, V)>()?;
            (*found == key).then(|| (value.clone(), reads))
        };
        let own = find(&snapshot.own);
        let is_own = own.is_some();
        let earlier = own.or_else(|| find(&snapshot.shared.table));
        let is_valid =
            |(value, reads): &(V, Arc<Reads>)| fits(value) && (is_own || snapshot.confirms(reads));
        let is_reused = earlier.as_ref().is_some_and(is_valid);
        let (value, reads) = match earlier {
            Some(earlier) if is_reused => earlier,
            // No lock is held meanwhile, so two threads may both compute a value.
            outdated => compute(outdated.map(|(value, _)| value)),
        };
        // An overtaken snapshot also keeps what it has confirmed, since the reads cannot note that.
        let is_latest = snapshot.is_latest();
        if !is_reused || !(is_latest || is_own) {
            let table = if is_latest { &snapshot.shared.table } else { &snapshot.own };
            let key_and_value = Arc::new((key, value.clone()));
            table.insert(hash, Memoized { key_and_value, reads: reads.clone() });
        }
        self.parts.lock().insert(Arc::as_ptr(&reads).addr(), reads);
        value
    }

    fn ask(&self, question: Question, path: &Path) -> Answer {
        let ask = |_| {
            let answer = question.ask(&*self.snapshot.system, path);
            let reads =
                Reads::of_answer(question, path, answer.clone(), self.snapshot.lasting_revision());
            (answer, Arc::new(reads))
        };
        self.find_or_add((question, path.to_owned()), |_| true, ask)
    }
}

impl System for Reader<'_> {
    fn read(&self, path: &Path) -> io::Result<Arc<[u8]>> {
        let bytes = self.read_large(path)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        Ok(bytes)
    }

    fn list(&self, dir: &Path) -> io::Result<Arc<[DirEntry]>> {
        match self.ask(Question::Listing, dir) {
            Answer::Listing(entries) => Ok(entries),
            other => Err(other.into_error()),
        }
    }

    fn walk(&self, dir: &Path) -> Walk {
        match self.ask(Question::Walk, dir) {
            Answer::Walk(walk) => Arc::unwrap_or_clone(walk),
            _ => Walk::default(),
        }
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        match self.ask(Question::RealPath, path) {
            Answer::RealPath(real) => Ok(real),
            other => Err(other.into_error()),
        }
    }

    /// Not noted, since the environment stays as it is while tfcond runs.
    fn env(&self, name: &str) -> Option<String> {
        self.snapshot.system.env(name)
    }

    fn now(&self) -> SystemTime {
        match self.ask(Question::Time, Path::new("")) {
            Answer::Time(now) => now,
            _ => self.snapshot.system.now(),
        }
    }
}
