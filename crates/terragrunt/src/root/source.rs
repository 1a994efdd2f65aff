//! Finds the folder that a `source` names, or says why it cannot be had.

use std::path::{Path, PathBuf};

use tfcond_model::paths::join;
use tfcond_model::{
    Caveat, Code, Diagnostic, Download, Package, Reader, Root, SourceError, SourceFolder,
};
use tfcond_value::Cause;

use crate::Setting;

/// How addresses start that name no scheme, and yet no local folder.
const SHORTHANDS: [&str; 4] = ["git@", "github.com/", "gitlab.com/", "bitbucket.org/"];
const BUCKET_HOSTS: [&str; 2] = [".amazonaws.com/", "googleapis.com/"];

/// What turns up on the way to a root.
#[derive(Clone, Default)]
pub(super) struct Findings {
    pub(super) problems: Vec<Diagnostic>,
    pub(super) packages: Vec<Package>,
}

pub(super) struct Found {
    pub(super) dir: PathBuf,
    pub(super) download: Option<Download>,
}

impl Findings {
    pub(super) fn add_to(self, root: &mut Root) {
        root.problems.extend(self.problems);
        root.wrapper_packages.extend(self.packages);
    }
}

/// A relative `source` starts from `base`.
pub(super) fn find(
    reader: &Reader,
    source: &Setting,
    base: &Path,
    findings: &mut Findings,
) -> Option<Found> {
    let Some(text) = source.value.as_str() else {
        findings.problems.extend(not_known(source));
        return None;
    };
    let found = if is_remote(text) {
        let (package, subdir) = package_of(text);
        findings.packages.push(package.clone());
        SourceFolder::fetched(reader, package, subdir)
    } else {
        let path = text.strip_prefix("file://").unwrap_or(text);
        let path = path.split_once('?').map_or(path, |(path, _query)| path);
        SourceFolder::local(reader, &join(base, path))
    };
    match found {
        Ok(SourceFolder { dir, package_dir }) => {
            let download = |dir| Download { dir, source: source.location() };
            Some(Found { dir, download: package_dir.map(download) })
        }
        Err(error) => {
            findings.problems.push(not_found(source, text, &error));
            None
        }
    }
}

pub(super) fn is_remote(source: &str) -> bool {
    if source.starts_with(['.', '/']) || source.starts_with("file://") {
        return false;
    }
    source.contains("::")
        || source.contains("://")
        || SHORTHANDS.iter().any(|start| source.starts_with(start))
        || BUCKET_HOSTS.iter().any(|host| source.contains(host))
}

/// With the folder in it. `tfr://HOST/NAMESPACE/NAME/SYSTEM?version=V` names a registry's module.
fn package_of(source: &str) -> (Package, String) {
    let Some(address) = source.strip_prefix("tfr://") else { return Package::parse(source, None) };
    let (address, query) = address.split_once('?').unwrap_or((address, ""));
    let version = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "version");
    Package::parse(address.trim_start_matches('/'), version.as_ref().map(|(_, it)| &**it))
}

fn not_known(source: &Setting) -> Option<Diagnostic> {
    let reason = &source.value.first_unknown()?.reason;
    if reason.cause == Cause::Mistake {
        return None;
    }
    let location = source.location();
    let problem = Diagnostic::new(Code::ModuleNotInstalled, location, "This source is not known")
        .with_detail(format!("Its rules are not judged, because {reason}."));
    Some(problem.with_caveat(Caveat::MayBeSupplied))
}

fn not_found(source: &Setting, text: &str, error: &SourceError) -> Diagnostic {
    let mut problem = error.diagnostic(text, source.location());
    match error {
        SourceError::NotInstalled(_) => {
            problem.detail =
                "Its rules are not judged until tfcond fetch or terragrunt init installs it."
                    .into();
        }
        SourceError::NoSuchFolder => {
            problem.detail = "A local source starts from the folder of the unit or stack.".into();
        }
        _ => {}
    }
    if !source.value.marks().is_empty() {
        problem.summary = "This source is not at hand".to_owned();
        problem.detail =
            "Its rules are not judged. It is not shown, since it may hold a secret.".into();
    }
    problem
}

pub(super) fn nests_too_deep(source: &Setting) -> Diagnostic {
    let location = source.location();
    Diagnostic::new(Code::LimitExceeded, location, "Stacks are nested too deeply here")
        .with_detail("The units in this one are not judged. Does it hold itself?")
}

#[cfg(test)]
mod tests {
    use super::package_of;

    #[test]
    fn a_registry_source_is_the_package_that_a_module_call_would_name() {
        let describe = |source| {
            let (package, subdir) = package_of(source);
            format!("{package} in {subdir:?}")
        };
        assert_eq!(describe("tfr:///team/net/aws?version=1.2.0"), r#"team/net/aws 1.2.0 in """#);
        assert_eq!(
            describe("tfr://example.com/team/net/aws//modules/a?version=1.2.0"),
            r#"example.com/team/net/aws 1.2.0 in "modules/a""#
        );
    }
}
