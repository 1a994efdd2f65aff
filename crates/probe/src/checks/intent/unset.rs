//! Rules that mistake what a variable or an attribute is when it is left out.

use std::iter::successors;

use itertools::Itertools;
use tfcond_model::{Caveat, Code, Diagnostic, Edit, Fix, Status};
use tfcond_syntax::{BinaryOp, ExprKind, TextRange};
use tfcond_value::{Type, Value};

use super::{Finding, edit, fix, shown, source};
use crate::input_tree::is_blank;
use crate::message::Message;
use crate::parts::{Part, Place, Test, Use};
use crate::trials::{Bench, Given};

/// With these, a message asks for a value on purpose.
const DEMANDS: &[&str] = &[
    "requir",
    "mandatory",
    "provid",
    "specif",
    "suppl",
    "missing",
    "defin",
    "empty",
    "non-empty",
    "null",
    "non-null",
    "least",
    "need",
];

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let finding = bench.parts().find_map(|part| {
        wrong_test(bench, part, message).or_else(|| refused_default(bench, part, message))
    });
    Some(finding.or_else(|| refused_holder(bench, message))?.report(bench))
}

/// A test for null where the default is empty, or the reverse.
fn wrong_test<'m>(
    bench: &mut Bench<'_, 'm>,
    part: &Part<'m>,
    message: &Message,
) -> Option<Finding<'m>> {
    let default = part.default.as_ref()?;
    let tests = part.uses.iter().filter(|it| it.test.is_for_presence()).collect_vec();
    let misses = |it: &&Use| match it.test {
        _ if !it.subject.is_reference() => false,
        Test::Null => is_blank(default),
        Test::OneOf(_) => default.is_null() && part.ty == Type::String,
        _ => false,
    };
    if tests.is_empty() || !tests.iter().all(misses) {
        return None;
    }
    let edits: Vec<Edit> =
        tests.iter().map(|it| widened(bench, part, it)).collect::<Option<_>>()?;
    let left_out = [Given::left_out(part)];
    let mut witness = bench.changed_by(&edits, Status::Fail, &left_out);
    // By itself, such a test only keeps out a null or an empty value, and that is meant.
    let is_demand = tests.len() == part.uses.len() && bench.leaves().len() > 1;
    if witness.is_none()
        && is_demand
        && !message.says_stem(&["null", "non-null", "empty", "non-empty"])
        && !message.asks_only_for_a_type()
    {
        witness = bench.changed_by(&edits, Status::Pass, &left_out);
    }
    let (name, default) = (source(bench.slice, tests[0].subject), shown(default));
    let tested = source(bench.slice, tests[0].constant?);
    Some(Finding {
        code: Code::WrongUnsetTest,
        at: tests[0].expr,
        summary: format!("When {name} is left out it is {default}, not {tested}"),
        witness: witness?,
        advice: format!("The rule takes it as set. Test for {default}, or change the default."),
        fix: Some(fix(format!("Take {default} as not set"), edits)),
        caveat: None,
    })
}

/// The test, made to hold of the default too.
fn widened(bench: &Bench, part: &Part, test: &Use) -> Option<Edit> {
    let ExprKind::Binary { op, .. } = test.expr.kind else { return None };
    let (name, symbol) = (source(bench.slice, test.subject), op.symbol());
    let is_whole = part.place.path.is_empty();
    let can_be_null = is_whole && bench.slice.variable(part.place.variable).is_nullable
        || part.default.as_ref()?.is_null();
    let link = if op == BinaryOp::Equal { "||" } else { "&&" };
    let text = match (part.ty == Type::String, can_be_null) {
        (true, true) => format!("({name} {symbol} null {link} {name} {symbol} \"\")"),
        (true, false) => format!("{name} {symbol} \"\""),
        (false, _) if !part.is_collection() => return None,
        (false, true) => format!("try(length({name}), 0) {symbol} 0"),
        (false, false) => format!("length({name}) {symbol} 0"),
    };
    Some(edit(bench.slice, test.expr.range, text))
}

/// Whether the default passes beside some other values, or with another optional part left out. It
/// is then only wrong for one case.
fn passes_in_some_case(bench: &mut Bench, part: &Part) -> bool {
    let is_beside = |other: &&Part| other.default.is_some() && !other.place.holds(&part.place);
    let mut others = bench.parts().filter(is_beside);
    bench.sometimes(&[Given::left_out(part)], Status::Pass).is_some()
        || others.any(|it| {
            bench.sometimes(&[Given::left_out(part), Given::left_out(it)], Status::Pass).is_some()
        })
}

