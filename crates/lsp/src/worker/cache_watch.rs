//! Notices that `tfcond fetch` has added to the module cache.
//!
//! Editors watch only the workspace, if anything, so the server looks for itself. Each fetched
//! module changes one folder, which makes that one system call a second.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tfcond_analysis::{ModuleCache, System};

use super::Event;
use crate::disk_cache::{Stamp, stamp};

const INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct CacheWatch {
    /// `None` where the user has no cache folder.
    index: Option<PathBuf>,
    stamp: Option<Stamp>,
    next_look: Instant,
}

impl CacheWatch {
    pub(super) fn new(disk: &dyn System) -> CacheWatch {
        let index = ModuleCache::find(disk).map(|cache| cache.index_dir());
        let stamp = index.as_deref().map(stamp);
        CacheWatch { index, stamp, next_look: Instant::now() + INTERVAL }
    }

    /// Waits for one of `events`, or for a change to the cache. `None` once there can be no more.
    pub(super) fn next_event(&mut self, events: &Receiver<Event>) -> Option<Event> {
        loop {
            if self.has_changed() {
                return Some(Event::DiskSuspect(Vec::new()));
            }
            match events.recv_timeout(self.next_look.saturating_duration_since(Instant::now())) {
                Ok(event) => return Some(event),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
    }

    fn has_changed(&mut self) -> bool {
        if Instant::now() < self.next_look {
            return false;
        }
        self.next_look = Instant::now() + INTERVAL;
        let current = self.index.as_deref().map(stamp);
        let has_changed = current != self.stamp;
        self.stamp = current;
        has_changed
    }
}
