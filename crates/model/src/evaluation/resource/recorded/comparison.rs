//! Whether a configuration is the one that a record was made from, and what the record then gives.
//!
//! A state does not say which arguments were set. So what an unset attribute holds may be computed,
//! a provider's default, or the value of an argument that has been removed.

use std::fmt;

use smol_str::{SmolStr, ToSmolStr};
use tfcond_value::{Cause, Data, Reason, Type, Value, convert};

use super::super::Attributes;
use super::super::configured::Configured;
use super::defaults;
use crate::state::{Record, StateDoubt, typed, untyped};
use crate::{AttributeSchema, BlockSchema, NestedSchema, NestingMode, Resource, ResourceMode};

/// Larger sets are compared in order only, since matching them up takes quadratic time.
const MOST_MATCHED_UP: usize = 300;

/// Why a plan may not leave an object as it is.
pub(super) enum Change {
    Tainted,
    Differs(SmolStr),
    Unknown(SmolStr),
    Removed(SmolStr),
    /// What it waits for, or is replaced along with.
    Upstream(String),
}

pub(super) struct Comparison<'a> {
    resource: &'a Resource,
    record: &'a Record,
    schema: Option<&'a BlockSchema>,
    /// The older SDK stores defaults in attributes that are not computed, takes an empty value for
    /// null, and keeps a computed attribute whose argument is removed.
    is_legacy: bool,
    pub(super) doubt: Option<StateDoubt>,
}

/// What a plan does with the recorded value of something that is not set.
enum Unset {
    Keeps,
    /// It keeps a default, and drops the value of a removed argument.
    MayKeep,
    Drops,
}

