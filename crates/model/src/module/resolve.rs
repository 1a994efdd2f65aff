//! Checks every reference of a module, and notes what each declaration waits for.

use std::mem;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::{Error, Feature, Reference, closest_name, references as references_in};
use tfcond_syntax::{Attribute, Block, ExprKind, Step, TextRange};

use super::cycles::{OutputRead, Stretch, Wait, Waits};
use super::definition::{is_in_override, is_override_file};
use super::schema::Checker;
use super::{Module, ModuleCall, Output, Repeat, Resource, Rule, RuleKind, Symbol, nested_type};
use crate::{
    Caveat, Code, Diagnostic, Fix, Located, ResourceAddress, Site, Target, attribute_name,
    range_through,
};

/// What `earlier` found for a declaration stands if an edit has done no more than move that.
pub(super) fn references(module: &mut Module, earlier: &Module, checker: &mut Checker) {
    let mut rules = mem::take(&mut module.rules);
    let mut references = ReferenceChecker {
        module,
        earlier: Some(earlier).filter(|it| module.resolves_like(it)),
        waits: Waits::default(),
        is_in_doubt: false,
        checker,
    };
    references.declarations();
    for (index, rule) in rules.iter_mut().enumerate() {
        let node = rule.block.node.clone();
        if !references.check_if_changed(&node, |it| it.rule(rule)) {
            rule.reads = earlier.rules[index].reads.clone();
        }
    }
    module.waits = references.waits;
    module.rules = rules;
}

struct ReferenceChecker<'m> {
    module: &'m Module,
    /// The module's last version, if each name meant the same there.
    earlier: Option<&'m Module>,
    waits: Waits,
    /// The declaration under way has a refused rule, or names what broken text may declare.
    is_in_doubt: bool,
    checker: &'m mut Checker,
}

/// Which of the context-dependent names an expression may use.
#[derive(Clone, Copy)]
struct Context<'m> {
    owner: Symbol,
    repeat: &'m Repeat,
    has_self: bool,
    clause: Clause,
}

/// The part of its owner that an expression is in.
#[derive(Clone, Copy, PartialEq)]
enum Clause {
    Main,
    /// By its index.
    CallArgument(usize),
    DependsOn,
    Provisioner,
    Trigger,
}

impl<'m> ReferenceChecker<'m> {
    fn declarations(&mut self) {
        let module = self.module;
        for (index, local) in module.locals.values().enumerate() {
            let context = Context::plain(Symbol::Local(index));
            self.check_if_changed(&local.node, |it| it.attributes(context, [local]));
        }
        for (index, output) in module.outputs.values().enumerate() {
            self.check_if_changed(&output.block.node, |it| it.output(index, output));
        }
        for (index, call) in module.calls.values().enumerate() {
            self.check_if_changed(&call.block.node, |it| it.call(index, call));
        }
        for (index, resource) in module.resources.values().enumerate() {
            self.check_if_changed(&resource.block.node, |it| it.resource(index, resource));
        }
        for import in &module.imports {
            self.import(import);
        }
        let providers = module.blocks_of("provider");
        // Terraform evaluates only the configurations that are used, as overrides leave them.
        if !providers.iter().any(is_in_override) {
            for provider in providers.iter().filter(|it| module.uses_provider(it)) {
                self.provider(provider);
            }
        }
    }

    /// Has `check` go through the declaration or rule that is written as `node`, or else takes over
    /// what it waited for earlier. Returns whether it was checked.
    fn check_if_changed<T>(&mut self, node: &Arc<T>, check: impl FnOnce(&mut Self)) -> bool {
        let (address, index) = (Some(Arc::as_ptr(node).addr()), self.waits.stretches.len());
        let (edges, output_reads) = (self.waits.edges.len(), self.waits.output_reads.len());
        let reported = (self.checker.problems.len(), self.checker.features.len());
        let earlier = self.earlier.and_then(|it| Some((&it.waits, it.waits.stretches.get(index)?)));
        let unchanged = earlier.filter(|(_, stretch)| stretch.sound_node == address);
        match unchanged {
            Some((waits, stretch)) => self.waits.extend_from(waits, stretch),
            None => check(self),
        }
        let is_sound = !mem::take(&mut self.is_in_doubt)
            && reported == (self.checker.problems.len(), self.checker.features.len());
        self.waits.stretches.push(Stretch {
            sound_node: if is_sound { address } else { None },
            edges: edges..self.waits.edges.len(),
            output_reads: output_reads..self.waits.output_reads.len(),
        });
        unchanged.is_none()
    }

    fn output(&mut self, index: usize, output: &Output) {
        let context = Context::plain(Symbol::Output(index));
        self.attributes(context, &output.value);
        self.attributes(Context { clause: Clause::DependsOn, ..context }, &output.depends_on);
    }

