//! What a result was made from, and whether that still holds.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use rustc_hash::FxHashSet;
use smol_str::{SmolStr, ToSmolStr};

use super::Snapshot;
use super::file_filter::FileFilter;
use crate::system::{Changes, DirEntry, System, Walk};

pub struct Reads {
    source: Source,
    /// The files whose edits can change an answer.
    files: FileFilter,
    /// One more than the latest revision at which they are known to hold; 0 for none.
    held_before: AtomicU64,
}

enum Source {
    System(Question, PathBuf, Answer),
    Extract(IsSame),
    /// Until files are rearranged, only contents and the time can change, so the parts that rest
    /// on those are kept apart.
    Parts {
        volatile: Vec<Arc<Reads>>,
        others: Vec<Arc<Reads>>,
    },
}

/// Whether a snapshot gives the value that was distilled from an earlier one.
type IsSame = Box<dyn Fn(&Snapshot) -> bool + Send + Sync>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Contents,
    Listing,
    RealPath,
    Time,
    Walk,
}

#[derive(Clone, PartialEq)]
pub(super) enum Answer {
    Contents(Arc<[u8]>),
    Listing(Arc<[DirEntry]>),
    RealPath(PathBuf),
    Time(SystemTime),
    Walk(Arc<Walk>),
    Error(io::ErrorKind, SmolStr),
}

/// When the files last changed, in revisions.
#[derive(Clone, Default)]
pub(super) struct History {
    pub(super) revision: u64,
    rearranged_at: u64,
    /// The latest edit to each file since then, the oldest first.
    edits: Vec<Edit>,
}

#[derive(Clone)]
struct Edit {
    revision: u64,
    path: Arc<Path>,
    filter: FileFilter,
}

impl Reads {
    pub(super) fn of_answer(
        question: Question,
        path: &Path,
        answer: Answer,
        revision: Option<u64>,
    ) -> Reads {
        let files = if question == Question::Time { FileFilter::ANY } else { FileFilter::of(path) };
        Reads::new(Source::System(question, path.to_owned(), answer), files, revision)
    }

    pub(super) fn of_extract(is_same: IsSame, files: FileFilter, revision: Option<u64>) -> Reads {
        Reads::new(Source::Extract(is_same), files, revision)
    }

    pub(super) fn of_parts(
        parts: impl Iterator<Item = Arc<Reads>>,
        revision: Option<u64>,
    ) -> Reads {
        let (volatile, others): (Vec<_>, _) = parts.partition(|part| part.is_volatile());
        let files = volatile.iter().fold(FileFilter::default(), |all, part| all | part.files);
        Reads::new(Source::Parts { volatile, others }, files, revision)
    }

    fn new(source: Source, files: FileFilter, revision: Option<u64>) -> Reads {
        let held_before = revision.map_or(0, |revision| revision + 1).into();
        Reads { source, files, held_before }
    }

    pub(super) fn filter(&self) -> FileFilter {
        self.files
    }

    pub fn is_empty(&self) -> bool {
        matches!(&self.source, Source::Parts { volatile, others } if volatile.is_empty() && others.is_empty())
    }

    /// False if they are only those of results that depend on their keys alone.
    pub(crate) fn ask_anything(&self) -> bool {
        match &self.source {
            Source::System(..) | Source::Extract(_) => true,
            Source::Parts { volatile, others } => {
                volatile.iter().chain(others).any(|part| part.ask_anything())
            }
        }
    }

    /// Whether the contents of `file` are among them.
    pub fn include(&self, file: &Path) -> bool {
        self.files_like(FileFilter::of(file)).any(|it| it == file)
    }

