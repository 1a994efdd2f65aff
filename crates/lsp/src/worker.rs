//! Keeps the diagnostics up to date.
//!
//! The worker judges the roots of open files itself. It hands the rest of the workspace to a
//! background thread, in batches, so that no keystroke waits for a root that nobody looks at.

mod background;
mod cache_watch;
mod judged;
mod precedence;
mod roots;

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use tfcond_analysis::{Analysis, Role, SETTINGS_FILE, STACK_BYTES};
use tokio::sync::oneshot;

use self::background::{Background, Outcome, Probed, Task};
use self::cache_watch::CacheWatch;
use self::judged::Judged;
use self::precedence::{Precedence, RequestGuard};
use self::roots::Roots;
use crate::disk_cache::DiskCache;
use crate::progress::Progress;
use crate::publisher::Publisher;
use crate::session::Session;
use crate::snapshot::Snapshot;

/// An editor opens a file right after it has started the server. That file comes first, and a search
/// of the workspace that began before it would have to be repeated.
const WAIT_FOR_FIRST_FILE: Duration = Duration::from_millis(100);

pub(crate) enum Event {
    Initialized {
        shows_progress: bool,
        refreshes_hints: bool,
    },
    SessionChanged,
    /// The client saw these paths change.
    DiskTouched(Vec<PathBuf>),
    /// Anything may have changed, and these paths above all.
    DiskSuspect(Vec<PathBuf>),
    Finished(Outcome),
    TellWhenIdle(oneshot::Sender<()>),
    Stop,
}

#[derive(Clone)]
pub(crate) struct WorkerHandle {
    events: mpsc::Sender<Event>,
    precedence: Arc<Precedence>,
}

impl WorkerHandle {
    pub(crate) fn send(&self, event: Event) {
        // After `Stop` there is nobody left to tell.
        _ = self.events.send(event);
    }

    pub(crate) fn begin_request(&self) -> RequestGuard {
        self.precedence.begin_request()
    }
}

pub(crate) fn spawn(
    session: Arc<Mutex<Session>>,
    disk: Arc<DiskCache>,
    publisher: Publisher,
) -> WorkerHandle {
    let (sender, events) = mpsc::channel();
    let precedence = Arc::new(Precedence::default());
    let worker = Worker {
        session,
        cache_watch: CacheWatch::new(disk.uncached()),
        disk,
        publisher,
        background: Background::spawn(sender.clone(), precedence.clone()),
        precedence: precedence.clone(),
        roots: Roots::default(),
        suspects: None,
        needs_search: false,
        revision: 0,
        shows_progress: false,
        refreshes_hints: false,
        progress: None,
        waiting: Vec::new(),
    };
    spawn_thread("worker", move || worker.run(&events));
    WorkerHandle { events: sender, precedence }
}

struct Worker {
    session: Arc<Mutex<Session>>,
    disk: Arc<DiskCache>,
    cache_watch: CacheWatch,
    publisher: Publisher,
    background: Background,
    precedence: Arc<Precedence>,
    roots: Roots,
    /// Set when the disk needs another look.
    suspects: Option<Vec<PathBuf>>,
    /// The workspace may hold other roots than the last search found.
    needs_search: bool,
    /// That of the last snapshot seen.
    revision: u64,
    shows_progress: bool,
    refreshes_hints: bool,
    progress: Option<Progress>,
    waiting: Vec<oneshot::Sender<()>>,
}

impl Worker {
    fn run(mut self, events: &mpsc::Receiver<Event>) {
        let mut pending = self.opening_events(events);
        loop {
            for event in pending.into_iter().chain(events.try_iter()) {
                match event {
                    Event::Stop => return,
                    Event::SessionChanged => {}
                    Event::Initialized { shows_progress, refreshes_hints } => {
                        (self.shows_progress, self.refreshes_hints) =
                            (shows_progress, refreshes_hints);
                    }
                    Event::DiskTouched(paths) => {
                        let mut paths = self.names_of(&paths);
                        paths.retain(|path| self.disk.concerns(path));
                        if !paths.is_empty() {
                            self.suspects.get_or_insert_default().extend(paths);
                        }
                    }
                    Event::DiskSuspect(paths) => {
                        let paths = self.names_of(&paths);
                        self.suspects.get_or_insert_default().extend(paths);
                    }
                    Event::Finished(outcome) => self.accept(outcome),
                    Event::TellWhenIdle(sender) => self.waiting.push(sender),
                }
            }
            if catch_panic(|| self.work()).is_none() {
                self.publisher.log_error("tfcond failed to update its diagnostics".to_owned());
                self.waiting.clear();
            }
            let Some(next) = self.cache_watch.next_event(events) else { return };
            pending = vec![next];
        }
    }

    /// Those until a file is open, somebody waits for us, or there is a pause.
    fn opening_events(&self, events: &mpsc::Receiver<Event>) -> Vec<Event> {
        let mut opening = Vec::from_iter(events.recv());
        while !matches!(opening.last(), Some(Event::TellWhenIdle(_) | Event::Stop))
            && !self.session.lock().has_buffers()
            && let Ok(event) = events.recv_timeout(WAIT_FOR_FIRST_FILE)
        {
            opening.push(event);
        }
        opening
    }

