//! Rules that do not do what their author evidently meant. The evidence is the message, the
//! declaration of the variable or the form of the rule, and a witness shows the difference.
//!
//! A witness proves what the rule does, but not what the prose means. So a finding that rests on
//! prose has a caveat, unless the rule bears the reading out and no word is left that could reverse it.

mod blanks;
mod characters;
mod choices;
mod comparisons;
mod dead_choices;
mod implication;
mod limits;
mod neighbours;
mod patterns;
mod quotas;
mod relations;
#[cfg(test)]
mod tests;
mod unread;
mod unset;

use itertools::Itertools;
use tfcond_model::{Caveat, Code, Diagnostic, Edit, Fix, RuleKind, Status};
use tfcond_syntax::{Expr, TextRange};
use tfcond_value::Value;

use crate::context::fingerprint;
use crate::message::{self, Message};
use crate::parts::parts;
use crate::sandbox::Sandbox;
use crate::slice::Slice;
use crate::trials::{Bench, Witness};

/// A rule with more parts has too many settings to say what it does in all of them.
const MOST_PARTS: usize = 40;

/// One mistake shows in several ways, so only the first is reported: the checks that name a cause
/// come before those that see an effect, and a plain mistake before one with a caveat.
pub(super) fn check(sandbox: &mut Sandbox) -> Option<Diagnostic> {
    let slice = sandbox.slice;
    let message = Message::of(slice.rule);
    let checks = [neighbours::check_message, comparisons::check, unread::check];
    let read = |check: fn(&Slice, &Message) -> Option<Diagnostic>| check(slice, &message);
    let found = by_trials(sandbox, &message).into_iter().chain(checks.into_iter().filter_map(read));
    found.find_or_first(|it| it.caveats.is_empty())
}

fn by_trials(sandbox: &mut Sandbox, message: &Message) -> Option<Diagnostic> {
    let slice = sandbox.slice;
    if !slice.is_self_contained || slice.rule.kind == RuleKind::Postcondition {
        return None;
    }
    let parts = parts(sandbox);
    if parts.len() > MOST_PARTS {
        return None;
    }
    let mut bench = Bench::new(sandbox, &parts);
    let checks = [
        neighbours::check,
        implication::check,
        unset::check,
        blanks::check,
        relations::check,
        quotas::check,
        patterns::check,
        choices::check,
        limits::check,
        characters::check,
        dead_choices::check,
    ];
    let run = |check: fn(&mut Bench, &Message) -> Option<Diagnostic>| check(&mut bench, message);
    checks.into_iter().filter_map(run).find_or_first(|it| it.caveats.is_empty())
}

/// Stands for what these checks read beyond the slice.
pub(crate) fn key(slice: &Slice) -> u64 {
    let variables = (0..slice.variables.len()).map(|it| slice.variable(it));
    let descriptions =
        variables.map(|it| message::description(it).map(|text| it.block.site.text(text.range)));
    let message = Message::of(slice.rule);
    let names = (neighbours::named_in(slice, &message), unread::find(slice, &message));
    fingerprint((descriptions.collect_vec(), names))
}

/// What each check has to say: what happens, on which input, and what to change.
struct Finding<'e> {
    code: Code,
    at: &'e Expr,
    summary: String,
    witness: Witness,
    advice: String,
    /// Kept only if it changes the verdict on the witness.
    fix: Option<Fix>,
    caveat: Option<Caveat>,
}

impl Finding<'_> {
    fn report(self, bench: &mut Bench) -> Diagnostic {
        let Finding { code, at, summary, witness, advice, fix, caveat } = self;
        let slice = bench.slice;
        let mut diagnostic = Diagnostic::new(code, slice.rule.block.site.locate(at.range), summary);
        let verb = if witness.status == Status::Pass { "accepts" } else { "refuses" };
        diagnostic.add_line(&format!("The rule {verb} {}", slice.introduce(&witness.inputs)));
        diagnostic.add_line(&advice);
        diagnostic.caveats.extend(caveat);
        diagnostic.witness = slice.witness(&witness.inputs);
        diagnostic.fixes.extend(fix.filter(|fix| bench.is_mended_by(&fix.edits, &witness)));
        diagnostic
    }
}

fn unless_corroborated(is_corroborated: bool) -> Option<Caveat> {
    (!is_corroborated).then_some(Caveat::Uncorroborated)
}

/// That of the validated variable, if the rule is about nothing else.
fn description(bench: &Bench) -> Option<Message> {
    let part = bench.only_leaf()?;
    let variable = bench.slice.variable(part.place.variable);
    let is_whole = part.is_validated(bench.slice) && part.name == variable.name;
    is_whole.then(|| Message::describing(variable))
}

/// The same, unless the variable has parts, of which the description may speak instead.
fn description_of_value(bench: &Bench) -> Option<Message> {
    description(bench)
        .filter(|_| bench.parts().all(|it| it.place.path.is_empty() && it.ty.is_primitive()))
}

fn source<'m>(slice: &Slice<'m>, expr: &Expr) -> &'m str {
    slice.rule.block.site.text(expr.range)
}

fn edit(slice: &Slice, range: TextRange, text: String) -> Edit {
    Edit { location: slice.rule.block.site.locate(range), text }
}

fn fix(title: String, edits: Vec<Edit>) -> Fix {
    Fix { title, is_safe: false, edits }
}

/// A value, short enough for a sentence.
fn shown(value: &Value) -> String {
    value.display().budget(60).to_string()
}
