//! Binary floating point of any precision: compute exactly, then round once, ties to even.

use std::cmp::Ordering;

use dashu_int::ops::{BitTest, DivRem, UnsignedAbs};
use dashu_int::{IBig, UBig};

use super::{DOUBLE_PRECISION, NumberError};

/// `mantissa × 2^exponent`. The mantissa is odd, or else it and the exponent are both zero.
#[derive(Clone)]
pub(super) struct Float {
    pub(super) negative: bool,
    pub(super) infinite: bool,
    pub(super) mantissa: UBig,
    pub(super) exponent: i64,
    pub(super) precision: u32,
}

impl Float {
    pub(super) fn new(
        negative: bool,
        mut mantissa: UBig,
        mut exponent: i64,
        precision: u32,
    ) -> Float {
        if let Some(excess @ 1..) = mantissa.bit_len().checked_sub(precision as usize) {
            let is_tie = mantissa.trailing_zeros() == Some(excess - 1);
            let rounds_up = mantissa.bit(excess - 1) && (!is_tie || mantissa.bit(excess));
            mantissa = (mantissa >> excess) + u8::from(rounds_up);
            exponent += excess as i64;
        }
        let (mantissa, exponent) = match mantissa.trailing_zeros() {
            Some(zeros) => (mantissa >> zeros, exponent + zeros as i64),
            None => (mantissa, 0),
        };
        Float { negative, infinite: false, mantissa, exponent, precision }
    }

    pub(super) fn infinity(negative: bool) -> Float {
        Float { infinite: true, ..Float::new(negative, UBig::ZERO, 0, 0) }
    }

    /// Exact: the precision grows if the integer needs it to.
    pub(super) fn from_integer(integer: IBig, least_precision: u32) -> Float {
        let (negative, mantissa) = (integer < IBig::ZERO, integer.unsigned_abs());
        let bits = u32::try_from(mantissa.bit_len()).unwrap_or(u32::MAX);
        Float::new(negative, mantissa, 0, bits.max(least_precision))
    }

    pub(super) fn from_f64(value: f64) -> Option<Float> {
        let negative = value.is_sign_negative();
        let fraction = value.to_bits() & ((1 << 52) - 1);
        let (mantissa, exponent) = match (value.to_bits() >> 52 & 0x7ff).cast_signed() {
            0x7ff if value.is_nan() => return None,
            0x7ff => return Some(Float::infinity(negative)),
            0 => (fraction, -1074),
            biased => (fraction | 1 << 52, biased - 1075),
        };
        Some(Float::new(negative, mantissa.into(), exponent, DOUBLE_PRECISION))
    }

    pub(super) fn to_f64(&self) -> f64 {
        let magnitude = if self.infinite {
            f64::INFINITY
        } else {
            let rounded = self.clone().rounded(DOUBLE_PRECISION);
            // In two steps, since the whole power of two may be out of range when the result is not.
            let exponent = rounded.exponent.clamp(-2000, 2000) as i32;
            let scale = |exponent| 2f64.powi(exponent);
            rounded.mantissa.to_f64().value() * scale(exponent / 2) * scale(exponent - exponent / 2)
        };
        if self.negative { -magnitude } else { magnitude }
    }

    pub(super) fn rounded(self, precision: u32) -> Float {
        Float::new(self.negative, self.mantissa, self.exponent, precision)
    }

    pub(super) fn is_zero(&self) -> bool {
        !self.infinite && self.mantissa.is_zero()
    }

    pub(super) fn significant_bits(&self) -> u32 {
        self.mantissa.bit_len() as u32
    }

    /// The position of the highest bit.
    pub(super) fn magnitude(&self) -> i64 {
        self.exponent + self.mantissa.bit_len() as i64
    }

    pub(super) fn truncate(&self) -> IBig {
        self.scaled_to(0)
    }

    /// The value in units of `2^exponent`, rounded towards zero.
    fn scaled_to(&self, exponent: i64) -> IBig {
        let shift = self.exponent.abs_diff(exponent) as usize;
        let scaled = IBig::from(if self.exponent >= exponent {
            &self.mantissa << shift
        } else {
            &self.mantissa >> shift
        });
        if self.negative { -scaled } else { scaled }
    }

    pub(super) fn compare(&self, other: &Float) -> Ordering {
        let end = |it: &Float| i8::from(it.infinite) * if it.negative { -1 } else { 1 };
        let exponent = self.exponent.min(other.exponent);
        end(self).cmp(&end(other)).then(self.scaled_to(exponent).cmp(&other.scaled_to(exponent)))
    }

    pub(super) fn add(&self, other: &Float, precision: u32) -> Result<Float, NumberError> {
        match (self.infinite, other.infinite) {
            (true, true) if self.negative != other.negative => return Err(NumberError::Undefined),
            (true, _) => return Ok(self.clone()),
            (_, true) => return Ok(other.clone()),
            _ => {}
        }
        let exponent = self.exponent.min(other.exponent);
        let sum = self.scaled_to(exponent) + other.scaled_to(exponent);
        let negative = sum < IBig::ZERO || (self.negative && other.negative);
        Ok(Float::new(negative, sum.unsigned_abs(), exponent, precision))
    }

    pub(super) fn multiply(&self, other: &Float, precision: u32) -> Result<Float, NumberError> {
        let negative = self.negative != other.negative;
        if self.infinite || other.infinite {
            let is_defined = !self.is_zero() && !other.is_zero();
            return is_defined.then(|| Float::infinity(negative)).ok_or(NumberError::Undefined);
        }
        let product = &self.mantissa * &other.mantissa;
        Ok(Float::new(negative, product, self.exponent + other.exponent, precision))
    }

    pub(super) fn divide(&self, other: &Float, precision: u32) -> Result<Float, NumberError> {
        let negative = self.negative != other.negative;
        if (self.is_zero() && other.is_zero()) || (self.infinite && other.infinite) {
            return Err(NumberError::Undefined);
        }
        if self.infinite || other.is_zero() {
            return Ok(Float::infinity(negative));
        }
        if other.infinite {
            return Ok(Float::new(negative, UBig::ZERO, 0, precision));
        }
        // Two spare bits, and below them one that says whether anything was left over.
        let shift = precision as usize + 2 + other.mantissa.bit_len();
        let (quotient, rest) = (&self.mantissa << shift).div_rem(&other.mantissa);
        let mantissa = (quotient << 1) + u8::from(!rest.is_zero());
        let exponent = self.exponent - other.exponent - shift as i64 - 1;
        Ok(Float::new(negative, mantissa, exponent, precision))
    }
}
