//! Rules that tfcond judges, but that Terraform refuses or gets wrong.

use tfcond_model::{Code, Module, Root, Rule, RuleKind, Symbol, Target, Version, range_through};
use tfcond_syntax::{Expr, ExprKind};

use crate::{Diagnostic, Related, fixes};

pub(super) fn of(rule: &Rule, module: &Module, root: &Root) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    diagnostics.extend(self_in_precondition(rule, module));
    diagnostics.extend(validation_cycle(rule, module));
    if let Some(version) =
        root.initialized.assert_version.filter(|&version| version < Version(0, 15, 0))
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
    let detail = "tfcond judges the rule on the arguments as configured, but terraform plan will refuse it. \
        Put the argument's expression in place of self, or make the rule a postcondition.";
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
    let way_out =
        match path.iter().all(|&symbol| symbol == rule.owner || matches!(symbol, Symbol::Local(_)))
        {
            true => "Write the locals' expressions out in the rule, or move it to a precondition.",
            false => "Move one of the rules on the cycle to a precondition.",
        };
    let detail = format!(
        "Whatever reads {own} waits for its validations, so they cannot read it in turn. {way_out}"
    );
    let location = rule.block.site.locate(range_through(reference.expr, length));
    let step = |&symbol: &Symbol| {
        Some(Related::new(
            module.declaration(symbol)?,
            format!("{} is on the cycle", module.address(symbol)),
        ))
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
    let detail = "Before 0.15.0 it takes a typed null or an unknown for a value, so terraform plan may disagree \
        with the verdict here. Upgrade the provider, or compare with null.";
    Some(Diagnostic::new(Code::OutdatedAssertProvider, location, summary).with_detail(detail))
}
