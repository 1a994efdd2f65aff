//! Terraform's types and values. Knows nothing about source text.
//!
//! Values are immutable and cloning one is O(1). Null, unknown and marks are states that a value
//! of any type can be in.

mod collection;
mod constraint;
mod convert;
mod derived;
mod display;
mod equality;
mod fingerprint;
mod json;
mod number;
mod path;
mod reason;
mod set;
mod types;
mod unify;
mod unknown;
mod value;

pub use crate::collection::{Elements, Entries};
pub use crate::constraint::{Constraint, Defaults};
pub use crate::convert::{ConversionError, convert};
pub use crate::derived::MANY_PARTS;
pub use crate::display::{Quoted, Rendering, is_identifier};
pub use crate::equality::Equal;
pub use crate::fingerprint::{Exact, Fingerprint};
pub use crate::json::JsonStyle;
pub use crate::number::{Notation, Number, NumberError};
pub use crate::path::PathStep;
pub use crate::reason::{Cause, Reason};
pub use crate::types::{AttributeType, ObjectType, TupleType, Type};
pub use crate::unify::{is_convertible, unify};
pub use crate::unknown::{NumberRange, Refinement, Unknown};
pub use crate::value::{Data, Marks, Value, normalize};
