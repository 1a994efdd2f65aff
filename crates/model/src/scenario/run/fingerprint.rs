//! Tells a run that an edit elsewhere in its file has only moved.

use std::hash::Hash;
use std::mem::discriminant;

use itertools::Itertools;
use tfcond_value::{Exact, Fingerprint};

use super::{Mock, MockProvider, Mocks, Overrides, Run, State};
use crate::Scenario;

impl Run {
    /// Stands for all that decides its outcome besides its module, wherever that is written.
    /// `scenario` is its own.
    pub fn fingerprint(&self, scenario: &Scenario) -> Fingerprint {
        let inputs = scenario.module.variables.keys().map(|name| {
            scenario.input(name).map(|it| (Exact(&it.value), discriminant(&it.source)))
        });
        let variables = self.variables.iter().map(|(name, value)| (name, Exact(value)));
        let samples = self.samples.iter().filter_map(|it| Some(it.run()?.fingerprint(it)));
        Fingerprint::of((
            (self.block.site.text(self.block.range), &self.doubt, self.standing, self.sample),
            (Fingerprint::of_all(inputs), Fingerprint::of_all(variables), &scenario.workspace),
            (Exact(&self.earlier), of_state(&self.state), of_mocks(&self.mocks)),
            (&self.provider_doubt, Fingerprint::of_all(samples)),
        ))
    }
}

fn of_state(state: &State) -> Fingerprint {
    let State::Applied(applied) = state else { return Fingerprint::of(discriminant(state)) };
    *applied.fingerprint.get_or_init(|| {
        let objects = applied.objects.iter().map(|(address, object)| (address, Exact(object)));
        Fingerprint::of((&applied.module, in_any_order(objects), in_any_order(&applied.vague)))
    })
}

fn of_mocks(Mocks { overrides: [own, of_file], left_over, providers }: &Mocks) -> Fingerprint {
    let providers = providers.iter().map(|(name, provider)| (name, of_provider(provider)));
    Fingerprint::of(([own, of_file, left_over].map(|it| of_overrides(it)), in_any_order(providers)))
}

fn of_provider(MockProvider { overrides, defaults, blank }: &MockProvider) -> Fingerprint {
    let defaults = defaults.iter().map(|(kind, mock)| (kind, of_mock(mock)));
    Fingerprint::of((of_overrides(overrides), in_any_order(defaults), of_mock(blank)))
}

fn of_overrides(overrides: &Overrides) -> Fingerprint {
    in_any_order(
        overrides.by_target.values().map(|alike| {
            Fingerprint::of_all(alike.iter().map(|it| (&it.target, of_mock(&it.mock))))
        }),
    )
}

fn of_mock(Mock { values, is_during_plan, location: _ }: &Mock) -> (Exact<'_>, bool) {
    (Exact(values), *is_during_plan)
}

fn in_any_order(items: impl IntoIterator<Item = impl Hash>) -> Fingerprint {
    Fingerprint::of_all(items.into_iter().map(Fingerprint::of).sorted_unstable())
}
