//! Comparisons whose text alone shows that they differ from the message.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::references;
use tfcond_model::wording::excerpt;
use tfcond_model::{Code, Diagnostic, attribute_name};
use tfcond_syntax::BinaryOp::{self, Greater, GreaterOrEqual, Less, LessOrEqual};
use tfcond_syntax::{Expr, ExprKind};

use super::{edit, fix, source, unless_corroborated};
use crate::fixes::operator_range;
use crate::message::{Message, mentions, words};
use crate::slice::Slice;

/// One by `<`, `<=`, `>` or `>=`.
struct Comparison<'e> {
    expr: &'e Expr,
    left: &'e Expr,
    op: BinaryOp,
    right: &'e Expr,
}

pub(super) fn check(slice: &Slice, message: &Message) -> Option<Diagnostic> {
    let all = slice.rule.condition()?.descendants().into_iter().filter_map(Comparison::of);
    let all = all.collect_vec();
    split_range(slice, message, &all).or_else(|| wrong_order(slice, message, &all))
}

impl<'e> Comparison<'e> {
    fn of(expr: &'e Expr) -> Option<Self> {
        let ExprKind::Binary { op, left, right } = &expr.kind else { return None };
        matches!(op, Less | LessOrEqual | Greater | GreaterOrEqual).then_some(Self {
            expr,
            left,
            op: *op,
            right,
        })
    }

    /// The last number that it lets through.
    fn bound(&self) -> Option<i64> {
        let ExprKind::Number(digits) = &self.right.kind else { return None };
        let number: i64 = digits.parse().ok()?;
        match self.op {
            Greater => number.checked_add(1),
            Less => number.checked_sub(1),
            _ => Some(number),
        }
    }
}

/// `a >= 8 && b <= 128`, where the message has one range.
fn split_range(slice: &Slice, message: &Message, all: &[Comparison]) -> Option<Diagnostic> {
    let limits = message.limits();
    let is_alone = |it: &Comparison| {
        let sides = all.iter().flat_map(|it| [it.left, it.right]);
        sides.filter(|side| source(slice, side) == source(slice, it.left)).count() == 1
    };
    let is_named =
        |it: &Comparison| name_in(it.left).is_some_and(|it| mentions(&message.tokens, it));
    all.iter().tuple_windows().find_map(|(low, high)| {
        let ends = (Some(low.bound()?), Some(high.bound()?));
        let limit = limits.iter().find(|it| (it.least, it.most) == ends)?;
        let is_range = is_upward(low.op) && !is_upward(high.op) && is_alone(low) && is_alone(high);
        if !is_range || name_in(low.left)? == name_in(high.left)? || is_named(low) && is_named(high) {
            return None;
        }
        if is_pair_of_ends(name_in(low.left)?, name_in(high.left)?) {
            return None;
        }
        let stray = if is_named(high) { low } else { high };
        let [one, other] = [low, high].map(|it| excerpt(source(slice, it.left)));
        let summary = format!("The range {} is split between two values", limit.text);
        let detail = format!(
            "Its lower end is tested on {one}, and its upper end on {other}. Test the same value at both."
        );
        let location = slice.rule.block.site.locate(stray.left.range);
        let mut diagnostic = Diagnostic::new(Code::WrongVariable, location, summary);
        diagnostic.caveats.extend(unless_corroborated(is_named(low) || is_named(high)));
        Some(diagnostic.with_detail(detail))
    })
}

/// As `min_size` and `max_size` are, which lie in a range if each keeps to its own end.
fn is_pair_of_ends(low: &str, high: &str) -> bool {
    const ENDS: &[(&str, &str)] = &[
        ("min", "max"),
        ("low", "high"),
        ("lower", "upper"),
        ("from", "to"),
        ("start", "end"),
        ("first", "last"),
    ];
    let has = |name, stem| words(name).any(|it| it.starts_with(stem));
    ENDS.iter().any(|&(least, most)| has(low, least) && has(high, most))
}

/// `min < max` for "must not exceed", or `min > max`.
fn wrong_order(slice: &Slice, message: &Message, all: &[Comparison]) -> Option<Diagnostic> {
    let order = message.order()?;
    let is_of_two = |it: &&Comparison| is_plain_value(it.left) && is_plain_value(it.right);
    let it = all.iter().filter(is_of_two).exactly_one().ok()?;
    if !is_demanded(slice.rule.condition()?, it.expr) {
        return None;
    }
    let is_subject = |side| name_in(side).is_some_and(|name| mentions(order.subject, name));
    let meant = match (is_subject(it.left), is_subject(it.right)) {
        (true, false) => order.op,
        (false, true) => order.op.mirrored(),
        _ if is_upward(order.op) == is_upward(it.op) => order.op,
        _ => order.op.mirrored(),
    };
    let summary = if is_upward(meant) != is_upward(it.op) {
        "The message orders these two values the other way round"
    } else if matches!(it.op, Less | Greater) && meant != it.op {
        "The message allows these two values to be equal, but the rule refuses that"
    } else {
        return None;
    };
    let site = &slice.rule.block.site;
    let title = format!("Change {} to {}", it.op.symbol(), meant.symbol());
    let mut diagnostic =
        Diagnostic::new(Code::ConditionContradictsMessage, site.locate(it.expr.range), summary)
            .with_detail(format!("{title}, or correct the message."));
    let is_oriented = is_subject(it.left) != is_subject(it.right);
    let agrees_in_direction = is_upward(meant) == is_upward(it.op);
    diagnostic
        .caveats
        .extend(unless_corroborated(order.is_demand && (is_oriented || agrees_in_direction)));
    let range = operator_range(site, it.op, it.left, it.right)?;
    diagnostic.fixes.push(fix(title, vec![edit(slice, range, meant.symbol().into())]));
    Some(diagnostic)
}

fn is_upward(op: BinaryOp) -> bool {
    matches!(op, Greater | GreaterOrEqual)
}

/// Neither a constant, nor a sum that may make up for a strict comparison.
fn is_plain_value(side: &Expr) -> bool {
    !references(side).is_empty() && !matches!(side.unwrapped().kind, ExprKind::Binary { .. })
}

/// Whether `test` is what `condition` asks for, and not a case or something forbidden.
fn is_demanded(condition: &Expr, test: &Expr) -> bool {
    condition.path_to(test.range).tuple_windows().all(|(parent, child)| match &parent.kind {
        ExprKind::Wrapped(_) | ExprKind::Tuple(_) | ExprKind::Binary { op: BinaryOp::And, .. } => {
            true
        }
        ExprKind::Binary { op: BinaryOp::Or, right, .. } => right.range == child.range,
        ExprKind::Conditional { condition, .. } => condition.range != child.range,
        ExprKind::For(it) => it.value.range == child.range,
        ExprKind::Call(call) => matches!(call.function_name(), "alltrue" | "flatten" | "try"),
        _ => false,
    })
}

/// The last name in the first reference of `expr`.
fn name_in(expr: &Expr) -> Option<&SmolStr> {
    expr.descendants().into_iter().find_map(|it| it.split().1.iter().rev().find_map(attribute_name))
}
