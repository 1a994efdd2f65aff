//! The commands other than `check` and `lsp`.

use std::io::Write;
use std::process::{Command, Stdio};

use expect_test::expect;
use tfcond_analysis::Code;

use crate::client::assert_contains;
use crate::folder::{Folder, REPLICAS, TFCOND};

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn command(folder: &Folder, arguments: &[&str]) -> Command {
    let mut command = Command::new(TFCOND);
    command.args(arguments).current_dir(&folder.root).env_clear();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub(crate) fn run(folder: &Folder, arguments: &[&str]) -> Run {
    finish(&mut command(folder, arguments), "")
}

pub(crate) fn finish(command: &mut Command, input: &str) -> Run {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

const VALUES: &str = r#"
variable "open" { type = string }
variable "token" {
  default   = "hunter2"
  sensitive = true
}
"#;

#[test]
fn eval_answers_each_line_with_one_line() {
    let folder = Folder::with(&[("main.tf", VALUES)]);
    let input = "tolist([\"a\"])\r\n18446744073709551616 + 1\n[var.open]\nvar.token\n1 + true";
    let answers =
        |format| finish(&mut command(&folder, &["eval", "--format", format]), input).stdout;
    expect![[r#"
        {"type":["list","string"],"value":["a"],"sensitive":false}
        {"type":"number","value":18446744073709551617,"sensitive":false}
        {"unknown":true}
        {"type":"string","value":"hunter2","sensitive":true}
        {"error":"Invalid operand: Each operand of + must be a number, but this is the bool true."}
    "#]]
    .assert_eq(&answers("json"));
    expect![[r#"
        ["a"]
        18446744073709551617
        [(unknown string)]  # unknown, because var.open is given no value
        (sensitive value)
        error: Invalid operand: Each operand of + must be a number, but this is the bool true.
    "#]]
    .assert_eq(&answers("text"));
}

#[test]
fn eval_of_one_expression_fails_on_an_error() {
    let folder = Folder::with(&[]);
    let negative = run(&folder, &["eval", "-1 * 3"]);
    assert_eq!((negative.status, negative.stdout.as_str()), (0, "-3\n"));
    let undeclared = run(&folder, &["eval", "var.nothing"]);
    assert_eq!((undeclared.status, undeclared.stdout.as_str()), (1, ""));
    assert_contains(&undeclared.stderr, "nothing");
}

#[test]
fn the_last_input_wins() {
    let folder = Folder::with(&[("app/main.tf", REPLICAS), ("two.tfvars", "replicas = 2")]);
    let (file, variable) = ("--var-file=two.tfvars", "--var=replicas=3");
    for (first, last, expected) in [(file, variable, "3\n"), (variable, file, "2\n")] {
        assert_eq!(
            run(&folder, &["eval", "var.replicas", "--dir=app", first, last]).stdout,
            expected
        );
    }
}

#[test]
fn eval_refuses_bad_inputs() {
    let folder = Folder::with(&[("main.tf", REPLICAS)]);
    let refused = run(&folder, &["eval", "var.replicas", "--var", "replicas=many"]);
    assert_eq!(refused.status, 2);
    assert_contains(&refused.stderr, "replicas");
}

#[test]
fn eval_minds_only_the_files_that_it_loads() {
    let broken = "replicas = [\n";
    let folder = Folder::with(&[
        ("main.tf", REPLICAS),
        ("broken.tfvars", broken),
        ("tests/broken.tftest.hcl", "run \"a\" {\n"),
    ]);
    assert_eq!(run(&folder, &["eval", "1 + 1"]).stdout, "2\n");
    let refused = run(&folder, &["eval", "1 + 1", "--var-file=broken.tfvars"]);
    assert_eq!(refused.status, 2);
    assert_contains(&refused.stderr, "broken.tfvars:1: ");
    assert!(!refused.stderr.contains(".."), "{}", refused.stderr);
}

#[test]
fn scenarios_are_listed_with_their_files() {
    let folder = Folder::with(&[
        ("app/main.tf", REPLICAS),
        ("app/terraform.tfvars", "replicas = 1"),
        ("app/envs/prod.tfvars", "replicas = 3"),
        ("bare/main.tf", REPLICAS),
    ]);
    expect![[r#"
        app
          default: app/terraform.tfvars
          app/envs/prod.tfvars: app/terraform.tfvars, app/envs/prod.tfvars
            prod.tfvars lies in or below this folder, and the root declares its names: 1 of 1.
            Every required variable is set.
        bare
          default: no files
    "#]]
    .assert_eq(&run(&folder, &["scenarios"]).stdout);
}

#[test]
fn explain_knows_the_codes() {
    let folder = Folder::with(&[]);
    assert_contains(&run(&folder, &["explain"]).stdout, "warning  dropped-attribute\n");
    let expected = format!("# validation-cycle\n\n{}", Code::ValidationCycle.explanation());
    assert_eq!(run(&folder, &["explain", "validation-cycle"]).stdout, expected);
    let misspelt = run(&folder, &["explain", "validation-cylce"]);
    assert_eq!(misspelt.status, 2);
    assert_contains(&misspelt.stderr, "validation-cycle");
}

#[test]
fn completions_cover_the_options() {
    let folder = Folder::with(&[]);
    for shell in ["bash", "zsh", "fish"] {
        assert_contains(&run(&folder, &["completions", shell]).stdout, "var-file");
    }
}
