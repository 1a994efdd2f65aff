//! The forms that a meta-argument must have, since Terraform reads it before it evaluates anything.

use tfcond_eval::{Feature, Reference, evaluate_constant, references};
use tfcond_syntax::{Attribute, Block, Expr, ExprKind, Step, parse_expression};
use tfcond_value::{Type, convert};

use super::definition::invalid;
use super::schema::Checker;
use super::variable::constant;
use crate::{Located, Location, ResourceMode, Target, attribute_name};

pub(super) fn flag(checker: &mut Checker, attribute: &Located<Attribute>) {
    constant_of(checker, attribute, &Type::Bool, "true or false");
}

pub(super) fn text(checker: &mut Checker, attribute: &Located<Attribute>) {
    constant_of(checker, attribute, &Type::String, "text");
}

fn constant_of(checker: &mut Checker, attribute: &Located<Attribute>, ty: &Type, expected: &str) {
    let value = constant(attribute, &mut checker.problems);
    if value.is_null() || convert(&value, ty).is_err() {
        let summary = format!("{} must be {expected}", attribute.name.text);
        checker.problems.push(invalid(attribute.value_location(), summary));
    }
}

/// OpenTofu computes this one.
pub(super) fn prevent_destroy(checker: &mut Checker, attribute: &Located<Attribute>) {
    if evaluate_constant(&attribute.value).is_ok() {
        flag(checker, attribute);
    } else {
        checker.uses(Feature::ComputedPreventDestroy, attribute.value_location());
    }
}

/// Its mistakes are found where the type is read.
pub(super) fn variable_type(checker: &mut Checker, attribute: &Located<Attribute>) {
    let is_optional =
        |expr: &&Expr| matches!(&expr.kind, ExprKind::Call(call) if call.name.text == "optional");
    if let Some(first) = attribute.value.descendants().into_iter().find(is_optional) {
        checker.uses(Feature::OptionalAttributes, attribute.site.locate(first.range));
    }
}

pub(super) fn read_only(checker: &mut Checker, attribute: &Located<Attribute>) {
    if evaluate_constant(&attribute.value).is_ok_and(|value| !value.is_null()) {
        let summary = format!("{} cannot be set", attribute.name.text);
        checker.refuse(attribute.name_location(), summary, "The provider computes it.");
    }
}

pub(super) fn required_version(checker: &mut Checker, attribute: &Located<Attribute>) {
    constant(attribute, &mut checker.problems);
    version(checker, attribute);
}

pub(super) fn version(checker: &mut Checker, attribute: &Located<Attribute>) {
    version_constraint(checker, attribute, &attribute.value);
}

fn version_constraint(checker: &mut Checker, attribute: &Located<Attribute>, expr: &Expr) {
    let is_clause = |clause: &str| {
        let operators = ["~>", ">=", "<=", "!=", "=", ">", "<"];
        let number = operators.iter().find_map(|it| clause.strip_prefix(it)).unwrap_or(clause);
        let number = number.trim_start().trim_start_matches('v');
        number.starts_with(|it: char| it.is_ascii_digit())
            && number.chars().all(|it| it.is_ascii_alphanumeric() || ".-+~".contains(it))
    };
    let Some(text) = expr.as_text().filter(|text| !text.is_empty()) else { return };
    if !text.split(',').map(str::trim).all(is_clause) {
        let detail = r#"Write one such as "1.2.3", "~> 1.2" or ">= 1.2, < 2.0"."#;
        checker.refuse(attribute.site.locate(expr.range), "This is no version constraint", detail);
    }
}

/// An entry of `required_providers`.
pub(super) fn requirement(checker: &mut Checker, attribute: &Located<Attribute>) {
    const KEYS: [&str; 3] = ["source", "version", "configuration_aliases"];
    let ExprKind::Object(items) = &attribute.value.kind else {
        return required_version(checker, attribute);
    };
    provider_name(checker, &attribute.name.text, attribute.name_location());
    for item in items {
        let Some(key) = item.key.as_text() else { continue };
        if !KEYS.contains(&key) {
            let summary = format!("A required provider has no {key}");
            let problem = invalid(attribute.site.locate(item.key.range), summary);
            checker.problems.push(problem.suggesting(key, KEYS));
        } else if key != "configuration_aliases" && evaluate_constant(&item.value).is_err() {
            let summary = format!("A provider's {key} must be written out, in quotes");
            checker.refuse(attribute.site.locate(item.value.range), summary, "");
        } else if key == "version" {
            version_constraint(checker, attribute, &item.value);
        }
    }
}

