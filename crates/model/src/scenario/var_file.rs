//! Reading inputs: from a var file, a `--var` option or the environment.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use smol_str::SmolStr;
use tfcond_eval::{closest_name, evaluate_constant};
use tfcond_syntax::{Block, TextRange, parse_expression};
use tfcond_value::{Reason, Type, Value};

use super::{Input, InputSource, Scenario};
use crate::module::constant;
use crate::paths::file_name;
use crate::{Code, Located, Module, Problem, Severity, SourceFile, Variable};

impl Scenario {
    /// Lays the values of `file` over those that the scenario has.
    pub(super) fn add_file(&mut self, file: &Arc<SourceFile>, problems: &mut Vec<Problem>) {
        self.files.push(file.path.clone());
        let of_file = self::problems(file);
        let (is_broken, is_encrypted) = (!of_file.is_empty(), is_encrypted(file));
        problems.extend(of_file);
        if is_encrypted {
            return self.forget_inputs(&file.path, |_| true);
        }
        if is_broken {
            self.forget_inputs(&file.path, |name| file.may_hide(name));
        }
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
            InputSource::CliArgs => "TF_CLI_ARGS".to_owned(),
            InputSource::Flag => "--var".to_owned(),
            InputSource::Environment => format!("TF_VAR_{variable}"),
        }
    }
}

/// What keeps Terraform from loading `file`, whatever the module is.
pub(super) fn problems(file: &Arc<SourceFile>) -> Vec<Problem> {
    if is_encrypted(file) {
        let start = file.locate(TextRange::default());
        let problem = Problem::new(Code::UnreadableSource, start, "This var file is encrypted")
            .with_detail("What it sets is unknown. Decrypt it to have its values judged.");
        return vec![Problem { severity: Severity::Warning, ..problem }];
    }
    // A block in a broken file is most likely an attribute that lacks its `=`.
    let syntax_problems = file.syntax_problems();
    if !syntax_problems.is_empty() {
        return syntax_problems;
    }
    let refuse = |block: Located<Block>| {
        Problem::new(
            Code::InvalidDeclaration,
            block.header_location(),
            "A var file cannot hold blocks",
        )
        .with_detail("Set a variable with NAME = VALUE.")
    };
    file.blocks().map(refuse).collect()
}

/// Whether git-crypt, Ansible Vault or SOPS wrote it.
fn is_encrypted(file: &SourceFile) -> bool {
    #[derive(Deserialize)]
    struct Envelope {
        sops: Metadata,
    }
    #[derive(Deserialize)]
    struct Metadata {
        mac: String,
    }
    let text = &file.text;
    text.starts_with("\0GITCRYPT\0")
        || text.starts_with("$ANSIBLE_VAULT;")
        || serde_json::from_str(text).is_ok_and(|it: Envelope| it.sops.mac.starts_with("ENC["))
}

/// Whether `file` is meant for `module`: most of its names are that module's variables, or slips
/// for them. A name in text that does not parse counts too.
pub(super) fn fits(file: &Arc<SourceFile>, module: &Module) -> bool {
    let declared = || module.variables.keys().map(SmolStr::as_str);
    let (exact, others): (Vec<_>, Vec<_>) =
        file.attributes().partition(|it| module.variables.contains_key(&it.name.text));
    let is_broken = file.syntax.items.iter().any(|item| !item.errors.is_empty());
    let hidden = declared().filter(|name| is_broken && file.may_hide(name)).count();
    let known = exact.len() + hidden;
    if known == 0 || known > others.len() {
        return known > 0;
    }
    let slips =
        others.iter().filter(|it| closest_name(&it.name.text, declared()).is_some()).count();
    known + slips > others.len() - slips
}
