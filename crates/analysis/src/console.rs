//! Evaluating expressions in a root module, as `terraform console` does.

use std::path::Path;

use tfcond_eval::{evaluate, references};
use tfcond_model::{Evaluation, Role, Scenario, Stage, Symbol};
use tfcond_syntax::parse_expression;
use tfcond_value::Value;

use crate::findings::provisos;
use crate::{Analysis, Diagnostic, Settings, policy};

pub struct Console<'e> {
    evaluation: &'e Evaluation<'e>,
    /// The same scenario with no state, if it has one.
    stateless: Option<&'e Evaluation<'e>>,
    settings: &'e Settings,
}

impl Analysis {
    /// In the scenario that the settings name, or else the default one.
    pub fn console<T>(&self, dir: &Path, session: impl FnOnce(&Console) -> T) -> T {
        let reader = self.snapshot.reader();
        let root = self.load(&reader, dir);
        let scenario = self.settings.scenarios(&root).next().unwrap_or(&root.scenarios[0]);
        let mut scenario = scenario.clone();
        // A run's stage holds its mocks and overrides.
        if scenario.run().is_none() {
            scenario.stage = Stage::Console;
        }
        let bare = scenario.state.is_some().then(|| provisos::without_state(&scenario));
        let stateless = bare.as_ref().map(|it| Evaluation::new(&reader, &root, it));
        session(&Console {
            evaluation: &Evaluation::new(&reader, &root, &scenario),
            stateless: stateless.as_ref(),
            settings: &self.settings,
        })
    }
}

impl Console<'_> {
    /// The names of all the scenarios of the root.
    pub fn scenarios(&self) -> impl Iterator<Item = &str> {
        self.evaluation.root.scenarios.iter().map(|scenario| scenario.name.as_str())
    }

    pub fn evaluate(&self, text: &str) -> Result<Value, String> {
        let expr = parse_expression(text).map_err(|error| error.message)?;
        // A session may be of any length, so each expression has the whole budget.
        self.evaluation.budget.renew();
        let root = self.evaluation.root_instance();
        for reference in references(&expr) {
            root.module().check_reference(&reference).map_err(|error| error.to_string())?;
        }
        let value =
            evaluate(&expr, &root.frame(Symbol::Console)).map_err(|error| error.to_string())?;
        // An error in a local leaves an unknown, which must not pass for a value yet to come.
        match self.evaluation.error_behind(&expr).filter(|_| !value.is_wholly_known()) {
            Some(problem) => Err(format!("{}: {}", problem.summary, problem.detail)),
            None => Ok(value),
        }
    }

    /// The state that `value`, the value of `text`, rests on, and what must hold for it to be right.
    pub fn proviso(&self, text: &str, value: &Value) -> Option<String> {
        let (stateless, expr) = (self.stateless?, parse_expression(text).ok()?);
        stateless.budget.renew();
        let bare = evaluate(&expr, &stateless.root_instance().frame(Symbol::Console));
        let is_firm = bare.is_ok_and(|it| it.is_wholly_known());
        let is_blank = value.as_unknown().is_some_and(|it| it.known_attributes().is_none());
        if is_firm || is_blank {
            return None;
        }
        let frame = self.evaluation.root_instance().frame(Symbol::Console);
        let recordings = provisos::recordings_behind(frame, self.evaluation.named_in(&expr));
        provisos::describe(&recordings, self.settings)
    }

    /// The errors in the module and this scenario's inputs, which leave some values unknown.
    pub fn problems(&self) -> Vec<Diagnostic> {
        let (root, instance) = (self.evaluation.root, self.evaluation.root_instance());
        let module = instance.module();
        (0..module.variables.len()).for_each(|index| _ = instance.variable(index));
        let faults = self.evaluation.faults().into_iter().map(|(_, fault)| fault);
        let problems = module.problems.iter().chain(&root.problems).cloned().chain(faults);
        let is_elsewhere = |problem: &Diagnostic| {
            let path = &problem.location.file.path;
            let is_loaded_by = |scenario: &Scenario| scenario.loads(path);
            let scenario = self.evaluation.scenario;
            if Role::of(path) == Role::Test {
                let run = scenario.run();
                return !run.is_some_and(|run| run.block.location().contains(&problem.location));
            }
            root.scenarios.iter().any(is_loaded_by) && !is_loaded_by(scenario)
        };
        problems
            .filter(|problem| problem.is_fatal() && !is_elsewhere(problem))
            .map(|problem| policy::without_secrets(problem, root))
            .collect()
    }
}
