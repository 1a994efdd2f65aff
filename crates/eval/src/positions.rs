//! Finds equal values in a large collection without going through it each time.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;
use tfcond_value::{MANY_PARTS, Value};

/// The hash of each part's key with the part's position, sorted.
type Positions = Arc<[(u64, usize)]>;

/// The positions in `collection` whose key may equal `wanted`, in order. No other key does.
///
/// `key_of` gives the key at a position, and `question` must hold all that it depends on besides
/// the collection. The result is `None` if every position has to be tried: there are few, or
/// `wanted` or some key is missing or unknown.
pub(crate) fn matching(
    collection: &Value,
    wanted: &Value,
    question: impl Hash,
    key_of: impl Fn(usize) -> Option<Value>,
) -> Option<Vec<usize>> {
    let count = collection.values().len();
    if count < MANY_PARTS || !wanted.is_wholly_known() {
        return None;
    }
    let positions = collection.derived(("positions", question), || -> Option<Positions> {
        let entry = |position| {
            let key = key_of(position)?;
            key.is_wholly_known().then(|| (FxBuildHasher.hash_one(key), position))
        };
        let mut positions: Vec<_> = (0..count).map(entry).collect::<Option<_>>()?;
        positions.sort_unstable();
        Some(positions.into())
    })?;
    let hash = FxBuildHasher.hash_one(wanted);
    let from_first = &positions[positions.partition_point(|it| it.0 < hash)..];
    Some(from_first.iter().take_while(|it| it.0 == hash).map(|it| it.1).collect())
}
