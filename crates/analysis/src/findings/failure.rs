//! The diagnostics for one rule that fails or crashes.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind};
use tfcond_model::{
    Caveat, Code, Cursor, Fix, Input, Location, Outcome, Role, Symbol, Table, VariableSource,
    Verdict,
};
use tfcond_syntax::ExprKind;
use tfcond_value::Value;

use super::blame::{self, Suspicion};
use super::data_files;
use crate::descent::cursors_at;
use crate::explain::{self, Explanation, TestedValue};
use crate::{Diagnostic, ReferencedValue, Related, values};

const MOST_LINES: usize = 10;

pub(super) fn diagnostics(verdict: &Verdict, explain: bool) -> Vec<Diagnostic> {
    let mut diagnostics = match &verdict.outcome {
        Outcome::Fail(message) => failed(verdict, message, explain),
        Outcome::Error(error) => crashed(verdict, error, explain),
        Outcome::Pass | Outcome::Unknown(_) => Vec::new(),
    };
    // Nobody edits an installed module, so there the caller's place is the only one.
    if verdict.frame.instance.is_installed() {
        if diagnostics.len() > 1 {
            diagnostics.pop();
        }
        for diagnostic in &mut diagnostics {
            diagnostic.location =
                blame::outside_installed(verdict.frame.instance, diagnostic.location.clone());
            diagnostic.is_echo = false;
        }
    }
    if let Outcome::Error(error) = &verdict.outcome {
        let place = verdict.rule.block.site.locate(error.range);
        return data_files::of_crash(verdict, &place, &diagnostics[0]).unwrap_or(diagnostics);
    }
    diagnostics
}

/// One diagnostic on each offending value, and last the one on the rule.
fn failed(verdict: &Verdict, message: &str, explain: bool) -> Vec<Diagnostic> {
    let rule = verdict.rule;
    let mut causes = match rule.condition() {
        Some(condition) if explain => explain::causes(&verdict.environment().at(condition)),
        _ => Vec::new(),
    };
    // An explanation that ran out of steps may be wrong.
    if !has_steps(verdict) {
        causes.clear();
    }
    let values = values::of(verdict);
    let has_half_typed_message = rule.message().is_some_and(|it| it.kind == ExprKind::Invalid);
    let diagnostic = |location: Location, causes: &[&Explanation]| {
        let summary = if message.is_empty() || has_half_typed_message {
            format!("The {} fails", rule.kind.name())
        } else {
            message.to_owned()
        };
        let mut diagnostic = Diagnostic::new(rule.kind.failure_code(), location, summary)
            .with_detail(detail(causes, &values));
        diagnostic.fault_count = causes.len().max(1);
        unwritten_inputs(verdict).for_each(|line| diagnostic.add_line(&line));
        if verdict.is_decided_by_samples() {
            diagnostic.add_line(
                "No made-up string passes. Give the value in the test's mock or override.",
            );
        }
        if matches!(rule.owner, Symbol::Check(_))
            && verdict.frame.instance.evaluation.scenario.run().is_none()
        {
            diagnostic.caveats.push(Caveat::TerraformWarns);
        }
        diagnostic
    };

    let all_causes: Vec<&Explanation> = causes.iter().collect();
    let mut places = places(verdict, &causes);
    if places.is_empty()
        && let Some(location) = blame::fallback(verdict)
    {
        places.insert(location, Blame { causes: all_causes.clone(), fixes: Vec::new() });
    }
    let on_rule = Diagnostic {
        is_echo: !places.is_empty(),
        related: places.keys().map(value_source).collect(),
        ..diagnostic(rule.condition_location(), &all_causes)
    };
    let on_values = places.into_iter().map(|(location, Blame { causes, fixes })| {
        let title = format!("The {} that fails", rule.kind.name());
        let mut related = vec![Related::new(rule.condition_location(), title)];
        if let Some(argument) = blame::argument(verdict)
            && !argument.contains(&location)
        {
            related.push(Related::new(argument, "It is passed to the module here"));
        }
        Diagnostic { related, fixes, ..diagnostic(location, &causes) }
    });
    on_values.chain([on_rule]).collect()
}

fn value_source(place: &Location) -> Related {
    Related::new(place.clone(), "The value comes from here")
}

fn has_steps(verdict: &Verdict) -> bool {
    !verdict.frame.instance.evaluation.budget.is_spent()
}

