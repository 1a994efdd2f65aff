//! Compares what the parser accepts, and how it reads templates, with Terraform.
//!
//! `TFCOND_SYNTAX_CORPUS` names a folder of real files to use instead of the bundled sample, and
//! `TFCOND_SYNTAX_ROUNDS` says how many texts each test generates.

use std::path::PathBuf;
use std::{env, fs};

use fastrand::Rng;
use itertools::Itertools;
use serde_json::Value;
use tfcond_syntax::json::{self, Strings};
use tfcond_syntax::{Expr, ExprKind, File, TemplatePart};

use crate::oracle::terraform;

const SAMPLE: &str = include_str!("../../crates/syntax/tests/syntax/sample.tf");

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "", "", "", "\n", "\n", "\n", "\r\n", "\r", " ", "\t", "{", "}", "(", ")", "[", "]", "\"", "${", "%{",
    "$", "%", "~", "\\", "\\u00e9", "<<EOT\n", "EOT", "/*", "*/", "/**/", "/*\n*/", "#", "# c\n", "=",
    ",", ".", "...", ".*", "[*]", ".0", "*", "?", ":", "&&", "-", "!", "<", "for ", " in ", " if ", "=>",
    "::", "a", "é", "0", "e5", "1.", "\u{a0}", "\u{feff}", "\0", ";", "null",
];

#[rustfmt::skip]
const TEMPLATE_FRAGMENTS: &[&str] = &[
    "\n", "\n", "\n  ", "\n    ", "\n\t", "\r\n", "\r", " ", "  ", "\u{2003}", "a", "é", "EOT", "$", "%", "{",
    "}", "~", "$${", "%%{", "\\n", "\\\\", "\\\"", "${\"x\"}", "${~\" x \"~}", "${\"x\"~}", "${~\n\"x\"}",
    "$ ", "%\t", "$é", "$\u{2003}",
];

#[test]
fn real_files_are_accepted_or_refused_alike() {
    compare_acceptance(&corpus());
}

#[test]
fn mutations_are_accepted_or_refused_alike() {
    let corpus = corpus();
    let snippets = corpus.iter().flat_map(|text| {
        let items = tfcond_syntax::parse(text).items.into_iter();
        items.map(|item| format!("{}\n", &text[item.range])).filter(|it| it.len() < 2000)
    });
    let snippets = snippets.collect_vec();
    let texts = seeds().map(|mut rng| mutated(rng.choice(&snippets).unwrap(), &mut rng));
    compare_acceptance(&texts.collect_vec());
}

#[test]
fn templates_are_accepted_or_refused_alike() {
    let texts = seeds().map(|mut rng| format!("a = {}", string(&mut rng)));
    compare_acceptance(&texts.collect_vec());
}

#[test]
fn templates_yield_the_same_text() {
    let directory = tempfile::tempdir().unwrap();
    let (mut sources, mut ours) = (Vec::new(), Vec::new());
    for (index, mut rng) in seeds().enumerate() {
        let (string, template) = (string(&mut rng), template(&mut rng, 0));
        if let Some(text) = tfcond_syntax::parse_expression(&string).ok().as_ref().and_then(render)
        {
            sources.push(string.clone());
            ours.push((string, text));
        }
        if let Some(text) = tfcond_syntax::parse_template(&template).ok().as_ref().and_then(render)
        {
            fs::write(directory.path().join(index.to_string()), &template).unwrap();
            sources.push(format!("templatefile(\"{index}\", {{}})"));
            ours.push((template, text));
        }
    }
    let configuration = format!("output \"all\" {{\nvalue = [{}]\n}}\n", sources.join(","));
    fs::write(directory.path().join("main.tf"), configuration).unwrap();
    let run = terraform(directory.path(), &["apply", "-auto-approve", "-no-color"]);
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    let output = terraform(directory.path(), &["output", "-json", "all"]);
    let theirs: Vec<String> = serde_json::from_slice(&output.stdout).unwrap();
    let differences = (ours.iter().zip_eq(&theirs))
        .filter(|((_, ours), theirs)| ours != *theirs)
        .map(|((source, ours), theirs)| format!("{source:?}\n  ours {ours:?}\n  not  {theirs:?}"));
    assert_none(differences.collect(), theirs.len());
}

