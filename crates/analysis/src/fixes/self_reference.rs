//! Rids a precondition of `self`.

use smol_str::SmolStr;
use tfcond_eval::{Reference, evaluate_constant, references};
use tfcond_model::{Resource, Rule, RuleKind, Site, attribute_name, range_through};
use tfcond_syntax::{Block, Expr, ExprKind, Step, StepKind};
use tfcond_value::PathStep;

use super::substitution::{Replacement, extract, substitute};
use crate::{Edit, Fix};

/// Why no expression can replace a reference to `self`.
#[derive(PartialEq)]
enum Obstacle {
    /// The provider decides it, so only a postcondition can see it.
    Computed,
    /// The configuration has it, but not as one expression that could be copied.
    Scattered,
}

/// The better fix comes first.
pub(crate) fn without_self(rule: &Rule, resource: &Resource) -> Vec<Fix> {
    if rule.block.site.file.is_json() || rule.is_half_typed() {
        return Vec::new();
    }
    let to_postcondition = |is_safe| {
        let location = rule.block.site.locate(rule.block.kind.range);
        let edits = vec![Edit { location, text: RuleKind::Postcondition.name().to_owned() }];
        Fix { title: "Make it a postcondition".to_owned(), is_safe, edits }
    };
    let uses = rule.references().filter(|reference| reference.root == "self");
    let obstacles: Vec<Obstacle> = uses.filter_map(|it| written(&it, resource).err()).collect();
    if !obstacles.is_empty() {
        let is_computed = obstacles.contains(&Obstacle::Computed);
        return vec![to_postcondition(is_computed && !resource.block.body.has_gaps)];
    }
    // Terraform refuses a condition that reads nothing.
    let reads_something = rule.condition().map(references).unwrap_or_default().iter().any(|it| {
        it.root != "self"
            || written(it, resource).is_ok_and(|(_, expr, _)| !references(expr).is_empty())
    });
    if !reads_something {
        return vec![to_postcondition(true)];
    }
    let title = "Replace self with the arguments' expressions".to_owned();
    let inlined = inline(rule, resource).map(|edits| Fix { title, is_safe: true, edits });
    inlined.into_iter().chain([to_postcondition(false)]).collect()
}

fn inline(rule: &Rule, resource: &Resource) -> Option<Vec<Edit>> {
    let mut edits = Vec::new();
    for host in rule.expressions() {
        let mut replacements = Vec::new();
        for reference in references(host).iter().filter(|reference| reference.root == "self") {
            let (site, expr, steps) = written(reference, resource).ok()?;
            let range = range_through(reference.expr, steps);
            replacements.push(Replacement { range, text: extract(expr, site, &[]) });
        }
        edits.extend(substitute(host, &rule.block.site, &replacements)?);
    }
    Some(edits)
}

/// The innermost expression that the first steps of a reference lead to, and how many those are.
fn written<'r>(
    reference: &Reference,
    resource: &'r Resource,
) -> Result<(&'r Site, &'r Expr, usize), Obstacle> {
    let name = reference.steps.first().and_then(name_of).ok_or(Obstacle::Scattered)?;
    let (site, mut expr, mut rest) = match resource.argument(&name) {
        Some(argument) => (&argument.site, &argument.value, &reference.steps[1..]),
        None => {
            let blocks: Vec<&Block> = resource.nested_blocks.iter().map(|it| &**it).collect();
            let (expr, rest) = in_blocks(&blocks, reference.steps)?;
            // An override file replaces all the blocks of a type, so these share their site.
            let first = resource.nested_blocks.iter().find(|it| it.kind.text == name);
            (&first.ok_or(Obstacle::Scattered)?.site, expr, rest)
        }
    };
    while let Some(part) = rest.first().and_then(|step| part_of(expr, step)) {
        (expr, rest) = (part, &rest[1..]);
    }
    let is_circular = references(expr).iter().any(|it| it.root == "self");
    if site.file.is_json() || expr.kind == ExprKind::Invalid || is_circular {
        return Err(Obstacle::Scattered);
    }
    Ok((site, expr, reference.steps.len() - rest.len()))
}

/// The attribute that `steps` lead to through nested blocks, and the steps that are left.
fn in_blocks<'b, 's>(
    blocks: &[&'b Block],
    steps: &'s [Step],
) -> Result<(&'b Expr, &'s [Step]), Obstacle> {
    let name = steps.first().and_then(name_of).ok_or(Obstacle::Scattered)?;
    let is_dynamic =
        |it: &&Block| it.kind.text == "dynamic" && it.labels.iter().any(|it| it.text == name);
    let named: Vec<&Block> = blocks.iter().copied().filter(|it| it.kind.text == name).collect();
    let (block, rest) = match (named.as_slice(), steps.get(1).and_then(key_of)) {
        _ if blocks.iter().any(is_dynamic) => return Err(Obstacle::Scattered),
        ([], _) => return Err(Obstacle::Computed),
        (_, Some(PathStep::Index(index))) => {
            (named.get(index).ok_or(Obstacle::Scattered)?, &steps[2..])
        }
        ([only], _) => (only, &steps[1..]),
        _ => return Err(Obstacle::Scattered),
    };
    match rest.first().and_then(name_of).and_then(|name| block.body.attribute(&name)) {
        Some(attribute) => Ok((&attribute.value, &rest[1..])),
        None => in_blocks(&Vec::from_iter(block.body.blocks.iter().map(|it| &**it)), rest),
    }
}

/// The part of an object or tuple literal that a step picks.
fn part_of<'e>(literal: &'e Expr, step: &Step) -> Option<&'e Expr> {
    match (&literal.unwrapped().kind, key_of(step)?) {
        (ExprKind::Tuple(elements), PathStep::Index(index)) => elements.get(index),
        // The last of equal keys counts, and a computed key may equal any.
        (ExprKind::Object(items), PathStep::Key(name)) => {
            let may_match = |key: &Expr| !matches!(&key.kind, ExprKind::String(it) if *it != name);
            let item = items.iter().rfind(|item| may_match(&item.key))?;
            matches!(item.key.kind, ExprKind::String(_)).then_some(&item.value)
        }
        _ => None,
    }
}

fn key_of(step: &Step) -> Option<PathStep> {
    match &step.kind {
        StepKind::Index(key) => PathStep::from_value(&evaluate_constant(key).ok()?),
        _ => attribute_name(step).cloned().map(PathStep::Key),
    }
}

fn name_of(step: &Step) -> Option<SmolStr> {
    match key_of(step)? {
        PathStep::Key(name) => Some(name),
        _ => None,
    }
}
