//! Modules, with their override files and the modules that they call.

use itertools::Itertools;
use serde_json::json;

use super::expressions::{
    Kind, Term, assertion_that_shows, reads_sensitive, rule, without_sensitive,
};
use super::generator::{Generator, block};

const MAX_DEPTH: u32 = 2;

#[derive(Clone, Default)]
pub(super) struct Module {
    /// Empty, or ends with a slash.
    pub(super) folder: String,
    pub(super) variables: Vec<Variable>,
    pub(super) resources: Vec<Repeated>,
    pub(super) calls: Vec<(Repeated, Module)>,
    /// Each has the bare name as its text.
    pub(super) outputs: Vec<Term>,
    /// The addresses that have a rule which fails when `var.trap` names them.
    pub(super) traps: Vec<String>,
    pub(super) scope: Vec<Term>,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) is_required: bool,
}

/// A resource or a module call.
#[derive(Clone)]
pub(super) struct Repeated {
    pub(super) address: String,
    pub(super) repetition: Repetition,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Repetition {
    Single,
    Count,
    ForEach,
    Enabled,
}

impl Repeated {
    /// The address of an instance that may exist.
    pub(super) fn instance(&self) -> String {
        match self.repetition {
            Repetition::Single | Repetition::Enabled => self.address.clone(),
            Repetition::Count => format!("{}[0]", self.address),
            Repetition::ForEach => format!("{}[\"a\"]", self.address),
        }
    }
}

impl Generator {
    pub(super) fn module(&mut self, folder: &str, depth: u32) -> Module {
        let mut module = Module { folder: folder.to_owned(), ..Module::default() };
        self.declare(&module, "variables.tf", "variable \"trap\"", &["default = \"\"".to_owned()]);
        for _ in 0..self.rng.u32(1..=4 - depth) {
            self.variable(&mut module);
        }
        if self.made.environment.iter().any(|(name, _)| name == "TF_WORKSPACE") {
            module.scope.push(Term::new("terraform.workspace", Kind::String));
        }
        self.local(&mut module);
        for _ in 0..self.rng.u32(1..=4 - depth) {
            match self.rng.u32(..10) {
                0..2 => self.local(&mut module),
                2..5 if depth < MAX_DEPTH => self.call(&mut module, depth),
                _ => self.resource(&mut module),
            }
        }
        for _ in 0..self.rng.u32(1..=2) {
            self.output(&mut module);
        }
        if self.chance(25) {
            self.check(&mut module);
        }
        module
    }

    /// Checks only warn, so they can show every value of a plan.
    pub(super) fn show_values(&mut self, module: &Module) {
        let assertions =
            without_sensitive(&module.scope).iter().map(assertion_that_shows).collect_vec();
        if !assertions.is_empty() {
            self.declare(module, "shown.tf", "check \"shown\"", &assertions);
        }
    }

    fn variable(&mut self, module: &mut Module) {
        let (name, kind) = (self.name("v"), self.kind());
        let header = format!("variable \"{name}\"");
        let term = Term { is_sensitive: self.chance(10), ..Term::new(format!("var.{name}"), kind) };
        let is_required = self.chance(30);
        let mut items = Vec::new();
        if kind != Kind::String || self.chance(70) {
            let constraint = if self.risk(4) { "any" } else { kind.constraint() };
            items.push(format!("type = {constraint}"));
        }
        if !is_required {
            items.push(format!("default = {}", self.input(kind)));
        }
        if self.chance(25) {
            items.push(format!("nullable = {}", self.chance(25)));
        }
        if term.is_sensitive {
            items.push("sensitive = true".to_owned());
        }
        if self.risk(2) {
            items.push("ephemeral = true".to_owned());
        }
        for _ in 0..self.rng.u32(..3) {
            items.push(self.rule("validation", &term, &module.scope));
        }
        items.extend(self.trap(module, "validation", &term.text, &format!("!can({})", term.text)));
        self.declare(module, "variables.tf", &header, &items);
        if self.chance(12) {
            self.override_variable(module, &name, kind);
        }
        module.variables.push(Variable { name, kind, is_required });
        module.scope.push(term);
    }

