//! Why a value is unknown.

use std::fmt;

use smol_str::SmolStr;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reason {
    pub cause: Cause,
    /// Completes "unknown, because ...".
    text: SmolStr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Cause {
    /// Nothing that we have gives a variable or the workspace a value.
    NoInput,
    /// A file is encrypted, outside the repository, or otherwise not to be read.
    UnreadableFile,
    ModuleNotInstalled,
    /// Only a provider, or the state, knows it.
    Provider,
    /// Something that it is made from has an error, which is reported there.
    Mistake,
    /// Terraform may know it, for none of the reasons above.
    Undetermined,
    /// All the inputs are known, but we do not work out what Terraform does with them.
    Unsupported,
    /// The input is past one of our limits, which the text names.
    Limit,
    /// A limit on work or memory, which is reached only after much has been spent.
    Runaway,
    /// Terraform's plan does not know it either, only because nothing is applied yet.
    AfterApply,
    /// Terraform evaluates it as unknown too, as it does a variable while it validates.
    Inherent,
}

impl Reason {
    pub fn new(cause: Cause, text: impl Into<SmolStr>) -> Reason {
        Reason { cause, text: text.into() }
    }

    pub fn is_limit(&self) -> bool {
        matches!(self.cause, Cause::Limit | Cause::Runaway)
    }

    /// Whether all the inputs are known, and it is we who stopped short.
    pub fn is_shortfall(&self) -> bool {
        self.is_limit() || self.cause == Cause::Unsupported
    }

    /// Whether it is unknown to Terraform too. An error that a known value might avoid is then an
    /// error all the same; otherwise it is unknown.
    pub fn is_inherent(&self) -> bool {
        matches!(self.cause, Cause::AfterApply | Cause::Inherent)
    }

    pub fn is_after_apply(&self) -> bool {
        self.cause == Cause::AfterApply
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
