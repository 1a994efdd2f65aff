//! What `local`, `include`, `dependency`, `feature` and `values` mean.

use smol_str::SmolStr;
use tfcond_eval::{Dialect, Error, ErrorKind, Host, Release, Scope, closest_name};
use tfcond_model::Located;
use tfcond_syntax::{Attribute, Step, StepKind, TextRange};
use tfcond_value::{Cause, Reason, Type, Value};

use super::include::Include;
use super::{ConfigFrame, Stage, Usage, unknown};
use crate::file::Section;
use crate::folder::{STACK_FILE, VALUES_FILE};

const ROOTS: [&str; 5] = ["local", "include", "dependency", "feature", "values"];

/// Where `values` is written.
pub(super) enum ValuesSource<'e> {
    Stack(ConfigFrame<'e>, Option<&'e Located<Attribute>>),
    File(ConfigFrame<'e>),
}

impl Scope for ConfigFrame<'_> {
    fn resolve(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        self.check_root(
            root,
            TextRange::new(range.start(), steps.first().map_or(range.end(), |it| it.range.start())),
        )?;
        if root == "values" {
            return Ok((self.values(), 0));
        }
        if root == "include"
            && let Some(include) = self.unlabelled_include()
        {
            return Ok((self.exposed(include, range)?, 0));
        }
        let Some((name, range)) = steps.first().and_then(|it| Some((step_name(it)?, it.range)))
        else {
            return Ok((self.all_members(root, range), 0));
        };
        Ok((self.member(root, name, range)?, 1))
    }

    fn provider_source(&self, _: &str) -> Option<&str> {
        None
    }

    fn release(&self) -> Release {
        Release::newest(Dialect::Terraform)
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl<'e> ConfigFrame<'e> {
    fn check_root(self, root: &str, range: TextRange) -> Result<(), Error> {
        let detail = match (root, self.stage) {
            ("local" | "include" | "dependency" | "feature", Stage::Includes) => {
                "Terragrunt reads include blocks before anything else. Write the value out."
            }
            ("dependency", Stage::Locals) => {
                "Terragrunt works out locals before it reads dependencies. Use it in inputs."
            }
            _ if ROOTS.contains(&root) => return Ok(()),
            _ => {
                let detail = "Its names start with local, include, dependency, feature or values. \
                              Text needs quotes.";
                let error = unknown_name(range, format!("Terragrunt has no name {root}"), detail);
                return Err(error.with_misspelling(root, closest_name(root, ROOTS)));
            }
        };
        Err(unknown_name(range, format!("{root} cannot be read here"), detail))
    }

    fn member(self, root: &str, name: &str, range: TextRange) -> Result<Value, Error> {
        let found = match root {
            "local" => self.file().locals.get(name).map(|it| self.inside("locals").value(it)),
            "include" => self.include_named(name).map(|it| self.exposed(it, range)).transpose()?,
            "feature" => self.declaration(root, name).map(|(frame, it)| frame.feature(it)),
            _ => self.declaration(root, name).map(|_| dependency(name)),
        };
        if let Some(value) = found {
            return Ok(value);
        }
        if let Some(reason) = self.why_undeclared(root) {
            return Ok(Value::unknown(Type::Dynamic, reason));
        }
        let declared = self.member_names(root);
        let meant = closest_name(name, declared.iter().map(|it| it.as_str()));
        let detail = match meant {
            Some(meant) => format!("Did you mean {meant:?}?"),
            None if root == "local" => {
                "A file sees only the locals that it sets itself.".to_owned()
            }
            None => format!("There is no block {root} {name:?}."),
        };
        let error = unknown_name(range, format!("{root}.{name} is not declared"), &detail);
        Err(error.with_misspelling(name, meant))
    }

    fn all_members(self, root: &str, range: TextRange) -> Value {
        if root == "local" && self.stage == Stage::Locals {
            return unknown(Cause::Unsupported, "a local reads all the locals at once");
        }
        let names = self.member_names(root).into_iter();
        let members = names.filter_map(|it| Some((it.clone(), self.member(root, it, range).ok()?)));
        match self.why_undeclared(root) {
            Some(reason) => Value::open_object(members, reason),
            None => Value::object(members),
        }
    }

    fn member_names(self, root: &str) -> Vec<&'e SmolStr> {
        match root {
            "local" => self.file().locals.keys().collect(),
            "include" => self.includes().iter().map(|it| &it.name).collect(),
            _ => self.declarations(root).into_iter().map(|(_, it)| &it.name).collect(),
        }
    }

    /// Why a member of `root` that we do not find may be no mistake of its own.
    fn why_undeclared(self, root: &str) -> Option<Reason> {
        let owner = self.includer().unwrap_or(self);
        match root {
            "local" | "include" if self.file().has_gaps => Some(self.mistake()),
            "local" | "include" => None,
            // Some releases of Terragrunt pass them on to a file that is read.
            _ if owner.config.usage == Usage::Read => {
                Some(Reason::new(Cause::Undetermined, format!("another file declares the {root}")))
            }
            _ => owner.gap_in_family(),
        }
    }

    /// The blocks of a kind that this file sees, the strongest first.
    fn declarations(self, kind: &str) -> Vec<(ConfigFrame<'e>, &'e Section)> {
        let family = self.includer().unwrap_or(self).family().into_iter().rev();
        let frames = [self.inside(kind)].into_iter().chain(family.filter(|it| it.id != self.id));
        let of_kind = |frame: ConfigFrame<'e>| {
            let sections = frame.file().sections.iter().filter(|it| it.kind() == kind);
            sections.map(move |it| (frame, it))
        };
        frames.flat_map(of_kind).collect()
    }

    pub(super) fn declaration(
        self,
        kind: &str,
        name: &str,
    ) -> Option<(ConfigFrame<'e>, &'e Section)> {
        self.declarations(kind).into_iter().find(|(_, it)| it.name == name)
    }

    fn feature(self, section: &Section) -> Value {
        let value = match section.attribute("default") {
            Some(default) => self.value(default),
            None => unknown(Cause::NoInput, format!("feature.{} has no default", section.name)),
        };
        Value::object([("name", section.name.clone().into()), ("value", value)])
    }

    pub(super) fn include_named(self, name: &str) -> Option<&'e Include> {
        self.includes().iter().find(|it| it.name == name)
    }

    /// What `include` stands for by itself.
    pub(super) fn unlabelled_include(self) -> Option<&'e Include> {
        match self.includes() {
            [only] if only.name.is_empty() => Some(only),
            _ => None,
        }
    }

    fn exposed(self, include: &Include, range: TextRange) -> Result<Value, Error> {
        match self.included(include) {
            Err(reason) => Ok(Value::unknown(Type::Dynamic, reason)),
            Ok(frame) if include.is_exposed => Ok(frame.export()),
            Ok(_) if self.file().has_gaps => Ok(self.broken()),
            Ok(_) => {
                let summary = "This include is not exposed".to_owned();
                Err(unknown_name(range, summary, "Add expose = true to its block."))
            }
        }
    }

    fn values(self) -> Value {
        match self.values_source() {
            Some(ValuesSource::Stack(stack, Some(attribute))) => stack.value(attribute),
            Some(ValuesSource::Stack(stack, None)) if stack.file().has_gaps => stack.broken(),
            Some(ValuesSource::Stack(_, None)) => Value::object::<SmolStr>([]),
            Some(ValuesSource::File(frame)) => frame.export(),
            None => {
                if self.config.usage == Usage::Main {
                    self.evaluation.lacks_values.set(true);
                }
                unknown(Cause::NoInput, "no stack gives this file its values")
            }
        }
    }

    /// Each file has the values of its own folder.
    pub(super) fn values_source(self) -> Option<ValuesSource<'e>> {
        if self.own_dir() == self.config.folder.dir
            && let Some((stack, section)) = self.generating_block()
        {
            return Some(ValuesSource::Stack(stack, section.attribute("values")));
        }
        self.open(&self.own_dir().join(VALUES_FILE), Usage::Read).ok().map(ValuesSource::File)
    }

    /// The `unit` or `stack` block that this folder is generated by.
    pub(super) fn generating_block(self) -> Option<(ConfigFrame<'e>, &'e Section)> {
        let generator = self.config.folder.generator.as_ref()?;
        let path = generator.stack.dir.join(STACK_FILE);
        let stack = self.evaluation.main(&generator.stack, &path).ok()?;
        stack.declaration(generator.kind.keyword(), &generator.name)
    }
}

/// The name in `.name` or `["name"]`.
pub(super) fn step_name(step: &Step) -> Option<&str> {
    match &step.kind {
        StepKind::Attribute(name) => Some(name),
        StepKind::Index(key) => key.as_text(),
        StepKind::Splat(_) => None,
    }
}

/// Never its mocks: a sloppy mock fails before the dependency is applied, and passes after it.
pub(super) fn dependency(name: &str) -> Value {
    let part = |part| (part, unknown(Cause::Provider, format!("it comes from dependency.{name}")));
    Value::object([part("inputs"), part("outputs")])
}

fn unknown_name(range: TextRange, summary: String, detail: &str) -> Error {
    Error::new(range, summary, detail).with_kind(ErrorKind::UnknownName)
}
