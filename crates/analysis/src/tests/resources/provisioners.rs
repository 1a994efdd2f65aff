//! What a test run makes of provisioners.

use expect_test::expect;

use crate::tests::{check, check_results};

#[test]
fn a_run_validates_them_even_with_no_instance() {
    check(
        r#"
variable "v" {
  type    = object({ name = string })
  default = { name = null }
}
resource "terraform_data" "a" {
  count = 0
  provisioner "local-exec" { command = try(self.ouput, "") }
  provisioner "local-exec" { command = var.v.nam }
  provisioner "local-exec" { comand = "true" }
  provisioner "local_exec" { command = "true" }
  provisioner "remote-exec" {
    inline = "true"
    connection { user = "u" }
  }
  provisioner "file" {
    destination = "d"
    content     = "c"
    source      = var.v.name
  }
}
#- a.tftest.hcl
run "r" { command = plan }
"#,
        expect![[r#"
            main.tf:7 error evaluation-error `.ouput`: Unsupported attribute
              terraform_data has no attribute "ouput"; the closest is "output".
              fix: Change to .output
            main.tf:8 error evaluation-error `.nam`: Unsupported attribute
              The object has no attribute "nam"; the closest is "name".
              fix: Change to .name
            main.tf:9 error invalid-declaration `comand`: A local-exec provisioner has no argument "comand"
              Did you mean "command"?
              fix: Change to command
            main.tf:10 error invalid-declaration `provisioner "local_exec"`: There is no provisioner "local_exec"
              The closest is "local-exec".
            main.tf:12 error invalid-value `"true"`: inline does not have its type
              inline: a list of string is required, not the string "true".
            main.tf:13 error invalid-declaration `connection`: A connection needs host
            main.tf:15 error invalid-declaration `provisioner "file"`: A file provisioner takes exactly one of source, content
              It is validated before any variable has a value, so one that may be null counts as set.
        "#]],
    );
}

#[test]
fn an_apply_evaluates_them_and_cannot_tell_how_they_end() {
    let runs = |provisioner: &str| {
        format!(
            "variable \"v\" {{ default = [] }}\nresource \"terraform_data\" \"a\" {{\n\
            provisioner \"local-exec\" {{\n{provisioner}\n}}\n}}\n\
            #- a.tftest.hcl\nrun \"plan\" {{ command = plan }}\nrun \"apply\" {{}}"
        )
    };
    check_results(
        &runs("command = self.id"),
        expect![[r#"
        run plan pass
        run apply unknown
    "#]],
    );
    check_results(
        &runs("command = self.id\non_failure = continue"),
        expect![[r#"
        run plan pass
        run apply pass
    "#]],
    );
    check_results(
        &runs("command = self.id\nwhen = destroy"),
        expect![[r#"
        run plan pass
        run apply pass
    "#]],
    );
    check_results(
        &runs("command = var.v[0]\non_failure = continue"),
        expect![[r#"
        run plan pass
        run apply fail
    "#]],
    );
}
