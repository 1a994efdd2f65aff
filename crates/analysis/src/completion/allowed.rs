//! Finds the values that a variable's rules allow for one part of it.
//!
//! A marker takes the part's place, and whatever the conditions compare it with is a candidate.
//! Then each candidate takes the place, and the rules have their say.

use smol_str::SmolStr;
use tfcond_model::{Cursor, Environment, Frame, Instance, Rule, Symbol};
use tfcond_syntax::{BinaryOp, ExprKind, StepKind};
use tfcond_value::{Cause, PathStep, Reason, Type, Value, convert};

/// Digits alone, so that it survives `lower` and `tonumber`.
const MARKER: &str = "7391054826";
const MOST_CANDIDATES: usize = 500;
const MOST_VISITS: usize = 10_000;

/// `actual` knows the other variables, which may choose the candidates. `general` does not, since
/// a value is allowed if changing the others can make it pass.
pub(super) fn values(
    actual: Instance,
    general: Instance,
    index: usize,
    path: &[PathStep],
) -> Vec<Value> {
    let variable = &general.module().variables[index];
    let (owner, ty) = (Symbol::Variable(index), variable.ty());
    let Some(part_type) = path.iter().try_fold(&ty, type_at) else { return Vec::new() };
    let marker = convert(&MARKER.into(), part_type).unwrap_or_else(|_| MARKER.into());
    let rules = || general.module().rules.iter().filter(|rule| rule.owner == owner);

    let mut finder = CandidateFinder { candidates: Vec::new(), visits: 0 };
    for rule in rules() {
        let marked = sketch(&ty, path, &marker, Filler::Blank);
        condition(rule, actual, marked).iter().for_each(|condition| finder.visit(condition));
    }

    let rejects = |rule: &Rule, part: &Value| {
        let condition = condition(rule, general, sketch(&ty, path, part, Filler::Unknown));
        condition.is_some_and(|it| it.value().map_or(true, |it| it.as_bool() == Some(false)))
    };
    // A rule that fails whatever the part is objects only to the sketch, such as to its length.
    let anything = if path.last() == Some(&PathStep::AnyKey) { marker } else { unknown(part_type) };
    let relevant: Vec<&Rule> = rules().filter(|rule| !rejects(rule, &anything)).collect();
    let mut allowed = Vec::new();
    for candidate in finder.candidates.iter().filter_map(|it| convert(it, part_type).ok()) {
        if !allowed.contains(&candidate) && !relevant.iter().any(|rule| rejects(rule, &candidate)) {
            allowed.push(candidate);
        }
    }
    allowed
}

/// The condition of a validation, when its variable is `value`.
fn condition<'e>(rule: &'e Rule, instance: Instance<'e>, value: Value) -> Option<Cursor<'e>> {
    let variables = rule.reads.iter().filter_map(|&symbol| {
        let Symbol::Variable(index) = symbol else { return None };
        let variable = &instance.module().variables[index];
        let value = if symbol == rule.owner {
            value.clone()
        } else if instance.evaluation.is_validation() {
            unknown(&variable.ty())
        } else {
            instance.variable(index)
        };
        Some((variable.name.clone(), value))
    });
    let frame = Frame { rule: Some(rule.kind), ..instance.frame(rule.owner) };
    let environment = Environment::new(&rule.block.site, frame);
    Some(environment.bind("var", Value::object(variables), None).at(rule.condition()?))
}

fn type_at<'t>(outer: &'t Type, step: &PathStep) -> Option<&'t Type> {
    match (outer, step) {
        // A list is being written where a map belongs.
        (Type::Map(_), PathStep::AnyElement) => None,
        _ => outer.part(step),
    }
}

/// What a sketch has everywhere but at its path.
#[derive(Clone, Copy)]
enum Filler {
    /// Null or empty, since `try` and `flatten` give up on an unknown.
    Blank,
    Unknown,
}

/// A value of type `ty` that has `part` at `path`.
fn sketch(ty: &Type, path: &[PathStep], part: &Value, filler: Filler) -> Value {
    let Some((step, deeper)) = path.split_first() else { return part.clone() };
    let inner = sketch(ty.part(step).unwrap_or(&Type::Dynamic), deeper, part, filler);
    let fill = |ty: &Type| match (filler, ty) {
        (Filler::Unknown, _) => unknown(ty),
        (Filler::Blank, Type::List(_) | Type::Set(_)) => Value::tuple([]),
        (Filler::Blank, Type::Map(element)) => Value::map::<SmolStr>(Type::clone(element), []),
        (Filler::Blank, _) => Value::null(ty.clone()),
    };
    let element = || fill(ty.element().unwrap_or(&Type::Dynamic));
    match (step, ty, filler) {
        (PathStep::Key(name), Type::Object(attributes), _) => {
            Value::object(attributes.iter().map(|it| {
                (it.name.clone(), if it.name == *name { inner.clone() } else { fill(&it.ty) })
            }))
        }
        (PathStep::Key(name), _, _) => Value::object([(name.clone(), inner)]),
        (PathStep::AnyKey, _, _) => Value::object(inner.as_str().map(|key| (key, element()))),
        (_, _, Filler::Blank) => Value::tuple([inner]),
        // A rule may ask for some element to be a certain one.
        (_, _, Filler::Unknown) => Value::tuple([inner, element()]),
    }
}

