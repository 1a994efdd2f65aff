//! What stands at a place in a file, and each way that it is evaluated.

use std::path::Path;
use std::sync::Arc;

use tfcond_eval::references;
use tfcond_model::{
    Cursor, Environment, Evaluation, Frame, Instance, Location, Module, ResourceAddress, Role,
    Rule, RuleKind, Site, SourceFile, Symbol, iterator_name,
};
use tfcond_syntax::{Attribute, Block, Expr, TextRange, TextSize};

use crate::Analysis;
use crate::descent::{MOST_TURNS, cursors_at};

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
        Position::new(&self.source(path)?, offset)
    }

    /// `None` outside a validation, a precondition, a postcondition or an assertion.
    pub(crate) fn position_in_rule(&self, path: &Path, offset: TextSize) -> Option<Position> {
        self.position(path, offset).filter(|position| position.rule_kind().is_some())
    }

    /// `None` for a file that is not one of Terraform's.
    pub(crate) fn source(&self, path: &Path) -> Option<Arc<SourceFile>> {
        match Role::of(path) {
            Role::Data => None,
            role => self.snapshot.reader().file(path, role).ok(),
        }
    }
}

impl Position {
    pub(crate) fn new(file: &Arc<SourceFile>, offset: TextSize) -> Option<Position> {
        let nodes = file.syntax.nodes_at(&file.text, offset)?;
        Some(Position {
            site: file.site(nodes.item),
            offset: nodes.offset,
            blocks: nodes.blocks.into_iter().cloned().collect(),
            attribute: nodes.attribute.cloned(),
        })
    }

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

    /// The innermost expression here.
    pub(crate) fn expression(&self) -> Option<&Expr> {
        self.value()?.value.path_to(TextRange::empty(self.offset)).last()
    }

    pub(crate) fn rule_kind(&self) -> Option<RuleKind> {
        RuleKind::of_block(&self.blocks.get(1..)?.last()?.kind.text)
    }

