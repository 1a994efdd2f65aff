//! The files that `generate` adds to a unit's working folder.

use std::path::PathBuf;

use smol_str::SmolStr;
use tfcond_model::{Code, Cursor, Diagnostic, FileAccess, Location};
use tfcond_syntax::ExprKind;
use tfcond_value::{Type, Value, convert};

use crate::evaluation::ConfigFrame;
use crate::merge::PartialMap;
use crate::setting::Setting;

#[derive(Debug, Clone)]
pub struct Generate {
    pub name: SmolStr,
    /// The header of its block.
    pub location: Location,
    pub path: Setting,
    /// Unknown too if it is not known whether the block is disabled.
    pub contents: Setting,
    pub if_exists: IfExists,
    /// The file that it copies, if its contents are just `file(...)`.
    pub copied_file: Option<PathBuf>,
}

/// What happens if the working folder has the file already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfExists {
    Overwrite,
    /// Only one that Terragrunt generated is replaced, and any other is an error.
    OverwriteTerragrunt,
    Skip,
    Error,
}

const IF_EXISTS: [(&str, IfExists); 4] = [
    ("overwrite", IfExists::Overwrite),
    ("overwrite_terragrunt", IfExists::OverwriteTerragrunt),
    ("skip", IfExists::Skip),
    ("error", IfExists::Error),
];

/// The `generate` blocks of a family of files.
#[derive(Default)]
pub(crate) struct Generated {
    pub(crate) files: Vec<Generate>,
    /// There may be more.
    pub(crate) is_incomplete: bool,
}

impl Generated {
    /// Adds those of one file, each in the place of an earlier one of its name.
    pub(crate) fn add_file(&mut self, frame: ConfigFrame) {
        for section in frame.file().sections("generate") {
            let field = |name: &str| Setting::new(frame, section.attribute(name));
            self.add(frame, &section.name, section.block.header_location(), field);
        }
        self.add_backend(frame);
        let Some(all) = Setting::new(frame, frame.file().attribute("generate")) else { return };
        let map = PartialMap::new(&all.value).unwrap_or_default();
        self.is_incomplete |= map.rest.is_some();
        for name in map.known.keys() {
            let Some(block) = all.part(name) else { continue };
            self.add(frame, name, all.attribute.name_location(), |name| block.part(name));
        }
    }

    /// The file of `remote_state`, without the backend's settings, which no rule can read.
    fn add_backend(&mut self, frame: ConfigFrame) {
        const NAME: &str = "remote_state";
        let Some(section) = frame.file().section(NAME, "") else { return };
        self.files.retain(|earlier| earlier.name != NAME);
        let field = |name| Setting::new(frame, section.attribute(name));
        let (Some(generate), Some(backend)) = (field("generate"), field("backend")) else { return };
        let is_json = generate
            .part("path")
            .is_some_and(|it| it.value.as_str().is_some_and(|it| it.ends_with(".json")));
        let Some(kind) = backend.value.as_str() else { return };
        let text = if is_json {
            format!(r#"{{"terraform": {{"backend": {{{kind:?}: {{}}}}}}}}"#)
        } else {
            format!("terraform {{\n  backend {kind:?} {{}}\n}}\n")
        };
        let contents = Setting { value: Value::string(text), ..backend };
        let field = |name: &str| {
            if name == "contents" { Some(contents.clone()) } else { generate.part(name) }
        };
        self.add(frame, &NAME.into(), section.block.header_location(), field);
    }

    fn add(
        &mut self,
        frame: ConfigFrame,
        name: &SmolStr,
        location: Location,
        field: impl Fn(&str) -> Option<Setting>,
    ) {
        self.files.retain(|earlier| earlier.name != *name);
        let disable = field("disable").and_then(|it| convert(&it.value, &Type::Bool).ok());
        if disable.as_ref().is_some_and(|it| it.as_bool() == Some(true)) {
            return;
        }
        let if_exists = field("if_exists").and_then(|it| if_exists(frame, &it));
        let (Some(path), Some(mut contents), Some(if_exists)) =
            (field("path"), field("contents"), if_exists)
        else {
            self.is_incomplete = true;
            return;
        };
        if let Some(unknown) = disable.as_ref().and_then(|it| it.as_unknown()) {
            contents.value = unknown.derive(Type::String);
        }
        let copied_file = copied_file(frame, &contents);
        let name = name.clone();
        self.files.push(Generate { name, location, path, contents, if_exists, copied_file });
    }
}

fn if_exists(frame: ConfigFrame, setting: &Setting) -> Option<IfExists> {
    let written = setting.value.as_str()?;
    if let Some((_, found)) = IF_EXISTS.iter().find(|(name, _)| *name == written) {
        return Some(*found);
    }
    let summary = format!("if_exists cannot be {}", setting.value.display());
    let problem = Diagnostic::new(Code::InvalidDeclaration, setting.location(), summary)
        .with_detail("It must be \"overwrite\", \"overwrite_terragrunt\", \"skip\" or \"error\".");
    frame.report(problem.suggesting(written, IF_EXISTS.map(|(name, _)| name)));
    None
}

fn copied_file(frame: ConfigFrame, contents: &Setting) -> Option<PathBuf> {
    if !contents.path.is_empty() || !contents.value.is_known() {
        return None;
    }
    let source = Cursor::attribute(&contents.attribute, frame).source();
    let ExprKind::Call(call) = &source.expr.kind else { return None };
    let ("file", [path]) = (call.function_name(), call.arguments.as_slice()) else { return None };
    source.environment.frame.permitted(source.at(path).value().ok()?.as_str()?).ok()
}
