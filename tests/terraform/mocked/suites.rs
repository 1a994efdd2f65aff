//! Published suites, as they are and with seeded changes to their modules. See `docs/tests.md`.

use std::path::Path;
use std::{env, fs};

use itertools::Itertools;
use sha2::{Digest, Sha256};
use tfcond_syntax::{ExprKind, Structure};

use super::mutation::mutate;
use super::project::{Answers, Project, Tally};
use super::setting;

#[test]
#[ignore = "needs a folder of checkouts in TFCOND_SUITES"]
#[expect(clippy::print_stderr)]
fn published_suites_agree() {
    let folder = fs::canonicalize(env::var_os("TFCOND_SUITES").expect("TFCOND_SUITES")).unwrap();
    let suites = suites_in(&folder);
    let cache = folder.join(".schemas");
    suites.iter().for_each(|(_, project)| project.fetch_schemas(&cache));
    let compare = |tally: &mut Tally, title: &str, project: &Project| {
        tally.add(title, &recorded_answers(project, &folder), &project.predict(&cache));
    };

    let mut unchanged = Tally::default();
    suites.iter().for_each(|(name, project)| compare(&mut unchanged, name, project));
    eprintln!("As published:\n{unchanged}\n");

    let mut changed = Tally::default();
    let (first, count) = (setting("TFCOND_SEED", 1), setting("TFCOND_COUNT", 100));
    for seed in first..first + count {
        let (name, project) = &suites[seed as usize % suites.len()];
        let (project, change) = mutate(project, seed);
        compare(&mut changed, &format!("seed {seed}, {name}, {change}"), &project);
    }
    eprintln!("With {count} mutations:\n{changed}");

    assert!(unchanged.decided() * 100 >= unchanged.runs * 95, "too few runs are decided");
    assert!(
        unchanged.wrong.is_empty() && changed.wrong.is_empty(),
        "some runs are decided wrongly"
    );
}

fn suites_in(folder: &Path) -> Vec<(String, Project)> {
    let names =
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let suite = |name: String| {
        let mut project = Project::read(&folder.join(&name));
        project
            .0
            .retain(|name, text| !name.ends_with(".tftest.hcl") || text.contains("mock_provider"));
        for (_, text) in project.0.iter_mut().filter(|(name, _)| name.ends_with(".tf")) {
            allow_any_provider_version(text);
        }
        (name, project)
    };
    names.filter(|name| !name.starts_with('.')).sorted().map(suite).collect()
}

/// The mirror has one version of each provider.
fn allow_any_provider_version(text: &mut String) {
    let mut versions = Vec::new();
    for item in tfcond_syntax::parse(text).items {
        let Some(Structure::Block(block)) = &item.structure else { continue };
        for provider in
            block.body.blocks_of("required_providers").flat_map(|it| &it.body.attributes)
        {
            let ExprKind::Object(entries) = &provider.value.kind else { continue };
            let version = entries.iter().find(|it| it.key.as_text() == Some("version"));
            versions.extend(version.map(|it| it.value.range + item.range.start()));
        }
    }
    for range in versions.into_iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(range), "\">= 0\"");
    }
}

/// Terraform is the slow part, so its answers are kept beside the checkouts.
fn recorded_answers(project: &Project, folder: &Path) -> Answers {
    let digest = Sha256::digest(serde_json::to_vec(project).unwrap());
    let name = digest.iter().map(|byte| format!("{byte:02x}")).join("");
    let path = folder.join(".answers").join(name);
    if let Ok(recorded) = fs::read(&path) {
        return serde_json::from_slice(&recorded).unwrap();
    }
    let answers = project.test_with("terraform");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, serde_json::to_vec(&answers).unwrap()).unwrap();
    answers
}
