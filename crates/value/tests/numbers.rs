//! Numbers against Rust's own, where those are exact.

use tfcond_value::{Notation, Number, NumberError};

fn random_double(random: &mut fastrand::Rng) -> f64 {
    let sign = if random.bool() { 1.0 } else { -1.0 };
    sign * (1.0 + random.f64()) * 2f64.powi(random.i32(-80..80))
}

fn double(value: f64) -> Number {
    Number::from_f64(value).unwrap()
}

#[test]
fn doubles_round_as_the_hardware_does() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let (a, b) = (random_double(&mut random), random_double(&mut random));
        assert_eq!(double(a).add(&double(b)).unwrap(), double(a + b), "{a} + {b}");
        assert_eq!(double(a).subtract(&double(b)).unwrap(), double(a - b), "{a} - {b}");
        assert_eq!(double(a).divide(&double(b)).unwrap(), double(a / b), "{a} / {b}");
        assert_eq!(double(a).multiply(&double(b)).unwrap().to_f64(), a * b, "{a} * {b}");
        assert_eq!(double(a).cmp(&double(b)), a.total_cmp(&b));
        assert_eq!((double(a).floor(), double(a).ceil()), (double(a.floor()), double(a.ceil())));
        assert_eq!(double(a).to_string().parse(), Ok(a));
        assert_eq!(double(a).format(Notation::Fixed, Some(30)), format!("{a:.30}"));
    }
}

#[test]
fn integers_are_exact_on_both_sides_of_64_bits() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2000 {
        let [a, b] = [(); 2].map(|()| i128::from(random.i64(..) >> random.u32(..64)) | 1);
        let [left, right] = [a, b].map(|it| Number::parse(&it.to_string()).unwrap());
        assert_eq!(left.add(&right).unwrap().to_string(), (a + b).to_string());
        assert_eq!(left.multiply(&right).unwrap().to_string(), (a * b).to_string());
        assert_eq!(left.remainder(&right).unwrap().to_string(), (a % b).to_string());
    }
}

#[test]
fn printed_fractions_read_back_the_same() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..200 {
        let text = format!("{}.{}1", random.u32(..), random.u64(..));
        let number = Number::parse(&text).unwrap();
        assert_eq!(number.to_string(), text);
        let third = number.divide(&Number::from(3)).unwrap();
        assert_eq!(Number::parse(&third.to_string()), Ok(third));
    }
}

#[test]
fn reading() {
    let accepted = [("1p4", "16"), (".5", "0.5"), ("+5.", "5"), ("-0", "-0"), ("-inf", "-Inf")];
    for (text, printed) in accepted {
        assert_eq!(Number::parse(text).unwrap().to_string(), printed);
    }
    for text in ["", ".", "0x10", " 1", "1_0", "1e", "--1", "1.2.3", "NaN", "infinity"] {
        assert_eq!(Number::parse(text), Err(NumberError::Syntax), "{text}");
    }
}

#[test]
fn notations() {
    for (text, notation, precision, printed) in [
        ("2.5", Notation::Fixed, Some(0), "2"),
        ("999.96", Notation::Fixed, Some(1), "1000.0"),
        ("0.00004", Notation::Fixed, Some(2), "0.00"),
        ("0", Notation::Exponent, Some(1), "0.0e+00"),
        ("-0.00125", Notation::Exponent, None, "-1.25e-03"),
        ("12345678901", Notation::Compact, Some(10), "1.23456789e+10"),
        ("0.0001", Notation::Compact, None, "0.0001"),
    ] {
        assert_eq!(Number::parse(text).unwrap().format(notation, precision), printed);
    }
}
