//! Writes a `.tftest.hcl` with a passing and a failing run for each validation.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::wording::excerpt;
use tfcond_model::{
    Evaluation, Input, InputSource, Layer, Location, Node, Outcome, Reader, Root, Rule, RuleKind,
    Status, Symbol, Verdict,
};
use tfcond_value::Value;

use crate::context::ModuleContext;
use crate::examples::example;
use crate::fuzz::plainest;
use crate::slice::{Inputs, Slice};

/// Each run is tried on the whole module, so the work grows with the square of this.
const MOST_VALIDATIONS: usize = 500;
/// How many rules that the defaults break can be given other inputs.
const MOST_REPAIRS: usize = 100;

pub struct TestFile {
    pub path: PathBuf,
    pub text: String,
    pub runs: usize,
    pub gaps: Vec<MissingRun>,
}

/// A run for which no inputs were found.
pub struct MissingRun {
    pub rule: Location,
    pub description: String,
}

type Assignment = BTreeMap<SmolStr, Value>;

impl TestFile {
    /// Where the generated tests of the module in `root` go.
    pub fn path_in(root: &Path) -> PathBuf {
        root.join("tests").join("validations.tftest.hcl")
    }

    /// Fails with a sentence that says why there can be no such file.
    pub fn generate(reader: &Reader, root: &Root) -> Result<TestFile, String> {
        let module = &*root.module;
        let validations =
            module.rules.iter().filter(|it| it.kind == RuleKind::Validation).collect_vec();
        if validations.is_empty() {
            return Err("the module has no validation".to_owned());
        }
        if validations.len() > MOST_VALIDATIONS {
            return Err(format!("the module has more than {MOST_VALIDATIONS} validations"));
        }
        let has_error = module.problems.iter().any(|problem| problem.is_fatal());
        if has_error || module.rules.iter().any(|it| it.refusal.is_some() || it.cycle.is_some()) {
            return Err("Terraform refuses the module as it is; `tfcond check` says why".to_owned());
        }
        let context = ModuleContext::new(module, root);
        let mut writer = TestWriter { reader, root, context: &context, common: Assignment::new() };
        writer.find_common_inputs();

        let (path, text) = (TestFile::path_in(&root.dir), writer.preamble());
        let mut file = TestFile { path, text, runs: 0, gaps: Vec::new() };
        for rule in validations {
            writer.add_run(&mut file, rule, Status::Pass);
            writer.add_run(&mut file, rule, Status::Fail);
        }
        Ok(file)
    }
}

struct TestWriter<'a> {
    reader: &'a Reader<'a>,
    root: &'a Root,
    context: &'a ModuleContext<'a>,
    /// What every run starts from.
    common: Assignment,
}

impl<'a> TestWriter<'a> {
    /// Gives each required variable a value, then repairs one broken rule after another.
    fn find_common_inputs(&mut self) {
        let (module, given) = (self.context.module, &self.root.scenarios[0]);
        // `terraform test` loads the var files too, but the environment may be another.
        let is_in_file = |name: &str| {
            given.input(name).is_some_and(|it| matches!(it.source, InputSource::File(_)))
        };
        let required = module.variables.values().filter(|it| it.default.is_none());
        for variable in required.filter(|it| !is_in_file(&it.name)) {
            let value = variable.constraint.as_ref().map_or(Value::NULL, |it| plainest(&it.ty));
            self.common.insert(variable.name.clone(), value);
        }
        let mut broken = self.broken_rules(&self.common);
        for attempt in 0..MOST_REPAIRS.min(2 * broken.len()) {
            let Some(&index) = broken.get(attempt % broken.len().max(1)) else { return };
            let Some(slice) = self.slice(&module.rules[index]) else {
                continue;
            };
            let is_progress = |inputs: &Inputs| {
                let left = self.broken_rules(&self.with(&slice, inputs));
                !left.contains(&index) && left.len() <= broken.len()
            };
            if let Some(inputs) = example(&slice, Status::Pass, is_progress) {
                self.common = self.with(&slice, &inputs);
                broken = self.broken_rules(&self.common);
            }
        }
    }

    fn preamble(&self) -> String {
        let mut text = "# Written by `tfcond gen-tests`, and yours to edit.\n".to_owned();
        // These only give functions, which a mock would not have.
        let is_mocked =
            |source: &str| source != "hashicorp/assert" && !source.ends_with("builtin/terraform");
        let providers =
            self.context.module.providers.iter().filter(|(_, source)| is_mocked(source));
        for (name, _) in providers.sorted() {
            _ = write!(text, "\nmock_provider \"{name}\" {{}}\n");
        }
        text + &variables_block(&self.common, "")
    }

