//! What surrounds a module: its repository, and the nearest `tfcond.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::Deserialize;
use tfcond_eval::Dialect;
use tfcond_syntax::{TextRange, TextSize};
use toml::Spanned;

use crate::paths::join;
use crate::{Code, Location, Problem, Role, Severity, Snapshot, SourceFile};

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
    pub problems: Vec<Problem>,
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

impl Project {
    pub(crate) fn find(snapshot: &Snapshot, dir: &Path) -> Arc<Project> {
        let outer = match dir.parent() {
            _ if snapshot.system.canonicalize(&dir.join(".git")).is_ok() => {
                Arc::new(Project { repository: Some(dir.to_owned()), ..Project::default() })
            }
            Some(parent) => snapshot.project(parent),
            None => Arc::default(),
        };
        let Ok(file) = snapshot.file(&dir.join(SETTINGS_FILE), Role::Data) else { return outer };
        let mut project = Project {
            repository: outer.repository.clone(),
            dir: dir.to_owned(),
            ..Project::default()
        };
        if let Some(range) = file.replaced().next() {
            project.problems.push(file.misencoded(Code::InvalidSetting, range));
            return Arc::new(project);
        }
        match toml::from_str(&file.text) {
            Ok(settings) => project.apply(settings, &file, snapshot),
            Err(error) => {
                project.refuse(locate(&file, error.span().unwrap_or_default()), error.message())
            }
        }
        Arc::new(project)
    }

    /// Whether `tfcond.toml` excludes `path` or a folder around it.
    pub fn excludes(&self, path: &Path) -> bool {
        path.strip_prefix(&self.dir)
            .is_ok_and(|path| path.ancestors().any(|it| self.excludes.is_match(it)))
    }

    fn apply(&mut self, settings: Settings, file: &Arc<SourceFile>, snapshot: &Snapshot) {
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
            if let Err((span, detail)) = self.add_scenario(scenario, snapshot) {
                self.refuse(locate(file, span), &detail);
            }
        }
    }

    fn add_scenario(
        &mut self,
        settings: ScenarioSettings,
        snapshot: &Snapshot,
    ) -> Result<(), (Range<usize>, String)> {
        let root =
            settings.root.unwrap_or_else(|| Spanned::new(settings.name.span(), ".".to_owned()));
        let (dir, name) = (join(&self.dir, root.get_ref()), settings.name.get_ref());
        if !snapshot.is_module(&dir) {
            return Err((
                root.span(),
                format!("The scenario's root, {:?}, holds no Terraform files.", root.get_ref()),
            ));
        }
        if self.scenarios.iter().any(|other| other.name == *name && other.root == dir) {
            return Err((
                settings.name.span(),
                format!("This root already has a scenario named {name:?}."),
            ));
        }
        let var_files = settings.var_files.iter().map(|written| {
            let path = join(&self.dir, written.get_ref());
            let refusal = |error| {
                (written.span(), format!("{:?} cannot be read: {error}.", written.get_ref()))
            };
            snapshot.file(&path, Role::Variables).map(|_| path).map_err(refusal)
        });
        let var_files = var_files.collect::<Result<_, _>>()?;
        let workspace = settings.workspace;
        self.scenarios.push(ConfiguredScenario {
            name: name.clone(),
            root: dir,
            var_files,
            workspace,
        });
        Ok(())
    }

    fn refuse(&mut self, location: Location, detail: &str) {
        self.problems.push(
            Problem::new(Code::InvalidSetting, location, "Invalid setting")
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
