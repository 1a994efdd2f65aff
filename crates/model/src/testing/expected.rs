//! The addresses in a run's `expect_failures`.

use tfcond_syntax::{Block, Expr, ExprKind, parse_expression};

use super::report::Report;
use crate::address::{ObjectAddress, WrittenAddress};
use crate::scenario::run::ExpectedFailure;
use crate::{Code, Diagnostic, InstanceKey, Located};

pub(super) fn expected_failures(run: &Located<Block>, report: &mut Report) -> Vec<ExpectedFailure> {
    let list = run.body.attribute("expect_failures").map(|it| &it.value.kind);
    let Some(ExprKind::Tuple(addresses)) = list else { return Vec::new() };
    let mut expected = Vec::new();
    for address in addresses {
        let location = run.site.locate(address.range);
        let Some((object, key)) = first_part(address) else {
            let detail = "Write one such as var.NAME, output.NAME, check.NAME or TYPE.NAME.";
            report.refuse(location, "This is not an address", detail);
            continue;
        };
        let refuse = |detail: &str| {
            let summary = format!("{object} cannot be expected to fail");
            Diagnostic::new(Code::ExpectedFailureMissing, location.clone(), summary)
                .with_detail(detail)
        };
        match object {
            ObjectAddress::Resource(_) => expected.push(ExpectedFailure { object, key, location }),
            ObjectAddress::Variable(_) | ObjectAddress::Output(_) | ObjectAddress::Check(_) => {
                expected.push(ExpectedFailure { object, key: InstanceKey::Only, location });
            }
            ObjectAddress::Local(_) => report.add(refuse("A local value has no rules.")),
            ObjectAddress::Call(_) => report.add(refuse(
                "A test can expect only failures of the module that it runs, not of those that this calls.",
            )),
        }
    }
    expected
}

/// Terraform ignores the attributes after an address, and still takes one in quotes.
fn first_part(address: &Expr) -> Option<(ObjectAddress, InstanceKey)> {
    let (WrittenAddress(parts), _) = match &address.kind {
        ExprKind::String(text) => WrittenAddress::parse(&parse_expression(text).ok()?)?,
        _ => WrittenAddress::parse(address)?,
    };
    parts.into_iter().next()
}
