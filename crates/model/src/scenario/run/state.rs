//! What the runs that apply leave behind for the later ones.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_value::{Fingerprint, Value};

use crate::address::WrittenAddress;

pub(crate) enum State {
    Empty,
    Applied(Applied),
    Unknown,
}

pub(crate) struct Applied {
    /// Another module may move the objects to other addresses.
    pub(crate) module: PathBuf,
    pub(crate) objects: FxHashMap<WrittenAddress, Value>,
    /// The resources, without keys, of which it is not known what instances there are.
    pub(crate) vague: FxHashSet<WrittenAddress>,
    pub(crate) fingerprint: OnceLock<Fingerprint>,
}

/// What the state holds for one resource instance.
pub(crate) enum Prior {
    Absent,
    Applied(Value),
    Unknown,
}

impl State {
    /// What it holds at `address`, for a run of the module in `dir`.
    pub(crate) fn prior(&self, dir: &Path, address: &WrittenAddress) -> Prior {
        let applied = match self {
            State::Empty => return Prior::Absent,
            State::Applied(applied) if applied.module == dir => applied,
            State::Applied(_) | State::Unknown => return Prior::Unknown,
        };
        if let Some(object) = applied.objects.get(address) {
            return Prior::Applied(object.clone());
        }
        if address.has_unknown_key() || applied.vague.contains(&address.without_keys()) {
            return Prior::Unknown;
        }
        Prior::Absent
    }
}

impl Prior {
    pub(crate) fn attribute(&self, name: &str) -> Option<Value> {
        let Prior::Applied(object) = self else { return None };
        object.as_entries().or_else(|| object.as_unknown()?.known_attributes())?.get(name).cloned()
    }
}