impl<'a> Comparison<'a> {
    pub(super) fn new(
        resource: &'a Resource,
        record: &'a Record,
        schema: Option<&'a BlockSchema>,
    ) -> Comparison<'a> {
        // That SDK adds an `id` which is both optional and computed.
        let id = schema.and_then(|it| it.attributes.get("id"));
        let is_legacy = id.is_some_and(|it| it.optional && it.computed);
        Comparison { resource, record, schema, is_legacy, doubt: None }
    }

    /// The attributes that a plan leaves as they are recorded.
    pub(super) fn resource(&mut self, configured: &Configured) -> Result<Attributes, Change> {
        let (object, schema) = (self.record.object(), self.schema);
        let mut kept = Attributes::default();
        let set = configured.arguments.iter().chain(&configured.blocks);
        for (name, value) in set.filter(|(name, _)| !self.resource.ignores_all_of(name)) {
            kept.extend(self.set(schema, name, value, object)?.map(|it| (name.clone(), it)));
        }
        for (name, recorded) in entries(object) {
            if kept.contains_key(&name) || defaults::follows_provider(&name) {
                continue;
            }
            let unset = match self.resource.ignores_all_of(&name) {
                true => Unset::Keeps,
                false => self.unset_in_resource(configured, &name, &recorded),
            };
            if let Some(value) = self.settle(unset, schema, &name, &recorded)? {
                kept.insert(name, value);
            }
        }
        Ok(kept)
    }

    /// The recorded value of an argument or of nested blocks; `None` if they amount to nothing.
    fn set(
        &mut self,
        schema: Option<&BlockSchema>,
        name: &SmolStr,
        configured: &Value,
        object: &Value,
    ) -> Result<Option<Value>, Change> {
        let attribute = schema.and_then(|it| it.attributes.get(name));
        if configured.is_null() || attribute.is_some_and(|it| it.write_only) {
            return Ok(None);
        }
        let recorded = object.attribute(name).unwrap_or(Value::NULL);
        let nested = schema.and_then(|it| it.blocks.get(name));
        if let (Some(blocks), None) = (as_blocks(configured), attribute) {
            let kept = self.blocks(nested, blocks, &recorded);
            return kept.map(Some).map_err(|change| change.within(name));
        }
        let ty = attribute.map_or(&Type::Dynamic, |it| &it.ty);
        let values = Values { takes_empty_for_null: self.is_legacy, converts: true };
        Change::unless(values.are_same(&closed(configured), &recorded, ty), name)?;
        Ok(Some(as_typed(schema, name, &recorded)))
    }

    fn blocks(
        &mut self,
        nested: Option<&NestedSchema>,
        configured: &[Value],
        recorded: &Value,
    ) -> Result<Value, Change> {
        let (schema, nesting) = (nested.map(|it| &*it.block), nested.map(|it| it.nesting));
        let differs = || Change::Differs(SmolStr::default());
        let mut left = match recorded.data() {
            Data::Object(_) if nesting != Some(NestingMode::Map) => vec![recorded.clone()],
            Data::Tuple(elements) => elements.to_vec(),
            Data::Null(_) => Vec::new(),
            _ => return Err(differs()),
        };
        if left.len() != configured.len() {
            return Err(differs());
        }
        let is_unordered = nesting == Some(NestingMode::Set) && left.len() <= MOST_MATCHED_UP;
        let mut objects = Vec::new();
        for block in configured {
            let mut found = self.block(schema, block, &left[0]).map(|it| (0, it));
            if found.is_err() && is_unordered {
                let mut others = left.iter().enumerate().skip(1);
                let other =
                    others.find_map(|(at, it)| Some((at, self.block(schema, block, it).ok()?)));
                found = other.map_or(found, Ok);
            }
            let (position, object) = found?;
            left.remove(position);
            objects.push(object);
        }
        let value = match (recorded.data(), nested) {
            (Data::Object(_), _) => objects.swap_remove(0),
            (Data::Null(_), _) => {
                typed(recorded, &nested.map_or(Type::Dynamic, |it| it.type_as_block()))
            }
            (_, Some(nested)) => {
                let tuple = Value::tuple(objects);
                convert(&tuple, &nested.type_as_block()).map_err(|_| differs())?
            }
            (_, None) => {
                let by_index = objects.into_iter().enumerate();
                Value::open_object(by_index.map(|(at, it)| (at.to_smolstr(), it)), unsure())
            }
        };
        Ok(value.with_marks(recorded.marks()))
    }

    fn block(
        &mut self,
        schema: Option<&BlockSchema>,
        configured: &Value,
        object: &Value,
    ) -> Result<Value, Change> {
        let mut kept = Attributes::default();
        let set = configured.as_unknown().and_then(|it| it.known_attributes());
        for (name, value) in set.iter().flat_map(|it| it.iter()) {
            kept.extend(self.set(schema, name, value, object)?.map(|it| (name.clone(), it)));
        }
        for (name, recorded) in entries(object) {
            if kept.contains_key(&name) {
                continue;
            }
            let is_null_argument = set.is_some_and(|it| it.get(&name).is_some());
            let unset = self.unset(schema, &name, &recorded, is_null_argument);
            if let Some(value) = self.settle(unset, schema, &name, &recorded)? {
                kept.insert(name, value);
            }
        }
        let Some(Type::Object(all)) = schema.map(|it| &it.ty) else {
            return Ok(Value::open_object(kept, unsure()));
        };
        Ok(Value::object(all.iter().map(|it| {
            let value = kept.swap_remove(&it.name);
            (it.name.clone(), value.unwrap_or_else(|| Value::unknown(it.ty.clone(), unsure())))
        })))
    }

    fn unset_in_resource(
        &mut self,
        configured: &Configured,
        name: &str,
        recorded: &Value,
    ) -> Unset {
        let address = &self.resource.address;
        if let Some(is_default) = defaults::is_default(address, name, recorded) {
            return if is_default { Unset::Keeps } else { Unset::Drops };
        }
        let is_null_argument = configured.arguments.contains_key(name);
        let may_be_blocks = recorded.values().any(|it| it.as_entries().is_some());
        match self.record.arguments.as_ref().map(|it| it.iter().any(|it| it == name)) {
            Some(true) if !is_null_argument && !recorded.is_null() => return Unset::Drops,
            Some(false) if !may_be_blocks => return Unset::Keeps,
            _ => {}
        }
        if self.schema.is_none()
            && address.mode == ResourceMode::Managed
            && defaults::is_always_an_argument(name)
            && !is_empty(recorded)
        {
            return Unset::Drops;
        }
        self.unset(self.schema, name, recorded, is_null_argument)
    }

    fn unset(
        &mut self,
        schema: Option<&BlockSchema>,
        name: &str,
        recorded: &Value,
        is_null_argument: bool,
    ) -> Unset {
        if recorded.is_null() || !recorded.is_known() {
            return Unset::Keeps;
        }
        let is_managed = self.resource.address.mode == ResourceMode::Managed;
        let Some(schema) = schema else {
            self.doubt = Some(StateDoubt::NoSchema);
            // Providers compute few flags, and nearly all are arguments.
            let is_flag = is_managed && recorded.as_bool().is_some();
            return if is_null_argument || is_flag { Unset::MayKeep } else { Unset::Keeps };
        };
        let is_collection = recorded.pairs().is_some();
        match schema.attributes.get(name) {
            Some(AttributeSchema { optional: false, computed: true, .. }) => Unset::Keeps,
            Some(AttributeSchema { computed: true, .. }) if self.is_legacy => Unset::Keeps,
            Some(AttributeSchema { computed: true, .. }) => Unset::MayKeep,
            Some(_) if !self.is_legacy => Unset::Drops,
            Some(_) if is_managed && defaults::is_no_default(recorded) => Unset::Drops,
            Some(_) if !is_collection => Unset::MayKeep,
            _ if is_collection && is_empty(recorded) => Unset::Keeps,
            Some(_) => Unset::Drops,
            // The older SDK can compute blocks, and no schema says which.
            None if self.is_legacy || !schema.blocks.contains_key(name) => Unset::MayKeep,
            None => Unset::Drops,
        }
    }

    fn settle(
        &mut self,
        unset: Unset,
        schema: Option<&BlockSchema>,
        name: &SmolStr,
        recorded: &Value,
    ) -> Result<Option<Value>, Change> {
        let is_gone = schema.is_some_and(|it| it.ty.attribute(name).is_none());
        match unset {
            _ if is_gone => Ok(None),
            Unset::Keeps => Ok(Some(as_typed(schema, name, recorded))),
            Unset::MayKeep => {
                self.doubt.get_or_insert(StateDoubt::DefaultOrRemoved);
                let ty = schema.and_then(|it| it.ty.attribute(name)).unwrap_or(&Type::Dynamic);
                Ok(Some(Value::unknown(ty.clone(), unsure())))
            }
            Unset::Drops => Err(Change::Removed(name.clone())),
        }
    }
}

