//! What the `source` and `version` of a module call may be.

use rustc_hash::FxHashSet;
use tfcond_eval::{Dialect, Feature, references};
use tfcond_syntax::{Attribute, Expr, ExprKind, TemplatePart};

use super::schema::Checker;
use super::{Module, ModuleCall, Symbol};
use crate::{Code, Diagnostic, Located, Target};

pub(super) fn check(module: &Module, dialect: Dialect, checker: &mut Checker) {
    for call in module.calls.values() {
        for attribute in call.source.iter().chain(&call.version) {
            check_is_static(module, attribute, dialect, checker);
        }
        check_address(call, checker);
    }
}

/// Modules are installed before anything is planned, so only some values can choose them.
fn check_is_static(
    module: &Module,
    attribute: &Located<Attribute>,
    dialect: Dialect,
    checker: &mut Checker,
) {
    let Some(detail) = first_obstacle(module, &attribute.value, dialect) else {
        let is_computed = |it: &Expr| matches!(it.kind, ExprKind::Variable(_) | ExprKind::Call(_));
        if attribute.value.descendants().into_iter().any(is_computed) {
            checker.uses(Feature::VariablesInModuleSource, attribute.value_location());
        }
        return;
    };
    let summary = format!("A module's {} must be known before the plan", attribute.name.text);
    let problem = Diagnostic::new(Code::NotConstant, attribute.value_location(), summary);
    checker.problems.push(problem.with_detail(detail));
}

/// Why `expr` cannot be computed that early, going by all that it reads through locals.
fn first_obstacle(module: &Module, expr: &Expr, dialect: Dialect) -> Option<String> {
    let (mut pending, mut seen) = (references(expr), FxHashSet::default());
    while let Some(reference) = pending.pop() {
        let Some(symbol) = module.referent(reference.root, reference.steps) else { continue };
        if !seen.insert(symbol) {
            continue;
        }
        let address = module.address(symbol);
        match (symbol, dialect) {
            (Symbol::Local(index), _) => pending.extend(references(&module.locals[index].value)),
            (Symbol::Variable(index), Dialect::Terraform) if !module.variables[index].is_const => {
                return Some(format!(
                    "It reads {address}, which Terraform allows only with const = true. OpenTofu needs no const."
                ));
            }
            (Symbol::Variable(index), _)
                if module.variables[index].marks.is_secret_to_terraform() =>
            {
                return Some(format!("It reads {address}, which is sensitive or ephemeral."));
            }
            (Symbol::Variable(_), _) | (Symbol::Workspace, Dialect::OpenTofu) => {}
            _ => return Some(format!("It reads {address}, which has no value yet.")),
        }
    }
    None
}

fn check_address(call: &ModuleCall, checker: &mut Checker) {
    let Some(source) = &call.source else { return };
    let Some(text) = source.value.as_text() else { return };
    let is_local = call.local_source().is_some();
    let package = text.split_once("//").map_or(text, |(package, _)| package);
    let names_host = package.split('/').next().is_some_and(|it| it.trim_matches('.').contains('.'));
    let is_url = text.contains("::") || text.contains("://") || text.starts_with("git@");
    let is_absolute = text.starts_with(['/', '\\']) || text.contains(':');

    if !is_local && !is_absolute && !names_host && package.split('/').count() != 3 {
        let detail =
            "A folder starts with ./ or ../, and a registry's module is NAMESPACE/NAME/SYSTEM.";
        return checker.refuse(source.value_location(), "This is no module source", detail);
    }
    let is_hosted = text.starts_with("github.com/") || text.starts_with("bitbucket.org/");
    if let Some(version) = &call.version
        && version.value.as_text().is_some()
        && (is_local || is_url || is_hosted)
    {
        let summary = "Only a module from a registry takes a version";
        let detail = if is_local { "Remove it." } else { "Name the version in the source." };
        checker.refuse(version.name_location(), summary, detail);
    }
}

impl Module {
    /// The value of a source or path that is made of text, `path.*`, locals and the defaults of
    /// variables.
    pub(crate) fn likely_text(&self, expr: &Expr) -> Option<String> {
        const MOST_HOPS: usize = 3;
        text_within(self, expr, MOST_HOPS)
    }
}

fn text_within(module: &Module, expr: &Expr, hops: usize) -> Option<String> {
    let (source, steps) = expr.split();
    let root = match &source.kind {
        ExprKind::String(text) => return Some(text.to_string()),
        ExprKind::Wrapped(inner) => return text_within(module, inner, hops),
        ExprKind::Template(parts) => {
            let texts = parts.iter().map(|part| match part {
                TemplatePart::Text(text) => Some(text.to_string()),
                _ => text_within(module, part.expr()?, hops),
            });
            return texts.collect();
        }
        ExprKind::Variable(root) if steps.len() == 1 => root,
        _ => return None,
    };
    let (target, _) = Target::parse(root, steps).ok()?;
    let definition = match (&target, module.symbol(&target)) {
        (Target::ModulePath, _) => return Some(module.dir.to_str()?.to_owned()),
        (Target::RootPath | Target::WorkingDir, _) => return Some(".".to_owned()),
        (_, Some(Symbol::Local(index))) => &module.locals[index],
        (_, Some(Symbol::Variable(index))) => module.variables[index].default_attribute.as_ref()?,
        _ => return None,
    };
    text_within(module, &definition.value, hops.checked_sub(1)?)
}
