use tfcond_syntax::{is_identifier, parse, parse_expression, parse_template};

use crate::{errors_of, print};

/// Each source is read as an attribute's value, where line breaks count.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        let text = format!("a = {source}\n");
        let file = parse(&text);
        assert_eq!(errors_of(&file), [], "{source}");
        assert_eq!(print::file(&text, &file), format!("a = {expected}"), "{source}");
    }
}

#[test]
fn operators() {
    check(&[
        ("10 - 3 - 2", "((10 - 3) - 2)"),
        ("a || b && c == d < e + f * g", "(a || (b && (c == (d < (e + (f * g))))))"),
        ("!true == false", "(Not(true) == false)"),
        ("-a.b * - -3", "(Negate(a.b) * Negate(Negate(3)))"),
        ("a-b - 1 -c", "((a-b - 1) - c)"),
        ("a ? b ? 1 : 2 : c ? 3 : 4", "(a ? (b ? 1 : 2) : (c ? 3 : 4))"),
    ]);
}

#[test]
fn numbers_keep_their_digits() {
    check(&[
        ("18446744073709551617", "18446744073709551617"),
        ("[0.10000000000000000001, 1e400, 1E-400]", "[0.10000000000000000001, 1e400, 1E-400]"),
        ("-0", "Negate(0)"),
        ("1.e3", "1.e3"),
        ("f(1...)", "f(1...)"),
    ]);
}

#[test]
fn traversals_and_calls() {
    check(&[
        ("a.0.b[c].null", "a[0].b[c].null"),
        ("[1, 2].01", "[1, 2][01]"),
        ("l[*].a[0][*].b", "l*<.a[0]*<.b>>"),
        ("l.*.a.0[1].b", "l*<.a[0]>[1].b"),
        ("(a.b).c", "wrapped(a.b).c"),
        ("provider :: assert::null(x,)", "provider::assert::null(x)"),
        ("null()", "null()"),
    ]);
}

#[test]
fn objects() {
    check(&[
        (
            "{null = 1, true : 2, a = 3, (a) = 4}",
            r#"{"null": 1, "true": 2, "a": 3, wrapped(a): 4}"#,
        ),
        ("{a = 1, a = 2}", r#"{"a": 1, "a": 2}"#),
        ("{a = max(1)\n-1 = 2}", r#"{"a": max(1), Negate(1): 2}"#),
        ("{format = 1, for = 2}", r#"{"format": 1, "for": 2}"#),
        ("{\na = 1 # note\n\nb = 2,\n}", r#"{"a": 1, "b": 2}"#),
    ]);
}

#[test]
fn line_breaks_inside_brackets() {
    check(&[
        ("{for x in [1] : \"k\" => x\n== 1}", r#"for(x in [1] : "k" => (x == 1))"#),
        ("{\nfor k, v in m : k => v...\nif v}", "for(k, v in m : k => v... if v)"),
        ("[for x in true\n? [1] : [2] : x]", "for(x in (true ? [1] : [2]) : x)"),
        ("[for\r\n x in [1] : x]", "for(x in [1] : x)"),
        ("[!\ntrue, -\n1, a.\nb]", "[Not(true), Negate(1), a.b]"),
        ("\"%{ if true\n&& true }a%{ endif }\"", r#"template(%((true && true) ? "a" : ""))"#),
        ("1 /* two\nlines */ + 2 # lone \r in a comment", "(1 + 2)"),
    ]);
}

#[test]
fn strings() {
    check(&[
        (r#""""#, r#""""#),
        (r#""\n\t\"\\\u00e9\U0001F600""#, r#""\n\t\"\\é😀""#),
        (r#""$${a} %%{b} $$ $$${c} 5%""#, r#""${a} %{b} $$ $${c} 5%""#),
        (r#""${1}""#, "wrapped(1)"),
        (r#""${a}/*${b}#""#, r##"template($a "/*" $b "#")"##),
        (r#""a \n ${~ b ~} c""#, r#"template("a" $b "c")"#),
        (r#"" ${~ b}""#, "template($b)"),
        (r#""%{if a}1\n%{else}${b}%{endif}""#, r#"template(%(a ? "1\n" : template($b)))"#),
        (r#""%{for k, v in m}${v}%{endfor}""#, "template(%for(k, v in m : template($v)))"),
    ]);
}

#[test]
fn heredocs() {
    check(&[
        ("<<EOT\nEOT", r#""""#),
        ("<<EOT\na\\n\"\nEOT b\n  EOT ", r#""a\\n\"\nEOT b\n""#),
        ("<<EOT\n${a}\nEOT", r#"template($a "\n")"#),
        ("<<-EOT\n    a\n  \n    c\n  EOT", r#""a\n  \nc\n""#),
        ("<<-EOT\r\n  a\r\n  b\r\n  EOT\r", r#""a\r\nb\r\n""#),
        ("<<-EOT\n  a\n${b}\nEOT", r#"template("  a\n" $b "\n")"#),
        ("<<-EOT\n  %{ if b }\n  a\n  %{ endif }\n  EOT", r#"template(%(b ? "\na\n" : "") "\n")"#),
        ("<<EOT\n${a ~}\n  b\nEOT", r#"template($a "  b\n")"#),
        ("<<EOT\n5%\r\n${~ a}\nEOT", r#"template("5%\r" $a "\n")"#),
        ("[<<A\n${<<B\nA\nB\n}\nA\n]", r#"[template($"A\n" "\n")]"#),
    ]);
}

#[test]
fn files_as_people_save_them() {
    let text = "\u{feff}é-1 b \"c d\" {\r\n\tx = 1\r\n\ty { z = 2 }\r\n}";
    let file = parse(text);
    assert_eq!(print::file(text, &file), "é-1 b c d {x = 1; y {z = 2}}");
    assert_eq!(&text[file.items[0].range], &text[3..]);
}

#[test]
fn lone_expressions_span_lines() {
    assert_eq!(print::expr(&parse_expression("\n1 +\n2\n").unwrap()), "(1 + 2)");
    assert!(["", "1 2", "(", "a."].iter().all(|text| parse_expression(text).is_err()));
}

#[test]
fn template_files_have_no_quotes_or_escapes() {
    let printed = |text| print::expr(&parse_template(text).unwrap());
    assert_eq!(printed("\"a\\n\n${b}$"), r#"template("\"a\\n\n" $b "$")"#);
    assert_eq!(printed("\u{feff}${b}"), "wrapped(b)");
    assert_eq!(printed("${a}\r${b}$${"), r#"template($a "\r${b}${")"#);
    assert_eq!(printed(""), r#""""#);
}

#[test]
fn identifiers() {
    assert!(["a", "_", "a-1", "é", "null"].into_iter().all(is_identifier));
    assert!(!["", "1a", "-a", "a.b", "a b"].into_iter().any(is_identifier));
}
