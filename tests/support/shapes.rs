//! Large configurations of ordinary shapes. In each the last item breaks a rule, and so does the
//! first once its port, 2000, is lowered.

use crate::folder::Folder;

pub(crate) struct Shape {
    pub(crate) name: &'static str,
    /// How many items the benchmark gives it.
    pub(crate) size: usize,
    /// Where the first item is.
    pub(crate) file: &'static str,
    /// All the items are in that file, so that an edit has much to read again.
    pub(crate) is_one_file: bool,
    pub(crate) write: fn(usize) -> Folder,
}

pub(crate) const SHAPES: [Shape; 17] = [
    many_files("roots", 2000, "stacks/s0/main.tf", roots),
    many_files("environments", 60, "envs/e0.tfvars", environments),
    many_files("tenants", 300, "envs/e0.tfvars", tenants),
    many_files("factory", 5000, "data/svc-0.yaml", factory),
    many_files("units", 1000, "live/u0/terragrunt.hcl", units),
    many_files("suite", 1000, "tests/t0.tftest.hcl", suite),
    one_file("runs", 5000, "tests/a.tftest.hcl", runs),
    one_file("applies", 300, "tests/t0.tftest.hcl", applies),
    one_file("references", 5000, "services.json", references),
    one_file("joins", 2000, "services.yaml", joins),
    one_file("catalogue", 2000, "services.yaml", catalogue),
    one_file("chained", 3000, "services.yaml", chained),
    one_file("flattened", 3000, "services.yaml", flattened),
    one_file("blocks", 3000, "main.tf", blocks),
    one_file("literal", 5000, "main.tf", literal),
    one_file("tenant", 5000, "envs/e0.tfvars", tenant),
    one_file("inventory", 40_000, "terraform.tfvars", inventory),
];

type Writer = fn(usize) -> Folder;

const fn many_files(name: &'static str, size: usize, file: &'static str, write: Writer) -> Shape {
    Shape { name, size, file, is_one_file: false, write }
}

const fn one_file(name: &'static str, size: usize, file: &'static str, write: Writer) -> Shape {
    Shape { name, size, file, is_one_file: true, write }
}

const BACKEND: &str = "terraform {\n  backend \"local\" {}\n}\n";
const ITEM: &str =
    "object({ name = string, port = number, cidr = string, tags = optional(map(string), {}) })";
const FROM_YAML: &str = r#"yamldecode(file("services.yaml"))"#;
const LISTED: &str = r#"yamldecode(file("services.yaml")).services"#;

/// Each root calls the same module.
fn roots(size: usize) -> Folder {
    let folder = with_service();
    for item in items(size) {
        let call = item.call("service", "../../service");
        folder.write(&format!("stacks/s{}/main.tf", item.index), &format!("{BACKEND}{call}"));
    }
    folder
}

/// Var files of one line share a catalogue of 1,000 services.
fn environments(size: usize) -> Folder {
    let folder = with_service();
    for Item { index, port, .. } in items(size) {
        folder.write(&format!("envs/e{index}.tfvars"), &format!("gateway = {port}\n"));
    }
    let valid = items(usize::MAX).take(1000);
    folder.write("services.yaml", &valid.map(|it| it.yaml_entry()).collect::<String>());
    let gateway = variable("gateway", "number", &["var.gateway > 1024"]);
    folder.write("main.tf", &(gateway + &call_for_each(FROM_YAML, "")));
    folder
}

/// Each var file has 100 services of its own.
fn tenants(size: usize) -> Folder {
    var_files(size, 100)
}

/// One var file has all the services in one map.
fn tenant(size: usize) -> Folder {
    var_files(1, size)
}

fn var_files(count: usize, services_per_file: usize) -> Folder {
    let folder = with_service();
    for tenant in 0..count {
        let own = items(services_per_file * count)
            .skip(services_per_file * tenant)
            .take(services_per_file);
        let lines: String = own.map(|it| it.hcl_entry()).collect();
        folder.write(&format!("envs/e{tenant}.tfvars"), &format!("services = {{\n{lines}}}\n"));
    }
    let services = variable("services", &format!("map({ITEM})"), &[]);
    folder.write("main.tf", &(services + &call_for_each("var.services", "")));
    folder
}

/// One root reads a small YAML file for each service.
fn factory(size: usize) -> Folder {
    let folder = with_service();
    for item in items(size) {
        folder.write(&format!("data/{}.yaml", item.name), &item.yaml(""));
    }
    let found = r#"{ for f in fileset(path.module, "data/*.yaml") : trimsuffix(basename(f), ".yaml") => yamldecode(file(f)) }"#;
    folder.write("main.tf", &(root_with(found) + &call_for_each("local.services", "")));
    folder
}