    fn override_variable(&mut self, module: &Module, name: &str, kind: Kind) {
        let default = self.input(kind);
        let filename = format!("{}{name}_override.tf.json", module.folder);
        let item = match self.rng.u32(..8) {
            0 => {
                let json = json!({ "variable": { name: { "default": default } } });
                return self.append(&filename, &json.to_string());
            }
            1 => format!("type = {}", kind.constraint().replace("\"b\"", "\"dd\"")),
            2 => format!("nullable = {}", self.rng.bool()),
            3 => format!("sensitive = {}", self.risk(50)),
            4 => "description = \"Overridden.\"".to_owned(),
            _ => format!("default = {default}"),
        };
        self.overrule(module, &format!("variable \"{name}\""), item);
    }

    fn local(&mut self, module: &mut Module) {
        let (name, kind) = (self.name("l"), self.kind());
        let mut value = self.expression(kind, &module.scope);
        if self.chance(4) {
            value = format!("sensitive({value})");
        }
        if self.made.files.contains_key(&format!("{}main.tf", module.folder)) && self.chance(20) {
            let json = json!({ "locals": { &name: format!("${{{value}}}") } });
            self.append(&format!("{}{name}.tf.json", module.folder), &json.to_string());
        } else {
            self.declare(module, "main.tf", "locals", &[format!("{name} = {value}")]);
        }
        while self.chance(12) {
            let other = self.expression(kind, &without_sensitive(&module.scope));
            self.overrule(module, "locals", format!("{name} = {other}"));
        }
        let is_sensitive = reads_sensitive(&value, &module.scope);
        module.scope.push(Term { text: format!("local.{name}"), kind, is_sensitive });
    }

    fn resource(&mut self, module: &mut Module) {
        let (name, kind) = (self.name("r"), self.kind());
        let header = format!("resource \"terraform_data\" \"{name}\"");
        let mut scope = module.scope.clone();
        let (repetition, argument) = self.repetition(module, &header, &mut scope);
        let (mut items, mut lifecycle) = (Vec::new(), Vec::new());
        if repetition == Repetition::Enabled {
            lifecycle.extend(argument);
        } else {
            items.extend(argument);
        }
        let input = self.expression(kind, &scope);
        let is_sensitive = reads_sensitive(&input, &scope);
        items.push(self.argument("input", &input));
        if self.chance(10) {
            let other = self.expression(kind, &without_sensitive(&scope));
            let item = self.argument("input", &other);
            self.overrule(module, &header, item);
        }
        if !module.resources.is_empty() && self.chance(10) {
            items.push(format!("depends_on = [{}]", self.pick(&module.resources).address));
        }

        let mut rules = self.rules("precondition", 1, &scope);
        let attribute = if self.chance(20) { "output" } else { "input" };
        scope.push(Term { text: format!("self.{attribute}"), kind, is_sensitive });
        rules.extend(self.rules("postcondition", 2, &scope));
        let resource = Repeated { address: format!("terraform_data.{name}"), repetition };
        let spared = match repetition {
            Repetition::Count if self.chance(50) => "count.index > 0",
            Repetition::ForEach if self.chance(50) => "each.key != \"a\"",
            _ => "false",
        };
        let rule_kind = self.pick(&["precondition", "postcondition"]);
        rules.extend(self.trap(module, rule_kind, &resource.address, spared));
        lifecycle.extend(rules);
        if self.chance(5) {
            lifecycle.push("ignore_changes = [input]".to_owned());
        }
        if !lifecycle.is_empty() {
            items.push(block("lifecycle", &lifecycle));
        }
        self.declare(module, "main.tf", &header, &items);

        let attribute = match self.rng.u32(..10) {
            0 => Term::new("id", Kind::String),
            1 | 2 => Term { text: "output".to_owned(), kind, is_sensitive },
            _ => Term { text: "input".to_owned(), kind, is_sensitive },
        };
        module.scope.push(self.read(&resource, &attribute));
        module.resources.push(resource);
    }

