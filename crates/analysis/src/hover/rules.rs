//! The verdicts of a rule, or of all the rules of a variable.

use itertools::Itertools;
use tfcond_model::wording::excerpt;
use tfcond_model::{Instance, Origin, Outcome, Rule, Status, Symbol, Verdict};
use tfcond_syntax::ExprKind;

use super::expression::describe_origin;
use super::verdict_rows::Answer;
use super::{Heading, Page};
use crate::wording::occurrence;
use crate::{explain, markdown, values};

const MOST_LINES: usize = 10;

impl Page<'_> {
    pub(super) fn add_rule(&mut self, instance: Instance, rule: &Rule) {
        let position = self.position;
        self.head(|| {
            let owner = match instance.evaluation.scenario.run() {
                Some(run) if rule.owner == Symbol::Run => format!("run.{}", run.name),
                _ => instance.module().address(rule.owner),
            };
            let range = match &position.attribute {
                Some(attribute) => attribute.name.range.cover(attribute.value.range),
                None => rule.block.header().cover_offset(position.offset),
            };
            let markdown = format!("**{}** of {}", rule.kind.name(), markdown::code(&owner));
            Heading { range, markdown, takes_type: false }
        });
        // Under a reference's own value, the other values would only be in the way.
        let is_on_reference = position.expression().is_some_and(|it| {
            matches!(it.kind, ExprKind::Variable(_) | ExprKind::Traversal { .. })
        });
        if self.settings.probe && !is_on_reference && rule.owner != Symbol::Run {
            let root = instance.evaluation.root;
            self.examples
                .get_or_insert_with(|| tfcond_probe::examples(instance.module(), root, rule));
        }
        for verdict in instance.verdicts(rule) {
            let label = occurrence(verdict.frame, self.settings);
            self.verdicts.add(Default::default(), Answer::of(&verdict), label, || {
                if is_on_reference { message(&verdict).join("\n") } else { detail(&verdict, true) }
            });
        }
    }

    pub(super) fn add_variable(&mut self, instance: Instance, index: usize) {
        let (position, symbol) = (self.position, Symbol::Variable(index));
        let range = match (&position.attribute, position.value()) {
            (_, Some(attribute)) => attribute.value.range,
            (Some(attribute), None) => attribute.name.range,
            (None, None) => position.blocks.first().map(|it| it.header()).unwrap_or_default(),
        };
        self.head(|| Heading::value(range, &instance.module().address(symbol)));

        let origin = position.attribute.is_none().then(|| instance.setting_origin(index));
        self.add_value_and_verdicts(instance, index, origin);
    }

    pub(super) fn add_value_and_verdicts(
        &mut self,
        instance: Instance,
        index: usize,
        origin: Option<Origin>,
    ) {
        let (settings, symbol) = (self.settings, Symbol::Variable(index));
        let label = occurrence(instance.frame(symbol), settings);
        let value = instance.variable(index);
        let is_known = value.is_known();
        self.values.add(label.clone(), &Ok(value), || {
            if is_known { Some(describe_origin(&origin?, settings)) } else { None }
        });
        for (number, rule) in instance.rules().filter(|rule| rule.owner == symbol).enumerate() {
            for verdict in instance.verdicts(rule) {
                let rule =
                    (number, excerpt(&instance.evaluation.root.quote(&rule.condition_location())));
                self.verdicts
                    .add(rule, Answer::of(&verdict), label.clone(), || detail(&verdict, false));
            }
        }
    }
}

/// The message, what decided a failure, and perhaps every value that the rule reads.
fn detail(verdict: &Verdict, with_values: bool) -> String {
    let mut causes = Vec::new();
    if let Some(condition) = verdict.rule.condition()
        && verdict.outcome.status() == Status::Fail
    {
        let all = explain::causes(&verdict.environment().at(condition));
        causes.extend(all.iter().map(|cause| cause.sentence()).unique().take(MOST_LINES));
    }
    let mut values = if with_values { values::of(verdict) } else { Vec::new() };
    values.retain(|value| !value.is_given_in(&causes));
    if let Outcome::Unknown(reason) = &verdict.outcome {
        values.retain(|value| !value.statement.ends_with(reason.as_str()));
    }
    let values = values.iter().map(ToString::to_string).take(MOST_LINES);
    message(verdict).into_iter().chain(causes).chain(values).join("\n")
}

fn message(verdict: &Verdict) -> Vec<String> {
    match &verdict.outcome {
        Outcome::Pass => Vec::new(),
        Outcome::Fail(message) => message.lines().take(MOST_LINES).map(str::to_owned).collect(),
        Outcome::Unknown(reason) => vec![format!("Unknown, because {reason}.")],
        Outcome::Error(error) => {
            let guard =
                verdict.rule.condition().and_then(|it| tfcond_probe::failed_guard(it, error));
            [error.to_string()].into_iter().chain(guard).collect()
        }
    }
}
