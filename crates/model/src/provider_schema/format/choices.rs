//! The words that a string argument is limited to, for which a schema has no place.
//!
//! A description may list them. The older SDK also does so when it refuses a word, so
//! `tfcond fetch` has a trial resource of each type validated, whose strings are their own paths.

use itertools::Itertools;
use serde_json::{Map, Value as Json, json};
use tfcond_value::Type;

use super::{AttributeEntry, PrintedBlock, PrintedNestedType, PrintedProvider};

/// Starts each string of a trial.
const MARK: &str = "tfcond:";

/// Optional blocks are left out below this, since some types nest hundreds of thousands.
const DEEPEST_OPTIONAL: usize = 3;

/// The last words of the names that are not worth a trial.
const NEVER_CHOICES: [&str; 6] = ["arn", "arns", "description", "id", "ids", "prefix"];

type PrintedAttribute = AttributeEntry<PrintedNestedType>;

impl PrintedProvider {
    /// The name and the contents of a `.tf.json` file for each resource type of the older SDK.
    pub fn trials(&self, local_name: &str) -> impl Iterator<Item = (String, String)> {
        let resources = self.resource_schemas.iter().filter(|(_, it)| is_legacy(&it.block));
        resources.enumerate().map(move |(index, (kind, resource))| {
            let mut body = trial_block(&resource.block, kind, 0);
            body.insert("provider".to_owned(), json!(local_name));
            // Each complaint quotes its line, so lines are kept short.
            let text = format!("{:#}", json!({ "resource": { kind: { "trial": body } } }));
            (format!("trial-{index}.tf.json"), text)
        })
    }

    /// Takes the choices from the summaries of the errors that the trials got.
    pub fn learn_choices(&mut self, complaints: &[String]) {
        let by_path = complaints.iter().filter_map(|it| Some((path_in(it)?, it))).into_group_map();
        for (path, complaints) in by_path {
            // With any other complaint, it may take one of the words or else something of a form.
            let lists: Option<Vec<_>> = complaints.iter().map(|it| refused_for(it)).collect();
            if let (Some(lists), Some(attribute)) = (lists, self.attribute_at(path)) {
                attribute.choices = lists.into_iter().flatten().unique().collect();
            }
        }
    }

    fn attribute_at(&mut self, path: &str) -> Option<&mut PrintedAttribute> {
        let mut names = path.split('.');
        let mut block = &mut self.resource_schemas.get_mut(names.next()?)?.block;
        let last = names.next_back()?;
        for name in names {
            block = &mut block.block_types.get_mut(name)?.block;
        }
        block.attributes.get_mut(last)
    }
}

/// That SDK adds an `id` which is both optional and computed.
fn is_legacy(block: &PrintedBlock) -> bool {
    block.attributes.get("id").is_some_and(|it| it.optional && it.computed)
}

fn trial_block(block: &PrintedBlock, path: &str, depth: usize) -> Map<String, Json> {
    let mut body = Map::new();
    for (name, attribute) in &block.attributes {
        let Some(ty) = attribute.ty.as_ref().and_then(Type::from_json) else { continue };
        if attribute.required || attribute.optional && may_have_choices(name, &ty) {
            body.insert(name.clone(), trial_value(&ty, &format!("{path}.{name}")));
        }
    }
    for (name, nested) in block.block_types.iter().filter(|(name, _)| *name != "timeouts") {
        if depth < DEEPEST_OPTIONAL || nested.min_items > 0 {
            let inner = trial_block(&nested.block, &format!("{path}.{name}"), depth + 1);
            body.insert(name.clone(), json!(vec![inner; nested.min_items.max(1)]));
        }
    }
    body
}

fn may_have_choices(name: &str, ty: &Type) -> bool {
    let is_text = match ty {
        Type::List(element) | Type::Set(element) => **element == Type::String,
        _ => *ty == Type::String,
    };
    is_text && !NEVER_CHOICES.contains(&name.rsplit('_').next().unwrap_or(name))
}

