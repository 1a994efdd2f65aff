//! Holds a file or a block to its schema.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::{Feature, closest_name};
use tfcond_syntax::{Attribute, Block, ExprKind, Structure};

use super::{Entry, Others, Schema, Shape, Sort};
use crate::module::definition::{a_block, invalid, is_in_override};
use crate::{Diagnostic, Located, Location, SourceFile};

/// Gathers what is wrong with the bodies that it is shown, and what they need of a release.
#[derive(Default)]
pub(crate) struct Checker {
    pub(crate) problems: Vec<Diagnostic>,
    pub(crate) features: Vec<(Feature, Location)>,
}

impl Checker {
    /// A syntax error may put text in the wrong body, so it is the only word on its item.
    pub(crate) fn file(&mut self, file: &Arc<SourceFile>, schema: &Schema) {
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
                    self.nested_block(&site.holding(block), schema, &mut seen);
                    schema.has_block(&block.kind.text)
                }
                None => continue,
            };
            if !item.errors.is_empty() || (is_broken && !is_listed) {
                self.problems.truncate(reported);
            }
        }
    }

    /// Checks the body of `block`, at every depth.
    pub(crate) fn body(&mut self, block: &Located<Block>, schema: &Schema) {
        let reported = self.problems.len();
        self.parts(block.attributes(), block.blocks(), schema);
        if block.body.has_gaps {
            return self.problems.truncate(reported);
        }
        for entry in schema.entries.iter().filter(|entry| entry.is_required) {
            self.problems.extend(missing(block, schema, entry));
        }
    }

    /// Checks some of the parts of one body, and so not what it lacks.
    pub(crate) fn parts(
        &mut self,
        attributes: impl IntoIterator<Item = Located<Attribute>>,
        blocks: impl IntoIterator<Item = Located<Block>>,
        schema: &Schema,
    ) {
        for attribute in attributes {
            self.argument(&attribute, schema);
        }
        let mut seen = Vec::new();
        for block in blocks {
            self.nested_block(&block, schema, &mut seen);
        }
    }

    fn argument(&mut self, attribute: &Located<Attribute>, schema: &Schema) {
        if attribute.value.kind == ExprKind::Invalid {
            return;
        }
        let name = attribute.name.text.as_str();
        let Some(entry) = schema.entry(name, Sort::Argument) else {
            if schema.is_closed() {
                self.problems.push(unknown(
                    attribute.name_location(),
                    name,
                    Sort::Argument,
                    schema,
                ));
            }
            return;
        };
        if let Shape::RefusedArgument { advice } = entry.shape {
            let summary = format!("{name} is not allowed here");
            return self.refuse(attribute.name_location(), summary, advice);
        }
        self.features.extend(entry.feature.map(|feature| (feature, attribute.name_location())));
        if let Some(check) = entry.value_check {
            check(self, attribute);
        }
    }

    /// `seen` holds the earlier blocks of the same body that may not be repeated.
    fn nested_block(&mut self, block: &Located<Block>, schema: &Schema, seen: &mut Vec<&str>) {
        let kind = block.kind.text.as_str();
        let keyword = || block.site.locate(block.kind.range);
        let Some(entry) = schema.entry(kind, Sort::Block) else {
            match schema.others {
                Others::Anything => {}
                Others::AnythingAround(nested) => self.body(block, nested),
                Others::Nothing | Others::Arguments => {
                    self.problems.push(unknown(keyword(), kind, Sort::Block, schema))
                }
            }
            return;
        };
        let (labels, body) = match entry.shape {
            Shape::Block { labels, body } => (labels, body),
            Shape::RefusedBlock { advice } => {
                let summary = format!("{} is not allowed here", a_block(kind));
                return self.refuse(block.header_location(), summary, advice);
            }
            Shape::Argument | Shape::RefusedArgument { .. } => return,
        };
        if block.labels.len() != labels.len() {
            let summary = format!("{} takes {}", a_block(kind), describe_labels(labels));
            return self.problems.push(invalid(block.header_location(), summary));
        }
        if entry.is_single {
            if seen.contains(&entry.name) {
                let summary = format!("Only one {kind} block is allowed here");
                return self.refuse(block.header_location(), summary, "There is another above.");
            }
            seen.push(entry.name);
        }
        self.features.extend(entry.feature.map(|feature| (feature, keyword())));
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

fn unknown(location: Location, name: &str, sort: Sort, schema: &Schema) -> Diagnostic {
    let (noun, other_sort) = match sort {
        Sort::Argument => ("argument", Sort::Block),
        Sort::Block => ("block", Sort::Argument),
    };
    // JSON writes blocks and arguments alike.
    if location.file.is_json() {
        let names = allowed(schema, sort).chain(allowed(schema, other_sort));
        return invalid(location, format!("There is no {name} key here")).suggesting(name, names);
    }
    let problem = invalid(location, format!("There is no {name} {noun} here"));
    let may_be_argument = sort == Sort::Block && matches!(schema.others, Others::Arguments);
    let is_other_sort = schema.entry(name, other_sort).is_some_and(Entry::is_allowed);
    if is_other_sort && sort == Sort::Argument {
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

/// `None` too if the entry is there under a wrong name or in a wrong form, which has its own problem.
fn missing(block: &Located<Block>, schema: &Schema, entry: &Entry) -> Option<Diagnostic> {
    if is_in_override(block) {
        return None;
    }
    let arguments = block.body.attributes.iter().map(|it| (&it.name.text, Sort::Argument));
    let blocks = block.body.blocks.iter().map(|it| (&it.kind.text, Sort::Block));
    let is_meant = arguments.chain(blocks).any(|(name, sort)| {
        let is_unlisted = sort == entry.sort() && schema.entry(name, sort).is_none();
        name == entry.name
            || (schema.is_closed() && is_unlisted && closest_name(name, [entry.name]).is_some())
    });
    if is_meant {
        return None;
    }
    let needed = match entry.sort() {
        Sort::Argument => format!("{} = …", entry.name),
        Sort::Block => a_block(entry.name).replacen('A', "a", 1),
    };
    Some(invalid(block.header_location(), format!("{} needs {needed}", a_block(&block.kind.text))))
}

fn allowed(schema: &Schema, sort: Sort) -> impl Iterator<Item = &'static str> {
    let entries = schema.entries.iter();
    entries.filter(move |entry| entry.sort() == sort && entry.is_allowed()).map(|entry| entry.name)
}

fn describe_labels(labels: &[&str]) -> String {
    if labels.is_empty() {
        return "no label".to_owned();
    }
    labels.iter().map(|label| format!("a {label}")).join(" and ")
}
