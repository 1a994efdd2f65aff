//! `.tftest.hcl` files: loads each run as a scenario, and predicts its outcome.

mod aftermath;
mod arguments;
mod assertion;
mod expected;
mod file;
mod leftovers;
mod loader;
mod mocks;
mod outputs;
mod overrides;
mod prediction;
mod report;
mod scope;
mod sketch;
mod state;
mod validated;
mod variables;
mod wiring;

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_value::Cause;

use self::assertion::refused_assertions;
use self::file::LoadedFile;
use self::leftovers::Leftovers;
use self::loader::Loader;
pub use self::prediction::Prediction;
use self::report::{BROKEN_MODULE, BROKEN_TEST_FILE, is_error};
use crate::paths::relative;
use crate::scenario::run::Standing;
use crate::{Code, Reader, Role, Root, Scenario, SharedSteps, SourceFile, Stage};

impl Root {
    /// Adds a scenario for each run of the test files.
    pub fn with_test_runs(mut self, reader: &Reader, working_dir: &Path) -> Root {
        let (mut runs, mut problems, mut obstacle) = (Vec::new(), Vec::new(), None);
        let mut previous: Option<Arc<LoadedFile>> = None;
        // The order in which they are run.
        let files = self.test_files.iter().sorted_by_key(|(file, _)| file.path.as_os_str());
        for (file, base) in files {
            let loaded =
                LoadedFile::of(reader, &self, file, base, previous.as_deref(), working_dir);
            runs.extend(loaded.runs.iter().cloned());
            problems.extend(loaded.problems.iter().cloned());
            if loaded.has_broken_module {
                obstacle = Some(BROKEN_MODULE);
            }
            previous = Some(loaded);
        }
        self.problems.extend(problems);
        if let Some(obstacle) = self.obstacle_to_testing().or(obstacle) {
            for scenario in &mut runs {
                if let Stage::Test(run) = &mut scenario.stage
                    && (obstacle != BROKEN_TEST_FILE || run.standing == Standing::Sound)
                {
                    Arc::make_mut(run).obstruct(obstacle);
                }
            }
        }
        self.scenarios.extend(runs);
        self
    }

    /// The runs of a test file that is not among the root's own, as if it were the only one.
    pub fn runs_of_draft(&self, reader: &Reader, file: &Arc<SourceFile>) -> Vec<Scenario> {
        let mut files = self.test_files.iter();
        let neighbour = files.find(|(it, _)| it.path.parent() == file.path.parent());
        let base = neighbour.map_or(&self.scenarios[0], |(_, base)| base);
        let (mut leftovers, mut problems) = (Leftovers::default(), Vec::new());
        Loader::new(reader, self, file, base, &mut leftovers, &mut problems)
            .scenarios(&relative(&file.path, &self.dir), &mut SharedSteps::default())
    }

    /// Terraform loads all the files first, and starts no run if one of them has an error.
    fn obstacle_to_testing(&self) -> Option<Standing> {
        for problem in self.problems.iter().filter(|it| is_error(it)) {
            let file = &problem.location.file;
            let is_loaded = || self.test_files.iter().any(|(_, base)| base.loads(&file.path));
            match (file.role, problem.code) {
                (Role::Variables, code) if code != Code::InvalidValue && is_loaded() => {
                    return Some(Standing::Uncertain(Cause::Mistake, "a var file has an error"));
                }
                // These come up only once a run has started.
                (_, Code::EvaluationError | Code::InvalidReference | Code::InvalidValue) => {}
                (Role::Test, _) => return Some(BROKEN_TEST_FILE),
                (Role::Configuration, _) => return Some(BROKEN_MODULE),
                _ => {}
            }
        }
        let mut files = self.test_files.iter();
        files.any(|(file, _)| !refused_assertions(file).is_empty()).then_some(BROKEN_TEST_FILE)
    }
}
