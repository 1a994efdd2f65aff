//! A value that a validation goes out of its way to allow, and that a called module refuses.
//!
//! A module may leave any test to its child, so only values at the edge of what the validation
//! allows count: its choices and its bounds.

use itertools::Itertools;
use regex_syntax::hir::literal::Extractor;
use tfcond_model::wording::{excerpt, on_one_line};
use tfcond_model::{
    Code, Diagnostic, Located, Module, Outcome, Related, Root, Rule, Status, Symbol,
};
use tfcond_syntax::Attribute;
use tfcond_value::{Cause, Number, PathStep, Reason, Type, Value};

use crate::context::ModuleContext;
use crate::fuzz::{Focus, Fuzzer, Goal, near_miss};
use crate::infer::{Domain, infer};
use crate::input_tree::{Hint, InputTree};
use crate::report::RuleReport;
use crate::sandbox::Sandbox;
use crate::slice::{Inputs, Slice, variables_behind};

const LONGEST_TEXT: usize = 1024;

/// An argument of a module call, for a variable that has validations.
struct Handover<'m> {
    call: usize,
    argument: &'m Located<Attribute>,
    child: &'m Module,
    variable: usize,
}

/// A value for one part of a variable, such that the rule refuses a neighbour of it.
struct Edge {
    node: usize,
    value: Value,
    /// It stands for all the texts of its length.
    is_longest: bool,
}

/// A report for each validation of the root that has this fault. `None` if it is interrupted.
pub(crate) fn check<'m>(
    context: &ModuleContext<'m>,
    root: &'m Root,
    is_interrupted: &dyn Fn() -> bool,
) -> Option<Vec<(&'m Rule, RuleReport)>> {
    let mut reports: Vec<(&Rule, RuleReport)> = Vec::new();
    for handover in handovers(root) {
        let repeat = root.module.calls[handover.call].repeat.attribute();
        let sources = repeat.into_iter().chain([handover.argument]).map(|it| &it.value);
        let variables = variables_behind(&root.module, sources.collect());
        for &rule in variables.iter().flat_map(|&it| context.rules_of(Symbol::Variable(it))) {
            if is_interrupted() {
                return None;
            }
            if reports.iter().all(|(reported, _)| !std::ptr::eq(*reported, rule))
                && let Some(diagnostic) = refused_value(context, root, rule, &handover)
            {
                reports.push((rule, RuleReport::of(rule, diagnostic)));
            }
        }
    }
    Some(reports)
}

fn handovers(root: &Root) -> Vec<Handover<'_>> {
    let mut handovers = Vec::new();
    for (call, block) in root.module.calls.values().enumerate() {
        let Some(child) = root.callee(call) else { continue };
        for (name, argument) in &block.arguments {
            if let Some(variable) = child.variables.get_index_of(name)
                && child.rules.iter().any(|rule| rule.owner == Symbol::Variable(variable))
                && !root.secrets.is_in(&child.variables[variable])
            {
                handovers.push(Handover { call, argument, child, variable });
            }
        }
    }
    handovers
}

fn refused_value(
    context: &ModuleContext,
    root: &Root,
    rule: &Rule,
    handover: &Handover,
) -> Option<Diagnostic> {
    let own = Slice::new(context, rule, &[])?;
    let slice = Slice::new(context, rule, &own.judgeable_siblings())?;
    let slice = slice.with_argument(handover.call, &handover.argument.value)?;
    let position = slice.variables.iter().position(|&it| Symbol::Variable(it) == rule.owner)?;
    if context.secrets.is_in(slice.variable(position)) {
        return None;
    }
    let mut sandbox = Sandbox::new(&slice);
    let tree = infer(&sandbox, Domain::FullInputs).tree;
    let edges = edges(&mut sandbox, &tree, position);
    if edges.is_empty() {
        return None;
    }
    let child_context = ModuleContext::new(handover.child, root);
    for &child_rule in child_context.rules_of(Symbol::Variable(handover.variable)) {
        let Some(child_slice) = Slice::new(&child_context, child_rule, &[]) else { continue };
        let mut call = ChildRule { handover, child: Sandbox::new(&child_slice) };
        for edge in &edges {
            if call.always_refuses(&mut sandbox, &tree, edge)
                && let Some((inputs, message)) = call.witness(&mut sandbox, &tree, edge)
            {
                return Some(diagnostic(&slice, &call, edge, &inputs, &message));
            }
        }
    }
    None
}

