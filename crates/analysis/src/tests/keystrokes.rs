//! Typing a line into a real file, key by key, never panics and ends where it started.
//!
//! `TFCOND_REPLAY=FOLDER` replays that module instead of the repository's cases, and more of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use fastrand::Rng;
use walkdir::WalkDir;

use crate::fixture::{ROOT, render, settings};
use crate::{Analysis, Changes, MemorySystem, TextSize};

#[test]
fn retyping_lines() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let (folders, lines) = match env::var_os("TFCOND_REPLAY") {
        Some(folder) => (vec![PathBuf::from(folder)], 60),
        None => (fs::read_dir(cases).unwrap().map(|it| it.unwrap().path()).collect(), 2),
    };
    assert!(!folders.is_empty());
    for folder in folders {
        let (mut system, mut rng) = (load(&folder), Rng::with_seed(1));
        let mut analysis = Analysis::new(Arc::new(system.clone()), settings());
        let before = shown(&analysis);
        for _ in 0..lines {
            analysis = retype(analysis, &mut system, &mut rng);
            assert_eq!(shown(&analysis), before, "{folder:?}");
        }
    }
}

fn retype(mut analysis: Analysis, system: &mut MemorySystem, rng: &mut Rng) -> Analysis {
    let (path, bytes) = rng.choice(&system.files).unwrap();
    let (path, Ok(text)) = (path.clone(), String::from_utf8(bytes.to_vec())) else {
        return analysis;
    };
    let Some((middle, _)) = rng.choice(text.match_indices(['=', ':']).collect::<Vec<_>>()) else {
        return analysis;
    };
    let start = text[..middle].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[middle..].find('\n').map_or(text.len(), |length| middle + length);
    for cut in (start..=end).filter(|&cut| text.is_char_boundary(cut)) {
        system.write(&path, [&text[..cut], &text[end..]].concat());
        let changes = Changes { edited: vec![path.clone()], rearranged: false };
        analysis = analysis.after(Arc::new(system.clone()), &changes);
        shown(&analysis);
        analysis.hover(&path, TextSize::new(cut as u32));
    }
    analysis
}

fn load(folder: &Path) -> MemorySystem {
    let mut system = MemorySystem::default();
    for path in WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path()) {
        let is_input = path.extension().and_then(|it| it.to_str()).is_some_and(|extension| {
            ["tf", "tofu", "tfvars", "hcl", "json", "yaml"].contains(&extension)
        });
        if is_input && !path.ends_with("expected.json") {
            system.write(
                Path::new(ROOT).join(path.strip_prefix(folder).unwrap()),
                fs::read(&path).unwrap(),
            );
        }
    }
    system
}

fn shown(analysis: &Analysis) -> String {
    render(&crate::diagnostics(&[analysis.judge(ROOT.as_ref())]))
}
