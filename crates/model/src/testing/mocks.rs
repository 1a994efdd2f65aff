//! Loads the `mock_provider` blocks of a test file, and hands them to its runs.

use std::iter;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_eval::{Feature, references};
use tfcond_syntax::{Attribute, Block, Body, ExprKind};
use tfcond_value::{Cause, Data, Reason, Type, Value};

use super::overrides::strays;
use super::report::{Report, no_such_folder};
use super::scope::Names;
use crate::module::invalid;
use crate::module::test_language::{MOCK_FILE, keyword};
use crate::paths::join;
use crate::role::is_mock;
use crate::scenario::run::{
    Mock, MockProvider, Mocks, Overrides, ProviderName, listed_aliases, passed_providers,
};
use crate::{
    Caveat, Code, Diagnostic, Frame, Located, Module, ResourceMode, Role, Root, SourceFile, System,
};

/// What holds for all the runs of a file.
pub(super) struct FileMocks {
    pub(super) overrides: Arc<Overrides>,
    /// `None` for a real one.
    providers: FxHashMap<ProviderName, Option<Arc<MockProvider>>>,
}

impl FileMocks {
    /// `init` installs only what some module needs, and a test cannot mock what is not installed.
    pub(super) fn provider_doubt(&self, root: &Root) -> Option<Reason> {
        let is_needed = |name: &str| {
            let mut modules = iter::once(&root.module).chain(root.all_callees());
            let mut sources = root.providers.requirements().map(|it| &it.source);
            name == "terraform"
                || sources.any(|source| source.rsplit('/').next() == Some(name))
                || modules.any(|module| names_provider(module, name))
        };
        let name = self
            .providers
            .keys()
            .map(ProviderName::local_name)
            .filter(|it| !is_needed(it))
            .min()?;
        let text = format!(
            "no module needs the provider {name} of the test file, so init may not install it. \
            Remove it there, or add it to required_providers"
        );
        Some(Reason::new(Cause::Undetermined, text))
    }
}

fn names_provider(module: &Module, name: &str) -> bool {
    let mut labels = module.provider_blocks.iter().flat_map(|block| &block.labels);
    module.providers.contains_key(name) || labels.any(|label| label.text == name)
}

pub(super) struct MockLoader<'a, 'r> {
    pub(super) frame: Frame<'a>,
    pub(super) report: &'a mut Report<'r>,
}

impl MockLoader<'_, '_> {
    pub(super) fn of_file(mut self, file: &Arc<SourceFile>) -> FileMocks {
        let (mut providers, mut places) = (FxHashMap::default(), FxHashMap::default());
        for block in file.blocks() {
            let mock = match block.kind.text.as_str() {
                "provider" => None,
                "mock_provider" => Some(Arc::new(self.provider(&block))),
                _ => continue,
            };
            let Some(name) = ProviderName::of_block(&block) else { continue };
            let mocks_twice = mock.is_some() && matches!(providers.get(&name), Some(Some(_)));
            if let Some(first) = places.insert(name.clone(), block.header_location())
                && !block.body.has_gaps
                && (mocks_twice || !self.report.is_opentofu())
            {
                let what = format!("configuration of provider {name}");
                self.report.duplicate(&what, block.header_location(), &first);
            }
            providers.insert(name, mock);
        }
        FileMocks { overrides: self.overrides(file.blocks(), false).into(), providers }
    }

    pub(super) fn of_run(
        mut self,
        file: &FileMocks,
        run: &Located<Block>,
        module: &Module,
    ) -> Mocks {
        let overrides = [self.overrides(run.blocks(), false).into(), file.overrides.clone()];
        if self.report.is_opentofu() {
            // OpenTofu holds the file's overrides, too, to the module of each run.
            for stray in overrides.iter().flat_map(|it| strays(it, &[module])) {
                self.report.add(stray);
            }
        } else {
            for stray in strays(&overrides[0], &[module]) {
                self.report.add(stray.with_caveat(Caveat::TerraformWarns));
            }
        }

        let mut providers = FxHashMap::default();
        let listed = passed_providers(run);
        if listed.is_empty() {
            let dialect = self.report.release.dialect;
            let handed = file.providers.iter().filter(|(it, _)| it.is_handed_to(module, dialect));
            providers.extend(handed.filter_map(|(name, mock)| Some((name.clone(), mock.clone()?))));
        }
        let may_hide = |kind| run.site.file.may_hide(kind);
        let is_half_typed = may_hide("provider") || may_hide("mock_provider");
        if !is_half_typed {
            self.require_aliases(file, run, module);
        }
        for entry in listed {
            match file.providers.get(&entry.outer) {
                Some(mock) => providers.extend(mock.clone().map(|mock| (entry.inner, mock))),
                None if is_half_typed => {}
                None => {
                    let location = run.site.locate(entry.outer_expr.range);
                    let written = entry.outer.to_string();
                    let summary = format!("The test file has no provider {written}");
                    let names: Vec<_> = file.providers.keys().map(ToString::to_string).collect();
                    let problem = Diagnostic::new(Code::InvalidReference, location, summary);
                    self.report.add(problem.suggesting(&written, names.iter().map(String::as_str)));
                }
            }
        }
        Mocks { overrides, left_over: Arc::default(), providers }
    }

