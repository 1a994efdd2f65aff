//! What a var file sets.

use std::path::Path;
use std::sync::Arc;

use tfcond_eval::{Error, Spelt, evaluate_constant, evaluate_edited_constant};
use tfcond_syntax::{Attribute, Block};
use tfcond_value::Value;

use super::{Input, InputSource, Layer, placeholder};
use crate::module::settle_constant;
use crate::{Caveat, Code, Diagnostic, Located, Reader, Role, Site, SourceFile};

pub(super) fn layer(reader: &Reader, path: &Path) -> Arc<Layer> {
    reader.memoize(path.to_owned(), |outdated: Option<Arc<Layer>>| {
        match reader.file(path, Role::Variables) {
            Ok(_) if reader.is_encrypted(path) => {
                let mut layer = Layer::unreadable(path, None);
                layer.problems.push(Diagnostic::encrypted(path));
                Arc::new(layer)
            }
            Ok(file) => Arc::new(parse(&file, outdated.as_deref())),
            Err(error) => {
                let mut layer = Layer::unreadable(path, None);
                layer.problems.push(Diagnostic::unreadable(path, &error));
                Arc::new(layer)
            }
        }
    })
}

/// `earlier` is the layer of the last version of `file`.
pub(super) fn parse(file: &Arc<SourceFile>, earlier: Option<&Layer>) -> Layer {
    let problems = problems(file);
    let mut layer = match problems.is_empty() {
        true => Layer::new(Some(file.path.clone()), Default::default()),
        false => Layer::unreadable(&file.path, Some(file.clone())),
    };
    layer.problems = problems;
    for attribute in file.attributes() {
        let value = settle_constant(&attribute, evaluate(&attribute, earlier), &mut layer.problems);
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

fn evaluate(attribute: &Located<Attribute>, earlier: Option<&Layer>) -> Result<Value, Error> {
    match earlier.and_then(|layer| layer.inputs.get(&attribute.name.text)) {
        Some(Input { value, source: InputSource::File(old) }) => {
            evaluate_edited_constant(spelt(attribute), spelt(old), value)
        }
        _ => evaluate_constant(&attribute.value),
    }
}

fn spelt(attribute: &Located<Attribute>) -> Spelt<'_> {
    let Site { file, start } = &attribute.site;
    Spelt { expr: &attribute.value, text: &file.text[usize::from(*start)..] }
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
