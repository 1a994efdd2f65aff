//! Path arithmetic, and where paths lead.

mod bounds;
mod links;

use std::path::{Path, PathBuf};

use path_clean::PathClean;

pub use self::bounds::{Bounds, repository};
pub use self::links::{Links, in_real_folder, real};

/// What lies at any depth under a folder, without what is hidden or what Git ignores.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Walk {
    /// Sorted. A link counts as a file, and is not followed.
    pub files: Vec<PathBuf>,
    /// The folders that could not be listed.
    pub unreadable: Vec<PathBuf>,
    /// The folders and the files of rules on which the result depends.
    pub consulted: Vec<PathBuf>,
}

/// `path` as seen from `base`, with `.` and `..` worked out.
pub fn join(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    base.join(path).clean()
}

/// How to get from `base` to `path`, written with `/` on every platform.
pub fn relative(path: &Path, base: &Path) -> String {
    let relative = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    relative.clean().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// `path` with `to` in place of its start, `from`.
pub fn moved(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    Some(join(to, path.strip_prefix(from).ok()?))
}
