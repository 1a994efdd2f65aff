//! Makes a scenario of each run of a test file, in order, since each builds on those before it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::{Dialect, Feature, evaluate_constant};
use tfcond_syntax::{Block, is_identifier};
use tfcond_value::{Cause, Reason, Type, Value, convert};

use super::assertion::{AssertionScope, unresolved_rule};
use super::expected::expected_failures;
use super::mocks::FileMocks;
use super::outputs::{Outputs, reads_later_run};
use super::report::{Report, invalid};
use super::scope::TestScope;
use super::state::state_after;
use super::validated::{Validated, is_error};
use super::variables::{FileVariables, RunVariables};
use super::{StateKey, no_such_folder};
use crate::Run;
use crate::module::schema::Checker;
use crate::module::test_language::{TEST_FILE, is_apply, keyword};
use crate::paths::{join, relative};
use crate::scenario::run::{Mocks, Standing, State};
use crate::{
    Caveat, Code, Diagnostic, Evaluation, Frame, Layer, Located, Location, Module, Reader, Role,
    Root, Scenario, ScenarioKind, SharedSteps, SourceError, SourceFile, Stage, Symbol,
};

const BROKEN_TEST_FILE: &str = "a test file has an error";

impl Root {
    /// Adds a scenario for each run of the test files.
    pub fn with_test_runs(mut self, reader: &Reader, working_dir: &Path) -> Root {
        let (mut runs, mut problems, steps) = (Vec::new(), Vec::new(), SharedSteps::default());
        for (file, base) in &self.test_files {
            runs.extend(scenarios(reader, &self, file, base, working_dir, &steps, &mut problems));
        }
        self.problems.extend(problems);
        if let Some(obstacle) = self.obstacle_to_testing() {
            for scenario in &mut runs {
                if let Stage::Test(run) = &mut scenario.stage
                    && run.standing != Standing::Refused
                {
                    Arc::make_mut(run).standing = Standing::Uncertain(obstacle);
                }
            }
        }
        self.scenarios.extend(runs);
        self
    }

    /// Terraform loads all the files first, and starts no run if one of them has an error.
    fn obstacle_to_testing(&self) -> Option<&'static str> {
        for problem in self.problems.iter().filter(|it| is_error(it)) {
            let file = &problem.location.file;
            let is_loaded = || self.test_files.iter().any(|(_, base)| base.loads(&file.path));
            match (file.role, problem.code) {
                (Role::Variables, code) if code != Code::InvalidValue && is_loaded() => {
                    return Some("a var file has an error");
                }
                // These come up only once a run has started.
                (_, Code::EvaluationError | Code::InvalidReference | Code::InvalidValue) => {}
                (Role::Test | Role::Configuration, _) => return Some(BROKEN_TEST_FILE),
                _ => {}
            }
        }
        let mut files = self.test_files.iter();
        files.any(|(file, _)| refused_assertions(file).next().is_some()).then_some(BROKEN_TEST_FILE)
    }
}

fn refused_assertions(file: &Arc<SourceFile>) -> impl Iterator<Item = Location> {
    let blocks = file.blocks().flat_map(|block| block.blocks_of("assert").collect::<Vec<_>>());
    blocks
        .map(unresolved_rule)
        .filter(|rule| rule.refusal.is_some())
        .map(|rule| rule.condition_location())
}

