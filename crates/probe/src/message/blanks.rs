//! What a message says of null, of empty values and of the bare type.

use itertools::Itertools;

use super::{CONDITIONS, Message, NEGATIONS, Token, has_any, has_phrase};

const TYPES: &[&str] =
    &["string", "number", "bool", "boolean", "list", "set", "map", "object", "true", "false"];

impl Message {
    /// The subject of a sentence that offers `word` as one more choice, as in "a CIDR or null".
    pub(crate) fn offered_for(&self, word: &str) -> Option<&[Token]> {
        self.sentences().find_map(|sentence| {
            let is_offered = |(before, it, after): (&Token, &Token, &Token)| {
                it.is(word) && before.is_any(&["be", "either"]) && after.is("or")
            };
            let ends_with_it = matches!(sentence, [.., or, it] if or.is("or") && it.is(word));
            let reversals = [NEGATIONS, CONDITIONS, &["rather", "instead", "invalid"]];
            let is_plain = !reversals.iter().any(|words| has_any(sentence, words));
            let verb =
                sentence.iter().position(|it| it.is_any(&["must", "should", "can", "may"]))?;
            let offers = ends_with_it || sentence.iter().tuple_windows().any(is_offered);
            (is_plain && offers).then_some(&sentence[..verb])
        })
    }

    /// Whether it says, with no "if", that the value must not be empty.
    pub(crate) fn forbids_empty(&self) -> bool {
        let forbids = |sentence: &[Token]| {
            let Some(at) = sentence.iter().position(|it| it.is("empty")) else {
                return has_phrase(sentence, "be non-empty")
                    || has_phrase(sentence, "be a non-empty");
            };
            let is_link = |it: &&Token| it.is_any(&["be", "an", "null", "or"]);
            sentence[..at].iter().rfind(|it| !is_link(it)).is_some_and(|it| it.is_any(NEGATIONS))
        };
        !self.says(CONDITIONS) && self.sentences().next().is_some_and(forbids)
    }

    /// Whether it says "can be empty" or "must be empty or", and takes nothing back.
    pub(crate) fn allows_empty(&self) -> bool {
        self.has_phrase("be empty")
            && self.says(&["can", "may", "or"])
            && !self.says(NEGATIONS)
            && !self.is_qualified()
    }

    /// Whether it says "if null" or "set to null", or offers null as a choice.
    pub(crate) fn gives_null_a_meaning(&self) -> bool {
        let is_meaning = |(before, it): (&Token, &Token)| {
            it.text == "null" && before.is_any(&["if", "when", "to", "use", "or", "pass"])
        };
        let tells_of_default = |it: &[Token]| it.iter().any(|it| it.has_stem("default"));
        let mut sentences = self.sentences().filter(|it| !tells_of_default(it));
        sentences.any(|it| {
            let at = it.iter().tuple_windows().position(is_meaning);
            at.is_some_and(|at| !has_any(&it[..at], NEGATIONS))
        })
    }

    /// Whether it says no more than "must be a list of strings" or "must be true or false".
    pub(crate) fn asks_only_for_a_type(&self) -> bool {
        let Some(sentence) = self.sentences().next() else { return false };
        let Some(verb) = sentence.iter().rposition(|it| it.is("be")) else { return false };
        let demand = sentence[verb + 1..].split(|it| it.is("even")).next().unwrap_or_default();
        let is_type = |it: &Token| TYPES.contains(&it.text.to_lowercase().trim_end_matches('s'));
        let links = ["a", "an", "valid", "either", "or", "of", "value", "type", ",", "(", ")"];
        !has_any(&sentence[..verb], NEGATIONS)
            && !has_any(&sentence[..verb], CONDITIONS)
            && demand.iter().any(is_type)
            && !demand.first().is_some_and(|it| it.is("set"))
            && demand.iter().all(|it| it.is_any(&links) || is_type(it))
    }
}
