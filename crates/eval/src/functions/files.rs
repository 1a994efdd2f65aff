//! Reading files, always through the [`Host`](crate::Host).

use std::sync::Arc;

use tfcond_value::{Cause, Reason, Type, Value};

use super::paths::{clean, expand_home};
use super::{Arguments, CallError, CallResult, declare};
use crate::formats::glob::{Glob, has_wildcard};
use crate::formats::to_base64;
use crate::{ErrorKind, FileError, Host};

declare! {
    /// The text of a UTF-8 file.
    file(path: string) -> string = read_text, reads_files();
    /// The bytes of a file, in Base64.
    filebase64(path: string) -> string = |it| Ok(to_base64(&read(it)?).into()), reads_files();
    /// Whether there is a file at the path. A folder there is an error.
    fileexists(path: string) -> bool = exists, reads_files();
    /// The files in a folder whose paths from there match a pattern such as `**/*.yaml`.
    fileset(folder: string, pattern: string) -> set(string) = matching_files, reads_files();
}

/// The file that the first argument names.
pub(super) fn read(arguments: &Arguments<'_>) -> Result<Arc<[u8]>, CallError> {
    let bytes = try_read(arguments)?.ok_or_else(|| {
        let message = format!("there is no file at {}", arguments[0].display());
        CallError::at(0, message).with_kind(ErrorKind::MissingFile)
    })?;
    arguments.reserve_text(bytes.len())?;
    Ok(bytes)
}

pub(super) fn read_text(arguments: &Arguments<'_>) -> CallResult {
    str::from_utf8(&read(arguments)?).map(Value::from).map_err(|_| {
        CallError::at(
            0,
            format!(
                "{} is not UTF-8. Save it as UTF-8, or use filebase64 if it is binary",
                arguments[0].display()
            ),
        )
    })
}

fn exists(arguments: &Arguments<'_>) -> CallResult {
    Ok(try_read(arguments)?.is_some().into())
}

fn try_read(arguments: &Arguments<'_>) -> Result<Option<Arc<[u8]>>, CallError> {
    match host(arguments)?.read(&clean(&expand_home(arguments)?)) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(FileError::NotFound) => Ok(None),
        Err(FileError::NotAFile) => {
            Err(CallError::at(0, format!("{} is not a regular file", arguments[0].display())))
        }
        Err(FileError::Unavailable(reason)) => Err(CallError::Unknown(reason)),
    }
}

fn host<'a>(arguments: &Arguments<'a>) -> Result<&'a dyn Host, CallError> {
    if arguments.scope.enclosing_template().is_some_and(|it| !it.may_read_files) {
        return Err(CallError::new(
            "templatestring cannot read files; pass their text as a variable",
        ));
    }
    Ok(arguments.scope.host())
}

fn matching_files(arguments: &Arguments<'_>) -> CallResult {
    let host = host(arguments)?;
    let folder = clean(arguments.string(0));
    let pattern = clean(&format!("{folder}/{}", arguments.string(1)));
    // The search starts in the last folder that the pattern spells out.
    let components: Vec<_> = pattern.split('/').collect();
    let fixed = components.iter().position(|it| has_wildcard(it)).unwrap_or(components.len() - 1);
    let start: String = components[..fixed].iter().flat_map(|it| [*it, "/"]).collect();
    let malformed = || {
        CallError::Unknown(Reason::new(Cause::Unsupported, "the pattern of fileset is malformed"))
    };
    let glob = Glob::new(&components[fixed..]).ok_or_else(malformed)?;
    let files = match host.files_under(&clean(&start), glob.max_depth()) {
        Ok(files) => files,
        Err(FileError::NotFound | FileError::NotAFile) => Vec::new(),
        Err(FileError::Unavailable(reason)) => return Err(CallError::Unknown(reason)),
    };
    arguments.budget.spend(files.len());
    let matches = files.iter().filter(|file| glob.matches(file));
    Ok(Value::set(Type::String, matches.map(|file| relative(&folder, &(start.clone() + file)))))
}

/// The way from `folder` to `path`, both clean.
fn relative(folder: &str, path: &str) -> Value {
    let [folder, path] =
        [folder, path].map(|it| it.split('/').filter(|it| !matches!(*it, "" | ".")));
    let shared = folder.clone().zip(path.clone()).take_while(|(left, right)| left == right).count();
    let steps: Vec<_> = folder.skip(shared).map(|_| "..").chain(path.skip(shared)).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/").into() }
}
