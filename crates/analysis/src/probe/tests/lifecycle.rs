//! The probe over a series of edits.

use std::path::Path;
use std::sync::Arc;

use super::{module, probed, probing};
use crate::fixture::{Fixture, ROOT};

use crate::{Changes, Code};

fn faulty() -> String {
    module("type = list(number); description = \"Sizes\"", "var.x[0] > 0")
}

fn edit(fixture: &mut Fixture, text: &str) {
    let path = Path::new(ROOT).join("main.tf");
    fixture.system.write(&path, text);
    let changes = Changes { edited: vec![path], rearranged: false };
    fixture.analysis = fixture.analysis.after(Arc::new(fixture.system.clone()), &changes);
}

#[test]
fn a_warning_stays_until_the_next_probe_ends() {
    let mut fixture = probing(&faulty());
    probed(&fixture.analysis);
    for (text, remains) in [
        (faulty().replace("> 0", "> 1"), true),
        (faulty().replace("list(number)", "tuple([number])"), false),
    ] {
        edit(&mut fixture, &text);
        let judgement = fixture.analysis.judge(Path::new(ROOT));
        fixture.analysis.probe(&judgement, &|| true);
        assert!(judgement.awaits_probe());
        assert_eq!(fixture.diagnostics()[0].code, Code::ConditionCanCrash);
        assert_eq!(!probed(&fixture.analysis).is_empty(), remains);
    }
}
