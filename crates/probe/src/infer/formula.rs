//! A condition as logic over comparisons with constants.
//!
//! A value that is only compared with constants has few cases: each constant, and the gaps. Trying
//! them all shows whether the result is fixed.

use itertools::Itertools;
use tfcond_syntax::{BinaryOp, Expr};
use tfcond_value::{Number, Value};

/// Trying every case takes the square of this.
const MOST_COMPARISONS: usize = 32;

pub(super) enum Formula<'m> {
    Fixed(Option<bool>),
    Comparison(Comparison<'m>),
    Not(Box<Formula<'m>>),
    All(&'m Expr, Vec<Formula<'m>>),
    Any(&'m Expr, Vec<Formula<'m>>),
}

/// A number or string against a constant of its type, or any value against null.
pub(super) struct Comparison<'m> {
    pub(super) expr: &'m Expr,
    pub(super) operand: &'m Expr,
    /// That of the operand.
    pub(super) text: &'m str,
    pub(super) is_length: bool,
    pub(super) may_be_null: bool,
    pub(super) op: BinaryOp,
    pub(super) constant: Value,
}

/// What a result may rest on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    /// All that is known of the inputs under consideration.
    Inputs,
    /// The comparisons alone, so that a fixed result is a slip in them.
    Comparisons,
}

impl<'m> Formula<'m> {
    pub(super) fn fixed_result(&self) -> Option<bool> {
        let by_cases = || Some(self.try_every_case(Basis::Inputs)?.1);
        self.truth(None, Basis::Inputs).or_else(by_cases)
    }

    /// An operand, and the result that all of its values give.
    pub(super) fn try_every_case(&self, basis: Basis) -> Option<(&'m str, bool)> {
        let comparisons = self.comparisons();
        if comparisons.len() > MOST_COMPARISONS {
            return None;
        }
        comparisons.iter().map(|it| it.text).unique().find_map(|text| {
            let of_operand = comparisons.iter().copied().filter(|it| it.text == text).collect_vec();
            let cases = cases(&of_operand, basis)?;
            let mut truths = cases.iter().map(|case| self.truth(Some((text, case)), basis));
            Some((text, truths.all_equal_value().ok()??))
        })
    }

    pub(super) fn operands(&self) -> &[Formula<'m>] {
        match self {
            Formula::Fixed(_) | Formula::Comparison(_) => &[],
            Formula::Not(operand) => std::slice::from_ref(operand),
            Formula::All(_, operands) | Formula::Any(_, operands) => operands,
        }
    }

    fn comparisons(&self) -> Vec<&Comparison<'m>> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(formula) = pending.pop() {
            if let Formula::Comparison(comparison) = formula {
                found.push(comparison);
            }
            pending.extend(formula.operands().iter().rev());
        }
        found
    }

    /// `case` gives the value of whatever is written as its text.
    fn truth(&self, case: Option<(&str, &Value)>, basis: Basis) -> Option<bool> {
        let decide = |operands: &[Formula], deciding: bool| {
            let truths = operands.iter().map(|operand| operand.truth(case, basis)).collect_vec();
            if truths.contains(&Some(deciding)) {
                Some(deciding)
            } else if truths.contains(&None) {
                None
            } else {
                Some(!deciding)
            }
        };
        match self {
            Formula::Fixed(truth) if basis == Basis::Inputs => *truth,
            Formula::Fixed(_) => None,
            Formula::Comparison(it) => match case {
                Some((text, value)) if text == it.text => it.truth(value),
                _ if basis == Basis::Inputs && it.constant.is_null() && !it.may_be_null => {
                    Some(it.op == BinaryOp::NotEqual)
                }
                _ => None,
            },
            Formula::Not(operand) => operand.truth(case, basis).map(|truth| !truth),
            Formula::All(_, operands) => decide(operands, false),
            Formula::Any(_, operands) => decide(operands, true),
        }
    }
}

impl Comparison<'_> {
    /// Whether exactly one of two comparisons of the same operand holds, whatever its value.
    pub(super) fn is_opposite_of(&self, other: &Comparison) -> bool {
        let differs = |case: &Value| {
            self.truth(case).zip(other.truth(case)).is_some_and(|(own, other)| own != other)
        };
        cases(&[self, other], Basis::Comparisons).is_some_and(|cases| cases.iter().all(differs))
    }

    pub(super) fn truth(&self, value: &Value) -> Option<bool> {
        let numbers = || value.as_number().zip(self.constant.as_number());
        match self.op {
            BinaryOp::Equal => value.known_equals(&self.constant),
            BinaryOp::NotEqual => value.known_equals(&self.constant).map(|is_equal| !is_equal),
            BinaryOp::Less => numbers().map(|(value, bound)| value < bound),
            BinaryOp::LessOrEqual => numbers().map(|(value, bound)| value <= bound),
            BinaryOp::Greater => numbers().map(|(value, bound)| value > bound),
            _ => numbers().map(|(value, bound)| value >= bound),
        }
    }
}

/// One value for each way that the comparisons of one operand can come out.
fn cases(comparisons: &[&Comparison], basis: Basis) -> Option<Vec<Value>> {
    let constants = || comparisons.iter().map(|it| &it.constant).filter(|it| !it.is_null());
    let mut cases = constants().cloned().collect_vec();
    let numbers = constants().filter_map(Value::as_number).sorted().collect_vec();
    if numbers.is_empty() {
        // Longer than each of them, so equal to none.
        cases.push(format!("{}-", constants().filter_map(Value::as_str).format("")).into());
    } else {
        let (two, infinity) = (Number::from(2), Number::infinity());
        for (low, high) in numbers.into_iter().tuple_windows() {
            cases.push(low.add(high).ok()?.divide(&two).ok()?.into());
        }
        let least = if comparisons[0].is_length { Number::from(0) } else { infinity.negate() };
        cases.retain(|case| case.as_number() >= Some(&least));
        cases.extend([least.into(), infinity.into()]);
    }
    let has_null = comparisons.iter().any(|it| match basis {
        Basis::Inputs => it.may_be_null,
        Basis::Comparisons => it.constant.is_null(),
    });
    if has_null {
        cases.push(Value::NULL);
    }
    Some(cases)
}
