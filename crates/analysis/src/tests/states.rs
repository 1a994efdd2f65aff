use std::path::Path;
use std::sync::Arc;

use expect_test::{Expect, expect};

use crate::fixture::{Fixture, ROOT, render, settings};
use crate::{Analysis, Changes, CommandInput, Settings};

const SCHEMAS: &str = r#"{"resource_schemas": {"aws_vm": {"block": {
  "attributes": {
    "id": {"type": "string", "optional": true, "computed": true},
    "size": {"type": "string", "required": true},
    "ip": {"type": "string", "computed": true},
    "region": {"type": "string", "optional": true, "computed": true},
    "subnet": {"type": "string", "optional": true},
    "watched": {"type": "bool", "optional": true},
    "login": {"type": "string", "computed": true, "sensitive": true},
    "groups": {"type": ["set", "string"], "optional": true},
    "ports": {"type": ["list", "number"], "computed": true}
  },
  "block_types": {"disk": {"nesting_mode": "set", "block": {"attributes": {
    "gb": {"type": "number", "required": true}, "serial": {"type": "string", "computed": true}
  }}}}
}}}, "data_source_schemas": {}}"#;

const VM: &str = r#"resource "aws_vm" "a" { size = "s" }"#;
const RECORD: &str = r#"{"attributes": {"id": "i-1", "size": "s", "ip": "10.0.0.1"}}"#;