pub(super) fn depends_on(checker: &mut Checker, attribute: &Located<Attribute>) {
    for element in elements(checker, attribute) {
        let location = attribute.site.locate(element.range);
        let unquoted = unquote(element);
        let Some((root, steps)) = static_path(unquoted.as_ref().unwrap_or(element)) else {
            let detail = "Name a resource or a module, with no computed key and no [*].";
            checker.refuse(location, "depends_on cannot compute what it waits for", detail);
            continue;
        };
        if root == "action" {
            checker.refuse(location, "Nothing can depend on an action", "");
            continue;
        }
        let has_attribute = match Target::parse(root, steps) {
            Ok((Target::Resource(_), length)) => steps[length..].iter().any(is_attribute),
            Ok((Target::Variable(_) | Target::Local(_), length)) => steps.len() > length,
            _ => false,
        };
        if has_attribute {
            let summary = "depends_on takes a whole object, not a part of it";
            checker.refuse(location, summary, "Leave out the attribute.");
        }
    }
}

pub(super) fn ignore_changes(checker: &mut Checker, attribute: &Located<Attribute>) {
    if keyword(&attribute.value) == Some("all") {
        return;
    }
    for element in elements(checker, attribute) {
        let unquoted = unquote(element);
        if static_path(unquoted.as_ref().unwrap_or(element)).is_none() {
            let detail = "Name an argument, as in tags[\"team\"], or write ignore_changes = all.";
            let location = attribute.site.locate(element.range);
            checker.refuse(location, "ignore_changes cannot compute what it ignores", detail);
        }
    }
}

pub(super) fn replace_triggered_by(checker: &mut Checker, attribute: &Located<Attribute>) {
    let is_allowed = |reference: &Reference| {
        let Ok((target, _)) = Target::parse(reference.root, reference.steps) else { return true };
        matches!(target, Target::Resource(_) | Target::EachKey | Target::CountIndex)
    };
    for element in elements(checker, attribute) {
        let named = references(element);
        if named.is_empty() || !named.iter().all(is_allowed) {
            let detail = "For any other value, name a terraform_data that has it as its input.";
            let location = attribute.site.locate(element.range);
            checker.refuse(location, "replace_triggered_by takes only resources", detail);
        }
    }
}

/// The `from` or `to` of a `moved` or `removed` block.
pub(super) fn address(checker: &mut Checker, attribute: &Located<Attribute>) {
    if static_path(&attribute.value).is_none_or(|(_, steps)| steps.is_empty()) {
        let summary =
            format!("{} must be the address of a resource or module", attribute.name.text);
        checker.refuse(attribute.value_location(), summary, "Use no quotes, and compute no key.");
    }
}

/// The `to` of an `import` block, whose keys may be computed.
pub(super) fn import_target(checker: &mut Checker, attribute: &Located<Attribute>) {
    let (source, steps) = attribute.value.split();
    let is_valid = match keyword(source).map(|root| Target::parse(root, steps)) {
        Some(Ok((Target::Resource(address), _))) => address.mode == ResourceMode::Managed,
        Some(Ok((Target::Call(_), length))) => steps.len() > length,
        _ => false,
    };
    if !is_valid {
        let summary = "to must be the address of a managed resource";
        checker.refuse(attribute.value_location(), summary, "Write it without quotes.");
    }
}

/// The `provider` of a resource. OpenTofu may compute a key after the alias.
pub(super) fn provider(checker: &mut Checker, attribute: &Located<Attribute>) {
    let unquoted = unquote(&attribute.value);
    let (source, steps) = unquoted.as_ref().unwrap_or(&attribute.value).split();
    match keyword(source) {
        Some(name) if steps.iter().filter(|step| is_attribute(step)).count() <= 1 => {
            provider_name(checker, name, attribute.value_location())
        }
        _ => {
            let detail = "Write NAME or NAME.ALIAS: it cannot be computed.";
            checker.refuse(attribute.value_location(), "This names no provider block", detail);
        }
    }
}

