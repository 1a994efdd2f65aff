//! Says which state a failure has its values from, and how sure those are.

use std::cell::LazyCell;

use itertools::Itertools;
use tfcond_model::wording::enumerate;
use tfcond_model::{Caveat, Diagnostic, Evaluation, Frame, Node, Symbol, Verdict};

use super::provisos::recordings_of;
use super::suppositions::{Failure, Supposition, Suppositions};
use crate::Settings;

const MOST_NAMED: usize = 3;

pub(super) struct StateNotes<'e> {
    suppositions: Suppositions<'e>,
    has_state: bool,
    reads_remote_state: LazyCell<bool, Box<dyn FnOnce() -> bool + 'e>>,
}

/// What to add to the diagnostics of one failure.
#[derive(Default)]
pub(super) struct StateNote {
    lines: Vec<String>,
    is_doubtful: bool,
}

impl<'e> StateNotes<'e> {
    pub(super) fn new(evaluation: &'e Evaluation<'e>) -> StateNotes<'e> {
        let reads_remote_state = move || {
            let mut resources =
                evaluation.instances().flat_map(|it| it.module().resources.values());
            resources.any(|it| it.is_remote_state())
        };
        StateNotes {
            suppositions: Suppositions::new(evaluation),
            has_state: evaluation.scenario.state.is_some(),
            reads_remote_state: LazyCell::new(Box::new(reads_remote_state)),
        }
    }

    pub(super) fn of_verdict(&self, verdict: &Verdict<'e>, settings: &Settings) -> StateNote {
        self.note(
            &Failure::of_verdict(verdict),
            verdict.frame,
            || verdict.direct_sources(),
            settings,
        )
    }

    pub(super) fn of_fault(
        &self,
        node: Node<'e>,
        fault: &Diagnostic,
        settings: &Settings,
    ) -> StateNote {
        self.note(&Failure::of_fault(node, fault), node.frame(), || node.direct_sources(), settings)
    }

    fn note(
        &self,
        failure: &Failure,
        frame: Frame<'e>,
        direct_sources: impl FnOnce() -> Vec<Node<'e>>,
        settings: &Settings,
    ) -> StateNote {
        let rests_on_state =
            self.has_state && !self.suppositions.remains(failure, Supposition::NoState);
        if !rests_on_state && !*self.reads_remote_state {
            return StateNote::default();
        }
        let mut sources = Node::sources_of_all(direct_sources());
        sources.retain(|node| rests_on_state || is_remote_state(*node));
        let recordings = recordings_of(frame, sources);

        let mut lines = Vec::new();
        for file in recordings.iter().map(|it| &it.file).unique() {
            let of_file = recordings.iter().filter(|it| it.file == *file);
            let addresses = of_file.map(|it| &it.address).unique().collect_vec();
            let (file, addresses) = (settings.relative(file), enumerate(&addresses, MOST_NAMED));
            lines.push(format!("This is with values from {file} ({addresses})."));
        }
        let doubt = recordings.iter().find_map(|it| it.doubt);
        lines.extend(doubt.map(|it| it.explanation().to_owned()));
        StateNote { lines, is_doubtful: doubt.is_some() }
    }
}

fn is_remote_state(node: Node) -> bool {
    let Symbol::Resource(index) = node.symbol else { return false };
    node.instance.module().resources[index].is_remote_state()
}

impl StateNote {
    pub(super) fn add_to(&self, diagnostic: &mut Diagnostic) {
        self.lines.iter().for_each(|line| diagnostic.add_line(line));
        if self.is_doubtful {
            diagnostic.caveats.push(Caveat::MayBeSupplied);
        }
    }
}
