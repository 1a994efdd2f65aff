//! Going through a value by its schema.

use smol_str::SmolStr;
use tfcond_value::{Marks, Value};

use crate::{BlockSchema, NestedSchema, NestingMode};

impl NestedSchema {
    /// The known objects in `value`, without the marks of the whole.
    pub(super) fn objects<'v>(&self, value: &'v Value) -> Vec<&'v Value> {
        let all = match self.nesting {
            NestingMode::Single | NestingMode::Group => vec![value],
            NestingMode::List | NestingMode::Set | NestingMode::Map => value.values().collect(),
        };
        all.into_iter().filter(|it| it.as_entries().is_some()).collect()
    }

    /// `value` with each of its objects replaced. `replace` also gets the object's position.
    pub(super) fn map_objects(
        &self,
        value: &Value,
        mut replace: impl FnMut(usize, &Value) -> Value,
    ) -> Value {
        let mut positions = 0..;
        let mut replace = |object: &Value| {
            let position = positions.next().unwrap_or_default();
            match object.as_entries() {
                Some(_) => replace(position, &object.clone().unmarked()).with_marks(object.marks()),
                None => object.clone(),
            }
        };
        match self.nesting {
            NestingMode::Single | NestingMode::Group => replace(value),
            NestingMode::List | NestingMode::Set | NestingMode::Map => value.map_values(replace),
        }
    }
}

impl BlockSchema {
    /// The schema of the objects in the block or attribute `name`, if they have one.
    pub(super) fn nested(&self, name: &str) -> Option<&NestedSchema> {
        self.blocks.get(name).or_else(|| self.attributes.get(name)?.nested.as_ref())
    }

    /// Whatever the provider is, it keeps no write-only value, and sensitive ones are marked.
    pub(super) fn as_stored(&self, object: &Value) -> Value {
        map_entries(object, |name, value| {
            let value = match self.nested(name) {
                Some(nested) => nested.map_objects(value, |_, it| nested.block.as_stored(it)),
                None => value.clone(),
            };
            let Some(attribute) = self.attributes.get(name) else { return value };
            let value =
                if attribute.write_only { Value::null(attribute.ty.clone()) } else { value };
            if attribute.sensitive { value.with_marks(Marks::SENSITIVE) } else { value }
        })
    }
}

pub(super) fn map_entries(
    object: &Value,
    mut replace: impl FnMut(&SmolStr, &Value) -> Value,
) -> Value {
    let entries = object.as_entries().into_iter().flat_map(|entries| entries.iter());
    Value::object(entries.map(|(name, value)| (name.clone(), replace(name, value))))
}
