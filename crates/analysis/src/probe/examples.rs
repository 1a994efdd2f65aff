//! Inputs that show what a rule does.

use std::collections::BTreeSet;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tfcond_eval::ErrorKind;
use tfcond_model::{Module, Outcome, Root, Rule, Status};
use tfcond_value::Value;

use super::fault::{error_of, named, tfvars};
use super::infer::{Range, infer};
use super::sandbox::{Inputs, Sandbox};
use super::search::{Purpose, Search};
use super::subject::Subject;
use super::survey::{Survey, fingerprint};

/// The examples that hovers asked for lately, by a hash of all that they depend on.
#[derive(Default)]
pub(crate) struct Examples(Mutex<FxHashMap<u64, String>>);

impl Examples {
    /// The text of a `.tfvars` file, with a comment before each example. Empty if none is found.
    pub(crate) fn of(&self, module: &Module, root: &Root, rule: &Rule) -> String {
        const MOST_KEPT: usize = 256;
        let survey = Survey::new(module, root);
        let subject = Subject::new(&survey, rule);
        let Some(subject) = subject.filter(|it| it.is_self_contained && !it.variables.is_empty())
        else {
            return String::new();
        };
        let siblings: Vec<&str> = subject.siblings.iter().map(|it| it.text()).collect();
        let key = fingerprint((subject.key(), siblings, root.release));
        if let Some(text) = self.0.lock().get(&key) {
            return text.clone();
        }
        let text = search_for_examples(&subject);
        let mut kept = self.0.lock();
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }
        kept.insert(key, text.clone());
        text
    }
}

fn search_for_examples(subject: &Subject) -> String {
    let found = [
        ("passes", example(subject, Status::Pass, |_| true)),
        ("fails", example(subject, Status::Fail, |_| true)),
        ("crashes, though nothing invites this null", null_crash(subject)),
    ];
    let sections = found.into_iter().filter_map(|(title, inputs)| {
        Some(match tfvars(subject, &inputs?) {
            text if text.is_empty() => format!("# {title} with the defaults"),
            text => format!("# {title}\n{text}"),
        })
    });
    sections.collect::<Vec<_>>().join("\n")
}

/// Inputs that give the rule `status` and are `acceptable`. The owner's other rules pass on them
/// if that can be had, and at least do not crash.
pub(super) fn example(
    subject: &Subject,
    status: Status,
    mut acceptable: impl FnMut(&Inputs) -> bool,
) -> Option<Inputs> {
    const MOST_OFFERS: usize = 8;
    let mut sandbox = Sandbox::new(subject);
    let places = infer(subject, &sandbox, Range::FullInputs).places;
    let standards = if subject.siblings.is_empty() {
        &[Status::Pass][..]
    } else {
        &[Status::Pass, Status::Fail]
    };
    for &least in standards {
        let is_wanted = |outcome: &Outcome, _: &Inputs, sandbox: &mut Sandbox| {
            outcome.status() == status
                && subject.siblings.iter().all(|it| sandbox.judge_rule(it).status() >= least)
        };
        let mut search =
            Search::new(subject, &places, &mut sandbox, Purpose::Example, subject.survey.release);
        for _ in 0..MOST_OFFERS {
            let Some((found, _)) = search.find(is_wanted) else { break };
            // What passes would shrink to nothing, which shows nothing.
            let kept = if status == Status::Pass {
                filled_names(subject, &found)
            } else {
                BTreeSet::new()
            };
            let plain = search.shrink(found.clone(), |outcome, inputs, sandbox| {
                kept.is_subset(&filled_names(subject, inputs))
                    && is_wanted(outcome, inputs, sandbox)
            });
            if let Some(inputs) = [plain, found].into_iter().find(&mut acceptable) {
                return Some(inputs);
            }
        }
    }
    None
}

/// The variables and attributes that the condition names, and that are neither null nor empty.
fn filled_names<'m>(subject: &Subject<'m>, inputs: &Inputs) -> BTreeSet<&'m str> {
    let rule = subject.rule;
    let condition = rule.condition().map_or("", |it| rule.block.site.text(it.range));
    let words: BTreeSet<&str> =
        condition.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it)).collect();
    let is_filled = |it: &Value| !it.is_null() && (it.ty().is_primitive() || it.values().len() > 0);
    let (mut names, mut pending) = (BTreeSet::new(), vec![Value::object(named(subject, inputs))]);
    while let Some(value) = pending.pop() {
        let entries = value.as_entries().into_iter().flat_map(|entries| entries.iter());
        names.extend(
            entries
                .filter(|(_, it)| is_filled(it))
                .filter_map(|(name, _)| words.get(name.as_str())),
        );
        pending.extend(value.values().cloned());
    }
    names
}

/// Only for a rule that no plausible input crashes, since that has a warning.
fn null_crash(subject: &Subject) -> Option<Inputs> {
    let mut sandbox = Sandbox::new(subject);
    let places = infer(subject, &sandbox, Range::FullInputs).places;
    let is_wanted = |outcome: &Outcome, _: &Inputs, _: &mut Sandbox| {
        error_of(outcome).is_some_and(|error| error.kind == ErrorKind::Null)
    };
    if Search::new(subject, &places, &mut sandbox, Purpose::Crash, subject.survey.release)
        .find(is_wanted)
        .is_some()
    {
        return None;
    }
    let mut search =
        Search::new(subject, &places, &mut sandbox, Purpose::NullCrash, subject.survey.release);
    let (found, _) = search.find(is_wanted)?;
    Some(search.shrink(found, is_wanted)).filter(|inputs| inputs.iter().flatten().any(has_null))
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.values().any(has_null)
}
