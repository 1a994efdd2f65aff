//! Test files: their variables, runs, mocks and expected failures.

use itertools::Itertools;

use super::expressions::{Kind, Term, assertion_that_shows, without_sensitive};
use super::generator::{Generator, block};
use super::modules::{Module, Repeated, Variable};

impl Generator {
    pub(super) fn test_files(&mut self, root: &Module) {
        for _ in 0..self.pick(&[1, 1, 1, 2]) {
            let folder = self.pick(&["", "tests/", "tests/"]);
            let extension =
                if self.is_opentofu() && self.chance(30) { "tofutest" } else { "tftest" };
            let filename = format!("{folder}{}.{extension}.hcl", self.name("t"));
            let text = self.test_file(root);
            self.append(&filename, &text);
        }
        if self.chance(10) {
            let name = self.pick(&["TF_CLI_ARGS", "TF_CLI_ARGS_test", "TF_CLI_ARGS_plan"]);
            let option = self.variable_option(root);
            self.made.environment.push((name.to_owned(), format!("'-{option}'")));
        }
        // With no test beside it, tfcond would take the var file for a scenario of its own.
        let mut in_folder = self.made.files.keys().filter(|name| name.starts_with("tests/"));
        if in_folder.any(|name| name.ends_with("test.hcl")) && self.chance(30) {
            let filename = self.pick(&[
                "tests/terraform.tfvars",
                "tests/a.auto.tfvars",
                "tests/z.auto.tfvars.json",
            ]);
            self.var_file(filename, root);
        }
    }

    fn test_file(&mut self, root: &Module) -> String {
        let mut items = Vec::new();
        // What the `variables` of a run can read.
        let mut scope = Vec::new();
        let mut values = self.assignments(root, 30, &[]);
        if self.chance(25) {
            let (name, kind) = (self.name("helper"), self.kind());
            values.push(format!("{name} = {}", self.expression(kind, &[])));
            scope.push(Term::new(format!("var.{name}"), kind));
        }
        if !values.is_empty() {
            items.push(block("variables", &values));
        }
        if self.chance(15) {
            let (name, kind) = (self.name("declared"), self.kind());
            let arguments = [
                format!("type = {}", kind.constraint()),
                format!("default = {}", self.input(kind)),
            ];
            // OpenTofu has no such block yet.
            if !self.is_opentofu() || self.risk(30) {
                items.push(block(&format!("variable \"{name}\""), &arguments));
                scope.push(Term::new(format!("var.{name}"), kind));
            }
        }
        if self.chance(20) {
            items.push(self.mock_provider(root));
        }
        if self.chance(15) {
            items.extend(self.override_block(root));
        }
        for _ in 0..self.rng.u32(1..=4) {
            items.push(self.run(root, &mut scope));
        }
        if self.chance(4) {
            items.push(self.snippet(include_str!("test_mistakes.txt")));
        }
        items.concat()
    }

    /// Adds the run's outputs to `earlier`.
    fn run(&mut self, root: &Module, earlier: &mut Vec<Term>) -> String {
        let name = self.name("run");
        let mut items = Vec::new();
        if !self.is_opentofu() && self.chance(5) {
            items.push(format!("state_key = \"{}\"", self.pick(&["", "apart"])));
        }
        let other = self.other_module(root);
        let module = other.as_ref().unwrap_or(root);
        let mut values = self.assignments(module, 40, earlier);
        if let Some(other) = &other {
            items.push(block(
                "module",
                &[format!("source = \"./{}\"", other.folder.trim_end_matches('/'))],
            ));
            for variable in other.variables.iter().filter(|it| it.is_required) {
                if !values.iter().any(|it| it.starts_with(&variable.name)) && !self.risk(5) {
                    values.push(self.assignment(variable, earlier));
                }
            }
        }
        if self.chance(15) {
            items.extend(self.override_block(module));
        }
        let expects_failure = !module.traps.is_empty() && self.chance(30);
        // A failure that is expected stops an apply all the same, unless it is a check's.
        if self.chance(if expects_failure { 85 } else { 40 }) {
            items.push("command = plan".to_owned());
        } else if self.chance(50) {
            items.push("command = apply".to_owned());
        }
        if expects_failure {
            let trap = self.pick(&module.traps);
            if !self.risk(15) {
                values.push(format!("trap = \"{trap}\""));
            }
            let mut addresses = vec![self.expected_failure(module, &trap)];
            if self.risk(15) {
                let another = self.pick(&module.traps);
                addresses.push(self.expected_failure(module, &another));
            }
            items.push(format!("expect_failures = [{}]", addresses.join(", ")));
        }
        if !values.is_empty() {
            items.push(block("variables", &values));
        }

        let outputs = |prefix: &str| {
            let prefixed = |it: &Term| Term { text: format!("{prefix}.{}", it.text), ..it.clone() };
            module.outputs.iter().map(prefixed).collect_vec()
        };
        let mut scope = [module.scope.clone(), outputs("output")].concat();
        // OpenTofu's assertions seldom get to read earlier runs.
        if !self.is_opentofu() || self.risk(30) {
            scope.splice(..0, earlier.clone());
        }
        if !expects_failure || self.chance(30) {
            items.extend(self.rules("assert", 2, &scope));
        }
        if self.risk(25) {
            let shown = self.rng.choose_multiple(without_sensitive(&scope), 4);
            items.extend(shown.iter().map(assertion_that_shows));
        }
        if !expects_failure || self.chance(30) {
            earlier.extend(outputs(&format!("run.{name}")));
        }
        block(&format!("run \"{name}\""), &items)
    }

