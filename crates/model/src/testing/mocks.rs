//! The values that `mock_provider` and `override_*` blocks put in place of a provider's.

use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::{Scope, evaluate};
use tfcond_syntax::Block;
use tfcond_value::Value;

use super::{is_apply, keyword};
use crate::address::without_keys;
use crate::paths::join;
use crate::{Frame, Located, Reader, Resource, ResourceMode, Role, Root, SourceFile, Symbol};

#[derive(Default)]
pub(crate) struct Mocks {
    /// The strongest come first.
    overrides: Vec<Mock>,
    defaults: Vec<Mock>,
    is_apply: bool,
}

struct Mock {
    /// An address for an override; for defaults, a type, after `data.` if it is a data source's.
    target: String,
    /// The local name of the mock provider that it is part of.
    provider: Option<SmolStr>,
    values: Vec<(SmolStr, Value)>,
    /// A managed resource gets its values at apply, unless `override_during` says otherwise.
    is_in_effect: bool,
}

impl Mocks {
    pub(super) fn new(
        reader: &Reader,
        root: &Root,
        file: &Arc<SourceFile>,
        run: &Located<Block>,
        scope: &dyn Scope,
    ) -> Mocks {
        let mut mocks = Mocks { is_apply: is_apply(run), ..Mocks::default() };
        for block in run.blocks().chain(file.blocks()) {
            mocks.add(&block, None, is_apply(run), scope);
        }
        // Which of several configurations of a provider serves a resource is not followed here.
        let providers = file
            .blocks()
            .filter(|it| matches!(it.kind.text.as_str(), "provider" | "mock_provider"));
        let by_name = providers
            .filter(|it| it.labels.len() == 1)
            .into_group_map_by(|it| it.labels[0].text.clone());
        for (name, provider) in
            by_name.iter().filter_map(|(name, all)| Some((name, all.iter().exactly_one().ok()?)))
        {
            let is_in_effect =
                is_apply(run) || keyword(provider, "override_during") == Some("plan");
            for block in provider.blocks().chain(shared_blocks(reader, root, provider)) {
                mocks.add(&block, Some(name), is_in_effect, scope);
            }
        }
        mocks
    }

    fn add(
        &mut self,
        block: &Located<Block>,
        provider: Option<&SmolStr>,
        is_in_effect: bool,
        scope: &dyn Scope,
    ) {
        let address =
            || Some(block.attribute("target")?.value_location().text().replace([' ', '\\'], ""));
        let kind = |prefix: &str| Some(format!("{prefix}{}", block.labels.first()?.text));
        let (list, target, values) = match block.kind.text.as_str() {
            "override_resource" | "override_data" => (&mut self.overrides, address(), "values"),
            "override_module" => (&mut self.overrides, address(), "outputs"),
            "mock_resource" => (&mut self.defaults, kind(""), "defaults"),
            "mock_data" => (&mut self.defaults, kind("data."), "defaults"),
            _ => return,
        };
        let values = block
            .body
            .attribute(values)
            .and_then(|it| evaluate(&it.value, scope).ok())
            .unwrap_or(Value::NULL);
        let values = values.as_entries().map(|entries| entries.to_vec()).unwrap_or_default();
        let is_in_effect = match keyword(block, "override_during") {
            Some(during) => during == "plan" || self.is_apply,
            None => is_in_effect,
        };
        list.extend(target.map(|target| Mock {
            target,
            provider: provider.cloned(),
            values,
            is_in_effect,
        }));
    }

    /// The mocked attributes of the resource instance that `frame` is in.
    pub(crate) fn values(&self, frame: Frame, resource: &Resource) -> Vec<(SmolStr, Value)> {
        let address = &resource.address;
        let is_served = |mock: &&Mock| {
            let default_provider = address.kind.split('_').next();
            mock.provider.is_none()
                || resource.provider.is_none() && mock.provider.as_deref() == default_provider
        };
        let kind = format!(
            "{}{}",
            if address.mode == ResourceMode::Data { "data." } else { "" },
            address.kind
        );
        let defaults = || self.defaults.iter().filter(is_served).find(|mock| mock.target == kind);
        let mock = self.overrides_of(frame).find(is_served).or_else(defaults);
        let is_read_at_plan =
            address.mode == ResourceMode::Data && !frame.waits_for_managed_resource();
        let mock = mock.filter(|mock| {
            address.mode != ResourceMode::Ephemeral && (mock.is_in_effect || is_read_at_plan)
        });
        mock.map(|mock| mock.values.clone()).unwrap_or_default()
    }

    /// The mocked outputs of the module instance that `frame` is in.
    pub(crate) fn outputs(&self, frame: Frame) -> Vec<(SmolStr, Value)> {
        self.overrides_of(frame).next().map(|mock| mock.values.clone()).unwrap_or_default()
    }

    /// Whether an override names the owner of `frame`, or any instance of it.
    pub(crate) fn overrides(&self, frame: Frame) -> bool {
        let address = frame.address().without_keys();
        self.overrides.iter().any(|mock| without_keys(&mock.target) == address)
    }

    fn overrides_of(&self, frame: Frame) -> impl Iterator<Item = &Mock> {
        let address = frame.address().to_string().replace(' ', "");
        let without_own_key =
            address.strip_suffix(&frame.key().to_string()).unwrap_or(&address).to_owned();
        let names = [without_keys(&address), without_own_key, address];
        names
            .into_iter()
            .rev()
            .flat_map(|name| self.overrides.iter().filter(move |mock| mock.target == name))
    }
}

/// The blocks of the `.tfmock.hcl` files in the provider's `source` folder.
fn shared_blocks(reader: &Reader, root: &Root, provider: &Block) -> Vec<Located<Block>> {
    let Some(source) = provider.body.attribute("source").and_then(|it| it.value.as_text()) else {
        return Vec::new();
    };
    let dir = join(&root.module.dir, source);
    let entries = reader.snapshot.system.list(&dir).unwrap_or_default();
    let paths = entries
        .iter()
        .filter(|entry| entry.name.ends_with(".tfmock.hcl"))
        .map(|entry| dir.join(&entry.name));
    let files: Vec<_> = paths.filter_map(|path| reader.file(&path, Role::Test).ok()).collect();
    files.iter().flat_map(SourceFile::blocks).collect()
}

impl Frame<'_> {
    /// Terraform puts off reading such a data source until apply.
    fn waits_for_managed_resource(self) -> bool {
        let module = self.instance.module();
        module.graph.neighbors(self.owner).any(|symbol| match symbol {
            Symbol::Resource(index) => {
                module.resources[index].address.mode == ResourceMode::Managed
            }
            _ => false,
        })
    }
}
