//! `.tftest.hcl` files: each run is a scenario.

mod files;
mod mocks;
mod prediction;
mod variables;

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::{Error, Reference, closest_name};
use tfcond_syntax::{Block, ExprKind, Step};
use tfcond_value::{Reason, Value};

pub(crate) use self::files::root_of;
use self::mocks::Mocks;
pub use self::prediction::Prediction;
use self::variables::TestScope;
use crate::module::{Table, local_path};
use crate::paths::{join, relative};
use crate::{
    Evaluation, Instance, Located, Location, Module, Problem, Reader, Root, Rule, RuleKind,
    Scenario, SourceFile, Stage, Symbol, attribute_name, range_through,
};

pub struct Run {
    pub name: SmolStr,
    pub block: Located<Block>,
    pub assertions: Vec<Rule>,
    /// The addresses in `expect_failures`.
    pub expected_failures: Vec<Location>,
    pub is_apply: bool,
    /// No run before it applies, so every resource is yet to be created.
    pub(crate) is_stateless: bool,
    /// Why the run may leave out some of the module, or not be what it seems.
    pub(crate) doubt: Option<Reason>,
    pub(crate) mocks: Mocks,
    /// What `var.*` is, apart from the module's own variables.
    variables: Table<SmolStr, Value>,
    /// The outputs of the runs before it.
    earlier: Value,
}

/// One scenario for each run of `file`, laid over the inputs of `base`.
pub(crate) fn scenarios(
    reader: &Reader,
    root: &Root,
    file: &Arc<SourceFile>,
    base: &Scenario,
    working_dir: &Path,
    problems: &mut Vec<Problem>,
) -> Vec<Scenario> {
    problems.extend(file.syntax_problems());
    let base_evaluation = Evaluation::new(reader, root, base);
    let mut outputs: Vec<(SmolStr, Value)> = Vec::new();
    let mut scenarios = Vec::new();
    // A backend in a run may bring state from elsewhere.
    let mut is_stateless = !file.text.contains("backend") && !file.may_hide("run");

    for block in file.blocks().filter(|block| block.kind.text == "run") {
        let Some(name) = block.labels.first().map(|label| label.text.clone()) else { continue };
        let earlier =
            Value::open_object(outputs.clone(), Reason::new("that run's outputs are not known"));
        let mut scenario = Scenario {
            name: format!("{}::{name}", relative(&file.path, working_dir)).into(),
            ..base.clone()
        };
        scenario.files.push(file.path.clone());
        let mut doubt = doubt_about(file, &block);
        if let Some(source) =
            block.body.blocks_of("module").find_map(|module| module.body.attribute("source"))
        {
            let dir = local_path(source).map(|path| join(&root.module.dir, path));
            scenario.module =
                dir.map_or_else(Arc::default, |dir| reader.module(&dir, root.release.dialect));
            if scenario.module.files.is_empty() {
                doubt = Some(Reason::new("the run's module is not installed"));
            }
        }

        let mut scope =
            TestScope::new(base_evaluation.root_instance().frame(Symbol::Run), &earlier);
        scope.set_inputs(file, &block, &mut scenario, problems);
        let mocks = Mocks::new(reader, root, file, &block, &scope);
        let run = Run {
            name: name.clone(),
            assertions: block
                .blocks_of("assert")
                .map(|it| assertion(it, &scenario.module))
                .collect(),
            expected_failures: expected_failures(&block),
            is_apply: is_apply(&block),
            is_stateless,
            doubt,
            mocks,
            variables: scope.variables,
            earlier: earlier.clone(),
            block,
        };
        is_stateless &= !run.is_apply;
        scenario.stage = Stage::Test(Arc::new(run));

        if file.text.contains(&format!("run.{name}")) && !scenario.module.files.is_empty() {
            outputs
                .push((name, Evaluation::new(reader, root, &scenario).root_instance().outputs()));
        }
        scenarios.push(scenario);
    }
    scenarios
}

fn doubt_about(file: &Arc<SourceFile>, run: &Block) -> Option<Reason> {
    let mut options =
        run.body.blocks_of("plan_options").flat_map(|options| &options.body.attributes);
    if file.may_hide("variables") || file.may_hide("override_") {
        Some(Reason::new("the test file has a syntax error"))
    } else if options.any(|option| option.name.text == "target" || option.name.text == "mode") {
        Some(Reason::new("the run plans only a part of the module"))
    } else {
        None
    }
}

fn expected_failures(run: &Located<Block>) -> Vec<Location> {
    match run.body.attribute("expect_failures").map(|it| &it.value.kind) {
        Some(ExprKind::Tuple(addresses)) => {
            addresses.iter().map(|it| run.site.locate(it.range)).collect()
        }
        _ => Vec::new(),
    }
}

fn assertion(block: Located<Block>, module: &Module) -> Rule {
    let mut rule = Rule::new(RuleKind::Assertion, Symbol::Run, block);
    rule.refuse_if_irrelevant(&Table::default());
    if rule.refusal.is_none() && !module.files.is_empty() {
        let undeclared = rule.references().find_map(|it| undeclared(&it, module));
        rule.refusal = undeclared;
    }
    rule
}

fn undeclared(reference: &Reference, module: &Module) -> Option<Error> {
    let name = reference.steps.first().and_then(attribute_name)?;
    match reference.root {
        "output" if !module.outputs.contains_key(name) && !module.may_hide(name) => {
            let meant = closest_name(name, module.outputs.keys().map(SmolStr::as_str));
            let question =
                meant.map(|it| format!(" Did you mean output.{it}?")).unwrap_or_default();
            let detail = format!("The module has no output {name:?}.{question}");
            Some(Error::new(range_through(reference.expr, 1), "Undeclared output", detail))
        }
        // A test has variables of its own, and sees into check blocks.
        "output" | "run" | "var" | "check" | "data" => None,
        _ => module.check_reference(reference).err(),
    }
}

impl Run {
    /// Why a plan from an empty state cannot know what `terraform_data` computes.
    pub(crate) fn after_apply() -> Reason {
        Reason::after_apply("terraform_data has it only after apply")
    }

    /// The names that an assertion sees beyond those of the module.
    pub(crate) fn resolve(
        &self,
        root: Instance,
        name: &str,
        steps: &[Step],
    ) -> Option<(Value, usize)> {
        let attribute = steps.first().and_then(attribute_name);
        match name {
            "run" => Some((self.earlier.clone(), 0)),
            "output" => Some((root.output(root.module().outputs.get_index_of(attribute?)?), 1)),
            "var" if !root.module().variables.contains_key(attribute?) => {
                Some((self.variables.get(attribute?)?.clone(), 1))
            }
            _ => None,
        }
    }
}

fn is_apply(run: &Block) -> bool {
    run.body.attribute("command").is_none() || keyword(run, "command") == Some("apply")
}

/// The bare word that an attribute is set to.
fn keyword<'a>(block: &'a Block, name: &str) -> Option<&'a str> {
    match &block.body.attribute(name)?.value.kind {
        ExprKind::Variable(word) => Some(word),
        _ => None,
    }
}
