//! Small values, expressions and rules. The language has its own comparison, so these only carry
//! values from one place to another.

use itertools::Itertools;
use serde_json::{Value, json};

use super::generator::{Generator, block};

const WORDS: [&str; 6] = ["a", "b", "c", "dd", "e f", "é"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    String,
    Bool,
    List,
    Set,
    Map,
    Object,
}

impl Kind {
    pub(super) fn constraint(self) -> &'static str {
        match self {
            Kind::Number => "number",
            Kind::String => "string",
            Kind::Bool => "bool",
            Kind::List => "list(string)",
            Kind::Set => "set(string)",
            Kind::Map => "map(number)",
            Kind::Object => {
                "object({ size = number, name = optional(string, \"b\"), \
                 disk = optional(object({ gb = optional(number, 2) }), {}) })"
            }
        }
    }
}

/// A reference that an expression may use.
#[derive(Clone)]
pub(super) struct Term {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) is_sensitive: bool,
}

impl Term {
    pub(super) fn new(text: impl Into<String>, kind: Kind) -> Term {
        Term { text: text.into(), kind, is_sensitive: false }
    }
}

pub(super) fn reads_sensitive(expression: &str, scope: &[Term]) -> bool {
    expression.contains("sensitive(")
        || scope.iter().any(|term| term.is_sensitive && expression.contains(&term.text))
}

pub(super) fn without_sensitive(scope: &[Term]) -> Vec<Term> {
    scope.iter().filter(|term| !term.is_sensitive).cloned().collect()
}

pub(super) fn rule(kind: &str, condition: &str, message: &str) -> String {
    block(kind, &[format!("condition = {condition}"), format!("error_message = \"{message}\"")])
}

/// An assertion that fails and shows the value, so that any wrong value is a difference.
pub(super) fn assertion_that_shows(Term { text, .. }: &Term) -> String {
    let json = format!("jsonencode({text})");
    rule("assert", &format!("{json} == \"\""), &format!("Rule shows ${{{json}}}."))
}

impl Generator {
    pub(super) fn kind(&mut self) -> Kind {
        use Kind::*;
        self.pick(&[Number, Number, Number, String, String, Bool, List, Set, Map, Object])
    }

    /// JSON is also native syntax, so one value serves every kind of file.
    pub(super) fn literal(&mut self, kind: Kind) -> Value {
        let length = self.rng.usize(..4);
        let words = self.rng.choose_multiple(WORDS, length);
        match kind {
            Kind::Number => json!(self.rng.u32(..6)),
            Kind::String => json!(self.pick(&WORDS)),
            Kind::Bool => json!(self.rng.bool()),
            Kind::List | Kind::Set => json!(words),
            Kind::Map => words.into_iter().map(|key| (key, self.literal(Kind::Number))).collect(),
            Kind::Object => {
                let size = self.literal(Kind::Number);
                self.pick(&[
                    json!({ "size": size }),
                    json!({ "size": size, "name": "c" }),
                    json!({ "size": size, "name": null, "disk": { "gb": 4 } }),
                ])
            }
        }
    }

    /// A value for a variable: now and then null, of another type, or in need of conversion.
    pub(super) fn input(&mut self, kind: Kind) -> Value {
        if self.risk(3) {
            return Value::Null;
        }
        if self.risk(2) {
            let other = self.kind();
            return self.literal(other);
        }
        let value = self.literal(kind);
        if matches!(kind, Kind::Number | Kind::Bool) && self.chance(10) {
            return json!(value.to_string());
        }
        value
    }

    pub(super) fn expression(&mut self, kind: Kind, scope: &[Term]) -> String {
        if self.chance(25) {
            return self.derived(kind, scope);
        }
        self.operand(kind, scope)
    }

    fn operand(&mut self, kind: Kind, scope: &[Term]) -> String {
        let terms = scope.iter().filter(|term| term.kind == kind).collect_vec();
        if !terms.is_empty() && self.chance(85) {
            return self.pick(&terms).text.clone();
        }
        let literal = self.literal(kind);
        match kind {
            Kind::Set => format!("toset({literal})"),
            Kind::Object => {
                format!("{{ size = {}, name = \"a\", disk = {{ gb = 1 }} }}", literal["size"])
            }
            _ => literal.to_string(),
        }
    }

