//! The lazy evaluations that answer an editor's request.

use std::path::Path;
use std::sync::Arc;

use tfcond_model::{Evaluation, Instance, Reader, Role, Root};

use crate::position::Position;
use crate::{Analysis, ScenarioFocus};

pub(crate) const MOST_ROOTS: usize = 8;
const MOST_SCENARIOS: usize = 40;

impl Analysis {
    /// Visits each scenario that the file of `position` has a part in, for what is shown there. Returns
    /// whether there were too many to visit them all.
    pub(crate) fn each_evaluation(
        &self,
        position: &Position,
        mut visit: impl FnMut(&Evaluation),
    ) -> bool {
        let dirs = self.first_roots_reading(&position.site.file.path, MOST_ROOTS + 1);
        let mut visited = 0;
        for dir in dirs.iter().take(MOST_ROOTS) {
            let reader = self.snapshot.reader();
            let load = || Arc::new(self.load_for(&reader, dir, position));
            let root = self.judged_root(dir).unwrap_or_else(load);
            for scenario in self.settings.scenarios(&root) {
                if visited == MOST_SCENARIOS {
                    return true;
                }
                visited += 1;
                visit(&Evaluation::new(&reader, &root, scenario));
            }
        }
        dirs.len() > MOST_ROOTS
    }

    /// Loading test runs in full applies them, which most positions can do without.
    fn load_for(&self, reader: &Reader, dir: &Path, position: &Position) -> Root {
        let working_dir = &self.settings.working_dir;
        self.load_with(reader, dir, |mut root| {
            if self.may_put_off_runs(&root)
                && position.rests_only_on_inputs(&root.module)
                && let Some(runs) = root.sketch_runs(reader, working_dir, MOST_SCENARIOS)
            {
                root.scenarios.extend(runs);
                return root;
            }
            root.with_test_runs(reader, working_dir)
        })
    }

    /// The first answer that a scenario of the nearest root gives for `position`.
    pub(crate) fn ask<T>(
        &self,
        position: &Position,
        question: impl Fn(Instance) -> Option<T>,
    ) -> Option<T> {
        let file = &position.site.file.path;
        // The units that share a wrapper's file have different modules.
        if position.role() == Role::Wrapper {
            let dirs = self.first_roots_reading(file, MOST_ROOTS);
            return dirs.iter().find_map(|it| self.ask_in(it, position, &question));
        }
        let dir = self.root_of(file).or_else(|| self.first_roots_reading(file, 1).pop())?;
        self.ask_in(&dir, position, question)
    }

    fn ask_in<T>(
        &self,
        dir: &Path,
        position: &Position,
        question: impl Fn(Instance) -> Option<T>,
    ) -> Option<T> {
        const MOST_ASKED: usize = 10;
        let reader = self.snapshot.reader();
        let is_relevant = |evaluation: &Evaluation| !position.instances(evaluation).is_empty();
        // `None` if the position is in no scenario.
        let answer_of = |root: &Root| {
            let evaluations =
                self.settings.scenarios(root).map(|it| Evaluation::new(&reader, root, it));
            let mut relevant = evaluations.filter(is_relevant).take(MOST_ASKED).peekable();
            relevant.peek()?;
            Some(relevant.find_map(|it| question(*position.instances(&it).first()?)))
        };
        let root = match self.judged_root(dir) {
            Some(root) => root,
            None => {
                // Plans come first, and loading the runs evaluates them.
                let root = self.load_with(&reader, dir, |root| root);
                if self.may_put_off_runs(&root)
                    && let Some(Some(answer)) = answer_of(&root)
                {
                    return Some(answer);
                }
                Arc::new(root.with_test_runs(&reader, &self.settings.working_dir))
            }
        };
        answer_of(&root).unwrap_or_else(|| {
            question(Evaluation::new(&reader, &root, root.scenarios.first()?).root_instance())
        })
    }

    /// Whether `root` has tests, and no setting names a scenario to look at, which could be any run.
    fn may_put_off_runs(&self, root: &Root) -> bool {
        !root.test_files.is_empty()
            && self.settings.scenario.is_none()
            && self.settings.focus == ScenarioFocus::default()
    }
}
