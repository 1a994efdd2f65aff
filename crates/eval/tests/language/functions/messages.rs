use expect_test::expect;

use super::check;

#[test]
fn errors_say_what_and_where() {
    check(expect![[r#"
        yamldecode("a: 1\nb: [é, *c]") ⇒ The "yaml" argument of yamldecode is invalid: at line 2, column 8 of the YAML, no anchor has this name.
        yamldecode("a:\n\tb: 1") ⇒ The "yaml" argument of yamldecode is invalid: at line 2, column 1 of the YAML, a tab cannot indent. Use spaces.
        jsondecode("{\n  \"a\": 1,\n}") ⇒ The "json" argument of jsondecode is invalid: at line 2, column 9 of the JSON, JSON allows no comma after the last element.
        csvdecode("a,b\n1,2\n3") ⇒ The "csv" argument of csvdecode is invalid: at line 3, column 2 of the CSV, the row does not have as many fields as the header.
        regex("^(?!a)", "b") ⇒ The "pattern" argument of regex is invalid: Terraform's patterns have no look-ahead.
        regex("^a", "b") ⇒ The call to regex fails: the pattern does not match the string "b".
        format("%d", 1.5) ⇒ The "values" argument of format is invalid: `%d` needs a whole number, not the number 1.5.
        format("100%", 1) ⇒ The "format" argument of format is invalid: a `%` must start a placeholder such as `%s` or `%d`; write `%%` for a percent sign.
        cidrsubnet("10.0.0.0/24", 2, 4) ⇒ The "subnet" argument of cidrsubnet is invalid: 2 more bits give the subnets 0 to 3.
        cidrsubnets("10.0.0.0/24", 1, 1, 1) ⇒ The "bits" argument of cidrsubnets is invalid: 10.0.0.0/24 has no room left for a /25.
        timeadd("2030-01-01T00:00:00Z", "1d") ⇒ The "duration" argument of timeadd is invalid: a duration such as "1h30m", of under 292 years and with no unit above hours, is required, not the string "1d".
        formatdate("YYYY-MM-DDThh", "2030-01-01T00:00:00Z") ⇒ The "format" argument of formatdate is invalid: `T` is not a date or time field; put literal letters in single quotes.
        file("none.txt") ⇒ The "path" argument of file is invalid: there is no file at "none.txt".
        templatefile("name.tftpl", {}) ⇒ The call to templatefile fails: its text has an error at line 2, column 11. The call passes no variable named name to the template.
        templatefile("name.tftpl", { name = null }) ⇒ The call to templatefile fails: its text has an error at line 2, column 11. The "string" argument of upper is invalid: it must not be null.
    "#]]);
}

#[test]
fn errors_withhold_sensitive_values() {
    check(expect![[r#"
        regex("^a", sensitive("secret")) ⇒ The call to regex fails: the details could reveal a sensitive or ephemeral value.
        file(sensitive("none.txt")) ⇒ The "path" argument of file is invalid: the details could reveal a sensitive or ephemeral value.
        templatefile("name.tftpl", { name = [sensitive("secret")] }) ⇒ The call to templatefile fails: the details could reveal a sensitive or ephemeral value.
        [for it in [sensitive("$${secret}")] : templatestring(it, {})] ⇒ The call to templatestring fails: the details could reveal a sensitive or ephemeral value.
        format("%d", [sensitive("secret")]) ⇒ The "values" argument of format is invalid: the details could reveal a sensitive or ephemeral value.
    "#]]);
}