/// Whether `configured` would be recorded as `recorded`, with no conversion.
pub(super) fn is_same(configured: &Value, recorded: &Value) -> Option<bool> {
    let values = Values { takes_empty_for_null: false, converts: false };
    values.are_same(configured, recorded, &Type::Dynamic)
}

/// How a provider compares an argument with its record.
#[derive(Clone, Copy)]
struct Values {
    takes_empty_for_null: bool,
    converts: bool,
}

impl Values {
    /// `None` if that cannot be told.
    fn are_same(self, configured: &Value, recorded: &Value, ty: &Type) -> Option<bool> {
        let configured = match configured.as_unknown() {
            Some(unknown) => unknown.loose_value()?,
            None => configured,
        };
        if !recorded.is_known() {
            return None;
        }
        if configured.is_null() || recorded.is_null() {
            let is_nothing = |it: &Value| it.is_null() || self.takes_empty_for_null && is_empty(it);
            return Some(is_nothing(configured) && is_nothing(recorded));
        }
        if let (Some(left), Some(right)) = (configured.as_entries(), recorded.as_entries()) {
            let null = Value::NULL;
            return all(left.keys().chain(right.keys().filter(|it| left.get(it).is_none())).map(
                |key| {
                    let [left, right] = [left, right].map(|it| it.get(key).unwrap_or(&null));
                    // A map's key counts, even with an empty value.
                    let is_map = matches!(ty, Type::Map(_));
                    let values = Values {
                        takes_empty_for_null: self.takes_empty_for_null && !is_map,
                        ..self
                    };
                    values.are_same(
                        left,
                        right,
                        ty.attribute(key).or(ty.element()).unwrap_or(&Type::Dynamic),
                    )
                },
            ));
        }
        if let (Some(left), Some(right)) = (configured.as_elements(), recorded.as_elements()) {
            return self.are_same_elements(left, right, ty);
        }
        match convert(configured, &recorded.ty()) {
            Ok(converted) if self.converts => converted.known_equals(recorded),
            _ => configured.known_equals(recorded),
        }
    }

