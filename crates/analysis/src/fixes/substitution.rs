//! Puts expressions in the place of references, keeping the meaning of both.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use tfcond_eval::references;
use tfcond_model::{Site, range_through};
use tfcond_syntax::{Expr, ExprKind, StepKind, TemplatePart, TextRange, parse_expression};

use super::indentation;
use crate::Edit;

/// The text of an expression, to stand at `range`: a reference, or its first steps.
pub(super) struct Replacement {
    pub(super) range: TextRange,
    pub(super) text: String,
}

/// The edits to `host`, in order. `None` if a replacement is no expression.
pub(super) fn substitute(
    host: &Expr,
    site: &Site,
    replacements: &[Replacement],
) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    let mut free_names: Vec<(TextRange, SmolStr)> = Vec::new();
    for Replacement { range, text } in replacements {
        let expr = parse_expression(&format!("{text}\n")).ok()?;
        free_names.extend(references(&expr).iter().map(|it| (*range, it.root.into())));
        let location = site.locate(*range);
        let text = match &expr.kind {
            // Nothing may follow a heredoc's marker on its line.
            _ if ends_in_heredoc(text) => format!("({text}\n{})", indentation(&location)),
            _ if needs_parentheses(&expr, text, host, *range) => format!("({text})"),
            _ => text.clone(),
        };
        edits.push(Edit { text: reindented(&text, "", indentation(&location)), location });
    }
    let taken = replacements.iter().map(|it| &*it.text).chain([site.text(host.range)]).join(" ");
    rename_shadowing(host, &free_names, &taken, &mut |range, text| {
        edits.push(Edit { location: site.locate(range), text });
    });
    edits.sort_by_key(|edit| edit.location.range.start());
    Some(edits)
}

/// The text of `expr` after sorted `edits`, as if its first line were not indented.
pub(super) fn extract(expr: &Expr, site: &Site, edits: &[Edit]) -> String {
    let location = site.locate(expr.range);
    let (mut text, mut copied) = (String::new(), location.range.start());
    for edit in edits {
        text += &site.file.text[TextRange::new(copied, edit.location.range.start())];
        text += &edit.text;
        copied = edit.location.range.end();
    }
    text += &site.file.text[TextRange::new(copied, location.range.end())];
    reindented(&text, indentation(&location), "")
}

/// In a heredoc, indentation is a part of the value.
fn reindented(text: &str, old: &str, new: &str) -> String {
    if text.contains("<<") {
        return text.to_owned();
    }
    text.replace(&format!("\n{old}"), &format!("\n{new}"))
}

fn ends_in_heredoc(text: &str) -> bool {
    text.contains("<<") && parse_expression(&format!("({text})")).is_err()
}

fn needs_parentheses(expr: &Expr, text: &str, host: &Expr, range: TextRange) -> bool {
    let path: Vec<&Expr> = host.path_to(range).collect();
    let is_stepped_into = path.last().is_some_and(|reference| reference.range != range);
    let is_delimited = match path.iter().nth_back(1).map(|parent| &parent.kind) {
        _ if is_stepped_into => false,
        Some(ExprKind::Template(parts)) => parts
            .iter()
            .any(|part| matches!(part, TemplatePart::Interpolation(it) if it.range == range)),
        Some(ExprKind::Call(_) | ExprKind::Tuple(_) | ExprKind::Wrapped(_)) => true,
        None => !text.contains('\n'),
        Some(_) => false,
    };
    let is_one_piece = match &expr.kind {
        ExprKind::Binary { .. } | ExprKind::Conditional { .. } | ExprKind::Unary { .. } => false,
        ExprKind::Number(_) => !is_stepped_into,
        // Steps after a splat would apply to each element.
        ExprKind::Traversal { steps, .. } => {
            let has_splat = steps.iter().any(|step| matches!(step.kind, StepKind::Splat(_)));
            !(text.contains('\n') || is_stepped_into && has_splat)
        }
        _ => true,
    };
    !is_one_piece && !is_delimited
}

/// Renames each `for` variable that would hide one of `free_names` where that is to stand.
fn rename_shadowing(
    expr: &Expr,
    free_names: &[(TextRange, SmolStr)],
    taken: &str,
    edit: &mut impl FnMut(TextRange, String),
) {
    expr.for_each_child(&mut |child| rename_shadowing(child, free_names, taken, edit));
    let ExprKind::For(it) = &expr.kind else { return };
    let inside =
        free_names.iter().filter(|(at, _)| it.body().any(|part| part.range.contains_range(*at)));
    let hidden: FxHashSet<&SmolStr> = inside.map(|(_, name)| name).collect();
    for name in it.names().filter(|it| hidden.contains(&it.text)) {
        let mut fresh = format!("{}_item", name.text);
        while taken.contains(&fresh) {
            fresh.push('_');
        }
        let uses = it.body().flat_map(references).filter(|reference| reference.root == name.text);
        for range in uses.map(|it| range_through(it.expr, 0)).chain([name.range]) {
            edit(range, fresh.clone());
        }
    }
}
