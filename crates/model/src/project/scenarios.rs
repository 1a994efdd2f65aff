//! The scenarios that one `[[scenario]]` of `tfcond.toml` stands for.

use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_syntax::{Attribute, Expr, ExprKind, Name, TextSize};
use toml::Spanned;

use super::pattern::{Bindings, Pattern, matching_paths};
use super::settings::{ScenarioSettings, Values};
use super::{Project, invalid, locate};
use crate::paths::{join, relative};
use crate::{Diagnostic, Located, Location, Reader, Site, SourceFile, System};

const PATH_START: &str = "The path starts from the folder of tfcond.toml.";

#[derive(Debug, Clone)]
pub struct ConfiguredScenario {
    pub name: String,
    pub root: PathBuf,
    /// All the roots that its `[[scenario]]` stands for.
    pub roots_of_entry: Arc<[PathBuf]>,
    /// Each with the place that names it.
    pub var_files: Vec<(PathBuf, Location)>,
    pub workspace: Option<String>,
    /// With the place that names it.
    pub state: Option<(PathBuf, Location)>,
    pub vars: Vec<Assignment>,
    pub env: Vec<Assignment>,
    /// The variables that the pipeline sets, each with the place that names it.
    pub unknown: Vec<(String, Location)>,
}

/// One entry of `vars` or `env`.
#[derive(Debug, Clone)]
pub struct Assignment {
    /// As it would be written in a shell.
    pub text: String,
    /// The entry in the shape of a var file's, so that it is marked as those are.
    pub attribute: Located<Attribute>,
}

pub(super) struct Expansion<'a> {
    pub(super) reader: &'a Reader<'a>,
    pub(super) project: &'a Project,
    pub(super) file: &'a Arc<SourceFile>,
    pub(super) settings: &'a ScenarioSettings,
}

/// One way to match the paths of an entry.
#[derive(Clone, Default)]
struct Combination {
    /// The root, and then the var files.
    paths: Vec<PathBuf>,
    bindings: Bindings,
}

