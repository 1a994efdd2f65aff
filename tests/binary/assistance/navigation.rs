//! Jumping between rules and values.

use serde_json::{Value, json};

use crate::client::Client;
use crate::folder::{Folder, REPLICAS, SIZES};

const CALLER: &str = r#"variable "size" {}
locals { doubled = var.size * 2 }
module "app" {
  source   = "../app"
  replicas = local.doubled
}
"#;

const UNIT: &str = "terraform { source = \"../app\" }\ninputs = {\n  replicas = 7\n}\n";

/// Such as `app/main.tf:5`.
fn places(client: &mut Client, request: &str, file: &str, text: &str) -> Vec<String> {
    client.open(file);
    client.wait_until_idle();
    let params = json!({
        "textDocument": { "uri": client.uri(file) },
        "position": client.range_of(file, text)["start"],
        "context": { "includeDeclaration": true },
    });
    let found = client.request(&format!("textDocument/{request}"), params);
    let cite = |place: &Value| {
        let name = place["uri"].as_str().unwrap().replace(&(client.uri("") + "/"), "");
        format!("{name}:{}", place["range"]["start"]["line"].as_u64().unwrap() + 1)
    };
    found.as_array().into_iter().flatten().map(cite).collect()
}

fn workspace() -> Folder {
    Folder::with(&[
        ("app/main.tf", REPLICAS),
        ("app/big.tfvars", "replicas = 9\n"),
        ("app/small.tfvars", "replicas = 1\n"),
        ("data/main.tf", SIZES),
        ("data/sizes.yaml", "other: 1\ncount: 9\n"),
        ("live/main.tf", CALLER),
        ("live/terraform.tfvars", "size = 1\n"),
        ("unit/terragrunt.hcl", UNIT),
    ])
}

#[test]
fn a_failing_rule_leads_to_its_values() {
    let folder = workspace();
    let mut client = Client::start(&folder);
    let found = places(&mut client, "implementation", "app/main.tf", "<= 5");
    assert_eq!(found, ["app/big.tfvars:1", "unit/terragrunt.hcl:3"]);
    let found = places(&mut client, "implementation", "data/main.tf", "precondition");
    assert_eq!(found, ["data/sizes.yaml:2"]);
}

#[test]
fn a_value_leads_to_its_rules() {
    let folder = workspace();
    let mut client = Client::start(&folder);
    for request in ["references", "implementation"] {
        for (file, text, rule) in [
            ("app/small.tfvars", "1", "app/main.tf:5"),
            ("live/terraform.tfvars", "size", "app/main.tf:5"),
            ("live/main.tf", "doubled", "app/main.tf:5"),
            ("live/main.tf", "replicas", "app/main.tf:5"),
            ("unit/terragrunt.hcl", "7", "app/main.tf:5"),
            ("data/sizes.yaml", "9", "data/main.tf:9"),
        ] {
            assert_eq!(places(&mut client, request, file, text), [rule], "{request} in {file}");
        }
        assert!(places(&mut client, request, "data/sizes.yaml", "other").is_empty());
    }
}

#[test]
fn references_leave_out_what_any_terraform_server_finds() {
    let folder = workspace();
    let mut client = Client::start(&folder);
    assert_eq!(places(&mut client, "implementation", "app/main.tf", "replicas"), ["app/main.tf:5"]);
    assert!(places(&mut client, "references", "app/main.tf", "replicas").is_empty());
    assert!(places(&mut client, "references", "app/main.tf", "<= 5").is_empty());

    let options = json!({ "initializationOptions": { "references": false } });
    let mut client = Client::start_with(&folder, options);
    assert!(places(&mut client, "references", "app/small.tfvars", "1").is_empty());
}
