//! Turns the bare values that a search makes up into ones that a provider is likely to take.

use itertools::Itertools;
use smol_str::{SmolStr, format_smolstr};
use tfcond_model::secrets::sounds_secret;
use tfcond_model::{Rule, Status, Symbol};
use tfcond_value::{Type, Value};

use super::arguments::Argument;
use super::forms::{Cloud, Name, catalogue, with_variants};
use super::leaves::{Assignment, Leaf, overlaid, rebuilt, texts};
use super::trial::{Aim, Bench, validations, words};
use super::vocabulary::Vocabulary;
use crate::fuzz::plainest;

/// For a string that nothing is known of, in the spellings that rules ask for.
const WORDS: [&str; 5] = ["example", "example2", "example-name", "Example", "EXAMPLE"];
/// Numbers from here on are unlikely to occur in a module.
const FIRST_MARKER: usize = 7001;
/// An input with more made-up parts is a test of length, and stays as it is.
const MOST_LEAVES: usize = 60;
/// For each part, of the values that the module's files suggest.
const MOST_SUGGESTIONS: usize = 8;

/// Inputs, and how many of their parts a provider may well refuse.
#[derive(Clone)]
pub(super) struct Proposal {
    pub(super) inputs: Assignment,
    pub(super) doubts: usize,
}

pub(super) struct Realism<'a> {
    pub(super) bench: &'a Bench<'a>,
    pub(super) vocabulary: &'a Vocabulary,
    pub(super) clouds: &'a [Cloud],
}

