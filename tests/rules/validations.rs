//! Validations, fed generated inputs, give Terraform's verdict and message.

use fastrand::Rng;
use itertools::Itertools;
use tfcond_model::RuleKind;

use crate::corpus::{Corpus, check, setting};
use crate::excerpt::Excerpt;
use crate::inputs::Generator;
use crate::oracle::{Answer, BATCH_SIZE, Batch, Try};

#[test]
fn verdicts_and_messages_agree() {
    let corpus = Corpus::load();
    let rules = corpus.roots.iter().flat_map(|root| {
        let validations = root.module.rules.iter().filter(|it| it.kind == RuleKind::Validation);
        validations.filter_map(|rule| Excerpt::new(&root.module, rule, false))
    });
    let excerpts: Vec<Excerpt> = rules.collect();
    let mut rng = Rng::with_seed(setting("TFCOND_SEED", 1) as u64);
    let chosen = excerpts.iter().cycle().take(setting("TFCOND_COUNT", 500));
    let tries: Vec<Try> = chosen
        .map(|excerpt| Try { excerpt, inputs: Generator::inputs(&mut rng, excerpt, true) })
        .collect();

    let (mut seen, mut differences) = (Vec::new(), Vec::new());
    for tries in tries.chunks(BATCH_SIZE) {
        let batch = Batch::new(tries);
        let report = check(batch.dir.path(), &["--no-probe"]);
        for (index, theirs) in batch.answers("terraform").into_iter().enumerate() {
            let mut results = report["results"].as_array().unwrap().iter();
            let ours = results.rfind(|it| it["filename"] == format!("{index}.tf")).unwrap();
            let (status, message) = match &theirs {
                Answer::NotReached => continue,
                Answer::Error => ("error", None),
                Answer::Fail(message) => ("fail", Some(message.as_str())),
                Answer::Pass => ("pass", None),
            };
            seen.push(status);
            if ours["status"] != status || message.is_some_and(|it| ours["message"] != it) {
                let Try { excerpt, inputs } = &tries[index];
                let (text, inputs) = (excerpt.render("").0, serde_json::json!(inputs));
                differences.push(format!("{text}{inputs}\nTerraform: {theirs:?}\ntfcond: {ours}"));
            }
        }
    }
    let (agreed, counts) = (seen.len() - differences.len(), seen.iter().counts());
    eprintln!("{agreed} of {} agree, on {} rules: {counts:?}", seen.len(), excerpts.len());
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
    assert_eq!(counts.len(), 3, "the tries should pass, fail and crash");
}
