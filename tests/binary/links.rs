//! Files and folders that have several names.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::commands::{command, finish, run};
use crate::fix::{REFUSED, mended};
use crate::folder::{Folder, REPLICAS, SIZES};

fn link(folder: &Folder, name: &str, target: &str) {
    fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
    symlink(folder.path(target), folder.path(name)).unwrap();
}

/// The roots that `path` selects.
fn selected(folder: &Folder, path: &str) -> String {
    let listing = run(folder, &["scenarios", path]).stdout;
    Vec::from_iter(listing.lines().filter(|line| !line.starts_with(' '))).join(" ")
}

fn start_in<'a>(folder: &'a Folder, root: &str) -> Client<'a> {
    let root = url::Url::from_file_path(folder.path(root)).unwrap().to_string();
    Client::start_with(folder, json!({ "rootUri": root }))
}

/// The files in which the editor shows anything.
fn marked(client: &mut Client) -> Vec<String> {
    client.wait_until_idle();
    let publications = client.params_of("textDocument/publishDiagnostics");
    let latest: BTreeMap<_, _> =
        publications.map(|it| (it["uri"].as_str().unwrap(), &it["diagnostics"])).collect();
    let shown = latest.into_iter().filter(|(_, diagnostics)| **diagnostics != json!([]));
    shown.map(|(uri, _)| uri.replace(&format!("{}/", client.uri("")), "")).collect()
}

/// `shared/main.tf` is read by `file` through a link to it, and by `folder` through one to its folder.
fn sharing() -> Folder {
    let caller = "module \"a\" {\n  source   = \"./app\"\n  replicas = 4\n}\n";
    let folder = Folder::with(&[
        ("shared/main.tf", REPLICAS),
        ("file/terraform.tfvars", "replicas = 4"),
        ("folder/main.tf", caller),
        ("other/main.tf", REPLICAS),
    ]);
    link(&folder, "file/variables.tf", "shared/main.tf");
    link(&folder, "folder/app", "shared");
    folder
}

#[test]
fn a_file_selects_its_readers_by_any_of_its_names() {
    let folder = sharing();
    for name in ["shared/main.tf", "file/variables.tf", "folder/app/main.tf"] {
        assert_eq!(selected(&folder, name), "file folder shared", "{name}");
    }
    folder.write("shared/main.tf", &REPLICAS.replace('5', "3"));
    assert_eq!(run(&folder, &["check", "shared/main.tf"]).status, 1);
}

#[test]
fn what_surrounds_a_module_selects_it_too() {
    let folder = Folder::with(&[("a/main.tf", SIZES), ("b/main.tf", SIZES), ("c/d/main.tf", "")]);
    let files = [
        ("terraform.tfvars", ""),
        ("sizes.yaml", "count: 1"),
        ("tfcond.toml", ""),
        (".terraform.lock.hcl", ""),
        (".terraform-version", "1.9.8"),
    ];
    for (name, text) in files {
        let shared = format!("common/{name}");
        folder.write(&shared, text);
        link(&folder, &format!("a/{name}"), &shared);
        link(&folder, &format!("b/{name}"), &shared);
        assert_eq!(selected(&folder, &shared), "a b", "{name}");
        assert_eq!(selected(&folder, &format!("a/{name}")), "a b", "{name}");
    }
    for (name, text) in [("c/.terraform-version", "1.9.8"), ("c/tfcond.toml", "")] {
        folder.write(name, text);
        assert_eq!(selected(&folder, name), "c/d", "{name}");
    }
}

#[test]
fn a_linked_root_is_judged_where_it_really_is() {
    let caller = "module \"a\" {\n  source   = \"../app\"\n  replicas = 1\n}\nvariable \"a\" {}\n";
    let folder = Folder::with(&[("real/app/main.tf", REPLICAS), ("real/live/main.tf", caller)]);
    folder.write("real/live/prod.tfvars", "a = 1");
    link(&folder, "live", "real/live");
    let run = run(&folder, &["check", "live", "--scenario", "live/prod.tfvars"]);
    assert_contains(&run.stdout, "no problems. Verdicts: 1 passed");
    assert_eq!(marked(&mut start_in(&folder, "live")), [""; 0]);
}

