//! The value, type and origin of an expression.

use tfcond_eval::{Function, find_function, references, resolve_function};
use tfcond_model::wording::excerpt;
use tfcond_model::{
    Cursor, Environment, Frame, Input, InputSource, Instance, Node, Origin, Role, Symbol,
    VariableSource, range_through,
};
use tfcond_syntax::{ExprKind, FunctionCall, TextRange};
use tfcond_value::{Marks, Value};

use super::{Heading, Page};
use crate::descent::any_cursor_at;
use crate::wording::{occurrence, within};
use crate::{Settings, markdown};

impl Page<'_> {
    /// Returns whether there is an expression here that is worth evaluating.
    pub(super) fn add_expression(&mut self, instance: Instance) -> bool {
        use ExprKind::{Bool, Invalid, Null, Number, String};
        let position = self.position;
        let (Some(attribute), Some(expr), Some(any_frame)) =
            (position.value(), position.expression(), position.any_frame(instance))
        else {
            return false;
        };
        if matches!(expr.kind, Invalid | Null | Bool(_) | Number(_) | String(_))
            || !self.is_evaluated(any_frame, &attribute.name.text)
        {
            return false;
        }
        self.is_on_expression = true;
        // This is in a variable's description or default.
        let is_constant = matches!(any_frame, Frame { owner: Symbol::Variable(_), rule: None, .. });
        if is_constant && !references(&attribute.value).is_empty() {
            self.note = Some(
                "Terraform does not allow references here. If it did, this would be the value.",
            );
        }

        let mut is_reached = false;
        for frame in position.frames(instance) {
            let occurrence = occurrence(frame, self.settings);
            for (turn, cursor) in position.cursors(frame) {
                self.add_cursor(&cursor, within(&turn, &occurrence), |_| true);
                is_reached = true;
            }
        }
        // What does not depend on the instance or element has its value even without one.
        if !is_reached {
            let whole = Environment::new(&position.site, any_frame).at(&attribute.value);
            let cursor = any_cursor_at(whole, TextRange::empty(position.offset));
            let label = occurrence(any_frame, self.settings);
            self.add_cursor(&cursor, label, |value| value.is_some_and(Value::is_wholly_known));
        }
        true
    }

    /// A built-in function has a signature even where no scenario gets to.
    pub(super) fn add_signature_if_empty(&mut self) {
        if let Some(ExprKind::Call(call)) = self.position.expression().map(|expr| &expr.kind)
            && let Some(function) = find_function(&call.name.text)
            && call.name.range.contains_inclusive(self.position.offset)
            && self.position.attribute.as_ref().is_some_and(|it| it.name.text != "type")
        {
            self.head(|| signature(call, function));
        }
    }

    /// False for types, addresses and keywords, and for the plain text of a secret.
    fn is_evaluated(&self, frame: Frame, attribute: &str) -> bool {
        let enclosing = self.position.blocks.last().map(|block| block.kind.text.as_str());
        match (frame.owner, enclosing, attribute) {
            (Symbol::Variable(index), Some("variable"), "default") => {
                let variable = &frame.instance.module().variables[index];
                !frame.instance.evaluation.root.secrets.is_in(variable)
            }
            (_, Some("variable" | "output"), "type")
            | (_, Some("dynamic"), "iterator")
            | (_, Some("lifecycle"), "ignore_changes" | "replace_triggered_by")
            | (_, Some("provisioner"), "when" | "on_failure")
            | (_, Some("import"), "to") => false,
            (_, Some("locals"), _) => true,
            (_, _, name) => !matches!(name, "provider" | "providers" | "depends_on"),
        }
    }

    /// What goes into a secret is withheld too, though Terraform marks it only once it is there.
    fn marks_to_come(&self, cursor: &Cursor) -> Marks {
        let Some(attribute) = self.position.value() else { return Marks::empty() };
        let Frame { instance, owner, .. } = cursor.environment.frame;
        let declared = match (owner, attribute.name.text.as_str()) {
            (Symbol::Call(call), name) => instance.argument_marks(call, name),
            (Symbol::Output(index), "value") => instance.module().outputs[index].marks,
            _ => Marks::empty(),
        };
        let is_in_sensitive = attribute.value.path_to(cursor.expr.range).any(|expr| {
            matches!(&expr.kind, ExprKind::Call(call) if call.function_name() == "sensitive")
        });
        if is_in_sensitive { declared | Marks::SENSITIVE } else { declared }
    }

    fn add_cursor(&mut self, cursor: &Cursor, label: String, is_shown: fn(Option<&Value>) -> bool) {
        let (offset, settings) = (self.position.offset, self.settings);
        let steps =
            cursor.expr.split().1.iter().take_while(|it| it.range.start() <= offset).count();
        let result = cursor.value_through(steps);
        let steps = result.as_ref().map_or(steps, |&(_, used)| used);
        let result = result.map(|(value, _)| value.with_marks(self.marks_to_come(cursor)));
        self.head(|| heading(cursor, range_through(cursor.expr, steps)));
        if is_shown(result.as_ref().ok()) {
            let origin = || provenance(cursor, steps, result.as_ref().ok()?, settings);
            self.values.add(label, &result, origin);
        }
    }
}

fn heading(cursor: &Cursor, range: TextRange) -> Heading {
    if let ExprKind::Call(call) = &cursor.expr.kind
        && let Ok(Some(function)) = resolve_function(&call.name, &cursor.environment)
    {
        return Heading { range, ..signature(call, function) };
    }
    Heading::value(range, &excerpt(&cursor.root().quote(&cursor.environment.site.locate(range))))
}

pub(super) fn signature(call: &FunctionCall, function: &Function) -> Heading {
    let markdown = format!("{}\n{}", markdown::block("hcl", &function.signature()), function.help);
    Heading { range: call.name.range, markdown, takes_type: false }
}

/// Where the value of a reference was written.
fn provenance(cursor: &Cursor, steps: usize, value: &Value, settings: &Settings) -> Option<String> {
    let ExprKind::Variable(root) = &cursor.expr.split().0.kind else { return None };
    let Frame { instance, owner, .. } = cursor.environment.frame;
    if root == "count" && cursor.environment.binding(root).is_none() {
        return Some(settings.cite(&instance.module().repeat(owner).attribute()?.name_location()));
    }
    let origin = cursor.origin_through(steps);
    let has_content = value.as_unknown().is_none_or(|it| it.known_attributes().is_some());
    if has_content && let Some(recording) = cursor.recording_through(steps) {
        let source = format!("{} ({})", settings.relative(&recording.file), recording.address);
        return Some(match recording.doubt {
            Some(doubt) => format!("{source}, {}", doubt.proviso()),
            None => source,
        });
    }
    let (here, there) = (cursor.location(), origin.mark());
    let is_in_sight = here.file.path == there.file.path && here.line() == there.line();
    if is_in_sight || !value.is_known() {
        return None;
    }
    Some(describe_origin(&origin, settings))
}

/// What follows "from".
pub(super) fn describe_origin(origin: &Origin, settings: &Settings) -> String {
    let place = settings.cite(&origin.mark());
    let Some(Node { instance, symbol: Symbol::Variable(index) }) = origin.variable else {
        return place;
    };
    match instance.variable_source(index) {
        VariableSource::Default if origin.value.file.role == Role::Configuration => {
            format!("the default at {place}")
        }
        VariableSource::Input(Input {
            source: source @ (InputSource::Flag | InputSource::Environment | InputSource::CliArgs),
            ..
        }) => source.describe(&instance.module().variables[index].name),
        _ => place,
    }
}
