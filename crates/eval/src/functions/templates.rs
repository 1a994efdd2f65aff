//! Templates that come from a file or a string.

use tfcond_syntax::{Expr, Step, SyntaxError, TextRange, TextSize, is_identifier, parse_template};
use tfcond_value::{Cause, Entries, Reason, Type, Value, convert};

use super::files::read_text;
use super::{Arguments, CallError, CallResult, declare};
use crate::error::WITHHELD;
use crate::formats::document::line_and_column;
use crate::{
    Dialect, EnclosingTemplate, Error, ErrorKind, Feature, NestedScope, Scope, references,
};

declare! {
    /// A template file, rendered with the attributes of an object as its variables.
    templatefile(path: string, variables: any [MARKED UNKNOWN]) -> any = render_file,
        typed_by(|it| depth(it).map(|_| Type::Dynamic)), may_be_null(), reads_files();
    /// The template that a reference holds, rendered with the attributes of an object as its
    /// variables.
    templatestring(template: any [ANYTHING], variables: any) -> string = render_string,
        typed_by(rendered_type), needs(Feature::TemplateString);
}

/// Only OpenTofu lets one template render another.
const MAX_DEPTH: usize = 16;

fn render_file(arguments: &Arguments<'_>) -> CallResult {
    let marks = arguments[1].deep_marks();
    if let Some(unknown) = arguments[1].as_unknown() {
        return Ok(unknown.derive(Type::Dynamic).with_marks(marks));
    }
    match render(arguments, read_text(arguments)?.as_str().unwrap_or_default(), true) {
        Err(CallError::Error { .. }) if !marks.is_empty() => Err(CallError::new(WITHHELD)),
        rendered => Ok(rendered?.with_marks(marks)),
    }
}

fn render_string(arguments: &Arguments<'_>) -> CallResult {
    let is_tofu = arguments.scope.release().dialect == Dialect::OpenTofu;
    let is_reference = arguments.call.arguments.first().is_some_and(Expr::is_reference);
    if !is_reference && !arguments.has(Feature::TemplateStringOfExpression) {
        return Err(CallError::at(0, "it must be a reference, such as `local.template`"));
    }
    if let Some(unknown) = arguments[0].as_unknown() {
        return Err(CallError::Unknown(unknown.reason.clone()));
    }
    let converted = if is_tofu { convert(&arguments[0], &Type::String).ok() } else { None };
    let template = converted.as_ref().unwrap_or(&arguments[0]);
    let text = template.as_str().ok_or_else(|| arguments.mismatch(0, "a string"))?;
    let rendered = render(arguments, text, is_tofu)?.with_marks(template.marks());
    convert(&rendered, &rendered_type(arguments)?).map_err(|_| {
        CallError::new(format!("the template gives {}, not text", rendered.describe()))
    })
}

fn rendered_type(arguments: &Arguments<'_>) -> Result<Type, CallError> {
    depth(arguments)?;
    Ok(match arguments.scope.release().dialect {
        Dialect::Terraform => Type::String,
        Dialect::OpenTofu => Type::Dynamic,
    })
}

fn render(arguments: &Arguments<'_>, text: &str, may_read_files: bool) -> CallResult {
    let outer = arguments.scope;
    let depth = depth(arguments)?;
    arguments.budget.spend_on_parts(text.len());
    let start = TextSize::new(0);
    let template = parse_template(text).map_err(|error| syntax_failure(text, start, error))?;
    let variables = arguments[1].clone().deeply_unmarked();
    let variables =
        variables.as_entries().ok_or_else(|| arguments.mismatch(1, "an object or map"))?;
    if let Some(name) = variables.keys().find(|name| !is_identifier(name)) {
        return Err(CallError::at(1, format!("{name:?} cannot be the name of a variable")));
    }
    let scope =
        TemplateScope { outer, variables, template: EnclosingTemplate { depth, may_read_files } };
    // A missing variable is an error even in a part that is never rendered.
    for reference in references(&template) {
        scope
            .resolve(reference.root, &[], reference.expr.range)
            .map_err(|it| failure_in(text, start, &it))?;
    }
    match arguments.evaluate(&template, &scope).map_err(|error| failure_in(text, start, &error))? {
        value if value.is_null() && outer.release().dialect == Dialect::Terraform => {
            Err(CallError::new("the template gives null").with_kind(ErrorKind::Null))
        }
        value => Ok(value),
    }
}

/// How many templates enclose the call.
fn depth(arguments: &Arguments<'_>) -> Result<usize, CallError> {
    match arguments.scope.enclosing_template().map_or(0, |it| it.depth + 1) {
        1.. if !arguments.has(Feature::NestedTemplates) => {
            Err(CallError::new("one template cannot render another"))
        }
        MAX_DEPTH.. => {
            Err(CallError::Unknown(Reason::new(Cause::Limit, "templates are nested 16 deep")))
        }
        depth => Ok(depth),
    }
}

pub(super) fn syntax_failure(text: &str, start: TextSize, error: SyntaxError) -> CallError {
    if error.is_limit {
        return CallError::Unknown(Reason::new(Cause::Limit, error.message));
    }
    failure_in(text, start, &Error::new(error.range, "Syntax error", error.message))
}

/// An error inside a text that a function was given. Its range counts from `start`.
pub(super) fn failure_in(text: &str, start: TextSize, error: &Error) -> CallError {
    let (line, column) = line_and_column(text, (start + error.range.start()).into());
    let detail = error.detail.trim_end_matches('.');
    CallError::new(format!("its text has an error at line {line}, column {column}. {detail}"))
}

struct TemplateScope<'a> {
    outer: &'a dyn Scope,
    variables: &'a Entries,
    template: EnclosingTemplate,
}

impl NestedScope for TemplateScope<'_> {
    fn outer(&self) -> &dyn Scope {
        self.outer
    }

    fn look_up(&self, root: &str, _: &[Step], range: TextRange) -> Result<(Value, usize), Error> {
        let missing = || {
            Error::new(
                range,
                "Unknown variable",
                format!("The call passes no variable named {root} to the template."),
            )
        };
        Ok((self.variables.get(root).ok_or_else(missing)?.clone(), 0))
    }

    fn template(&self) -> Option<EnclosingTemplate> {
        Some(self.template)
    }
}
