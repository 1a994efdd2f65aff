//! The JSON syntax, read into the same tree as the native one.

mod value;

use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use text_size::{TextRange, TextSize};

pub use self::value::{JsonKind, JsonString, JsonValue, Property, parse_first};
use crate::scanner::{OffsetMap, Scanner};
use crate::skeleton::Skeleton;
use crate::{
    Attribute, Block, Body, Expr, ExprKind, File, Item, Name, ObjectItem, Structure, SyntaxError,
};

/// JSON cannot tell a block from an attribute, so the caller says which names are blocks.
pub trait BodyGrammar {
    /// If `name` is a block: how many labels it has, and what its body holds.
    fn block(&self, name: &str) -> Option<(usize, &dyn BodyGrammar)>;

    fn strings(&self, attribute: &str) -> Strings;

    /// For a body whose block may go without its label: an attribute that it always has.
    fn telltale(&self) -> Option<&str> {
        None
    }
}

/// How the strings in an attribute's value are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Strings {
    Literal,
    Template,
    /// As native syntax, such as `"list(string)"`. An object's keys are literal.
    Expression,
}

/// A body of attributes only, which are all read this way.
impl BodyGrammar for Strings {
    fn block(&self, _: &str) -> Option<(usize, &dyn BodyGrammar)> {
        None
    }

    fn strings(&self, _: &str) -> Strings {
        *self
    }
}

/// Text that is not JSON gives a single item, with the error and no structure.
///
/// Blocks may share the keys that name them. Each takes its last key as its start, and points the
/// names that lie before that at it.
pub fn parse(text: &str, schema: &dyn BodyGrammar) -> File {
    let root = match value::parse(text) {
        Ok(root) => root,
        Err(error) => return File { items: vec![broken_item(error)] },
    };
    let mut reader = ItemReader::default();
    let mut items = Vec::new();
    for entry in entries(&root, schema) {
        items.push(match entry {
            Ok(entry) => {
                let range = entry.range();
                reader.origin = range.start();
                let structure = Some(reader.structure(entry));
                Item { range, structure, errors: mem::take(&mut reader.errors) }
            }
            Err(error) => broken_item(error),
        });
    }
    File::new(items)
}

fn broken_item(error: SyntaxError) -> Item {
    let errors = vec![SyntaxError { range: TextRange::up_to(error.range.len()), ..error }];
    Item { range: error.range, structure: None, errors }
}

/// An attribute or a block that is found, but not yet read.
enum UnreadItem<'a> {
    Attribute(&'a Property<'a>, Strings),
    Block {
        start: TextRange,
        keys: Vec<&'a JsonString<'a>>,
        body: &'a JsonValue<'a>,
        schema: &'a dyn BodyGrammar,
    },
}

type UnreadItems<'a> = Vec<Result<UnreadItem<'a>, SyntaxError>>;

impl UnreadItem<'_> {
    fn range(&self) -> TextRange {
        match self {
            UnreadItem::Attribute(property, _) => property.key.range.cover(property.value.range),
            UnreadItem::Block { start, body, .. } => start.cover(body.range),
        }
    }
}

fn entries<'a>(body: &'a JsonValue, schema: &'a dyn BodyGrammar) -> UnreadItems<'a> {
    let mut entries = Vec::new();
    for property in properties(body) {
        match property {
            Ok(property) if property.key.decoded == "//" => {}
            Ok(property) => {
                let name = &*property.key.decoded;
                match schema.block(name) {
                    Some((labels, body)) => {
                        find_blocks(property, Vec::new(), labels, body, &mut entries)
                    }
                    None => entries.push(Ok(UnreadItem::Attribute(property, schema.strings(name)))),
                }
            }
            Err(error) => entries.push(Err(error)),
        }
    }
    entries
}

/// Descends one object for each label, to a body or an array of bodies.
fn find_blocks<'a>(
    Property { key, value }: &'a Property,
    mut keys: Vec<&'a JsonString<'a>>,
    label_count: usize,
    schema: &'a dyn BodyGrammar,
    entries: &mut UnreadItems<'a>,
) {
    keys.push(key);
    let labels = if keys.len() <= label_count { properties(value) } else { Vec::new() };
    let is_unlabelled =
        labels.iter().flatten().any(|it| schema.telltale() == Some(&it.key.decoded));
    if keys.len() <= label_count && !is_unlabelled {
        if labels.is_empty() {
            let message =
                format!("Expected a key that labels the `{}` block here.", keys[0].decoded);
            entries.push(Err(SyntaxError::new(value.range, message)));
        }
        for label in labels {
            match label {
                Ok(label) => find_blocks(label, keys.clone(), label_count, schema, entries),
                Err(error) => entries.push(Err(error)),
            }
        }
        return;
    }
    let bodies = match &value.kind {
        JsonKind::Null => &[],
        JsonKind::Array(bodies) => bodies.as_slice(),
        _ => std::slice::from_ref(value),
    };
    for (index, body) in bodies.iter().enumerate() {
        let start =
            if index == 0 { key.range } else { TextRange::at(body.range.start(), 1.into()) };
        entries.push(Ok(UnreadItem::Block { start, keys: keys.clone(), body, schema }));
    }
}

