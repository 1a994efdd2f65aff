//! Which failures would go away if a real provider rewrote the strings that it is given.

use rustc_hash::FxHashSet;

use crate::{Address, Diagnostic, Evaluation, Location, Node, Symbol, Verdict};

/// The failures that remain whatever a provider makes of its strings.
pub(crate) struct FirmFailures(FxHashSet<(Address, Location)>);

impl Verdict<'_> {
    /// Whether its failure holds only if real providers keep their strings as written.
    pub fn rests_on_kept_text(&self) -> bool {
        self.sources().into_iter().any(is_planned_by_provider)
            && !self.frame.instance.evaluation.fails_firmly(&place_of_verdict(self))
    }
}

impl Node<'_> {
    /// As [`Verdict::rests_on_kept_text`], for a fault of its own.
    pub fn rests_on_kept_text(self, fault: &Diagnostic) -> bool {
        self.sources().into_iter().any(|it| it != self && is_planned_by_provider(it))
            && !self.instance.evaluation.fails_firmly(&place_of_fault(self, fault))
    }
}

impl Evaluation<'_> {
    fn fails_firmly(&self, place: &(Address, Location)) -> bool {
        let find = || {
            let evaluation = self.with_rewritten_text();
            let verdicts = evaluation.verdicts();
            let failed = verdicts.iter().filter(|it| it.outcome.status().is_bad());
            let faults = evaluation.faults();
            let faults = faults.iter().map(|(node, fault)| place_of_fault(*node, fault));
            FirmFailures(failed.map(place_of_verdict).chain(faults).collect())
        };
        self.root_instance().state.firm_failures.get_or_init(find).0.contains(place)
    }
}

fn is_planned_by_provider(Node { instance, symbol }: Node) -> bool {
    let Symbol::Resource(index) = symbol else { return false };
    let resource = &instance.module().resources[index];
    !instance.evaluation.is_validation()
        && !resource.is_terraform_data()
        && instance.frames(symbol).any(|frame| frame.resource_mock(resource).is_none())
}

fn place_of_verdict(verdict: &Verdict) -> (Address, Location) {
    (verdict.frame.address(), verdict.rule.block.location())
}

fn place_of_fault(node: Node, fault: &Diagnostic) -> (Address, Location) {
    (node.frame().address(), fault.location.clone())
}
