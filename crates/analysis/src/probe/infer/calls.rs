//! What holds of the results of functions.

use std::rc::Rc;

use tfcond_eval::{Accepts, Function, PatternError, parse_pattern, resolve_function};
use tfcond_syntax::{Call, Expr, ExprKind};
use tfcond_value::{Type, Value};

use super::logic::listed_operands;
use super::paths::similar_attribute;
use super::{Range, Walk};
use crate::probe::fact::{Fact, Risk};
use crate::probe::fault::Mend;
use crate::probe::places::{Hint, Part};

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

impl<'m> Walk<'m, '_> {
    pub(super) fn call(&mut self, expr: &'m Expr, call: &'m Call) -> Fact {
        if listed_operands(expr).is_some() {
            return self.logic(expr);
        }
        let arguments: Vec<Fact> = call.arguments.iter().map(|it| self.expr(it)).collect();
        let function = resolve_function(&call.name, self.sandbox).ok().flatten().filter(|it| {
            !call.expands_last && (it.arity().0..=it.arity().1).contains(&arguments.len())
        });
        let Some(function) = function else { return Fact::unknown().made_from(&arguments) };
        self.hint_at_arguments(function, &arguments);

        let plain = || result_of(function, &arguments);
        match (function.provider.map_or(function.name, |_| ""), arguments.as_slice()) {
            ("can", [argument]) => self.can(expr, &call.arguments[0], argument),
            ("try", _) => arguments
                .iter()
                .rev()
                .cloned()
                .reduce(|rest, it| self.first_of(it, rest))
                .unwrap_or_else(plain),
            ("coalesce", [.., _]) => coalesce(&arguments),
            ("lookup", [map, key, default @ ..]) => self.lookup(call, map, key, default.first()),
            ("contains", [list, value]) => self.contains(expr, list, value),
            ("regex" | "regexall", [pattern, text]) => self.search(call, pattern, text),
            ("length", [value]) => {
                let crash = value.risk_unless(value.is_collection() || value.ty == Type::String);
                Fact { is_length: true, crash, ..plain() }
            }
            (name @ ("alltrue" | "anytrue"), [list]) => self.quantifier(name == "alltrue", list),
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
                    self.places.hint(&arguments[1].sources, &Hint::Pattern(Rc::new(pattern)));
                }
                return;
            }
            "null" | "not_null" => return self.places.invite_null(&arguments[0].places),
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
            self.places.hint(&argument.sources, &Hint::Sample(sample));
        }
        self.share_constants(arguments);
    }

    fn can(&mut self, expr: &Expr, inner: &Expr, argument: &Fact) -> Fact {
        if !self.is_ruled_out(argument.crash) {
            return Fact::bool((argument.crash == Risk::Always).then_some(false), Risk::Never);
        }
        match &inner.unwrapped().kind {
            ExprKind::Call(call) if call.function_name() == "regexall" => {
                let explanation = "Without a match, regexall gives an empty list, not an error.";
                self.slip(
                    expr.range,
                    explanation.into(),
                    Some(Mend::change(call.name.range, "regex".into())),
                );
            }
            ExprKind::Call(call) if call.function_name() == "can" => {}
            kind @ (ExprKind::Call(_) | ExprKind::Binary { .. } | ExprKind::Unary { .. })
                if argument.ty == Type::Bool =>
            {
                let is_whole =
                    self.subject.rule.condition().is_some_and(|it| it.range == expr.range);
                let text = self.text(inner.range);
                let is_bare = matches!(kind, ExprKind::Call(_)) || is_whole && !text.contains('\n');
                let text = if is_bare { text.to_owned() } else { format!("({text})") };
                let explanation =
                    "can is true whenever its argument has a value, even a false one.";
                self.slip(
                    expr.range,
                    explanation.into(),
                    Some(Mend::new("Remove can", vec![(expr.range, text)])),
                );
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
                let constant = first.constant.clone().filter(|_| self.is_ruled_out(risk));
                let either = first.or(rest);
                Fact { crash, null, constant: constant.or(either.constant.clone()), ..either }
            }
        }
    }

    fn lookup(&mut self, call: &Call, map: &Fact, key: &Fact, default: Option<&Fact>) -> Fact {
        let is_object = matches!(map.ty, Type::Object(_));
        match (self.part(map, key, false), default) {
            (Some(found), _) if is_object && map.is_exact && key.text().is_some() => {
                Fact { crash: found.crash.max(default.map_or(Risk::Never, |it| it.crash)), ..found }
            }
            (Some(found), Some(default)) => found.or(default.clone()).converted_unless(false),
            (Some(found), None) => found,
            (None, _) if is_object => {
                let [whole, name] = [0, 1].map(|index| call.arguments[index].range);
                let meant = key.text().and_then(|name| similar_attribute(&map.ty, name));
                self.impossible(
                    map,
                    key,
                    whole,
                    name,
                    meant.map(|it| Value::from(it).display().to_string()),
                );
                Fact {
                    crash: Risk::Maybe,
                    ..default.filter(|_| map.is_exact).cloned().unwrap_or_else(Fact::unknown)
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
        if let Some((list, value)) = list.constant.as_ref().zip(value.constant.as_ref()) {
            let is_found =
                |elements: &[Value]| elements.iter().any(|it| value.known_equals(it) == Some(true));
            return Fact::bool(
                list.as_elements().filter(|_| !value.is_null()).map(is_found),
                crash,
            );
        }
        let (_, element) = self.entries(list);
        let types = element.exact_type().zip(value.exact_type()).filter(|(one, two)| one != two);
        let Some((held, wanted)) = types else { return Fact::bool(None, crash) };
        let explanation = format!(
            "contains converts nothing: it looks for {} where each element is {}.",
            wanted.with_article(),
            held.with_article()
        );
        self.slip(expr.range, explanation, None);
        Fact::bool(Some(false), crash)
    }

    fn search(&mut self, call: &Call, pattern: &Fact, text: &Fact) -> Fact {
        let crash = match pattern.text().map(parse_pattern) {
            Some(Err(PatternError::Invalid(problem))) => {
                let explanation = format!("Go refuses this pattern, whatever the text: {problem}.");
                self.slip(call.arguments[0].range, explanation, None);
                Risk::Always
            }
            // Groups with names and without do not mix.
            Some(Ok(pattern))
                if call.function_name() == "regexall"
                    && pattern.groups.iter().all(Option::is_none) =>
            {
                text.risk_as(&Type::String)
            }
            _ => text.crash.max(Risk::Maybe),
        };
        let fact = match call.function_name() {
            "regexall" => Fact::of_type(Type::list(Type::Dynamic), crash),
            _ => Fact::of_type(Type::Dynamic, crash),
        };
        fact.made_from([text])
    }

    fn quantifier(&mut self, is_all: bool, list: &Fact) -> Fact {
        let (_, element) = self.entries(list);
        self.places.hint(&element.places, &Hint::Bool);
        let has_element = list.is_filled && self.range == Range::FullInputs;
        let truth = element.truth().filter(|&truth| truth == is_all || has_element);
        let is_sequence = list.element.is_some() || matches!(list.ty, Type::List(_) | Type::Set(_));
        Fact::bool(
            truth,
            list.risk_unless(is_sequence && element.exact_type() == Some(&Type::Bool)),
        )
    }

    fn keys_or_values(&mut self, is_keys: bool, map: &Fact) -> Fact {
        map.places.iter().for_each(|&place| _ = self.places.child(place, Part::Key));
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
        let is_sequence =
            |it: &Fact| it.element.is_some() || matches!(it.ty, Type::List(_) | Type::Set(_));
        let crash = list.risk_unless(is_sequence(list));
        if is_sequence(&element) {
            let inner = self.flatten(&element)?;
            return Some(Fact {
                crash: crash.max(inner.crash),
                is_filled: list.is_filled && inner.is_filled,
                ..inner
            });
        }
        let is_leaf = !matches!(element.ty, Type::Dynamic | Type::Tuple(_));
        is_leaf.then(|| Fact { is_filled: list.is_filled, ..Fact::sequence(element, crash) })
    }
}

fn coalesce(arguments: &[Fact]) -> Fact {
    let last = &arguments[arguments.len() - 1];
    let is_uniform = arguments.iter().all(|it| it.exact_type() == Some(&last.ty));
    let has_fallback =
        last.constant.as_ref().is_some_and(|it| !it.is_null() && it.as_str() != Some(""));
    let either = arguments.iter().cloned().reduce(Fact::or).unwrap_or_else(Fact::unknown);
    let crash = if is_uniform && has_fallback { either.crash } else { Risk::Maybe };
    Fact { null: Risk::Never, crash, ..either.converted_unless(is_uniform) }
}

/// What the declaration of a function tells.
fn result_of(function: &Function, arguments: &[Fact]) -> Fact {
    let is_total = function.provider.is_none() && TOTAL.contains(&function.name);
    let parameters = || (0..).map_while(|index| function.parameter(index));
    let risks = arguments.iter().zip(parameters()).map(|(argument, it)| argument.risk_as(&it.ty));
    let crash = risks.chain((!is_total).then_some(Risk::Maybe)).max().unwrap_or(Risk::Maybe);
    let may_be_null = function.returns.is_dynamic()
        || function.parameters.iter().any(|parameter| parameter.accepts.contains(Accepts::NULL));
    let null = if may_be_null { Risk::Maybe } else { Risk::Never };
    Fact { null, ..Fact::of_type(function.returns.clone(), crash) }.made_from(arguments)
}
