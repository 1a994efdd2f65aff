//! Reading what `tfcond fetch` left in the cache, and saying what is not there.

#[cfg(unix)]
mod editor;
#[cfg(unix)]
mod schemas;

use std::fs;

use expect_test::{Expect, expect};
use itertools::Itertools;
use serde_json::{Value, json};
use tfcond_model::Package;

use crate::client::{Client, assert_contains};
use crate::commands::{Run, command, finish};
use crate::folder::{Folder, REPLICAS};

const POOL: &str = "git::https://example.invalid/pool?ref=v1.0.0";

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  {arguments}\n}}\n")
}

/// Adds a package to the cache in `.cache`, its record last.
fn cache(folder: &Folder, source: &str, version: Option<&str>, files: &[(&str, &str)]) {
    let (package, _) = Package::parse(source, version);
    let name = package.name();
    for (file, text) in files {
        folder.write(&format!(".cache/modules-v1/packages/{name}/{file}"), text);
    }
    let record = json!({ "folder": name, "subdir": "", "fetched_at": 0 });
    folder.write(".cache/record", &record.to_string());
    let index = folder.path(".cache/modules-v1/index");
    fs::create_dir_all(&index).unwrap();
    fs::rename(folder.path(".cache/record"), index.join(package.key() + ".json")).unwrap();
}

/// Runs in `repo`, which the cache is outside of.
fn run(folder: &Folder, arguments: &[&str]) -> Run {
    let mut command = command(folder, arguments);
    finish(command.current_dir(folder.path("repo")).env("TFCOND_CACHE_DIR", "../.cache"), "")
}

fn check(folder: &Folder, expected: Expect) {
    let run = run(folder, &["check", "--no-probe", "--format=json"]);
    let report: Value = serde_json::from_str(&run.stdout).expect(&run.stderr);
    let entries = ["diagnostics", "unchecked"].map(|list| report[list].as_array().unwrap());
    let describe = |it: &Value| {
        let (file, line) = (&it["range"]["filename"], &it["range"]["start"]["line"]);
        format!("{file}:{line} {}: {}\n", it["code"], it["summary"]).replace('"', "")
    };
    expected.assert_eq(&entries.into_iter().flatten().map(describe).join(""));
}

