//! The table of functions. Each family declares its own with [`declare!`].

mod arguments;
mod call;
mod declaration;
mod doubles;

mod assumptions;
mod conversions;
mod encodings;
mod fallbacks;
mod files;
mod formatting;
mod hashes;
mod lists;
mod maps;
mod networks;
mod numbers;
mod paths;
mod patterns;
mod provider_assert;
mod provider_aws;
mod provider_azurerm;
mod provider_google;
mod provider_local;
mod provider_terraform;
mod retired;
mod searches;
mod sets;
mod strings;
mod templates;
mod times;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tfcond_syntax::{FunctionCall, Name, TextRange};

pub use self::arguments::{Arguments, CallError, CallResult};
pub use self::declaration::{Accepts, Function, Parameter};
use crate::{Error, ErrorKind, Feature, Release, Scope, closest_name, declare};

const FAMILIES: &[fn() -> Vec<Function>] = &[
    assumptions::of_opentofu,
    conversions::functions,
    encodings::functions,
    fallbacks::functions,
    files::functions,
    formatting::functions,
    hashes::functions,
    lists::functions,
    maps::functions,
    networks::functions,
    numbers::functions,
    paths::functions,
    patterns::functions,
    provider_assert::provided,
    provider_aws::provided,
    provider_azurerm::provided,
    provider_google::provided,
    provider_local::provided,
    provider_terraform::provided,
    searches::functions,
    sets::functions,
    strings::functions,
    templates::functions,
    times::functions,
];

static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    let mut all: Vec<_> = FAMILIES.iter().flat_map(|family| family()).collect();
    all.sort_by_key(|it| (it.provider, it.name));
    all
});

static BUILT_IN: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| {
    functions().iter().filter(|it| it.provider.is_none()).map(|it| (it.name, it)).collect()
});

/// Every function of both dialects, sorted by provider and then by name.
pub fn functions() -> &'static [Function] {
    &FUNCTIONS
}

/// A built-in function of either dialect, with or without `core::`.
pub fn find_function(name: &str) -> Option<&'static Function> {
    BUILT_IN.get(name.strip_prefix("core::").unwrap_or(name)).copied()
}

/// The function that a call names; `None` for one that only its provider can compute.
pub fn resolve_function(
    name: &Name,
    scope: &dyn Scope,
) -> Result<Option<&'static Function>, Error> {
    let release = scope.release();
    if !release.has(Feature::ProviderFunctions) && name.text.contains("::") {
        let feature = Feature::ProviderFunctions;
        return Err(lacking(name, feature.name(), feature, release));
    }
    let function = match name.text.strip_prefix("provider::") {
        Some(qualified) => provided_function(name, qualified, scope)?,
        None => Some(built_in_function(name, scope)?),
    };
    if let Some(Function { name: short, feature: Some(feature), .. }) = function
        && !release.has(*feature)
    {
        return Err(lacking(name, &format!("The function {short}"), *feature, release));
    }
    Ok(function)
}

fn built_in_function(written: &Name, scope: &dyn Scope) -> Result<&'static Function, Error> {
    let (release, of_host) = (scope.release(), scope.host().functions());
    let hosted = of_host.iter().find(|it| it.name == written.text);
    if let Some(function) = hosted.or_else(|| find_function(&written.text)) {
        return Ok(function);
    }
    let name = written.text.strip_prefix("core::").unwrap_or(&written.text);
    if let Some(function) = retired::find(name) {
        if retired::is_still_in(function, release) {
            return Ok(function);
        }
        let detail = format!("The function {name} was removed. {}", function.help);
        return Err(unknown_function(written, detail));
    }
    let available = BUILT_IN.values().filter(|it| it.is_in(release)).map(|it| it.name);
    let meant = closest_name(name, available.chain(of_host.iter().map(|it| it.name)));
    let question = meant.map(|it| format!(" Did you mean {it}?")).unwrap_or_default();
    let detail = format!("There is no function named {name}.{question}");
    Err(unknown_function(written, detail).with_misspelling(name, meant))
}

fn provided_function(
    name: &Name,
    qualified: &str,
    scope: &dyn Scope,
) -> Result<Option<&'static Function>, Error> {
    let Some((local_name, rest)) = qualified.split_once("::") else {
        return Err(unknown_function(name, "Write provider::PROVIDER::FUNCTION.".to_owned()));
    };
    let Some(source) = scope.provider_source(local_name) else {
        let detail = format!("Add {local_name} to this module's required_providers to call it.");
        return Err(unknown_function(name, detail));
    };
    let registries = ["registry.terraform.io/", "registry.opentofu.org/"];
    let source = registries.iter().find_map(|it| source.strip_prefix(it)).unwrap_or(source);
    let is_provided = |it: &Function| it.provider.is_some_and(|it| it.eq_ignore_ascii_case(source));
    Ok(functions().iter().find(|it| it.name == rest && is_provided(it)))
}

fn check_arity(function: &Function, call: &FunctionCall, count: usize) -> Result<(), Error> {
    let (min, max) = function.arity();
    let (range, summary, problem): (TextRange, _, _) = if count < min {
        let missing = function.parameters[count].name;
        (
            call.name.range,
            "Not enough function arguments",
            format!("lacks the \"{missing}\" argument"),
        )
    } else if count > max {
        let extra = call.arguments.get(max).or(call.arguments.last());
        let range = extra.map_or(call.name.range, |it| it.range);
        (
            range,
            "Too many function arguments",
            format!("has too many arguments: {count}, where the most is {max}"),
        )
    } else {
        return Ok(());
    };
    let detail = format!("This call {problem}. The function is {}.", function.signature());
    Err(Error::new(range, summary, detail).with_kind(ErrorKind::Arity))
}

fn unknown_function(name: &Name, detail: String) -> Error {
    Error::new(name.range, "Call to unknown function", detail).with_kind(ErrorKind::UnknownFunction)
}

fn lacking(name: &Name, subject: &str, feature: Feature, release: Release) -> Error {
    let detail = format!("{subject} {}. {}", release.lack_of(feature), release.advice_on(feature));
    unknown_function(name, detail)
}
