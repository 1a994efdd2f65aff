//! Stand-ins for the strings that a mock makes up at random.
//!
//! To the user such a string is unknown. A run that has any is also evaluated with two samples of
//! them, which have no character in common, and what both give is taken to hold.

use std::hash::{DefaultHasher, Hash, Hasher};

use tfcond_eval::Dialect;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sample {
    Letters,
    DigitsAndLetters,
}

impl Sample {
    pub(crate) const ALL: [Sample; 2] = [Sample::Letters, Sample::DigitsAndLetters];

    /// How each made-up string of [`Sample::Letters`] starts, so that it shows wherever it ends up.
    pub(crate) const SIGN: &str = "zqx";

    /// Terraform makes up 8 lower-case letters and digits, and OpenTofu 4 to 15 of either case.
    pub(crate) fn made_up(self, dialect: Dialect, place: impl Hash) -> String {
        let (start, alphabet, length) = match (self, dialect) {
            (Sample::Letters, Dialect::Terraform) => (Sample::SIGN, "nopqrstuvwxyz", 5),
            (Sample::Letters, Dialect::OpenTofu) => (Sample::SIGN, "NOPQRSTUVWXYZ", 12),
            (Sample::DigitsAndLetters, Dialect::Terraform) => ("7k", "abcdefghijklm0123456789", 6),
            (Sample::DigitsAndLetters, Dialect::OpenTofu) => ("7k", "abcdefghijklm0123456789", 2),
        };
        format!("{start}{}", self.draw(alphabet, length, place))
    }

    /// The same characters for the same place.
    pub(crate) fn draw(self, alphabet: &str, length: usize, place: impl Hash) -> String {
        let mut hasher = DefaultHasher::new();
        (self, place).hash(&mut hasher);
        let character = |position| {
            hasher.write_usize(position);
            char::from(alphabet.as_bytes()[hasher.finish() as usize % alphabet.len()])
        };
        (0..length).map(character).collect()
    }
}
