//! The patterns of `fileset`. Unlike in glob crates, `[^a]` negates and `[!a]` does not.

use std::sync::Arc;

use crate::regex::Regex;

pub(crate) fn has_wildcard(component: &str) -> bool {
    component.contains(['*', '?', '[', '{', '\\'])
}

pub(crate) struct Glob {
    regex: Arc<Regex>,
    max_depth: Option<usize>,
}

impl Glob {
    /// `None` for a malformed pattern, which Terraform refuses only if a file name gets that far.
    pub(crate) fn new(components: &[&str]) -> Option<Glob> {
        let mut pattern = String::new();
        let mut follows_recursion = false;
        for (index, &component) in components.iter().enumerate() {
            // Right after one `**`, another is just `*`.
            follows_recursion = component == "**" && !follows_recursion;
            match (follows_recursion, index + 1 == components.len()) {
                (true, true) => pattern += "(?s:.*)/",
                (true, false) => pattern += "(?:[^/]*/)*",
                (false, _) => pattern += &(component_pattern(component)? + "/"),
            }
        }
        let regex = Regex::cached(&format!("^{}$", pattern.strip_suffix('/')?)).ok()?;
        Some(Glob { regex, max_depth: (!components.contains(&"**")).then_some(components.len()) })
    }

    /// How many components a matching path can have.
    pub(crate) fn max_depth(&self) -> Option<usize> {
        self.max_depth
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        self.regex.find(path).is_ok_and(|found| found.is_some())
    }
}

fn component_pattern(component: &str) -> Option<String> {
    let mut pattern = String::new();
    let mut characters = component.chars();
    let mut in_braces = false;
    while let Some(character) = characters.next() {
        match character {
            '*' => pattern += "[^/]*",
            '?' => pattern += "[^/]",
            '{' if in_braces => return None,
            '{' | '}' if in_braces == (character == '}') => {
                in_braces = !in_braces;
                pattern += if in_braces { "(?:" } else { ")" };
            }
            ',' if in_braces => pattern += "|",
            '[' => {
                let (members, rest) = characters.as_str().split_once(']')?;
                pattern += &class(members)?;
                characters = rest.chars();
            }
            '\\' => pattern += &literal(characters.next()?),
            _ => pattern += &literal(character),
        }
    }
    (!in_braces).then_some(pattern)
}

fn class(members: &str) -> Option<String> {
    let mut class = String::from(if members.starts_with('^') { "[^/" } else { "[" });
    let mut characters = members.strip_prefix('^').unwrap_or(members).chars().peekable();
    while characters.peek().is_some() {
        class += &class_member(&mut characters)?;
        if characters.next_if_eq(&'-').is_some() {
            class.extend(["-", &class_member(&mut characters)?]);
        }
    }
    if matches!(members, "" | "^") {
        return None;
    }
    Some(class + "]")
}

fn class_member(characters: &mut impl Iterator<Item = char>) -> Option<String> {
    match characters.next()? {
        '-' => None,
        '\\' => characters.next().map(literal),
        character => Some(literal(character)),
    }
}

fn literal(character: char) -> String {
    format!("\\x{{{:x}}}", u32::from(character))
}
