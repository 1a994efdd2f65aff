//! What holds of the results of functions.

use std::rc::Rc;

use itertools::Itertools;
use tfcond_eval::{Accepts, Function, PatternError, parse_pattern, resolve_function};
use tfcond_model::Fix;
use tfcond_model::wording::{enumerate, excerpt};
use tfcond_syntax::{Expr, ExprKind, FunctionCall, TextRange};
use tfcond_value::{PathStep, Type, Value};

use super::catching::is_loop_of_tests;
use super::equality::different_types;
use super::folding::fold;
use super::{Domain, Harm, Inferrer, Mistake};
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
        let was_caught = self.is_caught;
        self.is_caught |= matches!(call.function_name(), "can" | "try");
        let arguments: Vec<Fact> = call.arguments.iter().map(|it| self.expr(it)).collect();
        self.is_caught = was_caught;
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
        if self.has_misfit(function, call, &arguments) {
            return Fact { crash: Risk::Always, ..plain() };
        }
        if let Some(value) = fold(&call.name.text, &arguments, self.sandbox) {
            let crash = arguments.iter().map(|it| it.crash).fold(Risk::Never, Risk::max);
            return Fact { crash, ..Fact::constant(value) };
        }
        match (function.name, arguments.as_slice()) {
            _ if function.provider.is_some() => plain(),
            ("can", [argument]) => self.can(expr, &call.arguments[0], argument),
            ("try", _) => self.try_call(expr, call, &arguments),
            ("coalesce", [.., _]) => coalesce(&arguments),
            ("lookup", [_, _, ..]) => self.lookup(expr, call, &arguments),
            ("contains", [list, value]) => self.contains(expr, list, value),
            ("index", [list, value]) if self.is_never_among(expr, "index", list, value) => {
                Fact { crash: Risk::Always, ..plain() }
            }
            ("regex" | "regexall", [pattern, text]) => self.regex(call, pattern, text),
            ("length", [value]) => {
                let crash = value.risk_unless(value.is_collection() || value.ty == Type::String);
                self.check_count(&call.arguments[0], value);
                let names = self.fixed_keys(expr, &call.arguments[0], value);
                let constant = names.map(|it| Value::from(it.len()));
                Fact { is_length: true, crash, constant, ..plain() }
            }
            ("alltrue", [list]) => self.quantifier(list, true),
            ("anytrue", [list]) => self.quantifier(list, false),
            ("keys", [map]) => {
                let keys = self.keys_or_values(true, map);
                match self.fixed_keys(expr, &call.arguments[0], map) {
                    Some(names) => {
                        Fact { crash: keys.crash, ..Fact::constant(Value::tuple(names)) }
                    }
                    None => keys,
                }
            }
            ("values", [map]) => self.keys_or_values(false, map),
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

    /// Whether the type of an argument makes every call an error.
    fn has_misfit(&mut self, function: &Function, call: &FunctionCall, arguments: &[Fact]) -> bool {
        let misfit = |(index, it)| Some((index, wanted_instead(function, index, it)?));
        let Some((index, wanted)) = arguments.iter().enumerate().find_map(misfit) else {
            return false;
        };
        let (range, given) = (call.arguments[index].range, &arguments[index].ty);
        let summary = format!("{} raises an error for every input", function.name);
        let explanation = format!(
            "It takes {wanted} here, but {} is {}. Pass the part that you mean, or test each \
            element with a for expression.",
            excerpt(self.text(range)),
            given.with_article()
        );
        self.note_error(range, summary, explanation);
        true
    }

    /// The keys of a typed object, which `expr` asks about as though a caller could change them.
    fn fixed_keys(&mut self, expr: &Expr, argument: &Expr, fact: &Fact) -> Option<Vec<Value>> {
        let Type::Object(object) = &fact.ty else { return None };
        if !fact.is_exact || !fact.is_input {
            return None;
        }
        let names = object.iter().map(|it| &it.name).sorted().collect_vec();
        let summary = format!("{} is the same for every input", excerpt(self.text(expr.range)));
        let explanation = format!(
            "The type gives {} exactly the attributes {}: one that is left out is still there, and \
            any other is dropped. Compare the attributes with null, or make it a map.",
            excerpt(self.text(argument.range)),
            enumerate(&names, 8)
        );
        let mistake = Mistake::new(self.locate(expr.range), summary, explanation);
        // Beside a test for null, which does the work, it is only redundant.
        let harm =
            if self.tests_attribute_for_null(argument) { Harm::Never } else { Harm::IfItDecides };
        self.note(Mistake { harm, ..mistake });
        Some(names.into_iter().map(|it| Value::from(it.clone())).collect())
    }

    /// Notes a `length` of test results, where that of the passing elements was meant.
    fn check_count(&mut self, argument: &Expr, fact: &Fact) {
        let ExprKind::For(it) = &argument.unwrapped().kind else { return };
        if it.filter.is_some() || !is_loop_of_tests(argument, fact) {
            return;
        }
        let summary = "length counts every element, whatever this test gives";
        let explanation = "To count those that pass, put the test after if.";
        let fix = self.change(TextRange::empty(it.value.range.start()), "true if ".into());
        let fix = Fix { title: "Count only the elements that pass".into(), ..fix };
        let mistake = Mistake::new(self.locate(it.value.range), summary, explanation);
        self.note(Mistake { constant_for: None, ..mistake.mended_by(fix) });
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
            self.note_decided(expr.range);
            let is_value = |it: &Value| value.known_equals(it) == Some(true);
            return Fact::bool(list.as_elements().map(|it| it.iter().any(is_value)), crash);
        }
        Fact::bool(self.is_never_among(expr, "contains", list, value).then_some(false), crash)
    }

    fn is_never_among(&mut self, expr: &Expr, function: &str, list: &Fact, value: &Fact) -> bool {
        let (_, element) = self.entries(list);
        let Some([held, wanted]) = different_types(&element, value) else { return false };
        // Nulls are equal whatever their types.
        let holds_null = match &list.constant {
            Some(list) => list.values().any(Value::is_null),
            None => !self.is_ruled_out(element.null),
        };
        if holds_null && !self.is_ruled_out(value.null) {
            return false;
        }
        let summary = format!("{function} never finds this value");
        let advice = if value.is_sequence() {
            "Look for each of its elements with a for expression."
        } else {
            "Give both the same type."
        };
        let explanation = format!(
            "This looks for {wanted}, but each element is {held}, and {function} does not convert. \
            {advice}"
        );
        self.note(Mistake::new(self.locate(expr.range), summary, explanation));
        true
    }

    fn regex(&mut self, call: &FunctionCall, pattern: &Fact, text: &Fact) -> Fact {
        let finds_all = call.function_name() == "regexall";
        let crash = match pattern.text().map(parse_pattern) {
            Some(Err(PatternError::Invalid(problem))) => {
                let explanation = format!(
                    "The pattern is not valid ({problem}), so every text raises an error here. \
                    Write it in Go's RE2 syntax."
                );
                let summary = "No text matches this pattern".into();
                self.note_error(call.arguments[0].range, summary, explanation);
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

/// What the parameter at `index` takes, in words, if no value of the argument's type will do.
fn wanted_instead(function: &Function, index: usize, argument: &Fact) -> Option<String> {
    use Type::*;
    let parameter = function.parameter(index)?;
    let may_take_null = parameter.accepts.contains(Accepts::NULL) && argument.null != Risk::Never;
    if !argument.is_exact || argument.ty.is_dynamic() || may_take_null {
        return None;
    }
    let wanted = match (function.name, index, &argument.ty) {
        _ if function.provider.is_some() => return None,
        ("length", 0, Bool | Number) => "a string or a collection",
        ("contains" | "index", 0, Bool | Number | String | Map(_) | Object(_)) => "a list",
        ("keys" | "values" | "lookup", 0, Bool | Number | String | List(_) | Set(_)) => "a map",
        _ if parameter.ty.is_dynamic() => return None,
        _ if parameter.ty.is_primitive() == argument.ty.is_primitive() => return None,
        _ => return Some(parameter.ty.with_article()),
    };
    Some(wanted.to_owned())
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
