use std::{env, fs};

use tfcond_syntax::{Block, ExprKind, File, Structure, TextRange, parse, reparse};

use crate::{SAMPLE, errors_of, print};

#[track_caller]
fn check(text: &str, expected: &str) {
    let file = parse(text);
    assert_eq!(print::file(text, &file).replace(['\n'], "⏎"), expected, "{text}");
    assert_eq!(errors_of(&file).len(), 1, "{text}{:#?}", errors_of(&file));
}

#[test]
fn a_half_written_value_costs_its_attribute() {
    let values =
        ["", "var.", "x &&", "(", "f(1,", "[", "{", "{ k =", "\"x", "\"${", "\"${x.}\"", "<<"];
    for value in values {
        let text = format!("b {{\n  x = 1\n  a = {value}\n  y = 2\n}}\nc {{}}\n");
        check(&text, &format!("b {{x = 1; a = «{value}»; y = 2}}; c {{}}"));
        let text = format!("b {{\n  a = {value}\n}}\nc {{\n  y = 2\n}}\n");
        check(&text, &format!("b {{a = «{value}»}}; c {{y = 2}}"));
        let text = format!("a = {value}\ny = 2\nz = {{\n}}\n");
        check(&text, &format!("a = «{value}»; y = 2; z = {{}}"));
    }
}

#[test]
fn a_broken_value_is_skipped_to_its_last_line() {
    check("b {\n  a = f(x)\n  && y\n  c = 1\n}", "b {a = «f(x)⏎  && y»; c = 1}");
    check("b {\n  a = {\n    k = x.\n  }\n  c = 1\n}", "b {a = «{⏎    k = x.⏎  }»; c = 1}");
    check("b {\n  a = <<E\nk = ${\n}}${\nE\n  c = 1\n}", "b {a = «<<E⏎k = ${⏎}}${⏎E»; c = 1}");
    check("a = {\nk = x.\nl = 1\n}\nc = 1", "a = «{⏎k = x.⏎l = 1⏎}»; c = 1");
    check("b {\na = x.\nc = 1\n}\nd {}", "b {a = «x.»; c = 1}; d {}");
    check("b { a = x. }\nd {}", "b {a = «x. }»; …}; d {}");
}

#[test]
fn skipping_what_may_be_an_attribute_leaves_a_gap() {
    check("b {\n  a = x.\n    c = 1\n}", "b {a = «x.⏎    c = 1»; …}");
}

#[test]
fn a_half_written_name_or_header_leaves_a_gap() {
    for half in ["desc", "inner \"x", "inner \"x\""] {
        check(&format!("b {{\n  {half}\n  y = 2\n}}\nc {{}}"), "b {y = 2; …}; c {}");
        check(&format!("{half}\n  y = 2\n}}\nc {{}}"), "…; c {}");
    }
}

#[test]
fn indentation_tells_which_brace_is_missing() {
    check("b {\n  x = 1\n\nc {\n  y = 2\n}\n", "b {x = 1; …}; c {y = 2}");
    check("b {\n  i {\n    x = 1\n}\nc {}\n", "b {i {x = 1; …}}; c {}");
    check("b {\n  i {\n  y = 2\n  j {}\n}\n", "b {y = 2; i {…}; j {}}");
    check("b {\n  i {\n    x = 1\n", "b {i {x = 1; …}; …}");
    check("b {\n  x = 1 }\nc {}\n", "b {x = «1 }»; …}; c {}");
}

