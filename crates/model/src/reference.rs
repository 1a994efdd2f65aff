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
        if let Some(mode) = ResourceMode::of_keyword(root) {
            let (Some(kind), Some(name)) = (name(0).cloned(), name(1).cloned()) else {
                return Err(format!("Write {root}.TYPE.NAME."));
            };
            return Ok((Target::Resource(ResourceAddress { mode, kind, name }), 2));
        }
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
            (kind, Some(name)) => Target::Resource(ResourceAddress::managed(kind, name)),
            (_, None) => {
                let advice = format!("Write var.{root}, local.{root} or \"{root}\".");
                return Err(format!("{root} names nothing. {advice}"));
            }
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

impl ResourceMode {
    /// By the word that starts its block, and may start a reference to it.
    pub(crate) fn of_keyword(keyword: &str) -> Option<ResourceMode> {
        match keyword {
            "resource" => Some(ResourceMode::Managed),
            "data" => Some(ResourceMode::Data),
            "ephemeral" => Some(ResourceMode::Ephemeral),
            _ => None,
        }
    }
}

impl ResourceAddress {
    pub(crate) fn managed(kind: &str, name: &str) -> ResourceAddress {
        ResourceAddress { mode: ResourceMode::Managed, kind: kind.into(), name: name.into() }
    }

    pub fn of_block(block: &Block) -> Option<ResourceAddress> {
        let mode = ResourceMode::of_keyword(&block.kind.text)?;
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
