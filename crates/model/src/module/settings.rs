//! The `terraform`, `language` and `provider` blocks of a module.

use std::iter;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};
use tfcond_eval::{Feature, references};
use tfcond_syntax::{Attribute, Block, ExprKind};

use super::definition::{baseless, duplicate, is_in_override};
use super::schema::Checker;
use super::{Module, forms};
use crate::Located;

pub(crate) const BUILT_IN_PROVIDER: &str = "terraform.io/builtin/terraform";

pub(super) fn read(module: &mut Module, checker: &mut Checker) {
    let blocks = module.blocks_of("terraform");
    let (overrides, bases): (Vec<_>, Vec<_>) = blocks.iter().cloned().partition(is_in_override);

    refuse_repeats(&nested(&bases, &["required_providers"]), checker);
    let mut backend = None;
    let overrides = overrides.chunk_by(|one, next| one.site.file.path == next.site.file.path);
    // An override file replaces single providers, but all the constraints on the release.
    for layer in iter::once(&bases[..]).chain(overrides) {
        let backends = nested(layer, &["backend", "cloud"]);
        refuse_repeats(&backends, checker);
        backend = backends.into_iter().next().or(backend);
        let versions = layer.iter().filter_map(|it| it.attribute("required_version")).collect_vec();
        if !versions.is_empty() {
            module.required_versions = versions;
        }
    }
    for provider in nested(&blocks, &["required_providers"]).iter().flat_map(Located::attributes) {
        forms::requirement(checker, &provider);
        require(module, &provider);
    }
    for language in module.blocks_of("language") {
        let compatibility = language.blocks_of("compatible_with");
        module.required_versions.extend(compatibility.filter_map(|it| it.attribute("opentofu")));
    }
    if let Some(backend) = &backend {
        (module.is_deployable, module.keeps_state) = (true, true);
        let is_local = backend.labels.first().is_some_and(|kind| kind.text == "local");
        module.has_backend = !is_local || !backend.body.attributes.is_empty();
        note_values_in_backend(backend, checker);
    }
    // Before it was released, optional() was an experiment that a module could ask for.
    if blocks.iter().any(|block| block.body.attribute("experiments").is_some()) {
        checker.features.retain(|(feature, _)| *feature != Feature::OptionalAttributes);
    }
    read_providers(module, checker);
}

fn nested(blocks: &[Located<Block>], kinds: &[&str]) -> Vec<Located<Block>> {
    let all = blocks.iter().flat_map(Located::blocks);
    all.filter(|block| kinds.contains(&block.kind.text.as_str())).collect()
}

fn refuse_repeats(blocks: &[Located<Block>], checker: &mut Checker) {
    let [first, later @ ..] = blocks else { return };
    for block in later {
        let mut problem = duplicate(block.header_location(), &first.header_location());
        let kinds = [&first.kind.text, &block.kind.text].into_iter().dedup().join(" or ");
        problem.summary = format!("A module takes only one {kinds} block");
        checker.problems.push(problem);
    }
}

fn note_values_in_backend(backend: &Located<Block>, checker: &mut Checker) {
    let nested = backend.blocks().collect_vec();
    for attribute in iter::once(backend).chain(&nested).flat_map(Located::attributes) {
        let reads = references(&attribute.value);
        if reads.iter().any(|it| matches!(it.root, "var" | "local")) {
            checker.uses(Feature::VariablesInBackend, attribute.value_location());
        }
    }
}

fn read_providers(module: &mut Module, checker: &mut Checker) {
    let mut declared: FxHashMap<(SmolStr, SmolStr), Located<Block>> = FxHashMap::default();
    for block in module.blocks_of("provider") {
        forms::provider_name(checker, &block.labels[0].text, block.header_location());
        if let Some(version) = block.body.attribute("version").and_then(|it| it.value.as_text()) {
            module.provider_constraints.push((block.labels[0].text.clone(), version.into()));
        }
        // An empty provider block only says that the caller must pass one.
        module.is_deployable |= !block.body.blocks.is_empty()
            || block.body.attributes.iter().any(|it| it.name.text != "alias");

        let alias = block.body.attribute("alias").map_or(Some(""), |it| it.value.as_text());
        let (Some(alias), false) = (alias, block.body.has_gaps) else { continue };
        if alias.is_empty()
            && let Some(for_each) = block.attribute("for_each")
        {
            let summary = "A provider block with for_each needs an alias";
            checker.refuse(for_each.name_location(), summary, "");
        }
        let key = (block.labels[0].text.clone(), SmolStr::new(alias));
        let location = block.header_location();
        match (declared.get(&key), is_in_override(&block)) {
            (Some(first), false) => {
                let mut problem = duplicate(location, &first.header_location());
                problem.detail.push_str(" Give one of them another alias.");
                checker.problems.push(problem);
            }
            (None, true) if !alias.is_empty() => {
                checker.problems.extend(baseless(module, location, alias))
            }
            _ => _ = declared.insert(key, block.clone()),
        }
    }
}

/// Takes an entry of `required_providers`, in place of any earlier one of its name.
fn require(module: &mut Module, provider: &Attribute) {
    let name = &provider.name.text;
    let (source, version) = match &provider.value.kind {
        ExprKind::Invalid => (Some(""), None),
        ExprKind::Object(items) => {
            let item = |key| items.iter().find(|item| item.key.as_text() == Some(key));
            let source = item("source").map(|it| it.value.as_text().unwrap_or_default());
            (source, item("version").and_then(|it| it.value.as_text()))
        }
        _ => (None, provider.value.as_text()),
    };
    let hosted = source.filter(|it| it.matches('/').count() == 2);
    let lists =
        [(&mut module.provider_constraints, version), (&mut module.hosted_providers, hosted)];
    for (list, text) in lists {
        list.retain(|(earlier, _)| earlier != name);
        list.extend(text.map(|text| (name.clone(), text.into())));
    }
    module
        .providers
        .insert(name.clone(), source.map_or_else(|| implied_source(name), short_source));
}

impl Module {
    /// The source of the provider that has this name here, whether or not it is declared.
    pub fn provider_source(&self, local_name: &str) -> SmolStr {
        match self.providers.get(local_name) {
            Some(source) => source.clone(),
            None if self.broken_text_may_hide("required_providers") => SmolStr::default(),
            None => implied_source(local_name),
        }
    }
}

fn implied_source(local_name: &str) -> SmolStr {
    short_source(if local_name == "terraform" { BUILT_IN_PROVIDER } else { local_name })
}

/// As `namespace/type`. Empty if it is still being typed.
fn short_source(source: &str) -> SmolStr {
    match source.to_lowercase().split('/').collect::<Vec<_>>()[..] {
        [""] => SmolStr::default(),
        [kind] => format_smolstr!("hashicorp/{kind}"),
        ["registry.terraform.io" | "registry.opentofu.org", namespace, kind] => {
            format_smolstr!("{namespace}/{kind}")
        }
        ref parts => parts.join("/").into(),
    }
}
