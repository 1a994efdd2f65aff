//! `include` blocks, and the files that they bring in.

use std::path::Path;

use smol_str::SmolStr;
use tfcond_eval::FileError;
use tfcond_model::paths::{file_name, join};
use tfcond_model::{Code, Diagnostic};
use tfcond_value::{Reason, Type, convert};

use super::{ConfigFrame, ConfigId, Usage};
use crate::file::Section;
use crate::merge::Strategy;

pub(super) struct Include {
    /// Empty if it has no label.
    pub(super) name: SmolStr,
    pub(super) config: Result<ConfigId, Reason>,
    /// `None` for `no_merge`.
    pub(super) strategy: Option<Strategy>,
    pub(super) is_exposed: bool,
}

impl<'e> ConfigFrame<'e> {
    /// The weakest first.
    pub(super) fn includes(self) -> &'e [Include] {
        if let Some(includes) = self.config.includes.get() {
            return includes;
        }
        let frame = self.inside("include");
        let includes = self.file().sections("include").map(|it| frame.include(it)).collect();
        self.config.includes.get_or_init(|| includes)
    }

    pub(super) fn included(self, include: &Include) -> Result<ConfigFrame<'e>, Reason> {
        include.config.clone().map(|id| self.evaluation.frame(id))
    }

    /// The files whose blocks become a part of this one, the weakest first.
    pub(crate) fn merged_includes(self) -> impl Iterator<Item = ConfigFrame<'e>> {
        let merged = self.includes().iter().filter(|it| it.strategy.is_some());
        merged.filter_map(move |it| self.included(it).ok())
    }

    /// Those files, and then this one.
    pub(crate) fn family(self) -> Vec<ConfigFrame<'e>> {
        self.merged_includes().chain([self.evaluation.frame(self.id)]).collect()
    }

    /// Why a block that the family seems to lack may be there after all.
    pub(crate) fn gap_in_family(self) -> Option<Reason> {
        self.family().into_iter().find_map(|frame| {
            if frame.file().has_gaps {
                return Some(frame.mistake());
            }
            frame.includes().iter().find_map(|it| it.config.clone().err())
        })
    }

    pub(crate) fn is_included(self) -> bool {
        self.includer().is_some()
    }

    pub(super) fn includer(self) -> Option<ConfigFrame<'e>> {
        match self.config.usage {
            Usage::IncludedBy(id) => Some(self.evaluation.frame(id)),
            Usage::Main | Usage::Read | Usage::VarFile => None,
        }
    }

    fn include(self, section: &Section) -> Include {
        let expose = section.attribute("expose").map(|it| convert(&self.value(it), &Type::Bool));
        let is_exposed =
            expose.is_some_and(|it| it.ok().and_then(|it| it.as_bool()) != Some(false));
        let (config, strategy) = match self.strategy(section) {
            Ok(strategy) => (self.open_included(section), strategy),
            Err(reason) => (Err(reason), Some(Strategy::Deep)),
        };
        Include { name: section.name.clone(), config, strategy, is_exposed }
    }

    fn strategy(self, section: &Section) -> Result<Option<Strategy>, Reason> {
        let Some(attribute) = section.attribute("merge_strategy") else {
            return Ok(Some(Strategy::Shallow));
        };
        let value = self.value(attribute);
        if let Some(unknown) = value.as_unknown() {
            return Err(unknown.reason.clone());
        }
        match value.as_str() {
            Some("no_merge") => Ok(None),
            Some("shallow") => Ok(Some(Strategy::Shallow)),
            Some("deep") => Ok(Some(Strategy::Deep)),
            _ if value.is_null() => Ok(Some(Strategy::Shallow)),
            written => {
                let summary = format!("There is no merge strategy {}", value.display());
                let problem =
                    Diagnostic::new(Code::InvalidDeclaration, attribute.value_location(), summary)
                        .with_detail("It must be \"shallow\", \"deep\" or \"no_merge\".");
                let strategies = ["shallow", "deep", "no_merge"];
                self.report(problem.suggesting(written.unwrap_or_default(), strategies));
                Err(self.mistake())
            }
        }
    }

    fn open_included(self, section: &Section) -> Result<ConfigId, Reason> {
        let refuse = |problem| {
            self.report(problem);
            self.mistake()
        };
        if self.is_included() {
            let header = section.block.header_location();
            let summary = "A file that is included cannot include another";
            let problem = Diagnostic::new(Code::InvalidDeclaration, header, summary)
                .with_detail("Move this block to the unit, or use read_terragrunt_config.");
            return Err(refuse(problem));
        }
        let attribute = section.attribute("path").ok_or_else(|| self.mistake())?;
        let value = self.value(attribute);
        if let Some(unknown) = value.as_unknown() {
            return Err(unknown.reason.clone());
        }
        let problem = |code, summary| Diagnostic::new(code, attribute.value_location(), summary);
        let Some(written) = value.as_str() else {
            let summary = format!("The path must be a string, but this is {}", value.describe());
            return Err(refuse(problem(Code::InvalidDeclaration, summary)));
        };
        let path = join(self.terragrunt_dir(), Path::new(written));
        if path == self.config.path {
            let summary = format!("{} includes itself", file_name(&path));
            return Err(refuse(problem(Code::ReferenceCycle, summary)));
        }
        match self.open(&path, Usage::IncludedBy(self.id)) {
            Ok(frame) => Ok(frame.id),
            Err(FileError::Unavailable(reason)) => Err(reason),
            Err(FileError::NotFound | FileError::NotAFile) => {
                let shown = self.shown_path(&path).with_marks(value.marks());
                let summary = format!("There is no file to include at {}", shown.display());
                Err(refuse(problem(Code::UnreadableSource, summary)))
            }
        }
    }
}
