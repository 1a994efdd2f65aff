//! The local folder that a unit's `source` names under other conditions.
//!
//! Teams often let an environment variable choose between a release of their modules and the
//! working copy.

use std::path::PathBuf;

use itertools::Itertools;
use tfcond_model::paths::join;
use tfcond_model::{Cursor, Reader};
use tfcond_syntax::ExprKind;

use super::source::is_remote;
use crate::{ConfigFrame, Unit};

/// The one module on this machine that some branch of the source leads to.
pub(super) fn local_module(reader: &Reader, unit: &Unit) -> Option<PathBuf> {
    let place = unit.source.as_ref()?.location();
    let sources = unit.with_cursor(reader, &place, |cursor| branches(&cursor.source()))?;
    let dirs = sources.iter().filter(|it| !is_remote(it)).map(|it| join(&unit.folder.dir, it));
    dirs.filter(|dir| reader.is_module(dir)).unique().exactly_one().ok()
}

/// The known texts that an expression has in any branch of its conditionals.
fn branches<'e>(cursor: &Cursor<'e, ConfigFrame<'e>>) -> Vec<String> {
    let within = |expr| branches(&cursor.at(expr));
    match &cursor.expr.kind {
        ExprKind::Wrapped(inner) => within(inner),
        ExprKind::Conditional { then, otherwise, .. } => [within(then), within(otherwise)].concat(),
        _ => Vec::from_iter(cursor.value().ok().and_then(|it| it.as_str().map(str::to_owned))),
    }
}
