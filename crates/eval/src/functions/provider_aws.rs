//! The functions of hashicorp/aws.

use tfcond_value::{Type, Value};

use super::{Arguments, CallError, CallResult, Function, declare};

const ARN_PARTS: [&str; 5] = ["partition", "service", "region", "account_id", "resource"];

declare! {
    /// The ARN that has these parts.
    arn_build(partition: string, service: string, region: string, account_id: string, resource: string) -> string =
        |it| Ok(arn([0, 1, 2, 3, 4].map(|index| it.string(index))));
    /// The partition, service, region, account_id and resource of an ARN.
    arn_parse(arn: string) -> any = parse, typed_by(|_| Ok(Type::object(ARN_PARTS.map(|it| (it, Type::String)))));
    /// The ARN of an IAM role, without the role's path.
    trim_iam_role_path(arn: string) -> string = trim_role_path;
    /// A product for the `user_agent` of the provider. The version and the comment may be empty.
    user_agent(product_name: string, product_version: string, comment: string) -> string = user_agent;
}

pub(super) fn provided() -> Vec<Function> {
    functions().into_iter().map(|it| it.provided_by("hashicorp/aws")).collect()
}

fn arn(parts: [&str; 5]) -> Value {
    format!("arn:{}", parts.join(":")).into()
}

/// The resource keeps any further colons.
fn parts<'a>(arguments: &Arguments<'a>) -> Result<[&'a str; 5], CallError> {
    let Some(rest) = arguments.string(0).strip_prefix("arn:") else {
        return Err(CallError::at(0, "an ARN starts with \"arn:\""));
    };
    let parts: Vec<&str> = rest.splitn(ARN_PARTS.len(), ':').collect();
    parts.try_into().map_err(|_| {
        CallError::at(0, "an ARN has the form arn:PARTITION:SERVICE:REGION:ACCOUNT:RESOURCE")
    })
}

fn parse(arguments: &Arguments<'_>) -> CallResult {
    Ok(Value::object(ARN_PARTS.into_iter().zip(parts(arguments)?.map(Value::from))))
}

fn trim_role_path(arguments: &Arguments<'_>) -> CallResult {
    let [partition, "iam", "", account, resource] = parts(arguments)? else {
        return Err(CallError::at(0, "the ARN of a role has the service \"iam\", and no region"));
    };
    let Some(path) = resource.strip_prefix("role/") else {
        return Err(CallError::at(0, "the resource in the ARN of a role starts with \"role/\""));
    };
    let name = path.rsplit_once('/').map_or(path, |(_, name)| name);
    Ok(arn([partition, "iam", "", account, &format!("role/{name}")]))
}

fn user_agent(arguments: &Arguments<'_>) -> CallResult {
    let [name, version, comment] = [0, 1, 2].map(|index| arguments.string(index));
    if name.is_empty() {
        return Err(CallError::at(0, "it must not be empty"));
    }
    let mut product = name.to_owned();
    if !version.is_empty() {
        product += &format!("/{version}");
    }
    if !comment.is_empty() {
        product += &format!(" ({comment})");
    }
    Ok(product.into())
}
