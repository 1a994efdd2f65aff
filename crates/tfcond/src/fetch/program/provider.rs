//! Has the program install one provider, print its schemas, and validate their trials.
//!
//! The generated file has no backend and no provider block, so nothing asks for credentials.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;
use tfcond_model::{PrintedProvider, ProviderRequirement};
use tfcond_value::Quoted;

use super::{Program, readable};

const LOCAL_NAME: &str = "wanted";

/// Its files go when it is dropped.
pub(in crate::fetch) struct InstalledProvider<'a> {
    program: &'a Program,
    scratch: TempDir,
    source: &'a str,
}

#[derive(Deserialize)]
struct PrintedVersions {
    provider_selections: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct PrintedSchemas {
    provider_schemas: BTreeMap<String, PrintedProvider>,
}

#[derive(Default, Deserialize)]
struct PrintedValidation {
    diagnostics: Vec<PrintedDiagnostic>,
}

#[derive(Deserialize)]
struct PrintedDiagnostic {
    summary: String,
}

impl Program {
    pub(in crate::fetch) fn install<'a>(
        &'a self,
        scratch: TempDir,
        requirement: &'a ProviderRequirement,
    ) -> Result<InstalledProvider<'a>> {
        self.furnish(scratch.path(), &configuration(requirement))?;
        // With its checksums, no program runs that the user's own `init` would refuse.
        if let Some(lock) = &requirement.lock {
            fs::write(scratch.path().join(".terraform.lock.hcl"), fs::read(&lock.file)?)?;
        }
        let installed = InstalledProvider { program: self, scratch, source: &requirement.source };
        installed.output_of(&["init", "-backend=false", "-input=false", "-no-color"])?;
        Ok(installed)
    }
}

impl InstalledProvider<'_> {
    pub(in crate::fetch) fn version(&self) -> Result<String> {
        let printed: PrintedVersions = self.json_of(&["version", "-json"])?;
        self.own(printed.provider_selections).context("no version was installed")
    }

    pub(in crate::fetch) fn schemas(&self) -> Result<PrintedProvider> {
        let printed: PrintedSchemas =
            self.json_of(&["providers", "schema", "-json", "-no-color"])?;
        let mut provider = self.own(printed.provider_schemas).context("no schema was printed")?;
        let complaints = self.complaints_about_trials(&provider)?;
        provider.learn_choices(&complaints);
        Ok(provider)
    }

    fn complaints_about_trials(&self, provider: &PrintedProvider) -> Result<Vec<String>> {
        let mut trials = provider.trials(LOCAL_NAME).peekable();
        if trials.peek().is_none() {
            return Ok(Vec::new());
        }
        for (name, text) in trials {
            fs::write(self.scratch.path().join(name), text)?;
        }
        // It is meant to fail. If it says nothing that we can read, the schema serves without it.
        let transcript = self.program.run(self.scratch.path(), &["validate", "-json"])?;
        let printed: PrintedValidation =
            serde_json::from_str(&transcript.output).unwrap_or_default();
        Ok(printed.diagnostics.into_iter().map(|it| it.summary).collect())
    }

    fn own<T>(&self, by_address: BTreeMap<String, T>) -> Option<T> {
        let mut entries = by_address.into_iter();
        entries.find(|(address, _)| address.ends_with(self.source)).map(|(_, entry)| entry)
    }

    fn json_of<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T> {
        serde_json::from_str(&self.output_of(arguments)?).with_context(|| {
            let program = self.program.path.display();
            format!("cannot read the output of `{program} {}`", arguments.join(" "))
        })
    }

    fn output_of(&self, arguments: &[&str]) -> Result<String> {
        let transcript = self.program.run(self.scratch.path(), arguments)?;
        ensure!(transcript.has_succeeded, readable(&transcript.errors));
        Ok(transcript.output)
    }
}

fn configuration(requirement: &ProviderRequirement) -> String {
    let source = requirement.hosted_source.as_ref().unwrap_or(&requirement.source);
    let mut arguments = format!("source = {}", Quoted(source));
    let ceiling = requirement.ceiling();
    if !ceiling.is_empty() {
        arguments += &format!(", version = {}", Quoted(&ceiling));
    }
    format!(
        "terraform {{\n  required_providers {{\n    {LOCAL_NAME} = {{ {arguments} }}\n  }}\n}}\n"
    )
}
