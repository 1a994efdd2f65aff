//! `required_version`, and `opentofu` in a `compatible_with` block.

use tfcond_eval::{Basis, Dialect, Feature, Release, Version};
use tfcond_syntax::Attribute;

use crate::paths::file_name;
use crate::resolver::CallTree;
use crate::role::is_opentofu;
use crate::version::newest_within;
use crate::{Caveat, Clause, Code, Diagnostic, Located, Module};

/// A constraint on the release that parses.
struct RequiredVersion<'m> {
    attribute: &'m Located<Attribute>,
    clauses: Vec<Clause<'m>>,
}

impl CallTree {
    /// Whether `release` has all that the modules use, and meets their constraints.
    pub(super) fn suits(&self, release: Release) -> bool {
        self.needs_beyond(release).is_empty() && self.constraints().all(|it| !it.refuses(release))
    }

    /// Reports the constraints that are in the way if no release meets them all.
    pub(super) fn newest_allowed(
        &self,
        dialect: Dialect,
        problems: &mut Vec<Diagnostic>,
    ) -> Release {
        let newest = Release::newest(dialect);
        let release = |version: Version| {
            if version == newest.version {
                return newest;
            }
            Release { dialect, version, basis: Basis::RequiredVersion }
        };
        // The newest OpenTofu ignores `required_version` in a `.tf` file. An older one that meets it
        // is more likely the one in use, provided that it can load the modules.
        if dialect == Dialect::OpenTofu {
            let all: Vec<_> = self.constraints().collect();
            let meant = dialect.versions().find(|&it| all.iter().all(|each| each.allows(it)));
            if let Some(meant) = meant.map(release)
                && (meant == newest || self.suits(meant))
            {
                return meant;
            }
        }
        let newest_for = |constraints: &mut dyn Iterator<Item = RequiredVersion>| {
            let binding = constraints.filter(|it| binds(it.attribute, newest));
            newest_within(dialect, &binding.flat_map(|it| it.clauses).collect::<Vec<_>>())
        };
        if let Some(version) = newest_for(&mut self.constraints()) {
            return release(version);
        }
        let release = newest_for(&mut constraints_of(self.root())).map_or(newest, release);
        let detail = format!("No release of {dialect} meets the constraints of all the modules.");
        let unmet =
            self.constraints().filter(|it| binds(it.attribute, newest) && it.refuses(release));
        problems.extend(unmet.map(|it| it.unmet(release, &detail)));
        release
    }

    fn constraints(&self) -> impl Iterator<Item = RequiredVersion<'_>> {
        self.modules.iter().flat_map(|module| constraints_of(module))
    }
}

pub(super) fn broken_by_pin(module: &Module, release: Release) -> Vec<Diagnostic> {
    let Basis::Pin(_) = release.basis else { return Vec::new() };
    let detail = format!("The root is judged for {}. Change one of the two.", release.with_basis());
    let unmet = constraints_of(module).filter(|it| it.refuses(release));
    unmet.map(|it| it.unmet(release, &detail)).collect()
}

/// A version manager's file that the root itself refuses cannot be what the root is planned with.
pub(super) fn against_stale_pin(module: &Module, release: Release) -> Vec<Diagnostic> {
    let detail = format!(
        "The release would be {}. That seems out of date, so it is passed over. Change one of the two.",
        release.with_basis()
    );
    let unmet = constraints_of(module).filter(|it| it.refuses(release));
    unmet.map(|it| it.unmet(release, &detail).with_caveat(Caveat::InOtherToolsFile)).collect()
}

fn constraints_of(module: &Module) -> impl Iterator<Item = RequiredVersion<'_>> {
    module.required_versions.iter().filter_map(|attribute| {
        Some(RequiredVersion { attribute, clauses: Clause::parse_all(attribute.value.as_text()?)? })
    })
}

/// Since it has the `language` block, OpenTofu takes `required_version` in a `.tf` file to be meant
/// for Terraform.
fn binds(attribute: &Located<Attribute>, release: Release) -> bool {
    let has_language = release.has(Feature::Language);
    match attribute.name.text.as_str() {
        "required_version" => !has_language || is_opentofu(file_name(&attribute.site.file.path)),
        _ => has_language,
    }
}

impl RequiredVersion<'_> {
    fn allows(&self, version: Version) -> bool {
        self.clauses.iter().all(|clause| clause.allows(version))
    }

    fn refuses(&self, release: Release) -> bool {
        binds(self.attribute, release) && !self.allows(release.version)
    }

    fn unmet(&self, release: Release, detail: &str) -> Diagnostic {
        let summary = format!("The module does not allow {release}");
        Diagnostic::new(Code::InvalidDeclaration, self.attribute.value_location(), summary)
            .with_detail(detail)
    }
}
