//! What is true, but not worth a warning of its own.

use tfcond_model::{Caveat, Code};

use super::{NUMBER, STRING, module, probed};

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

/// The codes and caveats of all the diagnostics.
fn weighed(declaration: &str, condition: &str, message: &str) -> Vec<(Code, Vec<Caveat>)> {
    let text = module(declaration, condition).replace("No.", message);
    probed(&text).into_iter().map(|it| (it.code, it.caveats)).collect()
}

#[test]
fn a_release_that_is_long_out_of_use_gets_a_hint() {
    let with = |declaration, condition| {
        let rule = module(declaration, condition);
        probed(&format!("terraform {{ required_version = \">= 0.13\" }}\n{rule}")).remove(0).caveats
    };
    assert_eq!(with("type = string", "strcontains(var.x, \"a\")"), [Caveat::OnlyOutdatedReleases]);
    assert_eq!(with("type = number; default = null", "var.x == null || var.x > 0"), []);
}

#[test]
fn a_version_past_the_upper_bound_is_not_advised() {
    let rule = module("type = number; default = null", "var.x == null || var.x > 0");
    let text = format!("terraform {{ required_version = \">= 1.5, < 1.8\" }}\n{rule}");
    let [warning] = &probed(&text)[..] else { panic!("one warning") };
    let [guard] = &warning.fixes[..] else { panic!("one fix") };
    assert_eq!(guard.title, "Guard with ? : instead");
    assert!(warning.detail.contains("The bound < 1.8 rules out newer releases"));
}

#[test]
fn only_a_text_that_the_rule_provides_for_is_meant_to_pass() {
    let declaration = "type = object({ on = bool, port = string }); nullable = false";
    let with = |first| {
        caveats(&module(declaration, &format!("anytrue([{first}, tonumber(var.x.port) > 0])")))
    };
    assert_eq!(with("var.x.on"), [Caveat::NotMeantToPass]);
    assert_eq!(with("var.x.port == \"any\""), []);
    assert_eq!(with("startswith(var.x.port, \"a\")"), []);
}

#[test]
fn a_case_may_need_what_is_left_out() {
    let declaration =
        "type = object({ kind = string, min = optional(number), max = optional(number) })";
    let with = |condition, message| weighed(declaration, condition, message).remove(0).1;
    let in_case = "var.x.kind == \"pool\" ? var.x.max > 0 : true";
    assert_eq!(with(in_case, "No."), [Caveat::NotMeantToPass]);
    assert_eq!(with(in_case, "If set, max must be positive."), []);
    let compared = "var.x.min == null ? true : var.x.min <= var.x.max";
    assert_eq!(with(compared, "No."), [Caveat::NotMeantToPass]);
    assert_eq!(with("var.x.min == null ? true : var.x.max > 0", "No."), []);
}

#[test]
fn what_authors_often_mean_gets_a_hint() {
    let maybe = |code| [(code, vec![Caveat::MayBeMeant])];
    let contradicts = maybe(Code::ConditionContradictsMessage);
    let below = "var.x >= 0 && var.x < 100";
    assert_eq!(weighed(NUMBER, below, "Must be between 0 and 100."), contradicts);
    assert_eq!(weighed(NUMBER, below, "Must be between 0 and 100, inclusive.")[0].1, []);
    let lower = "can(regex(\"^[a-z0-9]+$\", var.x))";
    assert_eq!(weighed(STRING, lower, "Only letters and digits."), contradicts);
    assert_eq!(weighed(STRING, lower, "Only lowercase letters and digits."), []);
    let placeholder = "type = string; default = \"\"";
    assert_eq!(weighed(placeholder, lower, "No."), maybe(Code::DefaultRefused));
    assert_eq!(weighed(placeholder, lower, "If set, it must be a word.")[0].1, []);
}

#[test]
fn a_stray_mark_in_a_class_gets_a_hint() {
    let with =
        |pattern, message| weighed(STRING, &format!("can(regex(\"{pattern}\", var.x))"), message);
    let unlikely = [(Code::PatternTooLoose, vec![Caveat::UnlikelyInput])];
    assert_eq!(with("^[0-9]+[k|m]$", "No."), unlikely);
    assert_eq!(with("^[A-z]+$", "No."), unlikely);
    assert_eq!(with("^[A-z]+$", "Only letters."), [(Code::PatternTooLoose, vec![])]);
    assert_eq!(with("^[A-z_^]+$", "No."), []);
}

#[test]
fn a_rule_that_repeats_the_type_is_only_redundant() {
    let code = |message| weighed("type = map(string)", "length(var.x) >= 0", message)[0].0;
    assert_eq!(code("Must be a map, even if empty."), Code::RedundantRule);
    assert_eq!(code("Must be set."), Code::ConditionNeverFails);
}

#[test]
fn an_operator_is_not_swapped_for_one_that_fixes_the_result_too() {
    let fixes = |condition| probed(&module(NUMBER, condition)).remove(0).fixes.len();
    assert_eq!([fixes("var.x <= 0 || var.x > 0"), fixes("var.x <= 9 || var.x > 0")], [0, 1]);
}

#[test]
fn a_rule_may_count_on_the_element_of_its_default() {
    let rule = r#"var.x[0] != null ? alltrue([for it in var.x : it != ""]) : true"#;
    let with =
        |default| caveats(&module(&format!("type = list(string); default = {default}"), rule));
    assert_eq!(with("[null]"), [Caveat::NotMeantToPass]);
    assert_eq!(with("[]"), []);
    let provided_for = r#"anytrue([length(var.x) == 0, var.x[0] != ""])"#;
    assert_eq!(caveats(&module("type = list(string); default = [\"a\"]", provided_for)), []);
}

#[test]
fn empty_or_not_may_be_all_that_a_rule_says() {
    let rule = "length(var.x) > 0 || length(var.x) == 0";
    let with = |message| weighed("type = list(string); nullable = false", rule, message).remove(0);
    let never_fails = Code::ConditionNeverFails;
    assert_eq!(with("Can be empty or have layers."), (never_fails, vec![Caveat::MayBeMeant]));
    assert_eq!(with("Must not be empty or null."), (never_fails, vec![]));
}

#[test]
fn a_count_picks_the_case_that_a_precondition_is_about() {
    let with = |count: &str, condition: &str, message: &str| {
        let text = format!(
            r#"variable "on" {{ default = true }}
variable "arn" {{ default = "" }}
variable "name" {{ default = "" }}
variable "net" {{
  type    = object({{ size = number }})
  default = null
}}
resource "a" "b" {{
  {count}
  lifecycle {{
    precondition {{
      condition     = {condition}
      error_message = "{message}"
    }}
  }}
}}"#
        );
        probed(&text).remove(0).caveats
    };
    let count = "count = var.on ? 1 : 0";
    let (sized, demand) = ("var.net.size > 0", "A size must be provided.");
    assert_eq!(with(count, sized, demand), [Caveat::RefusedAnyway]);
    assert_eq!(with("", sized, demand), []);
    let (named, either) = (r#"var.arn == "" && var.name != """#, "Either arn or name must be set.");
    assert_eq!(with(count, named, either), [Caveat::MayBeMeant]);
    assert_eq!(with("", named, either), []);
}
