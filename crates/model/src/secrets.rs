//! What no output may show, beyond the values that Terraform itself marks.
//!
//! Terraform marks a value only once it is in a sensitive place. We also show where it came from,
//! so [`Secrets::find`] goes back from each such place, through the syntax alone, to the variables,
//! locals, files and literals that feed it. Values from there get `Marks::WITHHELD`, which every
//! display honours, and their text is masked wherever source is quoted.

mod doubt;
mod flow;
mod mixture;
mod parts;
mod quote;
mod reads;
mod shared;
mod sinks;
mod strays;
mod suppliers;
mod wrapped;

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smol_str::SmolStr;
use tfcond_eval::Error;
use tfcond_syntax::Expr;
use tfcond_value::{Cause, PathStep, Reason, Type, Value};

pub use self::doubt::sounds_secret;
use self::flow::Flow;
use self::parts::Parts;
pub use self::quote::Mask;
use self::shared::Claims;
pub use self::shared::SharedSecrets;
use crate::resolver::{CallTree, SourceResolver};
use crate::{ConfiguredScenario, Location, Module, Scenario, Site, SourceFile, Variable};

#[derive(Default)]
pub struct Secrets {
    /// Which parts are secret of an expression's value, or of the variable with this header.
    parts: FxHashMap<Location, Parts>,
    /// The same for what var files, tests and the command line give, by name.
    inputs: FxHashMap<SmolStr, Parts>,
    /// Text that spells out a secret.
    literals: BTreeSet<Location>,
    /// Expressions in which a literal or a file brings in a secret that has no mark yet.
    sources: FxHashSet<Location>,
    /// The names under which a wrapper's files may set a part of a secret.
    wrapper_names: FxHashSet<SmolStr>,
    /// Something is secret, or may have been meant to be.
    is_wary: bool,
    /// What this root finds secret in each file that it reads.
    claims: Claims,
    /// What other roots find secret there besides.
    adopted: Claims,
    /// One more than the revision of the shared secrets at which that was last seen to be all.
    complete_before: AtomicU64,
}

/// All that belongs to one root, and so is searched together.
pub(crate) struct Configuration<'a> {
    pub(crate) resolver: SourceResolver<'a>,
    /// Its roots are the modules whose variables var files and tests set.
    pub(crate) tree: Arc<CallTree>,
    /// Where Terraform runs.
    pub(crate) dir: &'a Path,
    pub(crate) module: &'a Arc<Module>,
    pub(crate) default: &'a Scenario,
    pub(crate) configured: &'a [ConfiguredScenario],
    pub(crate) var_files: Vec<Arc<SourceFile>>,
    /// With their mock files.
    pub(crate) test_files: Vec<Arc<SourceFile>>,
    pub(crate) wrapper_files: &'a [Arc<SourceFile>],
}

impl Secrets {
    pub(crate) fn find(configuration: &Configuration) -> Secrets {
        Flow::run(configuration, Claims::default())
    }

    /// Changes whenever what is secret in the files that `include` picks does.
    pub(crate) fn fingerprint(&self, include: impl Fn(&SourceFile) -> bool) -> u64 {
        let parts = hash_in_any_order(self.parts.iter().filter(|(it, _)| include(&it.file)));
        let literals = hash_in_any_order(self.literals.iter().filter(|it| include(&it.file)));
        let sources = hash_in_any_order(self.sources.iter().filter(|it| include(&it.file)));
        let inputs = hash_in_any_order(self.inputs.iter());
        FxBuildHasher.hash_one((parts, literals, sources, inputs, self.is_wary))
    }

    /// Returns the path to go on with, unless it was known to be secret.
    fn add<'p>(&mut self, location: Location, path: &'p [PathStep]) -> Option<&'p [PathStep]> {
        self.parts.entry(location).or_default().add(path)
    }

    pub fn is_wary(&self) -> bool {
        self.is_wary
    }

    /// What `expr` evaluated to, made safe to show.
    pub fn withhold(
        &self,
        site: &Site,
        expr: &Expr,
        result: Result<Value, Error>,
    ) -> Result<Value, Error> {
        if self.parts.is_empty() {
            return result;
        }
        let location = site.locate(expr.range);
        match (result, self.parts.get(&location)) {
            (Ok(value), Some(parts))
                if !value.is_wholly_known() && self.lacks_quotes(site, expr) =>
            {
                // The reason that it has would name the word.
                let reason = Reason::new(Cause::Mistake, "a sensitive value lacks its quotes");
                Ok(parts.withhold(Value::unknown(Type::Dynamic, reason)))
            }
            (Ok(value), Some(parts)) => Ok(parts.withhold(value)),
            (Err(error), _) if self.sources.contains(&location) => Err(error.withheld()),
            (result, _) => result,
        }
    }

    /// A value of `variable`, made safe to show.
    pub fn withhold_variable(&self, variable: &Variable, value: Value) -> Value {
        match self.parts_of(variable) {
            Some(parts) if variable.marks.is_empty() => parts.withhold(value),
            _ => value,
        }
    }

    /// What a var file, a test or the command line gives for `name`, made safe to show.
    pub fn withhold_input(&self, name: &str, value: Value) -> Value {
        match self.inputs.get(name) {
            Some(parts) => parts.withhold(value),
            None => value,
        }
    }

    /// Whether any part of the variable is secret.
    pub fn is_in(&self, variable: &Variable) -> bool {
        self.parts_of(variable).is_some()
    }

    pub fn is_all_of(&self, variable: &Variable) -> bool {
        self.parts_of(variable).is_some_and(|parts| parts.covers(&[]))
    }

    /// Whether any part is secret of the expression at `location`.
    pub fn is_in_value(&self, location: &Location) -> bool {
        self.parts.contains_key(location)
    }

    fn lacks_quotes(&self, site: &Site, expr: &Expr) -> bool {
        let mut names = expr.descendants().into_iter().filter(|it| it.is_reference());
        names.any(|name| self.literals.contains(&site.locate(name.range)))
    }

    fn parts_of(&self, variable: &Variable) -> Option<&Parts> {
        if self.parts.is_empty() {
            return None;
        }
        self.parts.get(&variable.block.header_location())
    }
}

fn hash_in_any_order(items: impl Iterator<Item = impl Hash>) -> u64 {
    items.map(|item| FxBuildHasher.hash_one(item)).fold(0, u64::wrapping_add)
}
