//! What `tfcond check --fix` does to files.

use std::fs;

use crate::client::assert_contains;
use crate::commands::run;
use crate::folder::Folder;

const REFUSED: &str = r#"# Café
resource "terraform_data" "a" {
	input = path.root # Kept.
	lifecycle {
		precondition {
			condition     = self.input != ""
			error_message = "No."
		}
	}
}"#;

fn mended(text: &str) -> String {
    text.replace("self.input", "path.root")
}

#[test]
fn only_the_fault_changes_and_only_on_request() {
    for text in [REFUSED.to_owned(), format!("\u{feff}{}\r\n", REFUSED.replace('\n', "\r\n"))] {
        let folder = Folder::with(&[("main.tf", &text)]);
        assert_eq!((run(&folder, &["check"]).status, folder.read("main.tf")), (1, text.clone()));
        for _ in 0..2 {
            assert_eq!(run(&folder, &["check", "--fix"]).status, 0);
            assert_eq!(folder.read("main.tf"), mended(&text));
        }
        assert_eq!(fs::read_dir(&folder.root).unwrap().count(), 1);
    }
}

#[test]
fn a_file_that_cannot_be_kept_intact_is_left_alone() {
    let folder = Folder::with(&[]);
    let path = folder.path("main.tf");
    let check = |bytes: &[u8], cause| {
        let run = run(&folder, &["check", "--fix"]);
        assert_contains(&run.stderr, cause);
        assert_eq!((run.status, fs::read(&path).unwrap().as_slice()), (2, bytes));
    };
    let misencoded = [b"# Caf\xe9\n", REFUSED.as_bytes()].concat();
    fs::write(&path, &misencoded).unwrap();
    check(&misencoded, "not all UTF-8");

    fs::write(&path, REFUSED).unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    check(REFUSED.as_bytes(), "read-only");
}

#[cfg(unix)]
#[test]
fn a_file_that_modules_share_by_links_is_mended_once() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with(&[("a/main.tf", REFUSED), ("b/other.tf", "")]);
    symlink("../a/main.tf", folder.path("b/main.tf")).unwrap();
    fs::set_permissions(folder.path("a/main.tf"), fs::Permissions::from_mode(0o640)).unwrap();
    let run = run(&folder, &["check", "--fix"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert_eq!(folder.read("a/main.tf"), mended(REFUSED));
    assert!(folder.path("b/main.tf").is_symlink());
    assert_eq!(fs::metadata(folder.path("a/main.tf")).unwrap().permissions().mode() & 0o777, 0o640);
}
