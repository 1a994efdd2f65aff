//! Provisioners, which every test run validates, and which an apply runs even under a mock.

mod language;

use itertools::Itertools;
use tfcond_eval::closest_name;
use tfcond_syntax::{Attribute, Block, ExprKind};
use tfcond_value::{Value, convert};

use self::language::{CONNECTION, PROVISIONERS, Parameters, type_of};
use super::fill::prior;
use crate::module::{Table, invalid};
use crate::scenario::run::Prior;
use crate::{Code, Diagnostic, Frame, Instance, Located, Resource, RuleKind, Symbol};

/// What a provisioner or its connection is given.
struct Body {
    parameters: &'static Parameters,
    block: Located<Block>,
    arguments: Vec<Located<Attribute>>,
    nested_blocks: Vec<Located<Block>>,
    is_half_typed: bool,
}

impl Instance<'_> {
    /// Evaluates the provisioners that a test's apply runs. What they then do is unknown.
    pub(in crate::evaluation) fn provision(self, index: usize) {
        let resource = &self.module().resources[index];
        let is_apply = self.evaluation.scenario.run().is_some_and(|run| run.is_apply);
        if !is_apply || resource.provisioners.is_empty() || self.is_under_override() {
            return;
        }
        // One that fails as the test cleans up changes the outcome of no run.
        let on_creation =
            resource.provisioners.iter().filter(|it| !has_setting(it, "when", "destroy"));
        for (provisioner, frame) in
            on_creation.cartesian_product(self.frames(Symbol::Resource(index)).collect_vec())
        {
            if matches!(prior(frame, resource), Prior::Absent) {
                for body in Body::all_of(provisioner, resource) {
                    frame.provisioner_arguments(&body);
                }
            }
            if !has_setting(provisioner, "on_failure", "continue") {
                let address = &resource.address;
                frame.doubt_provider(format!("a provisioner of {address} may run and fail"));
            }
        }
    }
}

impl Frame<'_> {
    pub(super) fn validate_provisioners(self, resource: &Resource) {
        for provisioner in &resource.provisioners {
            self.validate_kind(provisioner);
            for body in Body::all_of(provisioner, resource) {
                let values = self.provisioner_arguments(&body);
                body.arguments.iter().for_each(|it| self.validate_outputs_in(it));
                let mut problems = body.strays();
                // What is missing may be misspelt, or half typed.
                if problems.is_empty() && !body.is_half_typed {
                    problems.extend(body.omission(&values));
                }
                problems.into_iter().for_each(|problem| self.report(problem));
            }
        }
    }

    /// One that is not built in may be a plugin, so only a near miss is an error.
    fn validate_kind(self, provisioner: &Located<Block>) {
        let Some(kind) = provisioner.labels.first().map(|it| &it.text) else { return };
        if parameters_of(provisioner).is_some() {
            return;
        }
        let Some(meant) = closest_name(kind, PROVISIONERS.iter().map(|(name, _)| *name)) else {
            return self.doubt_provider(format!("the provisioner {kind:?} is not built in"));
        };
        let summary = format!("There is no provisioner {kind:?}");
        let problem = invalid(provisioner.header_location(), summary);
        self.report(problem.with_detail(format!("The closest is {meant:?}.")));
    }

    /// Reports those that have an error or the wrong type.
    fn provisioner_arguments(self, body: &Body) -> Table<&str, Value> {
        // `self` is what it is in a postcondition.
        let frame = Frame { rule: Some(RuleKind::Postcondition), ..self };
        let mut values = Table::default();
        for argument in &body.arguments {
            let name = argument.name.text.as_str();
            if !body.parameters.takes(name) {
                continue;
            }
            let value = frame.compute(argument);
            if let Err(error) = convert(&value, &type_of(name)) {
                let summary = format!("{name} does not have its type");
                let detail = format!("{name}{}: {}.", error.path.iter().format(""), error.message);
                let problem =
                    Diagnostic::new(Code::InvalidValue, argument.value_location(), summary);
                self.report(problem.with_detail(detail));
            }
            values.insert(name, value);
        }
        values
    }
}