    fn call(&mut self, module: &mut Module, depth: u32) {
        let name = self.name("m");
        let header = format!("module \"{name}\"");
        let (source, child) = match module.calls.last() {
            Some((_, child)) if self.chance(30) => {
                (child.folder[module.folder.len()..].to_owned(), child.clone())
            }
            _ => (name.clone(), self.module(&format!("{}{name}/", module.folder), depth + 1)),
        };
        let mut items =
            vec![format!("source = {}", self.source(module, source.trim_end_matches('/')))];
        let mut scope = module.scope.clone();
        let (repetition, argument) = self.repetition(module, &header, &mut scope);
        match argument {
            Some(enabled) if repetition == Repetition::Enabled => {
                items.push(block("lifecycle", &[enabled]))
            }
            argument => items.extend(argument),
        }
        let mut escaped = Vec::new();
        for Variable { name, kind, is_required } in &child.variables {
            let is_given = if *is_required { !self.risk(2) } else { self.chance(60) };
            if !is_given {
                continue;
            }
            let value = if self.chance(25) {
                self.input(*kind).to_string()
            } else {
                self.expression(*kind, &scope)
            };
            let place = if self.chance(8) { &mut escaped } else { &mut items };
            place.push(format!("{name} = {value}"));
            if self.chance(6) {
                let other = self.input(*kind);
                self.overrule(module, &header, format!("{name} = {other}"));
            }
        }
        if !escaped.is_empty() {
            items.push(block("_", &escaped));
        }
        self.declare(module, "main.tf", &header, &items);

        let is_given_secret = reads_sensitive(&items.concat(), &scope);
        let call = Repeated { address: format!("module.{name}"), repetition };
        for output in &child.outputs {
            let mut term = self.read(&call, output);
            term.is_sensitive |= is_given_secret;
            module.scope.push(term);
        }
        module.calls.push((call, child));
    }

    /// The path as a literal, or made from a constant.
    fn source(&mut self, module: &Module, folder: &str) -> String {
        let name = self.name("s");
        match self.rng.u32(..12) {
            0 => {
                self.declare(module, "main.tf", "locals", &[format!("{name} = \"./{folder}\"")]);
                format!("local.{name}")
            }
            1 => {
                let mut default = folder;
                if module.folder.is_empty() && self.chance(50) {
                    self.append("sources.auto.tfvars", &format!("{name} = \"{folder}\"\n"));
                    default = "absent";
                }
                let mut items =
                    vec!["type = string".to_owned(), format!("default = \"{default}\"")];
                if !self.is_opentofu() && !self.risk(10) {
                    items.push("const = true".to_owned());
                }
                self.declare(module, "variables.tf", &format!("variable \"{name}\""), &items);
                format!("\"./${{var.{name}}}\"")
            }
            _ => format!("\"./{folder}\""),
        }
    }

    /// Gives the argument that repeats a block, and adds to `scope` what an instance can read.
    fn repetition(
        &mut self,
        module: &Module,
        header: &str,
        scope: &mut Vec<Term>,
    ) -> (Repetition, Option<String>) {
        let mut usable = scope.clone();
        if !self.risk(25) {
            usable.retain(|term| {
                !term.is_sensitive && !term.text.contains(".id") && !term.text.contains(".output")
            });
        }
        let (repetition, name, kind, added) = match self.rng.u32(..10) {
            0 | 1 => (
                Repetition::Count,
                "count",
                Kind::Number,
                Some(Term::new("count.index", Kind::Number)),
            ),
            2 | 3 => (
                Repetition::ForEach,
                "for_each",
                Kind::Set,
                Some(Term::new("each.key", Kind::String)),
            ),
            4 => (
                Repetition::ForEach,
                "for_each",
                Kind::Map,
                Some(Term::new("each.value", Kind::Number)),
            ),
            5 if self.is_opentofu() => (Repetition::Enabled, "enabled", Kind::Bool, None),
            _ => return (Repetition::Single, None),
        };
        scope.extend(added);
        let value = if self.risk(10) {
            self.doubtful_repetition(module)
        } else {
            self.expression(kind, &usable)
        };
        if repetition != Repetition::Enabled && self.chance(8) {
            let other = self.expression(kind, &usable);
            self.overrule(module, header, format!("{name} = {other}"));
        }
        (repetition, Some(format!("{name} = {value}")))
    }

