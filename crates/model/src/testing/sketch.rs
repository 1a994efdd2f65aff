//! Runs with just their inputs, for a request that should not wait until each has been applied.

use std::path::Path;

use itertools::Itertools;

use super::leftovers::Leftovers;
use super::loader::Loader;
use super::outputs::{named_runs, runs_read_by};
use super::state::state_key;
use crate::paths::relative;
use crate::{Reader, Root, Scenario};

impl Root {
    /// The first `most` runs, each as if no other had left a state, and with no word on whether
    /// Terraform would start it. They are right for whatever reads no resource and no module call.
    ///
    /// `None` if resources may be behind the inputs themselves.
    pub fn sketch_runs(
        &self,
        reader: &Reader,
        working_dir: &Path,
        most: usize,
    ) -> Option<Vec<Scenario>> {
        let mut runs = Vec::new();
        for (file, base) in self.test_files.iter().sorted_by_key(|(file, _)| file.path.as_os_str())
        {
            if runs.len() == most {
                break;
            }
            let builds_on_others = file.blocks().any(|block| {
                block.body.blocks_of("module").next().is_some() || !runs_read_by(&block).is_empty()
            });
            if builds_on_others {
                return None;
            }
            let (mut leftovers, mut problems) = (Leftovers::default(), Vec::new());
            let mut loader = Loader::new(reader, self, file, base, &mut leftovers, &mut problems);
            let path = relative(&file.path, working_dir);
            for block in named_runs(file).take(most - runs.len()) {
                let key = state_key(&block, &self.dir);
                runs.push(loader.scenario(&block, self.module.clone(), &key, &path));
            }
        }
        Some(runs)
    }
}