/// A test of the value's form, which forgets that there may be no value.
fn refused_default<'m>(
    bench: &mut Bench<'_, 'm>,
    part: &Part<'m>,
    message: &Message,
) -> Option<Finding<'m>> {
    let slice = bench.slice;
    let default = part.default.as_ref()?;
    let is_unset = default.is_null() || is_blank(default);

    // Any other default of a variable that breaks its rule is a failed validation already.
    let is_new = is_unset || !part.place.path.is_empty() && part.ty.is_primitive();
    if !part.is_validated(slice) || !is_new || is_unset && is_demanded(bench, part, message) {
        return None;
    }
    // If another part is a condition for this one, or is compared with it, the refusal may be meant.
    let leaves = bench.leaves();
    let is_independent =
        |it: &&Part| is_test_of_form(it) && !it.tests().any(|it| matches!(it, Test::Other));
    if !is_test_of_form(part) || leaves.len() > 1 && !leaves.iter().all(is_independent) {
        return None;
    }
    if !is_unset && slice.context.secrets.is_in(slice.variable(part.place.variable)) {
        return None;
    }
    let witness = bench.trials(part).refused(None)?;
    if leaves.len() > 1 && passes_in_some_case(bench, part) {
        return None;
    }
    let name = &part.name;
    let (advice, fix) = match (is_unset, part.place.path.is_empty()) {
        (true, true) => (
            "Let the default pass, or remove it to make the variable required.",
            guard(bench, part),
        ),
        (true, false) => ("Let the default pass, or remove optional() to make it required.", None),
        (false, _) => ("Change the default, or let it pass.", None),
    };
    // Many modules give a required text the default "", and a default may suit only some cases.
    let is_placeholder = default.as_str() == Some("") && !is_called_optional(bench, part, message);
    let may_be_meant = is_placeholder || !is_unset && slice.variables.len() > 1;
    Some(Finding {
        code: Code::DefaultRefused,
        at: part.uses[0].expr,
        summary: format!(
            "{name} is optional, but the rule refuses its default, {}",
            shown(default)
        ),
        witness,
        advice: advice.into(),
        fix,
        caveat: may_be_meant.then_some(Caveat::MayBeMeant),
    })
}

/// A test of an attribute, which forgets that the object around it may be left out.
fn refused_holder<'m>(bench: &mut Bench<'_, 'm>, message: &Message) -> Option<Finding<'m>> {
    let part = only_form(bench, message)?;
    let places = successors(part.place.parent(), Place::parent);
    let untested = places.filter(|place| bench.parts().all(|it| it.place != *place));
    let holders = untested.filter_map(|it| Part::declared(bench.slice, it)).collect_vec();
    let holder = holders.into_iter().find(|it| it.default.as_ref().is_some_and(Value::is_null))?;
    bench.trials(part).passing()?;
    Some(Finding {
        code: Code::DefaultRefused,
        at: part.uses[0].expr,
        summary: format!("{} is optional, but the rule refuses its default, null", holder.name),
        witness: bench.always(&[Given::left_out(&holder)], Status::Fail)?,
        advice: "Let the default pass, or make it required.".into(),
        fix: None,
        caveat: None,
    })
}

/// The part of the validated variable whose form is all that the rule asks about.
pub(super) fn only_form<'b, 'm>(bench: &Bench<'b, 'm>, message: &Message) -> Option<&'b Part<'m>> {
    let part = bench.only_leaf()?;
    let is_form = part.is_validated(bench.slice) && is_test_of_form(part);
    (is_form && !is_demanded(bench, part, message)).then_some(part)
}

/// Whether the author knows that the rule asks for a value, and keeps a default all the same.
fn is_demanded(bench: &Bench, part: &Part, message: &Message) -> bool {
    let is_tested =
        |test: &Test| matches!(test, Test::Null | Test::OneOf(_)) && test.is_for_presence();
    let is_asked_for =
        part.tests().any(is_tested) || message.says_stem(DEMANDS) || message.says(&["set"]);
    if message.supposes_a_value() {
        return false;
    }
    let variable = bench.slice.variable(part.place.variable);
    is_asked_for || part.place.path.is_empty() && Message::describing(variable).says(&["required"])
}

fn is_called_optional(bench: &Bench, part: &Part, message: &Message) -> bool {
    let description = Message::describing(bench.slice.variable(part.place.variable));
    !part.place.path.is_empty()
        || message.supposes_a_value()
        || description.supposes_a_value()
        || description.says(&["empty", "blank", "unset", "omitted", "leave", "if", "when"])
}

/// Whether the rule asks what the value is like, and does not just pick a case by it.
fn is_test_of_form(part: &Part) -> bool {
    part.ty != Type::Bool
        && part.tests().any(|test| match test {
            Test::OneOf(values) => values.len() > 1 || part.choices().count() > 1,
            _ => !test.is_for_presence(),
        })
}

fn guard(bench: &Bench, part: &Part) -> Option<Fix> {
    let start = TextRange::empty(bench.slice.rule.condition()?.range.start());
    let (name, default) = (&part.name, shown(part.default.as_ref()?));
    let test = if part.is_collection() && part.default.as_ref()?.is_not_null() {
        format!("length(var.{name}) == 0")
    } else {
        format!("var.{name} == {default}")
    };
    let edits = vec![edit(bench.slice, start, format!("{test} ? true : "))];
    Some(fix(format!("Allow var.{name} to be {default}"), edits))
}
