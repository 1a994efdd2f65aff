//! What a free name such as `var.region` refers to.

use std::fmt;

use smol_str::SmolStr;
use tfcond_syntax::{Block, Expr, ExprKind, Step, StepKind, TextRange};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target<'a> {
    Variable(&'a str),
    Local(&'a str),
    Call(&'a str),
    Resource(ResourceAddress),
    EachKey,
    EachValue,
    CountIndex,
    SelfObject,
    ModulePath,
    RootPath,
    WorkingDir,
    Workspace,
    /// Valid, but never known here: `terraform.applying` and actions.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ResourceAddress {
    pub mode: ResourceMode,
    pub kind: SmolStr,
    pub name: SmolStr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ResourceMode {
    Managed,
    Data,
    Ephemeral,
}

impl<'a> Target<'a> {
    /// The target, and how many of `steps` it takes to name it; or what is wrong with the name.
    pub fn parse(root: &str, steps: &'a [Step]) -> Result<(Target<'a>, usize), String> {
        let name = |index: usize| steps.get(index).and_then(attribute_name);
        let resource = |mode, kind: Option<SmolStr>, length: usize| match kind
            .zip(name(length - 1).cloned())
        {
            Some((kind, name)) => {
                Ok((Target::Resource(ResourceAddress { mode, kind, name }), length))
            }
            None if length == 1 => {
                Err(format!("{root} names nothing. Write var.{root}, local.{root} or \"{root}\"."))
            }
            None => Err(format!("Write {root}.TYPE.NAME.")),
        };
        let target = match (root, name(0).map(SmolStr::as_str)) {
            ("var", Some(name)) => Target::Variable(name),
            ("local", Some(name)) => Target::Local(name),
            ("module", Some(name)) => Target::Call(name),
            ("var" | "local" | "module", None) => return Err(format!("Write {root}.NAME.")),
            ("each", Some("key")) => Target::EachKey,
            ("each", Some("value")) => Target::EachValue,
            ("each", _) => return Err("Write each.key or each.value.".to_owned()),
            ("count", Some("index")) => Target::CountIndex,
            ("count", _) => return Err("Write count.index.".to_owned()),
            ("path", Some("module")) => Target::ModulePath,
            ("path", Some("root")) => Target::RootPath,
            ("path", Some("cwd")) => Target::WorkingDir,
            ("path", _) => return Err("Write path.module, path.root or path.cwd.".to_owned()),
            ("terraform" | "tofu", Some("workspace")) => Target::Workspace,
            ("terraform" | "tofu", Some("applying")) => Target::Other,
            ("terraform" | "tofu", _) => {
                return Err(format!("Write {root}.workspace or {root}.applying."));
            }
            ("self", _) => return Ok((Target::SelfObject, 0)),
            ("action" | "list" | "caller", _) => return Ok((Target::Other, 0)),
            ("data", _) => return resource(ResourceMode::Data, name(0).cloned(), 2),
            ("ephemeral", _) => return resource(ResourceMode::Ephemeral, name(0).cloned(), 2),
            ("resource", _) => return resource(ResourceMode::Managed, name(0).cloned(), 2),
            _ => return resource(ResourceMode::Managed, Some(root.into()), 1),
        };
        Ok((target, 1))
    }
}

pub fn attribute_name(step: &Step) -> Option<&SmolStr> {
    match &step.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(_) | StepKind::Splat(_) => None,
    }
}

/// The range of a traversal up to the end of its first `count` steps.
pub fn range_through(expr: &Expr, count: usize) -> TextRange {
    match &expr.kind {
        ExprKind::Traversal { source, steps } => {
            steps.iter().take(count).fold(source.range, |range, step| range.cover(step.range))
        }
        _ => expr.range,
    }
}

impl ResourceAddress {
    pub fn of_block(block: &Block) -> Option<ResourceAddress> {
        let mode = match block.kind.text.as_str() {
            "resource" => ResourceMode::Managed,
            "data" => ResourceMode::Data,
            "ephemeral" => ResourceMode::Ephemeral,
            _ => return None,
        };
        let [kind, name] = block.labels.as_slice() else { return None };
        Some(ResourceAddress { mode, kind: kind.text.clone(), name: name.text.clone() })
    }
}

impl fmt::Display for ResourceAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = match self.mode {
            ResourceMode::Managed => "",
            ResourceMode::Data => "data.",
            ResourceMode::Ephemeral => "ephemeral.",
        };
        write!(f, "{prefix}{}.{}", self.kind, self.name)
    }
}
