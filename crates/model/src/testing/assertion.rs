//! The `assert` blocks of a run, and the names that they may read.

use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::{Error, Feature, Reference, Release, closest_name};
use tfcond_syntax::Block;

use super::outputs::{Outputs, first_name};
use super::scope::Names;
use crate::module::Table;
use crate::{Located, Location, Module, Rule, RuleKind, Site, SourceFile, Symbol, range_through};

pub(super) struct AssertionScope<'a> {
    pub(super) module: &'a Module,
    pub(super) outputs: &'a Outputs,
    pub(super) release: Release,
    /// Has the test's own variables, and gains the runs that are read.
    pub(super) names: &'a mut Names,
}

/// The conditions that Terraform refuses as it loads `file`.
pub(super) fn refused_assertions(file: &Arc<SourceFile>) -> Vec<Location> {
    let mut refused = Vec::new();
    for run in file.blocks() {
        let rules = run.blocks_of("assert").map(unresolved_rule);
        refused.extend(rules.filter(|it| it.refusal.is_some()).map(|it| it.condition_location()));
    }
    refused
}

/// An assertion as Terraform loads it, before it looks up any name.
fn unresolved_rule(block: Located<Block>) -> Rule {
    let mut rule = Rule::new(RuleKind::Assertion, Symbol::Run, block);
    rule.refuse_if_irrelevant(&Table::default());
    rule
}

impl AssertionScope<'_> {
    pub(super) fn rule(&mut self, block: Located<Block>) -> Rule {
        let mut rule = unresolved_rule(block);
        if rule.refusal.is_none() && !self.module.files.is_empty() {
            let refusal = rule.references().find_map(|it| self.check(&it, &rule.block.site).err());
            rule.refusal = refusal;
        }
        rule
    }

    fn check(&mut self, reference: &Reference, site: &Site) -> Result<(), Error> {
        let module = self.module;
        let Some(name) = first_name(reference.steps) else { return Ok(()) };
        let range = range_through(reference.expr, 1);
        let declared = |noun: &str, names: Vec<&SmolStr>| {
            if names.contains(&name) || module.may_hide(name) || site.file.may_hide(name) {
                return Ok(());
            }
            let meant = closest_name(name, names.into_iter().map(SmolStr::as_str));
            let question = meant.map(|it| format!(" Did you mean {}.{it}?", reference.root));
            let detail =
                format!("The module has no {noun} {name:?}.{}", question.unwrap_or_default());
            Err(Error::new(range, format!("Undeclared {noun}"), detail))
        };
        match reference.root {
            "output" => declared("output", module.outputs.keys().collect()),
            "var" => {
                let names = module.variables.keys().chain(self.names.variables.keys());
                declared("variable", names.collect())
            }
            "run" if !self.release.has(Feature::TestRunsInAssertions) => {
                let detail =
                    "In OpenTofu an assertion cannot read a run. Pass the output in a variable.";
                Err(Error::new(range, "Invalid reference", detail))
            }
            "run" => {
                let outputs = (self.outputs.of(name, site.locate(range)))
                    .map_err(|problem| Error::new(range, problem.summary, problem.detail))?;
                self.names.runs.insert(name.clone(), outputs);
                Ok(())
            }
            // A test sees into check blocks.
            "check" | "data" => Ok(()),
            _ => module.check_reference(reference),
        }
    }
}
