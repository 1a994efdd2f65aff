//! The places where a value becomes a secret, or may have been meant to.

use std::sync::Arc;

use tfcond_eval::find_function;
use tfcond_syntax::{Attribute, Block, Expr, ExprKind};
use tfcond_value::PathStep::Key;

use super::doubt::{has_flag, mentions_flag, resembles, sounds_secret};
use super::flow::{Flow, ModuleId, ScopedAttribute};
use super::reads::is_read;
use crate::{Located, Module, SourceFile};

impl Flow<'_> {
    pub(super) fn start_at_sinks(&mut self) {
        for id in 0..self.tree.modules.len() {
            let module = self.module(id);
            for (index, variable) in module.variables.values().enumerate() {
                if !variable.marks.is_empty() || variable.may_be_secret {
                    self.add_variable(id, index, &[]);
                }
            }
            for (name, output) in &module.outputs {
                if !output.marks.is_empty() || output.may_be_secret {
                    self.add_output(id, name);
                }
            }
            for file in &module.files {
                self.start_at_doubtful_declarations(id, file);
                self.start_in_file(Some(id), file);
            }
        }
        for file in &self.root.test_files {
            self.start_in_file(None, file);
        }
        // What a module's callers pass on to it makes secrets of their variables too.
        self.drain();
        (0..self.tree.modules.len()).for_each(|id| self.start_at_stray_arguments(id));
    }

    fn add_output(&mut self, id: ModuleId, name: &str) {
        self.names.insert(name.into());
        for &(caller, call) in self.tree.callers(id) {
            let call = self.module(caller).calls[call].name.clone();
            self.mockable.entry(call).or_default().add(&[Key(name.into())]);
        }
        // An output often holds plain values beside the one that makes it sensitive.
        if let Some(value) = self.module(id).outputs.get(name).and_then(|it| it.value.as_ref()) {
            self.follow_mixture(&ScopedAttribute::new(value, Some(id)), vec![&value.value]);
        }
    }

    /// Takes in the declarations that the module leaves out: repeated, misspelt or unreadable ones.
    fn start_at_doubtful_declarations(&mut self, id: ModuleId, file: &Arc<SourceFile>) {
        let mut broken = file.syntax.items.iter().filter(|item| !item.errors.is_empty());
        self.secrets.is_wary |= broken.any(|item| mentions_flag(&file.text[file.extent(item)]));
        for block in file.blocks() {
            if block.labels.len() > 1 || block.kind.text == "locals" || !has_flag(&block) {
                continue;
            }
            if resembles(&block.kind.text, "variable") {
                self.secrets.is_wary = true;
                block.labels.iter().for_each(|name| self.add_misdeclared(id, &name.text));
            } else if !resembles(&block.kind.text, "output") {
                continue;
            }
            for default in block.attributes().filter(|it| resembles(&it.name.text, "default")) {
                self.enter(ScopedAttribute::new(&default, None), &[]);
            }
            if let Some(value) = block.attribute("value") {
                self.follow_mixture(&ScopedAttribute::new(&value, Some(id)), vec![&value.value]);
            }
        }
    }

    fn add_misdeclared(&mut self, id: ModuleId, name: &str) {
        match self.module(id).variables.get_index_of(name) {
            Some(index) => self.add_variable(id, index, &[]),
            None => self.add_namesake(id, name, &[]),
        }
    }

    /// Arguments for which no variable says whether they are secret.
    fn start_at_stray_arguments(&mut self, id: ModuleId) {
        for (index, call) in self.module(id).calls.values().enumerate() {
            let callee = self.tree.callee(id, index).map(|callee| self.module(callee));
            for name in call.arguments.keys() {
                if !callee.is_some_and(|it| it.variables.contains_key(name))
                    && (sounds_secret(name) || callee.is_some_and(|it| self.may_take_secret(it)))
                {
                    self.enter_argument(id, index, name, &[]);
                }
            }
        }
    }

    fn may_take_secret(&self, module: &Module) -> bool {
        module.variables.values().any(|variable| self.secrets.is_in(variable))
            || module.files.iter().any(|file| mentions_flag(&file.text))
    }

    fn start_in_file(&mut self, id: Option<ModuleId>, file: &Arc<SourceFile>) {
        let is_start = |written: &str| {
            let name = written.trim_start_matches("core::");
            is_sensitive(name) || is_read(name)
        };
        for block in file.blocks_calling(is_start) {
            self.start_in_block(id, &block, None);
        }
    }

    fn start_in_block(
        &mut self,
        id: Option<ModuleId>,
        block: &Located<Block>,
        for_each: Option<&Located<Attribute>>,
    ) {
        let own = block.attribute("for_each");
        let for_each = for_each.or(own.as_ref());
        for attribute in block.attributes() {
            let scoped = ScopedAttribute { attribute, module: id, for_each: for_each.cloned() };
            self.start_in_expression(&scoped, &scoped.attribute.value);
        }
        block.blocks().for_each(|nested| self.start_in_block(id, &nested, for_each));
    }

    fn start_in_expression(&mut self, scoped: &ScopedAttribute, expr: &Expr) {
        if let ExprKind::Call(call) = &expr.kind {
            if is_sensitive(call.function_name()) {
                self.secrets.sources.insert(scoped.locate(expr));
                call.arguments.iter().for_each(|argument| self.follow(scoped, argument, &[]));
            } else if is_read(call.function_name()) {
                self.add_read(scoped, expr, call);
            } else if call.function_name() == "nonsensitive"
                && let [Expr { kind: ExprKind::Call(inner), .. }] = &call.arguments[..]
                && is_sensitive(inner.function_name())
            {
                // The usual way to make a value plain, whether or not it was.
                return inner.arguments.iter().for_each(|it| self.start_in_expression(scoped, it));
            }
        }
        expr.for_each_child(&mut |child| self.start_in_expression(scoped, child));
    }
}

/// Whether it names `sensitive`, or a function that does not exist and is spelt much like it.
fn is_sensitive(name: &str) -> bool {
    name == "sensitive" || find_function(name).is_none() && resembles(name, "sensitive")
}
