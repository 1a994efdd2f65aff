//! What makes a diagnostic the same one tomorrow, and on another machine.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};
use tfcond_analysis::{
    CommandInput, Judgement, Landmarks, Scenario, ScenarioKind, Sighting, Within, paths,
};

use crate::real_paths::RealPaths;
use crate::selection::Selection;

/// docs/baseline.md describes each field.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Identity {
    pub(super) file: String,
    pub(super) place: String,
    pub(super) code: String,
    pub(super) rule: Option<String>,
    pub(super) root: Option<String>,
    pub(super) scenario: Option<String>,
    pub(super) instance: Option<String>,
}

impl Identity {
    /// Without the positions in lists, which change when an element is added or moved.
    pub(super) fn in_any_order(&self) -> Identity {
        let parts = self.place.split('[').map(|part| match part.split_once(']') {
            Some((index, rest)) if index.parse::<usize>().is_ok() => format!("*]{rest}"),
            _ => part.to_owned(),
        });
        Identity { place: parts.format("[").to_string(), ..self.clone() }
    }

    pub(super) fn fingerprint(&self) -> String {
        let Identity { file, place, code, rule, .. } = self.in_any_order();
        digest(&[file, place, code, rule.unwrap_or_default()].join("\0"), 16)
    }
}

pub(super) struct Identifier<'a> {
    selection: &'a Selection,
    base: PathBuf,
    real_paths: RealPaths<'a>,
    landmarks: Landmarks,
    /// The scenarios whose names are the user's choice, and so are no paths.
    configured: FxHashSet<(&'a Path, String)>,
}

impl<'a> Identifier<'a> {
    /// Paths start from `base`.
    pub(super) fn new(
        selection: &'a Selection,
        judgements: &'a [Arc<Judgement>],
        base: &Path,
    ) -> Identifier<'a> {
        let configured = judgements.iter().flat_map(|judgement| {
            let scenarios = judgement.scenarios().filter(|it| it.kind == ScenarioKind::Configured);
            scenarios.map(|it| (judgement.root.as_path(), it.name.to_string()))
        });
        Identifier {
            selection,
            base: base.to_owned(),
            real_paths: RealPaths::new(selection),
            landmarks: Landmarks::default(),
            configured: configured.collect(),
        }
    }

    pub(super) fn identify(&mut self, sighting: Sighting) -> Identity {
        let (code, location) = sighting.diagnostic.as_first_released();
        let file = self.real_paths.of(&location.file.path);
        let rule = self.landmarks.rule(sighting);
        let mut identity = Identity {
            file: paths::relative(&file, &self.base),
            place: self.landmarks.place(sighting),
            code: code.name().to_owned(),
            rule: rule.map(|rule| format!("{} {}", rule.block, digest(&rule.outline, 4))),
            root: None,
            scenario: None,
            instance: None,
        };
        if let Some(occurrence) = sighting.occurrence() {
            identity.root = Some(paths::relative(sighting.root_dir(), &self.base));
            identity.scenario = Some(self.scenario(sighting.root_dir(), &occurrence.within));
            if !occurrence.instance.is_empty() {
                identity.instance = Some(without_keys(&occurrence.instance));
            }
        }
        identity
    }

    /// Its name, but with paths that do not depend on the working directory.
    fn scenario(&self, root: &Path, within: &Within) -> String {
        let name = within.scenario();
        if name == Scenario::DEFAULT {
            return self.default_scenario();
        }
        if self.configured.contains(&(root, name.to_owned())) {
            return name.to_owned();
        }
        let (path, run) = name.split_at(name.find("::").unwrap_or(name.len()));
        paths::relative(&paths::join(&self.selection.settings.working_dir, path), &self.base) + run
    }

    /// With `--var-file` it is another scenario for each file. A file from outside the project may
    /// have a new name each time, so it does not count.
    fn default_scenario(&self) -> String {
        let Selection { settings, bounds, disk, .. } = self.selection;
        let mut names = Vec::new();
        for input in &settings.inputs {
            if let CommandInput::File(path) = input
                && (path.starts_with(&self.base) || bounds.allow(&**disk, path))
            {
                names.push(paths::relative(path, &self.base));
            }
        }
        if names.is_empty() { Scenario::DEFAULT.to_owned() } else { names.join(" + ") }
    }
}

/// The keys of `module.user["ann"]` and its like are values.
fn without_keys(address: &str) -> String {
    let mut kept = String::new();
    let (mut is_in_key, mut is_in_string) = (false, false);
    let mut characters = address.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '"' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            '[' => is_in_key = true,
            ']' => is_in_key = false,
            _ if is_in_key => {}
            _ => kept.push(character),
        }
    }
    kept
}

/// The first `bytes` of the SHA-256 of `text`, in hexadecimal.
fn digest(text: &str, bytes: usize) -> String {
    Sha256::digest(text).iter().take(bytes).map(|byte| format!("{byte:02x}")).join("")
}
