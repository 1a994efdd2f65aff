//! The values that the module's own files suggest for a part of an input.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_model::{Module, Root, Site, attribute_name};
use tfcond_syntax::{BinaryOp, Body, Expr, ExprKind};
use tfcond_value::Value;

use super::forms::Name;
use super::leaves::{Assignment, Leaf};
use super::secrecy::SecretTexts;

#[derive(Default)]
pub(super) struct Vocabulary {
    /// What the samples have in each place.
    sampled: FxHashMap<Name, Vec<Value>>,
    /// What the samples have under an attribute anywhere, and what the module compares it with.
    by_attribute: FxHashMap<SmolStr, Vec<Value>>,
    /// What each variable's description has in quotes.
    described: FxHashMap<SmolStr, Vec<Value>>,
    /// Every string that the module spells out.
    literals: FxHashSet<SmolStr>,
}

impl Vocabulary {
    pub(super) fn new(root: &Root, samples: &[Assignment], secrets: &SecretTexts) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        for leaf in samples.iter().flat_map(|sample| Leaf::all(&root.module, sample)) {
            // A single word, such as `type`, means something else in each place.
            if leaf.attribute.contains('_') {
                vocabulary.by_attribute.entry(leaf.attribute).or_default().push(leaf.value.clone());
            }
            vocabulary.sampled.entry(leaf.name).or_default().push(leaf.value);
        }
        for block in root.module.files.iter().flat_map(|file| file.blocks()) {
            vocabulary.read_body(root, &block.site, &block.body);
        }
        vocabulary.read_descriptions(&root.module);
        for values in vocabulary.by_attribute.values_mut().chain(vocabulary.described.values_mut())
        {
            values.retain(|value| !value.as_str().is_some_and(|text| secrets.is_in(text)));
        }
        vocabulary
    }

    pub(super) fn sampled(&self, leaf: &Leaf) -> &[Value] {
        self.sampled.get(&leaf.name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn mentioned(&self, leaf: &Leaf) -> &[Value] {
        self.by_attribute.get(&leaf.attribute).map_or(&[], Vec::as_slice)
    }

    pub(super) fn described(&self, leaf: &Leaf) -> &[Value] {
        match self.described.get(&leaf.variable) {
            Some(values) if leaf.attribute == leaf.variable => values,
            _ => &[],
        }
    }

    pub(super) fn is_literal(&self, text: &str) -> bool {
        self.literals.contains(text)
    }

    fn read_body(&mut self, root: &Root, site: &Site, body: &Body) {
        for expr in body.attributes.iter().flat_map(|it| it.value.descendants()) {
            self.literals.extend(expr.as_text().map(SmolStr::new));
            let Some((attribute, literals)) = comparison(expr) else { continue };
            if root.masks(&site.locate(expr.range)).is_empty() {
                let texts = literals.iter().filter_map(Expr::as_text).filter(|it| !it.is_empty());
                self.by_attribute
                    .entry(attribute.clone())
                    .or_default()
                    .extend(texts.map(Value::string));
            }
        }
        body.blocks.iter().for_each(|block| self.read_body(root, site, &block.body));
    }

    fn read_descriptions(&mut self, module: &Module) {
        for (name, variable) in &module.variables {
            let Some(description) = variable.block.body.attribute("description") else { continue };
            let pieces = description.value.as_text().unwrap_or_default().split(['`', '"', '\'']);
            let quoted = pieces.skip(1).step_by(2).filter(|it| {
                !it.is_empty()
                    && !it.contains(' ')
                    && *it != "null"
                    && !module.variables.contains_key(*it)
            });
            self.described.insert(name.clone(), quoted.map(Value::string).collect());
        }
    }
}

/// The attribute and the values in `x.attribute == "a"` or `contains(["a", "b"], x.attribute)`.
fn comparison(expr: &Expr) -> Option<(&SmolStr, &[Expr])> {
    let (subject, values) = match &expr.kind {
        ExprKind::Binary { op: BinaryOp::Equal, left, right } => {
            (&**left, std::slice::from_ref(&**right))
        }
        ExprKind::Call(call) if call.function_name() == "contains" => {
            let [list, subject] = call.arguments.as_slice() else { return None };
            let ExprKind::Tuple(values) = &list.kind else { return None };
            (subject, values.as_slice())
        }
        _ => return None,
    };
    Some((attribute_name(subject.split().1.last()?)?, values))
}
