//! Samples of what `hashicorp/random` draws at apply, from which tests often make their names.

use smol_str::SmolStr;
use tfcond_value::Value;

use crate::scenario::run::Sample;
use crate::{Frame, Resource, ResourceMode};

const MOST_BYTES: usize = 1024;

impl Resource {
    pub(crate) fn is_drawn_by(&self, provider: &str) -> bool {
        provider.ends_with("hashicorp/random") && self.address.mode == ResourceMode::Managed
    }
}

/// The attributes that a new object gets in the sample that is being evaluated.
pub(super) fn drawn(
    frame: Frame,
    resource: &Resource,
    provider: &str,
    configured: &Value,
) -> Option<Vec<(SmolStr, Value)>> {
    let run = frame.instance.evaluation.scenario.run()?;
    if !run.is_apply || !resource.is_drawn_by(provider) {
        return None;
    }
    let sample = run.sample?;
    let digits = if sample == Sample::Letters { "abcdef" } else { "0123456789" };
    let hex = |length| sample.draw(digits, length, (&run.name, frame.address().to_string()));
    match resource.address.kind.as_str() {
        "random_id" => {
            let bytes = configured.attribute("byte_length")?.as_usize()?;
            let prefix = configured.attribute("prefix")?;
            let prefix = if prefix.is_null() { "" } else { prefix.as_str()? };
            let is_drawn = (1..=MOST_BYTES).contains(&bytes) && configured.deep_marks().is_empty();
            is_drawn.then(|| vec![("hex".into(), format!("{prefix}{}", hex(2 * bytes)).into())])
        }
        "random_uuid" => {
            let hex = hex(32);
            let uuid =
                Value::from([0..8, 8..12, 12..16, 16..20, 20..32].map(|it| &hex[it]).join("-"));
            Some(vec![("id".into(), uuid.clone()), ("result".into(), uuid)])
        }
        _ => None,
    }
}
