//! The inputs of the scenarios that `tfcond.toml` declares.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_value::{Cause, Reason};

use super::{
    Discovery, Input, InputSource, Layer, Scenario, ScenarioBasis, ScenarioEnv, ScenarioKind,
    var_file,
};
use crate::paths::{as_listed, join, relative};
use crate::project::{Assignment, invalid};
use crate::{ConfiguredScenario, Diagnostic, Fix, Location, System};

impl Discovery<'_> {
    /// The scenarios that `tfcond.toml` declares for this root.
    pub(crate) fn configured(&mut self, default: &Scenario) -> Vec<Scenario> {
        let declared = self.project.scenarios_of(self.dir);
        declared.iter().map(|it| self.of_settings(it, default)).collect()
    }

    pub(super) fn of_settings(
        &mut self,
        settings: &ConfiguredScenario,
        default: &Scenario,
    ) -> Scenario {
        let mut scenario = Scenario { basis: ScenarioBasis::Stated, ..default.clone() };
        if settings.name != Scenario::DEFAULT {
            scenario.kind = ScenarioKind::Configured;
            scenario.name = settings.name.as_str().into();
        }
        if let Some(workspace) = &settings.workspace {
            scenario.workspace = Some(workspace.into());
        }
        scenario.env = environment(settings);

        // They take the place of the real environment's, which are the weakest of all.
        let is_of_environment = |layer: &&Arc<Layer>| {
            layer.inputs.values().any(|it| matches!(it.source, InputSource::Environment))
        };
        let after_environment = scenario.layers.iter().take_while(is_of_environment).count();
        let of_env = settings
            .env
            .iter()
            .filter_map(|it| Some((it.attribute.name.text.strip_prefix("TF_VAR_")?, it)));
        scenario.layers.insert(after_environment, self.assigned(of_env));

        for (path, place) in &settings.var_files {
            self.add_listed_file(&mut scenario, &as_listed(self.reader, path), place);
        }
        let vars = settings.vars.iter().map(|it| (it.attribute.name.text.as_str(), it));
        scenario.layers.push(self.assigned(vars.clone()));
        scenario.layers.push(self.unknown(&settings.unknown));

        for (name, assignment) in vars {
            self.check_declared(name, assignment.attribute.name_location(), settings, &scenario);
        }
        for (name, place) in &settings.unknown {
            self.check_declared(name, place.clone(), settings, &scenario);
        }
        scenario
    }

    fn add_listed_file(&mut self, scenario: &mut Scenario, path: &Path, place: &Location) {
        let Err(error) = self.reader.read(path) else { return self.add_file(scenario, path) };
        let problem = match error.kind() {
            ErrorKind::NotFound => self.missing_file(place),
            _ => invalid(place.clone(), format!("{} cannot be read: {error}", place.text())),
        };
        self.problems.push(problem);
        scenario.layers.push(var_file::layer(self.reader, path));
    }

    /// Terraform's `-var-file` starts from the root, so that is the likely slip.
    fn missing_file(&self, place: &Location) -> Diagnostic {
        let mut problem = invalid(place.clone(), format!("There is no file at {}", place.text()))
            .with_detail("The path starts from the folder of tfcond.toml.");
        let from_root = join(self.dir, place.text().trim_matches(['"', '\'']));
        if let Some(settings_dir) = place.file.path.parent()
            && self.reader.read(&from_root).is_ok()
        {
            let meant = format!("{:?}", relative(&from_root, settings_dir));
            problem.detail += &format!(" Did you mean {meant}?");
            problem.fixes.push(Fix::correction(place.clone(), meant));
        }
        problem
    }

    fn assigned<'a>(
        &mut self,
        assignments: impl Iterator<Item = (&'a str, &'a Assignment)>,
    ) -> Arc<Layer> {
        let mut layer = Layer::default();
        for (name, Assignment { text, attribute }) in assignments {
            let Some(variable) = self.module.variables.get(name) else { continue };
            let (input, fault) = Input::parse(variable, text, InputSource::File(attribute.clone()));
            self.problems.extend(fault);
            layer.inputs.insert(variable.name.clone(), input);
        }
        Arc::new(layer)
    }

    fn unknown(&self, names: &[(String, Location)]) -> Arc<Layer> {
        let mut layer = Layer::default();
        for variable in names.iter().filter_map(|(name, _)| self.module.variables.get(&**name)) {
            let text = format!("tfcond.toml lists var.{} as unknown", variable.name);
            let value = variable.unknown(Reason::new(Cause::NoInput, text));
            let input = Input { value, source: InputSource::Unreadable };
            layer.inputs.insert(variable.name.clone(), input);
        }
        Arc::new(layer)
    }

    /// An entry that stands for several roots may name what only some of them declare.
    fn check_declared(
        &mut self,
        name: &str,
        place: Location,
        settings: &ConfiguredScenario,
        scenario: &Scenario,
    ) {
        if !self.lacks(name) {
            return;
        }
        let roots = settings.roots_of_entry.clone();
        let (reader, dialect, key) = (self.reader, self.release.dialect, SmolStr::new(name));
        let is_declared = reader.distill(move |reader| {
            // Only its wrapper knows the module of a root that has none of its own.
            let is_wrapped = |root: &Path| roots.len() > 1 && !reader.is_module(root);
            roots.iter().any(|root| {
                is_wrapped(root) || reader.module(root, dialect).variables.contains_key(&key)
            })
        });
        if !is_declared {
            let problem = self.undeclared(name, place, &settings.roots_of_entry, scenario);
            self.problems.push(problem);
        }
    }
}

pub(super) fn environment(settings: &ConfiguredScenario) -> ScenarioEnv {
    let entry = |it: &Assignment| (it.attribute.name.text.clone(), it.text.clone());
    Arc::new(settings.env.iter().map(entry).collect())
}
