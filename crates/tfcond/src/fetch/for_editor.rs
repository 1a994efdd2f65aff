//! Runs `tfcond fetch` for the language server.
//!
//! It is a process of its own, at the head of a group, so that one signal ends it together with
//! Terraform, Git and the providers. The cache bears an interruption at any moment.

use std::io::{self, BufRead, BufReader, PipeReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use anyhow::{Context, Result};
use process_wrap::std::{ChildWrapper, CommandWrap};
use tfcond_analysis::System;
use tfcond_lsp::{FetchEnd, FetchJob, Fetcher};
use tfcond_model::CACHE_DIR_VARIABLE;

use super::find_cache;
use super::store::Store;
use crate::disk::Disk;

/// How soon a cancellation is noticed.
const PATIENCE: Duration = Duration::from_millis(50);

/// How `terminal::print_error` starts an error, and each further line of it.
const ERROR_START: &str = "error: ";
const ERROR_INDENT: &str = "       ";

static OWN_PATH: LazyLock<io::Result<PathBuf>> = LazyLock::new(env::current_exe);

pub(crate) fn fetcher() -> Fetcher {
    // Once an upgrade has replaced the program, Linux no longer tells where it was.
    LazyLock::force(&OWN_PATH);
    |job, is_cancelled, tell| {
        let failed = |error| FetchEnd::Failed(vec![format!("{error:#}")]);
        fetch(job, is_cancelled, tell).unwrap_or_else(failed)
    }
}

fn fetch(job: &FetchJob, is_cancelled: &AtomicBool, tell: &dyn Fn(&str)) -> Result<FetchEnd> {
    let store = Store::new(find_cache(&Disk::default())?, false, None);
    store.prepare()?;
    // A fetch that is killed cannot clear away its generated files, which may hold credentials.
    let scratch = store.scratch()?;
    let (mut child, output) = spawn(job, scratch.path()).context("cannot start tfcond fetch")?;

    let lines = read_in_background(output);
    let mut printed = Printed::default();
    while !is_cancelled.load(Ordering::Relaxed) {
        match lines.recv_timeout(PATIENCE) {
            Ok(line) => printed.add(&line, tell),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(printed.end(child.wait()?)),
        }
    }
    child.kill().context("cannot end tfcond fetch")?;
    Ok(FetchEnd::Cancelled)
}

fn spawn(job: &FetchJob, scratch: &Path) -> Result<(Box<dyn ChildWrapper>, PipeReader)> {
    let (output, input) = io::pipe()?;
    let mut command = Command::new(OWN_PATH.as_ref()?);
    command.args(["fetch", "--scratch"]).arg(scratch).arg(&job.folder);
    command.current_dir(&job.working_dir).env("NO_COLOR", "1");
    // A relative one would start from another folder there.
    command.envs(Disk::default().env(CACHE_DIR_VARIABLE).map(|dir| (CACHE_DIR_VARIABLE, dir)));
    command.stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);

    let mut command = CommandWrap::from(command);
    // A session has no terminal, so nothing in it can prompt over the editor's screen.
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessSession);
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    Ok((command.spawn()?, output))
}

fn read_in_background(output: PipeReader) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    lines
}

#[derive(Default)]
struct Printed {
    summary: Vec<String>,
    errors: Vec<String>,
}

impl Printed {
    fn add(&mut self, line: &str, tell: &dyn Fn(&str)) {
        let text = line.trim();
        if let Some(error) = line.strip_prefix(ERROR_START) {
            self.errors.push(error.to_owned());
        } else if line.starts_with(ERROR_INDENT)
            && let Some(error) = self.errors.last_mut()
        {
            *error += &format!("\n{text}");
        } else if text.starts_with("Fetch") {
            tell(text);
        } else if !text.is_empty() {
            self.summary.push(text.to_owned());
        }
    }

    fn end(self, status: ExitStatus) -> FetchEnd {
        let summary = self.summary.join(" ");
        if status.success() {
            return FetchEnd::Done(summary);
        }
        if self.errors.is_empty() {
            return FetchEnd::Failed(vec![format!("the fetch ended with {status}\n{summary}")]);
        }
        FetchEnd::Failed(self.errors)
    }
}
