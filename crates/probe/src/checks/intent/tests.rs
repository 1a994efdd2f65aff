use std::fmt::Write;

use expect_test::{Expect, expect};
use tfcond_model::{Code, Diagnostic};

use crate::tests::probed;

const CODES: &[Code] = &[
    Code::ConditionContradictsMessage,
    Code::PatternTooLoose,
    Code::DefaultRefused,
    Code::WrongUnsetTest,
    Code::WrongVariable,
    Code::ImplicationAsAnd,
    Code::IneffectiveTest,
    Code::MistypedChoice,
];

/// The modules whose witnesses are also tried on Terraform.
macro_rules! slips {
    ($file:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/rules/slips/", $file))
    };
}

fn findings(text: &str) -> Vec<Diagnostic> {
    probed(text).into_iter().filter(|it| CODES.contains(&it.code)).collect()
}

fn check(module: &str, expected: Expect) {
    let mut text = String::new();
    for it in findings(module) {
        writeln!(text, "{} `{}`\n{}", it.code.name(), it.location.text(), it.message()).unwrap();
        for edit in it.fixes.iter().flat_map(|fix| &fix.edits) {
            writeln!(text, "fix: `{}` to `{}`", edit.location.text(), edit.text).unwrap();
        }
        text.push('\n');
    }
    expected.assert_eq(&text);
}

fn variable(declaration: &str, condition: &str, message: &str) -> String {
    let rule = format!("validation {{\ncondition = {condition}\nerror_message = {message:?}\n}}");
    format!("variable \"x\" {{\n{}\n{rule}\n}}\n", declaration.replace("; ", "\n"))
}