    fn derived(&mut self, kind: Kind, scope: &[Term]) -> String {
        use Kind::*;
        let forms: &[(&str, Kind)] = match kind {
            Number => &[
                ("(@ + 1)", Number),
                ("length(@)", List),
                ("length(@)", Set),
                ("lookup(@, \"a\", 0)", Map),
                ("@.size", Object),
                ("try(@.disk.gb, 0)", Object),
                ("(@ ? 1 : 2)", Bool),
            ],
            String => &[
                ("\"x-${@}\"", String),
                ("upper(@)", String),
                ("tostring(@)", Number),
                ("join(\"-\", @)", List),
                ("try(@.name, \"none\")", Object),
            ],
            Bool => &[("(@ > 2)", Number), ("!@", Bool), ("contains(@, \"a\")", Set)],
            List => &[("keys(@)", Map), ("sort(@)", Set), ("[@]", String)],
            Set => &[("toset(@)", List), ("toset(keys(@))", Map), ("toset(@[*])", Set)],
            Map => &[("{ for it in toset(@) : it => length(it) }", List), ("{ a = @ }", Number)],
            Object => &[("merge(@, { size = 3 })", Object)],
        };
        let (form, operand) = self.pick(forms);
        form.replace('@', &self.operand(operand, scope))
    }

    pub(super) fn condition(&mut self, subject: &Term) -> String {
        let (lenient, strict): (&[&str], &[&str]) = match subject.kind {
            Kind::Number => {
                (&["@ >= 0", "@ != 7", "@ == null || @ < 9"], &["@ < 4", "@ != 2", "@ > 0"])
            }
            Kind::String => (
                &["@ != \"z\"", "length(@) < 50", "can(regex(\"^[^!]*$\", @))"],
                &["@ != \"a\"", "length(@) == 1", "tonumber(@) > 0"],
            ),
            Kind::Bool => (&["@ || !@", "@ != null"], &["@", "!@"]),
            Kind::List | Kind::Set => (
                &["length(@) < 4", "alltrue([for it in @ : it != \"z\"])"],
                &["length(@) > 0", "!contains(@, \"a\")", "tolist(@)[0] != \"b\""],
            ),
            Kind::Map => (
                &["length(@) < 4", "alltrue([for it in values(@) : it >= 0])"],
                &["lookup(@, \"a\", 0) < 2", "length(@) < 3", "@[\"a\"] > 0"],
            ),
            Kind::Object => {
                (&["@.size >= 0", "try(@.disk.gb, 1) > 0"], &["@.size < 4", "@.name != \"b\""])
            }
        };
        let forms = if self.risk(15) || self.chance(4) { strict } else { lenient };
        self.pick(forms).replace('@', &subject.text)
    }

    /// A rule about `subject`, which may read `others` too.
    pub(super) fn rule(&mut self, kind: &str, subject: &Term, others: &[Term]) -> String {
        let mut condition = self.condition(subject);
        if !others.is_empty() && self.chance(25) {
            let other = self.pick(others);
            let operator = self.pick(&["&&", "&&", "||"]);
            condition = format!("({condition}) {operator} ({})", self.condition(&other));
        }
        let shows_value = if subject.is_sensitive { self.risk(10) } else { self.chance(50) };
        if shows_value {
            return rule(kind, &condition, &format!("Rule got ${{jsonencode({})}}.", subject.text));
        }
        rule(kind, &condition, "Rule failed.")
    }

    /// Up to `most` rules, about anything in the scope.
    pub(super) fn rules(&mut self, kind: &str, most: u32, scope: &[Term]) -> Vec<String> {
        let mut rules = Vec::new();
        for _ in 0..self.rng.u32(..=most) {
            // The latest terms depend on the most, so they are chosen more often.
            let index = self.rng.usize(..scope.len()).max(self.rng.usize(..scope.len()));
            rules.push(self.rule(kind, &scope[index], scope));
        }
        rules
    }
}
