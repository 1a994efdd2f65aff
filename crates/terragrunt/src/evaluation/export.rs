//! A file as a value: what `read_terragrunt_config` and an exposed `include` give.

use std::collections::BTreeMap;

use smol_str::SmolStr;
use tfcond_value::{Cause, Reason, Value};

use super::names::dependency;
use super::{ConfigFrame, unknown};
use crate::file::Section;

/// These are there even if the file does not set them.
const EMPTY_TEXTS: [&str; 7] = [
    "download_dir",
    "iam_assume_role_session_name",
    "iam_role",
    "iam_web_identity_token",
    "terraform_binary",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
];
const NULLS: [&str; 4] = ["dependencies", "iam_assume_role_duration", "inputs", "locals"];
const LABELLED_BLOCKS: [&str; 3] = ["dependency", "feature", "generate"];

type Attributes = BTreeMap<SmolStr, Value>;

impl ConfigFrame<'_> {
    pub(super) fn export(self) -> Value {
        if let Some(value) = self.config.export.get() {
            return value.clone();
        }
        if self.file().is_stack() {
            return unknown(Cause::Unsupported, "it reads a stack as a value");
        }
        self.check();
        let attributes = if self.file().is_values() { self.top_level() } else { self.merged() };
        let value = match self.gap_in_family() {
            Some(reason) => Value::open_object(attributes, reason),
            None => Value::object(attributes),
        };
        self.config.export.get_or_init(|| value).clone()
    }

    fn top_level(self) -> Attributes {
        self.file().attributes.iter().map(|it| (it.name.text.clone(), self.value(it))).collect()
    }

    fn merged(self) -> Attributes {
        let (family, gap) = (self.family(), self.gap_in_family());
        let collect = |known: Attributes| match &gap {
            Some(reason) => Value::open_object(known, reason.clone()),
            None => Value::object(known),
        };
        let mut all = Attributes::new();
        all.extend(EMPTY_TEXTS.map(|name| (name.into(), "".into())));
        all.extend(NULLS.map(|name| (name.into(), Value::NULL)));
        for kind in LABELLED_BLOCKS {
            let blocks = family.iter().flat_map(|frame| {
                frame.file().sections(kind).map(|it| (it.name.clone(), frame.block(it)))
            });
            all.insert(kind.into(), collect(blocks.collect()));
        }
        for frame in &family {
            all.extend(frame.top_level());
            let is_single =
                |it: &&Section| it.name.is_empty() && !matches!(it.kind(), "include" | "locals");
            let blocks = frame.file().sections.iter().filter(is_single);
            all.extend(blocks.map(|it| (it.kind().into(), frame.block(it))));
        }
        let frame = self.inside("locals");
        let locals = self.file().locals.iter().map(|(name, it)| (name.clone(), frame.value(it)));
        if self.file().has_gaps {
            all.insert("locals".into(), Value::open_object(locals, self.mistake()));
        } else if !self.file().locals.is_empty() {
            all.insert("locals".into(), Value::object(locals));
        }
        if gap.is_some() || family.iter().any(|it| it.file().attribute("inputs").is_some()) {
            all.insert("inputs".into(), self.inputs().into_value());
        }
        all
    }

    fn block(self, section: &Section) -> Value {
        let written = section.attributes.iter().map(|it| (it.name.text.clone(), self.value(it)));
        let mut known: Attributes = written.collect();
        if section.kind() == "dependency" {
            known.extend(
                dependency(&section.name).as_entries().into_iter().flat_map(|it| it.to_vec()),
            );
        }
        let why = format!("Terragrunt fills in the rest of the {} block", section.kind());
        Value::open_object(known, Reason::new(Cause::Undetermined, why))
    }
}
