//! The probe's witnesses are real, and it misses few crashes.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs};

use fastrand::Rng;
use itertools::Itertools;
use serde_json::Value as Json;
use tempfile::TempDir;
use tfcond_eval::evaluate_constant;
use tfcond_model::{Evaluation, Input, InputSource, Layer, Root, Rule, Status};

use crate::corpus::{Corpus, check, own_modules, setting};
use crate::excerpt::Excerpt;
use crate::inputs::{Generator, Inputs};
use crate::oracle::{Answer, BATCH_SIZE, Batch, Try};
use crate::program;

#[test]
fn every_witness_crashes_its_rule() {
    let answers = answers("condition-can-crash", "terraform");
    assert_all(&answers, "witnesses crash", |answer| *answer == Answer::Error);
}

#[test]
fn a_witness_against_a_guard_crashes_only_an_older_release() {
    let old = env::var("TFCOND_OLD_TERRAFORM").unwrap_or_else(|_| "terraform-1.11".to_owned());
    let answers_of = |program| answers("requires-newer-version", program);
    assert_all(&answers_of(&old), "crash the older release", |answer| *answer == Answer::Error);
    assert_all(&answers_of("terraform"), "work now", |answer| *answer > Answer::Error);
}

#[test]
fn a_witness_against_a_wrapper_passes_its_rule_and_fails_the_call() {
    let case = own_modules().join("../../cases/wrapper-wider-than-child");
    let dir = TempDir::with_prefix("tfcond-").unwrap();
    fs::create_dir(dir.path().join("paint")).unwrap();
    for file in ["main.tf", "paint/main.tf"] {
        fs::copy(case.join(file), dir.path().join(file)).unwrap();
    }
    let diagnostic = check(dir.path(), &[])["diagnostics"][0].take();
    assert_eq!(diagnostic["code"], "child-refuses-value");
    fs::write(dir.path().join("terraform.tfvars.json"), diagnostic["witness"].to_string()).unwrap();
    program::run("terraform", dir.path(), &["get"]);
    let plan = program::run("terraform", dir.path(), &["plan", "-no-color", "-input=false"]);
    let errors = String::from_utf8_lossy(&plan.stderr);
    assert!(
        errors.contains("The finish is matt or gloss.") && !errors.contains("or satin"),
        "{errors}"
    );
}

#[test]
fn rules_that_random_inputs_crash_are_flagged() {
    let corpus = Corpus::load();
    let diagnostics = diagnostics(&corpus);
    let mut rng = Rng::with_seed(setting("TFCOND_SEED", 1) as u64);
    let (mut crashed, mut missed) = (0, Vec::new());
    for (root, rule) in rules(&corpus) {
        let Some(excerpt) = Excerpt::new(&root.module, rule, true) else { continue };
        let mut tries = (0..200).map(|_| Generator::inputs(&mut rng, &excerpt, false));
        let Some(inputs) = tries.find(|it| crashes(&corpus, root, &excerpt, it)) else { continue };
        crashed += 1;
        let codes = ["condition-can-crash", "impossible-path", "condition-error"];
        if !within(&diagnostics, rule).any(|it| codes.iter().any(|code| it["code"] == *code)) {
            missed.push(format!("{}: {}", place(rule), Json::from(inputs)));
        }
    }
    let flagged = crashed - missed.len();
    eprintln!("{flagged} of {crashed} are flagged\n{}", missed.join("\n"));
    assert!(crashed > 0 && flagged * 100 >= crashed * 95);
}

/// What `program` makes of each witness of `code`, with the place of its rule.
fn answers(code: &str, program: &str) -> Vec<(String, Answer)> {
    let corpus = Corpus::load();
    let diagnostics = diagnostics(&corpus);
    let mut witnesses = Vec::new();
    for (root, rule) in rules(&corpus) {
        let found = within(&diagnostics, rule).filter(|it| it["code"] == code);
        for witness in found.filter_map(|it| it["witness"].as_object()) {
            witnesses.push((Excerpt::new(&root.module, rule, true).unwrap(), witness));
        }
    }
    let tries = witnesses.iter().map(|(excerpt, it)| Try { excerpt, inputs: Inputs::clone(it) });
    let tries = tries.collect_vec();
    let answers = tries.chunks(BATCH_SIZE).flat_map(|tries| Batch::new(tries).answers(program));
    tries.iter().map(|it| place(it.excerpt.rule)).zip(answers).collect()
}

fn assert_all(answers: &[(String, Answer)], claim: &str, holds: fn(&Answer) -> bool) {
    let wrong = answers.iter().filter(|(_, answer)| !holds(answer)).collect_vec();
    eprintln!("{} of {} {claim}", answers.len() - wrong.len(), answers.len());
    assert!(!answers.is_empty() && wrong.is_empty(), "{wrong:#?}");
}

fn crashes(corpus: &Corpus, root: &Root, excerpt: &Excerpt, inputs: &Inputs) -> bool {
    let mut scenario = root.scenarios[0].clone();
    for (name, json) in inputs {
        // JSON is a valid expression, apart from what would start a template.
        let text = json.to_string().replace("${", "$${").replace("%{", "%%{");
        let value = evaluate_constant(&tfcond_syntax::parse_expression(&text).unwrap()).unwrap();
        let input = (name.into(), Input { value, source: InputSource::Flag });
        scenario.layers.push(Layer::new(None, [input].into_iter().collect()).into());
    }
    let reader = corpus.snapshot.reader();
    let evaluation = Evaluation::new(&reader, root, &scenario);
    let has = |rule, status| {
        evaluation.root_instance().verdicts(rule).any(|it| it.outcome.status() == status)
    };
    has(excerpt.rule, Status::Error)
        && excerpt.earlier_rules.iter().all(|earlier| has(earlier, Status::Pass))
}

fn rules(corpus: &Corpus) -> impl Iterator<Item = (&Root, &Rule)> {
    corpus.roots.iter().flat_map(|root| root.module.rules.iter().map(move |rule| (root, rule)))
}

fn diagnostics(corpus: &Corpus) -> BTreeMap<PathBuf, Vec<Json>> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for dir in &corpus.dirs {
        for diagnostic in check(dir, &[])["diagnostics"].as_array().unwrap() {
            let file = dir.join(marked(diagnostic)["filename"].as_str().unwrap());
            by_file.entry(file).or_default().push(diagnostic.clone());
        }
    }
    by_file
}

fn within<'d>(
    diagnostics: &'d BTreeMap<PathBuf, Vec<Json>>,
    rule: &Rule,
) -> impl Iterator<Item = &'d Json> {
    let block = rule.block.location();
    diagnostics.get(&*block.file.path).into_iter().flatten().filter(move |diagnostic| {
        let start = marked(diagnostic)["start"]["byte"].as_u64().unwrap() as u32;
        block.range.contains(start.into())
    })
}

/// The range in the rule that the witness is for.
fn marked(diagnostic: &Json) -> &Json {
    if diagnostic["code"] == "requires-newer-version" {
        return &diagnostic["related"][0]["range"];
    }
    &diagnostic["range"]
}

fn place(rule: &Rule) -> String {
    let block = rule.block.location();
    format!("{}:{}", block.file.path.display(), block.line())
}
