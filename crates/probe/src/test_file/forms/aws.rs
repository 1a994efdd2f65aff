//! The forms of AWS's values.

use super::{Name, Table};

const POLICY: &str = r#"{"Version":"2012-10-17","Statement":[]}"#;

pub(super) const FORMS: Table = &[
    ("partition aws_partition_id", &["aws"]),
    ("reverse_dns_prefix", &["com.amazonaws"]),
    ("dns_suffix", &["amazonaws.com"]),
    ("region region_name aws_region_id", &["us-east-1", "eu-west-1"]),
    ("availability_zone availability_zone_name az", &["us-east-1a", "us-east-1b", "us-east-1c"]),
    ("availability_zone_id availability_zone_zone_id", &["use1-az1", "use1-az2", "use1-az4"]),
    ("account account_id owner_id caller_identity_id", &["123456789012", "210987654321"]),
    ("aws_service_principal_name", &["ec2.amazonaws.com"]),
    (
        "policy_document policy_json policy_document_json minified_json assume_role_policy \
        access_policy bucket_policy key_policy queue_policy topic_policy repository_policy \
        resource_policy role_policy policy_policy",
        &[POLICY],
    ),
    ("ami ami_id image_id", &["ami-0123456789abcdef0"]),
    ("vpc_id", &["vpc-0123456789abcdef0"]),
    ("subnet subnet_id", &["subnet-0123456789abcdef0"]),
    ("security_group security_group_id", &["sg-0123456789abcdef0"]),
    ("route_table_id", &["rtb-0123456789abcdef0"]),
    ("transit_gateway_id", &["tgw-0123456789abcdef0"]),
    ("vpc_endpoint_id", &["vpce-0123456789abcdef0"]),
    ("instance_id", &["i-0123456789abcdef0"]),
    ("organization_id", &["o-0123456789"]),
    ("zone_id", &["Z0123456789ABCDEFGHI0"]),
    ("user_pool_id", &["us-east-1_example"]),
    ("instance_type", &["t3.micro", "t3.small"]),
    ("instance_class", &["db.t3.micro"]),
    ("queue_url", &["https://sqs.us-east-1.amazonaws.com/123456789012/example"]),
    ("schedule schedule_expression", &["cron(0 3 * * ? *)", "rate(1 day)"]),
    ("maintenance_window", &["sun:05:00-sun:06:00"]),
    ("backup_window snapshot_window", &["03:00-04:00"]),
    ("protocol", &["tcp", "TCP", "HTTPS", "https"]),
];

const ROLE: &str = "iam::123456789012:role/example";

/// What follows `arn:aws:`, by the noun in the name. `*` is the region and the account.
const ARNS: &[(&str, &str)] = &[
    ("role principal identity issuer", ROLE),
    ("user", "iam::123456789012:user/example"),
    ("policy boundary", "iam::123456789012:policy/example"),
    ("instance_profile", "iam::123456789012:instance-profile/example"),
    ("oidc_provider openid_connect_provider", "iam::123456789012:oidc-provider/example.com"),
    ("kms key cmk", "kms:*:key/11111111-1111-4111-8111-111111111111"),
    ("bucket s3", "s3:::example"),
    ("topic sns action", "sns:*:example"),
    ("queue sqs dlq", "sqs:*:example"),
    ("function lambda", "lambda:*:function:example"),
    ("layer", "lambda:*:layer:example:1"),
    ("log_group log", "logs:*:log-group:example"),
    ("secret", "secretsmanager:*:secret:example-a1b2c3"),
    ("parameter ssm", "ssm:*:parameter/example"),
    ("certificate cert acm", "acm:*:certificate/11111111-1111-4111-8111-111111111111"),
    ("table dynamodb", "dynamodb:*:table/example"),
    ("stream kinesis", "kinesis:*:stream/example"),
    ("delivery_stream firehose", "firehose:*:deliverystream/example"),
    ("target_group", "elasticloadbalancing:*:targetgroup/example/0123456789abcdef"),
    ("load_balancer lb alb", "elasticloadbalancing:*:loadbalancer/app/example/0123456789abcdef"),
    ("cluster ecs", "ecs:*:cluster/example"),
    ("event_bus", "events:*:event-bus/example"),
    ("vault", "backup:*:backup-vault:example"),
    ("web_acl waf", "wafv2:*:regional/webacl/example/11111111-1111-4111-8111-111111111111"),
];

/// The names that take an ARN.
const TAKE_ARNS: &str = "arn kms_key kms_key_id kms_master_key_id permission_boundary \
    service_role execution_role aws_lambda_function_role alarm_action ok_action";

pub(super) fn texts(name: &Name) -> Vec<String> {
    if name.ends_with(TAKE_ARNS) {
        return vec![arn(name.subject(ARNS).unwrap_or(ROLE))];
    }
    name.look_up(FORMS)
}

pub(super) fn arns() -> impl Iterator<Item = String> {
    ARNS.iter().map(|(_, rest)| arn(rest))
}

fn arn(rest: &str) -> String {
    format!("arn:aws:{}", rest.replace('*', "us-east-1:123456789012"))
}
