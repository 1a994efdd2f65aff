//! The kinds of thing that could not be looked at.

use tfcond_model::{Caveat, Code, Diagnostic};

/// Gaps of one kind are mended in the same way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gap {
    RemoteModule,
    /// A folder that is filled before a plan, or a source that is not set. Fetching does not help.
    LocalModule,
    UnreadableInput,
    UnusedVarFile,
    AnotherTool,
    Limit,
}

impl Gap {
    /// Whether it is a gap, and one to tell of.
    pub fn is_listed(diagnostic: &Diagnostic) -> bool {
        Gap::of(diagnostic).is_some() && !diagnostic.is_echo && diagnostic.silenced_by.is_none()
    }

    pub fn of(diagnostic: &Diagnostic) -> Option<Gap> {
        Some(match diagnostic.code {
            Code::ModuleNotInstalled if diagnostic.caveats.contains(&Caveat::MayBeSupplied) => {
                Gap::LocalModule
            }
            Code::ModuleNotInstalled => Gap::RemoteModule,
            Code::UnreadableSource => Gap::UnreadableInput,
            Code::VarFileUnused => Gap::UnusedVarFile,
            Code::InputsFromAnotherTool => Gap::AnotherTool,
            Code::LimitExceeded => Gap::Limit,
            _ => return None,
        })
    }

    /// Its name in the report formats.
    pub fn reason(self) -> &'static str {
        match self {
            Gap::RemoteModule | Gap::LocalModule => "module-not-installed",
            Gap::UnreadableInput => "input-not-readable",
            Gap::UnusedVarFile => "var-file-unused",
            Gap::AnotherTool => "inputs-from-another-tool",
            Gap::Limit => "limit-reached",
        }
    }

    pub fn mend(self) -> &'static str {
        match self {
            Gap::RemoteModule => "run tfcond fetch",
            Gap::LocalModule => "fill the folder, or give the source a value, before tfcond check",
            Gap::UnreadableInput => {
                "correct the path, decrypt or build the file first, or exclude it in tfcond.toml"
            }
            Gap::UnusedVarFile => "pair files and roots with a [[scenario]] in tfcond.toml",
            Gap::AnotherTool => "give the values in a [[scenario]] in tfcond.toml",
            Gap::Limit => "see tfcond explain limit-exceeded",
        }
    }
}