/// The properties of an object, or of all the objects in an array.
fn properties<'a>(value: &'a JsonValue) -> Vec<Result<&'a Property<'a>, SyntaxError>> {
    let objects = match &value.kind {
        JsonKind::Null => &[],
        JsonKind::Array(objects) => objects.as_slice(),
        _ => std::slice::from_ref(value),
    };
    let mut found = Vec::new();
    for object in objects {
        match &object.kind {
            JsonKind::Object(properties) => found.extend(properties.iter().map(Ok)),
            _ => found.push(Err(SyntaxError::new(object.range, "Expected a JSON object here."))),
        }
    }
    found
}

#[derive(Default)]
struct ItemReader {
    /// The start of the item being read.
    origin: TextSize,
    errors: Vec<SyntaxError>,
    skeleton: Skeleton,
}

impl ItemReader {
    fn structure(&mut self, entry: UnreadItem) -> Structure {
        let range = entry.range() - self.origin;
        match entry {
            UnreadItem::Attribute(Property { key, value }, strings) => {
                let name = self.name(key, key.range);
                let value = self.expr(value, strings).unwrap_or_else(|error| {
                    self.errors.push(error);
                    Expr { kind: ExprKind::Invalid, range: value.range - self.origin }
                });
                Structure::Attribute(Arc::new(Attribute { name, value }))
            }
            UnreadItem::Block { start, keys, body, schema } => {
                let kind = self.name(keys[0], start);
                let labels = keys[1..].iter().map(|key| self.name(key, start)).collect();
                let body = self.body(body, schema);
                Structure::Block(Arc::new(Block { kind, labels, body, range }))
            }
        }
    }

    fn name(&self, key: &JsonString, range: TextRange) -> Name {
        Name { text: SmolStr::new(&key.decoded), range: range - self.origin }
    }

    fn body(&mut self, value: &JsonValue, schema: &dyn BodyGrammar) -> Body {
        let mut body = Body::default();
        for entry in entries(value, schema) {
            match entry.map(|entry| self.structure(entry)) {
                Ok(Structure::Attribute(attribute)) => body.attributes.push(attribute),
                Ok(Structure::Block(block)) => body.blocks.push(block),
                Err(error) => {
                    self.errors.push(SyntaxError { range: error.range - self.origin, ..error });
                    body.has_gaps = true;
                }
            }
        }
        body.drop_repeated_attributes(&mut self.errors);
        body
    }

    fn expr(&mut self, value: &JsonValue, strings: Strings) -> Result<Expr, SyntaxError> {
        let kind = match &value.kind {
            JsonKind::Null => ExprKind::Null,
            JsonKind::Bool(it) => ExprKind::Bool(*it),
            JsonKind::Number(digits) => ExprKind::Number(SmolStr::new(digits)),
            JsonKind::String(text) => return self.string(text, strings),
            JsonKind::Array(elements) => ExprKind::Tuple(
                elements.iter().map(|it| self.expr(it, strings)).collect::<Result<_, _>>()?,
            ),
            JsonKind::Object(properties) => ExprKind::Object(self.items(properties, strings)?),
        };
        Ok(Expr { kind, range: value.range - self.origin })
    }

    /// Unlike the native syntax, JSON may not repeat a key in a value.
    fn items(
        &mut self,
        properties: &[Property],
        strings: Strings,
    ) -> Result<Vec<ObjectItem>, SyntaxError> {
        let key_strings = if strings == Strings::Template { strings } else { Strings::Literal };
        let mut seen = FxHashSet::default();
        let mut items = Vec::with_capacity(properties.len());
        for property in properties {
            let key = self.string(&property.key, key_strings)?;
            if !seen.insert(&property.key.decoded) {
                let message = "This key is already in the object. Remove one of them.";
                return Err(SyntaxError::new(key.range, message));
            }
            items.push(ObjectItem { key, value: self.expr(&property.value, strings)? });
        }
        Ok(items)
    }

    fn string(&mut self, text: &JsonString, strings: Strings) -> Result<Expr, SyntaxError> {
        let range = text.range - self.origin;
        if strings == Strings::Literal {
            return Ok(Expr { kind: ExprKind::String(SmolStr::new(&text.decoded)), range });
        }
        let places = text.places(range.start());
        let mut scanner = Scanner::new(&text.decoded, &mut self.skeleton);
        scanner.origin = OffsetMap::Table(&places);
        match strings {
            Strings::Expression => scanner.whole_expression(),
            _ => Ok(Expr { range, ..scanner.whole_template()? }),
        }
    }
}
