//! What one scenario may spend, and what happens when that is not enough.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tfcond_eval::Allowance;
use tfcond_value::Reason;

use super::{Evaluation, Fault, Node};
use crate::{Code, Input, InputSource, Location, Module, Problem, Reader, Severity};

const BASE_INSTANCES: usize = 100_000;

/// What is left to a scenario, apart from what its size adds, however many have run away.
const LEAST_BASE: usize = 20_000;

#[derive(Default)]
pub(super) struct Limits {
    /// The folders of the modules whose size has been added to the allowance.
    modules: RefCell<FxHashSet<PathBuf>>,
    /// The same for data files and listed folders.
    data: RefCell<FxHashSet<PathBuf>>,
    instances: Cell<usize>,
    /// Each limit that was reached, with the position of its fault.
    reported: RefCell<Vec<(Reason, usize)>>,
    has_run_away: Cell<bool>,
}

/// Each scenario that runs away leaves the next a quarter of its base, so that a runaway module
/// ends soon however many scenarios it has. What a scenario's size adds is never cut.
pub(super) fn base(reader: &Reader) -> usize {
    (Allowance::BASE / 4_usize.saturating_pow(reader.runaways.get())).max(LEAST_BASE)
}

impl Evaluation<'_> {
    /// Adds the root module and the values that it is given.
    pub(super) fn count_inputs(&self) {
        self.count_module(&self.scenario.module);
        let size = |input: &Input| match &input.source {
            InputSource::File(attribute) => {
                usize::from(attribute.value.range.len()).max(input.value.size())
            }
            _ => input.value.size(),
        };
        self.allowance.add_data(self.scenario.inputs.values().map(size).sum());
    }

    pub(super) fn count_module(&self, module: &Module) {
        if is_new(&self.limits.modules, &module.dir) {
            let code = module.files.iter().map(|file| file.text.len()).sum();
            self.allowance.add_code(code);
        }
    }

    pub(super) fn count_data(&self, path: &Path, bytes: usize) {
        if is_new(&self.limits.data, path) {
            self.allowance.add_data(bytes);
        }
    }

    /// Makes room for more instances of resources, modules or dynamic blocks, if there is any.
    pub(super) fn count_instances(&self, more: usize) -> Result<(), Reason> {
        let most = BASE_INSTANCES + self.allowance.data_bytes();
        let total = self.limits.instances.get().saturating_add(more);
        if total > most {
            return Err(Reason::runaway(format!(
                "its scenario would have more than {BASE_INSTANCES} instances, plus one for each byte of its data"
            )));
        }
        self.limits.instances.set(total);
        Ok(())
    }

    /// Reports `reason` if it is a limit, which keeps a rule from its verdict.
    pub(super) fn note_limit(
        &self,
        node: Node,
        reason: &Reason,
        location: impl FnOnce() -> Location,
    ) {
        self.report_limit(Severity::Error, node, reason, location);
    }

    /// Reports `reason` if it is a limit, which so far has only made a value unknown.
    pub(super) fn note_limited_value(
        &self,
        node: Node,
        reason: &Reason,
        location: impl FnOnce() -> Location,
    ) {
        self.report_limit(Severity::Warning, node, reason, location);
    }

    /// A limit is reported where it first shows, and not again as the unknown flows on.
    fn report_limit(
        &self,
        severity: Severity,
        node: Node,
        reason: &Reason,
        location: impl FnOnce() -> Location,
    ) {
        if !reason.is_limit() {
            return;
        }
        if reason.is_runaway() && !self.limits.has_run_away.replace(true) {
            self.reader.runaways.update(|count| count + 1);
            self.allowance.cut_to(base(self.reader) + self.allowance.data_bytes());
        }
        let (mut reported, mut faults) =
            (self.limits.reported.borrow_mut(), self.faults.borrow_mut());
        // One runaway passes several limits on its way.
        let is_same =
            |earlier: &Reason| earlier == reason || earlier.is_runaway() && reason.is_runaway();
        if let Some(&(_, position)) = reported.iter().find(|(earlier, _)| is_same(earlier)) {
            let problem = &mut faults[position].problem;
            problem.severity = problem.severity.min(severity);
            return;
        }
        reported.push((reason.clone(), faults.len()));
        let problem = Problem::new(Code::LimitExceeded, location(), "A limit was reached")
            .with_detail(format!("This is unknown, because {reason}."));
        faults.push(Fault { node, problem: Problem { severity, ..problem } });
    }
}

fn is_new(seen: &RefCell<FxHashSet<PathBuf>>, path: &Path) -> bool {
    let mut seen = seen.borrow_mut();
    !seen.contains(path) && seen.insert(path.to_owned())
}
