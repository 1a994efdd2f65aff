//! What a memoized result takes from its root. A root is loaded anew after each edit, and most of
//! what is made from it depends on only a part of it.

use std::hash::Hash;
use std::path::Path;

use itertools::Itertools;
use tfcond_value::Fingerprint;

use crate::paths::file_name;
use crate::role::is_mock;
use crate::{Reader, Role, Root, Scenario, SourceFile, System};

impl Root {
    /// Stands for all that a child module's evaluation takes from the root, but for its arguments.
    pub(crate) fn fingerprint_for_children(&self) -> Fingerprint {
        self.fingerprint((), |file| {
            file.role == Role::Configuration && file.path.parent() != Some(&self.module.dir)
        })
    }

    /// Stands for all that the judging of a plan takes from the root, but for its sources and
    /// for the failures that tests expect.
    pub fn fingerprint_for(&self, scenario: &Scenario) -> Fingerprint {
        self.fingerprint_with_tests(scenario, None)
    }

    /// The same for the loading of `test_file`, whose runs start from `base`.
    pub(crate) fn fingerprint_with_tests(
        &self,
        base: &Scenario,
        test_file: Option<&Path>,
    ) -> Fingerprint {
        let layers = base.layers.iter().map(|it| (&it.file, it.inputs.len())).collect_vec();
        let of_scenario = (base.kind, base.basis, &base.workspace, &base.state, layers);
        self.fingerprint((self.shape(), of_scenario), |file| match file.role {
            Role::Variables => base.loads(&file.path),
            Role::Test => {
                test_file.is_some_and(|it| it == &*file.path || is_mock(file_name(&file.path)))
            }
            _ => true,
        })
    }

    /// The same for any run. What is secret in its inputs shows in their marks.
    pub fn fingerprint_for_runs(&self) -> Fingerprint {
        self.fingerprint(self.shape(), |file| file.role == Role::Configuration)
    }

    pub fn fingerprint_of_expected_failures(&self) -> Fingerprint {
        let runs = self.scenarios.iter().filter_map(Scenario::run);
        Fingerprint::of_all(
            runs.flat_map(|run| &run.expected_failures).map(|it| &it.object).unique(),
        )
    }

    /// Reads again all that the root and `scenario` are made from, so that a memo depends on it.
    pub fn note_sources(&self, reader: &Reader, scenario: &Scenario) {
        self.note_own_sources(reader);
        scenario.files().for_each(|path| _ = reader.read(path));
    }

    pub fn note_own_sources(&self, reader: &Reader) {
        if let Some(reads) = &self.wrapper_reads {
            return reader.depend_on(reads);
        }
        reader.project(&self.dir);
        reader.module(&self.dir, self.release.dialect);
    }

    /// With `more`, and the secrets of the files that `includes` picks.
    fn fingerprint(&self, more: impl Hash, includes: impl Fn(&SourceFile) -> bool) -> Fingerprint {
        let installed = (self.release, &self.init, &self.providers);
        let place = (&self.dir, &self.boundary, self.may_have_state);
        Fingerprint::of((installed, place, self.secrets.fingerprint(includes), more))
    }

    fn shape(&self) -> impl Hash {
        let counts = (self.module.files.len(), self.test_files.len(), self.scenarios.len());
        // The validation pass takes the values in module sources from the default scenario.
        (counts, self.is_evident, self.scenarios[0].files().collect_vec())
    }
}
