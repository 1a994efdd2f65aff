//! Files that affect each other, and changes that happen outside the editor.

mod status;

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use crate::client::{Client, assert_contains};
use crate::folder::{Folder, REPLICAS, SIZES};

const CALLER: &str = "module \"app\" {\n  source   = \"../app\"\n  replicas = 9\n}\n";

#[test]
fn an_edit_to_a_module_clears_and_restores_its_callers_diagnostic() {
    let folder = Folder::with(&[("app/main.tf", REPLICAS), ("live/main.tf", CALLER)]);
    let mut client = Client::start(&folder);
    assert_eq!(client.codes("live/main.tf"), ["validation-failed"]);
    client.open("app/main.tf");
    client.replace("app/main.tf", "<= 5", "<= 10");
    assert_eq!(client.messages("live/main.tf"), "");
    assert_eq!(client.messages("app/main.tf"), "");
    client.replace("app/main.tf", "<= 10", "<= 8");
    assert_eq!(client.codes("live/main.tf"), ["validation-failed"]);
}

#[test]
fn a_callers_failure_does_not_flicker_while_the_module_is_edited() {
    let folder = Folder::with(&[("app/main.tf", REPLICAS), ("live/main.tf", CALLER)]);
    let mut client = Client::start(&folder);
    client.wait_until_idle();
    client.open("app/main.tf");
    client.replace("app/main.tf", "<= 5", "<= 4");
    for name in ["app/main.tf", "live/main.tf"] {
        assert!(client.publications(name).iter().all(|it| it["diagnostics"] != json!([])));
    }
}

#[test]
fn watched_files_are_followed_through_creation_change_and_deletion() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let mut client = Client::start(&folder);
    client.wait_until_idle();
    for replicas in [8, 9] {
        folder.write("a.auto.tfvars", &format!("replicas = {replicas}"));
        client.report_changed(&["a.auto.tfvars"]);
        assert_contains(&client.messages("a.auto.tfvars"), &format!("{replicas} replicas"));
    }
    fs::remove_file(folder.path("a.auto.tfvars")).unwrap();
    client.report_changed(&["a.auto.tfvars"]);
    assert_eq!(client.messages("a.auto.tfvars"), "");
    assert_eq!(client.messages("main.tf"), "");
}

#[test]
fn a_renamed_folder_takes_its_diagnostics_along() {
    let files = [("old/deep/main.tf", REPLICAS), ("old/deep/terraform.tfvars", "replicas = 9")];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    assert_eq!(client.codes("old/deep/terraform.tfvars"), ["validation-failed"]);
    fs::rename(folder.path("old"), folder.path("new")).unwrap();
    client.report_changed(&["old", "new"]);
    assert_eq!(client.messages("old/deep/terraform.tfvars"), "");
    assert_eq!(client.codes("new/deep/terraform.tfvars"), ["validation-failed"]);
}

#[test]
fn without_a_watcher_the_disk_is_looked_at_on_open_and_save() {
    let folder = Folder::with(&[("main.tf", SIZES), ("sizes.yaml", "count: 1")]);
    let mut client = Client::start(&folder);
    assert_eq!(client.messages("main.tf"), "");

    folder.write("sizes.yaml", "count: 19");
    client.open("main.tf");
    assert_contains(&client.messages("main.tf"), "A count of 19 is too high.");

    folder.write("sizes.yaml", "count: 2");
    client.notify(
        "textDocument/didSave",
        json!({ "textDocument": { "uri": client.uri("main.tf") } }),
    );
    assert_eq!(client.messages("main.tf"), "");
}

#[cfg(unix)]
#[test]
fn unsaved_edits_count_in_a_workspace_behind_a_link() {
    let folder = Folder::with(&[("real/main.tf", SIZES), ("real/sizes.yaml", "count: 1")]);
    std::os::unix::fs::symlink("real", folder.path("link")).unwrap();
    let root = url::Url::from_file_path(folder.path("link")).unwrap().to_string();
    let mut client = Client::start_with(&folder, json!({ "rootUri": root }));
    client.open("link/sizes.yaml");
    client.replace("link/sizes.yaml", "1", "19");
    assert_contains(&client.messages("link/main.tf"), "A count of 19 is too high.");
}

