//! A value that a Terragrunt file sets.

use tfcond_model::{Located, Location};
use tfcond_syntax::Attribute;
use tfcond_value::{PathStep, Value};

use crate::evaluation::ConfigFrame;
use crate::merge::known_part;

#[derive(Debug, Clone)]
pub struct Setting {
    /// It may be unknown or withheld.
    pub value: Value,
    pub attribute: Located<Attribute>,
    /// To the value within the attribute, where a block is given as an object.
    pub(crate) path: Vec<PathStep>,
}

impl Setting {
    /// `None` for a null, which counts as not set.
    pub(crate) fn new(
        frame: ConfigFrame,
        attribute: Option<&Located<Attribute>>,
    ) -> Option<Setting> {
        let attribute = attribute?;
        let value = frame.value(attribute);
        if value.is_null() {
            return None;
        }
        Some(Setting { value, attribute: attribute.clone(), path: Vec::new() })
    }

    pub fn location(&self) -> Location {
        self.attribute.part_location(&self.path)
    }

    /// The attribute `name` of an object, if it is known to be set.
    pub(crate) fn part(&self, name: &str) -> Option<Setting> {
        let value = known_part(&self.value, name)?;
        if value.is_null() {
            return None;
        }
        let path = [&self.path[..], &[PathStep::Key(name.into())]].concat();
        Some(Setting { value, attribute: self.attribute.clone(), path })
    }
}
