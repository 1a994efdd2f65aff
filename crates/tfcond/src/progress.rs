//! A counter on the terminal, for runs long enough to wonder about.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anstream::AutoStream;

const SHOWN_AFTER: Duration = Duration::from_millis(300);
const ERASE_LINE: &str = "\r\x1b[K";

/// Erased when dropped.
pub(crate) struct Progress {
    total: usize,
    done: AtomicUsize,
    started: Instant,
}

impl Progress {
    pub(crate) fn new(total: usize) -> Progress {
        Progress { total, done: AtomicUsize::new(0), started: Instant::now() }
    }

    pub(crate) fn advance(&self) {
        let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
        self.show(&format!("Checked {done} of {} modules", self.total));
    }

    fn show(&self, line: &str) {
        if self.started.elapsed() > SHOWN_AFTER && io::stderr().is_terminal() {
            // A Windows console prints the escape sequence unless it is told to obey it.
            _ = AutoStream::always(io::stderr())
                .write_all(format!("{ERASE_LINE}{line}").as_bytes());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}
