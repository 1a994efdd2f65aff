//! Constraints on release numbers.

use tfcond_eval::{Dialect, Version};

const OPERATORS: [&str; 8] = ["", "=", "!=", "<", "<=", ">", ">=", "~>"];

/// One part of a constraint, such as `>= 1.5`.
pub struct Clause<'a> {
    pub text: &'a str,
    pub operator: &'a str,
    pub version: Version,
}

/// Whether `version` is within constraints such as `~> 1.2, != 1.4.0`.
pub(crate) fn meets(version: Version, constraints: &str) -> bool {
    Clause::parse_all(constraints)
        .is_some_and(|clauses| clauses.iter().all(|it| it.allows(version)))
}

/// The newest version that all of `clauses` allow. It may be one that they name and that tfcond
/// does not know yet.
pub(crate) fn newest_within(dialect: Dialect, clauses: &[Clause]) -> Option<Version> {
    let is_allowed = |version: &Version| clauses.iter().all(|clause| clause.allows(*version));
    let named = clauses.iter().filter_map(Clause::oldest).filter(|it| *it >= dialect.oldest());
    dialect.versions().find(is_allowed).or_else(|| named.filter(is_allowed).max())
}

impl Clause<'_> {
    /// `None` if any of the comma-separated clauses makes no sense.
    pub fn parse_all(constraints: &str) -> Option<Vec<Clause<'_>>> {
        let clauses = constraints.split(',').map(str::trim).map(|text| {
            let (operator, number) = text.split_at(text.find(|it| !"<>=!~".contains(it))?);
            let version = Version::parse(number.trim())?;
            OPERATORS.contains(&operator).then_some(Clause { text, operator, version })
        });
        clauses.collect()
    }

    /// The lower bound, if it sets one.
    pub fn oldest(&self) -> Option<Version> {
        let Version(major, minor, patch) = self.version;
        match self.operator {
            "" | "=" | ">=" | "~>" => Some(self.version),
            ">" => Some(Version(major, minor, patch.saturating_add(1))),
            _ => None,
        }
    }

    /// Whether it is like `~> 1.2`, which allows 1.3, and not like `~> 1.2.0`.
    pub fn frees_minor(&self) -> bool {
        self.operator == "~>" && self.text.matches('.').count() < 2
    }

    pub(crate) fn allows(&self, version: Version) -> bool {
        let bound = self.version;
        match self.operator {
            "!=" => version != bound,
            "<" => version < bound,
            "<=" => version <= bound,
            ">" => version > bound,
            ">=" => version >= bound,
            "~>" if !self.text.contains('.') => version >= bound,
            "~>" => {
                version >= bound
                    && version.0 == bound.0
                    && (self.frees_minor() || version.1 == bound.1)
            }
            _ => version == bound,
        }
    }
}