fn parameters_of(provisioner: &Block) -> Option<&'static Parameters> {
    let kind = &provisioner.labels.first()?.text;
    PROVISIONERS.iter().find(|(name, _)| name == kind).map(|(_, parameters)| parameters)
}

/// The word may be in quotes, as it is in JSON and in older modules.
fn has_setting(provisioner: &Block, name: &str, word: &str) -> bool {
    provisioner.body.attribute(name).is_some_and(|it| match &it.value.kind {
        ExprKind::Variable(written) => written == word,
        _ => it.value.as_text() == Some(word),
    })
}

impl Body {
    /// That of the provisioner, and that of the connection which it would use.
    fn all_of(provisioner: &Located<Block>, resource: &Resource) -> impl Iterator<Item = Body> {
        Body::of_provisioner(provisioner)
            .into_iter()
            .chain(Body::of_connection(provisioner, resource))
    }

    fn of_provisioner(block: &Located<Block>) -> Option<Body> {
        let own = block.attributes().filter(|it| !matches!(&*it.name.text, "when" | "on_failure"));
        let escaped = block.blocks_of("_").flat_map(|it| it.attributes().collect_vec());
        let is_meta = |it: &Block| matches!(&*it.kind.text, "connection" | "lifecycle" | "_");
        Some(Body {
            parameters: parameters_of(block)?,
            block: block.clone(),
            arguments: own.chain(escaped).collect(),
            nested_blocks: block.blocks().filter(|it| !is_meta(it)).collect(),
            is_half_typed: block.location().is_in_broken_item(),
        })
    }

    /// The provisioner's own arguments replace their namesakes in the resource's connection.
    fn of_connection(provisioner: &Located<Block>, resource: &Resource) -> Option<Body> {
        let layers = provisioner.blocks_of("connection").chain(resource.connection.clone());
        let layers = layers.collect_vec();
        let arguments = layers.iter().flat_map(Located::attributes);
        Some(Body {
            parameters: &CONNECTION,
            block: layers.first()?.clone(),
            arguments: arguments.unique_by(|it| it.name.text.clone()).collect(),
            nested_blocks: layers.iter().flat_map(Located::blocks).collect(),
            is_half_typed: layers.iter().any(|it| it.location().is_in_broken_item()),
        })
    }

    /// The arguments and blocks that it does not take.
    fn strays(&self) -> Vec<Diagnostic> {
        let Parameters { title, .. } = self.parameters;
        let mut problems = Vec::new();
        for argument in &self.arguments {
            let name = argument.name.text.as_str();
            if !self.parameters.takes(name) {
                let summary = format!("{title} has no argument {name:?}");
                let problem = invalid(argument.name_location(), summary);
                problems.push(problem.suggesting(name, self.parameters.names()));
            }
        }
        for block in &self.nested_blocks {
            let summary = format!("{title} has no block {:?}", block.kind.text);
            problems.push(invalid(block.header_location(), summary));
        }
        problems
    }

    fn omission(&self, values: &Table<&str, Value>) -> Option<Diagnostic> {
        let Parameters { title, required, alternatives, .. } = self.parameters;
        let location = self.block.header_location();
        if let Some(name) = required.iter().find(|it| !values.contains_key(*it)) {
            return Some(invalid(location, format!("{title} needs {name}")));
        }
        let set = alternatives.iter().filter_map(|it| values.get(it)).filter(|it| !it.is_null());
        // Terraform takes its own unknowns for set. Ours may be null to it.
        if set.clone().any(|it| it.as_unknown().is_some_and(|it| !it.reason.is_inherent())) {
            return None;
        }
        if alternatives.is_empty() || set.count() == 1 {
            return None;
        }
        let summary = format!("{title} takes exactly one of {}", alternatives.join(", "));
        let detail = "It is validated before any variable has a value, so one that may be null \
            counts as set.";
        Some(invalid(location, summary).with_detail(detail))
    }
}
