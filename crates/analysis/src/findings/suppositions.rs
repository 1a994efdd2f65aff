//! Whether a failure would remain if some of a scenario's inputs were other than they are.
//!
//! Each question evaluates the scenario once more, with those inputs unknown. A failure that is
//! still there does not rest on them.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_model::{
    Address, Diagnostic, Evaluation, Input, InputSource, Layer, Location, Node, Scenario,
    VariableSource, Verdict,
};
use tfcond_value::Value;

use super::blanks;

#[derive(Clone, Copy)]
pub(super) enum Supposition {
    AnyWorkspace,
    /// The blanks are filled in, with anything.
    BlanksFilledIn,
    /// Only the variables that hold a blank stay as they are.
    OnlyBlanks,
    /// Only what the scenario's last file sets stays as it is.
    OnlyLastFile,
    /// The environment variables that a wrapper took to be unset may hold anything.
    NothingAssumed,
    NoState,
}

/// Tells a failure from the others of its scenario.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Failure(Address, Location);

pub(super) struct Suppositions<'e> {
    evaluation: &'e Evaluation<'e>,
    failures: [OnceCell<FxHashSet<Failure>>; 6],
    /// For each variable of the root module, see [`blanks::filled_in`].
    filled_in: Vec<OnceCell<Option<Value>>>,
}

impl Failure {
    pub(super) fn of_verdict(verdict: &Verdict) -> Failure {
        Failure(verdict.frame.address(), verdict.rule.block.location())
    }

    pub(super) fn of_fault(node: Node, fault: &Diagnostic) -> Failure {
        Failure(node.frame().address(), fault.location.clone())
    }
}

impl<'e> Suppositions<'e> {
    pub(super) fn new(evaluation: &'e Evaluation<'e>) -> Suppositions<'e> {
        let filled_in = vec![OnceCell::new(); evaluation.scenario.module.variables.len()];
        Suppositions { evaluation, failures: Default::default(), filled_in }
    }

    pub(super) fn remains(&self, failure: &Failure, supposition: Supposition) -> bool {
        self.failures[supposition as usize].get_or_init(|| self.find(supposition)).contains(failure)
    }

    pub(super) fn has_blank(&self, variable: usize) -> bool {
        self.filled_in(variable).is_some()
    }

    pub(super) fn is_set_by_last_file(&self, variable: usize) -> bool {
        let supply = self.evaluation.root_instance().variable_source(variable);
        let VariableSource::Input(Input { source: InputSource::File(attribute), .. }) = supply
        else {
            return false;
        };
        self.evaluation.scenario.files().last() == Some(&attribute.site.file.path)
    }

    pub(super) fn assumption(&self, variable: usize) -> Option<SmolStr> {
        self.evaluation.root_instance().computed_input(variable)?.assumption()
    }

    fn filled_in(&self, variable: usize) -> Option<&Value> {
        let find = || blanks::filled_in(self.evaluation.root_instance(), variable);
        self.filled_in[variable].get_or_init(find).as_ref()
    }

    fn find(&self, supposition: Supposition) -> FxHashSet<Failure> {
        match supposition {
            Supposition::AnyWorkspace => all_failures(&self.evaluation.in_any_workspace()),
            Supposition::BlanksFilledIn => self.find_with(|index| self.filled_in(index).cloned()),
            Supposition::NothingAssumed => {
                self.find_with(|index| self.assumption(index).map(|_| blanks::any_value()))
            }
            Supposition::NoState => {
                let scenario = Scenario { state: None, ..self.evaluation.scenario.clone() };
                all_failures(&self.evaluation.sibling(&scenario))
            }
            Supposition::OnlyBlanks => {
                self.find_with(|index| (!self.has_blank(index)).then(blanks::any_value))
            }
            Supposition::OnlyLastFile => {
                self.find_with(|index| (!self.is_set_by_last_file(index)).then(blanks::any_value))
            }
        }
    }

    /// The failures once `replacement` has given some variables other values.
    fn find_with(&self, replacement: impl Fn(usize) -> Option<Value>) -> FxHashSet<Failure> {
        let mut scenario = self.evaluation.scenario.clone();
        let inputs = scenario.module.variables.keys().enumerate().filter_map(|(index, name)| {
            Some((name.clone(), Input { value: replacement(index)?, source: InputSource::Flag }))
        });
        let layer = Layer::new(None, inputs.collect());
        scenario.layers.push(Arc::new(layer));
        all_failures(&self.evaluation.sibling(&scenario))
    }
}

fn all_failures(evaluation: &Evaluation) -> FxHashSet<Failure> {
    let verdicts = evaluation.verdicts();
    let failed = verdicts.iter().filter(|it| it.outcome.status().is_bad()).map(Failure::of_verdict);
    let faults = evaluation.faults();
    failed.chain(faults.iter().map(|(node, fault)| Failure::of_fault(*node, fault))).collect()
}
