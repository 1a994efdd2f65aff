//! Where errors point, what they say, and what they withhold.

use expect_test::{Expect, expect};
use tfcond_eval::{Error, evaluate, evaluate_constant, type_constraint};

use crate::{World, check_with, parse, run, show};

fn check(table: Expect) {
    check_with(table, |text| run(text).map_or_else(|it| explain(text, &it), |it| show(&it)));
}

fn explain(text: &str, error: &Error) -> String {
    format!("{:?} at `{}`: {}", error.kind, &text[error.range], error.detail)
}

#[test]
fn errors() {
    check(expect![[r#"
        { name = 1 }.nmae ⇒ MissingAttribute at `.nmae`: The object has no attribute "nmae"; the closest is "name".
        tomap({ a = 1, b = 2 })["zz"] ⇒ BadIndex at `["zz"]`: The map has no key "zz"; it has "a", "b".
        [1, 2][2] ⇒ BadIndex at `[2]`: There is no element 2 in the tuple [1, 2], whose last index is 1.
        [{ a = null }][0].a.b ⇒ Null at `.b`: The value is null, so it has no attribute "b".
        tolist([{ a = 1 }]).a ⇒ MissingAttribute at `.a`: The value is the list of object [{ a = 1 }], which has no attributes. To read it from each element, write [*].a.
        1 + "one" ⇒ Other at `"one"`: Each operand of + must be a number, but this is the string "one".
        null > 1 ⇒ Null at `null`: Each operand of > must be a number, but this is null.
        "a${[1]}" ⇒ Other at `[1]`: A value in a template must be a string, but this is the tuple [1].
        true ? 1 : [] ⇒ Other at `1 : []`: The two results need a common type, but are the number 1 and an empty tuple.
        sum([1, "x"]) ⇒ Other at `[1, "x"]`: The "list" argument of sum is invalid: at [1], a number is required, not the string "x".
        length(null) ⇒ Null at `null`: The "value" argument of length is invalid: it must not be null.
        alltrue([true, "yes"]) ⇒ Other at `[true, "yes"]`: The "list" argument of alltrue is invalid: at [1], a bool is required, not the string "yes".
        lenght([]) ⇒ UnknownFunction at `lenght`: There is no function named lenght. Did you mean length?
        length() ⇒ Arity at `length`: This call lacks the "value" argument. The function is length(value: any) -> number.
        try(null.a, [][0]) ⇒ BadIndex at `[0]`: Every argument of try fails. The last one fails with: There is no element 0 in an empty tuple.
        provider::google::f() ⇒ UnknownFunction at `provider::google::f`: Add google to this module's required_providers to call it.
    "#]]);
}

#[test]
fn undeclared_names_cannot_be_caught() {
    check(expect![[r#"
        try(var.missing, 1) ⇒ Other at `var.missing`: No such name.
        true ? 1 : var.missing ⇒ Other at `var.missing`: No such name.
        try(lenght([]), 1) ⇒ 1
    "#]]);
}

#[test]
fn marked_values_are_withheld() {
    check(expect![[r#"
        var.secrets.hunter ⇒ MissingAttribute at `.hunter`: The object has no attribute "hunter".
        { a = 1 }[var.token] ⇒ MissingAttribute at `[var.token]`: The object has no attribute (ephemeral value).
        var.token + 1 ⇒ Other at `var.token`: Each operand of + must be a number, but this is an ephemeral value.
        tonumber(var.token) ⇒ Other at `var.token`: The "value" argument of tonumber is invalid: the details could reveal a sensitive or ephemeral value.
        tolist([var.secrets, 1]) ⇒ Other at `[var.secrets, 1]`: The "value" argument of tolist is invalid: all the elements must have the same type.
        index([1], var.token) ⇒ Other at `index([1], var.token)`: The call to index fails: the details could reveal a sensitive or ephemeral value.
        lookup(var.secrets, "hunter") ⇒ BadIndex at `lookup(var.secrets, "hunter")`: The call to lookup fails: the details could reveal a sensitive or ephemeral value.
        [for k, v in var.secrets : k + 1] ⇒ Other at `k`: No more is shown, because the details could reveal a sensitive or ephemeral value.
        nonsensitive([for k, v in var.secrets : file(k)]) ⇒ [(unknown string)], because file gives no result, and the details could reveal a sensitive or ephemeral value
        var.secrets.hunter2[*].a ⇒ MissingAttribute at `.a`: No more is shown, because the details could reveal a sensitive or ephemeral value.
        { for v in [1, 2] : var.token => v } ⇒ Other at `var.token`: Two elements give the key (ephemeral value). To collect their values in a list, put ... after the value.
        convert(var.secrets, map(number)) ⇒ Other at `var.secrets`: No more is shown, because the details could reveal a sensitive or ephemeral value.
    "#]]);
}

#[test]
fn type_constraints() {
    check_with(
        expect![[r#"
            map ⇒ map(any)
            object({ a = optional(list(string), []), b = tuple([any]) }) ⇒ object({ a = optional(list(string)), b = tuple([any]) })
            list(list) ⇒ Other at `list`: Give one element type, as in list(string).
            "string" ⇒ Other at `"string"`: A type is written without quotes.
            strnig ⇒ Other at `strnig`: There is no type named strnig. Did you mean string?
            object({ "a" = string }) ⇒ Other at `"a"`: An attribute's name is written without quotes.
            object({ a = string, a = number }) ⇒ Other at `a`: The attribute a is declared twice.
            object({ a = optional(number, "x") }) ⇒ Other at `"x"`: The default does not fit the attribute's type: a number is required, not the string "x".
            list(optional(string)) ⇒ Other at `optional(string)`: Only an attribute of an object can be optional, as in object({ size = optional(number, 1) }).
        "#]],
        |text| {
            type_constraint(&parse(text))
                .map_or_else(|it| explain(text, &it), |it| it.ty.to_string())
        },
    );
}

#[test]
fn constants() {
    check_with(
        expect![[r#"
            [for v in [1] : v + 1] ⇒ [2]
            [prod] ⇒ Other at `prod`: Only constant values can be used here. Text needs quotes.
            upper("a") ⇒ Other at `upper("a")`: Only constant values can be used here.
        "#]],
        |text| evaluate_constant(&parse(text)).map_or_else(|it| explain(text, &it), |it| show(&it)),
    );
}

#[test]
fn calls_with_a_wrong_name_or_number_of_arguments() {
    check_with(
        expect![[r#"
            element([1], 0, [2]...) ⇒ Arity at `[2]`: This call has too many arguments: 3, where the most is 2. The function is element(list: any, index: number) -> any.
            lookup(a, b, c, d) ⇒ Arity at `d`: This call has too many arguments: 4, where the most is 3. The function is lookup(map: any, key: string, default?: any) -> any.
            list(a) ⇒ UnknownFunction at `list`: The function list was removed. Write tolist([...]).
            provider::aws::anything(1) ⇒ fine
        "#]],
        |text| {
            evaluate(&parse(text), &World::default())
                .map_or_else(|it| explain(text, &it), |_| "fine".into())
        },
    );
}
