//! Coverage in LCOV's tracefile format. A rule is its first line, with two branches.

use itertools::Itertools;
use tfcond_analysis::{Coverage, RuleCoverage};

use crate::selection::Selection;
use crate::terminal::one_line;

/// Most readers take only a number for a branch.
const PASSED: u8 = 0;
const FAILED: u8 = 1;

pub(super) fn text(coverage: &Coverage, selection: &Selection) -> String {
    let files = coverage.rules.chunk_by(|a, b| a.rule.file.path == b.rule.file.path);
    files.map(|rules| record(&selection.relative(&rules[0].rule.file.path), rules)).collect()
}

fn record(name: &str, rules: &[RuleCoverage]) -> String {
    let mut record = vec!["TN:".to_owned(), format!("SF:{}", one_line(name))];
    // In the JSON syntax, rules may share a line.
    let lines = rules.chunk_by(|a, b| a.rule.line() == b.rule.line()).collect_vec();
    for (block, rule) in lines.iter().flat_map(|rules| rules.iter().enumerate()) {
        for (branch, taken) in [(PASSED, rule.passed), (FAILED, rule.failed)] {
            record.push(format!("BRDA:{},{block},{branch},{taken}", rule.rule.line()));
        }
    }
    let taken = rules.iter().flat_map(|it| [it.passed, it.failed]).filter(|&runs| runs > 0);
    record.extend([format!("BRF:{}", 2 * rules.len()), format!("BRH:{}", taken.count())]);

    let hits = |rules: &[RuleCoverage]| rules.iter().map(RuleCoverage::hits).sum::<usize>();
    record.extend(lines.iter().map(|rules| format!("DA:{},{}", rules[0].rule.line(), hits(rules))));
    let hit = lines.iter().filter(|rules| hits(rules) > 0);
    record.extend([format!("LF:{}", lines.len()), format!("LH:{}", hit.count())]);
    record.join("\n") + "\nend_of_record\n"
}
