//! Writes a file of our own format, such as a baseline.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tfcond_analysis::Role;

/// Whoever reads the file meanwhile, or after a crash, finds the whole of the old or the new text.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    ensure!(Role::of(path) == Role::Data, "Terraform reads files of that name");
    let mut builder = tempfile::Builder::new();
    builder.prefix(".tfcond-");
    // A temporary file is private by default, unlike any other new file.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let old = fs::metadata(path).ok();
    if let Some(old) = &old {
        ensure!(old.is_file(), "it is not a regular file");
        ensure!(!old.permissions().readonly(), "it is read-only");
    }
    let folder = path.parent().filter(|it| it.is_dir()).context("its folder does not exist")?;
    let mut new = builder.tempfile_in(folder)?;
    new.write_all(text.as_bytes())?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
