use expect_test::expect;
use tfcond_eval::to_go_json;

use super::check;
use crate::run;

/// The answers are those of Terraform 1.15.5 with aws 6.46.0, azurerm 4.74.0 and google 7.33.0.
#[test]
fn recorded_answers() {
    for line in include_str!("providers.txt").lines() {
        let (call, answer) = line.split_once(" ⇒ ").unwrap();
        let own = run(call).map_or("error".to_owned(), |value| to_go_json(&value).unwrap());
        assert_eq!(own, answer, "{call}");
    }
}

#[test]
fn messages_unknowns_and_marks() {
    check(expect![[r#"
        provider::aws::arn_parse("nope") ⇒ The "arn" argument of provider::aws::arn_parse is invalid: an ARN starts with "arn:".
        provider::aws::arn_parse("arn:aws:s3") ⇒ The "arn" argument of provider::aws::arn_parse is invalid: an ARN has the form arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE.
        provider::aws::arn_parse(var.s).service ⇒ unknown, because s is unset
        provider::aws::arn_parse(var.s).services ⇒ The object has no attribute "services"; the closest is "service".
        provider::aws::arn_parse(sensitive("arn:aws:s3:::b")).resource ⇒ (sensitive value)
        provider::aws::trim_iam_role_path("arn:aws:s3:::b") ⇒ The "arn" argument of provider::aws::trim_iam_role_path is invalid: the ARN of a role has the service "iam", and no region.
        provider::gcp::zone_from_id("projects/p/zones/z") ⇒ The "id" argument of provider::gcp::zone_from_id is invalid: it has no part of the form zones/NAME/.
        provider::azure::parse_resource_id("/subscriptions/s/resourceGroups/g/providers/A/b/c") ⇒ unknown, because only its provider can parse an ID that is not a resource group's
        provider::azure::normalise_resource_id("a") ⇒ unknown, because only its provider can compute provider::azure::normalise_resource_id
    "#]]);
}
