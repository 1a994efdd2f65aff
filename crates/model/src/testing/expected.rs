//! The addresses in a run's `expect_failures`.

use tfcond_syntax::{Block, Expr, ExprKind, parse_expression};

use super::report::{Report, invalid};
use crate::address::{Object, ObjectPath};
use crate::{Code, Diagnostic, InstanceKey, Located, Location};

/// Something in the module under test that must fail.
pub(super) struct Expected {
    pub(super) object: Object,
    /// `Only` stands for any instance.
    pub(super) key: InstanceKey,
    pub(super) location: Location,
}

pub(super) fn expected_failures(run: &Located<Block>, report: &mut Report) -> Vec<Expected> {
    let Some(ExprKind::Tuple(addresses)) =
        run.body.attribute("expect_failures").map(|it| &it.value.kind)
    else {
        return Vec::new();
    };
    let mut expected = Vec::new();
    for address in addresses {
        let location = run.site.locate(address.range);
        let Some((object, key)) = first_part(address) else {
            let detail = "Write one such as var.NAME, output.NAME, check.NAME or TYPE.NAME.";
            report.add(invalid(location, "This is not an address").with_detail(detail));
            continue;
        };
        let refuse = |detail: &str| {
            let summary = format!("{object} cannot be expected to fail");
            Diagnostic::new(Code::ExpectedFailureMissing, location.clone(), summary)
                .with_detail(detail)
        };
        match object {
            Object::Resource(_) => expected.push(Expected { object, key, location }),
            Object::Variable(_) | Object::Output(_) | Object::Check(_) => {
                expected.push(Expected { object, key: InstanceKey::Only, location });
            }
            Object::Local(_) => report.add(refuse("A local value has no rules.")),
            Object::Call(_) => report.add(refuse(
                "A test can expect only failures of the module that it runs, not of those that this calls.",
            )),
        }
    }
    expected
}

/// Terraform ignores the attributes after an address, and still takes one in quotes.
fn first_part(address: &Expr) -> Option<(Object, InstanceKey)> {
    let (ObjectPath(parts), _) = match &address.kind {
        ExprKind::String(text) => ObjectPath::parse(&parse_expression(text).ok()?)?,
        _ => ObjectPath::parse(address)?,
    };
    parts.into_iter().next()
}
