//! Decides a verdict that rests on made-up strings, where both samples of them give the same.

use rustc_hash::FxHashMap;
use tfcond_eval::Dialect;

use crate::{Address, Evaluation, Frame, Location, Outcome, Rule, Scenario, Status, Verdict};

/// The outcomes in each sample of a run.
pub(crate) struct SampleOutcomes(Vec<FxHashMap<(Address, Location), Outcome>>);

impl Verdict<'_> {
    /// Whether it has an outcome although some of its values are made up, and so unknown.
    pub fn is_decided_by_samples(&self) -> bool {
        self.frame.instance.evaluation.scenario.run().is_some_and(|run| !run.samples.is_empty())
            && self.outcome.status() != Status::Unknown
            && self.rule.judge(&self.frame).status() == Status::Unknown
    }
}

impl Frame<'_> {
    pub(super) fn outcome_in_samples(self, rule: &Rule) -> Option<Outcome> {
        let evaluation = self.instance.evaluation;
        let samples = &evaluation.scenario.run()?.samples;
        if samples.is_empty() {
            return None;
        }
        let SampleOutcomes(all) =
            evaluation.root_instance().state.sample_outcomes.get_or_init(|| {
                SampleOutcomes(samples.iter().map(|it| outcomes(evaluation, it)).collect())
            });
        let place = (self.address(), rule.block.location());
        let [first, second] = all.as_slice() else { return None };
        let (first, second) = (first.get(&place)?, second.get(&place)?);
        let status = first.status();
        let is_decided = status == second.status() && evaluation.trusts_samples_with(status);
        is_decided.then(|| first.clone())
    }
}

impl Evaluation<'_> {
    /// OpenTofu makes up the same strings every time, so a test may have them written out.
    pub(crate) fn trusts_samples_with(&self, status: Status) -> bool {
        status == Status::Pass || status.is_bad() && self.root.release.dialect == Dialect::Terraform
    }
}

fn outcomes(evaluation: &Evaluation, sample: &Scenario) -> FxHashMap<(Address, Location), Outcome> {
    let evaluation = evaluation.sibling(sample);
    let verdicts =
        evaluation.instances().flat_map(|it| it.rules().flat_map(move |rule| it.verdicts(rule)));
    verdicts.map(|it| ((it.frame.address(), it.rule.block.location()), it.outcome)).collect()
}
