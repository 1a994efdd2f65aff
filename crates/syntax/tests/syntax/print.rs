//! Trees as short text, for comparing.

use itertools::Itertools;
use tfcond_syntax::{
    Attribute, Block, Expr, ExprKind, File, Step, StepKind, Structure, TemplatePart,
};

/// The items of a file. Broken values show the text they cover, and `…` marks a gap.
pub(crate) fn file(text: &str, file: &File) -> String {
    let mut items = file.items.iter().map(|item| match &item.structure {
        Some(Structure::Attribute(it)) => attribute(&text[item.range], it),
        Some(Structure::Block(it)) => block(&text[item.range], it),
        None => "…".to_owned(),
    });
    items.join("; ")
}

fn attribute(text: &str, attribute: &Attribute) -> String {
    let Attribute { name, value } = attribute;
    match value.kind {
        ExprKind::Invalid => format!("{} = «{}»", name.text, &text[value.range]),
        _ => format!("{} = {}", name.text, expr(value)),
    }
}

fn block(text: &str, it: &Block) -> String {
    let header = [&it.kind].into_iter().chain(&it.labels).map(|name| &name.text).join(" ");
    let body = (it.body.attributes.iter().map(|it| attribute(text, it)))
        .chain(it.body.blocks.iter().map(|it| block(text, it)))
        .chain(it.body.has_gaps.then(|| "…".to_owned()))
        .join("; ");
    format!("{header} {{{body}}}")
}

pub(crate) fn expr(it: &Expr) -> String {
    match &it.kind {
        ExprKind::Invalid => "invalid".to_owned(),
        ExprKind::Null => "null".to_owned(),
        ExprKind::Bool(it) => it.to_string(),
        ExprKind::Number(text) | ExprKind::Variable(text) => text.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Template(parts) => format!("template({})", parts.iter().map(part).join(" ")),
        ExprKind::Wrapped(inner) => format!("wrapped({})", expr(inner)),
        ExprKind::Tuple(elements) => format!("[{}]", elements.iter().map(expr).join(", ")),
        ExprKind::Object(items) => {
            let mut items =
                items.iter().map(|it| format!("{}: {}", expr(&it.key), expr(&it.value)));
            format!("{{{}}}", items.join(", "))
        }
        ExprKind::Traversal { source, steps } => expr(source) + &steps.iter().map(step).join(""),
        ExprKind::Call(call) => {
            let arguments = call.arguments.iter().map(expr).join(", ");
            format!("{}({arguments}{})", call.name.text, ellipsis(call.expands_last))
        }
        ExprKind::Unary { op, operand } => format!("{op:?}({})", expr(operand)),
        ExprKind::Binary { op, left, right } => {
            format!("({} {} {})", expr(left), op.symbol(), expr(right))
        }
        ExprKind::Conditional { condition, then, otherwise } => {
            format!("({} ? {} : {})", expr(condition), expr(then), expr(otherwise))
        }
        ExprKind::For(it) => format!(
            "for({} in {} : {}{}{})",
            it.key_name.iter().chain([&it.value_name]).map(|name| &name.text).join(", "),
            expr(&it.collection),
            it.key.iter().chain([&it.value]).map(expr).join(" => "),
            ellipsis(it.groups),
            it.filter.iter().map(|filter| format!(" if {}", expr(filter))).join(""),
        ),
    }
}

fn part(part: &TemplatePart) -> String {
    match part {
        TemplatePart::Text(text) => format!("{text:?}"),
        TemplatePart::Interpolation(it) => format!("${}", expr(it)),
        TemplatePart::If(it) | TemplatePart::For(it) => format!("%{}", expr(it)),
    }
}

fn step(it: &Step) -> String {
    match &it.kind {
        StepKind::Attribute(name) => format!(".{name}"),
        StepKind::Index(key) => format!("[{}]", expr(key)),
        StepKind::Splat(steps) => format!("*<{}>", steps.iter().map(step).join("")),
    }
}

fn ellipsis(is_present: bool) -> &'static str {
    if is_present { "..." } else { "" }
}
