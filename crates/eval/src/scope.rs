//! What an expression can see of the world.

use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use tfcond_syntax::{For, Step, TextRange};
use tfcond_value::{Fingerprint, Reason, Value};

use crate::{CallError, CallResult, CostlyExpressions, Error, Function, Release, StepBudget};

pub trait Scope {
    /// The value of a free name such as `var` or `aws_instance`, and how many of the following
    /// steps that used up. `range` covers the name and all the steps.
    ///
    /// Terraform looks names up before it evaluates, so neither `try` nor a branch that is not
    /// taken hides an error of the kind [`Other`](crate::ErrorKind::Other) from here.
    fn resolve(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error>;

    /// The source of a provider in `required_providers`, such as `hashicorp/assert`.
    fn provider_source(&self, local_name: &str) -> Option<&str>;

    fn release(&self) -> Release;

    fn host(&self) -> &dyn Host;

    /// Set only in the scopes that `templatefile` and `templatestring` make.
    fn enclosing_template(&self) -> Option<EnclosingTemplate> {
        None
    }

    /// Whether to cut a long `for` into sections for [`Host::recall`] to keep. Their keys resolve
    /// every name in it, whether or not a round comes to that.
    fn keeps_sections_of(&self, _: &For) -> bool {
        false
    }
}

/// A scope that changes only what names mean, and takes all else from the scope around it.
pub trait NestedScope {
    fn outer(&self) -> &dyn Scope;

    /// Stands for [`Scope::resolve`].
    fn look_up(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error>;

    /// Stands for [`Scope::enclosing_template`].
    fn template(&self) -> Option<EnclosingTemplate> {
        self.outer().enclosing_template()
    }

    /// Whether every name means what it does in the outer scope.
    fn is_transparent(&self) -> bool {
        false
    }
}

impl<T: NestedScope> Scope for T {
    fn resolve(
        &self,
        root: &str,
        steps: &[Step],
        range: TextRange,
    ) -> Result<(Value, usize), Error> {
        self.look_up(root, steps, range)
    }

    fn provider_source(&self, local_name: &str) -> Option<&str> {
        self.outer().provider_source(local_name)
    }

    fn release(&self) -> Release {
        self.outer().release()
    }

    fn host(&self) -> &dyn Host {
        self.outer().host()
    }

    fn enclosing_template(&self) -> Option<EnclosingTemplate> {
        self.template()
    }

    fn keeps_sections_of(&self, it: &For) -> bool {
        self.is_transparent() && self.outer().keeps_sections_of(it)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct EnclosingTemplate {
    pub(crate) depth: usize,
    pub(crate) may_read_files: bool,
}

/// Paths are as the configuration wrote them, relative to the root module.
pub trait Host {
    fn read(&self, path: &str) -> Result<Arc<[u8]>, FileError>;

    /// The regular files under `dir`, relative to it and with `/`. Those directly in it have depth 1.
    fn files_under(&self, dir: &str, max_depth: Option<usize>) -> Result<Vec<String>, FileError>;

    fn root_dir(&self) -> &Path;

    fn home_dir(&self) -> Option<&Path>;

    fn now(&self) -> SystemTime;

    /// What evaluations against this host may spend together.
    fn budget(&self) -> Option<&StepBudget> {
        None
    }

    /// The result and the steps of some `work`, such as a call that reads files: what `compute`
    /// gives, or gave before if the files are the same. A `None` is never kept.
    fn recall(
        &self,
        _work: Fingerprint,
        compute: &mut dyn FnMut() -> Option<(Value, usize)>,
    ) -> Option<(Value, usize)> {
        compute()
    }

    /// Is `Some` if it keeps the results that it is asked to [`share`](Host::share).
    fn costly_expressions(&self) -> Option<&CostlyExpressions> {
        None
    }

    /// What `compute` gives, or gave before for the same `key`. A `None` is never kept.
    fn share(
        &self,
        _key: Fingerprint,
        compute: &mut dyn FnMut() -> Option<Value>,
    ) -> Option<Value> {
        compute()
    }

    /// What it adds to the built-in functions, or puts in their place.
    fn functions(&self) -> &'static [Function] {
        &[]
    }

    /// Computes one of its own functions, which is declared with [`Function::BY_HOST`] as its body.
    fn call(&self, name: &str, _arguments: &[Value]) -> CallResult {
        Err(CallError::new(format!("{name} is not available here")))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileError {
    NotFound,
    NotAFile,
    /// Terraform might be able to read it, so the call is unknown.
    Unavailable(Reason),
}
