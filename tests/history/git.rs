//! Reads a repository's history.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

pub(crate) struct Repository {
    dir: PathBuf,
    /// One `git cat-file` serves all reads, since there are tens of thousands.
    reader: Child,
}

pub(crate) struct Commit {
    pub(crate) hash: String,
    pub(crate) subject: String,
    /// The `.tf` files that it modifies.
    pub(crate) files: Vec<String>,
}

impl Repository {
    pub(crate) fn open(dir: &Path) -> Result<Repository> {
        let mut command = Command::new("git");
        command.current_dir(dir).args(["cat-file", "--batch"]);
        let reader = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        Ok(Repository { dir: dir.to_owned(), reader })
    }

    /// Oldest first.
    pub(crate) fn commits(&self) -> Result<Vec<Commit>> {
        let log = self.git(&[
            "log",
            "--reverse",
            "--no-merges",
            "--no-renames",
            "--diff-filter=M",
            "--name-only",
            "--format=%x00%H %s",
            "--",
            "*.tf",
        ])?;
        Ok(log.split('\0').filter_map(Commit::parse).collect())
    }

    /// The `.tf` files directly in `dir`.
    pub(crate) fn module_files(&self, revision: &str, dir: &Path) -> Result<Vec<String>> {
        let names =
            self.git(&["ls-tree", "--name-only", revision, &format!("./{}/", dir.display())])?;
        Ok(names.lines().filter(|it| it.ends_with(".tf")).map(str::to_owned).collect())
    }

    /// Empty if the clone lacks the file.
    pub(crate) fn read(&mut self, revision: &str, file: &str) -> Result<String> {
        writeln!(self.reader.stdin.as_mut().context("no input")?, "{revision}:{file}")?;
        let mut output = BufReader::new(self.reader.stdout.as_mut().context("no output")?);
        let mut header = String::new();
        output.read_line(&mut header)?;
        let Some((_, size)) = header.trim_end().split_once(" blob ") else {
            return Ok(String::new());
        };
        let mut bytes = vec![0; size.parse::<usize>()? + "\n".len()];
        output.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn git(&self, arguments: &[&str]) -> Result<String> {
        let output = Command::new("git").current_dir(&self.dir).args(arguments).output()?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

impl Commit {
    fn parse(entry: &str) -> Option<Commit> {
        let mut lines = entry.lines();
        let (hash, subject) = lines.next()?.split_once(' ')?;
        let files = lines.filter(|it| !it.is_empty()).map(str::to_owned).collect();
        Some(Commit { hash: hash.to_owned(), subject: subject.to_owned(), files })
    }

    pub(crate) fn parent(&self) -> String {
        format!("{}^", self.hash)
    }
}
