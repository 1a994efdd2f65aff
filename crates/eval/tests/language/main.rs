//! The language apart from its larger function families, and what only tfcond has: reasons,
//! messages, traces and limits.

mod expressions;
mod limits;
mod messages;
mod tracing;
mod unknowns;

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use expect_test::Expect;
use tfcond_eval::{Dialect, Error, FileError, Host, Scope, evaluate, evaluate_constant};
use tfcond_syntax::{Expr, Step, StepKind, TextRange, parse_expression};
use tfcond_value::{Marks, Reason, Type, Value};

/// Each line of the table is an expression, ` ⇒ `, and its result.
fn check(table: Expect) {
    check_with(table, |text| match run(text) {
        Ok(value) => show(&value),
        Err(error) => format!("error: {}", error.summary),
    });
}

fn check_with(table: Expect, answer: impl Fn(&str) -> String) {
    let lines = table.data().lines().map(str::trim).filter(|line| !line.is_empty());
    let questions = lines.map(|line| line.split_once(" ⇒ ").map_or(line, |(text, _)| text));
    let answers: String = questions.map(|text| format!("{text} ⇒ {}\n", answer(text))).collect();
    table.assert_eq(&answers);
}

fn show(value: &Value) -> String {
    let is_evident = value.as_unknown().is_some() || value.ty().element().is_none();
    let mut text = value.display().to_string();
    if !is_evident || (value.is_null() && !value.is_untyped()) {
        text += &format!(" as {}", value.ty());
    }
    text + &value.first_unknown().map_or(String::new(), |it| format!(", because {}", it.reason))
}

fn run(text: &str) -> Result<Value, Error> {
    evaluate(&parse(text), &Variables::new())
}

fn parse(text: &str) -> Expr {
    parse_expression(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

struct Variables(Value);

impl Variables {
    fn new() -> Variables {
        let unset = |name: &'static str, ty| {
            (name, Value::unknown(ty, Reason::inherent(format!("{name} is unset"))))
        };
        let provider = || Reason::new("the provider decides");
        let secrets = evaluate_constant(&parse(r#"{ hunter2 = ["hunter2"] }"#)).unwrap();
        let resource = [("name", "web".into()), ("port", Value::loose(80.into(), provider()))];
        Variables(Value::object([
            unset("s", Type::String),
            unset("n", Type::Number),
            unset("b", Type::Bool),
            unset("l", Type::list(Type::String)),
            unset("m", Type::map(Type::String)),
            unset("d", Type::Dynamic),
            ("secrets", secrets.with_marks(Marks::SENSITIVE)),
            ("token", Value::from("hunter2").with_marks(Marks::EPHEMERAL)),
            ("resource", Value::open_object(resource, provider())),
        ]))
    }
}

impl Scope for Variables {
    fn resolve(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        let value = match (root, steps.first().map(|step| &step.kind)) {
            ("var", Some(StepKind::Attribute(name))) => self.0.attribute(name),
            _ => None,
        };
        value.map(|it| (it, 1)).ok_or_else(|| Error::new(range, "Undeclared", "No such name."))
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        (local_name == "aws").then_some("hashicorp/aws")
    }

    fn dialect(&self) -> Dialect {
        Dialect::Terraform
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Variables {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        Err(FileError::Unavailable(Reason::new(format!("{path} is out of reach"))))
    }

    fn files_under(&self, _: &str, _: Option<usize>) -> Result<Vec<String>, FileError> {
        Err(FileError::NotFound)
    }

    fn root_dir(&self) -> &Path {
        Path::new("/")
    }

    fn home_dir(&self) -> Option<&Path> {
        None
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}