    /// Terraform makes up an empty configuration for a provider, but not for an alias.
    fn require_aliases(&mut self, file: &FileMocks, run: &Located<Block>, module: &Module) {
        if run.body.has_gaps || !module.problems.is_empty() {
            return;
        }
        let listed = passed_providers(run);
        let is_opentofu = self.report.is_opentofu();
        let is_given = |name: &ProviderName| {
            let sees_file = listed.is_empty() || is_opentofu;
            sees_file && file.providers.contains_key(name)
                || listed.iter().any(|it| it.inner == *name)
        };
        let mut needed = ProviderName::aliases_used_in(module).collect_vec();
        // OpenTofu does not mind one that is listed and never used.
        if !is_opentofu {
            needed.extend(listed_aliases(module).into_iter().map(|it| it.name));
        }
        for name in needed.into_iter().filter(|it| it.alias.is_some()).unique() {
            if !is_given(&name) && !name.is_configured_in(module) {
                let summary = format!("This run has no provider {name}, which its module uses");
                let detail = "Add a mock_provider or provider block with that alias. If the run \
                    has providers, list it there too.";
                self.report.refuse(run.header_location(), summary, detail);
            }
        }
    }

    fn provider(&mut self, block: &Located<Block>) -> MockProvider {
        let is_during_plan = keyword(block, "override_during") == Some("plan");
        let mut provider = MockProvider::default();
        // What the block itself says comes first, and so wins over the files in its source.
        for blocks in [block.blocks().collect(), self.shared_blocks(block)] {
            for (target, more) in self.overrides(blocks.iter().cloned(), is_during_plan).by_target {
                provider.overrides.by_target.entry(target).or_default().extend(more);
            }
            let mut places = FxHashMap::default();
            for block in &blocks {
                let (mode, kind) = match (block.kind.text.as_str(), block.labels.as_slice()) {
                    ("mock_resource", [kind]) => (ResourceMode::Managed, &kind.text),
                    ("mock_data", [kind]) => (ResourceMode::Data, &kind.text),
                    _ => continue,
                };
                let location = block.header_location();
                if let Some(first) = places.insert((mode, kind), location.clone()) {
                    self.report.duplicate(&format!("mock of {kind}"), location, &first);
                }
                let mock = self.mock(block, "defaults", is_during_plan);
                provider.defaults.entry((mode, kind.clone())).or_insert(mock);
            }
        }
        provider
    }

    /// The blocks of the mock files in the provider's `source` folder.
    fn shared_blocks(&mut self, provider: &Located<Block>) -> Vec<Located<Block>> {
        let evaluation = self.frame.instance.evaluation;
        let Some(source) = provider.attribute("source") else { return Vec::new() };
        let Some(path) = source.value.as_text() else { return Vec::new() };
        let dir = join(&evaluation.root.dir, path);
        let Ok(entries) = evaluation.reader.list(&dir) else {
            self.report.add(no_such_folder(&source));
            return Vec::new();
        };
        let mut blocks = Vec::new();
        for entry in entries.iter().filter(|entry| !entry.is_dir && is_mock(&entry.name)) {
            let path = dir.join(&entry.name);
            match evaluation.reader.file(&path, Role::Test) {
                Ok(file) => {
                    self.report.check(&file, &MOCK_FILE);
                    blocks.extend(file.blocks());
                }
                Err(error) => self.report.add(Diagnostic::unreadable(&path, &error)),
            }
        }
        blocks
    }

    /// The mock that `block` gives in its argument `name`.
    pub(super) fn mock(
        &mut self,
        block: &Located<Block>,
        name: &str,
        is_during_plan: bool,
    ) -> Mock {
        let is_misspelt =
            |it: &Arc<Attribute>| !matches!(&*it.name.text, "target" | "override_during");
        let Body { attributes, blocks, has_gaps, .. } = &block.body;
        let may_be_mistyped = *has_gaps || !blocks.is_empty() || attributes.iter().any(is_misspelt);
        let values = match block.attribute(name) {
            Some(attribute) => self.values(&attribute),
            None if may_be_mistyped => None,
            None => Some(Mock::default().values),
        };
        let broken = Reason::new(Cause::Mistake, "its mock has an error");
        Mock {
            location: block.attribute(name).map(|it| it.value_location()),
            values: values.unwrap_or(Value::unknown(Type::Dynamic, broken)),
            is_during_plan: keyword(block, "override_during")
                .map_or(is_during_plan, |it| it == "plan"),
        }
    }

    fn values(&mut self, attribute: &Located<Attribute>) -> Option<Value> {
        let (name, site, expr) = (&attribute.name.text, &attribute.site, &attribute.value);
        if let Some(reference) = references(expr).first() {
            let summary = format!("No reference is allowed in {name}");
            let detail = "A mock cannot read variables or runs. Write the value out.";
            let location = site.locate(reference.expr.range);
            self.report
                .add(Diagnostic::new(Code::NotConstant, location, summary).with_detail(detail));
            return None;
        }
        if let Some(call) =
            expr.descendants().iter().find(|it| matches!(it.kind, ExprKind::Call(_)))
        {
            self.report.require(Feature::TestMockFunctions, site.locate(call.range));
        }
        let secrets = &self.frame.instance.evaluation.root.secrets;
        let problem =
            match secrets.withhold(site, expr, Names::default().evaluate(expr, self.frame)) {
                Ok(value) if matches!(value.data(), Data::Object(_) | Data::Unknown(_)) => {
                    return Some(value);
                }
                Ok(_) => invalid(attribute.value_location(), format!("{name} must be an object"))
                    .with_detail(format!("Write {name} = {{ NAME = VALUE }}.")),
                Err(error) => Diagnostic::from_error(Code::EvaluationError, site, &error),
            };
        self.report.add(problem);
        None
    }
}