#[test]
fn no_link_leads_a_write_out_of_the_repository() {
    let caller = "module \"a\" {\n  source = \"./app\"\n}\n";
    let folder = Folder::with(&[
        ("outside/main.tf", REFUSED),
        ("repo/.git/HEAD", ""),
        ("repo/folder/main.tf", caller),
        ("repo/own/main.tf", &format!("{REPLICAS}{REFUSED}")),
    ]);
    link(&folder, "repo/file/main.tf", "outside/main.tf");
    link(&folder, "repo/folder/app", "outside");
    link(&folder, "repo/own/tests", "outside");
    for path in ["repo", "repo/file/main.tf", "repo/folder/app", "repo/folder/app/main.tf"] {
        let run = run(&folder, &["check", "--fix", path]);
        assert_contains(&run.stderr, "cannot fix outside/main.tf: it is outside the repository");
        assert_eq!((run.status, folder.read("outside/main.tf").as_str()), (2, REFUSED));
    }
    assert_eq!(folder.read("repo/own/main.tf"), format!("{REPLICAS}{}", mended(REFUSED)));

    assert_contains(&run(&folder, &["gen-tests", "repo/own"]).stderr, "a link leads");
    let mut client = start_in(&folder, "repo");
    let params =
        json!({ "command": "tfcond.generateTests", "arguments": [client.uri("repo/own")] });
    client.request("workspace/executeCommand", params);
    client.wait_until_idle();
    let warning = client.params_of("window/showMessage").next().unwrap();
    assert_contains(warning["message"].as_str().unwrap(), "outside the repository");
    assert_eq!(client.params_of("workspace/applyEdit").count(), 0);
    assert_eq!(fs::read_dir(folder.path("outside")).unwrap().count(), 1);

    assert_eq!(run(&folder, &["gen-tests", "repo/own", "--output", "outside/a.hcl"]).status, 0);
}

#[test]
fn a_shared_file_gets_only_a_fix_that_suits_all_its_modules() {
    let rule = REPLICAS.replace("<= 5", "<= local.most");
    let folder = Folder::with(&[
        ("a/main.tf", &rule),
        ("a/locals.tf", "locals {\n  most = min(var.replicas, 5)\n}\n"),
        ("b/locals.tf", "locals {\n  most = 9\n}\n"),
    ]);
    link(&folder, "b/main.tf", "a/main.tf");
    for path in [".", "a/main.tf"] {
        let run = run(&folder, &["check", "--fix", path]);
        assert_contains(&run.stderr, "does not suit the one that reads it as b/main.tf");
        assert_eq!(folder.read("a/main.tf"), rule);
    }
}

#[test]
fn a_workspace_behind_a_link_has_each_diagnostic_once() {
    let folder =
        Folder::with(&[("real/main.tf", REPLICAS), ("real/terraform.tfvars", "replicas = 9")]);
    link(&folder, "link", "real");
    for (root, other) in [("link", "real"), ("real", "link")] {
        let mut client = start_in(&folder, root);
        let (rule, inputs) = (format!("{root}/main.tf"), format!("{root}/terraform.tfvars"));
        assert_eq!(marked(&mut client), [&*rule, &inputs]);

        let opened = format!("{other}/terraform.tfvars");
        client.open(&opened);
        let mut expected = [&*rule, &opened];
        expected.sort_unstable();
        assert_eq!(marked(&mut client), expected);
        assert_eq!(client.codes(&opened), ["validation-failed"]);
        client.replace(&opened, "9", "1");
        assert_eq!(marked(&mut client), [""; 0]);
    }
}

#[test]
fn an_unsaved_edit_reaches_every_reader() {
    let folder = sharing();
    for name in ["shared/main.tf", "file/variables.tf", "folder/app/main.tf"] {
        let mut client = Client::start(&folder);
        let counts = |client: &mut Client| {
            ["file/terraform.tfvars", "folder/main.tf"].map(|it| client.diagnostics(it).len())
        };
        assert_eq!(counts(&mut client), [0, 0]);
        client.open(name);
        client.replace(name, "<= 5", "<= 3");
        assert_eq!(counts(&mut client), [1, 1], "{name}");
        client.close(name);
        assert_eq!(counts(&mut client), [0, 0], "{name}");
    }
}

