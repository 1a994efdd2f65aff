use expect_test::expect_file;
use itertools::Itertools;
use tfcond_eval::{Dialect, Feature, Function, Release, Version, functions};

const INTRODUCTION: &str = "\
# Functions

<!-- Generated from the function table: UPDATE_EXPECT=1 cargo test -p tfcond-eval reference -->

These are the functions that tfcond computes. A call to any other provider's function is unknown.
[The language](language.md) lists the few places where tfcond gives up and Terraform does not.
A built-in function can also be called as `core::NAME`, and a provider's is called as
`provider::LOCAL_NAME::NAME`, with the name that `required_providers` gives the provider.
";

#[test]
fn the_page_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for family in functions().chunk_by(|left, right| left.provider == right.provider) {
        let title = family[0].provider.unwrap_or("Built in");
        let rows = family.iter().map(row).join("\n");
        page += &format!("\n## {title}\n\n| Function | Gives | Needs |\n|---|---|---|\n{rows}\n");
    }
    expect_file![concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md")].assert_eq(&page);
}

/// The table ends the page.
#[test]
fn the_table_of_releases_is_current() {
    const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/releases.md");
    const HEADER: &str = "| Feature | Terraform | OpenTofu |\n|---|---|---|\n";
    let page = std::fs::read_to_string(PATH).unwrap().replace("\r\n", "\n");
    let (prose, _) = page.split_once(HEADER).unwrap();
    let rows = Feature::ALL.iter().map(|feature| {
        let first = |dialect| match feature.since(dialect) {
            Some(Version(major, minor, _)) => format!("{major}.{minor}"),
            None => "No".to_owned(),
        };
        let name = feature.name().replace('|', "\\|");
        format!("| {name} | {} | {} |\n", first(Dialect::Terraform), first(Dialect::OpenTofu))
    });
    expect_file![PATH].assert_eq(&format!("{prose}{HEADER}{}", rows.format("")));
}

fn row(function: &Function) -> String {
    let first = |dialect| Release::newest(dialect).first_with(function.feature?);
    let needs = [Dialect::Terraform, Dialect::OpenTofu].into_iter().filter_map(first).join(", ");
    format!("| `{}` | {} | {needs} |", function.signature(), function.help)
}
