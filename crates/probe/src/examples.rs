//! Inputs that show what a rule does.

use std::collections::BTreeSet;

use itertools::Itertools;
use tfcond_eval::ErrorKind;
use tfcond_model::{Outcome, Status};
use tfcond_value::Value;

use crate::fuzz::{Fuzzer, Goal};
use crate::infer::{Domain, infer};
use crate::sandbox::Sandbox;
use crate::slice::{Inputs, Slice};

/// The text of a `.tfvars` file, with a comment before each example.
pub(crate) fn text(slice: &Slice) -> String {
    let found = [
        ("passes", example(slice, Status::Pass, |_| true)),
        ("fails", example(slice, Status::Fail, |_| true)),
        ("crashes on this null; test for null first if callers may pass it", null_crash(slice)),
    ];
    let section = |(title, inputs): (&str, Option<Inputs>)| match slice.tfvars(&inputs?) {
        text if text.is_empty() => Some(format!("# {title} with the defaults")),
        text => Some(format!("# {title}\n{text}")),
    };
    found.into_iter().filter_map(section).join("\n")
}

/// Inputs that give the rule `status` and are `acceptable`. The owner's other rules pass on them
/// if that can be had, and at least do not crash.
pub(crate) fn example(
    slice: &Slice,
    status: Status,
    mut acceptable: impl FnMut(&Inputs) -> bool,
) -> Option<Inputs> {
    const MOST_OFFERS: usize = 8;
    let mut sandbox = Sandbox::new(slice);
    let tree = infer(&sandbox, Domain::FullInputs).tree;
    let standards =
        if slice.siblings.is_empty() { &[Status::Pass][..] } else { &[Status::Pass, Status::Fail] };
    for &least in standards {
        let is_wanted = |outcome: &Outcome, _: &Inputs, sandbox: &mut Sandbox| {
            outcome.status() == status
                && slice.siblings.iter().all(|it| sandbox.judge_rule(it).status() >= least)
        };
        let mut fuzzer =
            Fuzzer::new(&mut sandbox, &tree, Goal::Example, slice.context.strictest_release());
        for _ in 0..MOST_OFFERS {
            let Some((found, _)) = fuzzer.find(is_wanted) else { break };
            // What passes would shrink to nothing, which shows nothing.
            let kept =
                if status == Status::Pass { filled_names(slice, &found) } else { BTreeSet::new() };
            let plain = fuzzer.shrink(found.clone(), |outcome, inputs, sandbox| {
                kept.is_subset(&filled_names(slice, inputs)) && is_wanted(outcome, inputs, sandbox)
            });
            if let Some(inputs) = [plain, found].into_iter().find(&mut acceptable) {
                return Some(inputs);
            }
        }
    }
    None
}

/// The variables and attributes that the condition names, and that are neither null nor empty.
fn filled_names<'m>(slice: &Slice<'m>, inputs: &Inputs) -> BTreeSet<&'m str> {
    let rule = slice.rule;
    let condition = rule.condition().map_or("", |it| rule.block.site.text(it.range));
    let words: BTreeSet<&str> =
        condition.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).collect();
    let is_filled = |it: &Value| !it.is_null() && (it.ty().is_primitive() || it.values().len() > 0);
    let (mut names, mut pending) = (BTreeSet::new(), vec![Value::object(slice.named(inputs))]);
    while let Some(value) = pending.pop() {
        for (name, part) in value.as_entries().into_iter().flat_map(|entries| entries.iter()) {
            if is_filled(part) {
                names.extend(words.get(name.as_str()));
            }
        }
        pending.extend(value.values().cloned());
    }
    names
}

/// Only for a rule that no plausible input crashes, since that has a warning.
fn null_crash(slice: &Slice) -> Option<Inputs> {
    let mut sandbox = Sandbox::new(slice);
    let tree = infer(&sandbox, Domain::FullInputs).tree;
    let release = slice.context.strictest_release();
    let is_wanted = |outcome: &Outcome, _: &Inputs, _: &mut Sandbox| match outcome {
        Outcome::Error(error) => error.kind == ErrorKind::Null,
        _ => false,
    };
    if Fuzzer::new(&mut sandbox, &tree, Goal::Crash, release).find(is_wanted).is_some() {
        return None;
    }
    let mut fuzzer = Fuzzer::new(&mut sandbox, &tree, Goal::NullCrash, release);
    let (found, _) = fuzzer.find(is_wanted)?;
    let inputs = fuzzer.shrink(found, is_wanted);
    inputs.iter().flatten().any(has_null).then_some(inputs)
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.values().any(has_null)
}
