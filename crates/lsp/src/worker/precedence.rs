//! Lets requests go before the work that nobody waits for, which would take all the cores.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

/// A slow request holds up diagnostics for no longer than this.
const PATIENCE: Duration = Duration::from_millis(20);

#[derive(Default)]
pub(super) struct Precedence {
    under_way: Mutex<usize>,
    ended: Condvar,
}

/// A request is under way for as long as this lives.
pub(crate) struct RequestGuard(Arc<Precedence>);

impl Precedence {
    pub(super) fn begin_request(self: &Arc<Self>) -> RequestGuard {
        *self.under_way.lock() += 1;
        RequestGuard(self.clone())
    }

    pub(super) fn give_way(&self) {
        self.ended.wait_while_for(&mut self.under_way.lock(), |count| *count > 0, PATIENCE);
    }
}

impl Drop for RequestGuard {
    fn drop(&mut self) {
        *self.0.under_way.lock() -= 1;
        self.0.ended.notify_all();
    }
}
