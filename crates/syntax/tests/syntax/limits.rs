use std::thread;

use tfcond_syntax::json::{self, Strings};
use tfcond_syntax::{File, MAX_NESTING, MAX_OPERATORS, SyntaxError, parse};

use crate::errors_of;

/// Parses on as much stack as the threads that analyse have.
fn check(parse: impl FnOnce() -> File + Send) -> Vec<SyntaxError> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(16 << 20);
        builder.spawn_scoped(scope, || errors_of(&parse())).unwrap().join().unwrap()
    })
}

fn check_value((before, after): (&str, &str), count: usize) -> Vec<SyntaxError> {
    check(|| parse(&format!("a = {}x{}\nb = 1\n", before.repeat(count), after.repeat(count))))
}

#[track_caller]
fn assert_names_limit(errors: &[SyntaxError], limit: usize) {
    assert!(
        matches!(errors, [it] if it.is_limit && it.message.contains(&limit.to_string())),
        "{errors:?}"
    );
}

#[test]
fn nesting() {
    let shapes = [
        ("(", ")"),
        ("[", "]"),
        ("f(", ")"),
        ("x[", "]"),
        ("{k=", "}"),
        ("\"${", "}\""),
        ("[for v in x:", "]"),
        ("!", ""),
        ("x?x:", ""),
        ("x?", ":x"),
    ];
    for shape in shapes {
        assert_eq!(check_value(shape, MAX_NESTING), [], "{shape:?}");
        assert_names_limit(&check_value(shape, MAX_NESTING + 1), MAX_NESTING);
        assert_names_limit(&check_value((shape.0, ""), 100_000), MAX_NESTING);
    }
}

#[test]
fn nested_directives_and_blocks() {
    let directives = |n| format!("a = \"{}{}\"", "%{if x}".repeat(n), "%{endif}".repeat(n));
    let blocks = |n| "b {\n".repeat(n) + &"}\n".repeat(n);
    for text in [&directives as &(dyn Fn(usize) -> String + Sync), &blocks] {
        assert_eq!(check(|| parse(&text(MAX_NESTING - 1))), []);
        assert_names_limit(&check(|| parse(&text(100_000))), MAX_NESTING);
    }
}

#[test]
fn nested_json() {
    let schema = Strings::Literal;
    assert_names_limit(&check(|| json::parse(&"[".repeat(100_000), &schema)), MAX_NESTING);
}

#[test]
fn chained_operators() {
    for shape in [("x || ", ""), ("x - ", ""), ("", "[*]")] {
        assert_eq!(check_value(shape, MAX_OPERATORS), [], "{shape:?}");
        assert_names_limit(&check_value(shape, MAX_OPERATORS + 1), MAX_OPERATORS);
    }
    let chain_on_chain = format!("){}", " + x".repeat(100));
    assert_names_limit(&check_value(("(", &chain_on_chain), 11), MAX_OPERATORS);
}

#[test]
fn wide_is_not_deep() {
    assert_eq!(check(|| parse(&format!("a = [{}]", "x + x, ".repeat(5000)))), []);
    let keys: String = (0..20_000).map(|key| format!("k{key} = 1\n")).collect();
    assert_eq!(check(|| parse(&format!("a = {{\n{keys}}}\nb {{\n{keys}}}"))), []);
}

#[test]
fn an_error_deep_in_operators_is_not_backtracked_over() {
    let text = format!("a = {}a & b{}", "(a && b && ".repeat(100), ")".repeat(100));
    assert!(check(|| parse(&text))[0].message.contains("`&&`"));
}

#[test]
fn endless_errors_end_the_file() {
    for lines in
        ["a = \n", "\"\n", "/*\n", "a = <<E\n", "/* a\nb = 1\n", "b {\n  a = [\n", "}\nb {}\n"]
    {
        let errors = check(|| parse(&lines.repeat(1100)));
        assert!(errors.iter().any(|error| error.is_limit), "{lines:?}");
    }
}
