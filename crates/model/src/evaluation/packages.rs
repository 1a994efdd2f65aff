//! What a root needs to have downloaded: packages and schemas.

use itertools::Itertools;

use super::{Evaluation, Instance};
use crate::resolver::package_of;
use crate::{
    NoSchema, Package, Reader, Resource, ResourceSchema, Root, Scenario, SourceFile, Stage,
    VersionBasis,
};

impl Root {
    /// The packages that it takes from the cache, or lacks. Those that a missing one calls are not
    /// known yet.
    pub fn packages(&self, reader: &Reader) -> Vec<Package> {
        let mut packages = self.wrapper_packages.clone();
        let mut modules = vec![self.module.clone()];
        let runs = self.test_files.iter().flat_map(|(file, _)| SourceFile::blocks(file));
        for run in runs {
            for block in run.body.blocks_of("module") {
                let Some(outcome) = self.resolver(reader).resolve_for_run(&self.dir, block) else {
                    continue;
                };
                packages.extend(package_of(&outcome).cloned());
                modules.extend(outcome.map(|it| it.module));
            }
        }

        // The validation pass enters every call, whatever its `count`.
        let mut has_computed_source = false;
        for module in modules.iter().unique_by(|it| &it.dir) {
            let workspace = self.scenarios[0].workspace.clone();
            let scenario = Scenario { workspace, ..Scenario::empty(module, Stage::Validate) };
            let evaluation = Evaluation::new(reader, self, &scenario);
            packages.extend(evaluation.packages());
            has_computed_source |= evaluation.has_computed_source();
        }
        if has_computed_source {
            for scenario in &self.scenarios {
                packages.extend(Evaluation::new(reader, self, scenario).packages());
            }
        }
        packages.into_iter().unique_by(Package::key).collect()
    }
}

impl Instance<'_> {
    /// The schema of one of its module's resources, if values and errors may rest on it.
    pub fn schema(self, resource: &Resource) -> Result<ResourceSchema, NoSchema> {
        let schema = self.likely_schema(resource)?;
        if self.evaluation.relies_on(&schema) { Ok(schema) } else { Err(NoSchema::UnsureVersion) }
    }

    /// The same, even if the module may well be planned with another version of the provider.
    pub fn likely_schema(self, resource: &Resource) -> Result<ResourceSchema, NoSchema> {
        let Evaluation { reader, root, .. } = self.evaluation;
        root.providers.schema(reader, self.module(), resource)
    }
}

impl Evaluation<'_> {
    /// Whether `schema` is of the version that Terraform would run with, or differs from it only by
    /// additions. A module that is merely called gets the version that its caller chooses.
    pub(super) fn relies_on(&self, schema: &ResourceSchema) -> bool {
        let root = self.root;
        match schema.basis {
            _ if self.scenario.run().is_some() => true,
            VersionBasis::Pinned | VersionBasis::NewestOfMajor => true,
            VersionBasis::Newest => {
                root.is_evident || !root.test_files.is_empty() || *root.dir == root.boundary
            }
            VersionBasis::Guessed => false,
        }
    }

    fn packages(&self) -> Vec<Package> {
        let mut packages = Vec::new();
        for instance in self.instances() {
            let calls = 0..instance.module().calls.len();
            for (_source, outcome) in calls.filter_map(|call| instance.resolve(call)) {
                packages.extend(package_of(&outcome).cloned());
            }
        }
        packages
    }

    fn has_computed_source(&self) -> bool {
        let mut calls = self.instances().flat_map(|instance| instance.module().calls.values());
        calls.any(|call| call.is_computed())
    }
}