/// Those of the variable at `position`.
fn edges(sandbox: &mut Sandbox, tree: &InputTree, position: usize) -> Vec<Edge> {
    let mut edges: Vec<Edge> = Vec::new();
    let nodes = (0..tree.nodes.len()).filter(|&node| tree.ancestry(node).last() == Some(position));
    for node in nodes {
        let mut is_refused = |value: &Value| {
            sandbox.suppose(&knowing_only(sandbox.slice, tree, node, value));
            sandbox.judge_rule(sandbox.slice.rule).status() <= Status::Fail
        };
        for hint in &tree.nodes[node].hints {
            for value in candidates(&tree.nodes[node].ty, hint) {
                let is_new = edges.iter().all(|it| it.node != node || it.value != value);
                if is_new && !is_refused(&value) && neighbours(&value).iter().any(&mut is_refused) {
                    edges.push(Edge { node, value, is_longest: matches!(hint, Hint::Length(_)) });
                }
            }
        }
    }
    edges
}

fn candidates(ty: &Type, hint: &Hint) -> Vec<Value> {
    match (ty, hint) {
        (Type::String, Hint::Text(text)) => vec![text.clone().into()],
        (Type::String, Hint::Pattern(pattern)) => {
            let choices = Extractor::new().extract(&pattern.hir);
            let choices = choices.literals().unwrap_or_default().iter().filter(|it| it.is_exact());
            choices.map(|it| Value::string(String::from_utf8_lossy(it.as_bytes()))).collect()
        }
        (Type::String, &Hint::Length(length @ 2..=LONGEST_TEXT)) => {
            vec![text_of_length(length), text_of_length(length - 1)]
        }
        (Type::Number, Hint::Number(number)) => {
            let value = Value::from(number.clone());
            [value.clone()].into_iter().chain(neighbours(&value)).collect()
        }
        _ => Vec::new(),
    }
}

fn neighbours(value: &Value) -> Vec<Value> {
    match value.as_number() {
        Some(number) => {
            let sums = [-1, 1].into_iter().filter_map(|it| number.add(&Number::from(it)).ok());
            sums.map(Value::from).collect()
        }
        None => Vec::from_iter(value.as_str().and_then(near_miss)),
    }
}

fn text_of_length(length: usize) -> Value {
    Value::string("a".repeat(length))
}

/// Inputs in which `value` stands at `node`, and all else is unknown.
fn knowing_only(slice: &Slice, tree: &InputTree, node: usize, value: &Value) -> Inputs {
    let mut inputs = vec![Some(unknown()); slice.variables.len()];
    let mut known = value.clone();
    for node in tree.ancestry(node) {
        let Some((parent, step)) = tree.step_to(node) else {
            inputs[node] = Some(known);
            break;
        };
        known = match (&parent.ty, step) {
            (Type::Object(object), PathStep::Key(name)) => Value::object(object.iter().map(|it| {
                (it.name.clone(), if it.name == *name { known.clone() } else { unknown() })
            })),
            (Type::Map(_), PathStep::AnyKey) => match known.as_str() {
                Some(key) => Value::object([(key, unknown())]),
                None => unknown(),
            },
            (Type::Map(_), _) => Value::object([("a", known)]),
            _ => Value::tuple([known]),
        };
    }
    inputs
}

fn unknown() -> Value {
    Value::unknown(Type::Dynamic, Reason::new(Cause::Undetermined, "it may be anything"))
}

/// Runs one argument of a call through one validation of the child.
struct ChildRule<'c> {
    handover: &'c Handover<'c>,
    child: Sandbox<'c>,
}

