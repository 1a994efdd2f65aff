//! The places where a value becomes a secret, or may have been meant to.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::find_function;
use tfcond_syntax::{Attribute, Block, Expr, ExprKind, Structure};
use tfcond_value::PathStep::Key;

use super::doubt::{has_flag, mentions_flag, resembles, sounds_secret};
use super::flow::{Flow, ModuleId, ScopedAttribute};
use super::reads::is_read;
use crate::module::SecretStarts;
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
            let starts = module.secret_starts.get_or_init(|| find_starts(&module.files));
            self.secrets.is_wary |= starts.has_broken_flag;
            starts.flagged_blocks.iter().for_each(|block| self.start_at_declaration(id, block));
            self.start_at_calls(Some(id), starts);
        }
        let mut in_tests = SecretStarts::default();
        self.root.test_files.iter().for_each(|file| add_calls_in_file(file, &mut in_tests));
        self.start_at_calls(None, &in_tests);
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
    fn start_at_declaration(&mut self, id: ModuleId, block: &Located<Block>) {
        if resembles(&block.kind.text, "variable") {
            self.secrets.is_wary = true;
            block.labels.iter().for_each(|name| self.add_misdeclared(id, &name.text));
        }
        for default in block.attributes().filter(|it| resembles(&it.name.text, "default")) {
            self.enter(ScopedAttribute::new(&default, None), &[]);
        }
        if let Some(value) = block.attribute("value") {
            self.follow_mixture(&ScopedAttribute::new(&value, Some(id)), vec![&value.value]);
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

    fn start_at_calls(&mut self, module: Option<ModuleId>, starts: &SecretStarts) {
        for (attribute, for_each) in starts.calls.iter().cloned() {
            let scoped = ScopedAttribute { attribute, module, for_each };
            self.start_in_expression(&scoped, &scoped.attribute.value);
        }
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

fn find_starts(files: &[Arc<SourceFile>]) -> SecretStarts {
    let mut starts = SecretStarts::default();
    for file in files {
        for item in &file.syntax.items {
            starts.has_broken_flag |=
                !item.errors.is_empty() && mentions_flag(&file.text[file.extent(item)]);
            if let Some(Structure::Block(block)) = &item.structure
                && is_flagged_declaration(block)
            {
                starts.flagged_blocks.push(file.site(item).holding(block));
            }
        }
        add_calls_in_file(file, &mut starts);
    }
    starts
}

fn is_flagged_declaration(block: &Block) -> bool {
    let kind = &block.kind.text;
    block.labels.len() <= 1
        && !matches!(kind.as_str(), "locals" | "module")
        && has_flag(block)
        && (resembles(kind, "variable") || resembles(kind, "output"))
}

fn add_calls_in_file(file: &Arc<SourceFile>, starts: &mut SecretStarts) {
    let is_start = |written: &str| {
        let name = written.trim_start_matches("core::");
        is_read(name) || is_sensitive(name)
    };
    let names = file.called_functions().filter(|name| is_start(name)).collect_vec();
    for block in file.blocks_calling(|name| names.contains(&name)) {
        add_calls_in_block(&block, None, &names, starts);
    }
}

fn add_calls_in_block(
    block: &Located<Block>,
    for_each: Option<&Located<Attribute>>,
    names: &[&str],
    starts: &mut SecretStarts,
) {
    let own = block.attribute("for_each");
    let for_each = for_each.or(own.as_ref());
    for attribute in block.attributes() {
        let mut is_start = false;
        attribute.value.for_each_call(&mut |call| is_start |= names.contains(&&*call.name.text));
        if is_start {
            starts.calls.push((attribute, for_each.cloned()));
        }
    }
    block.blocks().for_each(|nested| add_calls_in_block(&nested, for_each, names, starts));
}

/// Whether it names `sensitive`, or a function that does not exist and is spelt much like it.
fn is_sensitive(name: &str) -> bool {
    name == "sensitive" || find_function(name).is_none() && resembles(name, "sensitive")
}
