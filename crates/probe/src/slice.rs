//! The slice of a module that bears on the verdict of one rule.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::references;
use tfcond_model::{Module, Rule, RuleKind, Symbol, Target, Variable};
use tfcond_syntax::Expr;
use tfcond_value::Value;

use crate::context::{ModuleContext, fingerprint};

/// A rule that is made from more declarations than this is not probed.
const MOST_SYMBOLS: usize = 300;
/// Each is judged on each input, for each of the others.
const MOST_SIBLINGS: usize = 32;

/// What each variable of a slice is given; `None` leaves it at its default.
pub(crate) type Inputs = Vec<Option<Value>>;

pub(crate) struct Slice<'m> {
    pub(crate) context: &'m ModuleContext<'m>,
    pub(crate) rule: &'m Rule,
    pub(crate) variables: Vec<usize>,
    /// Each after those that it reads.
    pub(crate) locals: Vec<usize>,
    /// The validations of the other variables. Terraform reaches the rule only if they pass.
    pub(crate) earlier_rules: Vec<&'m Rule>,
    /// The owner's other rules, where it matters that they pass too.
    pub(crate) siblings: Vec<&'m Rule>,
    /// It depends on variables and locals alone.
    pub(crate) is_self_contained: bool,
    /// Whose instances the rule is judged for.
    pub(crate) repeated: Symbol,
    /// Whether each symbol depends on a variable.
    varies: FxHashMap<Symbol, bool>,
}

impl<'m> Slice<'m> {
    /// Takes in what `others` read as well. `None` for a rule that Terraform refuses, or that reads
    /// too much.
    pub(crate) fn new(
        context: &'m ModuleContext<'m>,
        rule: &'m Rule,
        others: &[&'m Rule],
    ) -> Option<Slice<'m>> {
        if rule.refusal.is_some() || rule.cycle.is_some() || rule.condition().is_none() {
            return None;
        }
        let mut slice = Slice {
            context,
            rule,
            variables: Vec::new(),
            locals: Vec::new(),
            earlier_rules: Vec::new(),
            siblings: others.iter().copied().filter(|&other| !std::ptr::eq(other, rule)).collect(),
            is_self_contained: true,
            repeated: rule.owner,
            varies: FxHashMap::default(),
        };
        let of_others = others.iter().flat_map(|other| other.expressions());
        for expr in rule.expressions().chain(slice.repeat()).chain(of_others) {
            slice.include(expr)?;
        }
        slice.include_earlier_rules()?;
        Some(slice)
    }

