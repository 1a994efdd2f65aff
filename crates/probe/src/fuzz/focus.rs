//! One part of an input that is fixed, while the rest is made up around it.

use tfcond_value::{PathStep, Type, Value};

use crate::fact::Risk;
use crate::input_tree::{InputTree, is_blank};

/// All that leads to the node is given, however deep it is.
#[derive(Clone)]
pub(crate) struct Focus {
    pub(crate) node: usize,
    /// `None` leaves it out.
    pub(crate) value: Option<Value>,
}

/// Each way in which one part of an input can be absent. That is what most crashes take, and chance
/// alone seldom leaves out one part of a deep input and none of those above it.
pub(super) fn absences(tree: &InputTree) -> Vec<Focus> {
    let mut absences = Vec::new();
    for (id, node) in tree.nodes.iter().enumerate() {
        let mut add = |value| absences.push(Focus { node: id, value });
        let is_blank_by_default = matches!(
            tree.step_to(id),
            Some((parent, PathStep::Key(name))) if parent.defaults.value_of(name).is_some_and(is_blank)
        );
        if node.null == Risk::OnOmission || is_blank_by_default {
            add(None);
        } else if node.takes_explicit_null() {
            add(Some(Value::NULL));
        }
        match node.ty {
            Type::List(_) | Type::Set(_) => add(Some(Value::tuple([]))),
            Type::Map(_) => add(Some(Value::object::<&str>([]))),
            _ => {}
        }
    }
    absences
}
