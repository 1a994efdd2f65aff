//! A workspace in one string, for tests.
//!
//! A line such as `#- envs/prod.tfvars` starts a file; text before the first is `main.tf`.
//! `$0` marks the cursor.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tfcond_model::wording::excerpt;

use crate::{Analysis, Diagnostic, Judgement, MemorySystem, Settings, TextSize};

pub(crate) const ROOT: &str = "/project";

pub(crate) struct Fixture {
    pub(crate) system: MemorySystem,
    pub(crate) analysis: Analysis,
    pub(crate) cursor: Option<(PathBuf, TextSize)>,
}

impl Fixture {
    pub(crate) fn new(text: &str) -> Fixture {
        let (mut system, mut cursor) = (MemorySystem::default(), None);
        let text = format!("main.tf\n{}", text.trim_start_matches('\n'));
        for file in text.split("\n#- ") {
            let Some((name, contents)) = file.split_once('\n') else { continue };
            let path = Path::new(ROOT).join(name);
            if let Some(offset) = contents.find("$0") {
                cursor = Some((path.clone(), TextSize::new(offset as u32)));
            }
            system.write(path, contents.replace("$0", "") + "\n");
        }
        Fixture { analysis: Analysis::new(Arc::new(system.clone()), settings()), system, cursor }
    }

    pub(crate) fn judgements(&self) -> Vec<Arc<Judgement>> {
        let roots = self.analysis.roots_under(Path::new(ROOT));
        roots.iter().map(|root| self.analysis.judge(root)).collect()
    }

    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        crate::diagnostics(&self.judgements())
    }
}

pub(crate) fn settings() -> Settings {
    Settings {
        folders: vec![ROOT.into()],
        working_dir: ROOT.into(),
        list_values: true,
        ..Settings::default()
    }
}

/// Each diagnostic with the text that it underlines. An echo gets its first line only.
pub(crate) fn render(diagnostics: &[Diagnostic]) -> String {
    let mut text = String::new();
    for it in diagnostics {
        let (place, marked) = (settings().cite(&it.location), excerpt(it.location.text()));
        let severity = if it.is_echo { "echo" } else { it.severity.name() };
        writeln!(text, "{place} {severity} {} `{marked}`: {}", it.code.name(), it.summary).unwrap();
        if !it.is_echo {
            it.detail.lines().for_each(|line| writeln!(text, "  {line}").unwrap());
            it.fixes.iter().for_each(|fix| writeln!(text, "  fix: {}", fix.title).unwrap());
        }
    }
    text
}
