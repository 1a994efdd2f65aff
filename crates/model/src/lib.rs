//! Modules, scenarios, instances and verdicts. Knows nothing of editors, async or the disk.

mod system;

pub use crate::system::{Changes, Entry, MAX_FILE_BYTES, MemorySystem, System};
