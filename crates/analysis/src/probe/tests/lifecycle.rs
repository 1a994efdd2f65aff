//! The probe over a series of edits.

use std::path::Path;
use std::sync::Arc;

use super::{module, probed, probing};
use crate::fixture::{Fixture, ROOT, render};
use crate::probe::fault::Fault;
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

fn cached(fixture: &Fixture) -> Vec<Arc<[Fault]>> {
    fixture.analysis.judge(Path::new(ROOT)).probe.memory.lock().faults.values().cloned().collect()
}

#[test]
fn an_edit_elsewhere_probes_nothing_again() {
    let mut fixture = probing(&faulty());
    probed(&fixture.analysis);
    let before = cached(&fixture);
    let moved = format!("locals {{ a = 1 }}\n{}", faulty().replace("Sizes", "All the sizes"));
    edit(&mut fixture, &moved);
    assert_eq!(render(&probed(&fixture.analysis)), render(&probed(&probing(&moved).analysis)));
    assert!(Arc::ptr_eq(&before[0], &cached(&fixture)[0]));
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
        assert_eq!(cached(&fixture).len(), 1);
    }
}