/// What is said about one offending value.
#[derive(Default)]
struct Blame<'c, 'e> {
    causes: Vec<&'c Explanation<'e>>,
    fixes: Vec<Fix>,
}

/// Where the likeliest culprits were written, each with the causes that are about it.
fn places<'c, 'e>(
    verdict: &Verdict,
    causes: &'c [Explanation<'e>],
) -> Table<Location, Blame<'c, 'e>> {
    let mut places: Table<Location, Blame> = Table::default();
    if verdict.rule.owner == Symbol::Run {
        return places;
    }
    let blamed = causes.iter().map(|cause| (cause, blame::culprits(verdict, &cause.values)));
    let blamed: Vec<_> = blamed.take_while(|_| has_steps(verdict)).collect();
    let likeliest =
        blamed.iter().flat_map(|(_, culprits)| culprits).map(|culprit| culprit.suspicion).min();
    // A default that fails only together with other variables is the caller's doing.
    if likeliest == Some(Suspicion::TestedDefault)
        && verdict.rule.reads.len() > 1
        && !verdict.frame.instance.is_root()
    {
        return places;
    }
    let mut unplaced = Vec::new();
    for (cause, mut culprits) in blamed {
        culprits.retain(|culprit| Some(culprit.suspicion) == likeliest);
        if culprits.is_empty() {
            unplaced.push(cause);
        }
        for culprit in culprits {
            let place = places.entry(culprit.location).or_default();
            place.causes.push(cause);
            if let (Some(literal), Some(suggestion)) = (culprit.literal, &cause.suggestion) {
                place.fixes.extend(correction(literal, suggestion));
            }
        }
    }
    if places.len() == 1 {
        places[0].causes.extend(unplaced);
    }
    places
}

/// Replaces a literal, keeping to its way of quoting.
fn correction(literal: Location, value: &Value) -> Option<Fix> {
    let (written, meant) = (literal.text(), value.as_str()?);
    let is_word = |text: &str| text.chars().all(|it| it.is_alphanumeric() || "-_./:".contains(it));
    let bare = written.trim_matches(['"', '\'']);
    // Outside a data file, words with dots and no quotes are a reference.
    let is_reference = bare == written && bare.contains('.') && literal.file.role != Role::Data;
    if bare.is_empty() || is_reference || !is_word(bare) || !is_word(meant) {
        return None;
    }
    let text = written.replacen(bare, meant, 1);
    Some(Fix::correction(literal, text))
}

/// The diagnostics on the values that it crashes on, and last the one on the part at fault.
fn crashed(verdict: &Verdict, error: &Error, explain: bool) -> Vec<Diagnostic> {
    let rule = verdict.rule;
    let location = rule.block.site.locate(error.range);
    let mut main = Diagnostic::new(Code::ConditionError, location.clone(), &error.summary)
        .with_detail(&error.detail);
    if rule.refusal.is_some() {
        main.fixes.extend(rule.correction.clone());
        return vec![main];
    }
    main.fixes.extend(Fix::of_misspelling(&rule.block.site, error));
    if let Some(note) = tfcond_probe::eager_message(rule, error) {
        main.add_line(note);
    }
    let whole = rule.expression_around(error.range);
    if let Some(note) = whole.and_then(|expr| tfcond_probe::failed_guard(expr, error)) {
        main.add_line(&note);
    }

    let mut tested = Vec::new();
    if explain && let Some(whole) = whole {
        for (turn, cursor) in crashing_turns(verdict.environment().at(whole), error) {
            if !turn.is_empty() {
                main.add_line(&format!("This happens at {}.", explain::name(&cursor)));
            }
            tested.extend(explain::tested_values(&cursor));
        }
    }
    values::of(verdict).iter().take(MOST_LINES).for_each(|it| main.add_line(&it.to_string()));
    unwritten_inputs(verdict).for_each(|line| main.add_line(&line));

    let places = crash_places(verdict, &tested);
    if is_wrong_for_any_value(verdict, error) {
        if let Some(place) = places.into_iter().next() {
            (main.former_code, main.former_location) = (Some(main.code), Some(place));
        }
        return vec![main];
    }
    let related =
        vec![Related::new(location, format!("The {} that cannot be evaluated", rule.kind.name()))];
    let on_value = |place: &Location| Diagnostic {
        location: place.clone(),
        related: related.clone(),
        fixes: Vec::new(),
        ..main.clone()
    };
    let on_values: Vec<Diagnostic> = places.iter().map(on_value).collect();
    main.is_echo = !places.is_empty();
    main.related = places.iter().map(value_source).collect();
    on_values.into_iter().chain([main]).collect()
}

