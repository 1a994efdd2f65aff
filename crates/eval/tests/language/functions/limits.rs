use expect_test::expect;

use super::{check, check_in};
use crate::World;

#[test]
fn what_we_cannot_compute_is_unknown_even_inside_can() {
    check(expect![[r#"
        can(format("%999999999d", 1)) ⇒ unknown, because the formatted text would be too long
        can(indent(1e15, "a\nb")) ⇒ unknown, because a value exceeds the limit of 4 million elements or 128 MB of text
        can(base64gzip("a")) ⇒ unknown, because only Go's compressor gives the exact bytes of base64gzip
        can(textencodebase64("é", "IBM437")) ⇒ unknown, because tfcond lacks a part of this character set
        can(yamldecode("[!a, b]")) ⇒ unknown, because the YAML has a tag that may end in a comma, which tfcond cannot read
        can(fileset(".", "[a")) ⇒ unknown, because the pattern of fileset is malformed
    "#]]);
}

#[test]
fn long_input() {
    let world = World { text: "a".repeat(60_000), ..World::default() };
    check_in(
        &world,
        expect![[r#"
        jsondecode(replace(text, "a", "[")) ⇒ unknown, because the data is nested over 128 levels deep
        yamldecode(replace(text, "a", "[")) ⇒ unknown, because the data is nested over 128 levels deep
        provider::a::valid_yaml(replace(text, "a", "[")) ⇒ unknown, because the data is nested over 128 levels deep
        regex(replace(text, "a", "("), "a") ⇒ unknown, because the regular expression, or its search, is too large
        replace(text, "", text) ⇒ unknown, because a value exceeds the limit of 4 million elements or 128 MB of text
        length(regexall("a{7}", text)) ⇒ 8571
        regex("(a*)(a{3})$", text)[1] ⇒ "aaa"
    "#]],
    );
}

#[test]
fn alias_bomb() {
    let level = |level| format!("l{}: &l{0} [{}]\n", level + 1, format!("*l{level},").repeat(9));
    let text = "l0: &l0 x\n".to_owned() + &(0..20).map(level).collect::<String>();
    check_in(
        &World { text, ..World::default() },
        expect![[r#"
        yamldecode(text) ⇒ unknown, because the YAML's aliases stand for over a million values
    "#]],
    );
}

/// Also guards the ways around the YAML parser's own panics.
#[test]
fn scrambled_text_never_panics() {
    let pieces: Vec<_> =
        "a 1 é \n \r \t \u{feff} \u{2028} : - , [ ] { } ( ) # & * ! | > ' \" ? % \\ $ + . T"
            .split(' ')
            .chain([" ", ": ", "\n  ", "!!str", "|\n a", "\\u", "\\p", "(?", "[:"])
            .collect();
    let source = r#"[can(yamldecode(text)), can(jsondecode(text)), can(csvdecode(text)),
        can(regexall(text, text)), can(replace(text, "/(.)/", text)), can(format(text, 1)),
        can(formatdate(text, "2030-01-01T00:00:00Z")), can(timeadd(text, text)),
        can(cidrhost(text, 1)), can(uuidv5(text, text)), can(fileset(text, text))]"#;
    let expr = tfcond_syntax::parse_expression(source).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let text: String = (0..rng.u8(..8)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let world = World { text, ..World::default() };
        assert!(tfcond_eval::evaluate(&expr, &world).is_ok(), "{:?}", world.text);
    }
}