impl ChildRule<'_> {
    /// Whether the value is to blame, whatever the other inputs are.
    fn always_refuses(&mut self, caller: &mut Sandbox, tree: &InputTree, edge: &Edge) -> bool {
        let mut refuses = |value: &Value| {
            caller.suppose(&knowing_only(caller.slice, tree, edge.node, value))
                && self.refusal(caller).is_some()
        };
        if !refuses(&edge.value) || refuses(&unknown()) {
            return false;
        }
        // Otherwise the child minds something other than the length.
        let length = edge.value.as_str().map_or(0, str::len);
        !edge.is_longest || (1..length).rev().any(|shorter| !refuses(&text_of_length(shorter)))
    }

    /// Whole inputs that the caller accepts and the child refuses, with its message.
    fn witness(
        &mut self,
        caller: &mut Sandbox,
        tree: &InputTree,
        edge: &Edge,
    ) -> Option<(Inputs, String)> {
        let (slice, release) = (caller.slice, caller.judged_release());
        let mut is_witness = |outcome: &Outcome, inputs: &Inputs, caller: &mut Sandbox| {
            outcome.status() == Status::Pass
                && inputs.iter().flatten().any(|input| holds(input, &edge.value))
                && slice.siblings.iter().all(|it| caller.judge_rule(it).status() == Status::Pass)
                && self.refusal(caller).is_some()
        };
        let focus = Focus { node: edge.node, value: Some(edge.value.clone()) };
        let mut fuzzer = Fuzzer::new(caller, tree, Goal::Example, release).with_focus(focus);
        let (found, _) = fuzzer.find(&mut is_witness)?;
        let mut inputs = fuzzer.shrink(found, is_witness);
        for (position, input) in inputs.iter_mut().enumerate() {
            let is_null = |it: &Option<Value>| it.as_ref().is_some_and(Value::is_null);
            if is_null(input) && is_null(&slice.variable(position).default) {
                *input = None;
            }
        }
        caller.judge(&inputs, release).ok()?;
        Some((inputs, self.refusal(caller)?))
    }

    /// The child's message, if it refuses what `caller` passes with its last inputs.
    fn refusal(&mut self, caller: &Sandbox) -> Option<String> {
        let argument = caller.evaluate(&self.handover.argument.value).ok()?;
        let input = |&variable: &usize| {
            Some(if variable == self.handover.variable { argument.clone() } else { unknown() })
        };
        let slice = self.child.slice;
        if !self.child.suppose(&slice.variables.iter().map(input).collect_vec()) {
            return None;
        }
        match self.child.judge_rule(slice.rule) {
            Outcome::Fail(message) => Some(message),
            _ => None,
        }
    }
}

fn holds(whole: &Value, part: &Value) -> bool {
    let has_key =
        part.as_str().is_some_and(|key| whole.as_entries().is_some_and(|it| it.get(key).is_some()));
    whole == part || has_key || whole.values().any(|it| holds(it, part))
}

fn diagnostic(
    slice: &Slice,
    call: &ChildRule,
    edge: &Edge,
    inputs: &Inputs,
    message: &str,
) -> Diagnostic {
    let child = slice.context.module.address(slice.repeated);
    let value = match edge.value.as_str() {
        Some(text) if edge.is_longest => format!("{} characters", text.len()),
        _ => excerpt(&edge.value.display().to_string()),
    };
    let summary = format!("The rule allows {value}, which {child} refuses");
    let mut diagnostic =
        Diagnostic::new(Code::ChildRefusesValue, slice.rule.condition_location(), summary);
    diagnostic
        .add_line(&format!("The rule passes and the call fails on {}", slice.introduce(inputs)));
    diagnostic.add_line(&format!("{child} says: {}", on_one_line(message)));
    diagnostic.add_line("Refuse the value here too, or allow it there.");
    diagnostic.witness = slice.witness(inputs);
    diagnostic.related = vec![
        Related::new(call.handover.argument.value_location(), "Passed on here"),
        Related::new(call.child.slice.rule.condition_location(), "Refused here"),
    ];
    diagnostic
}
