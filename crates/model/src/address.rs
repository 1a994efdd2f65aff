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