    fn add_run(&self, file: &mut TestFile, rule: &'a Rule, status: Status) {
        let address = self.context.module.address(rule.owner);
        let (verb, adjective) =
            if status == Status::Pass { ("passes", "passing") } else { ("fails", "failing") };
        let found = self.slice(rule).and_then(|slice| {
            let inputs = example(&slice, status, |it| {
                self.would_pass(&self.with(&slice, it), rule, status)
            })?;
            Some(Assignment::from_iter(slice.named(&inputs)))
        });
        let condition =
            excerpt(&self.root.quote(&rule.condition_location())).replace(char::is_control, " ");
        let Some(inputs) = found else {
            let description = format!("no {adjective} run for {address}");
            _ = write!(file.text, "\n# Found {description}: {condition}\n");
            file.gaps.push(MissingRun { rule: rule.block.header_location(), description });
            return;
        };
        let number = 1 + self.context.position_of(rule);
        let name = address.trim_start_matches("var.");
        let mut body = "  command = plan\n".to_owned() + &variables_block(&inputs, "  ");
        if status == Status::Fail {
            _ = write!(body, "\n  expect_failures = [{address}]\n");
        }
        _ = write!(file.text, "\n# {condition}\nrun \"{name}_{number}_{verb}\" {{\n{body}}}\n");
        file.runs += 1;
    }

    /// A run is judged by all of the owner's rules, so the slice has them all.
    fn slice(&self, rule: &'a Rule) -> Option<Slice<'a>> {
        Slice::new(self.context, rule, self.context.rules_of(rule.owner))
    }

    fn with(&self, slice: &Slice, inputs: &Inputs) -> Assignment {
        self.common.clone().into_iter().chain(slice.named(inputs)).collect()
    }

    /// The positions of the root module's rules that fail or crash.
    fn broken_rules(&self, inputs: &Assignment) -> Vec<usize> {
        self.evaluate(inputs, |evaluation| {
            let root = evaluation.root_instance();
            let is_broken = |rule| root.verdicts(rule).any(|it| it.outcome.status().is_bad());
            root.module().rules.iter().positions(is_broken).collect()
        })
    }

    /// Whether `rule` has `status`, and nothing else that Terraform gets to would fail the run.
    fn would_pass(&self, inputs: &Assignment, rule: &Rule, status: Status) -> bool {
        self.evaluate(inputs, |evaluation| {
            let root = evaluation.root_instance();
            let expected = (status == Status::Fail).then(|| root.node(rule.owner));
            let is_blocked = |node: Node| {
                expected.is_some_and(|it| node.prerequisites().iter().any(|before| *before == it))
            };
            let is_harmless = |verdict: &Verdict| match &verdict.outcome {
                Outcome::Pass => true,
                Outcome::Fail(_) if Some(verdict.node()) == expected => true,
                Outcome::Unknown(reason) if !reason.is_inherent() => true,
                // Only a check fails a run by being undecided while planning.
                Outcome::Unknown(_) if !matches!(verdict.rule.owner, Symbol::Check(_)) => true,
                _ => is_blocked(verdict.node()),
            };
            let holds = root.verdicts(rule).all(|verdict| verdict.outcome.status() == status);
            if !holds || !evaluation.verdicts().iter().all(is_harmless) {
                return false;
            }
            evaluation.faults().iter().all(|(node, fault)| !fault.is_fatal() || is_blocked(*node))
        })
    }

    fn evaluate<T>(&self, inputs: &Assignment, ask: impl FnOnce(&Evaluation) -> T) -> T {
        let mut scenario = self.root.scenarios[0].clone();
        scenario.layers.retain(|layer| layer.file.is_some());
        let flag = |value: &Value| Input { value: value.clone(), source: InputSource::Flag };
        let inputs = inputs.iter().map(|(name, value)| (name.clone(), flag(value)));
        scenario.layers.push(Layer::new(None, inputs.collect()).into());
        ask(&Evaluation::new(self.reader, self.root, &scenario))
    }
}

/// After a blank line, and laid out as `terraform fmt` would. Empty if there are no inputs.
fn variables_block(inputs: &Assignment, indent: &str) -> String {
    let Some(width) = inputs.keys().map(|name| name.chars().count()).max() else {
        return String::new();
    };
    let line = |(name, value): (&SmolStr, &Value)| {
        format!("{indent}  {name:width$} = {}\n", value.display().in_full())
    };
    format!("\n{indent}variables {{\n{}{indent}}}\n", inputs.iter().map(line).join(""))
}
