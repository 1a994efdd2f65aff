//! Path arithmetic, and where paths lead.

mod bounds;
mod links;
mod spelling;

use std::path::{Path, PathBuf};

use path_clean::PathClean;

pub use self::bounds::{WriteBounds, repository};
pub use self::links::{Links, in_real_folder, real};
pub use self::spelling::{as_listed, without_verbatim_prefix};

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
