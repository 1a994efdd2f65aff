//! Changes the text of a file, and nothing else about it.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use tfcond_analysis::paths;

/// Fails with the reason why the file at `path`, which was judged as `old`, must be left alone.
pub(super) fn open(path: &Path, old: &str) -> Result<File> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    ensure!(!metadata.permissions().readonly(), "it is read-only");
    let bytes = fs::read(path)?;
    ensure!(str::from_utf8(&bytes).is_ok(), "it is not all UTF-8");
    ensure!(bytes == old.as_bytes(), "it changed during the check");
    File::options().write(true).open(path).context("it cannot be written")
}

/// Writes in place, since a new file would lose the owner, the access list and the hard links. A
/// full copy stands beside it meanwhile, so that neither a full disk nor a crash loses any text.
pub(super) fn rewrite(path: &Path, old: &str, new: &str) -> Result<()> {
    let prefix = format!(".{}.tfcond-", paths::file_name(path));
    let mut copy = tempfile::Builder::new()
        .prefix(&prefix)
        .tempfile_in(path.parent().context("it is in no folder")?)
        .context("its folder cannot take a safety copy")?;
    fill(copy.as_file_mut(), new).context("its safety copy cannot be written")?;

    let mut file = open(path, old)?;
    let Err(error) = fill(&mut file, new) else { return Ok(()) };
    if fill(&mut file, old).is_ok() {
        bail!("it cannot be written: {error}");
    }
    copy.disable_cleanup(true);
    bail!("it was written only in part: {error}. Its whole text is in {}", copy.path().display())
}

fn fill(file: &mut File, text: &str) -> io::Result<()> {
    file.rewind()?;
    file.write_all(text.as_bytes())?;
    file.set_len(text.len() as u64)?;
    file.sync_all()
}