/// One scenario for each run of `file`, laid over the inputs of `base`.
fn scenarios(
    reader: &Reader,
    root: &Root,
    file: &Arc<SourceFile>,
    base: &Scenario,
    working_dir: &Path,
    steps: &SharedSteps,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Scenario> {
    let blocks: Vec<_> = file.blocks().collect();
    let runs: Vec<_> =
        blocks.iter().filter(|it| it.kind.text == "run" && !it.labels.is_empty()).collect();
    let keys: Vec<_> = runs.iter().map(|run| state_key(run, &root.dir)).collect();
    let last_users: FxHashMap<_, _> = keys.iter().zip(0..).collect();

    let report = Report { release: root.release, problems, standing: Standing::Sound };
    let mut loader = Loader::new(reader, root, file, &blocks, base, report);
    let path = relative(&file.path, working_dir);
    let mut scenarios = Vec::new();
    for (index, (block, key)) in runs.into_iter().zip(&keys).enumerate() {
        let scenario = loader.scenario(block, key, &path);
        steps.evaluate(reader, root, &scenario, |run| {
            loader.record(run, key, last_users[key] > index)
        });
        scenarios.push(scenario);
    }
    loader.finish();
    scenarios
}

struct Loader<'a> {
    reader: &'a Reader<'a>,
    root: &'a Root,
    file: &'a Arc<SourceFile>,
    base: &'a Scenario,
    report: Report<'a>,
    /// Where the file breaks the language, sorted. Terraform then starts none of its runs.
    faults: Vec<Location>,
    /// Terraform finds that its runs wait for each other, and starts none.
    has_cycle: bool,
    /// A run or a value may be hidden in text that could not be read.
    has_gaps: bool,
    variables: FileVariables,
    mocks: FileMocks,
    outputs: Outputs,
    states: FxHashMap<StateKey, Arc<State>>,
    /// The root module, and each that a run has used.
    modules: FxHashMap<PathBuf, Validated>,
}

impl<'a> Loader<'a> {
    fn new(
        reader: &'a Reader<'a>,
        root: &'a Root,
        file: &'a Arc<SourceFile>,
        blocks: &[Located<Block>],
        base: &'a Scenario,
        mut report: Report<'a>,
    ) -> Loader<'a> {
        let reported = report.problems.len();
        report.problems.extend(file.syntax_problems());
        let mut checker = Checker::default();
        checker.file(file, &TEST_FILE);
        report.add_checked(checker);
        check_run_names(blocks, &mut report);
        let variables = FileVariables::new(file, &mut report);
        let mocks =
            FileMocks::new(file, bare_frame(&Evaluation::new(reader, root, base)), &mut report);

