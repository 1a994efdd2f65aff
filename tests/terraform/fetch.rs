//! `tfcond fetch` with the real programs, on local Git repositories and a registry on loopback.

mod remote;
mod schemas;

use std::process::Stdio;
use std::{fs, thread};

use itertools::Itertools;

use self::remote::{REGISTRY, World, text};
use crate::folder::REPLICAS;
use crate::program;

const PROGRAMS: [&str; 2] = ["terraform", "tofu"];

fn call(name: &str, source: &str, arguments: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  {arguments}\n}}\n")
}

/// A module whose one rule allows this many replicas.
fn at_most(limit: u32) -> String {
    REPLICAS.replace("<= 5", &format!("<= {limit}"))
}

#[test]
fn fetches_each_package_once_to_any_depth() {
    for program in PROGRAMS {
        let world = World::new(program);
        let inner = world.publish("inner", "v1.0.0", &[("main.tf", REPLICAS)]);
        let nested = call("inner", &format!("{inner}?ref=v1.0.0"), "replicas = var.replicas");
        let nested = format!("variable \"replicas\" {{}}\n{nested}");
        let too_new = "terraform { required_version = \">= 99\" }\nblock_of_the_future {}\n";
        let files = [("main.tf", too_new), ("a/main.tf", REPLICAS), ("b/main.tf", &nested)];
        let outer = world.publish("outer", "v1.0.0", &files);
        let local = call("b", &format!("{outer}//b?ref=v1.0.0"), "replicas = 7");
        let a = call("a", &format!("{outer}//a?ref=v1.0.0"), "replicas = 9");
        let backend = "terraform {\n  backend \"http\" {}\n}\n";
        world.write("main.tf", &[&a, &call("local", "./local", "count = 0"), backend].concat());
        world.write("local/main.tf", &local);
        let before = world.files_under("repo");

        assert_eq!(
            world.fetch(&["main.tf"]),
            "2 modules: 2 fetched, 0 already in the cache, 0 failed."
        );
        assert_eq!((world.clones(), world.files_under("repo")), (2, before));
        assert_eq!(
            world.findings(),
            ["local/main.tf:3 validation-failed", "main.tf:3 validation-failed"]
        );

        assert_eq!(world.fetch(&[]), "2 modules: 0 fetched, 2 already in the cache, 0 failed.");
        assert_eq!(world.clones(), 2);
    }
}

#[test]
fn a_constraint_gets_the_version_that_init_would_choose() {
    for program in PROGRAMS {
        let world = World::new(program);
        for (version, limit) in [("1.0.0", 1), ("1.5.0", 2), ("2.0.0", 3)] {
            world.publish("pool", version, &[("published/sub/main.tf", &at_most(limit))]);
        }
        let source = format!("{REGISTRY}/team/pool/aws//sub");
        let calls = |versions: &[&str]| {
            let one = |(index, version)| {
                let arguments = format!("replicas = 2\n  version = \"{version}\"");
                call(&format!("m{index}"), &source, &arguments)
            };
            world.write("main.tf", &versions.iter().enumerate().map(one).join(""));
        };

        calls(&["1.0.0"]);
        world.fetch(&[]);
        assert_eq!(world.findings(), ["main.tf:3 validation-failed"]);

        // 1.0.0 meets these too, but is not the newest that does.
        calls(&["~> 1.0", ">= 1.0, < 2.0"]);
        let missing = ["main.tf:2 module-not-installed", "main.tf:7 module-not-installed"];
        assert_eq!(world.findings(), missing);
        world.fetch(&[]);
        assert_eq!((world.findings(), world.clones()), (vec![], 2));

        calls(&["= 1.5.0", "~> 1.0.0", "~> 3.0"]);
        let output = world.tfcond(&["fetch"]).output().unwrap();
        assert_eq!(text(&output.stdout), "3 modules: 1 fetched, 1 already in the cache, 1 failed.");
        assert!(text(&output.stderr).contains("team/pool/aws ~> 3.0\n"), "{output:?}");
        let expected = ["main.tf:12 module-not-installed", "main.tf:8 validation-failed"];
        assert_eq!(world.findings(), expected);
    }
}

