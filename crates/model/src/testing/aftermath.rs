//! What a run leaves for the later ones. It is kept, so that an edit to one run does not apply all
//! the others again.

use std::sync::Arc;

use tfcond_value::{Fingerprint, Value};

use super::outputs::outputs_of;
use super::state::state_after;
use crate::scenario::run::{Run, State};
use crate::{Evaluation, Module, Reader, Root, Scenario};

/// What the later runs use. The rest is not worked out.
#[derive(Clone, Copy, Hash)]
pub(super) struct Wanted {
    pub(super) outputs: bool,
    pub(super) state: bool,
}

#[derive(Clone, Default)]
pub(super) struct Aftermath {
    pub(super) outputs: Option<Value>,
    pub(super) state: Option<Arc<State>>,
    pub(super) has_run_away: bool,
}

/// With all that it is made from, besides what it reads.
type KeptAftermath = (Aftermath, Arc<Module>, Fingerprint);

impl Aftermath {
    /// Of `run`, which is that of `scenario`.
    pub(super) fn of(
        reader: &Reader,
        root: &Root,
        scenario: &Scenario,
        run: &Run,
        wanted: Wanted,
        steps: usize,
    ) -> Aftermath {
        if !wanted.outputs && !wanted.state {
            return Aftermath::default();
        }
        let given = Fingerprint::of((
            root.fingerprint_for_runs(),
            run.fingerprint(scenario),
            wanted,
            steps,
        ));
        let fits = |(_, module, earlier): &KeptAftermath| {
            *earlier == given && Arc::ptr_eq(module, &scenario.module)
        };
        let key = (root.dir.clone(), scenario.name.clone(), run.sample);
        let (aftermath, ..) = reader.memoize_if(key, fits, |_| {
            root.note_own_sources(reader);
            let evaluation = Evaluation::with_steps(reader, root, scenario, steps);
            let aftermath = Aftermath {
                outputs: wanted.outputs.then(|| outputs_of(run, &evaluation)),
                state: wanted.state.then(|| Arc::new(state_after(run, &evaluation))),
                has_run_away: evaluation.has_run_away(),
            };
            (aftermath, scenario.module.clone(), given)
        });
        aftermath
    }
}
