//! Holds our answer to the real program's, as far as that shows it: it stops at a failure, and we
//! judge each rule by itself.

use itertools::Itertools;

use super::configuration::{Configuration, Rule};
use super::ours::{Ours, Verdict};
use super::theirs::{DEFAULT, Diagnostic, Theirs};

/// The reasons that `docs/scenarios.md` and `docs/tests.md` give for not knowing what the real
/// program knows. The first that a reason contains is counted.
const DOCUMENTED_UNKNOWNS: &[&str] = &[
    "it fails only if this instance exists",
    "it is for the provider of",
    "terraform_data has it only after apply",
    "takes effect only at apply",
    "an earlier run's error makes Terraform skip it",
    "a test file has an error",
    "a var file has an error",
    "OpenTofu reads an output that its plan does not know",
    "OpenTofu may give an assertion this variable unconverted",
    "is overridden by the test",
    "the test overrides its module",
    "a module has an error",
    "an output has no valid value",
    "it may lack a value for a variable",
    "may lose the default of an ephemeral variable",
    "OpenTofu may refuse a sensitive or ephemeral value",
    "it reads an output that an earlier plan may not know",
    "one expected failure may stop the plan before another",
    "an expected failure may come before the apply",
    "an expected failure may stop the apply half-way",
    "an expected failure may stop the plan before it",
];

#[derive(Default)]
pub(super) struct Comparison {
    pub(super) differences: Vec<String>,
    /// An entry for each thing compared and each unknown, to be counted.
    pub(super) tally: Vec<String>,
}

pub(super) fn compare(configuration: &Configuration, theirs: &Theirs, ours: &Ours) -> Comparison {
    let mut comparer =
        Comparer { configuration, theirs, ours, excused: Vec::new(), found: Comparison::default() };
    if let Some(crash) = &theirs.crash {
        comparer.count(&format!("left out: {} crashed: {crash}", configuration.program.name()));
        return comparer.found;
    }
    let errors = theirs.diagnostics.iter().filter(|it| it.is_error);
    for summary in errors.map(|it| &it.summary).unique() {
        comparer.count(&format!("error met: {summary}"));
    }
    // Terraform reports the file and may go on without it, with inputs that nobody gave.
    if configuration.has_broken_var_file {
        comparer.count("left out: the verdicts beside a var file that does not parse");
    } else {
        theirs.diagnostics.iter().for_each(|diagnostic| comparer.diagnostic(diagnostic));
        theirs.checks.iter().for_each(|(address, status)| comparer.check(address, status));
    }
    comparer.runs();
    comparer.exit_status();
    comparer.found
}

struct Comparer<'a> {
    configuration: &'a Configuration,
    theirs: &'a Theirs,
    ours: &'a Ours,
    /// The scenarios that fail for something that we need not know.
    excused: Vec<&'a str>,
    found: Comparison,
}

impl<'a> Comparer<'a> {
    /// A rule that it reports as failed, we must.
    fn diagnostic(&mut self, diagnostic: &'a Diagnostic) {
        let (Some(rule), Some(scenario)) = (&diagnostic.rule, &diagnostic.scenario) else { return };
        match diagnostic.failure() {
            Some(message) => self.failure(diagnostic, rule, scenario, message),
            // It did not get to the values, which shows in the run's outcome.
            None if diagnostic.summary.starts_with("Unknown condition") => {}
            None if diagnostic.is_error => self.error(diagnostic, rule, scenario),
            None => {}
        }
    }

    fn error(&mut self, diagnostic: &Diagnostic, rule: &Rule, scenario: &'a str) {
        let verdicts = self.verdicts(scenario).filter(|it| it.rule() == *rule).collect_vec();
        if verdicts.iter().any(|it| it.is_failure()) || self.has_error_at(rule) {
            self.count("verdict: error");
        } else if let Some(unknown) = verdicts.iter().find(|it| it.status == "unknown") {
            self.unknown(unknown);
            self.excused.push(scenario);
        } else {
            let ours = verdicts.iter().map(|it| &it.status).unique().collect_vec();
            let summary = &diagnostic.summary;
            self.differ(format!(
                "{rule} has an error in {scenario} ({summary}), and we have {ours:?}"
            ));
        }
    }

