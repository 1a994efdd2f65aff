//! Tells a value that somebody chose from one that is yet to be filled in.

use std::path::Path;
use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use tfcond_model::{Diagnostic, Input, InputSource, Instance, Role, VariableSource};
use tfcond_value::{Cause, Reason, Type, Value};

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // <your-team>, but no tag of a document and no group of a pattern.
        r"^[^<>()]*(<[\w .:@|-][\w ./:@|-]*>[^<>()]*)+$",
        r"(change|replace|fill|update)[ _-]?(me|this)\b|\b(replace|fill)[ _-]?(with|in)[ _-]",
        r"\byour[ _-]([\w-]+[ _-])*(id|name|key|token|secret|password|project|account|domain|region|bucket|email|team|org|value|here)\b($|[^-])",
        r"placeholder|x{4}|^(todo|tbd|fixme|\.\.\.)$",
        // What pipelines substitute: {{ name }}, ${NAME}, $(NAME), #{NAME}#, __NAME__ and @NAME@.
        r"\{\{[\w .-]+\}\}|^\$+[{(][\w.]+[})]$|#\{[\w.-]+\}|^__\w+__$|^@\w+@$",
    ];
    let syntax = syntax::Config::new().case_insensitive(true).unicode(false).utf8(false);
    Regex::builder().syntax(syntax).build(&forms.join("|")).expect("the pattern is valid")
});

/// What a variable of the root module holds, with its blanks made unknown. `None` if it has none.
pub(super) fn filled_in(root: Instance, index: usize) -> Option<Value> {
    let (value, is_blank): (&Value, fn(&Value) -> bool) = match root.variable_source(index) {
        VariableSource::Default => {
            (root.module().variables[index].default.as_ref()?, is_blank_default)
        }
        VariableSource::Input(input) if is_in_sample(input, &root.evaluation.root.boundary) => {
            (&input.value, is_blank_in_sample)
        }
        VariableSource::Input(input) => (&input.value, is_placeholder),
        VariableSource::Argument(..) => return None,
    };
    has_part(value, is_blank).then(|| with_unknown_parts(value, is_blank))
}

/// Whether the marked text is a placeholder, such as one in an example's call of a module.
pub(super) fn marks_placeholder(diagnostic: &Diagnostic) -> bool {
    let text = diagnostic.location.text();
    let string = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    diagnostic.location.file.role == Role::Configuration
        && string.is_some_and(|it| !it.contains("${") && PLACEHOLDER.is_match(it))
}

pub(super) fn any_value() -> Value {
    Value::unknown(Type::Dynamic, Reason::new(Cause::NoInput, "it may be set otherwise"))
}

fn is_blank_default(value: &Value) -> bool {
    value.is_null()
        || value.as_bool() == Some(false)
        || value.pairs().is_some_and(|parts| parts.len() == 0)
        || is_blank_in_sample(value)
}

fn is_blank_in_sample(value: &Value) -> bool {
    value.as_str() == Some("") || is_placeholder(value)
}

fn is_placeholder(value: &Value) -> bool {
    value.as_str().is_some_and(|text| PLACEHOLDER.is_match(text))
}

fn is_in_sample(input: &Input, top: &Path) -> bool {
    matches!(&input.source, InputSource::File(it) if is_sample(&it.site.file.path, top))
}

/// Whether a file, or a folder between it and `top`, is named as one to copy and fill in.
pub(super) fn is_sample(file: &Path, top: &Path) -> bool {
    file.strip_prefix(top).into_iter().flatten().any(|name| {
        let name = name.to_string_lossy().to_lowercase();
        ["example", "sample", "template"].iter().any(|word| name.contains(word))
    })
}

fn has_part(value: &Value, is_blank: fn(&Value) -> bool) -> bool {
    is_blank(value) || value.values().any(|part| has_part(part, is_blank))
}

/// As a var file would give it, since a blank says nothing of the type of what will replace it.
fn with_unknown_parts(value: &Value, is_blank: fn(&Value) -> bool) -> Value {
    if is_blank(value) {
        return any_value();
    }
    if let Some(entries) = value.as_entries() {
        let entries =
            entries.iter().map(|(key, part)| (key.clone(), with_unknown_parts(part, is_blank)));
        return Value::object(entries);
    }
    match value.as_elements() {
        Some(elements) => Value::tuple(elements.iter().map(|it| with_unknown_parts(it, is_blank))),
        None => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::PLACEHOLDER;

    #[test]
    fn placeholders() {
        let blanks = [
            "<your-team>",
            "<prefix-value>-eks",
            "arn:aws:iam::<account id>:role/<name>",
            "CHANGEME",
            "REPLACE_ME",
            "replace-with-id",
            "your_project",
            "xxxxxxxx-xxxx",
            "TODO",
            "{{ region }}",
            "${REGION}",
            "#{Token}#",
            "__ENV__",
            "@NAME@",
        ];
        for text in blanks {
            assert!(PLACEHOLDER.is_match(text), "{text}");
        }
        let values = [
            "",
            "prod",
            "xxx",
            "<b>bold</b>",
            "(?P<name>.*)",
            "a < b",
            "todo-app",
            "exchange-meter",
            "me@example.com",
            "yours",
            "your-account-service",
            "café",
        ];
        for text in values {
            assert!(!PLACEHOLDER.is_match(text), "{text}");
        }
    }
}
