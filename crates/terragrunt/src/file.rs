//! What a Terragrunt file declares, whichever unit it is read for.

use std::path::Path;
use std::sync::Arc;
use std::{io, ptr};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use tfcond_eval::closest_name;
use tfcond_model::paths::file_name;
use tfcond_model::{Caveat, Code, Diagnostic, Located, Location, Reader, Role, SourceFile};
use tfcond_syntax::{Attribute, Block};

use crate::folder::{STACK_FILE, VALUES_FILE};

pub(crate) struct ConfigFile {
    pub(crate) source: Arc<SourceFile>,
    pub(crate) attributes: Vec<Located<Attribute>>,
    pub(crate) sections: Vec<Section>,
    pub(crate) locals: FxHashMap<SmolStr, Located<Attribute>>,
    pub(crate) problems: Vec<Diagnostic>,
    /// Some text is left out or misnamed, so what seems absent may be meant to be there.
    pub(crate) has_gaps: bool,
    pub(crate) is_encrypted: bool,
}

/// A block, with its parts located.
pub(crate) struct Section {
    pub(crate) block: Located<Block>,
    /// Its label, or empty.
    pub(crate) name: SmolStr,
    pub(crate) attributes: Vec<Located<Attribute>>,
    pub(crate) sections: Vec<Section>,
}

/// What may stand at the top of a file.
struct Grammar {
    attributes: &'static [&'static str],
    blocks: &'static [&'static str],
}

#[rustfmt::skip]
const UNIT: Grammar = Grammar {
    attributes: &[
        "download_dir", "generate", "iam_assume_role_duration", "iam_assume_role_session_name",
        "iam_role", "iam_web_identity_token", "inputs", "prevent_destroy", "remote_state",
        "retry_max_attempts", "retry_sleep_interval_sec", "retryable_errors", "skip",
        "terraform_binary", "terraform_version_constraint", "terragrunt_version_constraint",
    ],
    blocks: &[
        "catalog", "dependencies", "dependency", "engine", "errors", "exclude", "feature",
        "generate", "include", "locals", "remote_state", "terraform",
    ],
};

const STACK: Grammar = Grammar { attributes: &[], blocks: &["include", "locals", "stack", "unit"] };

impl ConfigFile {
    pub(crate) fn load(reader: &Reader, path: &Path, role: Role) -> io::Result<Arc<ConfigFile>> {
        let lower = |_| Some(Arc::new(ConfigFile::new(reader, reader.file(path, role).ok()?)));
        match reader.memoize((path.to_owned(), role), lower) {
            Some(file) => Ok(file),
            None => reader.file(path, role).map(|it| Arc::new(ConfigFile::new(reader, it))),
        }
    }

    fn new(reader: &Reader, source: Arc<SourceFile>) -> ConfigFile {
        if reader.is_encrypted(&source.path) {
            return ConfigFile::encrypted(source);
        }
        let problems = source.syntax_problems();
        let mut file = ConfigFile {
            attributes: source.attributes().collect(),
            sections: source.blocks().map(Section::new).collect(),
            locals: FxHashMap::default(),
            has_gaps: !problems.is_empty(),
            is_encrypted: false,
            problems,
            source,
        };
        for local in file.sections("locals").flat_map(|it| it.attributes.clone()).collect_vec() {
            file.locals.entry(local.name.text.clone()).or_insert(local);
        }
        // Next to a syntax error, what looks like another mistake is most likely a part of it.
        if !file.has_gaps && !file.is_values() {
            file.check_top_level();
            let mistakes = file.sections.iter().filter_map(|it| file.mistake_in(it)).collect_vec();
            file.problems.extend(mistakes);
        }
        file
    }

