//! The three kinds of file. Attributes stay text until a resource asks for them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use smol_str::SmolStr;
use tfcond_syntax::parse_expression;
use tfcond_value::{Marks, Type, Value, convert, normalize};

use super::record::{Record, Sensitivity, decode, untyped};
use super::{StateError, StateFile, StateFormat};
use crate::InstanceKey;
use crate::address::WrittenAddress;

const RAW_VERSION: u64 = 4;
const SHOWN_MAJOR_VERSION: u64 = 1;

/// What tells the kinds apart, and is the same in every version.
#[derive(Deserialize)]
struct Header {
    version: Option<serde_json::Value>,
    format_version: Option<String>,
    terraform_version: Option<IgnoredAny>,
    serial: Option<IgnoredAny>,
    planned_values: Option<IgnoredAny>,
    provider_schemas: Option<IgnoredAny>,
    encrypted_data: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct RawState {
    #[serde(default)]
    outputs: BTreeMap<String, RawOutput>,
    #[serde(default)]
    resources: Vec<RawResource>,
}

#[derive(Deserialize)]
struct RawOutput {
    value: Box<RawValue>,
    #[serde(rename = "type", default)]
    ty: serde_json::Value,
    #[serde(default)]
    sensitive: bool,
}

pub(super) struct RootOutput {
    pub(super) name: SmolStr,
    output: RawOutput,
}

#[derive(Deserialize)]
struct RawResource {
    module: Option<String>,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    name: String,
    #[serde(default)]
    instances: Vec<RawInstance>,
}

#[derive(Deserialize)]
struct RawInstance {
    index_key: Option<RawKey>,
    status: Option<String>,
    deposed: Option<IgnoredAny>,
    attributes: Option<Box<RawValue>>,
    sensitive_attributes: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum RawKey {
    Index(usize),
    Name(String),
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct ShownState {
    values: ShownValues,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct ShownValues {
    root_module: ShownModule,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct ShownModule {
    resources: Vec<ShownResource>,
    child_modules: Vec<ShownModule>,
}

#[derive(Deserialize)]
struct ShownResource {
    address: String,
    mode: String,
    #[serde(default)]
    tainted: bool,
    deposed_key: Option<IgnoredAny>,
    values: Option<Box<RawValue>>,
    sensitive_values: Option<Box<RawValue>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Plan {
    prior_state: ShownState,
    resource_changes: Vec<ResourceChange>,
    configuration: PlannedConfiguration,
}

#[derive(Deserialize)]
struct ResourceChange {
    address: String,
    deposed: Option<IgnoredAny>,
    change: Change,
}

#[derive(Deserialize)]
struct Change {
    after: Option<Box<RawValue>>,
    after_unknown: Option<Box<RawValue>>,
    after_sensitive: Option<Box<RawValue>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct PlannedConfiguration {
    root_module: PlannedModule,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct PlannedModule {
    resources: Vec<PlannedResource>,
    module_calls: BTreeMap<String, PlannedCall>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct PlannedCall {
    module: PlannedModule,
}

#[derive(Deserialize)]
struct PlannedResource {
    address: String,
    #[serde(default)]
    expressions: BTreeMap<String, IgnoredAny>,
}

pub(super) fn parse(bytes: &[u8]) -> Result<StateFile, StateError> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(StateError::BinaryPlan);
    }
    let text = as_text(bytes).ok_or(StateError::NotText)?;
    let text = text.trim_start_matches('\u{feff}');
    match text.trim_start().chars().next() {
        None => return Err(StateError::Empty),
        Some('{') => {}
        Some(_) => return Err(StateError::NotAState),
    }
    let header: Header = from_json(text)?;
    if header.encrypted_data.is_some() {
        return Err(StateError::Encrypted);
    }
    if let Some(version) = &header.format_version
        && header.provider_schemas.is_none()
    {
        let major = version.split('.').next().and_then(|it| it.parse().ok());
        return match major.ok_or(StateError::NotAState)? {
            version if version > SHOWN_MAJOR_VERSION => Err(StateError::Newer { version }),
            _ if header.planned_values.is_some() => Ok(from_json::<Plan>(text)?.into()),
            _ => Ok(from_json::<ShownState>(text)?.into()),
        };
    }
    let is_state = header.terraform_version.is_some() || header.serial.is_some();
    match header.version.and_then(|it| it.as_u64()) {
        Some(RAW_VERSION) => Ok(from_json::<RawState>(text)?.into()),
        Some(version) if version > RAW_VERSION => Err(StateError::Newer { version }),
        Some(version) if is_state => Err(StateError::Older { version }),
        _ => Err(StateError::NotAState),
    }
}

/// PowerShell's `>` writes UTF-16.
fn as_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return str::from_utf8(bytes).ok().map(Cow::Borrowed),
    };
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units).collect::<Result<String, _>>().ok().map(Cow::Owned)
}

fn from_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, StateError> {
    serde_json::from_str(text).map_err(StateError::of_json)
}

impl From<RawState> for StateFile {
    fn from(raw: RawState) -> StateFile {
        let mut records = FxHashMap::default();
        for RawResource { module, mode, kind, name, instances } in raw.resources {
            let module = module.map(|it| it + ".").unwrap_or_default();
            let mode = if mode == "data" { "data." } else { "" };
            for instance in instances.into_iter().filter(|it| it.deposed.is_none()) {
                let Some(attributes) = instance.attributes else { continue };
                let key = match instance.index_key {
                    None => InstanceKey::Only,
                    Some(RawKey::Index(index)) => InstanceKey::Index(index),
                    Some(RawKey::Name(name)) => InstanceKey::Name(normalize(name)),
                };
                let sensitivity = instance.sensitive_attributes.map(Sensitivity::Paths);
                let mut record = Record::new(attributes, sensitivity);
                record.is_tainted = instance.status.is_some_and(|it| it == "tainted");
                records.insert(format!("{module}{mode}{kind}.{name}{key}"), record);
            }
        }
        let outputs = raw.outputs.into_iter();
        let outputs = outputs.map(|(name, output)| RootOutput { name: name.into(), output });
        StateFile { format: StateFormat::Raw, records, outputs: outputs.collect() }
    }
}

impl From<ShownState> for StateFile {
    fn from(shown: ShownState) -> StateFile {
        let records = shown.resources().filter_map(ShownResource::into_entry).collect();
        StateFile { format: StateFormat::Shown, records, outputs: Vec::new() }
    }
}

impl From<Plan> for StateFile {
    fn from(plan: Plan) -> StateFile {
        // A data source that the plan has read is in its prior state, and is no change.
        let read = plan.prior_state.resources().filter(|it| it.mode == "data");
        let mut records: FxHashMap<_, _> = read.filter_map(ShownResource::into_entry).collect();
        for ResourceChange { address, deposed, change } in plan.resource_changes {
            let (Some(after), None) = (change.after, deposed) else { continue };
            let mut record = Record::new(after, change.after_sensitive.map(Sensitivity::Tree));
            record.unknown = change.after_unknown;
            records.insert(address, record);
        }
        let mut arguments = FxHashMap::default();
        plan.configuration.root_module.list_arguments("", &mut arguments);
        for (address, record) in &mut records {
            record.arguments = arguments.get(&without_keys(address)).cloned();
        }
        StateFile { format: StateFormat::Plan, records, outputs: Vec::new() }
    }
}

impl ShownState {
    fn resources(self) -> impl Iterator<Item = ShownResource> {
        let mut pending = vec![self.values.root_module];
        let by_module = std::iter::from_fn(move || {
            let module = pending.pop()?;
            pending.extend(module.child_modules);
            Some(module.resources)
        });
        by_module.flatten().filter(|it| it.deposed_key.is_none())
    }
}

impl ShownResource {
    fn into_entry(self) -> Option<(String, Record)> {
        let mut record = Record::new(self.values?, self.sensitive_values.map(Sensitivity::Tree));
        record.is_tainted = self.tainted;
        Some((self.address, record))
    }
}

impl PlannedModule {
    /// The names that each resource block sets, by its address.
    fn list_arguments(self, prefix: &str, arguments: &mut FxHashMap<String, Arc<[String]>>) {
        for PlannedResource { address, expressions } in self.resources {
            arguments.insert(format!("{prefix}{address}"), expressions.into_keys().collect());
        }
        for (name, call) in self.module_calls {
            call.module.list_arguments(&format!("{prefix}module.{name}."), arguments);
        }
    }
}

fn without_keys(address: &str) -> String {
    let expr = parse_expression(address).ok();
    let parsed = expr.as_ref().and_then(WrittenAddress::parse);
    parsed.map(|(address, _)| address.without_keys().to_string()).unwrap_or_default()
}

impl RootOutput {
    pub(super) fn bytes(&self) -> usize {
        self.output.value.get().len()
    }

    pub(super) fn value(&self) -> Value {
        let RawOutput { value, ty, sensitive } = &self.output;
        let decoded = decode(value);
        let typed = Type::from_json(ty).and_then(|ty| convert(&decoded, &ty).ok());
        // Terraform drops the mark, and prints the value.
        let marks = if *sensitive { Marks::WITHHELD } else { Marks::empty() };
        typed.unwrap_or_else(|| untyped(&decoded)).with_marks(marks)
    }
}
