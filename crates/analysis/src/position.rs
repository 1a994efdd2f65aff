//! What stands at a place in a file, and each way that it is evaluated.

use std::path::Path;
use std::sync::Arc;

use tfcond_model::{
    Cursor, Environment, Evaluation, Frame, Instance, Location, ResourceAddress, Role, Rule, Site,
    Symbol, iterator_name,
};
use tfcond_syntax::{Attribute, Block, ExprKind, Structure, TextRange, TextSize};

use crate::Analysis;

/// How many turns of `for` expressions are followed to one place.
const MOST_TURNS: usize = 1000;

pub(crate) struct Position {
    pub(crate) site: Site,
    /// Counts from the site.
    pub(crate) offset: TextSize,
    /// The enclosing blocks, the outermost first.
    pub(crate) blocks: Vec<Arc<Block>>,
    pub(crate) attribute: Option<Arc<Attribute>>,
}

impl Analysis {
    pub(crate) fn position(&self, path: &Path, offset: TextSize) -> Option<Position> {
        let file = self
            .snapshot
            .file(path, Some(Role::of(path)).filter(|&role| role != Role::Data)?)
            .ok()?;
        let item = file.syntax.items.iter().rfind(|item| item.range.contains_inclusive(offset))?;
        let mut position = Position {
            site: file.site(item),
            offset: offset - item.range.start(),
            blocks: Vec::new(),
            attribute: None,
        };
        let mut inner = item.structure.clone();
        while let Some(Structure::Block(block)) = inner {
            let holds = |range: TextRange| range.contains_inclusive(position.offset);
            let attribute =
                block.body.attributes.iter().find(|it| holds(it.name.range.cover(it.value.range)));
            let nested = || {
                block.body.blocks.iter().find(|it| holds(it.range)).cloned().map(Structure::Block)
            };
            inner = attribute.cloned().map(Structure::Attribute).or_else(nested);
            position.blocks.push(block);
        }
        if let Some(Structure::Attribute(attribute)) = inner {
            position.attribute = Some(attribute);
        }
        Some(position)
    }
}

impl Position {
    pub(crate) fn location(&self) -> Location {
        self.site.locate(TextRange::empty(self.offset))
    }

    pub(crate) fn role(&self) -> Role {
        self.site.file.role
    }

    /// The attribute, if the position is in its value.
    pub(crate) fn value(&self) -> Option<&Attribute> {
        self.attribute
            .as_deref()
            .filter(|attribute| attribute.value.range.contains_inclusive(self.offset))
    }