        let errors = report.problems[reported..].iter().filter(|it| it.is_fatal());
        let mut faults: Vec<_> = errors.map(|problem| problem.location.clone()).collect();
        faults.extend(refused_assertions(file));
        faults.sort();
        let hiding = ["variables", "override_resource", "override_data", "override_module"];
        Loader {
            reader,
            root,
            file,
            base,
            report,
            faults,
            has_cycle: root.release.dialect == Dialect::Terraform && reads_later_run(blocks),
            has_gaps: hiding.iter().any(|kind| file.may_hide(kind)),
            variables,
            mocks,
            outputs: Outputs::new(blocks, root.release.dialect),
            states: FxHashMap::default(),
            modules: FxHashMap::from_iter([(
                root.module.dir.clone(),
                Validated::new(reader, root, &root.module, base),
            )]),
        }
    }

    fn scenario(&mut self, block: &Located<Block>, key: &StateKey, path: &str) -> Scenario {
        let name = block.labels[0].text.clone();
        self.report.standing = self.standing_of(block);
        let module = self.module_of(block);
        let doubt = self.doubt_about(block, &module);
        let state = self.state_before(block, key);

        let evaluation = Evaluation::new(self.reader, self.root, self.base);
        let frame = bare_frame(&evaluation);
        let mut variables = self.run_variables(&module, frame);
        let inputs = variables.inputs(block);
        let mut seen = TestScope::new(frame);
        (seen.variables, seen.runs) = (variables.seen.variables, variables.seen.runs);
        let (outputs, release) = (&self.outputs, self.root.release);
        let mut scope = AssertionScope { module: &module, outputs, release, seen: &mut seen };
        let expected_failures = expected_failures(block, &mut self.report);
        let run = Run {
            name: name.clone(),
            block: block.clone(),
            assertions: block.blocks_of("assert").map(|it| scope.rule(it)).collect(),
            is_apply: is_apply(block),
            doubt,
            mocks: Mocks::new(&self.mocks, block, &module, frame, &mut self.report),
            state,
            expected_instances: (expected_failures.iter())
                .filter_map(|it| Some((it.object.symbol_in(&module)?, it.key.clone())))
                .collect(),
            expected_failures,
            standing: self.report.standing,
            variables: seen.variables,
            earlier: Value::open_object(
                seen.runs,
                Reason::new(Cause::Undetermined, "that run's outputs are not known"),
            ),
        };
        Scenario {
            kind: ScenarioKind::TestRun,
            name: format!("{path}::{name}").into(),
            module,
            stage: Stage::Test(Arc::new(run)),
            layers: [
                &self.base.layers[..],
                &[Layer::new(Some(self.file.path.clone()), inputs).into()],
            ]
            .concat(),
            workspace: self.base.workspace.clone(),
            basis: crate::Basis::Stated,
            ..self.base.clone()
        }
    }

    /// Notes what the run of `evaluation` leaves for the later ones.
    fn record(&mut self, evaluation: &Evaluation, key: &StateKey, is_state_used_again: bool) {
        let Some(run) = evaluation.scenario.run() else { return };
        self.outputs.record(run, key, evaluation);
        if run.is_apply && is_state_used_again {
            self.states.insert(key.clone(), Arc::new(state_after(run, evaluation)));
        }
    }

    fn finish(mut self) {
        let (root, evaluation) = (self.root, Evaluation::new(self.reader, self.root, self.base));
        self.run_variables(&root.module, bare_frame(&evaluation)).settle_the_rest();
        let modules = self.modules.values().map(|it| it.module.as_ref()).collect::<Vec<_>>();
        if root.release.dialect == Dialect::Terraform {
            self.mocks
                .overrides
                .strays(&modules)
                .into_iter()
                .for_each(|it| self.report.add(it.with_caveat(Caveat::MayBeSupplied)));
        }
    }

    fn run_variables<'v>(
        &'v mut self,
        module: &'v Module,
        frame: Frame<'v>,
    ) -> RunVariables<'v, 'a> {
        RunVariables {
            file: &mut self.variables,
            outputs: &self.outputs,
            module,
            frame,
            report: &mut self.report,
            seen: TestScope::new(frame),
        }
    }

    fn standing_of(&self, run: &Located<Block>) -> Standing {
        let place = run.location();
        let next = self.faults.partition_point(|it| {
            (&it.file.path, it.range.start()) < (&place.file.path, place.range.start())
        });
        match self.faults.get(next) {
            Some(fault) if place.contains(fault) && !run.body.has_gaps => Standing::Refused,
            _ if self.faults.is_empty() && !self.has_cycle => Standing::Sound,
            _ => Standing::Uncertain(BROKEN_TEST_FILE),
        }
    }

    /// The module under test, which is empty if it cannot be had.
    fn module_of(&mut self, run: &Located<Block>) -> Arc<Module> {
        let module = match run.blocks_of("module").next() {
            Some(block) => self.other_module(&block).unwrap_or_default(),
            None => {
                if self.root.module.files.is_empty() {
                    let detail = "No folder at or above this file has a .tf file. Move the file \
                        into its module's tests folder, or give the run a module block.";
                    let problem = invalid(run.header_location(), "This run has no module to test");
                    self.report.add(problem.with_detail(detail).with_caveat(Caveat::MayBeSupplied));
                }
                self.root.module.clone()
            }
        };
        let validated = self.modules.entry(module.dir.clone()).or_insert_with(|| {
            let validated = Validated::new(self.reader, self.root, &module, self.base);
            self.report.problems.extend(validated.errors.iter().cloned());
            validated
        });
        if run.body.blocks_of("module").next().is_some()
            && self.root.release.dialect == Dialect::Terraform
        {
            for source in &validated.computed_sources {
                let summary = "A module that a run names cannot compute a source";
                let detail = "Terraform loads it with no values. Write the source out, or test this \
                    module from its own folder.";
                self.report.add(
                    Diagnostic::new(Code::NotConstant, source.clone(), summary).with_detail(detail),
                );
            }
        }
        if validated.is_refused {
            self.report.lower(Standing::Refused);
        }
        let has_refused_rule = self.root.module.rules.iter().any(|rule| rule.refusal.is_some());
        if has_refused_rule || !self.modules[&self.root.module.dir].errors.is_empty() {
            self.report.lower(Standing::Uncertain("a module has an error"));
        }
        module
    }

    fn other_module(&mut self, block: &Located<Block>) -> Option<Arc<Module>> {
        let source = block.attribute("source")?;
        let resolver = self.root.resolver(self.reader);
        match resolver.resolve_for_run(&self.root.dir, block)? {
            Ok(resolved) => return Some(resolved.module),
            Err(SourceError::NoSuchFolder) => self.report.add(no_such_folder(&source)),
            Err(error) => {
                self.report.add(error.diagnostic(source.value.as_text()?, source.value_location()));
            }
        }
        None
    }

    fn doubt_about(&self, run: &Block, module: &Module) -> Option<Reason> {
        let narrows = |options: &Arc<Block>| {
            options.body.attribute("target").is_some()
                || keyword(options, "mode") == Some("refresh-only")
        };
        if module.files.is_empty() {
            Some(Reason::new(Cause::ModuleNotInstalled, "the run's module is not installed"))
        } else if self.has_gaps {
            Some(Reason::new(Cause::Mistake, "the test file has a syntax error"))
        } else if run.body.blocks_of("plan_options").any(narrows) {
            Some(Reason::new(Cause::Undetermined, "the run plans only a part of the module"))
        } else {
            None
        }
    }

    fn state_before(&mut self, run: &Block, key: &StateKey) -> Arc<State> {
        let replaces =
            run.body.blocks_of("plan_options").any(|it| it.body.attribute("replace").is_some());
        let first = || if self.file.may_hide("run") { State::Unknown } else { State::Empty };
        let state = self.states.entry(key.clone()).or_insert_with(|| Arc::new(first()));
        let is_replaced = replaces && !matches!(**state, State::Empty);
        if is_replaced || run.body.blocks_of("backend").next().is_some() {
            return Arc::new(State::Unknown);
        }
        state.clone()
    }
}