pub(super) fn provider_name(checker: &mut Checker, name: &str, location: Location) {
    if name.contains(|it: char| it == '_' || it.is_ascii_uppercase()) {
        let detail = "A provider's name has lowercase letters, digits and - only.";
        checker.refuse(location, format!("{name:?} is not a valid name for a provider"), detail);
    }
}

pub(super) fn providers(checker: &mut Checker, attribute: &Located<Attribute>) {
    if !matches!(attribute.value.kind, ExprKind::Object(_)) {
        let detail = "Write it out, as in { aws = aws.west }.";
        checker.refuse(attribute.value_location(), "providers cannot be computed", detail);
    }
}

pub(super) fn iterator(checker: &mut Checker, attribute: &Located<Attribute>) {
    if keyword(&attribute.value).is_none() {
        checker.refuse(attribute.value_location(), "iterator must be a name, without quotes", "");
    }
}

pub(super) fn when(checker: &mut Checker, attribute: &Located<Attribute>) {
    one_of(checker, attribute, ["create", "destroy"]);
}

pub(super) fn on_failure(checker: &mut Checker, attribute: &Located<Attribute>) {
    one_of(checker, attribute, ["continue", "fail"]);
}

fn one_of(checker: &mut Checker, attribute: &Located<Attribute>, words: [&str; 2]) {
    let word = keyword_or_text(&attribute.value).unwrap_or_default();
    if !words.contains(&word) {
        let summary = format!("{} must be {}", attribute.name.text, words.join(" or "));
        checker.problems.push(invalid(attribute.value_location(), summary));
    }
}

/// What runs as a resource is destroyed can read little but the resource.
pub(super) fn destroy_provisioners(
    provisioners: &[Located<Block>],
    shared_connection: Option<&Located<Block>>,
    checker: &mut Checker,
) {
    let is_for_destroy = |block: &&Located<Block>| {
        block.body.attribute("when").is_some_and(|it| keyword_or_text(&it.value) == Some("destroy"))
    };
    let mut blocks = Vec::new();
    for provisioner in provisioners.iter().filter(is_for_destroy) {
        blocks.push(provisioner.clone());
        blocks.extend(provisioner.blocks_of("connection"));
    }
    if !blocks.is_empty() {
        blocks.extend(shared_connection.cloned());
    }
    for attribute in blocks.iter().flat_map(Located::attributes) {
        for reference in references(&attribute.value) {
            use Target::{Call, EachValue, Local, Resource, Variable};
            let target = Target::parse(reference.root, reference.steps);
            if let Ok((Variable(_) | Local(_) | Call(_) | Resource(_) | EachValue, _)) = target {
                let summary = "A provisioner with when = destroy cannot read this";
                let detail = "It can read self, count.index and each.key. Keep the value in an argument of the resource.";
                checker.refuse(attribute.site.locate(reference.expr.range), summary, detail);
            }
        }
    }
}

/// The elements of a list that must be written out.
fn elements<'a>(checker: &mut Checker, attribute: &'a Located<Attribute>) -> &'a [Expr] {
    if let ExprKind::Tuple(elements) = &attribute.value.kind {
        return elements;
    }
    let summary = format!("{} must be a list in brackets", attribute.name.text);
    checker.refuse(attribute.value_location(), summary, "It cannot be computed.");
    &[]
}

/// Terraform still takes a reference in quotes, as its first releases asked.
fn unquote(expr: &Expr) -> Option<Expr> {
    parse_expression(expr.as_text()?).ok()
}

/// A name, and steps that compute nothing.
fn static_path(expr: &Expr) -> Option<(&str, &[Step])> {
    let (source, steps) = expr.split();
    if steps.iter().all(Step::is_literal) { Some((keyword(source)?, steps)) } else { None }
}

/// Where a name is asked for, `null` is one: there is such a provider.
fn keyword(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Variable(name) => Some(name),
        ExprKind::Null => Some("null"),
        ExprKind::Bool(true) => Some("true"),
        ExprKind::Bool(false) => Some("false"),
        _ => None,
    }
}

fn keyword_or_text(expr: &Expr) -> Option<&str> {
    keyword(expr).or(expr.as_text())
}

fn is_attribute(step: &Step) -> bool {
    attribute_name(step).is_some()
}
