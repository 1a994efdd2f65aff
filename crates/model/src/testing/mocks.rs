//! Loads the `mock_provider` blocks of a test file, and hands them to its runs.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::{Dialect, Feature, evaluate, references};
use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::{Cause, Data, Reason, Type, Value};

use super::report::{Report, invalid};
use super::scope::TestScope;
use crate::module::schema::Checker;
use crate::module::test_language::{MOCK_FILE, keyword};
use crate::paths::join;
use crate::role::is_mock;
use crate::scenario::run::{Mock, MockProvider, Mocks, Overrides, ProviderName, passed_providers};
use crate::{
    Caveat, Code, Diagnostic, Frame, Located, Location, Module, ResourceMode, Role, SourceFile,
    System,
};

/// What holds for all the runs of a file.
pub(super) struct FileMocks {
    pub(super) overrides: Arc<Overrides>,
    /// `None` for a real one.
    providers: FxHashMap<ProviderName, Option<Arc<MockProvider>>>,
}

impl FileMocks {
    pub(super) fn new(file: &Arc<SourceFile>, frame: Frame, report: &mut Report) -> FileMocks {
        let mut providers = FxHashMap::default();
        let mut places: FxHashMap<ProviderName, (Location, bool)> = FxHashMap::default();
        for block in file.blocks() {
            let mock = match block.kind.text.as_str() {
                "provider" => None,
                "mock_provider" => Some(Arc::new(MockProvider::new(&block, frame, report))),
                _ => continue,
            };
            let Some(name) = ProviderName::of_block(&block) else { continue };
            let (location, is_mock) = (block.header_location(), mock.is_some());
            if let Some((first, was_mock)) =
                places.insert(name.clone(), (location.clone(), is_mock))
                && !block.body.has_gaps
                && (report.release.dialect == Dialect::Terraform || is_mock && was_mock)
            {
                report.duplicate(&format!("configuration of provider {name}"), location, &first);
            }
            providers.insert(name, mock);
        }
        FileMocks {
            overrides: Overrides::new(file.blocks(), false, frame, report).into(),
            providers,
        }
    }
}

impl Mocks {
    pub(super) fn new(
        file: &FileMocks,
        run: &Located<Block>,
        module: &Module,
        frame: Frame,
        report: &mut Report,
    ) -> Mocks {
        let dialect = report.release.dialect;
        let overrides = Overrides::new(run.blocks(), false, frame, report);
        for stray in overrides.strays(&[module]) {
            match dialect {
                Dialect::Terraform => report.add(stray.with_caveat(Caveat::TerraformWarns)),
                Dialect::OpenTofu => report.add(stray),
            }
        }

        // OpenTofu holds the file's overrides to the module of each run.
        if dialect == Dialect::OpenTofu {
            file.overrides.strays(&[module]).into_iter().for_each(|stray| report.add(stray));
        }

        let mut served = FxHashMap::default();
        let listed = passed_providers(run);
        if listed.is_empty() {
            let handed = file.providers.iter().filter(|(it, _)| it.is_handed_to(module, dialect));
            served.extend(handed.filter_map(|(name, mock)| Some((name.clone(), mock.clone()?))));
        }
        let may_hide = |kind| run.site.file.may_hide(kind);
        for entry in listed {
            match file.providers.get(&entry.outer) {
                Some(mock) => served.extend(mock.clone().map(|mock| (entry.inner, mock))),
                None if may_hide("provider") || may_hide("mock_provider") => {}
                None => {
                    let location = run.site.locate(entry.outer_expr.range);
                    let written = entry.outer.to_string();
                    let summary = format!("The test file has no provider {written}");
                    let names: Vec<_> = file.providers.keys().map(ToString::to_string).collect();
                    let problem = Diagnostic::new(Code::InvalidReference, location, summary);
                    report.add(problem.suggesting(&written, names.iter().map(String::as_str)));
                }
            }
        }
        Mocks { overrides: [overrides.into(), file.overrides.clone()], providers: served }
    }
}

impl MockProvider {
    fn new(block: &Located<Block>, frame: Frame, report: &mut Report) -> MockProvider {
        let is_during_plan = keyword(block, "override_during") == Some("plan");
        let mut provider = MockProvider::default();
        // What the block itself says wins over the files in its source.
        for blocks in [block.blocks().collect(), shared_blocks(block, frame, report)] {
            let overrides = Overrides::new(blocks.iter().cloned(), is_during_plan, frame, report);
            provider.overrides.fill_from(overrides);
            provider.add_defaults(&blocks, is_during_plan, frame, report);
        }
        provider
    }