fn bare_frame<'e>(evaluation: &'e Evaluation<'e>) -> Frame<'e> {
    evaluation.root_instance().frame(Symbol::Run)
}

fn state_key(run: &Block, root: &Path) -> StateKey {
    let named = run.body.attribute("state_key").and_then(|it| evaluate_constant(&it.value).ok());
    if let Some(name) =
        named.and_then(|it| convert(&it, &Type::String).ok()?.as_smol_str().cloned())
    {
        return StateKey::Named(name);
    }
    match run.body.blocks_of("module").find_map(|it| it.body.attribute("source")) {
        Some(source) => StateKey::Module(join(root, source.value.as_text().unwrap_or_default())),
        None => StateKey::Named(SmolStr::default()),
    }
}

fn check_run_names(blocks: &[Located<Block>], report: &mut Report) {
    let mut places = FxHashMap::default();
    for run in blocks.iter().filter(|block| block.kind.text == "run") {
        let [name] = run.labels.as_slice() else { continue };
        let location = run.site.locate(name.range);
        // Releases before those with mocks took any name.
        if !is_identifier(&name.text) && report.release.has(Feature::TestMocks) {
            let detail = "Use letters, digits, _ and -, and start with a letter or _.";
            report
                .add(invalid(location.clone(), "A run cannot have this name").with_detail(detail));
        }
        if let Some(first) = places.insert(&name.text, location.clone())
            && report.release.dialect == Dialect::Terraform
        {
            report.duplicate(&format!("run {:?}", name.text), location, &first);
        }
    }
}
