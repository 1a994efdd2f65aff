//! Release numbers.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// Missing parts are zero, and a pre-release counts as its release.
    pub fn parse(text: &str) -> Option<Version> {
        let numbers = text.trim_start_matches('v').split(['-', '+']).next()?;
        let mut parts = numbers.split('.').map(str::parse);
        let mut part = || parts.next().unwrap_or(Ok(0)).ok();
        Some(Version(part()?, part()?, part()?))
    }

    /// Whether it is within constraints such as `~> 1.2, != 1.4.0`.
    pub fn meets(self, constraints: &str) -> bool {
        constraints.split(',').map(str::trim).all(|constraint| {
            let number = constraint.trim_start_matches(['=', '!', '<', '>', '~', ' ']);
            let Some(bound) = Version::parse(number) else { return false };
            match constraint[..constraint.len() - number.len()].trim() {
                "!=" => self != bound,
                "<" => self < bound,
                "<=" => self <= bound,
                ">" => self > bound,
                ">=" => self >= bound,
                "~>" => {
                    let is_minor_free = number.matches('.').count() < 2;
                    self >= bound && self.0 == bound.0 && (is_minor_free || self.1 == bound.1)
                }
                _ => self == bound,
            }
        })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
