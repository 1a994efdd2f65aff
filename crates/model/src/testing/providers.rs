//! Which of a test file's provider configurations serves a resource.

use std::fmt;

use smol_str::SmolStr;
use tfcond_eval::Dialect;
use tfcond_syntax::{Attribute, Block, Expr, ExprKind};

use crate::{Frame, Module, Resource, attribute_name};

/// Such as `aws` or `aws.east`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ProviderName {
    name: SmolStr,
    alias: Option<SmolStr>,
}

/// One entry of a `providers` argument.
pub(super) struct Passed<'a> {
    pub(super) inner: ProviderName,
    pub(super) outer: ProviderName,
    pub(super) outer_expr: &'a Expr,
}

impl ProviderName {
    pub(super) fn of_block(block: &Block) -> Option<ProviderName> {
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
        let ExprKind::Variable(name) = &source.kind else { return None };
        let alias = steps.first().and_then(attribute_name).cloned();
        Some(ProviderName { name: name.clone(), alias })
    }

    fn of_resource(resource: &Resource) -> Option<ProviderName> {
        match &resource.provider {
            Some(provider) => ProviderName::parse(&provider.value),
            None => {
                let name = resource.address.kind.split('_').next()?.into();
                Some(ProviderName { name, alias: None })
            }
        }
    }

    /// The configuration of the root module that serves `resource`; `None` if a child has its own.
    pub(super) fn serving(frame: Frame, resource: &Resource) -> Option<ProviderName> {
        let mut provider = ProviderName::of_resource(resource)?;
        let mut instance = frame.instance;
        while let Some((call, caller)) = instance.caller() {
            if instance.module().is_deployable && provider.is_configured_in(instance.module()) {
                return None;
            }
            let entries = call.block.body.attribute("providers").map(|it| passed(it));
            match entries.into_iter().flatten().find(|it| it.inner == provider) {
                Some(entry) => provider = entry.outer,
                None if provider.alias.is_some() => return None,
                None => {}
            }
            instance = caller.instance;
        }
        Some(provider)
    }

    /// Unless a run lists its providers, Terraform hands over only those that the root module names.
    pub(super) fn is_handed_to(&self, root: &Module, dialect: Dialect) -> bool {
        let is_passed_on =
            |argument: &Attribute| passed(argument).iter().any(|it| it.outer == *self);
        let mut calls = root.calls.values();
        dialect == Dialect::OpenTofu
            || root.providers.contains_key(&self.name)
            || root
                .resources
                .values()
                .any(|it| ProviderName::of_resource(it).as_ref() == Some(self))
            || calls
                .any(|it| it.block.body.attribute("providers").is_some_and(|it| is_passed_on(it)))
            || self.is_configured_in(root)
    }

    fn is_configured_in(&self, module: &Module) -> bool {
        module.files.iter().flat_map(|file| file.blocks()).any(|block| {
            block.kind.text == "provider" && ProviderName::of_block(&block).as_ref() == Some(self)
        })
    }
}

pub(super) fn passed(providers: &Attribute) -> Vec<Passed<'_>> {
    let ExprKind::Object(items) = &providers.value.kind else { return Vec::new() };
    let entries = items.iter().filter_map(|item| {
        let (inner, outer) = (ProviderName::parse(&item.key)?, ProviderName::parse(&item.value)?);
        Some(Passed { inner, outer, outer_expr: &item.value })
    });
    entries.collect()
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.alias {
            Some(alias) => write!(f, "{}.{alias}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
