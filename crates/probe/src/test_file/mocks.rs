//! The `mock_provider` and `override_*` blocks that let a module plan with no credentials.

mod existing;
mod providers;
mod reads;

use std::collections::BTreeMap;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::{Evaluation, Reader, Root};
use tfcond_value::{Quoted, Value};

use self::providers::Configurations;
use super::forms::Cloud;
use super::hcl::{Body, expression, object};
use super::leaves::Assignment;
use super::secrecy::SecretTexts;

pub(super) struct Mocks {
    configurations: Configurations,
    contents: Contents,
    /// Those that the module has resources in, the most used first.
    pub(super) clouds: Vec<Cloud>,
}

#[derive(Default)]
struct Contents {
    /// By the provider's local name. Its aliases get the same.
    providers: BTreeMap<SmolStr, ProviderMock>,
    /// By the kind of block and its target.
    overrides: BTreeMap<(SmolStr, String), Assignment>,
}

#[derive(Default)]
struct ProviderMock {
    /// A folder of mock files.
    source: Option<String>,
    /// The types that those files mock.
    in_source: Vec<SmolStr>,
    /// By the type of data source.
    data: BTreeMap<SmolStr, Assignment>,
}

impl Mocks {
    /// Fails with a sentence that says why the module cannot be planned under mocks.
    pub(super) fn new(
        reader: &Reader,
        root: &Root,
        secrets: &mut SecretTexts,
    ) -> Result<Mocks, String> {
        // This pass enters each call once, whatever its count is.
        let scenario = root.validation_scenario();
        let evaluation = Evaluation::new(reader, root, &scenario);
        let configurations = Configurations::find(&evaluation)?;

        let resources = evaluation.instances().flat_map(|it| it.module().resources.keys());
        let clouds = resources.filter_map(|it| Cloud::of(&it.kind)).collect_vec();
        let uses = clouds.iter().counts();
        let clouds = clouds.iter().unique().sorted_by_key(|it| std::cmp::Reverse(uses[it]));
        let clouds = clouds.copied().collect_vec();

        let mut contents = existing::contents(&evaluation, secrets);
        reads::add_defaults(&evaluation, &clouds, &mut contents);
        Ok(Mocks { configurations, contents, clouds })
    }

    /// What the user should know before running the tests.
    pub(super) fn warnings(&self) -> &[String] {
        &self.configurations.warnings
    }

    pub(super) fn write(&self, file: &mut Body) {
        let blank = ProviderMock::default();
        for configuration in &self.configurations.mocked {
            let mock = self.contents.providers.get(&configuration.name).unwrap_or(&blank);
            let settings =
                [("alias", configuration.alias.as_deref()), ("source", mock.source.as_deref())];
            let mut body = Body::default();
            body.attributes(
                settings.into_iter().filter_map(|(name, it)| Some((name, Quoted(it?).to_string()))),
            );
            for (kind, defaults) in mock.data.iter().filter(|(_, it)| !it.is_empty()) {
                let mut data = Body::default();
                data.attributes([("defaults", record(defaults))]);
                body.block(&format!("mock_data {}", Quoted(kind)), &data);
            }
            file.block(&format!("mock_provider {}", Quoted(&configuration.name)), &body);
        }
        for ((kind, target), values) in &self.contents.overrides {
            let name = if kind == "override_module" { "outputs" } else { "values" };
            let mut body = Body::default();
            body.attributes([("target", target.clone()), (name, record(values))]);
            file.block(kind, &body);
        }
    }

    /// The body of a run under these mocks.
    pub(super) fn run(&self, inputs: &Assignment, expected_failure: Option<&str>) -> Body {
        let mut body = Body::default();
        body.attributes([("command", "plan".to_owned())]);
        if self.configurations.must_be_listed {
            let names =
                self.configurations.mocked.iter().map(|it| (it.to_string(), it.to_string()));
            body.attributes([("providers", object(names))]);
        }
        write_variables(&mut body, inputs);
        body.attributes(expected_failure.map(|it| ("expect_failures", format!("[{it}]"))));
        body
    }
}

pub(super) fn write_variables(body: &mut Body, inputs: &Assignment) {
    let mut variables = Body::default();
    variables.attributes(inputs.iter().map(|(name, value)| (name, expression(value))));
    if !variables.is_empty() {
        body.block("variables", &variables);
    }
}

fn record(values: &Assignment) -> String {
    expression(&Value::object(values.clone()))
}
