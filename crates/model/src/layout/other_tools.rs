//! The files in which tools that we do not read give modules their inputs.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::paths::file_name;
use crate::{Code, Diagnostic, Reader, Role, System};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tool {
    Stacks,
    Atmos,
    Terramate,
}

impl Tool {
    pub(super) fn of(file: &Path) -> Option<Tool> {
        let name = file_name(file);
        let ends_with = |suffixes: &[&str]| suffixes.iter().any(|it| name.ends_with(it));
        if ends_with(&[".tfdeploy.hcl", ".tfcomponent.hcl", ".tfstack.hcl"]) {
            Some(Tool::Stacks)
        } else if matches!(name, "atmos.yaml" | "atmos.yml") {
            Some(Tool::Atmos)
        } else if ends_with(&[".tm.hcl", ".tm"]) {
            Some(Tool::Terramate)
        } else {
            None
        }
    }

    fn name(self) -> &'static str {
        match self {
            Tool::Stacks => "Terraform Stacks",
            Tool::Atmos => "Atmos",
            Tool::Terramate => "Terramate",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Tool::Stacks => {
                "To have a deployment judged, give its component's inputs as the vars of a \
                [[scenario]] in tfcond.toml."
            }
            Tool::Atmos => {
                "To have a component judged, write its var file with `atmos terraform generate \
                varfile`, and pass that with --var-file."
            }
            Tool::Terramate => {
                "Run `terramate generate` first: the Terraform files and var files that it writes \
                are judged. Give other inputs in a [[scenario]] of tfcond.toml."
            }
        }
    }
}

/// One problem for each use of such a tool that starts in `dir`.
pub(crate) fn problems(reader: &Reader, dir: &Path) -> Vec<Diagnostic> {
    let problem = |(tool, path): (Tool, PathBuf)| {
        let start = reader.file(&path, Role::Data).ok()?.locate(Default::default());
        let summary = format!("The inputs that {} gives are not read", tool.name());
        Some(
            Diagnostic::new(Code::InputsFromAnotherTool, start, summary).with_detail(tool.advice()),
        )
    };
    starting_in(reader, dir).into_iter().filter_map(problem).collect()
}

/// Terramate has files in each folder of a tree, and only the outermost count.
pub(super) fn starting_in(reader: &Reader, dir: &Path) -> Vec<(Tool, PathBuf)> {
    let mut found = main_files(reader, dir);
    found.retain(|(tool, _)| {
        let mut outer = reader.enclosing(dir).skip(1);
        let has_it = |dir| main_files(reader, dir).iter().any(|(it, _)| it == tool);
        *tool != Tool::Terramate || !outer.any(has_it)
    });
    found
}

/// For each tool, the file in `dir` that is likeliest to hold the values.
fn main_files(reader: &Reader, dir: &Path) -> Vec<(Tool, PathBuf)> {
    reader.memoize(dir.to_owned(), |_| {
        let entries = reader.list(dir).unwrap_or_default();
        let files = entries.iter().filter(|it| !it.is_dir).map(|it| Path::new(&it.name));
        let files = files.filter_map(|name| Some((Tool::of(name)?, dir.join(name))));
        let files = files.sorted_by_key(|(_, path)| !file_name(path).ends_with(".tfdeploy.hcl"));
        files.unique_by(|(tool, _)| *tool).collect()
    })
}
