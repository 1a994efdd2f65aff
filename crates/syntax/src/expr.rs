//! Expressions.

use smol_str::SmolStr;
use text_size::TextRange;

use crate::Name;

#[derive(Debug, PartialEq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub range: TextRange,
}

#[derive(Debug, PartialEq, Hash)]
pub enum ExprKind {
    /// Stands for text that does not parse. Its error is reported with the item.
    Invalid,
    Null,
    Bool(bool),
    /// The digits as written, since no machine number holds them all. Signed only in JSON.
    Number(SmolStr),
    /// A string or heredoc with nothing to interpolate, or a bare object key.
    String(SmolStr),
    /// Always yields a string.
    Template(Vec<TemplatePart>),
    /// `(x)` or `"${x}"`: both yield `x` unchanged.
    Wrapped(Box<Expr>),
    Tuple(Vec<Expr>),
    Object(Vec<ObjectItem>),
    Variable(SmolStr),
    /// All the steps that follow `source`, which is never itself a traversal.
    Traversal {
        source: Box<Expr>,
        steps: Vec<Step>,
    },
    Call(Box<FunctionCall>),
    Unary {
        op: UnaryOp,
        operand: Box<Expr>,
    },
    Binary {
        op: BinaryOp,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    For(Box<For>),
}

#[derive(Debug, PartialEq, Hash)]
pub enum TemplatePart {
    /// With escapes, heredoc indentation and `~` already applied.
    Text(SmolStr),
    Interpolation(Expr),
    /// `%{ if }`, as a conditional between two templates.
    If(Expr),
    /// `%{ for }`, as a tuple `for` expression whose elements are templates to be joined.
    For(Expr),
}

#[derive(Debug, PartialEq, Hash)]
pub struct ObjectItem {
    pub key: Expr,
    pub value: Expr,
}

#[derive(Debug, PartialEq, Hash)]
pub struct Step {
    pub kind: StepKind,
    pub range: TextRange,
}

#[derive(Debug, PartialEq, Hash)]
pub enum StepKind {
    Attribute(SmolStr),
    /// `[key]`, or the older `.0`.
    Index(Expr),
    /// `[*]` or `.*`, with the steps that it applies to each element.
    Splat(Vec<Step>),
}

#[derive(Debug, PartialEq, Hash)]
pub struct FunctionCall {
    /// The whole name, such as `provider::assert::null`.
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
}

#[derive(Debug, PartialEq, Hash)]
pub struct For {
    pub key_name: Option<Name>,
    pub value_name: Name,
    pub collection: Expr,
    /// Present when the expression builds an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value is followed by `...`.
    pub groups: bool,
    pub filter: Option<Expr>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Expr {
    /// Calls `visit` on each direct sub-expression, in source order.
    pub fn for_each_child<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        match &self.kind {
            ExprKind::Invalid
            | ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Variable(_) => {}
            ExprKind::Template(parts) => {
                parts.iter().filter_map(TemplatePart::expr).for_each(visit);
            }
            ExprKind::Wrapped(inner) | ExprKind::Unary { operand: inner, .. } => visit(inner),
            ExprKind::Tuple(elements) => elements.iter().for_each(visit),
            ExprKind::Object(items) => {
                items.iter().flat_map(|item| [&item.key, &item.value]).for_each(visit);
            }
            ExprKind::Traversal { source, steps } => {
                visit(source);
                for_each_index(steps, visit);
            }
            ExprKind::Call(call) => call.arguments.iter().for_each(visit),
            ExprKind::Binary { left, right, .. } => [&**left, right].into_iter().for_each(visit),
            ExprKind::Conditional { condition, then, otherwise } => {
                [&**condition, then, otherwise].into_iter().for_each(visit);
            }
            ExprKind::For(it) => {
                visit(&it.collection);
                it.body().for_each(visit);
            }
        }
    }

    /// Calls `visit` on each direct sub-expression but the node `skipped`.
    pub fn for_each_child_except<'a>(&'a self, skipped: &Expr, mut visit: impl FnMut(&'a Expr)) {
        self.for_each_child(&mut |child| {
            if !std::ptr::eq(child, skipped) {
                visit(child);
            }
        });
    }

    /// Visits the function calls in it, the outer ones first.
    pub fn for_each_call(&self, visit: &mut impl FnMut(&FunctionCall)) {
        if let ExprKind::Call(call) = &self.kind {
            visit(call);
        }
        self.for_each_child(&mut |child| child.for_each_call(visit));
    }

    /// This expression and all those inside it, in source order.
    pub fn descendants(&self) -> Vec<&Expr> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(expr) = pending.pop() {
            found.push(expr);
            let first_child = pending.len();
            expr.for_each_child(&mut |child| pending.push(child));
            pending[first_child..].reverse();
        }
        found
    }

    /// What a traversal starts from, and its steps. Any other expression has no steps.
    pub fn split(&self) -> (&Expr, &[Step]) {
        match &self.kind {
            ExprKind::Traversal { source, steps } => (source, steps),
            _ => (self, &[]),
        }
    }

    /// Whether it is a name, with or without steps.
    pub fn is_reference(&self) -> bool {
        matches!(self.split().0.kind, ExprKind::Variable(_))
    }

    /// The text of a plain string or of a bare object key.
    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    /// The expression without the parentheses around it.
    pub fn unwrapped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Wrapped(inner) => inner.unwrapped(),
            _ => self,
        }
    }
}

fn for_each_index<'a>(steps: &'a [Step], visit: &mut impl FnMut(&'a Expr)) {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(_) => {}
            StepKind::Index(key) => visit(key),
            StepKind::Splat(steps) => for_each_index(steps, visit),
        }
    }
}

impl Step {
    /// Whether it is an attribute, or an index that is written out.
    pub fn is_literal(&self) -> bool {
        match &self.kind {
            StepKind::Attribute(_) => true,
            StepKind::Index(key) => matches!(key.kind, ExprKind::Number(_) | ExprKind::String(_)),
            StepKind::Splat(_) => false,
        }
    }
}

impl FunctionCall {
    /// The name without `core::`, which any built-in function may be written with.
    pub fn function_name(&self) -> &str {
        self.name.text.trim_start_matches("core::")
    }
}

impl For {
    /// The variables that it binds.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.key_name.iter().chain([&self.value_name])
    }

    /// The parts that see the variables.
    pub fn body(&self) -> impl Iterator<Item = &Expr> {
        self.key.iter().chain([&self.value]).chain(&self.filter)
    }
}

impl TemplatePart {
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            TemplatePart::Text(_) => None,
            TemplatePart::Interpolation(expr)
            | TemplatePart::If(expr)
            | TemplatePart::For(expr) => Some(expr),
        }
    }
}

impl BinaryOp {
    /// The comparison that gives the same result with its operands swapped.
    pub fn mirrored(self) -> BinaryOp {
        match self {
            BinaryOp::Less => BinaryOp::Greater,
            BinaryOp::LessOrEqual => BinaryOp::GreaterOrEqual,
            BinaryOp::Greater => BinaryOp::Less,
            BinaryOp::GreaterOrEqual => BinaryOp::LessOrEqual,
            other => other,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            BinaryOp::Or => "||",
            BinaryOp::And => "&&",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
        }
    }
}
