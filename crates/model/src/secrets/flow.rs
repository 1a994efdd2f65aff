//! Follows a secret back from where it is used to where it comes from.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Expr, ExprKind, For, FunctionCall, Step, TemplatePart, TextRange};
use tfcond_value::PathStep::{self, AnyElement, Decoded, Key};

use super::doubt::{resembles, sounds_secret};
use super::parts::{
    Parts, ValuePath, fits_text, may_be_same, meant_key, prefixed, step_for, tail, through_steps,
};
use super::reads::{FileRead, is_decode, is_read};
use super::{Claims, Configuration, Secrets, mixture};
use crate::resolver::CallTree;
use crate::{Located, Location, Module, Repeat, Symbol, Target};

pub(super) struct Flow<'a> {
    pub(super) root: &'a Configuration<'a>,
    pub(super) tree: &'a CallTree,
    pub(super) secrets: Secrets,
    /// The names of the secret variables, locals and outputs, in whichever module.
    pub(super) names: FxHashSet<SmolStr>,
    /// What is secret in the objects that tests can mock, by resource type or module call.
    pub(super) mockable: FxHashMap<SmolStr, Parts>,
    pub(super) reads: Vec<FileRead>,
    /// Chains of references may be longer than the stack is deep.
    pending: Vec<(ScopedAttribute, ValuePath)>,
}

/// The index of a module in the call tree.
pub(super) type ModuleId = usize;

/// An attribute, with what its names refer to.
#[derive(Clone)]
pub(super) struct ScopedAttribute {
    pub(super) attribute: Located<Attribute>,
    /// `None` in a var file or a test, where `var` names an input.
    pub(super) module: Option<ModuleId>,
    pub(super) for_each: Option<Located<Attribute>>,
}

impl ScopedAttribute {
    pub(super) fn new(attribute: &Located<Attribute>, module: Option<ModuleId>) -> ScopedAttribute {
        ScopedAttribute { attribute: attribute.clone(), module, for_each: None }
    }

    pub(super) fn locate(&self, expr: &Expr) -> Location {
        self.attribute.site.locate(expr.range)
    }

    /// The `for` expression that gives `name` its meaning at `range`.
    fn binder(&self, name: &str, range: TextRange) -> Option<&For> {
        let mut innermost = None;
        for expr in self.attribute.value.path_to(range) {
            if let ExprKind::For(it) = &expr.kind
                && !it.collection.range.contains_range(range)
                && it.names().any(|bound| bound.text == name)
            {
                innermost = Some(&**it);
            }
        }
        innermost
    }
}

impl<'a> Flow<'a> {
    /// `adopted` is what other roots find secret in the files that this one reads.
    pub(super) fn run(root: &Configuration, adopted: Claims) -> Secrets {
        let mut flow = Flow {
            root,
            tree: &root.tree,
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
        flow.follow_into_wrapper();
        flow.claim_inputs();
        flow.claim_reads();
        flow.secrets.is_wary |=
            !flow.secrets.literals.is_empty() || !flow.secrets.inputs.is_empty();
        flow.secrets
    }

    pub(super) fn module(&self, id: ModuleId) -> &'a Module {
        &self.tree.modules[id]
    }

    pub(super) fn enter(&mut self, scoped: ScopedAttribute, path: &[PathStep]) {
        self.pending.push((scoped, path.to_vec()));
    }

    pub(super) fn drain(&mut self) {
        while let Some((scoped, path)) = self.pending.pop() {
            self.follow(&scoped, &scoped.attribute.value, &path);
        }
    }

    /// Notes that the part at `path` of the value of `expr` is secret, and so is what it is made of.
    pub(super) fn follow(&mut self, scoped: &ScopedAttribute, expr: &Expr, path: &[PathStep]) {
        let Some(path) = self.secrets.add(scoped.locate(expr), path) else { return };
        if path.is_empty() && has_elements(expr) {
            self.secrets.literals.insert(scoped.locate(expr));
        }
        match &expr.kind {
            ExprKind::Null | ExprKind::Bool(_) => {}
            ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Template(_)
            | ExprKind::Binary { .. }
                if !fits_text(path) => {}
            ExprKind::Tuple(_) if matches!(path, [Key(_), ..]) => {}
            ExprKind::Invalid | ExprKind::Number(_) | ExprKind::String(_) => {
                self.add_literal(scoped, expr)
            }
            ExprKind::Template(parts) => {
                self.add_literal(scoped, expr);
                self.follow_mixture(scoped, parts.iter().filter_map(TemplatePart::expr).collect());
            }
            ExprKind::Wrapped(inner) | ExprKind::Unary { operand: inner, .. } => {
                self.follow(scoped, inner, path)
            }
            ExprKind::Binary { left, right, .. } => self.follow_mixture(scoped, vec![left, right]),
            ExprKind::Conditional { then, otherwise, .. } => {
                self.follow(scoped, then, path);
                self.follow(scoped, otherwise, path);
            }
            ExprKind::Tuple(elements) => {
                elements.iter().for_each(|element| self.follow(scoped, element, tail(path)));
            }
            ExprKind::Object(items) => {
                let keys = items.iter().filter_map(|item| item.key.as_text());
                let step = match path.first() {
                    Some(Key(name)) => Key(meant_key(name, keys).into()),
                    other => other.cloned().unwrap_or(AnyElement),
                };
                for item in items {
                    if may_be_same(&step, &step_for(&item.key)) {
                        self.follow(scoped, &item.value, tail(path));
                    }
                }
            }
            ExprKind::For(it) if it.groups => self.follow(scoped, &it.value, tail(tail(path))),
            ExprKind::For(it) => self.follow(scoped, &it.value, tail(path)),
            ExprKind::Call(call) => self.follow_call(scoped, expr, call, path),
            ExprKind::Variable(_) | ExprKind::Traversal { .. } => match expr.split() {
                (Expr { kind: ExprKind::Variable(root), .. }, steps) => {
                    self.follow_reference(scoped, expr, root, steps, path)
                }
                (source, steps) => self.follow(scoped, source, &through_steps(steps, path)),
            },
        }
    }

