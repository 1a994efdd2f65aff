//! The rules of one file, in a form that can be compared across commits.

use std::ops::Range;

use itertools::Itertools;
use tfcond_syntax::{Block, Expr, ExprKind, Item, StepKind, Structure, TextRange, parse};

#[derive(Clone)]
pub(crate) struct Rule {
    /// The header of the top-level block, as in `variable.size`.
    pub(crate) owner: String,
    /// The text of that block.
    pub(crate) owner_text: String,
    pub(crate) bytes: Range<usize>,
    pub(crate) text: String,
    pub(crate) condition: Vec<Token>,
    pub(crate) message: Vec<Token>,
}

/// A node of an expression. Layout, comments and parentheses leave no trace.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Token {
    Name(String),
    Number(String),
    /// A list of strings or numbers.
    Choices(Vec<String>),
    Other(String),
}

pub(crate) fn rules(text: &str) -> Vec<Rule> {
    let mut rules = Vec::new();
    for item in &parse(text).items {
        let Some(Structure::Block(owner)) = &item.structure else { continue };
        let inner = owner.body.blocks.iter().flat_map(|it| it.body.blocks.iter().chain([it]));
        rules.extend(inner.filter_map(|block| Rule::new(text, item, owner, block)));
    }
    rules
}

/// The sources of the file's calls of local modules.
pub(crate) fn local_sources(text: &str) -> Vec<String> {
    let source = |item: &Item| match &item.structure {
        Some(Structure::Block(block)) if block.kind.text == "module" => {
            Some(block.body.attribute("source")?.value.as_text()?.to_owned())
        }
        _ => None,
    };
    parse(text).items.iter().filter_map(source).filter(|it| it.starts_with('.')).collect()
}

impl Rule {
    fn new(text: &str, item: &Item, owner: &Block, block: &Block) -> Option<Rule> {
        let in_file = |range: TextRange| Range::<usize>::from(range + item.range.start());
        Some(Rule {
            condition: tokens(&block.body.attribute("condition")?.value),
            message: tokens(&block.body.attribute("error_message")?.value),
            owner: [&owner.kind].into_iter().chain(&owner.labels).map(|it| &it.text).join("."),
            owner_text: text[item.range].to_owned(),
            bytes: in_file(block.range),
            text: text[in_file(block.range)].to_owned(),
        })
    }
}

fn tokens(expr: &Expr) -> Vec<Token> {
    let other = |text: &str| vec![Token::Other(text.to_owned())];
    let mut all = match &expr.kind {
        ExprKind::Wrapped(_) => Vec::new(),
        ExprKind::Number(digits) => vec![Token::Number(digits.to_string())],
        ExprKind::Variable(name) => vec![Token::Name(name.to_string())],
        ExprKind::Tuple(elements) => match elements.iter().map(choice).collect() {
            Some(choices) => return vec![Token::Choices(choices)],
            None => other("[]"),
        },
        ExprKind::Traversal { steps, .. } => steps.iter().map(|it| step(&it.kind)).collect(),
        ExprKind::Template(parts) => {
            let texts = parts.iter().filter(|it| it.expr().is_none());
            texts.map(|it| Token::Other(format!("{it:?}"))).collect()
        }
        ExprKind::Object(_) => other("{}"),
        ExprKind::Call(call) => other(call.function_name()),
        ExprKind::Unary { op, .. } => other(&format!("{op:?}")),
        ExprKind::Binary { op, .. } => other(op.symbol()),
        ExprKind::Conditional { .. } => other("?"),
        ExprKind::For(_) => other("for"),
        leaf => other(&format!("{leaf:?}")),
    };
    expr.for_each_child(&mut |child| all.extend(tokens(child)));
    all
}

fn choice(expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::String(text) => Some(format!("{text:?}")),
        ExprKind::Number(digits) => Some(digits.to_string()),
        _ => None,
    }
}

fn step(step: &StepKind) -> Token {
    match step {
        StepKind::Attribute(name) => Token::Name(name.to_string()),
        StepKind::Index(_) => Token::Other("[i]".to_owned()),
        StepKind::Splat(_) => Token::Other("[*]".to_owned()),
    }
}
