//! Reading and printing numbers as Go does.

use std::fmt;

use dashu_int::UBig;

use super::float::Float;
use super::{FULL_PRECISION, MAX_EXPONENT, Number, NumberError, Repr};

/// Go's `%f`, `%e` and `%g`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Fixed,
    Exponent,
    /// Whichever of the other two suits the number's size.
    Compact,
}

impl Number {
    /// Reads a literal, or a string being converted: `-1.5e3`, `.5`, `1p4` or `Inf`.
    pub fn parse(text: &str) -> Result<Number, NumberError> {
        let negative = text.starts_with('-');
        if let Ok(value) = text.parse::<i64>()
            && (value != 0 || !negative)
        {
            return Ok(Number(Repr::Small { value, precision: FULL_PRECISION }));
        }
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if matches!(unsigned, "Inf" | "inf") {
            return Ok(Number::exact(Float::infinity(negative)));
        }
        let (digits, exponent) =
            unsigned.split_once(['e', 'E', 'p', 'P']).unwrap_or((unsigned, "0"));
        let exponent: i64 = exponent.parse().map_err(|_| NumberError::Syntax)?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|it| it.is_ascii_digit()) {
            return Err(NumberError::Syntax);
        }
        if digits.bytes().all(|it| it == b'0') {
            return Ok(Number::exact(Float::new(negative, UBig::ZERO, 0, FULL_PRECISION)));
        }
        if exponent.unsigned_abs().max(digits.len() as u64) > MAX_EXPONENT as u64 {
            return Err(NumberError::Limit);
        }
        let twos = exponent - fraction.len() as i64;
        let fives = if unsigned.contains(['p', 'P']) { twos - exponent } else { twos };
        let mantissa = digits.parse().map_err(|_| NumberError::Syntax)?;
        let scaled = Float::new(negative, mantissa, twos, u32::MAX);
        let power = Float::new(false, power_of_five(fives), 0, u32::MAX);
        Number::checked(if fives < 0 {
            scaled.divide(&power, FULL_PRECISION)?
        } else {
            scaled.multiply(&power, FULL_PRECISION)?
        })
    }

    /// `precision` counts digits after the point, or all digits for [`Notation::Compact`]. With
    /// none, there are as few as tell this number from its neighbours.
    pub fn format(&self, notation: Notation, precision: Option<usize>) -> String {
        let float = self.float();
        if float.infinite {
            return if float.negative { "-Inf" } else { "+Inf" }.to_owned();
        }
        let mut decimal = Decimal::new(&float.mantissa, float.exponent);
        let precision = precision.map(|it| it as i64);
        match (precision, notation) {
            (None, _) => decimal.shorten(&float),
            (Some(precision), Notation::Fixed) => decimal.round(decimal.point + precision),
            (Some(precision), Notation::Exponent) => decimal.round(1 + precision),
            (Some(precision), Notation::Compact) => decimal.round(precision.max(1)),
        }
        let count = decimal.digits.len() as i64;
        let digits = match notation {
            Notation::Fixed => decimal.fixed(precision.unwrap_or(count - decimal.point)),
            Notation::Exponent => decimal.with_exponent(precision.unwrap_or(count - 1)),
            Notation::Compact => {
                let threshold = precision.map_or(6, |it| it.max(1));
                if (-4..threshold).contains(&(decimal.point - 1)) {
                    decimal.fixed(count - decimal.point)
                } else {
                    decimal.with_exponent(count - 1)
                }
            }
        };
        if float.negative { format!("-{digits}") } else { digits }
    }
}

/// The text that converting to a string gives: never with an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Repr::Small { value, precision } if precision >= i64::BITS => value.fmt(f),
            _ => f.write_str(&self.format(Notation::Fixed, None)),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn power_of_five(exponent: i64) -> UBig {
    UBig::from(5u8).pow(exponent.unsigned_abs() as usize)
}

/// `0.digits × 10^point`, in ASCII and without trailing zeros.
struct Decimal {
    digits: Vec<u8>,
    point: i64,
}

impl Decimal {
    /// Exactly `mantissa × 2^exponent`.
    fn new(mantissa: &UBig, exponent: i64) -> Decimal {
        let integer = match usize::try_from(exponent) {
            Ok(shift) => mantissa << shift,
            Err(_) => mantissa * power_of_five(exponent),
        };
        let digits = integer.to_string().into_bytes();
        let mut decimal = Decimal { point: digits.len() as i64 + exponent.min(0), digits };
        decimal.keep(usize::MAX);
        decimal
    }

    /// Cuts at the first digit where the result stays within half a unit of the last binary place.
    fn shorten(&mut self, float: &Float) {
        if float.is_zero() {
            return;
        }
        let spare_bits = (float.precision + 1).saturating_sub(float.significant_bits());
        let halves = &float.mantissa << spare_bits as usize;
        let exponent = float.exponent - i64::from(spare_bits);
        let below = Decimal::new(&(&halves - 1u8), exponent);
        let above = Decimal::new(&(&halves + 1u8), exponent);
        // Reading rounds ties to even, so an even mantissa owns the halfway points.
        let owns_ends = spare_bits > 1;
        for count in 1..=self.digits.len() {
            let [low, digit, high] = [&below, &*self, &above].map(|it| it.digit(count as i64 - 1));
            let can_fall = low != digit || (owns_ends && count == below.digits.len());
            let can_rise =
                high != digit && (owns_ends || digit + 1 < high || count < above.digits.len());
            match (can_fall, can_rise) {
                (true, true) => return self.round(count as i64),
                (true, false) => return self.keep(count),
                (false, true) => return self.round_up(count),
                (false, false) => {}
            }
        }
    }

    /// To `count` digits, ties to even.
    fn round(&mut self, count: i64) {
        let Ok(kept) = usize::try_from(count) else { return };
        let is_tie = self.digit(count) == b'5' && kept + 1 == self.digits.len();
        let rises = if is_tie { self.digit(count - 1) % 2 == 1 } else { self.digit(count) >= b'5' };
        if rises { self.round_up(kept) } else { self.keep(kept) }
    }

    fn round_up(&mut self, count: usize) {
        if count >= self.digits.len() {
            return;
        }
        match self.digits[..count].iter().rposition(|&digit| digit != b'9') {
            Some(last) => {
                self.digits[last] += 1;
                self.digits.truncate(last + 1);
            }
            None => *self = Decimal { digits: vec![b'1'], point: self.point + 1 },
        }
    }

    fn keep(&mut self, count: usize) {
        self.digits.truncate(count);
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
        if self.digits.is_empty() {
            self.point = 1;
        }
    }

    fn digit(&self, index: i64) -> u8 {
        usize::try_from(index).ok().and_then(|it| self.digits.get(it).copied()).unwrap_or(b'0')
    }

    fn fixed(&self, places: i64) -> String {
        self.with_point_at(self.point, places)
    }

    fn with_exponent(&self, places: i64) -> String {
        format!("{}e{:+03}", self.with_point_at(1, places), self.point - 1)
    }

    fn with_point_at(&self, point: i64, places: i64) -> String {
        let digits = |range: std::ops::Range<i64>| range.map(|index| char::from(self.digit(index)));
        let whole = digits((point - 1).min(0)..point);
        whole.chain((places > 0).then_some('.')).chain(digits(point..point + places)).collect()
    }
}
