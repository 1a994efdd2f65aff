//! Adds the comment that silences a diagnostic.

use tfcond_model::{Code, Location, Role};
use tfcond_syntax::{ExprKind, TextRange, TextSize};

use super::indentation;
use crate::policy::DIRECTIVE;
use crate::position::Position;
use crate::{Diagnostic, Edit, Fix};

/// `None` where no comment can stand, and for text that does not parse.
pub fn silencing_fix(diagnostic: &Diagnostic) -> Option<Fix> {
    let file = &diagnostic.location.file;
    let extension = file.path.extension()?.to_str()?;
    let has_comments = match file.role {
        Role::Data => matches!(extension, "yaml" | "yml" | "toml"),
        _ => !file.is_json(),
    };
    if !has_comments || diagnostic.code == Code::SyntaxError {
        return None;
    }
    let line = commentable_line(&diagnostic.location)?;
    let line_end = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = format!("{}# {DIRECTIVE} {}{line_end}", indentation(&line), diagnostic.code.name());
    Some(Fix {
        title: format!("Silence {} here", diagnostic.code.name()),
        is_safe: false,
        edits: vec![Edit { location: line, text }],
    })
}

/// The start of the line to put the comment above. Inside a heredoc a comment would be text, so
/// there it goes on the enclosing rule.
fn commentable_line(location: &Location) -> Option<Location> {
    let line = line_start(location);
    let Some(position) = Position::new(&line.file, line.range.start()) else { return Some(line) };
    let here = TextRange::empty(position.offset);
    let is_in_heredoc = position.value().is_some_and(|it| {
        it.value.path_to(here).any(|expr| {
            position.site.text(expr.range).starts_with("<<")
                && matches!(
                    expr.kind,
                    ExprKind::String(_) | ExprKind::Template(_) | ExprKind::Wrapped(_)
                )
        })
    });
    if !is_in_heredoc {
        return Some(line);
    }
    position.rule_kind()?;
    Some(line_start(&position.site.locate(position.blocks.last()?.header())))
}

fn line_start(location: &Location) -> Location {
    let (line, before) = location.line_and_before();
    let mark = if line.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    location.file.locate(TextRange::empty(TextSize::of(before) + TextSize::of(mark)))
}
