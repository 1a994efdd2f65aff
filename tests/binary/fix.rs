//! What `tfcond check --fix` does to files.

use std::fs;

use crate::client::assert_contains;
use crate::commands::run;
use crate::folder::Folder;

pub(crate) const REFUSED: &str = r#"# Café
resource "terraform_data" "a" {
	input = path.root # Kept.
	lifecycle {
		precondition {
			condition     = self.input != ""
			error_message = "No."
		}
	}
}"#;

pub(crate) fn mended(text: &str) -> String {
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
    assert_eq!((run.status, run.stderr.as_str()), (0, "Fixed 1 problem in a/main.tf.\n"));
    assert_eq!(folder.read("a/main.tf"), mended(REFUSED));
    assert!(folder.path("b/main.tf").is_symlink());
    assert_eq!(fs::metadata(folder.path("a/main.tf")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_read_only_file_stops_neither_the_other_fixes_nor_the_report() {
    for format in ["text", "json", "sarif", "github"] {
        let folder =
            Folder::with(&[("a/main.tf", REFUSED), ("b/main.tf", REFUSED), ("c/main.tf", REFUSED)]);
        let mut permissions = fs::metadata(folder.path("b/main.tf")).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path("b/main.tf"), permissions).unwrap();

        let run = run(&folder, &["check", "--fix", "--format", format]);
        let account = "Fixed 1 problem in a/main.tf.\nFixed 1 problem in c/main.tf.\n\
                       error: cannot fix b/main.tf: it is read-only\n";
        assert_eq!((run.status, run.stderr.as_str()), (2, account));
        assert_contains(&run.stdout, "b/main.tf");
        let texts = ["a/main.tf", "b/main.tf", "c/main.tf"].map(|name| folder.read(name));
        assert_eq!(texts, [mended(REFUSED), REFUSED.to_owned(), mended(REFUSED)]);
    }
}

#[test]
fn a_called_module_is_mended_only_within_the_repository() {
    let caller = "module \"a\" {\n  source = \"../app\"\n}\n";
    let folder = Folder::with(&[("app/main.tf", REFUSED), ("live/main.tf", caller)]);
    assert_contains(
        &run(&folder, &["check", "--fix", "live"]).stderr,
        "app/main.tf: it is outside",
    );
    assert_eq!(folder.read("app/main.tf"), REFUSED);
    folder.write(".git/HEAD", "");
    assert_eq!(run(&folder, &["check", "--fix", "live"]).status, 0);
    assert_eq!(folder.read("app/main.tf"), mended(REFUSED));
}

#[cfg(unix)]
#[test]
fn a_file_stays_the_same_file() {
    use std::os::unix::fs::{MetadataExt, chown};

    let folder = Folder::with(&[("a/main.tf", REFUSED), ("b/other.tf", "")]);
    let path = folder.path("a/main.tf");
    fs::hard_link(&path, folder.path("b/main.tf")).unwrap();
    // Only root may give a file away.
    _ = chown(&path, Some(1234), Some(5678));
    let identity =
        || fs::metadata(&path).map(|it| (it.ino(), it.uid(), it.gid(), it.mode())).unwrap();
    let before = identity();
    assert_eq!(run(&folder, &["check", "--fix"]).status, 0);
    assert_eq!((identity(), folder.read("b/main.tf")), (before, mended(REFUSED)));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_loses_nothing() {
    let text = format!("{}{REFUSED}", "# Padding.\n".repeat(500));
    let folder = Folder::with(&[("main.tf", &text)]);
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" check --fix";
    let mut shell = std::process::Command::new("sh");
    let output = shell
        .args(["-c", script, crate::folder::TFCOND])
        .current_dir(&folder.root)
        .output()
        .unwrap();
    assert_contains(&String::from_utf8_lossy(&output.stderr), "cannot fix main.tf");
    assert_eq!((folder.read("main.tf"), fs::read_dir(&folder.root).unwrap().count()), (text, 1));
}
