//! Numbers: binary floats that each carry their own precision, as Terraform's do.
//!
//! Parsed text has 512 bits, a length or index 64, and the result of `pow` or `log` 53. An
//! operation rounds to the greater precision of its operands, so `1 / 3` has many more digits than
//! `length("a") / length("abc")`.

mod float;
mod text;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::IBig;

use self::float::Float;
pub use self::text::Notation;
use crate::{Cause, Reason};

/// `==` and `<` compare exact values. The language's own `==` is [`Number::equals`].
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    /// Every integer that fits, apart from negative zero.
    Small {
        value: i64,
        precision: u32,
    },
    Big(Arc<Float>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NumberError {
    #[error("the text is not a number")]
    Syntax,
    /// Such as zero divided by zero.
    #[error("the result is not a number")]
    Undefined,
    /// Terraform would go on, so this should become an unknown: see [`Number::limit_reason`].
    #[error("a number is beyond the limit of about 10,000 digits before or after the point")]
    Limit,
}

const FULL_PRECISION: u32 = 512;
const INTEGER_PRECISION: u32 = 64;
const DOUBLE_PRECISION: u32 = 53;
/// The greatest power of two, and of one half, that we compute with.
const MAX_EXPONENT: i64 = 33_300;

impl Number {
    pub fn infinity() -> Number {
        Number::exact(Float::infinity(false))
    }

    /// `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Number> {
        Float::from_f64(value).map(Number::exact)
    }

    /// With as much precision as the integer needs, and at least 64 bits.
    pub fn from_integer(integer: IBig) -> Result<Number, NumberError> {
        Number::checked(Float::from_integer(integer, INTEGER_PRECISION))
    }

    /// Why the result of an operation that gave [`NumberError::Limit`] is unknown.
    pub fn limit_reason() -> Reason {
        Reason::new(Cause::Limit, NumberError::Limit.to_string())
    }

    /// The value, if it is a whole number that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Repr::Small { value, .. } => Some(*value),
            Repr::Big(float) => float.is_zero().then_some(0),
        }
    }

    /// The value, if it is a whole number.
    pub fn to_integer(&self) -> Option<IBig> {
        self.is_integer().then(|| self.float().truncate())
    }

    /// The nearest double; infinite if there is none.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small { value, .. } => *value as f64,
            Repr::Big(float) => float.to_f64(),
        }
    }

    /// Tells apart numbers that are equal but compute differently: by precision, or the sign of zero.
    pub(crate) fn hash_exactly(&self, state: &mut impl Hasher) {
        std::mem::discriminant(&self.0).hash(state);
        match &self.0 {
            Repr::Small { value, precision } => (value, precision).hash(state),
            Repr::Big(float) => {
                let Float { negative, infinite, mantissa, exponent, precision } = &**float;
                (negative, infinite, mantissa, exponent, precision).hash(state);
            }
        }
    }

    pub fn is_integer(&self) -> bool {
        match &self.0 {
            Repr::Small { .. } => true,
            Repr::Big(float) => !float.infinite && float.exponent >= 0,
        }
    }

    pub fn is_infinite(&self) -> bool {
        matches!(&self.0, Repr::Big(float) if float.infinite)
    }

    pub fn is_zero(&self) -> bool {
        self.to_i64() == Some(0)
    }

    /// Below zero.
    pub fn is_negative(&self) -> bool {
        self.has_minus_sign() && !self.is_zero()
    }

    /// Below zero, or negative zero.
    pub fn has_minus_sign(&self) -> bool {
        match &self.0 {
            Repr::Small { value, .. } => *value < 0,
            Repr::Big(float) => float.negative,
        }
    }

    /// Fractions are equal when they print alike, which depends on the precision of each.
    pub fn equals(&self, other: &Number) -> bool {
        if self.is_integer() || other.is_integer() || self.precision() == other.precision() {
            return self == other;
        }
        self.to_string() == other.to_string()
    }

    pub fn negate(&self) -> Number {
        match self.0 {
            Repr::Small { value, precision } if value != 0 && value != i64::MIN => {
                Number(Repr::Small { value: -value, precision })
            }
            _ => Number::exact(Float { negative: !self.has_minus_sign(), ..self.float() }),
        }
    }

    pub fn abs(&self) -> Number {
        if self.has_minus_sign() { self.negate() } else { self.clone() }
    }

    pub fn floor(&self) -> Number {
        self.round_to_integer(if self.is_negative() { -1 } else { 0 })
    }

    pub fn ceil(&self) -> Number {
        self.round_to_integer(if self.is_negative() { 0 } else { 1 })
    }

    fn round_to_integer(&self, adjustment: i8) -> Number {
        if self.is_infinite() || matches!(self.0, Repr::Small { .. }) {
            return self.clone();
        }
        let integer = self.float().truncate() + if self.is_integer() { 0 } else { adjustment };
        Number::exact(Float::from_integer(integer, 0).rounded(self.precision()))
    }

    pub fn add(&self, other: &Number) -> Result<Number, NumberError> {
        self.small_result(other, i64::checked_add).map(Ok).unwrap_or_else(|| {
            Number::checked(self.float().add(&other.float(), self.joint_precision(other))?)
        })
    }

    pub fn subtract(&self, other: &Number) -> Result<Number, NumberError> {
        self.small_result(other, i64::checked_sub).map_or_else(|| self.add(&other.negate()), Ok)
    }

    /// Unlike the other operations, this gains precision where the product needs it.
    pub fn multiply(&self, other: &Number) -> Result<Number, NumberError> {
        let product =
            |left: i64, right| if keeps_sign(left, right) { left.checked_mul(right) } else { None };
        self.small_result(other, product).map(Ok).unwrap_or_else(|| {
            let product = self.float().multiply(&other.float(), FULL_PRECISION)?;
            let precision = self.joint_precision(other).max(product.significant_bits());
            Number::checked(Float { precision, ..product })
        })
    }

    pub fn divide(&self, other: &Number) -> Result<Number, NumberError> {
        let quotient = |left: i64, right| {
            (left.checked_rem(right)? == 0 && keeps_sign(left, right)).then(|| left / right)
        };
        self.small_result(other, quotient).map(Ok).unwrap_or_else(|| {
            Number::checked(self.float().divide(&other.float(), self.joint_precision(other))?)
        })
    }

    /// Has the sign and the precision of `self`, and is `self` when `other` is zero.
    pub fn remainder(&self, other: &Number) -> Result<Number, NumberError> {
        if other.is_zero() {
            return Ok(self.clone());
        }
        if self.is_infinite() {
            return Err(NumberError::Undefined);
        }
        let precision = self.precision();
        if let (Repr::Small { value, .. }, Some(divisor)) = (&self.0, other.to_i64())
            && value.unsigned_abs() < 1 << (DOUBLE_PRECISION - 1)
        {
            return Ok(Number(Repr::Small { value: value % divisor, precision }));
        }
        let times = Float::from_integer(self.divide(other)?.float().truncate(), 0);
        let taken = other.float().multiply(&times.rounded(precision), precision)?;
        Number::checked(self.float().add(&Float { negative: !taken.negative, ..taken }, precision)?)
    }

    /// The result of `operation`, if machine integers are enough and no rounding is due.
    fn small_result(
        &self,
        other: &Number,
        operation: impl FnOnce(i64, i64) -> Option<i64>,
    ) -> Option<Number> {
        let (Repr::Small { value: left, .. }, Repr::Small { value: right, .. }) =
            (&self.0, &other.0)
        else {
            return None;
        };
        let (value, precision) = (operation(*left, *right)?, self.joint_precision(other));
        let bits = u64::BITS - value.unsigned_abs().leading_zeros();
        (bits <= precision).then_some(Number(Repr::Small { value, precision }))
    }

    /// Grows with the work that reading or printing the number takes.
    pub(crate) fn size(&self) -> u32 {
        match &self.0 {
            Repr::Small { .. } => 1,
            Repr::Big(float) => 8 + (float.magnitude().unsigned_abs() / 16) as u32,
        }
    }

    fn precision(&self) -> u32 {
        match &self.0 {
            Repr::Small { precision, .. } => *precision,
            Repr::Big(float) => float.precision,
        }
    }

    fn joint_precision(&self, other: &Number) -> u32 {
        self.precision().max(other.precision())
    }

    fn float(&self) -> Float {
        match &self.0 {
            Repr::Small { value, precision } => {
                Float { precision: *precision, ..Float::from_integer((*value).into(), 0) }
            }
            Repr::Big(float) => Float::clone(float),
        }
    }

    fn checked(float: Float) -> Result<Number, NumberError> {
        if float.magnitude().abs() <= MAX_EXPONENT {
            Ok(Number::exact(float))
        } else {
            Err(NumberError::Limit)
        }
    }

    fn exact(float: Float) -> Number {
        let is_negative_zero = float.negative && float.is_zero();
        if !float.infinite
            && !is_negative_zero
            && float.exponent >= 0
            && float.magnitude() <= 64
            && let Ok(value) = i64::try_from(float.truncate())
        {
            return Number(Repr::Small { value, precision: float.precision });
        }
        Number(Repr::Big(Arc::new(float)))
    }
}

/// False where a product or quotient would be negative zero.
fn keeps_sign(left: i64, right: i64) -> bool {
    left.min(right) >= 0 || (left != 0 && right != 0)
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number(Repr::Small { value, precision: INTEGER_PRECISION })
    }
}

impl From<i32> for Number {
    fn from(value: i32) -> Number {
        Number::from(i64::from(value))
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Number {
        Number::from(i64::try_from(value).unwrap_or(i64::MAX))
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        match (self.to_i64(), other.to_i64()) {
            (Some(left), Some(right)) => left.cmp(&right),
            _ => self.float().compare(&other.float()),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

/// Coarse enough to agree with [`Number::equals`] too.
impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_i64().unwrap_or_else(|| self.to_f64().to_bits().cast_signed()).hash(state);
    }
}
