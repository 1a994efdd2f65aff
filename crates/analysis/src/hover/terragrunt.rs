//! A place in a Terragrunt file: the variable that it sets, or else the value that it has.

use tfcond_eval::{Error, resolve_function};
use tfcond_model::wording::excerpt;
use tfcond_model::{Cursor, Evaluation, Instance, Location, Origin, Root, Symbol, range_through};
use tfcond_syntax::{Expr, ExprKind, TextRange};
use tfcond_terragrunt::{ConfigFrame, unit_in};
use tfcond_value::Marks;

use super::expression::signature;
use super::{Heading, Page};
use crate::descent::cursors_at;
use crate::wording::{occurrence, within};

impl Page<'_> {
    pub(super) fn add_terragrunt(&mut self, root: Instance) {
        let is_computed = |expr: &Expr| {
            matches!(
                expr.kind,
                ExprKind::Variable(_) | ExprKind::Traversal { .. } | ExprKind::Call(_)
            )
        };
        if self.position.expression().is_some_and(is_computed) {
            return self.add_terragrunt_expression(root);
        }
        let Some((index, place)) = self.position.wrapper_input(root) else { return };
        let name = root.module().address(Symbol::Variable(index));
        let range = place.range - self.position.site.start;
        self.head(|| Heading::value(range, &name));
        let origin = root.variable_origin(index, &[]);
        let is_elsewhere = |it: &Origin| !is_on_one_line(&it.mark(), &place);
        self.add_value_and_verdicts(root, index, origin.filter(is_elsewhere));
    }

    fn add_terragrunt_expression(&mut self, instance: Instance) {
        let Evaluation { reader, root, scenario, .. } = instance.evaluation;
        let Some(unit) = unit_in(reader, &root.dir, &scenario.env) else { return };
        let label = occurrence(instance.frame(Symbol::Console), self.settings);
        let position = self.position;
        unit.with_cursor(reader, &position.location(), |whole| {
            for (turn, cursor) in cursors_at(whole, TextRange::empty(position.offset)) {
                self.add_terragrunt_cursor(root, &cursor, within(&turn, &label));
            }
        });
    }

    fn add_terragrunt_cursor<'e>(
        &mut self,
        root: &Root,
        cursor: &Cursor<'e, ConfigFrame<'e>>,
        label: String,
    ) {
        let (offset, settings) = (self.position.offset, self.settings);
        let steps =
            cursor.expr.split().1.iter().take_while(|it| it.range.start() <= offset).count();
        let result = cursor.value_through(steps);
        let steps = result.as_ref().map_or(steps, |&(_, used)| used);
        let range = range_through(cursor.expr, steps);
        let (here, origin) = (cursor.environment.site.locate(range), cursor.origin_through(steps));

        let mut result = result.map(|(value, _)| value);
        // Its values have no marks yet: it is the module that says which inputs are secret.
        if [&here, &origin.value].into_iter().any(|it| !root.masks(it).is_empty()) {
            result = result.map(|it| it.with_marks(Marks::WITHHELD)).map_err(Error::withheld);
        }
        if let ExprKind::Call(call) = &cursor.expr.kind
            && let Ok(Some(function)) = resolve_function(&call.name, &cursor.environment)
        {
            self.head(|| Heading { range, ..signature(call, function) });
        }
        self.head(|| Heading::value(range, &excerpt(&root.quote(&here))));
        let is_elsewhere =
            result.as_ref().is_ok_and(|it| it.is_known()) && !is_on_one_line(&here, &origin.mark());
        self.values.add(label, &result, || is_elsewhere.then(|| settings.cite(&origin.mark())));
    }
}

fn is_on_one_line(one: &Location, other: &Location) -> bool {
    one.file.path == other.file.path && one.line() == other.line()
}