#[test]
fn a_quick_fix_edits_the_buffer_that_the_user_sees() {
    let folder = Folder::with(&[("outside/main.tf", REFUSED), ("repo/.git/HEAD", "")]);
    link(&folder, "repo/main.tf", "outside/main.tf");
    let mut client = start_in(&folder, "repo");
    client.open("repo/main.tf");
    client.replace("repo/main.tf", "# Café", "\n\n");
    client.wait_until_idle();
    let (uri, range) = (client.uri("repo/main.tf"), client.range_of("repo/main.tf", "self.input"));
    let params =
        json!({ "textDocument": { "uri": uri }, "range": range, "context": { "diagnostics": [] } });
    let changes = client.request("textDocument/codeAction", params)[0]["edit"]["changes"].take();
    assert_eq!(changes, json!({ uri: [{ "range": range, "newText": "path.root" }] }));
}

#[test]
fn an_unsaved_file_joins_a_linked_folder() {
    let folder = sharing();
    let mut client = Client::start(&folder);
    client.open_with("shared/new.tf", "variable \"required\" {}\n");
    assert_contains(&client.messages("folder/main.tf"), "required");
}

#[test]
fn a_link_is_followed_to_its_new_target() {
    let folder = sharing();
    let mut client = Client::start(&folder);
    client.open("other/main.tf");
    client.wait_until_idle();
    fs::remove_file(folder.path("file/variables.tf")).unwrap();
    link(&folder, "file/variables.tf", "other/main.tf");
    client.report_changed(&["file/variables.tf"]);
    client.wait_until_idle();
    client.replace("other/main.tf", "<= 5", "<= 3");
    assert_eq!(client.codes("file/terraform.tfvars"), ["validation-failed"]);
}

#[test]
fn random_edits_by_any_name_leave_what_a_cold_start_shows() {
    let folder = sharing();
    let names = ["shared/main.tf", "file/variables.tf", "folder/app/main.tf"];
    let mut random = fastrand::Rng::with_seed(1);
    let mut client = Client::start(&folder);
    // The one edited last comes last.
    let mut buffers: Vec<(&str, String)> = Vec::new();
    for step in 1..=120 {
        let name = random.choice(names).unwrap();
        let text = REPLICAS.replace('5', &random.u8(1..8).to_string());
        let was_open = buffers.extract_if(.., |(open, _)| *open == name).count() > 0;
        if random.bool() {
            client.close(name);
            folder.write(name, &text);
            client.report_changed(&[name]);
        } else {
            if !was_open {
                client.open(name);
            }
            client.change(name, json!([{ "text": text }]));
            buffers.push((name, text));
        }
        if step % 6 == 0 {
            let mut cold = Client::start(&folder);
            for (name, text) in &buffers {
                cold.open(name);
                cold.change(name, json!([{ "text": text }]));
            }
            let shown = |client: &mut Client| -> Vec<Vec<Value>> {
                let readers = ["file/terraform.tfvars", "folder/main.tf"];
                names.iter().chain(&readers).map(|name| client.diagnostics(name)).collect()
            };
            assert_eq!(shown(&mut client), shown(&mut cold), "at step {step}");
        }
    }
}

#[test]
fn what_the_last_reader_of_a_file_calls_sensitive_is_withheld_for_the_first() {
    let secret = "variable \"replicas\" {\n  sensitive = true\n}\n";
    let folder = Folder::with(&[
        ("a/main.tf", REPLICAS),
        ("a/terraform.tfvars", "replicas = 987654"),
        ("z/main.tf", secret),
    ]);
    link(&folder, "z/terraform.tfvars", "a/terraform.tfvars");
    let mut check = command(&folder, &["check", "--format", "json"]);
    let report = finish(check.env("RAYON_NUM_THREADS", "1"), "").stdout;
    let shown = Value::from(Client::start(&folder).diagnostics("a/terraform.tfvars")).to_string();
    for output in [report, shown] {
        assert_contains(&output, "validation-failed");
        assert!(!output.contains("987654"), "{output}");
    }
}
