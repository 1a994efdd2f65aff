//! Follows Terragrunt's names and functions back to where a value was written.

use tfcond_eval::Format;
use tfcond_model::{Cursor, Document, FileAccess, Lead, Located, Location, Namespace, Tracer};
use tfcond_syntax::{ExprKind, FunctionCall, Step};

use super::ConfigFrame;
use super::names::{ValuesSource, step_name};

impl<'e> Namespace<'e> for ConfigFrame<'e> {
    fn name_length(_: &str, steps: &[Step]) -> usize {
        steps.first().and_then(step_name).map_or(0, |_| 1)
    }

    fn follow_name(
        tracer: &mut Tracer<'e, Self>,
        root: &'e str,
        steps: &'e [Step],
        count: usize,
    ) -> Option<Lead<'e, Self>> {
        let frame = tracer.cursor.environment.frame;
        tracer.prepend_steps(&steps[..count.max(Self::name_length(root, steps))], 0)?;
        match root {
            "local" => frame.follow_local(tracer),
            "include" => {
                let include = match frame.unlabelled_include() {
                    Some(include) => include,
                    None => frame.include_named(&tracer.take_name()?)?,
                };
                frame.included(include).ok()?.follow_export(tracer)
            }
            "feature" => {
                let (frame, section) = frame.declaration(root, &tracer.take_name()?)?;
                if tracer.take_name()? != "value" {
                    return None;
                }
                Some(Lead::into_attribute(section.attribute("default")?, frame))
            }
            "values" => match frame.values_source()? {
                ValuesSource::Stack(stack, values) => Some(Lead::into_attribute(values?, stack)),
                ValuesSource::File(file) => file.follow_export(tracer),
            },
            _ => None,
        }
    }

    fn follow_call(
        tracer: &mut Tracer<'e, Self>,
        call: &'e FunctionCall,
    ) -> Option<Lead<'e, Self>> {
        let first = tracer.cursor.at(call.arguments.first()?);
        match call.function_name() {
            "read_terragrunt_config" => {
                match first.environment.frame.read_config(first.value().ok()?.as_str()?) {
                    Ok(file) => file.follow_export(tracer),
                    Err(_) => Some(Lead::Follow(first.at(call.arguments.get(1)?), None)),
                }
            }
            "jsondecode" => {
                let text = first.source();
                let ExprKind::Call(inner) = &text.expr.kind else { return None };
                if inner.function_name() != "read_tfvars_file" {
                    return None;
                }
                let path = text.at(inner.arguments.first()?).value().ok()?;
                text.environment.frame.read_var_file(path.as_str()?).ok()?.follow_export(tracer)
            }
            _ => None,
        }
    }

    fn document(self, path: &str, format: Format) -> Option<Document> {
        FileAccess::document(&self, path, format)
    }
}

impl<'e> ConfigFrame<'e> {
    /// Gives `look` the attribute around `place`, in this file or in one that it leads to.
    pub(crate) fn with_cursor<T>(
        self,
        place: &Location,
        look: impl for<'c> FnOnce(Cursor<'c, ConfigFrame<'c>>) -> T,
    ) -> Option<T> {
        self.check();
        let frame = self.evaluation.frames().find(|it| it.source().path == place.file.path)?;
        let source = frame.source();
        let nodes = source.syntax.nodes_at(&source.text, place.range.start())?;
        let frame = frame.inside(nodes.blocks.first().map_or("", |block| &block.kind.text));
        let attribute = Located { site: source.site(nodes.item), node: nodes.attribute?.clone() };
        Some(look(Cursor::attribute(&attribute, frame)))
    }

    fn follow_local(self, tracer: &mut Tracer<'e, Self>) -> Option<Lead<'e, Self>> {
        let local = self.file().locals.get(&tracer.take_name()?)?;
        Some(Lead::into_attribute(local, self.inside("locals")))
    }

    /// Goes into the value that other files see of this one.
    fn follow_export(self, tracer: &mut Tracer<'e, Self>) -> Option<Lead<'e, Self>> {
        let name = tracer.take_name()?;
        match name.as_str() {
            "locals" if !self.file().is_values() => self.follow_local(tracer),
            "inputs" if !self.file().is_values() => {
                self.input_supplier(tracer.path.make_contiguous())
            }
            _ => Some(Lead::into_attribute(self.file().attribute(&name)?, self)),
        }
    }
}
