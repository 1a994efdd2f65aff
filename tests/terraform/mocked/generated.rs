//! Seeded test files for one module, compared assertion by assertion.
//!
//! `TFCOND_SEED` chooses them, and `TFCOND_COUNT` says how many there are.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;
use tempfile::TempDir;

use super::project::{Project, Tally};
use super::setting;

const MODULE: &str = include_str!("module.tf.txt");

/// What assertions read, with values that it is worth comparing with. None of them can crash.
const READ: &[(&str, &[&str])] = &[
    (
        "random_string.word.id",
        &["\"mocked\"", "\"12\"", "\"\"", "output.id", "random_string.word.result"],
    ),
    ("random_string.word.length", &["4", "6", "\"6\""]),
    ("random_string.word.upper", &["true", "false"]),
    ("random_string.word.min_lower", &["0", "3"]),
    ("random_string.word.override_special", &["\"a\"", "\"7\"", "\"mocked\""]),
    ("random_string.word.keepers", &["tomap({ a = \"1\" })", "{ a = \"1\" }"]),
    ("random_string.aliased.id", &["\"mocked\"", "\"other\""]),
    ("random_string.aliased.length", &["4", "6"]),
    ("issensitive(random_password.secret.result)", &["true"]),
    ("issensitive(random_password.secret.length)", &["true"]),
    ("try(null_resource.copy[0].triggers.id, 0)", &["random_string.word.id", "\"mocked\""]),
    ("try(null_resource.copy[1].id, 0)", &["\"second\"", "\"all\"", "0"]),
    ("local_file.note.content", &["\"none\"", "\"7\""]),
    ("local_file.note.file_permission", &["\"0777\"", "\"0600\""]),
    ("data.local_file.plain.content", &["\"read\"", "\"\""]),
    ("data.local_file.direct.content", &["\"read\""]),
    ("data.local_file.indirect.content", &["\"read\""]),
    ("data.local_file.checked.content", &["\"read\""]),
    ("data.local_file.waiting.content", &["\"read\"", "\"waited\""]),
    ("length(data.azurerm_virtual_network.peer.address_space)", &["0", "1"]),
    ("try(data.azurerm_lb.front.frontend_ip_configuration[0].name, 0)", &["\"ip\"", "0"]),
    ("try(length(data.azurerm_lb.front.frontend_ip_configuration[0].zones), 9)", &["0", "9"]),
    ("azurerm_route_table.routes.location", &["\"westeurope\"", "\"West Europe\""]),
    ("azurerm_route_table.routes.bgp_route_propagation_enabled", &["true", "false"]),
    ("try(length(azurerm_route_table.routes.route), 9)", &["0", "2", "9"]),
    ("try(tolist(azurerm_route_table.routes.route)[0].next_hop_in_ip_address, 0)", &["0", "\"\""]),
    ("azurerm_dns_mx_record.mail.ttl", &["300", "\"300\""]),
    ("join(\",\", azurerm_dns_mx_record.mail.record[*].preference)", &["\"9\"", "\"10,2,9\""]),
    ("length(azurerm_automation_account.robot.identity)", &["0", "1"]),
    ("try(azurerm_automation_account.robot.identity[0].principal_id, 0)", &["\"who\"", "0"]),
    ("azurerm_automation_account.robot.timeouts.read", &["\"1h\""]),
    ("azurerm_dns_mx_record.mail.timeouts", &["{}"]),
    ("jsondecode(output.policy).action", &["\"read\"", "\"write\""]),
    ("endswith(jsondecode(output.policy).on, \"/*\")", &["true"]),
];

const VARIABLES: &[(&str, &[&str])] = &[
    ("size", &["6", "\"6\""]),
    ("flag", &["true", "\"false\""]),
    ("text", &["\"a\"", "7"]),
    ("tags", &["{ a = 1 }", "{}"]),
    ("copies", &["0", "2"]),
    ("ports", &["[10, 2]", "[2, 2]"]),
    ("identities", &["[\"SystemAssigned\"]"]),
];
const TROUBLES: [&str; 7] = ["null", "count", "split", "type", "few", "many", "id"];

/// A provider's kind of block, the type, and what it may give.
const MOCKS: &[(&str, &str, &[&str])] = &[
    (
        "mock_resource",
        "random_string",
        &["id = \"mocked\"", "id = 12", "min_lower = \"3\"", "upper = true"],
    ),
    ("mock_resource", "null_resource", &["id = \"all\""]),
    ("mock_resource", "local_file", &["file_permission = \"0600\""]),
    ("mock_data", "local_file", &["content = \"read\""]),
    ("mock_data", "azurerm_virtual_network", &["address_space = [\"10.0.0.0/8\"]"]),
    ("mock_data", "azurerm_lb", &["frontend_ip_configuration = [{ name = \"ip\" }]"]),
    ("mock_resource", "azurerm_automation_account", &["identity = { principal_id = \"who\" }"]),
    ("mock_resource", "azurerm_route_table", &["subnets = [\"a\"]"]),
];

/// Values that Terraform passes over or refuses.
const ODD_MOCKS: [(&str, &str); 5] = [
    ("random_string", "override_special = \"mocked\""),
    ("random_string", "misspelt = 1"),
    ("random_string", "min_lower = \"few\""),
    ("azurerm_automation_account", "identity = [{ principal_id = \"who\" }]"),
    ("azurerm_route_table", "bgp_route_propagation_enabled = true"),
];

const OVERRIDES: [(&str, &str, &str); 4] = [
    ("override_resource", "random_string.aliased", "id = \"other\""),
    ("override_resource", "null_resource.copy", "id = \"all\""),
    ("override_data", "data.local_file.waiting", "content = \"waited\""),
    ("override_resource", "null_resource.copy[1]", "id = \"second\""),
];

