//! Finds the conditions that an edit of a file changes, and leaves out what is plainly no fix.

use std::iter::zip;

use itertools::Itertools;

use crate::rules::{Rule, Token, rules};

pub(crate) struct Change {
    pub(crate) before: Rule,
    pub(crate) after: Rule,
}

pub(crate) fn possible_fixes(before: &str, after: &str) -> Vec<Change> {
    if !before.contains("error_message") || condition_texts(before) == condition_texts(after) {
        return Vec::new();
    }
    let mut changes = changes(rules(before), rules(after));
    changes.retain(|it| !it.is_new_policy() && !it.is_rename(before));
    changes
}

/// A rough cut, which spares most files the parser.
fn condition_texts(text: &str) -> Vec<&str> {
    let starts = text.match_indices(" condition ").map(|(start, _)| &text[start..]);
    starts.filter_map(|it| it.split("error_message").next()).collect()
}

/// Pairs the rules of each block: by their condition, then by their message, then in order.
fn changes(mut before: Vec<Rule>, mut after: Vec<Rule>) -> Vec<Change> {
    take_pairs(&mut before, &mut after, |old, new| old.condition == new.condition);
    let mut changes = take_pairs(&mut before, &mut after, |old, new| old.message == new.message);
    let (old_counts, new_counts) = (count_by_owner(&before), count_by_owner(&after));
    changes.extend(take_pairs(&mut before, &mut after, |old, _| {
        old_counts[&old.owner] == new_counts[&old.owner]
    }));
    changes
}

fn count_by_owner(rules: &[Rule]) -> std::collections::HashMap<String, usize> {
    rules.iter().counts_by(|it| it.owner.clone())
}

fn take_pairs(
    before: &mut Vec<Rule>,
    after: &mut Vec<Rule>,
    is_pair: impl Fn(&Rule, &Rule) -> bool,
) -> Vec<Change> {
    let mut pairs = Vec::new();
    for old in std::mem::take(before) {
        match after.iter().position(|new| old.owner == new.owner && is_pair(&old, new)) {
            Some(index) => pairs.push(Change { before: old, after: after.remove(index) }),
            None => before.push(old),
        }
    }
    pairs
}

impl Change {
    /// The tokens that go and those that come, without names: equal for a repeated mistake.
    pub(crate) fn shape(&self) -> [Vec<Token>; 2] {
        let (old, new) = (&self.before.condition, &self.after.condition);
        [surplus(old, new), surplus(new, old)]
    }

    /// Only choices or bounds change, and the message with them.
    fn is_new_policy(&self) -> bool {
        self.before.message != self.after.message
            && self.differs_only(|pair| {
                matches!(
                    pair,
                    (Token::Choices(_), Token::Choices(_)) | (Token::Number(_), Token::Number(_))
                )
            })
    }

    /// Only names change, to ones that the file did not have.
    fn is_rename(&self, old_file: &str) -> bool {
        let words = || old_file.split(|it: char| !it.is_alphanumeric() && it != '_');
        self.differs_only(|pair| match pair {
            (Token::Name(_), Token::Name(new)) => !words().contains(new.as_str()),
            _ => false,
        })
    }

    fn differs_only(&self, is_allowed: impl Fn((&Token, &Token)) -> bool) -> bool {
        let (old, new) = (&self.before.condition, &self.after.condition);
        old.len() == new.len() && zip(old, new).filter(|(old, new)| old != new).all(is_allowed)
    }
}

fn surplus(tokens: &[Token], others: &[Token]) -> Vec<Token> {
    let (counts, other_counts) = (tokens.iter().counts(), others.iter().counts());
    let is_surplus = |it: &&Token| counts[it] > other_counts.get(it).copied().unwrap_or(0);
    let unnamed = tokens.iter().filter(|it| !matches!(it, Token::Name(_)));
    unnamed.filter(is_surplus).sorted().dedup().cloned().collect()
}
