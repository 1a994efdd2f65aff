//! Names, orders and writes the runs that were found.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use tfcond_model::wording::excerpt;
use tfcond_model::{Location, Root, Rule};

use super::hcl::Body;
use super::mocks::Mocks;
use super::realism::Proposal;
use super::trial::Aim;
use crate::context::ModuleContext;

/// Where the text of a comment is wrapped.
const COMMENT_WIDTH: usize = 98;

/// A run for which no inputs were found.
pub struct MissingRun {
    pub rule: Location,
    pub description: String,
}

pub(super) struct Runs<'a> {
    context: &'a ModuleContext<'a>,
    root: &'a Root,
    runs: Vec<FoundRun<'a>>,
    /// A comment for each run that is missing.
    gaps: Vec<String>,
}

struct FoundRun<'a> {
    /// Those with the same inputs and the same expected failure share a run.
    rules: Vec<&'a Rule>,
    aim: Aim<'a>,
    proposal: Proposal,
}

impl<'a> Runs<'a> {
    pub(super) fn new(context: &'a ModuleContext<'a>, root: &'a Root) -> Runs<'a> {
        Runs { context, root, runs: Vec::new(), gaps: Vec::new() }
    }

    pub(super) fn add(&mut self, rule: &'a Rule, aim: Aim<'a>, proposal: Proposal) {
        let is_same = |run: &&mut FoundRun| {
            run.proposal.inputs == proposal.inputs
                && run.aim.expected_failure() == aim.expected_failure()
        };
        match self.runs.iter_mut().find(is_same) {
            Some(run) => run.rules.push(rule),
            None => self.runs.push(FoundRun { rules: vec![rule], aim, proposal }),
        }
    }

    pub(super) fn add_gap(&mut self, rule: &Rule, aim: Aim) -> MissingRun {
        let adjective = if aim.expected_failure().is_some() { "failing" } else { "passing" };
        let description =
            format!("no {adjective} run for {}", self.root.module.address(rule.owner));
        self.gaps.push(format!("# Found {description}: {}", self.condition(rule)));
        MissingRun { rule: rule.block.header_location(), description }
    }

    /// Returns how many runs there are.
    pub(super) fn write(mut self, file: &mut Body, mocks: &Mocks) -> usize {
        // An error skips the rest of the file, so those that give providers the most to refuse go last.
        self.runs.sort_by_key(|run| {
            (
                run.proposal.doubts > 0,
                !run.is_of_shared_inputs(),
                run.aim.expected_failure().is_none(),
            )
        });
        let mut names = FxHashSet::default();
        for run in &self.runs {
            let mut name = self.name(run);
            while !names.insert(name.clone()) {
                name += "_too";
            }
            let mut comments = run.rules.iter().map(|rule| comment(&self.summary(rule)));
            let comments =
                if run.is_of_shared_inputs() { String::new() } else { comments.join("") };
            let expected = run.aim.expected_failure().map(|it| self.root.module.address(it));
            let body = mocks.run(&run.proposal.inputs, expected.as_deref());
            file.block(&format!("{comments}run \"{name}\""), &body);
        }
        if !self.gaps.is_empty() {
            file.text(self.gaps.join("\n"));
        }
        self.runs.len()
    }

    fn name(&self, run: &FoundRun) -> String {
        if run.is_of_shared_inputs() {
            return "accepts_the_base_inputs".to_owned();
        }
        let rule = run.rules[0];
        let verb = if run.aim.expected_failure().is_some() { "rejects" } else { "accepts" };
        let address = self.root.module.address(rule.owner);
        let name = format!("{verb}_{}", address.trim_start_matches("var."));
        match self.context.rules_of(rule.owner) {
            [_] => name,
            _ => format!("{name}_{}", 1 + self.context.position_of(rule)),
        }
    }

    /// The rule's message if that is plain text, and else its condition.
    fn summary(&self, rule: &Rule) -> String {
        let is_secret = !self.root.masks(&rule.block.location()).is_empty();
        match rule.message().and_then(|it| it.as_text()) {
            Some(message) if !is_secret && !message.trim().is_empty() => message.to_owned(),
            _ => self.condition(rule),
        }
    }

    fn condition(&self, rule: &Rule) -> String {
        excerpt(&self.root.quote(&rule.condition_location())).replace(char::is_control, " ")
    }
}

/// Lines of comment, each with its line break.
fn comment(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.replace(char::is_control, " ").split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < COMMENT_WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| format!("# {line}\n")).join("")
}

impl FoundRun<'_> {
    fn is_of_shared_inputs(&self) -> bool {
        self.proposal.inputs.is_empty() && self.aim.expected_failure().is_none()
    }
}
