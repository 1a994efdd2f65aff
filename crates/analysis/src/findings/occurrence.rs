//! Says for which instances, and in which scenarios, something happens.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::{Frame, Location, Occurrence, ScenarioKind, Table, Within};

use crate::Settings;
use crate::wording::{enumerate, instance_name};

const MOST_NAMED: usize = 5;
const MOST_GROUPS: usize = 4;

/// The instance and scenario of `frame`, for a diagnostic at `place`.
pub(super) fn of(frame: Frame, place: &Location, settings: &Settings) -> Occurrence {
    let evaluation = frame.instance.evaluation;
    let (scenario, root) = (evaluation.scenario, &evaluation.root.dir);
    let name = scenario.name.clone();
    let (within, is_evident) = match scenario.kind {
        ScenarioKind::TestRun => (
            Within::Run(name),
            scenario.run().is_some_and(|run| run.block.location().contains(place)),
        ),
        ScenarioKind::VarFile => {
            (Within::Scenario(name), scenario.files().last() == Some(&place.file.path))
        }
        ScenarioKind::Configured => (Within::Scenario(name), false),
        ScenarioKind::Default if !frame.instance.is_root() && **root != *settings.working_dir => {
            (Within::Caller(settings.relative(root).into()), place.file.path.parent() == Some(root))
        }
        ScenarioKind::Default => (Within::Scenario(name), true),
    };
    Occurrence { instance: instance_name(frame), within, is_evident }
}

/// What tells `occurrence` from `other`.
pub(super) fn difference(occurrence: &Occurrence, other: &Occurrence) -> String {
    let scenario = (occurrence.within != other.within).then_some(&occurrence.within);
    phrase(&[&occurrence.instance], scenario.as_slice())
}

/// One line for each set of scenarios in which the same instances are concerned.
pub(super) fn lines(occurrences: &[&Occurrence]) -> Vec<String> {
    let mut instances: Table<&Within, Vec<&String>> = Table::default();
    for it in occurrences {
        instances.entry(&it.within).or_default().push(&it.instance);
    }
    let is_evident = instances.len() == 1 && occurrences.iter().all(|it| it.is_evident);
    let mut groups: Table<Vec<&String>, Vec<&Within>> = Table::default();
    for (scenario, instances) in instances {
        let scenarios = groups.entry(instances.into_iter().unique().collect()).or_default();
        scenarios.extend((!is_evident).then_some(scenario));
    }

    let phrases = groups.iter().map(|(instances, scenarios)| phrase(instances, scenarios));
    let mut lines: Vec<String> =
        phrases.take(MOST_GROUPS).filter(|it| !it.is_empty()).map(|it| it + ".").collect();
    match groups.values().skip(MOST_GROUPS).map(Vec::len).sum() {
        0 => {}
        1 => lines.push("Also in one more scenario.".to_owned()),
        count => lines.push(format!("Also in {count} more scenarios.")),
    }
    lines
}

/// Such as `For module.a and module.b, in scenario prod.tfvars`.
fn phrase(instances: &[&String], scenarios: &[&Within]) -> String {
    let instances: Vec<_> = instances.iter().filter(|it| !it.is_empty()).collect();
    let mut names: [Vec<&SmolStr>; 3] = Default::default();
    for scenario in scenarios {
        match scenario {
            Within::Scenario(name) => names[0].push(name),
            Within::Run(name) => names[1].push(name),
            Within::Caller(name) => names[2].push(name),
        }
    }
    let kinds = ["scenario", "test run", "root module"].into_iter().zip(names);
    let places = kinds.filter(|(_, names)| !names.is_empty()).map(|(noun, names)| {
        let plural = if names.len() > 1 { "s" } else { "" };
        format!("{noun}{plural} {}", enumerate(&names, MOST_NAMED))
    });
    let places = places.collect_vec().join(", and in ");
    match (enumerate(&instances, MOST_NAMED).as_str(), places.as_str()) {
        ("", "") => String::new(),
        ("", _) => format!("In {places}"),
        (instances, "") => format!("For {instances}"),
        (instances, _) => format!("For {instances}, in {places}"),
    }
}
