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
    pub basis: Basis,
}

/// Why a root is judged for its version.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Basis {
    /// Nothing limits the version, so it is the newest.
    Newest,
    RequiredVersion,
    /// The environment variable or file of this name sets it.
    Pin(&'static str),
    /// The version is only tried out, to see what a change of release would do.
    Trial,
}

/// The last known patch of each series, oldest first.
#[rustfmt::skip]
const TERRAFORM_SERIES: &[Version] = &[
    Version(0, 11, 15), Version(0, 12, 31), Version(0, 13, 7), Version(0, 14, 11),
    Version(0, 15, 5), Version(1, 0, 11), Version(1, 1, 9), Version(1, 2, 9), Version(1, 3, 10),
    Version(1, 4, 7), Version(1, 5, 7), Version(1, 6, 6), Version(1, 7, 5), Version(1, 8, 5),
    Version(1, 9, 8), Version(1, 10, 5), Version(1, 11, 4), Version(1, 12, 2), Version(1, 13, 5),
    Version(1, 14, 9), Version(1, 15, 9), Version(1, 16, 0), Version(1, 17, 0),
];

#[rustfmt::skip]
const OPENTOFU_SERIES: &[Version] = &[
    Version(1, 6, 3), Version(1, 7, 10), Version(1, 8, 11), Version(1, 9, 4), Version(1, 10, 10),
    Version(1, 11, 14), Version(1, 12, 6), Version(1, 13, 0),
];

impl Dialect {
    pub fn other(self) -> Dialect {
        match self {
            Dialect::Terraform => Dialect::OpenTofu,
            Dialect::OpenTofu => Dialect::Terraform,
        }
    }

    /// Every version that tfcond knows of, newest first.
    pub fn versions(self) -> impl Iterator<Item = Version> {
        self.series().iter().rev().flat_map(|&Version(major, minor, last)| {
            (0..=last).rev().map(move |patch| Version(major, minor, patch))
        })
    }

    pub fn oldest(self) -> Version {
        let Version(major, minor, _) = self.series()[0];
        Version(major, minor, 0)
    }

    fn series(self) -> &'static [Version] {
        match self {
            Dialect::Terraform => TERRAFORM_SERIES,
            Dialect::OpenTofu => OPENTOFU_SERIES,
        }
    }
}

impl Release {
    pub fn newest(dialect: Dialect) -> Release {
        let version = dialect.versions().next().expect("each dialect has a release");
        Release { dialect, version, basis: Basis::Newest }
    }

    pub fn has(self, feature: Feature) -> bool {
        feature.since(self.dialect).is_some_and(|since| since <= self.version)
    }

    /// The first release of the same program that has `feature`.
    pub fn first_with(self, feature: Feature) -> Option<Release> {
        Some(Release { version: feature.since(self.dialect)?, basis: Basis::Trial, ..self })
    }

    /// The last release of the same program that lacks `feature`.
    pub fn last_without(self, feature: Feature) -> Option<Release> {
        let trial = |version| Release { version, basis: Basis::Trial, ..self };
        self.dialect.versions().map(trial).find(|release| !release.has(feature))
    }

    /// Such as "needs Terraform 1.12" or "is only in OpenTofu", for a feature that it lacks.
    pub fn lack_of(self, feature: Feature) -> String {
        let other = self.dialect.other();
        match (self.first_with(feature), feature.since(other)) {
            (Some(first), _) => format!("needs {first}"),
            (None, Some(_)) => format!("is only in {other}"),
            (None, None) => "is in no stable release".to_owned(),
        }
    }

    /// Such as "Terraform 1.9.8, as .terraform-version says".
    pub fn with_basis(self) -> String {
        match self.basis {
            Basis::Newest | Basis::Trial => self.to_string(),
            Basis::RequiredVersion => format!("{self}, the newest that required_version allows"),
            Basis::Pin(name) => format!("{self}, as {name} says"),
        }
    }

    /// Sentences on why the root is judged without `feature`, and how to change that.
    pub fn advice_on(self, feature: Feature) -> String {
        let other = self.dialect.other();
        match (feature.since(self.dialect), feature.since(other)) {
            (Some(_), _) => {
                format!(
                    "The root is judged for {}. Use a newer version, or do without this feature.",
                    self.with_basis()
                )
            }
            (None, Some(_)) => format!(
                "The root is judged for {}. If it is meant for {other}, set dialect = {:?} in \
                tfcond.toml.",
                self.dialect,
                other.to_string().to_lowercase(),
            ),
            (None, None) => "Do without this feature.".to_owned(),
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
