//! Why a file gives no state. No message quotes the file, which holds secrets in clear.

use std::path::Path;
use std::{fmt, io};

use crate::system::max_bytes_of;
use crate::{Code, Diagnostic, Location};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum StateError {
    Missing,
    Unreadable(io::ErrorKind),
    TooLarge { megabytes: u64 },
    Empty,
    Encrypted,
    BinaryPlan,
    NotText,
    Damaged { line: usize, column: usize },
    CutShort,
    NotAState,
    Older { version: u64 },
    Newer { version: u64 },
}

impl StateError {
    pub(super) fn of_io(path: &Path, error: &io::Error) -> StateError {
        match error.kind() {
            io::ErrorKind::NotFound => StateError::Missing,
            io::ErrorKind::FileTooLarge => {
                StateError::TooLarge { megabytes: max_bytes_of(path) >> 20 }
            }
            kind => StateError::Unreadable(kind),
        }
    }

    pub(super) fn of_json(error: serde_json::Error) -> StateError {
        if error.is_eof() {
            return StateError::CutShort;
        }
        StateError::Damaged { line: error.line(), column: error.column() }
    }

    /// Its location has no text, so that no report can show any.
    pub(crate) fn diagnostic(&self, path: &Path) -> Diagnostic {
        let code = match self {
            StateError::TooLarge { .. } => Code::LimitExceeded,
            _ => Code::UnreadableSource,
        };
        Diagnostic::new(code, Location::start_of(path), format!("This state file {self}"))
            .with_detail(format!("No value is taken from it. {}", self.advice()))
    }

    fn advice(&self) -> &'static str {
        match self {
            StateError::Missing | StateError::Unreadable(_) => "Check its path and permissions.",
            StateError::TooLarge { .. } => {
                "The limit is highest for a name that ends in .tfstate or .json."
            }
            StateError::Empty => "Delete it, or write it again with `terraform state pull`.",
            StateError::Encrypted => {
                "Decrypt it, or name the output of `tofu show -json` with --state."
            }
            StateError::BinaryPlan => "Give the output of `terraform show -json PLAN` instead.",
            StateError::NotText | StateError::Damaged { .. } | StateError::CutShort => {
                "Restore it, or write it again with `terraform state pull`."
            }
            StateError::NotAState => {
                "Give a terraform.tfstate, or the output of `terraform show -json`."
            }
            StateError::Older { .. } => "An apply with Terraform 0.12 or later upgrades it.",
            StateError::Newer { .. } => "Update tfcond.",
        }
    }
}

/// Completes "the state file ...".
impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            StateError::Missing => write!(f, "does not exist"),
            StateError::Unreadable(io::ErrorKind::InvalidInput) => write!(f, "is not a file"),
            StateError::Unreadable(kind) => write!(f, "cannot be read ({kind})"),
            StateError::TooLarge { megabytes } => write!(f, "is over {megabytes} MB"),
            StateError::Empty => write!(f, "is empty"),
            StateError::Encrypted => write!(f, "is encrypted"),
            StateError::BinaryPlan => write!(f, "is a saved plan, or another archive"),
            StateError::NotText => write!(f, "is neither UTF-8 nor UTF-16"),
            StateError::Damaged { line, column } => {
                write!(f, "is damaged at line {line}, column {column}")
            }
            StateError::CutShort => write!(f, "is cut short"),
            StateError::NotAState => write!(f, "holds neither a state nor a plan"),
            StateError::Older { version } => write!(f, "has the old format {version}"),
            StateError::Newer { version } => {
                write!(f, "has format {version}, which is newer than tfcond reads")
            }
        }
    }
}
