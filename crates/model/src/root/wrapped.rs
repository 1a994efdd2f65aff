//! A root for which a wrapper, such as Terragrunt, runs Terraform.

use std::path::Path;
use std::sync::Arc;

use tfcond_eval::Release;

use super::{Root, has_state};
use crate::layout::FolderInputs;
use crate::scenario::Discovery;
use crate::secrets::Secrets;
use crate::{
    CommandInput, Diagnostic, DirEntry, InitState, Module, PassedInputs, Providers, Reader,
    Scenario, ScenarioEnv, SourceFile, Stage, System, WorkingFolder, release,
};

/// What a wrapper passes to a module, when these variables are put over the real environment.
type Pass<'a> = &'a dyn Fn(&Module, &WorkingFolder, &ScenarioEnv) -> PassedInputs;

impl Root {
    /// `dir` is where the wrapper runs, and names the root.
    pub fn wrapped(
        reader: &Reader,
        dir: &Path,
        folder: WorkingFolder,
        pass: Pass,
        options: &[CommandInput],
        working_dir: &Path,
    ) -> Root {
        let project = reader.project(dir);
        let mut problems = project.problems.clone();
        problems.extend(project.unused_excludes(reader));
        let (init, release) = init_and_release(reader, dir, &folder, &mut problems);
        let module = folder.module(reader, release.dialect);

        let mut discovery = Discovery {
            reader,
            dir,
            module: &module,
            project: &project,
            release,
            inputs: &FolderInputs::default(),
            working_dir,
            problems: &mut problems,
        };
        let scenarios = discovery.wrapped(&folder, &|env| pass(&module, &folder, env), options);
        let mut root = Root {
            dir: dir.into(),
            release,
            is_evident: true,
            may_have_state: module.has_backend
                || folder.has_backend
                || folder.is_partial
                || folder.initialized_dir.is_some()
                || has_state(reader, &folder.own_dir, &scenarios),
            boundary: reader.boundary(dir),
            call_tree: super::callees::find(reader, &module, release.dialect, &init).into(),
            module,
            project,
            init,
            providers: Providers::default(),
            scenarios,
            test_files: Vec::new(),
            problems,
            secrets: Secrets::default(),
            working_folder: Some(folder),
            wrapper_packages: Vec::new(),
            wrapper_reads: None,
        };
        root.survey_modules(reader);
        root
    }

    /// The same with only its syntax to judge, for a module that is judged only as a part of other roots.
    pub fn emptied(self) -> Root {
        let module = Arc::new(Module::empty(&self.dir));
        let syntax_errors = self.module.files.iter().flat_map(SourceFile::syntax_problems);
        Root {
            scenarios: vec![Scenario::empty(&module, Stage::Plan)],
            test_files: Vec::new(),
            problems: self.project.problems.iter().cloned().chain(syntax_errors).collect(),
            module,
            ..self
        }
    }

    /// Whether the file at `path` came with a download that the wrapper makes.
    pub fn has_downloaded(&self, path: &Path) -> bool {
        self.working_folder.as_ref().is_some_and(|it| it.download_around(path).is_some())
    }
}

/// Most folders that a wrapper runs in hold no tool's settings or state. Those with one parent and
/// one module then have the same release, which is worked out once.
fn init_and_release(
    reader: &Reader,
    dir: &Path,
    folder: &WorkingFolder,
    problems: &mut Vec<Diagnostic>,
) -> (InitState, Release) {
    let is_plain = |it: &DirEntry| !it.name.starts_with('.') && it.name.ends_with(".hcl");
    let is_bare = reader.list(&folder.own_dir).is_ok_and(|it| it.iter().all(is_plain));
    if is_bare
        && folder.initialized_dir.is_none()
        && let Some(parent) = dir.parent()
    {
        let (release, found) =
            reader.memoize((parent.to_owned(), folder.module_dir.clone()), |_| {
                let (project, init, mut found) =
                    (reader.project(parent), InitState::default(), Vec::new());
                let (release, _) = release::detect(
                    reader,
                    parent,
                    &folder.module_dir,
                    &project,
                    &init,
                    &mut found,
                );
                (release, found)
            });
        problems.extend(found);
        return (InitState::default(), release);
    }
    let init = InitState::load(reader, folder.initialized_dir.as_ref().unwrap_or(&folder.own_dir));
    let (release, _) =
        release::detect(reader, dir, &folder.module_dir, &reader.project(dir), &init, problems);
    (init, release)
}
