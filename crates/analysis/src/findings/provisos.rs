//! What must hold for a pass, or a value, that is taken from a state.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_model::wording::enumerate;
use tfcond_model::{Evaluation, Frame, Node, Recording, Scenario, Status, Symbol, Verdict};

use crate::Settings;

const MOST_NAMED: usize = 3;

/// One for each of `verdicts`. Only a pass that would be none without the state has any.
pub(crate) fn of_passes(
    evaluation: &Evaluation,
    verdicts: &[Verdict],
    settings: &Settings,
) -> Vec<Option<String>> {
    let scenario = without_state(evaluation.scenario);
    let bare = evaluation.sibling(&scenario);
    let key = |verdict: &Verdict| (verdict.frame.address(), verdict.rule.block.location());
    let is_pass = |verdict: &Verdict| verdict.outcome.status() == Status::Pass;
    let firm: FxHashSet<_> = bare.verdicts().iter().filter(|it| is_pass(it)).map(key).collect();
    let proviso = |verdict: &Verdict| {
        if !is_pass(verdict) || firm.contains(&key(verdict)) {
            return None;
        }
        describe(&recordings_behind(verdict.frame, verdict.direct_sources()), settings)
    };
    verdicts.iter().map(proviso).collect()
}

pub(crate) fn without_state(scenario: &Scenario) -> Scenario {
    Scenario { state: None, ..scenario.clone() }
}

/// What states supply to `nodes`, which an expression in `frame` names, and to their sources.
pub(crate) fn recordings_behind<'e>(frame: Frame<'e>, nodes: Vec<Node<'e>>) -> Vec<&'e Recording> {
    recordings_of(frame, Node::sources_of_all(nodes))
}

/// Of the owner of `frame`, only that instance counts.
pub(crate) fn recordings_of<'e>(
    frame: Frame<'e>,
    nodes: impl IntoIterator<Item = Node<'e>>,
) -> Vec<&'e Recording> {
    let mut recordings = Vec::new();
    for node in nodes.into_iter().filter(|it| matches!(it.symbol, Symbol::Resource(_))).sorted() {
        if node == frame.instance.node(frame.owner) {
            recordings.extend(frame.recording());
        } else {
            recordings.extend(node.instance.frames(node.symbol).filter_map(Frame::recording));
        }
    }
    recordings.retain(|it| it.supplies(None));
    recordings
}

/// Such as `from terraform.tfstate (aws_instance.web), if no argument was removed since`. `None` if
/// nothing is in doubt.
pub(crate) fn describe(recordings: &[&Recording], settings: &Settings) -> Option<String> {
    let doubtful = recordings.iter().filter(|it| it.doubt.is_some()).collect_vec();
    let file = settings.relative(&doubtful.first()?.file);
    let addresses = doubtful.iter().map(|it| &it.address).unique().collect_vec();
    let mut provisos = doubtful.iter().filter_map(|it| Some(it.doubt?.proviso())).unique();
    Some(format!("from {file} ({}), {}", enumerate(&addresses, MOST_NAMED), provisos.join(" and ")))
}
