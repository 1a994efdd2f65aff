//! Reads what an error message claims. The reading is a guess about English, so each claim is held
//! against the rule's own constants and tried on the evaluator before anything is made of it.

mod blanks;
pub(crate) mod characters;
mod comparisons;
mod exclusions;
pub(crate) mod limits;
pub(crate) mod lists;
pub(crate) mod relations;

use itertools::Itertools;
use tfcond_model::{Rule, Variable};
use tfcond_syntax::{Expr, ExprKind, TemplatePart};

use self::exclusions::excludes;

/// Stands for an interpolation.
const GAP: &str = "…";
/// A longer message is not read.
const LONGEST: usize = 4000;

const NEGATIONS: &[&str] = &[
    "not",
    "no",
    "never",
    "cannot",
    "can't",
    "don't",
    "doesn't",
    "mustn't",
    "shouldn't",
    "isn't",
    "without",
    "neither",
    "nor",
    "except",
    "!=",
];
const CONDITIONS: &[&str] = &["if", "when", "whenever", "unless", "while"];
/// A sentence with one of these claims nothing of the rule.
const ADVICE: &[&str] =
    &["recommended", "recommend", "ideally", "preferably", "typically", "usually", "suggested"];

pub(crate) struct Message {
    pub(crate) text: String,
    pub(crate) tokens: Vec<Token>,
}

pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    /// Without its quotes.
    pub(crate) text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TokenKind {
    Word,
    Quoted,
    Punctuation,
}

impl Message {
    pub(crate) fn of(rule: &Rule) -> Message {
        Message::new(rule.message())
    }

    /// A description makes claims in the same way.
    pub(crate) fn describing(variable: &Variable) -> Message {
        Message::new(description(variable))
    }

    fn new(expr: Option<&Expr>) -> Message {
        let mut text = expr.map(written_text).unwrap_or_default();
        if text.len() > LONGEST {
            text.clear();
        }
        Message { tokens: tokens(&text), text }
    }

    pub(crate) fn sentences(&self) -> impl Iterator<Item = &[Token]> {
        self.tokens.split(|token| token.is_any(&[".", ";", "!"])).filter(|it| !has_any(it, ADVICE))
    }

    pub(crate) fn says(&self, words: &[&str]) -> bool {
        has_any(&self.tokens, words)
    }

    pub(crate) fn has_phrase(&self, phrase: &str) -> bool {
        has_phrase(&self.tokens, phrase)
    }

    /// The one name before the first verb that cannot be a word of the prose.
    pub(crate) fn subject(&self) -> Option<&str> {
        let is_verb = |it: &Token| it.is_any(&["must", "should", "is", "can", "cannot", "are"]);
        let before = &self.tokens[..self.tokens.iter().position(is_verb)?];
        before.iter().map(|it| &*it.text).filter(|it| it.contains('_')).exactly_one().ok()
    }

    /// Whether it has an "if" or an exception anywhere.
    pub(crate) fn is_qualified(&self) -> bool {
        self.says(CONDITIONS) || excludes(&self.tokens)
    }

    /// Whether some word starts with one of `stems`.
    pub(crate) fn says_stem(&self, stems: &[&str]) -> bool {
        self.tokens.iter().any(|token| stems.iter().any(|stem| token.has_stem(stem)))
    }

    /// The values that follow "e.g.", "such as" and the like.
    pub(crate) fn examples(&self) -> Vec<&Token> {
        let mut examples = Vec::new();
        for sentence in self.sentences().filter(|it| !has_any(it, NEGATIONS) && !excludes(it)) {
            if let Some(at) = (0..sentence.len()).find(|&at| introduces_example(&sentence[..=at])) {
                examples.extend(leading_examples(&sentence[at + 1..]));
            }
        }
        examples.retain(|it| !is_placeholder(&it.text));
        examples
    }
}

/// Without quotes, a value has to stand alone, or it may be only the start of the example.
fn leading_examples(tokens: &[Token]) -> Vec<&Token> {
    let tokens = tokens.split(|it| it.is(")")).next().unwrap_or_default();
    let mut examples = Vec::new();
    for run in tokens.split(|it| it.is_any(&[",", ":", "or"])) {
        match run {
            [] => {}
            [only] if only.is_value() => examples.push(only),
            [_, verb, ..] if verb.is_any(&["is", "are", "would", "will"]) => break,
            _ => {
                examples.extend(run.iter().take_while(|it| it.kind == TokenKind::Quoted));
                break;
            }
        }
    }
    examples
}

pub(crate) fn description(variable: &Variable) -> Option<&Expr> {
    variable.block.body.attribute("description").map(|it| &it.value)
}

fn introduces_example(tokens: &[Token]) -> bool {
    ends_with(tokens, "such as")
        || tokens.last().is_some_and(|it| it.is_any(&["e.g", "eg", "like", "example", "examples"]))
}

/// Whether `text` stands for many values, as `<name>` and `vpc-xxxx` do.
pub(crate) fn is_placeholder(text: &str) -> bool {
    let text = text.to_lowercase();
    ["<", "{", "[", "*", "%", "#", "...", "xx", "x.x", "x.y", GAP]
        .iter()
        .any(|it| text.contains(it))
}

impl Token {
    /// Whether it is this word or mark of the prose.
    pub(crate) fn is(&self, word: &str) -> bool {
        self.kind != TokenKind::Quoted && self.text.eq_ignore_ascii_case(word)
    }

