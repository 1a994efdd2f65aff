//! A message that names an input which the rule does not read.

use itertools::Itertools;
use smol_str::SmolStr;
use tfcond_model::{Code, Diagnostic};
use tfcond_value::Type;

use super::unless_corroborated;
use crate::message::{Message, mentions};
use crate::slice::Slice;

/// An input that the message names and the rule does not read, with one beside it that it does.
#[derive(Hash)]
pub(super) struct Unread {
    name: SmolStr,
    read: SmolStr,
    /// The message lists both. Otherwise it has only the first.
    is_listed: bool,
    /// The rule reads all the rest of what the message is about.
    is_corroborated: bool,
}

pub(super) fn check(slice: &Slice, message: &Message) -> Option<Diagnostic> {
    let Unread { name, read, is_listed, is_corroborated } = find(slice, message)?;
    let (code, summary, detail) = if is_listed {
        (
            Code::ConditionContradictsMessage,
            format!("The message lists {name} beside {read}, but the rule never reads it"),
            format!("Test {name} too, or take it out of the message."),
        )
    } else {
        (
            Code::WrongVariable,
            format!("The message names {name}, but the rule tests {read}"),
            format!("Test {name} instead, or name {read} in the message."),
        )
    };
    let mut diagnostic = Diagnostic::new(code, slice.rule.condition_location(), summary);
    diagnostic.caveats.extend(unless_corroborated(is_corroborated));
    Some(diagnostic.with_detail(detail))
}

pub(super) fn find(slice: &Slice, message: &Message) -> Option<Unread> {
    in_list(slice, message).or_else(|| in_subject(slice, message))
}

/// The message is about one attribute, and the rule about the one beside it.
fn in_subject(slice: &Slice, message: &Message) -> Option<Unread> {
    let name = message.subject()?.rsplit('.').next()?;
    let words = words_read(slice);
    let is_peer = |it: &&str| are_attributes(slice, name, it);
    let read = words.iter().copied().filter(is_peer).unique().exactly_one().ok()?;
    let is_mixed_up = read != name && !mentions(&message.tokens, read);
    is_mixed_up.then(|| Unread {
        name: name.into(),
        read: read.into(),
        is_listed: false,
        is_corroborated: !message.is_qualified(),
    })
}

fn in_list(slice: &Slice, message: &Message) -> Option<Unread> {
    let lists = message.lists_of_names();
    if lists.is_empty() {
        return None;
    }
    let read = words_read(slice);
    let is_read = |name: &&str| read.contains(name);
    lists.into_iter().find_map(|names| {
        let (tested, untested): (Vec<&str>, Vec<&str>) = names.into_iter().partition(is_read);
        let (&beside, &unread) = tested.first().zip(untested.first())?;
        let are_peers = tested.iter().chain(&untested).all(|it| are_peers(slice, beside, it));
        (are_peers && tested.len() >= untested.len() && !is_left_to_sibling(slice, unread)).then(
            || Unread {
                name: unread.into(),
                read: beside.into(),
                is_listed: true,
                is_corroborated: tested.len() > 1 && untested.len() == 1 && !message.is_qualified(),
            },
        )
    })
}

/// Every word of the condition and of what it is made from.
fn words_read<'m>(slice: &Slice<'m>) -> Vec<&'m str> {
    let (module, rule) = (slice.context.module, slice.rule);
    let locals = slice.locals.iter().map(|&index| &module.locals[index]);
    let attributes = locals.chain(module.repeat(rule.owner).attribute());
    let texts = attributes.map(|it| it.site.text(it.value.range));
    let condition = rule.condition().map(|it| rule.block.site.text(it.range));
    texts.chain(condition).flat_map(identifiers).collect()
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '-')
}

/// Whether both are variables, or attributes of one object.
fn are_peers(slice: &Slice, one: &str, other: &str) -> bool {
    let variables = &slice.context.module.variables;
    variables.contains_key(one) && variables.contains_key(other)
        || are_attributes(slice, one, other)
}

fn are_attributes(slice: &Slice, one: &str, other: &str) -> bool {
    let mut constraints = (0..slice.variables.len()).flat_map(|it| &slice.variable(it).constraint);
    constraints.any(|it| has_both(&it.ty, one, other))
}

fn has_both(ty: &Type, one: &str, other: &str) -> bool {
    match ty {
        Type::Object(object) => {
            ty.attribute(one).and(ty.attribute(other)).is_some()
                || object.iter().any(|it| has_both(&it.ty, one, other))
        }
        _ => ty.element().is_some_and(|it| has_both(it, one, other)),
    }
}

/// Several rules may share one demand, and one message, each with its own part of the list.
fn is_left_to_sibling(slice: &Slice, name: &str) -> bool {
    let rules = slice.context.module.rules.iter();
    let mut peers = rules.filter(|it| it.text().contains(name));
    peers.any(|it| identifiers(it.condition_location().text()).contains(&name))
}
