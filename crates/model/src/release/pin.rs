//! A release that the user has named: in the environment, in `tfcond.toml` or to a version manager.

use tfcond_eval::{Basis, Dialect, Release, Version};
use tfcond_syntax::TextRange;

use super::constraints;
use super::{Detector, managers};
use crate::version::newest_within;
use crate::{Caveat, Clause, Code, Diagnostic, Location, Module, SETTINGS_FILE, System};

pub(super) struct Pin {
    /// The name of the variable or file.
    pub(super) source: &'static str,
    pub(super) value: String,
    pub(super) location: Location,
}

/// How the values start that leave the choice of a release to the day or the machine.
const FLOATING: [&str; 7] = ["latest", "min-required", "system", "ref:", "path:", "sub-", "{{"];

impl Detector<'_> {
    pub(super) fn pinned(
        &self,
        dialect: Dialect,
        module: &Module,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Release> {
        let pins = [
            (self.in_environment(dialect, module), None),
            (self.in_settings(), None),
            (self.in_version_manager(dialect), Some(Caveat::InOtherToolsFile)),
        ];
        for (pin, caveat) in pins {
            let Some(pin) = pin.filter(|pin| !pin.is_floating()) else { continue };
            let Some(version) = pin.version(dialect) else {
                problems
                    .push(Diagnostic { caveats: Vec::from_iter(caveat), ..pin.refusal(dialect) });
                continue;
            };
            let release = Release { dialect, version, basis: Basis::Pin(pin.source) };
            let conflicts = constraints::against_stale_pin(module, release);
            let is_own = module.is_deployable || pin.location.file.path.parent() == Some(self.dir);
            if caveat.is_none() || !is_own || conflicts.is_empty() {
                return Some(release);
            }
            problems.extend(conflicts);
        }
        None
    }

    fn in_environment(&self, dialect: Dialect, module: &Module) -> Option<Pin> {
        let source = match dialect {
            Dialect::Terraform => "TFCOND_TERRAFORM_VERSION",
            Dialect::OpenTofu => "TFCOND_OPENTOFU_VERSION",
        };
        let value = self.reader.env(source)?.trim().to_owned();
        if value.is_empty() {
            return None;
        }
        // The environment has no place of its own to report at.
        let location = match module.files.first() {
            Some(file) => file.locate(TextRange::default()),
            None => Location::start_of(self.dir),
        };
        Some(Pin { source, value, location })
    }

    fn in_settings(&self) -> Option<Pin> {
        let (value, location) = self.project.version.clone()?;
        Some(Pin { source: SETTINGS_FILE, value, location })
    }

    fn in_version_manager(&self, dialect: Dialect) -> Option<Pin> {
        let mut pins =
            self.reader.enclosing(self.dir).flat_map(|dir| managers::pins_in(self.reader, dir));
        pins.find(|(named, _)| *named == dialect).map(|(_, pin)| pin)
    }
}

impl Pin {
    fn is_floating(&self) -> bool {
        FLOATING.iter().any(|start| self.value.starts_with(start))
    }

    /// A series such as `1.9`, or a constraint, stands for its newest release.
    fn version(&self, dialect: Dialect) -> Option<Version> {
        let text = self.value.strip_prefix("prefix:").unwrap_or(&self.value);
        let constraints = match Version::parse(text) {
            Some(_) if text.matches('.').count() < 2 => format!("~> {text}.0"),
            _ => text.to_owned(),
        };
        newest_within(dialect, &Clause::parse_all(&constraints)?)
    }

    fn refusal(self, dialect: Dialect) -> Diagnostic {
        let Version(major, minor, _) = Release::newest(dialect).version;
        let summary = format!("{} names no release of {dialect}", self.source);
        Diagnostic::new(Code::InvalidSetting, self.location, summary).with_detail(format!(
            "It is ignored. Write a version such as {major}.{minor} or {major}.{minor}.0."
        ))
    }
}
