//! What to show for the place under the pointer.

mod expression;
mod rows;
mod rules;

use std::path::Path;

use itertools::Itertools;
use tfcond_model::{Input, InputSource, Instance, Location, Role, Supply, Symbol};
use tfcond_syntax::{TextRange, TextSize};

use self::rows::Rows;
use crate::position::Position;
use crate::wording::occurrence;
use crate::{Analysis, Settings, markdown};

#[derive(Debug, Clone)]
pub struct Hover {
    pub location: Location,
    pub markdown: String,
}

impl Analysis {
    pub fn hover(&self, file: &Path, offset: TextSize) -> Option<Hover> {
        let position = self.position(file, offset)?;
        let mut page = Page {
            settings: &self.settings,
            position: &position,
            heading: None,
            is_on_reference: false,
            values: Rows::default(),
            verdicts: Rows::default(),
        };
        let is_cut = self.each_evaluation(file, |evaluation| {
            position.instances(evaluation).into_iter().for_each(|instance| page.add(instance));
        });
        page.finish(is_cut)
    }
}

/// A hover being put together from each instance in each scenario.
struct Page<'a> {
    settings: &'a Settings,
    position: &'a Position,
    heading: Option<(TextRange, String)>,
    is_on_reference: bool,
    values: Rows,
    verdicts: Rows,
}

impl Page<'_> {
    fn add(&mut self, instance: Instance) {
        let position = self.position;
        let is_in_module = position.role() == Role::Configuration;
        if let Some(rule) = position.rule(instance) {
            self.add_expression(instance);
            return self.add_rule(instance, rule);
        }
        if is_in_module && position.value().is_some() {
            return self.add_expression(instance);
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
            (Some(Symbol::Local(index)), Some(local)) => {
                self.head(local.name.range, || {
                    markdown::code(&instance.module().address(Symbol::Local(index)))
                });
                let label = occurrence(instance.frame(Symbol::Local(index)), self.settings);
                self.values.add(label, || expression::value_section(&instance.local(index), None));
            }
            (_, Some(input)) if !is_in_module => {
                let Some(index) = instance.module().variables.get_index_of(&input.name.text) else {
                    return;
                };
                // Another file may have the last word in this scenario.
                if let Supply::Input(Input { source: InputSource::File(supplier), .. }) =
                    instance.supply(index)
                    && supplier.name_location() == position.site.locate(input.name.range)
                {
                    self.add_variable(instance, index);
                }
            }
            _ => {}
        }
    }

    fn is_on_header(&self) -> bool {
        self.position
            .blocks
            .first()
            .is_some_and(|block| block.header().contains_inclusive(self.position.offset))
    }

    /// The first heading that is offered stands.
    fn head(&mut self, range: TextRange, heading: impl FnOnce() -> String) {
        self.heading.get_or_insert_with(|| (range, heading()));
    }

    fn finish(self, is_cut: bool) -> Option<Hover> {
        let (range, heading) = self.heading?;
        let is_empty = self.values.is_empty() && self.verdicts.is_empty();
        let note = match (is_empty, is_cut) {
            (true, _) => "Not evaluated: there is no instance or element to evaluate it for.",
            (false, true) => "More scenarios exist. Focus on one to see it.",
            (false, false) => "",
        };
        let (values, verdicts) = (self.values.render(), self.verdicts.render());
        let divider = if values.is_empty() || verdicts.is_empty() { "" } else { "---" };
        let markdown = [&heading, &values, divider, &verdicts, note]
            .into_iter()
            .filter(|it| !it.is_empty())
            .join("\n\n");
        Some(Hover { location: self.position.site.locate(range), markdown })
    }
}
