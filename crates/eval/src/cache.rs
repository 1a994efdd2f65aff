//! The one cache of the process, for results that depend on their key alone.
//!
//! Every scenario and every keystroke decodes the same documents and compiles the same patterns.
//! A key stands for the content that a result was computed from, so no entry ever goes stale.
//!
//! No result may depend on what happens to be cached. So a computation spends no steps from its
//! caller's budget: the caller pays, and pays the same for a hit as for a miss.

use std::any::{Any, TypeId};
use std::hash::Hash;
use std::sync::{Arc, LazyLock};

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use rustc_hash::FxBuildHasher;
use tfcond_value::Fingerprint;

use crate::pool;

const CAPACITY_BYTES: u64 = 32 << 20;
const EXPECTED_ENTRIES: usize = 4096;
/// What an entry takes besides its result.
const BYTES_PER_ENTRY: usize = 128;

static CACHE: LazyLock<Cache<CacheKey, CachedResult, BySize, FxBuildHasher>> =
    LazyLock::new(|| {
        // Shards divide the capacity, and would each be too small for a large document.
        let options = OptionsBuilder::new()
            .shards(1)
            .estimated_items_capacity(EXPECTED_ENTRIES)
            .weight_capacity(CAPACITY_BYTES)
            .build()
            .expect("both capacities are set");
        Cache::with_options(options, BySize, FxBuildHasher, DefaultLifecycle::default())
    });

/// The result that is kept for `content`, or else that of `compute`.
///
/// `content` must hold all that the result depends on. Results of different types never mix.
/// `bytes` estimates the memory that a result holds.
///
/// Threads that miss at the same time each compute. None waits, so `compute` may use a thread pool.
pub fn cached<T: Clone + Send + Sync + 'static>(
    content: impl Hash,
    compute: impl FnOnce() -> T,
    bytes: impl FnOnce(&T) -> usize,
) -> T {
    let key = key_of::<T>(content);
    find(&key).unwrap_or_else(|| {
        let result = compute();
        keep(key, &result, bytes(&result));
        result
    })
}

/// The same for each of `contents`. Those that are missing are computed on the pool.
pub(crate) fn all_cached<C: Hash + Sync, T: Clone + Send + Sync + 'static>(
    contents: &[C],
    compute: impl Fn(&C) -> T + Sync,
    bytes: impl Fn(&C) -> usize + Sync,
) -> Vec<T> {
    let keys: Vec<CacheKey> = contents.iter().map(key_of::<T>).collect();
    let found: Vec<Option<T>> = keys.iter().map(find).collect();
    let missing: Vec<usize> = (0..contents.len()).filter(|&index| found[index].is_none()).collect();
    let compute_and_keep = |&index: &usize| {
        let result = compute(&contents[index]);
        keep(keys[index], &result, bytes(&contents[index]));
        result
    };
    let mut computed = pool::map(&missing, compute_and_keep).into_iter();
    found.into_iter().filter_map(|it| it.or_else(|| computed.next())).collect()
}

fn key_of<T: 'static>(content: impl Hash) -> CacheKey {
    (TypeId::of::<T>(), Fingerprint::of(content))
}

fn find<T: Clone + 'static>(key: &CacheKey) -> Option<T> {
    CACHE.get(key)?.result.downcast_ref::<T>().cloned()
}

fn keep<T: Clone + Send + Sync + 'static>(key: CacheKey, result: &T, bytes: usize) {
    CACHE.insert(key, CachedResult { bytes, result: Arc::new(result.clone()) });
}

/// The type of a result, and what it was computed from.
type CacheKey = (TypeId, Fingerprint);

#[derive(Clone)]
struct CachedResult {
    result: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

#[derive(Clone)]
struct BySize;

impl Weighter<CacheKey, CachedResult> for BySize {
    fn weight(&self, _: &CacheKey, entry: &CachedResult) -> u64 {
        let bytes = entry.bytes.saturating_add(BYTES_PER_ENTRY);
        // The cache refuses what exceeds its capacity, yet that costs most to compute again.
        (bytes as u64).min(CAPACITY_BYTES / 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_kept_by_content_and_type() {
        assert_eq!(cached(("ab", "c"), || 1, |_| 0), 1);
        assert_eq!(cached(("ab", "c"), || 2, |_| 0), 1);
        assert_eq!(cached(("a", "bc"), || 3, |_| 0), 3);
        assert_eq!(cached(("ab", "c"), || 'x', |_| 0), 'x');

        assert_eq!(cached("huge", || 4, |_| usize::MAX), 4);
        assert_eq!(cached("huge", || 5, |_| usize::MAX), 4);

        for number in 0..100 {
            cached(number, || number, |_| 1 << 20);
        }
        assert!(CACHE.weight() <= CAPACITY_BYTES);
    }
}
