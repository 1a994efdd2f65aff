//! Results kept from one keystroke to the next.
//!
//! An entry holds an expression, all that it asked of its scope, and what it gave. It is reused only
//! if the scope still gives the same answers, so nothing has to be invalidated, and an entry that is
//! found under the wrong key does no harm.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;
use tfcond_eval::{Dialect, Error, FileError, Host, Scope, evaluate};
use tfcond_syntax::{Attribute, Block, Step, StepKind, TextRange};
use tfcond_value::Value;

use super::{Frame, Outcome};
use crate::{Rule, attribute_name};

/// No name takes more steps than `data.TYPE.NAME` or `module.NAME.OUTPUT`.
const LONGEST_NAME: usize = 2;

/// Serves one root module.
#[derive(Default)]
pub struct Memo {
    values: Entries<Attribute, Result<Value, Error>>,
    outcomes: Entries<Block, Outcome>,
}

struct Entries<N, T>(Mutex<FxHashMap<EntryKey, Arc<Entry<N, T>>>>);

/// The address of the syntax, and a hash of the scenario and the instance.
type EntryKey = (usize, u64);

struct Entry<N, T> {
    /// Keeps the address from being given to other syntax.
    _syntax: Arc<N>,
    dialect: Dialect,
    reads: Box<[Read]>,
    result: T,
    is_used: AtomicBool,
}

/// A question to a scope, with its answer.
enum Read {
    Name {
        root: SmolStr,
        steps: Box<[Step]>,
        range: TextRange,
        value: Value,
        used: usize,
    },
    Provider {
        name: SmolStr,
        source: Option<SmolStr>,
    },
    File {
        path: String,
        contents: Result<Arc<[u8]>, FileError>,
    },
    Folder {
        path: String,
        depth: Option<usize>,
        files: Result<Vec<String>, FileError>,
    },
    /// The clock, or anything else that cannot be asked twice.
    Unrepeatable,
}

impl Memo {
    /// Drops the entries that were not used since this was last called.
    pub fn sweep(&self) {
        self.values.sweep();
        self.outcomes.sweep();
    }
}

impl Frame<'_> {
    pub(super) fn evaluate(self, attribute: &Arc<Attribute>) -> Result<Value, Error> {
        let compute = |scope: &dyn Scope| evaluate(&attribute.value, scope);
        match self.instance.evaluation.reader.memo {
            Some(memo) => memo.values.recall(attribute, self, compute),
            None => compute(&self),
        }
    }

    pub(super) fn judge(self, rule: &Rule) -> Outcome {
        // A refusal depends on the rest of the module, which no scope is asked about.
        match self.instance.evaluation.reader.memo.filter(|_| rule.refusal.is_none()) {
            Some(memo) => memo.outcomes.recall(&rule.block.node, self, |scope| rule.judge(scope)),
            None => rule.judge(&self),
        }
    }
}

impl<N, T: Clone> Entries<N, T> {
    fn recall(&self, syntax: &Arc<N>, frame: Frame, compute: impl FnOnce(&dyn Scope) -> T) -> T {
        let evaluation = frame.instance.evaluation;
        let place = (
            &evaluation.scenario.name,
            evaluation.is_validation(),
            frame.instance.prefix(),
            frame.key(),
        );
        let key = (Arc::as_ptr(syntax).addr(), FxBuildHasher.hash_one(place));

        let found = self.0.lock().get(&key).cloned();
        let holds = |entry: &Arc<Entry<N, T>>| {
            entry.dialect == frame.dialect() && entry.reads.iter().all(|read| read.holds(&frame))
        };
        if let Some(entry) = found.filter(holds) {
            entry.is_used.store(true, Ordering::Relaxed);
            return entry.result.clone();
        }

        let recorder = Recorder { frame, reads: RefCell::default() };
        let result = compute(&recorder);
        let entry = Entry {
            _syntax: syntax.clone(),
            dialect: frame.dialect(),
            reads: recorder.reads.into_inner().into(),
            result: result.clone(),
            is_used: AtomicBool::new(true),
        };
        self.0.lock().insert(key, Arc::new(entry));
        result
    }

    fn sweep(&self) {
        self.0.lock().retain(|_, entry| entry.is_used.swap(false, Ordering::Relaxed));
    }
}

impl<N, T> Default for Entries<N, T> {
    fn default() -> Self {
        Entries(Mutex::default())
    }
}

impl Read {
    fn holds(&self, scope: &Frame) -> bool {
        match self {
            Read::Name { root, steps, range, value, used } => scope
                .resolve(root, steps, *range)
                .is_ok_and(|now| now.1 == *used && now.0.is_interchangeable_with(value)),
            Read::Provider { name, source } => scope.provider_source(name) == source.as_deref(),
            Read::File { path, contents } => scope.host().read(path) == *contents,
            Read::Folder { path, depth, files } => scope.host().files_under(path, *depth) == *files,
            Read::Unrepeatable => false,
        }
    }
}

/// A frame that notes what it is asked.
struct Recorder<'e> {
    frame: Frame<'e>,
    reads: RefCell<Vec<Read>>,
}

impl Recorder<'_> {
    fn note(&self, read: Read) {
        self.reads.borrow_mut().push(read);
    }

    /// A loop asks the same again and again. Looking a short way back catches that in constant time.
    fn has_just_read(&self, is_same: impl Fn(&Read) -> bool) -> bool {
        self.reads.borrow().iter().rev().take(32).any(is_same)
    }
}

impl Scope for Recorder<'_> {
    fn resolve(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        let (value, used) = self
            .frame
            .resolve(root, steps, range)
            .inspect_err(|_| self.note(Read::Unrepeatable))?;
        if !self.has_just_read(|read| matches!(read, Read::Name { range: earlier, root: name, .. } if *earlier == range && name == root)) {
            let copy = |step: &Step| Some(Step { kind: StepKind::Attribute(attribute_name(step)?.clone()), range: step.range });
            let steps = steps.iter().take(LONGEST_NAME).map_while(copy).collect();
            self.note(Read::Name { root: root.into(), steps, range, value: value.clone(), used });
        }
        Ok((value, used))
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        let source = self.frame.provider_source(local_name);
        if !self
            .has_just_read(|read| matches!(read, Read::Provider { name, .. } if name == local_name))
        {
            self.note(Read::Provider { name: local_name.into(), source: source.map(Into::into) });
        }
        source
    }

    fn dialect(&self) -> Dialect {
        self.frame.dialect()
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Recorder<'_> {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let contents = self.frame.host().read(path);
        self.note(Read::File { path: path.to_owned(), contents: contents.clone() });
        contents
    }

    fn files_under(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError> {
        let files = self.frame.host().files_under(dir, max_depth);
        self.note(Read::Folder { path: dir.to_owned(), depth: max_depth, files: files.clone() });
        files
    }

    fn root_dir(&self) -> &Path {
        self.frame.host().root_dir()
    }

    fn home_dir(&self) -> Option<&Path> {
        self.frame.host().home_dir()
    }

    fn now(&self) -> SystemTime {
        self.note(Read::Unrepeatable);
        self.frame.host().now()
    }
}
