//! Numbers that an argument may not take. A schema has one type for integers and for fractions.

use tfcond_value::{Data, Value};

use super::Argument;

/// The ends of names, and the whole names, that take a fraction in aws, azurerm and google.
const FRACTIONAL_ENDS: [&str; 5] = ["_acu", "_fraction", "_ocu", "_ratio", "_utilization"];
const FRACTIONAL_NAMES: [&str; 8] = [
    "capacity_scaler",
    "flow_sampling",
    "max_bid_price",
    "sample_rate",
    "target_value",
    "temperature",
    "threshold_percent",
    "threshold_value",
];

/// Common arguments that take a fraction only in one resource type or block.
const FRACTIONAL_WITHIN: [(&str, &str); 5] = [
    ("aws_cloudwatch_metric_alarm", "threshold"),
    ("container", "cpu"),
    ("criteria", "threshold"),
    ("serverlessv2_scaling_configuration", "max_capacity"),
    ("serverlessv2_scaling_configuration", "min_capacity"),
];

/// Whether the argument may take only integers, and has another number.
pub(super) fn may_need_integer(argument: &Argument) -> bool {
    let Argument { owner, name, schema, value } = *argument;
    has_non_integer(value)
        && !schema.ty.has_dynamic()
        && !FRACTIONAL_ENDS.iter().any(|end| name.ends_with(end))
        && !FRACTIONAL_NAMES.contains(&name)
        && !FRACTIONAL_WITHIN.contains(&(owner, name))
}

fn has_non_integer(value: &Value) -> bool {
    match value.data() {
        Data::Number(number) => number.to_i64().is_none(),
        _ => value.values().any(has_non_integer),
    }
}
