//! Judges the instances of a large scenario on two threads.
//!
//! An evaluation is lazy and not shared. So the second thread starts one of its own, which comes to
//! the same instances, and hands back only the outcomes and faults of its share.

use std::thread;

use tfcond_eval::Allowance;

use super::{Evaluation, Fault, Frame, Instance, Outcome, Verdict};
use crate::{Reader, Reads, Rule, STACK_BYTES};

/// With fewer rules for it to judge, starting a thread takes longer than it saves.
const FEWEST_RULES: usize = 1000;

/// What the second thread found.
struct Share {
    /// The id of every instance in its own evaluation.
    ids: Vec<usize>,
    outcomes: Vec<Outcome>,
    faults: Vec<Fault>,
    reads: Reads,
    steps: usize,
}

impl Evaluation<'_> {
    /// The verdicts of `instances`, which are all that the scenario has.
    pub(super) fn judge_all<'e>(&'e self, instances: &[Instance<'e>]) -> Vec<Verdict<'e>> {
        let Some(middle) = middle(instances) else { return judge(instances) };
        let (first, second) = instances.split_at(middle);
        let (snapshot, root, scenario) = (self.reader.snapshot, self.root, self.scenario);
        let (memo, steps) =
            (self.reader.memo.map(|memo| memo.fork()), self.reader.allowance.left());
        let judge_second = move || {
            let mut reader = Reader::with_memo(snapshot, memo);
            reader.allowance = Allowance::new(steps);
            let evaluation = Evaluation::new(&reader, root, scenario);
            let instances: Vec<Instance> = evaluation.instances().collect();
            let outcomes = judge(instances.get(middle..)?)
                .into_iter()
                .map(|verdict| verdict.outcome)
                .collect();
            let (ids, faults) =
                (instances.iter().map(|instance| instance.id).collect(), evaluation.faults());
            Some(Share {
                ids,
                outcomes,
                faults,
                steps: steps - reader.allowance.left(),
                reads: reader.into_reads(),
            })
        };
        thread::scope(|scope| {
            let helper =
                thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, judge_second);
            let mut verdicts = judge(first);
            let places: Vec<(Frame, &Rule)> =
                second.iter().flat_map(|&instance| places(instance)).collect();
            let share = helper.ok().and_then(|helper| helper.join().ok()?);
            // Only a limit, reached in one evaluation and not the other, can make them differ.
            let matches = |share: &Share| {
                share.outcomes.len() == places.len()
                    && share.ids.iter().eq(instances.iter().map(|it| &it.id))
            };
            match share.filter(matches) {
                Some(Share { outcomes, faults, reads, steps, .. }) => {
                    self.faults.borrow_mut().extend(faults);
                    self.reader.absorb(reads, steps);
                    let verdict = |((frame, rule), outcome)| Verdict { frame, rule, outcome };
                    verdicts.extend(places.into_iter().zip(outcomes).map(verdict));
                }
                None => verdicts.extend(judge(second)),
            }
            verdicts
        })
    }
}

/// Where to split so that each thread has half of the rules; `None` if they are few.
fn middle(instances: &[Instance]) -> Option<usize> {
    let rules = |instance: &Instance| instance.module().rules.len();
    let total: usize = instances.iter().map(rules).sum();
    let mut so_far = 0;
    let first_half = instances.iter().take_while(|instance| {
        so_far += rules(instance);
        2 * so_far <= total
    });
    let middle = first_half.count().max(1);
    (instances[middle..].iter().map(rules).sum::<usize>() >= FEWEST_RULES).then_some(middle)
}

/// Also computes every input, to find its faults.
fn judge<'e>(instances: &[Instance<'e>]) -> Vec<Verdict<'e>> {
    let mut verdicts =
        Vec::with_capacity(instances.iter().map(|instance| instance.module().rules.len()).sum());
    for &instance in instances {
        (0..instance.module().variables.len()).for_each(|variable| _ = instance.variable(variable));
        verdicts.extend(instance.rules().flat_map(|rule| instance.verdicts(rule)));
    }
    verdicts
}

fn places<'e>(instance: Instance<'e>) -> impl Iterator<Item = (Frame<'e>, &'e Rule)> {
    instance
        .rules()
        .flat_map(move |rule| instance.rule_frames(rule).map(move |frame| (frame, rule)))
}
