//! The thread that works on the rest of the workspace.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use tfcond_analysis::Judgement;

use super::roots::Judged;
use super::{Event, catch_panic, spawn_thread};
use crate::snapshot::Snapshot;

pub(super) enum Task {
    FindRoots,
    Judge(Arc<Path>),
    Probe(Arc<Judgement>),
}

pub(crate) enum Outcome {
    FoundRoots(Vec<PathBuf>),
    Judged(Arc<Path>, Judged),
    /// Done, interrupted, or ended by a panic.
    Probed {
        judgement: Arc<Judgement>,
        panicked: bool,
    },
}

pub(super) struct Background {
    tasks: mpsc::Sender<(Task, Arc<Snapshot>)>,
    is_busy: bool,
    /// Tells a probe to give way to the work that an edit brings.
    is_interrupted: Arc<AtomicBool>,
}

impl Background {
    pub(super) fn spawn(events: mpsc::Sender<Event>) -> Background {
        let (tasks, receiver) = mpsc::channel::<(Task, Arc<Snapshot>)>();
        let is_interrupted = Arc::new(AtomicBool::new(false));
        let flag = is_interrupted.clone();
        spawn_thread("background", move || {
            for (task, snapshot) in receiver {
                _ = events.send(Event::Finished(perform(task, &snapshot, &flag)));
            }
        });
        Background { tasks, is_busy: false, is_interrupted }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub(super) fn start(&mut self, task: Task, snapshot: Arc<Snapshot>) {
        self.is_interrupted.store(false, Ordering::Relaxed);
        self.is_busy = self.tasks.send((task, snapshot)).is_ok();
    }

    pub(super) fn interrupt(&self) {
        self.is_interrupted.store(true, Ordering::Relaxed);
    }

    pub(super) fn finish(&mut self) {
        self.is_busy = false;
    }
}

fn perform(task: Task, snapshot: &Snapshot, is_interrupted: &AtomicBool) -> Outcome {
    match task {
        Task::FindRoots => {
            let folders = snapshot.config.folders.real();
            let roots = folders.filter_map(|it| catch_panic(|| snapshot.analysis.roots_under(it)));
            Outcome::FoundRoots(roots.flatten().collect())
        }
        Task::Judge(root) => {
            let judged = Judged::new(snapshot, &root);
            Outcome::Judged(root, judged)
        }
        Task::Probe(judgement) => {
            let probe =
                || snapshot.analysis.probe(&judgement, &|| is_interrupted.load(Ordering::Relaxed));
            Outcome::Probed { panicked: catch_panic(probe).is_none(), judgement }
        }
    }
}
