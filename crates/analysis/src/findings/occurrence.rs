//! Says for which instances, and in which scenarios, something happens.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::{Frame, Location, Scenario, Table};

use crate::Settings;
use crate::wording::{enumerate, instance_name};

const MOST_NAMED: usize = 5;
const MOST_GROUPS: usize = 4;

pub(super) struct Occurrence {
    /// Empty for the root module's own blocks.
    instance: String,
    setting: Setting,
    /// The marked place already tells the setting.
    is_evident: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Setting {
    Scenario(SmolStr),
    Run(SmolStr),
    /// The default scenario of a calling module in this folder.
    Caller(SmolStr),
}

impl Occurrence {
    pub(super) fn new(frame: Frame, place: &Location, settings: &Settings) -> Occurrence {
        let evaluation = frame.instance.evaluation;
        let (scenario, root) = (evaluation.scenario, &evaluation.root.module.dir);
        let name = scenario.name.clone();
        let (setting, is_evident) = match scenario.run() {
            Some(run) => (Setting::Run(name), run.block.location().contains(place)),
            None if name != Scenario::DEFAULT => {
                let is_own_file = scenario.files.last() == Some(&place.file.path)
                    && name.ends_with(tfcond_model::paths::file_name(&place.file.path));
                (Setting::Scenario(name), is_own_file)
            }
            None if frame.instance.id > 0 && *root != settings.working_dir => {
                let is_in_caller = place.file.path.parent() == Some(root);
                (Setting::Caller(settings.relative(root).into()), is_in_caller)
            }
            None => (Setting::Scenario(name), true),
        };
        Occurrence { instance: instance_name(frame), setting, is_evident }
    }

    /// What tells this one from `other`.
    pub(super) fn beside(&self, other: &Occurrence) -> String {
        let settings = (self.setting != other.setting).then_some(&self.setting);
        phrase(&[&self.instance], settings.as_slice())
    }
}

/// One line for each set of scenarios in which the same instances are concerned.
pub(super) fn lines(occurrences: &[&Occurrence]) -> Vec<String> {
    let mut instances: Table<&Setting, Vec<&String>> = Table::default();
    for it in occurrences {
        instances.entry(&it.setting).or_default().push(&it.instance);
    }
    let is_evident = instances.len() == 1 && occurrences.iter().all(|it| it.is_evident);
    let mut groups: Table<Vec<&String>, Vec<&Setting>> = Table::default();
    for (setting, instances) in instances {
        let settings = groups.entry(instances.into_iter().unique().collect()).or_default();
        settings.extend((!is_evident).then_some(setting));
    }

    let phrases = groups.iter().map(|(instances, settings)| phrase(instances, settings));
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
fn phrase(instances: &[&String], settings: &[&Setting]) -> String {
    let instances: Vec<_> = instances.iter().filter(|it| !it.is_empty()).collect();
    let mut names: [Vec<&SmolStr>; 3] = Default::default();
    for setting in settings {
        match setting {
            Setting::Scenario(name) => names[0].push(name),
            Setting::Run(name) => names[1].push(name),
            Setting::Caller(name) => names[2].push(name),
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
