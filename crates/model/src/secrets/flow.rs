//! Follows a secret back from where it is used to where it comes from.

use petgraph::visit::{Dfs, Walker};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Call, Expr, ExprKind, For, Step, TemplatePart, TextRange};

use super::doubt::{resembles, sounds_secret};
use super::parts::{Part, Parts, Path, fits_text, tail, through_steps};
use super::reads::{Read, is_decode, is_read};
use super::{Claims, Configuration, Secrets, mixture};
use crate::resolver::CallTree;
use crate::{Located, Location, Module, Reader, Repeat, Symbol, Target};

pub(super) struct Flow<'a> {
    pub(super) reader: &'a Reader<'a>,
    pub(super) root: &'a Configuration<'a>,
    pub(super) tree: &'a CallTree,
    pub(super) secrets: Secrets,
    /// The names of the secret variables, locals and outputs, in whichever module.
    pub(super) names: FxHashSet<SmolStr>,
    /// What is secret in the objects that tests can mock, by resource type or module call.
    pub(super) mockable: FxHashMap<SmolStr, Parts>,
    pub(super) reads: Vec<Read>,
    /// Chains of references may be longer than the stack is deep.
    pending: Vec<(Place, Path)>,
}

/// An attribute, with what its names refer to.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) attribute: Located<Attribute>,
    /// `None` in a var file or a test, where `var` names an input.
    pub(super) member: Option<usize>,
    pub(super) for_each: Option<Located<Attribute>>,
}

impl Place {
    pub(super) fn new(attribute: &Located<Attribute>, member: Option<usize>) -> Place {
        Place { attribute: attribute.clone(), member, for_each: None }
    }

    pub(super) fn locate(&self, expr: &Expr) -> Location {
        self.attribute.site.locate(expr.range)
    }

    /// The `for` expression that gives `name` its meaning at `range`.
    fn binder(&self, name: &str, range: TextRange) -> Option<&For> {
        let loops = self.attribute.value.path_to(range).filter_map(|expr| match &expr.kind {
            ExprKind::For(it) if !it.collection.range.contains_range(range) => Some(&**it),
            _ => None,
        });
        loops.filter(|it| it.names().any(|bound| bound.text == name)).last()
    }
}

impl<'a> Flow<'a> {
    /// `adopted` is what other roots find secret in the files that this one reads.
    pub(super) fn run(root: &Configuration, adopted: Claims) -> Secrets {
        let mut flow = Flow {
            reader: root.resolver.reader,
            root,
            tree: &root.call_tree(),
            secrets: Secrets { adopted, ..Secrets::default() },
            names: FxHashSet::default(),
            mockable: FxHashMap::default(),
            reads: Vec::new(),
            pending: Vec::new(),
        };
        flow.start_at_sinks();
        flow.start_at_adopted_inputs();
        flow.drain();
        flow.start_at_stray_text();
        flow.drain();
        flow.follow_into_suppliers();
        flow.claim_inputs();
        flow.claim_reads();
        flow.secrets.is_wary |=
            !flow.secrets.literals.is_empty() || !flow.secrets.inputs.is_empty();
        flow.secrets
    }

