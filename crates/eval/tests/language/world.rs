//! The scope that the tests evaluate in.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tfcond_eval::{
    Basis, Dialect, Error, FileError, Host, Release, Scope, StepBudget, Version, evaluate_constant,
};
use tfcond_syntax::{Step, StepKind, TextRange};
use tfcond_value::{Cause, Marks, Reason, Type, Value};

use crate::parse;

pub(crate) struct World {
    pub(crate) release: Release,
    /// What the name `text` stands for.
    pub(crate) text: String,
    pub(crate) variables: Value,
    pub(crate) budget: Option<StepBudget>,
}

pub(crate) fn release(dialect: Dialect, version: &str) -> Release {
    Release { dialect, version: Version::parse(version).unwrap(), basis: Basis::Pin("the test") }
}

/// For the release that the tables were compared with.
impl Default for World {
    fn default() -> World {
        let unset = |name: &'static str, ty| {
            (name, Value::unknown(ty, Reason::new(Cause::Inherent, format!("{name} is unset"))))
        };
        let provider = || Reason::new(Cause::Provider, "the provider decides");
        let secrets = evaluate_constant(&parse(r#"{ hunter2 = ["hunter2"] }"#)).unwrap();
        let resource = [("name", "web".into()), ("port", Value::loose(80.into(), provider()))];
        let variables = Value::object([
            unset("s", Type::String),
            unset("n", Type::Number),
            unset("b", Type::Bool),
            unset("l", Type::list(Type::String)),
            unset("m", Type::map(Type::String)),
            unset("d", Type::Dynamic),
            ("secrets", secrets.with_marks(Marks::SENSITIVE)),
            ("token", Value::from("hunter2").with_marks(Marks::EPHEMERAL)),
            ("resource", Value::open_object(resource, provider())),
        ]);
        World {
            release: release(Dialect::Terraform, "1.15.5"),
            text: String::new(),
            variables,
            budget: None,
        }
    }
}

impl Scope for World {
    fn resolve(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        let value = match (root, steps.first().map(|step| &step.kind)) {
            ("var", Some(StepKind::Attribute(name))) => self.variables.attribute(name),
            ("text", _) => return Ok((self.text.as_str().into(), 0)),
            _ => None,
        };
        value.map(|it| (it, 1)).ok_or_else(|| Error::new(range, "Undeclared", "No such name."))
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        match local_name {
            "aws" => Some("hashicorp/aws"),
            "a" => Some("hashicorp/assert"),
            "azure" => Some("hashicorp/azurerm"),
            "gcp" => Some("hashicorp/google"),
            _ => None,
        }
    }

    fn release(&self) -> Release {
        self.release
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for World {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        let text = match path {
            "/home/me/name.tftpl" | "name.tftpl" => "Hello,\n  ${upper(name)}",
            "endless.tftpl" => r#"${templatefile("endless.tftpl", {})}"#,
            "none.txt" => return Err(FileError::NotFound),
            _ => {
                return Err(FileError::Unavailable(Reason::new(
                    Cause::UnreadableFile,
                    format!("{path} is out of reach"),
                )));
            }
        };
        Ok(text.as_bytes().into())
    }

    fn files_under(&self, _: &str, _: Option<usize>) -> Result<Vec<String>, FileError> {
        Err(FileError::NotFound)
    }

    fn root_dir(&self) -> &Path {
        Path::new("/project")
    }

    fn home_dir(&self) -> Option<&Path> {
        Some(Path::new("/home/me"))
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(1_700_000_000)
    }

    fn budget(&self) -> Option<&StepBudget> {
        self.budget.as_ref()
    }
}
