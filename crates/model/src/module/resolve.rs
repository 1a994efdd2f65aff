//! Checks every reference of a module, and notes what each declaration waits for.

use std::mem;

use smol_str::SmolStr;
use tfcond_eval::{Error, Reference, closest_name, references as references_in};
use tfcond_syntax::{Attribute, Block, ExprKind, TextRange};

use super::{Module, Repeat, Rule, RuleKind, Symbol, nested_type};
use crate::{
    Code, Correction, Located, Problem, ResourceAddress, Severity, Site, Target, range_through,
};

pub(super) fn references(module: &mut Module) {
    let mut rules = mem::take(&mut module.rules);
    let mut resolver = Resolver { module, edges: Vec::new(), problems: Vec::new() };
    resolver.declarations();
    rules.iter_mut().for_each(|rule| resolver.rule(rule));

    let Resolver { edges, problems, .. } = resolver;
    module.graph.extend(edges);
    module.problems.extend(problems);
    module.rules = rules;
}

struct Resolver<'m> {
    module: &'m Module,
    edges: Vec<(Symbol, Symbol)>,
    problems: Vec<Problem>,
}

/// Which of the context-dependent names an expression may use.
#[derive(Clone, Copy)]
struct Context<'m> {
    owner: Symbol,
    repeat: &'m Repeat,
    has_self: bool,
}

impl<'m> Resolver<'m> {
    fn declarations(&mut self) {
        let module = self.module;
        for (index, local) in module.locals.values().enumerate() {
            self.attributes(Context::plain(Symbol::Local(index)), [local]);
        }
        for (index, output) in module.outputs.values().enumerate() {
            self.attributes(
                Context::plain(Symbol::Output(index)),
                output.value.iter().chain(&output.depends_on),
            );
        }
        for (index, call) in module.calls.values().enumerate() {
            let context = Context::plain(Symbol::Call(index));
            self.attributes(context, call.repeat.attribute().into_iter().chain(&call.depends_on));
            self.attributes(Context { repeat: &call.repeat, ..context }, call.arguments.values());
        }
        for (index, resource) in module.resources.values().enumerate() {
            let context = Context::plain(Symbol::Resource(index));
            self.attributes(
                context,
                resource.repeat.attribute().into_iter().chain(&resource.depends_on),
            );
            let context = Context { repeat: &resource.repeat, ..context };
            self.attributes(context, &resource.arguments);
            for block in &resource.nested_blocks {
                self.nested_block(context, &block.site, block, &mut Vec::new());
            }
        }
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
        let (outer, reported) = (iterators.len(), self.problems.len());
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
            for problem in
                self.problems[reported..].iter_mut().filter(|it| it.severity == Severity::Error)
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
                Ok(symbol) => self.edges.extend(symbol.map(|symbol| (context.owner, symbol))),
                // In JSON, a dynamic block in a nested one looks like an object, and its iterator like a resource.
                Err(_) if matches!(context.owner, Symbol::Resource(_)) && site.file.is_json() => {}
                Err(unresolved) => self.problems.push(Problem {
                    correction: unresolved.correction(site),
                    ..Problem::from_error(Code::InvalidReference, site, &unresolved.error)
                }),
            }
        }
    }

    fn rule(&mut self, rule: &mut Rule) {
        let has_self = matches!(rule.owner, Symbol::Resource(_));
        let context =
            Context { owner: rule.owner, repeat: self.module.repeat(rule.owner), has_self };
        let (mut reads, mut refusal, mut correction) = (Vec::new(), rule.refusal.take(), None);
        for reference in rule.references() {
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
        self.edges.extend(
            reads.iter().filter(|&&read| read != rule.owner).map(|&read| (rule.owner, read)),
        );
        (rule.reads, rule.refusal, rule.correction) = (reads, refusal, correction);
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
        Context { owner, repeat: &Repeat::Once, has_self: false }
    }
}

/// The name by which the content of a `dynamic` block reaches its element.
pub fn iterator_name(dynamic: &Block) -> &str {
    match dynamic.body.attribute("iterator").map(|attribute| &attribute.value.kind) {
        Some(ExprKind::Variable(name)) => name,
        _ => nested_type(dynamic),
    }
}
