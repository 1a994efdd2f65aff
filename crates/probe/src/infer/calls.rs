//! What holds of the results of functions.

use std::rc::Rc;

use tfcond_eval::{Accepts, Function, PatternError, parse_pattern, resolve_function};
use tfcond_model::Fix;
use tfcond_syntax::{Expr, ExprKind, FunctionCall};
use tfcond_value::{PathStep, Type, Value};

use super::logic::different_types;
use super::paths::similar_attribute;
use super::{Domain, Inferrer};
use crate::fact::{Fact, Risk};
use crate::input_tree::Hint;

/// These give a result for all arguments of their parameters' types.
const TOTAL: &[&str] = &[
    "abs",
    "ceil",
    "endswith",
    "floor",
    "lower",
    "split",
    "startswith",
    "strcontains",
    "title",
    "trim",
    "trimprefix",
    "trimspace",
    "trimsuffix",
    "upper",
];

impl<'m> Inferrer<'m, '_> {
    pub(super) fn call(&mut self, expr: &'m Expr, call: &'m FunctionCall) -> Fact {
        let arguments: Vec<Fact> = call.arguments.iter().map(|it| self.expr(it)).collect();
        let is_well_called = |function: &Function| {
            let (least, most) = function.arity();
            !call.expands_last && (least..=most).contains(&arguments.len())
        };
        let function = match resolve_function(&call.name, self.sandbox) {
            Ok(Some(function)) if is_well_called(function) => function,
            _ => return Fact::unknown().made_from(&arguments),
        };
        self.hint_at_arguments(function, &arguments);

        let plain = || result_of(function, &arguments);
        match (function.name, arguments.as_slice()) {
            _ if function.provider.is_some() => plain(),
            ("can", [argument]) => self.can(expr, &call.arguments[0], argument),
            ("try", [earlier @ .., last]) => {
                earlier.iter().rfold(last.clone(), |rest, it| self.first_of(it.clone(), rest))
            }
            ("coalesce", [.., _]) => coalesce(&arguments),
            ("lookup", [map, key, default @ ..]) => self.lookup(call, map, key, default.first()),
            ("contains", [list, value]) => self.contains(expr, list, value),
            ("regex" | "regexall", [pattern, text]) => self.regex(call, pattern, text),
            ("length", [value]) => {
                let crash = value.risk_unless(value.is_collection() || value.ty == Type::String);
                Fact { is_length: true, crash, ..plain() }
            }
            ("alltrue", [list]) => self.quantifier(list, true),
            ("anytrue", [list]) => self.quantifier(list, false),
            (name @ ("keys" | "values"), [map]) => self.keys_or_values(name == "keys", map),
            ("flatten", [list]) => self.flatten(list).unwrap_or_else(plain),
            _ => plain(),
        }
    }

    fn hint_at_arguments(&mut self, function: &Function, arguments: &[Fact]) {
        let samples: &[&str] = match function.name {
            "try" | "coalesce" | "lookup" => return,
            "regex" | "regexall" => {
                let pattern = arguments[0].text().and_then(|it| parse_pattern(it).ok());
                if let Some(pattern) = pattern {
                    self.tree.hint(&arguments[1].sources, &Hint::Pattern(Rc::new(pattern)));
                }
                return;
            }
            "null" | "not_null" => return self.tree.note_null_test(&arguments[0].nodes),
            name if name.starts_with("cidr") => {
                &["10.0.0.0/16", "10.0.0.0/28", "fd00::/56", "10.0.0.1"]
            }
            "ip" | "ipv4" | "ipv6" => &["10.0.0.1", "fd00::1"],
            "formatdate" | "timeadd" | "timecmp" => &["2030-01-01T00:00:00Z", "1h"],
            "jsondecode" | "yamldecode" | "valid_json" | "valid_yaml" => &["{}", "[]"],
            "base64decode" => &["YQ=="],
            "tonumber" | "parseint" => &["1"],
            "tobool" => &["true"],
            _ => &[],
        };
        for (argument, sample) in itertools::iproduct!(arguments, samples) {
            self.tree.hint(&argument.sources, &Hint::Sample(sample));
        }
        self.share_constants(arguments);
    }

    fn can(&mut self, expr: &Expr, inner: &Expr, argument: &Fact) -> Fact {
        if argument.crash == Risk::Always {
            return Fact::bool(Some(false), Risk::Never);
        }
        if !self.is_ruled_out(argument.crash) {
            return Fact::bool(None, Risk::Never);
        }
        match &inner.unwrapped().kind {
            ExprKind::Call(call) if call.function_name() == "regexall" => {
                let explanation = "When nothing matches, regexall gives an empty list and no error, so \
                    can is true for any text. Use regex instead.";
                let fix = self.change(call.name.range, "regex".into());
                self.mistake(expr.range, explanation.into(), Some(fix));
            }
            ExprKind::Call(call) if call.function_name() == "can" => {}
            kind @ (ExprKind::Call(_) | ExprKind::Binary { .. } | ExprKind::Unary { .. })
                if argument.ty == Type::Bool =>
            {
                let is_whole = self.slice.rule.condition().is_some_and(|it| it.range == expr.range);
                let text = self.text(inner.range);
                let is_bare = matches!(kind, ExprKind::Call(_)) || is_whole && !text.contains('\n');
                let text = if is_bare { text.to_owned() } else { format!("({text})") };
                let explanation = "can only asks whether its argument raises an error, so it is true even \
                    when this test is false. Remove can.";
                let fix = Fix { title: "Remove can".into(), ..self.change(expr.range, text) };
                self.mistake(expr.range, explanation.into(), Some(fix));
            }
            _ => {}
        }
        Fact::bool(Some(true), Risk::Never)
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

    fn lookup(
        &mut self,
        call: &FunctionCall,
        map: &Fact,
        key: &Fact,
        default: Option<&Fact>,
    ) -> Fact {
        let is_object = matches!(map.ty, Type::Object(_));
        match (self.part(map, key, false), default) {
            (Some(found), _) if is_object && map.is_exact && key.text().is_some() => {
                Fact { crash: found.crash.max(default.map_or(Risk::Never, |it| it.crash)), ..found }
            }
            (Some(found), Some(default)) => found.or(default.clone()).converted(),
            (Some(found), None) => found,
            (None, _) if is_object => {
                let [whole, name] = [0, 1].map(|index| call.arguments[index].range);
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

    fn contains(&mut self, expr: &Expr, list: &Fact, value: &Fact) -> Fact {
        let is_sequence =
            matches!(list.ty, Type::List(_) | Type::Set(_) | Type::Tuple(_)) && list.is_exact;
        let crash =
            list.risk_unless(is_sequence || list.element.is_some()).max(value.risk_unless(true));
        if let (Some(list), Some(value)) = (&list.constant, &value.constant) {
            if value.is_null() {
                return Fact::bool(None, crash);
            }
            let is_value = |it: &Value| value.known_equals(it) == Some(true);
            return Fact::bool(list.as_elements().map(|it| it.iter().any(is_value)), crash);
        }
        let (_, element) = self.entries(list);
        let Some([held, wanted]) = different_types(&element, value) else {
            return Fact::bool(None, crash);
        };
        let explanation = format!(
            "This looks for {wanted}, but each element is {held}, and contains does not convert. \
            Give both the same type."
        );
        self.mistake(expr.range, explanation, None);
        Fact::bool(Some(false), crash)
    }

    fn regex(&mut self, call: &FunctionCall, pattern: &Fact, text: &Fact) -> Fact {
        let finds_all = call.function_name() == "regexall";
        let crash = match pattern.text().map(parse_pattern) {
            Some(Err(PatternError::Invalid(problem))) => {
                let explanation = format!(
                    "The pattern is not valid ({problem}), so every text raises an error here. Write it \
                    in Go's RE2 syntax."
                );
                self.mistake(call.arguments[0].range, explanation, None);
                Risk::Always
            }
            // Groups with names and without do not mix.
            Some(Ok(pattern)) if finds_all && pattern.groups.iter().all(Option::is_none) => {
                text.risk_as(&Type::String)
            }
            _ => text.crash.max(Risk::Maybe),
        };
        let ty = if finds_all { Type::list(Type::Dynamic) } else { Type::Dynamic };
        Fact::of_type(ty, crash).made_from([text])
    }

    /// `alltrue` or `anytrue`, which differ in what they give `when_empty`.
    fn quantifier(&mut self, list: &Fact, when_empty: bool) -> Fact {
        let (_, element) = self.entries(list);
        self.tree.hint(&element.nodes, &Hint::Bool);
        let crash =
            list.risk_unless(list.is_sequence() && element.exact_type() == Some(&Type::Bool));
        let has_element = list.is_filled && self.domain == Domain::FullInputs;
        let is_decided = has_element || element.truth() == Some(when_empty);
        Fact::bool(if is_decided { element.truth() } else { None }, crash)
    }

    fn keys_or_values(&mut self, is_keys: bool, map: &Fact) -> Fact {
        map.nodes.iter().for_each(|&node| _ = self.tree.child(node, PathStep::AnyKey));
        let (key, value) = self.entries(map);
        let element = if is_keys { key } else { value };
        let crash =
            map.risk_unless(matches!(map.ty, Type::Map(_) | Type::Object(_)) && map.is_exact);
        let is_list = matches!(map.ty, Type::Map(_)) && map.is_exact;
        let ty = if is_list { Type::list(element.ty.clone()) } else { Type::Dynamic };
        Fact { ty, is_filled: map.is_filled, ..Fact::sequence(element, crash) }
    }

    fn flatten(&mut self, list: &Fact) -> Option<Fact> {
        let (_, element) = self.entries(list);
        let crash = list.risk_unless(list.is_sequence());
        if element.is_sequence() {
            let inner = self.flatten(&element)?;
            return Some(Fact {
                crash: crash.max(inner.crash),
                is_filled: list.is_filled && inner.is_filled,
                ..inner
            });
        }
        if matches!(element.ty, Type::Dynamic | Type::Tuple(_)) {
            return None;
        }
        Some(Fact { is_filled: list.is_filled, ..Fact::sequence(element, crash) })
    }
}

fn coalesce(arguments: &[Fact]) -> Fact {
    let last = &arguments[arguments.len() - 1];
    let is_uniform = arguments.iter().all(|it| it.exact_type() == Some(&last.ty));
    let has_fallback =
        last.constant.as_ref().is_some_and(|it| !it.is_null() && it.as_str() != Some(""));
    let either = arguments.iter().cloned().reduce(Fact::or).unwrap_or_else(Fact::unknown);
    let crash = if is_uniform && has_fallback { either.crash } else { Risk::Maybe };
    Fact { null: Risk::Never, crash, ..if is_uniform { either } else { either.converted() } }
}

/// What the declaration of a function tells.
fn result_of(function: &Function, arguments: &[Fact]) -> Fact {
    let is_total = function.provider.is_none() && TOTAL.contains(&function.name);
    let parameters = || (0..).map_while(|index| function.parameter(index));
    let risks = arguments.iter().zip(parameters()).map(|(argument, it)| argument.risk_as(&it.ty));
    let own_risk = if is_total { Risk::Never } else { Risk::Maybe };
    let crash = risks.fold(own_risk, Risk::max);
    let may_be_null = function.returns.is_dynamic()
        || function.parameters.iter().any(|parameter| parameter.accepts.contains(Accepts::NULL));
    let null = if may_be_null { Risk::Maybe } else { Risk::Never };
    Fact { null, ..Fact::of_type(function.returns.clone(), crash) }.made_from(arguments)
}
