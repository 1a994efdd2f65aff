//! A file's `inputs`, merged with those that it includes.

use tfcond_model::{Code, Diagnostic, Lead};
use tfcond_value::{Cause, PathStep, Reason};

use super::ConfigFrame;
use super::include::Include;
use crate::merge::{PartialMap, Side, Strategy, side_of};

impl<'e> ConfigFrame<'e> {
    pub(crate) fn inputs(self) -> PartialMap {
        let inputs = self.inputs_over(self.includes());
        match self.generating_block() {
            Some((_, section)) if !section.sections.is_empty() && !self.is_included() => {
                let why = "the stack adds to the unit's configuration";
                let added = PartialMap::unknown(Reason::new(Cause::Unsupported, why));
                inputs.merge(added, Strategy::Shallow, &mut Vec::new())
            }
            _ => inputs,
        }
    }

    /// Its own inputs are put over the last of `includes`, the result over the one before, and so on.
    fn inputs_over(self, includes: &[Include]) -> PartialMap {
        let mut merged = self.own_inputs();
        for (index, include) in includes.iter().enumerate().rev() {
            let Some(strategy) = include.strategy else { continue };
            let mut clashes = Vec::new();
            merged = self.inputs_from(include).merge(merged, strategy, &mut clashes);
            for path in clashes {
                self.report_clash(&includes[index + 1..], path);
            }
        }
        merged
    }

    fn inputs_from(self, include: &Include) -> PartialMap {
        self.included(include).map_or_else(PartialMap::unknown, ConfigFrame::inputs)
    }

    fn own_inputs(self) -> PartialMap {
        let Some(attribute) = self.file().attribute("inputs") else {
            if self.file().has_gaps {
                return PartialMap::unknown(self.mistake());
            }
            return PartialMap::default();
        };
        let value = self.value(attribute);
        PartialMap::new(&value).unwrap_or_else(|| {
            let summary =
                format!("inputs must be a map, not of type {}", value.ty().friendly_name());
            self.report(Diagnostic::new(
                Code::InvalidDeclaration,
                attribute.name_location(),
                summary,
            ));
            PartialMap::unknown(self.mistake())
        })
    }

    fn report_clash(self, includes: &[Include], mut path: Vec<PathStep>) {
        let Some(lead) = self.supplier_among(includes, &mut path) else { return };
        let summary = "This list cannot be merged with what an included file sets";
        let problem = Diagnostic::new(Code::EvaluationError, lead.origin(path).mark(), summary);
        self.report(problem.with_detail("A deep merge joins a list only to another list."));
    }

    /// The `inputs` attribute that gives the part at `path`. Rewrites `path` to lead to it there.
    pub(crate) fn input_supplier(self, path: &mut [PathStep]) -> Option<Lead<'e, Self>> {
        self.supplier_among(self.includes(), path)
    }

    fn supplier_among(self, includes: &[Include], path: &mut [PathStep]) -> Option<Lead<'e, Self>> {
        for (index, include) in includes.iter().enumerate() {
            let Some(strategy) = include.strategy else { continue };
            let lower = self.inputs_from(include).into_value();
            let upper = self.inputs_over(&includes[index + 1..]).into_value();
            if let Side::Lower = side_of(&lower, &upper, strategy, path) {
                return self.included(include).ok()?.input_supplier(path);
            }
        }
        Some(Lead::into_attribute(self.file().attribute("inputs")?, self))
    }
}
