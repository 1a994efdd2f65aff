//! The work and memory that many evaluations share, such as all those of one scenario.

use std::cell::Cell;
use std::rc::Rc;

use tfcond_value::Reason;

/// Lets a rule compare each of some thousand items with all the others.
const STEPS_PER_DATA_BYTE: usize = 200;
const STEPS_PER_CODE_BYTE: usize = 10;
/// Each item of the data may run through all of the code, so the two sizes multiply.
const CODE_BYTES_PER_STEP_AND_DATA_BYTE: usize = 250;
const STEPS_PER_ROOM: usize = 5;

/// Grows with the size of the input. Clones spend from the same account.
#[derive(Clone)]
pub struct Allowance(Rc<Account>);

struct Account {
    steps: Cell<usize>,
    /// For what is kept, in the units of [`Value::size`](tfcond_value::Value::size).
    room: Cell<usize>,
    input: Cell<InputSize>,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
struct InputSize {
    code: usize,
    data: usize,
}

impl Allowance {
    /// The steps that even the smallest input may take. It has half as much room.
    pub const BASE: usize = 20_000_000;

    pub fn new(base: usize) -> Allowance {
        Allowance(Rc::new(Account {
            steps: base.into(),
            room: (base / 2).into(),
            input: Cell::default(),
        }))
    }

    /// Gives back the steps that have been spent.
    pub fn renew(&self) {
        self.0.steps.set(Allowance::BASE + self.input().steps());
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
        let steps = self.left().checked_sub(size).ok_or_else(Allowance::spent)?;
        self.keep(size)?;
        self.0.steps.set(steps);
        Ok(())
    }

    /// Takes room for something that has been made, if there is enough left.
    pub fn keep(&self, size: usize) -> Result<(), Reason> {
        let room = self.0.room.get().checked_sub(size).ok_or_else(|| {
            Reason::runaway("its scenario needs more memory than an input of this size may take")
        })?;
        self.0.room.set(room);
        Ok(())
    }

    /// Pays for what has been done already, as far as the steps last.
    pub fn spend(&self, steps: usize) {
        self.0.steps.update(|left| left.saturating_sub(steps));
    }

    /// Has `work` spend from `steps` instead.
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
        Reason::runaway("its scenario takes more steps than an input of this size may")
    }
}

impl InputSize {
    /// What an input of this size adds to the base.
    fn steps(self) -> usize {
        let per_data_byte = STEPS_PER_DATA_BYTE + self.code / CODE_BYTES_PER_STEP_AND_DATA_BYTE;
        self.data.saturating_mul(per_data_byte).saturating_add(self.code * STEPS_PER_CODE_BYTE)
    }
}