impl Realism<'_> {
    /// Changes the parts of `own` that no sample has, as far as no validation minds.
    pub(super) fn improve(&self, shared: &Assignment, own: &Assignment, aim: Aim) -> Proposal {
        let mut draft = Draft::new(self.bench, shared, own, aim);
        draft.offer(own.iter().map(|(name, it)| (name.clone(), with_longer_keys(it))).collect());
        let mut leaves = Leaf::all(&self.bench.root.module, &draft.own);
        leaves.retain(|leaf| !self.vocabulary.sampled(leaf).contains(&leaf.value));
        if leaves.len() > MOST_LEAVES {
            return Proposal { inputs: own.clone(), doubts: leaves.len() };
        }

        // A value that differs from all others shows which arguments it ends up in.
        let mut traced = draft.clone();
        let mut markers = Vec::new();
        for (index, leaf) in leaves.iter().enumerate() {
            let marker = match leaf.value.as_str() {
                Some(_) => Value::string(format_smolstr!("marker{index}")),
                None => Value::from(FIRST_MARKER + index),
            };
            markers.push(if traced.offer_leaf(leaf, &marker) {
                marker
            } else {
                leaf.value.clone()
            });
        }
        let arguments = if leaves.is_empty() {
            Vec::new()
        } else {
            self.bench.arguments(&overlaid(shared, &traced.own), aim)
        };

        let mut doubts = 0;
        for (leaf, marker) in leaves.iter().zip(markers) {
            let text = texts(&marker);
            let uses = arguments.iter().filter(|it| text.contains(&it.text)).collect_vec();
            let is_likely = if leaf.value.as_str().is_some() {
                self.improve_text(&mut draft, leaf, &uses)
            } else {
                self.improve_number(&mut draft, leaf, &uses, &marker)
            };
            doubts += usize::from(!is_likely && !uses.is_empty());
        }
        Proposal { inputs: draft.own, doubts }
    }

    /// Returns whether a provider is likely to take the result.
    fn improve_text(&self, draft: &mut Draft, leaf: &Leaf, uses: &[&Argument]) -> bool {
        let forms = self.forms(leaf, uses);
        let has_form = !forms.is_empty();
        let is_choice = leaf.name.is_choice() || uses.iter().any(|it| it.name.is_choice());
        let mut likely = self.suggestions(leaf);
        likely.extend(forms.into_iter().map(Value::string));
        if !self.is_secret(leaf) && (is_choice || leaf.value.as_str() != Some(WORDS[0])) {
            likely.extend(self.vocabulary.described(leaf).iter().take(MOST_SUGGESTIONS).cloned());
        }
        let is_rejected = draft.is_rejected(leaf);
        let text = leaf.value.as_str().unwrap_or_default();
        // The search may have picked one of the values that a rule lists, or just a prefix.
        let is_prefix = text.ends_with([':', '/', '-', '.']);
        let is_listed =
            text.len() > 1 && !is_prefix && self.vocabulary.is_literal(text) && draft.penalty == 0;
        if is_listed && !has_form {
            return true;
        }
        let was_any_likely = !likely.is_empty();
        if draft.choose(leaf, likely) {
            return true;
        }
        if is_rejected && (was_any_likely || draft.is_named_by_rule(leaf)) {
            return draft.choose(leaf, [Value::string("invalid")]);
        }
        if draft.choose(leaf, WORDS.map(Value::string)) {
            return !has_form && !is_choice;
        }
        if is_listed {
            return true;
        }
        let is_matched =
            !is_rejected && draft.choose(leaf, catalogue().into_iter().map(Value::string));
        is_matched || !has_form && text.len() > 2
    }

    /// Returns whether a provider is likely to take the result.
    fn improve_number(
        &self,
        draft: &mut Draft,
        leaf: &Leaf,
        uses: &[&Argument],
        marker: &Value,
    ) -> bool {
        // Without a marker, an argument may have the same number by chance.
        let is_bounded = *marker == leaf.value;
        let uses = if is_bounded { &[] } else { uses };
        let names = uses.iter().map(|it| &it.name).chain([&leaf.name]);
        let usual = names.filter_map(Name::number).map(Value::from);
        if draft.choose(leaf, self.suggestions(leaf).into_iter().chain(usual)) {
            return true;
        }
        // A rule that bounds a number tends to have the provider's bounds.
        is_bounded || !draft.clone().offer_leaf(leaf, &Value::from(-1))
    }

    /// A cloud's own term comes first: `storage_account_id` says more than the `scope` that it is.
    fn forms(&self, leaf: &Leaf, uses: &[&Argument]) -> Vec<String> {
        let used = uses.iter().filter_map(|it| it.cloud).collect_vec();
        let clouds = if used.is_empty() { self.clouds } else { &used };
        let mut forms = leaf.name.texts_of_clouds(clouds);
        forms.extend(uses.iter().flat_map(|it| it.name.texts(it.cloud.as_slice())));
        forms.extend(leaf.name.texts(clouds));
        with_variants(forms.into_iter().unique().collect())
    }

    fn suggestions(&self, leaf: &Leaf) -> Vec<Value> {
        if self.is_secret(leaf) {
            return Vec::new();
        }
        let mut values: Vec<Value> = Vec::new();
        for value in self.vocabulary.sampled(leaf).iter().chain(self.vocabulary.mentioned(leaf)) {
            if value.ty() == leaf.value.ty() && !values.contains(value) {
                values.push(value.clone());
            }
        }
        values.truncate(MOST_SUGGESTIONS);
        values
    }

    fn is_secret(&self, leaf: &Leaf) -> bool {
        let root = self.bench.root;
        sounds_secret(&leaf.attribute)
            || root.secrets.is_all_of(&root.module.variables[&leaf.variable])
    }
}

/// The inputs of one run while they are being improved.
#[derive(Clone)]
struct Draft<'a> {
    bench: &'a Bench<'a>,
    shared: &'a Assignment,
    own: Assignment,
    aim: Aim<'a>,
    /// The validations that may read `own`.
    rules: Vec<&'a Rule>,
    /// How far their verdicts are from the wanted ones.
    penalty: usize,
    /// What has been chosen so far, each with the collection that it is in.
    chosen: Vec<(SmolStr, Vec<usize>, Value)>,
}

