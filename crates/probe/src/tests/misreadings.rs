//! Sound rules that look like slips, each beside the slip that it resembles.

use tfcond_model::{Caveat, Code};

use super::{NUMBER, STRING, module, probed};

const CONTRADICTS: [Code; 1] = [Code::ConditionContradictsMessage];

fn codes(declaration: &str, condition: &str, message: &str) -> Vec<Code> {
    let text = module(declaration, condition).replace("No.", message);
    probed(&text).iter().map(|it| it.code).collect()
}

fn needs_newer_version(declaration: &str, condition: &str) -> bool {
    let rule = module(declaration, condition);
    let text = format!("terraform {{ required_version = \">= 1.6\" }}\n{rule}");
    probed(&text).iter().any(|it| it.code == Code::RequiresNewerVersion)
}

#[test]
fn what_a_message_excludes_is_not_allowed() {
    let rule = "var.x >= 10 && var.x <= 99 && !contains([15, 99], var.x)";
    for words in ["excluding", "except", "other than", "but not", "apart from", "less the reserved"]
    {
        let message = format!("Must be a valid number in the range 10-99 {words} 15 and 99.");
        assert_eq!(codes(NUMBER, rule, &message), [], "{words}");
    }
    assert_eq!(codes(NUMBER, rule, "Must be free, as 15 and 99 (both reserved) are taken."), []);
    assert_eq!(codes(NUMBER, rule, "Must be 15 or 99."), CONTRADICTS);
    assert_eq!(codes(NUMBER, "var.x < 5", "Must be small but not more than 5."), CONTRADICTS);
}

#[test]
fn a_count_of_digits_is_not_a_value() {
    let rule = r#"can(regex("^[0-9]{12}$", var.x))"#;
    for count in ["exactly 12 decimal digits", "exactly 12 figures", "12 to 12 numeric characters"]
    {
        assert_eq!(codes(STRING, rule, &format!("Must be {count}.")), [], "{count}");
    }
    assert_eq!(codes(STRING, rule, "Must be exactly 10 digits."), CONTRADICTS);
    let rule = r#"can(regex("^[0-9]{4,6}$", var.x))"#;
    assert_eq!(codes(STRING, rule, "Must be 4 to 6 decimal digits."), []);
}

#[test]
fn a_word_before_a_list_is_not_a_choice() {
    let rule = r#"contains(["NEAR", "FAR", "BOTH_WAYS"], var.x)"#;
    assert_eq!(
        codes(STRING, rule, "Must use a known format and NEAR, FAR, or BOTH_WAYS mode."),
        []
    );
    assert_eq!(codes(STRING, rule, "Must be a known mode, NEAR or FAR."), []);
    assert_eq!(codes(STRING, rule, "Must be NEAR, FAR or MIDDLE."), CONTRADICTS);
    let rule = r#"contains(["near", "far"], var.x)"#;
    assert_eq!(codes(STRING, rule, "Must have a known format and near or far."), []);
}

