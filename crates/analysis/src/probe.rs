//! Finds the faults in the rules themselves, with no inputs given.
//!
//! For each rule, [`infer`] proves what the declared types allow it to, and [`search`] then tries
//! inputs on what is left. Both count steps, so every machine finds the same.

mod examples;
mod fact;
mod fault;
mod generate;
mod infer;
mod matching;
mod mends;
mod places;
mod report;
mod sandbox;
mod search;
mod subject;
mod survey;
mod test_file;
#[cfg(test)]
mod tests;
mod versions;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{Root, Rule};

pub(crate) use self::examples::Examples;
use self::fault::Fault;
use self::subject::Subject;
use self::survey::Survey;
pub use self::test_file::{Gap, TestFile};
use crate::{Analysis, Diagnostic, Judgement, Settings};

/// The probe's part of a judgement.
#[derive(Default)]
pub(crate) struct Probe {
    /// What the last probe of the root found, so that no warning flickers until this one is done.
    provisional: Vec<Diagnostic>,
    settled: OnceLock<Vec<Diagnostic>>,
    /// Handed on from one judgement of the root to the next.
    memory: Arc<Mutex<Memory>>,
}

#[derive(Default)]
struct Memory {
    /// By [`Subject::key`]. Only for the rules that the module had when it was last probed.
    faults: FxHashMap<u64, Arc<[Fault]>>,
    faulty_rules: Vec<FaultyRule>,
}

struct FaultyRule {
    owner: String,
    /// Which of the owner's rules it is.
    ordinal: usize,
    text: String,
    faults: Arc<[Fault]>,
}

impl Analysis {
    /// Adds the faults in the root module's own rules to the diagnostics of `judgement`. If it is
    /// interrupted, it adds nothing, but the next call need not start over.
    pub fn probe(&self, judgement: &Judgement, is_interrupted: &dyn Fn() -> bool) {
        if !judgement.awaits_probe() {
            return;
        }
        let (root, memory) = (&*judgement.loaded, &judgement.probe.memory);
        let survey = Survey::new(&root.module, root);
        let subjects = root.module.rules.iter().filter_map(|rule| Subject::new(&survey, rule));
        let subjects: Vec<_> = subjects.map(|subject| (subject.key(), subject)).collect();
        let keys: FxHashSet<u64> = subjects.iter().map(|(key, _)| *key).collect();
        memory.lock().faults.retain(|key, _| keys.contains(key));

        let mut found = Vec::new();
        for (key, subject) in &subjects {
            if is_interrupted() {
                return;
            }
            let known = memory.lock().faults.get(key).cloned();
            let faults = known.unwrap_or_else(|| fault::faults(subject).into());
            memory.lock().faults.insert(*key, faults.clone());
            found.extend((!faults.is_empty()).then_some((subject.rule, faults)));
        }
        let remember = |(rule, faults): &(&Rule, Arc<[Fault]>)| {
            Some(FaultyRule {
                owner: root.module.address(rule.owner),
                ordinal: survey
                    .rules_of(rule.owner)
                    .iter()
                    .position(|it| std::ptr::eq(*it, *rule))?,
                text: rule.text().to_owned(),
                faults: faults.clone(),
            })
        };
        memory.lock().faulty_rules = found.iter().filter_map(remember).collect();
        judgement.probe.settled.get_or_init(|| report::findings(root, &found));
    }
}

impl Judgement {
    /// Whether [`Analysis::probe`] has yet to finish on it.
    pub fn awaits_probe(&self) -> bool {
        self.probe.settled.get().is_none()
    }
}

impl Probe {
    /// Probes nothing, and takes no time unless the root had faults before.
    pub(crate) fn after(earlier: Option<&Probe>, settings: &Settings, root: &Root) -> Probe {
        if !settings.probe {
            return Probe { settled: Vec::new().into(), ..Probe::default() };
        }
        let memory = earlier.map(|probe| probe.memory.clone()).unwrap_or_default();
        let recalled = memory.lock().recall(root);
        let provisional = report::findings(root, &recalled);
        Probe { provisional, settled: OnceLock::new(), memory }
    }

    pub(crate) fn findings(&self) -> &[Diagnostic] {
        self.settled.get().unwrap_or(&self.provisional)
    }
}

impl Memory {
    /// The last faults, each with the rule that now stands where its own did.
    fn recall<'r>(&self, root: &'r Root) -> Vec<(&'r Rule, Arc<[Fault]>)> {
        if self.faulty_rules.is_empty() {
            return Vec::new();
        }
        let mut rules: FxHashMap<String, Vec<&Rule>> = FxHashMap::default();
        for rule in &root.module.rules {
            rules.entry(root.module.address(rule.owner)).or_default().push(rule);
        }
        let recall = |faulty: &FaultyRule| {
            let siblings = rules.get(&faulty.owner)?;
            let is_same = |rule: &&&Rule| rule.text() == faulty.text;
            if let Some(same) = siblings.iter().find(is_same) {
                return Some((*same, faulty.faults.clone()));
            }
            let edited = *siblings.get(faulty.ordinal)?;
            let range = edited.condition()?.range - edited.block.range.start();
            let blur = |fault: &Fault| Fault { range, mends: Vec::new(), ..fault.clone() };
            Some((edited, faulty.faults.iter().map(blur).collect()))
        };
        self.faulty_rules.iter().filter_map(recall).collect()
    }
}