/// Terragrunt units include one `root.hcl`, and share one module.
fn units(size: usize) -> Folder {
    let folder = with_service();
    folder.write("live/root.hcl", "inputs = {\n  name = \"svc-1\"\n}\n");
    for Item { index, port, .. } in items(size) {
        let include = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
        let source = "terraform {\n  source = \"../../service\"\n}\n";
        let unit = format!("{include}{source}inputs = {{\n  port = {port}\n}}\n");
        folder.write(&format!("live/u{index}/terragrunt.hcl"), &unit);
    }
    folder
}

/// Test files of ten runs each apply a module of 20 mocked resources.
fn suite(size: usize) -> Folder {
    mocked_applies(size, 10)
}

/// The same runs are all in one file, so that each starts from the state of the last.
fn applies(size: usize) -> Folder {
    mocked_applies(size, size)
}

fn mocked_applies(size: usize, runs_per_file: usize) -> Folder {
    let resource = |index| {
        format!(
            "resource \"random_pet\" \"p{index}\" {{\n  prefix = \"${{var.name}}-{index}\"\n  keepers = {{ port = var.port }}\n}}\n"
        )
    };
    let resources: String = (0..20).map(resource).collect();
    let folder = repository();
    folder.write("main.tf", &(service() + &resources));
    let assertion = rule("assert", "startswith(random_pet.p0.prefix, var.name)");
    for (file, items) in Vec::from_iter(items(size)).chunks(runs_per_file).enumerate() {
        let runs: String = items.iter().map(|it| it.run(&assertion)).collect();
        let text = format!("mock_provider \"random\" {{}}\n{runs}");
        folder.write(&format!("tests/t{file}.tftest.hcl"), &text);
    }
    folder
}

/// One test file has a run for each service.
fn runs(size: usize) -> Folder {
    let folder = repository();
    folder.write("main.tf", &service());
    let runs: String = items(size).map(|it| it.run("  command = plan\n")).collect();
    folder.write("tests/a.tftest.hcl", &runs);
    folder
}

