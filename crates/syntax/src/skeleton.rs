//! The bridge to hcl-edit.
//!
//! A skeleton is a checked expression on one line, with every name and literal spelled `x`:
//! `can(regex("^a", var.name))` becomes `x(x(x,x.x))`. hcl-edit parses that, and what was left
//! out is put back in source order. Most expressions share a few shapes, so each is parsed once.

use std::iter::Peekable;
use std::slice;
use std::vec::Drain;

use hcl_edit::expr::{BinaryOperator, Expression, ForExpr, TraversalOperator, UnaryOperator};
use hcl_edit::{Decorated, Span};
use rustc_hash::FxHashMap;
use text_size::TextRange;

use crate::{BinaryOp, Expr, ExprKind, For, FunctionCall, Name, Step, StepKind, UnaryOp};

/// A finished part that is longer than this is built at once and stands in as one operand, which
/// keeps hcl-edit within its 64 levels and 128 operators however large the whole is.
const LONGEST_PART: usize = 24;

/// A stack: the expressions inside a collection or a string are built before the one around them.
#[derive(Default)]
pub(crate) struct Skeleton {
    text: String,
    /// For each byte of `text`, the source that it stands for.
    sources: Vec<TextRange>,
    operands: Vec<Expr>,
    names: Vec<Name>,
    shapes: FxHashMap<String, Expression>,
}

/// A position in a [`Skeleton`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Checkpoint {
    text: usize,
    operands: usize,
    names: usize,
}

impl Skeleton {
    pub(crate) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { text: self.text.len(), operands: self.operands.len(), names: self.names.len() }
    }

    pub(crate) fn push_symbol(&mut self, symbol: &str, source: TextRange) {
        for character in symbol.chars() {
            self.text.push(character);
            self.sources.push(source);
        }
    }

    pub(crate) fn push_operand(&mut self, operand: Expr) {
        self.push_symbol("x", operand.range);
        self.operands.push(operand);
    }

    /// Adds the name of a function, an attribute or a `for` variable.
    pub(crate) fn push_name(&mut self, name: Name) {
        self.push_symbol("x", name.range);
        self.names.push(name);
    }

    /// Adds the number in `list.0`.
    pub(crate) fn push_legacy_index(&mut self, number: Expr) {
        self.push_symbol("0", number.range);
        self.operands.push(number);
    }

    /// Keeps the expression that starts at `start` short, by making an operand of it if need be.
    pub(crate) fn shorten(&mut self, start: Checkpoint) {
        if self.text.len() - start.text > LONGEST_PART {
            let operand = self.build(start);
            self.push_operand(operand);
        }
    }

    /// Removes the expression that starts at `start`, and returns its tree.
    pub(crate) fn build(&mut self, start: Checkpoint) -> Expr {
        let text = &self.text[start.text..];
        if text == "x"
            && let Some(operand) = self.operands.pop()
        {
            self.truncate(start);
            return operand;
        }
        let shape = match self.shapes.get(text) {
            Some(shape) => shape,
            None => {
                let shape = hcl_edit::parser::parse_expr(text).expect("the scanner checked this");
                self.shapes.entry(text.to_owned()).or_insert(shape)
            }
        };
        let expr = TreeBuilder {
            sources: &self.sources[start.text..],
            operands: self.operands.drain(start.operands..),
            names: self.names.drain(start.names..),
        }
        .expr(shape);
        self.truncate(start);
        expr
    }

    pub(crate) fn truncate(&mut self, end: Checkpoint) {
        self.text.truncate(end.text);
        self.sources.truncate(end.text);
        self.operands.truncate(end.operands);
        self.names.truncate(end.names);
    }
}

/// Walks hcl-edit's tree in source order.
struct TreeBuilder<'a> {
    sources: &'a [TextRange],
    operands: Drain<'a, Expr>,
    names: Drain<'a, Name>,
}

type Operators<'a> = Peekable<slice::Iter<'a, Decorated<TraversalOperator>>>;