fn trial_value(ty: &Type, path: &str) -> Json {
    match ty {
        Type::String => json!(format!("{MARK}{path}")),
        Type::Number => json!(1),
        Type::Bool => json!(true),
        Type::List(element) | Type::Set(element) if element.is_primitive() => {
            json!([trial_value(element, path)])
        }
        Type::List(_) | Type::Set(_) => json!([]),
        _ => json!({}),
    }
}

fn path_in(complaint: &str) -> Option<&str> {
    let (_, rest) = complaint.split_once(MARK)?;
    let path =
        rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '.').next()?;
    Some(path.trim_end_matches('.'))
}

/// The words in `expected tier to be one of ["Basic" "Premium"], got …`. They once had no quotes.
fn refused_for(complaint: &str) -> Option<Vec<String>> {
    let (list, _) = complaint.split_once(" to be one of [")?.1.rsplit_once("], got ")?;
    if list.starts_with('"') {
        return Some(quoted_words(list));
    }
    Some(list.split(' ').map(str::to_owned).collect())
}

/// The quoted words that follow a phrase such as "Possible values". One alone is likely an example.
pub(super) fn listed_choices(description: &str) -> Vec<String> {
    let lower = description.to_ascii_lowercase();
    let phrases = ["possible values", "valid values", "allowed values"];
    let Some(start) = phrases.iter().filter_map(|it| lower.rfind(it)).max() else {
        return Vec::new();
    };
    let choices = quoted_words(&description[start..]);
    if choices.len() > 1 { choices } else { Vec::new() }
}

fn quoted_words(text: &str) -> Vec<String> {
    text.split(['"', '`']).skip(1).step_by(2).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCHEMA: &str = r#"{"resource_schemas": {
      "x_new": {"block": {"attributes": {"tier": {"type": "string", "required": true}}}},
      "x_old": {"block": {
        "attributes": {
          "id": {"type": "string", "optional": true, "computed": true},
          "size": {"type": "number", "required": true},
          "key": {"type": "string", "optional": true},
          "tier": {"type": "string", "optional": true}
        },
        "block_types": {"rules": {"nesting_mode": "list", "block": {"attributes": {
          "bypass": {"type": ["set", "string"], "optional": true}
        }}}}
      }}
    }}"#;

    #[test]
    fn a_trial_has_its_paths_as_its_strings() {
        let provider: PrintedProvider = serde_json::from_str(SCHEMA).unwrap();
        let [(_, text)] = &provider.trials("x").collect_vec()[..] else { panic!("not one trial") };
        let expected = json!({ "resource": { "x_old": { "trial": {
            "provider": "x",
            "size": 1,
            "key": "tfcond:x_old.key",
            "tier": "tfcond:x_old.tier",
            "rules": [{ "bypass": ["tfcond:x_old.rules.bypass"] }],
        }}}});
        assert_eq!(serde_json::from_str::<Json>(text).unwrap(), expected);
    }

    #[test]
    fn choices_are_taken_only_where_they_are_the_whole_complaint() {
        let mut provider: PrintedProvider = serde_json::from_str(SCHEMA).unwrap();
        let complaints = [
            r#"expected rules.0.bypass.0 to be one of ["A b" "C"], got tfcond:x_old.rules.bypass"#,
            "expected tier to be one of [Hot Cool], got tfcond:x_old.tier",
            r#"expected key to be one of ["auto"], got tfcond:x_old.key"#,
            r#"expected "key" to be a valid UUID, got tfcond:x_old.key"#,
            "expected gone to be one of [A], got tfcond:x_old.gone",
        ];
        provider.learn_choices(&complaints.map(str::to_owned));
        let mut choices = |path| provider.attribute_at(path).unwrap().choices.join("|");
        assert_eq!(choices("x_old.rules.bypass"), "A b|C");
        assert_eq!(choices("x_old.tier"), "Hot|Cool");
        assert_eq!(choices("x_old.key"), "");
    }
}