    fn call(&mut self, index: usize, call: &ModuleCall) {
        let context = Context::plain(Symbol::Call(index));
        self.attributes(context, call.source.iter().chain(&call.version));
        self.attributes(context, call.repeat.attribute());
        self.attributes(Context { clause: Clause::DependsOn, ..context }, &call.depends_on);
        for (position, argument) in call.arguments.values().enumerate() {
            let clause = Clause::CallArgument(position);
            self.attributes(Context { repeat: &call.repeat, clause, ..context }, [argument]);
        }
    }

    fn resource(&mut self, index: usize, resource: &Resource) {
        let context = Context::plain(Symbol::Resource(index));
        self.attributes(context, resource.repeat.attribute());
        self.attributes(Context { clause: Clause::DependsOn, ..context }, &resource.depends_on);

        let context = Context { repeat: &resource.repeat, ..context };
        self.attributes(context, &resource.arguments);
        self.attributes(Context { clause: Clause::Trigger, ..context }, &resource.triggers);
        for block in &resource.nested_blocks {
            self.nested_block(context, block, &[]);
        }

        let context = Context { has_self: true, clause: Clause::Provisioner, ..context };
        let connection = resource.connection.iter().filter(|_| !resource.provisioners.is_empty());
        for block in resource.provisioners.iter().chain(connection) {
            self.body_without(context, block, ["when", "on_failure"]);
        }
    }

    fn import(&mut self, import: &Located<Block>) {
        let (context, for_each) = (Context::plain(Symbol::Console), import.attribute("for_each"));
        self.attributes(context, &for_each);
        let reported = self.checker.problems.len();
        let repeat = for_each.map_or(Repeat::Once, Repeat::ForEach);
        let ids = [import.attribute("id"), import.attribute("identity")];
        self.attributes(Context { repeat: &repeat, ..context }, ids.iter().flatten());
        if repeat.attribute().is_some() {
            self.put_off(reported, "the import block has an element");
        }
    }

    fn provider(&mut self, provider: &Located<Block>) {
        let repeat = provider.attribute("for_each").map_or(Repeat::Once, Repeat::ForEach);
        let context = Context { repeat: &repeat, ..Context::plain(Symbol::Console) };
        self.body_without(context, provider, ["alias", "version"]);
    }

    /// `keywords` are the arguments that Terraform does not evaluate.
    fn body_without(&mut self, context: Context, block: &Located<Block>, keywords: [&str; 2]) {
        for attribute in block.attributes().filter(|it| !keywords.contains(&&*it.name.text)) {
            self.attribute(context, &attribute, &[]);
        }
        block.blocks().for_each(|nested| self.nested_block(context, &nested, &[]));
    }

    /// Notes that Terraform meets the errors since `reported` only on `condition`.
    fn put_off(&mut self, reported: usize, condition: &str) {
        let problems = self.checker.problems[reported..].iter_mut();
        for problem in problems.filter(|it| it.is_fatal()) {
            problem.caveats.push(Caveat::NotReachedYet);
            problem.detail.push_str(&format!(" Terraform will refuse it once {condition}."));
        }
    }

