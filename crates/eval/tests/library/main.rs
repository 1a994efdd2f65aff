//! What the comparison with Terraform cannot cover: other providers and dialects, our messages,
//! our limits, and places in data files.

mod data_files;
mod dialects;
mod limits;
mod messages;
mod provider_assert;
mod reference;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use expect_test::Expect;
use tfcond_eval::{Dialect, Error, FileError, Host, Scope, evaluate};
use tfcond_syntax::{Step, TextRange, parse_expression};
use tfcond_value::{Reason, Type, Value};

/// Each line of the snapshot is an expression, then `=>` and what it gives.
fn check(expect: Expect) {
    check_in(&World::default(), expect);
}

fn check_in(world: &World, expect: Expect) {
    let lines = expect.data().lines().map(str::trim).filter(|line| !line.is_empty());
    let sources = lines.map(|line| line.split_once(" => ").map_or(line, |(source, _)| source));
    let answers = sources.map(|source| format!("{source} => {}\n", world.answer(source)));
    expect.assert_eq(&answers.collect::<String>());
}

/// The name `text` is that string, and any other name is an unknown string.
#[derive(Default)]
struct World {
    dialect: Dialect,
    text: String,
}

impl World {
    fn answer(&self, source: &str) -> String {
        match evaluate(&parse_expression(source).unwrap(), self) {
            Err(error) => error.detail.clone(),
            Ok(value) => match value.first_unknown() {
                Some(unknown) => format!("unknown, because {}", unknown.reason),
                None => value.display().to_string(),
            },
        }
    }
}

impl Scope for World {
    fn resolve(&self, root: &str, _: &[Step], _: TextRange) -> Result<(Value, usize), Error> {
        let unknown = Value::unknown(Type::String, Reason::new("it is not set"));
        Ok((if root == "text" { self.text.as_str().into() } else { unknown }, 0))
    }

    fn provider_source(&self, _: &str) -> Option<&str> {
        Some("hashicorp/assert")
    }

    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for World {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let text = match path {
            "/home/me/name.tftpl" | "name.tftpl" => "Hello,\n  ${upper(name)}",
            "endless.tftpl" => r#"${templatefile("endless.tftpl", {})}"#,
            "locked.txt" => return Err(FileError::Unavailable(Reason::new("it is locked"))),
            _ => return Err(FileError::NotFound),
        };
        Ok(text.as_bytes().into())
    }

    fn files_under(&self, _: &str, _: Option<usize>) -> Result<Vec<String>, FileError> {
        Err(FileError::NotFound)
    }

    fn root_dir(&self) -> &Path {
        Path::new("/project")
    }

    fn home_dir(&self) -> Option<&Path> {
        Some(Path::new("/home/me"))
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000)
    }
}