    fn failure(&mut self, diagnostic: &Diagnostic, rule: &Rule, scenario: &'a str, message: &str) {
        let verdicts = self.verdicts(scenario).filter(|it| it.rule() == *rule).collect_vec();
        let failed = verdicts.iter().filter(|it| it.status == "fail").collect_vec();
        // Each program has its own words in place of a message that it withholds or cannot make.
        let is_withheld = !message.starts_with("Rule");
        if failed.iter().any(|it| it.message == message)
            || (is_withheld && verdicts.iter().any(|it| it.is_failure()))
        {
            self.count("verdict: fail");
        } else if failed.iter().any(|it| it.message.contains("(unknown)")) {
            self.count("unknown message of a verdict that fails");
        } else if self.configuration.has_secrets()
            && failed.iter().any(|it| it.message.contains("(sensitive"))
        {
            self.count("verdict: fail, with a value withheld that the real program shows");
        } else if let Some(unknown) = verdicts.iter().find(|it| it.status == "unknown") {
            self.unknown(unknown);
            if diagnostic.is_error {
                self.excused.push(scenario);
            }
        } else if failed.is_empty() && self.has_error_at(rule) && self.is_before_planning(scenario)
        {
            self.count("verdict: fail, while validating");
        } else {
            let ours = verdicts.iter().map(|it| (&it.status, &it.message)).unique().collect_vec();
            self.differ(format!(
                "{rule} fails in {scenario} with {message:?}, and we have {ours:?}"
            ));
        }
    }

    /// An instance that it reached and passed, we must judge and not fail.
    fn check(&mut self, address: &str, status: &str) {
        let verdicts = self.verdicts(DEFAULT).filter(|it| it.address == address).collect_vec();
        if status == "fail" && verdicts.iter().all(|it| it.status == "pass") {
            self.differ(format!("{address} fails, and not for us"));
        }
        if status != "pass" {
            return;
        }
        if verdicts.is_empty() && self.theirs.plan_succeeds {
            self.differ(format!("{address} passes, and we have no verdict"));
        }
        for verdict in verdicts {
            self.passed(verdict);
        }
    }

    fn passed(&mut self, verdict: &Verdict) {
        let Verdict { address, scenario, status, .. } = verdict;
        match status.as_str() {
            "pass" => self.count("verdict: pass"),
            "unknown" => self.unknown(verdict),
            _ => self.differ(format!(
                "{} passes for {address} in {scenario}, and we have {status}",
                verdict.rule()
            )),
        }
    }

    fn runs(&mut self) {
        for (scenario, status) in &self.theirs.runs {
            let ours = self.ours.runs.iter().find(|it| it.scenario() == *scenario);
            match (status.as_str(), ours.map_or("none", |it| it.status.as_str())) {
                ("pass", "pass") => self.count("run: pass"),
                ("fail" | "error", "fail") => self.count("run: fail"),
                ("skip", "unknown" | "fail") => self.count("run: skipped"),
                ("skip", _) if self.follows_excused_run(scenario) => self.count("run: skipped"),
                (_, "unknown") => self.unknown_run(scenario, status, &ours.unwrap().reason),
                ("error", "pass") if self.is_failed_by_provider(scenario) => {
                    self.count("run: passes its rules, and the provider fails it");
                    self.excused.push(scenario);
                }
                (_, ours) => {
                    let cause = self.their_error(Some(scenario));
                    self.differ(format!(
                        "run {scenario} is {status} ({cause}), and we have {ours}"
                    ));
                }
            }
            if status == "pass" || status == "fail" {
                self.assertions(scenario);
            }
        }
        for run in self.ours.runs.iter().filter(|it| it.status == "pass") {
            let scenario = run.scenario();
            if self.theirs.runs.iter().all(|(it, _)| *it != scenario) {
                let cause = self.their_error(None);
                self.differ(format!("run {scenario} never starts ({cause}), and we have pass"));
            }
        }
    }

    /// A run that got to its assertions passed those that it says nothing of.
    fn assertions(&mut self, scenario: &'a str) {
        let diagnostics =
            self.theirs.diagnostics.iter().filter(|it| it.scenario.as_deref() == Some(scenario));
        let reported = diagnostics.filter_map(|it| it.rule.clone()).collect_vec();
        for verdict in self.verdicts(scenario) {
            let rule = verdict.rule();
            if rule.filename.ends_with("test.hcl") && !reported.contains(&rule) {
                self.passed(verdict);
            }
        }
    }

