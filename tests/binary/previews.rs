//! A file that is being typed in gets its own verdicts before those of its tests and callers.

use serde_json::Value;

use crate::client::Client;
use crate::folder::Folder;

const MODULE: &str = r#"variable "size" {
  default = 1
  validation {
    condition     = var.size < 5
    error_message = "Too large."
  }
}
variable "divisor" { default = 1 }
output "share" { value = [1, 2][var.divisor] }
"#;

/// Each makes an error in the module's output, which the module by itself does not have.
const USERS: [(&str, &str); 2] = [
    (
        "app/main.tf",
        "terraform {\n  backend \"local\" {}\n}\nmodule \"m\" {\n  source = \"../module\"\n  divisor = 7\n}\n",
    ),
    ("module/a.tftest.hcl", "run \"a\" {\n  variables { divisor = 7 }\n}\n"),
];

#[test]
fn what_the_others_said_stays_in_its_place_meanwhile() {
    for user in USERS {
        let publications = after_replacing(user, "  default = 1", "\n  default = 9");
        assert!(publications[0].iter().any(|(code, _)| code == "validation-failed"));
        for marks in publications {
            assert!(marks.contains(&("evaluation-error".to_owned(), 9)), "{marks:?}");
        }
    }
}

#[test]
fn a_mistake_that_only_the_others_see_is_gone_as_soon_as_it_is_mended() {
    for user in USERS {
        assert_eq!(after_replacing(user, "[var.divisor]", "[var.divisor % 2]"), [[]]);
    }
}

/// The code and line of each diagnostic, for each publication that follows the edit.
fn after_replacing(user: (&str, &str), old: &str, new: &str) -> Vec<Vec<(String, u64)>> {
    let folder = Folder::with(&[("module/main.tf", MODULE), user]);
    let mut client = Client::start(&folder);
    client.open("module/main.tf");
    assert_eq!(client.codes("module/main.tf"), ["evaluation-error"]);
    let settled = client.publications("module/main.tf").len();

    client.replace("module/main.tf", old, new);
    let mark = |it: &Value| {
        (it["code"].as_str().unwrap().to_owned(), it["range"]["start"]["line"].as_u64().unwrap())
    };
    let marks = |it: &Value| it["diagnostics"].as_array().unwrap().iter().map(mark).collect();
    client.publications("module/main.tf")[settled..].iter().map(marks).collect()
}
