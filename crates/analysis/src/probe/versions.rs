//! What a rule needs beyond the oldest release that `required_version` allows.

use itertools::Itertools;
use tfcond_eval::{Dialect, Error, Function, find_function};
use tfcond_model::{
    Clause, Code, Located, Module, RuleKind, Symbol, Target, Version, range_through,
};
use tfcond_syntax::{Attribute, BinaryOp, Expr, ExprKind, TextRange};

use super::fault::Fault;
use super::mends;
use super::sandbox::Sandbox;
use super::subject::Subject;
use crate::{Edit, Fix};

/// A release of Terraform, and one of OpenTofu.
#[derive(Clone, Copy)]
struct Since(Version, Version);

const SHORT_CIRCUITS: Since = Since(Version(1, 12, 0), Version(1, 10, 0));
const OTHER_REFERENCES: Since = Since(Version(1, 9, 0), Version(1, 9, 0));
const PROVIDER_FUNCTIONS: Since = Since(Version(1, 8, 0), Version(1, 7, 0));

/// The `required_version` with the highest lower bound.
pub(super) struct Promise<'m> {
    pub(super) oldest: Version,
    pub(super) attribute: &'m Located<Attribute>,
    clauses: Vec<Clause<'m>>,
}

/// The faults that show in the rule's text alone.
pub(super) fn of_features(subject: &Subject) -> Vec<Fault> {
    if subject.survey.promise.is_none() {
        return Vec::new();
    }
    let (rule, mut faults) = (subject.rule, Vec::new());
    let mut need =
        |range, feature: &str, since| faults.extend(fault(subject, range, feature, since));
    let (block, since) = match rule.kind {
        RuleKind::Validation => ("A validation block", Version(0, 13, 0)),
        RuleKind::Precondition | RuleKind::Postcondition => {
            ("A precondition or postcondition", Version(1, 2, 0))
        }
        RuleKind::Assertion => ("A check block", Version(1, 5, 0)),
    };
    need(rule.block.header(), block, Since::terraform(since));

    if let Symbol::Variable(index) = rule.owner {
        let own = Target::Variable(&subject.survey.module.variables[index].name);
        let other = rule
            .references()
            .find(|it| Target::parse(it.root, it.steps).is_ok_and(|(it, _)| it != own));
        if let Some(other) = other {
            need(
                range_through(other.expr, 1),
                "A validation that reads more than its own variable",
                OTHER_REFERENCES,
            );
        }
        if let Some(message) = rule.message().filter(|it| !tfcond_eval::references(it).is_empty()) {
            need(
                message.range,
                "An error message that reads a value",
                Since::terraform(Version(1, 2, 0)),
            );
        }
    }
    for expr in rule.expressions().flat_map(Expr::descendants) {
        let ExprKind::Call(call) = &expr.kind else { continue };
        if call.name.text.contains("::") {
            need(call.name.range, "A function name with ::", PROVIDER_FUNCTIONS);
        }
        if let Some(function) = find_function(&call.name.text) {
            need(call.name.range, &format!("The function {}", function.name), Since::of(function));
        }
    }
    faults
}

/// Whether the rule has `||` or `&&`, and a release is allowed in which those guard nothing.
pub(super) fn allows_eager_release(subject: &Subject) -> bool {
    let is_logic = |expr: &Expr| {
        matches!(expr.kind, ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. })
    };
    missing(subject, SHORT_CIRCUITS).is_some()
        && subject.rule.expressions().flat_map(Expr::descendants).any(is_logic)
}

/// For a rule that crashes with `error` in an eager release only.
pub(super) fn of_guard(subject: &Subject, sandbox: &Sandbox, error: &Error) -> Option<Fault> {
    Some(Fault {
        detail: format!("Before that, an error on either side counts. {error}"),
        mends: mends::portable_guard(subject.rule, sandbox, error.range).into_iter().collect(),
        ..fault(subject, error.range, "A guard by || or &&", SHORT_CIRCUITS)?
    })
}

fn fault(subject: &Subject, range: TextRange, feature: &str, since: Since) -> Option<Fault> {
    let (needed, oldest) = missing(subject, since)?;
    let (program, release) = (subject.survey.release.dialect, without_patch(needed));
    let summary =
        format!("{feature} needs {program:?} {release}, but required_version allows {oldest}");
    Some(Fault {
        needs: Some(needed),
        ..Fault::new(Code::RequiresNewerVersion, range, summary, String::new())
    })
}

/// The release that is needed and the oldest that is allowed, if that is older.
fn missing(subject: &Subject, Since(terraform, opentofu): Since) -> Option<(Version, Version)> {
    let needed =
        if subject.survey.release.dialect == Dialect::OpenTofu { opentofu } else { terraform };
    let oldest = subject.survey.promise.as_ref()?.oldest;
    (oldest < needed).then_some((needed, oldest))
}

fn without_patch(Version(major, minor, _): Version) -> String {
    format!("{major}.{minor}")
}

impl Since {
    /// For what OpenTofu has always had.
    fn terraform(version: Version) -> Since {
        Since(version, Version(0, 0, 0))
    }

    fn of(function: &Function) -> Since {
        let terraform = Version(1, function.since.into(), 0);
        match (function.name, function.since) {
            ("alltrue" | "anytrue", _) => Since::terraform(Version(0, 14, 0)),
            ("one", _) => Since::terraform(Version(0, 15, 0)),
            ("ephemeralasnull", _) => Since(terraform, Version(1, 11, 0)),
            ("issensitive" | "templatestring", _) => Since(terraform, Version(1, 7, 0)),
            (_, 0) => Since::terraform(Version(0, 0, 0)),
            _ => Since::terraform(terraform),
        }
    }
}

impl<'m> Promise<'m> {
    /// `None` without a lower bound, or while a `required_version` makes no sense.
    pub(super) fn of(module: &'m Module) -> Option<Promise<'m>> {
        let mut promises = Vec::new();
        for attribute in &module.required_versions {
            let clauses = Clause::parse_all(attribute.value.as_text()?)?;
            let oldest = clauses.iter().filter_map(Clause::oldest).max();
            promises.extend(oldest.map(|oldest| Promise { oldest, attribute, clauses }));
        }
        promises.into_iter().max_by_key(|promise| promise.oldest)
    }

    /// Keeps the upper bounds that leave room for `needed`.
    pub(super) fn raise(&self, needed: Version) -> Fix {
        let is_within_major = |it: &Clause| it.frees_minor() && it.version.0 == needed.0;
        let operator = if self.clauses.iter().any(is_within_major) { "~>" } else { ">=" };
        let kept = self
            .clauses
            .iter()
            .filter(|it| matches!(it.operator, "<" | "<=" | "!=") && it.version > needed);
        let lower_bound = format!("{operator} {}", without_patch(needed));
        let text = format!(
            "\"{}\"",
            [lower_bound.as_str()].into_iter().chain(kept.map(|it| it.text)).join(", ")
        );
        Fix {
            title: format!("Raise required_version to {text}"),
            is_safe: false,
            edits: vec![Edit { location: self.attribute.value_location(), text }],
        }
    }
}
