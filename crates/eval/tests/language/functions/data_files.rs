use expect_test::{Expect, expect};
use tfcond_eval::{Format, Outline};
use tfcond_value::PathStep;

/// Each line of the snapshot is a dotted path, then `=>` and the key and the value that it finds.
fn check(format: Format, text: &str, expect: Expect) {
    let outline = Outline::new(text, format).unwrap();
    let answer = |path: &str| {
        let step = |it: &str| it.parse().map_or(PathStep::Key(it.into()), PathStep::Index);
        let found = outline.locate(&path.split('.').map(step).collect::<Vec<_>>());
        let key = found.key.map_or("", |key| &text[key]);
        format!("{path} => {} steps, {key:?}, {:?}\n", found.steps, &text[found.value])
    };
    let paths = expect.data().lines().filter_map(|line| line.split_whitespace().next());
    expect.assert_eq(&paths.map(answer).collect::<String>());
}

#[test]
fn yaml() {
    let text = "\u{feff}é: &base\r\n  size: 1 # small\r\n  zones: [a, \"b\"]\r\n\r\n\
                web:\n  <<: *base\n  size: 2\n  on:\n  - {x: ~}\n  -\n\
                copy: *base\nscript: |\n  echo";
    check(
        Format::Yaml,
        text,
        expect![[r#"
            é => 1 steps, "é", "&base\r\n  size: 1 # small\r\n  zones: [a, \"b\"]"
            web.size => 2 steps, "size", "2"
            web.zones.1 => 3 steps, "", "\"b\""
            web.true.0.x => 4 steps, "x", "~"
            web.true.1 => 3 steps, "", ""
            web.true.7.x => 2 steps, "on", "- {x: ~}"
            copy.size => 2 steps, "size", "1"
            script => 1 steps, "script", "|\n  echo"
        "#]],
    );
}

#[test]
fn json() {
    check(
        Format::Json,
        r#" {"é": [1.50, {"\u0061": null}], "b": "first", "b": "last"} "#,
        expect![[r#"
            é.0 => 2 steps, "", "1.50"
            é.1.a => 3 steps, "\"\\u0061\"", "null"
            é.a => 1 steps, "\"é\"", "[1.50, {\"\\u0061\": null}]"
            b => 1 steps, "\"b\"", "\"last\""
            0 => 0 steps, "", "{\"é\": [1.50, {\"\\u0061\": null}], \"b\": \"first\", \"b\": \"last\"}"
        "#]],
    );
}

#[test]
fn nothing_is_found_in_text_that_does_not_decode() {
    assert!(Outline::new("a: [", Format::Yaml).is_none());
    assert!(Outline::new("{", Format::Json).is_none());
}

#[test]
fn an_edit_inside_a_long_value_leaves_its_other_members_shared() {
    let list: String = (0..2000).map(|port| format!("  - port: {port}\n")).collect();
    let yaml = format!("version: 1\nservices:\n{list}");
    let list = Vec::from_iter((0..2000).map(|port| format!("    {{ \"port\": {port} }}")));
    let json = format!("{{\n  \"services\": [\n{}\n  ]\n}}\n", list.join(",\n"));
    for (text, format) in [(yaml, Format::Yaml), (json, Format::Json)] {
        let place_of_last = |text: &str| {
            let services = Outline::new(text, format).unwrap().value().attribute("services");
            let last = services.unwrap().element(1999).unwrap();
            (last.as_entries().unwrap().as_ptr(), last)
        };
        assert_eq!(place_of_last(&text), place_of_last(&text.replacen(": 7", ": 8", 1)));
    }
}
