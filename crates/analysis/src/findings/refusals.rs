//! Rules that tfcond judges, but that Terraform refuses or gets wrong.

use tfcond_model::{Code, Module, Root, Rule, RuleKind, Symbol, Target, Version, range_through};
use tfcond_syntax::{Expr, ExprKind};

use crate::{Diagnostic, Related, fixes};

pub(super) fn of(rule: &Rule, module: &Module, root: &Root) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    diagnostics.extend(self_in_precondition(rule, module));
    diagnostics.extend(validation_cycle(rule, module));
    if let Some(version) = root.init.assert_version
        && version < Version(0, 15, 0)
    {
        let parts = rule.expressions().flat_map(Expr::descendants);
        diagnostics.extend(parts.filter_map(|expr| broken_null_test(expr, rule, module, version)));
    }
    diagnostics
}

fn self_in_precondition(rule: &Rule, module: &Module) -> Option<Diagnostic> {
    let (RuleKind::Precondition, Symbol::Resource(index)) = (rule.kind, rule.owner) else {
        return None;
    };
    let first = rule.references().find(|reference| reference.root == "self")?;
    let detail = "terraform plan will reject this, although tfcond can check it against the resource's arguments. \
        Replace self with the argument's expression, or change the block to a postcondition.";
    let location = rule.block.site.locate(range_through(first.expr, 0));
    let summary = "Terraform does not allow self in a precondition";
    Some(Diagnostic {
        fixes: fixes::without_self(rule, &module.resources[index]),
        ..Diagnostic::new(Code::SelfInPrecondition, location, summary).with_detail(detail)
    })
}

fn validation_cycle(rule: &Rule, module: &Module) -> Option<Diagnostic> {
    let path = rule.cycle.as_ref()?;
    let (reference, length) = rule.references().find_map(|reference| {
        let (target, length) = Target::parse(reference.root, reference.steps).ok()?;
        (module.symbol(&target).as_ref() == path.get(1)).then_some((reference, length))
    })?;
    let own = module.address(rule.owner);
    let summary = format!("Terraform refuses this as a cycle: {}", module.describe_path(path));
    let is_through_locals =
        path.iter().all(|&it| it == rule.owner || matches!(it, Symbol::Local(_)));
    let advice = if is_through_locals {
        "Replace the locals with their expressions, or move the check to a precondition."
    } else {
        "Move one of the validations in the cycle to a precondition."
    };
    let detail = format!(
        "Terraform validates {own} before it evaluates anything that refers to it, so the \
        validation cannot use such a value. {advice}"
    );
    let location = rule.block.site.locate(range_through(reference.expr, length));
    let step = |&symbol: &Symbol| {
        let message = format!("{} is part of the cycle", module.address(symbol));
        Some(Related::new(module.declaration(symbol)?, message))
    };
    let related = path[1..path.len() - 1].iter().take(10).filter_map(step).collect();
    Some(Diagnostic {
        related,
        fixes: fixes::inline_locals(rule, module).into_iter().collect(),
        ..Diagnostic::new(Code::ValidationCycle, location, summary).with_detail(detail)
    })
}

fn broken_null_test(
    expr: &Expr,
    rule: &Rule,
    module: &Module,
    version: Version,
) -> Option<Diagnostic> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    let (provider, function) = call.name.text.strip_prefix("provider::")?.split_once("::")?;
    if !matches!(function, "null" | "not_null")
        || module.providers.get(provider)? != "hashicorp/assert"
    {
        return None;
    }
    let location = rule.block.site.locate(call.name.range);
    let summary = format!("{function} is unreliable in hashicorp/assert {version}");
    let detail = "Before 0.15.0, it treats a null that has a type, or an unknown value, as not null, so \
        terraform plan may give a different result. Upgrade the provider, or use == null or != null.";
    Some(Diagnostic::new(Code::OutdatedAssertProvider, location, summary).with_detail(detail))
}
