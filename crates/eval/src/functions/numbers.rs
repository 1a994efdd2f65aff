//! Arithmetic.

use dashu_int::IBig;
use itertools::Itertools;
use tfcond_value::{Number, NumberError, Type, Value, convert};

use super::{Arguments, CallError, CallResult, declare, doubles};
use crate::{ErrorKind, Feature};

declare! {
    /// The number without its sign.
    abs(number: number [MARKED]) -> number = abs;
    /// The nearest whole number at or above the number.
    ceil(number: number) -> number = |it| Ok(it.number(0).ceil().into());
    /// The nearest whole number at or below the number.
    floor(number: number) -> number = |it| Ok(it.number(0).floor().into());
    /// The logarithm of a number, to about 16 digits.
    log(number: number, base: number) -> number = |it| in_doubles(it, doubles::logarithm);
    /// The greatest of the numbers.
    max(numbers: number [VARIADIC]) -> number = |it| pick(it, Number::gt);
    /// The least of the numbers.
    min(numbers: number [VARIADIC]) -> number = |it| pick(it, Number::lt);
    /// Reads a string as a whole number in a base from 2 to 62.
    parseint(digits: any, base: number) -> number = parse_integer, typed_by(parsed_type);
    /// A number raised to a power, to about 16 digits.
    pow(number: number, power: number) -> number = |it| in_doubles(it, doubles::power);
    /// The numbers from a start (0) up to but not including an end, by a step (1 or -1).
    range(start_end_step: number [VARIADIC]) -> list(number) = range;
    /// -1, 0 or 1, after the sign of a whole number.
    signum(number: number) -> number = |it| Ok(it.integer(0)?.signum().into());
    /// The total of a list or set of numbers that is not empty.
    sum(list: any) -> number = sum, needs(Feature::Sum);
}

/// Terraform's own limit.
const MAX_RANGE_LENGTH: usize = 1024;

fn abs(arguments: &Arguments<'_>) -> CallResult {
    Ok(Value::from(arguments.number(0).abs()).with_marks(arguments[0].marks()))
}

fn pick(arguments: &Arguments<'_>, beats: fn(&Number, &Number) -> bool) -> CallResult {
    let numbers = arguments.iter().filter_map(Value::as_number);
    let best = numbers.reduce(|best, next| if beats(next, best) { next } else { best });
    best.cloned().map(Value::from).ok_or_else(|| CallError::new("it needs at least one number"))
}

fn in_doubles(arguments: &Arguments<'_>, operate: fn(f64, f64) -> f64) -> CallResult {
    let double = |index| match arguments.number(index).to_f64() {
        double if double.is_finite() || arguments.number(index).is_infinite() => Ok(double),
        _ => Err(arguments.mismatch(index, "a number below 1.8e308")),
    };
    Ok(Number::from_f64(operate(double(0)?, double(1)?)).ok_or(NumberError::Undefined)?.into())
}

fn parsed_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    if arguments[0].ty() != Type::String {
        return Err(arguments.mismatch(0, "a string"));
    }
    Ok(Type::Number)
}

fn parse_integer(arguments: &Arguments<'_>) -> CallResult {
    /// More than this in any base is beyond the limit on numbers, or else mostly leading zeros.
    const MAX_DIGITS: usize = 40_000;
    parsed_type(arguments)?;
    let text = arguments.string(0);
    let Ok(base @ 2..=62) = u32::try_from(arguments.integer(1)?) else {
        return Err(arguments.mismatch(1, "a base from 2 to 62"));
    };
    // Capitals are digits of their own only in the bases that need them.
    let digit = |it: char| {
        let offset = if base > 36 && it.is_ascii_uppercase() { 26 } else { 0 };
        it.to_digit(36).map(|digit| digit + offset).filter(|&digit| digit < base)
    };
    let digits: Option<Vec<_>> =
        text.strip_prefix(['+', '-']).unwrap_or(text).chars().map(digit).collect();
    let Some(digits) = digits.filter(|it| !it.is_empty()) else {
        return Err(arguments.mismatch(0, &format!("a whole number in base {base}")));
    };
    if digits.len() > MAX_DIGITS {
        return Err(NumberError::Limit.into());
    }
    let magnitude = digits.into_iter().fold(IBig::ZERO, |total, digit| total * base + digit);
    Ok(Number::from_integer(if text.starts_with('-') { -magnitude } else { magnitude })?.into())
}

fn range(arguments: &Arguments<'_>) -> CallResult {
    let zero = Number::from_f64(0.0).ok_or(NumberError::Undefined)?;
    let towards = |start, end| Number::from(if end < start { -1 } else { 1 });
    let (start, end, step) = match arguments.iter().filter_map(Value::as_number).collect_vec()[..] {
        [end] => (&zero, end, towards(&zero, end)),
        [start, end] => (start, end, towards(start, end)),
        [start, end, step] => (start, end, step.clone()),
        _ => return Err(CallError::new("it takes one, two or three numbers")),
    };
    let is_short_of = if step.is_negative() { Number::gt } else { Number::lt };
    if is_short_of(end, start) {
        return Err(CallError::at(1, format!("steps of {step} never lead from {start} to {end}")));
    }
    let (mut numbers, mut next) = (Vec::new(), start.clone());
    while is_short_of(&next, end) && !next.equals(end) {
        if numbers.len() == MAX_RANGE_LENGTH {
            return Err(CallError::new(format!(
                "it would give more than {MAX_RANGE_LENGTH} numbers"
            )));
        }
        numbers.push(Value::from(next.clone()));
        next = next.add(&step)?;
    }
    Ok(Value::list(Type::Number, numbers))
}

fn sum(arguments: &Arguments<'_>) -> CallResult {
    let Some(elements @ [_, ..]) = arguments[0].as_elements() else {
        return Err(arguments.mismatch(0, "a list or set with at least one number"));
    };
    arguments.require_wholly_known()?;
    let mut total: Option<Number> = None;
    for (index, element) in elements.iter().enumerate() {
        let converted = convert(element, &Type::Number).unwrap_or(Value::NULL);
        if !converted.is_known() {
            return Ok(converted);
        }
        let Some(number) = converted.as_number() else {
            let kind = if element.is_null() { ErrorKind::Null } else { ErrorKind::Other };
            let message = format!("at [{index}], a number is required, not {}", element.describe());
            return Err(CallError::at(0, message).with_kind(kind));
        };
        total = Some(total.map_or_else(|| Ok(number.clone()), |total| total.add(number))?);
    }
    Ok(total.map_or(Value::NULL, Value::from))
}
