//! `pow` and `log` with the rounding errors that Terraform has on x86-64.
//!
//! They show in results: `log(1000, 10)` is just below 3, and `floor` makes that 2.

use std::f64::consts::LOG2_E;

pub(super) fn logarithm(number: f64, base: f64) -> f64 {
    libm::log(number) / libm::log(base)
}

/// The fraction of the exponent goes through `exp`, and its whole part through repeated squaring.
pub(super) fn power(base: f64, exponent: f64) -> f64 {
    let is_special = base == 0.0
        || !base.is_finite()
        || exponent.abs() >= 2f64.powi(63)
        || (base < 0.0 && exponent.fract() != 0.0);
    if is_special {
        return libm::pow(base, exponent);
    }
    if exponent.abs() == 0.5 {
        return if exponent < 0.0 { 1.0 / base.sqrt() } else { base.sqrt() };
    }
    let (mut whole, mut fraction) = (exponent.abs() as u64, exponent.abs().fract());
    if fraction > 0.5 {
        (whole, fraction) = (whole + 1, fraction - 1.0);
    }
    // Powers of two are kept apart, so that nothing overflows on the way.
    let mut result = if fraction == 0.0 { 1.0 } else { exp(fraction * libm::log(base)) };
    let mut result_scale = 0;
    let (mut square, mut square_scale) = libm::frexp(base);
    while whole != 0 {
        if square_scale.abs() > 1 << 12 {
            result_scale += square_scale;
            break;
        }
        if whole % 2 == 1 {
            (result, result_scale) = (result * square, result_scale + square_scale);
        }
        let (squared, carry) = libm::frexp(square * square);
        (square, square_scale, whole) = (squared, 2 * square_scale + carry, whole / 2);
    }
    if exponent < 0.0 {
        libm::ldexp(1.0 / result, -result_scale)
    } else {
        libm::ldexp(result, result_scale)
    }
}

/// Shibata's method: a Taylor series of a sixteenth of the reduced argument, then four doublings.
fn exp(x: f64) -> f64 {
    const LN_2_HIGH: f64 = 0.693_147_180_559_663;
    const LN_2_LOW: f64 = 2.823_529_056_303_157_7e-13;
    const FACTORIALS: [f64; 8] = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let scale = (x * LOG2_E).round_ties_even();
    let reduced = scale.mul_add(-LN_2_LOW, scale.mul_add(-LN_2_HIGH, x)) / 16.0;
    let series =
        FACTORIALS.iter().fold(0.0, |sum, factorial| reduced.mul_add(sum, 1.0 / factorial));
    let minus_one = (0..3).fold(reduced * series, |it, _| it * (it + 2.0));
    libm::ldexp(minus_one.mul_add(minus_one + 2.0, 1.0), scale as i32)
}
