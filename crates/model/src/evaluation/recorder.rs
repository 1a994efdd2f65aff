//! Notes what an expression asks of its scope, so that the same can be asked again.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use smol_str::SmolStr;
use tfcond_eval::{Allowance, Error, FileError, Host, Release, Scope};
use tfcond_syntax::{Step, StepKind, TextRange};
use tfcond_value::Value;

use super::Frame;
use crate::attribute_name;

/// No name takes more steps than `data.TYPE.NAME` or `module.NAME.OUTPUT`.
const LONGEST_NAME: usize = 2;

pub(super) struct Recording {
    release: Release,
    reads: Box<[Read]>,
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

impl Recording {
    pub(super) fn of<T>(frame: Frame, compute: impl FnOnce(&dyn Scope) -> T) -> (Recording, T) {
        let recorder = Recorder { frame, reads: RefCell::default() };
        let output = compute(&recorder);
        (Recording { release: frame.release(), reads: recorder.reads.into_inner().into() }, output)
    }

    /// Whether `frame` gives the same answers. It is asked nothing that evaluating would not ask.
    pub(super) fn holds(&self, frame: Frame) -> bool {
        self.release == frame.release() && self.reads.iter().all(|read| read.holds(&frame))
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
        let is_same = |read: &Read| match read {
            Read::Name { root: name, range: earlier, .. } => *earlier == range && name == root,
            _ => false,
        };
        if !self.has_just_read(is_same) {
            let steps = name_steps(steps);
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

    fn release(&self) -> Release {
        self.frame.release()
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

/// A copy of the first steps, as far as they can be a part of a name.
fn name_steps(steps: &[Step]) -> Box<[Step]> {
    let copy = |step: &Step| {
        let kind = StepKind::Attribute(attribute_name(step)?.clone());
        Some(Step { kind, range: step.range })
    };
    steps.iter().take(LONGEST_NAME).map_while(copy).collect()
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

    fn allowance(&self) -> Option<&Allowance> {
        self.frame.host().allowance()
    }
}
