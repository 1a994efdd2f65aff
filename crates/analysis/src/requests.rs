//! The lazy evaluations that answer an editor's request.

use std::path::Path;

use tfcond_model::{Evaluation, Instance, Role};

use crate::Analysis;
use crate::position::Position;

pub(crate) const MOST_ROOTS: usize = 8;

impl Analysis {
    /// Visits each scenario that `file` has a part in. Returns whether there were too many to
    /// visit them all.
    pub(crate) fn each_evaluation(&self, file: &Path, mut visit: impl FnMut(&Evaluation)) -> bool {
        const MOST_SCENARIOS: usize = 40;
        let dirs = self.roots_reading(file);
        let mut visited = 0;
        for dir in dirs.iter().take(MOST_ROOTS) {
            let reader = self.snapshot.reader();
            let root = self.root(&reader, dir);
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

    /// The first answer that a scenario of the nearest root gives for `position`.
    pub(crate) fn ask<T>(
        &self,
        position: &Position,
        question: impl Fn(Instance) -> Option<T>,
    ) -> Option<T> {
        let file = &position.site.file.path;
        // The units that share a wrapper's file have different modules.
        if position.role() == Role::Wrapper {
            let dirs = self.roots_reading(file);
            return dirs
                .iter()
                .take(MOST_ROOTS)
                .find_map(|it| self.ask_in(it, position, &question));
        }
        let dir = self.root_of(file).or_else(|| self.roots_reading(file).into_iter().next())?;
        self.ask_in(&dir, position, question)
    }

    fn ask_in<T>(
        &self,
        dir: &Path,
        position: &Position,
        question: impl Fn(Instance) -> Option<T>,
    ) -> Option<T> {
        const MOST_SCENARIOS: usize = 10;
        let reader = self.snapshot.reader();
        let root = self.root(&reader, dir);
        let evaluate = |scenario| Evaluation::new(&reader, &root, scenario);
        let evaluations = self.settings.scenarios(&root).map(evaluate);
        let mut relevant = evaluations.filter(|it| !position.instances(it).is_empty()).peekable();
        if relevant.peek().is_none() {
            return question(evaluate(root.scenarios.first()?).root_instance());
        }
        relevant.take(MOST_SCENARIOS).find_map(|it| question(*position.instances(&it).first()?))
    }
}
