//! Names and indexes that a provider's schema rules out, and which version's schema that takes.

use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use itertools::Itertools;
use tfcond_model::ModuleCache;

use crate::Analysis;
use crate::fixture::{Fixture, ROOT, render, settings};

const FIREWALL: &str = r#"{ "block": {
    "attributes": {
        "name": { "type": "string", "required": true },
        "ranges": { "type": ["set", "string"], "optional": true },
        "status": { "computed": true, "nested_type": {
            "nesting_mode": "single",
            "attributes": { "phase": { "type": "string", "computed": true } }
        } }
    },
    "block_types": {
        "allow": { "nesting_mode": "set", "block": {
            "attributes": { "protocol": { "type": "string", "required": true } }
        } },
        "logging": { "nesting_mode": "list", "max_items": 1, "block": {
            "attributes": { "level": { "type": "number", "optional": true } }
        } }
    }
} }"#;

const RESOURCES: &str = r#"
variable "index" { default = 0 }
resource "cloud_firewall" "one" {
  name = "a"
  allow { protocol = "tcp" }
}
resource "cloud_firewall" "many" {
  count = 1
  name  = "a"
}
resource "cloud_firewall" "none" {
  for_each = {}
  name     = "a"
}
data "cloud_firewall" "found" { name = "a" }
ephemeral "cloud_firewall" "brief" { name = "a" }
"#;

/// With the schemas of hashicorp/cloud, of which 2.3.0 is the newest version.
fn fetched(text: &str) -> Fixture {
    let mut fixture = Fixture::new(text);
    let kinds = ["resource_schemas", "data_source_schemas", "ephemeral_resource_schemas"];
    let kinds = kinds.map(|it| format!(r#""{it}": {{ "cloud_firewall": {FIREWALL} }}"#));
    fixture.system.add_schemas("hashicorp/cloud", "2.3.0", &format!("{{{}}}", kinds.join(",")));
    Fixture { analysis: Analysis::new(Arc::new(fixture.system.clone()), settings()), ..fixture }
}

fn with_postcondition(arguments: &str, read: &str) -> String {
    format!(
        "resource \"cloud_firewall\" \"own\" {{\n  name = \"a\"\n  {arguments}\n  lifecycle {{\n    \
        postcondition {{\n      condition = ({read}) != \"z\"\n      error_message = \"No.\"\n    }}\n  }}\n}}\n"
    )
}

fn marked(text: &str) -> Vec<String> {
    let diagnostics = fetched(text).diagnostics();
    let shown = diagnostics.iter().filter(|it| it.severity.name() != "hint");
    shown.map(|it| it.location.text().to_owned()).collect()
}

#[test]
fn a_misspelt_attribute_has_a_suggestion_and_a_fix() {
    let diagnostics = fetched(&with_postcondition("", "self.nme")).diagnostics();
    let [only] = &diagnostics[..] else { panic!("{}", render(&diagnostics)) };
    expect![[r#"The object has no attribute "nme"; the closest is "name". The schema is that of cloud_firewall in hashicorp/cloud 2.3.0, the newest allowed version at the last `tfcond fetch`."#]].assert_eq(only.detail.lines().next().unwrap());
    assert_eq!(only.fixes[0].edits[0].text, ".name");
}

/// Each row is what Terraform 1.15 does with the same steps on a resource of the google provider.
#[test]
fn literal_steps_are_refused_even_where_they_are_not_evaluated() {
    for (read, step) in [
        ("try(self.nme, 1)", ".nme"),
        ("can(self.allow[0].protocol)", "[0]"),
        ("try(self[\"nme\"], 1)", "[\"nme\"]"),
        ("try(self.allow.protocol, 1)", ".protocol"),
        ("try(self.ranges.0, 1)", ".0"),
        ("try(self.logging[0].levl, 1)", ".levl"),
        ("try(self.status.phse, 1)", ".phse"),
        ("true ? 1 : cloud_firewall.one.nme", ".nme"),
        ("try(cloud_firewall.many[0].nme, 1)", ".nme"),
        ("try(cloud_firewall.none[\"a\"].nme, 1)", ".nme"),
        ("try(data.cloud_firewall.found.nme, 1)", ".nme"),
        ("try(ephemeral.cloud_firewall.brief.nme, 1)", ".nme"),
    ] {
        for arguments in ["", "count = 0", "count = 2"] {
            let text = with_postcondition(arguments, read) + RESOURCES;
            assert_eq!(marked(&text), [step], "{read} with {arguments}");
        }
    }
}

#[test]
fn try_hides_a_mistake_after_a_computed_step() {
    for read in [
        "try(self.allow[var.index].protocol, 1)",
        "try(self.allow[*].protocl, 1)",
        "try(cloud_firewall.many[var.index].nme, 1)",
        "try(cloud_firewall.many[*].nme, 1)",
        "try(local.whole.nme, 1)",
        "[for it in cloud_firewall.none : it.nme]",
        "[for self in [{ nme = var.index }] : self.nme]",
    ] {
        let whole = "locals { whole = cloud_firewall.one }\n";
        let text = with_postcondition("", read) + RESOURCES + whole;
        assert_eq!(marked(&text), [""; 0], "{read}");
    }
}

#[test]
fn a_mistake_after_a_computed_step_is_an_error_once_it_is_evaluated() {
    for (read, step) in [
        ("cloud_firewall.one.allow[var.index]", "[var.index]"),
        ("cloud_firewall.one.allow[*].protocl", ".protocl"),
        ("cloud_firewall.many[var.index].nme", ".nme"),
        ("cloud_firewall.many[*].nme", ".nme"),
        ("[for it in cloud_firewall.one.allow : it.protocl]", ".protocl"),
        ("local.whole.nme", ".nme"),
        ("[for it in [] : self.nme]", ".nme"),
    ] {
        let whole = "locals { whole = cloud_firewall.one }\n";
        let text = with_postcondition("", read) + RESOURCES + whole;
        assert_eq!(marked(&text), [step], "{read}");
    }
}

#[test]
fn a_mistake_in_a_local_is_reported_once_and_there() {
    let local = "locals { name = try(cloud_firewall.one.nme, \"\") }\n";
    assert_eq!(marked(&(with_postcondition("", "local.name") + RESOURCES + local)), [".nme"]);
}

#[test]
fn an_assertion_is_held_to_the_schema() {
    let test = r#"
#- tests/a.tftest.hcl
mock_provider "cloud" {}
run "a" {
  assert {
    condition     = can(cloud_firewall.one.nme)
    error_message = "No."
  }
}"#;
    assert_eq!(
        marked(&format!("resource \"cloud_firewall\" \"one\" {{ name = \"a\" }}{test}")),
        [".nme"]
    );
}

fn requiring(name: &str, arguments: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    {name} = {{ {arguments} }}\n  }}\n}}\n")
}