    fn follow_call(
        &mut self,
        scoped: &ScopedAttribute,
        expr: &Expr,
        call: &FunctionCall,
        path: &[PathStep],
    ) {
        let arguments = call.arguments.as_slice();
        match (call.function_name(), arguments) {
            ("can" | "contains" | "fileexists" | "fileset" | "keys" | "length", _) => {}
            // The call that decodes it is yet to be written.
            _ if is_read(call.function_name()) && !fits_text(path) => {
                self.follow(scoped, expr, &prefixed(Decoded, path))
            }
            (_, [_, variables @ ..]) if is_read(call.function_name()) => {
                self.add_source(scoped, expr);
                self.follow_mixture(scoped, variables.iter().collect());
            }
            (_, [text]) if is_decode(call) => self.follow(scoped, text, &prefixed(Decoded, path)),
            ("lookup", [map, key, default @ ..]) => {
                self.follow(scoped, map, &prefixed(step_for(key), path));
                default.iter().for_each(|default| self.follow(scoped, default, path));
            }
            ("element" | "one", [list, ..]) => {
                self.follow(scoped, list, &prefixed(AnyElement, path))
            }
            ("values", [map]) | ("zipmap", [_, map]) => {
                self.follow(scoped, map, &prefixed(AnyElement, tail(path)))
            }
            ("flatten", [lists]) => {
                let mut path = prefixed(AnyElement, tail(path));
                for _ in 0..3 {
                    self.follow(scoped, lists, &path);
                    path.insert(0, AnyElement);
                }
            }
            _ if keeps_shape(call) => {
                for (index, argument) in arguments.iter().enumerate() {
                    if call.expands_last && index + 1 == arguments.len() {
                        self.follow(scoped, argument, &prefixed(AnyElement, path));
                    } else {
                        self.follow(scoped, argument, path);
                    }
                }
            }
            _ => self.follow_mixture(scoped, arguments.iter().collect()),
        }
    }

    /// For a secret that is computed from `operands`, not all of which need be secret.
    pub(super) fn follow_mixture(&mut self, scoped: &ScopedAttribute, operands: Vec<&Expr>) {
        let module = scoped.module.map(|id| self.module(id));
        for (operand, path) in mixture::secret_parts(module, operands) {
            self.follow(scoped, operand, &path);
        }
    }

    fn follow_reference(
        &mut self,
        scoped: &ScopedAttribute,
        expr: &Expr,
        root: &str,
        steps: &[Step],
        path: &[PathStep],
    ) {
        if let Some(it) = scoped.binder(root, expr.range) {
            if it.value_name.text == root {
                let path = prefixed(AnyElement, &through_steps(steps, path));
                self.follow(scoped, &it.collection, &path);
            }
            return;
        }
        let Ok((target, length)) = Target::parse(root, steps) else {
            // Most likely text that lacks its quotes.
            return self.add_literal(scoped, expr);
        };
        self.follow_target(scoped, &target, &through_steps(&steps[length..], path));
    }

    fn follow_target(&mut self, scoped: &ScopedAttribute, target: &Target, path: &[PathStep]) {
        let Some(id) = scoped.module else {
            if let Target::Variable(name) = target {
                self.add_input(name, path);
            }
            return;
        };
        let module = self.module(id);
        match (target, module.symbol(target)) {
            (_, Some(Symbol::Variable(index))) => self.add_variable(id, index, path),
            (_, Some(Symbol::Local(index))) => {
                let local = &module.locals[index];
                self.names.insert(local.name.text.clone());
                self.enter(ScopedAttribute::new(local, Some(id)), path);
            }
            (_, Some(symbol @ Symbol::Call(index))) => {
                let path = within_instance(module.repeat(symbol), path);
                self.mockable.entry(module.calls[index].name.clone()).or_default().add(path);
                if let Some(callee) = self.tree.callee(id, index) {
                    self.follow_output(callee, path);
                }
            }
            (Target::Resource(address), Some(symbol)) => {
                let path = within_instance(module.repeat(symbol), path);
                if !path.is_empty() {
                    self.mockable.entry(address.kind.clone()).or_default().add(path);
                }
            }
            (Target::EachValue, _) if let Some(for_each) = &scoped.for_each => {
                self.enter(ScopedAttribute::new(for_each, Some(id)), &prefixed(AnyElement, path));
            }
            (Target::Variable(name) | Target::Local(name), None) => {
                self.add_namesake(id, name, path)
            }
            _ => {}
        }
    }

