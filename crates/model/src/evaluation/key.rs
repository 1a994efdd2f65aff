//! The former name of [`PathStep`](tfcond_value::PathStep).

pub use tfcond_value::PathStep as Key;
