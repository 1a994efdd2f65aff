//! Input past a limit gives one diagnostic that names the limit, and nothing else goes wrong.

use std::thread;

use itertools::Itertools;

use crate::fixture::{Fixture, render};
use crate::{Code, STACK_BYTES, Severity};

/// Judges `text` together with a rule that reads `local.x`.
#[track_caller]
fn check(text: &str, code: Code, words: &str) {
    let rule = "variable \"v\" {\n default = 1\n validation {\n condition = can(local.x) && var.v > 0\n error_message = \"No.\"\n }\n}";
    let text = format!("{rule}\n{text}");
    let judge = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || Fixture::new(&text).diagnostics());
    let diagnostics = judge.unwrap().join().unwrap();
    let shown = render(&diagnostics);
    assert!(
        matches!(diagnostics.as_slice(), [only] if only.code == code) && shown.contains(words),
        "{shown}"
    );
}

fn local(expression: &str) -> String {
    format!("locals {{\n x = {expression}\n}}")
}

#[test]
fn nesting() {
    check(
        &local(&format!("{}{}", "[".repeat(100_000), "]".repeat(100_000))),
        Code::LimitExceeded,
        "nest",
    );
}

#[test]
fn input_that_makes_the_parser_backtrack() {
    check(
        &local(&format!("{}a & b{}", "(a && b && ".repeat(40), ")".repeat(40))),
        Code::SyntaxError,
        "&",
    );
}

#[test]
fn large_values() {
    for expression in [
        "setproduct(range(1000), range(1000), range(1000))",
        "1e999999999",
        "format(\"%999999999d\", 1)",
    ] {
        check(&local(expression), Code::LimitExceeded, "unknown, because");
    }
}

#[test]
fn doubling_strings() {
    let doublings =
        (1..60).map(|n| format!("s{n} = \"${{local.s{0}}}${{local.s{0}}}\"", n - 1)).join("\n");
    check(
        &format!("locals {{\ns0 = \"ab\"\n{doublings}\nx = local.s59\n}}"),
        Code::LimitExceeded,
        "unknown, because",
    );
}

#[test]
fn a_yaml_alias_bomb() {
    let layers =
        (1..30).map(|n| format!("l{n}: &l{n} [*l{0}, *l{0}, *l{0}, *l{0}]", n - 1)).join("\n");
    let text = format!(
        "{}\n#- bomb.yaml\nl0: &l0 [a]\n{layers}",
        local("jsonencode(yamldecode(file(\"bomb.yaml\")))")
    );
    check(&text, Code::LimitExceeded, "unknown, because");
}

#[test]
fn too_many_instances() {
    let text = format!(
        "resource \"terraform_data\" \"a\" {{ count = 1e12 }}\n{}",
        local("terraform_data.a")
    );
    check(&text, Code::LimitExceeded, "100000 instances");
}

#[test]
fn a_long_chain_of_locals() {
    let chain = (0..50_000).map(|n| format!("l{n} = local.l{}", n + 1)).join("\n");
    check(
        &format!("locals {{\nx = local.l0\n{chain}\nl50000 = 1\n}}"),
        Code::LimitExceeded,
        "500 references",
    );
}

#[test]
fn a_chain_of_deeply_nested_locals() {
    let (open, close) = ("abs(".repeat(250), ")".repeat(250));
    let chain = (0..100).map(|n| format!("l{n} = {open}local.l{}{close}", n + 1)).join("\n");
    let text = format!("locals {{\nx = local.l0\n{chain}\nl100 = 1\n}}");
    check(&text, Code::LimitExceeded, "4,000 expressions");
}

#[test]
fn a_module_that_calls_itself() {
    check(
        &format!("{}\nmodule \"a\" {{ source = \"./\" }}", local("module.a")),
        Code::ReferenceCycle,
        "calls itself",
    );
}

#[test]
fn files_outside_the_workspace_are_unknown() {
    let mut fixture = Fixture::new(&local("file(\"../secret.txt\")"));
    fixture.system.write("/secret.txt", "secret");
    let analysis =
        crate::Analysis::new(std::sync::Arc::new(fixture.system), crate::fixture::settings());
    let value = analysis
        .console(crate::fixture::ROOT.as_ref(), |console| console.evaluate("local.x"))
        .unwrap();
    assert_eq!(
        crate::values::state(&value),
        "unknown, because it reads a path outside the repository"
    );
}

