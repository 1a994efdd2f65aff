//! What the probes of one module's rules share.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::Release;
use tfcond_model::secrets::Secrets;
use tfcond_model::{Located, Module, Root, Rule, Symbol, attribute_name};
use tfcond_syntax::{Attribute, BinaryOp, Body, Expr, ExprKind};
use tfcond_value::Value;

use super::versions::Promise;

pub(super) struct Survey<'m> {
    pub(super) module: &'m Module,
    pub(super) release: Release,
    pub(super) secrets: &'m Secrets,
    pub(super) promise: Option<Promise<'m>>,
    /// The values of the locals that no variable bears on; `None` for one with an error.
    pub(super) constants: RefCell<FxHashMap<usize, Option<Value>>>,
    /// For each variable, the attribute paths in it that the module compares with null.
    null_tests: FxHashMap<usize, BTreeSet<Vec<SmolStr>>>,
    /// The variables whose kind of value the module tests, as in `can(keys(var.x))`.
    shape_tests: FxHashSet<usize>,
    rules: FxHashMap<Symbol, Vec<&'m Rule>>,
    settings_fingerprint: u64,
    fingerprints: RefCell<FxHashMap<Symbol, u64>>,
}

impl<'m> Survey<'m> {
    pub(super) fn new(module: &'m Module, root: &'m Root) -> Survey<'m> {
        let release = root.release;
        let promise = Promise::of(module);
        let oldest = promise.as_ref().map(|promise| promise.oldest.to_string());
        let providers = module.providers.iter().sorted().collect_vec();
        let mut survey = Survey {
            module,
            release,
            secrets: &root.secrets,
            promise,
            constants: RefCell::default(),
            null_tests: FxHashMap::default(),
            shape_tests: FxHashSet::default(),
            rules: FxHashMap::default(),
            settings_fingerprint: fingerprint((release, oldest, providers)),
            fingerprints: RefCell::default(),
        };
        for rule in &module.rules {
            survey.rules.entry(rule.owner).or_default().push(rule);
        }
        for block in module.files.iter().flat_map(|file| file.blocks()) {
            survey.find_tests_in(&block.body);
        }
        survey
    }

    pub(super) fn rules_of(&self, owner: Symbol) -> &[&'m Rule] {
        self.rules.get(&owner).map_or(&[], Vec::as_slice)
    }

    pub(super) fn null_tests(&self, variable: usize) -> impl Iterator<Item = &Vec<SmolStr>> {
        self.null_tests.get(&variable).into_iter().flatten()
    }

    pub(super) fn has_shape_test(&self, variable: usize) -> bool {
        self.shape_tests.contains(&variable)
    }

    /// Stands for all that a probe can learn from the declaration of `symbol`.
    pub(super) fn fingerprint(&self, symbol: Symbol) -> u64 {
        let text = |attribute: &'m Located<Attribute>| attribute.site.text(attribute.value.range);
        let compute = || match symbol {
            Symbol::Variable(index) => {
                let it = &self.module.variables[index];
                let texts =
                    [&it.type_attribute, &it.default_attribute].map(|it| it.as_ref().map(text));
                fingerprint((
                    &it.name,
                    texts,
                    it.is_nullable,
                    it.marks,
                    self.secrets.is_in(it),
                    self.null_tests.get(&index),
                    self.has_shape_test(index),
                ))
            }
            Symbol::Local(index) => {
                let local = &self.module.locals[index];
                fingerprint((
                    &local.name.text,
                    text(local),
                    self.secrets.is_in_value(&local.value_location()),
                ))
            }
            _ => fingerprint(
                self.module.repeat(symbol).attribute().map(|it| (&it.name.text, text(it))),
            ),
        };
        *self.fingerprints.borrow_mut().entry(symbol).or_insert_with(compute)
            ^ self.settings_fingerprint
    }

    fn find_tests_in(&mut self, body: &Body) {
        body.attributes.iter().for_each(|attribute| self.find_tests(&attribute.value));
        body.blocks.iter().for_each(|block| self.find_tests_in(&block.body));
    }

    fn find_tests(&mut self, expr: &Expr) {
        if let Some((variable, path)) = tested_for_null(expr).and_then(|it| self.input_path(it)) {
            self.null_tests.entry(variable).or_default().insert(path);
        }
        if let Some((variable, path)) = tested_for_shape(expr).and_then(|it| self.input_path(it)) {
            self.shape_tests.extend(path.is_empty().then_some(variable));
        }
        expr.for_each_child(&mut |child| self.find_tests(child));
    }

    /// For `var.x.a.b`, the variable and the attributes.
    fn input_path(&self, expr: &Expr) -> Option<(usize, Vec<SmolStr>)> {
        let ExprKind::Traversal { source, steps } = &expr.kind else { return None };
        let is_variable = matches!(&source.kind, ExprKind::Variable(root) if root == "var");
        let mut names = steps.iter().map(attribute_name);
        let variable =
            self.module.variables.get_index_of(names.next().filter(|_| is_variable)??)?;
        Some((variable, names.map(|name| name.cloned()).collect::<Option<_>>()?))
    }
}

/// The `x` of `can(f(x))`.
fn tested_for_shape(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(can) = &expr.kind else { return None };
    let ExprKind::Call(test) = &can.arguments.first()?.kind else { return None };
    test.arguments.iter().exactly_one().ok().filter(|_| can.function_name() == "can")
}

/// The `x` of `x == null` or `x != null`.
pub(super) fn tested_for_null(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, left, right } = &expr.kind
    else {
        return None;
    };
    match (&left.kind, &right.kind) {
        (_, ExprKind::Null) => Some(left.unwrapped()),
        (ExprKind::Null, _) => Some(right.unwrapped()),
        _ => None,
    }
}

pub(super) fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