#[test]
fn a_failure_in_a_fetched_module_is_at_the_callers_argument() {
    let main = call("pool", POOL, "replicas = 9");
    let folder = Folder::with(&[("repo/main.tf", &main)]);
    let mistake = "output \"size\" { value = var.replicas }\nlocals { a = var.undeclared }\n";
    cache(&folder, POOL, None, &[("main.tf", REPLICAS), ("more.tf", mistake)]);
    expect![[r#"
        error[validation-failed]: 9 replicas are too many.
         --> main.tf:3:14
          |
        3 |   replicas = 9
          |              ^
          |
         ::: [cache]/pool/main.tf:5:21
          |
        5 |     condition     = var.replicas <= 5
          |                     ----------------- The validation that fails
          |
          = var.replicas is 9, which is not <= 5
          = For module.pool.

        Checked 1 module: 1 error. Verdicts: 0 passed, 1 failed, 0 unknown.
    "#]]
    .assert_eq(&run(&folder, &["check"]).stdout);
    assert_eq!(run(&folder, &["eval", "module.pool.size"]).stdout, "9\n");
}

#[test]
fn what_init_installed_wins_while_it_fits_the_call() {
    let source = "team/pool/aws";
    let entry = json!({ "Key": "pool", "Source": source, "Version": "1.0.0", "Dir": ".terraform/modules/pool" });
    let folder = Folder::with(&[
        ("repo/main.tf", &call("pool", source, "version = \"~> 1.0\"\n  replicas = 9")),
        ("repo/.terraform/modules/modules.json", &json!({ "Modules": [entry] }).to_string()),
        ("repo/.terraform/modules/pool/main.tf", "variable \"replicas\" {}"),
    ]);
    cache(&folder, source, Some("~> 1.0"), &[("main.tf", REPLICAS)]);
    check(&folder, expect![""]);
    assert_eq!(run(&folder, &["fetch"]).stdout, "There is no remote module to fetch.\n");

    folder.write("repo/main.tf", &call("pool", source, "version = \"~> 1.1\"\n  replicas = 9"));
    check(
        &folder,
        expect![[r#"
        main.tf:2 module-not-installed: The module team/pool/aws ~> 1.1 is not installed; run tfcond fetch.
    "#]],
    );
    cache(&folder, source, Some("~>1.1"), &[]);
    check(
        &folder,
        expect![[r#"
        main.tf:4 validation-failed: 9 replicas are too many.
    "#]],
    );
}

#[test]
fn file_functions_read_the_whole_package_and_no_more() {
    let source = POOL.replace("?", "//*/pool?");
    let folder =
        Folder::with(&[("repo/main.tf", &call("pool", &source, "")), (".cache/other", "")]);
    let outputs = r#"
        output "inside" { value = file("${path.module}/../../limit") }
        output "outside" { value = file("${path.module}/../../../../../other") }
    "#;
    cache(&folder, POOL, None, &[("pool-1.0.0/pool/main.tf", outputs), ("limit", "5")]);
    assert_eq!(run(&folder, &["eval", "module.pool.inside"]).stdout, "\"5\"\n");
    assert_contains(&run(&folder, &["eval", "module.pool.outside"]).stdout, "outside the repo");
}

#[test]
fn a_local_source_may_reach_into_the_package_of_another_call() {
    let main = [
        call("library", POOL, ""),
        call("pool", "./.terraform/modules/library/pool", "replicas = 9"),
        call("misspelt", "./.terraform/modules/library/pol", ""),
        call("child", "./child", ""),
    ];
    let child = call("pool", "../.terraform/modules/library/pool", "replicas = 8");
    let folder = Folder::with(&[("repo/main.tf", &main.concat()), ("repo/child/main.tf", &child)]);
    check(
        &folder,
        expect![[r#"
        child/main.tf:2 module-not-installed: The module git::https://example.invalid/pool?ref=v1.0.0 is not installed; run tfcond fetch.
        main.tf:2 module-not-installed: The module git::https://example.invalid/pool?ref=v1.0.0 is not installed; run tfcond fetch.
        main.tf:6 module-not-installed: The module git::https://example.invalid/pool?ref=v1.0.0 is not installed; run tfcond fetch.
        main.tf:10 module-not-installed: The module git::https://example.invalid/pool?ref=v1.0.0 is not installed; run tfcond fetch.
    "#]],
    );
    cache(&folder, POOL, None, &[("pool/main.tf", REPLICAS)]);
    check(
        &folder,
        expect![[r#"
            child/main.tf:3 validation-failed: 8 replicas are too many.
            main.tf:7 validation-failed: 9 replicas are too many.
            main.tf:10 unreadable-source: There is no such folder
            main.tf:10 unreadable-source: There is no such folder; correct the path, decrypt or build the file first, or exclude it in tfcond.toml.
        "#]],
    );
}

#[test]
fn every_call_that_is_not_followed_is_reported() {
    let main = [
        call("none", "team/none/aws", "count = 0"),
        call("outer", POOL, "count = 0"),
        call("ignored", "./downloads/pool", ""),
        call("empty", "./empty", ""),
        call("misspelt", "./emtpy", ""),
        call("computed", "${var.source_dir}", ""),
        "variable \"source_dir\" {\n  type = string\n  const = true\n}\n".to_owned(),
    ];
    let folder = Folder::with(&[
        ("repo/main.tf", &main.concat()),
        ("repo/.gitignore", "downloads/\n"),
        ("repo/empty/.gitkeep", ""),
    ]);
    let inner = call("inner", "https://bot:hunter2@example.invalid/inner.zip?token=hunter2", "");
    cache(&folder, POOL, None, &[("main.tf", &inner)]);
    check(
        &folder,
        expect![[r#"
            main.tf:18 unreadable-source: There is no such folder
            main.tf:2 module-not-installed: The module team/none/aws is not installed; run tfcond fetch.
            main.tf:6 module-not-installed: The module https://***@example.invalid/inner.zip?token=*** is not installed; run tfcond fetch.
            main.tf:10 module-not-installed: The folder ./downloads/pool has no module yet; fill the folder, or give the source a value, before tfcond check.
            main.tf:14 module-not-installed: The folder ./empty has no module yet; fill the folder, or give the source a value, before tfcond check.
            main.tf:18 unreadable-source: There is no such folder; correct the path, decrypt or build the file first, or exclude it in tfcond.toml.
            main.tf:22 module-not-installed: The source or version of module.computed is not known; fill the folder, or give the source a value, before tfcond check.
        "#]],
    );
}

#[test]
fn a_damaged_cache_counts_as_empty() {
    let folder = Folder::with(&[("repo/main.tf", &call("pool", POOL, ""))]);
    cache(&folder, POOL, None, &[]);
    let not_installed = || assert_eq!(run(&folder, &["check", "--deny-unchecked"]).status, 1);
    not_installed();
    cache(&folder, POOL, None, &[("main.tf", "")]);
    assert_eq!(run(&folder, &["check", "--deny-unchecked"]).status, 0);
    let key = Package::parse(POOL, None).0.key();
    folder.write(&format!(".cache/modules-v1/index/{key}.json"), "{");
    not_installed();
}

#[test]
fn only_a_download_needs_a_program() {
    let folder = Folder::with(&[("repo/main.tf", &call("pool", POOL, ""))]);
    let cold = run(&folder, &["fetch"]);
    assert_eq!(cold.status, 2);
    assert_contains(&cold.stderr, "neither `terraform` nor `tofu` is on PATH");

    cache(&folder, POOL, None, &[("main.tf", "")]);
    let warm = run(&folder, &["fetch"]);
    let summary = "1 module: 0 fetched, 1 already in the cache, 0 failed.\n";
    assert_eq!((warm.status, warm.stdout.as_str()), (0, summary));
}

#[test]
fn the_server_notices_that_the_cache_fills() {
    let watching =
        json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    for capabilities in [json!({}), watching] {
        let folder = Folder::with(&[("main.tf", &call("pool", POOL, "replicas = 9"))]);
        let mut client = Client::start_with(&folder, json!({ "capabilities": capabilities }));
        client.open("main.tf");
        assert_eq!(client.codes("main.tf"), ["module-not-installed"]);

        cache(&folder, POOL, None, &[("main.tf", REPLICAS)]);
        client.wait_for(|it| it["params"]["diagnostics"][0]["code"] == "validation-failed");
        assert_eq!(client.codes("main.tf"), ["validation-failed"]);
    }
}

#[cfg(unix)]
#[test]
fn the_roots_own_program_starts_in_the_roots_folder() {
    use std::os::unix::fs::PermissionsExt;

    let shim =
        "#!/bin/sh\necho \"${0##*/} in ${PWD##*/}, prompts $GIT_TERMINAL_PROMPT\" >&2\nexit 1\n";
    let folder = Folder::with(&[
        ("bin/terraform", shim),
        ("bin/tofu", shim),
        ("repo/a/main.tf", &call("pool", "team/a/aws", "")),
        ("repo/b/main.tofu", &call("pool", "team/b/aws", "")),
    ]);
    for name in ["bin/terraform", "bin/tofu"] {
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let said = |root: &str| {
        let mut command = command(&folder, &["fetch", root]);
        command.env("PATH", folder.path("bin")).env("TFCOND_CACHE_DIR", ".cache");
        finish(&mut command, "").stderr
    };
    assert_contains(&said("repo/a"), "terraform in a, prompts 0");
    assert_contains(&said("repo/b"), "tofu in b, prompts 0");
    fs::remove_file(folder.path("bin/tofu")).unwrap();
    assert_contains(&said("repo/b"), "terraform in b, prompts 0");
}

#[test]
fn quoted_source_lines_withhold_credentials() {
    let source = "git::https://bot:hunter2@example.invalid/pool//absent?ref=v1.0.0";
    let folder = Folder::with(&[("repo/main.tf", &call("pool", source, ""))]);
    cache(&folder, POOL, None, &[("main.tf", "")]);
    let report = run(&folder, &["check"]).stdout;
    assert_contains(&report, "source = (sensitive)");
    assert!(!report.contains("hunter2"), "{report}");
}
