//! The little that pairing needs to know of a module and of a var file. Most edits leave it the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;
use tfcond_eval::closest_name;

use crate::paths::join;
use crate::{Module, Reader, Role, SourceFile};

pub(super) type Names = BTreeSet<SmolStr>;

#[derive(PartialEq, Eq)]
pub(super) struct ModuleOutline {
    pub(super) variables: Names,
    pub(super) required: Names,
    /// The folders of its local calls.
    pub(super) calls: Vec<PathBuf>,
    pub(super) is_deployable: bool,
    pub(super) has_backend: bool,
    /// It has no resource, call, output or check.
    pub(super) does_nothing: bool,
}

#[derive(Default, PartialEq, Eq)]
pub(super) struct VarFileOutline {
    pub(super) names: Names,
    /// The words in text that does not parse, any of which may be a name.
    hidden: Names,
    /// It is encrypted, or cannot be read.
    pub(super) is_opaque: bool,
}

impl ModuleOutline {
    pub(super) fn read(reader: &Reader, dir: &Path) -> Arc<ModuleOutline> {
        let dir = dir.to_owned();
        reader.distill(move |reader| {
            let outline = |_| Arc::new(ModuleOutline::new(&reader.likely_module(&dir)));
            reader.memoize(dir.clone(), outline)
        })
    }

    fn new(module: &Module) -> ModuleOutline {
        let required = module.variables.values().filter(|it| it.default_attribute.is_none());
        let sources = module.calls.values().filter_map(|call| call.local_source());
        ModuleOutline {
            variables: module.variables.keys().cloned().collect(),
            required: required.map(|it| it.name.clone()).collect(),
            calls: sources.map(|source| join(&module.dir, source)).collect(),
            is_deployable: module.is_deployable,
            has_backend: module.has_backend,
            does_nothing: module.resources.is_empty()
                && module.calls.is_empty()
                && module.outputs.is_empty()
                && module.checks.is_empty(),
        }
    }
}

impl VarFileOutline {
    pub(super) fn read(reader: &Reader, path: &Path) -> Arc<VarFileOutline> {
        let path = path.to_owned();
        reader.distill(move |reader| {
            reader.memoize(path.clone(), |_| match reader.file(&path, Role::Variables) {
                Ok(file) if !reader.is_encrypted(&path) => Arc::new(VarFileOutline::new(&file)),
                _ => Arc::new(VarFileOutline { is_opaque: true, ..VarFileOutline::default() }),
            })
        })
    }

    fn new(file: &Arc<SourceFile>) -> VarFileOutline {
        let mut hidden = Names::new();
        for item in file.syntax.items.iter().filter(|item| item.structure.is_none()) {
            // One error loses all of a JSON file.
            let text = if file.is_json() { &file.text } else { &file.text[item.range] };
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '-');
            hidden.extend(words.map(SmolStr::new));
        }
        // A block is most likely an attribute that lacks its `=`.
        hidden.extend(file.blocks().map(|block| block.kind.text.clone()));
        let names = file.attributes().map(|it| it.name.text.clone()).collect();
        VarFileOutline { names, hidden, is_opaque: file.is_utf16() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.names.is_empty() && self.hidden.is_empty() && !self.is_opaque
    }

    /// How many of `variables` it sets.
    pub(super) fn count_in(&self, variables: &Names) -> usize {
        let names = self.names.iter().chain(self.hidden.difference(&self.names));
        names.filter(|name| variables.contains(*name)).count()
    }

    /// Whether most of its names are `variables`, or slips for them.
    pub(super) fn fits(&self, variables: &Names) -> bool {
        let (known, others) = (self.count_in(variables), self.names.difference(variables));
        let unknown = others.clone().count();
        if known == 0 || known > unknown {
            return known > 0;
        }
        let declared = || variables.iter().map(SmolStr::as_str);
        let slips = others.filter(|name| closest_name(name, declared()).is_some()).count();
        known + slips > unknown - slips
    }

    /// Whether most of its names are arguments of a backend, as in a file for `-backend-config`.
    pub(super) fn resembles_backend(&self) -> bool {
        const ARGUMENTS: &str = "access_key acl address assume_role bucket client_id \
            container_name credentials dynamodb_table encrypt endpoint endpoints hostname \
            impersonate_service_account key kms_key_id lock_address organization path prefix \
            profile region resource_group_name role_arn sas_token secret_key \
            storage_account_name subscription_id tenant_id unlock_address use_azuread_auth \
            use_lockfile use_msi use_oidc workspace_key_prefix workspaces";
        let is_argument = |name: &&SmolStr| ARGUMENTS.split(' ').any(|it| it == *name);
        3 * self.names.iter().filter(is_argument).count() > 2 * self.names.len()
    }

    /// Whether it says where a state is kept, in the way that the common backends do.
    pub(super) fn locates_state(&self) -> bool {
        let sets_any = |names: &[&str]| names.iter().any(|name| self.names.contains(*name));
        sets_any(&["bucket", "container_name"]) && sets_any(&["key", "prefix", "dynamodb_table"])
    }
}

/// The folders of the local modules that the one in `dir` calls.
pub(crate) fn local_calls(reader: &Reader, dir: &Path) -> Vec<PathBuf> {
    ModuleOutline::read(reader, dir).calls.clone()
}

/// Whether most of the names in the var file at `path` are variables of the module in `dir`.
pub(crate) fn fits(reader: &Reader, path: &Path, dir: &Path) -> bool {
    VarFileOutline::read(reader, path).fits(&ModuleOutline::read(reader, dir).variables)
}
