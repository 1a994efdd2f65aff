//! `terraform_remote_state` with the `local` backend, which reads another root's state file.

use std::path::{Path, PathBuf};

use tfcond_eval::FileError;
use tfcond_value::{Cause, Reason, Value};

use super::super::Attributes;
use super::super::configured::Configured;
use super::{Recorded, upstream};
use crate::paths::relative;
use crate::state::{Recording, StateFormat};
use crate::{FileAccess, Frame, Resource};

pub(super) fn read(frame: Frame, resource: &Resource, configured: &Configured) -> Recorded {
    let evaluation = frame.instance.evaluation;
    let Some(written) = local_path(&configured.arguments) else { return Recorded::default() };
    evaluation.forbid_reuse();
    // A wrapper runs Terraform in a copy, which has other folders around it.
    let is_elsewhere = evaluation.root.working_folder.is_some() && written.is_relative();
    if is_elsewhere || upstream::check_awaited(frame, resource).is_err() {
        return Recorded::default();
    }
    let path = match evaluation.permitted(&written) {
        Ok(path) => path,
        Err(FileError::Unavailable(reason)) => return Recorded::because(reason),
        Err(_) => return Recorded::default(),
    };
    let lacking = |problem: &str| {
        let name = relative(&path, &evaluation.root.module.dir);
        Recorded::because(Reason::new(Cause::UnreadableFile, format!("{name} {problem}")))
    };
    let state = match evaluation.reader.state(&path) {
        Ok(state) if state.format == StateFormat::Raw => state,
        Ok(_) => return lacking("is not a raw state"),
        Err(error) => return lacking(&error.to_string()),
    };
    let outputs = with_defaults(state.outputs().collect(), configured.arguments.get("defaults"));
    evaluation.note_size(&path, state.output_bytes());
    if let Err(reason) = evaluation.budget.take(outputs.size()) {
        return Recorded::because(reason);
    }
    frame.note_recording(Recording {
        file: path.as_path().into(),
        address: "outputs".to_owned(),
        doubt: None,
        attributes: vec!["outputs".into()],
        is_unchanged: true,
    });
    Recorded {
        supplied: Attributes::from_iter([("outputs".into(), outputs)]),
        ..Recorded::default()
    }
}

/// `None` for another backend, or if the path is not known or must not be shown.
fn local_path(arguments: &Attributes) -> Option<PathBuf> {
    let text = |value: Option<Value>, default: &str| match value {
        Some(value) if !value.marks().is_empty() => None,
        Some(value) if !value.is_null() => value.as_str().map(str::to_owned),
        _ => Some(default.to_owned()),
    };
    let config = arguments.get("config").cloned().unwrap_or(Value::NULL);
    if text(arguments.get("backend").cloned(), "")? != "local" || !config.is_known() {
        return None;
    }
    match text(arguments.get("workspace").cloned(), "default")?.as_str() {
        "default" => text(config.attribute("path"), "terraform.tfstate").map(PathBuf::from),
        workspace => {
            let dir = text(config.attribute("workspace_dir"), "terraform.tfstate.d")?;
            Some(Path::new(&dir).join(workspace).join("terraform.tfstate"))
        }
    }
}

fn with_defaults(mut outputs: Attributes, defaults: Option<&Value>) -> Value {
    let Some(defaults) = defaults else { return Value::object(outputs) };
    if let Some(unknown) = defaults.as_unknown() {
        return Value::open_object(outputs, unknown.reason.clone());
    }
    for (name, value) in defaults.as_entries().into_iter().flat_map(|it| it.iter()) {
        outputs.entry(name.clone()).or_insert_with(|| value.clone().with_marks(defaults.marks()));
    }
    Value::object(outputs)
}
