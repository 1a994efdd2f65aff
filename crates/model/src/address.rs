//! The full name of one instance of a declaration.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::{Expr, ExprKind, Step, StepKind};
use tfcond_value::{Quoted, Reason, normalize};

use crate::{Module, ResourceAddress, ResourceMode, Symbol};

/// The calls that lead from the root to a module instance, such as `module.net["a"].module.dns`.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleAddress(Arc<[(SmolStr, InstanceKey)]>);

/// One instance of a declaration, such as `module.net.aws_subnet.this["a"]`.
#[derive(Clone)]
pub struct Address {
    pub instance: ModuleAddress,
    pub(crate) module: Arc<Module>,
    pub(crate) symbol: Symbol,
    pub(crate) key: InstanceKey,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstanceKey {
    Only,
    Index(usize),
    Name(SmolStr),
    /// Stands for all the instances, of which there may be none.
    Unknown(Reason),
}

impl ModuleAddress {
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn child(&self, call: SmolStr, key: InstanceKey) -> ModuleAddress {
        ModuleAddress(self.0.iter().cloned().chain([(call, key)]).collect())
    }
}

impl Address {
    /// What tells this instance from the others: its key, or else the innermost module call.
    pub fn instance_name(&self) -> Option<String> {
        match &self.key {
            InstanceKey::Name(name) => Some(name.to_string()),
            InstanceKey::Index(_) => Some(self.key.to_string()),
            InstanceKey::Only | InstanceKey::Unknown(_) => {
                self.instance.0.last().map(|(call, key)| format!("{call}{key}"))
            }
        }
    }

    /// The address that all the instances share.
    pub fn without_keys(&self) -> Address {
        let calls = self.instance.0.iter().map(|(call, _)| (call.clone(), InstanceKey::Only));
        Address { instance: ModuleAddress(calls.collect()), key: InstanceKey::Only, ..self.clone() }
    }

    /// As a test file would write it, if it is that of a resource or a module call.
    pub(crate) fn as_written(&self) -> Option<WrittenAddress> {
        let object = match self.symbol {
            Symbol::Call(index) => ObjectAddress::Call(self.module.calls[index].name.clone()),
            Symbol::Resource(index) => {
                ObjectAddress::Resource(self.module.resources[index].address.clone())
            }
            _ => return None,
        };
        let calls = self.instance.0.iter().cloned();
        let calls = calls.map(|(call, key)| (ObjectAddress::Call(call), key));
        Some(WrittenAddress(calls.chain([(object, self.key.clone())]).collect()))
    }

    fn parts(&self) -> (&ModuleAddress, Symbol, &InstanceKey) {
        (&self.instance, self.symbol, &self.key)
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Address) -> bool {
        self.parts() == other.parts()
    }
}

impl Eq for Address {}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.parts().hash(state);
    }
}

impl fmt::Display for ModuleAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().map(|(call, key)| format!("module.{call}{key}")).format(".").fmt(f)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dot = if self.instance.is_root() { "" } else { "." };
        write!(f, "{}{dot}{}{}", self.instance, self.module.address(self.symbol), self.key)
    }
}

/// As in an address.
impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InstanceKey::Only => Ok(()),
            InstanceKey::Index(index) => write!(f, "[{index}]"),
            InstanceKey::Name(name) => write!(f, "[{}]", Quoted(name)),
            InstanceKey::Unknown(_) => f.write_str("[*]"),
        }
    }
}

/// An [`Address`] as a test file writes it: by names alone, from the root module down. It needs no
/// module, and may leave out keys.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct WrittenAddress(pub(crate) Vec<(ObjectAddress, InstanceKey)>);

/// One declaration within its module, such as `var.size` or `aws_subnet.this`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum ObjectAddress {
    Call(SmolStr),
    Resource(ResourceAddress),
    Variable(SmolStr),
    Local(SmolStr),
    Output(SmolStr),
    Check(SmolStr),
}

impl WrittenAddress {
    /// The address that `expr` starts with, and whether that is all of it. `[*]` counts as no key.
    pub(crate) fn parse(expr: &Expr) -> Option<(WrittenAddress, bool)> {
        let (source, steps) = expr.split();
        let ExprKind::Variable(root) = &source.kind else { return None };
        let mut words = vec![Word::Name(root.clone())];
        add_words(steps, &mut words)?;

        let (mut parts, mut rest) = (Vec::new(), words.as_slice());
        while let Some((object, after)) = ObjectAddress::parse(rest) {
            let is_call = matches!(object, ObjectAddress::Call(_));
            let (key, after) = match after {
                [Word::Key(key), after @ ..] => (key.clone(), after),
                _ => (InstanceKey::Only, after),
            };
            parts.push((object, key));
            rest = after;
            if !is_call {
                break;
            }
        }
        (!parts.is_empty()).then_some((WrittenAddress(parts), rest.is_empty()))
    }