    fn unknown_run(&mut self, scenario: &'a str, status: &str, reason: &str) {
        if status != "pass" {
            self.excused.push(scenario);
        }
        match documented(reason) {
            Some(reason) => self.count(&format!("unknown run that is {status}: {reason}")),
            None => {
                let cause = self.their_error(Some(scenario));
                self.differ(format!(
                    "run {scenario} is {status} ({cause}), and unknown for us: {reason:?}"
                ));
            }
        }
    }

    fn unknown(&mut self, verdict: &Verdict) {
        match documented(&verdict.message) {
            Some(reason) => self.count(&format!("unknown verdict: {reason}")),
            None => self.differ(format!(
                "{} is decided in {}, and we have {:?}",
                verdict.rule(),
                verdict.scenario,
                verdict.message
            )),
        }
    }

    fn exit_status(&mut self) {
        let Theirs { plan_succeeds, tests_succeed, .. } = *self.theirs;
        let program = self.configuration.program.name();
        let outcome = |succeeds| if succeeds { "succeeds" } else { "fails" };
        self.count(&format!("{program} plan {}", outcome(plan_succeeds)));
        if let Some(succeeds) = tests_succeed {
            self.count(&format!("{program} test {}", outcome(succeeds)));
        }
        match (plan_succeeds && tests_succeed != Some(false), self.ours.exit_status) {
            (true, Some(0)) | (false, Some(1)) => {}
            // A bad option or var file.
            (false, Some(2)) if !plan_succeeds && !self.configuration.options.is_empty() => {}
            (false, Some(0)) if self.every_failure_is_excused() => {
                self.count("exit status 0, since the failure is unknown")
            }
            (true, status) => {
                let errors = self.ours.diagnostics.iter().filter(|it| it.severity == "error");
                let errors =
                    errors.map(|it| format!("{}: {}", it.code, it.summary)).unique().join("; ");
                self.differ(format!("it succeeds, and we exit with {status:?} ({errors})"));
            }
            (false, status) => {
                let errors = self.theirs.diagnostics.iter().filter(|it| it.is_error);
                let errors = errors.map(|it| &it.summary).unique().join("; ");
                self.differ(format!("it fails ({errors}), and we exit with {status:?}"));
            }
        }
    }

    fn every_failure_is_excused(&self) -> bool {
        let runs =
            self.theirs.runs.iter().filter(|(_, status)| status == "fail" || status == "error");
        let mut failed = runs.map(|(scenario, _)| scenario.as_str()).collect_vec();
        if !self.theirs.plan_succeeds {
            failed.push(DEFAULT);
        }
        !failed.is_empty() && failed.iter().all(|it| self.excused.contains(it))
    }

    /// Terraform 1.15 makes up one `id` for a mocked plan, and another for its apply.
    fn is_failed_by_provider(&self, scenario: &str) -> bool {
        self.their_error(Some(scenario)) == "Provider produced inconsistent final plan"
    }

    fn follows_excused_run(&self, scenario: &str) -> bool {
        let earlier = self.theirs.runs.iter().take_while(|(it, _)| it != scenario);
        let cause = earlier.filter(|(_, status)| status == "error").last();
        cause.is_some_and(|(cause, _)| self.excused.contains(&cause.as_str()))
    }

    /// Validation also judges modules that turn out to have no instance, and so no verdict.
    fn is_before_planning(&self, scenario: &str) -> bool {
        scenario != DEFAULT || self.theirs.checks.is_empty()
    }

    fn has_error_at(&self, rule: &Rule) -> bool {
        let errors = self.ours.diagnostics.iter().filter(|it| it.severity == "error");
        errors
            .filter_map(|it| self.configuration.rule_at(&it.range.filename, it.range.start.line))
            .contains(rule)
    }

    fn their_error(&self, scenario: Option<&str>) -> String {
        let errors = self
            .theirs
            .diagnostics
            .iter()
            .filter(|it| it.is_error && it.scenario.as_deref() == scenario);
        errors.map(|it| &it.summary).unique().join("; ")
    }

    fn verdicts(&self, scenario: &'a str) -> impl Iterator<Item = &'a Verdict> + use<'a> {
        self.ours.results.iter().filter(move |it| it.scenario == scenario)
    }

    fn count(&mut self, what: &str) {
        self.found.tally.push(what.to_owned());
    }

    fn differ(&mut self, difference: String) {
        self.found.differences.push(difference);
    }
}

fn documented(reason: &str) -> Option<&'static str> {
    DOCUMENTED_UNKNOWNS.iter().copied().find(|it| reason.contains(it))
}
