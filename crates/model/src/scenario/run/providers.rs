//! The names of provider configurations, and how a `providers` argument passes them on.

use std::fmt;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::{Block, Expr, ExprKind};

use crate::module::Table;
use crate::{Location, Module, Resource, attribute_name};

/// Such as `aws` or `aws.east`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct ProviderName {
    name: SmolStr,
    pub(crate) alias: Option<SmolStr>,
}

/// One entry of a `providers` argument.
pub(crate) struct PassedProvider<'a> {
    pub(crate) inner: ProviderName,
    pub(crate) outer: ProviderName,
    pub(crate) outer_expr: &'a Expr,
}

/// One entry of `configuration_aliases`.
pub(crate) struct ListedAlias {
    pub(crate) name: ProviderName,
    /// The local name of the provider that lists it.
    pub(crate) owner: SmolStr,
    pub(crate) location: Location,
}

impl ProviderName {
    pub(crate) fn local_name(&self) -> &str {
        &self.name
    }

    /// Those that the resources of `module` use, or that it passes on.
    pub(crate) fn aliases_used_in(module: &Module) -> impl Iterator<Item = ProviderName> {
        let used = module.resources.values().filter_map(ProviderName::of_resource);
        let calls = module.calls.values().filter(|call| !call.is_overridden);
        let passed = calls.flat_map(|call| passed_providers(&call.block)).map(|it| it.outer);
        used.chain(passed).filter(|it| it.alias.is_some()).unique()
    }

    pub(crate) fn of_block(block: &Block) -> Option<ProviderName> {
        let alias = match block.body.attribute("alias") {
            Some(alias) => Some(alias.value.as_text()?.into()),
            None => None,
        };
        Some(ProviderName { name: block.labels.first()?.text.clone(), alias })
    }

    fn parse(expr: &Expr) -> Option<ProviderName> {
        if let Some(text) = expr.as_text() {
            let mut parts = text.split('.').map(SmolStr::from);
            return Some(ProviderName { name: parts.next()?, alias: parts.next() });
        }
        let (source, steps) = expr.split();
        let name = match &source.kind {
            ExprKind::Variable(name) => name.clone(),
            // The name of hashicorp/null is also a keyword.
            ExprKind::Null => "null".into(),
            _ => return None,
        };
        let alias = steps.first().and_then(attribute_name).cloned();
        Some(ProviderName { name, alias })
    }

    pub(crate) fn of_resource(resource: &Resource) -> Option<ProviderName> {
        match &resource.provider {
            Some(provider) => ProviderName::parse(&provider.value),
            None => {
                let name = resource.address.kind.split('_').next()?.into();
                Some(ProviderName { name, alias: None })
            }
        }
    }

    /// Unless a run lists its providers, Terraform hands over only those that the root module names.
    pub(crate) fn is_handed_to(&self, root: &Module, dialect: Dialect) -> bool {
        let mut used = root.resources.values().filter_map(ProviderName::of_resource);
        let mut passed = root.calls.values().flat_map(|call| passed_providers(&call.block));
        dialect == Dialect::OpenTofu
            || root.providers.contains_key(&self.name)
            || used.any(|it| it == *self)
            || passed.any(|it| it.outer == *self)
            || self.is_configured_in(root)
    }

    pub(crate) fn is_configured_in(&self, module: &Module) -> bool {
        module.files.iter().flat_map(|file| file.blocks()).any(|block| {
            block.kind.text == "provider" && ProviderName::of_block(&block).as_ref() == Some(self)
        })
    }
}

/// The entries of the `providers` argument of a run or a module call.
pub(crate) fn passed_providers(block: &Block) -> Vec<PassedProvider<'_>> {
    let Some(providers) = block.body.attribute("providers") else { return Vec::new() };
    let ExprKind::Object(items) = &providers.value.kind else { return Vec::new() };
    let entries = items.iter().filter_map(|item| {
        let (inner, outer) = (ProviderName::parse(&item.key)?, ProviderName::parse(&item.value)?);
        Some(PassedProvider { inner, outer, outer_expr: &item.value })
    });
    entries.collect()
}

/// The configurations that `module` asks its caller for.
pub(crate) fn listed_aliases(module: &Module) -> Vec<ListedAlias> {
    let mut requirements = Table::default();
    for settings in module.blocks_of("terraform") {
        for block in settings.blocks_of("required_providers") {
            // An override file comes later, and replaces the whole entry.
            requirements.extend(block.attributes().map(|it| (it.name.text.clone(), it)));
        }
    }
    let mut aliases = Vec::new();
    for (owner, requirement) in requirements {
        let ExprKind::Object(items) = &requirement.value.kind else { continue };
        let list = items.iter().find(|it| it.key.as_text() == Some("configuration_aliases"));
        let Some(ExprKind::Tuple(entries)) = list.map(|it| &it.value.kind) else { continue };
        for entry in entries {
            let Some(name) = ProviderName::parse(entry) else { continue };
            let location = requirement.site.locate(entry.range);
            aliases.push(ListedAlias { name, owner: owner.clone(), location });
        }
    }
    aliases
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.alias {
            Some(alias) => write!(f, "{}.{alias}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
