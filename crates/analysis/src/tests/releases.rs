//! What depends on the program and its release.

use expect_test::expect;

use super::check_results;

#[test]
fn opentofu_files_take_the_place_of_their_twins() {
    check_results(
        r#"
broken {
#- main.tofu
variable "on" {
  default = false
  validation {
    condition     = cidrcontains("10.0.0.0/8", "10.1.1.1") || var.on
    error_message = "No."
  }
}
resource "terraform_data" "this" {
  lifecycle {
    enabled = var.on
    precondition {
      condition     = var.on
      error_message = "No."
    }
  }
}
"#,
        expect![[r#"
            default var.on:3 pass
        "#]],
    );
}
