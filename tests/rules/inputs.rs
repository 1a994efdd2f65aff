//! Random inputs of the declared types. Shares nothing with the probe, whose judge it is.

use fastrand::Rng;
use serde_json::{Map, Value as Json, json};
use tfcond_eval::evaluate_constant;
use tfcond_model::{Symbol, Variable};
use tfcond_syntax::{Expr, ExprKind};
use tfcond_value::{AttributeType, Type};

use crate::excerpt::Excerpt;

pub(crate) type Inputs = Map<String, Json>;

const WORDS: &[&str] = &[
    "",
    "a",
    "web-1",
    "Web_1",
    "two words",
    "é👍",
    "42",
    "true",
    "30s",
    "10.0.0.0/16",
    "10.0.0.1",
    "fd00::/48",
    "host:80",
    "a.example.com",
    "projects/a/locations/b",
    "1.2.3",
    "{}",
    "a\nb",
];
const NUMBERS: &[f64] = &[-1.0, 0.0, 0.5, 1.0, 2.0, 3.0, 80.0, 70000.0];

pub(crate) struct Generator<'r> {
    rng: &'r mut Rng,
    /// The constants of the rule.
    words: Vec<String>,
    numbers: Vec<f64>,
    /// The chance that an optional attribute is set.
    density: f64,
    null_chance: f64,
}

impl Generator<'_> {
    pub(crate) fn inputs(rng: &mut Rng, excerpt: &Excerpt, has_nulls: bool) -> Inputs {
        let density = rng.choice([0.2, 0.5, 0.9]).unwrap();
        let null_chance = if has_nulls && rng.bool() { 0.1 } else { 0.0 };
        let mut generator =
            Generator { rng, words: Vec::new(), numbers: Vec::new(), density, null_chance };
        let locals = excerpt.symbols.iter().filter_map(|symbol| match *symbol {
            Symbol::Local(index) => Some(&excerpt.module.locals[index].value),
            _ => None,
        });
        excerpt.rule.condition().into_iter().chain(locals).for_each(|it| generator.learn(it));
        let mut inputs = Inputs::new();
        for variable in excerpt.variables() {
            if variable.default.is_some() && generator.rng.f64() < 0.15 {
                continue;
            }
            let ty = &variable.constraint.as_ref().expect("the type is valid").ty;
            let ty = &shape_of_default(variable).unwrap_or_else(|| ty.clone());
            let value = match variable.is_nullable {
                true => generator.part(ty, 0),
                false => generator.value(ty, 0),
            };
            inputs.insert(variable.name.to_string(), value);
        }
        inputs
    }

    fn learn(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::String(text) => self.words.push(text.to_string()),
            ExprKind::Number(_) => {
                let number = evaluate_constant(expr).unwrap().as_number().unwrap().to_f64();
                self.numbers.extend([number - 1.0, number, number + 1.0]);
            }
            _ => expr.for_each_child(&mut |child| self.learn(child)),
        }
    }

    fn part(&mut self, ty: &Type, depth: usize) -> Json {
        if self.rng.f64() < self.null_chance { Json::Null } else { self.value(ty, depth) }
    }

    fn value(&mut self, ty: &Type, depth: usize) -> Json {
        let length = self.rng.usize(..if depth < 3 { 4 } else { 2 });
        match ty {
            Type::Bool => self.rng.bool().into(),
            Type::Number => self.number(),
            // Elements of `any` need a common type.
            Type::String | Type::Dynamic => self.word().into(),
            Type::List(element) | Type::Set(element) => {
                (0..length).map(|_| self.part(element, depth + 1)).collect()
            }
            Type::Map(element) => {
                (0..length).map(|_| (self.word(), self.part(element, depth + 1))).collect()
            }
            Type::Tuple(elements) => elements.iter().map(|it| self.part(it, depth + 1)).collect(),
            Type::Object(object) => {
                let mut entries = Map::new();
                for attribute in object.iter() {
                    if !attribute.optional || self.rng.f64() < self.density {
                        let value = self.part(&attribute.ty, depth + 1);
                        entries.insert(attribute.name.to_string(), value);
                    }
                }
                entries.into()
            }
        }
    }

    fn word(&mut self) -> String {
        let stock = self.rng.choice(WORDS).unwrap().to_string();
        match (self.rng.choice(&self.words), self.rng.u8(..10)) {
            (Some(word), 0..5) => word.clone(),
            (Some(word), 5) => format!("{word}{stock}"),
            (_, 6) => "a".repeat(self.rng.usize(..70)),
            _ => stock,
        }
    }

    fn number(&mut self) -> Json {
        let stock = self.rng.choice(NUMBERS).unwrap();
        json!(self.rng.choice(&self.numbers).filter(|_| self.rng.bool()).unwrap_or(stock))
    }
}

/// A variable of any type whose default is an object is meant to get some of those attributes.
fn shape_of_default(variable: &Variable) -> Option<Type> {
    let default = variable.default.as_ref().filter(|_| variable.ty().is_dynamic())?;
    let Type::Object(object) = default.ty() else { return None };
    let attributes = object.iter().map(|it| AttributeType { optional: true, ..it.clone() });
    Some(Type::object_with_optional(attributes.collect()))
}
