//! The places where a value becomes a secret, or may have been meant to.

use std::sync::Arc;

use tfcond_eval::find_function;
use tfcond_syntax::{Attribute, Block, Call, Expr, ExprKind};

use super::doubt::{extent, has_flag, mentions_flag, resembles, sounds_secret};
use super::flow::{Flow, Place};
use super::parts::Part;
use super::reads::is_read;
use crate::{Located, SourceFile};

impl Flow<'_> {
    pub(super) fn start_at_sinks(&mut self) {
        for member in 0..self.tree.modules.len() {
            let module = self.module(member);
            for (index, variable) in module.variables.values().enumerate() {
                if !variable.marks.is_empty() || variable.may_be_secret {
                    self.add_variable(member, index, &[]);
                }
            }
            for (name, output) in &module.outputs {
                if !output.marks.is_empty() || output.may_be_secret {
                    self.add_output(member, name);
                }
            }
            for file in &module.files {
                self.start_at_doubtful_declarations(member, file);
                file.blocks().for_each(|block| self.start_in_block(Some(member), &block, None));
            }
        }
        for file in &self.root.test_files {
            file.blocks().for_each(|block| self.start_in_block(None, &block, None));
        }
        // What a module's callers pass on to it makes secrets of their variables too.
        self.drain();
        (0..self.tree.modules.len()).for_each(|member| self.start_at_stray_arguments(member));
    }

    fn add_output(&mut self, member: usize, name: &str) {
        self.names.insert(name.into());
        for &(caller, call) in self.tree.callers(member) {
            let call = self.module(caller).calls[call].name.clone();
            self.mockable.entry(call).or_default().add(&[Part::Named(name.into())]);
        }
        // An output often holds plain values beside the one that makes it sensitive.
        if let Some(value) = self.module(member).outputs.get(name).and_then(|it| it.value.as_ref())
        {
            self.follow_mixture(&Place::new(value, Some(member)), vec![&value.value]);
        }
    }

    /// Takes in the declarations that the module leaves out: repeated, misspelt or unreadable ones.
    fn start_at_doubtful_declarations(&mut self, member: usize, file: &Arc<SourceFile>) {
        let mut broken = file.syntax.items.iter().filter(|item| !item.errors.is_empty());
        self.secrets.is_wary |= broken.any(|item| mentions_flag(&file.text[extent(file, item)]));
        let blocks =
            file.blocks().filter(|block| block.labels.len() < 2 && block.kind.text != "locals");
        for block in blocks.filter(|block| has_flag(block)) {
            if resembles(&block.kind.text, "variable") {
                self.secrets.is_wary = true;
                block.labels.iter().for_each(|name| self.add_misdeclared(member, &name.text));
            } else if !resembles(&block.kind.text, "output") {
                continue;
            }
            for default in block.attributes().filter(|it| resembles(&it.name.text, "default")) {
                self.enter(Place::new(&default, None), &[]);
            }
            if let Some(value) = block.attribute("value") {
                self.follow_mixture(&Place::new(&value, Some(member)), vec![&value.value]);
            }
        }
    }

    fn add_misdeclared(&mut self, member: usize, name: &str) {
        match self.module(member).variables.get_index_of(name) {
            Some(index) => self.add_variable(member, index, &[]),
            None => self.add_namesake(member, name, &[]),
        }
    }

    /// Arguments for which no variable says whether they are secret.
    fn start_at_stray_arguments(&mut self, member: usize) {
        for (index, call) in self.module(member).calls.values().enumerate() {
            let callee = self.tree.callee(member, index).map(|callee| self.module(callee));
            let variables = callee.map(|callee| &callee.variables);
            let has_secret = variables.is_some_and(|variables| {
                variables.values().any(|variable| self.secrets.is_in(variable))
            });
            let may_have_secret = || {
                let mut files = callee.into_iter().flat_map(|callee| &callee.files);
                has_secret || files.any(|file| mentions_flag(&file.text))
            };
            let strays = (call.arguments.values())
                .filter(|it| variables.is_none_or(|all| !all.contains_key(&it.name.text)))
                .filter(|it| sounds_secret(&it.name.text) || may_have_secret());
            for argument in strays.collect::<Vec<_>>() {
                self.enter(self.argument(member, index, argument), &[]);
            }
        }
    }

    fn start_in_block(
        &mut self,
        member: Option<usize>,
        block: &Located<Block>,
        for_each: Option<&Located<Attribute>>,
    ) {
        let own = block.attribute("for_each");
        let for_each = for_each.or(own.as_ref());
        for attribute in block.body.attributes.iter().filter(|it| has_work(&it.value)) {
            let attribute = block.site.holding(attribute);
            let place = Place { attribute, member, for_each: for_each.cloned() };
            self.start_in_expression(&place, &place.attribute.value);
        }
        block.blocks().for_each(|nested| self.start_in_block(member, &nested, for_each));
    }

    fn start_in_expression(&mut self, place: &Place, expr: &Expr) {
        if let ExprKind::Call(call) = &expr.kind {
            if is_sensitive(call) {
                self.secrets.sources.insert(place.locate(expr));
                call.arguments.iter().for_each(|argument| self.follow(place, argument, &[]));
            } else if is_read(call) {
                self.add_read(place, expr, call);
            } else if call.function_name() == "nonsensitive"
                && let [Expr { kind: ExprKind::Call(inner), .. }] = &call.arguments[..]
                && is_sensitive(inner)
            {
                // The usual way to make a value plain, whether or not it was.
                return inner.arguments.iter().for_each(|it| self.start_in_expression(place, it));
            }
        }
        expr.for_each_child(&mut |child| self.start_in_expression(place, child));
    }
}

/// Whether it calls `sensitive`, or a function that does not exist and is spelt much like it.
fn is_sensitive(call: &Call) -> bool {
    let name = call.function_name();
    name == "sensitive" || find_function(name).is_none() && resembles(name, "sensitive")
}

fn has_work(expr: &Expr) -> bool {
    let mut found = matches!(&expr.kind, ExprKind::Call(it) if is_sensitive(it) || is_read(it));
    expr.for_each_child(&mut |child| found = found || has_work(child));
    found
}
