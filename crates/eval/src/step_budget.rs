//! The work and memory that many evaluations share, such as all those of one scenario.

use std::cell::Cell;
use std::rc::Rc;

use tfcond_value::{Cause, Reason};

/// Lets a rule compare each of some thousand items with all the others.
const STEPS_PER_DATA_BYTE: usize = 200;
const STEPS_PER_CODE_BYTE: usize = 10;
/// Each item of the data may run through all of the code, so the two sizes multiply.
const CODE_BYTES_PER_STEP_AND_DATA_BYTE: usize = 250;
const STEPS_PER_ROOM: usize = 5;

/// Grows with the size of the input. Clones spend from the same account.
#[derive(Clone)]
pub struct StepBudget(Rc<Account>);

struct Account {
    steps: Cell<usize>,
    /// For what is kept, in the units of [`Value::size`](tfcond_value::Value::size).
    room: Cell<usize>,
    input: Cell<InputSize>,
    spent: Cell<Cost>,
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    steps: usize,
    room: usize,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
struct InputSize {
    code: usize,
    data: usize,
}

impl StepBudget {
    /// The steps that even the smallest input may take. It has half as much room.
    pub const BASE: usize = 20_000_000;

    pub fn new(base: usize) -> StepBudget {
        StepBudget(Rc::new(Account {
            steps: base.into(),
            room: (base / 2).into(),
            input: Cell::default(),
            spent: Cell::default(),
        }))
    }

    /// Gives back the steps that have been spent.
    pub fn renew(&self) {
        self.0.steps.set(StepBudget::BASE + self.input().steps());
    }

    pub fn data_bytes(&self) -> usize {
        self.input().data
    }

    pub fn add_code(&self, bytes: usize) {
        self.grow(InputSize { code: bytes, data: 0 });
    }

    pub fn add_data(&self, bytes: usize) {
        self.grow(InputSize { code: 0, data: bytes });
    }

    fn input(&self) -> InputSize {
        self.0.input.get()
    }

    fn grow(&self, more: InputSize) {
        let before = self.input();
        let after = InputSize { code: before.code + more.code, data: before.data + more.data };
        let steps = after.steps() - before.steps();
        self.0.input.set(after);
        self.0.steps.update(|left| left.saturating_add(steps));
        self.0.room.update(|left| left.saturating_add(steps / STEPS_PER_ROOM));
    }

    /// Leaves no more than `steps`.
    pub fn cut_to(&self, steps: usize) {
        self.0.steps.update(|left| left.min(steps));
    }

    pub fn left(&self) -> usize {
        self.0.steps.get()
    }

    /// Pays for something of this size that is about to be made and kept, if there is enough left.
    pub fn take(&self, size: usize) -> Result<(), Reason> {
        if size > self.left() {
            return Err(StepBudget::spent());
        }
        self.keep(size)?;
        self.spend(size);
        Ok(())
    }

    /// Takes room for something that has been made, if there is enough left.
    pub fn keep(&self, size: usize) -> Result<(), Reason> {
        if size > self.0.room.get() {
            let text = "its scenario needs more memory than an input of this size may take";
            return Err(Reason::new(Cause::Runaway, text));
        }
        self.pay(Cost { steps: 0, room: size });
        Ok(())
    }

    /// Pays for what has been done already, as far as the steps last.
    pub fn spend(&self, steps: usize) {
        self.pay(Cost { steps, room: 0 });
    }

    /// The result of `work`, and what it paid.
    pub fn measure<T>(&self, work: impl FnOnce() -> T) -> (T, Cost) {
        let before = self.0.spent.get();
        let result = work();
        let after = self.0.spent.get();
        (result, Cost { steps: after.steps - before.steps, room: after.room - before.room })
    }

    pub fn covers(&self, cost: Cost) -> bool {
        cost.steps <= self.left() && cost.room <= self.0.room.get()
    }

    pub fn pay(&self, Cost { steps, room }: Cost) {
        self.0.steps.update(|left| left.saturating_sub(steps));
        self.0.room.update(|left| left.saturating_sub(room));
        self.0
            .spent
            .update(|it| Cost { steps: it.steps.saturating_add(steps), room: it.room + room });
    }

    /// Runs `work` on a separate count of `steps`, and leaves the steps of this budget untouched.
    pub fn draw_on<T>(&self, steps: &mut usize, work: impl FnOnce() -> T) -> T {
        let own = self.0.steps.replace(*steps);
        let result = work();
        *steps = self.0.steps.replace(own);
        result
    }

    pub fn is_spent(&self) -> bool {
        self.left() == 0
    }

    /// What the data adds to the steps that one expression may take.
    pub(crate) fn more_per_expression(&self) -> usize {
        self.input().data.saturating_mul(STEPS_PER_DATA_BYTE)
    }

    pub(crate) fn spent() -> Reason {
        Reason::new(Cause::Runaway, "its scenario takes more steps than an input of this size may")
    }
}

impl Cost {
    pub fn steps(self) -> usize {
        self.steps
    }
}

impl InputSize {
    /// What an input of this size adds to the base.
    fn steps(self) -> usize {
        let per_data_byte = STEPS_PER_DATA_BYTE + self.code / CODE_BYTES_PER_STEP_AND_DATA_BYTE;
        self.data.saturating_mul(per_data_byte).saturating_add(self.code * STEPS_PER_CODE_BYTE)
    }
}