#[test]
fn fetches_the_modules_of_test_runs() {
    let world = World::new("terraform");
    world.publish("pool", "1.0.0", &[("published/main.tf", REPLICAS)]);
    let other = world.publish("other", "v1.0.0", &[("main.tf", REPLICAS)]);
    world.write("main.tf", "");
    world.write(".setup/main.tf", &call("other", &other, "replicas = 9"));
    let runs = format!(
        "run \"a\" {{\n  variables {{ replicas = 9 }}\n  module {{\n    \
         source = \"{REGISTRY}/team/pool/aws\"\n    version = \"1.0.0\"\n  }}\n}}\n"
    );
    world.write("a.tftest.hcl", &runs);
    world.write("b.tftest.hcl", "run \"b\" {\n  module { source = \"./.setup\" }\n}\n");

    let missing = [".setup/main.tf:2 module-not-installed", "a.tftest.hcl:4 module-not-installed"];
    assert_eq!(world.findings(), missing);
    world.fetch(&[]);
    let failed = [".setup/main.tf:3 validation-failed", "a.tftest.hcl:2 validation-failed"];
    assert_eq!(world.findings(), failed);
}

#[test]
fn a_failure_spares_the_others_and_shows_no_credentials() {
    for program in PROGRAMS {
        let world = World::new(program);
        let source = world.publish("pool", "v1.0.0", &[("main.tf", REPLICAS)]);
        let source = source.replace("file://", "file://t0ken:hunter2@");
        let good = call("good", &format!("{source}?ref=v1.0.0"), "replicas = 9");
        // The clone works, and leaves files, before the checkout fails.
        let bad = call("bad", &format!("{source}?ref=v9.9.9"), "replicas = 9");
        let odd = call("odd", "no \\\"such\\\" $${thing}", "");
        world.write("main.tf", &[good, bad, odd].concat());

        let output = world.tfcond(&["fetch"]).output().unwrap();
        let said = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1));
        assert!(said.contains("cannot fetch git::file://***@/"), "{said}");
        assert!(said.contains("cannot fetch no \"such\" ${thing}"), "{said}");
        assert!(said.contains("Invalid module source address"), "{said}");
        let expected = [
            "main.tf:10 invalid-declaration",
            "main.tf:3 validation-failed",
            "main.tf:6 module-not-installed",
        ];
        assert_eq!(world.findings(), expected);

        let kept = world.files_under("cache");
        let kept = kept.iter().map(|it| format!("{it:?} {}", text(&fs::read(it).unwrap())));
        let reports = ["text", "json", "sarif", "github"]
            .map(|it| text(&world.tfcond(&["check", "--format", it]).output().unwrap().stdout));
        for shown in kept.chain(reports).chain([said]) {
            assert!(!shown.contains("t0ken") && !shown.contains("hunter2"), "{shown}");
        }
    }
}

#[test]
fn a_branch_is_fetched_again_after_an_hour_or_on_request() {
    let world = World::new("terraform");
    let source = world.publish("pool", "v1.0.0", &[("main.tf", &at_most(1))]);
    let pinned = call("pinned", &format!("{source}?ref=v1.0.0"), "replicas = 1");
    world.write("main.tf", &(call("moving", &source, "replicas = 2") + &pinned));
    world.fetch(&[]);

    world.publish("pool", "v2.0.0", &[("main.tf", &at_most(2))]);
    world.fetch(&[]);
    assert_eq!(world.findings(), ["main.tf:3 validation-failed"]);
    for path in world.files_under("cache/modules-v1/index") {
        let mut record: serde_json::Value =
            serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        record["fetched_at"] = 0.into();
        fs::write(path, record.to_string()).unwrap();
    }
    assert_eq!(world.fetch(&[]), "2 modules: 1 fetched, 1 already in the cache, 0 failed.");
    assert_eq!(world.findings(), [""; 0]);

    world.publish("pool", "v3.0.0", &[("main.tf", &at_most(0))]);
    world.fetch(&["--update"]);
    assert_eq!(world.findings(), ["main.tf:3 validation-failed"]);
}

#[test]
fn settings_for_the_users_own_runs_are_not_passed_on() {
    let world = World::new("terraform");
    let source = world.publish("pool", "v1.0.0", &[("main.tf", REPLICAS)]);
    world.write("main.tf", &call("pool", &source, "replicas = 9"));
    let mut fetch = world.tfcond(&["fetch"]);
    fetch.env("TF_CLI_ARGS", "-no-such-option").env("TF_CLI_ARGS_get", "-var-file=absent");
    for name in ["TF_DATA_DIR", "TF_LOG_PATH", "GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        fetch.env(name, world.path("repo").join(name));
    }
    assert!(fetch.env("TF_LOG", "trace").output().unwrap().status.success());
    assert_eq!(world.files_under("repo"), [world.path("repo/main.tf")]);
    assert_eq!(world.findings(), ["main.tf:3 validation-failed"]);
}

