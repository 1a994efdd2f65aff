//! Windows and macOS accept many spellings of one name. Analysis goes by one of them.

use std::path::{Path, PathBuf};

use super::{file_name, real};
use crate::System;

/// A Windows path without the `\\?\` that canonicalizing puts before it, which makes it unequal to
/// the plain path and which other programs refuse. The standard library puts it back on a long path.
pub fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    if let Some(share) = rest.strip_prefix(r"UNC\") {
        return Some(format!(r"\\{share}"));
    }
    // A volume with no drive letter has no other name.
    let has_drive = rest.get(1..3) == Some(r":\");
    has_drive.then(|| rest.to_owned())
}

/// `path` with each name as its folder lists it, where the file system has overlooked a difference
/// of case or in how an accent is composed. Links are left as they are.
pub fn as_listed(system: &dyn System, path: &Path) -> PathBuf {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return path.to_owned();
    };
    let target = real(system, path);
    if target == path {
        return target;
    }
    let folder = as_listed(system, folder);
    let is_renamed = target.file_name() != Some(name)
        && target.parent() == Some(&real(system, &folder))
        && system.list(&folder).is_ok_and(|entries| entries.iter().all(|it| *it.name != *name));
    if is_renamed { folder.join(file_name(&target)) } else { folder.join(name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_the_verbatim_prefix_of_drives_and_shares() {
        let long = format!(r"C:\{}main.tf", r"folder\".repeat(50));
        for (path, expected) in [
            (r"\\?\C:\", Some(r"C:\")),
            (r"\\?\d:\my infra\é", Some(r"d:\my infra\é")),
            (&format!(r"\\?\{long}"), Some(long.as_str())),
            (r"\\?\UNC\wsl.localhost\Debian\home", Some(r"\\wsl.localhost\Debian\home")),
            (r"\\?\Volume{26a21bda}\infra", None),
            (r"\\server\share", None),
            ("/private/tmp", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), expected);
        }
    }
}
