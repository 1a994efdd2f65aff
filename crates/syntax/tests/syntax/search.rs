use itertools::Itertools;
use tfcond_syntax::{TextSize, parse};

/// The blocks, the attribute and the expressions at `$0`.
fn around(fixture: &str) -> Option<String> {
    let (text, offset) = without_caret(fixture);
    let file = parse(&text);
    let nodes = file.nodes_at(&text, offset)?;
    let blocks = nodes.blocks.iter().map(|block| block.kind.text.as_str());
    let attribute = nodes.attribute.map(|attribute| attribute.name.text.as_str());
    let item_text = &text[nodes.item.range];
    let expressions = nodes.expressions().into_iter().map(|expr| &item_text[expr.range]);
    Some(blocks.chain(attribute).chain(expressions).join(" > "))
}

fn is_in_string(fixture: &str) -> bool {
    let (text, offset) = without_caret(fixture);
    parse(&text).nodes_at(&text, offset).is_some_and(|nodes| nodes.is_in_string())
}

fn without_caret(fixture: &str) -> (String, TextSize) {
    let (before, after) = fixture.split_once("$0").unwrap();
    (format!("{before}{after}"), TextSize::of(before))
}

#[test]
fn finds_all_that_encloses_an_offset() {
    let nested = "z = 1\na {\n  b {\n    c = f(1, v$0ar.x)\n  }\n}\n";
    assert_eq!(around(nested).unwrap(), "a > b > c > f(1, var.x) > var.x");
    assert_eq!(around("a {\n  na$0me = 1\n}\n").unwrap(), "a > name");
    assert_eq!(around("a {\n  b = 1\n$0\n}\n").unwrap(), "a");
    assert_eq!(around("a = 1\n$0\nb = 2\n"), None);
}

#[test]
fn an_offset_belongs_to_the_expression_that_follows_it() {
    assert_eq!(around("a = [$01, 2]").unwrap(), "a > [1, 2] > 1");
    assert_eq!(around("a = [1$0, 2]").unwrap(), "a > [1, 2]");
    assert_eq!(around("a = [1, 2]$0").unwrap(), "a > [1, 2]");
}

#[test]
fn what_is_half_typed_goes_on_through_blank_space() {
    assert_eq!(around("a {\n  b = 1 +   $0\n}\n").unwrap(), "a > b");
    assert_eq!(around("a {\n  b = 1   $0\n}\n").unwrap(), "a");
}

#[test]
fn tells_strings_from_comments() {
    assert!(is_in_string("a {\n  b = [\"$0# c\"]\n}\n"));
    assert!(is_in_string("a = <<EOT\n${b}\n$0# c\nEOT\n"));
    assert!(!is_in_string("a = \"b\"$0# c\n"));
    assert!(!is_in_string("a = [\n  \"b\", $0# c\n]\n"));
}
