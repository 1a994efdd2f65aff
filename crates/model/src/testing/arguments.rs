//! The names in a resource that its schema lacks or requires. Each fails every run of its module.

use smol_str::SmolStr;
use tfcond_syntax::{Attribute, Block};
use tfcond_value::Type;

use crate::module::nested_type;
use crate::{BlockSchema, Code, Diagnostic, Located, Location, Resource, ResourceSchema};

pub(super) fn check_names(resource: &Resource, schema: &ResourceSchema) -> Vec<Diagnostic> {
    // In JSON only the schema tells a block from an argument, and we have read them all as arguments.
    if resource.arguments.iter().any(|it| it.site.file.is_json()) {
        return Vec::new();
    }
    let mut checker = Checker { resource, schema, problems: Vec::new() };
    let body = Body {
        block: resource.block.clone(),
        arguments: resource.arguments.clone(),
        blocks: resource.nested_blocks.clone(),
    };
    checker.body(&body, &schema.block);
    checker.ignored_names();
    checker.problems
}

struct Checker<'a> {
    resource: &'a Resource,
    schema: &'a ResourceSchema,
    problems: Vec<Diagnostic>,
}

struct Body {
    block: Located<Block>,
    arguments: Vec<Located<Attribute>>,
    blocks: Vec<Located<Block>>,
}

impl Body {
    fn of(block: &Located<Block>) -> Option<Body> {
        let block = match block.kind.text == "dynamic" {
            true => block.blocks_of("content").next()?,
            false => block.clone(),
        };
        Some(Body {
            arguments: block.attributes().collect(),
            blocks: block.blocks().collect(),
            block,
        })
    }

    fn has(&self, name: &SmolStr) -> bool {
        self.arguments.iter().any(|it| it.name.text == *name)
            || self.blocks.iter().any(|it| nested_type(it) == name)
    }
}

impl Checker<'_> {
    fn body(&mut self, body: &Body, schema: &BlockSchema) {
        let reported = self.problems.len();
        for argument in
            body.arguments.iter().filter(|it| !schema.attributes.contains_key(&it.name.text))
        {
            self.refuse(
                "argument",
                &argument.name.text,
                argument.name_location(),
                schema.attributes.keys(),
            );
        }
        for block in &body.blocks {
            let name = nested_type(block);
            let Some(inner) = Body::of(block) else { continue };
            match (
                schema.blocks.get(name),
                schema.attributes.get(name).and_then(|it| it.ty.element()),
            ) {
                (Some(nested), _) => self.body(&inner, &nested.block),
                (None, Some(object @ Type::Object(_))) => self.fields(&inner, object),
                (None, _) => {
                    self.refuse("block", name, block.header_location(), schema.blocks.keys())
                }
            }
        }
        // What is missing may be misspelt, or half typed.
        if self.problems.len() > reported || body.block.body.has_gaps {
            return;
        }
        let arguments =
            schema.attributes.iter().filter(|(_, it)| it.required).map(|(name, _)| name);
        let blocks = schema.blocks.iter().filter(|(_, it)| it.min_items > 0).map(|(name, _)| name);
        let missing: Vec<_> = arguments.chain(blocks).filter(|it| !body.has(it)).cloned().collect();
        if !missing.is_empty() {
            let summary = format!("{} lacks {}", self.resource.address, missing.join(", "));
            let detail = format!("{} requires that, even under a mock.", self.provider());
            self.problems.push(
                Diagnostic::new(Code::InvalidValue, body.block.header_location(), summary)
                    .with_detail(detail),
            );
        }
    }

    fn ignored_names(&mut self) {
        let (resource, schema) = (self.resource, self.schema);
        let names = || schema.block.attributes.keys().chain(schema.block.blocks.keys());
        for (name, location) in resource.ignored_names() {
            if names().all(|it| it != name) && name != "*" {
                self.refuse("attribute", name, location, names());
            }
        }
    }

    /// For an argument that is written as blocks.
    fn fields(&mut self, body: &Body, object: &Type) {
        let Type::Object(fields) = object else { return };
        for argument in body.arguments.iter().filter(|it| object.attribute(&it.name.text).is_none())
        {
            let names = fields.iter().map(|it| &it.name);
            self.refuse("argument", &argument.name.text, argument.name_location(), names);
        }
    }

    fn refuse<'n>(
        &mut self,
        noun: &str,
        name: &str,
        location: Location,
        names: impl Iterator<Item = &'n SmolStr>,
    ) {
        let summary = format!("{} has no {noun} {name:?} here", self.resource.address.kind);
        let detail = format!("{} refuses it, even under a mock.", self.provider());
        let problem = Diagnostic::new(Code::InvalidValue, location, summary).with_detail(detail);
        self.problems.push(problem.suggesting(name, names.map(SmolStr::as_str)));
    }

    fn provider(&self) -> String {
        format!("{} {}", self.schema.provider, self.schema.version)
    }
}