fn lock(host: &str, version: &str) -> String {
    format!(
        "\n#- .terraform.lock.hcl\nprovider \"{host}/hashicorp/cloud\" {{ version = \"{version}\" }}"
    )
}

#[test]
fn only_the_schema_of_an_allowed_version_and_source_is_used() {
    let version = |constraints: &str| requiring("cloud", &format!("version = \"{constraints}\""));
    let child = |text: String| format!("module \"a\" {{ source = \"./a\" }}\n#- a/main.tf\n{text}");
    let run = "\n#- a.tftest.hcl\nrun \"a\" {\n  module { source = \"./a\" }\n}\n#- a/main.tf\n";
    for (rest, is_used) in [
        (version("~> 2.1"), true),
        (version(">= 1.0, != 2.2.0"), true),
        (version("2.3.0"), true),
        (version("~> 1"), false),
        (version("~> 2.1.0"), false),
        (version(">= 2.4"), false),
        (version("2.3.0-beta1"), false),
        (lock("registry.terraform.io", "2.3.0"), true),
        (lock("registry.opentofu.org", "2.3.0"), true),
        (lock("registry.terraform.io", "2.2.0"), false),
        (version("< 2") + &lock("registry.terraform.io", "2.3.0"), false),
        (child(version(">= 2")), true),
        (child(version("< 2")), false),
        (format!("{run}{}", version("< 2")), false),
        ("provider \"cloud\" { version = \"1.0.0\" }".to_owned(), false),
        ("module \"absent\" { source = \"team/absent/cloud\" }".to_owned(), false),
        (requiring("cloud", "source = \"Registry.Terraform.io/HashiCorp/cloud\""), true),
        (requiring("cloud", "source = \"other/cloud\""), false),
        (requiring("cloud", "source = \"example.com/hashicorp/cloud\""), false),
    ] {
        let found = marked(&(with_postcondition("", "self.nme") + &rest));
        assert_eq!(found.contains(&".nme".to_owned()), is_used, "{rest}");
    }
}

