//! What no report may show.

use std::sync::Arc;

use itertools::Itertools;
use tfcond_syntax::{Structure, TextRange};

use crate::{Location, Module, Reader, Role, Root, Scenario, SourceFile};

#[derive(Default)]
pub struct Secrets {
    /// Text that holds the value of a sensitive or ephemeral variable.
    pub locations: Vec<Location>,
}

impl Secrets {
    /// `root` has all its scenarios but the runs of `tests`.
    pub(crate) fn find(
        reader: &Reader,
        root: &Root,
        tests: &[(Arc<SourceFile>, Scenario)],
    ) -> Secrets {
        let scenarios = root.scenarios.iter().chain(tests.iter().map(|(_, base)| base));
        let mut locations = Vec::new();
        for path in scenarios.flat_map(|scenario| &scenario.files).unique() {
            if let Ok(file) = reader.file(path, Role::Variables) {
                locations.extend(in_var_file(&file, &root.module));
            }
        }
        Secrets { locations }
    }
}

/// The parts of a var file that no report may quote: all but the values of plain variables.
fn in_var_file<'a>(
    file: &'a Arc<SourceFile>,
    module: &'a Module,
) -> impl Iterator<Item = Location> + 'a {
    let has_secrets = module.variables.values().any(|variable| !variable.marks.is_empty());
    file.syntax.items.iter().filter(move |_| has_secrets).filter_map(|item| match &item.structure {
        Some(Structure::Attribute(attribute)) => {
            // An undeclared name may be a slip for a sensitive one.
            let is_plain =
                module.variables.get(&attribute.name.text).is_some_and(|it| it.marks.is_empty());
            let start = item.range.start() + attribute.value.range.start();
            (!is_plain).then(|| file.locate(TextRange::new(start, item.range.end().max(start))))
        }
        _ => Some(file.locate(item.range)),
    })
}