impl Expansion<'_> {
    pub(super) fn scenarios(&self) -> Result<Vec<ConfiguredScenario>, Box<Diagnostic>> {
        let mut combinations = vec![Combination::default()];
        let root = self.root();
        for written in iter::once(&root).chain(&self.settings.var_files) {
            combinations = self.extend(combinations, written)?;
        }
        let roots: Arc<[_]> =
            combinations.iter().map(|it| &it.paths[0]).unique().cloned().collect();
        // Where a name can be split in several ways, the first counts.
        let combinations = combinations.iter().unique_by(|it| &it.paths);

        let (mut scenarios, mut by_name) = (Vec::new(), FxHashMap::default());
        for combination in combinations {
            let scenario = self.scenario(combination, &roots)?;
            let (root, name) = (&scenario.root, &scenario.name);
            if self.project.has_scenario(root, name) {
                let summary = format!("{} already has a scenario named {name:?}", self.call(root));
                return Err(self.refuse(&self.settings.name, &summary, "Rename one of them."));
            }
            if let Some(first) = by_name.insert((root.clone(), name.clone()), combination) {
                return Err(self.refuse_namesakes(name, first, combination));
            }
            scenarios.push(scenario);
        }
        Ok(scenarios)
    }

    fn root(&self) -> Spanned<String> {
        let here = || Spanned::new(self.settings.name.span(), ".".to_owned());
        self.settings.root.clone().unwrap_or_else(here)
    }

    /// Adds each path that `written` stands for to each of `combinations`.
    fn extend(
        &self,
        combinations: Vec<Combination>,
        written: &Spanned<String>,
    ) -> Result<Vec<Combination>, Box<Diagnostic>> {
        let (text, dir) = (written.get_ref(), &self.project.dir);
        let (pattern, literal) = (Pattern::parse(text), join(dir, text));
        let is_root = combinations[0].paths.is_empty();
        // A file or folder may have braces in its name.
        if pattern.names().next().is_none() || self.reader.canonicalize(&literal).is_ok() {
            if is_root && !self.reader.may_be_root(&literal) {
                let summary = format!("The scenario's root, {text:?}, holds no Terraform files");
                let advice = "Set root to the folder that Terraform runs in.";
                return Err(self.refuse(written, &summary, &format!("{advice} {PATH_START}")));
            }
            let extend = |it: &Combination| it.with(literal.clone(), it.bindings.clone());
            return Ok(combinations.iter().map(extend).collect());
        }
        if pattern.has_adjacent_names() {
            let advice = "Put some text between them, to show where the first ends.";
            return Err(self.refuse(written, "Two names stand side by side", advice));
        }

        let mut extended = Vec::new();
        for combination in &combinations {
            for (path, bindings) in matching_paths(self.reader, dir, text, &combination.bindings) {
                let is_left_out = self.project.excludes(&path) || self.repeats(combination, &path);
                if !is_left_out && (!is_root || self.reader.may_be_root(&path)) {
                    extended.push(combination.with(path, bindings));
                }
            }
        }
        if extended.is_empty() {
            return Err(self.refuse_unmatched(written, &combinations[0]));
        }
        Ok(extended)
    }

    /// `{env}.tfvars` does not stand for the `common.tfvars` that is listed with it.
    fn repeats(&self, combination: &Combination, path: &Path) -> bool {
        let mut listed = self.settings.var_files.iter();
        combination.paths.iter().any(|it| it == path)
            || listed.any(|it| join(&self.project.dir, it.get_ref()) == path)
    }

    fn scenario(
        &self,
        combination: &Combination,
        roots: &Arc<[PathBuf]>,
    ) -> Result<ConfiguredScenario, Box<Diagnostic>> {
        let ScenarioSettings { name, var_files, workspace, state, vars, env, unknown, .. } =
            self.settings;
        let Combination { paths, bindings } = combination;
        if !paths[0].starts_with(&self.project.dir) {
            let summary = "The scenario's root is outside this folder";
            let advice = "Move the scenario to a tfcond.toml at or above its root.";
            return Err(self.refuse(&self.root(), summary, advice));
        }
        // In an entry with nothing but plain paths, a brace in a name is just a brace.
        let is_plain = bindings.is_empty() && vars.is_empty() && env.is_empty();
        let fill = |written: &Spanned<String>| {
            if is_plain { Ok(written.get_ref().clone()) } else { self.fill(written, bindings) }
        };
        let assignments = |values: &Values| -> Result<Vec<_>, _> {
            values.iter().map(|(name, value)| self.assignment(name, value, bindings)).collect()
        };
        let place = |written: &Spanned<String>| locate(self.file, written.span());
        let state_path =
            state.as_ref().map(fill).transpose()?.map(|it| join(&self.project.dir, it));
        Ok(ConfiguredScenario {
            name: fill(name)?,
            root: paths[0].clone(),
            roots_of_entry: roots.clone(),
            var_files: paths[1..].iter().cloned().zip(var_files.iter().map(place)).collect(),
            workspace: workspace.as_ref().map(fill).transpose()?,
            state: state_path.zip(state.as_ref().map(place)),
            vars: assignments(vars)?,
            env: assignments(env)?,
            unknown: unknown.iter().map(|it| (it.get_ref().clone(), place(it))).collect(),
        })
    }

    fn assignment(
        &self,
        name: &Spanned<String>,
        value: &Spanned<serde_json::Value>,
        bindings: &Bindings,
    ) -> Result<Assignment, Box<Diagnostic>> {
        let written = match value.get_ref() {
            serde_json::Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let text = self.fill(&Spanned::new(value.span(), written), bindings)?;
        let attribute = Attribute {
            name: Name { text: name.get_ref().into(), range: locate(self.file, name.span()).range },
            value: Expr {
                kind: ExprKind::String(text.as_str().into()),
                range: locate(self.file, value.span()).range,
            },
        };
        let site = Site { file: self.file.clone(), start: TextSize::default() };
        Ok(Assignment { text, attribute: site.holding(&Arc::new(attribute)) })
    }

    fn fill(
        &self,
        written: &Spanned<String>,
        bindings: &Bindings,
    ) -> Result<String, Box<Diagnostic>> {
        let pattern = Pattern::parse(written.get_ref());
        pattern.fill(bindings).ok_or_else(|| {
            let name = pattern.names().find(|it| !bindings.contains_key(*it)).unwrap_or_default();
            let advice = format!(
                "Use it in root or var_files too, or write {{{{{name}}}}} for the text itself."
            );
            self.refuse(written, &format!("Nothing gives {{{name}}} a value"), &advice)
        })
    }

    fn refuse_unmatched(&self, written: &Spanned<String>, tried: &Combination) -> Box<Diagnostic> {
        let text = written.get_ref();
        let kind = if tried.paths.is_empty() { "folder with Terraform files" } else { "file" };
        let mut summary = format!("{text:?} matches no {kind}");
        if Pattern::parse(text).names().any(|name| tried.bindings.contains_key(name)) {
            summary += &format!(" that goes with the paths before it, as for {}", tried.describe());
        }
        self.refuse(written, &summary, PATH_START)
    }

    fn refuse_namesakes(
        &self,
        name: &str,
        first: &Combination,
        second: &Combination,
    ) -> Box<Diagnostic> {
        let differing = first.bindings.iter().filter(|(name, it)| second.bindings[*name] != **it);
        let summary = format!("{} gets two scenarios named {name:?}", self.call(&first.paths[0]));
        let detail = format!(
            "One is for {}, and one for {}. Put {} in the name.",
            first.describe(),
            second.describe(),
            differing.map(|(name, _)| format!("{{{name}}}")).join(" and "),
        );
        self.refuse(&self.settings.name, &summary, &detail)
    }

    /// What a message that starts with `root` calls it.
    fn call(&self, root: &Path) -> String {
        if root == join(&self.project.dir, self.root().get_ref()) {
            return "This root".to_owned();
        }
        format!("The root {}", relative(root, &self.project.dir))
    }

    fn refuse(&self, written: &Spanned<String>, summary: &str, detail: &str) -> Box<Diagnostic> {
        Box::new(invalid(locate(self.file, written.span()), summary).with_detail(detail))
    }
}

impl Combination {
    fn with(&self, path: PathBuf, bindings: Bindings) -> Combination {
        Combination { paths: self.paths.iter().cloned().chain([path]).collect(), bindings }
    }

    fn describe(&self) -> String {
        self.bindings.iter().map(|(name, value)| format!("{name} = {value:?}")).join(" and ")
    }
}
