//! One rule with all that it reads, cut out of its module so that it needs no provider.

use std::collections::BTreeSet;
use std::fmt::Write;

use tfcond_eval::references;
use tfcond_model::{Module, Rule, RuleKind, Symbol, Target};
use tfcond_syntax::Expr;

/// Stands before each declared name, so that many excerpts can share a module.
const PREFIX: &str = "\u{1}";

pub(crate) struct Excerpt<'m> {
    pub(crate) module: &'m Module,
    pub(crate) rule: &'m Rule,
    /// The variables and locals.
    pub(crate) symbols: BTreeSet<Symbol>,
    /// The validations of the other variables, which Terraform runs first.
    pub(crate) earlier_rules: Vec<&'m Rule>,
}

impl<'m> Excerpt<'m> {
    /// `None` if the rule reads anything but variables and locals.
    pub(crate) fn new(module: &'m Module, rule: &'m Rule, keeps_order: bool) -> Option<Self> {
        let is_judged = rule.refusal.is_none() && rule.cycle.is_none();
        if !is_judged || rule.kind == RuleKind::Postcondition {
            return None;
        }
        let mut excerpt =
            Excerpt { module, rule, symbols: BTreeSet::new(), earlier_rules: Vec::new() };
        let repeat = module.repeat(rule.owner).attribute().map(|it| &it.value);
        let mut pending: Vec<&Expr> = rule.expressions().chain(repeat).collect();
        while let Some(expr) = pending.pop() {
            for reference in references(expr) {
                let (target, _) = Target::parse(reference.root, reference.steps).ok()?;
                match module.symbol(&target) {
                    Some(symbol) if !excerpt.symbols.insert(symbol) => {}
                    Some(Symbol::Local(index)) => pending.push(&module.locals[index].value),
                    Some(symbol @ Symbol::Variable(_)) if keeps_order && symbol != rule.owner => {
                        for earlier in module.rules.iter().filter(|it| it.owner == symbol) {
                            excerpt.earlier_rules.push(earlier);
                            pending.extend(earlier.expressions());
                        }
                    }
                    Some(Symbol::Variable(_)) => {}
                    None if matches!(reference.root, "each" | "count" | "path") => {}
                    _ => return None,
                }
            }
        }
        Some(excerpt)
    }

    pub(crate) fn variables(&self) -> impl Iterator<Item = &'m tfcond_model::Variable> {
        self.symbols.iter().filter_map(|symbol| match *symbol {
            Symbol::Variable(index) => Some(&self.module.variables[index]),
            _ => None,
        })
    }

    /// A file that starts with the rule, and the number of lines up to the rule's end.
    pub(crate) fn render(&self, prefix: &str) -> (String, usize) {
        let rule = self.rule_text(self.rule);
        let repeat = self
            .module
            .repeat(self.rule.owner)
            .attribute()
            .map(|it| format!("{} = {}", it.name.text, renamed(&it.site, &it.value)));
        let (head, tail) = match self.rule.owner {
            Symbol::Variable(index) => self.variable_text(index),
            Symbol::Check(_) => (format!("check \"{PREFIX}\" {{"), "}\n".to_owned()),
            _ => (
                format!("resource \"terraform_data\" \"{PREFIX}\" {{\nlifecycle {{"),
                format!("}}\n{}\n}}\n", repeat.unwrap_or_default()),
            ),
        };
        let mut text = format!("{head}\n{rule}");
        let last_line = text.lines().count();
        text += &tail;
        for &symbol in self.symbols.iter().filter(|&&it| it != self.rule.owner) {
            match symbol {
                Symbol::Variable(index) => {
                    let (head, tail) = self.variable_text(index);
                    let rules = self.earlier_rules.iter().filter(|it| it.owner == symbol);
                    let rules: String = rules.map(|it| self.rule_text(it)).collect();
                    write!(text, "{head}\n{rules}{tail}").unwrap();
                }
                Symbol::Local(index) => {
                    let local = &self.module.locals[index];
                    let value = renamed(&local.site, &local.value);
                    writeln!(text, "locals {{\n{PREFIX}{} = {value}\n}}", local.name.text).unwrap();
                }
                _ => {}
            }
        }
        (text.replace(PREFIX, prefix), last_line)
    }

    fn rule_text(&self, rule: &Rule) -> String {
        let [condition, message] =
            [rule.condition(), rule.message()].map(|it| renamed(&rule.block.site, it.unwrap()));
        format!("{} {{\ncondition = {condition}\nerror_message = {message}\n}}\n", rule.kind.name())
    }

    /// What goes before its rules, and what after.
    fn variable_text(&self, index: usize) -> (String, String) {
        let variable = &self.module.variables[index];
        let mut tail = String::new();
        for attribute in variable.block.attributes().filter(|it| it.name.text != "description") {
            writeln!(tail, "{} = {}", attribute.name.text, attribute.value_location().text())
                .unwrap();
        }
        (format!("variable \"{PREFIX}{}\" {{", variable.name), tail + "}\n")
    }
}

fn renamed(site: &tfcond_model::Site, expr: &Expr) -> String {
    let mut text = site.text(expr.range).to_owned();
    let declared = references(expr).into_iter().filter(|it| matches!(it.root, "var" | "local"));
    let mut dots: Vec<usize> =
        declared.map(|it| (it.steps[0].range.start() - expr.range.start()).into()).collect();
    dots.sort_unstable();
    for dot in dots.into_iter().rev() {
        text.insert_str(dot + 1, PREFIX);
    }
    text
}
