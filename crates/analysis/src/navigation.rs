//! From a failing rule to the values that fail it, and from a value to the rules that read it.

#[cfg(test)]
mod tests;

use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use tfcond_eval::references;
use tfcond_model::{
    Code, Cursor, Diagnostic, Evaluation, Instance, Location, Node, Origin, Role, Rule, Symbol,
    VariableSource, Verdict, pool,
};
use tfcond_syntax::TextSize;

use crate::Analysis;
use crate::position::Position;
use crate::requests::MOST_ROOTS;

/// For each root. Its scenarios differ only in which blocks have instances.
const MOST_SCENARIOS: usize = 40;

/// A rule that reads a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ReadingRule {
    pub condition: Location,
    /// The place is a declaration and the rule names it, so any Terraform server finds it.
    pub is_plain_reference: bool,
}

impl Analysis {
    /// Where each value that fails the rule at `offset` is written. `None` outside a rule.
    pub fn failing_values(&self, file: &Path, offset: TextSize) -> Option<Vec<Location>> {
        let position = self.position_in_rule(file, offset)?;
        let here = position.location().in_real_file();
        let is_on_value = |it: &&Diagnostic| {
            let Some(rule) = it.rule.as_ref().map(Location::in_real_file) else { return false };
            is_failure(it) && rule.contains(&here) && !rule.contains(&it.location.in_real_file())
        };
        let mut places = Vec::new();
        for judgement in pool::map(&self.roots_reading(file), |root| self.judge(root)) {
            let diagnostics = judgement.sightings().map(|it| it.diagnostic);
            places.extend(diagnostics.filter(is_on_value).map(|it| it.location.clone()));
        }
        // A failure marks no value if the module or the test computes all that the rule reads.
        if places.is_empty() {
            self.each_evaluation(&position, |evaluation| {
                for instance in position.instances(evaluation) {
                    let verdicts =
                        position.rule(instance).into_iter().flat_map(|it| instance.verdicts(it));
                    let failures = verdicts.filter(|it| it.outcome.status().is_bad());
                    places.extend(failures.flat_map(|it| origins_outside(&it)));
                }
            });
        }
        Some(places.into_iter().sorted_by_key(order).dedup().collect())
    }

    /// The rules that read the value or the declaration at `offset`, directly or not.
    pub fn reading_rules(&self, file: &Path, offset: TextSize) -> Vec<ReadingRule> {
        let position = self.position(file, offset);
        let is_data = Role::of(file) == Role::Data;
        if !is_data && position.as_ref().is_none_or(|it| it.rule_kind().is_some()) {
            return Vec::new();
        }
        let mut rules = Vec::new();
        for dir in &self.first_roots_reading(file, MOST_ROOTS) {
            let reader = self.snapshot.reader();
            let root = self.root(&reader, dir);
            // A focus decides what is judged, and not what reads a value.
            let evaluations = root.scenarios.iter().map(|it| Evaluation::new(&reader, &root, it));
            let has_place = |it: &Evaluation| {
                position.as_ref().is_none_or(|position| !position.instances(it).is_empty())
            };
            for evaluation in evaluations.filter(has_place).take(MOST_SCENARIOS) {
                rules.extend(match &position {
                    Some(position) => readers_of_declaration(&evaluation, position),
                    None => readers_of_datum(&evaluation, Datum { file, offset }),
                });
            }
        }
        rules.sort_by_key(|it| (order(&it.condition), !it.is_plain_reference));
        rules.dedup_by(|next, kept| next.condition == kept.condition);
        rules
    }
}

fn order(place: &Location) -> impl Ord + use<> {
    (place.file.path.clone(), place.range.start(), place.range.end())
}

fn is_failure(diagnostic: &Diagnostic) -> bool {
    matches!(
        diagnostic.code,
        Code::ValidationFailed
            | Code::PreconditionFailed
            | Code::PostconditionFailed
            | Code::AssertionFailed
            | Code::ConditionError
    )
}

/// Where the values that a rule's condition names were written.
fn origins_outside(verdict: &Verdict) -> Vec<Location> {
    let (environment, block) = (verdict.environment(), verdict.rule.block.location());
    let named = verdict.rule.condition().into_iter().flat_map(references);
    let origins = named.map(|it| environment.at(it.expr).origin(&[]).mark());
    origins.filter(|place| !block.contains(place)).collect()
}

fn readers_of_declaration(evaluation: &Evaluation, position: &Position) -> Vec<ReadingRule> {
    let instances = position.instances(evaluation);
    let starts = instances.iter().flat_map(|&it| nodes_at(position, it)).collect_vec();
    if starts.is_empty() {
        return Vec::new();
    }
    let verdicts = each_rule(evaluation).filter_map(|(it, rule)| it.verdicts(rule).next());
    let verdicts = verdicts.collect_vec();
    let affected = made_from(starts.clone(), &verdicts);
    let is_declared_here = |node: &Node| {
        position.role() == Role::Configuration
            && starts.contains(node)
            && instances.contains(&node.instance)
    };
    let reading = |verdict: &Verdict| {
        let named = verdict.direct_sources();
        named.iter().any(|it| affected.contains(it)).then(|| ReadingRule {
            condition: verdict.rule.condition_location(),
            is_plain_reference: named.iter().any(is_declared_here),
        })
    };
    verdicts.iter().filter_map(reading).collect()
}