    /// Every name that analysis may have for the editor's `paths`.
    fn names_of(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let snapshot = self.session.lock().snapshot();
        // Past the cache, which would start to watch whatever it is asked about.
        let disk = self.disk.uncached();
        let paths: Vec<_> =
            paths.iter().map(|it| snapshot.config.folders.for_analysis(disk, it)).collect();
        snapshot.files.names(disk, &paths)
    }

    fn work(&mut self) {
        if let Some(suspects) = self.suspects.take() {
            let changes = self.disk.refresh(suspects);
            self.session.lock().disk_changed(changes);
        }
        let (snapshot, changes) = self.session.lock().catch_up();
        if mem::replace(&mut self.revision, snapshot.revision) != snapshot.revision {
            // Settings can exclude a root, and a wrapper's files say which units there are.
            let shapes_roots =
                |path: &PathBuf| path.ends_with(SETTINGS_FILE) || Role::of(path) == Role::Wrapper;
            self.needs_search |= changes.rearranged || changes.edited.iter().any(shapes_roots);
            self.publisher.announce_status();
            self.roots.invalidate(&snapshot.analysis);
            self.roots.follow_open_files(&snapshot);
            self.preview(&snapshot);
        }

        self.roots.invalidate_exposed(&snapshot.analysis);
        // An edit that makes the snapshot obsolete has also sent an event, which brings us back.
        while let Some(roots) = self.roots.next_urgent(&snapshot) {
            self.store(Judged::all(&snapshot, &roots), &snapshot.analysis);
            self.roots.invalidate_exposed(&snapshot.analysis);
            if !self.publish(&snapshot) {
                return;
            }
        }
        self.start_in_background(&snapshot);
        if self.publish(&snapshot) && !self.background.is_busy() {
            self.progress = None;
            for sender in self.waiting.drain(..) {
                _ = sender.send(());
            }
        }
    }

    fn preview(&mut self, snapshot: &Snapshot) {
        let Some(file) = snapshot.active_file.as_deref() else { return };
        let Some(root) = self.roots.root_to_preview(file) else { return };
        let shown = self.publisher.shown(file).unwrap_or_default();
        let preview = || snapshot.analysis.preview(root, file, &shown, &snapshot.is_obsolete);
        if let Some(diagnostics) = catch_panic(preview).flatten() {
            self.publisher.publish(snapshot, [(file.into(), diagnostics)].into());
        }
        self.precedence.give_way();
    }

    fn start_in_background(&mut self, snapshot: &Arc<Snapshot>) {
        if self.background.is_busy() {
            return;
        }
        let (to_probe, outdated) = (self.roots.next_to_probe(), self.roots.next_outdated());
        let task = if mem::take(&mut self.needs_search) {
            Task::FindRoots
        } else if !to_probe.is_empty() {
            Task::Probe(to_probe)
        } else if !outdated.is_empty() {
            Task::Judge(outdated)
        } else {
            return;
        };
        self.background.start(task, snapshot.clone());
    }

    fn accept(&mut self, outcome: Outcome) {
        self.background.finish();
        match outcome {
            Outcome::FoundRoots(found) => {
                self.roots.set_workspace(found);
                let total = self.roots.outdated_count();
                if self.shows_progress && self.progress.is_none() && total > 0 {
                    self.progress = Some(self.publisher.begin_progress(total));
                }
            }
            Outcome::Judged(judged) => {
                let snapshot = self.session.lock().snapshot();
                self.store(judged, &snapshot.analysis);
            }
            Outcome::Probed(probed) => {
                for Probed { judgement, panicked } in probed {
                    if panicked {
                        let root = judgement.root.display();
                        self.publisher.log_error(format!("tfcond failed to probe {root}"));
                    }
                    self.roots.note_probe(&judgement, panicked);
                }
            }
        }
    }

    fn store(&mut self, judged: Vec<Judged>, latest: &Analysis) {
        for judged in judged {
            if judged.panicked() {
                self.publisher
                    .log_error(format!("tfcond failed to judge {}", judged.root.display()));
            }
            self.roots.store(judged, latest);
        }
        if let Some(progress) = &self.progress {
            progress.report(self.roots.outdated_count());
        }
    }

    /// Returns false, having published nothing, if the snapshot is obsolete.
    fn publish(&mut self, snapshot: &Snapshot) -> bool {
        let is_current = self.session.lock().is_current(snapshot);
        if is_current {
            // First, since an editor asks for code actions as soon as it has the diagnostics.
            let has_work = self.needs_search || self.background.is_busy() || self.roots.has_work();
            let settled = (!has_work).then_some(snapshot.revision);
            self.publisher.publish_status(self.roots.of_open_files(), settled);
            self.publisher.publish(snapshot, self.roots.take_diagnostics());
            self.publisher.publish_hints(snapshot, self.roots.judgements(), self.refreshes_hints);
        }
        is_current
    }
}

fn spawn_thread(name: &str, work: impl FnOnce() + Send + 'static) {
    let builder = thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES);
    builder.spawn(work).expect("the server cannot run without its threads");
}

/// The panic hook has written the cause to standard error, which editors keep as the server's log.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
