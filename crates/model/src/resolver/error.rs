//! Why a module cannot be had, and how to say so.

use std::path::PathBuf;

use crate::{Caveat, Code, Diagnostic, Location, Package, Version};

#[derive(Debug, Clone)]
pub enum SourceError {
    NotInstalled(Package),
    /// The call no longer allows the version that `init` installed, whose rules may differ.
    Outdated {
        package: Package,
        dir: PathBuf,
        installed: Version,
    },
    /// The fetched package lacks the folder.
    NotInPackage(Package),
    /// The folder is missing, but may be made before a plan, for this reason.
    NotMadeYet(&'static str),
    NoSuchFolder,
    NoFiles {
        dir: PathBuf,
    },
}

impl SourceError {
    pub(crate) fn package(&self) -> Option<&Package> {
        match self {
            SourceError::NotInstalled(package)
            | SourceError::Outdated { package, .. }
            | SourceError::NotInPackage(package) => Some(package),
            _ => None,
        }
    }

    /// What is said of the module, in words that follow its name.
    pub(crate) fn predicate(&self) -> String {
        match self {
            SourceError::NotInstalled(_) => "is not installed".to_owned(),
            SourceError::Outdated { installed, .. } => {
                format!("is installed in version {installed}, which it no longer allows")
            }
            _ => "has no files".to_owned(),
        }
    }

    pub fn diagnostic(&self, source: &str, location: Location) -> Diagnostic {
        let not_installed = |summary: String, detail: &str| {
            Diagnostic::new(Code::ModuleNotInstalled, location.clone(), summary).with_detail(detail)
        };
        let not_fetched = |package: &Package, detail: &str| {
            not_installed(format!("The module {package} is not installed"), detail)
        };
        let not_filled = |detail: &str| {
            not_installed(format!("The folder {source} has no module yet"), detail)
                .with_caveat(Caveat::MayBeSupplied)
        };
        let no_such_folder = |detail: &str| {
            Diagnostic::new(Code::UnreadableSource, location.clone(), "There is no such folder")
                .with_detail(detail)
        };
        match self {
            SourceError::NotInstalled(package) => not_fetched(
                package,
                "Its rules are not judged until tfcond fetch or terraform init installs it.",
            ),
            SourceError::Outdated { package, installed, .. } => not_fetched(
                package,
                &format!(
                    "The call no longer allows the installed version, {installed}. Its rules are \
                    not judged until tfcond fetch or terraform init installs another."
                ),
            ),
            SourceError::NotInPackage(package) if package.is_pinned() => {
                no_such_folder(&format!("It is not in {package}."))
            }
            SourceError::NotInPackage(package) => no_such_folder(&format!(
                "It was not in {package} when that was fetched. If it is new, run tfcond fetch --update."
            ))
            .with_caveat(Caveat::MayBeSupplied),
            SourceError::NotMadeYet(why) => not_filled(&format!(
                "It may be filled before a plan, because {why}. Its rules are not judged until then."
            )),
            SourceError::NoFiles { .. } => {
                not_filled("Its rules are not judged until its files are there.")
            }
            SourceError::NoSuchFolder => {
                no_such_folder("A local source starts from the calling module's folder.")
            }
        }
    }
}
