//! Loads the `override_*` blocks of one run, file or mock provider.

use tfcond_eval::Feature;
use tfcond_syntax::{Block, ExprKind};

use super::mocks::MockLoader;
use super::report::Report;
use crate::address::{ObjectAddress, WrittenAddress};
use crate::scenario::run::{Override, Overrides};
use crate::{Code, Diagnostic, Located, Location, Module, ResourceMode};

impl MockLoader<'_, '_> {
    /// Takes the overrides among `blocks`. Their values hold in a plan if `is_during_plan`.
    pub(super) fn overrides(
        &mut self,
        blocks: impl Iterator<Item = Located<Block>>,
        is_during_plan: bool,
    ) -> Overrides {
        let mut overrides = Overrides::default();
        for block in blocks {
            let values = match block.kind.text.as_str() {
                "override_resource" | "override_data" => "values",
                "override_module" => "outputs",
                _ => continue,
            };
            let mock = self.mock(&block, values, is_during_plan);
            let Some((target, location)) = target(&block, self.report) else { continue };
            overrides.has_modules |= matches!(target.object(), ObjectAddress::Call(_));
            let peers = overrides.by_target.entry(target.without_keys()).or_default();
            if let Some(first) = peers.iter().find(|it| it.target == target) {
                self.report.duplicate(&format!("override of {target}"), location, &first.location);
            } else {
                peers.push(Override { target, mock, location });
            }
        }
        overrides
    }
}

/// A problem for each target that starts with what none of `modules` declares.
pub(super) fn strays(overrides: &Overrides, modules: &[&Module]) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for it in overrides.by_target.values().flatten() {
        let (first, _) = &it.target.0[0];
        let may_declare = |module: &&Module| {
            first.symbol_in(module).is_some()
                || module.files.is_empty()
                || module.may_hide(first.name())
        };
        if modules.iter().any(may_declare) {
            continue;
        }
        let summary = format!("The module has no {first} to override");
        let problem = Diagnostic::new(Code::InvalidReference, it.location.clone(), summary);
        let peers = modules.iter().flat_map(|module| first.peers_in(module));
        problems.push(problem.suggesting(first.name(), peers));
    }
    problems
}

fn target(block: &Located<Block>, report: &mut Report) -> Option<(WrittenAddress, Location)> {
    let attribute = block.attribute("target")?;
    if attribute.value.kind == ExprKind::Invalid {
        return None;
    }
    let location = attribute.value_location();
    let Some((path, true)) = WrittenAddress::parse(&attribute.value) else {
        let detail = "Write the address of a resource, data source or module, with no quotes.";
        report.refuse(location, "This is not an address", detail);
        return None;
    };
    let (fitting, for_instance) = match path.object() {
        ObjectAddress::Call(_) => ("override_module", Feature::TestOverrideOfModuleInstance),
        ObjectAddress::Resource(it) if it.mode == ResourceMode::Data => {
            ("override_data", Feature::TestOverrideOfInstance)
        }
        ObjectAddress::Resource(it) if it.mode == ResourceMode::Managed => {
            ("override_resource", Feature::TestOverrideOfInstance)
        }
        _ => {
            let detail = "Only a resource, a data source or a module can.";
            report.refuse(location, format!("{path} cannot be overridden"), detail);
            return None;
        }
    };
    if block.kind.text != fitting {
        let summary = format!("{} cannot override {path}", block.kind.text);
        report.refuse(location, summary, &format!("Use {fitting}."));
        return None;
    }
    if path.key_count() > 0 {
        report.require(for_instance, location.clone());
    }
    Some((path, location))
}
