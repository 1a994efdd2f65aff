//! Turns what an evaluation found into the diagnostics that a person should read.

mod blame;
mod blanks;
mod caveats;
mod data_files;
mod deployment;
mod failure;
mod influences;
mod merge;
mod occurrence;
pub(crate) mod provisos;
mod refusals;
mod state;
mod suppositions;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_model::{
    Caveat, Code, Diagnostic, Evaluation, Frame, Module, Node, Prediction, Reader, Role, Root,
    Rule, ScenarioBasis, Verdict, fragments,
};

use self::caveats::Caveats;
pub use self::merge::{Sighting, merge};
use self::state::StateNotes;
use crate::{Settings, policy};

/// How many failures of one rule are explained, for each module call in a scenario. Those that have
/// a caveat are counted apart.
const MOST_EXPLAINED: usize = 200;

pub(crate) struct Findings<'a> {
    settings: &'a Settings,
    root: &'a Root,
    /// The root's folder holds pieces of other modules, so it is no wonder if they do not add up.
    is_fragments: bool,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl<'a> Findings<'a> {
    pub(crate) fn new(settings: &'a Settings, root: &'a Root) -> Findings<'a> {
        let is_fragments = !settings.names(&root.dir)
            && root.working_folder.is_none()
            && !root.module.keeps_state
            && fragments::holds_fragments(&root.module, &root.boundary);
        Findings { settings, root, is_fragments, diagnostics: Vec::new() }
    }

    /// Adds what holds whatever the inputs are.
    pub(crate) fn add_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.add(diagnostic, None, None));
    }

    /// Adds what was found in loading the root.
    pub(crate) fn add_root(&mut self, reader: &Reader) {
        let root = self.root;
        self.add_all(root.problems.iter().flat_map(|it| data_files::of_wrapper(it, root, reader)));
    }

    pub(crate) fn add_module(&mut self, module: &Module) {
        self.add_all(module.problems_in(self.root.release));
        for rule in &module.rules {
            for diagnostic in refusals::of(rule, module, self.root) {
                self.add(diagnostic, Some(rule), None);
            }
        }
    }

    /// The explanations may spend `steps` on evaluating again. Returns, for each bad verdict, where its
    /// diagnostics are among all.
    pub(crate) fn add_scenario<'e>(
        &mut self,
        evaluation: &'e Evaluation<'e>,
        verdicts: &'e [Verdict<'e>],
        faults: Vec<(Node<'e>, Diagnostic)>,
        prediction: Option<&'e Prediction<'e>>,
        mut steps: usize,
    ) -> Vec<Range<usize>> {
        let caveats = Caveats::new(evaluation, verdicts, &faults, prediction, self.settings);
        let state_notes = StateNotes::new(evaluation);
        let mut counts: FxHashMap<_, usize> = FxHashMap::default();
        let mut of_verdicts = Vec::new();
        for verdict in verdicts.iter().filter(|verdict| verdict.outcome.status().is_bad()) {
            let (caveat, start) = (caveats.of_verdict(verdict), self.diagnostics.len());
            if caveat.as_ref().is_some_and(policy::hides) {
                of_verdicts.push(start..start);
                continue;
            }
            let call = verdict.frame.instance.caller().map(|(call, _)| call.block.location());
            let count =
                counts.entry((verdict.rule.block.location(), call, caveat.is_some())).or_default();
            *count += 1;
            let budget = &evaluation.budget;
            let explain =
                || failure::diagnostics(verdict, *count <= MOST_EXPLAINED && !budget.is_spent());
            let mut diagnostics = budget.draw_on(&mut steps, explain);
            let note = state_notes.of_verdict(verdict, self.settings);
            diagnostics.iter_mut().for_each(|it| note.add_to(it));
            self.add_failure(verdict, diagnostics, caveat);
            of_verdicts.push(start..self.diagnostics.len());
        }
        let mut moved = FxHashSet::default();
        for (node, mut diagnostic) in faults {
            let place = (node, diagnostic.location.clone());
            if moved.contains(&place) {
                continue;
            }
            diagnostic.caveats.extend(caveats.of_fault(node, &diagnostic));
            state_notes.of_fault(node, &diagnostic, self.settings).add_to(&mut diagnostic);
            if evaluation.scenario.basis != ScenarioBasis::Stated
                && blanks::marks_placeholder(&diagnostic)
            {
                diagnostic.caveats.push(Caveat::InvolvesBlank);
            }
            diagnostic.location = blame::outside_installed(node.instance, diagnostic.location);
            let frame = (!evaluation.is_validation()).then(|| node.frame());
            let errors = evaluation
                .budget
                .draw_on(&mut steps, || data_files::of_fault(node, &place.1, &diagnostic));
            if errors.is_some() {
                moved.insert(place);
            }
            for diagnostic in errors.unwrap_or_else(|| vec![diagnostic]) {
                self.add(diagnostic, None, frame);
            }
        }
        self.add_all(prediction.iter().flat_map(|prediction| &prediction.problems).cloned());
        of_verdicts
    }

    fn add_failure(
        &mut self,
        verdict: &Verdict,
        diagnostics: Vec<Diagnostic>,
        mut caveat: Option<Caveat>,
    ) {
        // What a data file holds is somebody's choice, whichever blank it is compared with.
        if diagnostics.iter().any(|it| it.location.file.role == Role::Data) {
            caveat.take_if(|caveat| *caveat == Caveat::OnlyBlanks);
        }
        let scenario = verdict.frame.instance.evaluation.scenario;
        if scenario.basis != ScenarioBasis::Stated
            && diagnostics.iter().any(blanks::marks_placeholder)
        {
            caveat.get_or_insert(Caveat::OnlyBlanks);
        }
        let frame = verdict.rule.refusal.is_none().then_some(verdict.frame);
        for mut diagnostic in diagnostics {
            diagnostic.caveats.extend(caveat.clone());
            self.add(diagnostic, Some(verdict.rule), frame);
        }
    }

    fn add(&mut self, mut diagnostic: Diagnostic, rule: Option<&Rule>, frame: Option<Frame>) {
        let file = &diagnostic.location.file.path;
        if self.is_fragments
            && diagnostic.code != Code::SyntaxError
            && file.parent() == Some(&self.root.dir)
        {
            let is_said = self.diagnostics.iter().any(|it| it.location.file.path == *file);
            diagnostic.caveats.push(if is_said {
                Caveat::FollowsFromAnother
            } else {
                Caveat::InFragment
            });
        }
        let Some(mut diagnostic) = policy::apply(diagnostic, rule, self.root) else { return };
        match frame {
            Some(frame) => {
                diagnostic.occurrences.push(occurrence::of(
                    frame,
                    &diagnostic.location,
                    self.settings,
                ));
            }
            // Only what comes from an evaluation has the marks to keep it from showing a secret.
            None => diagnostic = policy::without_secrets(diagnostic, self.root),
        }
        self.diagnostics.push(diagnostic);
    }
}
