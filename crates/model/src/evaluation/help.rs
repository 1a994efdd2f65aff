//! Lets idle threads help with a scenario that has many costly module instances.
//!
//! An evaluation belongs to one thread, so a helper makes one of its own. It goes through the
//! sections of each call from the other end, and the two find each other's results in the memo.

use std::sync::atomic::{AtomicBool, Ordering};

use super::Evaluation;
use crate::{Reader, pool};

/// Each repeats all the work outside the sections, and takes as much memory again for it.
const MOST_HELPERS: usize = 3;
/// A few milliseconds of work. Any less is done before a helper has caught up.
const FEWEST_STEPS_LEFT: usize = 200_000;
/// An edit leaves fewer sections in a row to do again.
const FEWEST_FRESH_SECTIONS: usize = 3;

#[derive(Clone, Copy)]
pub(super) enum Teamwork<'a> {
    Alone,
    /// It calls this for help.
    Leader(&'a dyn Fn()),
    Helper {
        number: usize,
        count: usize,
    },
}

impl<'a> Evaluation<'a> {
    /// As [`Evaluation::judged`], for a plan. It reuses each module instance that has passed for the
    /// same arguments, in this scenario or another.
    ///
    /// A helper that is through with the instances first does `prepare`, which can fill the memo for
    /// what comes after `work`.
    pub fn judged_with_reuse<T>(
        self,
        work: impl FnOnce(&Evaluation) -> T,
        prepare: impl Fn(&Reader) + Sync,
    ) -> T {
        let Evaluation { reader, root, scenario, base_steps, .. } = self;
        let (count, is_done) = ((pool::threads() - 1).min(MOST_HELPERS), AtomicBool::new(false));
        let help = |number| {
            if is_done.load(Ordering::Relaxed) {
                return;
            }
            let reader = reader.for_other_thread();
            let own = Evaluation::with_steps(&reader, root, scenario, base_steps).until(&is_done);
            own.reusing(Teamwork::Helper { number, count }).root_instance().judge_calls();
            if number == 0 && !is_done.load(Ordering::Relaxed) {
                prepare(&reader);
            }
        };
        pool::with_help(count, help, |ask_for_help| {
            let evaluation = self.reusing(Teamwork::Leader(ask_for_help));
            evaluation.result();
            is_done.store(true, Ordering::Relaxed);
            evaluation.judged(work)
        })
    }

    /// The positions among `sections` that it does before it goes through them all in order.
    pub(super) fn own_share(&self, sections: usize) -> Vec<usize> {
        match self.teamwork {
            Teamwork::Helper { number, count } => {
                (0..sections).rev().skip(number).step_by(count).collect()
            }
            Teamwork::Alone | Teamwork::Leader(_) => Vec::new(),
        }
    }

    /// `fresh` has the steps of each section that it has just had to compute, in a row.
    pub(super) fn consider_help(&self, fresh: &[usize], sections_left: usize) {
        let Teamwork::Leader(ask_for_help) = self.teamwork else { return };
        let Some(latest) = fresh.last_chunk::<FEWEST_FRESH_SECTIONS>() else { return };
        let steps_left = latest.iter().sum::<usize>() / latest.len() * sections_left;
        // Work that is about to run away would only take more memory with help.
        if (FEWEST_STEPS_LEFT..self.budget.left()).contains(&steps_left) && !self.has_run_away() {
            ask_for_help();
        }
    }
}
