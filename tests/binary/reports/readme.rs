//! The README shows what the program does.

use std::process::Command;

use crate::client::assert_contains;
use crate::folder::TFCOND;

#[test]
fn the_example_has_two_mistakes_and_the_readme_quotes_one() {
    let mut command = Command::new(TFCOND);
    command.args(["check", "docs/example"]).env_clear();
    let output =
        command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();

    let readme = include_str!("../../../README.md").replace('\r', "");
    let (_, rest) = readme.split_once("```text\n").unwrap();
    let (quoted, _) = rest.split_once("```").unwrap();
    assert_contains(&report, quoted);
    assert_contains(&report, "Checked 2 modules: 2 errors.");
    assert_eq!(output.status.code(), Some(1));
}
