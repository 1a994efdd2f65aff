//! What surrounds a module: its repository, and the nearest `tfcond.toml`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use tfcond_eval::Dialect;
use tfcond_syntax::{TextRange, TextSize};
use toml::Spanned;

use crate::paths::join;
use crate::{Code, Diagnostic, Location, Reader, Role, Severity, SourceFile, System};

pub const SETTINGS_FILE: &str = "tfcond.toml";

#[derive(Debug, Clone, Default)]
pub struct Project {
    /// The enclosing Git repository.
    pub repository: Option<PathBuf>,
    pub dialect: Option<Dialect>,
    /// The `version` setting as written, and where.
    pub version: Option<(String, Location)>,
    pub workspace: Option<String>,
    /// `None` turns a code off.
    pub severities: BTreeMap<Code, Option<Severity>>,
    pub scenarios: Vec<ConfiguredScenario>,
    pub problems: Vec<Diagnostic>,
    /// The folder of `tfcond.toml`, which its paths start from.
    dir: PathBuf,
    excludes: GlobSet,
}

#[derive(Debug, Clone)]
pub struct ConfiguredScenario {
    pub name: String,
    pub root: PathBuf,
    pub var_files: Vec<PathBuf>,
    pub workspace: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    dialect: Option<DialectName>,
    version: Option<Spanned<String>>,
    workspace: Option<String>,
    #[serde(default)]
    exclude: Vec<Spanned<String>>,
    #[serde(default)]
    severity: BTreeMap<Code, Level>,
    #[serde(default)]
    scenario: Vec<ScenarioSettings>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum DialectName {
    Terraform,
    OpenTofu,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Error,
    Warning,
    Info,
    Hint,
    Off,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScenarioSettings {
    name: Spanned<String>,
    root: Option<Spanned<String>>,
    #[serde(default)]
    var_files: Vec<Spanned<String>>,
    workspace: Option<String>,
}

impl Reader<'_> {
    pub(crate) fn project(&self, dir: &Path) -> Arc<Project> {
        self.memoize(dir.to_owned(), |_| Project::find(self, dir))
    }

    /// The top of the repository around `dir`, or else the outermost folder that the user opened.
    pub(crate) fn boundary(&self, dir: &Path) -> PathBuf {
        let opened = self.folders().iter().filter(|folder| dir.starts_with(folder)).min();
        self.project(dir).repository.as_ref().or(opened).map_or(dir, PathBuf::as_path).to_owned()
    }
}

impl Project {
    fn find(reader: &Reader, dir: &Path) -> Arc<Project> {
        let outer = match dir.parent() {
            _ if reader.canonicalize(&dir.join(".git")).is_ok() => {
                Arc::new(Project { repository: Some(dir.to_owned()), ..Project::default() })
            }
            Some(parent) => reader.project(parent),
            None => Arc::default(),
        };
        let path = dir.join(SETTINGS_FILE);
        let file = match reader.file(&path, Role::Data) {
            Err(error) if error.kind() == ErrorKind::NotFound || reader.list(dir).is_err() => {
                return outer;
            }
            file => file,
        };
        let mut project = Project {
            repository: outer.repository.clone(),
            dir: dir.to_owned(),
            ..Project::default()
        };
        match file {
            Ok(file) => project.read(&file, reader),
            Err(error) => project.problems.push(Diagnostic::unreadable(&path, &error)),
        }
        project.inherit(&outer);
        Arc::new(project)
    }

    fn read(&mut self, file: &Arc<SourceFile>, reader: &Reader) {
        if let Some(range) = file.replaced().next() {
            return self.problems.push(file.misencoded(Code::InvalidSetting, range));
        }
        match toml::from_str(&file.text) {
            Ok(settings) => self.apply(settings, file, reader),
            Err(error) => {
                self.refuse(locate(file, error.span().unwrap_or_default()), error.message())
            }
        }
    }

