//! What a rule needs beyond the oldest release that `required_version` allows.

use tfcond_eval::{Feature, Function, Release, find_function};
use tfcond_model::{Caveat, Code, Diagnostic, RuleKind, Version};
use tfcond_syntax::{BinaryOp, Expr, ExprKind, TextRange};

use crate::fixes::operator;
use crate::report::RuleReport;
use crate::slice::Slice;

/// The last Terraform under an open licence, at which many teams have stayed.
const OLDEST_IN_USE: Version = Version(1, 5, 0);

/// Reports what shows in the rule's text alone.
pub(super) fn check(slice: &Slice, report: &mut RuleReport) {
    let (context, rule) = (slice.context, slice.rule);
    if context.required_version.is_none() {
        return;
    }
    let mut require = |range, what: &str, feature| {
        // What the root's own release lacks is an error already.
        if context.release.has(feature)
            && let Some((needed, diagnostic)) = need(slice, range, what, feature)
        {
            report.too_new.push((needed, diagnostic.with_detail("Older releases refuse it.")));
        }
    };
    let block = match rule.kind {
        RuleKind::Validation => Feature::Validation,
        RuleKind::Precondition | RuleKind::Postcondition => Feature::Conditions,
        RuleKind::Assertion => Feature::Check,
    };
    require(rule.block.header(), block.name(), block);
    for (feature, range) in context.module.needs_of_validation(rule) {
        require(range, feature.name(), feature);
    }
    for expr in rule.expressions().flat_map(Expr::descendants) {
        let ExprKind::Call(call) = &expr.kind else { continue };
        if call.name.text.contains("::") {
            let feature = Feature::ProviderFunctions;
            require(call.name.range, feature.name(), feature);
        }
        if let Some(Function { name, feature: Some(feature), .. }) = find_function(&call.name.text)
        {
            require(call.name.range, &format!("The function {name}"), *feature);
        }
    }
}

/// The last release in which `||` and `&&` guard nothing, if the rule has one and the module can be
/// used with that release.
pub(super) fn release_without_guards(slice: &Slice) -> Option<Release> {
    needed_and_oldest(slice, Feature::ShortCircuit)?;
    let mut parts = slice.rule.expressions().flat_map(Expr::descendants);
    parts.find(|it| matches!(operator(it), Some(BinaryOp::And | BinaryOp::Or)))?;
    slice.context.release.last_without(Feature::ShortCircuit)
}

/// The version that `feature` needs and the warning, if `required_version` allows an older one.
pub(super) fn need(
    slice: &Slice,
    range: TextRange,
    what: &str,
    feature: Feature,
) -> Option<(Version, Diagnostic)> {
    let (needed, oldest) = needed_and_oldest(slice, feature)?;
    let lack = slice.context.release.lack_of(feature);
    let summary = format!("{what} {lack}, but required_version allows {oldest}");
    let location = slice.rule.block.site.locate(range);
    let mut diagnostic = Diagnostic::new(Code::RequiresNewerVersion, location, summary);
    if needed <= OLDEST_IN_USE {
        diagnostic.caveats.push(Caveat::OnlyOutdatedReleases);
    }
    Some((needed, diagnostic))
}

/// `None` unless the module could be used with a version that lacks `feature`, but for its rules.
fn needed_and_oldest(slice: &Slice, feature: Feature) -> Option<(Version, Version)> {
    let dialect = slice.context.release.dialect;
    let needed = feature.since(dialect)?;
    let oldest = slice.context.required_version.as_ref()?.oldest.max(dialect.oldest());
    (slice.context.floor? < needed).then_some((needed, oldest))
}
