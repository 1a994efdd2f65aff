//! A short summary of each rule's verdicts, such as `✓ 3  ✗ prod`, and each run's outcome.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use tfcond_model::{Located, Location, Role, RuleKind, ScenarioKind, SourceFile, Status};
use tfcond_syntax::{Block, TextRange, TextSize};

use crate::wording::symbol;
use crate::{Analysis, Judgement, RuleResult};

const MOST_NAMES: usize = 2;
const LONGEST_NAME: usize = 24;

#[derive(Debug, Clone)]
pub struct InlayHint {
    /// Right after the block's opening brace.
    pub location: Location,
    pub label: String,
}

impl Analysis {
    /// Judges nothing, so that it never has to wait.
    pub fn inlay_hints(&self, path: &Path, judgements: &[Arc<Judgement>]) -> Vec<InlayHint> {
        let Some(file) = self.source(path) else { return Vec::new() };
        let mut hints = of_rules(&file, judgements);
        if file.role == Role::Test {
            hints.extend(of_runs(&file, judgements));
            hints.sort_by_key(|hint| hint.location.range.start());
        }
        hints
    }
}

impl InlayHint {
    fn new(file: &Arc<SourceFile>, block: TextRange, label: String) -> Option<InlayHint> {
        let (header, _) = file.text[block].split_once('{')?;
        let end = block.start() + TextSize::of(header) + TextSize::of('{');
        Some(InlayHint { location: file.locate(TextRange::empty(end)), label })
    }
}

/// A judgement of an earlier version of the file counts for the runs that have kept their names.
fn of_runs(file: &Arc<SourceFile>, judgements: &[Arc<Judgement>]) -> Vec<InlayHint> {
    let judged = judgements.iter().flat_map(|it| it.runs_in(&file.path));
    // OpenTofu lets runs share a name.
    let mut by_name: FxHashMap<_, VecDeque<_>> = FxHashMap::default();
    judged.for_each(|run| by_name.entry(run.name).or_default().push_back(run.outcome));
    let hint = |block: Located<Block>| {
        let outcome = by_name.get_mut(&block.labels.first()?.text)?.pop_front()?;
        let gist = outcome.gist().map(|it| format!(": {it}")).unwrap_or_default();
        let label = if outcome.would_pass() {
            format!("{} {}", symbol(Status::Pass), Status::Pass.name())
        } else {
            format!("{} {}{gist}", outcome.symbol(), outcome.name())
        };
        InlayHint::new(file, block.location().range, label)
    };
    file.blocks().filter(|block| block.kind.text == "run").filter_map(hint).collect()
}

/// A judgement of an earlier version of the file counts as long as that had as many rules.
fn of_rules(file: &Arc<SourceFile>, judgements: &[Arc<Judgement>]) -> Vec<InlayHint> {
    let path = &*file.path;
    let rules = rules_of(file);
    let mut results: Vec<Vec<&RuleResult>> = vec![Vec::new(); rules.len()];
    let mut is_judged = false;
    for judgement in judgements.iter().filter(|it| !rules.is_empty() && it.reads(path)) {
        let is_here = |it: &&RuleResult| it.rule.file.path.as_os_str() == path.as_os_str();
        let mut own = judgement.counted_results().filter(is_here).peekable();
        let earlier = match own.peek() {
            Some(it) if !Arc::ptr_eq(&it.rule.file, file) => Some(rules_of(&it.rule.file)),
            _ => None,
        };
        let judged = earlier.as_ref().unwrap_or(&rules);
        if judged.len() != rules.len() {
            return Vec::new();
        }
        is_judged = true;
        for result in own {
            let start = result.rule.range.start();
            if let Ok(index) = judged.binary_search_by_key(&start, |it| it.start()) {
                results[index].push(result);
            }
        }
    }
    if !is_judged {
        return Vec::new();
    }
    let hint = |(&rule, results): (_, Vec<_>)| InlayHint::new(file, rule, label(&results));
    rules.iter().zip(results).filter_map(hint).collect()
}

/// In the order of the file.
fn rules_of(file: &Arc<SourceFile>) -> Vec<TextRange> {
    let mut rules = Vec::new();
    for Located { site, node } in file.blocks() {
        let holders = [&node].into_iter().chain(node.body.blocks_of("lifecycle"));
        let scoped = node.body.blocks_of("data").flat_map(|it| it.body.blocks_of("lifecycle"));
        let inner = holders.chain(scoped).flat_map(|holder| &holder.body.blocks);
        // A provider's schema may have a block of such a name.
        let is_rule = |it: &&Arc<Block>| {
            RuleKind::of_block(&it.kind.text).is_some() && it.body.attribute("condition").is_some()
        };
        rules.extend(inner.filter(is_rule).map(|rule| rule.range + site.start));
    }
    rules.sort_unstable_by_key(|rule| rule.start());
    rules
}

