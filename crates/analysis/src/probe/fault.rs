//! What the probe finds in one rule.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, Feature};
use tfcond_model::{Code, Outcome, RuleKind, Status, Version};
use tfcond_syntax::{ExprKind, TextRange};
use tfcond_value::Value;

use super::fact::Risk;
use super::infer::{ImpossiblePath, Inference, Range, infer};
use super::sandbox::{Inputs, Sandbox};
use super::search::{Purpose, Search};
use super::subject::Subject;
use super::{mends, versions};
use crate::explain::{eager_message, failed_guard};
use crate::wording::excerpt;

/// It names no file, so it stays true wherever the rule moves.
#[derive(Clone)]
pub(super) struct Fault {
    pub(super) code: Code,
    pub(super) range: TextRange,
    pub(super) summary: String,
    pub(super) detail: String,
    pub(super) witness: Option<String>,
    pub(super) mends: Vec<Mend>,
    /// The release from which it is no fault.
    pub(super) needs: Option<Version>,
}

#[derive(Clone)]
pub(super) struct Mend {
    pub(super) title: String,
    pub(super) edits: Vec<(TextRange, String)>,
}

/// The ranges of the faults count from the start of the rule's block.
pub(super) fn faults(subject: &Subject) -> Vec<Fault> {
    let mut faults = versions::of_features(subject);
    if !subject.variables.is_empty() {
        let mut sandbox = Sandbox::new(subject);
        let inference = infer(subject, &sandbox, Range::FullInputs);
        let proof = fixed_result(subject, &sandbox, &inference);
        match inference.impossible_paths.as_slice() {
            [] => faults.extend(proof),
            paths => {
                let firsts = paths.iter().unique_by(|path| &path.summary);
                faults.extend(firsts.map(|path| impossible_path(path, paths, proof.as_ref())));
            }
        }
        if may_crash(subject, &inference) {
            faults.extend(crash(subject, &inference, &mut sandbox, None));
            for feature in versions::relied_on(subject) {
                faults.extend(crash(subject, &inference, &mut sandbox, Some(feature)));
            }
        }
    }
    let start = subject.rule.block.range.start();
    for fault in &mut faults {
        let edits = fault.mends.iter_mut().flat_map(|mend| &mut mend.edits);
        edits.map(|(range, _)| range).chain([&mut fault.range]).for_each(|range| *range -= start);
    }
    faults
}

/// Stands for the repeats of `path` among `all` as well.
fn impossible_path(path: &ImpossiblePath, all: &[ImpossiblePath], proof: Option<&Fault>) -> Fault {
    let question = path.meant.as_ref().map(|meant| format!(" Did you mean {meant}?"));
    let consequence = proof.map(|proof| format!("\n{}.", proof.summary));
    let detail =
        [Some(path.explanation.clone()), question, consequence].into_iter().flatten().join("");
    let repeats = all.iter().filter(|it| it.summary == path.summary);
    let edits = repeats.filter_map(|it| Some((it.range, it.meant.clone()?))).collect();
    let mend = path.meant.clone().map(|meant| Mend { edits, ..Mend::change(path.range, meant) });
    Fault {
        mends: mend.into_iter().collect(),
        ..Fault::new(Code::ImpossiblePath, path.range, &path.summary, detail)
    }
}

/// `inference` is about full inputs. A result that is fixed only for those is how a test for null
/// works, so it is a fault only if a slip is behind it.
fn fixed_result(subject: &Subject, sandbox: &Sandbox, inference: &Inference) -> Option<Fault> {
    let truth = inference.truth?;
    let is_always = infer(subject, sandbox, Range::EveryInput).truth == Some(truth);
    let slip = inference.slips.last();
    // With a count, a condition that is always false is a way to refuse some inputs.
    let may_be_meant = !is_always || !truth && subject.repeat().is_some();
    if slip.is_none() && may_be_meant {
        return None;
    }
    let (code, verb) = match truth {
        true => (Code::ConditionNeverFails, "fails"),
        false => (Code::ConditionNeverPasses, "passes"),
    };
    let exception = if is_always { "" } else { ", unless an input is null or empty" };
    let summary = format!("The condition never {verb}{exception}");
    let detail = slip.map_or_else(
        || format!("It is {truth} for every value that the declarations allow."),
        |slip| slip.explanation.clone(),
    );
    let range = slip.map_or(subject.rule.condition()?.range, |slip| slip.range);
    let mends = slip.and_then(|slip| slip.mend.clone()).into_iter().collect();
    Some(Fault { mends, ..Fault::new(code, range, summary, detail) })
}

fn may_crash(subject: &Subject, inference: &Inference) -> bool {
    let invites_null = || inference.places.all.iter().any(|place| place.takes_explicit_null());
    subject.is_self_contained
        && subject.rule.kind != RuleKind::Postcondition
        && (inference.crash > Risk::OnExplicitNull
            || inference.crash > Risk::Never && invites_null())
}

