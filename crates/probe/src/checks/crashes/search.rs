//! Finds the crash of a rule that matters most.

use itertools::Itertools;
use tfcond_eval::{Error, ErrorKind, Feature, Release};
use tfcond_model::{Outcome, Rule, Status};
use tfcond_syntax::TextRange;

use super::intent::{self, Intent};
use crate::fuzz::{Fuzzer, Goal};
use crate::infer::{Domain, Inference, infer};
use crate::input_tree::InputTree;
use crate::sandbox::Sandbox;
use crate::slice::{Inputs, Slice};

/// Each takes a search of its own.
const MOST_OBJECTORS: usize = 4;

pub(super) struct CrashSearch<'s> {
    pub(super) inference: &'s Inference<'s>,
    pub(super) release: Release,
    pub(super) guards: Guards,
    /// The place of a crash that has been found already.
    pub(super) except: Option<TextRange>,
}

/// Which crashes are wanted, by whether they end in a release where `||` and `&&` are guards.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Guards {
    Help,
    DoNotHelp,
    Irrelevant,
}

pub(super) struct Crash {
    pub(super) inputs: Inputs,
    pub(super) error: Error,
    pub(super) intent: Intent,
}

impl CrashSearch<'_> {
    pub(super) fn finds_any_error(&self, sandbox: &mut Sandbox) -> bool {
        let mut fuzzer = Fuzzer::new(sandbox, &self.inference.tree, Goal::Crash, self.release);
        fuzzer.find(|outcome, _, _| outcome.status() == Status::Error).is_some()
    }

    /// The sandbox is left with the inputs, so that a fix can be tried on them.
    pub(super) fn run(&self, sandbox: &mut Sandbox) -> Option<Crash> {
        let tree = &self.inference.tree;
        let first = self.find(sandbox, tree, |_, _, _| true)?;
        let error = self.error_on(sandbox, &first)?;
        let intent = intent::of(sandbox, tree, &first, &error);
        let (inputs, intent) = self.gravest(sandbox, first, intent);
        Some(Crash { error: self.error_on(sandbox, &inputs)?, inputs, intent })
    }

    /// Looks on for a crash on input that is meant to pass, and that the owner's other rules let by.
    fn gravest(&self, sandbox: &mut Sandbox, first: Inputs, intent: Intent) -> (Inputs, Intent) {
        if intent == Intent::Immaterial {
            return (first, intent);
        }
        let slice = sandbox.slice;
        let siblings = slice.judgeable_siblings();
        if intent.is_allowed() && !siblings.iter().any(|it| may_object(sandbox, it)) {
            return (first, intent);
        }
        if !siblings.is_empty()
            && let Some(inputs) = self.find_allowed(slice, &siblings)
        {
            return (inputs, Intent::Allowed);
        }
        let inputs = match intent {
            Intent::Allowed => first,
            _ => match self.find_allowed(slice, &[]) {
                Some(inputs) => inputs,
                None if siblings.iter().any(|it| intent::refuses(sandbox, it)) => {
                    return (first, Intent::Refused);
                }
                None => return (first, intent),
            },
        };
        // A search may not please many rules at once, so each one that objects is tried alone.
        _ = sandbox.judge(&inputs, self.release);
        let objectors = siblings.iter().filter(|it| may_object(sandbox, it));
        let mut objectors = objectors.take(MOST_OBJECTORS);
        let is_shielded = objectors.any(|&it| self.find_allowed(slice, &[it]).is_none());
        (inputs, if is_shielded { Intent::Refused } else { Intent::Allowed })
    }

    /// Inputs for `slice` that crash its rule, are meant to pass, and that no sibling refuses.
    fn find_allowed<'m>(&self, slice: &Slice<'m>, siblings: &[&'m Rule]) -> Option<Inputs> {
        let wider = Slice::new(slice.context, slice.rule, siblings)?;
        let mut sandbox = Sandbox::new(&wider);
        let tree = infer(&sandbox, Domain::FullInputs).tree;
        let inputs = self.find(&mut sandbox, &tree, |sandbox, inputs, error| {
            !siblings.iter().any(|sibling| intent::refuses(sandbox, sibling))
                && intent::of(sandbox, &tree, inputs, error).is_allowed()
        })?;
        let input =
            |variable| inputs[wider.variables.iter().position(|it| it == variable)?].clone();
        Some(slice.variables.iter().map(input).collect_vec())
    }

    /// The plainest form of the first inputs that crash the rule and are `wanted`.
    fn find(
        &self,
        sandbox: &mut Sandbox,
        tree: &InputTree,
        wanted: impl Fn(&mut Sandbox, &Inputs, &Error) -> bool,
    ) -> Option<Inputs> {
        let is_witness = |outcome: &Outcome, inputs: &Inputs, sandbox: &mut Sandbox| {
            let Outcome::Error(error) = outcome else { return false };
            self.is_worth_reporting(sandbox.slice.rule, error)
                && wanted(sandbox, inputs, error)
                && self.fits_guards(sandbox, inputs)
        };
        let mut fuzzer = Fuzzer::new(sandbox, tree, Goal::Crash, self.release);
        let (inputs, Outcome::Error(first)) = fuzzer.find(is_witness)? else { return None };
        Some(fuzzer.shrink(inputs, |outcome, inputs, sandbox| {
            matches!(outcome, Outcome::Error(error) if error.range == first.range)
                && is_witness(outcome, inputs, sandbox)
        }))
    }

    fn error_on(&self, sandbox: &mut Sandbox, inputs: &Inputs) -> Option<Error> {
        match sandbox.judge(inputs, self.release) {
            Ok(Outcome::Error(error)) => Some(error),
            _ => None,
        }
    }

    fn fits_guards(&self, sandbox: &mut Sandbox, inputs: &Inputs) -> bool {
        let feature = Feature::ShortCircuit;
        if self.guards == Guards::Irrelevant || self.release.has(feature) {
            return true;
        }
        let outcome =
            self.release.first_with(feature).and_then(|it| sandbox.judge(inputs, it).ok());
        let is_cured = outcome.is_some_and(|it| matches!(it.status(), Status::Pass | Status::Fail));
        is_cured == (self.guards == Guards::Help)
    }

    fn is_worth_reporting(&self, rule: &Rule, error: &Error) -> bool {
        let Inference { impossible_paths, tree, .. } = self.inference;
        let range = rule.block.site.locate(error.range).range;
        let mut overlaps =
            impossible_paths.iter().filter_map(|it| it.location.range.intersect(range));
        if self.except == Some(error.range) || overlaps.any(|overlap| !overlap.is_empty()) {
            return false;
        }
        // The type that an `any` should have is a guess, and a wrong guess is no fault of the rule.
        let is_guessed = tree.nodes.iter().any(|it| it.ty.is_dynamic() && !it.is_tested_for_shape);
        match error.kind {
            ErrorKind::Null | ErrorKind::BadIndex | ErrorKind::Arity => true,
            ErrorKind::MissingAttribute | ErrorKind::Other => !is_guessed,
            ErrorKind::MissingFile | ErrorKind::UnknownFunction | ErrorKind::UnknownName => false,
        }
    }
}

/// For the inputs that were judged last. A sibling has no verdict if it reads more than the rule.
fn may_object(sandbox: &Sandbox, sibling: &Rule) -> bool {
    sandbox.judge_rule(sibling).status() == Status::Unknown || intent::refuses(sandbox, sibling)
}
