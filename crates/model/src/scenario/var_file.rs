//! What a var file sets, and which module it is for.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_syntax::{Block, TextRange};

use super::{Input, InputSource, Layer};
use crate::module::constant;
use crate::{Caveat, Code, Diagnostic, Located, Module, Reader, Role, SourceFile};

pub(super) fn layer(reader: &Reader, path: &Path) -> Arc<Layer> {
    reader.memoize(path.to_owned(), |_| match reader.file(path, Role::Variables) {
        Ok(file) => Arc::new(parse(&file)),
        Err(error) => {
            let mut layer = Layer::unreadable(path, None);
            layer.problems.push(Diagnostic::unreadable(path, &error));
            Arc::new(layer)
        }
    })
}

fn parse(file: &Arc<SourceFile>) -> Layer {
    if is_encrypted(file) {
        let start = file.locate(TextRange::default());
        let problem = Diagnostic::new(Code::UnreadableSource, start, "This var file is encrypted")
            .with_detail("What it sets is unknown. Decrypt it to have its values judged.");
        let mut layer = Layer::unreadable(&file.path, None);
        layer.problems.push(problem.with_caveat(Caveat::MayBeSupplied));
        return layer;
    }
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
