//! A `validation`, `precondition`, `postcondition` or `assert` block.

use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;
use tfcond_eval::{Error, Feature, Reference, references};
use tfcond_syntax::{Block, Expr, ExprKind, TextRange};

use super::language::RULE;
use super::{Symbol, Table, Variable};
use crate::{Code, Fix, Located, Location, Target};

pub struct Rule {
    pub kind: RuleKind,
    pub owner: Symbol,
    pub block: Located<Block>,
    /// The declarations that the condition and the message name.
    pub reads: Vec<Symbol>,
    /// Why Terraform refuses the rule whatever the inputs are.
    pub refusal: Option<Error>,
    /// The name that was probably meant, when the refusal is of a misspelt one.
    pub correction: Option<Fix>,
    /// How a validation comes to wait for its own variable: the path from it back to it.
    pub cycle: Option<Vec<Symbol>>,
    /// What it needs of a release, once asked for.
    pub(crate) needs: OnceLock<Vec<(Feature, TextRange)>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum RuleKind {
    Validation,
    Precondition,
    Postcondition,
    Assertion,
}

impl Rule {
    /// About what it costs to keep a verdict, in steps of evaluation.
    pub(crate) const STEPS_PER_VERDICT: usize = 30;

    pub(crate) fn new(kind: RuleKind, owner: Symbol, block: Located<Block>) -> Rule {
        let refusal = missing_argument(kind, &block);
        Rule {
            kind,
            owner,
            block,
            refusal,
            reads: Vec::new(),
            correction: None,
            cycle: None,
            needs: OnceLock::new(),
        }
    }

    /// The whole block, as written.
    pub fn text(&self) -> &str {
        self.block.site.text(self.block.range)
    }

    pub fn condition(&self) -> Option<&Expr> {
        self.block.body.attribute("condition").map(|attribute| &attribute.value)
    }

    pub fn message(&self) -> Option<&Expr> {
        self.block.body.attribute("error_message").map(|attribute| &attribute.value)
    }

    /// The condition, then the message.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.condition().into_iter().chain(self.message())
    }

    /// The condition or the message, whichever holds `range`.
    pub fn expression_around(&self, range: TextRange) -> Option<&Expr> {
        self.expressions().find(|expr| expr.range.contains_range(range))
    }

    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.expressions().flat_map(references)
    }

    /// The condition, or the block's keyword while there is none.
    pub fn condition_location(&self) -> Location {
        let range = self.condition().map_or(self.block.header(), |condition| condition.range);
        self.block.site.locate(range)
    }

    /// Checks the condition, unless the rule that had its place `earlier` is the same and was sound.
    pub(super) fn check_after(
        &mut self,
        earlier: Option<&Rule>,
        variables: &Table<SmolStr, Variable>,
    ) {
        let is_same = |it: &&Rule| Arc::ptr_eq(&it.block.node, &self.block.node);
        match earlier.filter(is_same) {
            Some(same) if same.refusal.is_none() && same.cycle.is_none() => {
                self.needs = same.needs.clone()
            }
            _ => self.refuse_if_irrelevant(variables),
        }
    }

    /// Terraform refuses a condition that cannot vary, and a validation that skips its own variable.
    pub(crate) fn refuse_if_irrelevant(&mut self, variables: &Table<SmolStr, Variable>) {
        let Some(condition) = self.condition() else { return };
        if self.refusal.is_some() || self.cycle.is_some() || self.is_half_typed() {
            return;
        }
        let named = references(condition);
        let detail = match self.owner {
            Symbol::Variable(index) => {
                let name = &variables[index].name;
                let own = Ok((Target::Variable(name), 1));
                if named.iter().any(|it| Target::parse(it.root, it.steps) == own) {
                    return;
                }
                format!("The condition must read var.{name}, which it validates.")
            }
            _ if !named.is_empty() => return,
            _ => "The condition reads nothing, so it always gives the same result.".to_owned(),
        };
        self.refusal =
            Some(Error::new(condition.range, "Terraform refuses this condition", detail));
    }

    pub fn is_half_typed(&self) -> bool {
        is_half_typed(&self.block)
    }
}

fn is_half_typed(block: &Block) -> bool {
    block.body.has_gaps || block.body.attributes.iter().any(|it| it.value.kind == ExprKind::Invalid)
}

fn missing_argument(kind: RuleKind, block: &Block) -> Option<Error> {
    // Most likely an unknown argument is the missing one, misspelt, and it is reported as such.
    let has_unknown = block.body.attributes.iter().any(|it| !RULE.has_argument(&it.name.text));
    if has_unknown || is_half_typed(block) {
        return None;
    }
    let name =
        ["condition", "error_message"].into_iter().find(|it| block.body.attribute(it).is_none())?;
    let detail = format!("Every {} block needs {name} = ….", kind.name());
    Some(Error::new(block.header(), "Missing required argument", detail))
}

impl RuleKind {
    pub fn of_block(keyword: &str) -> Option<RuleKind> {
        let kinds = [Self::Validation, Self::Precondition, Self::Postcondition, Self::Assertion];
        kinds.into_iter().find(|kind| kind.name() == keyword)
    }

    /// The keyword of the block.
    pub fn name(self) -> &'static str {
        match self {
            RuleKind::Validation => "validation",
            RuleKind::Precondition => "precondition",
            RuleKind::Postcondition => "postcondition",
            RuleKind::Assertion => "assert",
        }
    }

    pub fn failure_code(self) -> Code {
        match self {
            RuleKind::Validation => Code::ValidationFailed,
            RuleKind::Precondition => Code::PreconditionFailed,
            RuleKind::Postcondition => Code::PostconditionFailed,
            RuleKind::Assertion => Code::AssertionFailed,
        }
    }
}
