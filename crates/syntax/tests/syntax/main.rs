mod errors;
mod expressions;
mod json;
mod limits;
mod partial;
mod print;
mod properties;
mod recovery;
mod search;

use tfcond_syntax::{File, SyntaxError};

const SAMPLE: &str = include_str!("sample.tf");

/// All the errors of a file, with ranges that count from its start.
fn errors_of(file: &File) -> Vec<SyntaxError> {
    let mut errors = Vec::new();
    for item in &file.items {
        let in_file = |error: &SyntaxError| SyntaxError {
            range: error.range + item.range.start(),
            ..error.clone()
        };
        errors.extend(item.errors.iter().map(in_file));
    }
    errors
}