    /// Most outputs are names and ids made from the module's variables, which all its callers share.
    /// Those stay plain, unless the way to the secret has a name that says otherwise.
    fn follow_output(&mut self, id: ModuleId, path: &[PathStep]) {
        let module = self.module(id);
        let [Key(name), rest @ ..] = path else { return };
        let Some((index, _, output)) = module.outputs.get_full(name) else { return };
        let Some(value) = &output.value else { return };
        let mut read = module.prerequisites(Symbol::Output(index));
        if path.iter().any(|part| matches!(part, Key(name) if sounds_secret(name)))
            || !read.any(|symbol| matches!(symbol, Symbol::Variable(_)))
        {
            self.enter(ScopedAttribute::new(value, Some(id)), rest);
        }
    }

    /// For a reference to nothing, which may be a slip for a variable or a local.
    pub(super) fn add_namesake(&mut self, id: ModuleId, name: &str, path: &[PathStep]) {
        let module = self.module(id);
        let is_meant = |declared: &str| resembles(name, declared);
        for index in module.variables.keys().positions(|it| is_meant(it)) {
            self.add_variable(id, index, path);
        }
        for local in module.locals.values().filter(|it| is_meant(&it.name.text)) {
            self.enter(ScopedAttribute::new(local, Some(id)), path);
        }
    }

    pub(super) fn add_variable(&mut self, id: ModuleId, index: usize, path: &[PathStep]) {
        let variable = &self.module(id).variables[index];
        let Some(path) = self.secrets.add(variable.block.header_location(), path) else { return };
        self.names.insert(variable.name.clone());
        if let Some(default) = &variable.default_attribute {
            self.enter(ScopedAttribute::new(default, None), path);
        }
        if let Some(ty) = &variable.type_attribute {
            self.add_optional_defaults(ty, path);
        }
        if id < self.tree.root_count {
            self.add_input(&variable.name, path);
        }
        for &(caller, call) in self.tree.callers(id) {
            self.enter_argument(caller, call, &variable.name, path);
        }
    }

    /// Masks the `DEFAULT` of each `optional(TYPE, DEFAULT)` that may be on `path`.
    fn add_optional_defaults(&mut self, ty: &Located<Attribute>, path: &[PathStep]) {
        for expr in ty.value.descendants() {
            let ExprKind::Object(items) = &expr.kind else { continue };
            for item in items {
                if let ExprKind::Call(optional) = &item.value.kind
                    && let [_, default] = &optional.arguments[..]
                    && path.last().is_none_or(|it| may_be_same(it, &step_for(&item.key)))
                {
                    self.secrets.literals.insert(ty.site.locate(default.range));
                }
            }
        }
    }

    pub(super) fn add_input(&mut self, name: &str, path: &[PathStep]) {
        self.secrets.inputs.entry(name.into()).or_default().add(path);
    }

    pub(super) fn enter_argument(
        &mut self,
        id: ModuleId,
        call: usize,
        name: &str,
        path: &[PathStep],
    ) {
        let call = &self.module(id).calls[call];
        let Some(argument) = call.arguments.get(name) else { return };
        let for_each = call.repeat.attribute().cloned();
        self.enter(ScopedAttribute { for_each, ..ScopedAttribute::new(argument, Some(id)) }, path);
    }

    fn add_literal(&mut self, scoped: &ScopedAttribute, expr: &Expr) {
        self.secrets.literals.insert(scoped.locate(expr));
        self.add_source(scoped, expr);
        if expr.kind == ExprKind::Invalid {
            self.follow_text(scoped.module, scoped.locate(expr).text());
        }
    }

    /// A mark is put on when a whole attribute has its value, so an error before that is withheld.
    pub(super) fn add_source(&mut self, scoped: &ScopedAttribute, expr: &Expr) {
        let is_new = self.secrets.sources.insert(scoped.attribute.value_location());
        if is_new || matches!(expr.kind, ExprKind::Call(_)) {
            let around = scoped.attribute.value.path_to(expr.range);
            self.secrets.sources.extend(around.map(|it| scoped.locate(it)));
        }
        self.secrets.sources.insert(scoped.locate(expr));
    }
}

fn has_elements(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Tuple(elements) if !elements.is_empty())
        || matches!(&expr.kind, ExprKind::Object(items) if !items.is_empty())
}

/// Whether each part of the result stands at the same path in one of the arguments.
pub(super) fn keeps_shape(call: &FunctionCall) -> bool {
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
fn within_instance<'p>(repeat: &Repeat, path: &'p [PathStep]) -> &'p [PathStep] {
    match repeat {
        Repeat::Count(_) | Repeat::ForEach(_) => tail(path),
        Repeat::Once | Repeat::Enabled(_) => path,
    }
}