/// With a `cure`, a crash that ends with the release that brings it. Without, any other crash.
fn crash<'m>(
    subject: &'m Subject<'m>,
    inference: &Inference<'m>,
    sandbox: &mut Sandbox<'m>,
    cure: Option<Feature>,
) -> Option<Fault> {
    let current = subject.survey.release;
    let release = cure.map_or(Some(current), |feature| current.last_without(feature))?;
    let lacking = versions::relied_on(subject).filter(|it| !current.has(*it)).collect_vec();
    // The type that an `any` should have is a guess, and a wrong guess is no fault of the rule.
    let is_guessed =
        inference.places.all.iter().any(|place| place.ty.is_dynamic() && !place.invites_any_shape);
    let is_news = |error: &Error| {
        let is_reported = |path: &ImpossiblePath| {
            path.range.intersect(error.range).is_some_and(|it| !it.is_empty())
        };
        !inference.impossible_paths.iter().any(is_reported)
            && match error.kind {
                ErrorKind::Null | ErrorKind::BadIndex => true,
                ErrorKind::MissingAttribute | ErrorKind::Other => !is_guessed,
                ErrorKind::MissingFile | ErrorKind::UnknownFunction | ErrorKind::Arity => false,
            }
    };
    let is_witness = |outcome: &Outcome, inputs: &Inputs, sandbox: &mut Sandbox| {
        let mut is_cured_by = |feature| {
            let outcome = current.first_with(feature).and_then(|it| sandbox.judge(inputs, it).ok());
            outcome.is_some_and(|it| matches!(it.status(), Status::Pass | Status::Fail))
        };
        error_of(outcome).is_some_and(is_news)
            && match cure {
                Some(feature) => is_cured_by(feature),
                None => !lacking.iter().copied().any(is_cured_by),
            }
    };
    let mut search = Search::new(subject, &inference.places, sandbox, Purpose::Crash, release);
    let (inputs, outcome) = search.find(is_witness)?;
    let range = error_of(&outcome)?.range;
    let inputs = search.shrink(inputs, |outcome, inputs, sandbox| {
        error_of(outcome).is_some_and(|it| it.range == range)
            && is_witness(outcome, inputs, sandbox)
    });
    let outcome = sandbox.judge(&inputs, release).ok()?;
    let error = error_of(&outcome)?;

    let mut fault = match cure {
        None => plain_crash(subject, sandbox, error)?,
        Some(feature) => versions::of_crash(subject, sandbox, error, feature)?,
    };
    fault.detail += &match tfvars(subject, &inputs) {
        snippet if snippet.is_empty() => "\nThe defaults are enough for that.".to_owned(),
        snippet => format!("\nThis input shows it:\n  {}", snippet.replace('\n', "\n  ")),
    };
    Some(Fault { witness: Value::object(named(subject, &inputs)).to_json(), ..fault })
}

fn plain_crash(subject: &Subject, sandbox: &Sandbox, error: &Error) -> Option<Fault> {
    let rule = subject.rule;
    let whole = rule.expression_around(error.range)?;
    let is_message = rule.message().is_some_and(|message| message.range == whole.range);
    let culprit = mends::null_culprit(whole, error);
    let is_lookup = culprit.and_then(|range| mends::expr_at(whole, range)).is_some_and(
        |expr| matches!(&expr.kind, ExprKind::Call(call) if call.name.text == "lookup"),
    );
    let notes = [
        eager_message(rule, error),
        is_lookup.then_some(
            "An omitted attribute is null, not absent, so lookup does not use its default.",
        ),
    ];
    let notes = notes.into_iter().flatten().map(str::to_owned).chain(failed_guard(whole, error));
    let summary =
        format!("The {} can crash", if is_message { "error message" } else { "condition" });
    let detail = [error.to_string()].into_iter().chain(notes).join("\n");
    let guard = culprit.and_then(|culprit| mends::null_guard(rule, sandbox, whole, culprit));
    Some(Fault {
        mends: guard.into_iter().collect(),
        ..Fault::new(Code::ConditionCanCrash, error.range, summary, detail)
    })
}

pub(super) fn error_of(outcome: &Outcome) -> Option<&Error> {
    if let Outcome::Error(error) = outcome { Some(error) } else { None }
}

pub(super) fn named<'a>(
    subject: &'a Subject,
    inputs: &'a Inputs,
) -> impl Iterator<Item = (&'a str, Value)> {
    let given = inputs.iter().enumerate();
    given.filter_map(|(position, it)| Some((subject.variable(position).name.as_str(), it.clone()?)))
}

/// As in a `.tfvars` file.
pub(super) fn tfvars(subject: &Subject, inputs: &Inputs) -> String {
    named(subject, inputs)
        .map(|(name, value)| format!("{name} = {}", value.display().budget(600)))
        .join("\n")
}

impl Fault {
    pub(super) fn new(
        code: Code,
        range: TextRange,
        summary: impl Into<String>,
        detail: String,
    ) -> Fault {
        Fault {
            code,
            range,
            summary: summary.into(),
            detail,
            witness: None,
            mends: Vec::new(),
            needs: None,
        }
    }
}

impl Mend {
    pub(super) fn new(title: impl Into<String>, edits: Vec<(TextRange, String)>) -> Mend {
        Mend { title: title.into(), edits }
    }

    pub(super) fn change(range: TextRange, text: String) -> Mend {
        Mend::new(format!("Change to {}", excerpt(&text)), vec![(range, text)])
    }
}