    /// A scenario holds for its root from any `tfcond.toml` above that, and so does a mistake
    /// which may have cost one.
    fn inherit(&mut self, outer: &Project) {
        for scenario in &outer.scenarios {
            if !self.has_scenario(&scenario.root, &scenario.name) {
                self.scenarios.push(scenario.clone());
            }
        }
        self.problems.extend(outer.problems.iter().cloned());
    }

    fn has_scenario(&self, root: &Path, name: &str) -> bool {
        self.scenarios.iter().any(|it| it.name == name && it.root == root)
    }

    /// Whether `tfcond.toml` excludes `path` or a folder around it.
    pub fn excludes(&self, path: &Path) -> bool {
        path.strip_prefix(&self.dir)
            .is_ok_and(|path| path.ancestors().any(|it| self.excludes.is_match(it)))
    }

    fn apply(&mut self, settings: Settings, file: &Arc<SourceFile>, reader: &Reader) {
        self.workspace = settings.workspace;
        self.version = settings.version.map(|it| (it.get_ref().clone(), locate(file, it.span())));
        self.dialect = settings.dialect.map(|name| match name {
            DialectName::Terraform => Dialect::Terraform,
            DialectName::OpenTofu => Dialect::OpenTofu,
        });
        self.severities =
            settings.severity.into_iter().map(|(code, level)| (code, level.severity())).collect();

        let mut excludes = GlobSetBuilder::new();
        for pattern in settings.exclude {
            let text = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
            match GlobBuilder::new(text).literal_separator(true).build() {
                Ok(glob) => _ = excludes.add(glob),
                Err(error) => self.refuse(locate(file, pattern.span()), &error.to_string()),
            }
        }
        self.excludes = excludes.build().unwrap_or_default();

        for scenario in settings.scenario {
            self.add_scenario(scenario, file, reader);
        }
    }

    fn add_scenario(
        &mut self,
        settings: ScenarioSettings,
        file: &Arc<SourceFile>,
        reader: &Reader,
    ) {
        let ScenarioSettings { name, root, var_files: written_files, workspace } = settings;
        let written = root.unwrap_or_else(|| Spanned::new(name.span(), ".".to_owned()));
        let root = join(&self.dir, written.get_ref());
        if !reader.is_module(&root) {
            let detail =
                format!("The scenario's root, {:?}, holds no Terraform files.", written.get_ref());
            return self.refuse(locate(file, written.span()), &detail);
        }
        if !root.starts_with(&self.dir) {
            let detail = "The scenario's root is outside this folder. Move the scenario to a \
                tfcond.toml at or above its root.";
            return self.refuse(locate(file, written.span()), detail);
        }
        if self.has_scenario(&root, name.get_ref()) {
            let detail = format!("This root already has a scenario named {:?}.", name.get_ref());
            return self.refuse(locate(file, name.span()), &detail);
        }
        let mut var_files = Vec::new();
        for written in written_files {
            let path = join(&self.dir, written.get_ref());
            if let Err(error) = reader.file(&path, Role::Variables) {
                let detail = format!(
                    "{:?} cannot be read: {error}. The path starts from the folder of this file.",
                    written.get_ref()
                );
                self.refuse(locate(file, written.span()), &detail);
            }
            var_files.push(path);
        }
        self.scenarios.push(ConfiguredScenario {
            name: name.into_inner(),
            root,
            var_files,
            workspace,
        });
    }

    fn refuse(&mut self, location: Location, detail: &str) {
        self.problems.push(
            Diagnostic::new(Code::InvalidSetting, location, "Invalid setting")
                .with_detail(detail.trim()),
        );
    }
}

impl Level {
    fn severity(self) -> Option<Severity> {
        match self {
            Level::Error => Some(Severity::Error),
            Level::Warning => Some(Severity::Warning),
            Level::Info => Some(Severity::Info),
            Level::Hint => Some(Severity::Hint),
            Level::Off => None,
        }
    }
}

fn locate(file: &Arc<SourceFile>, span: Range<usize>) -> Location {
    file.locate(TextRange::new(TextSize::new(span.start as u32), TextSize::new(span.end as u32)))
}
