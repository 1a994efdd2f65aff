//! What the probes of one module's rules share.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::OnceLock;

use itertools::Itertools;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::{Basis, Feature, Release};
use tfcond_model::secrets::Secrets;
use tfcond_model::{Located, Module, Root, Rule, Symbol, Version, attribute_name};
use tfcond_syntax::{Attribute, BinaryOp, Block, Expr, ExprKind};
use tfcond_value::Value;

use crate::required_version::RequiredVersion;

pub(crate) struct ModuleContext<'m> {
    pub(crate) module: &'m Module,
    pub(crate) release: Release,
    pub(crate) secrets: &'m Secrets,
    pub(crate) required_version: Option<RequiredVersion<'m>>,
    /// The oldest version that the module could be used with, but for its rules. `None` if it names
    /// none.
    pub(crate) floor: Option<Version>,
    /// For each local that no variable bears on, its value once a rule has needed it. That is `None`
    /// for one with an error.
    pub(crate) constants: Vec<OnceLock<Option<Value>>>,
    /// For each variable.
    pub(crate) tests: Vec<Tests>,
    rules: HashMap<Symbol, Vec<&'m Rule>>,
    settings_fingerprint: u64,
    fingerprints: Mutex<FxHashMap<Symbol, u64>>,
    /// For each owner of several rules, what stands for them all, once a rule has needed it.
    pub(crate) family_keys: Mutex<FxHashMap<Symbol, u64>>,
}

/// What the module tests of a variable, which tells what its callers may pass.
#[derive(Clone, Default, Hash)]
pub(crate) struct Tests {
    /// The attribute paths in it that are compared with null.
    pub(crate) for_null: BTreeSet<Vec<SmolStr>>,
    /// The texts that those paths are compared with, outside the rules.
    pub(crate) for_texts: BTreeSet<(Vec<SmolStr>, SmolStr)>,
    /// Its kind of value is tested, as in `can(keys(var.x))`.
    pub(crate) for_shape: bool,
    /// Its description speaks of null, a rule provides for one, or it has no default and the
    /// module gives null a meaning. Never so if a null would crash the rest of the module.
    pub(crate) invites_null: bool,
}

impl<'m> ModuleContext<'m> {
    pub(crate) fn new(module: &'m Module, root: &'m Root) -> ModuleContext<'m> {
        let release = root.release;
        let required_version = RequiredVersion::of(module);
        let is_root = std::ptr::eq(module, &*root.module);
        let oldest = required_version.as_ref().map(|it| it.oldest);
        let floor =
            required_version.as_ref().map(|it| if is_root { it.floor(root) } else { it.oldest });
        let providers = module.providers.iter().sorted().collect_vec();
        let mut context = ModuleContext {
            module,
            release,
            secrets: &root.secrets,
            required_version,
            floor,
            constants: vec![OnceLock::new(); module.locals.len()],
            tests: vec![Tests::default(); module.variables.len()],
            rules: module.rules.iter().into_group_map_by(|rule| rule.owner),
            settings_fingerprint: fingerprint((&module.dir, release, oldest, floor, providers)),
            fingerprints: Mutex::default(),
            family_keys: Mutex::default(),
        };

