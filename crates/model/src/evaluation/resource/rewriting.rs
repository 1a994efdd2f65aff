//! Which failures would go away if a real provider rewrote the strings that it is given.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Address, Diagnostic, Evaluation, Location, Node, Symbol, Verdict};

/// The failures that remain whatever a provider makes of its strings.
pub(crate) struct FirmFailures(FxHashSet<(Address, Location)>);

impl Verdict<'_> {
    /// Whether its failure holds only if real providers keep their strings as written.
    pub fn rests_on_kept_text(&self) -> bool {
        let evaluation = self.frame.instance.evaluation;
        evaluation.comes_from_provider(self.direct_sources())
            && !evaluation.fails_firmly(&place_of_verdict(self))
    }
}

impl Node<'_> {
    /// As [`Verdict::rests_on_kept_text`], for a fault of its own.
    pub fn rests_on_kept_text(self, fault: &Diagnostic) -> bool {
        let evaluation = self.instance.evaluation;
        evaluation.comes_from_provider(self.direct_sources())
            && !evaluation.fails_firmly(&place_of_fault(self, fault))
    }
}

impl Evaluation<'_> {
    /// Whether any of `nodes` is made from a resource that a real provider plans. Thousands of
    /// failures may share their sources, so each source is looked at once.
    fn comes_from_provider(&self, nodes: Vec<Node>) -> bool {
        let key = |node: Node| (node.instance.id, node.symbol);
        let mut known = self.made_from_provider.take();
        let (mut pending, mut found) = (nodes.clone(), Vec::new());
        let mut readers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        while let Some(node) = pending.pop() {
            match known.get(&key(node)) {
                Some(true) => found.push(key(node)),
                Some(false) => {}
                None if is_planned_by_provider(node) => found.push(key(node)),
                None => {
                    known.insert(key(node), false);
                    for source in node.direct_sources() {
                        readers.entry(key(source)).or_default().push(key(node));
                        pending.push(source);
                    }
                }
            }
        }
        while let Some(source) = found.pop() {
            known.insert(source, true);
            found.extend(readers.remove(&source).unwrap_or_default());
        }
        let is_any = nodes.into_iter().any(|node| known[&key(node)]);
        self.made_from_provider.set(known);
        is_any
    }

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
