//! What text that does not parse yet may turn out to declare.

use tfcond_syntax::Block;

use super::Module;
use crate::{Located, SourceFile};

/// Whether a line of `block` that was skipped may be the start of `name = …`.
pub(super) fn may_start_attribute(block: &Located<Block>, name: &str) -> bool {
    if !block.body.has_gaps {
        return false;
    }
    let mut lines = block.site.text(block.range).lines().map(str::trim);
    lines.any(|line| !line.is_empty() && name.starts_with(line))
}

impl Module {
    pub(super) fn may_start_local(&self, name: &str) -> bool {
        let mut blocks = self.files.iter().flat_map(SourceFile::blocks);
        blocks.any(|block| block.kind.text == "locals" && may_start_attribute(&block, name))
    }

    /// Whether a block has a body but only a part of its header, and so may declare any name.
    pub(super) fn has_nameless_block(&self) -> bool {
        self.files.iter().any(|file| {
            let skipped = file.syntax.items.iter().filter(|item| item.structure.is_none());
            skipped
                .map(|item| &file.text[item.range])
                .any(|it| it.contains('\n') && it.ends_with('}'))
        })
    }
}