fn label(results: &[&RuleResult]) -> String {
    let (excused, counted): (Vec<&RuleResult>, Vec<_>) =
        results.iter().partition(|it| it.is_excused);
    let groups = counted.into_iter().into_group_map_by(|it| it.status);
    let mut parts = Vec::new();
    for status in [Status::Pass, Status::Fail, Status::Error, Status::Unknown] {
        let Some(group) = groups.get(&status) else { continue };
        let what = match results {
            [only] if !status.is_bad() || short_name(only).is_none() => status.name().to_owned(),
            _ if status.is_bad() => names_or_count(group),
            _ => group.len().to_string(),
        };
        // Nobody has to look up a tick or a cross.
        let words = match status {
            _ if what == status.name() => what,
            Status::Pass | Status::Fail => what,
            Status::Error => format!("error: {what}"),
            Status::Unknown => format!("{what} unknown"),
        };
        parts.push(format!("{} {words}", symbol(status)));
    }
    if !excused.is_empty() {
        parts.push(format!("({} expected to fail)", excused.len()));
    }
    if parts.is_empty() { "no instance".to_owned() } else { parts.join("  ") }
}

fn names_or_count(results: &[&RuleResult]) -> String {
    let names = results.iter().map(|it| short_name(it).unwrap_or_else(|| it.scenario.to_string()));
    let names = names.unique().take(MOST_NAMES + 1).collect_vec();
    if names.len() > MOST_NAMES { results.len().to_string() } else { names.join(", ") }
}

/// The scenario; or in the default one, the instance, if there are several.
fn short_name(result: &RuleResult) -> Option<String> {
    let name = match result.scenario_kind {
        ScenarioKind::Default => result.address.instance_name()?,
        ScenarioKind::VarFile => environment_name(result.input_file.as_ref()?)?.to_owned(),
        ScenarioKind::Configured => result.scenario.to_string(),
        // An assertion stands in its run.
        ScenarioKind::TestRun if result.rule.file.role == Role::Test => return None,
        ScenarioKind::TestRun => result.run_name.as_ref()?.to_string(),
    };
    let mut name = name.replace(char::is_control, " ");
    if let Some((end, _)) = name.char_indices().nth(LONGEST_NAME) {
        name.replace_range(end.., "…");
    }
    Some(name)
}

/// Such as `prod`, for `envs/prod.tfvars` and for `prod/terraform.tfvars`.
fn environment_name(var_file: &Path) -> Option<&str> {
    match var_file.file_name()?.to_str()?.trim_end_matches(".json").trim_end_matches(".tfvars") {
        "terraform" => var_file.parent()?.file_name()?.to_str(),
        name => Some(name),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use expect_test::{Expect, expect};

    use crate::fixture::{Fixture, ROOT};

    /// The hints of `main.tf` in `shown`, when `judged` is what was judged last.
    fn check(judged: &str, shown: &str, expected: Expect) {
        let (judgements, file) =
            (Fixture::new(judged).judgements(), Path::new(ROOT).join("main.tf"));
        let hints = Fixture::new(shown).analysis.inlay_hints(&file, &judgements);
        let lines = hints.iter().map(|it| format!("{}: {}\n", it.location.line(), it.label));
        expected.assert_eq(&lines.collect::<String>());
    }

    const SCENARIOS: &str = r#"
variable "size" {
  validation {
    condition     = var.size < 5
    error_message = "No."
  }
}
#- dev.tfvars
size = 1
#- envs/prod.tfvars
size = 9
#- tests/a.tftest.hcl
run "huge" {
  command = plan
  variables { size = 99 }
  expect_failures = [var.size]
}
"#;

    #[test]
    fn scenarios_are_counted_and_failing_ones_named() {
        check(
            SCENARIOS,
            SCENARIOS,
            expect![[r#"
                2: ✓ 1  ✗ prod  (1 expected to fail)
            "#]],
        );
    }

    #[test]
    fn an_outdated_judgement_follows_its_rules_until_their_number_changes() {
        check(
            SCENARIOS,
            &format!("locals {{}}\n{SCENARIOS}"),
            expect![[r#"
                4: ✓ 1  ✗ prod  (1 expected to fail)
            "#]],
        );
        let another = "check \"a\" {\n  assert {\n    condition = true\n  }\n}";
        check(SCENARIOS, &format!("{another}\n{SCENARIOS}"), expect![""]);
    }

    #[test]
    fn instances_are_named_by_their_keys() {
        let rule = |condition: &str| {
            format!(
                "    precondition {{\n      condition = {condition}\n      error_message = \"No.\"\n    }}\n"
            )
        };
        let resource = |name: &str, repeat: &str, rules: &[&str]| {
            let rules: String = rules.iter().map(|it| rule(it)).collect();
            format!(
                "resource \"terraform_data\" \"{name}\" {{\n  {repeat}\n  lifecycle {{\n{rules}  }}\n}}\n"
            )
        };
        let fixture = [
            resource(
                "many",
                "for_each = { a = 1, b = 2, c = 3 }",
                &["each.value < 3", "each.value > 3", "each.value.x"],
            ),
            resource("one", "", &["path.root == \".\"", "path.root == \"\""]),
            resource("none", "count = 0", &["count.index == 0"]),
        ];
        check(
            &fixture.concat(),
            &fixture.concat(),
            expect![[r#"
                4: ✓ 2  ✗ c
                8: ✗ 3
                12: ! error: 3
                21: ✓ pass
                25: ✗ fail
                34: no instance
            "#]],
        );
    }
}
