//! What a rule needs beyond the oldest release that `required_version` allows.

use itertools::Itertools;
use tfcond_eval::{Error, Feature, Function, find_function};
use tfcond_model::{Clause, Code, Located, Module, RuleKind, Version};
use tfcond_syntax::{Attribute, BinaryOp, Expr, ExprKind, TextRange};

use super::fault::Fault;
use super::mends;
use super::sandbox::Sandbox;
use super::subject::Subject;
use crate::{Edit, Fix};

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
    let mut need = |range, what: &str, feature| {
        // What the root's own release lacks is an error already.
        if subject.survey.release.has(feature) {
            faults.extend(fault(subject, range, what, feature));
        }
    };
    let block = match rule.kind {
        RuleKind::Validation => Feature::Validation,
        RuleKind::Precondition | RuleKind::Postcondition => Feature::Conditions,
        RuleKind::Assertion => Feature::Check,
    };
    need(rule.block.header(), block.name(), block);
    for (feature, range) in subject.survey.module.needs_of_validation(rule) {
        need(range, feature.name(), feature);
    }
    for expr in rule.expressions().flat_map(Expr::descendants) {
        let ExprKind::Call(call) = &expr.kind else { continue };
        if call.name.text.contains("::") {
            let feature = Feature::ProviderFunctions;
            need(call.name.range, feature.name(), feature);
        }
        if let Some(Function { name, feature: Some(feature), .. }) = find_function(&call.name.text)
        {
            need(call.name.range, &format!("The function {name}"), *feature);
        }
    }
    faults
}

/// The changes of evaluation that may keep the rule from crashing, and that an allowed release lacks.
pub(super) fn relied_on(subject: &Subject) -> impl Iterator<Item = Feature> {
    let feature_of = |expr: &Expr| match &expr.kind {
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. } => Some(Feature::ShortCircuit),
        // In a release that refuses the null, the fault is a missing guard.
        ExprKind::Call(call) if call.function_name() == "contains" => {
            subject.survey.release.has(Feature::ContainsNull).then_some(Feature::ContainsNull)
        }
        _ => None,
    };
    let used = subject.rule.expressions().flat_map(Expr::descendants).filter_map(feature_of);
    used.unique().filter(|feature| missing(subject, *feature).is_some())
}

/// For a rule that crashes with `error` only for want of `feature`.
pub(super) fn of_crash(
    subject: &Subject,
    sandbox: &Sandbox,
    error: &Error,
    feature: Feature,
) -> Option<Fault> {
    let rule = subject.rule;
    let (detail, mend) = match feature {
        Feature::ShortCircuit => (
            format!("Before that, an error on either side counts. {error}"),
            mends::portable_guard(rule, sandbox, error.range),
        ),
        _ => {
            let whole = rule.expression_around(error.range)?;
            let culprit = mends::null_culprit(whole, error);
            let guard = culprit.and_then(|it| mends::null_guard(rule, sandbox, whole, it));
            ("Before that, it is an error.".to_owned(), guard)
        }
    };
    let fault = fault(subject, error.range, feature.name(), feature)?;
    Some(Fault { detail, mends: mend.into_iter().collect(), ..fault })
}

fn fault(subject: &Subject, range: TextRange, what: &str, feature: Feature) -> Option<Fault> {
    let (needed, oldest) = missing(subject, feature)?;
    let lack = subject.survey.release.lack_of(feature);
    let summary = format!("{what} {lack}, but required_version allows {oldest}");
    Some(Fault {
        needs: Some(needed),
        ..Fault::new(Code::RequiresNewerVersion, range, summary, String::new())
    })
}

/// The version that is needed and the oldest that is allowed, if that is older.
fn missing(subject: &Subject, feature: Feature) -> Option<(Version, Version)> {
    let dialect = subject.survey.release.dialect;
    let needed = feature.since(dialect)?;
    let oldest = subject.survey.promise.as_ref()?.oldest;
    (oldest.max(dialect.oldest()) < needed).then_some((needed, oldest))
}

fn without_patch(Version(major, minor, _): Version) -> String {
    format!("{major}.{minor}")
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
