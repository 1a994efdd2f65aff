//! The probe in the server.

use crate::client::Client;
use crate::folder::{Folder, REPLICAS};

#[test]
fn a_warning_does_not_flicker_while_typing() {
    let text = REPLICAS.replace("var.replicas <= 5", "can(var.replicas <= 5)");
    let folder = Folder::with(&[("main.tf", &text)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    assert_eq!(client.codes("main.tf"), ["condition-never-fails"]);

    let settled = client.publications("main.tf").len();
    for (old, new) in [("variable", "\nvariable"), ("<= 5", "<= 50")] {
        client.replace("main.tf", old, new);
        client.wait_until_idle();
    }
    let later = client.publications("main.tf").split_off(settled);
    assert!(later.len() >= 2);
    assert!(later.iter().all(|it| it["diagnostics"][0]["code"] == "condition-never-fails"));

    client.replace("main.tf", "can(", "(");
    assert!(client.codes("main.tf").is_empty());
}

#[test]
fn a_verdict_is_published_before_the_probe_starts() {
    let text = REPLICAS.replace("type = number", "type = number\n  default = 3");
    let folder = Folder::with(&[("main.tf", &text)]);
    let mut client = Client::start(&folder);
    client.open("main.tf");
    client.wait_until_idle();
    let settled = client.publications("main.tf").len();

    // This refuses every value, which both the verdict and the probe tell.
    client.replace("main.tf", "var.replicas <= 5", "var.replicas > 5 && var.replicas < 0");
    assert!(client.codes("main.tf").iter().any(|it| it == "condition-never-passes"));
    let first = client.publications("main.tf")[settled]["diagnostics"].to_string();
    assert!(first.contains("validation-failed") && !first.contains("condition-never-passes"));
}
