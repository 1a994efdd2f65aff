use std::env;
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use tfcond_syntax::{
    Attribute, Block, Expr, File, MAX_NESTING, Structure, TextRange, TextSize, parse,
    parse_expression, parse_template, reparse,
};

use crate::{SAMPLE, json, print};

const FRAGMENTS: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    " ",
    "  ",
    "{",
    "}",
    "\n}\n",
    "(",
    ")",
    "[",
    "]",
    "\"",
    "${",
    "%{",
    "~}",
    "\\",
    "<<EOT\n",
    "EOT\n",
    "/*",
    "*/",
    "#",
    "=",
    ",",
    ".",
    "...",
    "*",
    "?",
    ":",
    "&&",
    "-",
    "!",
    "for ",
    " in ",
    " if ",
    "=>",
    "::",
    "a",
    "é",
    "0",
    "\nb {\n",
    "\nlast = 1\n",
    "\u{feff}",
    "$",
];

/// `TFCOND_SYNTAX_ROUNDS` makes the random tests longer.
fn seeds() -> impl Iterator<Item = Rng> {
    let rounds = env::var("TFCOND_SYNTAX_ROUNDS").map_or(200, |it| it.parse().unwrap());
    (0..rounds).map(Rng::with_seed)
}

fn edited(text: &str, rng: &mut Rng) -> String {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.floor_char_boundary(start + rng.choice([0, 0, 1, 1, 5, 40]).unwrap());
    let inserted = if rng.bool() { rng.choice(FRAGMENTS).unwrap() } else { "" };
    [&text[..start], inserted, &text[end..]].concat()
}

/// Most of its collections hold only literals, so an edit beside them has them copied.
const DATA: &str = r#"services = [
  { name = "é", ports = [80, 443], tags = { a = null, "b": true } }, [], {},
  { note = <<-EOT
    text
    EOT
  },
  [[1], -2, "${[3][0]}", f({ x = [4] }), [for v in [5] : { v = [6] }]],
]
locals {
  a = { b = [1, /* ] */ 2], c = { d = "}" } }
  e = "%{ for v in [7] }${{ f = [8] }.f[0]}%{ endfor }"
}
"#;

#[test]
fn reparsing_equals_parsing() {
    for (sample, mut rng) in [SAMPLE, DATA].into_iter().cartesian_product(seeds().collect_vec()) {
        let mut history = vec![sample.to_owned()];
        for _ in 0..4 {
            history.push(edited(history.last().unwrap(), &mut rng));
        }
        let mut file = parse(sample);
        for (before, after) in history.iter().chain(history.iter().rev()).tuple_windows() {
            file = reparse(after, before, &file);
            assert!(file == parse(after), "{before}\n-- became --\n{after}");
            check_ranges(after, &file);
        }
    }
}

#[test]
fn an_untouched_collection_can_come_to_be_too_deep() {
    let deepest = "[".repeat(MAX_NESTING - 1) + &"]".repeat(MAX_NESTING - 1);
    let (before, after) = (format!("a = [{deepest}]"), format!("a = [[{deepest}]"));
    let file = reparse(&after, &before, &parse(&before));
    assert!(file.items[0].errors[0].is_limit && file == parse(&after));
}

#[test]
fn reparsing_shares_untouched_items() {
    let before = "a {}\nbroken {\n  x = (\n}\nb {\n  x = 1\n}\nc {}\n";
    let old = parse(before);
    for (after, expected) in [
        (before.replace('1', "12"), [true, true, false, true]),
        (before.replace("\n}\nc {}", "\nc {}"), [true, true, false, true]),
        (before.replace("a {}\n", "a {}\n\n# note\n"), [true; 4]),
    ] {
        let new = reparse(&after, before, &old);
        let shared = old.items.iter().zip(&new.items).map(|(old, new)| {
            matches!((&old.structure, &new.structure),
                (Some(Structure::Block(old)), Some(Structure::Block(new))) if Arc::ptr_eq(old, new))
        });
        assert_eq!(shared.collect_vec(), expected, "{after}");
    }
}

#[test]
fn any_text_gives_a_tree_with_sound_ranges() {
    for mut rng in seeds() {
        for length in 0..20 {
            let soup = (0..length).map(|_| rng.choice(FRAGMENTS).unwrap()).join("");
            let bytes = (0..length).map(|_| rng.u8(..)).collect_vec();
            for text in [&format!("a = {soup}"), &soup, &*String::from_utf8_lossy(&bytes)] {
                check_ranges(text, &parse(text));
                for result in [parse_expression(text), parse_template(text)] {
                    match result {
                        Ok(expr) => check_expr(text, whole(text), &expr),
                        Err(error) => check_range(text, whole(text), error.range),
                    }
                }
            }
            let text = edited(json::SAMPLE, &mut rng);
            check_ranges(&text, &tfcond_syntax::json::parse(&text, &json::Module));
        }
    }
}

