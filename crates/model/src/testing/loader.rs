//! Makes a scenario of each run of a test file, in order, since each builds on those before it.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfcond_eval::Feature;
use tfcond_syntax::{Block, TextRange, is_identifier};
use tfcond_value::{Cause, Reason, Value};

use super::aftermath::{Aftermath, Wanted};
use super::assertion::{AssertionScope, refused_assertions};
use super::expected::expected_failures;
use super::leftovers::{Leftovers, UNDER_LEFTOVER};
use super::mocks::{FileMocks, MockLoader};
use super::outputs::{Outputs, named_runs, reads_later_run, unknown_outputs};
use super::overrides::strays;
use super::prediction::BESIDE_MISTAKE;
use super::report::{AFTER_MARKED_INPUT, BROKEN_TEST_FILE, Report, no_such_folder};
use super::scope::Names;
use super::state::{StateKey, state_key};
use super::validated::Validated;
use super::variables::{FileVariables, RunVariables};
use crate::module::test_language::{TEST_FILE, is_apply, keyword};
use crate::module::{Table, invalid};
use crate::scenario::run::{Mocks, Run, Sample, Standing, State};
use crate::{
    Caveat, Code, Diagnostic, Evaluation, Frame, Layer, Located, Location, Module, Reader, Root,
    Scenario, ScenarioKind, SharedSteps, SourceError, SourceFile, Stage, Symbol,
};

pub(super) struct Loader<'a> {
    reader: &'a Reader<'a>,
    root: &'a Root,
    file: &'a Arc<SourceFile>,
    base: &'a Scenario,
    report: Report<'a>,
    /// Where the file breaks the language, sorted. Terraform then starts none of its runs.
    faults: Vec<Location>,
    /// Terraform finds that its runs wait for each other, and starts none.
    has_cycle: bool,
    variables: FileVariables,
    mocks: FileMocks,
    /// Why Terraform may refuse one of the file's providers.
    provider_doubt: Option<Reason>,
    leftovers: &'a mut Leftovers,
    outputs: Outputs,
    states: FxHashMap<StateKey, Arc<State>>,
    /// The root module, and each that a run has used.
    modules: FxHashMap<PathBuf, Validated>,
    sample: Option<Sample>,
}

impl<'a> Loader<'a> {
    /// The runs of `file` are laid over the inputs of `base`.
    pub(super) fn new(
        reader: &'a Reader<'a>,
        root: &'a Root,
        file: &'a Arc<SourceFile>,
        base: &'a Scenario,
        leftovers: &'a mut Leftovers,
        problems: &'a mut Vec<Diagnostic>,
    ) -> Loader<'a> {
        let reported = problems.len();
        let mut report = Report {
            release: root.release,
            problems,
            standing: Standing::Sound,
            has_marked_input: false,
        };
        report.check(file, &TEST_FILE);
        check_run_names(file, &mut report);
        let variables = FileVariables::new(file, &mut report);
        let evaluation = Evaluation::new(reader, root, base);
        let mocks =
            MockLoader { frame: bare_frame(&evaluation), report: &mut report }.of_file(file);