    /// What it names, which all the other parts lead to.
    pub(crate) fn object(&self) -> &ObjectAddress {
        &self.0[self.0.len() - 1].0
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &InstanceKey> {
        self.0.iter().map(|(_, key)| key)
    }

    pub(crate) fn has_unknown_key(&self) -> bool {
        self.keys().any(|key| matches!(key, InstanceKey::Unknown(_)))
    }

    pub(crate) fn key_count(&self) -> usize {
        self.keys().filter(|key| **key != InstanceKey::Only).count()
    }

    pub(crate) fn without_keys(&self) -> WrittenAddress {
        WrittenAddress(
            self.0.iter().map(|(object, _)| (object.clone(), InstanceKey::Only)).collect(),
        )
    }
}

enum Word {
    Name(SmolStr),
    Key(InstanceKey),
}

/// `None` if a key is computed.
fn add_words(steps: &[Step], words: &mut Vec<Word>) -> Option<()> {
    for step in steps {
        match &step.kind {
            StepKind::Attribute(name) => words.push(Word::Name(name.clone())),
            StepKind::Index(key) => words.push(Word::Key(match &key.kind {
                ExprKind::Number(digits) => InstanceKey::Index(digits.parse().ok()?),
                _ => InstanceKey::Name(normalize(key.as_text()?)),
            })),
            StepKind::Splat(after) => add_words(after, words)?,
        }
    }
    Some(())
}

impl ObjectAddress {
    /// The object that `words` start with, and the words after it.
    fn parse(words: &[Word]) -> Option<(ObjectAddress, &[Word])> {
        let [Word::Name(first), Word::Name(second), rest @ ..] = words else { return None };
        if let Some(mode) = ResourceMode::of_keyword(first) {
            let [Word::Name(name), rest @ ..] = rest else { return None };
            let address = ResourceAddress { mode, kind: second.clone(), name: name.clone() };
            return Some((ObjectAddress::Resource(address), rest));
        }
        let object = match first.as_str() {
            "module" => ObjectAddress::Call(second.clone()),
            "var" => ObjectAddress::Variable(second.clone()),
            "local" => ObjectAddress::Local(second.clone()),
            "output" => ObjectAddress::Output(second.clone()),
            "check" => ObjectAddress::Check(second.clone()),
            kind => ObjectAddress::Resource(ResourceAddress::managed(kind, second)),
        };
        Some((object, rest))
    }

    pub(crate) fn name(&self) -> &SmolStr {
        match self {
            ObjectAddress::Resource(ResourceAddress { name, .. })
            | ObjectAddress::Call(name)
            | ObjectAddress::Variable(name)
            | ObjectAddress::Local(name)
            | ObjectAddress::Output(name)
            | ObjectAddress::Check(name) => name,
        }
    }

    pub(crate) fn symbol_in(&self, module: &Module) -> Option<Symbol> {
        match self {
            ObjectAddress::Call(name) => module.calls.get_index_of(name).map(Symbol::Call),
            ObjectAddress::Resource(it) => module.resources.get_index_of(it).map(Symbol::Resource),
            ObjectAddress::Variable(name) => {
                module.variables.get_index_of(name).map(Symbol::Variable)
            }
            ObjectAddress::Local(name) => module.locals.get_index_of(name).map(Symbol::Local),
            ObjectAddress::Output(name) => module.outputs.get_index_of(name).map(Symbol::Output),
            ObjectAddress::Check(name) => module.checks.get_index_of(name).map(Symbol::Check),
        }
    }

    /// The names of the objects of the same kind in `module`.
    pub(crate) fn peers_in<'m>(&self, module: &'m Module) -> Vec<&'m str> {
        let names: Vec<&SmolStr> = match self {
            ObjectAddress::Call(_) => module.calls.keys().collect(),
            ObjectAddress::Resource(address) => module.resources_like(address).collect(),
            ObjectAddress::Variable(_) => module.variables.keys().collect(),
            ObjectAddress::Local(_) => module.locals.keys().collect(),
            ObjectAddress::Output(_) => module.outputs.keys().collect(),
            ObjectAddress::Check(_) => module.checks.keys().collect(),
        };
        names.into_iter().map(SmolStr::as_str).collect()
    }
}

impl fmt::Display for ObjectAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            ObjectAddress::Call(name) => write!(f, "module.{name}"),
            ObjectAddress::Resource(address) => address.fmt(f),
            ObjectAddress::Variable(name) => write!(f, "var.{name}"),
            ObjectAddress::Local(name) => write!(f, "local.{name}"),
            ObjectAddress::Output(name) => write!(f, "output.{name}"),
            ObjectAddress::Check(name) => write!(f, "check.{name}"),
        }
    }
}

impl fmt::Display for WrittenAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().map(|(object, key)| format!("{object}{key}")).format(".").fmt(f)
    }
}
