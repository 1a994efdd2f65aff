//! `tfcond test`: what it selects, how it reports, and how it exits.

use expect_test::expect;

use crate::client::assert_contains;
use crate::commands::run;
use crate::folder::{Folder, REPLICAS};

const OUTPUT: &str = "output \"double\" {\n  value = var.replicas * 2\n}\n";

fn module(files: &[(&str, &str)]) -> Folder {
    Folder::with(&[&[("main.tf", REPLICAS), ("outputs.tf", OUTPUT)], files].concat())
}

fn asserting(name: &str, variables: &str, condition: &str) -> String {
    format!(
        "run \"{name}\" {{\n  variables {{ {variables} }}\n  assert {{\n    condition     = {condition}\n    error_message = \"Not so.\"\n  }}\n}}\n"
    )
}

fn passing() -> String {
    asserting("small", "replicas = 1", "output.double == 2")
}

const EXPECTING: &str = r#"run "large" {
  command = plan
  variables { replicas = 9 }
  expect_failures = [var.replicas]
}
"#;

#[test]
fn each_run_is_followed_by_what_decides_it() {
    let runs = [
        passing(),
        asserting("wrong", "replicas = 2", "output.double == 5"),
        asserting("stops", "replicas = 9", "output.double == 18"),
        asserting("later", "replicas = 1", "output.double == 3"),
    ];
    let run = run(&module(&[("tests/a.tftest.hcl", &runs.concat())]), &["test"]);
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
    expect![[r#"
        tests/a.tftest.hcl... in progress
          run "small"... pass
          run "wrong"... fail

        error[assertion-failed]: Not so.
          --> tests/a.tftest.hcl:11:21
           |
        11 |     condition     = output.double == 5
           |                     ^^^^^^^^^^^^^^^^^^
           |
           = output.double is 4, which is not 5

          run "stops"... fail

        error[validation-failed]: 9 replicas are too many.
          --> tests/a.tftest.hcl:16:26
           |
        16 |   variables { replicas = 9 }
           |                          ^
           |
          ::: main.tf:5:21
           |
         5 |     condition     = var.replicas <= 5
           |                     ----------------- The validation that fails
           |
           = var.replicas is 9, which is not <= 5

          run "later"... skip
        tests/a.tftest.hcl... fail

        Coverage: the runs make 1 of 1 rule fail.

        Failure! 1 passed, 2 failed, 1 skipped.
    "#]]
    .assert_eq(&run.stdout);
}

#[test]
fn an_unknown_run_is_no_success() {
    let test = asserting("random", "replicas = 1", "startswith(terraform_data.a.id, \"a\")");
    let folder =
        module(&[("a.tf", "resource \"terraform_data\" \"a\" {}\n"), ("a.tftest.hcl", &test)]);
    let undecided = run(&folder, &["test"]);
    assert_eq!(undecided.status, 0);
    expect![[r#"
        a.tftest.hcl... in progress
          run "random"... unknown

        unknown: it is for the provider of terraform_data.a to decide
         --> a.tftest.hcl:4:21
          |
        4 |     condition     = startswith(terraform_data.a.id, "a")
          |                     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = help: Run tfcond fetch if a mock lacks its schema. Otherwise give the value in a mock or an override, or leave this run to Terraform.

        a.tftest.hcl... unknown

        Coverage: the runs make 0 of 1 rule fail. No run makes these fail:
          main.tf:4: validation of var.replicas

        Undecided! 0 passed, 0 failed, 1 unknown.
    "#]].assert_eq(&undecided.stdout);
    assert_eq!(run(&folder, &["test", "--deny-unknown"]).status, 1);
}

#[test]
fn a_pass_with_a_provider_says_what_it_does_not_cover() {
    let test = format!("mock_provider \"aws\" {{}}\n{}", passing());
    let mocked = module(&[("a.tf", "resource \"aws_vpc\" \"a\" {}\n"), ("a.tftest.hcl", &test)]);
    let ending = "Terraform may still refuse a value.\n\nSuccess! 1 passed, 0 failed.";
    assert_contains(&run(&mocked, &["test"]).stdout, ending);
}

#[test]
fn nothing_to_test_is_trouble() {
    for files in [&[][..], &[("tests/empty.tftest.hcl", "")]] {
        let run = run(&module(files), &["test"]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert_contains(&run.stderr, "nothing to test");
    }
    let folder = module(&[("a.tftest.hcl", &passing())]);
    for (arguments, message) in [
        (&["test", "main.tf"][..], "main.tf is not a test file"),
        (&["test", "--filter", "b.tftest.hcl"], "matches no test file"),
        (&["test", "--coverage", "main.tf"], "cannot write main.tf"),
    ] {
        let run = run(&folder, arguments);
        assert_eq!(run.status, 2, "{arguments:?}");
        assert_contains(&run.stderr, message);
    }
}

#[test]
fn a_broken_file_fails_even_if_another_is_asked_for() {
    for broken in ["b.tftest.hcl", "b.tf"] {
        let folder = module(&[("a.tftest.hcl", &passing()), (broken, "= 1\n")]);
        for path in [".", "a.tftest.hcl"] {
            let run = run(&folder, &["test", path]);
            assert_eq!(run.status, 1, "{}", run.stdout);
            assert_contains(&run.stdout, "error[syntax-error]");
            assert_contains(&run.stdout, "Failure! 0 passed");
        }
    }
}

#[test]
fn a_mistake_in_a_run_of_another_file_does_not_count() {
    let unknown = asserting("random", "replicas = 1", "startswith(terraform_data.a.id, \"a\")");
    let folder = module(&[
        ("a.tf", "resource \"terraform_data\" \"a\" {}\n"),
        ("a.tftest.hcl", &unknown),
        ("b.tftest.hcl", &asserting("bad", "replicas = 1 + true", "output.double == 2")),
    ]);
    assert_eq!(run(&folder, &["test", "a.tftest.hcl"]).status, 0);
    assert_eq!(run(&folder, &["test", "b.tftest.hcl"]).status, 1);
}

#[test]
fn a_module_that_is_not_installed_says_how_to_get_it() {
    let call = "module \"a\" {\n  source = \"acme/network/aws\"\n}\n";
    let run = run(&module(&[("a.tf", call), ("a.tftest.hcl", &passing())]), &["test"]);
    assert_contains(&run.stdout, "unknown: a module is not installed");
    assert_contains(&run.stdout, "acme/network/aws");
    assert_contains(&run.stdout, "tfcond fetch");
}

#[test]
fn a_variable_with_no_value_is_named() {
    let run = run(&module(&[("a.tftest.hcl", "run \"a\" {}\n")]), &["test"]);
    expect![[r#"
        a.tftest.hcl... in progress
          run "a"... unknown

        unknown: it may lack a value for a variable
         --> a.tftest.hcl:1:1
          |
        1 | run "a" {}
          | ^^^^^^^
          |
          = help: The test has no value for var.replicas. The test fails unless its command line or TF_VAR_replicas sets it. Set it in a variables block.

        a.tftest.hcl... unknown

        Coverage: the runs make 0 of 1 rule fail. No run makes these fail:
          main.tf:4: validation of var.replicas (no verdict in 1 run)

        Undecided! 0 passed, 0 failed, 1 unknown.
    "#]].assert_eq(&run.stdout);
}

#[test]
fn a_run_that_cannot_start_says_why() {
    let folder = module(&[("a.tftest.hcl", &passing()), ("b.tf", "locals {\n  a = 1 + true\n}\n")]);
    let run = run(&folder, &["test"]);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "run \"small\"... fail\n\nerror[evaluation-error]");
}

#[test]
fn silencing_a_failure_does_not_pass_its_run() {
    let test = asserting("wrong", "replicas = 2", "output.double == 5");
    let settings = "[severity]\nassertion-failed = \"off\"\n";
    let run = run(&module(&[("a.tftest.hcl", &test), ("tfcond.toml", settings)]), &["test"]);
    assert_eq!(run.status, 1);
    assert_contains(&run.stdout, "Not so.");
    assert_contains(&run.stdout, "0 passed, 1 failed.");
}

#[test]
fn paths_and_filters_choose_files() {
    let failing = asserting("wrong", "replicas = 2", "output.double == 5");
    let folder = Folder::with(&[
        ("app/main.tf", &format!("{REPLICAS}{OUTPUT}")),
        ("app/prod.tfvars", "replicas = 9\n"),
        ("app/tests/bad.tftest.hcl", &failing),
        ("app/tests/unit/good.tftest.hcl", &passing()),
        ("other/main.tf", "locals {\n  a = local.missing\n}\n"),
    ]);
    let last_line = |arguments: &[&str]| {
        let run = run(&folder, &[&["test"], arguments].concat());
        run.stdout.lines().last().expect(&run.stderr).to_owned()
    };
    assert_eq!(last_line(&[]), "Failure! 1 passed, 1 failed.");
    for arguments in [
        &["app/tests/unit"][..],
        &["app/tests/unit/good.tftest.hcl"],
        &["--filter", "app/tests/unit/good.tftest.hcl"],
        &["app", "--filter=tests/unit/good.tftest.hcl"],
    ] {
        assert_eq!(last_line(arguments), "Success! 1 passed, 0 failed.", "{arguments:?}");
    }
}

#[test]
fn options_set_variables_for_the_module_and_for_the_test_file() {
    let folder = module(&[
        ("a.tftest.hcl", &asserting("direct", "", "output.double == 6")),
        ("b.tftest.hcl", &asserting("indirect", "replicas = var.other", "output.double == 6")),
        ("three.tfvars", "replicas = 3\n"),
    ]);
    let status = |arguments: &[&str]| {
        run(&folder, &[&["test", "--deny-unknown"], arguments].concat()).status
    };
    assert_eq!(status(&["a.tftest.hcl"]), 1);
    assert_eq!(status(&["a.tftest.hcl", "--var-file", "three.tfvars"]), 0);
    assert_eq!(status(&["a.tftest.hcl", "--var-file", "three.tfvars", "--var", "replicas=2"]), 1);
    assert_eq!(status(&["b.tftest.hcl", "--var", "other=3"]), 0);
    assert_eq!(status(&["b.tftest.hcl", "--var", "other=2"]), 1);
}

#[test]
fn a_secret_stays_withheld() {
    let variable = "variable \"token\" {\n  sensitive = true\n}\n";
    let test = asserting("leak", "token = \"hunter2\"", "length(var.token) == 1");
    let run = run(&Folder::with(&[("main.tf", variable), ("a.tftest.hcl", &test)]), &["test"]);
    assert_eq!(run.status, 1);
    assert!(!run.stdout.contains("hunter2"), "{}", run.stdout);
}

#[test]
fn coverage_counts_only_what_terraform_gets_to() {
    let guarded = r#"resource "terraform_data" "a" {
  lifecycle {
    precondition {
      condition     = var.replicas < 7
      error_message = "No."
    }
  }
}
module "unused" {
  source   = "./child"
  count    = 0
  replicas = 1
}
"#;
    let folder = module(&[
        ("guarded.tf", guarded),
        ("child/main.tf", REPLICAS),
        ("tests/a.tftest.hcl", &(passing() + EXPECTING)),
    ]);
    let run = run(&folder, &["test", "--coverage", "lcov.info"]);
    assert_eq!(run.status, 0);
    expect![[r#"
        tests/a.tftest.hcl... in progress
          run "small"... pass
          run "large"... pass
        tests/a.tftest.hcl... pass

        Coverage: the runs make 1 of 3 rules fail. No run makes these fail:
          child/main.tf:4: validation of var.replicas (no run reaches it)
          guarded.tf:3: precondition of terraform_data.a

        Success! 2 passed, 0 failed.
        TN:
        SF:child/main.tf
        BRDA:4,0,0,0
        BRDA:4,0,1,0
        BRF:2
        BRH:0
        DA:4,0
        LF:1
        LH:0
        end_of_record
        TN:
        SF:guarded.tf
        BRDA:3,0,0,1
        BRDA:3,0,1,0
        BRF:2
        BRH:1
        DA:3,1
        LF:1
        LH:1
        end_of_record
        TN:
        SF:main.tf
        BRDA:4,0,0,1
        BRDA:4,0,1,1
        BRF:2
        BRH:2
        DA:4,2
        LF:1
        LH:1
        end_of_record
    "#]]
    .assert_eq(&(run.stdout + &folder.read("lcov.info")));
}
