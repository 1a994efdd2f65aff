//! `tfcond explain`.

use std::process::ExitCode;

use anyhow::Result;
use tfcond_analysis::Code;

use crate::terminal;

pub(crate) fn run(code: Option<Code>) -> Result<ExitCode> {
    terminal::print(|output| match code {
        Some(code) => write!(output, "# {}\n\n{}", code.name(), code.explanation()),
        None => Code::ALL
            .iter()
            .try_for_each(|code| writeln!(output, "{:<8} {}", code.severity().name(), code.name())),
    })?;
    Ok(ExitCode::SUCCESS)
}