#[test]
fn an_unsaved_exclusion_applies_to_the_whole_workspace() {
    let files =
        [("a/main.tf", REPLICAS), ("a/terraform.tfvars", "replicas = 9"), ("tfcond.toml", "")];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    client.open("tfcond.toml");
    assert_eq!(client.codes("a/terraform.tfvars"), ["validation-failed"]);
    client.change("tfcond.toml", json!([{ "text": "exclude = [\"a\"]" }]));
    assert_eq!(client.messages("a/terraform.tfvars"), "");
}

#[test]
fn a_thousand_files_change_at_once() {
    let folder = Folder::with(&[]);
    let modules: Vec<_> = (0..500).map(|index| format!("m{index}/main.tf")).collect();
    let inputs: Vec<_> = (0..500).map(|index| format!("m{index}/terraform.tfvars")).collect();
    let mut client = Client::start(&folder);
    for (replicas, expected) in [(9, 1), (3, 0)] {
        client.wait_until_idle();
        for (module, input) in modules.iter().zip(&inputs) {
            folder.write(module, REPLICAS);
            folder.write(input, &format!("replicas = {replicas}"));
        }
        client.report_changed(&Vec::from_iter(modules.iter().chain(&inputs).map(String::as_str)));
        for input in inputs.iter().step_by(7) {
            assert_eq!(client.diagnostics(input).len(), expected, "{input}");
        }
    }
}

#[test]
fn workspace_folders_come_and_go() {
    let folder = Folder::with(&[]);
    for name in ["a", "b", "c"] {
        folder.write(&format!("{name}/main.tf"), REPLICAS);
        folder.write(&format!("{name}/terraform.tfvars"), "replicas = 9");
    }
    let [a, b, c] = ["a", "b", "c"].map(|name| {
        json!({ "name": name, "uri": url::Url::from_file_path(folder.path(name)).unwrap().as_str() })
    });
    let counts = |client: &mut Client| {
        ["a", "b", "c"].map(|name| client.diagnostics(&format!("{name}/terraform.tfvars")).len())
    };
    let mut client = Client::start_with(&folder, json!({ "workspaceFolders": [a, b] }));
    assert_eq!(counts(&mut client), [1, 1, 0]);
    let event = json!({ "event": { "added": [c], "removed": [a] } });
    client.notify("workspace/didChangeWorkspaceFolders", event);
    assert_eq!(counts(&mut client), [0, 1, 1]);
}

#[test]
fn without_a_folder_only_the_modules_of_open_files_are_judged() {
    let folder = Folder::with(&[("main.tf", REPLICAS), ("terraform.tfvars", "replicas = 9")]);
    let mut client = Client::start_with(&folder, json!({ "rootUri": null }));
    assert_eq!(client.messages("terraform.tfvars"), "");
    client.open("main.tf");
    assert_eq!(client.codes("terraform.tfvars"), ["validation-failed"]);
    client.close("main.tf");
    assert_eq!(client.messages("terraform.tfvars"), "");
}

#[test]
fn a_focus_leaves_other_scenarios_out() {
    let files =
        [("main.tf", REPLICAS), ("dev.tfvars", "replicas = 8"), ("prod.tfvars", "replicas = 9")];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    let focus = |client: &mut Client, arguments| {
        let params = json!({ "command": "tfcond.focusScenario", "arguments": arguments });
        client.request("workspace/executeCommand", params);
        ["dev.tfvars", "prod.tfvars"].map(|name| client.diagnostics(name).len())
    };
    assert_eq!(focus(&mut client, json!(["prod.tfvars"])), [0, 1]);
    assert_eq!(
        client.request("tfcond/scenarios", json!({ "uri": client.uri("main.tf") })),
        json!({ "names": ["default", "dev.tfvars", "prod.tfvars"], "focus": "prod.tfvars" }),
    );
    assert_eq!(focus(&mut client, json!([])), [1, 1]);
    assert_eq!(client.params_of("window/showMessage").count(), 0);

    assert_eq!(focus(&mut client, json!(["prod"])), [1, 1]);
    client.wait_until_idle();
    assert_eq!(client.params_of("window/showMessage").count(), 1);
}