/// A raw state, from the address and the instances of each resource. A space follows its module.
fn state(resources: &[(&str, &str)]) -> String {
    let resource = |(address, instances): &(&str, &str)| {
        let (module, address) = address.split_once(' ').unwrap_or(("", address));
        let module = if module.is_empty() { "null".to_owned() } else { format!("{module:?}") };
        let mode = if address.starts_with("data.") { "data" } else { "managed" };
        let (kind, name) = address.trim_start_matches("data.").split_once('.').unwrap();
        format!(
            r#"{{"module": {module}, "mode": "{mode}", "type": "{kind}", "name": "{name}", "instances": [{instances}]}}"#
        )
    };
    let resources: Vec<_> = resources.iter().map(resource).collect();
    format!(r#"{{"version": 4, "serial": 1, "resources": [{}]}}"#, resources.join(","))
}

fn beside(configuration: &str, resources: &[(&str, &str)]) -> Fixture {
    Fixture::new(&format!("{configuration}\n#- terraform.tfstate\n{}", state(resources)))
}

fn with_schemas(mut fixture: Fixture) -> Fixture {
    fixture.system.add_schemas("hashicorp/aws", "6.0.0", SCHEMAS);
    Fixture { analysis: Analysis::new(Arc::new(fixture.system.clone()), settings()), ..fixture }
}

fn value(fixture: &Fixture, expression: &str) -> String {
    let value = fixture.analysis.console(Path::new(ROOT), |it| it.evaluate(expression)).unwrap();
    match value.first_unknown() {
        Some(unknown) if value.marks().is_empty() => format!("unknown: {}", unknown.reason),
        _ => value.display().to_string(),
    }
}

fn lines(lines: impl IntoIterator<Item = String>, expected: Expect) {
    expected.assert_eq(&lines.into_iter().map(|line| line + "\n").collect::<String>());
}

fn asserting(condition: &str) -> String {
    format!(
        "check \"c\" {{\n assert {{\n condition = {condition}\n error_message = \"No.\"\n }}\n}}"
    )
}

fn vm_with_postcondition(condition: &str) -> String {
    format!(
        "resource \"aws_vm\" \"a\" {{\n size = \"s\"\n lifecycle {{\n postcondition {{\n \
        condition = {condition}\n error_message = \"No.\"\n }}\n }}\n}}"
    )
}

#[test]
fn any_change_leaves_the_object_unknown() {
    let vm =
        |body: &str| format!("resource \"aws_vm\" \"a\" {{\n{body}\n}}\nvariable \"unset\" {{}}");
    let bodies = [
        "size = \"s\"",
        "size = \"m\"",
        "size = var.unset",
        "size = \"s\"\n other = 1",
        "size = \"s\"\n disk { gb = 1 }",
        "size = \"m\"\n lifecycle { ignore_changes = [size] }",
        "size = \"m\"\n lifecycle { ignore_changes = all }",
        "size = \"s\"\n lifecycle { replace_triggered_by = [aws_vm.new] }\n}\nresource \"aws_vm\" \"new\" {",
    ];
    let ip = |body| value(&beside(&vm(body), &[("aws_vm.a", RECORD)]), "aws_vm.a.ip");
    lines(
        bodies.map(ip),
        expect![[r#"
        "10.0.0.1"
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: the value of size differs
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: the value of size is not known
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: the value of other differs
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: the value of disk differs
        "10.0.0.1"
        "10.0.0.1"
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: aws_vm.new may change
    "#]],
    );
}

#[test]
fn only_the_current_healthy_object_counts() {
    let instances = [
        r#"{"status": "tainted", "attributes": {"size": "s", "ip": "1"}}"#,
        r#"{"deposed": "00", "attributes": {"size": "s", "ip": "1"}}"#,
        r#"{"attributes": {"size": "s", "ip": "new"}}, {"deposed": "00", "attributes": {"size": "s", "ip": "old"}}"#,
        r#"{"attributes": {"size": "s", "ip": "1", "tags": {"a": "b"}}}"#,
    ];
    lines(
        instances.map(|it| value(&beside(VM, &[("aws_vm.a", it)]), "aws_vm.a.ip")),
        expect![[r#"
            unknown: aws_vm.a may no longer be as terraform.tfstate has it: it is tainted
            unknown: terraform.tfstate has no aws_vm.a
            "new"
            unknown: aws_vm.a may no longer be as terraform.tfstate has it: tags is no longer set
        "#]],
    );
}

#[test]
fn a_schema_gives_types_and_tells_removed_arguments() {
    let record = r#"{"attributes": {"id": "i-1", "size": "5", "ip": "1", "watched": true, "login": "hunter2",
        "groups": ["a", "b"], "ports": [80], "disk": [{"gb": 1, "serial": "x"}, {"gb": 2, "serial": "y"}]}}"#;
    let vm = "resource \"aws_vm\" \"a\" {\n size = 5\n groups = [\"b\", \"a\"]\n disk { gb = 2 }\n disk { gb = 1 }\n}";
    let fixture = with_schemas(beside(vm, &[("aws_vm.a", record)]));
    let expressions = [
        "aws_vm.a.ports == tolist([80])",
        "[for it in aws_vm.a.disk : it.serial]",
        "aws_vm.a.login",
        "aws_vm.a.watched",
    ];
    let answers = expressions.map(|it| value(&fixture, it));
    lines(
        answers,
        expect![[r#"
        true
        ["x", "y"]
        (sensitive value)
        unknown: the state may have it from an argument that has been removed
    "#]],
    );

    let edits = [("groups = [\"b\", \"a\"]", ""), ("\"b\", ", ""), ("disk { gb = 2 }", "")];
    let ip = |(old, new)| {
        value(&with_schemas(beside(&vm.replace(old, new), &[("aws_vm.a", record)])), "aws_vm.a.ip")
    };
    lines(
        edits.map(ip),
        expect![[r#"
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: groups is no longer set
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: the value of groups differs
        unknown: aws_vm.a may no longer be as terraform.tfstate has it: the value of disk differs
    "#]],
    );
}

#[test]
fn an_unset_string_that_can_be_no_default_was_removed() {
    let ip = |subnet: &str| {
        let record = RECORD.replace("\"ip\"", &format!("\"subnet\": {subnet:?}, \"ip\""));
        value(&with_schemas(beside(VM, &[("aws_vm.a", &record)])), "aws_vm.a.ip")
    };
    for default in ["", "default", "Managed by Terraform", "TLS1_2", "2012-10-17"] {
        assert_eq!(ip(default), "\"10.0.0.1\"", "{default}");
    }
    for removed in ["subnet-0a1b2c3d", "arn:aws:s3:::b", "projects/main/regions/east/subnetworks/a"]
    {
        assert!(ip(removed).ends_with("subnet is no longer set"), "{removed}");
    }
}

#[test]
fn with_no_schema_an_unset_flag_is_not_taken() {
    let record = RECORD.replace("\"ip\"", "\"watched\": true, \"ip\"");
    let fixture = beside(VM, &[("aws_vm.a", &record)]);
    assert_eq!(value(&fixture, "aws_vm.a.ip"), "\"10.0.0.1\"");
    assert_eq!(
        value(&fixture, "aws_vm.a.watched"),
        "unknown: the state may have it from an argument that has been removed"
    );
}

#[test]
fn changes_travel_downstream() {
    let configuration = |size: &str, region: &str| {
        format!(
            r#"provider "aws" {{ region = "{region}" }}
resource "aws_vm" "a" {{ size = "{size}" }}
resource "aws_vm" "b" {{ size = aws_vm.a.id }}
data "aws_look" "waits" {{ depends_on = [aws_vm.a] }}
data "aws_look" "free" {{}}
module "m" {{
  source     = "./m"
  depends_on = [aws_vm.a]
}}
#- m/main.tf
data "aws_look" "inner" {{}}
output "id" {{ value = data.aws_look.inner.id }}"#
        )
    };
    let read = r#"{"attributes": {"id": "read", "region": "east"}}"#;
    let resources = [
        ("aws_vm.a", RECORD),
        ("aws_vm.b", r#"{"attributes": {"id": "i-2", "size": "i-1"}}"#),
        ("data.aws_look.waits", read),
        ("data.aws_look.free", read),
        ("module.m data.aws_look.inner", read),
    ];
    let names = ["aws_vm.b.id", "data.aws_look.waits.id", "module.m.id", "data.aws_look.free.id"];
    let answers = [("s", "east"), ("m", "east"), ("s", "west")].map(|(size, region)| {
        let fixture = beside(&configuration(size, region), &resources);
        names.map(|name| value(&fixture, name)).join("\n") + "\n"
    });
    lines(
        answers,
        expect![[r#"
        "i-2"
        "read"
        "read"
        "read"

        unknown: aws_vm.b may no longer be as terraform.tfstate has it: the value of size is not known
        unknown: data.aws_look.waits may no longer be as terraform.tfstate has it: aws_vm.a may change
        unknown: module.m.data.aws_look.inner may no longer be as terraform.tfstate has it: aws_vm.a may change
        "read"

        "i-2"
        unknown: data.aws_look.waits may no longer be as terraform.tfstate has it: the value of region differs
        unknown: module.m.data.aws_look.inner may no longer be as terraform.tfstate has it: the value of region differs
        unknown: data.aws_look.free may no longer be as terraform.tfstate has it: the value of region differs

    "#]],
    );
}

#[test]
fn moved_blocks_are_followed() {
    let configuration = r#"
resource "aws_vm" "new" {
  count = 2
  size  = "s"
}
moved {
  from = aws_vm.a
  to   = aws_vm.b
}
moved {
  from = aws_vm.b
  to   = aws_vm.new[0]
}
moved {
  from = aws_vm.new[1]
  to   = aws_vm.new[2]
}"#;
    let second = r#"{"index_key": 1, "attributes": {"size": "s", "ip": "another's"}}"#;
    let fixture = beside(configuration, &[("aws_vm.a", RECORD), ("aws_vm.new", second)]);
    lines(
        ["aws_vm.new[0].ip", "aws_vm.new[1].ip"].map(|it| value(&fixture, it)),
        expect![[r#"
        "10.0.0.1"
        unknown: terraform.tfstate has no aws_vm.new[1]
    "#]],
    );
}

#[test]
fn the_backend_and_the_workspace_choose_the_file() {
    let at = |file: &str| {
        let record = format!(r#"{{"attributes": {{"size": "s", "ip": "{file}"}}}}"#);
        format!("\n#- {file}\n{}", state(&[("aws_vm.a", &record)]))
    };
    let files = ["terraform.tfstate", "terraform.tfstate.d/blue/terraform.tfstate", "s/own.json"];
    let backend = |block: &str| format!("terraform {{\n{block}\n}}");
    let settings = [
        String::new(),
        backend("backend \"s3\" {}"),
        backend("cloud {}"),
        backend("backend \"local\" { path = \"s/own.json\" }"),
        "#- .terraform/environment\nblue".to_owned(),
        "#- .terraform/environment\ngreen".to_owned(),
        "#- .terraform/terraform.tfstate\n{\"backend\": {\"type\": \"s3\"}}".to_owned(),
        "#- tfcond.toml\n[[scenario]]\nname = \"default\"\nstate = \"s/own.json\"".to_owned(),
        "#- tfcond.toml\n[[scenario]]\nname = \"x\"\nstate = \"terraform.tfstate\"".to_owned(),
    ];
    let ip =
        |it| value(&Fixture::new(&format!("{VM}\n{it}{}", files.map(at).concat())), "aws_vm.a.ip");
    lines(
        settings.map(ip),
        expect![[r#"
        "terraform.tfstate"
        unknown: it is for the provider of aws_vm.a to decide
        unknown: it is for the provider of aws_vm.a to decide
        "s/own.json"
        "terraform.tfstate.d/blue/terraform.tfstate"
        unknown: it is for the provider of aws_vm.a to decide
        unknown: it is for the provider of aws_vm.a to decide
        "s/own.json"
        unknown: it is for the provider of aws_vm.a to decide
    "#]],
    );
}

#[test]
fn each_scenario_of_a_pattern_has_its_state_and_a_test_has_none() {
    let of = |ip: &str| state(&[("aws_vm.a", &RECORD.replace("10.0.0.1", ip))]);
    let fixture = format!(
        "{VM}\n{}\n#- tfcond.toml\n[[scenario]]\nname = \"{{env}}\"\nvar_files = [\"{{env}}.tfvars\"]\n\
        state = \"states/{{env}}.json\"\n#- dev.tfvars\n\n#- prod.tfvars\n\n#- new.tfvars\n\n\
        #- states/dev.json\n{}\n#- states/prod.json\n{}\n#- terraform.tfstate\n{}\n\
        #- a.tftest.hcl\nrun \"r\" {{ command = plan }}",
        asserting("aws_vm.a.ip == \"ok\""),
        of("ok"),
        of("bad"),
        of("ok"),
    );
    super::check_results(
        &fixture,
        expect![[r#"
        default check.c:3 pass
        dev check.c:3 pass
        new check.c:3 unknown Unknown, because new.json does not exist.
        prod check.c:3 fail No.
        a.tftest.hcl::r check.c:3 unknown Unknown, because it is for the provider of aws_vm.a to decide.
        run r unknown
    "#]],
    );
    super::check(
        &fixture,
        expect![[r#"
        main.tf:4 warning assertion-failed `aws_vm.a.ip == "ok"`: No.
          aws_vm.a.ip is "bad", which is not "ok"
          This is with values from states/prod.json (aws_vm.a).
          This assumes that no argument was removed since the last apply. Run tfcond fetch to have that checked.
          In scenario prod.
        tfcond.toml:4 warning unreadable-source `"states/{env}.json"`: The state file states/new.json does not exist
          No value is taken from it. The path starts from the folder of this file.
    "#]],
    );
}

#[test]
fn a_failure_names_the_state_and_is_an_error_only_if_that_is_sure() {
    let failing = |it| beside(&vm_with_postcondition(it), &[("aws_vm.a", RECORD)]);
    let fixtures = [
        with_schemas(failing("self.ip == \"\"")),
        failing("self.ip == \"\""),
        failing("self.size == \"\""),
    ];
    lines(
        fixtures.map(|it| render(&it.diagnostics())),
        expect![[r#"
        main.tf:5 error postcondition-failed `self.ip == ""`: No.
          self.ip is "10.0.0.1", which is not ""
          This is with values from terraform.tfstate (aws_vm.a).

        main.tf:5 warning postcondition-failed `self.ip == ""`: No.
          self.ip is "10.0.0.1", which is not ""
          This is with values from terraform.tfstate (aws_vm.a).
          This assumes that no argument was removed since the last apply. Run tfcond fetch to have that checked.

        main.tf:5 error postcondition-failed `self.size == ""`: No.
          self.size is "s", which is not ""

    "#]],
    );
}

#[test]
fn a_hover_names_the_file_and_the_address() {
    let hovers = ["aws_vm.a.i$0p", "local.i$0p", "aws_vm.a.si$0ze"].map(|place| {
        let text = format!("{VM}\nlocals {{\n ip = aws_vm.a.ip\n here = {place}\n}}");
        let fixture = beside(&text, &[("aws_vm.a", RECORD)]);
        let (file, offset) = fixture.cursor.unwrap();
        fixture.analysis.hover(&file, offset).unwrap().markdown
    });
    lines(
        hovers,
        expect![[r#"
        `aws_vm.a.ip`: `string`

        ```hcl
        "10.0.0.1"  # from terraform.tfstate (aws_vm.a), if no argument was removed since
        ```
        `local.ip`: `string`

        ```hcl
        "10.0.0.1"  # from terraform.tfstate (aws_vm.a), if no argument was removed since
        ```
        `aws_vm.a.size`: `string`

        ```hcl
        "s"  # from main.tf:1
        ```
    "#]],
    );
}

#[test]
fn secrets_stay_withheld() {
    let record = r#"{"attributes": {"size": "s", "pin": "hunter2", "url": "db://u:hunter2@h", "db_password": "old",
        "env": {"open": "a", "shut": "b"}, "set": [{"x": "c"}], "any": {"value": {"type": "d"}, "type": ["map", "string"]}},
      "sensitive_attributes": [
        [{"type": "get_attr", "value": "pin"}],
        [{"type": "get_attr", "value": "env"}, {"type": "index", "value": {"value": "shut", "type": "string"}}],
        [{"type": "get_attr", "value": "set"}, {"type": "index", "value": {"value": {"x": "c"}, "type": ["map", "string"]}}],
        [{"type": "get_attr", "value": "any"}, {"type": "get_attr", "value": "type"}]]}"#;
    let fixture = beside(VM, &[("aws_vm.a", record)]);
    for path in ["pin", "url", "db_password", "env.shut", "set[0].x", "any.value.type"] {
        assert_eq!(value(&fixture, &format!("aws_vm.a.{path}")), "(sensitive value)", "{path}");
    }
    assert_eq!(value(&fixture, "aws_vm.a.env.open"), "\"a\"");
}

#[test]
fn a_plan_gives_what_it_knows() {
    let plan = r#"{"format_version": "1.2", "planned_values": {},
      "prior_state": {"values": {"root_module": {"resources": [
        {"address": "data.aws_look.d", "mode": "data", "values": {"id": "read"}},
        {"address": "aws_vm.a", "mode": "managed", "values": {"size": "old", "id": "old"}}]}}},
      "resource_changes": [{"address": "aws_vm.a", "change": {
        "after": {"size": "s", "zone": "z", "list": [null], "pin": "hunter2"},
        "after_unknown": {"id": true, "list": [true]}, "after_sensitive": {"pin": true}}}],
      "configuration": {"root_module": {"resources": [{"address": "aws_vm.a", "expressions": {"size": {}}}]}}}"#;
    let answer = |configuration: &str, expression| {
        let text = format!("{configuration}\ndata \"aws_look\" \"d\" {{}}\n#- plan.json\n{plan}");
        let mut fixture = Fixture::new(&text);
        let settings =
            Settings { inputs: vec![CommandInput::State("plan.json".into())], ..settings() };
        fixture.analysis = Analysis::new(Arc::new(fixture.system.clone()), settings);
        value(&fixture, expression)
    };
    let expressions =
        ["aws_vm.a.zone", "aws_vm.a.id", "aws_vm.a.list[0]", "aws_vm.a.pin", "data.aws_look.d.id"];
    let without_size = answer("resource \"aws_vm\" \"a\" {}", "aws_vm.a.zone");
    lines(
        expressions.map(|it| answer(VM, it)).into_iter().chain([without_size]),
        expect![[r#"
        "z"
        unknown: the plan has it only after apply
        unknown: the plan has it only after apply
        (sensitive value)
        "read"
        unknown: aws_vm.a may no longer be as plan.json has it: size is no longer set
    "#]],
    );
}

#[test]
fn remote_state_with_a_local_backend() {
    let outputs = r#"{"version": 4, "outputs": {
        "zones": {"value": ["b", "a"], "type": ["set", "string"]},
        "pin": {"value": "hunter2", "type": "string", "sensitive": true}}}"#;
    let source = |name, more| {
        format!(
            "data \"terraform_remote_state\" \"{name}\" {{\n backend = \"local\"\n {more}\n}}\n"
        )
    };
    let fixture = Fixture::new(&format!(
        "{}{}{}{}#- net/out.tfstate\n{outputs}\n#- ws/blue/terraform.tfstate\n{outputs}",
        source("a", "config = { path = \"net/out.tfstate\" }\n defaults = { zones = 1, more = 2 }"),
        source("b", "config = { workspace_dir = \"ws\" }\n workspace = \"blue\""),
        source("c", "config = { path = \"none.tfstate\" }"),
        source("d", "config = { path = \"../far.tfstate\" }"),
    ));
    let paths = ["a.outputs", "b.outputs.zones == toset([\"a\", \"b\"])", "c.outputs", "d.outputs"];
    lines(
        paths.map(|it| value(&fixture, &format!("data.terraform_remote_state.{it}"))),
        expect![[r#"
            { more = 2, pin = (sensitive value), zones = ["a", "b"] }
            true
            unknown: none.tfstate does not exist
            unknown: it reads a path outside the repository
        "#]],
    );
}

fn with_bytes(bytes: &[u8]) -> Fixture {
    let mut fixture = Fixture::new(&format!("{VM}\n{}", asserting("aws_vm.a.ip != \"\"")));
    fixture.system.write(Path::new(ROOT).join("terraform.tfstate"), bytes);
    Fixture { analysis: Analysis::new(Arc::new(fixture.system.clone()), settings()), ..fixture }
}

#[test]
fn the_encodings_of_windows_change_nothing() {
    let text = state(&[("aws_vm.a", &RECORD.replace("10.0.0.1", "é"))]).replace(", ", ",\r\n\t");
    let text = format!("\u{feff}{text}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), text.clone().into_bytes()] {
        assert_eq!(value(&with_bytes(&bytes), "aws_vm.a.ip"), "\"é\"");
    }
}

#[test]
fn a_file_that_gives_no_state_says_why_and_is_not_quoted() {
    let files: [&[u8]; 11] = [
        b" \n",
        b"{\"version\": 4, \"resources\": [{\"name\": \"hunter2",
        b"{\"version\": 4,\n \"resources\": \"hunter2\"}",
        b"{\"version\": 5}",
        b"{\"format_version\": \"2.0\"}",
        b"{\"version\": 3, \"serial\": 1}",
        b"{\"encrypted_data\": \"hunter2\"}",
        b"\0GITCRYPT\0\xff",
        b"PK\x03\x04",
        b"{\"name\": \"hunter2\"}",
        b"{\"name\": \"caf\xe9\"}",
    ];
    let reports = files.map(|bytes| render(&with_bytes(bytes).diagnostics())).concat();
    expect![[r#"
        terraform.tfstate:1 hint unreadable-source ``: This state file is empty
          No value is taken from it. Delete it, or write it again with `terraform state pull`.
          The rules that depend on it have no verdict.
        terraform.tfstate:1 warning unreadable-source ``: This state file is cut short
          No value is taken from it. Restore it, or write it again with `terraform state pull`.
        terraform.tfstate:1 warning unreadable-source ``: This state file is damaged at line 2, column 23
          No value is taken from it. Restore it, or write it again with `terraform state pull`.
        terraform.tfstate:1 warning unreadable-source ``: This state file has format 5, which is newer than tfcond reads
          No value is taken from it. Update tfcond.
        terraform.tfstate:1 warning unreadable-source ``: This state file has format 2, which is newer than tfcond reads
          No value is taken from it. Update tfcond.
        terraform.tfstate:1 hint unreadable-source ``: This state file has the old format 3
          No value is taken from it. An apply with Terraform 0.12 or later upgrades it.
          The rules that depend on it have no verdict.
        terraform.tfstate:1 hint unreadable-source ``: This state file is encrypted
          No value is taken from it. Decrypt it, or name the output of `tofu show -json` with --state.
          The rules that depend on it have no verdict.
        terraform.tfstate:1 hint unreadable-source ``: This state file is encrypted
          No value is taken from it. Decrypt it, or name the output of `tofu show -json` with --state.
          The rules that depend on it have no verdict.
        terraform.tfstate:1 warning unreadable-source ``: This state file is a saved plan, or another archive
          No value is taken from it. Give the output of `terraform show -json PLAN` instead.
        terraform.tfstate:1 warning unreadable-source ``: This state file holds neither a state nor a plan
          No value is taken from it. Give a terraform.tfstate, or the output of `terraform show -json`.
        terraform.tfstate:1 warning unreadable-source ``: This state file is neither UTF-8 nor UTF-16
          No value is taken from it. Restore it, or write it again with `terraform state pull`.
    "#]].assert_eq(&reports);
}

#[test]
fn a_state_may_be_larger_than_other_files() {
    let padded = state(&[("aws_vm.a", RECORD)]) + &" ".repeat(crate::MAX_FILE_BYTES as usize);
    assert_eq!(value(&with_bytes(padded.as_bytes()), "aws_vm.a.ip"), "\"10.0.0.1\"");
}

#[test]
fn a_child_follows_the_state_as_it_changes() {
    let child = format!(
        "module \"m\" {{ source = \"./m\" }}\n#- m/main.tf\n{}",
        vm_with_postcondition("self.ip != \"bad\"")
    );
    let Fixture { mut system, mut analysis, .. } = beside(&child, &[]);
    let path = Path::new(ROOT).join("terraform.tfstate");
    let statuses = ["ok", "bad", "ok"].map(|ip| {
        system.write(&path, state(&[("module.m aws_vm.a", &RECORD.replace("10.0.0.1", ip))]));
        let changes = Changes { edited: vec![path.clone()], rearranged: false };
        analysis = analysis.after(Arc::new(system.clone()), &changes);
        analysis.judge(Path::new(ROOT)).results().next().unwrap().status.name()
    });
    assert_eq!(statuses, ["pass", "fail", "pass"]);
}
