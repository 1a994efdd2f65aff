//! YAML. Terraform's parser descends from libyaml, as this one does, so the two accept the same
//! files, among them many that a YAML 1.2 parser refuses.

mod encode;
mod mistakes;
mod scalar;

use std::io::Read;
use std::ops::Range;

use libyaml_safer::{Encoding, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};
use rustc_hash::FxHashMap;
use tfcond_value::{Cause, Reason, Type, Value, convert};

pub(crate) use self::encode::encode;
use super::document::{DecodeError, Decoded, DecodedChild, MAX_DEPTH};

/// How many values all of a document's aliases may stand for.
const MAX_ALIASED_SIZE: usize = 1_000_000;
pub(crate) const NO_DOCUMENT: &str = "there is no document";

type Result<T> = std::result::Result<T, DecodeError>;

/// What `<<` takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Merge {
    OneMapping,
    /// A sequence of mappings too.
    Sequences,
}

pub(crate) fn decode(text: &str) -> Result<Decoded> {
    decode_with(text, Merge::OneMapping)
}

pub(crate) fn decode_with(text: &str, merge: Merge) -> Result<Decoded> {
    let mut decoder = Decoder { merge, ..Decoder::new(text)? };
    decoder.event()?;
    let start = decoder.event()?;
    let EventData::DocumentStart { version_directive, .. } = &start.data else {
        return Err(decoder.error(&start, NO_DOCUMENT));
    };
    if version_directive.is_some_and(|version| version.minor != 1) {
        return Err(decoder.error(&start, "Terraform reads only YAML 1.1"));
    }
    let node = decoder.next_node(Nesting::default())?;
    decoder.event()?;
    match decoder.event()? {
        Event { data: EventData::StreamEnd, .. } => Ok(node),
        event => {
            Err(decoder.error(&event, "a second document starts, but Terraform reads only one"))
        }
    }
}

/// The problem that the first document has by any reading of YAML, whatever its tags and keys.
pub(crate) fn check_syntax(text: &str) -> Result<()> {
    let mut decoder = Decoder::new(text)?;
    let mut depth = 0;
    while depth <= MAX_DEPTH {
        match decoder.event()?.data {
            EventData::SequenceStart { .. } | EventData::MappingStart { .. } => depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => depth -= 1,
            EventData::DocumentEnd { .. } | EventData::StreamEnd => return Ok(()),
            _ => {}
        }
    }
    Err(DecodeError::too_deep())
}

struct Decoder<'a> {
    text: &'a str,
    parser: Parser<std::io::Chain<&'a [u8], &'a [u8]>>,
    /// The length of the byte order mark, which the parser is not shown.
    skipped: usize,
    /// Where the last scalar or bracket ended.
    content_end: usize,
    anchors: FxHashMap<String, Decoded>,
    open_anchors: Vec<String>,
    aliased_size: usize,
    merge: Merge,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    in_brackets: bool,
}

