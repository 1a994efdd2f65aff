//! Entries for `requires-newer-version` from when it marked the rules, and not `required_version`.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_analysis::{Code, Diagnostic};

use super::file::Entry;

/// How many uses of something too new those entries accept, for each module's folder.
pub(super) struct AcceptedUses<'e> {
    left: FxHashMap<&'e Path, usize>,
    drawn_on: FxHashSet<&'e Path>,
}

pub(super) fn is_former(entry: &Entry) -> bool {
    entry.identity.code == Code::RequiresNewerVersion.name() && entry.identity.rule.is_some()
}

impl<'e> AcceptedUses<'e> {
    pub(super) fn new(entries: &[&'e Entry]) -> AcceptedUses<'e> {
        let mut left = FxHashMap::default();
        for entry in entries {
            *left.entry(folder(entry)).or_default() += entry.count;
        }
        AcceptedUses { left, drawn_on: FxHashSet::default() }
    }

    /// Whether enough are left for `diagnostic`, which would be recorded as `found`.
    pub(super) fn take(&mut self, found: &Entry, diagnostic: &Diagnostic) -> bool {
        if !diagnostic.codes().any(|code| code == Code::RequiresNewerVersion) {
            return false;
        }
        let Some((&folder, &left)) = self.left.get_key_value(folder(found)) else { return false };
        self.drawn_on.insert(folder);
        self.left.insert(folder, left.saturating_sub(found.count));
        found.count <= left
    }

    pub(super) fn is_unused(&self, entry: &Entry) -> bool {
        !self.drawn_on.contains(folder(entry))
    }
}

fn folder(entry: &Entry) -> &Path {
    Path::new(&entry.identity.file).parent().unwrap_or(Path::new(""))
}
