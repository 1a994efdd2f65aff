//! A module: what the configuration files of one folder declare.

mod call;
mod cycles;
mod definition;
mod forms;
mod half_typed;
pub(crate) mod language;
mod lower;
mod moves;
mod output;
mod resolve;
mod resource;
mod rule;
pub(crate) mod schema;
mod secrecy;
mod settings;
mod sources;
pub(crate) mod test_language;
#[cfg(test)]
mod tests;
mod variable;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smol_str::SmolStr;
use tfcond_eval::{Dialect, Feature};
use tfcond_syntax::{Attribute, Block, Step};

pub use self::call::ModuleCall;
pub(crate) use self::call::local_path;
pub(crate) use self::definition::{DUPLICATE, Definition, invalid, nested_type};
pub use self::output::Output;
pub use self::resolve::iterator_name;
pub use self::resource::{Repeat, Resource};
pub use self::rule::{Rule, RuleKind};
use self::schema::{Checker, SoundBlocks};
pub(crate) use self::secrecy::{SECRECY_FLAGS, SecretStarts};
pub(crate) use self::settings::BUILT_IN_PROVIDER;
pub(crate) use self::variable::settle_constant;
pub use self::variable::{Rejection, Variable};
use crate::source::has_word;
use crate::{Code, Diagnostic, Located, Location, ResourceAddress, SourceFile, Target};

/// Keeps the order of declaration, and lets a [`Symbol`] be an index.
pub type Table<K, V> = IndexMap<K, V, FxBuildHasher>;

#[derive(Default)]
pub struct Module {
    pub dir: PathBuf,
    pub files: Vec<Arc<SourceFile>>,
    pub variables: Table<SmolStr, Variable>,
    pub locals: Table<SmolStr, Located<Attribute>>,
    pub resources: Table<ResourceAddress, Resource>,
    pub calls: Table<SmolStr, ModuleCall>,
    pub outputs: Table<SmolStr, Output>,
    pub checks: Table<SmolStr, Located<Block>>,
    pub rules: Vec<Rule>,
    /// The source of each required provider, by its local name.
    pub providers: FxHashMap<SmolStr, SmolStr>,
    /// Each constraint on a provider's version, with the provider's local name.
    pub(crate) provider_constraints: Vec<(SmolStr, SmolStr)>,
    /// Each source that is written with its host, with the provider's local name.
    pub(crate) hosted_providers: Vec<(SmolStr, SmolStr)>,
    /// Each `required_version`, and the `opentofu` of each `language` block.
    pub required_versions: Vec<Located<Attribute>>,
    /// It has a backend or a provider configuration, as only a root module should.
    pub is_deployable: bool,
    /// It has a `cloud` block or a backend of any kind.
    pub keeps_state: bool,
    /// Its state is kept elsewhere: it has a `cloud` block, or a backend other than a bare `local`.
    pub has_backend: bool,
    /// What it uses that not every release has.
    pub features: Vec<(Feature, Location)>,
    /// Its features and those of its functions, once asked for.
    pub(crate) needs: OnceLock<Vec<Feature>>,
    /// Where the search for secrets starts in it, once asked for.
    pub(crate) secret_starts: OnceLock<SecretStarts>,
    /// The indexes of its calls, each after those whose outputs it reads.
    pub(crate) call_order: Vec<usize>,
    pub imports: Vec<Located<Block>>,
    pub(crate) moves: Vec<Located<Block>>,
    pub(crate) provider_blocks: Vec<Located<Block>>,
    /// What is wrong whatever the inputs are.
    pub problems: Vec<Diagnostic>,
    /// Each `moved` block whose `from` is still declared. Terraform minds that only in an instance.
    pub(crate) blocked_moves: Vec<Diagnostic>,
    /// An edge leads from a symbol to each one that it waits for. A variable waits for what its
    /// validations read.
    pub(crate) graph: Arc<cycles::Graph<Symbol>>,
    /// The same in more detail.
    waits: cycles::Waits,
    /// The graph has one, which Terraform may or may not mind.
    has_cycle: bool,
    /// The called modules decide whether it does.
    may_cycle_through_calls: bool,
    sound_blocks: SoundBlocks,
    has_unreadable_file: bool,
    /// A wrapper adds files that we do not have.
    is_partial: bool,
    /// The top-level blocks whose header makes no sense.
    strays: Vec<Location>,
}