#[test]
fn many_instances_of_a_costly_rule() {
    let text = r#"
resource "terraform_data" "a" {
  count = 10000
  lifecycle {
    precondition {
      condition     = local.x != [1, local.x, 1]
      error_message = "No."
    }
  }
}"#;

    let large =
        (0..18).fold("1".to_owned(), |inner, _| format!("[for x in [{inner}] : [x, x]][0]"));
    check(&(local(&large) + text), Code::LimitExceeded, "an input of this size");
}

#[test]
fn many_instances_of_a_large_module() {
    let variables = (0..1000).map(|n| format!("variable \"v{n}\" {{ default = 1 }}")).join("\n");
    let call = "module \"a\" {\n source = \"./a\"\n count = 90000\n}";
    check(
        &format!("{}\n{call}\n#- a/main.tf\n{variables}", local("1")),
        Code::LimitExceeded,
        "an input of this size",
    );
}

#[test]
fn a_console_does_not_run_out_of_steps() {
    Fixture::new(&local("1")).analysis.console(crate::fixture::ROOT.as_ref(), |console| {
        let costly = "length([for text in [format(\"%99999s\", \"\")] : [for _ in range(1000) : [for _ in range(9) : trimprefix(text, \"a\") == \"\"]]])";
        for _ in 0..4 {
            assert_eq!(console.evaluate(costly), Ok(1.into()));
        }
    });
}

/// The severity and code of each diagnostic.
fn codes(text: String) -> Vec<(Severity, Code)> {
    let judge = thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || Fixture::new(&text).diagnostics());
    let diagnostics = judge.unwrap().join().unwrap();
    diagnostics.iter().filter(|it| !it.is_echo).map(|it| (it.severity, it.code)).collect()
}

#[test]
fn a_limit_is_an_error_only_where_it_stops_a_verdict() {
    let huge = local("1e999999999");
    assert_eq!(codes(huge.clone()), [(Severity::Warning, Code::LimitExceeded)]);
    let rule = "output \"o\" {\n value = 1\n precondition {\n condition = local.x > 1\n error_message = \"No.\"\n }\n}";
    assert_eq!(codes(format!("{huge}\n{rule}")), [(Severity::Error, Code::LimitExceeded)]);
}

/// Compares each user's manager with a large value, which takes many steps and little time.
const MANAGERS: &str = r#"
variable "users" {}
locals { large = [for _ in range(20) : range(1000)] }
resource "terraform_data" "user" {
  for_each = var.users
  lifecycle {
    precondition {
      condition     = local.large != [1, local.large] && each.value != "nobody"
      error_message = "No such manager."
    }
  }
}"#;

fn users(count: usize) -> String {
    let users =
        (1..count).map(|n| format!("user-{n} = \"the manager of all the others\"")).join("\n");
    format!("users = {{\n{users}\nzoe = \"nobody\"\n}}")
}

#[test]
fn the_limits_grow_with_the_data() {
    let text = format!("{MANAGERS}\n#- terraform.tfvars\n{}", users(5000));
    assert_eq!(codes(text), [(Severity::Error, Code::PreconditionFailed)]);
}

#[test]
fn a_runaway_scenario_does_not_starve_the_next() {
    let runaway = r#"
variable "rounds" { default = 0 }
locals { spin = [for a in range(var.rounds) : [for b in range(var.rounds) : local.large == [1, local.large]]] }"#;
    let runaways = (0..5).map(|n| format!("#- a{n}.tfvars\nrounds = 1000")).join("\n");
    let text = format!("{MANAGERS}{runaway}\n{runaways}\n#- b.tfvars\n{}", users(2000));
    assert!(codes(text).contains(&(Severity::Error, Code::PreconditionFailed)));
}

#[test]
fn fileset_walks_a_large_folder() {
    let files = (0..60_000).map(|n| format!("#- node_modules/{n}.js\n")).join("\n");
    let rule = "output \"o\" {\n value = 1\n precondition {\n condition = length(fileset(path.module, \"**/*.yaml\")) > 0\n error_message = \"No.\"\n }\n}";
    assert_eq!(codes(format!("{rule}\n{files}")), [(Severity::Error, Code::PreconditionFailed)]);
}
