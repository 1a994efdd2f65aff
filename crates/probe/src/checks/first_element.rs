//! A test of the first element of a collection, which lets the others through unseen.

use itertools::Itertools;
use tfcond_model::wording::excerpt;
use tfcond_model::{Code, Diagnostic, Edit, Outcome, Site, Status};
use tfcond_syntax::{Expr, ExprKind, StepKind, TextRange};

use crate::context::called;
use crate::edited::edited_condition;
use crate::fuzz::{Fuzzer, Goal};
use crate::input_tree::InputTree;
use crate::message::Message;
use crate::sandbox::Sandbox;
use crate::slice::Inputs;

const EVERY: &[&str] = &["all", "each", "every", "keys", "elements", "entries", "items"];

pub(super) fn check(sandbox: &mut Sandbox, tree: &InputTree) -> Option<Diagnostic> {
    let (slice, rule) = (sandbox.slice, sandbox.slice.rule);
    let (site, condition) = (&rule.block.site, rule.condition()?);
    let firsts = condition.descendants().into_iter().filter_map(before_first).collect_vec();
    let collection = site.text(*firsts.first()?);
    let message = Message::of(rule);
    // Without such a word, the list may stand for one optional value.
    let is_about_all = message.says(EVERY) && !message.says(&["first"]);
    if !slice.is_self_contained || !is_about_all || reads_others(site, condition, collection) {
        return None;
    }
    let uses = firsts.iter().filter(|&&it| site.text(it) == collection);
    let reversed = |&it| Edit { location: site.locate(it), text: format!("reverse({collection})") };
    let of_last = edited_condition(rule, &uses.map(reversed).collect_vec())?;

    let is_witness = |_: &Outcome, _: &Inputs, sandbox: &mut Sandbox| {
        let mut family = slice.context.rules_of(rule.owner).iter();
        sandbox.evaluate(&of_last).is_ok_and(|it| it.as_bool() == Some(false))
            && family.all(|it| sandbox.judge_rule(it).status() == Status::Pass)
    };
    let mut fuzzer = Fuzzer::new(sandbox, tree, Goal::Example, slice.context.release);
    let (inputs, _) = fuzzer.find(is_witness)?;
    let inputs = fuzzer.shrink(inputs, is_witness);

    let summary = format!("Only the first element of {} is tested", excerpt(collection));
    let mut diagnostic = Diagnostic::new(Code::IneffectiveTest, site.locate(firsts[0]), summary);
    diagnostic.add_line(&format!("Because of this, the rule accepts {}", slice.introduce(&inputs)));
    diagnostic.add_line(
        "It would refuse the last element in first place. Test each, with alltrue([for …]).",
    );
    diagnostic.witness = slice.witness(&inputs);
    Some(diagnostic)
}

/// The `x` of `x[0]`, unless it holds the pieces of one text.
fn before_first(expr: &Expr) -> Option<TextRange> {
    let (source, steps) = expr.split();
    let is_whole =
        called(source).is_some_and(|(name, _)| matches!(name, "keys" | "values" | "tolist"));
    if !is_whole && !matches!(source.kind, ExprKind::Variable(_)) {
        return None;
    }
    let first = steps.iter().find(|it| match &it.kind {
        StepKind::Index(index) => matches!(&index.kind, ExprKind::Number(it) if it == "0"),
        _ => false,
    })?;
    Some(TextRange::new(expr.range.start(), first.range.start()))
}

/// Whether the condition loops over `collection`, or takes another of its elements.
fn reads_others(site: &Site, condition: &Expr, collection: &str) -> bool {
    condition.descendants().into_iter().any(|expr| match &expr.kind {
        ExprKind::For(it) => site.text(it.collection.range).contains(collection),
        _ => {
            let rest = site.text(expr.range).strip_prefix(collection);
            rest.is_some_and(|it| it.starts_with('[') && !it.starts_with("[0]"))
        }
    })
}
