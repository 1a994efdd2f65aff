//! The scenarios of the var files that were paired with a root.

use super::{Discovery, Scenario, ScenarioBasis, ScenarioKind, var_file, workspace};
use crate::layout::{Deployment, Stray};
use crate::paths::relative;
use crate::wording::enumerate;
use crate::{Caveat, Code, Diagnostic, Role};

impl Discovery<'_> {
    /// Leaves out the files that any of `taken` loads.
    pub(crate) fn of_var_files(
        &mut self,
        default: &Scenario,
        taken: &[&Scenario],
    ) -> Vec<Scenario> {
        let is_free = |path| !taken.iter().any(|it| it.loads(path));
        let inputs = self.inputs;
        let strays = inputs.strays.iter().filter(|it| is_free(&it.path));
        strays.for_each(|stray| self.report_stray(stray));

        let deployments: Vec<_> =
            inputs.deployments.iter().filter(|it| is_free(&it.file)).collect();
        self.reader.in_parallel(&deployments, |reader, it| var_file::layer(reader, &it.file));
        let workspaces = workspace::named_by_each(self.reader, &deployments, self.module);
        let deployments = deployments.into_iter().zip(workspaces);
        deployments.map(|(it, workspace)| self.of_deployment(it, workspace, default)).collect()
    }

    fn of_deployment(
        &mut self,
        deployment: &Deployment,
        workspace: Option<&str>,
        default: &Scenario,
    ) -> Scenario {
        let Deployment { beneath, file, is_guess, evidence } = deployment;
        let mut scenario = Scenario {
            kind: ScenarioKind::VarFile,
            name: relative(file, self.working_dir).into(),
            basis: if *is_guess { ScenarioBasis::Guessed } else { ScenarioBasis::Found },
            evidence: evidence.clone(),
            ..default.clone()
        };
        for path in beneath.iter().filter(|it| !default.loads(it)).chain([file]) {
            self.add_file(&mut scenario, path);
        }
        let required = self.module.variables.values().filter(|it| it.default_attribute.is_none());
        let (set, unset): (Vec<_>, Vec<_>) =
            required.map(|it| &it.name).partition(|it| scenario.input(it).is_some());
        if !unset.is_empty() {
            scenario.evidence.push(format!("Required, but not set: {}.", enumerate(&unset, 4)));
        } else if !set.is_empty() {
            scenario.evidence.push("Every required variable is set.".to_owned());
        }
        if *is_guess {
            scenario
                .evidence
                .push("This is a guess, which a [[scenario]] would settle.".to_owned());
        }
        if self.stated_workspace().is_none()
            && let Some(name) = workspace
        {
            scenario.evidence.push(format!("It is named for the workspace {name:?}."));
            scenario.workspace = Some(name.into());
        }
        scenario
    }

    fn report_stray(&mut self, Stray { path, is_unused }: &Stray) {
        // Whichever module it is for, Terraform cannot load it. Far from any, it may be a template.
        let layer = var_file::layer(self.reader, path);
        let is_near_module = !self.module.variables.is_empty();
        let mut problems = layer.problems.clone();
        problems.retain(|it| it.code != Code::NotConstant && (is_near_module || !it.is_fatal()));
        for problem in problems.iter_mut().filter(|it| it.is_fatal()) {
            problem.caveats.push(Caveat::NotReachedYet);
        }

        if problems.is_empty()
            && *is_unused
            && let Ok(file) = self.reader.file(path, Role::Variables)
        {
            let start = file.locate(Default::default());
            let detail = "Its values are not judged. List it under var_files of a [[scenario]] in \
                tfcond.toml, or under exclude if nothing uses it.";
            let problem =
                Diagnostic::new(Code::VarFileUnused, start, "No root takes this var file");
            problems.push(problem.with_detail(detail));
        }
        self.problems.extend(problems);
    }
}
