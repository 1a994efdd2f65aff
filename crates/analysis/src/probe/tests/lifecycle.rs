//! The probe over a series of edits.

use std::path::Path;
use std::sync::{Arc, Barrier};
use std::thread;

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

#[test]
fn an_edit_gets_its_verdicts_while_a_probe_is_under_way() {
    let mut fixture = probing(&faulty());
    let judgement = fixture.analysis.judge(Path::new(ROOT));
    let earlier = fixture.analysis.after(Arc::new(fixture.system.clone()), &Changes::default());
    let (started, may_end) = (Barrier::new(2), Barrier::new(2));
    let hold_up = || {
        started.wait();
        may_end.wait();
        true
    };
    let failures = thread::scope(|scope| {
        scope.spawn(|| earlier.probe(&judgement, &hold_up));
        started.wait();
        edit(
            &mut fixture,
            &(faulty() + &module("default = 0", "var.y > 0").replace("\"x\"", "\"y\"")),
        );
        let diagnostics = fixture.diagnostics();
        may_end.wait();
        diagnostics
    });
    assert!(!failures.is_empty() && failures.iter().all(|it| it.code == Code::ValidationFailed));
}
