//! What a condition would give if it did not crash. It is rewritten as text, and evaluated again.

use tfcond_model::{Rule, Site};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, TextRange, TextSize, UnaryOp, parse_expression};

use crate::sandbox::Sandbox;

/// A name whose value the sandbox does not know.
const UNKNOWN: &str = "unknown";

/// Text to evaluate in place of one sub-expression.
pub(super) struct StandIn {
    range: TextRange,
    text: String,
}

impl StandIn {
    pub(super) fn for_null(site: &Site, expr: &Expr, value: &str) -> StandIn {
        let own = site.text(expr.range);
        let text = format!("concat([for it in [{own}\n] : it if it != null], [{value}\n])[0]");
        StandIn { range: expr.range, text }
    }

    pub(super) fn for_error(site: &Site, expr: &Expr, value: &str) -> StandIn {
        StandIn { range: expr.range, text: format!("try({}\n, {value}\n)", site.text(expr.range)) }
    }
}

/// The result on the inputs that were judged last, if it is the same whatever the tests that crash
/// would have given.
pub(super) fn result(sandbox: &Sandbox, rule: &Rule, stand_in: Option<&StandIn>) -> Option<bool> {
    let rewriter = Rewriter { site: &rule.block.site, stand_in };
    let assuming = |truth| {
        let text = rewriter.write(rule.condition()?, Some(truth));
        sandbox.evaluate(&parse_expression(&text).ok()?).ok()?.as_bool()
    };
    if !assuming(true)? {
        return Some(false);
    }
    assuming(false)?.then_some(true)
}

/// Whether `part` of the condition still crashes when only the types of `operands` are known.
pub(super) fn crashes_on_types(sandbox: &Sandbox, part: &Expr, operands: &[&Expr]) -> bool {
    let blurred = |it: &str| format!("tolist([try({it}\n, {UNKNOWN})])[{UNKNOWN} ? 0 : 1]");
    still_crashes(sandbox, part, operands, blurred)
}

/// Whether the `operand` that the condition crashes on is a string, a number or a bool.
pub(super) fn is_primitive(sandbox: &Sandbox, operand: &Expr) -> bool {
    let unknown_if_so = |it: &str| format!("[{it}\n, {UNKNOWN}][can(tostring({it}\n)) ? 1 : 0]");
    !still_crashes(sandbox, operand, &[operand], unknown_if_so)
}

/// Whether `part` crashes only because `operand` is a text other than the `known` ones, which are
/// written as in a list.
pub(super) fn crashes_on_other_text(
    sandbox: &Sandbox,
    part: &Expr,
    operand: &Expr,
    known: &str,
) -> bool {
    let unknown_if_so = |it: &str| {
        let is_other = format!("try(tostring({it}) == {it} && !contains([{known}], {it}), false)");
        format!("[{it}, {UNKNOWN}][{is_other} ? 1 : 0]")
    };
    still_crashes(sandbox, part, &[operand], str::to_owned)
        && !still_crashes(sandbox, part, &[operand], unknown_if_so)
}

/// `operands` are in `part`, in order.
fn still_crashes(
    sandbox: &Sandbox,
    part: &Expr,
    operands: &[&Expr],
    replace: impl Fn(&str) -> String,
) -> bool {
    let rule = sandbox.slice.rule;
    let Some(condition) = rule.condition() else { return false };
    let between = |start, end| rule.block.site.text(TextRange::new(start, end));
    let (mut text, mut end) = (String::new(), condition.range.start());
    for operand in operands {
        text += between(end, operand.range.start());
        text += &replace(rule.block.site.text(operand.range));
        end = operand.range.end();
    }
    text += between(end, part.range.end());
    let range = TextRange::new(part.range.start() - condition.range.start(), TextSize::of(&text));
    text += between(part.range.end(), condition.range.end());
    let Ok(expr) = parse_expression(&(text + "\n")) else { return false };
    sandbox.evaluate(&expr).is_err_and(|error| range.contains_range(error.range))
}

struct Rewriter<'r> {
    site: &'r Site,
    stand_in: Option<&'r StandIn>,
}

impl Rewriter<'_> {
    /// `assumed` is what `expr` counts as if it crashes. It is `None` for what is no test, nor a
    /// list of tests.
    fn write(&self, expr: &Expr, assumed: Option<bool>) -> String {
        let text = match self.stand_in {
            Some(stand_in) if stand_in.range == expr.range => stand_in.text.clone(),
            _ if matches!(expr.kind, ExprKind::Template(_)) => {
                self.site.text(expr.range).to_owned()
            }
            _ => self.with_children(expr, assumed),
        };
        match assumed {
            Some(truth) => format!("try({text}\n, {truth})"),
            None => text,
        }
    }

    fn with_children(&self, expr: &Expr, assumed: Option<bool>) -> String {
        let (mut text, mut end) = (String::new(), expr.range.start());
        expr.for_each_child(&mut |child| {
            text += self.site.text(TextRange::new(end, child.range.start()));
            text += &self.write(child, assumed.and_then(|it| assumed_of(child, expr, it)));
            end = child.range.end();
        });
        text + self.site.text(TextRange::new(end, expr.range.end()))
    }
}

/// What `child` must give to lean `parent` towards `truth`.
fn assumed_of(child: &Expr, parent: &Expr, truth: bool) -> Option<bool> {
    let is_test = match &parent.kind {
        ExprKind::Unary { op: UnaryOp::Not, .. } => return Some(!truth),
        ExprKind::Wrapped(_) | ExprKind::Tuple(_) => true,
        ExprKind::Binary { op, .. } => matches!(op, BinaryOp::And | BinaryOp::Or),
        ExprKind::Conditional { condition, then, otherwise } if condition.range == child.range => {
            return match (&then.kind, &otherwise.kind) {
                (ExprKind::Bool(true), _) | (_, ExprKind::Bool(false)) => Some(truth),
                (ExprKind::Bool(false), _) | (_, ExprKind::Bool(true)) => Some(!truth),
                _ => None,
            };
        }
        ExprKind::Conditional { .. } => true,
        ExprKind::For(it) => it.value.range == child.range,
        ExprKind::Call(call) => {
            matches!(call.function_name(), "alltrue" | "anytrue" | "flatten" | "concat")
        }
        _ => false,
    };
    is_test.then_some(truth)
}
