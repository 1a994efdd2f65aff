//! `tfcond eval`.

use std::fmt::Display;
use std::io::{self, BufRead};
use std::process::ExitCode;
use std::slice;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use serde_json::json;
use tfcond_analysis::{Console, Value};

use crate::arguments::{EvalArguments, EvalFormat};
use crate::selection::Selection;
use crate::terminal::{self, one_line, printable};

pub(crate) fn run(arguments: &EvalArguments) -> Result<ExitCode> {
    let mut selection = Selection::new(slice::from_ref(&arguments.dir), &arguments.inputs.0)?;
    selection.settings.scenario =
        arguments.scenario.as_deref().map(|name| selection.scenario_name(name));
    let [dir] = selection.dirs.as_slice() else {
        bail!("{} is not a folder", arguments.dir.display());
    };
    selection.analysis().console(dir, |console| {
        if let Some(name) = &selection.settings.scenario {
            ensure!(
                console.scenarios().contains(name.as_str()),
                "the module in `{}` has no scenario named {name:?}; it has {}",
                selection.relative(dir),
                console.scenarios().join(", ")
            );
        }
        let problems = console.problems();
        let described = problems.iter().map(|problem| {
            let (file, line) = (&problem.location.file.path, problem.location.line());
            let text = format!("{}. {}", problem.summary.trim_end_matches('.'), problem.detail);
            format!("{}:{line}: {}", selection.relative(file), text.trim_end())
        });
        ensure!(problems.is_empty(), "{}", described.format("\n"));
        match &arguments.expression {
            Some(expression) => answer_one(console, expression, arguments.format),
            None => answer_lines(console, arguments.format),
        }
    })
}

/// A value, and what must hold for it to be right.
struct Answer {
    value: Value,
    proviso: Option<String>,
}

fn answer(console: &Console, expression: &str) -> Result<Answer, String> {
    let value = console.evaluate(expression)?;
    Ok(Answer { proviso: console.proviso(expression, &value), value })
}

fn answer_one(console: &Console, expression: &str, format: EvalFormat) -> Result<ExitCode> {
    let answer = answer(console, expression);
    let text = match (format, &answer) {
        (EvalFormat::Json, _) => to_json(&answer),
        (EvalFormat::Text, Ok(it)) => to_text(it, it.value.pretty().in_full()),
        (EvalFormat::Text, Err(message)) => {
            terminal::print_error(message);
            return Ok(ExitCode::FAILURE);
        }
    };
    terminal::print(|output| writeln!(output, "{text}"))?;
    Ok(if answer.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn answer_lines(console: &Console, format: EvalFormat) -> Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    terminal::print(|output| {
        for line in io::stdin().lock().split(b'\n') {
            let answer = answer(console, String::from_utf8_lossy(&line?).trim());
            let text = match (format, &answer) {
                (EvalFormat::Json, _) => to_json(&answer),
                (EvalFormat::Text, Ok(it)) => to_text(it, it.value.display().in_full()),
                (EvalFormat::Text, Err(message)) => {
                    format!("error: {}", one_line(message))
                }
            };
            if answer.is_err() {
                status = ExitCode::FAILURE;
            }
            writeln!(output, "{text}")?;
            // The caller may be waiting for this answer before it asks again.
            output.flush()?;
        }
        Ok(())
    })?;
    Ok(status)
}

fn to_text(Answer { value, proviso }: &Answer, rendering: impl Display) -> String {
    let gap = value.first_unknown().filter(|_| value.deep_marks().is_empty());
    let note = gap.map(|gap| format!("  # unknown, because {}", one_line(gap.reason.as_str())));
    let source = proviso.as_ref().map(|it| format!("  # {}", one_line(it)));
    printable(&format!("{rendering}{}{}", note.unwrap_or_default(), source.unwrap_or_default()))
}

fn to_json(answer: &Result<Answer, String>) -> String {
    let Answer { value, proviso } = match answer {
        Ok(answer) => answer,
        Err(message) => return json!({ "error": message }).to_string(),
    };
    let Some(text) = value.to_json() else {
        return match value.first_unknown().filter(|it| it.reason.is_shortfall()) {
            Some(unknown) => json!({ "unknown": true, "limit": unknown.reason.as_str() }),
            None => json!({ "unknown": true }),
        }
        .to_string();
    };
    let (ty, is_sensitive) = (value.ty().to_json(), value.deep_marks().is_secret_to_terraform());
    let proviso = proviso.as_ref().map(|it| format!(r#","proviso":{}"#, json!(it)));
    let proviso = proviso.unwrap_or_default();
    format!(r#"{{"type":{ty},"value":{text},"sensitive":{is_sensitive}{proviso}}}"#)
}
