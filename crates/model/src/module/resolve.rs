//! Checks every reference of a module, and notes what each declaration waits for.

use std::mem;

use smol_str::SmolStr;
use tfcond_eval::{Error, Feature, Reference, closest_name, references as references_in};
use tfcond_syntax::{Attribute, Block, ExprKind, TextRange};

use super::cycles::Wait;
use super::schema::Checker;
use super::{Module, Repeat, Resource, Rule, RuleKind, Symbol, nested_type};
use crate::{
    Code, Correction, Located, Problem, ResourceAddress, Severity, Site, Target, attribute_name,
    range_through,
};

/// Returns what waits for what, in more detail than the module's graph keeps.
pub(super) fn references(module: &mut Module, checker: &mut Checker) -> Vec<(Wait, Wait)> {
    let mut rules = mem::take(&mut module.rules);
    let mut resolver = Resolver { module, waits: Vec::new(), checker };
    resolver.declarations();
    rules.iter_mut().for_each(|rule| resolver.rule(rule));

    let waits = resolver.waits;
    module.graph.extend(waits.iter().map(|(from, to)| (from.symbol(), to.symbol())));
    module.rules = rules;
    waits
}

struct Resolver<'m> {
    module: &'m Module,
    waits: Vec<(Wait, Wait)>,
    checker: &'m mut Checker,
}

/// Which of the context-dependent names an expression may use.
#[derive(Clone, Copy)]
struct Context<'m> {
    owner: Symbol,
    repeat: &'m Repeat,
    has_self: bool,
    part: Part,
}

/// The part of its owner that an expression is in.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Main,
    CallArgument,
    DependsOn,
    Provisioner,
}

impl<'m> Resolver<'m> {
    fn declarations(&mut self) {
        let module = self.module;
        for (index, local) in module.locals.values().enumerate() {
            self.attributes(Context::plain(Symbol::Local(index)), [local]);
        }
        for (index, output) in module.outputs.values().enumerate() {
            let context = Context::plain(Symbol::Output(index));
            self.attributes(context, &output.value);
            self.attributes(Context { part: Part::DependsOn, ..context }, &output.depends_on);
        }
        for (index, call) in module.calls.values().enumerate() {
            let context = Context::plain(Symbol::Call(index));
            self.attributes(context, call.source.iter().chain(&call.version));
            self.attributes(context, call.repeat.attribute());
            self.attributes(Context { part: Part::DependsOn, ..context }, &call.depends_on);
            let context = Context { repeat: &call.repeat, part: Part::CallArgument, ..context };
            self.attributes(context, call.arguments.values());
        }
        for (index, resource) in module.resources.values().enumerate() {
            self.resource(Context::plain(Symbol::Resource(index)), resource);
        }
        for import in &module.imports {
            self.import(import);
        }
    }

    fn resource(&mut self, context: Context, resource: &'m Resource) {
        self.attributes(context, resource.repeat.attribute());
        self.attributes(Context { part: Part::DependsOn, ..context }, &resource.depends_on);

        let context = Context { repeat: &resource.repeat, ..context };
        self.attributes(context, resource.arguments.iter().chain(&resource.triggers));
        for block in &resource.nested_blocks {
            self.nested_block(context, &block.site, block, &mut Vec::new());
        }

        let context = Context { has_self: true, part: Part::Provisioner, ..context };
        let connection = resource.connection.iter().filter(|_| !resource.provisioners.is_empty());
        for block in resource.provisioners.iter().chain(connection) {
            let is_keyword = |name: &str| matches!(name, "when" | "on_failure");
            for attribute in block.body.attributes.iter().filter(|it| !is_keyword(&it.name.text)) {
                self.attribute(context, &block.site, attribute, &[]);
            }
            for nested in &block.body.blocks {
                self.nested_block(context, &block.site, nested, &mut Vec::new());
            }
        }
    }

    fn import(&mut self, import: &Located<Block>) {
        let repeat = import.attribute("for_each").map_or(Repeat::Once, Repeat::ForEach);
        let context = Context { repeat: &repeat, ..Context::plain(Symbol::Console) };
        let known = self.waits.len();
        for attribute in ["for_each", "id", "identity"].iter().filter_map(|it| import.attribute(it))
        {
            self.attribute(context, &import.site, &attribute, &[]);
        }
        // No symbol stands for an import.
        self.waits.truncate(known);
    }

