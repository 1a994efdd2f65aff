//! Which folders are searched for modules.

use crate::client::Client;
use crate::commands::run;
use crate::folder::{Folder, REPLICAS};

/// The roots that are found from `path`.
fn roots(folder: &Folder, path: &str) -> Vec<String> {
    let listing = run(folder, &["scenarios", path]).stdout;
    listing.lines().filter(|line| !line.starts_with(' ')).map(str::to_owned).collect()
}

#[test]
fn the_nearest_rule_of_the_same_repository_decides() {
    let folder = Folder::with(&[
        (".gitignore", "*\n"),
        ("repo/.git/info/exclude", "private\n"),
        ("repo/.gitignore", "\u{feff}old*/\r\n/live/anchored\r\n[\r\n"),
        ("repo/live/.gitignore", "!older\n"),
        ("repo/live/nested/.git", "gitdir: ../../.git/modules/nested\n"),
        ("repo/.git/modules/nested/info/exclude", "scratch\n"),
    ]);
    for name in
        [".hidden", "anchored", "app", "nested/old", "nested/scratch", "old", "older", "private"]
    {
        folder.write(&format!("repo/live/{name}/main.tf"), "");
    }
    for path in ["repo", "repo/live"] {
        assert_eq!(
            roots(&folder, path),
            ["repo/live/app", "repo/live/nested/old", "repo/live/older"]
        );
    }
}

#[cfg(unix)]
#[test]
fn no_named_pipe_is_opened() {
    let folder = Folder::with(&[("live/app/main.tf", REPLICAS), (".git/info/other", "")]);
    let in_module =
        [".gitignore", ".git", ".terraform.lock.hcl", ".terraform-version", "tfcond.toml"];
    let mut mkfifo = std::process::Command::new("mkfifo");
    mkfifo.args([".gitignore", ".git/info/exclude", "live/.gitignore"]);
    mkfifo.args(in_module.map(|name| format!("live/app/{name}")));
    assert!(mkfifo.current_dir(&folder.root).status().unwrap().success());
    for path in [".", "live", "live/app"] {
        assert_eq!(roots(&folder, path), ["live/app"]);
    }
    folder.write("live/app/terraform.tfvars", "replicas = 9");
    assert_eq!(Client::start(&folder).codes("live/app/terraform.tfvars"), ["validation-failed"]);
}

#[test]
fn the_server_follows_what_git_ignores() {
    for rules in [".gitignore", "work/.gitignore", "work/live/.gitignore", ".git/info/exclude"] {
        let inputs = "work/live/app/terraform.tfvars";
        let folder = Folder::with(&[("work/live/app/main.tf", REPLICAS), (inputs, "replicas = 9")]);
        folder.write(".git/HEAD", "");
        let root = url::Url::from_file_path(folder.path("work")).unwrap().to_string();
        let mut client = Client::start_with(&folder, serde_json::json!({ "rootUri": root }));
        assert_eq!(client.diagnostics(inputs).len(), 1);
        for (text, expected) in [("app", 0), ("ppa", 1), ("app", 0)] {
            folder.write(rules, text);
            client.open(rules);
            client.report_changed(&[rules]);
            assert_eq!(client.diagnostics(inputs).len(), expected, "{text} in {rules}");
        }
    }
}

/// Permissions do not stop root, but a path that is too long does.
#[cfg(unix)]
#[test]
fn a_folder_that_cannot_be_read_is_an_error_unless_it_is_left_out() {
    let folder = Folder::with(&[("main.tf", ""), ("deep/main.tf", "")]);
    for _ in 0..20 {
        std::fs::create_dir(folder.path("outer")).unwrap();
        std::fs::rename(folder.path("deep"), folder.path("outer").join("x".repeat(250))).unwrap();
        std::fs::rename(folder.path("outer"), folder.path("deep")).unwrap();
    }
    for format in ["text", "json", "sarif", "github"] {
        let run = run(&folder, &["check", "--format", format]);
        crate::client::assert_contains(&run.stdout, "This folder cannot be read");
        assert_eq!(run.status, 1);
    }
    assert_eq!(run(&folder, &["check", "main.tf"]).status, 1);
    folder.write(".gitignore", "deep");
    assert_eq!(run(&folder, &["check"]).status, 0);
}
