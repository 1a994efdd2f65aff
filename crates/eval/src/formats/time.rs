//! Timestamps and durations, read as Go reads them. Date crates accept other forms, and stop at
//! the year 9999, which `timeadd` passes.

use std::fmt;

const NANOSECONDS: i128 = 1_000_000_000;
const SECONDS_IN_DAY: i64 = 86_400;

/// A reading of a clock that is `offset` seconds ahead of UTC.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Timestamp {
    pub(crate) year: i64,
    pub(crate) month: i64,
    pub(crate) day: i64,
    pub(crate) hour: i64,
    pub(crate) minute: i64,
    pub(crate) second: i64,
    nanosecond: i64,
    offset: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    Rfc3339,
    /// Also a one-digit hour, a comma before the fraction, and offsets up to `24:60`.
    Lenient,
    /// Also one-digit fields throughout, a `t`, and a date or a UTC time without a zone.
    Yaml,
}

impl Timestamp {
    pub(crate) const UNIX_EPOCH: Timestamp = Timestamp {
        year: 1970,
        month: 1,
        day: 1,
        hour: 0,
        minute: 0,
        second: 0,
        nanosecond: 0,
        offset: 0,
    };

    pub(crate) fn parse(text: &str, strictness: Strictness) -> Option<Timestamp> {
        let (is_strict, is_yaml) =
            (strictness == Strictness::Rfc3339, strictness == Strictness::Yaml);
        let shortest = if is_yaml { 1 } else { 2 };
        let mut scanner = TimeScanner(text);
        let mut time = Timestamp { year: scanner.number(4, 4)?, ..Timestamp::UNIX_EPOCH };
        time.month = scanner.field("-", shortest, 2).filter(|it| (1..=12).contains(it))?;
        let days = 1..=days_in_month(time.year, time.month);
        time.day = scanner.field("-", shortest, 2).filter(|it| days.contains(it))?;
        if is_yaml && scanner.0.is_empty() {
            return Some(time);
        }
        let has_zone = scanner.eat("T") || is_yaml && scanner.eat("t");
        if !has_zone && (!is_yaml || scanner.run(|it| it == ' ').is_empty()) {
            return None;
        }
        time.hour = scanner.number(if is_strict { 2 } else { 1 }, 2).filter(|&it| it < 24)?;
        time.minute = scanner.field(":", shortest, 2).filter(|&it| it < 60)?;
        time.second = scanner.field(":", shortest, 2).filter(|&it| it < 60)?;
        if scanner.eat(".") || !is_strict && scanner.eat(",") {
            let digits = scanner.digits();
            if digits.is_empty() {
                return None;
            }
            time.nanosecond = format!("{digits:0<9.9}").parse().ok()?;
        }
        if has_zone && !scanner.eat("Z") {
            let (sign, direction) = if scanner.0.starts_with('-') { ("-", -1) } else { ("+", 1) };
            let slack = i64::from(!is_strict);
            let hours = scanner.field(sign, 2, 2).filter(|&it| it < 24 + slack)?;
            let minutes = scanner.field(":", 2, 2).filter(|&it| it < 60 + slack)?;
            time.offset = direction * (hours * 60 + minutes) * 60;
        }
        scanner.0.is_empty().then_some(time)
    }

    pub(crate) fn unix_nanoseconds(&self) -> i128 {
        let seconds_today = (self.hour * 60 + self.minute) * 60 + self.second;
        let seconds = self.unix_days() * SECONDS_IN_DAY + seconds_today - self.offset;
        i128::from(seconds) * NANOSECONDS + i128::from(self.nanosecond)
    }

    /// The same clock's reading after so many nanoseconds.
    pub(crate) fn after(&self, nanoseconds: i64) -> Timestamp {
        let instant = self.unix_nanoseconds() + i128::from(nanoseconds);
        let seconds = instant.div_euclid(NANOSECONDS) as i64 + self.offset;
        let mut days = seconds.div_euclid(SECONDS_IN_DAY);
        let mut year = 1970 + days / 365;
        while days < first_day_of(year) || days >= first_day_of(year + 1) {
            year += if days < first_day_of(year) { -1 } else { 1 };
        }
        days -= first_day_of(year);
        let mut month = 1;
        while days >= days_in_month(year, month) {
            days -= days_in_month(year, month);
            month += 1;
        }
        let seconds = seconds.rem_euclid(SECONDS_IN_DAY);
        Timestamp {
            year,
            month,
            day: days + 1,
            hour: seconds / 3600,
            minute: seconds / 60 % 60,
            second: seconds % 60,
            nanosecond: instant.rem_euclid(NANOSECONDS) as i64,
            offset: self.offset,
        }
    }