/// Also shows that hcl-edit takes every skeleton that the scanner lets through.
#[test]
fn each_range_holds_its_expression() {
    fn check(text: &str, expr: &Expr) {
        let again = parse_expression(&text[expr.range]).unwrap();
        assert_eq!(print::expr(&again), print::expr(expr), "{text}");
        expr.for_each_child(&mut |child| check(text, child));
    }
    for mut rng in seeds() {
        let text = expression(&mut rng, 4);
        let expr = parse_expression(&text).unwrap_or_else(|error| panic!("{text}: {error:?}"));
        assert_eq!(expr.range, whole(&text));
        check(&text, &expr);
    }
}

fn expression(rng: &mut Rng, depth: usize) -> String {
    #[rustfmt::skip]
    const FORMS: &[&str] = &[
        "(@)", "f(@, @,)", "f(@ ...)", "p::f()", "[@, @]", "{(@) = (@)}", "\"a${@}\"", "-@", "! @",
        "@ - @", "@ * @", "@ / @", "@ < @", "@ != @", "@ && @", "@ ? @ : @", "@ .a", "@ .0",
        "@[@]", "@[*]", "@[0].*", "[for v in @ : @ if @]", "{for k, v in @ : @ => @ ... if @}",
    ];
    if depth == 0 {
        return rng.choice(["a", "1", "null", "\"é\""]).unwrap().to_string();
    }
    let mut parts = rng.choice(FORMS).unwrap().split('@');
    let first = parts.next().unwrap().to_owned();
    let text = parts.fold(first, |text, part| text + &expression(rng, depth - 1) + part);
    text.trim_end().to_owned()
}

/// Long chains reach hcl-edit in parts, which must not change how they group.
#[test]
fn long_chains_keep_precedence() {
    const LEVELS: [&[&str]; 6] =
        [&["||"], &["&&"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

    fn grouped(tokens: &[&str]) -> String {
        let loosest =
            LEVELS.iter().find_map(|level| tokens.iter().rposition(|it| level.contains(it)));
        loosest.map_or(tokens[0].to_owned(), |index| {
            let (left, right) = (grouped(&tokens[..index]), grouped(&tokens[index + 1..]));
            format!("({left} {} {right})", tokens[index])
        })
    }
    for mut rng in seeds().take(50) {
        let levels = rng.usize(..6)..6;
        let mut tokens = vec!["a"];
        for _ in 0..rng.usize(..200) {
            let level = LEVELS[rng.usize(levels.clone())];
            tokens.extend([rng.choice(level).unwrap(), rng.choice(["b", "c.d", "f(1)"]).unwrap()]);
        }
        assert_eq!(print::expr(&parse_expression(&tokens.join(" ")).unwrap()), grouped(&tokens));
    }
}

fn whole(text: &str) -> TextRange {
    TextRange::up_to(TextSize::of(text))
}

fn check_ranges(text: &str, file: &File) {
    assert!(file.items.is_sorted_by(|a, b| a.range.end() <= b.range.start()), "{text}");
    for item in &file.items {
        check_range(text, whole(text), item.range);
        let text = &text[item.range];
        item.errors.iter().for_each(|error| check_range(text, whole(text), error.range));
        match &item.structure {
            Some(Structure::Attribute(it)) => check_attribute(text, whole(text), it),
            Some(Structure::Block(it)) => check_block(text, whole(text), it),
            None => assert!(!item.errors.is_empty(), "{text}"),
        }
    }
}

fn check_block(text: &str, outer: TextRange, block: &Block) {
    check_range(text, outer, block.range);
    check_range(text, block.range, block.header());
    block.body.attributes.iter().for_each(|it| check_attribute(text, block.range, it));
    block.body.blocks.iter().for_each(|it| check_block(text, block.range, it));
}

fn check_attribute(text: &str, outer: TextRange, attribute: &Attribute) {
    check_range(text, outer, attribute.name.range);
    check_expr(text, outer, &attribute.value);
}

fn check_expr(text: &str, outer: TextRange, expr: &Expr) {
    check_range(text, outer, expr.range);
    expr.for_each_child(&mut |child| check_expr(text, expr.range, child));
}

fn check_range(text: &str, outer: TextRange, range: TextRange) {
    let is_text = text.get(range.start().into()..range.end().into()).is_some();
    assert!(is_text && outer.contains_range(range), "{range:?} in {outer:?} of {text:?}");
}