#[test]
fn generated_suites_agree_with_terraform() {
    compare("terraform", setting("TFCOND_COUNT", 24));
}

#[test]
fn generated_suites_agree_with_opentofu() {
    compare("tofu", setting("TFCOND_COUNT", 24) / 2);
}

#[expect(clippy::print_stderr)]
fn compare(program: &str, files: u64) {
    let is_opentofu = program == "tofu";
    let mut project = Project::default();
    project.0.insert(if is_opentofu { "main.tofu" } else { "main.tf" }.into(), MODULE.into());
    let first = setting("TFCOND_SEED", 1);
    for seed in first..first + files {
        let mut generator = Generator { rng: Rng::with_seed(seed), is_opentofu };
        project.0.insert(format!("tests/seed_{seed}.tftest.hcl"), generator.file());
    }
    let cache = TempDir::new().unwrap();
    project.fetch_schemas(cache.path());
    let (theirs, ours) = (project.test_with(program), project.predict(cache.path()));

    let mut tally = Tally::default();
    tally.add(program, &theirs, &ours);
    let mut compared = 0;
    for (run, their) in theirs.iter().filter(|(_, it)| !it.is_stopped_early) {
        for (line, holds) in &ours[run].conditions {
            compared += 1;
            if *holds == their.conditions.contains_key(line) {
                let text = project.0[run.split_once("::").unwrap().0].lines().nth(line - 1);
                tally.wrong.push(format!("{run}: tfcond says {holds} to {}", text.unwrap()));
            }
        }
    }
    eprintln!("{tally}; {compared} assertions are decided");
    if !tally.wrong.is_empty() {
        let kept = TempDir::new().unwrap().keep();
        project.write_to(&kept);
        panic!("some runs differ; the suite is kept in {kept:?}");
    }
    assert!(tally.runs as u64 >= files && compared >= 4 * tally.runs, "too little was compared");
    assert!(tally.decided() * 10 >= tally.runs * 9, "too few runs are decided");
}

struct Generator {
    rng: Rng,
    is_opentofu: bool,
}

impl Generator {
    /// An error makes Terraform skip the rest of a file, so only the last run is likely to have one.
    fn file(&mut self) -> String {
        let mut text = ["azurerm", "local", "null", "random"].map(|it| self.provider(it)).concat();
        text += "mock_provider \"random\" {\n  alias = \"other\"\n}\n";
        text += &self.overrides();
        let count = self.rng.usize(1..=3);
        for index in 1..=count {
            let is_last = index == count;
            let command = if is_last && self.rng.bool() { "plan" } else { "apply" };
            writeln!(text, "run \"run_{index}\" {{\n  command = {command}").unwrap();
            text += &self.variables(is_last);
            text += &self.overrides();
            // A single assertion lets the run pass now and then.
            let assertions = if self.one_in(4) { 1 } else { 20 };
            (0..assertions).for_each(|_| text += &self.assertion());
            text += "}\n";
        }
        text
    }

    fn provider(&mut self, name: &str) -> String {
        let mut text = format!("mock_provider \"{name}\" {{\n{}", self.timing());
        for (block, kind, values) in MOCKS.iter().filter(|(_, kind, _)| kind.starts_with(name)) {
            let odd = ODD_MOCKS.iter().filter(|(it, _)| it == kind).map(|(_, value)| value);
            let odd = self.rng.choice(odd.collect_vec()).filter(|_| self.one_in(6));
            // OpenTofu refuses most of what a module may also set.
            if self.one_in(if self.is_opentofu { 5 } else { 2 }) {
                let (value, timing) = (odd.or(self.rng.choice(*values)).unwrap(), self.timing());
                let timing = if *block == "mock_data" { "" } else { timing };
                writeln!(
                    text,
                    "  {block} \"{kind}\" {{\n{timing}    defaults = {{ {value} }}\n  }}"
                )
                .unwrap();
            }
        }
        text + "}\n"
    }

    fn overrides(&mut self) -> String {
        let usable = OVERRIDES.len() - usize::from(self.is_opentofu);
        let mut text = String::new();
        for (block, target, value) in &OVERRIDES[..usable] {
            if self.one_in(5) {
                let timing = self.timing();
                writeln!(
                    text,
                    "{block} {{\n  target = {target}\n{timing}  values = {{ {value} }}\n}}"
                )
                .unwrap();
            }
        }
        text
    }

    fn timing(&mut self) -> &'static str {
        if !self.is_opentofu && self.one_in(6) { "  override_during = plan\n" } else { "" }
    }

    fn variables(&mut self, may_be_refused: bool) -> String {
        let mut text = "  variables {\n".to_owned();
        for (name, values) in VARIABLES {
            if self.one_in(3) {
                writeln!(text, "    {name} = {}", self.rng.choice(*values).unwrap()).unwrap();
            }
        }
        if may_be_refused && self.one_in(4) {
            writeln!(text, "    trouble = \"{}\"", self.rng.choice(TROUBLES).unwrap()).unwrap();
        }
        text + "  }\n"
    }

    fn assertion(&mut self) -> String {
        let (read, values) = self.rng.choice(READ).unwrap();
        let value = if self.one_in(4) { "null" } else { self.rng.choice(*values).unwrap() };
        let operator = self.rng.choice(["==", "!="]).unwrap();
        format!(
            "  assert {{\n    condition = {read} {operator} {value}\n    error_message = \"No.\"\n  }}\n"
        )
    }

    fn one_in(&mut self, chances: u8) -> bool {
        self.rng.u8(..chances) == 0
    }
}
