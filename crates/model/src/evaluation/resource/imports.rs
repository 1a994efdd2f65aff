//! The IDs of `import` blocks, which a test's plan evaluates like any argument.

use tfcond_syntax::{Attribute, Block};
use tfcond_value::{Type, convert};

use crate::{Code, Diagnostic, Environment, Frame, Instance, Located, Symbol};

impl<'e> Instance<'e> {
    pub(in crate::evaluation) fn check_imports(self) {
        let frame = self.frame(Symbol::Console);
        for import in &self.module().imports {
            let (Some(id), Some(environments)) =
                (import.attribute("id"), frame.each_import(import))
            else {
                continue;
            };
            for environment in environments {
                match is_sure_id(&id, &environment) {
                    Ok(true) => {}
                    // An expected failure may keep Terraform from it.
                    Err(problem) if !self.evaluation.may_stop() => frame.report(*problem),
                    _ => frame.doubt_provider(format!(
                        "the ID of the import on line {} may be refused",
                        id.name_location().line()
                    )),
                }
            }
        }
    }
}

impl<'e> Frame<'e> {
    /// What the ID sees, for each element of the `for_each`. `None` if those are not known.
    fn each_import(self, import: &'e Located<Block>) -> Option<Vec<Environment<'e>>> {
        let environment = Environment::new(&import.site, self);
        let Some(for_each) = import.body.attribute("for_each") else {
            return Some(vec![environment]);
        };
        let collection = environment.at(&for_each.value).visible_value()?;
        Some(environment.dynamic_elements("each", &collection).ok()?.collect())
    }
}

/// False for an ID that is unknown, empty or sensitive, on which the two programs differ.
fn is_sure_id(id: &Located<Attribute>, environment: &Environment) -> Result<bool, Box<Diagnostic>> {
    let value = environment.at(&id.value).value();
    let value = value.map_err(|it| Diagnostic::from_error(Code::EvaluationError, &id.site, &it))?;
    let Some(text) = convert(&value, &Type::String).ok().filter(|it| !it.is_null()) else {
        let problem = Diagnostic::new(Code::InvalidValue, id.value_location(), "Invalid import ID");
        return Err(problem
            .with_detail(format!("It must be a string, but it is {}.", value.describe()))
            .into());
    };
    Ok(text.as_str().is_some_and(|it| !it.is_empty()) && !text.marks().is_secret_to_terraform())
}
