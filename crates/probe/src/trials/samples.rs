//! The values that are worth trying on a part.

use itertools::Itertools;
use smol_str::format_smolstr;
use tfcond_value::{Type, Value};

use crate::fuzz::plainest;
use crate::parts::{Measure, Part, Test};
use crate::pattern_texts::{LONGEST, text_near};

const MOST_SAMPLES: usize = 12;
const LARGEST_COLLECTION: usize = 130;

/// Values on both sides of each test of the part.
pub(crate) fn samples(part: &Part) -> Vec<Value> {
    let mut samples = Vec::new();
    let mut blanks = Vec::new();
    for test in part.tests().chain(&part.earlier_tests) {
        match test {
            _ if test.is_for_empty() => blanks.extend(of_length(part, 0)),
            Test::OneOf(values) => samples.extend(values.iter().take(3).cloned()),
            Test::Bound(measure, _, bound) => {
                let around = [*bound, bound.saturating_add(1), bound.saturating_sub(1)];
                samples.extend(around.into_iter().filter_map(|it| measuring(part, *measure, it)));
            }
            Test::Matches(pattern) => samples.push(text_near(&pattern.hir, 4).into()),
            Test::Has(piece) => samples.push(piece.clone().into()),
            Test::Null | Test::Other => {}
        }
    }
    samples.retain(Value::is_not_null);
    samples.truncate(MOST_SAMPLES);
    match &part.ty {
        Type::Bool => samples.extend([true.into(), false.into()]),
        Type::Number => samples.extend([1.into(), 0.into()]),
        _ if part.is_collection() => samples.extend(of_length(part, 1)),
        ty => samples.push(plainest(ty)),
    }
    if part.patterns().next().is_some() {
        samples.push("!".into());
    }
    samples.into_iter().chain(blanks).unique().collect()
}

/// A value of the part that has this size or this length.
pub(crate) fn measuring(part: &Part, measure: Measure, number: i64) -> Option<Value> {
    match measure {
        Measure::Value if part.ty == Type::String => Some(number.to_string().into()),
        Measure::Value => Some(number.into()),
        Measure::Length => of_length(part, number.try_into().ok()?),
    }
}

fn of_length(part: &Part, length: usize) -> Option<Value> {
    let key = |index: usize| if index == 0 { "a".into() } else { format_smolstr!("a{index}") };
    let element = |ty: &Type, index: usize| match ty {
        Type::String => key(index).into(),
        Type::Number => (index + 1).into(),
        _ => plainest(ty),
    };
    match &part.ty {
        Type::String if length <= LONGEST => Some(text_of_length(part, length).into()),
        _ if length > LARGEST_COLLECTION => None,
        // Equal members would count as one.
        Type::Set(ty) if length > 1 && !matches!(**ty, Type::String | Type::Number) => None,
        Type::List(ty) | Type::Set(ty) => Some(Value::tuple((0..length).map(|it| element(ty, it)))),
        Type::Map(ty) => Some(Value::object((0..length).map(|it| (key(it), plainest(ty))))),
        _ => None,
    }
}

/// As like what the part's pattern asks for as the length allows.
fn text_of_length(part: &Part, length: usize) -> String {
    let start = part.tests().find_map(|test| match test {
        Test::Matches(pattern) => Some(text_near(&pattern.hir, length)),
        Test::Has(piece) => Some(piece.to_string()),
        _ => None,
    });
    let start = start.unwrap_or_default();
    let filler = start.chars().last().unwrap_or('a');
    start.chars().chain(std::iter::repeat(filler)).take(length).collect()
}