/// Something that a module can refer to or attach a rule to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Symbol {
    Variable(usize),
    Local(usize),
    Resource(usize),
    Call(usize),
    Output(usize),
    Check(usize),
    Workspace,
    /// The test run that an assertion belongs to.
    Run,
    /// An expression that belongs to no declaration.
    Console,
}

impl Module {
    /// The module that `files` make together, each parsed or else the reason why not. What its
    /// `earlier` version made of a block that is still there is not worked out again.
    pub(crate) fn new(
        dir: &Path,
        files: Vec<Result<Arc<SourceFile>, Diagnostic>>,
        dialect: Dialect,
        earlier: &Module,
    ) -> Module {
        Module::default().with_files(dir, files, dialect, earlier)
    }

    /// The same where there are more files, which may declare anything.
    pub(crate) fn partial(
        dir: &Path,
        files: Vec<Result<Arc<SourceFile>, Diagnostic>>,
        dialect: Dialect,
        earlier: &Module,
    ) -> Module {
        Module { is_partial: true, ..Module::default() }.with_files(dir, files, dialect, earlier)
    }

    pub(crate) fn empty(dir: &Path) -> Module {
        Module { dir: dir.to_owned(), ..Module::default() }
    }

    fn with_files(
        self,
        dir: &Path,
        files: Vec<Result<Arc<SourceFile>, Diagnostic>>,
        dialect: Dialect,
        earlier: &Module,
    ) -> Module {
        let (files, problems): (Vec<_>, Vec<_>) = files.into_iter().partition_result();
        let mut module = Module { dir: dir.to_owned(), files, problems, ..self };
        module.reserve_like(earlier);
        module.has_unreadable_file = !module.problems.is_empty();
        module.problems.extend(module.files.iter().flat_map(SourceFile::syntax_problems));
        let mut checker = Checker::default();
        for file in &module.files {
            checker.file_after(file, &language::CONFIGURATION, &earlier.sound_blocks);
        }
        settings::read(&mut module, &mut checker);
        module.provider_blocks = module.blocks_of("provider");
        for definition in definition::collect(&mut module, dialect) {
            lower::declare(&mut module, earlier, &definition, dialect, &mut checker);
        }
        secrecy::doubt_redeclared(&mut module);
        moves::read(&mut module, &mut checker);
        resolve::references(&mut module, earlier, &mut checker);
        sources::check(&module, dialect, &mut checker);
        module.problems.extend(checker.problems);
        module.features = checker.features;
        module.sound_blocks = checker.sound_blocks;
        cycles::connect(&mut module, earlier);
        cycles::find(&mut module);
        for (index, rule) in module.rules.iter_mut().enumerate() {
            rule.check_after(earlier.rules.get(index), &module.variables);
        }
        module
    }

    fn reserve_like(&mut self, other: &Module) {
        self.variables.reserve(other.variables.len());
        self.locals.reserve(other.locals.len());
        self.resources.reserve(other.resources.len());
        self.outputs.reserve(other.outputs.len());
        self.rules.reserve(other.rules.len());
    }

    /// The declaration that `target` names.
    pub fn symbol(&self, target: &Target) -> Option<Symbol> {
        match target {
            Target::Variable(name) => self.variables.get_index_of(*name).map(Symbol::Variable),
            Target::Local(name) => self.locals.get_index_of(*name).map(Symbol::Local),
            Target::Call(name) => self.calls.get_index_of(*name).map(Symbol::Call),
            Target::Resource(address) => self.resources.get_index_of(address).map(Symbol::Resource),
            Target::Workspace => Some(Symbol::Workspace),
            _ => None,
        }
    }

    /// The declaration that a reference names.
    pub fn referent(&self, root: &str, steps: &[Step]) -> Option<Symbol> {
        let (target, _) = Target::parse(root, steps).ok()?;
        self.symbol(&target)
    }

