//! One small, seeded change to a module, of the sort that its tests are there to catch.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use tfcond_syntax::{BinaryOp, Block, Expr, ExprKind, Structure, TextRange, TextSize};

use super::project::Project;

/// Arguments whose change no run could notice, or that keep Terraform from starting.
const LEFT_ALONE: [&str; 5] = ["description", "error_message", "source", "type", "version"];

struct Edit {
    file: String,
    range: Range<usize>,
    text: String,
}

/// The changed project, and what was changed. Each kind of change is equally likely.
pub(super) fn mutate(project: &Project, seed: u64) -> (Project, String) {
    let mut edits = BTreeMap::new();
    let own = project.0.iter().filter(|(name, _)| name.ends_with(".tf") && !name.contains('/'));
    for (file, text) in own {
        for item in tfcond_syntax::parse(text).items {
            if let Some(Structure::Block(block)) = &item.structure
                && block.kind.text != "terraform"
            {
                let is_resource = matches!(&*block.kind.text, "resource" | "data");
                let start = item.range.start();
                Finder { file, text, start, is_resource, edits: &mut edits }.block(block);
            }
        }
    }
    let mut rng = Rng::with_seed(seed);
    let (kind, edits) = rng.choice(edits).unwrap();
    let edit = rng.choice(edits).unwrap();
    let mut project = project.clone();
    let text = project.0.get_mut(&edit.file).unwrap();
    let line = text[..edit.range.start].matches('\n').count() + 1;
    text.replace_range(edit.range, &edit.text);
    (project, format!("{kind} at {}:{line}", edit.file))
}

struct Finder<'a> {
    file: &'a str,
    text: &'a str,
    /// Where the ranges count from.
    start: TextSize,
    is_resource: bool,
    edits: &'a mut BTreeMap<&'static str, Vec<Edit>>,
}

impl<'a> Finder<'a> {
    fn block(&mut self, block: &Block) {
        for attribute in &block.body.attributes {
            let (name, value) = (&attribute.name, &attribute.value);
            if LEFT_ALONE.contains(&&*name.text) {
                continue;
            }
            if self.is_resource {
                self.add("dropped argument", name.range.cover(value.range), "");
                self.add("misspelt argument", name.range, format!("{}x", name.text));
                self.add("null argument", value.range, "null");
            }
            self.expr(value);
        }
        for nested in &block.body.blocks {
            if nested.kind.text != "content" {
                self.add("dropped block", nested.range, "");
            }
            self.block(nested);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let written = self.written(expr);
        match &expr.kind {
            ExprKind::Bool(it) => self.add("flipped bool", expr.range, (!it).to_string()),
            ExprKind::Number(digits) if let Ok(number) = digits.parse::<u64>() => {
                self.add("next number", expr.range, (number + 1).to_string());
            }
            ExprKind::String(_) | ExprKind::Template(_) if written.starts_with('"') => {
                self.add("longer string", expr.range, format!("\"x{}", &written[1..]));
            }
            ExprKind::Binary { op, left, right } => {
                let text =
                    format!("{} {} {}", self.written(left), opposite(*op), self.written(right));
                self.add("other operator", expr.range, format!("({text})"));
            }
            ExprKind::Conditional { condition, .. } => {
                let text = format!("!({})", self.written(condition));
                self.add("negated condition", condition.range, text);
            }
            _ => {}
        }
        expr.for_each_child(&mut |child| self.expr(child));
    }

    fn written(&self, expr: &Expr) -> &'a str {
        &self.text[expr.range + self.start]
    }

    fn add(&mut self, kind: &'static str, range: TextRange, text: impl Into<String>) {
        let (file, range) = (self.file.to_owned(), (range + self.start).into());
        self.edits.entry(kind).or_default().push(Edit { file, range, text: text.into() });
    }
}

fn opposite(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Or => "&&",
        BinaryOp::And => "||",
        BinaryOp::Equal => "!=",
        BinaryOp::NotEqual => "==",
        BinaryOp::Less => ">=",
        BinaryOp::LessOrEqual => ">",
        BinaryOp::Greater => "<=",
        BinaryOp::GreaterOrEqual => "<",
        BinaryOp::Add => "-",
        BinaryOp::Subtract => "+",
        BinaryOp::Multiply | BinaryOp::Remainder => "/",
        BinaryOp::Divide => "*",
    }
}