#[test]
fn a_test_for_all_the_choices_is_not_a_premise() {
    let declaration = "type = object({ kind = string, size = number }); nullable = false";
    let with = |rest: &str, message| {
        codes(declaration, &format!(r#"contains(["wrr", "geo"], var.x.kind) && {rest}"#), message)
    };
    let both = "WRR and GEO records require a size.";
    assert_eq!(with(r#"(var.x.kind == "wrr" ? var.x.size > 0 : var.x.size > 5)"#, both), []);
    assert_eq!(with("var.x.size > 0", "Kind must be wrr or geo, and requires a size."), []);
    assert_eq!(with("var.x.size > 0", both), [Code::ImplicationAsAnd]);
}

#[test]
fn a_guard_does_not_help_a_rule_that_crashes_before_its_inputs_are_known() {
    let optional = "type = string; default = null";
    assert!(!needs_newer_version(optional, r#"contains(["a", "b"]) || var.x == null"#));
    assert!(needs_newer_version(optional, r#"var.x == null || contains(["a", "b"])"#));
    assert!(needs_newer_version(optional, "length(var.x) > 2 || var.x == null"));
}

#[test]
fn nobody_passes_a_version_without_a_dot() {
    let minor = r#"tonumber(split(".", var.x)[1]) >= 36"#;
    let major = r#"tonumber(split(".", var.x)[0]) > 1"#;
    assert!(!needs_newer_version(STRING, &format!("{major} || {minor}")));
    assert!(needs_newer_version(STRING, &format!(r#"var.x == "latest" || {minor}"#)));
}

#[test]
fn a_value_that_one_branch_forbids_is_demanded_by_the_other() {
    let declaration = "type = object({ on = bool, n = optional(number) }); nullable = false";
    let caveats = |rule| probed(&module(declaration, rule))[0].caveats.clone();
    assert_eq!(caveats("var.x.on ? var.x.n >= 5 : var.x.n == null"), [Caveat::RefusedAnyway]);
    assert_eq!(caveats("var.x.on ? var.x.n >= 5 : true"), [Caveat::NotMeantToPass]);
    assert_eq!(caveats("var.x.n >= 5"), []);
}

#[test]
fn a_run_of_word_characters_is_a_test_for_blank_text() {
    let rule = r#"can(regex("\\w+", var.x))"#;
    assert_eq!(codes(STRING, rule, "Invalid name."), []);
    assert_eq!(codes(STRING, rule, "Only word characters.").len(), 1);
    for pattern in [r"([\\w-]+)", "[^ ]+", "[0-9A-Za-z_]{1,}"] {
        let rule = format!(r#"can(regex("{pattern}", var.x))"#);
        assert_eq!(codes(STRING, &rule, "Invalid name."), [], "{pattern}");
    }
}

#[test]
fn a_count_of_groups_may_stand_for_a_length() {
    let rule = r#"can(regex("^([0-9a-z][-]?){1,100}$", var.x))"#;
    assert_eq!(codes(STRING, rule, "Must be at most 100 characters."), []);
    assert_eq!(codes(STRING, rule, "Must be at most 50 characters."), CONTRADICTS);
}

#[test]
fn a_limit_beside_an_exclusion_is_checked() {
    let rule = "var.x >= 1 && var.x < 1000 && var.x != 22";
    assert_eq!(codes(NUMBER, rule, "Must be from 1 to 1000, other than 22."), CONTRADICTS);
    for message in [
        "Must be from 1 to 999, other than 22.",
        "Must be from 1 to 1000, other than 22 and 1000.",
        "Must be from 1 to 2000, except those above 999.",
        "Must be from 1 to 2000, except the reserved ones.",
    ] {
        assert_eq!(codes(NUMBER, rule, message), [], "{message}");
    }
}

#[test]
fn a_number_may_count_something_else() {
    assert_eq!(codes(NUMBER, "var.x > 1099511627776", "Must be greater than 1 TiB."), []);
    assert_eq!(codes(NUMBER, "var.x > 0", "Must have up to five decimal places."), []);
    let rule = r#"can(regex("^.{1,255}$", var.x))"#;
    assert_eq!(codes(STRING, rule, "Must be less than 255 characters."), []);
    let rule = r#"can(regex("^$|^[a-z]{1,9}$", var.x))"#;
    assert_eq!(codes(STRING, rule, "Must be 1 to 9 characters."), []);
    let rule = r#"length(var.x) <= 9 && !can(regex("[<>]", var.x))"#;
    assert_eq!(codes(STRING, rule, "Must be at most 8 characters, or 9 for firms."), []);
}

#[test]
fn a_premise_is_read_only_if_it_is_plain() {
    let declaration =
        "type = object({ make_key = bool, key = optional(string) }); nullable = false";
    let rule = "var.x.make_key || var.x.key != null";
    let with = |premise| codes(declaration, rule, &format!("key must be set when {premise}."));
    assert_eq!(with("make_key is true"), CONTRADICTS);
    for premise in ["it is not made (make_key != true)", "!make_key", "make_key is true, or null"] {
        assert_eq!(with(premise), [], "{premise}");
    }
}

#[test]
fn a_count_is_of_the_names_in_its_own_sentence() {
    let declaration = "type = object({ helper = optional(string), key = optional(string), token = optional(string) })";
    let rule = "var.x.helper == null || var.x.key == null && var.x.token == null";
    let message = "helper cannot be combined with key or token. Use exactly one method.";
    assert_eq!(codes(declaration, rule, message), []);
    assert_eq!(codes(declaration, rule, "Set only one of helper, key or token."), CONTRADICTS);
}

#[test]
fn a_guard_by_another_variable_is_no_copy() {
    let has_wrong_variable = |other: &str, condition: &str| {
        let text = format!(
            "variable \"{other}\" {{\ntype = string\ndefault = null\n}}\n{}",
            module(STRING, condition).replace("\"x\"", "\"back_lock\"")
        );
        probed(&text).iter().any(|it| it.code == Code::WrongVariable)
    };
    let test = r#"contains(["pin", "key"], var.back_lock)"#;
    assert!(has_wrong_variable("front_lock", &format!("var.front_lock == null ? true : {test}")));
    assert!(!has_wrong_variable("old_lock", &format!("var.old_lock == null ? {test} : true")));
    assert!(!has_wrong_variable(
        "lock_pin_id",
        &format!("var.lock_pin_id == null ? true : {test}")
    ));
}

#[test]
fn a_needless_test_for_null_refuses_nothing() {
    let declaration =
        "type = object({ on = optional(bool, false), key = optional(string) }); nullable = false";
    let rule = r#"lookup(var.x, "on", null) == null || lookup(var.x, "on", false) == false || var.x.key != null"#;
    assert_eq!(codes(declaration, rule, "No."), []);
}

#[test]
fn a_choice_may_pass_only_with_another_value() {
    let declaration = "type = object({ kind = string, id = string, ids = list(string) })";
    let rule = r#"length(var.x.ids) == 0 && contains(["a", "b"], var.x.kind) || var.x.id == null && contains(["c", "d"], var.x.kind)"#;
    assert_eq!(codes(declaration, rule, "The id should be null for kinds: 'c', 'd'."), []);
}

#[test]
fn a_quote_without_a_partner_is_no_part_of_a_choice() {
    let rule = r#"contains(["Oak", "Ash", "Elm"], var.x)"#;
    for list in ["'Oak, Ash, Elm", "Oak, Ash, Elm'", "“Oak, Ash or Elm", "Oak, ‘Ash, Elm"] {
        assert_eq!(codes(STRING, rule, &format!("Must be one of: {list}.")), [], "{list}");
    }
    assert_eq!(codes(STRING, rule, "Must be one of: 'Oak, Ash, Elm, Yew."), CONTRADICTS);
}

#[test]
fn what_a_value_refers_to_is_not_a_choice() {
    let rule = r#"can(regex("webplan|farms|scaleSets", var.x))"#;
    let contradicts = |words: &str| {
        codes(STRING, rule, &format!("Must {words} WebPlan or scaleSets."))
            .contains(&CONTRADICTS[0])
    };
    for words in ["be the ID of either", "be the ARN of a", "point to", "be an ID for one of:"] {
        assert!(!contradicts(words), "{words}");
    }
    assert!(contradicts("be one of"));
}

#[test]
fn a_default_may_be_wrong_for_just_one_case() {
    let declaration = r#"type = object({ ssd = optional(number, 0), bus = optional(string, "virtio") }); nullable = false"#;
    let bus = r#"contains(["ide", "sata"], var.x.bus)"#;
    assert_eq!(
        codes(declaration, &format!("var.x.ssd == 0 || var.x.ssd >= 0 && {bus}"), "No."),
        []
    );
    assert_eq!(
        codes(declaration, &format!("var.x.ssd >= 0 && {bus}"), "No."),
        [Code::DefaultRefused]
    );
}

#[test]
fn what_a_message_demands_is_not_a_premise() {
    let declaration = "type = object({ subnets = map(object({ prefixes = list(string) })) })";
    let rule = "length(var.x.subnets) > 0 && alltrue([for it in values(var.x.subnets) : length(it.prefixes) > 0])";
    let is_flagged = |message| codes(declaration, rule, message).contains(&Code::ImplicationAsAnd);
    for message in [
        "At least one subnet is required and every subnet needs a prefix.",
        "At least one subnet is required. Every subnet needs a prefix.",
        "Provide a subnet, and each subnet requires a prefix.",
        "Subnets must not be empty; a subnet needs a prefix.",
    ] {
        assert!(!is_flagged(message), "{message}");
    }
    assert!(is_flagged("A subnet needs a prefix."));
}

#[test]
fn a_default_may_be_wrong_only_beside_an_optional_list() {
    let declaration = r#"type = list(object({ kind = optional(string, "Once"), days = optional(list(number)) })); nullable = false"#;
    let rule = r#"alltrue([for it in var.x : it.days == null || try(it.kind == "Weekly" && alltrue([for day in it.days : day >= 0 && day <= 6]), false)])"#;
    assert_eq!(codes(declaration, rule, "Bad days."), []);
}

#[test]
fn a_slash_may_join_two_choices() {
    let rule = r#"contains(["dev", "test", "production", "prod"], var.x)"#;
    assert_eq!(codes(STRING, rule, "Must be dev, test, or production/prod."), []);
    assert_eq!(codes(STRING, rule, "Must be dev, test, or production/live."), CONTRADICTS);
}
