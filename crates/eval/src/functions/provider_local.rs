//! The function of hashicorp/local.

use super::{Arguments, CallError, CallResult, Function, declare};
use crate::FileError;

declare! {
    /// Whether there is a folder at the path. A file there is an error.
    direxists(path: string) -> bool = folder_exists;
}

pub(super) fn provided() -> Vec<Function> {
    functions().into_iter().map(|it| it.provided_by("hashicorp/local")).collect()
}

fn folder_exists(arguments: &Arguments<'_>) -> CallResult {
    match arguments.scope.host().files_under(arguments.string(0), Some(1)) {
        Ok(_) => Ok(true.into()),
        Err(FileError::NotFound) => Ok(false.into()),
        Err(FileError::NotAFile) => {
            Err(CallError::at(0, format!("{} is not a folder", arguments[0].display())))
        }
        Err(FileError::Unavailable(reason)) => Err(CallError::Unknown(reason)),
    }
}