    fn attributes(
        &mut self,
        context: Context,
        attributes: impl IntoIterator<Item = &'m Located<Attribute>>,
    ) {
        for attribute in attributes {
            self.attribute(context, &attribute.site, attribute, &[]);
        }
    }

    fn nested_block(
        &mut self,
        context: Context,
        site: &Site,
        block: &'m Block,
        iterators: &mut Vec<&'m str>,
    ) {
        let (outer, reported) = (iterators.len(), self.checker.problems.len());
        if block.kind.text == "dynamic" {
            iterators.push(iterator_name(block));
        }
        for attribute in &block.body.attributes {
            self.attribute(context, site, attribute, iterators);
        }
        for block in &block.body.blocks {
            self.nested_block(context, site, block, iterators);
        }
        iterators.truncate(outer);
        if block.kind.text == "content" && outer > 0 {
            for problem in self.checker.problems[reported..]
                .iter_mut()
                .filter(|it| it.severity == Severity::Error)
            {
                problem.severity = Severity::Warning;
                problem
                    .detail
                    .push_str(" Terraform will refuse it once the dynamic block has an element.");
            }
        }
    }

    fn attribute(
        &mut self,
        context: Context,
        site: &Site,
        attribute: &Attribute,
        iterators: &[&str],
    ) {
        for reference in
            references_in(&attribute.value).iter().filter(|it| !iterators.contains(&it.root))
        {
            match self.module.resolve(context, reference) {
                Ok(symbol) => {
                    self.note_dialect(site, reference);
                    self.waits.extend(symbol.and_then(|it| context.wait_for(it, reference)));
                }
                // In JSON, a dynamic block in a nested one looks like an object, and its iterator like a resource.
                Err(_) if matches!(context.owner, Symbol::Resource(_)) && site.file.is_json() => {}
                Err(unresolved) => self.checker.problems.push(Problem {
                    correction: unresolved.correction(site),
                    ..Problem::from_error(Code::InvalidReference, site, &unresolved.error)
                }),
            }
        }
    }

    fn rule(&mut self, rule: &mut Rule) {
        let has_self = matches!(rule.owner, Symbol::Resource(_));
        let context = Context {
            repeat: self.module.repeat(rule.owner),
            has_self,
            ..Context::plain(rule.owner)
        };
        let (mut reads, mut refusal, mut correction) = (Vec::new(), rule.refusal.take(), None);
        for reference in rule.references() {
            self.note_dialect(&rule.block.site, &reference);
            match self.module.resolve(context, &reference) {
                Ok(Some(symbol @ Symbol::Resource(_))) if symbol == rule.owner => {
                    let instead = if rule.kind == RuleKind::Postcondition {
                        "self"
                    } else {
                        "what its arguments are made of"
                    };
                    let detail = format!("A rule cannot name its own resource. Use {instead}.");
                    refusal.get_or_insert(Error::new(
                        reference.expr.range,
                        "Invalid reference",
                        detail,
                    ));
                }
                Ok(symbol) => reads.extend(symbol.filter(|symbol| !reads.contains(symbol))),
                Err(unresolved) if refusal.is_none() => {
                    correction = unresolved.correction(&rule.block.site);
                    refusal = Some(unresolved.error);
                }
                Err(_) => {}
            }
        }
        let others = reads.iter().filter(|&&read| read != rule.owner);
        self.waits.extend(others.map(|&read| (Wait::Symbol(rule.owner), Wait::Symbol(read))));
        (rule.reads, rule.refusal, rule.correction) = (reads, refusal, correction);
    }

    fn note_dialect(&mut self, site: &Site, reference: &Reference) {
        if reference.root == "tofu" && Target::parse(reference.root, reference.steps).is_ok() {
            self.checker.uses(Feature::TofuObject, site.locate(range_through(reference.expr, 1)));
        }
    }
}

/// A reference that Terraform refuses.
struct Unresolved {
    error: Error,
    /// The text of the reference that was probably meant.
    meant: Option<String>,
}

impl Unresolved {
    fn correction(&self, site: &Site) -> Option<Correction> {
        Some(Correction { location: site.locate(self.error.range), text: self.meant.clone()? })
    }
}

impl Module {
    /// Checks a reference that stands outside any declaration.
    pub fn check_reference(&self, reference: &Reference) -> Result<(), Error> {
        self.resolve(Context::plain(Symbol::Console), reference)
            .map(drop)
            .map_err(|unresolved| unresolved.error)
    }

