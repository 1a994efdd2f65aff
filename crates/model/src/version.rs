//! Release numbers, and constraints on them.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

/// One part of a constraint, such as `>= 1.5`.
pub struct Clause<'a> {
    pub text: &'a str,
    pub operator: &'a str,
    pub version: Version,
}

impl Version {
    /// Missing parts are zero, and a pre-release counts as its release.
    pub(crate) fn parse(text: &str) -> Option<Version> {
        let numbers = text.trim_start_matches('v').split(['-', '+']).next()?;
        let mut parts = numbers.split('.').map(str::parse);
        let mut part = || parts.next().unwrap_or(Ok(0)).ok();
        Some(Version(part()?, part()?, part()?))
    }

    /// Whether it is within constraints such as `~> 1.2, != 1.4.0`.
    pub(crate) fn meets(self, constraints: &str) -> bool {
        Clause::parse_all(constraints)
            .is_some_and(|clauses| clauses.iter().all(|it| it.allows(self)))
    }
}

impl Clause<'_> {
    /// `None` if any of the comma-separated clauses makes no sense.
    pub fn parse_all(constraints: &str) -> Option<Vec<Clause<'_>>> {
        let clauses = constraints.split(',').map(str::trim).map(|text| {
            let (operator, number) = text.split_at(text.find(|it| !"<>=!~".contains(it))?);
            Some(Clause { text, operator, version: Version::parse(number.trim())? })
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

    fn allows(&self, version: Version) -> bool {
        let bound = self.version;
        match self.operator {
            "!=" => version != bound,
            "<" => version < bound,
            "<=" => version <= bound,
            ">" => version > bound,
            ">=" => version >= bound,
            "~>" => {
                version >= bound
                    && version.0 == bound.0
                    && (self.frees_minor() || version.1 == bound.1)
            }
            _ => version == bound,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
