//! A resource's configuration in the types and shapes of its provider's schema.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_syntax::Block;
use tfcond_value::{AttributeType, Marks, Type, Value, convert};

use super::configured::Configured;
use crate::module::nested_type;
use crate::{
    AttributeSchema, BlockSchema, Code, Diagnostic, Located, Location, NestedSchema, NestingMode,
    Resource,
};

/// Something in a configuration that its schema does not allow.
pub(super) enum Misfit {
    /// A name that the schema lacks, or a required one that is not written. It shows in the text.
    Name,
    Value {
        path: Vec<SmolStr>,
        summary: String,
        detail: String,
    },
}

/// An object with every attribute of `schema`, in which what is not set is null.
pub(super) fn typed(
    resource: &Resource,
    configured: &Configured,
    schema: &BlockSchema,
) -> Result<Value, Misfit> {
    let written = configured.arguments.iter().chain(&configured.blocks);
    Typing { resource, path: Vec::new(), nested_null: None }.object(written.collect(), schema)
}

struct Typing<'a> {
    resource: &'a Resource,
    path: Vec<SmolStr>,
    /// The first required argument that is null in the outermost block at hand.
    nested_null: Option<Misfit>,
}

impl Typing<'_> {
    fn object(
        &mut self,
        written: Vec<(&SmolStr, &Value)>,
        schema: &BlockSchema,
    ) -> Result<Value, Misfit> {
        if written.iter().any(|(name, _)| schema.ty.attribute(name).is_none()) {
            return Err(Misfit::Name);
        }
        let given = |name| written.iter().find(|(it, _)| *it == name).map(|(_, value)| *value);
        let mut entries = Vec::new();
        for (name, attribute) in &schema.attributes {
            let value = match given(name) {
                Some(value) => self.at(name, |it| it.attribute(value, attribute))?,
                None if attribute.required => return Err(Misfit::Name),
                None => Value::null(attribute.ty.clone()),
            };
            entries.push((name.clone(), value));
        }
        for (name, nested) in &schema.blocks {
            let blocks = self.at(name, |it| it.blocks(given(name), nested))?;
            // Most providers do not look into a block until all of it is known.
            if self.path.is_empty()
                && let Some(misfit) = self.nested_null.take()
                && blocks.is_wholly_known()
            {
                return Err(misfit);
            }
            entries.push((name.clone(), blocks));
        }
        Ok(Value::object(entries))
    }

    fn attribute(&mut self, written: &Value, schema: &AttributeSchema) -> Result<Value, Misfit> {
        let mut blocks = self.resource.nested_blocks.iter();
        let is_blocks = blocks.any(|it| has_blocks_at(it, &self.path));
        let value = if is_blocks { as_argument(written, &schema.ty) } else { written.clone() };
        // Marked first, so that an error quotes no secret.
        let value = if schema.sensitive { value.with_marks(Marks::SENSITIVE) } else { value };
        let value = convert(&value, &constraint(schema)).map_err(|error| {
            let (name, within) = (self.name(), error.path.iter().format(""));
            self.misfit("does not have its type", format!("{name}{within}: {}.", error.message))
        })?;
        if value.is_null() && schema.required {
            let misfit = self.misfit("is required", "Its value is null.".into());
            if self.path.len() == 1 {
                return Err(misfit);
            }
            self.nested_null.get_or_insert(misfit);
        }
        if value.is_known() && !value.is_null() && !schema.required && !schema.optional {
            return Err(self.misfit("cannot be set", "Only the provider computes it.".into()));
        }
        let is_ephemeral = value.deep_marks().contains(Marks::EPHEMERAL);
        if is_ephemeral && !schema.write_only && value.first_hidden().is_none() {
            return Err(self.misfit("cannot be ephemeral", "It is not write-only.".into()));
        }
        Ok(value)
    }

    fn blocks(&mut self, written: Option<&Value>, schema: &NestedSchema) -> Result<Value, Misfit> {
        let ty = schema.type_as_block();
        let written = written.cloned().unwrap_or(Value::tuple([]));
        let Some(blocks) = written.as_elements() else {
            return Ok(written.as_unknown().ok_or(Misfit::Name)?.derive(ty));
        };
        let mut objects = Vec::new();
        for block in blocks {
            let entries = block_entries(block).ok_or(Misfit::Name)?;
            objects.push(self.object(entries, &schema.block)?.with_marks(block.marks()));
        }
        let element = schema.block.ty.clone();
        let all = match schema.nesting {
            NestingMode::Single | NestingMode::Group if objects.len() > 1 => {
                return Err(self.wrong_count("at most", 1, objects.len()));
            }
            NestingMode::Single if objects.is_empty() && schema.min_items > 0 => {
                return Err(self.wrong_count("at least", 1, 0));
            }
            NestingMode::Single => return Ok(objects.pop().unwrap_or(Value::null(element))),
            NestingMode::Group => {
                return objects.pop().map_or_else(|| self.object(Vec::new(), &schema.block), Ok);
            }
            NestingMode::Map if objects.is_empty() => Value::map::<SmolStr>(element, []),
            // The labels of the blocks are not kept.
            NestingMode::Map => return Err(Misfit::Name),
            NestingMode::List if ty.is_dynamic() => Value::tuple(objects),
            NestingMode::List => Value::list(element, objects),
            NestingMode::Set => Value::set(element, objects),
        };
        let (fewest, most) = all.length_bounds();
        if most < schema.min_items {
            return Err(self.wrong_count("at least", schema.min_items, most));
        }
        if schema.max_items > 0 && fewest > schema.max_items {
            return Err(self.wrong_count("at most", schema.max_items, fewest));
        }
        Ok(all)
    }

    fn at<T>(&mut self, name: &SmolStr, work: impl FnOnce(&mut Typing) -> T) -> T {
        self.path.push(name.clone());
        let result = work(self);
        self.path.pop();
        result
    }

    fn name(&self) -> String {
        self.path.join(".")
    }

    fn wrong_count(&self, bound: &str, limit: usize, count: usize) -> Misfit {
        let detail = format!("The provider takes {bound} {limit}, and gets {count}.");
        self.misfit("has the wrong number of blocks", detail)
    }

    fn misfit(&self, fault: &str, detail: String) -> Misfit {
        let summary = format!("{} {fault}", self.name());
        Misfit::Value { path: self.path.clone(), summary, detail }
    }
}

