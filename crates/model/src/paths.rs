//! Path arithmetic that does not touch the disk.

use std::path::{Path, PathBuf};

use path_clean::PathClean;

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
