//! From `file:` URIs to paths, and back in the editor's own spelling.
//!
//! Editors differ in the case of a drive letter and in whether its colon is `%3A`, and some take
//! another spelling than their own for another file.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use tower_lsp::lsp_types::Url;

/// `None` for another scheme, such as the `git:` of the old side of a diff.
pub(crate) fn to_path(uri: &Url) -> Option<PathBuf> {
    if uri.scheme() != "file" {
        return None;
    }
    if cfg!(windows) { windows_path(uri).map(PathBuf::from) } else { uri.to_file_path().ok() }
}

/// Unlike `Url::to_file_path`, it takes `%5C` after the drive, and never gives a relative path.
fn windows_path(uri: &Url) -> Option<String> {
    let path = percent_decode_str(uri.path()).decode_utf8().ok()?.replace('/', r"\");
    let path = path.trim_matches('\\');
    if let Some(server) = uri.host_str() {
        return (!path.is_empty()).then(|| format!(r"\\{server}\{path}"));
    }
    let (drive, rest) = path.split_once('\\').unwrap_or((path, ""));
    let is_drive = matches!(drive.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
    is_drive.then(|| format!(r"{}\{rest}", drive.to_ascii_uppercase()))
}

/// What lies at the `relative` path from `folder`.
pub(crate) fn under(folder: &Url, relative: &Path) -> Option<Url> {
    let names: Vec<&str> = relative.iter().map(|name| name.to_str()).collect::<Option<_>>()?;
    let mut uri = folder.clone();
    uri.path_segments_mut().ok()?.pop_if_empty().extend(names);
    Some(uri)
}

pub(crate) fn parent(uri: &Url) -> Option<Url> {
    let mut parent = uri.clone();
    parent.path_segments_mut().ok()?.pop_if_empty().pop();
    Some(parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(uri: &str) -> Url {
        Url::parse(uri).unwrap()
    }

    #[test]
    fn reads_every_spelling_of_a_windows_path() {
        for uri in [
            "file:///c%3A/my%20infra/caf%C3%A9.tf",
            "file:///C%3a/my%20infra/caf%c3%a9.tf",
            "file:///C:/my infra/café.tf",
            "file://c:/my%20infra/café.tf",
            "file://localhost/c:/my%20infra/café.tf",
            r"file:///c:\my infra\café.tf",
            "file:///c%3A%5Cmy%20infra%5Ccaf%C3%A9.tf",
        ] {
            assert_eq!(windows_path(&parse(uri)).unwrap(), r"C:\my infra\café.tf", "{uri}");
        }
        for (uri, path) in [
            ("file:///d%3A", Some(r"D:\")),
            ("file:///d:/infra/", Some(r"D:\infra")),
            ("file:///d:/100%25%23", Some(r"D:\100%#")),
            ("file://server/my%20share/a.tf", Some(r"\\server\my share\a.tf")),
            ("file://wsl%24/Debian/home", Some(r"\\wsl$\Debian\home")),
            ("file://server/", None),
            ("file:///home/a.tf", None),
        ] {
            assert_eq!(windows_path(&parse(uri)).as_deref(), path, "{uri}");
        }
    }

    #[test]
    fn only_a_file_has_a_path() {
        assert_eq!(to_path(&parse("git:/c%3A/infra/main.tf")), None);
    }

    #[test]
    fn keeps_the_spelling_of_the_folder() {
        for top in ["file:///c%3A", "file:///C:", "file:///c:", "file://server/share", "file://"] {
            for slash in ["", "/"] {
                let folder = parse(&format!("{top}/caf%c3%a9{slash}"));
                let inside = under(&folder, Path::new("a b/100%#?.tf")).unwrap();
                assert_eq!(inside.as_str(), format!("{top}/caf%c3%a9/a%20b/100%25%23%3F.tf"));
                let beside = under(&parent(&folder).unwrap(), Path::new("a.tf")).unwrap();
                assert_eq!(beside.as_str(), format!("{top}/a.tf"));
            }
        }
    }
}