/// The port of each service must be that of some gateway.
fn references(size: usize) -> Folder {
    let entry = |it: Item| format!(" {:?}: {{\n  \"port\": {}\n }}", it.name, it.port);
    let entries = Vec::from_iter(items(size).map(entry)).join(",\n");
    let gateway = |port| format!("\"{port}\": true");
    let gateways = Vec::from_iter((2000..3000 + size).map(gateway)).join(",\n");
    let folder = repository();
    folder.write("services.json", &format!("{{\n{entries}\n}}\n"));
    folder.write("gateways.json", &format!("{{\n{gateways}\n}}\n"));
    let root = root_with(r#"jsondecode(file("services.json"))"#);
    let gateways = "locals {\n  gateways = jsondecode(file(\"gateways.json\"))\n}\n";
    let condition = "contains(keys(local.gateways), tostring(each.value.port))";
    folder.write("main.tf", &(root + gateways + &check_for_each(condition)));
    folder
}

/// Each service looks through all the others, for one with its name.
fn joins(size: usize) -> Folder {
    let folder = repository();
    folder.write("services.yaml", &items(size).map(|it| it.yaml_entry()).collect::<String>());
    let namesakes = "[for it in local.services : it.port if it.name == each.key]";
    let condition = format!("length({namesakes}) == 1 && each.value.port > 1024");
    folder.write("main.tf", &(root_with(FROM_YAML) + &check_for_each(&condition)));
    folder
}

/// Each instance of a module is given all the services.
fn catalogue(size: usize) -> Folder {
    let folder = repository();
    folder.write("services.yaml", &items(size).map(|it| it.yaml_entry()).collect::<String>());
    let is_listed = "contains([for it in var.all : it.name], var.name)";
    let all = variable("all", &format!("map({ITEM})"), &[is_listed]);
    folder.write("service/main.tf", &(service() + &all));
    let call = call_for_each("local.services", "  all = local.services\n");
    folder.write("main.tf", &(root_with(FROM_YAML) + &call));
    folder
}

/// A list under one key feeds a module, whose outputs feed another.
fn chained(size: usize) -> Folder {
    let folder = with_listed_services(size);
    let output = "output \"name\" {\n  value = var.name\n}\n";
    folder.write("service/main.tf", &(service() + output));
    let by_name = r#"{ for it in local.services : it.name => merge({ tier = "gold" }, it) }"#;
    let second = "module \"dns\" {\n  source = \"./service\"\n  for_each = module.service\n  \
        name = module.service[each.key].name\n  port = 5353\n}\n";
    folder.write("main.tf", &(root_with(LISTED) + &call_for_each(by_name, "") + second));
    folder
}

/// Nested loops make one instance for each port of each service.
fn flattened(size: usize) -> Folder {
    let folder = with_listed_services(size);
    let listeners = r#"flatten([for it in local.listed : [for at, port in [it.port, 8443] : { key = "${it.name}-${at}", port = port }]])"#;
    let locals = format!("locals {{\n  listed = {LISTED}\n  listeners = {listeners}\n}}\n");
    let root = root_with("{ for it in local.listeners : it.key => it }");
    folder.write("main.tf", &(root + &locals + &check_for_each("each.value.port > 1024")));
    folder
}

/// Each service has a module block of its own.
fn blocks(size: usize) -> Folder {
    let folder = with_service();
    let calls: String = items(size).map(|it| it.call(&it.name, "./service")).collect();
    folder.write("main.tf", &format!("{BACKEND}{calls}"));
    folder
}

/// A local has all the services written out.
fn literal(size: usize) -> Folder {
    let folder = with_service();
    let lines: String = items(size).map(|it| it.hcl_entry()).collect();
    folder.write(
        "main.tf",
        &(root_with(&format!("{{\n{lines}}}")) + &call_for_each("local.services", "")),
    );
    folder
}

/// One var file has all the services in one list.
fn inventory(size: usize) -> Folder {
    let folder = repository();
    let lines: String = items(size).map(|it| format!("  {},\n", it.hcl())).collect();
    folder.write("terraform.tfvars", &format!("services = [\n{lines}]\n"));
    let conditions = [
        "alltrue([for s in var.services : s.port > 1024])",
        "length(distinct(var.services[*].name)) == length(var.services)",
    ];
    folder.write("main.tf", &variable("services", &format!("list({ITEM})"), &conditions));
    folder
}

struct Item {
    index: usize,
    name: String,
    port: usize,
    cidr: String,
}

fn items(count: usize) -> impl Iterator<Item = Item> {
    (0..count).map(move |index| Item {
        index,
        name: format!("svc-{index}"),
        port: if index + 1 == count { 80 } else { 2000 + index },
        cidr: format!("10.{}.{}.0/24", index / 256 % 256, index % 256),
    })
}

impl Item {
    fn hcl(&self) -> String {
        let Item { index, name, port, cidr } = self;
        let tags = format!("{{ team = \"t{}\", tier = \"gold\" }}", index % 7);
        format!("{{ name = {name:?}, port = {port}, cidr = {cidr:?}, tags = {tags} }}")
    }

    fn hcl_entry(&self) -> String {
        format!("  {} = {}\n", self.name, self.hcl())
    }

    fn call(&self, label: &str, source: &str) -> String {
        let Item { name, port, .. } = self;
        format!(
            "module {label:?} {{\n  source = {source:?}\n  name = {name:?}\n  port = {port}\n}}\n"
        )
    }

    fn yaml(&self, indent: &str) -> String {
        let Item { index, name, port, cidr } = self;
        let tags = format!("{{team: t{}, tier: gold}}", index % 7);
        format!(
            "{indent}name: {name}\n{indent}port: {port}\n{indent}cidr: {cidr}\n{indent}tags: {tags}\n"
        )
    }

    fn yaml_entry(&self) -> String {
        format!("{}:\n{}", self.name, self.yaml("  "))
    }

    fn run(&self, rest: &str) -> String {
        let Item { index, name, port, .. } = self;
        format!(
            "run \"r{index}\" {{\n  variables {{\n    name = {name:?}\n    port = {port}\n  }}\n{rest}}}\n"
        )
    }
}

fn repository() -> Folder {
    Folder::with(&[(".git/HEAD", "")])
}

fn with_service() -> Folder {
    let folder = repository();
    folder.write("service/main.tf", &service());
    folder
}

fn with_listed_services(size: usize) -> Folder {
    let list: String = items(size).map(|it| format!("  -\n{}", it.yaml("    "))).collect();
    let folder = repository();
    folder.write("services.yaml", &format!("services:\n{list}"));
    folder
}

fn service() -> String {
    variable("name", "string", &[r#"can(regex("^[a-z]+-[0-9]+$", var.name))"#])
        + &variable("port", "number", &["var.port > 1024"])
}

fn root_with(services: &str) -> String {
    format!("{BACKEND}locals {{\n  services = {services}\n}}\n")
}

fn call_for_each(services: &str, more: &str) -> String {
    format!(
        "module \"service\" {{\n  source = \"./service\"\n  for_each = {services}\n  name = each.key\n  port = each.value.port\n{more}}}\n"
    )
}

fn check_for_each(condition: &str) -> String {
    let rule = rule("precondition", condition);
    format!(
        "resource \"terraform_data\" \"each\" {{\n  for_each = local.services\n  lifecycle {{\n{rule}  }}\n}}\n"
    )
}

fn variable(name: &str, ty: &str, conditions: &[&str]) -> String {
    let rules: String = conditions.iter().map(|it| rule("validation", it)).collect();
    format!("variable {name:?} {{\n  type = {ty}\n{rules}}}\n")
}

pub(crate) fn rule(kind: &str, condition: &str) -> String {
    format!(
        "  {kind} {{\n    condition     = {condition}\n    error_message = \"Not allowed.\"\n  }}\n"
    )
}
