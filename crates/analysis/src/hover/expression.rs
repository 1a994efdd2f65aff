//! The value, type and origin of an expression.

use itertools::Itertools;
use tfcond_eval::{references, resolve_function};
use tfcond_model::{
    Cursor, Frame, Input, InputSource, Instance, Node, Origin, Role, Scenario, Supply, Symbol,
    range_through,
};
use tfcond_syntax::{ExprKind, TextRange};
use tfcond_value::{Data, Value};

use super::Page;
use crate::values::state;
use crate::wording::{excerpt, occurrence};
use crate::{Settings, markdown};

impl Page<'_> {
    pub(super) fn add_expression(&mut self, instance: Instance) {
        let position = self.position;
        if position
            .value()
            .is_none_or(|attribute| attribute.name.text == "type" && position.blocks.len() == 1)
        {
            return;
        }
        for frame in position.frames(instance) {
            let occurrence = occurrence(frame, self.settings);
            for (turn, cursor) in
                position.cursors(frame).iter().filter(|(_, cursor)| !is_literal(cursor))
            {
                let steps = cursor
                    .split()
                    .1
                    .iter()
                    .take_while(|step| step.range.start() <= position.offset)
                    .count();
                let result = cursor.value_through(steps);
                let steps = result.as_ref().map_or(steps, |&(_, used)| used);
                let range = range_through(cursor.expr, steps);
                self.head(range, || heading(cursor, range));
                self.is_on_reference = matches!(cursor.split().0.kind, ExprKind::Variable(_));

                let label = match (occurrence.as_str(), turn.is_empty()) {
                    (_, true) => occurrence.clone(),
                    (Scenario::DEFAULT, false) => turn.clone(),
                    (_, false) => format!("{turn} in {occurrence}"),
                };
                let settings = self.settings;
                self.values.add(label, || match result {
                    Ok((value, _)) => {
                        value_section(&value, provenance(cursor, steps, &value, settings))
                    }
                    Err(error) => format!("**Error:** {}", markdown::text(&error.to_string())),
                });
            }
        }
    }
}

fn is_literal(cursor: &Cursor) -> bool {
    use ExprKind::{Bool, Invalid, Null, Number, String};
    // A default holds a secret in plain text, where no mark tells of it.
    let frame = cursor.environment.frame;
    let is_secret_default = matches!(frame.owner, Symbol::Variable(index)
        if frame.rule.is_none() && !frame.instance.module().variables[index].marks.is_empty());
    is_secret_default
        || matches!(cursor.expr.kind, Invalid | Null | Bool(_) | Number(_) | String(_))
}

fn heading(cursor: &Cursor, range: TextRange) -> String {
    let function = match &cursor.expr.kind {
        ExprKind::Call(call) => resolve_function(&call.name, &cursor.environment).ok().flatten(),
        _ => None,
    };
    let heading = match function {
        Some(function) => {
            format!("{}\n\n{}", markdown::block("hcl", &function.signature()), function.help)
        }
        None => markdown::code(&excerpt(cursor.environment.site.text(range))),
    };
    match cursor.environment.frame {
        Frame { owner: Symbol::Variable(_), rule: None, .. }
            if !references(cursor.expr).is_empty() =>
        {
            format!("{heading}\n\nTerraform allows no reference here. If it did, this would give:")
        }
        _ => heading,
    }
}

/// A value with its type, and `origin` if there is one to give.
pub(super) fn value_section(value: &Value, origin: Option<String>) -> String {
    let shown = match value.data() {
        Data::Unknown(_) => state(value),
        _ => value.pretty().to_string(),
    };
    let ty =
        (!value.is_untyped() && value.marks().is_empty()).then(|| match value.ty().to_string() {
            long if long.len() > 60 => value.ty().friendly_name(),
            short => short,
        });
    let gap = value.first_unknown().filter(|_| value.is_known() && value.deep_marks().is_empty());
    let facts = [
        ty.map(|ty| format!("Type {}", markdown::code(&ty))),
        origin,
        gap.map(|gap| format!("Partly unknown, because {}", markdown::text(gap.reason.as_str()))),
    ];
    format!("{}\n{}", markdown::block("hcl", &shown), facts.into_iter().flatten().join(" · "))
        .trim_end()
        .to_owned()
}

/// Where the value of a reference was written.
fn provenance(cursor: &Cursor, steps: usize, value: &Value, settings: &Settings) -> Option<String> {
    if !matches!(cursor.split().0.kind, ExprKind::Variable(_)) {
        return None;
    }
    let origin = cursor.origin_through(steps);
    let is_traced =
        !cursor.location().contains(&origin.value) && (value.is_known() || origin.is_exact);
    let repeat = cursor
        .environment
        .frame
        .instance
        .module()
        .repeat(cursor.environment.frame.owner)
        .attribute();
    match repeat.filter(|_| cursor.text().starts_with("count.")) {
        Some(count) => {
            Some(format!("From {}", markdown::code(&settings.cite(&count.name_location()))))
        }
        None => {
            is_traced.then(|| describe_origin(&origin, cursor.environment.frame.instance, settings))
        }
    }
}

pub(super) fn describe_origin(origin: &Origin, instance: Instance, settings: &Settings) -> String {
    let place = markdown::code(&settings.cite(&origin.mark()));
    let Some(Node { instance: id, symbol: Symbol::Variable(index) }) = origin.variable else {
        return format!("From {place}");
    };
    let instance = instance.evaluation.instance(id);
    match instance.supply(index) {
        Supply::Default if origin.value.file.role == Role::Configuration => {
            format!("From the default at {place}")
        }
        Supply::Input(Input {
            source: source @ (InputSource::Flag | InputSource::Environment),
            ..
        }) => {
            format!(
                "From {}",
                markdown::code(&source.describe(&instance.module().variables[index].name))
            )
        }
        _ => format!("From {place}"),
    }
}