        let mut faults = refused_assertions(file);
        let errors = report.problems[reported..].iter().filter(|it| it.is_fatal());
        faults.extend(errors.map(|problem| problem.location.clone()));
        faults.sort();
        Loader {
            reader,
            root,
            file,
            base,
            faults,
            has_cycle: !report.is_opentofu() && reads_later_run(file),
            report,
            variables,
            provider_doubt: mocks.provider_doubt(root),
            mocks,
            leftovers,
            outputs: Outputs::new(file, root.release.dialect),
            states: FxHashMap::default(),
            modules: FxHashMap::default(),
            sample: None,
        }
    }

    /// `path` is the file's, as the names of scenarios have it.
    pub(super) fn scenarios(&mut self, path: &str, steps: &mut SharedSteps) -> Vec<Scenario> {
        let leftovers = self.leftovers.clone();
        self.validate(&self.root.module);
        let mut scenarios = self.runs(path, steps);
        self.check_what_no_run_uses();

        let may_make_up_strings = |it: &Scenario| {
            let (validated, dialect) = (&self.modules[&it.module.dir], self.root.release.dialect);
            it.run().is_some_and(|run| validated.may_make_up_strings(run, dialect))
        };
        // Those after it may read what it leaves.
        let Some(first) = scenarios.iter().position(may_make_up_strings) else { return scenarios };
        for sample in Sample::ALL {
            let (mut leftovers, mut problems) = (leftovers.clone(), Vec::new());
            let Loader { reader, root, file, base, .. } = *self;
            let loader = Loader::new(reader, root, file, base, &mut leftovers, &mut problems);
            let mut loader =
                Loader { modules: self.modules.clone(), sample: Some(sample), ..loader };
            for (scenario, sampled) in
                scenarios.iter_mut().zip(loader.runs(path, steps)).skip(first)
            {
                if let Stage::Test(run) = &mut scenario.stage {
                    Arc::make_mut(run).samples.push(sampled);
                }
            }
        }
        scenarios
    }

    fn runs(&mut self, path: &str, steps: &mut SharedSteps) -> Vec<Scenario> {
        let runs: Vec<_> = named_runs(self.file).collect();
        let keys: Vec<_> = runs.iter().map(|run| state_key(run, &self.root.dir)).collect();
        let last_users: FxHashMap<_, _> = keys.iter().zip(0..).collect();
        let mut scenarios = Vec::new();
        for (index, (block, key)) in runs.iter().zip(&keys).enumerate() {
            self.report.standing = self.standing_of(block);
            let module = self.module_of(block);
            let scenario = self.scenario(block, module, key, path);
            if let Some(run) = scenario.run() {
                let is_state_used = run.is_apply && last_users[key] > index;
                let wanted = Wanted { outputs: self.outputs.wants(run), state: is_state_used };
                let left =
                    Aftermath::of(self.reader, self.root, &scenario, run, wanted, steps.left());
                self.outputs.record(run, key, left.outputs);
                self.states.extend(left.state.map(|state| (key.clone(), state)));
                if left.has_run_away {
                    steps.note_runaway();
                }
            }
            scenarios.push(scenario);
        }
        scenarios
    }

    /// Whether the root module, or one that a run has used, has an error in its text.
    pub(super) fn has_broken_module(&self) -> bool {
        self.modules.values().any(|it| !it.can_be_loaded)
    }

    /// The run in `block`, with no validation of its module, and as if none had been before it.
    pub(super) fn sketch(&mut self, block: &Located<Block>, path: &str) -> Scenario {
        let module = match block.blocks_of("module").next() {
            Some(other) => self.other_module(&other).unwrap_or_default(),
            None => self.root.module.clone(),
        };
        self.scenario(block, module, &state_key(block, &self.root.dir), path)
    }

    fn scenario(
        &mut self,
        block: &Located<Block>,
        module: Arc<Module>,
        key: &StateKey,
        path: &str,
    ) -> Scenario {
        let name = block.labels[0].text.clone();
        let evaluation = Evaluation::new(self.reader, self.root, self.base);
        let frame = bare_frame(&evaluation);
        let (inputs, mut names) = self.run_variables(&module, frame).of_run(block);
        let (outputs, release) = (&self.outputs, self.root.release);
        let mut scope = AssertionScope { module: &module, outputs, release, names: &mut names };
        let assertions = block.blocks_of("assert").map(|it| scope.rule(it)).collect();
        let mut mocks =
            MockLoader { frame, report: &mut self.report }.of_run(&self.mocks, block, &module);
        if self.report.is_opentofu() && block.body.blocks_of("module").next().is_none() {
            self.carry_leftovers(&mut mocks);
        }
        let expected_failures = expected_failures(block, &mut self.report);
        if self.report.standing == Standing::Sound && !self.faults.is_empty() {
            self.report.lower(BESIDE_MISTAKE);
        }
        let run = Run {
            name: name.clone(),
            block: block.clone(),
            assertions,
            is_apply: is_apply(block),
            doubt: self.doubt_about(block, &module),
            provider_doubt: (self.provider_doubt.clone())
                .or_else(|| self.modules.get(&module.dir)?.provider_doubt.clone()),
            mocks,
            state: self.state_before(block, key),
            expected_instances: (expected_failures.iter())
                .filter_map(|it| Some((it.object.symbol_in(&module)?, it.key.clone())))
                .collect(),
            expected_failures,
            standing: self.report.standing,
            variables: names.variables,
            earlier: Value::open_object(names.runs, unknown_outputs()),
            sample: self.sample,
            samples: Vec::new(),
        };
        let mut layers = self.base.layers.clone();
        layers.push(Layer::new(Some(self.file.path.clone()), inputs).into());
        Scenario {
            kind: ScenarioKind::TestRun,
            name: format!("{path}::{name}").into(),
            module,
            stage: Stage::Test(Arc::new(run)),
            layers,
            workspace: self.base.workspace.clone(),
            basis: crate::ScenarioBasis::Stated,
            ..self.base.clone()
        }
    }

    fn carry_leftovers(&mut self, mocks: &mut Mocks) {
        let folder = self.file.path.parent().unwrap_or(&self.root.dir);
        self.leftovers.add_to(mocks, &[&self.root.dir, folder]);
        self.leftovers.note_run(mocks);
        if mocks.left_over.has_modules {
            self.report.lower(UNDER_LEFTOVER);
        }
    }

    fn check_what_no_run_uses(&mut self) {
        let (root, evaluation) = (self.root, Evaluation::new(self.reader, self.root, self.base));
        self.run_variables(&root.module, bare_frame(&evaluation)).settle_the_rest();
        if !self.report.is_opentofu() {
            let modules: Vec<_> = self.modules.values().map(|it| it.module.as_ref()).collect();
            for stray in strays(&self.mocks.overrides, &modules) {
                self.report.add(stray.with_caveat(Caveat::MayBeSupplied));
            }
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
            own: Table::default(),
            seen: Names::default(),
        }
    }

    fn standing_of(&self, run: &Located<Block>) -> Standing {
        let place = run.location();
        let next = self.faults.partition_point(|it| {
            (&it.file.path, it.range.start()) < (&place.file.path, place.range.start())
        });
        match self.faults.get(next) {
            _ if place.is_in_broken_item() => BROKEN_TEST_FILE,
            Some(fault) if place.contains(fault) => Standing::Refused,
            _ if self.has_cycle => BROKEN_TEST_FILE,
            _ if self.report.has_marked_input => AFTER_MARKED_INPUT,
            _ => Standing::Sound,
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
        self.validate(&module);
        let validated = &self.modules[&module.dir];
        if run.body.blocks_of("module").next().is_some() && !self.report.is_opentofu() {
            for source in &validated.computed_sources {
                let summary = "A module that a run names cannot compute a source";
                let detail = "Terraform loads it with no values. Write the source out, or test this \
                    module from its own folder.";
                let problem = Diagnostic::new(Code::NotConstant, source.clone(), summary);
                self.report.add(problem.with_detail(detail));
            }
        }
        let is_refused = validated.is_refused;
        // Reported once, and only if some run tests the module.
        let misfits = self.modules.get_mut(&module.dir).map(|it| mem::take(&mut it.misfits));
        self.report.problems.extend(misfits.into_iter().flatten());
        if is_refused {
            self.report.lower(Standing::Refused);
        }
        module
    }

    fn validate(&mut self, module: &Arc<Module>) {
        if self.modules.contains_key(&module.dir) {
            return;
        }
        let validated = Validated::new(self.reader, self.root, module, self.base);
        // The root's own text is reported with the root.
        if !Arc::ptr_eq(module, &self.root.module) {
            self.report.problems.extend(validated.errors.iter().cloned());
        }
        self.modules.insert(module.dir.clone(), validated);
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

    fn doubt_about(&self, run: &Located<Block>, module: &Module) -> Option<Reason> {
        let narrows = |options: &Arc<Block>| {
            options.body.attribute("target").is_some()
                || keyword(options, "mode") == Some("refresh-only")
        };
        let hiding = ["variables", "override_resource", "override_data", "override_module"];
        if module.files.is_empty() {
            Some(Reason::new(Cause::ModuleNotInstalled, "the run's module is not installed"))
        } else if hiding.iter().any(|kind| self.may_hide_from(run, kind)) {
            Some(Reason::new(Cause::Mistake, "the test file has a syntax error"))
        } else if run.body.blocks_of("plan_options").any(narrows) {
            Some(Reason::new(Cause::Undetermined, "the run plans only a part of the module"))
        } else {
            None
        }
    }

    /// What is skipped in another run is no concern of `run`.
    fn may_hide_from(&self, run: &Located<Block>, kind: &str) -> bool {
        let is_other_run = |item: TextRange| {
            item.start() != run.site.start && self.file.text[item].starts_with("run")
        };
        self.file.may_hide_among(kind, |item| !is_other_run(item))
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

fn check_run_names(file: &Arc<SourceFile>, report: &mut Report) {
    let mut places = FxHashMap::default();
    for run in named_runs(file) {
        let [name] = run.labels.as_slice() else { continue };
        let location = run.site.locate(name.range);
        // Releases before those with mocks took any name.
        if !is_identifier(&name.text) && report.release.has(Feature::TestMocks) {
            let detail = "Use letters, digits, _ and -, and start with a letter or _.";
            report.refuse(location.clone(), "A run cannot have this name", detail);
        }
        if let Some(first) = places.insert(name.text.clone(), location.clone())
            && !report.is_opentofu()
        {
            report.duplicate(&format!("run {:?}", name.text), location, &first);
        }
    }
}
