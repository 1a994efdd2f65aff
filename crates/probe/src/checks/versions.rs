//! What a rule needs beyond the oldest release that `required_version` allows.

use itertools::Itertools;
use tfcond_eval::{Feature, Function, find_function};
use tfcond_model::{Code, Diagnostic, RuleKind, Version};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, TextRange};

use crate::report::RuleReport;
use crate::slice::Slice;

/// Reports what shows in the rule's text alone.
pub(super) fn check(slice: &Slice, report: &mut RuleReport) {
    let (context, rule) = (slice.context, slice.rule);
    if context.required_version.is_none() {
        return;
    }
    let mut need = |range, what: &str, feature| {
        // What the root's own release lacks is an error already.
        if context.release.has(feature)
            && let Some((needed, diagnostic)) = diagnostic(slice, range, what, feature)
        {
            let detail = "Older releases refuse it. Raise required_version, or do without it.";
            report.too_new.push((needed, diagnostic.with_detail(detail)));
        }
    };
    let block = match rule.kind {
        RuleKind::Validation => Feature::Validation,
        RuleKind::Precondition | RuleKind::Postcondition => Feature::Conditions,
        RuleKind::Assertion => Feature::Check,
    };
    need(rule.block.header(), block.name(), block);
    for (feature, range) in context.module.needs_of_validation(rule) {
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
}

/// The features that may keep the rule from crashing, and that an allowed release lacks.
pub(super) fn relied_on(slice: &Slice) -> impl Iterator<Item = Feature> {
    // If the root's own release refuses the null, the fault is a missing guard.
    let takes_null = slice.context.release.has(Feature::ContainsNull);
    let feature_of = move |expr: &Expr| match &expr.kind {
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. } => Some(Feature::ShortCircuit),
        ExprKind::Call(call) if call.function_name() == "contains" && takes_null => {
            Some(Feature::ContainsNull)
        }
        _ => None,
    };
    let used = slice.rule.expressions().flat_map(Expr::descendants).filter_map(feature_of);
    used.unique().filter(|feature| needed_and_oldest(slice, *feature).is_some())
}

/// The version that `feature` needs and the warning, if `required_version` allows an older one.
pub(super) fn diagnostic(
    slice: &Slice,
    range: TextRange,
    what: &str,
    feature: Feature,
) -> Option<(Version, Diagnostic)> {
    let (needed, oldest) = needed_and_oldest(slice, feature)?;
    let lack = slice.context.release.lack_of(feature);
    let summary = format!("{what} {lack}, but required_version allows {oldest}");
    let location = slice.rule.block.site.locate(range);
    Some((needed, Diagnostic::new(Code::RequiresNewerVersion, location, summary)))
}

/// `None` unless the oldest allowed version is older than the one that `feature` needs.
fn needed_and_oldest(slice: &Slice, feature: Feature) -> Option<(Version, Version)> {
    let dialect = slice.context.release.dialect;
    let needed = feature.since(dialect)?;
    let oldest = slice.context.required_version.as_ref()?.oldest;
    (oldest.max(dialect.oldest()) < needed).then_some((needed, oldest))
}
