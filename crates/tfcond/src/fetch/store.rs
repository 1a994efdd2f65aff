//! Writes the cache. All is made in a scratch folder and then renamed into place, so a fetch
//! that is interrupted, or that runs beside another, leaves nothing half-written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempDir};
use tfcond_model::{
    CACHE_DIR_VARIABLE, CacheRecord, ModuleCache, Package, PrintedProvider, ProviderRequirement,
    SchemaRecord, digest, paths,
};
use walkdir::WalkDir;

use super::program::Download;
use crate::disk::Disk;

/// How long a branch or a range of versions is taken to stand still.
const FRESH_FOR: Duration = Duration::from_hours(1);

/// The same for a provider, whose download can take minutes.
const SCHEMAS_FRESH_FOR: Duration = Duration::from_hours(24);

/// No fetch that is still running has a scratch folder this old.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// Leaves room for the rest of a path on any file system.
const LONGEST_LABEL: usize = 60;

pub(super) struct Store {
    cache: ModuleCache,
    /// What may have moved is fetched again, however recent it is.
    update: bool,
    scratch_dir: PathBuf,
}

impl Store {
    pub(super) fn new(cache: ModuleCache, update: bool, scratch_dir: Option<PathBuf>) -> Store {
        let scratch_dir = scratch_dir.unwrap_or_else(|| cache.dir.join("scratch"));
        Store { cache, update, scratch_dir }
    }

    pub(super) fn is_fresh(&self, package: &Package) -> bool {
        let Some(record) = self.cache.record(&Disk::default(), package) else { return false };
        let is_recent = seconds_now().abs_diff(record.fetched_at) < FRESH_FOR.as_secs();
        package.is_pinned() || is_recent && !self.update
    }

    pub(super) fn has_fresh_schemas(&self, requirement: &ProviderRequirement) -> bool {
        let Some(record) = self.cache.usable_schemas(&Disk::default(), requirement) else {
            return false;
        };
        let is_recent = seconds_now().abs_diff(record.fetched_at) < SCHEMAS_FRESH_FOR.as_secs();
        requirement.is_pinned() || is_recent && !self.update
    }

    pub(super) fn has_schemas(&self, source: &str, version: &str) -> bool {
        self.cache.has_schemas(&Disk::default(), source, version)
    }

    pub(super) fn add_schemas(
        &self,
        source: &str,
        version: &str,
        printed: PrintedProvider,
    ) -> Result<()> {
        let scratch = self.scratch()?;
        // The scratch folder is private, and what is in the cache is not.
        let dir = scratch.path().join("schemas");
        fs::create_dir(&dir)?;
        for (name, text) in printed.into_files(source, version) {
            fs::write(dir.join(name), text)?;
        }
        let target = self.cache.schema_dir(source, version);
        if target.is_dir() && !self.has_schemas(source, version) {
            fs::rename(&target, scratch.path().join("damaged"))?;
        }
        move_into_place(&dir, &target)
    }

    /// Notes that `version` is what `terraform init` takes for `requirement`.
    pub(super) fn select(&self, requirement: &ProviderRequirement, version: &str) -> Result<()> {
        let record = SchemaRecord { version: version.to_owned(), fetched_at: seconds_now() };
        let text = serde_json::to_vec(&record)?;
        for ceiling in [version, &requirement.ceiling()] {
            self.write(&self.cache.schema_record_path(&requirement.source, ceiling), &text)?;
        }
        Ok(())
    }

    /// Makes the folders, and clears away what interrupted fetches left in them.
    pub(super) fn prepare(&self) -> Result<()> {
        let prepare = || -> io::Result<()> {
            let cache = &self.cache;
            for dir in [
                cache.index_dir(),
                cache.packages_dir(),
                cache.schemas_dir(),
                self.scratch_dir.clone(),
            ] {
                fs::create_dir_all(dir)?;
            }
            // CI often keeps its caches in the checkout, where `check` would take them for roots.
            self.write(&self.cache.dir.join(".gitignore"), b"*\n")?;
            for entry in fs::read_dir(&self.scratch_dir)?.flatten() {
                let modified = entry.metadata().and_then(|it| it.modified());
                if modified.is_ok_and(|it| it.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
                    // Another fetch may be doing the same.
                    _ = fs::remove_dir_all(entry.path());
                }
            }
            Ok(())
        };
        prepare().with_context(|| {
            let dir = self.cache.dir.display();
            format!("cannot write to {dir}; set {CACHE_DIR_VARIABLE} to another folder")
        })
    }

    /// It is private, since the generated file may hold credentials.
    pub(super) fn scratch(&self) -> Result<TempDir> {
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Ok(builder.tempdir_in(&self.scratch_dir)?)
    }

    pub(super) fn add(&self, package: &Package, download: &Download) -> Result<CacheRecord> {
        let Download { dir, subdir, version } = download;
        let label = match version.clone().or_else(|| package.reference()) {
            Some(version) => format!("{}-{version}", package.name()),
            None => package.name(),
        };
        remove_history(dir)?;
        let folder = format!("{}-{}", file_name(&label), contents_digest(dir)?);
        move_into_place(dir, &self.cache.packages_dir().join(&folder))?;

        let (subdir, version) = (subdir.clone(), version.clone());
        let record = CacheRecord { folder, subdir, version, fetched_at: seconds_now() };
        let text = serde_json::to_vec(&record)?;
        if let Some(version) = &record.version {
            self.write(&self.cache.record_path(&package.at_version(version)), &text)?;
        }
        self.write(&self.cache.record_path(package), &text)?;
        Ok(record)
    }

    fn write(&self, path: &Path, contents: &[u8]) -> io::Result<()> {
        #[cfg_attr(not(unix), expect(unused_mut))]
        let mut builder = tempfile::Builder::new();
        // One user may fill the cache of an image that another runs.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file: NamedTempFile = builder.tempfile_in(&self.scratch_dir)?;
        file.write_all(contents)?;
        file.persist(path)?;
        Ok(())
    }
}

/// A folder of the name `target` has the same contents, whoever put it there.
fn move_into_place(dir: &Path, target: &Path) -> Result<()> {
    if let Err(error) = fs::rename(dir, target)
        && !target.is_dir()
    {
        return Err(error).with_context(|| format!("cannot create {}", target.display()));
    }
    Ok(())
}

/// It is large, and holds the URL with its credentials.
fn remove_history(package: &Path) -> io::Result<()> {
    // The package of an absolute path is a link to the user's own folder.
    if package.is_symlink() {
        return Ok(());
    }
    for history in [".git", ".hg"].map(|name| package.join(name)) {
        if history.is_dir() {
            fs::remove_dir_all(history)?;
        }
    }
    Ok(())
}

fn contents_digest(package: &Path) -> io::Result<String> {
    let mut listing = String::new();
    for entry in WalkDir::new(package).follow_root_links(false).sort_by_file_name() {
        let entry = entry?;
        let contents = if entry.path_is_symlink() {
            fs::read_link(entry.path())?.into_os_string().into_encoded_bytes()
        } else if entry.file_type().is_file() {
            fs::read(entry.path())?
        } else {
            continue;
        };
        listing += &format!("{} {}\n", digest(&contents), paths::relative(entry.path(), package));
    }
    Ok(digest(listing.as_bytes()))
}

fn file_name(label: &str) -> String {
    let plain = |it: char| if it.is_ascii_alphanumeric() || it == '.' { it } else { '-' };
    label.chars().map(plain).take(LONGEST_LABEL).collect()
}

fn seconds_now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}
