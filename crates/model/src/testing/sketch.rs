//! Runs with just their inputs, for a request that should not wait until each has been applied.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::Dialect;

use super::file::LoadedFile;
use super::leftovers::Leftovers;
use super::loader::Loader;
use super::outputs::{named_runs, runs_read_by};
use crate::paths::relative;
use crate::{Reader, Root, Scenario, SourceFile};

impl Root {
    /// At least the first `most` runs, each as if no other had left a state, and with no word on
    /// whether Terraform would start it. They are right for whatever in the root module reads no
    /// resource and no call.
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
            if self.builds_on_resources(reader, file) {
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
            let blocks = named_runs(file).take(most - runs.len());
            runs.extend(blocks.map(|block| loader.sketch(&block, &path)));
        }
        Some(runs)
    }

    /// Whether a run reads the outputs of another, or names a module that may call the root's.
    fn builds_on_resources(&self, reader: &Reader, file: &Arc<SourceFile>) -> bool {
        let names_module = file.blocks().any(|it| it.body.blocks_of("module").next().is_some());
        file.blocks().any(|block| !runs_read_by(&block).is_empty())
            || names_module && !self.likely_call_tree(reader).callers(0).is_empty()
    }
}