    fn attributes<'a>(
        &mut self,
        context: Context,
        attributes: impl IntoIterator<Item = &'a Located<Attribute>>,
    ) {
        for attribute in attributes {
            self.attribute(context, attribute, &[]);
        }
    }

    /// `outer` has the iterators of the dynamic blocks around `block`.
    fn nested_block(&mut self, context: Context, block: &Located<Block>, outer: &[&str]) {
        let (mut iterators, reported) = (outer.to_vec(), self.checker.problems.len());
        if block.kind.text == "dynamic" {
            iterators.push(iterator_name(block));
        }
        block.attributes().for_each(|attribute| self.attribute(context, &attribute, &iterators));
        block.blocks().for_each(|nested| self.nested_block(context, &nested, &iterators));
        if block.kind.text == "content" && !outer.is_empty() {
            self.put_off(reported, "the dynamic block has an element");
        }
    }

    fn attribute(&mut self, context: Context, attribute: &Located<Attribute>, iterators: &[&str]) {
        let site = &attribute.site;
        let references = references_in(&attribute.value);
        for reference in references.iter().filter(|it| !iterators.contains(&it.root)) {
            match self.module.resolve(context, reference) {
                Ok(symbol) => {
                    self.note_features(site, reference);
                    match symbol {
                        Some(symbol) => self.wait(context, symbol, reference),
                        None => self.is_in_doubt |= needs_declaration(reference),
                    }
                }
                // In JSON, a dynamic block in a nested one looks like an object, and its iterator like a resource.
                Err(_) if site.file.is_json() && may_hold_iterator(context, reference) => {}
                // A computed depends_on has its own problem.
                Err(_)
                    if context.clause == Clause::DependsOn && !is_element(reference, attribute) => {
                }
                Err(unresolved) => self.checker.problems.push(Diagnostic {
                    fixes: Vec::from_iter(unresolved.correction(site)),
                    ..Diagnostic::from_error(Code::InvalidReference, site, &unresolved.error)
                }),
            }
        }
    }

    fn rule(&mut self, rule: &mut Rule) {
        let has_self = matches!(rule.owner, Symbol::Resource(_));
        let repeat = self.module.repeat(rule.owner);
        let context = Context { repeat, has_self, ..Context::plain(rule.owner) };
        let (mut reads, mut refusal, mut correction) = (Vec::new(), rule.refusal.take(), None);
        for reference in rule.references() {
            self.note_features(&rule.block.site, &reference);
            match self.module.resolve(context, &reference) {
                Ok(Some(symbol @ Symbol::Resource(_))) if symbol == rule.owner => {
                    let instead = match rule.kind {
                        RuleKind::Postcondition => "self",
                        _ => "what its arguments are made of",
                    };
                    let detail = format!("A rule cannot name its own resource. Use {instead}.");
                    refusal.get_or_insert(invalid_reference(reference.expr.range, &detail));
                }
                Ok(None) => self.is_in_doubt |= needs_declaration(&reference),
                Ok(Some(symbol)) => {
                    if symbol != rule.owner {
                        self.wait(context, symbol, &reference);
                    }
                    if !reads.contains(&symbol) {
                        reads.push(symbol);
                    }
                }
                Err(unresolved) if refusal.is_none() => {
                    correction = unresolved.correction(&rule.block.site);
                    refusal = Some(unresolved.error);
                }
                Err(_) => {}
            }
        }

        self.is_in_doubt |= refusal.is_some();
        (rule.reads, rule.refusal, rule.correction) = (reads, refusal, correction);
    }

    /// Notes that the expression waits for `symbol`, which `reference` names.
    fn wait(&mut self, context: Context, symbol: Symbol, reference: &Reference) {
        let reader = match (context.owner, context.clause) {
            (Symbol::Console, _) => return,
            (Symbol::Resource(_), Clause::DependsOn | Clause::Provisioner)
                if symbol == context.owner =>
            {
                return;
            }
            (Symbol::Call(call), Clause::CallArgument(index)) => Wait::Argument { call, index },
            (owner, _) => Wait::Symbol(owner),
        };
        let mut awaited = Wait::Symbol(symbol);
        if let Symbol::Call(call) = symbol {
            match output_name(reference).cloned() {
                Some(output) => self.waits.output_reads.push(OutputRead { reader, call, output }),
                None => awaited = Wait::WholeCall(call),
            }
        }
        self.waits.edges.push((reader, awaited));
    }

    fn note_features(&mut self, site: &Site, reference: &Reference) {
        let name = first_name(reference);
        let location = || site.locate(range_through(reference.expr, 1));
        if let ("tofu", Some("workspace" | "applying")) = (reference.root, name) {
            self.checker.uses(Feature::TofuObject, location());
        }
        if let ("terraform" | "tofu", Some("applying")) = (reference.root, name) {
            self.checker.uses(Feature::Applying, location());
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
    fn correction(&self, site: &Site) -> Option<Fix> {
        Some(Fix::correction(site.locate(self.error.range), self.meant.clone()?))
    }
}

impl Module {
    /// Checks a reference that stands outside any declaration.
    pub fn check_reference(&self, reference: &Reference) -> Result<(), Error> {
        self.resolve(Context::plain(Symbol::Console), reference).map_err(|it| it.error)?;
        Ok(())
    }

    /// Whether each reference means here what it means in `other`. That is not worked out where
    /// an override file can change a declaration whose own block stays the same.
    fn resolves_like(&self, other: &Module) -> bool {
        let shape =
            |it: &Resource| (mem::discriminant(&it.repeat), it.check, it.block.body.has_gaps);
        self.variables.keys().eq(other.variables.keys())
            && self.locals.keys().eq(other.locals.keys())
            && self.calls.keys().eq(other.calls.keys())
            && self.outputs.keys().eq(other.outputs.keys())
            && self.checks.keys().eq(other.checks.keys())
            && self.resources.keys().eq(other.resources.keys())
            && self.resources.values().map(shape).eq(other.resources.values().map(shape))
            && !self.files.iter().chain(&other.files).any(|file| is_override_file(file))
    }

    /// Whether a resource of this module is sure to use the configuration in `block`.
    fn uses_provider(&self, block: &Block) -> bool {
        let alias = block.body.attribute("alias").map(|it| it.value.as_text().unwrap_or_default());
        let name = block.labels[0].text.as_str();
        let is_named = |it: &Reference| it.root == name && first_name(it) == alias;
        self.resources.values().any(|resource| match &resource.provider {
            Some(provider) => references_in(&provider.value).first().is_some_and(is_named),
            None => alias.is_none() && resource.address.kind.split('_').next() == Some(name),
        })
    }

    /// The symbol that `reference` names, if it names one.
    fn resolve(
        &self,
        context: Context,
        reference: &Reference,
    ) -> Result<Option<Symbol>, Unresolved> {
        let invalid = |range, detail: &str| Unresolved {
            error: invalid_reference(range, detail),
            meant: None,
        };
        let (target, length) = Target::parse(reference.root, reference.steps)
            .map_err(|detail| invalid(reference.expr.range, &detail))?;
        let range = range_through(reference.expr, length);
        let is_hidden = |index: usize| {
            let Some(check) = self.resources[index].check else { return false };
            context.owner != Symbol::Check(check) && context.owner != Symbol::Resource(index)
        };
        let misplaced = match (&target, self.symbol(&target)) {
            (_, Some(Symbol::Resource(index))) if is_hidden(index) => {
                "A data source in a check block can be read only by that check."
            }
            (_, Some(Symbol::Resource(index))) if context.clause != Clause::Trigger => {
                // An attribute in depends_on has its own problem.
                let is_checked = |step: &&Step| {
                    context.clause != Clause::DependsOn || attribute_name(step).is_none()
                };
                let step = reference.steps.get(length).filter(is_checked);
                if let Some(detail) = step.and_then(|step| self.resources[index].wrong_key(step)) {
                    return Err(invalid(range_through(reference.expr, length + 1), &detail));
                }
                return Ok(Some(Symbol::Resource(index)));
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
            _ => return self.undeclared(reference.root, &target, range).map_or(Ok(None), Err),
        };
        Err(invalid(range, misplaced))
    }

    /// `None` for a target that needs no declaration, or whose declaration may be half typed.
    fn undeclared(&self, root: &str, target: &Target, range: TextRange) -> Option<Unresolved> {
        let (noun, name, candidates): (&str, &str, Vec<&SmolStr>) = match target {
            Target::Variable(name) => ("variable", name, self.variables.keys().collect()),
            Target::Local(name) => ("local value", name, self.locals.keys().collect()),
            Target::Call(name) => ("module call", name, self.calls.keys().collect()),
            Target::Resource(it) => ("resource", &it.name, self.resources_like(it).collect()),
            _ => return None,
        };
        if self.may_hide(name) || matches!(target, Target::Local(_)) && self.may_start_local(name) {
            return None;
        }
        let prefix = match target {
            Target::Resource(it) => ResourceAddress { name: "".into(), ..it.clone() }.to_string(),
            _ => format!("{root}."),
        };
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
        Context { owner, repeat: &Repeat::Once, has_self: false, clause: Clause::Main }
    }
}

fn invalid_reference(range: TextRange, detail: &str) -> Error {
    Error::new(range, "Invalid reference", detail)
}

fn needs_declaration(reference: &Reference) -> bool {
    use Target::{Call, Local, Resource, Variable};
    let target = Target::parse(reference.root, reference.steps);
    matches!(target, Ok((Variable(_) | Local(_) | Call(_) | Resource(_), _)))
}

fn first_name<'e>(reference: &Reference<'e>) -> Option<&'e str> {
    reference.steps.first().and_then(attribute_name).map(SmolStr::as_str)
}

/// The output that a reference to a call names, with at most one constant key before it.
fn output_name<'e>(reference: &Reference<'e>) -> Option<&'e SmolStr> {
    match reference.steps {
        [_, key, output, ..] if attribute_name(key).is_none() && key.is_literal() => {
            attribute_name(output)
        }
        [_, output, ..] => attribute_name(output),
        _ => None,
    }
}

fn is_element(reference: &Reference, list: &Attribute) -> bool {
    let ExprKind::Tuple(elements) = &list.value.kind else { return false };
    elements.iter().any(|element| element.range == reference.expr.range)
}

fn may_hold_iterator(context: Context, reference: &Reference) -> bool {
    matches!(context.owner, Symbol::Resource(_) | Symbol::Console)
        && !matches!(reference.root, "var" | "local")
}

/// The name by which the content of a `dynamic` block reaches its element.
pub fn iterator_name(dynamic: &Block) -> &str {
    match dynamic.body.attribute("iterator").map(|attribute| &attribute.value.kind) {
        Some(ExprKind::Variable(name)) => name,
        _ => nested_type(dynamic),
    }
}
