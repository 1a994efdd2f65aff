//! Conversion and rendering. The evaluator's tests cover what expressions can reach.

use expect_test::expect;
use tfcond_value::{
    AttributeType, Cause, Constraint, Defaults, Marks, PathStep, Reason, Type, Value, convert,
    is_convertible, unify,
};

fn random_value(random: &mut fastrand::Rng, depth: u32) -> Value {
    let count = random.usize(..3);
    let value = match random.u32(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::NULL,
        1 => random.bool().into(),
        2 => random.i32(0..3).into(),
        3 => ["1", "true", "a"][count].into(),
        4 => Value::unknown(Type::String, Reason::new(Cause::Inherent, "it is unset")),
        5 | 6 => Value::tuple((0..count).map(|_| random_value(random, depth - 1))),
        _ => Value::object(
            ["a", "b"][..count].iter().map(|&it| (it, random_value(random, depth - 1))),
        ),
    };
    let collection = [Type::list, Type::set, Type::map][random.usize(..3)](Type::Dynamic);
    convert(&value, &collection).unwrap_or(value)
}

fn assert_well_typed(value: &Value) {
    for part in value.values() {
        assert!(value.ty().element().is_none_or(|it| *it == part.ty()), "{value:?}");
        assert_well_typed(part);
    }
}

#[test]
fn conversion_agrees_with_types() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let (value, other) = (random_value(&mut random, 3), random_value(&mut random, 3));
        let ty = unify([value.ty(), other.ty()]).unwrap_or(other.ty());
        let Ok(converted) = convert(&value, &ty) else { continue };
        assert!(is_convertible(&value.ty(), &ty), "{value:?} to {ty}");
        assert!(ty.has_dynamic() || converted.ty() == ty, "{value:?} to {ty}");
        assert_well_typed(&converted);
        assert_eq!(convert(&converted, &converted.ty()), Ok(converted));
    }
}

#[test]
fn a_value_that_has_the_type_is_shared() {
    let list = Value::list(Type::String, ["a".into()]);
    let converted = convert(&Value::object([("list", list.clone()), ("n", 1.into())]), &wanted());
    let inner = converted.unwrap().attribute("list").unwrap();
    assert!(std::ptr::eq(inner.as_elements().unwrap(), list.as_elements().unwrap()));
    assert!(size_of::<Value>() <= 32);
}

fn wanted() -> Type {
    Type::object([("list", Type::list(Type::String)), ("n", Type::String)])
}

#[test]
fn errors_lead_to_the_part_at_fault_unless_it_is_marked() {
    let list = Value::tuple(["a".into(), Value::object([("key", 1.into())])]);
    let object = Value::object([("list", list), ("n", 1.into())]);
    let error = convert(&object, &wanted()).unwrap_err();
    assert_eq!(error.path, [PathStep::Key("list".into()), PathStep::Index(1)]);
    expect!["at .list[1], a string is required, not the object { key = 1 }"]
        .assert_eq(&error.to_string());
    let error = convert(&object.with_marks(Marks::SENSITIVE), &wanted()).unwrap_err();
    expect!["the contents of a sensitive value do not fit the required type"]
        .assert_eq(&error.to_string());
    let error = convert(&Value::from("a").with_marks(Marks::SENSITIVE), &wanted()).unwrap_err();
    expect!["an object is required, not a sensitive value"].assert_eq(&error.to_string());
}

#[test]
fn an_open_object_of_indices_reads_as_a_list() {
    let entries = (0..11).map(|index: usize| (index.to_string(), Value::from(index)));
    let list = Value::open_object(entries, Reason::new(Cause::Provider, "the provider decides"));
    expect!["[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10] (as configured)"]
        .assert_eq(&list.display().to_string());
}

#[test]
fn an_open_object_converts_to_its_known_attributes() {
    let reason = Reason::new(Cause::Provider, "the provider decides");
    let open = Value::open_object([("n", Value::loose(1.into(), reason.clone()))], reason);
    expect![[r#"{ list = (unknown list of string), n = "1" }"#]]
        .assert_eq(&convert(&open, &wanted()).unwrap().display().to_string());
}

fn sample() -> Value {
    Value::object([
        ("a key", Value::from("${x}\n\u{1b}\u{202e}é")),
        ("empty", Value::tuple([])),
        ("nested", Value::tuple([Value::object([("n", Value::NULL)])])),
        ("numbers", Value::tuple((0..5).map(Value::from))),
        ("secret", Value::from("hunter2").with_marks(Marks::SENSITIVE)),
    ])
}

#[test]
fn rendering() {
    expect![[r#"
        {
          "a key" = "$${x}\n\u001b\u202eé"
          empty = []
          nested = [
            {
              n = null
            },
          ]
          numbers = [0, 1, 2, 3, 4]
          secret = (sensitive value)
        }"#]]
    .assert_eq(&sample().pretty().to_string());
    expect![[r#"{ "a key" = "$${x}\n\u001b\u202eé", empty = [], nested = [{ n = null }], numbers = [0, 1, … 3 more], … 1 more }"#]].assert_eq(&sample().display().budget(90).to_string());
    expect![[r#""éééééééééééééééééééééééééééééé" … 70 more"#]]
        .assert_eq(&Value::from("é".repeat(100)).display().budget(30).to_string());
    assert!(!format!("{:?}", sample()).contains("hunter2"));
}

#[test]
fn json() {
    let json: serde_json::Value = serde_json::from_str(&sample().to_json().unwrap()).unwrap();
    assert_eq!(json["a key"], "${x}\n\u{1b}\u{202e}é");
    assert_eq!(json["secret"], "hunter2");
    expect![[r#"["object",{"list":["list","string"],"n":"string"}]"#]]
        .assert_eq(&wanted().to_json().to_string());
    assert_eq!(
        Value::tuple([Value::unknown(Type::Bool, Reason::new(Cause::Undetermined, "no"))])
            .to_json(),
        None
    );
}

#[test]
fn a_long_collection_converts_alike_whether_or_not_its_elements_are_shared() {
    let attribute = |name: &str, ty, optional| AttributeType { name: name.into(), ty, optional };
    let element = Type::object_with_optional(vec![
        attribute("port", Type::Number, false),
        attribute("tier", Type::String, true),
    ]);
    let of_element =
        Defaults::Object { values: vec![("tier".into(), "gold".into())], nested: Vec::new() };
    let defaults = Defaults::Collection(Box::new(of_element));
    let services = |last: &str| {
        let ports = (0..40).map(|port| Value::from(port.to_string())).chain([last.into()]);
        let secret = Value::from("x").with_marks(Marks::SENSITIVE);
        Vec::from_iter(ports.map(|port| Value::object([("port", port), ("more", secret.clone())])))
    };
    for ty in [Type::list(element.clone()), Type::set(element.clone()), Type::map(element)] {
        let constraint = Constraint { ty, defaults: defaults.clone() };
        for last in ["80", "eighty"] {
            let shared = services(last);
            let alone = constraint.convert(&Value::tuple(services(last)));
            assert_eq!(alone.is_ok(), last == "80" && !matches!(constraint.ty, Type::Map(_)));
            for _ in 0..2 {
                assert_eq!(constraint.convert(&Value::tuple(shared.clone())), alone);
            }
        }
    }
}
