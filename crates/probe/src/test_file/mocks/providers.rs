//! Which provider configurations a test file must mock.

use std::collections::BTreeSet;
use std::fmt;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::{Dialect, Feature, references};
use tfcond_model::{Evaluation, Instance, Module, NoSchema, ResourceMode, attribute_name};
use tfcond_syntax::{Block, ExprKind};

/// These only give functions or are built in, so there is nothing to mock.
const NEVER_MOCKED: [&str; 2] = ["hashicorp/assert", "terraform.io/builtin/terraform"];
/// These plan with no credentials and no connection.
const SELF_CONTAINED: [&str; 5] =
    ["hashicorp/local", "hashicorp/null", "hashicorp/random", "hashicorp/time", "hashicorp/tls"];

#[derive(Default)]
pub(super) struct Configurations {
    pub(super) mocked: BTreeSet<Configuration>,
    /// Terraform hands a mock that only a called module uses to no run, unless the run lists it.
    pub(super) must_be_listed: bool,
    pub(super) warnings: Vec<String>,
}

/// Such as `aws` or `aws.east`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Configuration {
    pub(super) name: SmolStr,
    pub(super) alias: Option<SmolStr>,
}

impl Configurations {
    /// Fails with a sentence that says why a provider would have to be the real one.
    pub(super) fn find(evaluation: &Evaluation) -> Result<Configurations, String> {
        let (root, release) = (&*evaluation.root.module, evaluation.root.release);
        let mut real = Vec::from(NEVER_MOCKED.map(SmolStr::from));
        real.extend(sources_with_ephemerals(evaluation)?);
        let is_mocked = |module: &Module, name: &str| !real.contains(&module.provider_source(name));

        let mut found = Configurations::default();
        found.mocked.extend(named_in(root).filter(|it| is_mocked(root, &it.name)));
        for instance in evaluation.instances() {
            found.note_missing_modules(instance);
            found.note_missing_schemas(instance);
            if instance.is_root() {
                continue;
            }
            let (module, address) = (instance.module(), instance.address());
            for Configuration { name, .. } in
                named_in(module).filter(|it| is_mocked(module, &it.name))
            {
                let source = module.provider_source(&name);
                let is_configured =
                    module.is_deployable && provider_blocks(module).any(|it| it.name == name);
                if is_configured && !SELF_CONTAINED.contains(&source.as_str()) {
                    return Err(format!(
                        "{address} configures the provider {name} itself, so no mock reaches it and the tests would use real credentials; move its provider block to the caller"
                    ));
                }
                // Not worth a list in every run, unless it would read something real.
                let is_harmless =
                    SELF_CONTAINED.contains(&source.as_str()) && !reads_data(module, &name);
                if is_harmless
                    || found.mocked.iter().any(|it| root.provider_source(&it.name) == source)
                {
                    continue;
                }
                if root.provider_source(&name) != source {
                    return Err(format!(
                        "only {address} requires the provider {source}, so no test file can mock it; add it to this module's required_providers"
                    ));
                }
                found.mocked.insert(Configuration { name, alias: None });
                found.must_be_listed = release.dialect == Dialect::Terraform;
            }
        }
        if !found.mocked.is_empty() && !release.has(Feature::TestMocks) {
            return Err("this release has no mock_provider; allow a newer one in required_version"
                .to_owned());
        }
        Ok(found)
    }

    fn note_missing_schemas(&mut self, instance: Instance) {
        for resource in instance.module().resources.values() {
            if let Err(NoSchema::NotFetched { provider }) = instance.schema(resource) {
                self.warnings.push(format!(
                    "the schema of {provider} is not fetched, so the mocks go by names alone; if a run fails, run `tfcond fetch` and generate again"
                ));
            }
        }
    }

    fn note_missing_modules(&mut self, instance: Instance) {
        for (index, name) in instance.module().calls.keys().enumerate() {
            if instance.children(index).next().is_none() {
                self.warnings.push(format!(
                    "module.{name} is not installed, so its rules, data sources and providers were not looked at; run `tfcond fetch` and generate again"
                ));
            }
        }
    }
}

/// Terraform refuses an ephemeral resource of a mocked provider, even one with no instance.
fn sources_with_ephemerals(evaluation: &Evaluation) -> Result<Vec<SmolStr>, String> {
    let mut sources = Vec::new();
    for module in evaluation.instances().map(Instance::module) {
        for resource in module.resources.values() {
            let (ResourceMode::Ephemeral, Some(name)) =
                (resource.address.mode, resource.provider_name())
            else {
                continue;
            };
            let source = module.provider_source(name);
            if SELF_CONTAINED.contains(&source.as_str()) {
                sources.push(source);
            } else if evaluation.root.release.dialect == Dialect::Terraform {
                return Err(format!(
                    "Terraform cannot mock {}, so the tests would need real credentials for {name}",
                    resource.address
                ));
            }
        }
    }
    Ok(sources)
}

fn reads_data(module: &Module, provider: &str) -> bool {
    let mut data = module.resources.values().filter(|it| it.address.mode == ResourceMode::Data);
    data.any(|it| it.provider_name() == Some(provider))
}

/// Every configuration that the module requires, configures, uses or passes on.
fn named_in(module: &Module) -> impl Iterator<Item = Configuration> {
    let used = module.resources.values().filter_map(|it| it.provider_name().map(SmolStr::from));
    let passed = module.calls.values().filter_map(|call| call.block.body.attribute("providers"));
    let passed = passed.flat_map(|it| match &it.value.kind {
        ExprKind::Object(items) => items.as_slice(),
        _ => &[],
    });
    let passed = passed.flat_map(|item| references(&item.value)).map(|it| it.root.into());
    let names = module.providers.keys().sorted().cloned().chain(used).chain(passed);
    let aliased = provider_blocks(module).chain(configuration_aliases(module)).collect_vec();
    let names = names.chain(aliased.iter().map(|it| it.name.clone())).unique().collect_vec();
    names.into_iter().map(|name| Configuration { name, alias: None }).chain(aliased)
}

fn provider_blocks(module: &Module) -> impl Iterator<Item = Configuration> {
    let configuration = |block: &Block| {
        let alias = block.body.attribute("alias").and_then(|it| it.value.as_text());
        Some(Configuration {
            name: block.labels.first()?.text.clone(),
            alias: alias.map(SmolStr::new),
        })
    };
    let blocks = module.files.iter().flat_map(|file| file.blocks());
    blocks.filter(|it| it.kind.text == "provider").filter_map(move |it| configuration(&it))
}

fn configuration_aliases(module: &Module) -> Vec<Configuration> {
    let mut aliases = Vec::new();
    for block in module.files.iter().flat_map(|file| file.blocks()) {
        let requirements =
            block.body.blocks_of("required_providers").flat_map(|it| &it.body.attributes);
        // Nothing else in a requirement is a reference.
        for reference in requirements.flat_map(|it| references(&it.value)) {
            let alias = reference.steps.first().and_then(attribute_name).cloned();
            aliases.push(Configuration { name: reference.root.into(), alias });
        }
    }
    aliases
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", [&self.name].into_iter().chain(&self.alias).format("."))
    }
}