impl TreeBuilder<'_> {
    fn expr(&mut self, shape: &Expression) -> Expr {
        let kind = match shape {
            Expression::Parenthesis(it) => ExprKind::Wrapped(self.boxed(it.inner())),
            Expression::Traversal(it) => ExprKind::Traversal {
                source: self.boxed(&it.expr),
                steps: self.steps(&mut it.operators.iter().peekable(), |_| true),
            },
            Expression::FuncCall(it) => ExprKind::Call(Box::new(FunctionCall {
                name: self.name(),
                arguments: it.args.iter().map(|argument| self.expr(argument)).collect(),
                expands_last: it.args.expand_final(),
            })),
            Expression::UnaryOp(it) => ExprKind::Unary {
                op: unary_op(*it.operator.value()),
                operand: self.boxed(&it.expr),
            },
            Expression::BinaryOp(it) => ExprKind::Binary {
                op: binary_op(*it.operator.value()),
                left: self.boxed(&it.lhs_expr),
                right: self.boxed(&it.rhs_expr),
            },
            Expression::Conditional(it) => ExprKind::Conditional {
                condition: self.boxed(&it.cond_expr),
                then: self.boxed(&it.true_expr),
                otherwise: self.boxed(&it.false_expr),
            },
            Expression::ForExpr(it) => ExprKind::For(Box::new(self.for_expr(it))),
            _ => return self.operand(),
        };
        Expr { kind, range: self.range(shape) }
    }

    fn boxed(&mut self, shape: &Expression) -> Box<Expr> {
        Box::new(self.expr(shape))
    }

    fn for_expr(&mut self, shape: &ForExpr) -> For {
        For {
            key_name: shape.intro.key_var.as_ref().map(|_| self.name()),
            value_name: self.name(),
            collection: self.expr(&shape.intro.collection_expr),
            key: shape.key_expr.as_ref().map(|key| self.expr(key)),
            value: self.expr(&shape.value_expr),
            groups: shape.grouping,
            filter: shape.cond.as_ref().map(|filter| self.expr(&filter.expr)),
        }
    }

    /// hcl-edit lists steps flat. `[*]` owns all that follow it, `.*` only those with a dot.
    fn steps(&mut self, rest: &mut Operators, takes: fn(&TraversalOperator) -> bool) -> Vec<Step> {
        use TraversalOperator::*;

        let mut steps = Vec::with_capacity(rest.len().min(4));
        while let Some(operator) = rest.next_if(|operator| takes(operator)) {
            let kind = match operator.value() {
                GetAttr(_) => StepKind::Attribute(self.name().text),
                Index(key) => StepKind::Index(self.expr(key)),
                LegacyIndex(_) => StepKind::Index(self.operand()),
                FullSplat(_) => StepKind::Splat(self.steps(rest, |_| true)),
                AttrSplat(_) => StepKind::Splat(
                    self.steps(rest, |it| matches!(it, GetAttr(_) | LegacyIndex(_))),
                ),
            };
            steps.push(Step { kind, range: self.range(operator) });
        }
        steps
    }

    fn operand(&mut self) -> Expr {
        self.operands.next().expect("each placeholder was pushed with its operand")
    }

    fn name(&mut self) -> Name {
        self.names.next().expect("each placeholder was pushed with its name")
    }

    fn range(&self, node: &impl Span) -> TextRange {
        let span = node.span().expect("parsed nodes have spans");
        self.sources[span.start].cover(self.sources[span.end - 1])
    }
}

fn unary_op(operator: UnaryOperator) -> UnaryOp {
    match operator {
        UnaryOperator::Neg => UnaryOp::Negate,
        UnaryOperator::Not => UnaryOp::Not,
    }
}

fn binary_op(operator: BinaryOperator) -> BinaryOp {
    match operator {
        BinaryOperator::Or => BinaryOp::Or,
        BinaryOperator::And => BinaryOp::And,
        BinaryOperator::Eq => BinaryOp::Equal,
        BinaryOperator::NotEq => BinaryOp::NotEqual,
        BinaryOperator::Less => BinaryOp::Less,
        BinaryOperator::LessEq => BinaryOp::LessOrEqual,
        BinaryOperator::Greater => BinaryOp::Greater,
        BinaryOperator::GreaterEq => BinaryOp::GreaterOrEqual,
        BinaryOperator::Plus => BinaryOp::Add,
        BinaryOperator::Minus => BinaryOp::Subtract,
        BinaryOperator::Mul => BinaryOp::Multiply,
        BinaryOperator::Div => BinaryOp::Divide,
        BinaryOperator::Mod => BinaryOp::Remainder,
    }
}
