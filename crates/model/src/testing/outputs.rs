//! The outputs of earlier runs, which later ones read as `run.NAME`.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::{Dialect, references};
use tfcond_syntax::{Block, Step};
use tfcond_value::{Cause, Reason, Type, Value};

use super::state::StateKey;
use crate::module::Table;
use crate::scenario::run::{Run, as_withheld};
use crate::{Code, Diagnostic, Evaluation, Located, Location, SourceFile, attribute_name};

pub(super) struct Outputs {
    dialect: Dialect,
    /// Runs may overtake each other, so one can read a run below it.
    is_parallel: bool,
    runs: Table<SmolStr, Progress>,
    /// The runs that something reads. The others are not evaluated for their outputs.
    wanted: FxHashSet<SmolStr>,
    /// The run that last applied to each state.
    latest: FxHashMap<StateKey, SmolStr>,
}

enum Progress {
    NotStarted,
    Planned(Value),
    Applied(Value),
    /// OpenTofu reads outputs from the states, so it has none of a plan, nor of an older apply.
    Forgotten,
}

impl Outputs {
    pub(super) fn new(file: &Arc<SourceFile>, dialect: Dialect) -> Outputs {
        Outputs {
            dialect,
            is_parallel: file.blocks().any(|block| block.body.attribute("parallel").is_some()),
            runs: named_runs(file)
                .map(|run| (run.labels[0].text.clone(), Progress::NotStarted))
                .collect(),
            wanted: file.blocks().flat_map(|block| runs_read_by(&block)).collect(),
            latest: FxHashMap::default(),
        }
    }

    pub(super) fn wants(&self, run: &Run) -> bool {
        self.wanted.contains(&run.name) && run.doubt.is_none()
    }

    pub(super) fn record(&mut self, run: &Run, key: &StateKey, outputs: Option<Value>) {
        let outputs = outputs.unwrap_or_else(unknown);
        let progress = match (self.dialect, run.is_apply) {
            (Dialect::Terraform, true) => Progress::Applied(outputs),
            (Dialect::Terraform, false) => Progress::Planned(outputs),
            (Dialect::OpenTofu, true) => {
                if let Some(older) = self.latest.insert(key.clone(), run.name.clone()) {
                    self.runs.insert(older, Progress::Forgotten);
                }
                Progress::Applied(as_in_state(outputs))
            }
            (Dialect::OpenTofu, false) if self.is_applied(&run.name) => return,
            (Dialect::OpenTofu, false) => Progress::Forgotten,
        };
        self.runs.insert(run.name.clone(), progress);
    }

    pub(super) fn is_applied(&self, name: &str) -> bool {
        matches!(self.runs.get(name), Some(Progress::Applied(_)))
    }

    /// The outputs of the run `name`, which is read at `location`.
    pub(super) fn of(&self, name: &str, location: Location) -> Result<Value, Box<Diagnostic>> {
        let problem =
            |summary: String| Diagnostic::new(Code::InvalidReference, location.clone(), summary);
        let problem = match self.runs.get(name) {
            Some(Progress::Planned(outputs) | Progress::Applied(outputs)) => {
                return Ok(outputs.clone());
            }
            Some(Progress::NotStarted) if self.is_parallel => return Ok(unknown()),
            None if location.file.may_hide(name) => return Ok(unknown()),
            Some(Progress::NotStarted) => problem(format!("run.{name} has not run yet"))
                .with_detail("A run can read only those above it."),
            Some(Progress::Forgotten) => {
                problem(format!("OpenTofu has no outputs of run.{name} here"))
                    .with_detail("It keeps only those of the last run that applied each module.")
            }
            None => problem(format!("The file has no run {name:?}"))
                .suggesting(name, self.runs.keys().map(SmolStr::as_str)),
        };
        Err(Box::new(problem))
    }
}

pub(super) fn outputs_of(run: &Run, evaluation: &Evaluation) -> Value {
    let root = evaluation.root_instance();
    if run.completes() {
        return root.outputs();
    }
    if run.is_apply || root.module().may_hide("output") {
        return unknown();
    }
    let names = root.module().outputs.keys().cloned();
    Value::object(names.enumerate().map(|(index, name)| (name, root.asserted_output(index))))
}

pub(super) fn named_runs(file: &Arc<SourceFile>) -> impl Iterator<Item = Located<Block>> {
    file.blocks().filter(|block| block.kind.text == "run" && !block.labels.is_empty())
}

pub(super) fn reads_later_run(file: &Arc<SourceFile>) -> bool {
    let mut read = FxHashSet::default();
    named_runs(file).any(|run| {
        read.extend(runs_read_by(&run));
        read.contains(&run.labels[0].text)
    })
}

/// The name after `var` or `run`.
pub(super) fn first_name(steps: &[Step]) -> Option<&SmolStr> {
    steps.first().and_then(attribute_name)
}

pub(super) fn runs_read_by(block: &Located<Block>) -> Vec<SmolStr> {
    let attributes = block.all_attributes();
    let read = attributes.iter().flat_map(|it| references(&it.value));
    read.filter(|it| it.root == "run").filter_map(|it| first_name(it.steps)).cloned().collect()
}

/// A state has no null outputs, and its values have no marks.
fn as_in_state(outputs: Value) -> Value {
    let Some(entries) = outputs.as_entries() else { return outputs };
    let kept = entries.iter().filter(|(_, value)| !value.is_null());
    Value::object(kept.map(|(name, value)| (name.clone(), as_withheld(value.clone()))))
}

fn unknown() -> Value {
    Value::unknown(Type::Dynamic, unknown_outputs())
}

pub(super) fn unknown_outputs() -> Reason {
    Reason::new(Cause::Undetermined, "that run's outputs are not known")
}
