//! Holds a file or a block to its schema.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_eval::{Feature, closest_name};
use tfcond_syntax::{Attribute, Block, ExprKind, Structure, TextRange};

use super::{BodySchema, Field, FieldKind, Others};
use crate::module::definition::{a_block, invalid, is_in_override};
use crate::{Diagnostic, Located, Location, SourceFile};

/// Gathers what is wrong with the bodies that it is shown, and what they need of a release.
#[derive(Default)]
pub(crate) struct Checker {
    pub(crate) problems: Vec<Diagnostic>,
    pub(crate) features: Vec<(Feature, Location)>,
    pub(crate) sound_blocks: SoundBlocks,
}

/// The top-level blocks that keep to their schema, with what each needs of a release. A block is
/// known by its address, so whoever keeps these must keep their files.
#[derive(Default)]
pub(crate) struct SoundBlocks(FxHashMap<usize, Vec<(Feature, TextRange)>>);

impl Checker {
    pub(crate) fn file(&mut self, file: &Arc<SourceFile>, schema: &BodySchema) {
        self.file_after(file, schema, &SoundBlocks::default());
    }

    /// The same, but `earlier` blocks are not checked again.
    pub(crate) fn file_after(
        &mut self,
        file: &Arc<SourceFile>,
        schema: &BodySchema,
        earlier: &SoundBlocks,
    ) {
        let items = &file.syntax.items;
        let is_broken = items.iter().any(|item| !item.errors.is_empty());
        let mut seen = Vec::new();
        for item in items {
            let (site, reported) = (file.site(item), self.problems.len());
            let is_listed = match &item.structure {
                Some(Structure::Attribute(attribute)) => {
                    self.argument(&site.holding(attribute), schema);
                    schema.has_argument(&attribute.name.text)
                }
                Some(Structure::Block(block)) => {
                    self.top_level_block(&site.holding(block), schema, &mut seen, earlier);
                    schema.has_block(&block.kind.text)
                }
                None => continue,
            };
            // A syntax error may put text in the wrong body, so it is the only word on its item.
            if !item.errors.is_empty() || (is_broken && !is_listed) {
                self.problems.truncate(reported);
            }
        }
    }

    fn top_level_block(
        &mut self,
        block: &Located<Block>,
        schema: &BodySchema,
        seen: &mut Vec<&str>,
        earlier: &SoundBlocks,
    ) {
        let address = Arc::as_ptr(&block.node).addr();
        let (reported, noted, singles) = (self.problems.len(), self.features.len(), seen.len());
        match earlier.0.get(&address) {
            Some(features) => {
                self.features.extend(features.iter().map(|&(it, at)| (it, block.site.locate(at))));
            }
            None => self.nested_block(block, schema, seen),
        }
        // One that may not be repeated depends on the blocks above it.
        if self.problems.len() == reported && seen.len() == singles {
            let features = self.features[noted..].iter();
            let features = features.map(|(it, at)| (*it, at.range - block.site.start));
            self.sound_blocks.0.insert(address, features.collect());
        }
    }

    /// Checks the body of `block`, at every depth.
    pub(crate) fn body(&mut self, block: &Located<Block>, schema: &BodySchema) {
        let reported = self.problems.len();
        self.parts(block.attributes(), block.blocks(), schema);
        if block.body.has_gaps {
            return self.problems.truncate(reported);
        }
        for field in schema.fields.iter().filter(|field| field.is_required) {
            self.problems.extend(missing(block, schema, field));
        }
    }

    /// Checks some of the parts of one body, and so not what it lacks.
    pub(crate) fn parts(
        &mut self,
        attributes: impl IntoIterator<Item = Located<Attribute>>,
        blocks: impl IntoIterator<Item = Located<Block>>,
        schema: &BodySchema,
    ) {
        for attribute in attributes {
            self.argument(&attribute, schema);
        }
        let mut seen = Vec::new();
        for block in blocks {
            self.nested_block(&block, schema, &mut seen);
        }
    }

    fn argument(&mut self, attribute: &Located<Attribute>, schema: &BodySchema) {
        if attribute.value.kind == ExprKind::Invalid {
            return;
        }
        let name = attribute.name.text.as_str();
        let Some(field) = schema.field(name, FieldKind::Argument) else {
            if schema.is_closed() {
                let location = attribute.name_location();
                self.problems.push(unknown(location, name, FieldKind::Argument, schema));
            }
            return;
        };
        if let Some(advice) = field.advice {
            let summary = format!("{name} is not allowed here");
            return self.refuse(attribute.name_location(), summary, advice);
        }
        self.features.extend(field.feature.map(|feature| (feature, attribute.name_location())));
        if let Some(check) = field.value_check {
            check(self, attribute);
        }
    }

