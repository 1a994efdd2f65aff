//! `can`, `try` and `lookup`, which turn an error into a value.

use tfcond_eval::references;
use tfcond_model::Fix;
use tfcond_model::wording::excerpt;
use tfcond_syntax::{Expr, ExprKind, FunctionCall};
use tfcond_value::{Type, Value};

use super::paths::similar_attribute;
use super::{Domain, Inferrer, Mistake};
use crate::fact::{Fact, Risk};

/// These may give a bool, but do not test anything.
const PASSING_ON: &[&str] =
    &["can", "coalesce", "lookup", "nonsensitive", "sensitive", "tobool", "try"];

impl Inferrer<'_, '_> {
    pub(super) fn can(&mut self, expr: &Expr, inner: &Expr, argument: &Fact) -> Fact {
        if argument.crash == Risk::Always {
            return Fact::bool(Some(false), Risk::Never);
        }
        let never_fails = self.is_ruled_out(argument.crash);
        if let Some(mistake) = self.misuse_of_can(expr, inner, argument) {
            let constant_for = mistake.constant_for.filter(|_| never_fails);
            self.note(Mistake { constant_for, ..mistake });
        }
        Fact::bool(never_fails.then_some(true), Risk::Never)
    }

    fn misuse_of_can(&self, expr: &Expr, inner: &Expr, argument: &Fact) -> Option<Mistake> {
        let (location, text) = (self.locate(expr.range), self.text(inner.range));
        let never_fails = self.is_ruled_out(argument.crash);
        let caught = |test: &str| self.change(expr.range, format!("try({test}, false)"));
        match &inner.unwrapped().kind {
            ExprKind::Call(call)
                if call.function_name() == "regexall" && has_fixed_pattern(call) =>
            {
                let summary = "can(regexall(…)) is true for any text";
                let explanation = "When nothing matches, regexall gives an empty list and no \
                    error. Use regex instead.";
                let fix = self.change(call.name.range, "regex".into());
                Some(Mistake::new(location, summary, explanation).mended_by(fix))
            }
            _ if is_loop_of_tests(inner, argument) => {
                let summary = "can ignores the results of this loop";
                let explanation = "can only asks whether the loop raises an error, so it is true \
                    even when a test is false. Use alltrue.";
                let test = format!("alltrue({text})");
                let fix = if never_fails { self.change(expr.range, test) } else { caught(&test) };
                let fix = Fix { title: "Use alltrue".into(), ..fix };
                Some(Mistake::new(location, summary, explanation).mended_by(fix))
            }
            // Without can it would refuse everything. An error in it is then the only real test.
            _ if argument.truth() == Some(false) && is_test(inner) => {
                if !never_fails {
                    return None;
                }
                let summary = "can ignores the result of this test";
                let explanation = "can only asks whether its argument raises an error. The test \
                    itself is never true, so correct it first, and then remove can.";
                Some(Mistake::new(location, summary, explanation))
            }
            kind if argument.ty == Type::Bool && is_test(inner) => {
                let (title, fix) = match kind {
                    _ if !never_fails => ("Use try(…, false)", caught(text)),
                    ExprKind::Call(_) => ("Remove can", self.change(expr.range, text.into())),
                    _ => ("Remove can", self.change(expr.range, self.operand_for(expr, text))),
                };
                let summary = "can ignores the result of this test";
                let explanation = format!(
                    "can only asks whether its argument raises an error, so it is true even when \
                    the test is false. {title}."
                );
                let fix = Fix { title: title.into(), ..fix };
                Some(Mistake::new(location, summary, explanation).mended_by(fix))
            }
            _ if inner.is_reference() && is_null_when_omitted(argument) => {
                let summary = format!("can is true even when {} is left out", excerpt(text));
                let explanation = "What is left out is null, and reading it raises no error. \
                    Compare it with null.";
                let test = format!("{} != null", null_if_missing(text, argument));
                let fix = self.change(expr.range, self.operand_for(expr, &test));
                let mistake = Mistake::new(location, summary, explanation).mended_by(fix);
                Some(Mistake { constant_for: Some(Domain::EveryInput), ..mistake })
            }
            _ => None,
        }
    }