/// Whether it is the rule that has to change, as it is while a name in it is half typed.
fn is_wrong_for_any_value(verdict: &Verdict, error: &Error) -> bool {
    let Some(whole) = verdict.rule.expression_around(error.range) else { return false };
    let whole = verdict.environment().at(whole);
    match error.kind {
        ErrorKind::UnknownFunction | ErrorKind::Arity => true,
        ErrorKind::MissingAttribute => {
            cursors_at(whole, error.range).first().is_some_and(|(_, it)| has_declared_type(it))
        }
        // It has a value, but of a type that no condition or message can have.
        _ if error.range == whole.expr.range => {
            whole.value().is_ok_and(|it| !it.is_null() && it.marks().is_empty())
        }
        _ => false,
    }
}

/// Whether `reference` reads a variable whose type leaves no attribute open.
fn has_declared_type(reference: &Cursor) -> bool {
    let (source, steps) = reference.expr.split();
    let ExprKind::Variable(root) = &source.kind else { return false };
    if let Some(binding) = reference.environment.binding(root) {
        return binding.element.as_ref().is_some_and(|it| has_declared_type(&it.collection));
    }
    let module = reference.environment.frame.instance.module();
    match module.referent(root, steps) {
        Some(Symbol::Variable(index)) => !module.variables[index].ty().has_dynamic(),
        _ => false,
    }
}

/// The part of `whole` at fault, in the first turns of its `for` expressions that crash.
fn crashing_turns<'e>(whole: Cursor<'e>, error: &Error) -> Vec<(String, Cursor<'e>)> {
    let mut turns = cursors_at(whole.clone(), error.range);
    if turns.len() > 1 {
        // A bad argument or operand has a value of its own. It is what takes it that fails.
        let taker = whole.expr.path_to(error.range).collect_vec().into_iter().rev().nth(1);
        turns.retain(|(_, cursor)| match cursor.value() {
            Ok(value) if error.kind == ErrorKind::Null => value.is_null(),
            Ok(_) => taker.is_some_and(|it| cursor.at(it).value().is_err()),
            Err(_) => true,
        });
    }
    turns.truncate(MOST_LINES);
    turns
}

/// Where the values that a rule crashes on were supplied; failing that, the call of its module.
fn crash_places(verdict: &Verdict, tested: &[TestedValue]) -> Vec<Location> {
    let instance = verdict.frame.instance;
    let culprits = blame::culprits(verdict, tested).into_iter();
    let supplied = culprits.filter(|it| it.suspicion != Suspicion::TestedDefault);
    let mut places: Vec<Location> = supplied.map(|culprit| culprit.location).unique().collect();
    if places.is_empty() && !instance.evaluation.is_validation() {
        places.extend(instance.caller().map(|(call, _)| call.block.header_location()));
    }
    places
}

/// Names the source of the values that are in no file, and so cannot be marked.
fn unwritten_inputs(verdict: &Verdict) -> impl Iterator<Item = String> {
    let instance = verdict.frame.instance;
    verdict.rule.reads.iter().filter_map(move |&symbol| {
        let Symbol::Variable(index) = symbol else { return None };
        let VariableSource::Input(Input { source, .. }) = instance.variable_source(index) else {
            return None;
        };
        let name = &instance.module().variables[index].name;
        source.is_unwritten().then(|| format!("var.{name} is set by {}.", source.describe(name)))
    })
}

/// The causes, then the values that they do not already give.
fn detail(causes: &[&Explanation], values: &[ReferencedValue]) -> String {
    let mut lines: Vec<String> = causes.iter().map(|cause| cause.sentence()).unique().collect();
    if lines.len() > MOST_LINES {
        let hidden = lines.split_off(MOST_LINES - 1).len();
        lines.push(format!("… and {hidden} more"));
    }
    let values = values.iter().filter(|value| !value.is_given_in(&lines)).take(MOST_LINES);
    lines.iter().cloned().chain(values.map(ToString::to_string)).join("\n")
}
