//! Names a diagnostic's place and rule in a way that outlasts edits: with no line number, no layout
//! and no value.
//!
//! Baselines store these names, so a change to them needs a new version of that format.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_eval::{Format, Outline};
use tfcond_model::{Location, Role, SourceFile};
use tfcond_syntax::{Block, Expr, ExprKind, Step, StepKind, TextRange, UnaryOp, is_identifier};
use tfcond_value::{PathStep, Value};

use crate::Sighting;
use crate::position::Position;

#[derive(Default)]
pub struct Landmarks {
    /// A data file has no syntax tree, and is decoded once for all its diagnostics.
    data_files: FxHashMap<Arc<Path>, Vec<Element>>,
}

/// Where a key or a value of a data file stands.
struct Element {
    range: TextRange,
    path: Vec<PathStep>,
}

pub struct RuleLandmark {
    /// Such as `variable.size.validation`.
    pub block: String,
    /// Tells it from the rules beside it, whatever their order and their messages are.
    pub outline: String,
}

impl Landmarks {
    /// Such as `module.web.ports[2]`. Empty for a place that is in no block or attribute.
    pub fn place(&mut self, sighting: Sighting) -> String {
        let (_, location) = sighting.diagnostic.as_first_released();
        // It is about the whole file, whatever stands first in it.
        if location.range == TextRange::default() {
            return String::new();
        }
        if location.file.role != Role::Data {
            return render(&path_in_syntax(sighting, location));
        }
        let file = &location.file;
        let elements = self.data_files.entry(file.path.clone()).or_insert_with(|| elements(file));
        let around = elements.iter().filter(|it| it.range.contains_range(location.range));
        around.min_by_key(|it| it.range.len()).map(|it| render(&it.path)).unwrap_or_default()
    }

    pub fn rule(&self, sighting: Sighting) -> Option<RuleLandmark> {
        let location = sighting.diagnostic.rule.as_ref()?;
        let blocks = Position::new(&location.file, location.range.start())?.blocks;
        let [.., owner, rule] = blocks.as_slice() else { return None };
        let outline = outline_of(rule);
        let earlier = owner.body.blocks_of(&rule.kind.text).take_while(|it| !Arc::ptr_eq(it, rule));
        let earlier_twins = earlier.filter(|it| outline_of(it) == outline).count();
        Some(RuleLandmark {
            block: render(&path_of_blocks(&blocks)),
            outline: format!("{outline} #{earlier_twins}"),
        })
    }
}

fn path_of_blocks(blocks: &[Arc<Block>]) -> Vec<PathStep> {
    let names = blocks.iter().flat_map(|block| [&block.kind].into_iter().chain(&block.labels));
    names.map(|name| PathStep::Key(name.text.clone())).collect()
}

fn path_in_syntax(sighting: Sighting, location: &Location) -> Vec<PathStep> {
    let Some(position) = Position::new(&location.file, location.range.start()) else {
        return Vec::new();
    };
    let mut path = path_of_blocks(&position.blocks);
    let Some(attribute) = &position.attribute else { return path };
    // The keys of a secret are a part of it.
    let is_secret = |range| !sighting.root.masks(&position.site.locate(range)).is_empty();
    if is_secret(attribute.name.range) {
        return path;
    }
    path.push(PathStep::Key(attribute.name.text.clone()));

    let range = TextRange::at(position.offset, location.range.len());
    for expr in attribute.value.path_to(range) {
        match &expr.kind {
            ExprKind::Tuple(elements) => {
                let index = elements.iter().position(|it| it.range.contains_range(range));
                path.extend(index.map(PathStep::Index));
            }
            ExprKind::Object(items) => {
                let mut items = items.iter();
                let Some(item) =
                    items.find(|it| it.key.range.cover(it.value.range).contains_range(range))
                else {
                    break;
                };
                match item.key.as_text() {
                    Some(key) if !is_secret(item.key.range) => path.push(PathStep::Key(key.into())),
                    _ => break,
                }
            }
            _ => {}
        }
    }
    path
}

/// The outer ones first. None if the file is neither JSON nor YAML.
fn elements(file: &SourceFile) -> Vec<Element> {
    let decode = |format| Outline::new(&file.text, format);
    let Some(outline) = decode(Format::Json).or_else(|| decode(Format::Yaml)) else {
        return Vec::new();
    };
    let mut elements = Vec::new();
    add_elements(&outline, outline.value(), &[], &mut elements);
    elements
}

fn add_elements(outline: &Outline, value: &Value, path: &[PathStep], elements: &mut Vec<Element>) {
    let outer = outline.locate(path).value;
    for (index, part) in value.values().enumerate() {
        let step = match value.as_entries() {
            Some(entries) => PathStep::Key(entries[index].0.clone()),
            None => PathStep::Index(index),
        };
        let path = [path, &[step]].concat();
        let found = outline.locate(&path);
        // What an alias brings in is named where it is written.
        if outer.contains_range(found.value) {
            let ranges = found.key.into_iter().chain([found.value]);
            elements.extend(ranges.map(|range| Element { range, path: path.clone() }));
            add_elements(outline, part, &path, elements);
        }
    }
}

fn render(path: &[PathStep]) -> String {
    let steps = path.iter().map(|step| match step {
        PathStep::Key(key) if is_identifier(key) => format!(".{key}"),
        PathStep::Key(key) => format!("['{key}']"),
        _ => step.to_string(),
    });
    steps.collect::<String>().trim_start_matches('.').to_owned()
}

/// The names and operators of the condition. A literal may be a secret, so none is among them.
fn outline_of(rule: &Block) -> String {
    let Some(condition) = rule.body.attribute("condition") else { return String::new() };
    condition.value.descendants().into_iter().flat_map(words).join(" ")
}

fn words(expr: &Expr) -> Vec<&str> {
    match &expr.kind {
        ExprKind::Variable(name) => vec![name],
        ExprKind::Traversal { steps, .. } => steps.iter().flat_map(attribute_names).collect(),
        ExprKind::Call(call) => vec![&call.name.text],
        ExprKind::Unary { op: UnaryOp::Not, .. } => vec!["!"],
        ExprKind::Binary { op, .. } => vec![op.symbol()],
        ExprKind::Conditional { .. } => vec!["?"],
        ExprKind::For(_) => vec!["for"],
        _ => Vec::new(),
    }
}

fn attribute_names(step: &Step) -> Vec<&str> {
    match &step.kind {
        StepKind::Attribute(name) => vec![name],
        StepKind::Splat(steps) => steps.iter().flat_map(attribute_names).collect(),
        StepKind::Index(_) => Vec::new(),
    }
}