#[test]
fn listed_values_are_tried() {
    check(
        slips!("choices.tf"),
        expect![[r#"
            condition-contradicts-message `contains(["green", "black"], var.tea)`
            The message allows "white", but the rule refuses it
            The rule refuses this input:
              tea = "white"
            Add it to the rule, or take it out of the message.
            fix: `` to `, "white"`

            condition-contradicts-message `var.plan == "lite"`
            The message allows "Lite", but the rule refuses it
            The rule refuses this input:
              plan = "Lite"
            The rule has "lite". Spell it the same way in both.

            condition-contradicts-message `contains([1, 2], room.beds)`
            The message allows 3, but the rule refuses it
            The rule refuses this input:
              rooms = { a = { beds = 3, name = "a" } }
            Add it to the rule, or take it out of the message.
            fix: `` to `, 3`

            condition-contradicts-message `contains(["gas", "oil"], var.fuel)`
            The message allows "gas", but the rule refuses it
            The rule refuses this input:
              fuel = "gas"
            The rule has this very value, so its test is reversed or changes the case.

            condition-contradicts-message `contains(["slow", "fast"], var.pace)`
            The message allows "RED", but the rule refuses it
            The rule refuses this input:
              pace = "RED"
            The rule has none of these values. Was the message copied from another?

            condition-contradicts-message `contains(["oak", "ash"], var.door)`
            The description allows "elm", but the rule refuses it
            The rule refuses this input:
              door = "elm"
            Add it to the rule, or take it out of the description.
            fix: `` to `, "elm"`

            condition-contradicts-message `regex("^[0-9]+[.][0-9]+$", var.version_tag)`
            The rule refuses the message's own example
            The rule refuses this input:
              version_tag = "v1.2"
            Change the pattern to take it, or correct the example.

            condition-contradicts-message `var.block`
            The message allows null, but the rule refuses it
            The rule refuses this input:
              block = null
            Let it pass, or take it out of the message.

        "#]],
    );
}

#[test]
fn stated_limits_are_tried() {
    check(
        slips!("limits.tf"),
        expect![[r#"
            condition-contradicts-message `regex("^[0-9]{1,2}[0-5]?$", var.raffle_ticket)`
            The message says 0 to 255, but the rule refuses 106
            The rule refuses this input:
              raffle_ticket = "106"
            Give the rule and the message the same limit.

            condition-contradicts-message `length(var.initials) < 6`
            The message says at most 6, but the rule refuses a length of 6
            The rule refuses this input:
              initials = "aaaaaa"
            Give the rule and the message the same limit.
            fix: `length(var.initials) < 6` to `length(var.initials) <= 6`

            condition-contradicts-message `var.memory >= 128`
            The message says 512 to 10,240, but the rule accepts 511
            The rule accepts this input:
              memory = 511
            Give the rule and the message the same limit.
            fix: `var.memory >= 128` to `var.memory >= 512`

            condition-contradicts-message `length(var.guests) <= 4`
            The message says at most 5, but the rule refuses a length of 5
            The rule refuses this input:
              guests = ["a", "a1", "a2", "a3", "a4"]
            Give the rule and the message the same limit.
            fix: `length(var.guests) <= 4` to `length(var.guests) <= 5`

            condition-contradicts-message `regex("^[a-z][a-z0-9]{2,10}$", var.nickname)`
            The message says 3 to 10, but the rule accepts a length of 11
            The rule accepts this input:
              nickname = "aaaaaaaaaaa"
            Give the rule and the message the same limit.

            condition-contradicts-message `length(var.passphrase) > 8`
            The message says at least 8, but the rule refuses a length of 8
            The rule refuses this input:
              passphrase = "aaaaaaaa"
            Give the rule and the message the same limit.
            fix: `length(var.passphrase) > 8` to `length(var.passphrase) >= 8`

        "#]],
    );
}

#[test]
fn loose_patterns_show_what_they_let_through() {
    check(
        slips!("patterns.tf"),
        expect![[r#"
            pattern-too-loose `"indoor|outdoor"`
            The pattern also accepts "not indoor"
            The rule accepts this input:
              seating = "not indoor"
            A pattern matches anywhere in the text, unless it starts with ^ and ends with $.
            fix: `"indoor|outdoor"` to `"^(?:indoor|outdoor)$"`

            pattern-too-loose `"^[a-z]?[a-z0-9-]{0,8}[a-z0-9]?$"`
            The pattern also accepts "1aa"
            The rule accepts this input:
              slug = "1aa"
            The class at that end is optional, so the one beside it matches in its place. Remove the ?, or make it cover both, as in [a-z]([a-z-]*[a-z])?.

            pattern-too-loose `"^$|[0-9]+G$"`
            The pattern also accepts "not 1G"
            The rule accepts this input:
              size = "not 1G"
            Each of ^ and $ belongs to one side of the |. Put the choices in a group, as in ^(a|b)$.
            fix: `"^$|[0-9]+G$"` to `"^(?:|[0-9]+G)$"`

            pattern-too-loose `"[0-9]{12}"`
            The pattern also accepts "1111111111111"
            The rule accepts this input:
              account = "1111111111111"
            A pattern matches anywhere in the text, unless it starts with ^ and ends with $.
            fix: `"[0-9]{12}"` to `"^[0-9]{12}$"`

            pattern-too-loose `"^[A-z]+$"`
            The pattern also accepts "_aaa"
            The rule accepts this input:
              word = "_aaa"
            The range A-z takes in the six marks between Z and a. Write A-Za-z.
            fix: `"^[A-z]+$"` to `"^[A-Za-z]+$"`

            pattern-too-loose `"^[dev|prod]+$"`
            The pattern also accepts "|"
            The rule accepts this input:
              stage = "|"
            Square brackets match any one of the characters in them. Put choices in ( ).
            fix: `"^[dev|prod]+$"` to `"^(dev|prod)+$"`

            condition-contradicts-message `regex("^[a-z1-9-]+$", var.cluster)`
            The message allows "0", but the rule refuses it
            The rule refuses this input:
              cluster = "aa0a"
            Make the pattern and the message allow the same characters.

            condition-contradicts-message `regex("^[a-z0-9-]+$", var.label)`
            The rule accepts a value that starts with "-", but the message forbids it
            The rule accepts this input:
              label = "-aaa"
            Make the pattern and the message allow the same characters.

            condition-contradicts-message `regex("ami-", var.image)`
            The rule accepts a value that does not start with "ami-"
            The rule accepts this input:
              image = "not-ami-"
            Test for what the message says, with startswith or an anchored pattern.

        "#]],
    );
}

#[test]
fn values_are_left_out() {
    check(
        slips!("unset.tf"),
        expect![[r#"
            default-refused `regex("^row-[0-9]+$", var.shelf)`
            shelf is optional, but the rule refuses its default, null
            The rule refuses the defaults.
            Let the default pass, or remove it to make the variable required.
            fix: `` to `var.shelf == null ? true : `

            default-refused `contains(["oak", "ash"], var.desk.wood)`
            wood is optional, but the rule refuses its default, "pine"
            The rule refuses this input:
              desk = {}
            Change the default, or let it pass.

            wrong-unset-test `var.booking == null`
            When var.booking is left out it is "", not null
            The rule refuses the defaults.
            The rule takes it as set. Test for "", or change the default.
            fix: `var.booking == null` to `var.booking == ""`

            wrong-unset-test `var.pets != null`
            When var.pets is left out it is [], not null
            The rule accepts this input:
              has_kennel = true
            The rule takes it as set. Test for [], or change the default.
            fix: `var.pets != null` to `try(length(var.pets), 0) != 0`

        "#]],
    );
}

#[test]
fn rules_about_two_values_are_held_to_their_message() {
    check(
        slips!("logic.tf"),
        expect![[r#"
            wrong-variable `var.front_lock`
            The rule is about var.back_lock, but here it tests var.front_lock
            The rule accepts this input:
              back_lock = "a"
              front_lock = "lock-"
            Test var.back_lock instead, or say in the message what var.front_lock has to do with it.
            fix: `var.front_lock` to `var.back_lock`

            wrong-variable `"var.front_lock is too long."`
            The message names front_lock, but the rule tests side_lock
            A caller who gets side_lock wrong is sent to another variable. Name side_lock instead.
            fix: `"var.front_lock is too long."` to `"var.side_lock is too long."`

            implication-as-and `startswith(var.vessel, "yacht")`
            The rule refuses every input for which startswith(var.vessel, "yacht") is false
            The rule refuses this input:
              vessel = "a"
            Both sides of && must hold for every input. Write "if A then B" as A ? B : true.
            fix: `startswith(var.vessel, "yacht") && var.sail != null` to `startswith(var.vessel, "yacht") ? var.sail != null : true`

            implication-as-and `var.alarm.enabled`
            The rule refuses every input for which var.alarm.enabled is false
            The rule refuses this input:
              alarm = { enabled = false }
            Both sides of && must hold for every input. Write "if A then B" as A ? B : true.
            fix: `var.alarm.enabled && var.alarm.phone != null` to `var.alarm.enabled ? var.alarm.phone != null : true`

            condition-contradicts-message `var.heating.enabled || var.heating.boiler != null`
            The rule passes when enabled is true and boiler is not set, which the message forbids
            The rule accepts this input:
              heating = { enabled = true }
            Look for a test that is the wrong way round, and for && in place of ||.

            condition-contradicts-message `var.payment.card != null || var.payment.cash != null`
            The rule accepts card and cash together, which the message forbids
            The rule accepts this input:
              payment = { card = "a", cash = 1 }
            Look for a test that is the wrong way round, and for && in place of ||.

        "#]],
    );
}

#[test]
fn what_a_rule_leaves_out_is_found() {
    check(
        slips!("omissions.tf"),
        expect![[r#"
            condition-contradicts-message `var.lamp.oil == null || var.lamp.gas == null`
            The rule accepts oil and candle together, but the message allows only one
            The rule accepts this input:
              lamp = { candle = {}, oil = {} }
            Count candle too.

            condition-contradicts-message `contains(["air"], var.parcel.post)`
            The message names the case "sea", but the rule leaves it out
            The rule accepts this input:
              parcel = { post = "sea" }
            Add it to the rule, or take it out of the message.
            fix: `` to `, "sea"`

            condition-contradicts-message `var.coat.wool == null || var.coat.silk == null`
            The message lists linen beside wool, but the rule never reads it
            Test linen too, or take it out of the message.

            ineffective-test `var.shelves`
            Only the first element of var.shelves is tested
            Because of this, the rule accepts this input:
              shelves = ["row-", "a"]
            It would refuse the last element in first place. Test each, with alltrue([for …]).

            condition-contradicts-message `var.nickname_of_dog != null`
            The message forbids an empty value, but the rule accepts ""
            The rule accepts this input:
              nickname_of_dog = ""
            Test its length, or take that out of the message.

            condition-contradicts-message `contains(["open", "sesame"], var.password_word)`
            The message forbids "please", but the rule accepts it
            The rule accepts this input:
              password_word = "please"
            Look for a value that the rule lacks, or a test that is the wrong way round.

            default-refused `regex("^[A-Z]+$", var.garage.car.plate)`
            car is optional, but the rule refuses its default, null
            The rule refuses this input:
              garage = {}
            Let the default pass, or make it required.

            wrong-unset-test `regex("^[a-z]+$", var.porch_light)`
            The description provides for a null porch_light, but this rule refuses it
            The rule refuses this input:
              porch_light = null
            Let it pass, as in var.porch_light == null ? true : …

            condition-contradicts-message `var.skis.left == null || var.skis.right != null`
            The rule accepts right by itself, which the message forbids
            The rule accepts this input:
              skis = { right = "a" }
            Test it in both directions, as in (a == null) == (b == null).

            condition-contradicts-message `var.tent.peg_count == null || !var.tent.is_pitched`
            The rule passes when peg_count is set and is_pitched is false, which the message forbids
            The rule accepts this input:
              tent = { is_pitched = false, peg_count = 1 }
            Look for a test that is the wrong way round, and for && in place of ||.

            condition-contradicts-message `var.oven.is_lit || var.oven.degrees > 100`
            The message is about when is_lit is true, but the rule applies when is_lit is false
            The rule refuses this input:
              oven = { degrees = 100, is_lit = false }
            Look for a test that is the wrong way round, and for && in place of ||.

            wrong-variable `var.teapot.lid_count > 0`
            The message names cup_count, but the rule tests lid_count
            Test cup_count instead, or name lid_count in the message.

            wrong-variable `var.ladder.rails`
            The range 3 to 20 is split between two values
            Its lower end is tested on var.ladder.rungs, and its upper end on var.ladder.rails. Test the same value at both.

            condition-contradicts-message `var.pond.fish < var.pond.capacity`
            The message allows these two values to be equal, but the rule refuses that
            Change < to <=, or correct the message.
            fix: `<` to `<=`

            mistyped-choice `contains(["summer", "wintertime"], var.season)`
            The module compares season with "wintertmie", which the rule refuses
            The rule refuses this input:
              season = "wintertmie"
            The rule has "wintertime". Spell it the same way in both.

            mistyped-choice `var.boat.kind != "canoe"`
            kind is never "canoe"
            Another rule refuses that value. It allows "Canoe". Spell it the same way in both.

            mistyped-choice `""`
            coalesce(var.hat, "-") is never ""
            For that very text it gives "-". Change one side.

            ineffective-test `var.postcode != ""`
            var.postcode is examined only when it is empty
            Because of this, the rule accepts this input:
              postcode = "a"
            The test for empty is the wrong way round. Change != to ==.
            fix: `!=` to `==`

            pattern-too-loose `"^[a-z]+$|$"`
            The pattern also accepts "anything"
            The rule accepts this input:
              wish = "anything"
            One side of the | is empty, and every text has a match for that. To allow only the empty text there, write ^$.

        "#]],
    );
}

#[test]
fn two_values_are_held_to_the_order_in_the_message() {
    let count = |op, message| {
        let declaration = "type = object({ low = number, high = number })";
        findings(&variable(declaration, &format!("var.x.low {op} var.x.high"), message)).len()
    };
    for message in [
        "low must not exceed high.",
        "high must be greater than or equal to low.",
        "high must be at least low.",
        "high is smaller than low.",
    ] {
        assert_eq!(["<=", "<", ">="].map(|op| count(op, message)), [0, 1, 1], "{message}");
    }
    assert_eq!(["<=", "<", ">"].map(|op| count(op, "low must be less than high.")), [0, 0, 1]);
}

#[test]
fn a_description_is_held_against_the_rule() {
    let count = |description: &str, condition| {
        let declaration = format!("type = string; description = {description:?}");
        findings(&variable(&declaration, condition, "No.")).len()
    };
    let duration = r#"can(regex("^[0-9]+[hm]$", var.x))"#;
    assert_eq!(count("A duration, e.g. '3h', '1h30m'.", duration), 1);
    assert_eq!(count("It gets a suffix, e.g. '-old'.", duration), 0);
    assert_eq!(count("It can contain letters and hyphens.", r#"can(regex("^[a-z]+$", var.x))"#), 1);
    assert_eq!(count("Must be at most 9 characters.", "length(var.x) <= 5"), 1);
    assert_eq!(count("Must be at most 5 characters.", "length(var.x) <= 9"), 0);
}

#[test]
fn rules_that_mean_what_they_say_stay_quiet() {
    const TEXT: &str = "type = string";
    const OPTIONAL: &str = "type = string; default = null";
    const PAIR: &str = "type = object({ on = bool, key = optional(string), size = number })";
    let cases = [
        (TEXT, r#"contains(["a", "b"], var.x)"#, "Use `a` or `b`. `c` is no longer supported."),
        (TEXT, r#"contains(["a", "b", "c"], var.x)"#, "Must be a or b."),
        (TEXT, r#"contains(["a", "b"], lower(var.x))"#, "Valid values are A or B."),
        (TEXT, r#"contains(["a", "b"], var.x)"#, "Accepted values: {a, b}"),
        (TEXT, r#"contains(["", "a", "b"], var.x)"#, "Must be one of: empty string, a, or b."),
        (TEXT, r#"contains(["a b", "c", "d"], var.x)"#, "Accepted values are a b, c, or d"),
        (TEXT, r#"!contains(["a", "b"], var.x)"#, "Must not be 'a' or 'b'."),
        (TEXT, r#"!contains(["a", "b"], var.x)"#, "'a' and 'b' are reserved."),
        (TEXT, r#"can(regex("http|ftp", var.x))"#, "Must contain http or ftp."),
        (TEXT, r#"!can(regex("admin|root", var.x))"#, "No admin or root."),
        (TEXT, r#"!can(regex("-", var.x))"#, "Use underscores. For example, 'a-b' becomes 'a_b'."),
        (TEXT, r#"can(regex("^[0-9]+(-[0-9]+)?$", var.x))"#, "Must be a range (e.g., 80-90)."),
        (TEXT, r#"can(regex("^[a-z][a-z0-9-]*[a-z0-9]$", var.x))"#, "Must end with a letter."),
        (TEXT, r#"can(regex("^[a-z]+$", trimspace(var.x)))"#, "Only lowercase letters."),
        (TEXT, r#"can(regex("^https?://", var.x))"#, "Must start with 'http://' or 'https://'."),
        (TEXT, r#"contains(["a", "b"], var.x)"#, "Must be a kind (e.g., a, b)."),
        (TEXT, r#"can(regex("^/a/[^/]+$", var.x))"#, "Must be a path, e.g. /a/{name}."),
        (TEXT, "length(var.x) < 12", "Use a maximum of 9 chars for firms, and 11 for people."),
        (TEXT, "length(var.x) <= 5", "Must be less than 5 characters."),
        ("type = number", "var.x == 0 || var.x >= 7 && var.x <= 9", "Must be between 7 and 9."),
        ("type = number", "var.x <= 604800", "Must be at most 7 days."),
        ("type = number", "var.x > 0 && var.x < 1", "Must be between 0 and 1."),
        (OPTIONAL, r#"var.x != null && can(regex("^a", var.x))"#, "No."),
        (OPTIONAL, r#"can(regex("^a", var.x))"#, "A name is required."),
        ("type = list(string); default = []", "var.x != null", "Must be a list, even if empty."),
        ("type = object({ a = number, b = optional(number, 30) })", "var.x.b <= var.x.a", "No."),
        (
            "type = object({ a = optional(string), b = optional(string) })",
            r#"can(regex("^c", coalesce(var.x.a, var.x.b)))"#,
            "No.",
        ),
        (PAIR, "!var.x.on || var.x.key != null", "A key is required when on is true."),
        (PAIR, "var.x.on && var.x.size > 0", "It must be on, and have a size."),
        (PAIR, "var.x.size >= (var.x.on ? 1 : 4)", "The size must be at least 1."),
    ];
    for (declaration, condition, message) in cases {
        assert_eq!(findings(&variable(declaration, condition, message)), [], "{message}");
    }
}

#[test]
fn what_another_validation_refuses_is_not_let_through() {
    let loose = variable("type = number", "var.x <= 9", "Must be between 1 and 9.");
    assert_eq!(findings(&loose).len(), 1);
    let floor = "validation {\ncondition = var.x >= 1\nerror_message = \"No.\"\n}";
    let both = loose.replace("type = number", &format!("type = number\n{floor}"));
    assert_eq!(findings(&both), []);
}

#[test]
fn an_edited_description_is_read_again() {
    let described = |values: &str| {
        let declaration = format!("type = string; description = \"One of {values}.\"");
        findings(&variable(&declaration, r#"contains(["a", "b"], var.x)"#, "No.")).len()
    };
    assert_eq!([described("a, b or c"), described("a or b")], [1, 0]);
}

#[test]
fn odd_messages_and_patterns_are_survived() {
    let messages =
        ["", "'", "é é-é 1–2 “", "between", "must be 1 to", "e.g.", "or or , ,", "must start"];
    let patterns = ["", "^$", "é|ü", "(a*)*", "(|a){1000}", "[^\\\\s\\\\S]", "[é|ü]"];
    for (message, pattern) in itertools::iproduct!(messages, patterns) {
        let condition = format!("can(regex(\"{pattern}\", var.x))");
        for it in findings(&variable("type = string", &condition, message)) {
            assert_eq!(it.code, Code::PatternTooLoose, "{message} {pattern}");
        }
    }
}

#[test]
fn a_choice_named_empty_is_no_offer_of_an_empty_text() {
    let condition = "contains([\"Empty\", \"FromImage\"], var.x)";
    assert_eq!(findings(&variable("type = string", condition, "Must be Empty or FromImage.")), []);
}
