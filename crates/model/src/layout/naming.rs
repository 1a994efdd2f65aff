//! What the names of files and folders say, by the habits that teams have.

use std::path::Path;

use itertools::Itertools;

use crate::paths::file_name;

/// Such as `prod` for `envs/prod.tfvars.json`.
pub(crate) fn stem(file: &Path) -> &str {
    let name = file_name(file);
    let name = name.strip_suffix(".json").unwrap_or(name);
    name.strip_suffix(".tfvars").unwrap_or(name)
}

fn words(name: &str) -> Vec<String> {
    name.split(['-', '_', '.']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The names of the folders around `path`, the nearest first.
fn folders(path: &Path) -> impl Iterator<Item = &str> {
    path.ancestors().skip(1).map(file_name).filter(|name| !name.is_empty())
}

/// `name` spelt so that `Root_DNS` and `root-dns` are the same.
pub(super) fn plain(name: &str) -> String {
    words(name).join("-")
}

/// Whether it is named as what goes under other files is, such as `00-common-vars.tfvars`.
pub(super) fn is_shared(file: &Path) -> bool {
    let is_filler = |word: &String| {
        ["vars", "variables", "values", "config", "auto"].contains(&word.as_str())
            || word.parse::<u32>().is_ok()
    };
    let words = words(stem(file)).into_iter().filter(|word| !is_filler(word)).join("-");
    ["common", "commons", "global", "globals", "shared", "base", "defaults", "general", "all"]
        .contains(&words.as_str())
}

/// `shared` and `global` are left out, since an account or a region is often called that.
pub(super) fn is_shared_folder(dir: &Path) -> bool {
    ["common", "base", "defaults"].contains(&plain(file_name(dir)).as_str())
}

pub(super) fn mentions_backend(file: &Path) -> bool {
    let mut names = folders(file).take(2).chain([stem(file)]).flat_map(words);
    names.any(|word| word.starts_with("backend") || word == "state" || word == "tfstate")
}

/// Whether it is named as a file to copy and fill in, such as `prod.example.tfvars`.
pub(crate) fn is_sample(file: &Path) -> bool {
    words(stem(file)).iter().any(|word| ["example", "sample", "template"].contains(&word.as_str()))
}

/// Whether a folder with this name shows or tests a module.
pub(super) fn is_for_samples(name: &str) -> bool {
    ["examples", "example", "samples", "tests", "fixtures", "testdata"].contains(&name)
}

/// Of each common environment, the usual one first.
const SPELLINGS: &[&[&str]] = &[
    &["preprod", "preproduction"],
    &["nonprod", "nonproduction"],
    &["prod", "production", "prd"],
    &["dev", "development", "develop"],
    &["staging", "stage", "stg"],
    &["test", "testing", "tst"],
    &["integration", "int"],
    &["sandbox", "sbx"],
    &["qa"],
    &["uat"],
];

/// All the names of the environment that is called just `name`.
pub(crate) fn spellings_of(name: &str) -> Option<&'static [&'static str]> {
    SPELLINGS.iter().copied().find(|spellings| spellings.contains(&name))
}

/// The environment that `path` names, as near to its end as there is one.
pub(super) fn environment(path: &Path) -> Option<&'static str> {
    [stem(path)].into_iter().chain(folders(path)).find_map(|name| {
        let words =
            words(&plain(name).replace("pre-prod", "preprod").replace("non-prod", "nonprod"));
        let is_named = |spellings: &&&[&str]| words.iter().any(|it| spellings.contains(&&**it));
        Some(SPELLINGS.iter().find(is_named)?[0])
    })
}

/// What a team calls the root in `dir`: `web` for both `stacks/web` and `web/terraform`.
pub(super) fn stack(dir: &Path) -> Option<String> {
    let names = dir.ancestors().map(|it| plain(file_name(it)));
    let says_nothing = |name: &str| {
        matches!(name, "" | "terraform" | "tofu" | "tf" | "infra") || is_for_samples(name)
    };
    names.take(2).find(|name| !says_nothing(name))
}

/// Each name of a stack that `file` may be named for: `prod`, `web` and `prod-web` for
/// `prod-web.tfvars`, and those of its folders.
pub(super) fn stacks_named_by(file: &Path) -> Vec<String> {
    let words = words(stem(file));
    let runs = (1..=words.len()).flat_map(|length| words.windows(length));
    runs.map(|run| run.join("-")).chain(folders(file).map(plain)).unique().collect()
}
