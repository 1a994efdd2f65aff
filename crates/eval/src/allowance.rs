//! The steps that many evaluations share, such as all those of one root module.

use std::cell::Cell;

use tfcond_value::Reason;

pub struct Allowance(Cell<usize>);

impl Allowance {
    const STEPS: usize = 20_000_000;

    pub fn new(steps: usize) -> Allowance {
        Allowance(Cell::new(steps))
    }

    /// Starts again with the usual number of steps.
    pub fn renew(&self) {
        self.0.set(Allowance::STEPS);
    }

    pub fn left(&self) -> usize {
        self.0.get()
    }

    /// Takes `steps`, unless fewer are left.
    pub fn take(&self, steps: usize) -> Result<(), Reason> {
        self.0.set(self.0.get().checked_sub(steps).ok_or_else(Allowance::spent)?);
        Ok(())
    }

    /// Pays for what has been done already, as far as the steps last.
    pub fn spend(&self, steps: usize) {
        self.0.update(|left| left.saturating_sub(steps));
    }

    /// Has `work` spend from `steps` instead.
    pub fn draw_on<T>(&self, steps: &mut usize, work: impl FnOnce() -> T) -> T {
        let own = self.0.replace(*steps);
        let result = work();
        *steps = self.0.replace(own);
        result
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub(crate) fn spent() -> Reason {
        Reason::limit("judging its root module takes more than the limit of 20 million steps")
    }
}

impl Default for Allowance {
    fn default() -> Allowance {
        Allowance::new(Allowance::STEPS)
    }
}
