//! The cases in `tests/providers`, whose answers need the schemas of real providers.

use tempfile::TempDir;

use super::project::Project;
use crate::answers::differences;
use crate::recorded_cases;

#[test]
fn every_case_gives_its_recorded_answers_with_schemas() {
    let caches = TempDir::new().unwrap();
    for (folder, mut expected) in recorded_cases::in_folder("providers") {
        let cache = caches.path().join(if expected.fetch { "fetched" } else { "empty" });
        expected.env.insert("TFCOND_CACHE_DIR".into(), cache.to_string_lossy().into());
        let project = Project::read(&folder);
        if expected.fetch {
            project.fetch_schemas(&cache);
        }
        // Deep in this repository, it would be a module whose callers choose the provider's version.
        assert_eq!(differences(project.write().path(), &expected), [""; 0], "{folder:?}");
    }
}

#[test]
fn terraform_gives_the_recorded_runs() {
    let cases = recorded_cases::in_folder("providers");
    for (folder, expected) in cases.iter().filter(|(_, it)| !it.runs.is_empty()) {
        let answers = Project::read(folder).test_with("terraform");
        for run in &expected.runs {
            let answer = &answers[&format!("{}::{}", run.filename, run.name)];
            assert_eq!(answer.status, run.status, "{folder:?}: {run:?}");
        }
    }
}