    pub(super) fn try_call(&mut self, expr: &Expr, call: &FunctionCall, facts: &[Fact]) -> Fact {
        if let ([path, next, rest @ ..], [first, ..]) = (&call.arguments[..], facts)
            && path.is_reference()
        {
            let fallback = match rest.last() {
                Some(last) => format!("try({})", self.text(next.range.cover(last.range))),
                None => self.text(next.range).to_owned(),
            };
            self.check_fallback(expr, self.text(path.range), first, &fallback);
        }
        let tried = facts.iter().cloned().rev();
        tried.reduce(|rest, first| self.first_of(first, rest)).unwrap_or_else(Fact::unknown)
    }

    /// `try(first, rest)`.
    fn first_of(&self, first: Fact, rest: Fact) -> Fact {
        match first.crash {
            Risk::Never => first,
            Risk::Always => rest,
            risk => {
                let (crash, null) = (risk.min(rest.crash), first.null.max(risk.min(rest.null)));
                let constant = if self.is_ruled_out(risk) { first.constant.clone() } else { None };
                let either = first.or(rest);
                Fact { crash, null, constant: constant.or(either.constant.clone()), ..either }
            }
        }
    }

    pub(super) fn lookup(&mut self, expr: &Expr, call: &FunctionCall, facts: &[Fact]) -> Fact {
        let (map, key, default) = (&facts[0], &facts[1], facts.get(2));
        let [whole, name] = [0, 1].map(|index| call.arguments[index].range);
        let is_object = matches!(map.ty, Type::Object(_));
        match (self.part(map, key, false), default) {
            (Some(found), _) if is_object && map.is_exact && key.text().is_some() => {
                if let Some(fallback) = call.arguments.get(2) {
                    let path = format!("{}[{}]", self.text(whole), self.text(name));
                    self.check_fallback(expr, &path, &found, self.text(fallback.range));
                }
                Fact { crash: found.crash.max(default.map_or(Risk::Never, |it| it.crash)), ..found }
            }
            (Some(found), Some(default)) => found.or(default.clone()).converted(),
            (Some(found), None) => found,
            (None, _) if is_object => {
                let meant = key.text().and_then(|name| similar_attribute(&map.ty, name));
                let meant = meant.map(|it| Value::from(it).display().to_string());
                self.impossible(map, key, whole, name, meant);
                match default {
                    Some(default) if map.is_exact => Fact { crash: Risk::Maybe, ..default.clone() },
                    _ => Fact::unknown(),
                }
            }
            (None, _) => Fact::unknown(),
        }
    }

    /// `expr` is meant to give `fallback` if `path` is left out.
    fn check_fallback(&mut self, expr: &Expr, path: &str, value: &Fact, fallback: &str) {
        if fallback == "null" || !is_null_when_omitted(value) {
            return;
        }
        let summary = format!(
            "When {} is left out, this gives null, not {}",
            excerpt(path),
            excerpt(fallback)
        );
        let explanation = "What is left out is null, not missing, so the fallback is not used. \
            Test for null instead.";
        let meant = format!("{} == null ? {fallback} : {path}", null_if_missing(path, value));
        let fix = self.change(expr.range, self.operand_for(expr, &meant));
        let mistake = Mistake::new(self.locate(expr.range), summary, explanation).mended_by(fix);
        self.note(Mistake { constant_for: None, ..mistake });
    }
}

/// Whether `expr`, of which `fact` holds, is a `for` that gives the result of a test for each element.
pub(super) fn is_loop_of_tests(expr: &Expr, fact: &Fact) -> bool {
    let gives_bools = fact.element.as_ref().is_some_and(|it| it.ty == Type::Bool);
    gives_bools && matches!(&expr.unwrapped().kind, ExprKind::For(it) if is_test(&it.value))
}

/// With a pattern from the inputs, `can` tests whether that is a valid one.
fn has_fixed_pattern(call: &FunctionCall) -> bool {
    call.arguments.first().is_some_and(|it| references(it).iter().all(|it| it.root == "local"))
}

/// Only for an expression that gives a bool.
fn is_test(expr: &Expr) -> bool {
    match &expr.unwrapped().kind {
        ExprKind::Call(call) => !PASSING_ON.contains(&call.function_name()),
        ExprKind::Binary { .. } | ExprKind::Unary { .. } | ExprKind::Conditional { .. } => true,
        _ => false,
    }
}

fn is_null_when_omitted(fact: &Fact) -> bool {
    fact.is_input && fact.null == Risk::OnOmission
}

/// The text of `path`, made safe if what it is a part of may be left out too.
fn null_if_missing(path: &str, fact: &Fact) -> String {
    if fact.crash <= Risk::OnExplicitNull { path.to_owned() } else { format!("try({path}, null)") }
}
