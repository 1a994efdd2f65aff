use itertools::Itertools;

use crate::Location;
use crate::fixture::{Fixture, settings};

const WORKSPACE: &str = r#"
variable "size" {
  validation {
    condition     = var.size < 9
    error_message = "No."
  }
}
variable "other" { default = 1 }
locals {
  double = var.size * 2
  limits = yamldecode(file("limits.yaml"))
  spare  = local.limits.disk.most - 1
  fixed  = 7
}
module "child" {
  source = "./child"
  amount = local.double
  label  = "a"
}
check "all" {
  assert {
    condition     = local.limits.cpu < 4
    error_message = "No."
  }
  assert {
    condition     = local.spare > var.other
    error_message = "No."
  }
  assert {
    condition     = local.fixed < 3
    error_message = "No."
  }
  assert {
    condition     = alltrue([for it in local.limits.zones : it != ""])
    error_message = "No."
  }
}
#- child/main.tf
variable "amount" {
  validation {
    condition     = var.amount < 99
    error_message = "No."
  }
}
variable "label" {}
#- limits.yaml
cpu: 8
disk:
  most: 50
zones: [north, south]
unread: 1
#- dev.tfvars
size = 10
#- prod.tfvars
size = 20
#- small.tfvars.json
{"size": 2}
#- a.tftest.hcl
run "a" {
  variables { size = 3 }
  assert {
    condition     = var.size == 4
    error_message = "No."
  }
}
"#;

/// With the cursor at the start of the first `text`.
fn at(text: &str) -> Fixture {
    let fixture = Fixture::new(&WORKSPACE.replacen(text, &format!("$0{text}"), 1));
    fixture.judgements();
    fixture
}

fn describe(place: &Location) -> String {
    format!("{} {}", settings().cite(place), place.text())
}

#[test]
fn a_rule_leads_to_each_value_that_fails_it() {
    for (text, expected) in [
        ("validation", "dev.tfvars:1 10, prod.tfvars:1 20"),
        ("< 9", "dev.tfvars:1 10, prod.tfvars:1 20"),
        ("cpu < 4", "limits.yaml:1 8"),
        ("fixed < 3", "main.tf:12 7"),
        ("== 4", "a.tftest.hcl:2 3"),
        ("< 99", ""),
    ] {
        let fixture = at(text);
        let (file, offset) = fixture.cursor.unwrap();
        let found = fixture.analysis.failing_values(&file, offset).unwrap();
        assert_eq!(found.iter().map(describe).join(", "), expected, "{text}");
    }
}

#[test]
fn a_value_leads_to_the_rules_that_read_it() {
    let of_size = "child/main.tf:3, main.tf:3";
    for (text, expected) in [
        ("size = 10", of_size),
        ("20\n", of_size),
        ("2}", of_size),
        ("3 }", "a.tftest.hcl:4, child/main.tf:3, main.tf:3"),
        ("\"size\" {", "a.tftest.hcl:4 plain, child/main.tf:3, main.tf:3 plain"),
        ("double =", "child/main.tf:3"),
        ("amount =", "child/main.tf:3"),
        ("1 }", "main.tf:25 plain"),
        ("label  =", ""),
        ("cpu: 8", "main.tf:21"),
        ("50", "main.tf:25"),
        ("disk:", "main.tf:25"),
        ("south", "main.tf:33"),
        ("unread", ""),
        ("< 9", ""),
    ] {
        let fixture = at(text);
        let (file, offset) = fixture.cursor.unwrap();
        let found = fixture.analysis.reading_rules(&file, offset).into_iter().map(|it| {
            settings().cite(&it.condition) + if it.is_plain_reference { " plain" } else { "" }
        });
        assert_eq!(found.format(", ").to_string(), expected, "{text}");
    }
}
