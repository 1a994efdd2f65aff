//! What a reading of prose is worth: a warning, a hint or nothing.

use self::Worth::{Hint, Nothing, Warning};
use super::{NUMBER, STRING, module, probed};

const LIST: &str = "type = list(string); default = null";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Worth {
    Nothing,
    Hint,
    Warning,
}

#[track_caller]
fn check(declaration: &str, condition: &str, cases: &[(&str, Worth)]) {
    for &(message, expected) in cases {
        let found = probed(&module(declaration, condition).replace("No.", message));
        let worth = match &found[..] {
            [] => Nothing,
            _ if found.iter().all(|it| !it.caveats.is_empty()) => Hint,
            _ => Warning,
        };
        let summaries: Vec<_> = found.iter().map(|it| &it.summary).collect();
        assert_eq!(worth, expected, "{condition}: {message} {summaries:?}");
    }
}

fn matching(pattern: &str) -> String {
    format!("can(regex({pattern:?}, var.x))")
}

#[test]
fn a_list_has_to_be_nearly_the_rules_own() {
    let cases = [
        ("Must be oak, ash or elm.", Warning),
        ("Must be 'Oak' or 'Ash'.", Warning),
        ("Must be Oak or Ash.", Hint),
        ("Must be 'red' or 'blue'.", Hint),
        ("Must be oak, ash or none.", Hint),
        ("Must be 'oak', 'ash' or 'elm' (not yet in stock).", Hint),
        ("Must be 'oak', 'ash' or 'elm'. Ask us before you use 'elm'.", Hint),
        ("Currently only OAK and Ash are supported.", Nothing),
        ("Must be a valid native tree or shrub.", Nothing),
    ];
    check(STRING, r#"contains(["oak", "ash"], var.x)"#, &cases);
    let rule = r#"contains(["allow", "deny(403)"], var.x)"#;
    check(STRING, rule, &[("Must be one of: allow, deny(403).", Nothing)]);
}

#[test]
fn an_example_has_to_be_whole() {
    let cases = [
        ("Give a number, e.g., +1 555-5555", Nothing),
        ("Give a number (e.g., +44/...).", Nothing),
        ("Give a number, e.g. 555-5555.", Hint),
        ("Give a number, e.g. '555-5555'.", Hint),
        ("Give a number, e.g. '+1 555-5555' or '555-5555'.", Warning),
    ];
    check(STRING, &matching("^[+][0-9]+ [0-9-]+$"), &cases);
}

#[test]
fn a_limit_has_to_be_near_the_rules_own() {
    let cases = [
        ("Must be at most 65.", Warning),
        ("Must be at most 84.", Warning),
        ("Must be from 8 to 100.", Warning),
        ("Must be at most 100.", Hint),
    ];
    check(NUMBER, "var.x >= 8 && var.x <= 64", &cases);
    let cases = [("The name must have 3-63 chars.", Nothing), ("Must have 5-60 chars.", Hint)];
    check(STRING, &matching("^arn:s3:[a-z]{3,63}$"), &cases);
    check(STRING, &matching("[0-9][12]"), &[("Must be a 12-digit number.", Hint)]);
    check(STRING, &matching("^[0-9]{12}$"), &[("Must be a 12-digit number.", Nothing)]);
}

#[test]
fn characters_may_be_those_of_one_piece() {
    let hyphens = "Names must only contain lowercase letters, numbers, and hyphens.";
    check(STRING, &matching("^s3://[a-z0-9][a-z0-9-]*[a-z0-9]$"), &[(hyphens, Nothing)]);
    check(STRING, &matching("^s3://[a-z0-9]{3,}$"), &[(hyphens, Hint)]);
    check(STRING, &matching("^[a-z0-9]+$"), &[(hyphens, Warning)]);
    let rule = r#"length(regexall("/", var.x)) == 0 || startswith(var.x, "/")"#;
    check(STRING, rule, &[("Must be full (begin with `/`) if it has any `/`.", Nothing)]);
}

#[test]
fn a_bare_dot_lets_through_nothing_likely() {
    check(STRING, &matching("^id1.vcn.*$"), &[("Must start with 'id1.vcn.'.", Hint)]);
    check(STRING, &matching("org_[a-z]"), &[("Must start with 'org_'.", Warning)]);
}

#[test]
fn null_is_offered_for_the_subject_of_the_sentence() {
    let rule = r#"var.x == null ? true : alltrue([for z in var.x : can(regex("^z", z))])"#;
    let cases = [
        ("Zones must be null or each must be a zone.", Nothing),
        ("Each must be null or a zone.", Hint),
    ];
    check(LIST, rule, &cases);
}

#[test]
fn a_demand_has_to_be_read_to_the_last_word() {
    let declaration = "type = object({ is_on = bool, key = optional(string) }); nullable = false";
    let aside = "key must not be null when is_on is true (a lock cannot be empty).";
    check(declaration, "!var.x.is_on || var.x.key != null", &[(aside, Nothing)]);
    let cases = [
        ("key must be set when is_on is true.", Warning),
        ("key must be set when is_on is true in the other region.", Hint),
    ];
    check(declaration, "var.x.is_on || var.x.key != null", &cases);
}

#[test]
fn a_quota_is_of_one_list() {
    let attributes = ["oak", "ash", "red", "tan"].map(|it| format!("{it} = optional(string)"));
    let declaration = format!("type = object({{ {} }}); nullable = false", attributes.join(", "));
    let woods = "(var.x.oak == null || var.x.ash == null)";
    let cases = [
        ("oak and ash are mutually exclusive, as are red and tan.", Nothing),
        ("oak, ash, red and tan are mutually exclusive.", Warning),
    ];
    check(&declaration, &format!("{woods} && (var.x.red == null || var.x.tan == null)"), &cases);
    check(&declaration, woods, &[("It must have either oak or ash, but not both.", Hint)]);
}

#[test]
fn a_pair_of_ends_is_no_mix_up() {
    let declaration = "type = object({ min_size = number, max_size = number }); nullable = false";
    let rule = "var.x.min_size >= 10 && var.x.max_size <= 80";
    check(declaration, rule, &[("Must be between 10 and 80.", Nothing)]);
    let message = "Must be a pair, where min_size is less than or equal to max_size.";
    check(declaration, "var.x.min_size <= var.x.max_size", &[(message, Nothing)]);
}

#[test]
fn a_pattern_may_be_for_a_piece_of_the_text() {
    let cases = [("Must be a role.", Hint), ("Must be alphabetic.", Warning)];
    check(STRING, &matching("^[a-z]+"), &cases);
    check(STRING, &matching("^a|b$"), &[("Must start with a or end with b.", Hint)]);
    check(STRING, &matching("^[a-z]*"), &[("Must be a name.", Warning)]);
    let named = r#"type = string; default = "my project""#;
    check(named, &matching("^[a-z]*"), &[("Must be a name.", Hint)]);
    check(STRING, &matching("oak|ash|elm"), &[("Must be oak or ash.", Warning)]);
    check(STRING, &matching("org/[0-9]+"), &[("Must be of the form org/ID.", Hint)]);
}

#[test]
fn regexall_may_test_that_an_input_is_a_pattern() {
    check(STRING, r#"can(regexall(var.x, ""))"#, &[("Must be a pattern.", Nothing)]);
    check(STRING, r#"can(regexall("^a", var.x))"#, &[("Must be a name.", Warning)]);
}

#[test]
fn words_around_a_list_may_take_it_back() {
    let cases = [
        ("Allowed values: oak, ash, got: ${var.x}.", Nothing),
        ("Must be one of oak, ash, case-sensitive.", Nothing),
        ("Must be 'oak' or 'ash', 'elm' requires a permit.", Nothing),
        ("Use 'ash' instead of 'elm' or 'oak'.", Nothing),
        ("'elm' and 'ash' were merged.", Nothing),
        ("Must be 'oak', 'ash' or 'elm' in the north.", Hint),
    ];
    check(STRING, r#"contains(["oak", "ash"], var.x)"#, &cases);
}

#[test]
fn words_around_a_limit_may_take_it_back() {
    let cases = [
        ("Must be between 1 and 35.", Warning),
        ("Must be between 1 and 35 (0 disables).", Nothing),
        ("Must be between 1 and 35, or zero to disable.", Nothing),
        ("Must be small. At least 1 is recommended.", Nothing),
        ("Should be at least 1 for high availability.", Hint),
    ];
    check(NUMBER, "var.x >= 0 && var.x <= 35", &cases);
    check(NUMBER, "var.x <= 64000", &[("Must be at most 64 thousand.", Nothing)]);
    check(NUMBER, "var.x < 1 || var.x > 1024", &[("Ports 1-1024 cannot be used.", Nothing)]);
    let message = "The name with its suffix must be at most 24 characters.";
    check(STRING, "length(var.x) <= 23", &[(message, Hint)]);
}

#[test]
fn only_an_unbroken_list_offers_characters() {
    let cases = [
        ("Only lowercase letters and digits, hyphens are not allowed.", Nothing),
        ("Only lowercase letters and digits (hyphens are removed).", Nothing),
        ("Only lowercase letters and digits, avoid hyphens.", Nothing),
        ("Only lowercase letters and digits are valid for the period.", Nothing),
        ("Only lowercase letters, digits and hyphens are allowed.", Warning),
    ];
    check(STRING, &matching("^[a-z0-9]+$"), &cases);
    check(STRING, &matching("^[a-f0-9]+$"), &[("Only lowercase letters a-f and digits.", Nothing)]);
    check(STRING, &matching("[0-9]+"), &[("A password needs a number.", Nothing)]);
}

#[test]
fn a_message_may_tell_of_the_failure() {
    let declaration =
        "type = object({ key = optional(string), id = optional(string) }); nullable = false";
    let cases = [
        ("id is not set when key is null.", Nothing),
        ("key and id cannot both be missing.", Nothing),
        ("Only one of key or id is needed.", Nothing),
        ("key and id are not mutually exclusive, but one must be set.", Nothing),
    ];
    check(declaration, "var.x.key != null || var.x.id != null", &cases);
    let cases = [
        ("Only one of key and id was set.", Nothing),
        ("Both key and id must be set, not just one.", Nothing),
    ];
    check(declaration, "(var.x.key == null) == (var.x.id == null)", &cases);
}

#[test]
fn the_case_may_be_given_apart_from_the_list() {
    let message = "Must consist of three alphanumeric characters, all uppercase.";
    check(STRING, &matching("^[A-Z0-9]{3}$"), &[(message, Nothing)]);
}

#[test]
fn the_only_pattern_is_for_the_value_that_the_message_describes() {
    let declaration = "type = object({ app_name = string, org_name = string }); nullable = false";
    let cases = [
        ("App name must be short, with only lowercase letters.", Warning),
        ("App name must be short, and org name have only lowercase letters.", Nothing),
    ];
    let rule = r#"length(var.x.app_name) <= 9 && can(regex("^[a-z]+$", var.x.org_name))"#;
    check(declaration, rule, &cases);
}

#[test]
fn try_stops_at_a_null_however_many_fallbacks_follow() {
    let declaration =
        "type = object({ a = optional(string), b = optional(string) }); nullable = false";
    check(declaration, r#"try(var.x.a, var.x.b, null) != null"#, &[("No.", Warning)]);
}

#[test]
fn a_quota_may_count_what_is_left_out() {
    let declaration =
        "type = object({ key = optional(string), id = optional(string) }); nullable = false";
    for (rule, message) in [
        ("var.x.key == null || var.x.id == null", "At least one of key or id must be null."),
        ("var.x.key != null || var.x.id != null", "Only one of key or id can be null."),
        ("var.x.key != null && var.x.id != null", "Both key and id must not be null."),
        ("var.x.key != null || var.x.id != null", "key need not be set when id is set."),
        ("var.x.id == null || var.x.key != null", "key must be non null when id is set."),
    ] {
        check(declaration, rule, &[(message, Nothing)]);
    }
}

#[test]
fn a_bound_is_a_premise_only_if_the_message_supposes_it() {
    let declaration = "type = object({ low = number, high = number }); nullable = false";
    let cases = [
        ("When setting low, both values must be positive.", Nothing),
        ("low needs to be positive and high too.", Nothing),
        ("When low is more than 0, high must be positive.", Warning),
    ];
    check(declaration, "var.x.low > 0 && var.x.high > 0", &cases);
}

#[test]
fn a_range_may_be_that_of_the_elements() {
    let cases = [("Must list zones from 1 to 4.", Hint), ("Must list 1 to 4 zones.", Warning)];
    let declaration = "type = list(string); nullable = false";
    check(declaration, "length(var.x) >= 1 && length(var.x) <= 3", &cases);
}
