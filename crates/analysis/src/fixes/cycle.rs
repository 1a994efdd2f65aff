//! Breaks a validation's cycle by writing out the locals on it.

use rustc_hash::FxHashSet;
use tfcond_eval::references;
use tfcond_model::{Module, Rule, Site, Symbol, Target, range_through};
use tfcond_syntax::{Expr, ExprKind};

use super::substitution::{Replacement, extract, substitute};
use crate::{Edit, Fix};

/// Past these, nobody could read the result. They also end a cycle among the locals themselves.
const MOST_BYTES: usize = 10_000;
const MOST_LOCALS: usize = 100;

/// `None` if more than locals are on the cycle, or if Terraform would refuse the result.
pub(crate) fn inline_locals(rule: &Rule, module: &Module) -> Option<Fix> {
    if rule.is_half_typed() {
        return None;
    }
    let mut inliner = Inliner {
        module,
        owner: rule.owner,
        dependents: module.dependents(rule.owner),
        bytes: 0,
        locals: 0,
        names_owner: false,
    };
    let site = &rule.block.site;
    let mut edits = inliner.edits(rule.condition()?, site)?;
    // A validation's condition must name its variable.
    if !inliner.names_owner {
        return None;
    }
    edits.extend(inliner.edits(rule.message()?, site)?);
    let title = format!("Inline the locals that refer to {}", module.address(rule.owner));
    Some(Fix { title, is_safe: true, edits })
}

struct Inliner<'m> {
    module: &'m Module,
    owner: Symbol,
    /// All that refers to the owner, directly or not.
    dependents: FxHashSet<Symbol>,
    bytes: usize,
    locals: usize,
    names_owner: bool,
}

impl Inliner<'_> {
    fn edits(&mut self, host: &Expr, site: &Site) -> Option<Vec<Edit>> {
        if host.kind == ExprKind::Invalid || site.file.is_json() {
            return None;
        }
        let mut replacements = Vec::new();
        for reference in references(host) {
            let (target, length) = Target::parse(reference.root, reference.steps).ok()?;
            match self.module.symbol(&target) {
                Some(symbol) if symbol == self.owner => self.names_owner = true,
                Some(symbol) if self.dependents.contains(&symbol) => {
                    let Symbol::Local(index) = symbol else { return None };
                    let range = range_through(reference.expr, length);
                    replacements.push(Replacement { range, text: self.written_out(index)? });
                }
                _ => {}
            }
        }
        substitute(host, site, &replacements)
    }

    fn written_out(&mut self, index: usize) -> Option<String> {
        let local = &self.module.locals[index];
        self.bytes += usize::from(local.value.range.len());
        self.locals += 1;
        if self.bytes > MOST_BYTES || self.locals > MOST_LOCALS {
            return None;
        }
        Some(extract(&local.value, &local.site, &self.edits(&local.value, &local.site)?))
    }
}