impl<'a> Decoder<'a> {
    fn new(text: &'a str) -> Result<Decoder<'a>> {
        // The parser panics on a tag that ends at a comma, and on a last line that has no end.
        if may_have_tag_before_comma(text) && !is_free_of_tags(&text.replace(',', " ,")) {
            return Err(unsupported("a tag that may end in a comma"));
        }
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        if body.match_indices('\u{feff}').any(|(at, _)| at == 0 || body[..at].ends_with(is_break)) {
            return Err(unsupported("a stray byte order mark"));
        }
        let line_end = if text.ends_with(is_break) { "" } else { "\n" };
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(body.as_bytes().chain(line_end.as_bytes()));
        Ok(Decoder {
            text,
            parser,
            skipped: text.len() - body.len(),
            content_end: 0,
            anchors: FxHashMap::default(),
            open_anchors: Vec::new(),
            aliased_size: 0,
            merge: Merge::OneMapping,
        })
    }

    fn next_node(&mut self, nesting: Nesting) -> Result<Decoded> {
        let event = self.event()?;
        self.node(event, nesting)
    }

    fn node(&mut self, mut event: Event, nesting: Nesting) -> Result<Decoded> {
        if nesting.depth > MAX_DEPTH {
            return Err(DecodeError::too_deep());
        }
        let anchor = match &mut event.data {
            EventData::Scalar { anchor, .. }
            | EventData::SequenceStart { anchor, .. }
            | EventData::MappingStart { anchor, .. } => anchor.take(),
            _ => None,
        };
        let is_anchored = anchor.is_some();
        self.open_anchors.extend(anchor);
        let start = self.range(&event).start;
        let inside = |in_brackets| Nesting { depth: nesting.depth + 1, in_brackets };
        let fits =
            |tag: &Option<String>, kind| tag.as_deref().is_none_or(|it| scalar::kind(it) == kind);
        let node = match &event.data {
            EventData::Alias { anchor } => self.alias(&event, anchor, nesting)?,
            EventData::Scalar { .. } => {
                Decoded::scalar(self.scalar(&event, nesting)?, self.range(&event))
            }
            EventData::SequenceStart { tag, style, .. } if fits(tag, "seq") => {
                let members = self.elements(inside(*style == SequenceStyle::Flow))?;
                Decoded::sequence(members, start..self.content_end)
            }
            EventData::MappingStart { tag, style, .. } if fits(tag, "map") => {
                let members = self.entries(inside(*style == MappingStyle::Flow))?;
                Decoded::mapping(members, start..self.content_end)
            }
            _ => return Err(self.error(&event, scalar::UNKNOWN_TAG)),
        };
        if let Some(anchor) = self.open_anchors.pop_if(|_| is_anchored) {
            self.anchors.insert(anchor, node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, event: &Event, anchor: &String, nesting: Nesting) -> Result<Decoded> {
        if self.open_anchors.contains(anchor) {
            return Err(self.error(event, "an alias is inside its own anchor"));
        }
        let node = self.anchors.get(anchor).ok_or(self.error(event, "no anchor has this name"))?;
        self.aliased_size += node.value.size().max(node.members().len());
        if self.aliased_size > MAX_ALIASED_SIZE {
            let reason =
                Reason::new(Cause::Limit, "the YAML's aliases stand for over a million values");
            return Err(DecodeError::Limit(reason));
        }
        if nesting.depth + node.value.depth() > MAX_DEPTH {
            return Err(DecodeError::too_deep());
        }
        Ok(node.clone())
    }

    fn elements(&mut self, nesting: Nesting) -> Result<Vec<DecodedChild>> {
        let mut members = Vec::new();
        loop {
            match self.event()? {
                Event { data: EventData::SequenceEnd, .. } => return Ok(members),
                event => members.push(DecodedChild::element(self.node(event, nesting)?)),
            }
        }
    }

    fn entries(&mut self, nesting: Nesting) -> Result<Vec<DecodedChild>> {
        let mut members = Vec::new();
        loop {
            let event = self.event()?;
            match &event.data {
                EventData::MappingEnd => return Ok(members),
                // Unlike in other readers, what is merged replaces the entries above it.
                EventData::Scalar { value, tag: None, .. } if value == "<<" => {
                    let merged = self.next_node(nesting)?;
                    members.extend(self.merged_entries(&event, &merged)?);
                }
                _ => {
                    let key = convert(&self.scalar(&event, nesting)?, &Type::String).ok();
                    if let Some(unknown) = key.as_ref().and_then(Value::as_unknown) {
                        return Err(DecodeError::Limit(unknown.reason.clone()));
                    }
                    let key = key.as_ref().and_then(Value::as_str);
                    let key = key.ok_or(self.error(&event, "a key cannot be null"))?.into();
                    members.push(DecodedChild::entry(
                        key,
                        self.range(&event),
                        self.next_node(nesting)?,
                    ));
                }
            }
        }
    }

    fn merged_entries(&self, key: &Event, merged: &Decoded) -> Result<Vec<DecodedChild>> {
        let mappings = match merged.value.as_elements() {
            Some(_) if self.merge == Merge::Sequences => {
                merged.members().iter().map(|element| &element.node).collect()
            }
            _ => vec![merged],
        };
        if mappings.iter().any(|it| it.value.as_entries().is_none()) {
            let problem = match self.merge {
                Merge::OneMapping => "`<<` takes a single mapping",
                Merge::Sequences => "`<<` takes only mappings",
            };
            return Err(self.error(key, problem));
        }
        let entries = mappings.into_iter().flat_map(Decoded::members);
        Ok(entries.map(|it| DecodedChild { is_merged: true, ..it.clone() }).collect())
    }

    fn scalar(&self, event: &Event, nesting: Nesting) -> Result<Value> {
        let EventData::Scalar { value, tag, style, .. } = &event.data else {
            return Err(self.error(event, "a key cannot be a collection or an alias"));
        };
        let mut text = value.as_str();
        match style {
            ScalarStyle::Plain if nesting.in_brackets && text.contains('?') => {
                return Err(self.error(event, "inside brackets, text with a `?` needs quotes"));
            }
            ScalarStyle::Literal | ScalarStyle::Folded if self.took_added_line_end(event, text) => {
                text = text.strip_suffix('\n').unwrap_or(text);
            }
            ScalarStyle::DoubleQuoted if escapes_slash(&self.text[self.range(event)]) => {
                return Err(self.error(event, "Terraform does not support the escape `\\/`"));
            }
            _ => {}
        }
        let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
        let value = scalar::resolve(text, tag.as_deref(), is_quoted);
        let value = value.map_err(|problem| self.error(event, problem))?;
        if tag.is_some() || *style == ScalarStyle::Plain {
            return Ok(value);
        }
        // A block scalar is read like a plain one, and only then made a string: `yes` is "true".
        Ok(convert(&value, &Type::String).unwrap_or(value))
    }

    /// Whether a block scalar's text ends with the line break that [`Decoder::new`] added.
    fn took_added_line_end(&self, event: &Event, scalar: &str) -> bool {
        if self.skipped + event.end_mark.index as usize <= self.text.len() {
            return false;
        }
        let source = &self.text[self.range(event).start..];
        let header = source.trim_start_matches(|it| it != '|' && it != '>');
        let keeps_blank_lines = header.bytes().take(3).any(|it| it == b'+');
        let is_blank = |lines: &str| lines.trim_end_matches(' ').ends_with(is_break);
        keeps_blank_lines || !is_blank(source) || scalar.strip_suffix('\n').is_some_and(is_blank)
    }

    fn event(&mut self) -> Result<Event> {
        let event = self.parser.parse().map_err(|error| {
            let offset = error.problem_mark().map(|mark| self.skipped + mark.index as usize);
            let is_control = |it: char| it.is_control() && !"\t\n\r\u{85}".contains(it);
            let offset = offset.or_else(|| self.text.find(is_control)).unwrap_or_default();
            match error.problem() {
                "found unexpected ':'" => unsupported("a `:` right before a comma or a bracket"),
                _ if self.text.get(offset..).is_some_and(|it| it.starts_with("\\'")) => {
                    unsupported("the escape `\\'`")
                }
                complaint => {
                    let start = error.context_mark().map(|mark| self.skipped + mark.index as usize);
                    mistakes::explain(self.text, complaint, start.unwrap_or(offset), offset)
                }
            }
        })?;
        let range = self.range(&event);
        if !range.is_empty() {
            self.content_end = range.end;
        }
        Ok(event)
    }

    fn range(&self, event: &Event) -> Range<usize> {
        let offset = |index| self.text.len().min(self.skipped + index as usize);
        let (start, end) = (offset(event.start_mark.index), offset(event.end_mark.index));
        start..start + self.text.get(start..end).unwrap_or_default().trim_ascii_end().len()
    }

    fn error(&self, event: &Event, problem: &'static str) -> DecodeError {
        DecodeError::Invalid { problem: problem.into(), offset: self.range(event).start }
    }
}

fn unsupported(what: &str) -> DecodeError {
    DecodeError::Limit(Reason::new(
        Cause::Unsupported,
        format!("the YAML has {what}, which tfcond cannot read"),
    ))
}

pub(super) fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn escapes_slash(source: &str) -> bool {
    source.contains('\\') && source.split(r"\\").any(|part| part.contains(r"\/"))
}

/// Whether the text parses, with every `!` in it a part of some string or comment.
fn is_free_of_tags(text: &str) -> bool {
    let Ok(mut decoder) = Decoder::new(text) else { return false };
    loop {
        match decoder.event().map(|event| event.data) {
            Ok(EventData::StreamEnd) => return true,
            Ok(
                EventData::Scalar { tag: Some(_), .. }
                | EventData::SequenceStart { tag: Some(_), .. }
                | EventData::MappingStart { tag: Some(_), .. },
            )
            | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

fn may_have_tag_before_comma(text: &str) -> bool {
    let can_precede = |it: char| it.is_whitespace() || "[{,:?\u{feff}".contains(it);
    let words = text.contains('!').then(|| text.split_whitespace());
    words.into_iter().flatten().any(|word| {
        let starts_tag =
            |&(index, _): &(usize, _)| word[..index].chars().next_back().is_none_or(can_precede);
        word.match_indices('!')
            .find(starts_tag)
            .is_some_and(|(index, _)| word[index..].contains(','))
    })
}