        for block in module.files.iter().flat_map(|file| file.blocks()) {
            context.find_tests_in(&block);
        }
        for (tests, variable) in context.tests.iter_mut().zip(module.variables.values()) {
            let description = variable.block.attribute("description").map(|it| it.value_location());
            tests.invites_null |= description.is_some_and(|it| it.text().contains("null"));
        }
        let conditions = module.rules.iter().filter_map(Rule::condition);
        for expr in conditions.flat_map(Expr::descendants) {
            let tested = tested_for_null(expr).or_else(|| offered_null(expr));
            if let Some((variable, path)) = tested.and_then(|it| input_path(module, it)) {
                context.tests[variable].invites_null |= path.is_empty();
            }
        }
        let locals = module.locals.values().map(|local| &local.value);
        locals.for_each(|expr| context.find_unguarded_reads(expr));
        for block in module.files.iter().flat_map(|file| file.blocks()) {
            let repeats = block.body.attributes.iter();
            let repeats = repeats.filter(|it| matches!(&*it.name.text, "count" | "for_each"));
            repeats.for_each(|it| context.find_unguarded_reads(&it.value));
        }
        context
    }

    /// The release to look for crashes in. One whose `contains` takes a null goes on to refuse it, so
    /// a higher `required_version` is no cure, and the last one before it is taken if that is allowed.
    pub(crate) fn strictest_release(&self) -> Release {
        let feature = Feature::ContainsNull;
        let allows_older = match self.floor {
            Some(floor) => Some(floor) < feature.since(self.release.dialect),
            None => !matches!(self.release.basis, Basis::Pin(_)),
        };
        if allows_older && self.release.has(feature) {
            return self.release.last_without(feature).unwrap_or(self.release);
        }
        self.release
    }

    pub(crate) fn rules_of(&self, owner: Symbol) -> &[&'m Rule] {
        self.rules.get(&owner).map_or(&[], Vec::as_slice)
    }

    /// Which of its owner's rules it is, from 0.
    pub(crate) fn position_of(&self, rule: &Rule) -> usize {
        self.rules_of(rule.owner).iter().take_while(|it| !std::ptr::eq(**it, rule)).count()
    }

    /// Stands for all that a probe can learn from the declaration of `symbol`.
    pub(crate) fn fingerprint(&self, symbol: Symbol) -> u64 {
        let text = |attribute: &'m Located<Attribute>| attribute.site.text(attribute.value.range);
        let compute = || match symbol {
            Symbol::Variable(index) => {
                let it = &self.module.variables[index];
                let texts =
                    [&it.type_attribute, &it.default_attribute].map(|it| it.as_ref().map(text));
                let secrecy = (it.marks, self.secrets.is_in(it), self.secrets.is_all_of(it));
                fingerprint((&it.name, texts, it.is_nullable, secrecy, &self.tests[index]))
            }
            Symbol::Local(index) => {
                let local = &self.module.locals[index];
                let is_secret = self.secrets.is_in_value(&local.value_location());
                fingerprint((&local.name.text, text(local), is_secret))
            }
            _ => fingerprint(
                self.module.repeat(symbol).attribute().map(|it| (&it.name.text, text(it))),
            ),
        };
        *self.fingerprints.lock().entry(symbol).or_insert_with(compute) ^ self.settings_fingerprint
    }

    /// Every plan evaluates `expr`, so a variable whose attribute it is sure to read cannot be null.
    fn find_unguarded_reads(&mut self, expr: &Expr) {
        if let Some((variable, path)) = input_path(self.module, expr) {
            self.tests[variable].invites_null &= path.is_empty();
            return;
        }
        match &expr.kind {
            ExprKind::Conditional { condition, .. } => self.find_unguarded_reads(condition),
            ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, .. } => {
                self.find_unguarded_reads(left);
            }
            ExprKind::Call(call) if matches!(call.function_name(), "try" | "can") => {}
            ExprKind::For(_) | ExprKind::Template(_) => {}
            _ => expr.for_each_child(&mut |child| self.find_unguarded_reads(child)),
        }
    }

    fn find_tests_in(&mut self, block: &Block) {
        let body = &block.body;
        // The `for_each` of a dynamic block tests for null by habit.
        let is_habit = block.kind.text == "dynamic";
        let is_rule = body.attribute("error_message").is_some();
        for expr in body.attributes.iter().flat_map(|attribute| attribute.value.descendants()) {
            let input = |tested: Option<&Expr>| input_path(self.module, tested?);
            if let Some((variable, path)) = input(tested_for_null(expr)) {
                let is_required = self.module.variables[variable].default.is_none();
                self.tests[variable].invites_null |= is_required && path.is_empty() && !is_habit;
                self.tests[variable].for_null.insert(path);
            }
            if let Some((value, choices)) = value_and_choices(expr).filter(|_| !is_rule)
                && let Some((variable, path)) = input(Some(value))
            {
                let texts = choices.iter().filter_map(Expr::as_text);
                self.tests[variable].for_texts.extend(texts.map(|it| (path.clone(), it.into())));
            }
            if let Some((variable, path)) = input(tested_for_shape(expr)) {
                self.tests[variable].for_shape |= path.is_empty();
            }
        }
        body.blocks.iter().for_each(|block| self.find_tests_in(block));
    }
}

/// For `var.x.a.b`, the variable and the attributes.
fn input_path(module: &Module, expr: &Expr) -> Option<(usize, Vec<SmolStr>)> {
    let (source, steps) = expr.split();
    if !matches!(&source.kind, ExprKind::Variable(root) if root == "var") {
        return None;
    }
    let mut names = steps.iter().map(attribute_name);
    let variable = module.variables.get_index_of(names.next()??)?;
    Some((variable, names.map(|name| name.cloned()).collect::<Option<_>>()?))
}

/// The `x` of `can(f(x))`.
fn tested_for_shape(expr: &Expr) -> Option<&Expr> {
    let ("can", [test]) = called(expr)? else { return None };
    let (_, [tested]) = called(test)? else { return None };
    Some(tested)
}

/// The `x` of `contains(["a", null], x)`.
fn offered_null(expr: &Expr) -> Option<&Expr> {
    let ("contains", [choices, value]) = called(expr)? else { return None };
    let ExprKind::Tuple(choices) = &choices.kind else { return None };
    choices.iter().any(|it| matches!(it.kind, ExprKind::Null)).then_some(value)
}

/// For `contains([a, b], value)` and `value == a`.
pub(crate) fn value_and_choices(expr: &Expr) -> Option<(&Expr, &[Expr])> {
    match &expr.kind {
        ExprKind::Binary { op: BinaryOp::Equal | BinaryOp::NotEqual, left, right } => {
            Some((left, std::slice::from_ref(right)))
        }
        ExprKind::Call(call) if call.function_name() == "contains" => match &call.arguments[..] {
            [Expr { kind: ExprKind::Tuple(choices), .. }, value] => Some((value, choices)),
            _ => None,
        },
        _ => None,
    }
}

/// The `x` of `x == null` or `x != null`.
pub fn tested_for_null(expr: &Expr) -> Option<&Expr> {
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

/// Whether `test` goes by a flag or a kind, and not just by what is set.
pub(crate) fn picks_case(test: &Expr) -> bool {
    match &test.unwrapped().kind {
        ExprKind::Unary { operand, .. } => picks_case(operand),
        ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } => {
            picks_case(left) || picks_case(right)
        }
        ExprKind::Binary { right, .. } => {
            matches!(right.kind, ExprKind::Bool(_))
                || right.as_text().is_some_and(|it| !it.is_empty())
        }
        ExprKind::Call(call) => {
            ["contains", "startswith", "endswith"].contains(&call.function_name())
        }
        _ => test.unwrapped().is_reference(),
    }
}

/// The function and the arguments of a call.
pub(crate) fn called(expr: &Expr) -> Option<(&str, &[Expr])> {
    match &expr.unwrapped().kind {
        ExprKind::Call(call) => Some((call.function_name(), &call.arguments)),
        _ => None,
    }
}

pub(crate) fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
