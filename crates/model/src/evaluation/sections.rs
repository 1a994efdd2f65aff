//! Passes over the instances of a block whose inputs an edit has left alone, many at a time.
//!
//! Each function here does no more than a plain loop over the instances would.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use tfcond_eval::{FEWEST_ITEMS, references, sections};
use tfcond_syntax::{Attribute, Expr, ExprKind, StepKind};
use tfcond_value::{Exact, Fingerprint};

use super::recall::Provenance;
use super::{Frame, Instance, InstanceResult, Outcome, Verdict};
use crate::{InstanceKey, Located, Rule, Symbol, Target};

/// The positions of some instances of a block, and the key under which their results are kept.
type KeyedRange = (Range<usize>, Fingerprint);

impl<'e> Instance<'e> {
    /// Such an instance is reused as a whole. Sections inside each would be too many.
    pub(super) fn is_in_repeated_call(self) -> bool {
        self.ancestors().filter_map(Instance::caller).any(|(_, it)| it.is_repeated())
    }

    /// A resource's arguments are evaluated, and their faults found, only if something reads it.
    /// So making a key must read none that the work itself might not.
    pub(super) fn names_resource(self, expr: &Expr) -> bool {
        let references = references(expr);
        let mut targets = references.iter().filter_map(|it| Target::parse(it.root, it.steps).ok());
        targets.any(|(it, _)| matches!(self.module().symbol(&it), Some(Symbol::Resource(_))))
    }

    /// Judges each instance of a module call.
    pub(super) fn judge_children(self, call: usize) {
        let children = self.children(call).collect_vec();
        let Some(first) = children.first() else { return };
        let arguments = self.module().calls[call].arguments.values().collect_vec();
        let work = (&self.module().calls[call].name, first.is_installed());
        let Some(sections) = self.sections_of_arguments(Symbol::Call(call), &arguments, work)
        else {
            return children.iter().for_each(|child| _ = child.judge());
        };
        let judge = |position: usize| {
            let (range, key) = &sections[position];
            self.judge_section(&children[range.clone()], *key)
        };
        self.evaluation.own_share(sections.len()).into_iter().for_each(|it| _ = judge(it));
        let mut fresh = Vec::new();
        for position in 0..sections.len() {
            match judge(position) {
                Provenance::AddedToMemo { steps } => fresh.push(steps),
                Provenance::FromMemo | Provenance::NotKept => fresh.clear(),
            }
            self.evaluation.consider_help(&fresh, sections.len() - position - 1);
        }
    }