    fn doubtful_repetition(&mut self, module: &Module) -> String {
        if self.chance(30) {
            return self.pick(&module.scope).text;
        }
        if !module.resources.is_empty() && self.chance(60) {
            let id = format!("{}.id", self.pick(&module.resources).instance());
            let forms = [
                "length(@)",
                "toset([@])",
                "{ a = length(@) }",
                "{ (@) = 1 }",
                "@ == \"\" ? 0 : 1",
                "length([@])",
            ];
            return self.pick(&forms).replace('@', &id);
        }
        let values = [
            "null",
            "-1",
            "1.5",
            "\"2\"",
            "true",
            "[]",
            "[\"a\"]",
            "toset([1])",
            "toset([])",
            "toset([\"a\", null])",
            "{ a = null }",
            "sensitive(1)",
            "sensitive({ a = 1 })",
            "{ a = sensitive(1) }",
            "toset([sensitive(\"a\")])",
            "length(timestamp())",
            "toset([uuid()])",
        ];
        self.pick(&values).to_owned()
    }

    /// Reads an attribute or output, in a way that usually holds for any number of instances.
    fn read(&mut self, block: &Repeated, attribute: &Term) -> Term {
        let direct = format!("{}.{}", block.instance(), attribute.text);
        if block.repetition == Repetition::Single || self.risk(10) {
            return Term { text: direct, ..attribute.clone() };
        }
        if block.repetition != Repetition::Enabled && self.chance(30) {
            return Term::new(format!("length({})", block.address), Kind::Number);
        }
        let fallback = self.expression(attribute.kind, &[]);
        Term { text: format!("try({direct}, {fallback})"), ..attribute.clone() }
    }

    fn output(&mut self, module: &mut Module) {
        let name = self.name("o");
        let header = format!("output \"{name}\"");
        let kind = self.pick(&module.scope).kind;
        let value = self.expression(kind, &module.scope);
        let reads_secret = reads_sensitive(&value, &module.scope);
        let is_declared_sensitive = if reads_secret { !self.risk(25) } else { self.chance(5) };
        let mut items = vec![format!("value = {value}")];
        if is_declared_sensitive {
            items.push("sensitive = true".to_owned());
        }
        if !self.is_opentofu() && self.chance(20) {
            let declared = if self.risk(20) { self.kind() } else { kind };
            items.push(format!("type = {}", declared.constraint()));
        }
        items.extend(self.rules("precondition", 1, &module.scope));
        items.extend(self.trap(module, "precondition", &format!("output.{name}"), "false"));
        self.declare(module, "outputs.tf", &header, &items);
        if self.chance(8) {
            let other = self.expression(kind, &without_sensitive(&module.scope));
            self.overrule(module, &header, format!("value = {other}"));
        }
        module.outputs.push(Term {
            text: name,
            kind,
            is_sensitive: reads_secret || is_declared_sensitive,
        });
    }

    fn check(&mut self, module: &mut Module) {
        let name = self.name("c");
        let subject = self.pick(&module.scope);
        let mut assertions = self.rules("assert", 1, &module.scope);
        assertions.push(self.rule("assert", &subject, &module.scope));
        assertions.extend(self.trap(module, "assert", &format!("check.{name}"), "false"));
        self.declare(module, "main.tf", &format!("check \"{name}\""), &assertions);
    }

    /// Now and then, a rule that a test can make fail at will, except where `spared` holds.
    fn trap(
        &mut self,
        module: &mut Module,
        kind: &str,
        address: &str,
        spared: &str,
    ) -> Option<String> {
        if self.chance(60) {
            return None;
        }
        module.traps.push(address.to_owned());
        Some(rule(kind, &format!("var.trap != \"{address}\" || {spared}"), "Rule is trapped."))
    }

    fn argument(&mut self, name: &str, value: &str) -> String {
        let argument = format!("{name} = {value}");
        if self.chance(8) { block("_", &[argument]) } else { argument }
    }

    fn declare(&mut self, module: &Module, filename: &str, header: &str, items: &[String]) {
        self.append(&format!("{}{filename}", module.folder), &block(header, items));
    }

    fn overrule(&mut self, module: &Module, header: &str, item: String) {
        let filename = self.pick(&["override.tf", "a_override.tf", "z_override.tf"]);
        self.declare(module, filename, header, &[item]);
    }
}