    /// The files whose contents were asked for.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files_like(FileFilter::default())
    }

    fn files_like(&self, wanted: FileFilter) -> impl Iterator<Item = &Path> {
        // Many results share a part, which is looked at once.
        let (mut pending, mut seen) = (vec![self], FxHashSet::default());
        std::iter::from_fn(move || {
            loop {
                let reads = pending.pop()?;
                match &reads.source {
                    Source::System(_, path, _) if reads.is_volatile() => {
                        return Some(path.as_path());
                    }
                    Source::Parts { volatile, .. } => {
                        let likely = volatile.iter().filter(|it| it.files.may_include(wanted));
                        let unseen = likely.filter(|part| seen.insert(Arc::as_ptr(part)));
                        pending.extend(unseen.map(Arc::as_ref));
                    }
                    Source::System(..) | Source::Extract(_) => {}
                }
            }
        })
    }

    /// Asks `snapshot` again, but only what may have changed since they last held.
    pub(super) fn hold(&self, snapshot: &Snapshot) -> bool {
        let Snapshot { system, history, .. } = snapshot;
        let held_before = self.held_before.load(Ordering::Relaxed);
        if held_before == history.revision + 1 {
            return true;
        }
        // A snapshot that has been overtaken does not know what changed after it.
        let is_all_suspect = held_before <= history.rearranged_at || held_before > history.revision;
        let mut edits = history.edits.iter().rev().take_while(|it| held_before <= it.revision);
        let may_be_edited = self.files == FileFilter::ANY
            || edits.clone().any(|it| self.files.may_include(it.filter));
        let holds = match &self.source {
            _ if !is_all_suspect && !may_be_edited => true,
            Source::System(question, path, answer) => {
                let is_suspect = is_all_suspect
                    || *question == Question::Time
                    || edits.any(|it| *it.path == *path);
                !is_suspect || question.ask(&**system, path) == *answer
            }
            Source::Extract(is_same) => is_same(snapshot),
            Source::Parts { volatile, others } => {
                let others = if is_all_suspect { &others[..] } else { &[] };
                volatile.iter().chain(others).all(|part| part.hold(snapshot))
            }
        };
        if holds && let Some(revision) = snapshot.lasting_revision() {
            self.held_before.fetch_max(revision + 1, Ordering::Relaxed);
        }
        holds
    }

    fn is_volatile(&self) -> bool {
        match &self.source {
            Source::System(_, _, Answer::Error(io::ErrorKind::NotFound, _)) => false,
            Source::System(question, ..) => matches!(question, Question::Contents | Question::Time),
            Source::Extract(_) => true,
            Source::Parts { volatile, .. } => !volatile.is_empty(),
        }
    }
}

impl Question {
    pub(super) fn ask(self, system: &dyn System, path: &Path) -> Answer {
        let answer = match self {
            Question::Contents => system.read(path).map(Answer::Contents),
            Question::Listing => system.list(path).map(Answer::Listing),
            Question::RealPath => system.canonicalize(path).map(Answer::RealPath),
            Question::Time => Ok(Answer::Time(system.now())),
            Question::Walk => Ok(Answer::Walk(system.walk(path).into())),
        };
        answer.unwrap_or_else(|error| Answer::Error(error.kind(), error.to_smolstr()))
    }
}

impl Answer {
    pub(super) fn into_error(self) -> io::Error {
        match self {
            Answer::Error(kind, message) => io::Error::new(kind, message.as_str()),
            _ => io::ErrorKind::Other.into(),
        }
    }
}

impl History {
    pub(super) fn after(&self, changes: &Changes, revision: u64) -> History {
        // Each result is held against each edit, so after very many it is quicker to ask again.
        const MOST_EDITS: usize = 256;
        if changes.rearranged || self.edits.len() + changes.edited.len() > MOST_EDITS {
            return History { revision, rearranged_at: revision, edits: Vec::new() };
        }
        let is_superseded = |edit: &Edit| changes.edited.iter().any(|path| **path == *edit.path);
        let earlier = self.edits.iter().filter(|it| !is_superseded(it)).cloned();
        let edit = |path: &PathBuf| Edit {
            revision,
            path: path.as_path().into(),
            filter: FileFilter::of(path),
        };
        let edits = earlier.chain(changes.edited.iter().map(edit)).collect();
        History { revision, rearranged_at: self.rearranged_at, edits }
    }
}