    pub(super) fn module(&self, member: usize) -> &'a Module {
        &self.tree.modules[member]
    }

    pub(super) fn enter(&mut self, place: Place, path: &[Part]) {
        self.pending.push((place, path.to_vec()));
    }

    pub(super) fn drain(&mut self) {
        while let Some((place, path)) = self.pending.pop() {
            self.follow(&place, &place.attribute.value, &path);
        }
    }

    /// Notes that the part at `path` of the value of `expr` is secret, and so is what it is made of.
    pub(super) fn follow(&mut self, place: &Place, expr: &Expr, path: &[Part]) {
        let parts = self.secrets.parts.entry(place.locate(expr)).or_default();
        let Some(path) = parts.add(path) else { return };
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) => {}
            ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Template(_)
            | ExprKind::Binary { .. }
                if !fits_text(path) => {}
            ExprKind::Tuple(_) if matches!(path, [Part::Named(_), ..]) => {}
            ExprKind::Tuple(elements) if elements.is_empty() => {}
            ExprKind::Object(items) if items.is_empty() => {}
            ExprKind::Invalid | ExprKind::Number(_) | ExprKind::String(_) => {
                self.add_literal(place, expr)
            }
            ExprKind::Template(parts) => {
                self.add_literal(place, expr);
                self.follow_mixture(place, parts.iter().filter_map(TemplatePart::expr).collect());
            }
            ExprKind::Wrapped(inner) | ExprKind::Unary { operand: inner, .. } => {
                self.follow(place, inner, path)
            }
            ExprKind::Binary { left, right, .. } => self.follow_mixture(place, vec![left, right]),
            ExprKind::Conditional { then, otherwise, .. } => {
                self.follow(place, then, path);
                self.follow(place, otherwise, path);
            }
            ExprKind::Tuple(elements) => {
                if path.is_empty() {
                    self.secrets.literals.insert(place.locate(expr));
                }
                elements.iter().for_each(|element| self.follow(place, element, tail(path)));
            }
            ExprKind::Object(items) => {
                if path.is_empty() {
                    self.secrets.literals.insert(place.locate(expr));
                }
                let keys = items.iter().filter_map(|item| item.key.as_text());
                let part = path.first().map_or(Part::Any, |part| part.among(keys));
                for item in items {
                    if part.may_be(&Part::of_key(&item.key)) {
                        self.follow(place, &item.value, tail(path));
                    }
                }
            }
            ExprKind::For(it) if it.groups => self.follow(place, &it.value, tail(tail(path))),
            ExprKind::For(it) => self.follow(place, &it.value, tail(path)),
            ExprKind::Call(call) => self.follow_call(place, expr, call, path),
            ExprKind::Variable(_) | ExprKind::Traversal { .. } => match expr.split() {
                (Expr { kind: ExprKind::Variable(root), .. }, steps) => {
                    self.follow_reference(place, expr, root, steps, path)
                }
                (source, steps) => self.follow(place, source, &through_steps(steps, path)),
            },
        }
    }

    fn follow_call(&mut self, place: &Place, expr: &Expr, call: &Call, path: &[Part]) {
        let arguments = call.arguments.as_slice();
        match (call.function_name(), arguments) {
            ("can" | "contains" | "fileexists" | "fileset" | "keys" | "length", _) => {}
            // The call that decodes it is yet to be written.
            _ if is_read(call) && !fits_text(path) => {
                self.follow(place, expr, &Part::Decoded.before(path))
            }
            (_, [_, variables @ ..]) if is_read(call) => {
                self.add_source(place, expr);
                self.follow_mixture(place, variables.iter().collect());
            }
            (_, [text]) if is_decode(call) => self.follow(place, text, &Part::Decoded.before(path)),
            ("lookup", [map, key, default @ ..]) => {
                self.follow(place, map, &Part::of_key(key).before(path));
                default.iter().for_each(|default| self.follow(place, default, path));
            }
            ("element" | "one", [list, ..]) => self.follow(place, list, &Part::Any.before(path)),
            ("values", [map]) | ("zipmap", [_, map]) => {
                self.follow(place, map, &Part::Any.before(tail(path)))
            }
            ("flatten", [lists]) => {
                let mut path = Part::Any.before(tail(path));
                for _ in 0..3 {
                    self.follow(place, lists, &path);
                    path.insert(0, Part::Any);
                }
            }
            _ if keeps_shape(call) => {
                for (index, argument) in arguments.iter().enumerate() {
                    match call.expands_last && index + 1 == arguments.len() {
                        true => self.follow(place, argument, &Part::Any.before(path)),
                        false => self.follow(place, argument, path),
                    }
                }
            }
            _ => self.follow_mixture(place, arguments.iter().collect()),
        }
    }

    /// For a secret that is computed from `operands`, not all of which need be secret.
    pub(super) fn follow_mixture(&mut self, place: &Place, operands: Vec<&Expr>) {
        let module = place.member.map(|member| self.module(member));
        for (operand, path) in mixture::secret_parts(module, operands) {
            self.follow(place, operand, &path);
        }
    }

    fn follow_reference(
        &mut self,
        place: &Place,
        expr: &Expr,
        root: &str,
        steps: &[Step],
        path: &[Part],
    ) {
        if let Some(it) = place.binder(root, expr.range) {
            if it.value_name.text == root {
                self.follow(place, &it.collection, &Part::Any.before(&through_steps(steps, path)));
            }
            return;
        }
        let Ok((target, length)) = Target::parse(root, steps) else {
            // Most likely text that lacks its quotes.
            return self.add_literal(place, expr);
        };
        self.follow_target(place, &target, &through_steps(&steps[length..], path));
    }

    pub(super) fn follow_target(&mut self, place: &Place, target: &Target, path: &[Part]) {
        let Some(member) = place.member else {
            if let Target::Variable(name) = target {
                self.add_input(name, path);
            }
            return;
        };
        let module = self.module(member);
        match (target, module.symbol(target)) {
            (_, Some(Symbol::Variable(index))) => self.add_variable(member, index, path),
            (_, Some(Symbol::Local(index))) => {
                let local = &module.locals[index];
                self.names.insert(local.name.text.clone());
                self.enter(Place::new(local, Some(member)), path);
            }
            (_, Some(symbol @ Symbol::Call(index))) => {
                let path = within_instance(module.repeat(symbol), path);
                self.mockable.entry(module.calls[index].name.clone()).or_default().add(path);
                if let Some(callee) = self.tree.callee(member, index) {
                    self.follow_output(callee, path);
                }
            }
            (Target::Resource(address), Some(symbol)) => {
                let path = within_instance(module.repeat(symbol), path);
                if !path.is_empty() {
                    self.mockable.entry(address.kind.clone()).or_default().add(path);
                }
            }
            (Target::EachValue, _) => {
                if let Some(for_each) = &place.for_each {
                    self.enter(Place::new(for_each, Some(member)), &Part::Any.before(path));
                }
            }
            (Target::Variable(name) | Target::Local(name), None) => {
                self.add_namesake(member, name, path)
            }
            _ => {}
        }
    }

    /// Most outputs are names and ids made from the module's variables, which all its callers share.
    /// Those stay plain, unless the way to the secret has a name that says otherwise.
    fn follow_output(&mut self, member: usize, path: &[Part]) {
        let module = self.module(member);
        let [Part::Named(name), rest @ ..] = path else { return };
        let Some((index, _, output)) = module.outputs.get_full(name) else { return };
        let Some(value) = &output.value else { return };
        let mut read = Dfs::new(&module.graph, Symbol::Output(index)).iter(&module.graph);
        if path.iter().any(|part| matches!(part, Part::Named(name) if sounds_secret(name)))
            || !read.any(|symbol| matches!(symbol, Symbol::Variable(_)))
        {
            self.enter(Place::new(value, Some(member)), rest);
        }
    }

    /// For a reference to nothing, which may be a slip for a variable or a local.
    pub(super) fn add_namesake(&mut self, member: usize, name: &str, path: &[Part]) {
        let module = self.module(member);
        let is_meant = |declared: &str| resembles(name, declared);
        for (index, _) in module.variables.keys().enumerate().filter(|(_, it)| is_meant(it)) {
            self.add_variable(member, index, path);
        }
        for local in module.locals.values().filter(|it| is_meant(&it.name.text)) {
            self.enter(Place::new(local, Some(member)), path);
        }
    }

    pub(super) fn add_variable(&mut self, member: usize, index: usize, path: &[Part]) {
        let variable = &self.module(member).variables[index];
        let parts = self.secrets.parts.entry(variable.block.header_location()).or_default();
        let Some(path) = parts.add(path) else { return };
        self.names.insert(variable.name.clone());
        if let Some(default) = &variable.default_attribute {
            self.enter(Place::new(default, None), path);
        }
        if let Some(ty) = &variable.type_attribute {
            self.add_optional_defaults(ty, path);
        }
        if member < self.tree.root_count {
            self.add_input(&variable.name, path);
        }
        for &(caller, call) in self.tree.callers(member) {
            if let Some(argument) = self.module(caller).calls[call].arguments.get(&variable.name) {
                self.enter(self.argument(caller, call, argument), path);
            }
        }
    }

    /// Masks the `DEFAULT` of each `optional(TYPE, DEFAULT)` that may be on `path`.
    fn add_optional_defaults(&mut self, ty: &Located<Attribute>, path: &[Part]) {
        for expr in ty.value.descendants() {
            let ExprKind::Object(items) = &expr.kind else { continue };
            for item in items {
                if let ExprKind::Call(optional) = &item.value.kind
                    && let [_, default] = &optional.arguments[..]
                    && path.last().is_none_or(|it| it.may_be(&Part::of_key(&item.key)))
                {
                    self.secrets.literals.insert(ty.site.locate(default.range));
                }
            }
        }
    }

    pub(super) fn add_input(&mut self, name: &str, path: &[Part]) {
        self.secrets.inputs.entry(name.into()).or_default().add(path);
    }

    pub(super) fn argument(
        &self,
        member: usize,
        call: usize,
        argument: &Located<Attribute>,
    ) -> Place {
        let for_each = self.module(member).calls[call].repeat.attribute().cloned();
        Place { for_each, ..Place::new(argument, Some(member)) }
    }

    fn add_literal(&mut self, place: &Place, expr: &Expr) {
        self.secrets.literals.insert(place.locate(expr));
        self.add_source(place, expr);
        if expr.kind == ExprKind::Invalid {
            self.follow_text(place.member, place.locate(expr).text());
        }
    }

    /// A mark is put on when a whole attribute has its value, so an error before that is withheld.
    pub(super) fn add_source(&mut self, place: &Place, expr: &Expr) {
        let (whole, own) = (place.attribute.value_location(), place.locate(expr));
        let is_new = self.secrets.sources.insert(whole);
        if is_new || matches!(expr.kind, ExprKind::Call(_)) {
            self.secrets
                .sources
                .extend(place.attribute.value.path_to(expr.range).map(|it| place.locate(it)));
        }
        self.secrets.sources.insert(own);
    }
}

/// Whether each part of the result stands at the same path in one of the arguments.
pub(super) fn keeps_shape(call: &Call) -> bool {
    matches!(
        call.function_name(),
        "coalesce"
            | "coalescelist"
            | "compact"
            | "concat"
            | "distinct"
            | "merge"
            | "nonsensitive"
            | "reverse"
            | "sensitive"
            | "setunion"
            | "slice"
            | "sort"
            | "tolist"
            | "tomap"
            | "toset"
            | "try"
    )
}

/// The path within one instance of a block.
fn within_instance<'p>(repeat: &Repeat, path: &'p [Part]) -> &'p [Part] {
    match repeat {
        Repeat::Count(_) | Repeat::ForEach(_) => tail(path),
        Repeat::Once | Repeat::Enabled(_) => path,
    }
}
