//! The runs of one test file, which are kept while other files are edited.

use std::path::Path;
use std::sync::Arc;

use tfcond_value::Fingerprint;

use super::leftovers::Leftovers;
use super::loader::Loader;
use crate::paths::relative;
use crate::{Diagnostic, Module, Reader, Root, Scenario, SharedSteps, SourceFile, System};

pub(super) struct LoadedFile {
    pub(super) runs: Vec<Scenario>,
    pub(super) problems: Vec<Diagnostic>,
    pub(super) has_broken_module: bool,
    /// What the next file starts with.
    handover: Handover,
    given: Given,
}

#[derive(Clone, Default)]
struct Handover {
    leftovers: Leftovers,
    steps: SharedSteps,
}

/// All that it is made from, besides what it reads.
struct Given {
    module: Arc<Module>,
    rest: Fingerprint,
}

impl LoadedFile {
    pub(super) fn of(
        reader: &Reader,
        root: &Root,
        file: &Arc<SourceFile>,
        base: &Scenario,
        previous: Option<&LoadedFile>,
        working_dir: &Path,
    ) -> Arc<LoadedFile> {
        let mut handover = previous.map(|it| it.handover.clone()).unwrap_or_default();
        let of_root = root.fingerprint_with_tests(base, Some(&file.path));
        // Leftovers are rare, and have places in other files.
        let is_alone = handover.leftovers.is_empty();
        let rest = Fingerprint::of((of_root, handover.steps.left(), working_dir, is_alone));
        let fits = |earlier: &Arc<LoadedFile>| {
            is_alone
                && earlier.given.rest == rest
                && Arc::ptr_eq(&earlier.given.module, &root.module)
        };
        reader.memoize_if((root.dir.clone(), file.path.clone()), fits, |_| {
            root.note_sources(reader, base);
            _ = reader.read(&file.path);
            let mut problems = Vec::new();
            let mut loader =
                Loader::new(reader, root, file, base, &mut handover.leftovers, &mut problems);
            let runs = loader.scenarios(&relative(&file.path, working_dir), &mut handover.steps);
            let has_broken_module = loader.has_broken_module();
            let given = Given { module: root.module.clone(), rest };
            Arc::new(LoadedFile { runs, problems, has_broken_module, handover, given })
        })
    }
}
