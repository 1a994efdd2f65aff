use expect_test::{Expect, expect};
use tfcond_syntax::json::{self, BodyGrammar, Strings};
use tfcond_syntax::{ExprKind, Structure};

use crate::{errors_of, print};

pub(crate) struct Module;

impl BodyGrammar for Module {
    fn block(&self, name: &str) -> Option<(usize, &dyn BodyGrammar)> {
        match name {
            "resource" => Some((2, &Nested)),
            "locals" => Some((0, &Nested)),
            _ => None,
        }
    }

    fn strings(&self, _: &str) -> Strings {
        Strings::Literal
    }
}

struct Nested;

impl BodyGrammar for Nested {
    fn block(&self, name: &str) -> Option<(usize, &dyn BodyGrammar)> {
        (name == "inner").then_some((0, &Nested))
    }

    fn strings(&self, attribute: &str) -> Strings {
        match attribute {
            "type" => Strings::Expression,
            "default" => Strings::Literal,
            _ => Strings::Template,
        }
    }
}

pub(crate) const SAMPLE: &str = r#"{
  "//": "a comment",
  "resource": {"t": {"a": {"//": 1, "inner": [{"x": "é\u00e9${y}"}, {"inner": {}}]}, "b": [{}, {}]}},
  "locals": [{"type": "list(string)", "default": {"${k}": "${v}"}}],
  "locals": {"map": {"//": null, "${k}": [-1.5e400, true, "\ud83d\ude00\ud83d"]}, "inner": null},
  "plain": "${text}"
}"#;

fn check(texts: &[&str], expect: Expect) {
    let mut shown = String::new();
    for text in texts {
        let file = json::parse(text, &Module);
        shown += &(print::file(text, &file) + "\n");
        for error in errors_of(&file) {
            shown += &format!("    «{}» {}\n", text[error.range].escape_debug(), error.message);
        }
    }
    expect.assert_eq(&shown);
}

#[test]
fn the_schema_says_what_is_a_block() {
    check(
        &[SAMPLE, r#"[{"a": 1}, {"resource": [{"t": [{"n": {}}]}]}]"#],
        expect![[r#"
        resource t a {inner {x = template("éé" $y)}; inner {inner {}}}; resource t b {}; resource t b {}; locals {type = list(string); default = {"${k}": "${v}"}}; locals {map = {"//": null, wrapped(k): [-1.5e400, true, "😀�"]}}; plain = "${text}"
        a = 1; resource t n {}
    "#]],
    );
}

#[test]
fn text_that_is_not_json() {
    check(
        &[
            "",
            "1",
            "\u{feff}{}",
            "{a: 1}",
            "{} x",
            "[{} ,]",
            r#"{"a": 01}"#,
            r#"{"a": "\d"}"#,
            r#"{"a"#,
        ],
        expect![[r#"
            …
                «» Expected a JSON value here.
            …
                «1» Expected a JSON object here.
            …
                «\u{feff}» Terraform refuses JSON with a byte order mark. Save it as UTF-8 without one.
            …
                «a» Expected a key in double quotes here.
            …
                «x» Expected the end of the file here.
            …
                «,» JSON allows no comma after the last element.
            …
                «0» Expected a JSON value here.
            …
                «\\» This is not a JSON escape. Write `\\` for a backslash.
            …
                «\"a» This string needs a closing quote before any line break or tab.
        "#]],
    );
}

#[test]
fn json_that_terraform_refuses() {
    check(
        &[
            r#"{"a": 1, "a": 2}"#,
            r#"{"a": {"k": 1, "k": 2}, "b": 3}"#,
            r#"{"resource": {"t": {}}}"#,
            r#"{"locals": 1}"#,
            r#"{"locals": {"a": "\n${b c}", "type": "list(", "d": 1}}"#,
        ],
        expect![[r#"
            a = 1; …
                «\"a\"» `a` is already set above. Remove one of them.
            a = «{"k": 1, "k": 2}»; b = 3
                «\"k\"» This key is already in the object. Remove one of them.
            …
                «{}» Expected a key that labels the `resource` block here.
            locals {…}
                «1» Expected a JSON object here.
            locals {a = «"\n${b c}"»; type = «"list("»; d = 1}
                «c» Expected `}` here.
                «(» This `(` has no closing `)`.
        "#]],
    );
}

#[test]
fn ranges_inside_strings_count_escapes() {
    let text = r#"{"locals": {"a": "\u00e9\n${f(\"k\", var.b)}"}}"#;
    let item = &json::parse(text, &Module).items[0];
    let Some(Structure::Block(block)) = &item.structure else { panic!("{item:?}") };
    let ExprKind::Template(parts) = &block.body.attributes[0].value.kind else {
        panic!("{item:?}")
    };
    let mut arguments = Vec::new();
    parts[1].expr().unwrap().for_each_child(&mut |it| arguments.push(&text[item.range][it.range]));
    assert_eq!(arguments, [r#"\"k\""#, "var.b"]);
}
