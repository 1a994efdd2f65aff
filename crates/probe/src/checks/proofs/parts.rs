//! Tells the mistakes that change a verdict from those that are only redundant.

use tfcond_model::{Code, Diagnostic, Edit, Outcome, Status, Table};
use tfcond_syntax::Expr;
use tfcond_value::Value;

use crate::edited::edited_condition;
use crate::fuzz::{Fuzzer, Goal};
use crate::infer::{Harm, Mistake};
use crate::input_tree::{InputTree, has_key};
use crate::sandbox::Sandbox;
use crate::slice::Inputs;

/// Each costs a search.
const MOST_MISTAKES: usize = 12;

/// Mistakes with the same explanation are one habit, which gets one warning.
pub(super) fn harmful(
    sandbox: &mut Sandbox,
    tree: &InputTree,
    mistakes: &[&Mistake],
) -> Vec<Diagnostic> {
    let mut habits: Table<&str, Vec<&Mistake>> = Table::default();
    for mistake in mistakes.iter().filter(|it| it.may_matter()).take(MOST_MISTAKES) {
        habits.entry(&mistake.explanation).or_default().push(mistake);
    }
    let first_harmful =
        |habit: &Vec<&Mistake>| habit.iter().find_map(|it| diagnostic(sandbox, tree, it, habit));
    habits.values().filter_map(first_harmful).collect()
}

fn diagnostic(
    sandbox: &mut Sandbox,
    tree: &InputTree,
    mistake: &Mistake,
    habit: &[&Mistake],
) -> Option<Diagnostic> {
    let mut diagnostic =
        Diagnostic::new(Code::IneffectiveTest, mistake.location.clone(), &mistake.summary);
    diagnostic.fixes.extend(mistake.fix.clone());
    if mistake.harm != Harm::Always {
        let (inputs, status) = witness(sandbox, tree, mistake, habit)?;
        let verb = if status == Status::Pass { "accepts" } else { "refuses" };
        let subject = sandbox.slice.introduce(&inputs);
        diagnostic.add_line(&format!("Because of this, the rule {verb} {subject}"));
        diagnostic.witness = sandbox.slice.witness(&inputs);
    }
    diagnostic.add_line(&mistake.explanation);
    Some(diagnostic)
}

/// An input that gets the opposite verdict without the mistake, and the verdict that it gets now.
fn witness(
    sandbox: &mut Sandbox,
    tree: &InputTree,
    mistake: &Mistake,
    habit: &[&Mistake],
) -> Option<(Inputs, Status)> {
    let slice = sandbox.slice;
    if !slice.is_self_contained {
        return None;
    }
    let mut meant = Vec::new();
    if let Harm::IfItRefuses(truth) = mistake.harm {
        let edit = Edit { location: mistake.location.clone(), text: (!truth).to_string() };
        meant.push(edited_condition(slice.rule, [&edit])?);
    } else {
        meant.push(edited_condition(slice.rule, &mistake.fix.as_ref()?.edits)?);
        // Mending one of several can upset a balance, as in `can(a) == can(b)`.
        let edits = habit.iter().flat_map(|it| &it.fix).flat_map(|it| &it.edits);
        meant.extend(edited_condition(slice.rule, edits));
    }
    let is_witness = |outcome: &Outcome, inputs: &Inputs, sandbox: &mut Sandbox| {
        if let Some(name) = &mistake.left_out
            && has_key(&Value::object(slice.named(inputs)), name)
        {
            return false;
        }
        let should_pass = match outcome.status() {
            Status::Fail if mistake.harm != Harm::IfItAccepts => true,
            Status::Pass if !matches!(mistake.harm, Harm::IfItRefuses(_)) => false,
            _ => return false,
        };
        meant
            .iter()
            .all(|it| sandbox.evaluate(it).is_ok_and(|it| it.as_bool() == Some(should_pass)))
    };
    let mut fuzzer = Fuzzer::new(sandbox, tree, Goal::Crash, slice.context.release);
    let (inputs, outcome) = fuzzer.find(is_witness)?;
    let status = outcome.status();
    let inputs = fuzzer.shrink(inputs, |outcome, inputs, sandbox| {
        outcome.status() == status && is_witness(outcome, inputs, sandbox)
    });
    // A fix that refuses everything shows no mistake, though it changes a verdict.
    let is_fix_sound = status == Status::Fail || passes_some_input(sandbox, tree, &meant[0]);
    is_fix_sound.then_some((inputs, status))
}

fn passes_some_input(sandbox: &mut Sandbox, tree: &InputTree, condition: &Expr) -> bool {
    let release = sandbox.slice.context.release;
    let passes = |_: &Outcome, _: &Inputs, sandbox: &mut Sandbox| {
        sandbox.evaluate(condition).is_ok_and(|it| it.as_bool() == Some(true))
    };
    Fuzzer::new(sandbox, tree, Goal::Example, release).find(passes).is_some()
}
