//! A rule, with all that bears on its verdict.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_eval::references;
use tfcond_model::{Rule, Symbol, Target, Variable};
use tfcond_syntax::Expr;

use super::survey::{Survey, fingerprint};

/// A rule that is made from more declarations than this is not probed.
const MOST_SYMBOLS: usize = 300;

pub(super) struct Subject<'m> {
    pub(super) survey: &'m Survey<'m>,
    pub(super) rule: &'m Rule,
    pub(super) variables: Vec<usize>,
    /// Each after those that it reads.
    pub(super) locals: Vec<usize>,
    /// The validations of the other variables. Terraform reaches the rule only if they pass.
    pub(super) earlier_rules: Vec<&'m Rule>,
    /// The owner's other rules, where it matters that they pass too.
    pub(super) siblings: Vec<&'m Rule>,
    /// It depends on variables and locals alone.
    pub(super) is_self_contained: bool,
    /// Whether each symbol depends on a variable.
    varies: FxHashMap<Symbol, bool>,
}

impl<'m> Subject<'m> {
    /// `None` for a rule that Terraform refuses, or that reads too much.
    pub(super) fn new(survey: &'m Survey<'m>, rule: &'m Rule) -> Option<Subject<'m>> {
        Subject::among(survey, rule, &[])
    }

    /// Takes in what the owner's other rules read as well.
    pub(super) fn with_siblings(survey: &'m Survey<'m>, rule: &'m Rule) -> Option<Subject<'m>> {
        Subject::among(survey, rule, survey.rules_of(rule.owner))
    }

    fn among(survey: &'m Survey<'m>, rule: &'m Rule, others: &[&'m Rule]) -> Option<Subject<'m>> {
        if rule.refusal.is_some() || rule.cycle.is_some() || rule.condition().is_none() {
            return None;
        }
        let mut subject = Subject {
            survey,
            rule,
            variables: Vec::new(),
            locals: Vec::new(),
            earlier_rules: Vec::new(),
            siblings: others.iter().copied().filter(|&other| !std::ptr::eq(other, rule)).collect(),
            is_self_contained: true,
            varies: FxHashMap::default(),
        };
        for expr in rule.expressions().chain(subject.repeat()) {
            subject.include(expr)?;
        }
        for expr in others.iter().flat_map(|other| other.expressions()) {
            subject.include(expr)?;
        }
        // This list grows while it is read.
        let mut next = 0;
        while let Some(&earlier) = subject.earlier_rules.get(next) {
            earlier.expressions().try_for_each(|expr| subject.include(expr).map(drop))?;
            next += 1;
        }
        Some(subject)
    }

    /// The same for two subjects only if probing them gives the same.
    pub(super) fn key(&self) -> u64 {
        let rules = [&self.rule].into_iter().chain(&self.earlier_rules);
        let rules = rules.map(|rule| (rule.text(), self.survey.fingerprint(rule.owner)));
        let variables = self.variables.iter().map(|&index| Symbol::Variable(index));
        let symbols = variables.chain(self.locals.iter().map(|&index| Symbol::Local(index)));
        let symbols = symbols.map(|symbol| self.survey.fingerprint(symbol));
        let is_check = matches!(self.rule.owner, Symbol::Check(_));
        fingerprint((rules.collect_vec(), symbols.collect_vec(), is_check, self.is_self_contained))
    }

    /// The owner's `count` or `for_each`.
    pub(super) fn repeat(&self) -> Option<&'m Expr> {
        self.survey.module.repeat(self.rule.owner).attribute().map(|attribute| &attribute.value)
    }

    pub(super) fn variable(&self, position: usize) -> &'m Variable {
        &self.survey.module.variables[self.variables[position]]
    }

    pub(super) fn is_constant(&self, local: usize) -> bool {
        self.varies.get(&Symbol::Local(local)) == Some(&false)
    }

    /// Adds what `expr` reads, and returns whether that depends on a variable.
    fn include(&mut self, expr: &'m Expr) -> Option<bool> {
        let mut varies = false;
        for reference in references(expr) {
            let (target, _) = Target::parse(reference.root, reference.steps).ok()?;
            match self.survey.module.symbol(&target) {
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
                    self.earlier_rules.extend(self.survey.rules_of(symbol));
                }
            }
            Symbol::Local(index) => {
                let varies = self.include(&self.survey.module.locals[index].value)?;
                self.varies.insert(symbol, varies);
                self.locals.push(index);
            }
            _ => {}
        }
        self.varies.get(&symbol).copied()
    }
}
