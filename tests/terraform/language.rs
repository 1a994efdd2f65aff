//! The expression language. `docs/language.md` lists the environment variables.

use std::{env, fs};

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
