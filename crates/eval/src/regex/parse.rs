//! Reads Go's regular expression syntax, in which the same text can mean something other than it
//! does to the `regex` crate: `\d` is ASCII, `a{1, 2}` is literal, `[a&&b]` is three characters.

use regex_syntax::hir::{Capture, Class, ClassUnicode, Dot, Hir, Look, Repetition};
use smol_str::SmolStr;

use super::classes;

/// Go's limit on a repeat count, and on the product of nested ones.
const MAX_REPEAT: u32 = 1000;
const MAX_NESTING: u32 = 200;
const MAX_LENGTH: usize = 1 << 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PatternError {
    /// Go refuses the pattern too.
    Invalid(&'static str),
    /// The pattern, or the search, is past a limit of ours.
    TooLarge,
}

#[derive(Debug)]
pub struct Pattern {
    pub hir: Hir,
    /// The name, if any, of each capture group from the first. Go lets names repeat.
    pub groups: Vec<Option<SmolStr>>,
}

type Result<T> = std::result::Result<T, PatternError>;

use PatternError::{Invalid, TooLarge};

/// What `pattern` means to Terraform.
pub fn parse_pattern(pattern: &str) -> Result<Pattern> {
    if pattern.len() > MAX_LENGTH {
        return Err(TooLarge);
    }
    let mut parser = PatternParser { rest: pattern, flags: Flags::default(), groups: Vec::new() };
    let hir = parser.alternatives(0)?.hir;
    if !parser.rest.is_empty() {
        return Err(Invalid("a `)` has no matching `(`"));
    }
    Ok(Pattern { hir, groups: parser.groups })
}

struct PatternParser<'a> {
    rest: &'a str,
    flags: Flags,
    groups: Vec<Option<SmolStr>>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

struct Term {
    hir: Hir,
    /// The largest product of nested repeat counts.
    repeats: u32,
    height: u32,
}

impl From<Hir> for Term {
    fn from(hir: Hir) -> Term {
        Term { hir, repeats: 1, height: 0 }
    }
}

fn combine(terms: Vec<Term>, join: fn(Vec<Hir>) -> Hir) -> Term {
    Term {
        repeats: terms.iter().map(|term| term.repeats).max().unwrap_or(1),
        height: terms.iter().map(|term| term.height).max().unwrap_or(0),
        hir: join(terms.into_iter().map(|term| term.hir).collect()),
    }
}

impl PatternParser<'_> {
    fn alternatives(&mut self, depth: u32) -> Result<Term> {
        if depth > MAX_NESTING {
            return Err(TooLarge);
        }
        let mut alternatives = vec![self.sequence(depth)?];
        while self.eat("|") {
            alternatives.push(self.sequence(depth)?);
        }
        Ok(combine(alternatives, Hir::alternation))
    }

    fn sequence(&mut self, depth: u32) -> Result<Term> {
        let mut terms = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if let Some(counts) = self.repeat_counts()? {
                let term = terms
                    .pop()
                    .ok_or(Invalid("a `*`, `+`, `?` or `{n}` has nothing before it to repeat"))?;
                terms.push(self.repeat(term, counts)?);
            } else if self.eat("(") {
                terms.extend(self.group(depth)?);
            } else if self.eat(r"\Q") {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                self.rest = rest;
                terms.extend(quoted.chars().map(|it| Term::from(self.literal(it.into()))));
            } else {
                terms.push(self.atom()?.into());
            }
        }
        Ok(combine(terms, Hir::concat))
    }

    /// Reads `*`, `+`, `?` or `{n,m}`. Braces in any other form are ordinary characters.
    fn repeat_counts(&mut self) -> Result<Option<(u32, Option<u32>)>> {
        for (sign, counts) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(sign) {
                return Ok(Some(counts));
            }
        }
        let Some((min, max, rest)) = braced_counts(self.rest) else { return Ok(None) };
        self.rest = rest;
        if min.max(max.unwrap_or(0)) > MAX_REPEAT || max.is_some_and(|max| max < min) {
            return Err(Invalid("in `{n,m}`, n cannot be above m, and neither can be above 1000"));
        }
        Ok(Some((min, max)))
    }

    fn repeat(&mut self, term: Term, (min, max): (u32, Option<u32>)) -> Result<Term> {
        let greedy = self.eat("?") == self.flags.lazy;
        if self.repeat_counts()?.is_some() {
            return Err(Invalid("a `*`, `+`, `?` or `{n}` directly follows another"));
        }
        let repeats = if max == Some(0) { 1 } else { term.repeats * max.unwrap_or(min).max(1) };
        if repeats > MAX_REPEAT {
            return Err(Invalid("nested repeat counts multiply to more than 1000"));
        }
        if term.height > MAX_NESTING {
            return Err(TooLarge);
        }
        let hir = Hir::repetition(Repetition { min, max, greedy, sub: Box::new(term.hir) });
        Ok(Term { hir, repeats, height: term.height + 1 })
    }

    /// What follows a `(`. `None` for `(?i)`, which only sets flags.
    fn group(&mut self, depth: u32) -> Result<Option<Term>> {
        let outer_flags = self.flags;
        let mut index = None;
        if self.rest.starts_with("?<=") || self.rest.starts_with("?<!") {
            return Err(Invalid("Terraform's patterns have no look-behind"));
        } else if self.eat("?P<") || self.eat("?<") {
            let is_name =
                |name: &str| name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_');
            let (name, rest) = (self.rest.split_once('>'))
                .filter(|(name, _)| !name.is_empty() && is_name(name))
                .ok_or(Invalid("a group's name takes letters, digits and `_`"))?;
            self.rest = rest;
            self.groups.push(Some(name.into()));
            index = Some(self.groups.len() as u32);
        } else if self.eat("?") {
            self.read_flags()?;
            if self.next()? == ')' {
                return Ok(None);
            }
        } else {
            self.groups.push(None);
            index = Some(self.groups.len() as u32);
        }
        let mut term = self.alternatives(depth + 1)?;
        if !self.eat(")") {
            return Err(Invalid("a `(` is never closed"));
        }
        self.flags = outer_flags;
        if let Some(index) = index {
            term.hir = Hir::capture(Capture { index, name: None, sub: Box::new(term.hir) });
        }
        Ok(Some(term))
    }

    fn read_flags(&mut self) -> Result<()> {
        let mut on = true;
        while !self.rest.starts_with([':', ')']) {
            match self.next()? {
                'i' => self.flags.ignore_case = on,
                'm' => self.flags.multi_line = on,
                's' => self.flags.dot_matches_newline = on,
                'U' => self.flags.lazy = on,
                '-' if on && !self.rest.starts_with([':', ')']) => on = false,
                '=' | '!' => return Err(Invalid("Terraform's patterns have no look-ahead")),
                _ => return Err(Invalid("only the flags i, m, s and U can follow `(?`")),
            }
        }
        Ok(())
    }

    fn atom(&mut self) -> Result<Hir> {
        let Flags { multi_line, dot_matches_newline, .. } = self.flags;
        let anchors = [
            ("^", if multi_line { Look::StartLF } else { Look::Start }),
            ("$", if multi_line { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        if let Some((_, look)) = anchors.into_iter().find(|(sign, _)| self.eat(sign)) {
            return Ok(Hir::look(look));
        }
        if self.eat(".") {
            return Ok(Hir::dot(if dot_matches_newline {
                Dot::AnyChar
            } else {
                Dot::AnyCharExceptLF
            }));
        }
        let class =
            if self.eat("[") { Some(self.bracketed_class()?) } else { self.escaped_class()? };
        if let Some(class) = class {
            return Ok(Hir::class(Class::Unicode(class)));
        }
        let code_point = self.code_point()?;
        Ok(self.literal(code_point))
    }

    fn literal(&self, code_point: u32) -> Hir {
        Hir::class(Class::Unicode(self.folded(classes::range(code_point, code_point), false)))
    }

    fn bracketed_class(&mut self) -> Result<ClassUnicode> {
        let negated = self.eat("^");
        let mut class = self.class_member()?;
        while !self.eat("]") {
            class.union(&self.class_member()?);
        }
        if negated {
            class.negate();
        }
        Ok(class)
    }

    fn class_member(&mut self) -> Result<ClassUnicode> {
        if self.rest.is_empty() {
            return Err(Invalid("a `[` is never closed"));
        }
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|it| it.split_once(":]"))
        {
            self.rest = rest;
            let class = classes::posix(name.strip_prefix('^').unwrap_or(name))
                .ok_or(Invalid("no `[:class:]` has that name"))?;
            return Ok(self.folded(class, name.starts_with('^')));
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(class);
        }
        let first = self.code_point()?;
        let is_range = !self.rest.starts_with("-]") && self.eat("-");
        let last = if is_range { self.code_point()? } else { first };
        if last < first {
            return Err(Invalid("a range in `[...]` runs backwards"));
        }
        Ok(self.folded(classes::range(first, last), false))
    }

    /// Reads `\d`, `\pL` and their kin.
    fn escaped_class(&mut self) -> Result<Option<ClassUnicode>> {
        let [b'\\', letter, ..] = *self.rest.as_bytes() else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        if let Some(class) = classes::perl(letter.to_ascii_lowercase()) {
            self.rest = &self.rest[2..];
            return Ok(Some(self.folded(class, negated)));
        }
        if !self.eat(r"\p") && !self.eat(r"\P") {
            return Ok(None);
        }
        let name = match self.braced() {
            Some(name) => name.to_owned(),
            None => self.next()?.to_string(),
        };
        let class = classes::unicode(name.strip_prefix('^').unwrap_or(&name))
            .ok_or(Invalid(r"no `\p` class has that name"))?;
        Ok(Some(self.folded(class, negated != name.starts_with('^'))))
    }

    fn folded(&self, mut class: ClassUnicode, negated: bool) -> ClassUnicode {
        if self.flags.ignore_case {
            class.case_fold_simple();
        }
        if negated {
            class.negate();
        }
        class
    }

    /// One character, written plainly or as an escape. It may be a surrogate, which matches nothing.
    fn code_point(&mut self) -> Result<u32> {
        if !self.eat("\\") {
            return Ok(self.next()?.into());
        }
        let octal_length =
            self.rest.bytes().take(3).take_while(|it| matches!(it, b'0'..=b'7')).count();
        if octal_length > 1 || self.rest.starts_with('0') {
            return self.digits(octal_length, 8);
        }
        Ok(match self.next()? {
            'x' => match self.braced() {
                Some(digits) => code_point_from(digits, 16)?,
                None => self.digits(2, 16)?,
            },
            'a' => 0x07,
            'f' => 0x0c,
            'n' => 0x0a,
            'r' => 0x0d,
            't' => 0x09,
            'v' => 0x0b,
            '1'..='9' => return Err(Invalid("Terraform's patterns have no back-references")),
            sign if sign.is_ascii() && !sign.is_ascii_alphabetic() => sign.into(),
            _ => return Err(BAD_ESCAPE),
        })
    }

    fn digits(&mut self, length: usize, radix: u32) -> Result<u32> {
        let (digits, rest) = self.rest.split_at_checked(length).ok_or(BAD_ESCAPE)?;
        self.rest = rest;
        code_point_from(digits, radix)
    }

    fn braced(&mut self) -> Option<&str> {
        let (inside, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        self.rest = rest;
        Some(inside)
    }

    fn next(&mut self) -> Result<char> {
        let next = self.rest.chars().next().ok_or(Invalid("the pattern ends too soon"))?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }
}

const BAD_ESCAPE: PatternError = Invalid("a backslash is not followed by a known escape");

fn code_point_from(digits: &str, radix: u32) -> Result<u32> {
    let code_point = u32::from_str_radix(digits, radix).ok();
    code_point.filter(|&it| it <= char::MAX.into() && !digits.starts_with('+')).ok_or(BAD_ESCAPE)
}

fn braced_counts(text: &str) -> Option<(u32, Option<u32>, &str)> {
    let (min, rest) = leading_count(text.strip_prefix('{')?)?;
    if let Some(rest) = rest.strip_prefix(",}") {
        return Some((min, None, rest));
    }
    let (max, rest) = rest.strip_prefix(',').map_or(Some((min, rest)), leading_count)?;
    Some((min, Some(max), rest.strip_prefix('}')?))
}

fn leading_count(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let is_count = digits == "0" || !digits.is_empty() && !digits.starts_with('0');
    is_count.then(|| (digits.parse().unwrap_or(u32::MAX), rest))
}
