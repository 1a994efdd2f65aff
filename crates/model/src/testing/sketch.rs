//! Runs with just their inputs, for a request that should not wait until each has been applied.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::Dialect;

use super::file::LoadedFile;
use super::leftovers::Leftovers;
use super::loader::Loader;
use super::outputs::{named_runs, runs_read_by};
use super::state::state_key;
use crate::paths::relative;
use crate::{Reader, Root, Scenario, SourceFile};

impl Root {
    /// At least the first `most` runs, each as if no other had left a state, and with no word on
    /// whether Terraform would start it. They are right for whatever reads no resource and no call.
    ///
    /// A file is loaded in full if resources may be behind its inputs. `None` if that would take
    /// the files before it too.
    pub fn sketch_runs(
        &self,
        reader: &Reader,
        working_dir: &Path,
        most: usize,
    ) -> Option<Vec<Scenario>> {
        let mut runs = Vec::new();
        for (file, base) in self.test_files.iter().sorted_by_key(|(file, _)| file.path.as_os_str())
        {
            if runs.len() >= most {
                break;
            }
            if builds_on_resources(file) {
                // OpenTofu carries overrides from one file to the next.
                if self.release.dialect == Dialect::OpenTofu {
                    return None;
                }
                runs.extend_from_slice(
                    &LoadedFile::of(reader, self, file, base, None, working_dir).runs,
                );
                continue;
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

/// Whether a run reads the outputs of another, or names a module that may call the root's.
fn builds_on_resources(file: &Arc<SourceFile>) -> bool {
    file.blocks().any(|block| {
        block.body.blocks_of("module").next().is_some() || !runs_read_by(&block).is_empty()
    })
}
