//! The one cache of the process, for results that depend on their key alone.
//!
//! Every scenario and every keystroke decodes the same documents and compiles the same patterns.
//! A key is the content that a result was computed from, so no entry ever goes stale.
//!
//! No result may depend on what happens to be cached. So a computation spends no steps from its
//! caller's budget: the caller pays, and pays the same for a hit as for a miss.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, LazyLock};

use quick_cache::sync::{Cache, DefaultLifecycle};
use quick_cache::{OptionsBuilder, Weighter};
use rustc_hash::FxBuildHasher;

const CAPACITY_BYTES: u64 = 32 << 20;
const EXPECTED_ENTRIES: usize = 4096;
/// What an entry takes besides its key and its result.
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
    let key = CacheKey::new::<T>(content);
    if let Some(entry) = CACHE.get(&key)
        && let Some(result) = entry.result.downcast_ref::<T>()
    {
        return result.clone();
    }
    let result = compute();
    CACHE.insert(key, CachedResult { bytes: bytes(&result), result: Arc::new(result.clone()) });
    result
}

/// Holds all the bytes that the content gives to a hasher, so that two contents cannot collide.
#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    result_type: TypeId,
    content: Vec<u8>,
}

impl CacheKey {
    fn new<T: 'static>(content: impl Hash) -> CacheKey {
        let mut recorder = ByteRecorder(Vec::with_capacity(64));
        content.hash(&mut recorder);
        CacheKey { result_type: TypeId::of::<T>(), content: recorder.0 }
    }
}

struct ByteRecorder(Vec<u8>);

impl Hasher for ByteRecorder {
    fn write(&mut self, bytes: &[u8]) {
        // A text is followed by one more byte, which should not double the buffer.
        self.0.reserve(bytes.len() + 1);
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        FxBuildHasher.hash_one(&self.0)
    }
}

#[derive(Clone)]
struct CachedResult {
    result: Arc<dyn Any + Send + Sync>,
    bytes: usize,
}

#[derive(Clone)]
struct BySize;

impl Weighter<CacheKey, CachedResult> for BySize {
    fn weight(&self, key: &CacheKey, entry: &CachedResult) -> u64 {
        let bytes = entry.bytes.saturating_add(BYTES_PER_ENTRY + key.content.capacity());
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
