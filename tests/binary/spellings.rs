//! Paths and URIs as each system and editor spells them.

use serde_json::{Value, json};

use crate::client::{Client, assert_contains};
use crate::commands::run;
use crate::folder::{Folder, REPLICAS, SIZES};

const VAR_FILE: &str = "my café/live/envs/prod.tfvars";

fn project() -> Folder {
    let call =
        "variable \"n\" {}\nmodule \"m\" {\n  source = \"../shared\"\n  replicas = var.n\n}\n";
    Folder::with(&[
        ("my café/live/main.tf", call),
        (VAR_FILE, "n = 9\n"),
        ("my café/shared/main.tf", REPLICAS),
    ])
}

/// The editor opens `live` under `top`, its spelling of `my café`, and is answered in it.
fn check_spelling(folder: &Folder, top: &str) {
    let mut client = Client::start_with(folder, json!({ "rootUri": format!("{top}/live") }));
    let var_file = format!("{top}/live/envs/prod.tfvars");
    let closed = client.diagnostics(&var_file);
    assert_eq!(closed.len(), 1, "{top}: {:#?}", client.received);
    let rule = &closed[0]["relatedInformation"][0]["location"]["uri"];
    assert_eq!(*rule, format!("{top}/shared/main.tf"));

    client.open_with(&var_file, "n = 8\n");
    assert_contains(&client.messages(&var_file), "8 replicas are too many.");
    client.replace(&var_file, "8", "1");
    assert_eq!(client.codes(&var_file), [""; 0]);
}

fn uri_of(folder: &Folder) -> String {
    url::Url::from_file_path(&folder.root).unwrap().into()
}

#[test]
fn the_editor_is_answered_in_its_own_escapes() {
    let folder = project();
    for name in ["my%20caf%C3%A9", "my%20caf%c3%a9", "%6Dy%20caf%C3%A9"] {
        check_spelling(&folder, &format!("{}/{name}", uri_of(&folder)));
    }
}

#[test]
fn reports_and_baselines_have_forward_slashes() {
    let folder = project();
    let native = VAR_FILE.replace('/', std::path::MAIN_SEPARATOR_STR);
    assert_contains(&run(&folder, &["check", &native]).stdout, &format!("--> {VAR_FILE}:1:5"));
    assert_contains(&run(&folder, &["scenarios"]).stdout, VAR_FILE);
    let sarif = run(&folder, &["check", "--format", "sarif"]).stdout;
    let sarif: Value = serde_json::from_str(&sarif).unwrap();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "my%20caf%C3%A9/live/envs/prod.tfvars");

    run(&folder, &["check", "--write-baseline", "baseline.json"]);
    assert_contains(&folder.read("baseline.json"), &format!("\"{VAR_FILE}\""));
    assert!(!folder.read("baseline.json").contains(r"\\"));
}

/// Windows gives such a path a prefix when it is canonicalized, and its folder none.
#[test]
fn a_file_with_a_long_path_is_inside_the_repository() {
    let data = format!("{}sizes.yaml", "a-long-name-for-a-folder/".repeat(12));
    let module = SIZES.replace("sizes.yaml", &data);
    let folder = Folder::with(&[("main.tf", &module), (&data, "count: 9\n")]);
    assert_contains(&run(&folder, &["check"]).stdout, "A count of 9 is too high.");
}

#[cfg(windows)]
#[test]
fn the_editor_is_answered_in_its_own_drive_letter() {
    let folder = project();
    let uri = uri_of(&folder);
    let (drive, rest) = uri.strip_prefix("file:///").unwrap().split_once(':').unwrap();
    for drive in [drive.to_lowercase(), drive.to_uppercase()] {
        for colon in [":", "%3A"] {
            check_spelling(&folder, &format!("file:///{drive}{colon}{rest}/my%20caf%C3%A9"));
        }
    }
}

#[cfg(windows)]
#[test]
fn path_functions_keep_the_drive_or_share() {
    let folder = Folder::with(&[("main.tf", "")]);
    for (expression, expected) in [
        (r#"abspath("C:\\a\\..\\..\\b")"#, "C:/b"),
        (r#"abspath("//server/share/a/../../b")"#, "//server/share/b"),
        (r#"dirname("C:/a")"#, "C:/"),
    ] {
        let answer =
            crate::commands::finish(&mut crate::commands::command(&folder, &["eval"]), expression);
        assert_eq!(answer.stdout.trim(), format!("{expected:?}"));
    }
}

#[cfg(any(windows, target_os = "macos"))]
#[test]
fn a_name_in_another_case_is_the_same_file() {
    let folder = project();
    let call = folder.read("my café/live/main.tf");
    folder.write("my café/live/main.tf", &call.replace("../shared", "../SHARED"));
    check_spelling(&folder, &format!("{}/MY%20caf%C3%A9", uri_of(&folder)));

    let shouted = "my café/LIVE/ENVS/Prod.tfvars";
    assert_contains(&run(&folder, &["check", shouted]).stdout, &format!("--> {VAR_FILE}:1:5"));
    let mut client = Client::start(&folder);
    client.open(shouted);
    assert_eq!(client.codes(shouted), ["validation-failed"]);
    assert_eq!(client.codes(VAR_FILE), [""; 0]);
}