    /// The instances in which this place is evaluated.
    pub(crate) fn instances<'e>(&self, evaluation: &'e Evaluation) -> Vec<Instance<'e>> {
        let (root, dir) = (evaluation.root_instance(), self.site.file.path.parent());
        match self.role() {
            Role::Wrapper if evaluation.root.working_folder.is_some() => vec![root],
            // A wrapper takes a module's files from several folders.
            Role::Configuration if self.is_in(root.module()) => vec![root],
            Role::Configuration => dir.map(|dir| evaluation.instances_of(dir)).unwrap_or_default(),
            _ if !evaluation.scenario.loads(&self.site.file.path) => Vec::new(),
            _ if self.blocks.first().is_some_and(|block| block.kind.text == "run") => {
                let is_this_run = evaluation
                    .scenario
                    .run()
                    .is_some_and(|run| run.block.location().contains(&self.location()));
                if is_this_run { vec![root] } else { Vec::new() }
            }
            _ => vec![root],
        }
    }

    /// The variable whose input has its name or its value here, in a wrapper's file, and that text.
    pub(crate) fn wrapper_input(&self, root: Instance) -> Option<(usize, Location)> {
        let (reader, here) = (root.evaluation.reader, self.location());
        (0..root.module().variables.len()).find_map(|index| {
            let input = root.computed_input(index)?;
            let (entry, origin) = (input.entry(reader), input.origin(reader, &[]));
            let origin =
                if origin.is_exact { [origin.key, Some(origin.value)] } else { [None, None] };
            let mut places = [entry.key, Some(entry.value)].into_iter().chain(origin).flatten();
            Some((index, places.find(|it| it.contains(&here))?))
        })
    }

    pub(crate) fn rule<'e>(&self, instance: Instance<'e>) -> Option<&'e Rule> {
        let location = self.location();
        instance.rules().find(|rule| rule.block.location().contains(&location))
    }

    /// The declaration that this place is a part of.
    pub(crate) fn owner(&self, instance: Instance) -> Option<Symbol> {
        self.owner_in(instance.module())
    }

    fn owner_in(&self, module: &Module) -> Option<Symbol> {
        let block = match self.blocks.as_slice() {
            [outer, inner, ..] if outer.kind.text == "check" && inner.kind.text == "data" => inner,
            blocks => blocks.first()?,
        };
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

    /// Whether this place is in `module`, and all that is shown for it is made from variables and
    /// locals.
    pub(crate) fn rests_only_on_inputs(&self, module: &Module) -> bool {
        let Some(owner) = self.owner_in(module).filter(|_| self.is_in(module)) else {
            return false;
        };
        let (mut starts, mut read) = (Vec::new(), Vec::from_iter(self.attribute.as_deref()));
        // An argument of a resource needs no more of it than its instances.
        if matches!(owner, Symbol::Resource(_)) && self.rule_kind().is_none() {
            read.extend(module.repeat(owner).attribute().map(|it| &**it));
            read.extend(
                self.blocks.iter().filter_map(|it| it.body.attribute("for_each")).map(|it| &**it),
            );
        } else {
            starts.push(owner);
        }
        for reference in read.iter().flat_map(|attribute| references(&attribute.value)) {
            if reference.root == "self" {
                return false;
            }
            starts.extend(module.referent(reference.root, reference.steps));
        }
        let mut needed = starts.into_iter().flat_map(|symbol| module.prerequisites(symbol));
        needed.all(|symbol| {
            matches!(
                symbol,
                Symbol::Variable(_) | Symbol::Local(_) | Symbol::Output(_) | Symbol::Workspace
            )
        })
    }

    fn is_in(&self, module: &Module) -> bool {
        module.files.iter().any(|file| file.path == self.site.file.path)
    }

    /// One frame for each instance of the owner; a single one in its `count` or `for_each`.
    pub(crate) fn frames<'e>(&self, instance: Instance<'e>) -> Vec<Frame<'e>> {
        let Some(owner) = self.owner(instance) else { return Vec::new() };
        let repeat = instance.module().repeat(owner).attribute();
        if repeat.is_some_and(|repeat| repeat.value_location().contains(&self.location())) {
            return vec![instance.frame(owner)];
        }
        instance.frames(owner).map(|frame| Frame { rule: self.rule_kind(), ..frame }).collect()
    }

    /// The frame of no instance of the owner in particular.
    pub(crate) fn any_frame<'e>(&self, instance: Instance<'e>) -> Option<Frame<'e>> {
        Some(Frame { rule: self.rule_kind(), ..instance.frame(self.owner(instance)?) })
    }

    /// The innermost expression here, once for each turn of the `dynamic` blocks and `for`
    /// expressions around it, with the keys of those turns.
    pub(crate) fn cursors<'e>(&'e self, frame: Frame<'e>) -> Vec<(String, Cursor<'e>)> {
        let range = TextRange::empty(self.offset);
        let cursors = self.values(frame).into_iter().flat_map(|(outer, whole)| {
            let inner = cursors_at(whole, range).into_iter();
            inner.map(move |(turn, it)| (format!("{outer}{turn}"), it))
        });
        cursors.take(MOST_TURNS).collect()
    }

    /// The attribute's whole value, once for each turn of the `dynamic` blocks around it.
    pub(crate) fn values<'e>(&'e self, frame: Frame<'e>) -> Vec<(String, Cursor<'e>)> {
        let Some(attribute) = self.value() else { return Vec::new() };
        let environments = self.environments(frame).into_iter();
        environments.map(|(turn, environment)| (turn, environment.at(&attribute.value))).collect()
    }

    /// What this place sees in each turn of the `dynamic` blocks around it, with that turn's indexes.
    fn environments<'e>(&'e self, frame: Frame<'e>) -> Vec<(String, Environment<'e>)> {
        let mut environments = vec![(String::new(), Environment::new(&self.site, frame))];
        for dynamic in self.blocks.iter().filter(|block| block.kind.text == "dynamic") {
            let Some(for_each) = dynamic.body.attribute("for_each") else { continue };
            if for_each.value.range.contains_inclusive(self.offset) {
                continue;
            }
            let mut inner = Vec::new();
            for (turn, environment) in &environments {
                let Ok(collection) = environment.at(&for_each.value).value() else { continue };
                let Ok(elements) =
                    environment.dynamic_elements(iterator_name(dynamic), &collection)
                else {
                    continue;
                };
                let turns =
                    elements.enumerate().map(|(index, it)| (format!("{turn}[{index}]"), it));
                inner.extend(turns.take(MOST_TURNS - inner.len()));
            }
            environments = inner;
        }
        environments
    }
}