fn unknown(ty: &Type) -> Value {
    Value::unknown(ty.clone(), Reason::new(Cause::NoInput, "it is yet to be chosen"))
}

struct CandidateFinder {
    candidates: Vec<Value>,
    visits: usize,
}

impl CandidateFinder {
    /// Enters every branch, taken or not.
    fn visit(&mut self, cursor: &Cursor) {
        self.visits += 1;
        if self.visits > MOST_VISITS {
            return;
        }
        self.inspect(cursor);
        let ExprKind::For(it) = &cursor.expr.kind else {
            return cursor.expr.for_each_child(&mut |child| self.visit(&cursor.at(child)));
        };
        self.visit(&cursor.at(&it.collection));
        for turn in cursor.iterations(it).take(MOST_CANDIDATES) {
            for part in it.body() {
                self.visit(&turn.environment.at(part));
            }
        }
    }

    /// Notes what this very expression compares the marker with.
    fn inspect(&mut self, cursor: &Cursor) {
        let value = |expr| cursor.at(expr).visible_value().unwrap_or(Value::NULL);
        match &cursor.expr.kind {
            ExprKind::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, left, right } => {
                self.pair(&value(left), &value(right));
            }
            ExprKind::Call(call) => match (call.function_name(), call.arguments.as_slice()) {
                (
                    "contains" | "index" | "lookup" | "setintersection" | "setsubtract"
                    | "setunion",
                    [left, right, ..],
                ) => self.pair(&value(left), &value(right)),
                ("regex" | "regexall", [pattern, text]) => {
                    let words = alternatives(value(pattern).as_str().unwrap_or_default());
                    self.pair(&words, &value(text));
                }
                _ => {}
            },
            ExprKind::Traversal { steps, .. } => {
                for (count, step) in steps.iter().enumerate() {
                    if let StepKind::Index(key) = &step.kind
                        && is_marker(&value(key))
                        && let Ok((map, _)) = cursor.value_through(count)
                        && map.marks().is_empty()
                        && map.as_entries().is_some()
                    {
                        self.add(members(&map));
                    }
                }
            }
            _ => {}
        }
    }

    fn pair(&mut self, left: &Value, right: &Value) {
        let (left, right) = (members(left), members(right));
        match (left.iter().any(is_marker), right.iter().any(is_marker)) {
            (true, false) => self.add(right),
            (false, true) => self.add(left),
            _ => {}
        }
    }

    fn add(&mut self, values: Vec<Value>) {
        let is_plain = |it: &Value| {
            it.is_known() && !it.is_null() && it.marks().is_empty() && it.ty().is_primitive()
        };
        let room = MOST_CANDIDATES - self.candidates.len();
        self.candidates.extend(values.into_iter().filter(is_plain).take(room));
    }
}

/// The keys of a map, the elements of a list, or else the value itself.
fn members(value: &Value) -> Vec<Value> {
    match (value.as_entries(), value.as_elements()) {
        (Some(entries), _) => entries.keys().cloned().map(Value::string).collect(),
        (_, Some(elements)) => elements.to_vec(),
        _ => vec![value.clone()],
    }
}

fn is_marker(value: &Value) -> bool {
    convert(value, &Type::String).is_ok_and(|text| text.as_str() == Some(MARKER))
}

/// The words of a pattern such as `^(a|b)$`; none for any other.
fn alternatives(pattern: &str) -> Value {
    let bare = pattern.trim_start_matches("(?i)").trim_start_matches("^(?:");
    let words: Vec<&str> = bare
        .split('|')
        .map(|it| it.trim_start_matches(['^', '(']).trim_end_matches([')', '$']))
        .collect();
    let is_word = |word: &&str| word.chars().all(|it| it.is_alphanumeric() || "-_. ".contains(it));
    if words.len() < 2 || !words.iter().all(is_word) {
        return Value::tuple([]);
    }
    Value::tuple(words.into_iter().map(Value::from))
}
