//! The `override_*` blocks of one run, file or mock provider.

use rustc_hash::FxHashMap;
use tfcond_eval::{Dialect, Feature};
use tfcond_syntax::{Block, ExprKind};

use super::mocks::Mock;
use super::report::{Report, invalid};
use crate::address::{Object, ObjectPath};
use crate::{Code, Diagnostic, Frame, InstanceKey, Located, Location, Module, ResourceMode};

/// By their targets without keys.
#[derive(Default)]
pub(super) struct Overrides {
    by_object: FxHashMap<ObjectPath, Vec<Override>>,
    pub(super) has_modules: bool,
}

pub(super) struct Override {
    pub(super) target: ObjectPath,
    pub(super) mock: Mock,
    location: Location,
}

impl Overrides {
    /// Takes the overrides among `blocks`. Their values hold in a plan if `is_during_plan`.
    pub(super) fn new(
        blocks: impl Iterator<Item = Located<Block>>,
        is_during_plan: bool,
        frame: Frame,
        report: &mut Report,
    ) -> Overrides {
        let mut overrides = Overrides::default();
        for block in blocks {
            let values = match block.kind.text.as_str() {
                "override_resource" | "override_data" => "values",
                "override_module" => "outputs",
                _ => continue,
            };
            let mock = Mock::new(&block, values, is_during_plan, frame, report);
            let Some((target, location)) = target(&block, report) else { continue };
            overrides.has_modules |= matches!(target.object(), Object::Call(_));
            let peers = overrides.by_object.entry(target.without_keys()).or_default();
            match peers.iter().find(|it| it.target == target) {
                Some(first) => {
                    report.duplicate(&format!("override of {target}"), location, &first.location)
                }
                None => peers.push(Override { target, mock, location }),
            }
        }
        overrides
    }

    /// Adds those of `weaker` whose targets are new.
    pub(super) fn fill_from(&mut self, weaker: Overrides) {
        for (object, others) in weaker.by_object {
            self.by_object.entry(object).or_default().extend(others);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.by_object.is_empty()
    }

    /// Those that cover the instance at `path`. In Terraform only the last key may be left out.
    pub(super) fn covering(
        &self,
        path: &ObjectPath,
        dialect: Dialect,
    ) -> impl Iterator<Item = &Override> {
        let peers = self.by_object.get(&path.without_keys()).into_iter().flatten();
        peers.filter(move |it| {
            it.target.0.iter().zip(&path.0).enumerate().all(|(index, ((_, written), (_, key)))| {
                let is_optional = dialect == Dialect::OpenTofu || index + 1 == path.0.len();
                written == key || is_optional && *written == InstanceKey::Only
            })
        })
    }

    /// A problem for each target that starts with what none of `modules` declares.
    pub(super) fn strays(&self, modules: &[&Module]) -> Vec<Diagnostic> {
        let mut problems = Vec::new();
        for it in self.by_object.values().flatten() {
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
}

fn target(block: &Located<Block>, report: &mut Report) -> Option<(ObjectPath, Location)> {
    let attribute = block.attribute("target")?;
    if attribute.value.kind == ExprKind::Invalid {
        return None;
    }
    let location = attribute.value_location();
    let Some((path, true)) = ObjectPath::parse(&attribute.value) else {
        let detail = "Write the address of a resource, data source or module, with no quotes.";
        report.add(invalid(location, "This is not an address").with_detail(detail));
        return None;
    };
    let (fitting, for_instance) = match path.object() {
        Object::Call(_) => ("override_module", Feature::TestOverrideOfModuleInstance),
        Object::Resource(it) if it.mode == ResourceMode::Data => {
            ("override_data", Feature::TestOverrideOfInstance)
        }
        Object::Resource(it) if it.mode == ResourceMode::Managed => {
            ("override_resource", Feature::TestOverrideOfInstance)
        }
        _ => {
            let detail = "Only a resource, a data source or a module can.";
            let summary = format!("{path} cannot be overridden");
            report.add(invalid(location, summary).with_detail(detail));
            return None;
        }
    };
    if block.kind.text != fitting {
        let summary = format!("{} cannot override {path}", block.kind.text);
        report.add(invalid(location, summary).with_detail(format!("Use {fitting}.")));
        return None;
    }
    if path.key_count() > 0 {
        report.require(for_instance, location.clone());
    }
    Some((path, location))
}
