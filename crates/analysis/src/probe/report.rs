//! Turns faults into diagnostics.

use std::sync::Arc;

use tfcond_model::{Root, Rule, Table};

use super::fault::{Fault, Mend};
use super::versions::Promise;
use crate::policy::{self, is_silenced};
use crate::{Diagnostic, Edit, Fix, Related};

pub(super) fn findings(root: &Root, found: &[(&Rule, Arc<[Fault]>)]) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    let mut by_feature: Table<&str, Vec<(&Rule, &Fault, Diagnostic)>> = Table::default();
    for &(rule, ref faults) in found {
        for fault in faults.iter() {
            let diagnostic = diagnostic(rule, fault);
            match fault.needs {
                None => findings.extend(policy::apply(diagnostic, Some(rule), root)),
                Some(_) if is_silenced(&diagnostic, Some(rule)) => {}
                Some(_) => {
                    by_feature.entry(&fault.summary).or_default().push((rule, fault, diagnostic))
                }
            }
        }
    }
    // One line of `required_version` is behind all the uses of a feature, so they share a warning.
    let promise = Promise::of(&root.module);
    for mut uses in by_feature.into_values() {
        let (rule, fault, mut first) = uses.remove(0);
        if let Some((promise, needed)) = promise.as_ref().zip(fault.needs) {
            first.related.push(Related::new(
                promise.attribute.value_location(),
                "The releases that the module allows",
            ));
            first.fixes.push(promise.raise(needed));
        }
        match uses.len() {
            0 => {}
            1 => first.add_line("One more place needs it."),
            more => first.add_line(&format!("{more} more places need it.")),
        }
        first
            .related
            .extend(uses.into_iter().map(|(.., it)| Related::new(it.location, "Also needed here")));
        findings.extend(policy::apply(first, Some(rule), root));
    }
    findings
}

fn diagnostic(rule: &Rule, fault: &Fault) -> Diagnostic {
    let locate = |range| rule.block.site.locate(range + rule.block.range.start());
    let fix = |mend: &Mend| Fix {
        title: mend.title.clone(),
        is_safe: false,
        edits: mend
            .edits
            .iter()
            .map(|(range, text)| Edit { location: locate(*range), text: text.clone() })
            .collect(),
    };
    // In JSON, an expression is inside a string, where the new text would need escapes.
    let is_json = rule.block.site.file.is_json();
    Diagnostic {
        witness: fault.witness.clone(),
        fixes: fault.mends.iter().filter(|_| !is_json).map(fix).collect(),
        ..Diagnostic::new(fault.code, locate(fault.range), &fault.summary)
            .with_detail(&fault.detail)
    }
}