    pub(crate) fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    fn has_stem(&self, stem: &str) -> bool {
        self.kind == TokenKind::Word
            && self.text.get(..stem.len()).is_some_and(|it| it.eq_ignore_ascii_case(stem))
    }

    /// Whether it cannot be a word of the prose.
    fn is_value(&self) -> bool {
        match self.kind {
            TokenKind::Word => {
                self.text.contains(|it: char| it.is_ascii_digit() || "/@".contains(it))
            }
            TokenKind::Quoted => true,
            TokenKind::Punctuation => false,
        }
    }
}

/// The words of a name or of prose, in lower case and without a plural's `s`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(|word| word.to_lowercase().trim_end_matches('s').to_owned())
}

/// Whether `tokens` have each word of `name`, however it is written.
pub(crate) fn mentions(tokens: &[Token], name: &str) -> bool {
    let said = tokens.iter().flat_map(|token| words(&token.text)).collect_vec();
    !name.is_empty() && words(name).all(|word| said.contains(&word))
}

pub(crate) fn has_any(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| token.is_any(words))
}

/// How many words `tokens` have beyond the `known` ones.
fn unknown_words(tokens: &[Token], known: &[&[&str]]) -> usize {
    let is_word =
        |it: &&Token| it.kind == TokenKind::Word && it.text.contains(char::is_alphanumeric);
    tokens.iter().filter(is_word).filter(|it| !known.iter().any(|words| it.is_any(words))).count()
}

fn has_phrase(tokens: &[Token], phrase: &str) -> bool {
    (1..=tokens.len()).any(|end| ends_with(&tokens[..end], phrase))
}

fn ends_with(tokens: &[Token], phrase: &str) -> bool {
    let mut tokens = tokens.iter().rev();
    phrase.rsplit(' ').all(|word| tokens.next().is_some_and(|token| token.is(word)))
}

/// The end of `before` that is in one clause with what follows it.
fn last_clause(before: &[Token]) -> &[Token] {
    let is_border = |it: &Token| it.is_any(&[",", "and", "but", "then", "(", ")"]);
    before.rsplit(is_border).next().unwrap_or_default()
}

/// Whether what follows `before` is part of an "if", and so claims nothing.
fn is_supposed(before: &[Token]) -> bool {
    let is_border = |it: &Token| it.is_any(&[",", "then", "must", "should", ")"]);
    has_any(before.rsplit(is_border).next().unwrap_or_default(), CONDITIONS)
}

fn written_text(message: &Expr) -> String {
    match &message.unwrapped().kind {
        ExprKind::String(text) => text.to_string(),
        ExprKind::Template(parts) => {
            let text = |part: &'_ TemplatePart| match part {
                TemplatePart::Text(text) => text.to_string(),
                _ => GAP.to_owned(),
            };
            parts.iter().map(text).collect()
        }
        ExprKind::Call(call) if call.function_name() == "format" => {
            let text = call.arguments.first().map(written_text).unwrap_or_default();
            ["%s", "%d", "%v", "%q"].iter().fold(text, |text, verb| text.replace(verb, GAP))
        }
        _ => String::new(),
    }
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut push = |kind, text: &str| tokens.push(Token { kind, text: text.to_owned() });
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let word = leading_word(rest);
        if let Some((quoted, after)) = split_quoted(rest) {
            push(TokenKind::Quoted, quoted.trim_matches('"'));
            rest = after;
        } else if !word.is_empty() {
            let after = &rest[word.len()..];
            push(TokenKind::Word, without_stray_quotes(word));
            let is_abbreviation =
                ["e.g", "i.e", "eg", "max", "min"].contains(&&*word.to_lowercase());
            rest = if is_abbreviation { after.trim_start_matches('.') } else { after };
        } else {
            let (mark, after) = rest.split_at(first.len_utf8());
            push(TokenKind::Punctuation, mark);
            rest = after;
        }
        rest = rest.trim_start();
    }
    tokens
}

fn split_quoted(text: &str) -> Option<(&str, &str)> {
    let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('‘', '’'), ('“', '”')];
    quotes.into_iter().find_map(|(open, close)| text.strip_prefix(open)?.split_once(close))
}

/// A quote that lacks its partner is no part of the word beside it.
fn without_stray_quotes(word: &str) -> &str {
    let bare = word.trim_matches(['\'', '‘', '’', '“', '”']);
    if bare.contains(char::is_alphanumeric) { bare } else { word }
}

/// Takes in the dots of `1.2.3` and the comma of `10,240`, but no mark at its end.
fn leading_word(text: &str) -> &str {
    let is_digit = |it: char| it.is_ascii_digit();
    let is_end = |&(at, it): &(usize, char)| match it {
        ',' => !(text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit)),
        '{' => at == 0,
        '}' => !text[..at].contains('{'),
        _ => it.is_whitespace() || ";()[]|\"`".contains(it),
    };
    let end = text.char_indices().find(is_end).map_or(text.len(), |(at, _)| at);
    let word = &text[..end];
    let trimmed = word.trim_end_matches(['.', ':', '!', '?']);
    // Three dots stand for the rest of a value.
    if word[trimmed.len()..].starts_with("...") { &word[..trimmed.len() + 3] } else { trimmed }
}

/// Whether `text` is still in one piece when it is written without quotes.
pub(crate) fn is_one_word(text: &str) -> bool {
    leading_word(text) == text
}
