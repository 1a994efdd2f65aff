use expect_test::{Expect, expect};
use tfcond_syntax::parse;

use crate::errors_of;

/// Each file has exactly one error, whose place is shown as `«…»`.
fn check(files: &[&str], expect: Expect) {
    let mut shown = String::new();
    for text in files {
        let errors = errors_of(&parse(text));
        let [error] = errors.as_slice() else { panic!("{text:?} gave {errors:#?}") };
        assert!(!error.is_limit);
        let mut marked = text.to_string();
        marked.insert(error.range.end().into(), '»');
        marked.insert(error.range.start().into(), '«');
        shown += &format!("{}\n    {}\n", marked.replace(['\n', '\r'], "⏎"), error.message);
    }
    expect.assert_eq(&shown);
}

#[test]
fn line_breaks() {
    check(
        &[
            "a = can(x)\n  && y\n",
            "a = can(x) &&\n  y\n",
            "a = b\n  ? 1\n  : 2\n",
            "a = b ? 1\n  : 2\n",
            "a = { b = [1]\n  == [1] }\n",
            "a = b &&\nc = 1\n",
            "a = b.\nc = 1\n",
            "a =\n",
            "a = b[\n*]\n",
        ],
        expect![[r#"
            a = can(x)⏎  «&&» y⏎
                An expression ends with its line. To let it span lines, put parentheses around all of it.
            a = can(x) «&&»⏎  y⏎
                An expression ends with its line. To let it span lines, put parentheses around all of it.
            a = b⏎  «?» 1⏎  : 2⏎
                An expression ends with its line. To let it span lines, put parentheses around all of it.
            a = b ? «1»⏎  : 2⏎
                An expression ends with its line. To let it span lines, put parentheses around all of it.
            a = { b = [1]⏎  «==» [1] }⏎
                An expression ends with its line. To let it span lines, put parentheses around all of it.
            a = b «&&»⏎c = 1⏎
                Expected a value after this.
            a = b«.»⏎c = 1⏎
                Expected an attribute name after this.
            a «=»⏎
                Expected a value after this.
            a = b[⏎«*»]⏎
                Expected a value here.
        "#]],
    );
}

#[test]
fn expressions() {
    check(
        &[
            "a = b & c",
            "a = 'b'",
            "a = ${b}",
            "a =\u{a0}1",
            "a = 10.0.0.1",
            "a = b.0.1",
            "a = b.*.c.*",
            "a = f(1 2)",
            "a = f(b..., c)",
            "a = f::g",
            "a = [1, (2]",
            "a = [f(1),",
            "a = {b 1}",
            "a = {b = 1 c = 2}",
            "a = {for = 1}",
            "a = [for x inlist : x]",
            "a = [for x in l : x iftrue]",
            "a = [for x in l : x => x]",
            "a = {for x in l : x}",
            "a = 1 /* b",
        ],
        expect![[r#"
            a = b «&» c
                A single `&` is not an operator. Write `&&` for "and".
            a = «'»b'
                A string needs straight double quotes.
            a = «$»{b}
                `$` has no meaning outside a string. Write the expression without `${ }`.
            a =« »1
                This looks like a space, but is another character. Replace it with a space.
            a = «10.0.0.1»
                This is not a number. If it is text, put it in quotes.
            a = b.«0.1»
                This reads as one number. Write each index in brackets: `[0][1]`.
            a = b.*.c.«*»
                One `.*` cannot follow another. Write `[*]`.
            a = f(1 «2»)
                Expected a comma or `)` here.
            a = f(b...«,» c)
                Expected the `)` that must follow `...` here.
            a = f::«g»
                Expected `(` and the function's arguments after this.
            a = [1, (2«]»
                Expected an operator or `)` here.
            a = «[»f(1),
                This `[` has no closing `]`.
            a = {b «1»}
                Expected `=` and a value here.
            a = {b = 1 «c» = 2}
                Expected a comma, a new line or `}` here.
            a = {for «=» 1}
                Expected a name for each element here.
            a = [for x «inlist» : x]
                Expected `in` and a collection here.
            a = [for x in l : x «iftrue»]
                Expected the end of the `for` expression here.
            a = [for x in l : x «=>» x]
                A `for` in `[ ]` has no keys. To build an object, put it in `{ }`.
            a = {for x in l : x«}»
                Expected `=>` and the value for this key here.
            a = 1 «/*» b
                This comment has no closing `*/`.
        "#]],
    );
}

#[test]
fn templates() {
    check(
        &[
            "a = \"b\nc = \"d\"\n",
            r#"a = "\d""#,
            r#"a = "\ud800""#,
            r#"a = "${b""#,
            r#"a = "${aws:username}""#,
            r#"a = "%{ iftrue }""#,
            r#"a = "%{ if b }""#,
            r#"a = "%{ if b }%{ endfor }""#,
            r#"a = "%{ else }""#,
            "a = f(<<EOT\nb\nEOT)\n",
            "a = <<EOT\nb\nEOT",
            "a = <<EOT b\n",
            "a = <<EOT\nb\rc\nEOT\n",
        ],
        expect![[r#"
            a = «"b»⏎c = "d"⏎
                This string has no closing quote on its line. For several lines, use a heredoc.
            a = "«\»d"
                This is not an escape. Write `\\` for a backslash; the others are `\n`, `\r`, `\t`, `\"`, `\u` with 4 hex digits and `\U` with 8.
            a = "«\»ud800"
                This is not an escape. Write `\\` for a backslash; the others are `\n`, `\r`, `\t`, `\"`, `\u` with 4 hex digits and `\U` with 8.
            a = "«${»b"
                This `${` has no closing `}`.
            a = "${aws«:»username}"
                Expected `}` here. If this is meant for another program, write `$${` for `${`.
            a = "%{ «iftrue» }"
                Expected `if`, `else`, `endif`, `for` or `endfor` here.
            a = "«%{ if b }»"
                This has no closing `%{ endif }`.
            a = "%{ if b }«%{ endfor }»"
                This directive does not match the last open `%{ if }` or `%{ for }`.
            a = "«%{ else }»"
                This directive does not match the last open `%{ if }` or `%{ for }`.
            a = f(«<<EOT»⏎b⏎EOT)⏎
                This heredoc never ends. Put its marker alone on a line, with a line break after.
            a = «<<EOT»⏎b⏎EOT
                This heredoc never ends. Put its marker alone on a line, with a line break after.
            a = «<<»EOT b⏎
                A heredoc starts with `<<EOT` or `<<-EOT`. Not even a space may follow on that line.
            a = <<EOT⏎b«⏎»c⏎EOT⏎
                A carriage return needs a line feed after it. Save with LF or CRLF line ends.
        "#]],
    );
}

#[test]
fn structure() {
    check(
        &[
            "a = 1\na = 2\n",
            "b {\n  a = 1\n  a = 2\n}\n",
            "a = 1,\n",
            "a = 1 b = 2\n",
            "\"a\" = 1\n",
            "a: 1\n",
            "b \"c\"\n{\n}\n",
            "b \"${c}\" {\n}\n",
            "b { a = 1, c = 2 }\n",
            "b { c {} }\n",
            "b {} c\n",
            "b {\n",
            "}\n",
        ],
        expect![[r#"
            a = 1⏎«a» = 2⏎
                `a` is already set above. Remove one of them.
            b {⏎  a = 1⏎  «a» = 2⏎}⏎
                `a` is already set above. Remove one of them.
            a = 1«,»⏎
                Attributes are separated by line breaks. Remove this comma.
            a = 1 «b» = 2⏎
                Expected an operator or a new line here.
            «"»a" = 1⏎
                Expected an attribute's name or a block's type here, without quotes.
            a«:» 1⏎
                Expected `=` or `{` here.
            b «"c"»⏎{⏎}⏎
                Expected the block's `{` after this.
            b «"${c}"» {⏎}⏎
                A label is plain text, without `${ }` or `%{ }`.
            b { a = «1», c = 2 }⏎
                A block on one line holds a single attribute and then its `}`. For more, start a new line after `{`.
            b { «c» {} }⏎
                A block on one line holds a single attribute and then its `}`. For more, start a new line after `{`.
            b {} «c»⏎
                Expected a new line here.
            b «{»⏎
                This `{` has no closing `}`.
            «}»⏎
                This `}` has no opening `{`.
        "#]],
    );
}

#[test]
fn messages_never_quote_a_value() {
    for value in ["hunter2 hunter2", "\"hunter2", "\"\\hunter2\"", "<<hunter2\n", "\"%{hunter2}\""]
    {
        let errors = errors_of(&parse(&format!("password = {value}\n")));
        assert!(!errors[0].message.contains("hunter"), "{errors:?}");
    }
}