    fn are_same_elements(self, left: &[Value], right: &[Value], ty: &Type) -> Option<bool> {
        let same = |left, right| self.are_same(left, right, ty.element().unwrap_or(&Type::Dynamic));
        let in_order = match left.len() == right.len() {
            true => all(left.iter().zip(right).map(|(left, right)| same(left, right))),
            false => Some(false),
        };
        let is_set = matches!(ty, Type::Set(_)) && left.len().max(right.len()) <= MOST_MATCHED_UP;
        if in_order != Some(false) || !is_set {
            return in_order;
        }
        let is_matched =
            left.iter().all(|left| right.iter().any(|it| same(left, it) == Some(true)))
                && right.iter().all(|right| left.iter().any(|it| same(it, right) == Some(true)));
        Some(is_matched)
    }
}

fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    answers.into_iter().find(|it| *it != Some(true)).unwrap_or(Some(true))
}

/// Nested blocks are configured as a tuple of open objects.
fn as_blocks(configured: &Value) -> Option<&[Value]> {
    let is_block = |it: &Value| it.as_unknown().is_some_and(|it| it.known_attributes().is_some());
    let Data::Tuple(elements) = configured.data() else { return None };
    elements.iter().all(is_block).then_some(&elements[..])
}

/// An attribute that is written as blocks has null for all that they leave out.
fn closed(configured: &Value) -> Value {
    let Some(blocks) = as_blocks(configured) else { return configured.clone() };
    Value::tuple(blocks.iter().filter_map(|block| {
        let attributes = block.as_unknown()?.known_attributes()?.iter();
        Some(Value::object(attributes.map(|(name, value)| (name.clone(), closed(value)))))
    }))
}

/// Each with the marks of the whole.
fn entries(object: &Value) -> impl Iterator<Item = (SmolStr, Value)> {
    let entries = object.as_entries().into_iter().flat_map(|it| it.iter());
    entries.map(|(name, value)| (name.clone(), value.clone().with_marks(object.marks())))
}

fn as_typed(schema: Option<&BlockSchema>, name: &str, recorded: &Value) -> Value {
    match schema.and_then(|it| it.ty.attribute(name)) {
        Some(ty) if !ty.is_dynamic() => typed(recorded, ty),
        _ => untyped(recorded),
    }
}

/// Whether it is the zero value of its type.
fn is_empty(value: &Value) -> bool {
    match value.data() {
        Data::Unknown(_) => false,
        Data::Bool(it) => !it,
        Data::Number(number) => number.is_zero(),
        Data::String(text) => text.is_empty(),
        _ => value.values().len() == 0,
    }
}

fn unsure() -> Reason {
    let text = "the state may have it from an argument that has been removed";
    Reason::new(Cause::Provider, text)
}

impl Change {
    pub(super) fn unless(is_same: Option<bool>, name: &str) -> Result<(), Change> {
        match is_same {
            Some(true) => Ok(()),
            Some(false) => Err(Change::Differs(name.into())),
            None => Err(Change::Unknown(name.into())),
        }
    }

    /// The same change, as one of the block around it.
    fn within(self, block: &SmolStr) -> Change {
        match self {
            Change::Unknown(_) => Change::Unknown(block.clone()),
            _ => Change::Differs(block.clone()),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Change::Tainted => write!(f, "it is tainted"),
            Change::Differs(name) => write!(f, "the value of {name} differs"),
            Change::Unknown(name) => write!(f, "the value of {name} is not known"),
            Change::Removed(name) => write!(f, "{name} is no longer set"),
            Change::Upstream(address) => write!(f, "{address} may change"),
        }
    }
}