impl<'a> Draft<'a> {
    fn new(bench: &'a Bench, shared: &'a Assignment, own: &Assignment, aim: Aim<'a>) -> Draft<'a> {
        let module = &bench.root.module;
        let may_change = |symbol: &Symbol| match *symbol {
            Symbol::Variable(index) => own.contains_key(&module.variables[index].name),
            _ => true,
        };
        let rules = validations(bench.root).filter(|it| it.reads.iter().any(may_change)).collect();
        let (own, chosen) = (own.clone(), Vec::new());
        let mut draft = Draft { bench, shared, own, aim, rules, penalty: 0, chosen };
        draft.penalty = draft.penalty_of(&draft.own);
        draft
    }

    /// Takes the first candidate that the validations like best, unless they like it less than what
    /// is there. Returns whether it took one.
    fn choose(&mut self, leaf: &Leaf, candidates: impl IntoIterator<Item = Value>) -> bool {
        let around = leaf.positions.split_last().map_or(&[][..], |(_, around)| around);
        let entry = |value: &Value| (leaf.attribute.clone(), around.to_vec(), value.clone());
        let mut best: Option<(usize, Value)> = None;
        for candidate in candidates.into_iter().filter(|it| !self.chosen.contains(&entry(it))) {
            let penalty = self.penalty_of(&self.with(leaf, &candidate));
            if best.as_ref().is_none_or(|(least, _)| penalty < *least) {
                best = Some((penalty, candidate));
            }
            if penalty == 0 {
                break;
            }
        }
        let Some((_, value)) = best else { return false };
        if !self.offer_leaf(leaf, &value) {
            return false;
        }
        self.chosen.push(entry(&value));
        true
    }

    fn offer_leaf(&mut self, leaf: &Leaf, value: &Value) -> bool {
        self.offer(self.with(leaf, value))
    }

    /// Takes `own` unless the validations like it less.
    fn offer(&mut self, own: Assignment) -> bool {
        let penalty = self.penalty_of(&own);
        if penalty > self.penalty {
            return false;
        }
        (self.own, self.penalty) = (own, penalty);
        true
    }

    fn with(&self, leaf: &Leaf, value: &Value) -> Assignment {
        let mut own = self.own.clone();
        leaf.set(&mut own, value.clone());
        own
    }

    fn is_rejected(&self, leaf: &Leaf) -> bool {
        let index = self.bench.root.module.variables.get_index_of(&leaf.variable);
        index.map(Symbol::Variable) == self.aim.expected_failure()
    }

    fn is_named_by_rule(&self, leaf: &Leaf) -> bool {
        self.aim.verdict().is_some_and(|(rule, _)| words(rule).contains(leaf.attribute.as_str()))
    }

    fn penalty_of(&self, own: &Assignment) -> usize {
        let statuses = self.bench.statuses(&overlaid(self.shared, own), &self.rules);
        let penalty = |(&rule, status): (&&Rule, Status)| match (self.aim.verdict(), status) {
            (Some((aimed, wanted)), _) if std::ptr::eq(aimed, rule) => {
                if status == wanted {
                    0
                } else {
                    10_000
                }
            }
            (_, Status::Error) => 100,
            (_, Status::Fail) => 1,
            (_, Status::Unknown | Status::Pass) => 0,
        };
        self.rules.iter().zip(statuses).map(penalty).sum()
    }
}

/// Keys often become names, and one letter is too short for most. A string that equals such a key
/// may refer to it, and changes with it.
fn with_longer_keys(value: &Value) -> Value {
    let short = plainest(&Type::String);
    if *value == short {
        return Value::string(WORDS[0]);
    }
    let Some(entries) = value.as_entries() else {
        return rebuilt(value, |_, part| with_longer_keys(part));
    };
    Value::object(entries.iter().map(|(key, part)| {
        let key = if short.as_str() == Some(key) { WORDS[0] } else { key.as_str() };
        (key, with_longer_keys(part))
    }))
}