    /// Takes in an argument of a module call. A validation is then judged only where the call has an
    /// instance.
    pub(crate) fn with_argument(mut self, call: usize, argument: &'m Expr) -> Option<Slice<'m>> {
        self.repeated = Symbol::Call(call);
        for expr in self.repeat().into_iter().chain([argument]) {
            self.include(expr)?;
        }
        self.include_earlier_rules()?;
        Some(self)
    }

    /// The owner's other rules that the inputs alone decide.
    pub(crate) fn judgeable_siblings(&self) -> Vec<&'m Rule> {
        let is_judgeable = |rule: &&'m Rule| {
            !std::ptr::eq(*rule, self.rule)
                && rule.kind != RuleKind::Postcondition
                && Slice::new(self.context, rule, &[]).is_some_and(|it| it.is_self_contained)
        };
        let family = self.context.rules_of(self.rule.owner).iter().copied();
        family.filter(is_judgeable).take(MOST_SIBLINGS).collect()
    }

    /// The same for two slices only if probing them gives the same.
    pub(crate) fn key(&self) -> u64 {
        let (context, owner) = (self.context, self.rule.owner);
        let family = context.rules_of(owner);
        if family.len() == 1 {
            return self.own_key();
        }
        // The owner's other rules decide whether a fault matters.
        let key_of = |rule: &&'m Rule| Some(Slice::new(context, rule, &[])?.own_key());
        let compute = || fingerprint(family.iter().map(key_of).collect_vec());
        let family_key = *context.family_keys.lock().entry(owner).or_insert_with(compute);
        fingerprint((self.own_key(), family_key))
    }

    fn own_key(&self) -> u64 {
        let rules = [&self.rule].into_iter().chain(&self.earlier_rules);
        let rules = rules.map(|rule| (rule.text(), self.context.fingerprint(rule.owner)));
        let variables = self.variables.iter().map(|&index| Symbol::Variable(index));
        let symbols = variables.chain(self.locals.iter().map(|&index| Symbol::Local(index)));
        let symbols = symbols.map(|symbol| self.context.fingerprint(symbol));
        let is_check = matches!(self.rule.owner, Symbol::Check(_));
        fingerprint((rules.collect_vec(), symbols.collect_vec(), is_check, self.is_self_contained))
    }

    /// The `count` or `for_each` that makes its instances.
    pub(crate) fn repeat(&self) -> Option<&'m Expr> {
        self.context.module.repeat(self.repeated).attribute().map(|attribute| &attribute.value)
    }

    pub(crate) fn variable(&self, position: usize) -> &'m Variable {
        &self.context.module.variables[self.variables[position]]
    }

    /// The inputs that are given, each with the name of its variable.
    pub(crate) fn named(&self, inputs: &Inputs) -> impl Iterator<Item = (SmolStr, Value)> {
        let given = inputs.iter().enumerate();
        given.filter_map(|(position, it)| Some((self.variable(position).name.clone(), it.clone()?)))
    }

    /// The inputs as the lines of a `.tfvars` file.
    pub(crate) fn tfvars(&self, inputs: &Inputs) -> String {
        self.named(inputs)
            .map(|(name, value)| format!("{name} = {}", value.display().budget(600)))
            .join("\n")
    }

    /// The end of a sentence about the inputs, with them in the lines below it.
    pub(crate) fn introduce(&self, inputs: &Inputs) -> String {
        match self.tfvars(inputs) {
            tfvars if tfvars.is_empty() => "the defaults.".to_owned(),
            tfvars => format!("this input:\n  {}", tfvars.lines().format("\n  ")),
        }
    }

    /// The inputs as the text of a `.tfvars.json` file.
    pub(crate) fn witness(&self, inputs: &Inputs) -> Option<String> {
        Value::object(self.named(inputs)).to_json()
    }

    pub(crate) fn is_constant(&self, local: usize) -> bool {
        self.varies.get(&Symbol::Local(local)) == Some(&false)
    }

    fn include_earlier_rules(&mut self) -> Option<()> {
        // This list grows while it is read.
        let mut next = 0;
        while let Some(&earlier) = self.earlier_rules.get(next) {
            earlier.expressions().try_for_each(|expr| self.include(expr).map(drop))?;
            next += 1;
        }
        Some(())
    }

    /// Adds what `expr` reads, and returns whether that depends on a variable.
    fn include(&mut self, expr: &'m Expr) -> Option<bool> {
        let mut varies = false;
        for reference in references(expr) {
            let (target, _) = Target::parse(reference.root, reference.steps).ok()?;
            match self.context.module.symbol(&target) {
                Some(symbol @ (Symbol::Variable(_) | Symbol::Local(_))) => {
                    varies |= self.include_symbol(symbol)?;
                }
                _ => self.is_self_contained &= matches!(reference.root, "each" | "count" | "path"),
            }
        }
        Some(varies)
    }

    fn include_symbol(&mut self, symbol: Symbol) -> Option<bool> {
        if let Some(&varies) = self.varies.get(&symbol) {
            return Some(varies);
        }
        if self.varies.len() + self.earlier_rules.len() >= MOST_SYMBOLS {
            return None;
        }
        self.varies.insert(symbol, true);
        match symbol {
            Symbol::Variable(index) => {
                self.variables.push(index);
                if symbol != self.rule.owner {
                    self.earlier_rules.extend(self.context.rules_of(symbol));
                }
            }
            Symbol::Local(index) => {
                let varies = self.include(&self.context.module.locals[index].value)?;
                self.varies.insert(symbol, varies);
                self.locals.push(index);
            }
            _ => {}
        }
        self.varies.get(&symbol).copied()
    }
}

/// The variables that the `pending` expressions read, directly or through locals.
pub(crate) fn variables_behind<'m>(module: &'m Module, mut pending: Vec<&'m Expr>) -> Vec<usize> {
    let (mut variables, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(expr) = pending.pop() {
        let read = references(expr).into_iter().filter_map(|it| module.referent(it.root, it.steps));
        for symbol in read.filter(|&symbol| seen.insert(symbol)) {
            match symbol {
                Symbol::Variable(index) => variables.push(index),
                Symbol::Local(index) => pending.push(&module.locals[index].value),
                _ => {}
            }
        }
    }
    variables
}
