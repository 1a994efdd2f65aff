//! What the module's own test files mock, which their authors found to be needed.

use itertools::Itertools;
use tfcond_model::paths::join;
use tfcond_model::{Cursor, Evaluation, Located, Role, Symbol, System};
use tfcond_syntax::Block;
use tfcond_value::Value;

use super::Contents;
use crate::test_file::leaves::Assignment;
use crate::test_file::secrecy::SecretTexts;

/// Of two files that mock the same attribute, the first wins. Those of resources are left out, since
/// they take effect only at apply.
pub(super) fn contents(evaluation: &Evaluation, secrets: &mut SecretTexts) -> Contents {
    let root = evaluation.root;
    let of_root = root.scenarios.iter().filter(|it| it.module.dir == root.module.dir);
    let files = of_root.filter_map(|it| it.run()).map(|run| &run.block.site.file);
    let mut contents = Contents::default();
    for block in files.unique_by(|file| &file.path).flat_map(|file| file.blocks()) {
        let ("mock_provider", [name]) = (block.kind.text.as_str(), block.labels.as_slice()) else {
            add_override(&mut contents, evaluation, &block, secrets);
            continue;
        };
        block.blocks().for_each(|it| add_override(&mut contents, evaluation, &it, secrets));
        let mock = contents.providers.entry(name.text.clone()).or_default();
        if let Some(source) = block.body.attribute("source").and_then(|it| it.value.as_text())
            && mock.source.is_none()
        {
            mock.source = Some(source.to_owned());
            mock.in_source = types_mocked_in(evaluation, source);
        }
        for data in block.blocks_of("mock_data") {
            let [kind] = data.labels.as_slice() else { continue };
            let defaults = mock.data.entry(kind.text.clone()).or_default();
            for (name, value) in values(evaluation, &data, "defaults", secrets) {
                defaults.entry(name).or_insert(value);
            }
        }
    }
    contents
}

fn add_override(
    contents: &mut Contents,
    evaluation: &Evaluation,
    block: &Located<Block>,
    secrets: &mut SecretTexts,
) {
    let argument = match block.kind.text.as_str() {
        "override_data" => "values",
        "override_module" => "outputs",
        _ => return,
    };
    let Some(target) = block.attribute("target") else { return };
    let key = (block.kind.text.clone(), target.value_location().text().to_owned());
    contents.overrides.entry(key).or_insert_with(|| values(evaluation, block, argument, secrets));
}

/// The entries of an argument of the block, without those that hold a secret.
fn values(
    evaluation: &Evaluation,
    block: &Located<Block>,
    argument: &str,
    secrets: &mut SecretTexts,
) -> Assignment {
    let frame = evaluation.root_instance().frame(Symbol::Run);
    let value = block.attribute(argument).and_then(|it| Cursor::attribute(&it, frame).value().ok());
    let value = value.unwrap_or(Value::NULL);
    // What stands in for a secret store may be the real thing.
    let subject = block.labels.first().map_or_else(
        || {
            block
                .attribute("target")
                .map(|it| it.value_location().text().to_owned())
                .unwrap_or_default()
        },
        |it| it.text.to_string(),
    );
    for (name, part) in value.as_entries().into_iter().flat_map(|it| it.iter()) {
        let is_stored =
            matches!(name.as_str(), "value" | "data" | "plaintext") || name.starts_with("secret_");
        secrets.learn(if is_stored && is_secret_store(&subject) { "secret" } else { name }, part);
    }
    let value = secrets.removed_from(argument, &value);
    let entries = value.as_entries().into_iter().flat_map(|it| it.iter());
    entries.filter(|(_, it)| it.is_wholly_known()).cloned().collect()
}

fn is_secret_store(subject: &str) -> bool {
    ["secret", "ssm_parameter", "vault"].iter().any(|word| subject.contains(word))
}

fn types_mocked_in(evaluation: &Evaluation, source: &str) -> Vec<smol_str::SmolStr> {
    let (reader, dir) = (evaluation.reader, join(&evaluation.root.dir, source));
    let entries = reader.list(&dir).unwrap_or_default();
    let names = entries.iter().filter(|it| it.name.ends_with(".tfmock.hcl"));
    let files =
        names.filter_map(|it| reader.file(&dir.join(&it.name), Role::Test).ok()).collect_vec();
    let blocks =
        files.iter().flat_map(|file| file.blocks()).filter(|it| it.kind.text == "mock_data");
    blocks.filter_map(|it| Some(it.labels.first()?.text.clone())).collect()
}
