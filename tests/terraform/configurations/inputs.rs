//! The values of a root's variables, from every place that can give one.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::generator::Generator;
use super::modules::{Module, Variable};

const AUTOMATIC_FILES: [&str; 8] = [
    "terraform.tfvars",
    "terraform.tfvars.json",
    "a.auto.tfvars",
    "a.auto.tfvars.json",
    "a-b.auto.tfvars",
    "B.auto.tfvars",
    "z.auto.tfvars",
    "10.auto.tfvars.json",
];

impl Generator {
    /// One file sets every required variable.
    pub(super) fn automatic_inputs(&mut self, root: &Module) {
        let mut filenames = AUTOMATIC_FILES;
        self.rng.shuffle(&mut filenames);
        let mut values = self.values(root);
        for variable in root.variables.iter().filter(|it| it.is_required) {
            values.insert(variable.name.clone(), self.input(variable.kind));
        }
        self.write_var_file(filenames[0], values);
        for filename in &filenames[1..self.rng.usize(1..=4)] {
            self.var_file(filename, root);
        }
        for variable in &root.variables {
            if self.chance(20) {
                let value = self.raw_input(variable);
                self.made.environment.push((format!("TF_VAR_{}", variable.name), value));
            }
        }
    }

    pub(super) fn command_line(&mut self, root: &Module) {
        for _ in 0..self.rng.u32(..4) {
            let option = self.option(root);
            self.made.options.push(option);
        }
        for name in ["TF_CLI_ARGS", "TF_CLI_ARGS_plan", "TF_CLI_ARGS_destroy"] {
            if self.chance(15) {
                let options = (0..self.rng.u32(1..3)).map(|_| self.quoted_option(root)).join(" ");
                self.made.environment.push((name.to_owned(), options));
            }
        }
    }

    fn option(&mut self, root: &Module) -> String {
        if self.chance(40) {
            let filename = self.name("vars/f") + self.pick(&[".tfvars", ".tfvars.json"]);
            self.var_file(&filename, root);
            return format!("var-file={filename}");
        }
        if self.risk(3) {
            return "var=undeclared=1".to_owned();
        }
        self.variable_option(root)
    }

    pub(super) fn variable_option(&mut self, root: &Module) -> String {
        let variable = self.pick(&root.variables);
        format!("var={}={}", variable.name, self.raw_input(&variable))
    }

    fn quoted_option(&mut self, root: &Module) -> String {
        let option = self.option(root);
        let (name, value) = option.split_once('=').unwrap();
        self.pick(&[
            format!("-{name} '{value}'"),
            format!("-{name}='{value}'"),
            format!("'--{option}'"),
        ])
    }

    /// As the command line and the environment take it.
    fn raw_input(&mut self, variable: &Variable) -> String {
        match self.input(variable.kind) {
            Value::String(text) => text,
            value => value.to_string(),
        }
    }

    pub(super) fn var_file(&mut self, filename: &str, module: &Module) {
        let values = self.values(module);
        self.write_var_file(filename, values);
        if self.risk(2) {
            let mistake = self.pick(&["a = [\n", "}\n", "block {}\n"]);
            self.append(filename, mistake);
            self.made.has_broken_var_file = true;
        }
    }

    /// For at least one of the variables.
    fn values(&mut self, module: &Module) -> Map<String, Value> {
        let count = self.rng.usize(1..=module.variables.len());
        let variables = self.rng.choose_multiple(&module.variables, count);
        variables.into_iter().map(|it| (it.name.clone(), self.input(it.kind))).collect()
    }

    fn write_var_file(&mut self, filename: &str, values: Map<String, Value>) {
        let text = if filename.ends_with(".json") {
            format!("{}\n", Value::Object(values))
        } else {
            values.iter().map(|(name, value)| format!("{name} = {value}\n")).collect()
        };
        self.append(filename, &text);
    }
}
