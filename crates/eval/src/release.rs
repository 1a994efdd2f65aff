//! The releases of Terraform and OpenTofu, and what changed when.

use std::fmt;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Dialect {
    #[default]
    Terraform,
    OpenTofu,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32, pub u32, pub u32);

/// The program that a root module is judged for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Release {
    pub dialect: Dialect,
    pub version: Version,
}

/// Something that not every release has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Feature {
    /// `||` and `&&` drop the error of the side that does not decide.
    ShortCircuit,
}

impl Feature {
    /// The first version of `dialect` that has it.
    pub fn since(self, dialect: Dialect) -> Option<Version> {
        let (terraform, opentofu) = match self {
            Feature::ShortCircuit => (Some(Version(1, 12, 0)), Some(Version(1, 10, 0))),
        };
        match dialect {
            Dialect::Terraform => terraform,
            Dialect::OpenTofu => opentofu,
        }
    }
}

impl Release {
    pub fn newest(dialect: Dialect) -> Release {
        let version = match dialect {
            Dialect::Terraform => Version(1, 15, 5),
            Dialect::OpenTofu => Version(1, 11, 5),
        };
        Release { dialect, version }
    }

    pub fn has(self, feature: Feature) -> bool {
        feature.since(self.dialect).is_some_and(|since| since <= self.version)
    }
}

impl Version {
    /// Missing parts are zero, and a pre-release counts as its release.
    pub fn parse(text: &str) -> Option<Version> {
        let numbers = text.trim_start_matches('v').split(['-', '+']).next()?;
        let mut parts = numbers.split('.').map(str::parse);
        let mut part = || parts.next().unwrap_or(Ok(0)).ok();
        Some(Version(part()?, part()?, part()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
