//! Reading inputs: from a var file, a `--var` option or the environment.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::{closest_name, evaluate_constant};
use tfcond_syntax::parse_expression;
use tfcond_value::{Reason, Type, Value};

use super::{Input, InputSource, Scenario};
use crate::module::constant;
use crate::paths::file_name;
use crate::{Code, Module, Problem, Severity, SourceFile, Variable};

impl Scenario {
    /// Lays the values of `file` over those that the scenario has.
    pub(super) fn add_file(&mut self, file: &Arc<SourceFile>, problems: &mut Vec<Problem>) {
        self.files.push(file.path.clone());
        let syntax_problems = file.syntax_problems();
        if !syntax_problems.is_empty() {
            self.forget_inputs(&file.path, |name| file.may_hide(name));
        }
        // A block in a broken file is most likely an attribute that lacks its `=`.
        problems.extend(file.blocks().filter(|_| syntax_problems.is_empty()).map(|block| {
            Problem::new(
                Code::InvalidDeclaration,
                block.header_location(),
                "A var file cannot hold blocks",
            )
            .with_detail("Set a variable with NAME = VALUE.")
        }));
        problems.extend(syntax_problems);

        for attribute in file.attributes() {
            let undeclared = self.module.undeclared_input(&attribute);
            problems.extend(
                undeclared.map(|problem| Problem { severity: Severity::Warning, ..problem }),
            );
            let value = constant(&attribute, problems);
            self.inputs.insert(
                attribute.name.text.clone(),
                Input { value, source: InputSource::File(attribute) },
            );
        }
    }

    /// Makes unknown the variables that a file which cannot be read `may_set`.
    pub(super) fn forget_inputs(&mut self, path: &Path, may_set: impl Fn(&str) -> bool) {
        let value = Value::unknown(
            Type::Dynamic,
            Reason::new(format!("{} cannot be read", file_name(path))),
        );
        for name in self.module.variables.keys().filter(|name| may_set(name)) {
            self.inputs.insert(
                name.clone(),
                Input { value: value.clone(), source: InputSource::Unreadable },
            );
        }
    }

    /// Sets a variable from the text of an option or an environment variable. Returns its fault.
    pub(crate) fn add_text(
        &mut self,
        variable: &Variable,
        text: &str,
        source: InputSource,
    ) -> Option<Problem> {
        let parsed = match variable.type_attribute.is_none() || variable.ty().is_primitive() {
            true => Ok(Value::string(text)),
            false => parse_expression(text).map_err(|error| error.message).and_then(|expr| {
                evaluate_constant(&expr).map_err(|error| error.summary.to_string())
            }),
        };
        let problem = parsed.as_ref().err().map(|message| {
            let summary = format!("Invalid value for var.{}", variable.name);
            let message = if variable.marks.is_empty() { message } else { "" };
            let detail = format!(
                "What {} gives is not a constant expression. {message}",
                source.describe(&variable.name)
            );
            Problem::new(Code::InvalidValue, variable.block.header_location(), summary)
                .with_detail(detail.trim_end())
        });
        let value = parsed.unwrap_or_else(|_| {
            variable
                .unknown(Reason::new(format!("the value of var.{} is not valid", variable.name)))
        });
        self.inputs.insert(variable.name.clone(), Input { value, source });
        problem
    }
}

impl InputSource {
    pub fn describe(&self, variable: &str) -> String {
        match self {
            InputSource::File(attribute) => file_name(&attribute.site.file.path).to_owned(),
            InputSource::Unreadable => "a var file that cannot be read".to_owned(),
            InputSource::Flag => "--var".to_owned(),
            InputSource::Environment => format!("TF_VAR_{variable}"),
        }
    }
}

/// Whether `file` is meant for `module`: most of its names are that module's variables, or slips for them.
pub(super) fn fits(file: &Arc<SourceFile>, module: &Module) -> bool {
    let declared = || module.variables.keys().map(SmolStr::as_str);
    let (exact, others): (Vec<_>, Vec<_>) =
        file.attributes().partition(|it| module.variables.contains_key(&it.name.text));
    let total = exact.len() + others.len();
    let slips =
        || others.iter().filter(|it| closest_name(&it.name.text, declared()).is_some()).count();
    2 * exact.len() > total || !exact.is_empty() && 2 * (exact.len() + slips()) > total
}
