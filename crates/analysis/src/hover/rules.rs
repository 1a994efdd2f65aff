//! The verdicts of a rule, or of all the rules of a variable.

use itertools::Itertools;
use tfcond_model::{Instance, Origin, Outcome, Rule, Status, Symbol, Verdict};

use super::Page;
use super::expression::{describe_origin, value_section};
use crate::wording::{excerpt, occurrence};
use crate::{explain, markdown, values};

const MOST_LINES: usize = 12;

impl Page<'_> {
    pub(super) fn add_rule(&mut self, instance: Instance, rule: &Rule) {
        let range = self.position.attribute.as_ref().map_or(rule.block.header(), |attribute| {
            attribute.name.range.cover(attribute.value.range)
        });
        self.head(range, || {
            format!(
                "**{}** of {}",
                rule.kind.name(),
                markdown::code(&instance.module().address(rule.owner))
            )
        });
        // Under a reference's own value, the other values would only be in the way.
        let is_brief = self.is_on_reference;
        for verdict in instance.verdicts(rule) {
            let answer = || match is_brief {
                true => headline(&verdict),
                false => {
                    [headline(&verdict), reasons(&verdict, true)].join("\n").trim_end().to_owned()
                }
            };
            self.verdicts.add_ranked(
                verdict.outcome.status(),
                occurrence(verdict.frame, self.settings),
                answer,
            );
        }
    }

    pub(super) fn add_variable(&mut self, instance: Instance, index: usize) {
        let (position, settings, symbol) = (self.position, self.settings, Symbol::Variable(index));
        let range = position
            .attribute
            .as_ref()
            .map(|it| it.name.range)
            .or(position.blocks.first().map(|it| it.header()));
        self.head(range.unwrap_or_default(), || markdown::code(&instance.module().address(symbol)));

        let rules = instance.rules().filter(|rule| rule.owner == symbol);
        let verdicts: Vec<Verdict> = rules.flat_map(|rule| instance.verdicts(rule)).collect();
        let worst =
            verdicts.iter().map(|verdict| verdict.outcome.status()).min().unwrap_or(Status::Pass);
        self.values.add_ranked(worst, occurrence(instance.frame(symbol), settings), || {
            let value = instance.variable(index);
            let supplied = Origin {
                value: instance.supply_location(index),
                key: None,
                is_exact: true,
                variable: Some(instance.node(symbol)),
            };
            let origin = (position.attribute.is_none() && value.is_known())
                .then(|| describe_origin(&supplied, instance, settings));
            let rules = verdicts.iter().take(MOST_LINES).map(|verdict| {
                let condition = markdown::code(&excerpt(verdict.rule.condition_location().text()));
                format!("{condition}  \n{}\n{}", headline(verdict), reasons(verdict, false))
                    .trim_end()
                    .to_owned()
            });
            [value_section(&value, origin)].into_iter().chain(rules).join("\n\n")
        });
    }
}

fn headline(verdict: &Verdict) -> String {
    match &verdict.outcome {
        Outcome::Pass => "✓ **pass**".to_owned(),
        Outcome::Fail(message) => format!("✗ **fail**: {}", markdown::text(message)),
        Outcome::Unknown(reason) => {
            format!("? **unknown**, because {}", markdown::text(reason.as_str()))
        }
        Outcome::Error(error) => {
            let guard = verdict
                .rule
                .condition()
                .and_then(|condition| explain::failed_guard(condition, error));
            format!(
                "✗ **error**: {}",
                markdown::text(&format!("{error} {}", guard.unwrap_or_default()))
            )
        }
    }
}

/// What decided a failure, and perhaps every value that the rule reads.
fn reasons(verdict: &Verdict, with_values: bool) -> String {
    let condition = verdict.rule.condition().filter(|_| verdict.outcome.status() == Status::Fail);
    let causes = condition
        .map(|condition| explain::causes(&verdict.environment().at(condition)))
        .unwrap_or_default();
    let causes: Vec<String> =
        causes.iter().map(|cause| cause.sentence()).unique().take(MOST_LINES).collect();
    let values = if with_values { values::of(verdict) } else { Vec::new() };
    let values = values.iter().map(|it| format!("{} {}", it.traversal, it.statement));
    let values = values
        .filter(|value| !causes.iter().any(|cause| cause.starts_with(value)))
        .take(MOST_LINES);
    match causes.iter().cloned().chain(values).join("\n") {
        lines if lines.is_empty() => lines,
        lines => markdown::block("text", &lines),
    }
}
