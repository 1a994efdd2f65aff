//! The examples of each diagnostic code are true, and the manual has them.

use std::process::Command;

use expect_test::expect_file;
use itertools::Itertools;
use serde_json::Value;
use tfcond_analysis::Code;

use crate::folder::{Folder, TFCOND};

#[test]
fn a_bad_example_gives_its_code_and_a_good_one_gives_none() {
    for code in Code::ALL {
        let (_, examples) =
            code.explanation().split_once("\nBad:\n").unwrap_or_else(|| panic!("{code:?}"));
        let (bad, good) = examples.split_once("\nGood:\n").unwrap_or_else(|| panic!("{code:?}"));
        assert!(
            codes_in(bad).iter().any(|found| found == code.name()),
            "{}: {:?}",
            code.name(),
            codes_in(bad)
        );
        assert_eq!(codes_in(good), [""; 0], "{}", code.name());
    }
}

/// `UPDATE_EXPECT=1` writes it anew.
#[test]
fn the_manual_is_up_to_date() {
    let row = |code: &Code| {
        let meaning = code.explanation().split("\n\n").next().unwrap().replace('\n', " ");
        format!("| [`{0}`](#{0}) | {1} | {meaning} |\n", code.name(), code.severity().name())
    };
    let section = |code: &Code| {
        let lines = code.explanation().lines().map(|line| {
            match line.strip_prefix("```").and_then(|it| it.split_once(' ')) {
                Some((language, name)) => format!("```{language}\n# {name}"),
                None => line.to_owned(),
            }
        });
        format!("\n## {}\n\n{}\n", code.name(), lines.format("\n"))
    };
    let manual = format!(
        "<!-- Generated from crates/model/codes by `UPDATE_EXPECT=1 cargo test --test binary codes`. -->\n\n\
         # Diagnostics\n\n\
         `tfcond explain CODE` prints a section of this page. [Scenarios](scenarios.md#keeping-it-quiet) says how\n\
         to silence a diagnostic or change its severity.\n\n\
         | Code | Severity | Meaning |\n|---|---|---|\n{}{}",
        Code::ALL.iter().map(row).join(""),
        Code::ALL.iter().map(section).join(""),
    );
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/diagnostics.md")]
        .assert_eq(&manual);
}

/// Checks the files of an example: each is a fenced block, with its name after the language.
fn codes_in(example: &str) -> Vec<String> {
    let blocks =
        example.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let files =
        blocks.map(|(heading, text)| (heading.split_once(' ').unwrap().1, text)).collect_vec();
    let folder = Folder::with(&files);
    let output = Command::new(TFCOND)
        .args(["check", "--format", "json"])
        .current_dir(&folder.root)
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    ["diagnostics", "unchecked"]
        .iter()
        .flat_map(|list| report[list].as_array().unwrap())
        .map(|it| it["code"].as_str().unwrap().to_owned())
        .collect()
}