    /// Sunday is 0.
    pub(crate) fn weekday(&self) -> usize {
        (self.unix_days() + 4).rem_euclid(7) as usize
    }

    /// The offset as `+05:30`, with any separator, or as `utc` where that is given and fits.
    pub(crate) fn zone(&self, separator: &str, utc: Option<&str>) -> String {
        if let (0, Some(utc)) = (self.offset, utc) {
            return utc.to_owned();
        }
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs() / 60);
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }

    fn unix_days(&self) -> i64 {
        let earlier_months = (1..self.month).map(|month| days_in_month(self.year, month));
        first_day_of(self.year) + earlier_months.sum::<i64>() + self.day - 1
    }
}

/// RFC 3339, in whole seconds.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Timestamp { year, month, day, hour, minute, second, .. } = *self;
        write!(f, "{}{:04}-{month:02}-{day:02}", if year < 0 { "-" } else { "" }, year.abs())?;
        write!(f, "T{hour:02}:{minute:02}:{second:02}{}", self.zone(":", Some("Z")))
    }
}

/// In days since the start of 1970.
fn first_day_of(year: i64) -> i64 {
    (year - 1970) * 365 + leap_days_before(year) - leap_days_before(1970)
}

fn leap_days_before(year: i64) -> i64 {
    (year - 1).div_euclid(4) - (year - 1).div_euclid(100) + (year - 1).div_euclid(400)
}

fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + leap_days_before(year + 1) - leap_days_before(year),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Nanoseconds in a duration such as `-1h30.5m`.
pub(crate) fn parse_duration(text: &str) -> Option<i64> {
    let mut scanner = TimeScanner(text.strip_prefix(['+', '-']).unwrap_or(text));
    if scanner.0 == "0" {
        return Some(0);
    }
    let mut total = scanner.span()?;
    while !scanner.0.is_empty() {
        total = total.checked_add(scanner.span()?)?;
    }
    i64::try_from(if text.starts_with('-') { -total } else { total }).ok()
}

struct TimeScanner<'a>(&'a str);

impl<'a> TimeScanner<'a> {
    fn field(&mut self, before: &str, shortest: usize, longest: usize) -> Option<i64> {
        self.0 = self.0.strip_prefix(before)?;
        self.number(shortest, longest)
    }

    fn number(&mut self, shortest: usize, longest: usize) -> Option<i64> {
        let digits = self.digits();
        if !(shortest..=longest).contains(&digits.len()) {
            return None;
        }
        digits.parse().ok()
    }

    /// One number and its unit, in nanoseconds.
    fn span(&mut self) -> Option<i128> {
        let whole = self.digits();
        let fraction = if self.eat(".") { self.digits() } else { "" };
        let unit = match self.run(|it| it != '.' && !it.is_ascii_digit()) {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => NANOSECONDS,
            "m" => 60 * NANOSECONDS,
            "h" => 3600 * NANOSECONDS,
            _ => return None,
        };
        let whole: u64 = if whole.is_empty() { 0 } else { whole.parse().ok()? };
        // Go scales, in floating point, as many digits of the fraction as fit 63 bits.
        let prefixes = (1..=fraction.len().min(64)).rev().map(|length| &fraction[..length]);
        let fitting = prefixes.filter_map(|it| Some((it.parse::<i64>().ok()?, it.len()))).next();
        let fraction = fitting.map_or(0.0, |(digits, length)| {
            digits as f64 * (unit as f64 / 10f64.powi(length as i32))
        });
        Some(i128::from(whole) * unit + fraction as i128)
    }

    fn digits(&mut self) -> &'a str {
        self.run(|it| it.is_ascii_digit())
    }

    fn run(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let (run, rest) = self.0.split_at(self.0.find(|it| !belongs(it)).unwrap_or(self.0.len()));
        self.0 = rest;
        run
    }

    fn eat(&mut self, text: &str) -> bool {
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }
}
