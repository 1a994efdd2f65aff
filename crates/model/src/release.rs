//! Which program, and which release of it, a root module is judged for.

mod constraints;
mod dialect;
mod folders;
mod managers;
mod needs;
mod pin;
mod pipelines;

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use tfcond_eval::{Dialect, Feature, Release};

use self::dialect::Evidence;
use crate::callers::callers_of;
use crate::resolver::{CallTree, Follow, SourceResolver};
use crate::{Code, Diagnostic, InitState, Location, Module, Project, Reader};

/// With the modules that it loads. Also reports the settings that name no release.
pub(crate) fn detect(
    reader: &Reader,
    dir: &Path,
    module_dir: &Path,
    project: &Project,
    init: &InitState,
    problems: &mut Vec<Diagnostic>,
) -> (Release, Arc<CallTree>) {
    let detector = Detector::new(reader, dir, module_dir, project, init);
    let mut choice = detector.choose();
    if let Some(release) = detector.release_of_a_caller(&choice) {
        return (release, detector.call_tree(release.dialect));
    }
    problems.append(&mut choice.problems);
    (choice.release, choice.tree)
}

/// Looks for the release of the root in `dir`.
struct Detector<'a> {
    reader: &'a Reader<'a>,
    dir: &'a Path,
    /// Differs from `dir` where a wrapper takes the module from elsewhere.
    module_dir: &'a Path,
    project: &'a Project,
    init: &'a InitState,
    terraform_tree: OnceCell<Arc<CallTree>>,
}

/// A release that a root may be judged for, with the modules that it would load.
struct Candidate {
    release: Release,
    tree: Arc<CallTree>,
    problems: Vec<Diagnostic>,
}

impl<'a> Detector<'a> {
    fn new(
        reader: &'a Reader,
        dir: &'a Path,
        module_dir: &'a Path,
        project: &'a Project,
        init: &'a InitState,
    ) -> Detector<'a> {
        Detector { reader, dir, module_dir, project, init, terraform_tree: OnceCell::new() }
    }

    fn choose(&self) -> Candidate {
        let dialect = match self.evidence() {
            Evidence::Firm(dialect) => return self.choose_for(dialect),
            Evidence::Leaning(dialect) => dialect,
        };
        let first = self.choose_for(dialect);
        let lacking = first.tree.needs_beyond(first.release);
        if lacking.is_empty() {
            return first;
        }
        // A need that only one program's files have is a mistake in those, and tells nothing.
        let second = self.choose_for(dialect.other());
        let is_shared = lacking.iter().all(|it| second.tree.needs().any(|need| need == *it));
        if is_shared && second.tree.suits(second.release) { second } else { first }
    }

    fn choose_for(&self, dialect: Dialect) -> Candidate {
        let (tree, mut problems) = (self.call_tree(dialect), Vec::new());
        let pinned = self.pinned(dialect, tree.root(), &mut problems);
        let release = pinned.unwrap_or_else(|| tree.newest_allowed(dialect, &mut problems));
        let in_child = Feature::ImportInChildModule;
        if release.has(Feature::Import) && !release.has(in_child) {
            let imports = tree.modules[1..].iter().flat_map(|child| &child.imports);
            problems.extend(imports.map(|it| refusal(in_child, it.header_location(), release)));
        }
        Candidate { release, tree, problems }
    }

    fn call_tree(&self, dialect: Dialect) -> Arc<CallTree> {
        let walk = || {
            let resolver = SourceResolver { reader: self.reader, dialect, init: Some(self.init) };
            let root = self.reader.module(self.module_dir, dialect);
            Arc::new(CallTree::walk(resolver, [root], Follow::Certain))
        };
        match dialect {
            // It is evidence of the dialect as well.
            Dialect::Terraform => self.terraform_tree.get_or_init(walk).clone(),
            Dialect::OpenTofu => walk(),
        }
    }

    /// Every module is judged as a root too, but a child need only suit the roots that call it.
    /// Finding those is costly, so it is left until the child would be refused.
    fn release_of_a_caller(&self, own: &Candidate) -> Option<Release> {
        let is_evident_root =
            own.tree.root().is_deployable || !managers::pins_in(self.reader, self.dir).is_empty();
        if is_evident_root || own.tree.suits(own.release) {
            return None;
        }
        let reader = self.reader;
        let release_of = |dir: &Path| {
            let (project, init) = (&reader.project(dir), &InitState::load(reader, dir));
            Detector::new(reader, dir, dir, project, init).choose().release
        };
        callers_of(reader, self.dir).iter().map(|dir| release_of(dir)).find(|it| {
            self.project.dialect.is_none_or(|dialect| dialect == it.dialect)
                && self.call_tree(it.dialect).suits(*it)
        })
    }
}

impl Module {
    /// What is wrong whatever the inputs are, if `release` loads the module.
    pub fn problems_in(&self, release: Release) -> Vec<Diagnostic> {
        let lacking = self.all_features().filter(|(feature, _)| !release.has(*feature));
        let refusals = lacking.map(|(feature, location)| refusal(feature, location, release));
        let constraints = constraints::broken_by_pin(self, release);
        self.problems.iter().cloned().chain(refusals).chain(constraints).collect()
    }
}

/// The problem with using `feature`, which `release` lacks.
pub(crate) fn refusal(feature: Feature, location: Location, release: Release) -> Diagnostic {
    let summary = format!("{} {}", feature.name(), release.lack_of(feature));
    Diagnostic::new(Code::InvalidDeclaration, location, summary)
        .with_detail(release.advice_on(feature))
}
