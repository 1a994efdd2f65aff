//! "If A then B" written as `A && B`, which refuses every input without A.

use itertools::Itertools;
use tfcond_eval::references;
use tfcond_model::wording::excerpt;
use tfcond_model::{Code, Diagnostic, RuleKind, Status, Symbol, attribute_name};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, UnaryOp};

use super::{Finding, edit, fix, source, unless_corroborated};
use crate::context::{called, picks_case};
use crate::message::relations::{Clause, Implication};
use crate::message::{Message, has_any, mentions};
use crate::slice::Slice;
use crate::trials::Bench;

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let slice = bench.slice;
    let whole = demanded(slice.rule.condition()?);
    let operands = conjuncts(whole);
    if operands.len() < 2 {
        return None;
    }
    let tests = || operands.iter().copied().filter(|it| !is_compound(it));
    let supposed = message.implications().into_iter().find_map(|it| {
        Some((tests().filter(|test| is_premise(&it, test)).exactly_one().ok()?, it.premise))
    });
    let premise = match supposed {
        Some((premise, _)) => premise,
        None => tests().filter(|it| picks_case_elsewhere(slice, it)).exactly_one().ok()?,
    };
    if supposed.is_some() && message.demanded_outright().any(|it| is_told_of(it, premise)) {
        return None;
    }
    let rest = operands.iter().copied().filter(|it| it.range != premise.range).collect_vec();
    if demands_choice(slice, premise, &rest, supposed.map(|(_, clause)| clause)) {
        return None;
    }
    let rest = rest.iter().map(|it| source(slice, it)).join(" && ");
    let text = source(slice, premise);
    let edits = vec![edit(slice, whole.range, format!("{text} ? {rest} : true"))];
    let witness = bench.changed_by(&edits, Status::Fail, &[])?;
    // Otherwise the test may be for the opposite of the case that is meant.
    let is_plain =
        supposed.is_some_and(|(_, clause)| is_affirming(clause)) && !is_negative(premise);
    // In "the mode needs a name", the test may be the very demand.
    let may_be_demand = supposed.is_some_and(|(_, clause)| !clause.is_condition())
        && matches!(premise.unwrapped().kind, ExprKind::Binary { op: BinaryOp::NotEqual, .. });
    let finding = Finding {
        code: Code::ImplicationAsAnd,
        at: premise,
        summary: format!("The rule refuses every input for which {} is false", excerpt(text)),
        witness,
        advice:
            "Both sides of && must hold for every input. Write \"if A then B\" as A ? B : true."
                .into(),
        fix: is_plain.then(|| fix("Demand the rest only in this case".into(), edits)),
        caveat: unless_corroborated(!may_be_demand),
    };
    Some(finding.report(bench))
}

/// What the condition demands, of the input or of each element.
fn demanded(condition: &Expr) -> &Expr {
    if let Some(("alltrue", [list])) = called(condition)
        && let ExprKind::For(it) = &list.kind
    {
        return demanded(&it.value);
    }
    condition.unwrapped()
}

fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Binary { op: BinaryOp::And, left, right } => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        ExprKind::Conditional { condition, then, otherwise }
            if otherwise.kind == ExprKind::Bool(false) =>
        {
            vec![condition, then]
        }
        _ => vec![expr],
    }
}

fn is_compound(operand: &Expr) -> bool {
    references(operand).len() > 1
        || operand.descendants().iter().any(|it| {
            matches!(
                it.kind,
                ExprKind::Conditional { .. }
                    | ExprKind::Binary { op: BinaryOp::Or, .. }
                    | ExprKind::For(_)
            )
        })
}

/// Whether the message supposes `test`, and does not demand it.
fn is_premise(implication: &Implication, test: &Expr) -> bool {
    let is_demanded =
        is_told_of(implication.conclusion, test) || has_any(implication.conclusion.0, &["it"]);
    is_told_of(implication.premise, test)
        && !is_demanded
        && !is_untold_bound(implication.premise, test)
}

/// "When setting the size" names the value of `size > 0`, but does not suppose the bound.
fn is_untold_bound(Clause(tokens): Clause, test: &Expr) -> bool {
    use BinaryOp::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let ExprKind::Binary { op: Greater | GreaterOrEqual | Less | LessOrEqual, left, .. } =
        &test.unwrapped().kind
    else {
        return false;
    };
    let has_number = tokens.iter().any(|it| it.text.starts_with(|it: char| it.is_ascii_digit()));
    left.is_reference() && !has_number && !has_any(tokens, &["than", "positive", "zero"])
}

/// Whether `test` is a `contains` that lists all that is allowed, and not one case: the `rest` tells
/// its choices apart, or the message does not suppose them all.
fn demands_choice(slice: &Slice, test: &Expr, rest: &[&Expr], supposed: Option<Clause>) -> bool {
    let Some(("contains", [choices, value])) = called(test) else { return false };
    let mut others = rest.iter().flat_map(|it| it.descendants());
    if !references(value).is_empty() && others.any(|it| source(slice, it) == source(slice, value)) {
        return true;
    }
    let Some(Clause(tokens)) = supposed else { return false };
    let mut texts = choices.descendants().into_iter().filter_map(Expr::as_text);
    has_any(tokens, &["must", "should"]) || texts.any(|it| !mentions(tokens, it))
}

/// Whether the clause has a name or a text that `expr` has.
fn is_told_of(Clause(tokens): Clause, expr: &Expr) -> bool {
    expr.descendants().into_iter().any(|it| match &it.kind {
        ExprKind::String(text) => text.contains(char::is_alphabetic) && mentions(tokens, text),
        ExprKind::Traversal { steps, .. } => {
            steps.last().and_then(attribute_name).is_some_and(|name| mentions(tokens, name))
        }
        _ => false,
    })
}

/// Whether, in a validation, `test` tells cases apart by another variable. No value of the
/// validated one can make up for it.
fn picks_case_elsewhere(slice: &Slice, test: &Expr) -> bool {
    let is_foreign = references(test).iter().all(|it| {
        let symbol = slice.context.module.referent(it.root, it.steps);
        matches!(symbol, Some(symbol @ Symbol::Variable(_)) if symbol != slice.rule.owner)
    });
    slice.rule.kind == RuleKind::Validation && is_foreign && picks_case(test)
}

fn is_affirming(clause: Clause) -> bool {
    !clause.is_negated() && clause.truth() != Some(false) && clause.presence() != Some(false)
}

fn is_negative(test: &Expr) -> bool {
    match &test.unwrapped().kind {
        ExprKind::Unary { op, .. } => *op == UnaryOp::Not,
        ExprKind::Binary { op, right, .. } => {
            let is_blank = matches!(right.kind, ExprKind::Null | ExprKind::Bool(false))
                || matches!(&right.kind, ExprKind::Number(it) if it == "0")
                || right.as_text() == Some("");
            *op == if is_blank { BinaryOp::Equal } else { BinaryOp::NotEqual }
        }
        _ => false,
    }
}