    fn encrypted(source: Arc<SourceFile>) -> ConfigFile {
        ConfigFile {
            source,
            attributes: Vec::new(),
            sections: Vec::new(),
            locals: FxHashMap::default(),
            problems: Vec::new(),
            has_gaps: true,
            is_encrypted: true,
        }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Located<Attribute>> {
        self.attributes.iter().find(|it| it.name.text == name)
    }

    pub(crate) fn sections(&self, kind: &str) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |it| it.kind() == kind)
    }

    pub(crate) fn section(&self, kind: &str, name: &str) -> Option<&Section> {
        self.sections(kind).find(|it| it.name == name)
    }

    /// Whether it only gives values to names.
    pub(crate) fn is_values(&self) -> bool {
        self.source.role == Role::Variables || file_name(&self.source.path) == VALUES_FILE
    }

    pub(crate) fn is_stack(&self) -> bool {
        file_name(&self.source.path) == STACK_FILE
    }

    fn check_top_level(&mut self) {
        let grammar = if self.is_stack() { STACK } else { UNIT };
        let attributes = self.attributes.iter().map(|it| (it.name_location(), &it.name.text));
        let blocks = self.sections.iter().map(|it| (it.kind_location(), &it.block.kind.text));
        let strays = attributes
            .filter(|(_, name)| !grammar.attributes.contains(&name.as_str()))
            .chain(blocks.filter(|(_, name)| !grammar.blocks.contains(&name.as_str())));
        let problems = strays.map(|(location, name)| grammar.refuse(location, name)).collect_vec();
        self.has_gaps = problems.iter().any(Diagnostic::is_fatal);
        self.problems.extend(problems);
    }

    fn mistake_in(&self, section: &Section) -> Option<Diagnostic> {
        let kind = section.kind();
        let refuse = |summary: String| {
            Diagnostic::new(Code::InvalidDeclaration, section.block.header_location(), summary)
        };
        let needs_name = matches!(kind, "dependency" | "feature" | "generate" | "stack" | "unit");
        if needs_name && section.block.labels.len() != 1 {
            let problem = refuse(format!("A {kind} block needs one name"));
            return Some(problem.with_detail(format!("Write {kind} \"NAME\" {{ ... }}.")));
        }
        let is_unique =
            matches!(kind, "generate" | "include" | "locals" | "stack" | "terraform" | "unit");
        if is_unique && !ptr::eq(self.section(kind, &section.name)?, section) {
            let header = section.block.header_location();
            let problem = refuse(format!("This file already has a block {}", header.text()));
            return Some(problem.with_detail("Terragrunt takes only one."));
        }
        if let Some(slip) = section.misspelt_argument() {
            return Some(slip);
        }
        let required: &[&str] = match kind {
            "generate" => &["path", "if_exists", "contents"],
            "include" => &["path"],
            "stack" | "unit" => &["source", "path"],
            _ => &[],
        };
        let missing = required.iter().find(|name| section.attribute(name).is_none())?;
        Some(refuse(format!("This {kind} block has no {missing}")))
    }
}

impl Grammar {
    fn refuse(&self, location: Location, name: &str) -> Diagnostic {
        let refuse = |summary| Diagnostic::new(Code::InvalidDeclaration, location, summary);
        if self.blocks.contains(&name) {
            return refuse(format!("{name} is a block")).with_detail("Write it without the =.");
        }
        if self.attributes.contains(&name) {
            let detail = format!("Write {name} = ... with an equals sign.");
            return refuse(format!("{name} is not a block")).with_detail(detail);
        }
        let problem = refuse(format!("Terragrunt has no block or attribute named {name}"));
        let known = || self.attributes.iter().chain(self.blocks).copied();
        match closest_name(name, known()) {
            Some(_) => problem.suggesting(name, known()),
            None => problem
                .with_detail("A value for a variable belongs in inputs.")
                .with_caveat(Caveat::InOtherToolsFile),
        }
    }
}

impl Section {
    fn new(block: Located<Block>) -> Section {
        Section {
            name: block.labels.first().map(|label| label.text.clone()).unwrap_or_default(),
            attributes: block.attributes().collect(),
            sections: block.blocks().map(Section::new).collect(),
            block,
        }
    }

    /// Only a near miss counts, since a newer Terragrunt may take more arguments.
    fn misspelt_argument(&self) -> Option<Diagnostic> {
        let known: &[&str] = match self.kind() {
            "include" => &["expose", "merge_strategy", "path"],
            "terraform" => &["source"],
            _ => return None,
        };
        let slip = self.attributes.iter().find(|it| {
            let name = it.name.text.as_str();
            !known.contains(&name) && closest_name(name, known.iter().copied()).is_some()
        })?;
        let summary = format!("Unsupported argument {:?}", slip.name.text);
        let problem = Diagnostic::new(Code::InvalidDeclaration, slip.name_location(), summary);
        Some(problem.suggesting(&slip.name.text, known.iter().copied()))
    }

    pub(crate) fn kind(&self) -> &str {
        &self.block.kind.text
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Located<Attribute>> {
        self.attributes.iter().find(|it| it.name.text == name)
    }

    fn kind_location(&self) -> Location {
        self.block.site.locate(self.block.kind.range)
    }
}