#[test]
fn a_focus_stops_the_judging_of_no_module_that_lacks_it() {
    let folder = Folder::with(&[("a/main.tf", REPLICAS), ("b/main.tf", REPLICAS)]);
    let inputs = ["a/dev.tfvars", "a/prod.tfvars", "b/dev.tfvars"];
    inputs.iter().for_each(|name| folder.write(name, "replicas = 9"));
    let mut client = Client::start(&folder);
    let params = json!({ "command": "tfcond.focusScenario", "arguments": ["a/prod.tfvars"] });
    client.request("workspace/executeCommand", params);
    assert_eq!(inputs.map(|name| client.diagnostics(name).len()), [0, 1, 1]);
    fs::remove_file(folder.path("a/prod.tfvars")).unwrap();
    client.report_changed(&["a/prod.tfvars"]);
    assert_eq!(inputs.map(|name| client.diagnostics(name).len()), [1, 0, 1]);
}

#[test]
fn a_module_lists_the_scenarios_of_its_callers() {
    let caller = format!("variable \"size\" {{}}\n{}", CALLER.replace('9', "var.size"));
    let files =
        [("app/main.tf", REPLICAS), ("live/main.tf", &caller), ("live/prod.tfvars", "size = 9")];
    let folder = Folder::with(&files);
    let mut client = Client::start(&folder);
    client.open("app/main.tf");
    client.wait_until_idle();
    let scenarios = client.request("tfcond/scenarios", json!({ "uri": client.uri("app/main.tf") }));
    assert_eq!(scenarios["names"], json!(["default", "live/prod.tfvars"]));
}

#[test]
fn random_edits_leave_what_a_cold_start_shows() {
    let caller = |replicas| CALLER.replace('9', replicas);
    let variants = [
        ("app/main.tf", [REPLICAS.to_owned(), REPLICAS.replace('5', "8"), "\nlocals {".to_owned()]),
        ("app/terraform.tfvars", ["replicas = 7", "\nreplicas = 9", ""].map(str::to_owned)),
        ("live/main.tf", ["1", "7", "9"].map(caller)),
        ("stage/main.tf", ["1", "6", "9"].map(caller)),
        ("data/main.tf", [SIZES.to_owned(), SIZES.replace('5', "8"), String::new()]),
        ("data/sizes.yaml", ["count: 1", "count: 7", "\ncount: 9"].map(str::to_owned)),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let folder = Folder::with(&[]);
    let mut client = Client::start(&folder);
    let mut buffers = BTreeMap::new();
    for step in 1..=400 {
        let (name, texts) = random.choice(&variants).unwrap();
        let text = random.choice(texts).unwrap();
        match random.u8(..6) {
            0 => {
                folder.write(name, text);
                client.report_changed(&[name]);
            }
            1 => {
                _ = fs::remove_file(folder.path(name));
                client.report_changed(&[name]);
            }
            2 | 3 => {
                buffers.remove(name);
                client.close(name);
            }
            _ => match buffers.insert(name, text) {
                Some(_) => client.change(name, json!([{ "text": text }])),
                None => client.open_with(name, text),
            },
        }
        if step % 8 == 0 {
            let mut cold = Client::start(&folder);
            buffers.iter().for_each(|(name, text)| cold.open_with(name, text));
            for (name, _) in &variants {
                assert_eq!(
                    client.diagnostics(name),
                    cold.diagnostics(name),
                    "{name} at step {step}"
                );
            }
        }
    }
}