    fn add_defaults(
        &mut self,
        blocks: &[Located<Block>],
        is_during_plan: bool,
        frame: Frame,
        report: &mut Report,
    ) {
        let mut places = FxHashMap::default();
        for block in blocks {
            let (mode, kind) = match (block.kind.text.as_str(), block.labels.as_slice()) {
                ("mock_resource", [kind]) => (ResourceMode::Managed, &kind.text),
                ("mock_data", [kind]) => (ResourceMode::Data, &kind.text),
                _ => continue,
            };
            if let Some(first) = places.insert((mode, kind), block.header_location()) {
                report.duplicate(&format!("mock of {kind}"), block.header_location(), &first);
            }
            let mock = Mock::new(block, "defaults", is_during_plan, frame, report);
            self.defaults.entry((mode, kind.clone())).or_insert(mock);
        }
    }
}

/// The blocks of the mock files in the provider's `source` folder.
fn shared_blocks(
    provider: &Located<Block>,
    frame: Frame,
    report: &mut Report,
) -> Vec<Located<Block>> {
    let evaluation = frame.instance.evaluation;
    let Some(source) = provider.attribute("source") else { return Vec::new() };
    let Some(path) = source.value.as_text() else { return Vec::new() };
    let dir = join(&evaluation.root.dir, path);
    let Ok(entries) = evaluation.reader.list(&dir) else {
        report.add(super::no_such_folder(&source));
        return Vec::new();
    };
    let mut blocks = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.is_dir && is_mock(&entry.name)) {
        let path = dir.join(&entry.name);
        match evaluation.reader.file(&path, Role::Test) {
            Ok(file) => {
                file.syntax_problems().into_iter().for_each(|problem| report.add(problem));
                let mut checker = Checker::default();
                checker.file(&file, &MOCK_FILE);
                report.add_checked(checker);
                blocks.extend(file.blocks());
            }
            Err(error) => report.add(Diagnostic::unreadable(&path, &error)),
        }
    }
    blocks
}

impl Mock {
    /// The mock that `block` gives in its argument `name`.
    pub(super) fn new(
        block: &Located<Block>,
        name: &str,
        is_during_plan: bool,
        frame: Frame,
        report: &mut Report,
    ) -> Mock {
        let is_misspelt = || {
            let known = ["target", "override_during"];
            block.body.attributes.iter().any(|it| !known.contains(&it.name.text.as_str()))
        };
        let values = match block.attribute(name) {
            Some(attribute) => object(&attribute, frame, report),
            None if block.body.has_gaps || !block.body.blocks.is_empty() || is_misspelt() => None,
            None => Some(Value::object::<SmolStr>([])),
        };
        Mock {
            values: values.unwrap_or_else(|| {
                Value::unknown(Type::Dynamic, Reason::new(Cause::Mistake, "its mock has an error"))
            }),
            is_during_plan: keyword(block, "override_during")
                .map_or(is_during_plan, |it| it == "plan"),
        }
    }
}

fn object(attribute: &Located<Attribute>, frame: Frame, report: &mut Report) -> Option<Value> {
    let (name, site) = (&attribute.name.text, &attribute.site);
    if let Some(reference) = references(&attribute.value).first() {
        let summary = format!("No reference is allowed in {name}");
        let problem =
            Diagnostic::new(Code::NotConstant, site.locate(reference.expr.range), summary);
        report
            .add(problem.with_detail("A mock cannot read variables or runs. Write the value out."));
        return None;
    }
    let parts = attribute.value.descendants();
    if let Some(call) = parts.iter().find(|it| matches!(it.kind, ExprKind::Call(_))) {
        report.require(Feature::TestMockFunctions, site.locate(call.range));
    }
    let secrets = &frame.instance.evaluation.root.secrets;
    let value = secrets
        .withhold(site, &attribute.value, evaluate(&attribute.value, &TestScope::new(frame)))
        .inspect_err(|error| report.add(Diagnostic::from_error(Code::EvaluationError, site, error)))
        .ok()?;
    if !matches!(value.data(), Data::Object(_) | Data::Unknown(_)) {
        let detail = format!("Write {name} = {{ NAME = VALUE }}.");
        let problem = invalid(attribute.value_location(), format!("{name} must be an object"));
        report.add(problem.with_detail(detail));
        return None;
    }
    Some(value)
}
