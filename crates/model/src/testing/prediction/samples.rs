//! Holds a prediction to what the run does with samples of the strings that its mocks make up.

use super::Prediction;
use crate::testing::report::is_error;
use crate::{Diagnostic, Outcome, Scenario, Status, Verdict};
use tfcond_value::Reason;

const NOTE: &str = "This is with a sample of the strings that a mock makes up at random. To give \
    them values, set defaults in a mock_resource or mock_data block.";

/// What became of the run in one sample.
struct Trial {
    status: Status,
    stops_file: bool,
    may_stop_file: bool,
    reason: Option<Reason>,
    problems: Vec<Diagnostic>,
}

impl<'e> Prediction<'e> {
    pub(super) fn check_samples(&mut self, verdicts: &[Verdict<'e>]) {
        let [first, second] = self.run.samples.as_slice() else { return };
        if self.status == Status::Fail {
            return;
        }
        let first = self.trial(first);
        if (self.status, first.status) == (Status::Pass, Status::Pass) {
            return;
        }
        let second = self.trial(second);
        self.may_stop_file = first.may_stop_file || second.may_stop_file;
        if first.status != second.status || !self.evaluation.trusts_samples_with(first.status) {
            match first.reason.or(second.reason) {
                Some(reason) => (self.status, self.reason) = (Status::Unknown, Some(reason)),
                None => self.doubt_because("it depends on the strings that a mock makes up"),
            }
            return;
        }
        (self.status, self.reason) = (first.status, None);
        self.stops_file = first.stops_file && second.stops_file;
        let failed = verdicts.iter().filter(|it| it.outcome.status().is_bad());
        let shown: Vec<_> = failed.map(|it| it.rule.block.location()).collect();
        for mut problem in first.problems {
            if !shown.iter().any(|it| it.contains(&problem.location)) {
                problem.add_line(NOTE);
                self.problems.push(problem);
            }
        }
    }

    fn trial(&self, sample: &Scenario) -> Trial {
        let evaluation = self.evaluation.sibling(sample);
        let (verdicts, faults) = (evaluation.verdicts(), evaluation.faults());
        let run = sample.run().unwrap_or(self.run);
        let prediction = Prediction::new(&evaluation, run, &verdicts, &faults);
        let faults = faults.iter().filter(|(node, it)| is_error(it) && !prediction.blocks(*node));
        let mut problems: Vec<_> = faults.map(|(_, fault)| fault.clone()).collect();
        problems.extend(verdicts.iter().filter(|it| !prediction.excuses(it)).filter_map(failure));
        let Prediction { status, stops_file, may_stop_file, reason, problems: own, .. } =
            prediction;
        problems.extend(own);
        Trial { status, stops_file, may_stop_file, reason, problems }
    }
}

fn failure(verdict: &Verdict) -> Option<Diagnostic> {
    let rule = verdict.rule;
    match &verdict.outcome {
        Outcome::Fail(message) => {
            Some(Diagnostic::new(rule.kind.failure_code(), rule.condition_location(), message))
        }
        Outcome::Error(error) => {
            Some(Diagnostic::from_error(crate::Code::ConditionError, &rule.block.site, error))
        }
        Outcome::Pass | Outcome::Unknown(_) => None,
    }
}
