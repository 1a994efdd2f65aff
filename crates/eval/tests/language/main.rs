//! What the comparison with Terraform leaves out: reasons, messages, limits, and the
//! functions of other providers and dialects. Also the core of the language, in brief.

mod constants;
mod expressions;
mod functions;
mod fuzz;
mod limits;
mod messages;
mod references;
mod selections;
mod unknowns;
mod world;

use expect_test::Expect;
use tfcond_eval::{Error, evaluate};
use tfcond_syntax::{Expr, parse_expression};
use tfcond_value::Value;

use crate::world::World;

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
    evaluate(&parse(text), &World::default())
}

fn parse(text: &str) -> Expr {
    parse_expression(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}
