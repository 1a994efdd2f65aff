//! What a var file sets.

use std::path::Path;
use std::sync::Arc;

use tfcond_syntax::Block;

use super::{Input, InputSource, Layer, placeholder};
use crate::module::constant;
use crate::{Caveat, Code, Diagnostic, Located, Reader, Role, SourceFile};

pub(super) fn layer(reader: &Reader, path: &Path) -> Arc<Layer> {
    reader.memoize(path.to_owned(), |_| match reader.file(path, Role::Variables) {
        Ok(_) if reader.is_encrypted(path) => {
            let mut layer = Layer::unreadable(path, None);
            layer.problems.push(Diagnostic::encrypted(path));
            Arc::new(layer)
        }
        Ok(file) => Arc::new(parse(&file)),
        Err(error) => {
            let mut layer = Layer::unreadable(path, None);
            layer.problems.push(Diagnostic::unreadable(path, &error));
            Arc::new(layer)
        }
    })
}

pub(super) fn parse(file: &Arc<SourceFile>) -> Layer {
    let problems = problems(file);
    let mut layer = match problems.is_empty() {
        true => Layer::new(Some(file.path.clone()), Default::default()),
        false => Layer::unreadable(&file.path, Some(file.clone())),
    };
    layer.problems = problems;
    for attribute in file.attributes() {
        let value = constant(&attribute, &mut layer.problems);
        layer.inputs.insert(
            attribute.name.text.clone(),
            Input { value, source: InputSource::File(attribute) },
        );
    }
    for problem in &mut layer.problems {
        if problem.caveats.is_empty() && placeholder::explains(problem) {
            problem.caveats.push(Caveat::InTemplate);
        }
    }
    layer
}

fn problems(file: &Arc<SourceFile>) -> Vec<Diagnostic> {
    // A block in a broken file is most likely an attribute that lacks its `=`.
    let syntax_problems = file.syntax_problems();
    if !syntax_problems.is_empty() {
        return syntax_problems;
    }
    let refuse = |block: Located<Block>| {
        Diagnostic::new(
            Code::InvalidDeclaration,
            block.header_location(),
            "A var file cannot hold blocks",
        )
        .with_detail("Set a variable with NAME = VALUE.")
    };
    file.blocks().map(refuse).collect()
}
