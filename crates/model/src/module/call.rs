//! A `module` block.

use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Block};

use super::{Definition, Repeat, Table};
use crate::Located;

pub struct Call {
    pub name: SmolStr,
    pub block: Located<Block>,
    pub source: Option<Located<Attribute>>,
    pub repeat: Repeat,
    pub arguments: Table<SmolStr, Located<Attribute>>,
    pub(crate) version: Option<Located<Attribute>>,
    pub(crate) depends_on: Option<Located<Attribute>>,
}

const META_ARGUMENTS: [&str; 7] = [
    "source",
    "version",
    "count",
    "for_each",
    "providers",
    "depends_on",
    "ignore_nested_deprecations",
];

impl Call {
    pub(super) fn new(definition: &Definition) -> Call {
        let arguments = definition
            .attributes
            .iter()
            .filter(|it| !META_ARGUMENTS.contains(&it.name.text.as_str()));
        Call {
            name: definition.label(0),
            block: definition.block.clone(),
            source: definition.attribute("source").cloned(),
            repeat: Repeat::of(definition),
            arguments: arguments
                .map(|argument| (argument.name.text.clone(), argument.clone()))
                .collect(),
            version: definition.attribute("version").cloned(),
            depends_on: definition.attribute("depends_on").cloned(),
        }
    }

    /// The folder that the source names, unless it is one that `terraform init` must install.
    pub(crate) fn local_source(&self) -> Option<String> {
        local_path(self.source.as_ref()?)
    }
}

pub(crate) fn local_path(source: &Attribute) -> Option<String> {
    let path = source.value.as_text()?.replace('\\', "/");
    (path.starts_with("./") || path.starts_with("../")).then_some(path)
}
