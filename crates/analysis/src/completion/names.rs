//! Completes references and functions inside a rule.

use std::path::Path;

use itertools::Itertools;
use tfcond_eval::{Feature, Function, Scope, functions};
use tfcond_model::{Frame, Repeat, Symbol, Variable, attribute_name};
use tfcond_syntax::{Expr, ExprKind, TextRange, TextSize};

use super::{Completion, CompletionKind, Completions, attributes, non_empty};
use crate::Analysis;
use crate::typing::{Fragment, Typing, is_name_part};
use crate::wording::type_name;

impl Analysis {
    /// The references, attributes and functions that a rule can use at `offset`.
    pub fn complete_name(&self, file: &Path, offset: TextSize) -> Option<Completions> {
        let position = self.position_in_rule(file, offset)?;
        let typing = position.typing()?;
        let word = name_at_cursor(&typing)?;
        let fragment = typing.with_hole(word)?;
        let last = *fragment.path().last()?;
        let items = self.ask(&position, |instance| {
            let frame = position.any_frame(instance)?;
            match &last.kind {
                ExprKind::Variable(_) => Some(first_names(&fragment, frame)),
                ExprKind::Traversal { .. } => later_names(&fragment, last, frame).or_else(|| {
                    let frames = position.frames(instance);
                    non_empty(attributes::complete(&typing.site, &fragment, &frames, frame))
                }),
                _ => None,
            }
        })?;
        Some(Completions { replaced: typing.site.locate(word), items })
    }
}

/// It may hold `::`, but no single colon. `None` in a number.
fn name_at_cursor(typing: &Typing) -> Option<TextRange> {
    let wide = typing.word(|it| is_name_part(it) || it == ':');
    let is_qualified =
        ["provider::", "core::"].iter().any(|it| typing.site.text(wide).starts_with(it));
    let word = if is_qualified { wide } else { typing.word(is_name_part) };
    let is_number = typing.site.text(word).starts_with(|it: char| it.is_ascii_digit() || it == '-');
    if is_number { None } else { Some(word) }
}

fn first_names(fragment: &Fragment, frame: Frame) -> Vec<Completion> {
    let bound = fragment.bound_names().into_iter().map(|name| name.text.as_str());
    let bound = bound.map(|name| Completion::new(CompletionKind::Variable, name));
    let addresses = addresses(frame);
    let roots = addresses.iter().filter_map(|address| address.split('.').next()).unique();
    let roots = roots.map(|root| Completion::new(CompletionKind::Namespace, root));
    let functions = functions().iter().flat_map(|function| {
        names_of(function, frame).into_iter().map(|name| Completion {
            detail: Some(function.signature()),
            help: Some(function.help.to_owned()),
            ..Completion::new(CompletionKind::Function, name)
        })
    });
    bound.chain(roots).unique_by(|it| it.text.clone()).chain(functions).collect()
}

/// What may stand at the last step of `traversal`, if the rest is the start of an address.
fn later_names(fragment: &Fragment, traversal: &Expr, frame: Frame) -> Option<Vec<Completion>> {
    let (source, [steps @ .., _]) = traversal.split() else { return None };
    let ExprKind::Variable(root) = &source.kind else { return None };
    if fragment.bound_names().iter().any(|it| it.text == *root) {
        return None;
    }
    let steps = steps.iter().map(|step| attribute_name(step).map_or("[]", |name| name));
    let start = format!("{}.", [root.as_str()].into_iter().chain(steps).join("."));
    let addresses = addresses(frame);
    let rests = addresses.iter().filter_map(|address| address.strip_prefix(&start));
    let complete = |name: &str| {
        let variable =
            if start == "var." { frame.instance.module().variables.get(name) } else { None };
        Completion {
            detail: variable.map(|variable| type_name(&variable.ty())),
            help: variable.and_then(description),
            ..Completion::new(CompletionKind::Variable, name)
        }
    };
    let names = rests.filter_map(|rest| rest.split('.').next()).unique();
    non_empty(names.map(complete).collect())
}

/// All that a rule in `frame` can refer to.
fn addresses(frame: Frame) -> Vec<String> {
    let (module, owner) = (frame.instance.module(), frame.owner);
    let outputs = if owner == Symbol::Run { module.outputs.len() } else { 0 };
    let symbols = ((0..module.variables.len()).map(Symbol::Variable))
        .chain((0..module.locals.len()).map(Symbol::Local))
        .chain((0..outputs).map(Symbol::Output))
        .chain((0..module.calls.len()).map(Symbol::Call))
        .chain((0..module.resources.len()).map(Symbol::Resource).filter(|&it| it != owner));
    let of_owner: &[&str] = match owner {
        Symbol::Resource(_) => &["self"],
        Symbol::Run => &["run"],
        _ => &[],
    };
    let of_repeat: &[&str] = match module.repeat(owner) {
        Repeat::Count(_) => &["count.index"],
        Repeat::ForEach(_) => &["each.key", "each.value"],
        Repeat::Once | Repeat::Enabled(_) => &[],
    };
    let constant = ["path.module", "path.root", "path.cwd", "terraform.workspace"];
    let fixed = of_owner.iter().chain(of_repeat).chain(&constant).map(|&name| name.to_owned());
    symbols.map(|symbol| module.address(symbol)).chain(fixed).collect()
}

/// The names by which the module can call `function`.
fn names_of(function: &Function, frame: Frame) -> Vec<String> {
    let release = frame.release();
    if !function.is_in(release) {
        return Vec::new();
    }
    let Some(source) = function.provider else { return vec![function.name.to_owned()] };
    if !release.has(Feature::ProviderFunctions) {
        return Vec::new();
    }
    let providers = frame.instance.module().providers.iter().filter(|(_, it)| *it == source);
    providers.map(|(name, _)| format!("provider::{name}::{}", function.name)).collect()
}

fn description(variable: &Variable) -> Option<String> {
    const LONGEST: usize = 300;
    let text = variable.block.body.attribute("description")?.value.as_text()?;
    let paragraph = text.trim().split("\n\n").next()?;
    Some(paragraph.chars().take(LONGEST).collect())
}