#[test]
fn an_unfinished_heredoc_does_not_end_at_a_later_ones_marker() {
    let text = "b {\n  i {\n    a = <<-E\n  }\n}\nc {\n  x = <<-E\n  E\n}\n";
    check(text, r#"b {i {a = «<<-E»}}; c {x = ""}"#);
    let text = "b {\n  a = <<-E\n}\nc {\n  x = [<<-E\n  E\n  ]\n}\n";
    check(text, r#"b {a = «<<-E»}; c {x = [""]}"#);
}

#[test]
fn indentation_means_nothing_in_a_valid_file() {
    let text = "  b {\ni {\n    x = {\ny = 1\n}\n      }\n}\n";
    assert_eq!(print::file(text, &parse(text)), r#"b {i {x = {"y": 1}}}"#);
}

#[test]
fn retyping_an_attribute_disturbs_nothing_else() {
    assert_eq!(disturbances(SAMPLE).1, [""; 0]);
}

#[test]
fn typing_a_file_from_the_top_never_gives_a_second_error() {
    for (cursor, _) in SAMPLE.char_indices() {
        let errors = errors_of(&parse(&SAMPLE[..cursor]));
        assert!(errors.len() <= 1, "{}\n{errors:#?}", &SAMPLE[..cursor]);
    }
}

#[test]
fn deleting_any_character_never_gives_a_second_error() {
    let lines = SAMPLE.char_indices().filter_map(|(offset, character)| {
        let text = [&SAMPLE[..offset], &SAMPLE[offset + character.len_utf8()..]].concat();
        (errors_of(&parse(&text)).len() > 1).then(|| (SAMPLE[..offset].lines().last(), character))
    });
    assert_eq!(lines.collect::<Vec<_>>(), []);
}

/// The long round: `TFCOND_SYNTAX_CORPUS=DIR cargo test -p tfcond-syntax -- --ignored`.
#[test]
#[ignore = "needs a folder of formatted Terraform files"]
fn retyping_real_files_disturbs_nothing_else() {
    let folder = env::var("TFCOND_SYNTAX_CORPUS").expect("TFCOND_SYNTAX_CORPUS names a folder");
    let (mut keystrokes, mut found) = (0, Vec::new());
    for entry in walkdir::WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|it| it == "tf" || it == "tfvars") {
            let (count, more) = disturbances(&fs::read_to_string(path).unwrap());
            keystrokes += count;
            found.extend(more);
        }
    }
    assert!(
        found.is_empty(),
        "{}\n{} of {keystrokes} keystrokes",
        found.join("\n--\n"),
        found.len()
    );
}

/// Types each attribute into its place again, with no brackets closed by the editor. Returns the
/// number of keystrokes, and what was typed whenever that cost a second error or another attribute.
fn disturbances(text: &str) -> (usize, Vec<String>) {
    let whole = parse(text);
    let all = attributes(&whole);
    let (mut keystrokes, mut found) = (0, Vec::new());
    for (index, attribute) in all.iter().enumerate() {
        let (start, end) = (attribute.range.start().into(), attribute.range.end().into());
        let others: Vec<_> =
            all[..index].iter().chain(&all[index + 1..]).map(|it| &it.path).collect();
        for cursor in (start + 1..end).filter(|&cursor| text.is_char_boundary(cursor)) {
            let typed = [&text[..cursor], &text[end..]].concat();
            let file = reparse(&typed, text, &whole);
            let kept = attributes(&file);
            let kept =
                kept.iter().filter(|it| it.is_valid && it.range.start() != attribute.range.start());
            keystrokes += 1;
            let keeps_others = kept.map(|it| &it.path).eq(others.iter().copied());
            // An unfinished heredoc may end at a later one's marker, which makes a valid file.
            let errors = errors_of(&file);
            if errors.len() > 1 || (errors.len() == 1 && !keeps_others) {
                found.push(format!("{}\n{errors:?}", &text[start..cursor]));
            }
        }
    }
    (keystrokes, found)
}

struct Found {
    path: String,
    range: TextRange,
    is_valid: bool,
}

fn attributes(file: &File) -> Vec<Found> {
    let mut found = Vec::new();
    for item in &file.items {
        match &item.structure {
            Some(Structure::Attribute(it)) => found.push(Found {
                path: it.name.text.to_string(),
                range: item.range,
                is_valid: it.value.kind != ExprKind::Invalid,
            }),
            Some(Structure::Block(block)) => collect(block, "", item.range, &mut found),
            None => {}
        }
    }
    found
}

fn collect(block: &Block, path: &str, item: TextRange, found: &mut Vec<Found>) {
    let path = [path, &block.kind.text, "."].concat();
    found.extend(block.body.attributes.iter().map(|it| Found {
        path: path.clone() + &it.name.text,
        range: it.name.range.cover(it.value.range) + item.start(),
        is_valid: it.value.kind != ExprKind::Invalid,
    }));
    block.body.blocks.iter().for_each(|inner| collect(inner, &path, item, found));
}