#[test]
fn json_is_accepted_or_refused_alike() {
    const VALUE: &str = r#"[{"key": "é\n\u00e9\ud83d\ude00"}, -10.5e+3, 0, true, null, [], {}]"#;
    let schema = Strings::Literal;
    let texts = seeds().enumerate().map(|(index, mut rng)| {
        format!(r#"{{"locals": {{"v{index}": [{}]}}}}"#, mutated(VALUE, &mut rng))
    });
    let texts = texts.collect_vec();
    let directory = folder_of(&texts, "tf.json");
    let report = terraform(directory.path(), &["validate", "-json"]).stdout;
    let report: Value = serde_json::from_slice(&report).unwrap();
    let refused = report["diagnostics"].as_array().unwrap().iter();
    let refused = refused.filter_map(|it| index_of(it["range"]["filename"].as_str()?));
    compare(&texts, refused, |text| json::parse(text, &schema));
}

fn compare_acceptance(texts: &[String]) {
    let directory = folder_of(texts, "tf");
    let run = terraform(directory.path(), &["fmt", "-write=false", "-no-color"]);
    let log = String::from_utf8_lossy(&run.stderr);
    let refused = log.lines().filter_map(|line| index_of(line.strip_prefix("  on ")?));
    compare(texts, refused, tfcond_syntax::parse);
}

fn compare(texts: &[String], refused: impl Iterator<Item = usize>, parse: impl Fn(&str) -> File) {
    let mut is_accepted = vec![true; texts.len()];
    refused.for_each(|index| is_accepted[index] = false);
    let differences = texts.iter().zip(is_accepted).filter_map(|(text, is_accepted)| {
        let error = parse(text).items.into_iter().flat_map(|item| item.errors).next();
        (error.is_none() != is_accepted).then(|| format!("{text:?}\n  our error: {error:?}"))
    });
    assert_none(differences.collect(), texts.len());
}

fn assert_none(differences: Vec<String>, total: usize) {
    assert!(total > 0);
    let shortest = differences.iter().sorted_by_key(|it| it.len()).take(20).join("\n");
    assert!(differences.is_empty(), "{} of {total} differ:\n{shortest}", differences.len());
}

fn folder_of(texts: &[String], extension: &str) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (index, text) in texts.iter().enumerate() {
        fs::write(directory.path().join(format!("{index}.{extension}")), text).unwrap();
    }
    directory
}

fn index_of(file_name: &str) -> Option<usize> {
    file_name.split_once(".tf")?.0.parse().ok()
}

fn corpus() -> Vec<String> {
    let Some(folder) = env::var_os("TFCOND_SYNTAX_CORPUS") else { return vec![SAMPLE.to_owned()] };
    let is_native = |path: &PathBuf| {
        let name = path.to_string_lossy();
        path.is_file() && [".tf", ".tfvars", ".tftest.hcl"].iter().any(|it| name.ends_with(it))
    };
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path()).filter(is_native);
    paths.map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn seeds() -> impl Iterator<Item = Rng> {
    let rounds = env::var("TFCOND_SYNTAX_ROUNDS").map_or(1000, |it| it.parse().unwrap());
    (0..rounds).map(Rng::with_seed)
}

fn mutated(text: &str, rng: &mut Rng) -> String {
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..=2) {
        // An edit inside a word or an indent seldom matters.
        let places = text.match_indices(|it: char| !it.is_alphabetic() && it != ' ');
        let places = places.map(|(offset, _)| offset).collect_vec();
        let start = text.ceil_char_boundary(rng.choice(places).unwrap_or(0) + rng.usize(..2));
        let end = text.ceil_char_boundary(start + rng.choice([0, 0, 0, 1, 1, 3]).unwrap());
        text.replace_range(start..end, rng.choice(FRAGMENTS).unwrap());
    }
    text
}

fn string(rng: &mut Rng) -> String {
    let template = template(rng, 0);
    match rng.u8(..4) {
        0 => format!("\"{}\"\n", template.replace('\n', "\\n").replace('\r', "")),
        1 => format!("<<EOT\n{template}\nEOT\n"),
        _ => format!("<<-EOT\n  {template}\n  EOT\n"),
    }
}

fn template(rng: &mut Rng, depth: usize) -> String {
    let directive = |rng: &mut Rng, words: &str| {
        let [before, after] = [(); 2].map(|()| rng.choice(["", "~"]).unwrap());
        format!("%{{{before} {words} {after}}}")
    };
    let mut text = String::new();
    for _ in 0..rng.usize(..8) {
        let keywords: &[&str] = match rng.u8(..30) {
            0 if depth < 2 => &["if true", "endif"],
            1 if depth < 2 => &["if false", "else", "endif"],
            2 if depth < 2 => &["for v in [1, 2]", "endfor"],
            _ => &[],
        };
        for keyword in keywords {
            text += &directive(rng, keyword);
            text += &template(rng, depth + 1);
        }
        text += rng.choice(TEMPLATE_FRAGMENTS).unwrap();
    }
    text
}

/// Evaluates just what [`template`] means to generate, not what its fragments form by chance.
fn render(expr: &Expr) -> Option<String> {
    let render_part = |part: &TemplatePart| match part {
        TemplatePart::Text(text) => Some(text.to_string()),
        _ => render(part.expr()?),
    };
    match &expr.kind {
        ExprKind::String(text) => Some(text.to_string()),
        ExprKind::Wrapped(inner) => render(inner),
        ExprKind::Template(parts) => parts.iter().map(render_part).collect(),
        ExprKind::Conditional { condition, then, otherwise } => {
            let (then, otherwise) = (render(then)?, render(otherwise)?);
            Some(if condition.kind == ExprKind::Bool(true) { then } else { otherwise })
        }
        ExprKind::For(it) => Some(render(&it.value)?.repeat(2)),
        _ => None,
    }
}