/// What `Configured` has for one nested block.
fn block_entries(block: &Value) -> Option<Vec<(&SmolStr, &Value)>> {
    let entries = block.as_unknown()?.known_attributes()?;
    Some(entries.iter().map(|(name, value)| (name, value)).collect())
}

fn has_blocks_at(block: &Block, path: &[SmolStr]) -> bool {
    let Some((name, rest)) = path.split_first() else { return false };
    let content = block.body.blocks_of("content").next().filter(|_| block.kind.text == "dynamic");
    let inner = &content.map_or(&block.body, |it| &it.body).blocks;
    nested_type(block) == name
        && (rest.is_empty() || inner.iter().any(|it| has_blocks_at(it, rest)))
}

/// A list or set of objects may be written as blocks, in which every field is optional. With no
/// blocks it is not set.
fn as_argument(written: &Value, ty: &Type) -> Value {
    let (Some(Type::Object(fields)), Some(blocks)) = (ty.element(), written.as_elements()) else {
        return written.clone();
    };
    if blocks.iter().any(|block| block_entries(block).is_none()) {
        return written.clone();
    }
    if blocks.is_empty() {
        return Value::NULL;
    }
    let object = |block: &Value| {
        let entries = block_entries(block).unwrap_or_default();
        let field = |field: &AttributeType| {
            let given = entries.iter().find(|(name, _)| **name == field.name);
            (field.name.clone(), given.map_or(Value::NULL, |(_, it)| as_field(it, &field.ty)))
        };
        Value::object(fields.iter().map(field)).with_marks(block.marks())
    };
    Value::tuple(blocks.iter().map(object))
}

fn as_field(written: &Value, ty: &Type) -> Value {
    if written.values().len() == 0 { written.clone() } else { as_argument(written, ty) }
}

/// The attribute's type, in which what a nested object need not set is optional.
fn constraint(schema: &AttributeSchema) -> Type {
    let Some(nested) = &schema.nested else { return schema.ty.clone() };
    let attributes = nested.block.attributes.iter().map(|(name, it)| AttributeType {
        name: name.clone(),
        ty: constraint(it),
        optional: !it.required,
    });
    let object = Type::object_with_optional(attributes.collect());
    match nested.nesting {
        NestingMode::Single | NestingMode::Group => object,
        NestingMode::List => Type::list(object),
        NestingMode::Set => Type::set(object),
        NestingMode::Map => Type::map(object),
    }
}

impl Misfit {
    pub(super) fn diagnostic(self, resource: &Resource) -> Option<Diagnostic> {
        let Misfit::Value { path, summary, detail } = self else { return None };
        let location = place_in(&resource.block, &path);
        let location = location.unwrap_or_else(|| resource.block.header_location());
        let summary = format!("In {}, {summary}", resource.address);
        Some(Diagnostic::new(Code::InvalidValue, location, summary).with_detail(detail))
    }
}

/// Where `path` is written, if that is in one place.
fn place_in(block: &Located<Block>, path: &[SmolStr]) -> Option<Location> {
    let (name, rest) = path.split_first()?;
    let block = match block.kind.text == "dynamic" {
        true => block.blocks_of("content").next()?,
        false => block.clone(),
    };
    if let Some(attribute) = block.attribute(name) {
        return Some(attribute.value_location());
    }
    let nested = block.blocks().filter(|it| nested_type(it) == name).exactly_one().ok()?;
    place_in(&nested, rest).or_else(|| Some(nested.header_location()))
}
