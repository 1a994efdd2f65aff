//! Has Terraform judge many tries in one plan. Each is a file, so a diagnostic tells its try.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::excerpt::Excerpt;
use crate::inputs::Inputs;
use crate::program;

pub(crate) const BATCH_SIZE: usize = 250;

pub(crate) struct Try<'a> {
    pub(crate) excerpt: &'a Excerpt<'a>,
    pub(crate) inputs: Inputs,
}

/// Ordered from the one that counts most.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Answer {
    /// Something that the rule waits for fails.
    NotReached,
    Error,
    Fail(String),
    Pass,
}

/// A module of tries.
pub(crate) struct Batch {
    pub(crate) dir: TempDir,
    /// Where each try's rule ends.
    last_lines: Vec<usize>,
}

impl Batch {
    pub(crate) fn new(tries: &[Try]) -> Batch {
        let dir = TempDir::with_prefix("tfcond-").unwrap();
        let (mut inputs, mut last_lines) = (Inputs::new(), Vec::new());
        for (index, it) in tries.iter().enumerate() {
            let (text, last_line) = it.excerpt.render(&format!("t{index}_"));
            fs::write(dir.path().join(format!("{index}.tf")), text).unwrap();
            last_lines.push(last_line);
            let prefixed = |(name, value): (_, &Json)| (format!("t{index}_{name}"), value.clone());
            inputs.extend(it.inputs.iter().map(prefixed));
        }
        let inputs = Json::from(inputs).to_string().replace(",\"t", ",\n\"t");
        fs::write(dir.path().join("terraform.tfvars.json"), inputs).unwrap();
        Batch { dir, last_lines }
    }

    /// An error while validating keeps Terraform from planning the other tries. So it plans again
    /// without the tries that have one.
    pub(crate) fn answers(self, program: &str) -> Vec<Answer> {
        let dir = self.dir.path();
        let validated = program::run(program, dir, &["validate", "-json"]);
        let validated: Json = serde_json::from_slice(&validated.stdout).unwrap();
        let mut answers = self.read(validated["diagnostics"].as_array().unwrap());
        for index in answers.keys() {
            fs::remove_file(dir.join(format!("{index}.tf"))).unwrap();
        }
        let log = program::run(program, dir, &["plan", "-json", "-input=false"]).stdout;
        let lines = serde_json::Deserializer::from_slice(&log).into_iter::<Json>();
        let diagnostics: Vec<_> = lines.map(|it| it.unwrap()["diagnostic"].take()).collect();
        answers.extend(self.read(&diagnostics));
        (0..self.last_lines.len()).map(|it| answers.remove(&it).unwrap_or(Answer::Pass)).collect()
    }

    fn read(&self, diagnostics: &[Json]) -> BTreeMap<usize, Answer> {
        let mut answers = BTreeMap::new();
        for diagnostic in diagnostics.iter().filter(|it| it["severity"] == "error") {
            let detail = diagnostic["detail"].as_str().unwrap();
            let range = &diagnostic["range"];
            let (answer, file, line) = match detail.rsplit_once("validation rule at ") {
                Some((before, place)) => {
                    let (file, rest) = place.split_once(':').unwrap();
                    let message = before.rsplit_once("\n\n").unwrap().0.to_owned();
                    (Answer::Fail(message), file, rest.split(',').next().unwrap().parse().unwrap())
                }
                None => {
                    let is_failure = diagnostic["summary"] == "Resource precondition failed";
                    let answer =
                        if is_failure { Answer::Fail(detail.into()) } else { Answer::Error };
                    let line = range["start"]["line"].as_u64().expect(detail) as usize;
                    (answer, range["filename"].as_str().unwrap(), line)
                }
            };
            let index: usize = file.trim_end_matches(".tf").parse().expect(detail);
            let answer = if line <= self.last_lines[index] { answer } else { Answer::NotReached };
            let earlier = answers.remove(&index).unwrap_or(Answer::Pass);
            answers.insert(index, answer.min(earlier));
        }
        answers
    }
}
