//! A configuration that Terraform can plan offline.
//!
//! N services come from YAML and go through a module with `for_each`. Each meets 12 rules, and the
//! root has N validated variables besides. Exactly one rule fails: the last service's port.

use crate::editing::Edit;
use crate::folder::Folder;
use crate::shape_writers::rule;

pub(crate) const TFVARS: Edit = Edit {
    file: "terraform.tfvars",
    after: "setting_0 = { name = ",
    original: "\"name-0\"",
    texts: |round| [format!("\"Name-{round}\""), format!("\"name-{round}\"")],
};

pub(crate) const EDITS: [Edit; 4] = [
    TFVARS,
    Edit { file: "services.yaml", after: "port: ", original: "2000", texts: ports },
    Edit {
        file: "variables.tf",
        after: "{2,",
        original: "20",
        texts: |round| [3, 20 + round].map(|length| length.to_string()),
    },
    Edit {
        file: "service/main.tf",
        after: "var.port > ",
        original: "1024",
        texts: |round| [round % 80, 1024 + round].map(|port| port.to_string()),
    },
];

const ROOT: &str = r#"locals {
  zones    = ["a", "b", "c"]
  services = yamldecode(file("${path.module}/services.yaml"))
}

module "service" {
  source   = "./service"
  for_each = local.services
  name     = each.key
  port     = each.value.port
  cidr     = each.value.cidr
  tags     = each.value.tags
  routes   = each.value.routes
}
"#;

pub(crate) fn write(size: usize) -> Folder {
    let services: String = (0..size).map(|index| service(index, index + 1 == size)).collect();
    let settings: String = (0..size).map(setting).collect();
    let input = |i| format!("setting_{i} = {{ name = \"name-{i}\", zones = [\"a\", \"c\"] }}\n");
    Folder::with(&[
        ("main.tf", ROOT),
        ("services.yaml", &services),
        ("variables.tf", &settings),
        ("terraform.tfvars", &String::from_iter((0..size).map(input))),
        ("service/main.tf", &service_module()),
    ])
}

fn service(index: usize, fails: bool) -> String {
    let port = if fails { 80 } else { 2000 + index };
    let (high, low, team) = (index / 256 % 256, index % 256, index % 7);
    let routes = [0, 1, 2, 3].map(|it| format!("    - {{path: /v{it}, weight: 25}}\n")).concat();
    format!(
        "svc-{index}:\n  port: {port}\n  cidr: 10.{high}.{low}.0/24\n  \
         tags: {{team: t{team}, tier: gold}}\n  routes:\n{routes}"
    )
}

fn setting(index: usize) -> String {
    let (name, longest) = (format!("setting_{index}"), 20 + index % 40);
    variable(
        &name,
        "object({ name = string, zones = optional(list(string), []) })",
        &[
            &format!(r#"can(regex("^[a-z][a-z0-9-]{{2,{longest}}}$", var.{name}.name))"#),
            &format!("alltrue([for z in var.{name}.zones : contains(local.zones, z)])"),
        ],
    )
}

fn service_module() -> String {
    let name = [r#"can(regex("^[a-z]+-[0-9]+$", var.name))"#, "length(var.name) <= 32"];
    let cidr = ["can(cidrhost(var.cidr, 0))", r#"tonumber(split("/", var.cidr)[1]) >= 16"#];
    let tags =
        [r#"contains(keys(var.tags), "team")"#, "alltrue([for v in var.tags : lower(v) == v])"];
    let route = r#"object({ path = string, weight = number, method = optional(string, "GET") })"#;
    let routes = [
        "sum(var.routes[*].weight) == 100",
        "length(distinct(var.routes[*].path)) == length(var.routes)",
        r#"alltrue([for r in var.routes : startswith(r.path, "/")])"#,
    ];
    [
        &variable("name", "string", &name),
        &variable("port", "number", &["var.port > 1024 && var.port < 65536"]),
        &variable("cidr", "string", &cidr),
        &variable("tags", "map(string)", &tags),
        &variable("routes", &format!("list({route})"), &routes),
        "resource \"terraform_data\" \"this\" {\n",
        "  input = { name = var.name, gateway = cidrhost(var.cidr, 1) }\n  lifecycle {\n",
        &rule("precondition", r#"var.tags.tier != "gold" || length(var.routes) > 1"#),
        &rule("postcondition", r#"endswith(self.input.gateway, ".1")"#),
        "  }\n}\n",
    ]
    .concat()
}

fn variable(name: &str, constraint: &str, conditions: &[&str]) -> String {
    let rules: String = conditions.iter().map(|it| rule("validation", it)).collect();
    format!("variable \"{name}\" {{\n  type = {constraint}\n{rules}}}\n\n")
}

/// For each round, a port that is refused and one that is not.
pub(crate) fn ports(round: usize) -> [String; 2] {
    [100, 2000].map(|port| (port + round).to_string())
}
