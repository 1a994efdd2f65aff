//! The full name of one instance of a declaration.

use std::fmt;
use std::sync::Arc;

use crate::{InstanceKey, Module, Symbol};

/// Shown as `module.net.aws_subnet.this["a"]`. Most are never shown, so the text is made on demand.
#[derive(Clone)]
pub struct Address {
    pub(crate) prefix: Arc<str>,
    pub(crate) module: Arc<Module>,
    pub(crate) symbol: Symbol,
    pub(crate) key: InstanceKey,
}

impl Address {
    /// What tells this instance from the others: its key, or else the innermost module call.
    pub fn instance_name(&self) -> Option<String> {
        match &self.key {
            InstanceKey::Name(name) => Some(name.to_string()),
            InstanceKey::Index(_) => Some(self.key.to_string()),
            InstanceKey::Only | InstanceKey::Unknown(_) => {
                Some(self.prefix.strip_suffix('.')?.rsplit("module.").next()?.to_owned())
            }
        }
    }

    /// The address that all the instances share.
    pub fn without_keys(&self) -> String {
        without_keys(&self.to_string())
    }
}

pub(crate) fn without_keys(address: &str) -> String {
    address.split('[').map(|part| part.rsplit(']').next().unwrap_or_default()).collect()
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.prefix, self.module.address(self.symbol), self.key)
    }
}
