//! The oldest release that a module says it works with.

use itertools::Itertools;
use tfcond_model::{Clause, Fix, Located, Module, Root, Version};
use tfcond_syntax::Attribute;

/// The `required_version` with the highest lower bound.
pub(crate) struct RequiredVersion<'m> {
    pub(crate) oldest: Version,
    pub(crate) attribute: &'m Located<Attribute>,
    clauses: Vec<Clause<'m>>,
}

impl<'m> RequiredVersion<'m> {
    /// `None` without a lower bound, or while a `required_version` makes no sense.
    pub(crate) fn of(module: &'m Module) -> Option<RequiredVersion<'m>> {
        let mut all = Vec::new();
        for attribute in &module.required_versions {
            let clauses = Clause::parse_all(attribute.value.as_text()?)?;
            if let Some(oldest) = clauses.iter().filter_map(Clause::oldest).max() {
                all.push(RequiredVersion { oldest, attribute, clauses });
            }
        }
        all.into_iter().max_by_key(|it| it.oldest)
    }

    /// The oldest version that can load `root`, were it not for its rules: it also has to suit the
    /// rest of the module, and the modules that are called.
    pub(crate) fn floor(&self, root: &Root) -> Version {
        let (dialect, callees) = (root.release.dialect, root.all_callees());
        let features = callees.iter().flat_map(|it| it.needs());
        let features = features.chain(root.module.needs_outside_rules());
        let needed = features.filter_map(|feature| feature.since(dialect));
        let required = callees.iter().filter_map(|it| Some(RequiredVersion::of(it)?.oldest));
        needed.chain(required).fold(self.oldest.max(dialect.oldest()), Version::max)
    }

    /// The upper bound that keeps out `needed`, if there is one.
    pub(crate) fn cap_below(&self, needed: Version) -> Option<&str> {
        let keeps_out = |it: &&Clause| match it.operator {
            "<" => it.version <= needed,
            "<=" => it.version < needed,
            _ => false,
        };
        self.clauses.iter().find(keeps_out).map(|it| it.text)
    }

    /// The constraint to write. Keeps the upper bounds that leave room for `needed`.
    pub(crate) fn raised(&self, needed: Version) -> String {
        let Version(major, minor, _) = needed;
        let is_within_major = |it: &Clause| it.frees_minor() && it.version.0 == major;
        let operator = if self.clauses.iter().any(is_within_major) { "~>" } else { ">=" };
        let is_kept =
            |it: &&Clause| matches!(it.operator, "<" | "<=" | "!=") && it.version > needed;
        let kept = self.clauses.iter().filter(is_kept).map(|it| format!(", {}", it.text)).join("");
        format!("\"{operator} {major}.{minor}{kept}\"")
    }

    pub(crate) fn raise(&self, needed: Version) -> Fix {
        let text = self.raised(needed);
        Fix {
            title: format!("Raise required_version to {text}"),
            ..Fix::correction(self.attribute.value_location(), text)
        }
    }
}
