//! Where a rule is said to differ from what its author meant, Terraform gives the witness the
//! verdict that the warning tells.

use std::path::Path;

use itertools::Itertools;

use crate::corpus::{Corpus, check};
use crate::excerpt::Excerpt;
use crate::inputs::Inputs;
use crate::oracle::{Answer, BATCH_SIZE, Batch, Try};

const CODES: &[&str] = &[
    "condition-contradicts-message",
    "pattern-too-loose",
    "default-refused",
    "wrong-unset-test",
    "wrong-variable",
    "implication-as-and",
    "ineffective-test",
    "mistyped-choice",
];

#[test]
fn every_witness_is_refused_or_accepted_as_told() {
    let slips = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/rules/slips");
    let corpus = Corpus::load_or(dunce::canonicalize(slips).unwrap());
    let mut cases = Vec::new();
    for dir in &corpus.dirs {
        for it in check(dir, &[])["diagnostics"].as_array().unwrap() {
            let Some(witness) = it["witness"].as_object() else { continue };
            if !CODES.iter().any(|code| it["code"] == *code) {
                continue;
            }
            let file = dir.join(it["range"]["filename"].as_str().unwrap());
            let start = it["range"]["start"]["byte"].as_u64().unwrap() as u32;
            let is_accepted =
                it["detail"].as_str().unwrap().lines().next().unwrap().contains("accept");
            cases.push((excerpt_at(&corpus, &file, start), witness.clone(), is_accepted));
        }
    }

    let tries = cases.iter().map(|(excerpt, it, _)| Try { excerpt, inputs: Inputs::clone(it) });
    let tries = tries.collect_vec();
    let answers = tries.chunks(BATCH_SIZE).flat_map(|tries| Batch::new(tries).answers("terraform"));
    let mut wrong = Vec::new();
    for ((excerpt, witness, is_accepted), answer) in cases.iter().zip(answers) {
        if !matches!((is_accepted, &answer), (true, Answer::Pass) | (false, Answer::Fail(_))) {
            wrong.push(format!("{}\n{witness:?}: {answer:?}", excerpt.rule.text()));
        }
    }
    eprintln!("{} of {} witnesses are confirmed", cases.len() - wrong.len(), cases.len());
    assert!(!cases.is_empty() && wrong.is_empty(), "{}", wrong.join("\n\n"));
}

fn excerpt_at<'c>(corpus: &'c Corpus, file: &Path, offset: u32) -> Excerpt<'c> {
    let mut rules =
        corpus.roots.iter().flat_map(|root| root.module.rules.iter().map(move |it| (root, it)));
    let found = rules.find(|(_, rule)| {
        let block = rule.block.location();
        *block.file.path == *file && block.range.contains(offset.into())
    });
    let (root, rule) = found.unwrap_or_else(|| panic!("no rule in {}", file.display()));
    Excerpt::new(&root.module, rule, true).unwrap()
}
