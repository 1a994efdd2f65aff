//! Tells a folder of pieces, which are pasted or linked into modules, from a module with mistakes.

use std::path::Path;

use itertools::Itertools;

use crate::Module;
use crate::module::DUPLICATE;

/// What people call a folder whose files are not meant to be planned where they are.
const FOLDER_NAMES: &[&str] = &[
    "doc",
    "docs",
    "fixtures",
    "fragments",
    "golden",
    "mixins",
    "partials",
    "skeleton",
    "snippets",
    "templates",
    "testdata",
];

/// Whether the files of `module` do not add up, and show that they are not meant to. The names of
/// the folders below `top` count as evidence.
pub fn holds_fragments(module: &Module, top: &Path) -> bool {
    let strangers = module.problems.iter().filter(|it| it.is_about_stranger());
    let strangers = strangers.unique_by(|it| &it.detail).count();
    if strangers > 1 && module.variables.is_empty() {
        return true;
    }
    let mut folders = module.dir.strip_prefix(top).into_iter().flatten();
    (strangers > 0 || module.problems.iter().any(|it| it.summary == DUPLICATE))
        && folders
            .any(|name| FOLDER_NAMES.contains(&name.to_string_lossy().trim_matches(['_', '.'])))
}
