//! Rules that need more than `required_version` says.

use expect_test::expect;

use super::{brief, check_module, check_rules, module};

const GUARD: (&str, &str) = ("type = number; default = null", "var.x == null || var.x > 0");
const PREFIX: (&str, &str) = ("type = string", "startswith(var.x, \"a\")");

fn requiring(constraint: &str) -> String {
    format!("terraform {{ required_version = \"{constraint}\" }}\n")
}

fn named(name: &str, (declaration, condition): (&str, &str)) -> String {
    module(declaration, &condition.replace("var.x", &format!("var.{name}")))
        .replace("\"x\"", &format!("\"{name}\""))
}

#[test]
fn features_need_their_releases() {
    check_rules(
        &requiring("~> 1.3, < 1.15"),
        &[
            GUARD,
            ("type = list(number)", "var.x == null || length(var.x) == 0 || var.x[0] > 0"),
            ("type = string", "var.x != null && length(var.x) > 0"),
            ("type = number", "var.x < 0 || var.x > 9"),
            ("type = string", "strcontains(var.x, path.module)"),
            ("type = string", "core::length(var.x) > 0"),
        ],
        expect![[r#"
            == var.x == null || var.x > 0
            warning `"~> 1.3, < 1.15"`: A guard by || or && needs Terraform 1.12, but required_version allows 1.3.0, for {"x":null}
              fix: terraform { required_version = "~> 1.12, < 1.15" }
              fix: condition = var.x == null ? true : var.x > 0
            == var.x == null || length(var.x) == 0 || var.x[0] > 0
            warning `"~> 1.3, < 1.15"`: A guard by || or && needs Terraform 1.12, but required_version allows 1.3.0, for {"x":null}
              fix: terraform { required_version = "~> 1.12, < 1.15" }
              fix: condition = var.x == null ? true : length(var.x) == 0 || var.x[0] > 0
            == var.x != null && length(var.x) > 0
            hint `"~> 1.3, < 1.15"`: A guard by || or && needs Terraform 1.12, but required_version allows 1.3.0, for {"x":null}
              fix: terraform { required_version = "~> 1.12, < 1.15" }
              fix: condition = var.x != null ? length(var.x) > 0 : false
            == var.x < 0 || var.x > 9
            == strcontains(var.x, path.module)
            warning `"~> 1.3, < 1.15"`: A validation that reads more than its own variable needs Terraform 1.9, but required_version allows 1.3.0
              fix: terraform { required_version = "~> 1.9, < 1.15" }
            == core::length(var.x) > 0
            warning `"~> 1.3, < 1.15"`: A function name with :: needs Terraform 1.8, but required_version allows 1.3.0
              fix: terraform { required_version = "~> 1.8, < 1.15" }
        "#]],
    );
}

#[test]
fn a_constraint_that_is_high_enough_or_has_no_lower_bound_is_left_alone() {
    let tofu = format!("{0}#- main.tofu\n{0}", requiring(">= 1.10"));
    for preamble in [requiring(">= 1.12.0"), requiring("< 2.0"), tofu] {
        assert_eq!(brief(&(preamble + &named("x", GUARD))), "");
    }
}

#[test]
fn it_is_said_once_with_the_version_to_write() {
    let rules = [named("a", PREFIX), named("b", GUARD), named("c", GUARD)].concat();
    check_module(
        &format!("{rules}#- versions.tf\n{}", requiring(">= 1.0")),
        expect![[r#"
            versions.tf:1 warning requires-newer-version `">= 1.0"`: A guard by || or && needs Terraform 1.12, but required_version allows 1.0.0
              It is in main.tf, line 12. Older releases evaluate both sides of || and &&, even when one decides.
              They stop with an error on this input:
                b = null
              Invalid operand: Each operand of > must be a number, but this is null.
              That null is the default, so it is enough to leave the variable out.
              2 more places need a newer release.
              Write required_version = ">= 1.12", or guard with ? : instead.
              fix: Raise required_version to ">= 1.12"
              fix: Guard with ? : instead
        "#]],
    );
}

#[test]
fn the_rest_of_the_module_and_its_children_raise_the_floor() {
    let rule = requiring(">= 1.0") + &named("x", PREFIX);
    assert_ne!(brief(&rule), "");
    let call = "module \"child\" { source = \"./child\" }\n#- child/main.tf\n";
    let grandchild = "module \"next\" { source = \"./next\" }\n#- child/next/main.tf\n";
    for rest in [
        "variable \"y\" { type = object({ a = optional(bool) }) }".to_owned(),
        "output \"y\" { value = endswith(var.x, \"a\") }".to_owned(),
        format!("{call}{}", requiring(">= 1.3")),
        format!("{call}resource \"terraform_data\" \"a\" {{}}"),
        format!("{call}{grandchild}{}", requiring("~> 1.5")),
    ] {
        assert_eq!(brief(&format!("{rule}{rest}")), "", "{rest}");
    }
    assert_ne!(brief(&format!("{rule}{call}{}", requiring(">= 1.2"))), "");
}

#[test]
fn a_comment_silences_it_on_the_constraint_or_on_the_rule() {
    let comment = "# tfcond:ignore requires-newer-version\n";
    let silenced = |rule: String| rule.replace("validation {", &format!("{comment}validation {{"));
    let old = requiring(">= 1.1");
    assert_eq!(brief(&format!("{comment}{old}{}", named("a", GUARD))), "");
    assert_eq!(brief(&format!("{old}{}", silenced(named("a", GUARD)))), "");
    expect![[r#"
        hint `">= 1.1"`: The function startswith needs Terraform 1.3, but required_version allows 1.1.0
          fix: terraform { required_version = ">= 1.3" }
    "#]].assert_eq(&brief(&format!(
        "{old}{}{}",
        silenced(named("a", GUARD)),
        named("b", PREFIX)
    )));

    // This crash had that code too.
    let choice = ("type = object({ a = optional(string) })", "contains([\"a\"], var.x.a)");
    let rule = named("x", choice);
    assert_ne!(brief(&format!("{old}{rule}")), "");
    assert_eq!(brief(&format!("{old}{}", silenced(rule.clone()))), "");
    assert_eq!(
        brief(&format!("{old}{rule}#- tfcond.toml\n[severity]\nrequires-newer-version = \"off\"")),
        ""
    );
}
