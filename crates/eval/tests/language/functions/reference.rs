use expect_test::expect_file;
use itertools::Itertools;
use tfcond_eval::{Function, functions};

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

fn row(function: &Function) -> String {
    let dialect = function.dialect.map(|only| format!("{only:?}"));
    let release = (function.since > 0).then(|| format!("1.{}", function.since));
    let needs = dialect.into_iter().chain(release).join(" ");
    format!("| `{}` | {} | {needs} |", function.signature(), function.help)
}
