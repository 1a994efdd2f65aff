//! What to show for the place under the pointer.
//!
//! The user's text goes in code spans and blocks, where it needs no escapes, which terminal
//! editors would show.

mod expression;
mod rules;
mod run;
mod terragrunt;
#[cfg(test)]
mod tests;
mod value_rows;
mod verdict_rows;

use std::path::Path;

use itertools::Itertools;
use tfcond_model::wording::enumerate;
use tfcond_model::{Input, InputSource, Instance, Location, Role, Symbol, VariableSource};
use tfcond_syntax::{Attribute, TextRange, TextSize};

use self::value_rows::ValueRows;
use self::verdict_rows::VerdictRows;
use crate::position::Position;
use crate::wording::occurrence;
use crate::{Analysis, Settings, markdown};

/// How many of the instances and scenarios that share a row it names.
const MOST_LABELS: usize = 3;
/// A longer list of names is cut to its first.
const LONGEST_LIST: usize = 80;

/// The scenario `default`, which would read as a workspace or as a variable's default.
const DEFAULT_INPUTS: &str = "the default inputs";

const NOT_EVALUATED: &str = "No value: the `count`, `for_each` or `for` around this is empty with \
    every input that tfcond knows of. To see one, set inputs in a var file or a test.";

#[derive(Debug, Clone)]
pub struct Hover {
    pub location: Location,
    pub markdown: String,
}

impl Analysis {
    pub fn hover(&self, file: &Path, offset: TextSize) -> Option<Hover> {
        let position = self.position(file, offset)?;
        if !is_on_text(&position) {
            return None;
        }
        if let Some(hover) = self.hover_on_run(&position) {
            return Some(hover);
        }
        let mut page = Page {
            settings: &self.settings,
            position: &position,
            heading: None,
            is_on_expression: false,
            note: None,
            examples: None,
            values: ValueRows::default(),
            verdicts: VerdictRows::default(),
        };
        let is_cut = self.each_evaluation(&position, |evaluation| {
            position.instances(evaluation).into_iter().for_each(|instance| page.add(instance));
        });
        page.add_signature_if_empty();
        page.finish(is_cut)
    }
}

/// On a character, or right after one: a pointer between two is rounded either way.
fn is_on_text(position: &Position) -> bool {
    let (before, after) =
        position.site.file.text.split_at(position.location().range.start().into());
    let is_text = |character: char| !character.is_whitespace();
    after.starts_with(is_text) || before.ends_with(is_text)
}

/// A hover being put together from each instance in each scenario.
struct Page<'a> {
    settings: &'a Settings,
    position: &'a Position,
    heading: Option<Heading>,
    is_on_expression: bool,
    /// A remark to end with.
    note: Option<&'static str>,
    /// Inputs that show what the rule does.
    examples: Option<String>,
    values: ValueRows,
    verdicts: VerdictRows,
}

struct Heading {
    range: TextRange,
    markdown: String,
    /// It names a value, whose type can follow it.
    takes_type: bool,
}

impl Heading {
    fn value(range: TextRange, name: &str) -> Heading {
        Heading { range, markdown: markdown::code(name), takes_type: true }
    }
}

impl Page<'_> {
    fn add(&mut self, instance: Instance) {
        let position = self.position;
        if position.role() == Role::Wrapper {
            return self.add_terragrunt(instance);
        }
        let is_in_module = position.role() == Role::Configuration;
        if let Some(rule) = position.rule(instance) {
            self.add_expression(instance);
            return self.add_rule(instance, rule);
        }
        if is_in_module && self.add_expression(instance) {
            return;
        }
        match (position.owner(instance), position.attribute.as_deref()) {
            (Some(Symbol::Variable(index)), None) if self.is_on_header() => {
                self.add_variable(instance, index)
            }
            (Some(Symbol::Call(call)), Some(argument)) => {
                for child in instance.children(call) {
                    if let Some(index) = child.module().variables.get_index_of(&argument.name.text)
                    {
                        self.add_variable(child, index);
                    }
                }
            }
            (Some(symbol @ Symbol::Local(index)), Some(local)) if position.value().is_none() => {
                self.head(|| Heading::value(local.name.range, &instance.module().address(symbol)));
                let label = occurrence(instance.frame(symbol), self.settings);
                self.values.add(label, &Ok(instance.local(index)), || None);
            }
            (_, Some(input)) if !is_in_module => self.add_input(instance, input),
            _ => {}
        }
    }

    /// For an attribute of a var file or a test.
    fn add_input(&mut self, instance: Instance, input: &Attribute) {
        let Some(index) = instance.module().variables.get_index_of(&input.name.text) else {
            return;
        };
        // Another file may have the last word in this scenario.
        if let VariableSource::Input(Input { source: InputSource::File(supplier), .. }) =
            instance.variable_source(index)
            && supplier.name_location() == self.position.site.locate(input.name.range)
        {
            self.add_variable(instance, index);
        }
    }

    fn is_on_header(&self) -> bool {
        let Position { blocks, offset, .. } = self.position;
        blocks.first().is_some_and(|block| block.header().contains_inclusive(*offset))
    }

    /// The first heading that is offered stands.
    fn head(&mut self, heading: impl FnOnce() -> Heading) {
        self.heading.get_or_insert_with(heading);
    }

    fn finish(self, is_cut: bool) -> Option<Hover> {
        let Heading { range, markdown: mut heading, takes_type } = self.heading?;
        if takes_type && let Some(ty) = self.values.shared_type() {
            heading = format!("{heading}: {}", markdown::code(&ty));
        }
        let (mut values, verdicts) = (self.values.render(), self.verdicts.render());
        if values.is_empty() && (self.is_on_expression || verdicts.is_empty()) {
            values = NOT_EVALUATED.to_owned();
        }
        let divider = if values.is_empty() || verdicts.is_empty() { "" } else { "---" };
        let rest = if is_cut { "Not all var files, test runs and callers are shown." } else { "" };
        let note = self.note.unwrap_or_default();
        let examples = markdown::block("hcl", &self.examples.unwrap_or_default());
        // Without a title, `# passes` would read as one more verdict.
        let title = if examples.is_empty() { "" } else { "Made-up inputs, to show what it tests:" };
        let parts = [&heading, &values, note, divider, &verdicts, rest, title, &examples];
        let markdown = parts.into_iter().filter(|part| !part.is_empty()).join("\n\n");
        Some(Hover { location: self.position.site.locate(range), markdown })
    }
}

/// The instances and scenarios that share a row; `None` if there is no other than the plain one.
fn name_labels(labels: &[String], has_peers: bool, format: fn(&str) -> String) -> Option<String> {
    if !has_peers && labels.iter().all(String::is_empty) {
        return None;
    }
    let name =
        |label: &String| if label.is_empty() { DEFAULT_INPUTS.to_owned() } else { format(label) };
    let names = labels.iter().unique().map(name).collect_vec();
    let list = enumerate(&names, MOST_LABELS);
    if list.len() > LONGEST_LIST && names.len() > 1 {
        return Some(format!("{} and {} more", names[0], names.len() - 1));
    }
    Some(list)
}
