//! Data files: what one call finds secret in a file is secret for every call that reads it.

use std::path::PathBuf;

use tfcond_syntax::{Expr, ExprKind, FunctionCall, TextRange};
use tfcond_value::PathStep::{self, AnyElement};

use super::flow::{Flow, ScopedAttribute, keeps_shape};
use super::parts::{ValuePath, may_be_same, prefixed, step_for, tail, through_steps};
use crate::System;
use crate::paths::join;

/// A call that reads a file whose path is plain from the syntax.
pub(super) struct FileRead {
    scoped: ScopedAttribute,
    range: TextRange,
    /// With links resolved.
    file: PathBuf,
}

pub(super) fn is_read(function: &str) -> bool {
    matches!(function, "file" | "filebase64" | "templatefile")
}

pub(super) fn is_decode(call: &FunctionCall) -> bool {
    matches!(call.function_name(), "csvdecode" | "jsondecode" | "yamldecode")
}

impl Flow<'_> {
    pub(super) fn add_read(&mut self, scoped: &ScopedAttribute, expr: &Expr, call: &FunctionCall) {
        let module = self.module(scoped.module.unwrap_or_default());
        if let Some(path) = call.arguments.first().and_then(|it| module.likely_text(it))
            && let Ok(file) = self.root.resolver.reader.canonicalize(&join(self.root.dir, path))
        {
            self.reads.push(FileRead { scoped: scoped.clone(), range: expr.range, file });
        }
    }

    pub(super) fn claim_reads(&mut self) {
        let reads = std::mem::take(&mut self.reads);
        for read in &reads {
            let location = read.scoped.attribute.site.locate(read.range);
            let paths = self.secrets.parts.get(&location).into_iter().flat_map(|it| it.0.clone());
            self.secrets.claims.entry(read.file.clone()).or_default().0.extend(paths);
        }
        for read in &reads {
            let claims = [&self.secrets.claims, &self.secrets.adopted];
            let claims = claims.into_iter().filter_map(|it| it.get(&read.file));
            for path in claims.flat_map(|parts| parts.0.clone()).collect::<Vec<_>>() {
                self.spread(read, path);
            }
        }
    }

    /// Notes where the part at `path` of a file is in each expression around the call that reads it.
    fn spread(&mut self, read: &FileRead, mut path: ValuePath) {
        let scoped = &read.scoped;
        let around =
            scoped.attribute.value.path_to(read.range).take_while(|it| it.range != read.range);
        let around: Vec<&Expr> = around.collect();
        if self.secrets.add(scoped.attribute.site.locate(read.range), &path).is_none() {
            return;
        }
        for expr in around.into_iter().rev() {
            self.secrets.sources.insert(scoped.locate(expr));
            let Some(outer) = within(expr, read.range, &path) else { break };
            self.secrets.add(scoped.locate(expr), &outer);
            path = outer;
        }
        self.secrets.sources.insert(scoped.attribute.value_location());
    }
}

/// Where in the value of `expr` the part at `path` of its child around `range` ends up.
fn within(expr: &Expr, range: TextRange, path: &[PathStep]) -> Option<ValuePath> {
    match &expr.kind {
        ExprKind::Wrapped(_) | ExprKind::Conditional { .. } => Some(path.to_vec()),
        ExprKind::Call(call) if keeps_shape(call) && !call.expands_last => Some(path.to_vec()),
        ExprKind::Call(call) if is_decode(call) => Some(tail(path).to_vec()),
        ExprKind::Tuple(_) => Some(prefixed(AnyElement, path)),
        ExprKind::Object(items) => {
            let item = items.iter().find(|item| item.value.range.contains_range(range));
            Some(item.map_or_else(ValuePath::new, |item| prefixed(step_for(&item.key), path)))
        }
        ExprKind::Traversal { steps, .. } if steps.iter().all(|step| step.is_literal()) => {
            let taken = through_steps(steps, &[]);
            let is_on_path = taken.iter().zip(path).all(|(step, part)| may_be_same(step, part));
            is_on_path.then(|| path.get(taken.len()..).unwrap_or_default().to_vec())
        }
        _ => Some(ValuePath::new()),
    }
}
