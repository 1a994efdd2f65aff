//! Text that is no part of any declaration, because it is broken or misplaced, and may hold a secret.

use std::sync::Arc;

use tfcond_syntax::{Attribute, Block, Item, Structure, TextRange, TextSize, is_identifier};

use super::doubt::{mentions_flag, resembles, sounds_secret, words};
use super::flow::{Flow, ModuleId};
use crate::{Located, Location, Module, SourceFile};

impl Flow<'_> {
    pub(super) fn start_at_stray_text(&mut self) {
        self.secrets.is_wary |= !self.secrets.parts.is_empty();
        for id in 0..self.tree.modules.len() {
            let module = self.module(id);
            if module.problems.is_empty() {
                continue;
            }
            for file in &module.files {
                self.start_at_broken_lines(Some(id), file);
                file.blocks().for_each(|block| self.mask_left_out(module, &block));
            }
        }
        for file in &self.root.test_files {
            self.start_at_broken_lines(None, file);
            let runs = file.blocks().filter(|block| block.kind.text == "run");
            for attribute in runs.flat_map(|run| Vec::from_iter(run.attributes())) {
                self.mask_if_named(&attribute);
            }
        }
    }

    /// Treats as secret each line with a syntax error that has something secret near it.
    fn start_at_broken_lines(&mut self, id: Option<ModuleId>, file: &Arc<SourceFile>) {
        file.attributes().for_each(|attribute| self.mask_if_named(&attribute));
        for item in file.syntax.items.iter().filter(|item| !item.errors.is_empty()) {
            let is_near_secret = self.is_near_secret(id, file, item);
            let errors = item.errors.iter().map(|error| file.site(item).locate(error.range));
            for line in errors.filter_map(value_on_line) {
                if is_near_secret || words(line.line_and_before().0).any(sounds_secret) {
                    self.follow_text(id, line.text());
                    self.secrets.literals.insert(line);
                }
            }
        }
    }

    fn is_near_secret(&self, id: Option<ModuleId>, file: &SourceFile, item: &Item) -> bool {
        let text = &file.text[file.extent(item)];
        if mentions_flag(text) || words(text).any(|word| self.names.contains(word)) {
            return true;
        }
        match &item.structure {
            // With its source, a call loses all word of which arguments are secret.
            Some(Structure::Block(block)) if block.kind.text == "module" => {
                block.body.attribute("source").is_none_or(|it| it.value.as_text().is_none())
            }
            Some(Structure::Block(_)) if id.is_some() => false,
            _ => self.secrets.is_wary,
        }
    }

    /// For a block that is repeated or overridden, or has a slip in its header.
    fn mask_left_out(&mut self, module: &Module, block: &Located<Block>) {
        let (kind, label) = (&block.kind.text, block.labels.first().map_or("", |it| &it.text));
        let is_left_out = |attribute: &Located<Attribute>, kept: Option<&Located<Attribute>>| {
            kept.is_none_or(|kept| !Arc::ptr_eq(&kept.node, &attribute.node))
        };
        if resembles(kind, "variable") {
            let kept = module.variables.get(label).and_then(|it| it.default_attribute.as_ref());
            if let Some(default) = block.attribute("default")
                && is_left_out(&default, kept)
                && self.names.iter().any(|name| resembles(label, name))
            {
                self.secrets.literals.insert(default.value_location());
            }
            return;
        }
        let kept = match module.calls.get(label) {
            _ if resembles(kind, "locals") => Some(&module.locals),
            call if resembles(kind, "module") => call.map(|call| &call.arguments),
            _ => return,
        };
        for attribute in block.attributes() {
            match kept {
                Some(kept) if is_left_out(&attribute, kept.get(&attribute.name.text)) => {
                    self.mask_if_named(&attribute)
                }
                Some(_) => {}
                None => _ = self.secrets.literals.insert(attribute.value_location()),
            }
        }
    }

    fn mask_if_named(&mut self, attribute: &Located<Attribute>) {
        let name = &attribute.name.text;
        if self.names.contains(name) || sounds_secret(name) {
            self.secrets.literals.insert(attribute.value_location());
        }
    }

    /// Follows what look like references in text that does not parse.
    pub(super) fn follow_text(&mut self, id: Option<ModuleId>, text: &str) {
        let after = |prefix| text.split(prefix).skip(1).filter_map(|rest| words(rest).next());
        for name in after("var.").chain(after("local.")) {
            match id {
                Some(id) => self.add_namesake(id, name, &[]),
                None => self.add_input(name, &[]),
            }
        }
    }
}

/// The lines of `location` from after `NAME = `. `None` where that name takes no secret.
fn value_on_line(location: Location) -> Option<Location> {
    const NEVER_SECRET: [&str; 4] = ["condition", "description", "error_message", "type"];
    let (line, before) = location.line_and_before();
    let kept = match line.split_once(" = ") {
        Some((name, _)) if NEVER_SECRET.contains(&name.trim()) => return None,
        Some((name, _)) if is_identifier(name.trim()) => name.len() + " = ".len(),
        _ => line.len() - line.trim_start().len(),
    };
    let start = TextSize::of(before) + TextSize::of(&line[..kept]);
    let end = location.file.line_end(location.range.end());
    Some(location.file.locate(TextRange::new(start, end.max(start))))
}
