//! The thread that works on the rest of the workspace.
//!
//! It gives up what it is doing when its snapshot is obsolete, which frees the pool for the edit.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

use tfcond_analysis::Judgement;

use super::judged::Judged;
use super::precedence::Precedence;
use super::{Event, catch_panic, spawn_thread};
use crate::snapshot::Snapshot;

pub(super) enum Task {
    FindRoots,
    Judge(Vec<Arc<Path>>),
    Probe(Vec<Arc<Judgement>>),
}

pub(crate) enum Outcome {
    FoundRoots(Vec<PathBuf>),
    /// Those that were finished.
    Judged(Vec<Judged>),
    Probed(Vec<Probed>),
}

/// Done, interrupted, or ended by a panic.
pub(crate) struct Probed {
    pub(super) judgement: Arc<Judgement>,
    pub(super) panicked: bool,
}

pub(super) struct Background {
    tasks: mpsc::Sender<(Task, Arc<Snapshot>)>,
    is_busy: bool,
}

impl Background {
    pub(super) fn spawn(events: mpsc::Sender<Event>, precedence: Arc<Precedence>) -> Background {
        let (tasks, receiver) = mpsc::channel::<(Task, Arc<Snapshot>)>();
        spawn_thread("background", move || {
            for (task, snapshot) in receiver {
                precedence.give_way();
                _ = events.send(Event::Finished(perform(task, &snapshot)));
            }
        });
        Background { tasks, is_busy: false }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub(super) fn start(&mut self, task: Task, snapshot: Arc<Snapshot>) {
        self.is_busy = self.tasks.send((task, snapshot)).is_ok();
    }

    pub(super) fn finish(&mut self) {
        self.is_busy = false;
    }
}

fn perform(task: Task, snapshot: &Snapshot) -> Outcome {
    match task {
        Task::FindRoots => {
            let folders = snapshot.config.folders.real();
            let roots = folders.filter_map(|it| catch_panic(|| snapshot.analysis.roots_under(it)));
            Outcome::FoundRoots(roots.flatten().collect())
        }
        Task::Judge(roots) => Outcome::Judged(Judged::all(snapshot, &roots)),
        Task::Probe(judgements) => {
            let is_interrupted = || snapshot.is_obsolete.load(Ordering::Relaxed);
            let probe = |judgement: &Arc<Judgement>| {
                let finished = catch_panic(|| snapshot.analysis.probe(judgement, &is_interrupted));
                Probed { judgement: judgement.clone(), panicked: finished.is_none() }
            };
            Outcome::Probed(
                judgements.iter().take_while(|_| !is_interrupted()).map(probe).collect(),
            )
        }
    }
}
