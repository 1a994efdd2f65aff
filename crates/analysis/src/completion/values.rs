//! Completes the value given to a variable, or a part of it.

use std::path::Path;

use tfcond_model::{Evaluation, Instance, Role, Scenario, Symbol};
use tfcond_syntax::{Expr, ExprKind, PartialExpr, TextRange, TextSize, parse_expression};
use tfcond_value::{PathStep, Value};

use super::{Completion, CompletionKind, Completions, allowed, non_empty};
use crate::Analysis;
use crate::position::Position;
use crate::typing::{Fragment, Typing, is_name_part};

impl Analysis {
    /// The values that a variable's rules allow: in a var file, a module call, a test, a default or
    /// a Terragrunt file.
    pub fn complete_value(&self, file: &Path, offset: TextSize) -> Option<Completions> {
        let position = self.position(file, offset)?;
        let typing = position.typing()?;
        let replaced = replaced(&position, &typing)?;
        let path = path_of(&typing.with_hole(replaced)?)?;
        let name = variable_name(&position);
        if name.is_none() && position.role() != Role::Wrapper {
            return None;
        }
        let values = self.ask(&position, |instance| {
            // Validation enters every call, and takes no other variable's value as settled.
            let Evaluation { reader, root, scenario, .. } = instance.evaluation;
            let module = scenario.module.clone();
            let validation = Scenario { module, ..root.validation_scenario() };
            let validation = Evaluation::new(reader, root, &validation);
            let general = receiver(&position, validation.root_instance())?;
            let actual = receiver(&position, instance).unwrap_or(general);
            let (index, path) = match name {
                Some(name) => (general.module().variables.get_index_of(name)?, &path[..]),
                None => wrapper_input(&position, instance, &path)?,
            };
            non_empty(allowed::values(actual, general, index, path))
        })?;
        let item = |value: &Value| {
            Completion::new(CompletionKind::Value, value.display().in_full().to_string())
        };
        Some(Completions {
            replaced: typing.site.locate(replaced),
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

/// The variable that is set at `position` in a Terragrunt file, and the rest of `path`.
fn wrapper_input<'p>(
    position: &Position,
    root: Instance,
    path: &'p [PathStep],
) -> Option<(usize, &'p [PathStep])> {
    let is_in_inputs =
        position.blocks.is_empty() && position.attribute.as_ref()?.name.text == "inputs";
    match path {
        [PathStep::Key(name), rest @ ..] if is_in_inputs => {
            Some((root.module().variables.get_index_of(name)?, rest))
        }
        [] => Some((position.wrapper_input(root)?.0, path)),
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

/// What a value takes the place of: all of the one at the cursor, or the start of one.
fn replaced(position: &Position, typing: &Typing) -> Option<TextRange> {
    let word = typing.word(|it| is_name_part(it) || it == '.');
    let start = match PartialExpr::read(typing.before)?.string_start() {
        Some(start) if typing.before[start..].starts_with('"') => start.try_into().ok()?,
        Some(_heredoc) => return None,
        None => word.start(),
    };
    let typed = TextRange::new(start, word.end());
    let blanks = typing.after.len() - typing.after.trim_start_matches([' ', '\t']).len();
    let first =
        if typed.is_empty() { start + TextSize::of(&typing.after[..blanks]) } else { start };
    let end = operand_end(position, typing, first).or_else(|| string_end(typing, first));
    Some(TextRange::new(start, end.unwrap_or(word.end()).max(TextSize::of(typing.before))))
}

/// The end of the operand that starts at `start`, if the attribute parses.
fn operand_end(position: &Position, typing: &Typing, start: TextSize) -> Option<TextSize> {
    let shift = typing.site.start - position.site.start;
    let first_character = TextRange::at(start + shift, TextSize::new(1));
    let is_operand = |expr: &&Expr| {
        !matches!(
            expr.kind,
            ExprKind::Invalid | ExprKind::Binary { .. } | ExprKind::Conditional { .. }
        )
    };
    let mut operands =
        position.attribute.as_ref()?.value.path_to(first_character).filter(is_operand);
    Some(operands.find(|it| it.range.start() == first_character.start())?.range.end() - shift)
}

/// The end of the string that starts at `start`. `None` if a quote on its line has no partner,
/// since the next quote then opens another string.
fn string_end(typing: &Typing, start: TextSize) -> Option<TextSize> {
    let line = typing.site.file.text[(typing.site.start + start).into()..].lines().next()?;
    let through_line = typing.site.text(TextRange::up_to(start + TextSize::of(line)));
    let is_left_open =
        PartialExpr::read(through_line).is_some_and(|it| it.string_start().is_some());
    if !line.starts_with('"') || is_left_open {
        return None;
    }
    let mut candidates = line.match_indices('"').map(|(index, _)| &line[..=index]);
    Some(start + TextSize::of(candidates.find(|it| parse_expression(it).is_ok())?))
}

/// Which part of the variable's value the fragment ends in.
fn path_of(fragment: &Fragment) -> Option<Vec<PathStep>> {
    let is_around = |expr: &Expr| expr.range.contains_range(fragment.tip);
    let mut path = Vec::new();
    for expr in fragment.path() {
        match &expr.kind {
            ExprKind::Tuple(_) => path.push(PathStep::AnyElement),
            ExprKind::Object(items) => {
                let item = items.last()?;
                if is_around(&item.key) {
                    return Some([path, vec![PathStep::AnyKey]].concat());
                }
                path.push(PathStep::Key(item.key.as_text().unwrap_or("key").into()));
            }
            ExprKind::For(it) if is_around(&it.value) => path.push(match it.key {
                Some(_) => PathStep::Key("key".into()),
                None => PathStep::AnyElement,
            }),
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