    /// How `symbol` is written in a reference, such as `var.region`.
    pub fn address(&self, symbol: Symbol) -> String {
        match symbol {
            Symbol::Variable(index) => format!("var.{}", key(&self.variables, index)),
            Symbol::Local(index) => format!("local.{}", key(&self.locals, index)),
            Symbol::Resource(index) => key(&self.resources, index).to_string(),
            Symbol::Call(index) => format!("module.{}", key(&self.calls, index)),
            Symbol::Output(index) => format!("output.{}", key(&self.outputs, index)),
            Symbol::Check(index) => format!("check.{}", key(&self.checks, index)),
            Symbol::Workspace => "terraform.workspace".to_owned(),
            Symbol::Run => "run".to_owned(),
            Symbol::Console => "the expression".to_owned(),
        }
    }

    pub fn declaration(&self, symbol: Symbol) -> Option<Location> {
        Some(match symbol {
            Symbol::Variable(index) => self.variables[index].block.header_location(),
            Symbol::Local(index) => self.locals[index].name_location(),
            Symbol::Resource(index) => self.resources[index].block.header_location(),
            Symbol::Call(index) => self.calls[index].block.header_location(),
            Symbol::Output(index) => self.outputs[index].block.header_location(),
            Symbol::Check(index) => self.checks[index].header_location(),
            Symbol::Workspace | Symbol::Run | Symbol::Console => return None,
        })
    }

    pub fn repeat(&self, symbol: Symbol) -> &Repeat {
        match symbol {
            Symbol::Resource(index) => &self.resources[index].repeat,
            Symbol::Call(index) => &self.calls[index].repeat,
            _ => &Repeat::Once,
        }
    }

    /// The names of the resources that have the mode and type of `address`.
    pub(crate) fn resources_like(
        &self,
        address: &ResourceAddress,
    ) -> impl Iterator<Item = &SmolStr> {
        let is_like = |it: &&ResourceAddress| it.mode == address.mode && it.kind == address.kind;
        self.resources.keys().filter(is_like).map(|it| &it.name)
    }

    /// About what it costs to keep an instance's values and verdicts, in steps of evaluation.
    pub(crate) fn steps_per_instance(&self) -> usize {
        let declarations = self.variables.len()
            + self.locals.len()
            + self.resources.len()
            + self.calls.len()
            + self.outputs.len();
        5 * declarations + Rule::STEPS_PER_VERDICT * self.rules.len()
    }

    /// Whether `name` may be declared in text that could not be read.
    pub(crate) fn may_hide(&self, name: &str) -> bool {
        self.is_partial || self.broken_text_may_hide(name) || self.has_nameless_block()
    }

    fn broken_text_may_hide(&self, name: &str) -> bool {
        self.has_unreadable_file
            || self.files.iter().any(|file| file.may_hide(name))
            || self.strays.iter().any(|stray| has_word(stray.text(), name))
    }

    /// The well-formed top-level blocks of a kind, with those of override files last.
    pub(crate) fn blocks_of(&self, kind: &str) -> Vec<Located<Block>> {
        let blocks = self.files.iter().flat_map(|file| file.blocks_of(kind));
        let mut blocks: Vec<_> = blocks.filter(|it| language::CONFIGURATION.takes(it)).collect();
        blocks.sort_by_key(definition::is_in_override);
        blocks
    }

    /// The problem with setting `name`, if this module, which is shown as `label`, has no such variable.
    pub(crate) fn undeclared_input(
        &self,
        attribute: &Located<Attribute>,
        label: &str,
    ) -> Option<Diagnostic> {
        let name = attribute.name.text.as_str();
        if self.variables.contains_key(name) || self.may_hide(name) {
            return None;
        }
        let summary = format!("{label} has no variable {name:?}");
        let problem = Diagnostic::new(Code::UndeclaredInput, attribute.name_location(), summary);
        Some(problem.suggesting(name, self.variables.keys().map(SmolStr::as_str)))
    }
}

fn key<K, V>(table: &Table<K, V>, index: usize) -> &K {
    table.get_index(index).expect("a symbol indexes the module that made it").0
}