#[test]
fn concurrent_and_interrupted_fetches_leave_a_sound_cache() {
    let world = World::new("terraform");
    let calls = (0..3).map(|index| {
        let source = world.publish(&format!("m{index}"), "v1.0.0", &[("main.tf", REPLICAS)]);
        call(&format!("m{index}"), &source, "replicas = 1")
    });
    world.write("main.tf", &calls.collect::<String>());

    let mut interrupted = world.tfcond(&["fetch"]).stderr(Stdio::null()).spawn().unwrap();
    while world.clones() == 0 && interrupted.try_wait().unwrap().is_none() {
        thread::yield_now();
    }
    interrupted.kill().unwrap();
    interrupted.wait().unwrap();
    assert!(world.findings().iter().all(|it| it.ends_with("module-not-installed")));

    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| world.fetch(&["--update"]));
        }
    });
    assert_eq!(world.findings(), [""; 0]);
    assert_eq!(world.files_under("cache/modules-v1/packages").len(), 3);
}

#[cfg(unix)]
#[test]
fn an_absolute_source_is_left_as_it_is() {
    let world = World::new("terraform");
    world.publish("pool", "v1.0.0", &[("main.tf", REPLICAS)]);
    let source = world.path("remote/pool");
    world.write("main.tf", &call("pool", source.to_str().unwrap(), "replicas = 9"));
    world.fetch(&[]);
    assert_eq!(world.findings(), ["main.tf:3 validation-failed"]);
    assert!(source.join(".git/HEAD").is_file());
}

#[test]
fn fetches_the_sources_of_units_and_of_stacks() {
    let world = World::new("terraform");
    let unit = |source: &str, replicas: &str| {
        format!("terraform {{\n  source = \"{source}\"\n}}\ninputs = {{ replicas = {replicas} }}\n")
    };
    let pool = world.publish("pool", "1.0.0", &[("published/main.tf", REPLICAS)]);
    let module = format!("{pool}//published?ref=1.0.0");
    let files = [("units/pool/terragrunt.hcl", &*unit(&module, "values.replicas"))];
    let catalog = world.publish("catalog", "v1.0.0", &files);
    world.write("git/terragrunt.hcl", &unit(&module, "9"));
    let in_registry = format!("tfr://{REGISTRY}/team/pool/aws?version=1.0.0");
    world.write("registry/terragrunt.hcl", &unit(&in_registry, "9"));
    let source = format!("source = \"{catalog}//units/pool?ref=v1.0.0\"");
    let stack = format!("unit \"a\" {{\n{source}\npath = \"a\"\nvalues = {{ replicas = 9 }}\n}}\n");
    world.write("stack/terragrunt.stack.hcl", &stack);

    let places = ["git/terragrunt.hcl", "registry/terragrunt.hcl", "stack/terragrunt.stack.hcl"];
    assert_eq!(world.findings(), places.map(|it| format!("{it}:2 module-not-installed")));
    assert_eq!(world.fetch(&[]), "3 modules: 3 fetched, 0 already in the cache, 0 failed.");
    assert_eq!(world.findings(), places.map(|it| format!("{it}:4 validation-failed")));
}

#[test]
fn a_source_that_terragrunt_has_downloaded_serves_until_the_unit_names_another() {
    let world = World::new("terraform");
    let pool = world.publish("pool", "v1.0.0", &[("a/main.tf", REPLICAS)]);
    let write = |tag: &str| {
        let source = format!("source = \"{pool}//a?ref={tag}\"");
        world.write(
            "terragrunt.hcl",
            &format!("terraform {{\n{source}\n}}\ninputs = {{ replicas = 9 }}\n"),
        );
    };
    write("v1.0.0");
    let output =
        program::run("terragrunt", &world.path("repo"), &["init", "--tf-path", "terraform"]);
    assert!(output.status.success(), "{output:?}");
    assert_eq!(world.findings(), ["terragrunt.hcl:4 validation-failed"]);
    write("v2.0.0");
    assert_eq!(world.findings(), ["terragrunt.hcl:2 module-not-installed"]);
}
