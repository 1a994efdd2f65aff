//! The one pool of threads, which works on files and their sections, roots, scenarios and probed
//! rules alike.

use std::sync::{LazyLock, Once};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The stack that a thread needs to evaluate any input within the limits.
pub const STACK_BYTES: usize = 64 << 20;

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    builder.build().expect("nothing can be judged without threads")
});

/// The result of `work` for each item, in order.
pub fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    // Items differ too much in cost to be handed out in runs.
    POOL.install(|| items.par_iter().with_max_len(1).map(&work).collect())
}

/// The result of `work`, which runs on this thread. Once it calls the function that it is given,
/// each of `helpers` idle threads does `help` with its own number.
pub fn with_help<T>(
    helpers: usize,
    help: impl Fn(usize) + Sync,
    work: impl FnOnce(&dyn Fn()) -> T,
) -> T {
    let (help, asked) = (&help, Once::new());
    POOL.in_place_scope(|scope| {
        let start = || (0..helpers).for_each(|number| scope.spawn(move |_| help(number)));
        work(&|| asked.call_once(start))
    })
}

pub fn threads() -> usize {
    POOL.current_num_threads()
}