    /// `seen` holds the earlier blocks of the same body that may not be repeated.
    fn nested_block(&mut self, block: &Located<Block>, schema: &BodySchema, seen: &mut Vec<&str>) {
        let kind = block.kind.text.as_str();
        let keyword = || block.site.locate(block.kind.range);
        let Some(field) = schema.field(kind, FieldKind::Block) else {
            return match schema.others {
                Others::Anything(nested) => self.body(block, nested),
                _ => self.problems.push(unknown(keyword(), kind, FieldKind::Block, schema)),
            };
        };
        let Some(body) = field.body else {
            let summary = format!("{} is not allowed here", a_block(kind));
            return self.refuse(block.header_location(), summary, field.advice.unwrap_or_default());
        };
        if block.labels.len() != field.labels.len() {
            let summary = format!("{} takes {}", a_block(kind), describe_labels(field.labels));
            return self.problems.push(invalid(block.header_location(), summary));
        }
        if field.is_single {
            if seen.contains(&field.name) {
                let summary = format!("Only one {kind} block is allowed here");
                return self.refuse(block.header_location(), summary, "There is another above.");
            }
            seen.push(field.name);
        }
        self.features.extend(field.feature.map(|feature| (feature, keyword())));
        self.body(block, body);
    }

    pub(crate) fn uses(&mut self, feature: Feature, location: Location) {
        self.features.push((feature, location));
    }

    pub(crate) fn refuse(
        &mut self,
        location: Location,
        summary: impl Into<String>,
        detail: impl Into<String>,
    ) {
        self.problems.push(invalid(location, summary).with_detail(detail));
    }
}

fn unknown(location: Location, name: &str, sort: FieldKind, schema: &BodySchema) -> Diagnostic {
    let (noun, other_sort) = match sort {
        FieldKind::Argument => ("argument", FieldKind::Block),
        FieldKind::Block => ("block", FieldKind::Argument),
    };
    // JSON writes blocks and arguments alike.
    if location.file.is_json() {
        let names = allowed(schema, sort).chain(allowed(schema, other_sort));
        return invalid(location, format!("There is no {name} key here")).suggesting(name, names);
    }
    let problem = invalid(location, format!("There is no {name} {noun} here"));
    let may_be_argument = sort == FieldKind::Block && matches!(schema.others, Others::Arguments);
    let is_other_sort = schema.field(name, other_sort).is_some_and(Field::is_allowed);
    if is_other_sort && sort == FieldKind::Argument {
        return problem.with_detail(format!("It is a block: write {name} {{ … }}, with no =."));
    }
    if is_other_sort {
        return problem.with_detail(format!("It is an argument: write {name} = …."));
    }
    let problem = problem.suggesting(name, allowed(schema, sort));
    if !problem.detail.is_empty() {
        return problem;
    }
    let names = allowed(schema, sort).join(", ");
    problem.with_detail(if may_be_argument {
        format!("To set an argument, write {name} = {{ … }}.")
    } else if names.is_empty() {
        format!("This place takes no {noun}s.")
    } else {
        format!("This place takes: {names}.")
    })
}

/// `None` too if the field is there under a wrong name or in a wrong form, which has its own problem.
fn missing(block: &Located<Block>, schema: &BodySchema, field: &Field) -> Option<Diagnostic> {
    if is_in_override(block) {
        return None;
    }
    let arguments = block.body.attributes.iter().map(|it| (&it.name.text, FieldKind::Argument));
    let blocks = block.body.blocks.iter().map(|it| (&it.kind.text, FieldKind::Block));
    let is_meant = arguments.chain(blocks).any(|(name, sort)| {
        let is_unlisted = sort == field.sort && schema.field(name, sort).is_none();
        name == field.name
            || (schema.is_closed() && is_unlisted && closest_name(name, [field.name]).is_some())
    });
    if is_meant {
        return None;
    }
    let needed = match field.sort {
        FieldKind::Argument => format!("{} = …", field.name),
        FieldKind::Block => a_block(field.name).replacen('A', "a", 1),
    };
    Some(invalid(block.header_location(), format!("{} needs {needed}", a_block(&block.kind.text))))
}

fn allowed(schema: &BodySchema, sort: FieldKind) -> impl Iterator<Item = &'static str> {
    let fields = schema.fields.iter();
    fields.filter(move |field| field.sort == sort && field.is_allowed()).map(|field| field.name)
}

fn describe_labels(labels: &[&str]) -> String {
    if labels.is_empty() {
        return "no label".to_owned();
    }
    labels.iter().map(|label| format!("a {label}")).join(" and ")
}