    /// Now and then, a module to run in place of the root.
    fn other_module(&mut self, root: &Module) -> Option<Module> {
        match self.rng.u32(..12) {
            0 => {
                let folder = self.name("tests/setup") + "/";
                Some(self.module(&folder, 2))
            }
            1 => root.calls.first().map(|(_, child)| child.clone()),
            _ => None,
        }
    }

    fn assignments(&mut self, module: &Module, percent: u32, scope: &[Term]) -> Vec<String> {
        let mut assignments = Vec::new();
        for variable in &module.variables {
            if self.chance(percent) {
                assignments.push(self.assignment(variable, scope));
            }
        }
        assignments
    }

    fn assignment(&mut self, Variable { name, kind, .. }: &Variable, scope: &[Term]) -> String {
        let value = match self.rng.u32(..20) {
            0 => format!("sensitive({})", self.input(*kind)),
            1 if self.risk(50) => format!("var.{name}"),
            2..10 => self.input(*kind).to_string(),
            _ => self.expression(*kind, scope),
        };
        format!("{name} = {value}")
    }

    /// The address in one of its forms.
    fn expected_failure(&mut self, module: &Module, address: &str) -> String {
        if !module.calls.is_empty() && self.risk(10) {
            let (call, child) = self.pick(&module.calls);
            return format!("{}.var.{}", call.address, child.variables[0].name);
        }
        let Some(resource) = module.resources.iter().find(|it| it.address == address) else {
            return address.to_owned();
        };
        let prefix = self.pick(&["", "", "resource."]);
        format!("{prefix}{}", self.pick(&[resource.instance(), resource.address.clone()]))
    }

    fn mock_provider(&mut self, root: &Module) -> String {
        let mut items = self.override_during();
        if self.chance(70) {
            let mut arguments = self.override_during();
            arguments.push(format!("defaults = {}", self.computed_values()));
            let mock = block("mock_resource \"terraform_data\"", &arguments);
            if !self.is_opentofu() && self.chance(25) {
                let folder = self.name("tests/mocks");
                self.append(&format!("{folder}/data.tfmock.hcl"), &mock);
                items.push(format!("source = \"./{folder}\""));
            } else {
                items.push(mock);
            }
        }
        if !root.resources.is_empty() && self.chance(25) {
            let target = self.pick(&root.resources).address;
            items.push(self.override_resource(&target));
        }
        block("mock_provider \"terraform\"", &items)
    }

    fn override_block(&mut self, module: &Module) -> Option<String> {
        if module.calls.is_empty() || self.chance(40) {
            let resource = self.rng.choice(&module.resources)?;
            let target = self.target(resource);
            return Some(self.override_resource(&target));
        }
        let (call, child) = self.pick(&module.calls);
        let target = self.target(&call);
        if !child.resources.is_empty() && self.chance(30) {
            let resource = self.pick(&child.resources);
            let resource = self.target(&resource);
            return Some(self.override_resource(&format!("{target}.{resource}")));
        }
        let mut outputs = Vec::new();
        for output in &child.outputs {
            if !self.risk(20) {
                outputs.push(format!("{} = {}", output.text, self.literal(output.kind)));
            }
        }
        let outputs = format!("outputs = {{ {} }}", outputs.join(", "));
        Some(block("override_module", &[format!("target = {target}"), outputs]))
    }

    fn target(&mut self, block: &Repeated) -> String {
        let percent = if self.is_opentofu() { 10 } else { 40 };
        if self.chance(percent) { block.instance() } else { block.address.clone() }
    }

    fn override_resource(&mut self, target: &str) -> String {
        let mut items = self.override_during();
        items.push(format!("target = {target}"));
        if self.chance(85) {
            items.push(format!("values = {}", self.computed_values()));
        }
        block("override_resource", &items)
    }

    fn computed_values(&mut self) -> String {
        let id = self.literal(Kind::String);
        let kind = self.kind();
        match self.rng.u32(..10) {
            0 | 1 => format!("{{ id = {id}, output = {} }}", self.literal(kind)),
            2 if self.risk(50) => format!("{{ input = {} }}", self.literal(kind)),
            _ => format!("{{ id = {id} }}"),
        }
    }

    /// No argument or one. OpenTofu refuses it.
    fn override_during(&mut self) -> Vec<String> {
        let is_set = if self.is_opentofu() { self.risk(5) } else { self.chance(35) };
        if !is_set {
            return Vec::new();
        }
        vec![format!("override_during = {}", self.pick(&["plan", "plan", "apply"]))]
    }
}