    fn judge_section(self, children: &[Instance<'e>], key: Fingerprint) -> Provenance {
        let judge = || children.iter().map(|child| child.judge().clone()).collect();
        // What one has computed already was read, and perhaps reported, outside of the section.
        if !children.iter().all(|child| child.state.has_computed_nothing()) {
            judge();
            return Provenance::NotKept;
        }
        let fits = |results: &Arc<[Arc<InstanceResult>]>| {
            Arc::ptr_eq(&results[0].module, children[0].module())
        };
        let (results, provenance) = self.evaluation.reuse(key, fits, judge);
        for (child, result) in children.iter().zip(results.iter()) {
            child.state.result.get_or_init(|| child.adopt(result.clone()));
        }
        provenance
    }

    /// As [`Instance::verdicts`].
    pub(super) fn all_verdicts(self, rule: &'e Rule) -> Vec<Verdict<'e>> {
        let Some(sections) = self.sections_of_rule(rule) else {
            return self.verdicts(rule).collect();
        };
        let frames = self.rule_frames(rule).collect_vec();
        let mut verdicts = Vec::with_capacity(frames.len());
        for (range, key) in sections {
            let frames = &frames[range];
            let judge = || frames.iter().map(|frame| frame.verdict(rule).outcome).collect();
            let fits = |outcomes: &Arc<[Outcome]>| outcomes.iter().all(Outcome::is_lasting);
            let (outcomes, _) = self.evaluation.reuse(key, fits, judge);
            let verdict = |(&frame, outcome)| Verdict { frame, rule, outcome };
            verdicts.extend(frames.iter().zip(outcomes.iter().cloned()).map(verdict));
        }
        verdicts
    }

    /// Finds the faults in the arguments of each instance of a resource.
    pub(super) fn check_arguments_of(self, index: usize) {
        let (resource, owner) = (&self.module().resources[index], Symbol::Resource(index));
        let arguments = resource.arguments.iter().collect_vec();
        if arguments.is_empty() && resource.nested_blocks.is_empty() {
            return;
        }
        let frames = self.frames(owner).collect_vec();
        let check = |frames: &[Frame]| frames.iter().for_each(|it| _ = it.planned_object());
        let is_started = self.repetitions(owner).iter().any(|it| it.planned_object.is_started());
        if is_started || !resource.nested_blocks.is_empty() {
            return check(&frames);
        }
        let Some(sections) = self.sections_of_arguments(owner, &arguments, &resource.address)
        else {
            return check(&frames);
        };
        for (range, key) in sections {
            self.evaluation.reuse(key, |()| true, || check(&frames[range]));
        }
    }

    fn sections_of_rule(self, rule: &'e Rule) -> Option<Vec<KeyedRange>> {
        if rule.refusal.is_some() || !self.has_sections(rule.owner) {
            return None;
        }
        let exprs = [rule.condition()?, rule.message()?];
        self.sections(rule.owner, &exprs, rule.kind)
    }

    fn sections_of_arguments(
        self,
        owner: Symbol,
        arguments: &[&'e Located<Attribute>],
        work: impl Hash,
    ) -> Option<Vec<KeyedRange>> {
        if !self.has_sections(owner) {
            return None;
        }
        let secrets = &self.evaluation.root.secrets;
        let described = arguments.iter().map(|argument| {
            let is_secret = secrets.is_in_value(&argument.value_location());
            (&argument.name.text, argument.site.text(argument.value.range), is_secret)
        });
        let of_secrets = secrets.fingerprint(|file| file.path.parent() == Some(&self.module().dir));
        let exprs = arguments.iter().map(|argument| &argument.value).collect_vec();
        self.sections(owner, &exprs, (work, Fingerprint::of_all(described), of_secrets))
    }

    fn has_sections(self, owner: Symbol) -> bool {
        self.evaluation.root_fingerprint.is_some()
            && self.repetitions(owner).len() >= FEWEST_ITEMS
            && !self.is_in_repeated_call()
    }

    /// For some `work` that evaluates `exprs` in each instance of `owner`.
    fn sections(
        self,
        owner: Symbol,
        exprs: &[&'e Expr],
        work: impl Hash,
    ) -> Option<Vec<KeyedRange>> {
        // That differs by instance, and is made from more than the key and `each.value`.
        if exprs.iter().flat_map(|expr| references(expr)).any(|it| it.root == "self") {
            return None;
        }
        if exprs.iter().any(|expr| may_skip_parts(expr) && self.names_resource(expr)) {
            return None;
        }
        let frames = self.repetitions(owner).iter().map(|it| self.frame(owner).repeating(it));
        let items = frames.map(|frame| (item(frame), frame));
        let sections = sections(exprs, &["each", "count"], &self.frame(owner), items)?;
        let place = (self.address(), &self.state.placement.doubt);
        let common = Fingerprint::of((self.evaluation.root_fingerprint, place, work));
        Some(sections.into_iter().map(|it| (it.range, Fingerprint::of((common, it.key)))).collect())
    }
}

fn may_skip_parts(expr: &Expr) -> bool {
    expr.descendants().into_iter().any(|part| match &part.kind {
        ExprKind::For(_) => true,
        ExprKind::Call(call) => call.function_name() == "try",
        _ => part.split().1.iter().any(|step| matches!(step.kind, StepKind::Splat(_))),
    })
}

/// What `each` and `count` mean in `frame`.
fn item(frame: Frame<'_>) -> (&InstanceKey, Option<Exact<'_>>) {
    (frame.key(), frame.repetition.and_then(|it| it.value.as_ref()).map(Exact))
}
