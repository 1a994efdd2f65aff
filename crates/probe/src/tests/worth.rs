//! What is true, but not worth a warning of its own.

use tfcond_model::{Caveat, Code};

use super::{STRING, module, probed};

/// Of the only diagnostic. With none, it is a warning.
fn caveats(text: &str) -> Vec<Caveat> {
    let [crash] = &probed(text)[..] else { panic!("one diagnostic for {text}") };
    assert_eq!(crash.code, Code::ConditionCanCrash);
    crash.caveats.clone()
}

#[test]
fn an_empty_sum_is_a_warning_if_a_default_or_a_filter_empties_it() {
    let (list, total) = ("type = list(number)", "sum(var.x) < 9");
    assert_eq!(caveats(&module(list, total)), [Caveat::NotMeantToPass]);
    assert_eq!(caveats(&module("type = list(number); default = []", total)), []);
    assert_eq!(caveats(&module(list, "sum([for n in var.x : n if n > 1]) < 9")), []);
}

#[test]
fn a_null_that_crashes_the_rest_of_the_module_is_not_meant_to_pass() {
    let declaration = "type = object({ on = bool }); description = \"May be null.\"";
    let with = |rest: &str| caveats(&format!("{}{rest}", module(declaration, "var.x.on")));
    let test = "locals { is_set = var.x != null }\n";
    for unguarded in
        ["locals { on = !var.x.on }", "resource \"a\" \"b\" { count = var.x.on ? 1 : 0 }"]
    {
        assert_eq!(with(&format!("{test}{unguarded}")), [Caveat::NotMeantToPass]);
    }
    for guarded in ["try(var.x.on, false)", "var.x != null && var.x.on", "var.x[*].on"] {
        assert_eq!(with(&format!("{test}locals {{ on = {guarded} }}")), [], "{guarded}");
    }
}

#[test]
fn a_required_attribute_does_not_share_the_default_of_its_namesake() {
    let declaration = "type = map(object({ x = object({ size = number }) })); default = {}";
    assert_eq!(probed(&module(declaration, "alltrue([for v in var.x : v.x.size > 0])")), []);
}

#[test]
fn a_pattern_may_refuse_the_shortest_names() {
    let count = |pattern: &str| {
        let rule = module(STRING, &format!("can(regex(\"{pattern}\", var.x))"));
        probed(&rule.replace("No.", "Must be between 1 and 20 characters long.")).len()
    };
    assert_eq!(count("^[a-z][a-z-]{0,18}[a-z]$"), 0);
    assert_eq!(count("^[a-z][a-z-]{0,10}[a-z]$"), 1);
    assert_eq!(count("^[a-z]{6,20}$"), 1);
}

#[test]
fn one_null_is_one_warning() {
    let text = r#"variable "x" {
  type = object({ disk = optional(object({ size = number, count = number })), age = optional(number) })
  validation {
    condition     = var.x.disk.size > 0
    error_message = "No."
  }
  validation {
    condition     = var.x.disk.count > 0
    error_message = "No."
  }
  validation {
    condition     = var.x.age > 0
    error_message = "No."
  }
}"#;
    let [disk, age] = &probed(text)[..] else { panic!("two warnings") };
    let [other] = &disk.related[..] else { panic!("one more place") };
    assert_eq!([disk.location.line(), other.location.line(), age.location.line()], [4, 8, 12]);
    assert_eq!(disk.fixes[0].edits.last().unwrap().location.line(), 8);
}