/// What the text at `position` gives a value to.
fn nodes_at<'e>(position: &Position, instance: Instance<'e>) -> Vec<Node<'e>> {
    let variable_of = |instance: Instance<'e>| {
        let name = &position.attribute.as_ref()?.name.text;
        Some(instance.node(Symbol::Variable(instance.module().variables.get_index_of(name)?)))
    };
    match position.role() {
        Role::Configuration => match position.owner(instance) {
            Some(Symbol::Call(call)) if position.attribute.is_some() => {
                instance.children(call).filter_map(variable_of).collect()
            }
            owner => Vec::from_iter(owner.map(|it| instance.node(it))),
        },
        Role::Wrapper => {
            let input = position.wrapper_input(instance);
            Vec::from_iter(input.map(|(index, _)| instance.node(Symbol::Variable(index))))
        }
        _ if position.blocks.last().is_some_and(|it| it.kind.text != "variables") => Vec::new(),
        _ => Vec::from_iter(variable_of(instance)),
    }
}

/// A place in a data file.
#[derive(Clone, Copy)]
struct Datum<'a> {
    file: &'a Path,
    offset: TextSize,
}

impl Datum<'_> {
    fn is_in(self, place: &Location) -> bool {
        *place.file.path == *self.file && place.range.contains_inclusive(self.offset)
    }

    fn is_under_key(self, origin: &Origin) -> bool {
        origin.key.as_ref().is_some_and(|key| self.is_in(key))
    }

    /// Whether a reference leads to this datum, to what holds it, or through its key.
    fn is_read_by(self, reference: &Cursor) -> bool {
        let origin = reference.origin(&[]);
        if *origin.value.file.path != *self.file {
            return false;
        }
        let steps = reference.expr.split().1.len();
        self.is_in(&origin.value)
            || self.is_under_key(&origin)
            || (1..steps).any(|count| self.is_under_key(&reference.origin_through(count)))
    }

    /// Whether `node` is computed from this datum, so that its origin no longer leads there.
    fn goes_into(self, node: Node) -> bool {
        let Node { instance, symbol } = node;
        let whole = match symbol {
            Symbol::Local(index) => {
                Cursor::attribute(&instance.module().locals[index], node.frame())
            }
            Symbol::Variable(index) => match instance.variable_source(index) {
                VariableSource::Argument(argument, frame) => Cursor::attribute(argument, frame),
                VariableSource::Input(_) | VariableSource::Default => return false,
            },
            _ => return false,
        };
        *whole.origin(&[]).value.file.path != *self.file
            && references(whole.expr).iter().any(|it| self.is_read_by(&whole.at(it.expr)))
    }
}

fn readers_of_datum(evaluation: &Evaluation, datum: Datum) -> Vec<ReadingRule> {
    let verdicts = each_rule(evaluation).flat_map(|(it, rule)| it.verdicts(rule)).collect_vec();
    let sources = Node::sources_of_all(verdicts.iter().flat_map(Verdict::direct_sources).collect());
    let computed = sources.into_iter().filter(|&it| datum.goes_into(it));
    let affected = made_from(computed.collect(), &verdicts);
    let reads = |verdict: &&Verdict| {
        let environment = verdict.environment();
        verdict.direct_sources().iter().any(|it| affected.contains(it))
            || verdict.rule.references().any(|it| datum.is_read_by(&environment.at(it.expr)))
    };
    let reading = |verdict: &Verdict| ReadingRule {
        condition: verdict.rule.condition_location(),
        is_plain_reference: false,
    };
    verdicts.iter().filter(reads).map(reading).collect()
}

fn each_rule<'e>(evaluation: &'e Evaluation) -> impl Iterator<Item = (Instance<'e>, &'e Rule)> {
    evaluation.instances().flat_map(|instance| instance.rules().map(move |rule| (instance, rule)))
}

/// `starts`, and all that is made from them on the way to any of `verdicts`.
fn made_from<'e>(starts: Vec<Node<'e>>, verdicts: &[Verdict<'e>]) -> FxHashSet<Node<'e>> {
    let mut users: FxHashMap<Node, Vec<Node>> = FxHashMap::default();
    for node in Node::sources_of_all(verdicts.iter().flat_map(Verdict::direct_sources).collect()) {
        for source in node.direct_sources() {
            users.entry(source).or_default().push(node);
        }
    }
    let (mut pending, mut reached) = (starts, FxHashSet::default());
    while let Some(node) = pending.pop() {
        pending.extend(users.remove(&node).unwrap_or_default());
        reached.insert(node);
    }
    reached
}
