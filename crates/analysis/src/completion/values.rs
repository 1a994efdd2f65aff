//! Completes the value given to a variable, or a part of it.

use std::path::Path;

use tfcond_model::{Evaluation, Instance, Role, Scenario, Symbol};
use tfcond_syntax::{Expr, ExprKind, Prefix, TextRange, TextSize};

use super::allowed::{self, Part};
use super::{Completion, CompletionKind, Completions};
use crate::Analysis;
use crate::position::Position;
use crate::typing::{Fragment, Typing, is_name_part};

impl Analysis {
    /// The values that a variable's rules allow: in a var file, a module call, a test or a default.
    pub fn complete_value(&self, file: &Path, offset: TextSize) -> Option<Completions> {
        let position = self.position(file, offset)?;
        let (name, typing) = (variable_name(&position)?, position.typing()?);
        let literal = literal(&typing)?;
        let path = path_of(&typing.with_hole(literal)?)?;
        let values = self.ask(&position, |instance| {
            // Validation enters every call, and takes no other variable's value as settled.
            let Evaluation { reader, root, scenario, .. } = instance.evaluation;
            let module = scenario.module.clone();
            let validation = Scenario { module, ..root.validation_scenario() };
            let validation = Evaluation::new(reader, root, &validation);
            let general = receiver(&position, validation.root_instance())?;
            let actual = receiver(&position, instance).unwrap_or(general);
            let index = general.module().variables.get_index_of(name)?;
            Some(allowed::values(actual, general, index, &path)).filter(|it| !it.is_empty())
        })?;
        let item = |value: &crate::Value| {
            Completion::new(CompletionKind::Value, value.display().in_full().to_string())
        };
        Some(Completions {
            replaced: typing.locate(literal),
            items: values.iter().map(item).collect(),
        })
    }
}

/// The variable that the attribute at `position` sets.
fn variable_name(position: &Position) -> Option<&str> {
    let name = position.attribute.as_ref()?.name.text.as_str();
    let block = position.blocks.last();
    match (position.role(), block.map(|block| block.kind.text.as_str())) {
        (Role::Variables, None)
        | (Role::Test, Some("variables"))
        | (Role::Configuration, Some("module")) => Some(name),
        (Role::Configuration, Some("variable")) if name == "default" => {
            Some(&block?.labels.first()?.text)
        }
        _ => None,
    }
}

/// The instance whose variable is set at `position`.
fn receiver<'e>(position: &Position, instance: Instance<'e>) -> Option<Instance<'e>> {
    match position.owner(instance) {
        Some(Symbol::Call(call)) => instance.children(call).next(),
        _ => Some(instance),
    }
}

/// The string or bare word at the cursor.
fn literal(typing: &Typing) -> Option<TextRange> {
    let word = typing.word(|it| is_name_part(it) || it == '.');
    let Some(start) = Prefix::read(typing.before)?.string_start() else { return Some(word) };
    // A quote that comes after punctuation opens the next string.
    let end = match typing.after.find(['"', ',', '=', ']', '}', '\n']) {
        Some(length) if typing.after[length..].starts_with('"') => {
            TextSize::of(typing.before) + TextSize::of(&typing.after[..=length])
        }
        _ => word.end(),
    };
    let (outside, string) = typing.before.split_at(start);
    string.starts_with('"').then(|| TextRange::new(TextSize::of(outside), end))
}

/// Which part of the variable's value the fragment ends in.
fn path_of(fragment: &Fragment) -> Option<Vec<Part>> {
    let is_around = |expr: &Expr| expr.range.contains_range(fragment.tip);
    let mut path = Vec::new();
    for expr in fragment.path() {
        match &expr.kind {
            ExprKind::Tuple(_) => path.push(Part::Element),
            ExprKind::Object(items) => {
                let item = items.last()?;
                path.push(match &item.key.kind {
                    _ if is_around(&item.key) => return Some([path, vec![Part::Key]].concat()),
                    ExprKind::String(name) => Part::Named(name.clone()),
                    _ => Part::Named("key".into()),
                });
            }
            ExprKind::For(it) if is_around(&it.value) => {
                path.push(it.key.as_ref().map_or(Part::Element, |_| Part::Named("key".into())));
            }
            ExprKind::Conditional { condition, .. } if !is_around(condition) => {}
            ExprKind::Call(call)
                if matches!(
                    call.function_name(),
                    "coalesce" | "concat" | "merge" | "tolist" | "tomap" | "toset" | "try"
                ) => {}
            ExprKind::Wrapped(_) | ExprKind::Variable(_) => {}
            _ => return None,
        }
    }
    Some(path)
}
