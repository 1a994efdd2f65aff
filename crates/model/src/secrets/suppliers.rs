//! Follows secrets into var files and tests.

use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::PathStep::{self, Key};

use super::doubt::{has_flag, resembles, sounds_secret, words};
use super::flow::{Flow, ScopedAttribute};
use super::parts::{ValuePath, step_for};
use crate::{Located, SourceFile};

impl Flow<'_> {
    pub(super) fn follow_into_suppliers(&mut self) {
        let mut suppliers: Vec<(Located<Attribute>, &str)> = Vec::new();
        let blocks: Vec<_> = self.root.test_files.iter().flat_map(SourceFile::blocks).collect();
        let mut given: Vec<_> =
            self.root.var_files.iter().flat_map(SourceFile::attributes).collect();
        for block in &blocks {
            self.read_test_block(block, &mut given);
            if let ("variable", [name]) = (block.kind.text.as_str(), &block.labels[..]) {
                suppliers.extend(block.attribute("default").map(|it| (it, name.text.as_str())));
                if has_flag(block) || block.body.has_gaps {
                    self.add_input(&name.text, &[]);
                }
            }
        }
        self.drain();
        for attribute in &given {
            let name = attribute.name.text.as_str();
            if !self.is_declared(name) && self.may_be_secret_input(name) {
                self.add_input(name, &[]);
            }
            suppliers.push((attribute.clone(), name));
        }

        for scenario in self.root.configured {
            for entry in scenario.vars.iter().chain(&scenario.env) {
                let name = entry.attribute.name.text.trim_start_matches("TF_VAR_");
                if !self.is_declared(name) && self.may_be_secret_input(name) {
                    self.add_input(name, &[]);
                }
                suppliers.push((entry.attribute.clone(), name));
            }
        }

        // One input of a test may be made from another.
        let mut known = 0;
        while known < self.input_paths() {
            known = self.input_paths();
            for (attribute, name) in &suppliers {
                for path in self.secrets.inputs.get(*name).cloned().unwrap_or_default().0 {
                    self.enter(ScopedAttribute::new(attribute, None), &path);
                }
            }
            self.drain();
        }
        // The module may have a variable for an input that only a test makes a secret of.
        for (name, parts) in self.secrets.inputs.clone() {
            parts.0.iter().for_each(|path| self.add_root_variable(&name, path));
        }
        self.drain();
    }

    pub(super) fn add_root_variable(&mut self, name: &str, path: &[PathStep]) {
        self.add_input(name, path);
        for id in 0..self.tree.root_count {
            if let Some(index) = self.module(id).variables.get_index_of(name) {
                self.add_variable(id, index, path);
            }
        }
    }

    fn input_paths(&self) -> usize {
        self.secrets.inputs.values().map(|parts| parts.0.len()).sum()
    }

    fn is_declared(&self, name: &str) -> bool {
        self.tree.modules[..self.tree.root_count].iter().any(|it| it.variables.contains_key(name))
    }

    fn may_be_secret_input(&self, name: &str) -> bool {
        sounds_secret(name) || self.secrets.inputs.keys().any(|input| resembles(name, input))
    }

    /// Follows secrets into mocks, and adds the inputs that `block` sets to `given`.
    fn read_test_block(&mut self, block: &Located<Block>, given: &mut Vec<Located<Attribute>>) {
        let kind = block.kind.text.as_str();
        if kind != "variable" && resembles(kind, "variables")
            || block.labels.is_empty() && kind == "variable"
        {
            given.extend(block.attributes());
        } else if kind.starts_with("override") || kind.starts_with("mock") {
            self.follow_into_mock(block);
        }
        for nested in block.blocks() {
            let first = given.len();
            self.read_test_block(&nested, given);
            // A run's input that nothing declares is reported, and so quoted.
            for stray in &given[first..] {
                if !self.is_declared(&stray.name.text) && !self.secrets.inputs.is_empty() {
                    self.secrets.literals.insert(stray.value_location());
                }
            }
        }
    }

    fn follow_into_mock(&mut self, block: &Located<Block>) {
        let target = block.attribute("target").map(|it| it.value_location());
        let labels = block.labels.iter().map(|label| label.text.as_str());
        let names = target.iter().flat_map(|it| words(it.text())).chain(labels);
        let mocked = names.filter_map(|name| self.mockable.get(name));
        let paths: Vec<ValuePath> = mocked.flat_map(|parts| parts.0.clone()).collect();
        let may_be_secret = |name: &str| {
            let is_meant = |path: &ValuePath| matches!(&path[..], [Key(it)] if resembles(name, it));
            sounds_secret(name) || paths.iter().any(is_meant)
        };
        for attribute in block.attributes().filter(|it| it.name.text != "target") {
            let scoped = ScopedAttribute::new(&attribute, None);
            let items = match &attribute.value.kind {
                ExprKind::Object(items) => &items[..],
                ExprKind::Variable(_) => continue,
                _ => &[],
            };
            let guessed = items.iter().filter(|it| it.key.as_text().is_some_and(may_be_secret));
            for path in guessed.map(|item| vec![step_for(&item.key)]).chain(paths.clone()) {
                self.enter(scoped.clone(), &path);
            }
        }
    }
}