#[test]
fn the_provider_argument_chooses_the_schema() {
    let text = |name: &str| {
        with_postcondition(&format!("provider = {name}"), "self.nme")
            + &requiring("mine", "source = \"hashicorp/cloud\"")
    };
    assert_eq!(marked(&text("mine")), [".nme"]);
    assert_eq!(marked(&text("other")), [""; 0]);
}

#[test]
fn a_module_that_is_only_called_may_get_an_older_version() {
    let child = |read: &str| format!("\n#- child/main.tf\n{}", with_postcondition("", read));
    let call = "module \"child\" { source = \"./child\" }\n";
    let older = lock("registry.terraform.io", "1.0.0");
    assert_eq!(marked(&format!("{call}{older}{}", child("self.nme"))), [""; 0]);
    assert!(marked(&format!("{call}{}", child("self.removed"))).contains(&".removed".to_owned()));

    // With no caller here, only what looks like a slip counts.
    assert_eq!(marked(&child("self.nme")), [".nme"]);
    assert_eq!(marked(&child("self.removed")), [""; 0]);
    let since_major = requiring("cloud", "version = \">= 2.0\"");
    assert_eq!(marked(&(child("self.removed") + &since_major)), [".removed"]);
}

#[test]
fn completion_offers_the_attributes_of_the_schema_with_their_types() {
    let offer = |(arguments, typed): (&str, &str)| {
        let text = with_postcondition(arguments, typed) + RESOURCES;
        let Fixture { analysis, cursor, .. } = fetched(&text);
        let (file, offset) = cursor.unwrap();
        let items = analysis.complete_name(&file, offset).map(|it| it.items).unwrap_or_default();
        let mut items =
            items.iter().map(|it| format!("{}: {}", it.text, it.detail.as_deref().unwrap_or("?")));
        format!("{typed}  →  {}\n", items.join("; "))
    };
    let places = [
        ("", "self.$0"),
        ("count = 0", "self.logging[0].$0"),
        ("", "self.allow[*].pro$0"),
        ("", "cloud_firewall.many[0].status.$0"),
        ("", "cloud_firewall.none[\"a\"].logging[var.index].$0"),
        ("", "[for it in cloud_firewall.one.allow : it.$0]"),
    ];
    expect![[r#"
        self.$0  →  allow: set(object({ protocol = string })); logging: list(object({ level = number })); name: string; ranges: set(string); status: object({ phase = string })
        self.logging[0].$0  →  level: number
        self.allow[*].pro$0  →  protocol: string
        cloud_firewall.many[0].status.$0  →  phase: string
        cloud_firewall.none["a"].logging[var.index].$0  →  level: number
        [for it in cloud_firewall.one.allow : it.$0]  →  protocol: string
    "#]].assert_eq(&places.map(offer).concat());
}

#[test]
fn a_damaged_schema_says_how_to_mend_it() {
    let test = "#- a.tftest.hcl\nmock_provider \"cloud\" {}\nrun \"a\" {}";
    let mut fixture = fetched(&format!("resource \"cloud_firewall\" \"a\" {{}}\n{test}"));
    let dir = ModuleCache::find(&fixture.system).unwrap().schema_dir("hashicorp/cloud", "2.3.0");
    fixture.system.write(dir.join("resource.cloud_firewall.jsonl"), "{\"attrib");
    fixture.analysis = Analysis::new(Arc::new(fixture.system.clone()), settings());
    let reason = fixture.judgements()[0].runs[0].reason.clone().unwrap();
    expect!["the cached schema of cloud_firewall is damaged; delete tfcond's cache folder, and run tfcond fetch"].assert_eq(reason.as_str());
}

/// The answers are those of Terraform 1.15.5 with local 2.9.0.
#[test]
fn direxists_tells_a_folder_from_nothing_and_refuses_a_file() {
    let fixture = Fixture::new(
        "terraform {\n required_providers {\n local = { source = \"hashicorp/local\" }\n }\n}\n#- files/a.txt\n",
    );
    let exists = |path: &str| {
        let call = format!("provider::local::direxists({path:?})");
        let answer = fixture.analysis.console(Path::new(ROOT), |it| it.evaluate(&call));
        answer.map(|it| it.as_bool().unwrap())
    };
    assert_eq!(["files", ".", "none"].map(exists), [Ok(true), Ok(true), Ok(false)]);
    assert!(exists("main.tf").unwrap_err().contains("is not a folder"));
}
