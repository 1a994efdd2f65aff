//! What surrounds a module: its repository, and the nearest `tfcond.toml`.

mod pattern;
mod recovery;
mod scenarios;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use itertools::Itertools;
use tfcond_eval::Dialect;
use tfcond_syntax::{TextRange, TextSize};

pub(crate) use self::scenarios::Assignment;
pub use self::scenarios::ConfiguredScenario;
use self::scenarios::Expansion;
use self::settings::Settings;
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
    /// By root.
    scenarios: BTreeMap<PathBuf, Vec<ConfiguredScenario>>,
    pub problems: Vec<Diagnostic>,
    /// The folder of `tfcond.toml`, which its paths start from.
    dir: PathBuf,
    excludes: GlobSet,
    /// Each pattern of `excludes`, and where it is written.
    exclude_patterns: Vec<(String, Location)>,
}

impl Reader<'_> {
    pub fn project(&self, dir: &Path) -> Arc<Project> {
        self.memoize(dir.to_owned(), |_| Project::find(self, dir))
    }

    /// The top of the repository around `dir`, or else the outermost folder that the user opened.
    pub fn boundary(&self, dir: &Path) -> PathBuf {
        let opened = self.folders().iter().filter(|folder| dir.starts_with(folder)).min();
        self.project(dir).repository.as_ref().or(opened).map_or(dir, PathBuf::as_path).to_owned()
    }

    /// `dir`, and then the folders around it up to the boundary.
    pub(crate) fn enclosing<'d>(&self, dir: &'d Path) -> impl Iterator<Item = &'d Path> {
        let top = self.boundary(dir);
        dir.ancestors().take_while(move |it| it.starts_with(&top))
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
        let (settings, problems) = settings::read(file);
        self.problems.extend(problems);
        self.apply(settings, file, reader);
    }

    /// A scenario holds for its root from any `tfcond.toml` above that, and so does a mistake
    /// which may have cost one.
    fn inherit(&mut self, outer: &Project) {
        let inside = outer.scenarios.range(self.dir.clone()..);
        let dir = self.dir.clone();
        for scenario in inside.take_while(|(root, _)| root.starts_with(&dir)).flat_map(|it| it.1) {
            if !self.has_scenario(&scenario.root, &scenario.name) {
                self.add_scenario(scenario.clone());
            }
        }
        self.problems.extend(outer.problems.iter().cloned());
    }

    pub fn scenarios_of(&self, root: &Path) -> &[ConfiguredScenario] {
        self.scenarios.get(root).map_or(&[], Vec::as_slice)
    }

    fn has_scenario(&self, root: &Path, name: &str) -> bool {
        self.scenarios_of(root).iter().any(|it| it.name == name)
    }

    fn add_scenario(&mut self, scenario: ConfiguredScenario) {
        self.scenarios.entry(scenario.root.clone()).or_default().push(scenario);
    }

    /// Whether `tfcond.toml` excludes `path` or a folder around it.
    pub fn excludes(&self, path: &Path) -> bool {
        path.strip_prefix(&self.dir)
            .is_ok_and(|path| path.ancestors().any(|it| self.excludes.is_match(it)))
    }

    /// The pattern that excludes `path`.
    pub fn exclusion(&self, path: &Path) -> Option<&Location> {
        let paths = path.strip_prefix(&self.dir).ok()?.ancestors();
        let index = paths.flat_map(|it| self.excludes.matches(it)).min()?;
        Some(&self.exclude_patterns[index].1)
    }

    fn apply(&mut self, settings: Settings, file: &Arc<SourceFile>, reader: &Reader) {
        self.workspace = settings.workspace;
        self.version = settings.version.map(|it| (it.get_ref().clone(), locate(file, it.span())));
        self.dialect = settings.dialect;
        self.severities = settings.severities;

        let mut excludes = GlobSetBuilder::new();
        for pattern in settings.exclude {
            let text = pattern.get_ref().trim_start_matches("./").trim_end_matches('/');
            match GlobBuilder::new(text).literal_separator(true).build() {
                Ok(glob) => {
                    excludes.add(glob);
                    self.exclude_patterns.push((text.to_owned(), locate(file, pattern.span())));
                }
                Err(error) => {
                    let summary = format!("This pattern is not valid: {}", error.kind());
                    self.problems.push(invalid(locate(file, pattern.span()), summary));
                }
            }
        }
        self.excludes = excludes.build().unwrap_or_default();

        for settings in &settings.scenarios {
            match (Expansion { reader, project: self, file, settings }).scenarios() {
                Ok(scenarios) => scenarios.into_iter().for_each(|it| self.add_scenario(it)),
                Err(problem) => self.problems.push(*problem),
            }
        }
    }

    /// A problem for each pattern under `exclude` that matches nothing.
    pub(crate) fn unused_excludes(&self, reader: &Reader) -> Vec<Diagnostic> {
        if self.exclude_patterns.is_empty() {
            return Vec::new();
        }
        let dir = self.dir.clone();
        let used = reader.distill(move |reader| reader.project(&dir).used_excludes(reader));
        let mut problems = Vec::new();
        for (index, (pattern, place)) in self.exclude_patterns.iter().enumerate() {
            // The walk leaves out what is hidden or ignored.
            if !used.contains(&index) && reader.canonicalize(&join(&self.dir, pattern)).is_err() {
                let summary = format!("{pattern:?} excludes nothing");
                let detail = "No file or folder that would be checked matches it. A pattern starts \
                    from the folder of this file; begin it with **/ to match at any depth.";
                let problem = Diagnostic::new(Code::UnusedSetting, place.clone(), summary);
                problems.push(problem.with_detail(detail));
            }
        }
        problems
    }

    /// The indexes of the patterns that match something.
    fn used_excludes(&self, reader: &Reader) -> Arc<BTreeSet<usize>> {
        let patterns = self.exclude_patterns.iter().map(|(pattern, _)| pattern.clone());
        reader.memoize((self.dir.clone(), patterns.collect_vec()), |_| {
            let walk = reader.walk(&self.dir);
            let found = walk.files.iter().chain(&walk.unreadable);
            let found = found.filter_map(|path| path.strip_prefix(&self.dir).ok());
            let paths = found.flat_map(Path::ancestors).unique();
            Arc::new(paths.flat_map(|path| self.excludes.matches(path)).collect())
        })
    }
}

pub(crate) fn invalid(location: Location, summary: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::InvalidSetting, location, summary)
}

fn locate(file: &Arc<SourceFile>, span: Range<usize>) -> Location {
    file.locate(TextRange::new(TextSize::new(span.start as u32), TextSize::new(span.end as u32)))
}
