//! Moves the error of a call such as `yamldecode(file(path))` into the file that does not parse.

use itertools::Itertools;
use tfcond_eval::find_function;
use tfcond_model::{
    Code, Cursor, Diagnostic, FileAccess, Frame, Location, Namespace, Node, Reader, Related, Role,
    Root, Verdict,
};
use tfcond_syntax::{Expr, ExprKind, TextRange};
use tfcond_terragrunt::unit_in;

use crate::descent::cursors_at;
use crate::position::Position;

/// An error on the text that a function is given.
struct FailedCall<'a> {
    position: Position,
    argument: &'a Location,
}

/// What stands for `fault`, which `node` raised at `place`, if it is such an error.
pub(super) fn of_fault(
    node: Node,
    place: &Location,
    fault: &Diagnostic,
) -> Option<Vec<Diagnostic>> {
    if fault.code != Code::EvaluationError {
        return None;
    }
    let call = FailedCall::at(place)?;
    in_place_of(fault, in_frames(&call, call.position.frames(node.instance)))
}

/// The same for `crash`, which the rule of `verdict` raised at `place`.
pub(super) fn of_crash(
    verdict: &Verdict,
    place: &Location,
    crash: &Diagnostic,
) -> Option<Vec<Diagnostic>> {
    in_place_of(crash, in_frames(&FailedCall::at(place)?, vec![verdict.frame]))
}

fn in_frames(call: &FailedCall, frames: Vec<Frame>) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for frame in frames {
        for (_, whole) in call.position.values(frame) {
            errors.extend(call.syntax_errors(whole, frame.instance.evaluation));
        }
        // Nobody edits the files of an installed module.
        for installed in frame.instance.ancestors().take_while(|it| it.is_installed()) {
            errors.retain(|it| !it.location.file.path.starts_with(&installed.module().dir));
        }
    }
    errors.into_iter().unique_by(|it| it.location.clone()).collect()
}

/// `problem`, or what stands for it if it is such an error in a Terragrunt file.
pub(super) fn of_wrapper(problem: &Diagnostic, root: &Root, reader: &Reader) -> Vec<Diagnostic> {
    let place = &problem.location;
    let mut errors = Vec::new();
    if place.file.role == Role::Wrapper
        && problem.code == Code::EvaluationError
        && let Some(call) = FailedCall::at(place)
        && let Some(unit) = unit_in(reader, &root.dir, &root.scenarios[0].env)
    {
        unit.with_cursor(reader, place, |whole| {
            errors = call.syntax_errors(whole.clone(), &whole.environment.frame);
        });
    }
    in_place_of(problem, errors).unwrap_or_else(|| vec![problem.clone()])
}

/// Has `errors` take over what is known of `original`. `None` if there are none.
fn in_place_of(original: &Diagnostic, mut errors: Vec<Diagnostic>) -> Option<Vec<Diagnostic>> {
    if errors.is_empty() {
        return None;
    }
    for error in &mut errors {
        error.caveats = original.caveats.clone();
        error.former_code = Some(original.code);
        error.former_location = Some(original.location.clone());
    }
    Some(errors)
}

impl FailedCall<'_> {
    fn at(argument: &Location) -> Option<FailedCall<'_>> {
        let call = FailedCall {
            position: Position::new(&argument.file, argument.range.start())?,
            argument,
        };
        let around = call.position.value()?.value.path_to(call.range()).collect_vec();
        let [.., Expr { kind: ExprKind::Call(outer), .. }, _] = around[..] else { return None };
        let decodes = matches!(outer.function_name(), "csvdecode" | "jsondecode" | "yamldecode");
        decodes.then_some(call)
    }

    fn range(&self) -> TextRange {
        TextRange::at(self.position.offset, self.argument.range.len())
    }

    /// One for each broken file that it is given anywhere in `whole`.
    fn syntax_errors<'e, N: Namespace<'e>>(
        &self,
        whole: Cursor<'e, N>,
        files: &impl FileAccess,
    ) -> Vec<Diagnostic> {
        let around = whole.expr.path_to(self.range()).collect_vec();
        let [outer @ .., call, _] = around.as_slice() else { return Vec::new() };
        // These may keep some turns of a loop from the call, or drop its error.
        let guards = outer
            .iter()
            .filter(|it| matches!(it.kind, ExprKind::Conditional { .. } | ExprKind::Binary { .. }));
        let error_in = |text: Cursor<'e, N>| {
            let error = syntax_error(&text, call, files)?;
            guards.clone().all(|guard| text.at(guard).value().is_err()).then_some(error)
        };
        cursors_at(whole, self.range()).into_iter().filter_map(|(_, text)| error_in(text)).collect()
    }
}

/// `text` is the argument of `call`.
fn syntax_error<'e, N: Namespace<'e>>(
    text: &Cursor<'e, N>,
    call: &Expr,
    files: &impl FileAccess,
) -> Option<Diagnostic> {
    let (ExprKind::Call(decoding), source) = (&call.kind, text.source()) else { return None };
    let ExprKind::Call(reading) = &source.expr.kind else { return None };
    let ("file", [path]) = (reading.function_name(), reading.arguments.as_slice()) else {
        return None;
    };
    let path = files.permitted(source.at(path).visible_value()?.as_str()?).ok()?;
    let file = files.reader().file(&path, Role::Data).ok()?;
    // An encrypted file is unknown, and no mistake.
    if !source.value().ok()?.is_known() {
        return None;
    }

    let function = find_function(decoding.function_name())?;
    let error = function.syntax_error_in(&file.text, text.environment.frame.release())?;
    let call = text.environment.site.locate(call.range);
    Some(Diagnostic {
        related: vec![Related::new(call, format!("{} reads the file here", function.name))],
        ..Diagnostic::new(Code::SyntaxError, file.locate(error.range), error.message)
    })
}