    /// The symbol that `reference` names, if it names one.
    fn resolve(
        &self,
        context: Context,
        reference: &Reference,
    ) -> Result<Option<Symbol>, Unresolved> {
        let invalid = |range: TextRange, detail: &str| Unresolved {
            error: Error::new(range, "Invalid reference", detail),
            meant: None,
        };
        let (target, length) = Target::parse(reference.root, reference.steps)
            .map_err(|detail| invalid(reference.expr.range, &detail))?;
        let range = range_through(reference.expr, length);
        let is_hidden = |index: usize| {
            let is_insider = |check| {
                context.owner == Symbol::Check(check) || context.owner == Symbol::Resource(index)
            };
            self.resources[index].check.is_some_and(|check| !is_insider(check))
        };
        let misplaced = match (&target, self.symbol(&target)) {
            (_, Some(Symbol::Resource(index))) if is_hidden(index) => {
                "A data source in a check block can be read only by that check."
            }
            (_, Some(symbol)) => return Ok(Some(symbol)),
            (Target::EachKey | Target::EachValue, _)
                if !matches!(context.repeat, Repeat::ForEach(_)) =>
            {
                "each exists only inside a block that has for_each."
            }
            (Target::CountIndex, _) if !matches!(context.repeat, Repeat::Count(_)) => {
                "count.index exists only inside a block that has count."
            }
            (Target::SelfObject, _) if !context.has_self => {
                "self exists only in the conditions and provisioners of a resource."
            }
            _ => return self.undeclared(&target, range).map_or(Ok(None), Err),
        };
        Err(invalid(range, misplaced))
    }

    /// `None` for a target that needs no declaration, or whose declaration may be half typed.
    fn undeclared(&self, target: &Target, range: TextRange) -> Option<Unresolved> {
        let (noun, prefix, name, candidates): (&str, String, &str, Vec<&SmolStr>) = match target {
            Target::Variable(name) => {
                ("variable", "var.".into(), name, self.variables.keys().collect())
            }
            Target::Local(name) => {
                ("local value", "local.".into(), name, self.locals.keys().collect())
            }
            Target::Call(name) => {
                ("module call", "module.".into(), name, self.calls.keys().collect())
            }
            Target::Resource(address) => {
                let similar = self
                    .resources
                    .keys()
                    .filter(|it| it.mode == address.mode && it.kind == address.kind);
                let prefix = ResourceAddress { name: "".into(), ..address.clone() }.to_string();
                ("resource", prefix, &address.name, similar.map(|it| &it.name).collect())
            }
            _ => return None,
        };
        if self.may_hide(name) {
            return None;
        }
        let meant = closest_name(name, candidates.into_iter().map(SmolStr::as_str))
            .map(|meant| format!("{prefix}{meant}"));
        let question =
            meant.as_ref().map(|meant| format!(" Did you mean {meant}?")).unwrap_or_default();
        let detail = format!("This module does not declare {prefix}{name}.{question}");
        Some(Unresolved { error: Error::new(range, format!("Undeclared {noun}"), detail), meant })
    }
}

impl Context<'_> {
    fn plain(owner: Symbol) -> Context<'static> {
        Context { owner, repeat: &Repeat::Once, has_self: false, part: Part::Main }
    }

    /// What waits for what, now that `reference` here names `symbol`.
    fn wait_for(self, symbol: Symbol, reference: &Reference) -> Option<(Wait, Wait)> {
        let waiting = match (self.owner, self.part) {
            (Symbol::Resource(_), Part::DependsOn | Part::Provisioner) if symbol == self.owner => {
                return None;
            }
            (Symbol::Call(index), Part::CallArgument) => Wait::WholeCall(index),
            _ => Wait::Symbol(self.owner),
        };
        let names_output = || reference.steps.iter().skip(1).any(|it| attribute_name(it).is_some());
        match symbol {
            Symbol::Call(index) if self.part == Part::DependsOn && !names_output() => {
                Some((waiting, Wait::WholeCall(index)))
            }
            _ => Some((waiting, Wait::Symbol(symbol))),
        }
    }
}

/// The name by which the content of a `dynamic` block reaches its element.
pub fn iterator_name(dynamic: &Block) -> &str {
    match dynamic.body.attribute("iterator").map(|attribute| &attribute.value.kind) {
        Some(ExprKind::Variable(name)) => name,
        _ => nested_type(dynamic),
    }
}
