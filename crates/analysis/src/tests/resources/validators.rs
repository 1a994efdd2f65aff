//! Runs that a provider's own validators may refuse.

use std::sync::Arc;

use expect_test::{Expect, expect};
use itertools::Itertools;

use crate::Analysis;
use crate::fixture::{Fixture, settings};

const SCHEMA: &str = r#"{"resource_schemas": {"PROVIDER_link": {"block": {
    "attributes": {
        "name": {"type": "string", "optional": true, "computed": true},
        "name_prefix": {"type": "string", "optional": true, "computed": true},
        "queue_id": {"type": "string", "optional": true},
        "store_id": {"type": "string", "optional": true},
        "days": {"type": "number", "optional": true, "computed": true},
        "hit_ratio": {"type": "number", "optional": true, "computed": true},
        "ports": {"type": ["set", "number"], "optional": true, "computed": true},
        "role_arn": {"type": "string", "optional": true}
    },
    "block_types": {"log": {"nesting_mode": "list", "block": {"attributes": {
        "note": {"type": "string", "optional": true},
        "level": {
            "type": "string", "required": true,
            "description": "Not \"x\". Possible values: [\"LOW\", \"HIGH\"]"
        }
    }}}, "zone": {"nesting_mode": "list", "block": {"attributes": {
        "subnets": {"type": ["set", "string"], "required": true}
    }}}}
}}}}"#;

/// Each of `bodies` is that of the only resource of a module.
fn check(provider: &str, bodies: &[&str], expected: Expect) {
    let outcome = |body: &&str| {
        let module = format!("resource \"{provider}_link\" \"a\" {{\n{body}\n}}");
        outcomes(provider, &module, "run \"r\" { command = plan }")
    };
    expected.assert_eq(&bodies.iter().map(outcome).join(""));
}

fn outcomes(provider: &str, module: &str, runs: &str) -> String {
    let mock = format!("mock_provider \"{provider}\" {{}}");
    let mut fixture = Fixture::new(&format!("{module}\n#- a.tftest.hcl\n{mock}\n{runs}\n"));
    let schema = SCHEMA.replace("PROVIDER", provider);
    fixture.system.add_schemas(&format!("hashicorp/{provider}"), "6.0.0", &schema);
    fixture.analysis = Analysis::new(Arc::new(fixture.system.clone()), settings());
    let judgement = fixture.judgements().remove(0);
    let lines = judgement.runs.iter().map(|run| match &run.reason {
        Some(reason) => format!("{}: {reason}\n", run.status.name()),
        None => format!("{}\n", run.status.name()),
    });
    lines.collect()
}

#[test]
fn a_schema_hints_at_combinations_and_choices() {
    check(
        "aws",
        &[
            "queue_id = \"q\"\nname = \"a\"\nlog { level = \"LOW\" }",
            "queue_id = null",
            "queue_id = \"q\"\nname = \"a\"\nname_prefix = \"a\"",
            "queue_id = \"q\"\nlog { level = \"x\" }",
            "role_arn = \"admin\"",
            "queue_id = \"q\"\nzone { subnets = [] }",
        ],
        expect![[r#"
            pass
            unknown: the provider may refuse aws_link.a, which has none of queue_id, store_id
            unknown: the provider may refuse aws_link.a, which has both name and name_prefix
            unknown: the provider may refuse the level of aws_link.a, which has a value that its schema does not list
            unknown: the provider may refuse the role_arn of aws_link.a, which has a string that is no ARN
            unknown: the provider may refuse the subnets of aws_link.a, which has no elements, though it is required
        "#]],
    );
}

#[test]
fn a_null_in_a_block_is_sure_to_be_refused_only_once_the_block_is_known() {
    check(
        "aws",
        &[
            "log { level = null }",
            "log {\nlevel = null\nnote = timestamp()\n}",
            "count = 0\nlog {\nlevel = null\nnote = timestamp()\n}",
        ],
        expect![[r#"
            fail
            unknown: the provider may refuse the level of aws_link.a, which has no value, though it is required
            pass
        "#]],
    );
}

#[test]
fn a_number_may_have_to_be_an_integer() {
    let bodies = [
        "days = 4 / 2",
        "days = 5 / 2",
        "hit_ratio = 0.5",
        "ports = [1, 1e30]",
        "count = 0\ndays = 0.5",
    ];
    let bodies = bodies.map(|it| format!("queue_id = \"q\"\n{it}"));
    check(
        "aws",
        &bodies.each_ref().map(String::as_str),
        expect![[r#"
        pass
        unknown: the provider may refuse the days of aws_link.a, which has a number that is no integer
        pass
        unknown: the provider may refuse the ports of aws_link.a, which has a number that is no integer
        unknown: the provider may refuse the days of aws_link.a, which has a number that is no integer
    "#]],
    );
}

#[test]
fn an_azure_id_has_a_form() {
    check(
        "azurerm",
        &[
            "queue_id = \"/subscriptions/1\"",
            "queue_id = \"00000000-0000-0000-0000-000000000000\"",
            "queue_id = \"q\"",
        ],
        expect![[r#"
            pass
            pass
            unknown: the provider may refuse the queue_id of azurerm_link.a, which has a string that is no Azure ID
        "#]],
    );
}

#[test]
fn no_run_passes_after_one_that_a_provider_may_refuse() {
    let module = r#"
variable "queue" { default = "q" }
resource "aws_link" "a" { queue_id = var.queue }
"#;
    let runs = r#"
run "before" { command = plan }
run "doubted" {
  command = plan
  variables { queue = null }
}
run "after" { command = plan }
run "failing" {
  command = plan
  assert {
    condition     = var.queue == "other"
    error_message = "No."
  }
}
#- b.tftest.hcl
mock_provider "aws" {}
run "elsewhere" { command = plan }"#;
    expect![[r#"
        pass
        unknown: the provider may refuse aws_link.a, which has none of queue_id, store_id
        unknown: Terraform skips it if a provider refuses run "doubted"
        fail
        pass
    "#]]
    .assert_eq(&outcomes("aws", module, runs));
}
