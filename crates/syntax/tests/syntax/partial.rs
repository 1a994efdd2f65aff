//! Expressions that are cut short.

use tfcond_syntax::PartialExpr;

#[test]
fn an_expression_cut_after_any_operand_is_finished() {
    for text in [
        "f(X, [X, { a = X, (X) : X\n b = X ? X : X }])[X].b",
        "[\n  for k, v in X : X ? (X ? X : X) : X # ]\n  if X\n]",
        "{ for k, v in X ? X : X : X => X... if /* } */ X }",
        r#""é\"$${ ${X} %{ for a in X ~} %{~ if X }${"${X}"}%{ else }${X}%{ endif }%{ endfor }${X}""#,
        "f(<<-EOT\r\n  \" ${X}\r\n  EOT\r\n, provider::a::b(X))",
    ] {
        for (index, _) in text.match_indices('X') {
            let typed = &text[..=index];
            assert!(PartialExpr::read(typed).and_then(|it| it.expression()).is_some(), "{typed}");
        }
    }
}

#[test]
fn comments_and_later_lines_are_no_part_of_it() {
    for text in ["a # b", "[a /* b", "a &&\n b", "\"a\n b", "a)"] {
        assert!(PartialExpr::read(text).is_none(), "{text}");
    }
}

#[test]
fn open_calls_know_their_argument() {
    let prefix = PartialExpr::read(r#"f(g(1, 2), [3, 4], "a, ${provider::p::h(5, "#).unwrap();
    assert_eq!(Vec::from_iter(prefix.calls()), [("provider::p::h", 1), ("f", 2)]);
}
