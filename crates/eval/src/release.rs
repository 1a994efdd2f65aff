//! The releases of Terraform and OpenTofu, and what changed when.

mod features;

use std::fmt;

pub use self::features::Feature;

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

impl Dialect {
    pub fn other(self) -> Dialect {
        match self {
            Dialect::Terraform => Dialect::OpenTofu,
            Dialect::OpenTofu => Dialect::Terraform,
        }
    }
}

impl Release {
    pub fn newest(dialect: Dialect) -> Release {
        let version = match dialect {
            Dialect::Terraform => Version(1, 17, 0),
            Dialect::OpenTofu => Version(1, 13, 0),
        };
        Release { dialect, version }
    }

    pub fn has(self, feature: Feature) -> bool {
        feature.since(self.dialect).is_some_and(|since| since <= self.version)
    }

    /// Such as "needs Terraform 1.12" or "is only in OpenTofu", for a feature that it lacks.
    pub fn lack_of(self, feature: Feature) -> String {
        let other = self.dialect.other();
        match (feature.since(self.dialect), feature.since(other)) {
            (Some(version), _) => format!("needs {}", Release { version, ..self }),
            (None, Some(_)) => format!("is only in {other}"),
            (None, None) => "is in no stable release".to_owned(),
        }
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

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Dialect::Terraform => "Terraform",
            Dialect::OpenTofu => "OpenTofu",
        })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.version {
            Version(major, minor, 0) => write!(f, "{} {major}.{minor}", self.dialect),
            version => write!(f, "{} {version}", self.dialect),
        }
    }
}
