//! Tells at a glance that a result does not rest on some file.

use std::hash::BuildHasher;
use std::ops::BitOr;
use std::path::Path;

use rustc_hash::FxBuildHasher;

/// A set of files that may seem to have others in it too: a Bloom filter.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct FileFilter([u64; 4]);

impl FileFilter {
    pub(super) const ANY: FileFilter = FileFilter([u64::MAX; 4]);

    pub(super) fn of(file: &Path) -> FileFilter {
        let bytes = FxBuildHasher.hash_one(file).to_le_bytes();
        FileFilter([0, 1, 2, 3].map(|word| 1 << (bytes[word] % 64)))
    }

    pub(super) fn may_include(self, other: FileFilter) -> bool {
        self | other == self
    }
}

impl BitOr for FileFilter {
    type Output = FileFilter;

    fn bitor(self, other: FileFilter) -> FileFilter {
        FileFilter([0, 1, 2, 3].map(|word| self.0[word] | other.0[word]))
    }
}
