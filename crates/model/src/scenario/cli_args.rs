//! The inputs among the options that `TF_CLI_ARGS` and `TF_CLI_ARGS_name` add to a command.

use std::path::Path;

use super::CommandInput;
use crate::System;
use crate::paths::join;

/// The weakest first. Their paths start from `dir`, where Terraform runs.
pub(super) fn inputs(system: &dyn System, command: &str, dir: &Path) -> Vec<CommandInput> {
    let names = [format!("TF_CLI_ARGS_{command}"), "TF_CLI_ARGS".to_owned()];
    let mut words = names.iter().filter_map(|name| shlex::split(&system.env(name)?)).flatten();
    let mut inputs = Vec::new();
    while let Some(word) = words.next() {
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) => (option, Some(value.to_owned())),
            None => (word.as_str(), None),
        };
        let value = || attached.or_else(|| words.next());
        inputs.extend(match option {
            "-var" | "--var" => value().and_then(|assignment| variable(&assignment)),
            "-var-file" | "--var-file" => value().map(|path| CommandInput::File(join(dir, path))),
            _ => None,
        });
    }
    inputs
}

fn variable(assignment: &str) -> Option<CommandInput> {
    let (name, value) = assignment.split_once('=')?;
    Some(CommandInput::Variable { name: name.to_owned(), value: value.to_owned() })
}
