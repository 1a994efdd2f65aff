//! Finds the instances of one module, without expanding the calls that cannot lead to it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Evaluation, Instance};
use crate::paths::join;
use crate::resolver::init_folder_around;
use crate::{Module, ModuleCache, ModuleCall};

impl Evaluation<'_> {
    /// The instances of the module in `dir`.
    pub fn instances_of(&self, dir: &Path) -> Vec<Instance<'_>> {
        let is_fetched = ModuleCache::package_around(self.reader, dir).is_some();
        let is_installed = self.root.init.has_module_in(dir) || is_fetched;
        let mut search =
            CallerSearch { evaluation: self, wanted: dir, is_installed, answers: <_>::default() };
        let (mut found, mut pending) = (Vec::new(), vec![self.root_instance()]);
        while let Some(instance) = pending.pop() {
            let module = instance.module();
            if module.dir == dir {
                found.push(instance);
                continue;
            }
            let calls = module.calls.values().enumerate().rev();
            let leading = calls.filter(|(_, call)| search.may_lead_there(module, call));
            pending.extend(leading.flat_map(|(index, _)| instance.children(index).rev()));
        }
        found
    }
}

struct CallerSearch<'a> {
    evaluation: &'a Evaluation<'a>,
    wanted: &'a Path,
    is_installed: bool,
    /// Whether each module calls the wanted one, directly or not.
    answers: FxHashMap<PathBuf, bool>,
}

impl CallerSearch<'_> {
    fn may_lead_there(&mut self, caller: &Module, call: &ModuleCall) -> bool {
        let Some(source) = call.local_source() else {
            let is_computed = call.source.as_ref().is_some_and(|it| it.value.as_text().is_none());
            return self.is_installed || is_computed;
        };
        let dir = join(&caller.dir, source);
        if dir == self.wanted || self.is_installed && init_folder_around(&dir).is_some() {
            return true;
        }
        if let Some(&answer) = self.answers.get(&dir) {
            return answer;
        }
        // Ends the search in a module that calls itself.
        self.answers.insert(dir.clone(), true);
        let callee = self.evaluation.module(&dir);
        let answer = callee.calls.values().any(|inner| self.may_lead_there(&callee, inner));
        self.answers.insert(dir, answer);
        answer
    }
}
