//! Works out what holds of a rule for every input, from the declared types alone.
//!
//! The one walk proves what can be proved, and notes which inputs are worth trying. Whatever it does
//! not model is a value of any type that may be null and may crash.

mod calls;
mod catching;
mod equality;
mod folding;
mod formula;
mod logic;
mod mistake;
mod paths;

use rustc_hash::FxHashMap;
use tfcond_eval::references;
use tfcond_model::{Diagnostic, Location, Symbol};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, For, TemplatePart, TextRange, UnaryOp};
use tfcond_value::{Type, Value};

pub(crate) use self::logic::listed_operands;
pub(crate) use self::mistake::{Harm, Mistake};
use crate::context::tested_for_null;
use crate::fact::{Fact, Risk};
use crate::input_tree::{Hint, InputTree};
use crate::sandbox::Sandbox;
use crate::slice::Slice;

/// Past this many steps, no more constants are computed.
const MOST_STEPS: usize = 100_000;

/// The inputs that an inference speaks of.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Domain {
    EveryInput,
    /// Those in which nothing is null or empty.
    FullInputs,
}

pub(crate) struct Inference<'m> {
    /// What the condition gives whenever it gives anything.
    pub(crate) truth: Option<bool>,
    /// When the condition or the message may crash.
    pub(crate) crash: Risk,
    pub(crate) tree: InputTree<'m>,
    /// One for each place where the rule reads a part that the type cannot have.
    pub(crate) impossible_paths: Vec<Diagnostic>,
    /// Those of the condition, inner ones first.
    pub(crate) mistakes: Vec<Mistake>,
}

pub(crate) fn infer<'m>(sandbox: &Sandbox<'m>, domain: Domain) -> Inference<'m> {
    let slice = sandbox.slice;
    let mut walk = Inferrer {
        slice,
        sandbox,
        domain,
        tree: InputTree::new(slice),
        locals: FxHashMap::default(),
        repetition: None,
        bindings: Vec::new(),
        guarded: Vec::new(),
        is_in_rule: false,
        impossible_paths: Vec::new(),
        is_caught: false,
        mistakes: Vec::new(),
    };
    for &index in slice.locals.iter().filter(|&&index| !slice.is_constant(index)) {
        let fact = walk.expr(&slice.context.module.locals[index].value);
        // A local that crashes keeps Terraform from the rule.
        walk.locals.insert(index, Fact { crash: Risk::Never, ..fact });
    }
    if let Some(repeat) = slice.repeat() {
        let collection = walk.expr(repeat);
        walk.repetition = Some(walk.entries(&collection));
    }
    let others = slice.earlier_rules.iter().chain(&slice.siblings);
    others.filter_map(|rule| rule.condition()).for_each(|condition| _ = walk.expr(condition));

    walk.is_in_rule = true;
    let condition = slice.rule.condition().map_or_else(Fact::unknown, |it| walk.expr(it));
    let mistakes = std::mem::take(&mut walk.mistakes);
    let message = slice.rule.message().map_or_else(Fact::unknown, |it| walk.expr(it));
    walk.tree.hint(&condition.nodes, &Hint::Bool);
    let has_secret = (0..slice.variables.len()).any(|it| !slice.variable(it).marks.is_empty());
    let may_show_secret = has_secret && message.constant.is_none();
    let crash = condition.risk_as(&Type::Bool).max(message.risk_as(&Type::String));
    Inference {
        truth: condition.truth(),
        crash: if may_show_secret { Risk::Maybe } else { crash },
        tree: walk.tree,
        impossible_paths: walk.impossible_paths,
        mistakes,
    }
}