    /// The instances in which this place is evaluated.
    pub(crate) fn instances<'e>(&self, evaluation: &'e Evaluation) -> Vec<Instance<'e>> {
        let (root, dir) = (evaluation.root_instance(), self.site.file.path.parent());
        let is_own = |instance: &Instance| Some(instance.module().dir.as_path()) == dir;
        match self.role() {
            Role::Configuration if is_own(&root) => vec![root],
            Role::Configuration => evaluation.instances().filter(is_own).collect(),
            _ if !evaluation.scenario.files.contains(&self.site.file.path) => Vec::new(),
            _ if self.blocks.first().is_some_and(|block| block.kind.text == "run") => {
                let is_this_run = evaluation
                    .scenario
                    .run()
                    .is_some_and(|run| run.block.location().contains(&self.location()));
                is_this_run.then_some(root).into_iter().collect()
            }
            _ => vec![root],
        }
    }

    pub(crate) fn rule<'e>(&self, instance: Instance<'e>) -> Option<&'e Rule> {
        let location = self.location();
        instance.rules().find(|rule| rule.block.location().contains(&location))
    }

    /// The declaration that this place is a part of.
    pub(crate) fn owner(&self, instance: Instance) -> Option<Symbol> {
        let module = instance.module();
        let scoped_data = self
            .blocks
            .get(1)
            .filter(|block| block.kind.text == "data" && self.blocks[0].kind.text == "check");
        let block = scoped_data.or(self.blocks.first())?;
        let name = || block.labels.first().map(|label| &label.text);
        match block.kind.text.as_str() {
            "run" => Some(Symbol::Run),
            _ if self.role() != Role::Configuration => None,
            "variable" => module.variables.get_index_of(name()?).map(Symbol::Variable),
            "locals" => {
                module.locals.get_index_of(&self.attribute.as_ref()?.name.text).map(Symbol::Local)
            }
            "module" => module.calls.get_index_of(name()?).map(Symbol::Call),
            "output" => module.outputs.get_index_of(name()?).map(Symbol::Output),
            "check" => module.checks.get_index_of(name()?).map(Symbol::Check),
            "provider" | "import" => Some(Symbol::Console),
            _ => module
                .resources
                .get_index_of(&ResourceAddress::of_block(block)?)
                .map(Symbol::Resource),
        }
    }

    /// One frame for each instance of the owner; a single one in its `count` or `for_each`.
    pub(crate) fn frames<'e>(&self, instance: Instance<'e>) -> Vec<Frame<'e>> {
        let Some(owner) = self.owner(instance) else { return Vec::new() };
        let repeat = instance.module().repeat(owner).attribute();
        if repeat.is_some_and(|repeat| repeat.value_location().contains(&self.location())) {
            return vec![instance.frame(owner)];
        }
        let rule = self.rule(instance).map(|rule| rule.kind);
        instance.frames(owner).map(|frame| Frame { rule, ..frame }).collect()
    }

    /// The innermost expression here, once for each turn of the `dynamic` blocks and `for`
    /// expressions around it, with the keys of those turns.
    pub(crate) fn cursors<'e>(&'e self, frame: Frame<'e>) -> Vec<(String, Cursor<'e>)> {
        let Some(attribute) = self.value() else { return Vec::new() };
        let mut environments = vec![(String::new(), Environment::new(&self.site, frame))];
        for dynamic in self.blocks.iter().filter(|block| block.kind.text == "dynamic") {
            let Some(for_each) = dynamic
                .body
                .attribute("for_each")
                .filter(|it| !it.value.range.contains_inclusive(self.offset))
            else {
                continue;
            };
            let mut inner = Vec::new();
            for (turn, environment) in &environments {
                let Ok(collection) = environment.at(&for_each.value).value() else { continue };
                let elements = environment
                    .dynamic_elements(iterator_name(dynamic), &collection)
                    .into_iter()
                    .flatten();
                inner.extend(
                    elements
                        .enumerate()
                        .map(|(index, it)| (format!("{turn}[{index}]"), it))
                        .take(MOST_TURNS - inner.len()),
                );
            }
            environments = inner;
        }
        let range = TextRange::empty(self.offset);
        let cursors = environments.into_iter().flat_map(|(outer, environment)| {
            cursors_at(environment.at(&attribute.value), range)
                .into_iter()
                .map(move |(turn, it)| (format!("{outer}{turn}"), it))
        });
        cursors.take(MOST_TURNS).collect()
    }
}

/// The innermost expression of `cursor` around `range`, once for each turn of the `for`
/// expressions on the way, with the keys of those turns.
pub(crate) fn cursors_at(cursor: Cursor, range: TextRange) -> Vec<(String, Cursor)> {
    let mut found = Vec::new();
    descend(cursor, range, String::new(), &mut found);
    found
}

fn descend<'e>(
    cursor: Cursor<'e>,
    range: TextRange,
    turn: String,
    found: &mut Vec<(String, Cursor<'e>)>,
) {
    let mut inner = None;
    cursor.expr.for_each_child(&mut |child| {
        let is_name =
            std::ptr::eq(child, cursor.split().0) && matches!(child.kind, ExprKind::Variable(_));
        if child.range.contains_range(range) && range.start() < child.range.end() && !is_name {
            inner = Some(child);
        }
    });
    match (inner, &cursor.expr.kind) {
        (None, _) => found.push((turn, cursor)),
        (Some(inner), ExprKind::For(it)) if !std::ptr::eq(inner, &it.collection) => {
            let is_filter = it.filter.as_ref().is_some_and(|filter| std::ptr::eq(filter, inner));
            let collection = cursor.at(&it.collection).value().ok();
            // Of an unknown or secret collection, one turn that shows nothing stands for all.
            if let Some(collection) =
                collection.filter(|it| !it.is_known() || !it.marks().is_empty())
            {
                return descend(
                    cursor.any_iteration(it, &collection).at(inner),
                    range,
                    turn,
                    found,
                );
            }
            for iteration in cursor.iterations(it).filter(|turn| is_filter || turn.is_kept(it)) {
                if found.len() == MOST_TURNS {
                    break;
                }
                descend(
                    iteration.environment.at(inner),
                    range,
                    format!("{turn}{}", iteration.key),
                    found,
                );
            }
        }
        (Some(inner), _) => descend(cursor.at(inner), range, turn, found),
    }
}
