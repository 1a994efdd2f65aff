//! Choices that the value which was meant can never match.

use itertools::Itertools;
use tfcond_model::wording::excerpt;
use tfcond_model::{Code, Diagnostic, Fix, Site};
use tfcond_syntax::{Expr, ExprKind, parse_expression};
use tfcond_value::Value;

use crate::context::value_and_choices;
use crate::sandbox::Sandbox;

/// Applied to their own result, these leave it as it is. So does `substr` from 0.
const NORMALISERS: &[&str] = &["lower", "title", "trimspace", "upper"];

/// Several odd choices are slips only if they are at most one in so many.
const RARITY: usize = 5;

pub(super) fn mistyped(sandbox: &Sandbox) -> Vec<Diagnostic> {
    let rule = sandbox.slice.rule;
    let parts = rule.condition().into_iter().flat_map(Expr::descendants);
    let first_fault = |(value, choices): (&Expr, &[Expr])| {
        let unreachable =
            choices.iter().find_map(|it| unreachable_choice(sandbox, value, it, choices));
        unreachable.or_else(|| stray_separator(&rule.block.site, choices))
    };
    parts.filter_map(value_and_choices).filter_map(first_fault).collect()
}

/// As in `lower(var.tier) == "Basic"`.
fn unreachable_choice(
    sandbox: &Sandbox,
    value: &Expr,
    choice: &Expr,
    choices: &[Expr],
) -> Option<Diagnostic> {
    let site = &sandbox.slice.rule.block.site;
    let (ExprKind::Call(call), text) = (&value.kind, choice.as_text()?) else { return None };
    let (function, written) = (call.function_name(), site.text(choice.range));
    let applied = match &call.arguments[..] {
        [_] if NORMALISERS.contains(&function) => format!("{function}({written})"),
        [_, start, Expr { kind: ExprKind::Number(length), .. }]
            if function == "substr" && site.text(start.range) == "0" =>
        {
            format!("substr({written}, 0, {length})")
        }
        [_, fallback] if function == "coalesce" && fallback.as_text().is_some() => {
            // Beside a fallback that passes too, the empty choice is only redundant.
            if choices.len() == 1 || choices.iter().any(|it| it.as_text() == fallback.as_text()) {
                return None;
            }
            format!("coalesce({written}, {})", site.text(fallback.range))
        }
        _ => return None,
    };
    let nearest = sandbox.evaluate(&parse_expression(&applied).ok()?).ok()?;
    if nearest.as_str()? == text {
        return None;
    }
    let summary = format!("{} is never {}", excerpt(site.text(value.range)), excerpt(written));
    let detail = format!("For that very text it gives {}. Change one side.", nearest.display());
    Some(
        Diagnostic::new(Code::MistypedChoice, site.locate(choice.range), summary)
            .with_detail(detail),
    )
}

/// A choice with a space or a comma, where the others have none, or nearly none.
fn stray_separator(site: &Site, choices: &[Expr]) -> Option<Diagnostic> {
    let texts = choices.iter().filter_map(|it| Some((it, it.as_text()?)));
    let odd = texts.filter(|(_, text)| text.contains([' ', ','])).collect_vec();
    if odd.len() > 1 && odd.len() * RARITY > choices.len() {
        return None;
    }
    let &(choice, text) = odd.first()?;
    let words = text.split(',').map(str::trim).filter(|it| !it.is_empty()).collect_vec();
    if choices.len() == 1 || words.is_empty() || words.iter().any(|it| it.contains(' ')) {
        return None;
    }
    // As in `"a,b"` beside `"a"`, where the value is itself a list.
    if words.iter().any(|word| choices.iter().any(|it| it.as_text() == Some(word))) {
        return None;
    }
    let meant = words.iter().map(|it| Value::from(*it).display().in_full().to_string()).join(", ");
    let (location, written) = (site.locate(choice.range), excerpt(site.text(choice.range)));
    let fault = if words.len() == 1 { "has a stray character" } else { "is a single choice" };
    let summary = format!("{written} {fault}");
    let detail = format!("So the list does not have {}. Write that instead.", excerpt(&meant));
    let fixes = vec![Fix::correction(location.clone(), meant)];
    let diagnostic = Diagnostic::new(Code::MistypedChoice, location, summary);
    Some(Diagnostic { fixes, ..diagnostic.with_detail(detail) })
}
