//! How many of several values a message allows, against the rule's table of verdicts.

use itertools::Itertools;
use tfcond_model::wording::enumerate;
use tfcond_model::{Caveat, Code, Diagnostic, Status};
use tfcond_value::{PathStep, Type};

use super::relations::{ADVICE, Statement, presence};
use super::{Finding, unless_corroborated};
use crate::message::lists::lists_together;
use crate::message::relations::Quota;
use crate::message::{Message, mentions};
use crate::parts::{Part, Test};
use crate::slice::Slice;
use crate::trials::{Bench, Witness};

/// The values that a rule counts.
struct Members<'p, 'm> {
    parts: Vec<&'p Part<'m>>,
    states: Vec<Statement<'p, 'm>>,
}

pub(super) fn check(bench: &mut Bench, message: &Message) -> Option<Diagnostic> {
    let ((quota, sentence), leaves) = (message.quota()?, bench.leaves());
    if leaves.len() < 2 || !leaves.iter().all(|it| it.tests().all(Test::is_for_presence)) {
        return None;
    }
    let members = Members::of(leaves)?;
    let named = members.parts.iter().filter(|it| mentions(sentence, &it.name)).count();
    let finding = if named == members.parts.len() {
        let names = members.parts.iter().map(|it| &*it.name).collect_vec();
        let is_one_list = lists_together(sentence, &names);
        // Several lists may each have a quota of their own.
        if !is_one_list && names.len() > 2 {
            return None;
        }
        let finding = members.broken(bench, quota)?;
        Finding { caveat: finding.caveat.or(unless_corroborated(is_one_list)), ..finding }
    } else if matches!(quota, Quota::OneOrNone | Quota::ExactlyOne) {
        Finding { caveat: Some(Caveat::Uncorroborated), ..members.incomplete(bench)? }
    } else {
        return None;
    };
    Some(finding.report(bench))
}

impl<'p, 'm> Members<'p, 'm> {
    fn of(parts: Vec<&'p Part<'m>>) -> Option<Self> {
        let states = parts.iter().map(|it| presence(it)).collect::<Option<_>>()?;
        Some(Members { parts, states })
    }

    /// Only if the rule gives `status` when just the members in `set` are set.
    fn verdict(&self, bench: &mut Bench, set: &[usize], status: Status) -> Option<Witness> {
        let state = |(index, it): (usize, &Statement)| {
            if set.contains(&index) { it.holds.given() } else { it.fails.given() }
        };
        bench.always(&self.states.iter().enumerate().map(state).collect_vec(), status)
    }

    fn names(&self, set: &[usize]) -> String {
        enumerate(&set.iter().map(|&it| &self.parts[it].name).collect_vec(), 4)
    }

    fn broken(&self, bench: &mut Bench<'_, 'm>, quota: Quota) -> Option<Finding<'m>> {
        let all = (0..self.parts.len()).collect_vec();
        match quota {
            Quota::NotBoth | Quota::EitherButNotBoth | Quota::BothOrNeither if all.len() > 2 => {
                return None;
            }
            Quota::BothOrNeither => return self.split(bench),
            _ => {}
        }
        let refused =
            all.iter().find_map(|&it| Some((it, self.verdict(bench, &[it], Status::Fail)?)));
        if let Some((one, witness)) = refused {
            let summary = format!(
                "The rule refuses {} by itself, which the message allows",
                self.names(&[one])
            );
            // A block with a count may be there for just one of the ways.
            let caveat = bench.slice.repeat().map(|_| Caveat::MayBeMeant);
            // Among more than two, some may only go together.
            return finding(bench, summary, witness, ADVICE.into())
                .map(|it| Finding { caveat, ..it })
                .filter(|_| all.len() == 2 || quota == Quota::OneOrMore);
        }
        let mut pairs = all.iter().copied().combinations(2);
        let together = pairs.find_map(|it| Some((self.verdict(bench, &it, Status::Pass)?, it)));
        // A rule that keeps them apart may be all that "either" asks for.
        let may_be_meant =
            matches!(quota, Quota::Either | Quota::EitherButNotBoth) && together.is_none();
        if let Some((witness, pair)) = together
            && !matches!(quota, Quota::OneOrMore | Quota::Either)
        {
            let summary = format!(
                "The rule accepts {} together, which the message forbids",
                self.names(&pair)
            );
            return finding(bench, summary, witness, ADVICE.into());
        }
        let witness = self
            .verdict(bench, &[], Status::Pass)
            .filter(|_| !matches!(quota, Quota::OneOrNone | Quota::NotBoth))?;
        let summary =
            format!("The rule passes with none of {}, which the message forbids", self.names(&all));
        let finding = finding(bench, summary, witness, ADVICE.into())?;
        Some(Finding { caveat: may_be_meant.then_some(Caveat::MayBeMeant), ..finding })
    }

    /// Values that go together, of which the rule takes one by itself.
    fn split(&self, bench: &mut Bench<'_, 'm>) -> Option<Finding<'m>> {
        let mut all = 0..self.parts.len();
        let (one, witness) =
            all.find_map(|it| Some((it, self.verdict(bench, &[it], Status::Pass)?)))?;
        let summary =
            format!("The rule accepts {} by itself, which the message forbids", self.names(&[one]));
        finding(
            bench,
            summary,
            witness,
            "Test it in both directions, as in (a == null) == (b == null).".into(),
        )
    }

    /// "Only one type", where the object has more of them than the rule counts.
    fn incomplete(&self, bench: &mut Bench<'_, 'm>) -> Option<Finding<'m>> {
        self.verdict(bench, &[0, 1], Status::Fail)?;
        let uncounted = self.uncounted(bench.slice)?;
        let wider = Members::of(self.parts.iter().copied().chain(&uncounted).collect())?;
        let pair = [0, self.parts.len()];
        let witness = wider.verdict(bench, &pair, Status::Pass)?;
        let summary = format!(
            "The rule accepts {} together, but the message allows only one",
            wider.names(&pair)
        );
        let missing = wider.names(&(self.parts.len()..wider.parts.len()).collect_vec());
        finding(bench, summary, witness, format!("Count {missing} too."))
    }

    /// The other attributes of the members' object that have the same object type as one of them.
    fn uncounted(&self, slice: &Slice) -> Option<Vec<Part<'m>>> {
        let parent = self.parts.iter().map(|it| it.place.parent()).all_equal_value().ok()??;
        let Type::Object(object) = Part::declared(slice, parent.clone())?.ty else { return None };
        let places = object.iter().map(|it| parent.clone().then(PathStep::Key(it.name.clone())));
        let is_uncounted = |it: &Part| {
            matches!(it.ty, Type::Object(_))
                && self.parts.iter().any(|member| member.ty == it.ty)
                && self.parts.iter().all(|member| member.place != it.place)
        };
        let parts = places.filter_map(|it| Part::declared(slice, it)).filter(is_uncounted);
        Some(parts.collect_vec()).filter(|it| !it.is_empty())
    }
}

fn finding<'m>(
    bench: &Bench<'_, 'm>,
    summary: String,
    witness: Witness,
    advice: String,
) -> Option<Finding<'m>> {
    let (code, at) = (Code::ConditionContradictsMessage, bench.slice.rule.condition()?);
    Some(Finding { code, at, summary, witness, advice, fix: None, caveat: None })
}
