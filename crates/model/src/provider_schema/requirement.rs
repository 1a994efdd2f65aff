//! Which versions of a provider a configuration allows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use itertools::Itertools;
use smol_str::SmolStr;

use super::VersionBasis;
use crate::init::LockedProvider;
use crate::module::BUILT_IN_PROVIDER;
use crate::resolver::{CallTree, SourceResolver};
use crate::{Clause, InitState, Version};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ProviderRequirement {
    /// As `namespace/type`, after the host unless that is one of the two public registries.
    pub source: SmolStr,
    /// The source with its host, if any module writes one.
    pub hosted_source: Option<SmolStr>,
    /// The clauses of all the modules.
    pub constraints: BTreeSet<SmolStr>,
    pub lock: Option<LockedProvider>,
    /// A module or a file is not at hand, and may have more constraints.
    is_incomplete: bool,
}

pub(super) fn collect(
    tree: &CallTree,
    resolver: SourceResolver,
) -> BTreeMap<SmolStr, ProviderRequirement> {
    let mut requirements: BTreeMap<SmolStr, ProviderRequirement> = BTreeMap::new();
    for module in &tree.modules {
        let used = module.resources.values().filter_map(|it| it.provider_name()).unique();
        for name in used.chain(module.providers.keys().map(SmolStr::as_str)) {
            requirements.entry(module.provider_source(name)).or_default();
        }
        for (name, constraints) in &module.provider_constraints {
            let requirement = requirements.entry(module.provider_source(name)).or_default();
            requirement.constraints.extend(constraints.split(',').map(|it| it.trim().into()));
        }
        for (name, hosted) in &module.hosted_providers {
            let requirement = requirements.entry(module.provider_source(name)).or_default();
            requirement.hosted_source = Some(hosted.clone());
        }
    }
    requirements.retain(|source, _| !source.is_empty() && source != BUILT_IN_PROVIDER);
    let is_incomplete = tree.modules.iter().enumerate().any(|(index, module)| {
        let mut calls = 0..module.calls.len();
        module.may_hide("required_providers") || calls.any(|it| tree.callee(index, it).is_none())
    });
    // A wrapper copies the lock file of the module, unless it has one of its own.
    let of_module = InitState::load(resolver.reader, &tree.root().dir);
    let init = resolver.init.filter(|it| it.has_locks()).unwrap_or(&of_module);
    for (source, requirement) in &mut requirements {
        requirement.is_incomplete = is_incomplete;
        requirement.source = source.clone();
        requirement.constraints.remove("");
        requirement.lock = init.lock(source, resolver.dialect).cloned();
    }
    requirements
}

impl ProviderRequirement {
    /// The version that the lock file or an exact constraint names.
    pub fn pinned_version(&self) -> Option<&str> {
        if let Some(lock) = &self.lock {
            return Some(&lock.version);
        }
        let mut versions = self.constraints.iter().map(|it| it.trim_start_matches(['=', ' ']));
        versions.find(|it| it.starts_with(|first: char| first.is_ascii_digit()))
    }

    pub fn is_pinned(&self) -> bool {
        self.pinned_version().is_some()
    }

    /// Whether the constraints rule out the pinned version, so that `terraform init` fails.
    pub fn is_contradictory(&self) -> bool {
        self.pinned_version().is_some_and(|version| !self.allows(version))
    }

    pub fn allows(&self, version: &str) -> bool {
        let Some(numbers) = Version::parse(version) else { return false };
        let meets = |text: &SmolStr| match Clause::parse_all(text).as_deref() {
            // For a provider, unlike a module, `~> 5` stops before 6.
            Some([clause]) if clause.operator == "~>" && clause.version.0 != numbers.0 => false,
            Some([clause]) => clause.allows(numbers),
            _ => false,
        };
        let is_as_pinned = match self.pinned_version() {
            Some(pinned) => pre_release(pinned) == pre_release(version),
            None => pre_release(version).is_none(),
        };
        is_as_pinned
            && self.lock.as_ref().is_none_or(|lock| lock.version == version)
            && self.constraints.iter().all(meets)
    }

    pub(super) fn basis_of(&self, version: &str) -> VersionBasis {
        if self.is_pinned() {
            return VersionBasis::Pinned;
        }
        if self.is_incomplete {
            return VersionBasis::Guessed;
        }
        let clauses = self.constraints.iter().filter_map(|it| Clause::parse_all(it)).flatten();
        let oldest = clauses.filter_map(|it| it.oldest()).max();
        // Before 1.0, any minor version may break with the last.
        let series = |Version(major, minor, _)| (major, if major == 0 { minor } else { 0 });
        if oldest.map(series) == Version::parse(version).map(series) {
            return VersionBasis::NewestOfMajor;
        }
        VersionBasis::Newest
    }

    /// All that decides which version `terraform init` takes, if it finds one. It takes the newest,
    /// so a lower bound plays no part.
    pub fn ceiling(&self) -> String {
        match self.pinned_version() {
            Some(version) => version.to_owned(),
            None => self.constraints.iter().filter(|it| !it.starts_with('>')).join(", "),
        }
    }
}

/// Such as `hashicorp/aws >= 6.0, < 7.0`.
impl fmt::Display for ProviderRequirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pinned_version() {
            Some(version) => write!(f, "{} {version}", self.source),
            None if self.constraints.is_empty() => f.write_str(&self.source),
            None => write!(f, "{} {}", self.source, self.constraints.iter().format(", ")),
        }
    }
}

fn pre_release(version: &str) -> Option<&str> {
    Some(version.split_once('-')?.1)
}
