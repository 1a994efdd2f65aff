//! The signature of the call that is being typed in a rule.

use std::path::Path;

use itertools::Itertools;
use tfcond_eval::resolve_function;
use tfcond_syntax::{Name, PartialExpr, TextRange, TextSize};

use crate::Analysis;

#[derive(Debug, Clone)]
pub struct SignatureHelp {
    pub signature: String,
    /// Each as it stands in the signature.
    pub parameters: Vec<String>,
    /// `None` past the last parameter.
    pub active_parameter: Option<usize>,
    pub help: &'static str,
}

impl Analysis {
    pub fn signature_help(&self, file: &Path, offset: TextSize) -> Option<SignatureHelp> {
        let position = self.position_in_rule(file, offset)?;
        let typing = position.typing()?;
        let prefix = PartialExpr::read(typing.before)?;
        // Outside a call, no module need be loaded.
        prefix.calls().next()?;
        self.ask(&position, |instance| {
            let frame = position.any_frame(instance)?;
            prefix.calls().find_map(|(name, argument)| {
                let name = Name { text: name.into(), range: TextRange::default() };
                let function = resolve_function(&name, &frame).ok()??;
                let parameters = function.parameters.iter().map(ToString::to_string).collect_vec();
                let active_parameter =
                    function.parameter(argument).map(|_| argument.min(parameters.len() - 1));
                let (signature, help) = (function.signature(), function.help);
                Some(SignatureHelp { signature, parameters, active_parameter, help })
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::fixture::Fixture;

    #[test]
    fn names_the_parameter_at_the_cursor() {
        for (condition, expected) in [
            ("substr($0", Some("string: string")),
            ("substr(var.a, max(1, 2), $0)", Some("length: number")),
            ("substr(\"a, $0b\", 1, 2) == var.a", Some("string: string")),
            ("max(1, 2,\n      3, $0", Some("numbers: number...")),
            ("alltrue([for a, b in (var.a) : $0", Some("list: list(bool)")),
            ("provider::check::null($0", Some("value: any")),
            ("upper(var.a, $0", Some("")),
            ("upper(var.a)$0", None),
            ("nosuch($0", None),
        ] {
            let fixture = Fixture::new(&format!(
                "terraform {{\n  required_providers {{\n    check = {{ source = \"hashicorp/assert\" }}\n  }}\n}}
variable \"a\" {{\n  validation {{\n    condition = {condition}\n    error_message = \"No.\"\n  }}\n}}"
            ));
            let (file, offset) = fixture.cursor.unwrap();
            let help = fixture.analysis.signature_help(&file, offset);
            let active = help
                .as_ref()
                .map(|it| it.active_parameter.map_or("", |index| &it.parameters[index]));
            assert_eq!(active, expected, "{condition}");
        }
    }
}
