//! A `module` block.

use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Block};

use super::language::CALL;
use super::{Definition, Repeat, Table};
use crate::Located;

pub struct ModuleCall {
    pub name: SmolStr,
    pub block: Located<Block>,
    pub source: Option<Located<Attribute>>,
    pub repeat: Repeat,
    pub arguments: Table<SmolStr, Located<Attribute>>,
    pub(crate) version: Option<Located<Attribute>>,
    pub(crate) depends_on: Option<Located<Attribute>>,
    /// Terraform then passes over the arguments that the module has no variable for.
    pub is_overridden: bool,
}

impl ModuleCall {
    pub(super) fn new(definition: &Definition) -> ModuleCall {
        let arguments = definition.contents(&CALL).arguments.into_iter();
        ModuleCall {
            name: definition.label(0),
            block: definition.block.clone(),
            source: definition.attribute("source"),
            repeat: Repeat::of(definition),
            arguments: arguments.map(|argument| (argument.name.text.clone(), argument)).collect(),
            version: definition.attribute("version"),
            depends_on: definition.block.attribute("depends_on"),
            is_overridden: definition.is_overridden(),
        }
    }

    /// Whether its source or its version is not written out.
    pub(crate) fn is_computed(&self) -> bool {
        self.source.iter().chain(&self.version).any(|it| it.value.as_text().is_none())
    }

    /// The folder that the source names, unless it is one that `terraform init` must install.
    pub(crate) fn local_source(&self) -> Option<String> {
        local_path(self.source.as_ref()?.value.as_text()?)
    }
}

/// `source` with forward slashes, if it names a folder and not something to install.
pub(crate) fn local_path(source: &str) -> Option<String> {
    let path = source.replace('\\', "/");
    (path.starts_with("./") || path.starts_with("../")).then_some(path)
}
