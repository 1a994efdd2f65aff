//! What an earlier run of Terragrunt left in a unit's `.terragrunt-cache`.
//!
//! A copy of the source lies in `HASH/HASH`, named after the unit's folder and the source's address.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use itertools::Itertools;
use sha1::{Digest, Sha1};
use tfcond_model::paths::join;
use tfcond_model::{Reader, System};

use super::source::is_remote;

const CACHE: &str = ".terragrunt-cache";
/// Holds a hash of the source's query, such as `ref=v1.2.0`.
const VERSION_FILE: &str = ".terragrunt-source-version";

pub(super) struct CachedCopy {
    pub(super) top: PathBuf,
    /// Where Terraform ran.
    pub(super) dir: PathBuf,
}

/// `None` too if the unit has since been pointed at another remote source.
pub(super) fn find(reader: &Reader, unit: &Path, source: &str) -> Option<CachedCopy> {
    if !reader.list(unit).ok()?.iter().any(|it| it.name == CACHE) {
        return None;
    }
    let (path, query) = source.split_once('?').unwrap_or((source, ""));
    let after_scheme = path.find("://").map_or(0, |at| at + "://".len());
    let (address, subdir) = match path[after_scheme..].find("//") {
        Some(at) => path.split_at(after_scheme + at),
        None => (path, ""),
    };
    let mut copies = folders_in(reader, &unit.join(CACHE))
        .iter()
        .flat_map(|dir| folders_in(reader, dir))
        .collect_vec();
    if is_remote(source) {
        let version = hash(&sorted_query(query));
        copies.retain(|it| {
            reader.read(&it.join(VERSION_FILE)).is_ok_and(|it| *it == *version.as_bytes())
        });
    }
    // Any other address is hashed in a longer form.
    if address.contains("://") {
        copies.retain(|it| it.ends_with(hash(address)));
    }
    let top = copies.into_iter().exactly_one().ok()?;
    let dir = join(&top, subdir.trim_matches('/'));
    reader.list(&dir).is_ok().then_some(CachedCopy { top, dir })
}

fn folders_in(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    let entries = reader.list(dir).unwrap_or_default();
    entries.iter().filter(|it| it.is_dir).map(|it| dir.join(&it.name)).collect()
}

fn sorted_query(query: &str) -> String {
    let pairs = form_urlencoded::parse(query.as_bytes()).sorted();
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

fn hash(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(text))
}
