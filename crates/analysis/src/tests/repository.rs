//! After edits that change how a repository hangs together, its roots are those of a cold start.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;

use crate::fixture::{ROOT, render, settings};
use crate::{Analysis, Changes, MemorySystem};

const PORT: &str = r#"variable "port" {
  validation {
    condition     = var.port > 80
    error_message = "Port ${var.port}."
  }
}
"#;

/// Each file with the texts that it can have. The empty one stands for no file.
const FILES: [(&str, &[&str]); 9] = [
    ("modules/app/port.tf", &[PORT]),
    (
        "modules/app/more.tf",
        &["", "locals { a = var.extra }", "terraform {\n backend \"s3\" {}\n}"],
    ),
    ("modules/app/envs/dev.tfvars", &["", "port = 1", "other = 2"]),
    ("modules/prod.tfvars", &["", "port = 3"]),
    (
        "live/terragrunt.hcl",
        &["inputs = { prot = 4 }", "terraform { source = \"../modules/app\" }"],
    ),
    (
        "live/a/terragrunt.hcl",
        &[
            "terraform { source = \"../../modules/app\" }\ninputs = { port = 5 }",
            "terraform { source = \"../../modules/app\" }\ninputs = { port = 90 }",
            "include { path = find_in_parent_folders() }\nterraform { source = \"../../modules/app\" }",
            "inputs = { port = 6 }",
        ],
    ),
    ("live/a/extra.tf", &["", "variable \"extra\" { default = 1 }"]),
    ("live/a/terraform.tfvars", &["", "port = 7"]),
    (
        "live/b/terragrunt.hcl",
        &["", "include { path = find_in_parent_folders() }", "locals { port = 8 }"],
    ),
];

#[test]
fn random_changes_to_units_libraries_and_var_files() {
    for seed in 0..30 {
        let (mut rng, mut system) = (Rng::with_seed(seed), MemorySystem::default());
        FILES.iter().for_each(|file| _ = rewrite(&mut system, file, &mut rng));
        let mut analysis = Analysis::new(Arc::new(system.clone()), settings());
        for step in 0..25 {
            let cold = Analysis::new(Arc::new(system.clone()), settings());
            assert_eq!(everything(&analysis), everything(&cold), "seed {seed}, step {step}");
            let changes = rewrite(&mut system, rng.choice(&FILES).unwrap(), &mut rng);
            analysis = analysis.after(Arc::new(system.clone()), &changes);
        }
    }
}

fn rewrite(system: &mut MemorySystem, (name, texts): &(&str, &[&str]), rng: &mut Rng) -> Changes {
    let (path, text) = (Path::new(ROOT).join(name), rng.choice(*texts).unwrap());
    let was_there = system.files.remove(&path).is_some();
    if !text.is_empty() {
        system.write(&path, format!("{text}\n"));
    }
    Changes { edited: vec![path], rearranged: was_there == text.is_empty() }
}

fn everything(analysis: &Analysis) -> String {
    let roots = analysis.roots_under(ROOT.as_ref());
    let judgements: Vec<_> = roots.iter().map(|root| analysis.judge(root)).collect();
    let owners = FILES.map(|(name, _)| analysis.root_of(&Path::new(ROOT).join(name)));
    format!("{roots:?}\n{owners:?}\n{}", render(&crate::diagnostics(&judgements)))
}