struct Inferrer<'m, 's> {
    slice: &'m Slice<'m>,
    sandbox: &'s Sandbox<'s>,
    domain: Domain,
    tree: InputTree<'m>,
    locals: FxHashMap<usize, Fact>,
    /// `each.key` and `each.value`.
    repetition: Option<(Fact, Fact)>,
    /// The names that enclosing `for` expressions bind, innermost last.
    bindings: Vec<(&'m str, Fact)>,
    /// The texts that an enclosing test has shown not to be null, each with the number of bindings
    /// at that test.
    guarded: Vec<(&'m str, usize)>,
    /// Faults elsewhere are not this rule's to report.
    is_in_rule: bool,
    impossible_paths: Vec<Diagnostic>,
    /// The walk is inside `can` or `try`.
    is_caught: bool,
    mistakes: Vec<Mistake>,
}

impl<'m> Inferrer<'m, '_> {
    fn expr(&mut self, expr: &'m Expr) -> Fact {
        if self.is_constant(expr) {
            return self.constant(expr);
        }
        match &expr.kind {
            ExprKind::Wrapped(inner) => self.expr(inner),
            ExprKind::Variable(_) | ExprKind::Traversal { .. } => self.traversal(expr),
            ExprKind::Call(_) if listed_operands(expr).is_some() => self.logic(expr),
            ExprKind::Call(call) => self.call(expr, call),
            ExprKind::For(it) => self.for_expr(it),
            ExprKind::Tuple(elements) => self.tuple(elements),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise)
            }
            ExprKind::Binary { op, left, right } if is_arithmetic(*op) => {
                let operands = [self.expr(left), self.expr(right)];
                self.share_constants(&operands);
                let is_length = *op == BinaryOp::Add && operands.iter().all(|it| it.is_length);
                Fact { is_length, ..Fact::of_type(Type::Number, Risk::Maybe).made_from(&operands) }
            }
            ExprKind::Binary { .. } | ExprKind::Unary { op: UnaryOp::Not, .. } => self.logic(expr),
            _ => {
                let mut parts = Vec::new();
                expr.for_each_child(&mut |child| parts.push(self.expr(child)));
                Fact::unknown().made_from(&parts)
            }
        }
    }

    /// Whether a risk is absent from the inputs under consideration.
    fn is_ruled_out(&self, risk: Risk) -> bool {
        match self.domain {
            Domain::EveryInput => risk == Risk::Never,
            Domain::FullInputs => risk <= Risk::OnOmission,
        }
    }

    fn is_constant(&self, expr: &Expr) -> bool {
        references(expr).iter().all(|reference| {
            let symbol = self.slice.context.module.referent(reference.root, reference.steps);
            self.bindings.iter().all(|(name, _)| *name != reference.root)
                && matches!(symbol, Some(Symbol::Local(index)) if self.slice.is_constant(index))
        })
    }

    fn constant(&self, expr: &Expr) -> Fact {
        if self.sandbox.steps() >= MOST_STEPS {
            return Fact::unknown();
        }
        self.sandbox.evaluate(expr).map_or_else(|_| Fact::unknown(), fact_of)
    }

    fn for_expr(&mut self, it: &'m For) -> Fact {
        let collection = self.expr(&it.collection);
        let (key, value) = self.entries(&collection);
        let outer = self.bindings.len();
        self.bindings.extend(it.key_name.as_ref().map(|name| (name.text.as_str(), key)));
        self.bindings.push((&it.value_name.text, value));
        let [filter, key] = [&it.filter, &it.key].map(|part| part.as_ref().map(|it| self.expr(it)));
        let element = self.expr(&it.value);
        self.bindings.truncate(outer);

        let filter_risk = filter.as_ref().map_or(Risk::Never, |it| it.risk_as(&Type::Bool));
        let inside = element.crash.max(filter_risk).min(Risk::Maybe);
        let crash = collection.risk_unless(collection.is_collection()).max(inside);
        if key.is_some() {
            return Fact::unknown().made_from(key.iter().chain([&element]));
        }
        Fact {
            is_filled: collection.is_filled && filter.is_none(),
            ..Fact::sequence(element, crash)
        }
    }

    fn tuple(&mut self, elements: &'m [Expr]) -> Fact {
        let facts: Vec<Fact> = elements.iter().map(|element| self.expr(element)).collect();
        let crash = facts.iter().map(|fact| fact.crash).max().unwrap_or(Risk::Never);
        let types: Option<Vec<Type>> = facts.iter().map(|it| it.exact_type().cloned()).collect();
        let element = facts.into_iter().reduce(Fact::or).unwrap_or_else(Fact::unknown);
        Fact {
            ty: types.map_or(Type::Dynamic, Type::tuple),
            is_filled: true,
            ..Fact::sequence(element, crash)
        }
    }

    fn template(&mut self, parts: &'m [TemplatePart]) -> Fact {
        let facts: Vec<Fact> =
            parts.iter().filter_map(TemplatePart::expr).map(|it| self.expr(it)).collect();
        let crash = facts.iter().map(|fact| fact.risk_as(&Type::String)).max();
        Fact::of_type(Type::String, crash.unwrap_or(Risk::Never)).made_from(&facts)
    }

    fn conditional(&mut self, condition: &'m Expr, then: &'m Expr, otherwise: &'m Expr) -> Fact {
        let test = self.expr(condition);
        let yes = self.assuming(condition, true, |walk| walk.expr(then));
        let no = self.assuming(condition, false, |walk| walk.expr(otherwise));
        self.tree.hint(&test.nodes, &Hint::Bool);
        // Branches of different types are converted, which can change a value or fail.
        let is_uniform = yes.exact_type().is_some() && yes.exact_type() == no.exact_type();
        let taken = test.truth().and_then(|truth| if truth { &yes } else { &no }.constant.clone());
        let either = yes.or(no);
        let crash = test.risk_as(&Type::Bool).max(either.crash);
        if is_uniform {
            Fact { crash, constant: taken.or(either.constant.clone()), ..either }
        } else {
            Fact { crash: crash.max(Risk::Maybe), ..either.converted() }
        }
    }

    /// Walks a part that matters only if `test` gives `truth`.
    fn assuming<T>(&mut self, test: &Expr, truth: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.guarded.len();
        // Over full inputs we look for crashes, and in older releases a guard does not prevent them.
        if self.is_in_rule && self.domain == Domain::EveryInput {
            self.assume(test, truth);
        }
        let result = walk(self);
        self.guarded.truncate(outer);
        result
    }

    fn assume(&mut self, test: &Expr, truth: bool) {
        let test = test.unwrapped();
        let ExprKind::Binary { op, left, right } = &test.kind else { return };
        match (op, truth) {
            (BinaryOp::And, true) | (BinaryOp::Or, false) => {
                self.assume(left, truth);
                self.assume(right, truth);
            }
            (BinaryOp::NotEqual, true) | (BinaryOp::Equal, false) => {
                let tested =
                    tested_for_null(test).map(|it| (self.text(it.range), self.bindings.len()));
                self.guarded.extend(tested);
            }
            _ => {}
        }
    }

    /// Adds what the enclosing tests tell about the text at `range`.
    fn with_guards(&self, fact: Fact, range: TextRange) -> Fact {
        let is_guarded = fact.constant.is_none()
            && self.guarded.contains(&(self.text(range), self.bindings.len()));
        if is_guarded { Fact { null: Risk::Never, ..fact } } else { fact }
    }

    /// Hints that what the operands are made from should be tried with the constants among them.
    fn share_constants(&mut self, operands: &[Fact]) {
        for constant in operands.iter().filter_map(|operand| operand.constant.as_ref()) {
            for operand in operands.iter().filter(|operand| operand.constant.is_none()) {
                match constant.as_usize() {
                    Some(length) if operand.is_length => {
                        self.tree.hint(&operand.sources, &Hint::Length(length))
                    }
                    _ => self.tree.hint_at(&operand.sources, constant),
                }
            }
        }
    }

    /// Only for a range of the rule itself.
    fn locate(&self, range: TextRange) -> Location {
        let range = if self.is_in_rule { range } else { TextRange::default() };
        self.slice.rule.block.site.locate(range)
    }

    /// Only for a range of the rule itself.
    fn text(&self, range: TextRange) -> &'m str {
        if self.is_in_rule { self.slice.rule.block.site.text(range) } else { "" }
    }
}

/// Nothing is concluded from a secret, since a message could give it away.
fn fact_of(value: Value) -> Fact {
    if value.is_wholly_known() && value.deep_marks().is_empty() {
        Fact::constant(value)
    } else {
        Fact::unknown()
    }
}

fn is_arithmetic(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Subtract | Multiply | Divide | Remainder)
}
