//! The expression language. `docs/language.md` lists the environment variables.

use std::collections::BTreeSet;
use std::{env, fs};

use tfcond_eval::{Dialect, Release, functions};

use crate::case::{assert_tfcond_agrees, json};
use crate::{generate, oracle};

#[test]
fn generated_cases_agree() {
    let setting = |name, default| env::var(name).map_or(default, |it| it.parse().expect(name));
    let cases = generate::cases(setting("TFCOND_SEED", 1), setting("TFCOND_COUNT", 5000) as usize);
    let answers = oracle::answers(&cases);
    if let Ok(path) = env::var("TFCOND_RECORD") {
        let lines = cases.iter().zip(&answers).map(|(case, answer)| {
            let (case, answer) = (json(case), json(answer));
            format!("{},{}\n", &case[..case.len() - 1], &answer[1..])
        });
        fs::write(path, lines.collect::<String>()).unwrap();
    }
    assert_tfcond_agrees(&cases, &answers);
}

#[test]
fn every_function_is_known_and_generated() {
    let output = oracle::terraform(&env::temp_dir(), &["metadata", "functions", "-json"]);
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let names = metadata["function_signatures"].as_object().unwrap().keys();
    let theirs: BTreeSet<_> = names.map(|it| it.trim_start_matches("core::")).collect();
    let ours = functions()
        .iter()
        .filter(|it| it.provider.is_none() && it.is_in(Release::newest(Dialect::Terraform)));
    assert_eq!(theirs, ours.map(|it| it.name).collect());

    let generated: String = generate::cases(1, 20_000).iter().map(json).collect();
    let missed: Vec<_> =
        theirs.iter().filter(|it| !generated.contains(&format!("{it}("))).collect();
    assert!(missed.is_empty(), "grammar.txt never calls {missed:?}");
}
