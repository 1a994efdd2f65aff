//! The functions that Terragrunt adds to Terraform's.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tfcond_eval::{CallError, CallResult, FileError, Function};
use tfcond_model::paths::{file_name, join, relative, repository};
use tfcond_model::{FileAccess, System};
use tfcond_value::{Cause, Marks, Reason, Type, Value};

use super::{ConfigFrame, EnvDefaults, Progress, Stage, Usage};

/// As [`tfcond_eval::declare`], but a body also gets the place of the call.
macro_rules! declare_with_frame {
    ($($(#[doc = $help:literal])+ $name:ident $parameters:tt -> $returns:ident $(($element:ident))?
        = $body:expr;)*) => {
        mod declared {
            tfcond_eval::declare! {$(
                $(#[doc = $help])+
                $name $parameters -> $returns $(($element))? = tfcond_eval::Function::BY_HOST;
            )*}
        }

        pub(super) fn call(frame: ConfigFrame, name: &str, arguments: &[Value]) -> CallResult {
            let body: fn(ConfigFrame, &[Value]) -> CallResult = match name {
                $(stringify!($name) => $body,)*
                _ => unreachable!("only declared functions are called"),
            };
            body(frame, arguments)
        }
    };
}

declare_with_frame! {
    /// The nearest file or folder of this name above the unit, or else the fallback.
    find_in_parent_folders(name: string [OPTIONAL], fallback: string [OPTIONAL]) -> string = find_above;
    /// The unit's folder. In a file given to `read_terragrunt_config`, that file's folder.
    get_terragrunt_dir() -> string = |frame, _| Ok(path_value(frame.terragrunt_dir()));
    /// The unit's folder, whichever file asks.
    get_original_terragrunt_dir() -> string = |frame, _| Ok(path_value(&frame.config.folder.dir));
    /// The folder of the included file.
    get_parent_terragrunt_dir(include: string [OPTIONAL]) -> string =
        |frame, it| Ok(path_value(included_dir(frame, it)?));
    /// The way from the included file's folder to the unit.
    path_relative_to_include(include: string [OPTIONAL]) -> string =
        |frame, it| Ok(relative(frame.terragrunt_dir(), included_dir(frame, it)?).into());
    /// The way from the unit to the included file's folder.
    path_relative_from_include(include: string [OPTIONAL]) -> string =
        |frame, it| Ok(relative(included_dir(frame, it)?, frame.terragrunt_dir()).into());
    /// The top of the Git repository.
    get_repo_root() -> string = |frame, _| Ok(path_value(&repository_root(frame)?));
    /// The way from the top of the Git repository to the unit.
    get_path_from_repo_root() -> string =
        |frame, _| Ok(relative(frame.terragrunt_dir(), &repository_root(frame)?).into());
    /// The way from the unit to the top of the Git repository.
    get_path_to_repo_root() -> string =
        |frame, _| Ok(relative(&repository_root(frame)?, frame.terragrunt_dir()).into());

    /// The blocks and attributes of another Terragrunt file, or the fallback if there is none.
    read_terragrunt_config(path: string, fallback: any [OPTIONAL ANYTHING]) -> any = read_config;
    /// What a var file sets, as JSON text.
    read_tfvars_file(path: string) -> string = read_variables;
    /// The path, unchanged. Tells Terragrunt that the unit depends on that file.
    mark_as_read(path: string) -> string = |_, it| Ok(it[0].clone());
    /// An environment variable, or the default if it is not set.
    get_env(name: string, default: string [OPTIONAL]) -> string = environment_variable;
    /// The value, which tfcond then does not show. Terraform gets it as plain text.
    sensitive(value: any [ANYTHING]) -> any = |_, it| Ok(it[0].clone().with_marks(Marks::WITHHELD));

    /// The Terraform command that is being run, which for tfcond is `plan`.
    get_terraform_command() -> string = |_, _| Ok("plan".into());
    /// The Terraform commands that take `-var` and `-var-file`.
    get_terraform_commands_that_need_vars() -> list(string) =
        |_, _| words("apply console destroy import plan push refresh");
    /// The Terraform commands that take `-input`.
    get_terraform_commands_that_need_input() -> list(string) =
        |_, _| words("apply import init plan refresh");
    /// The Terraform commands that take `-lock-timeout`.
    get_terraform_commands_that_need_locking() -> list(string) =
        |_, _| words("apply destroy import plan refresh taint untaint");
    /// The Terraform commands that take `-parallelism`.
    get_terraform_commands_that_need_parallelism() -> list(string) =
        |_, _| words("apply plan destroy");
    /// The value of Terragrunt's `--source` option, which for tfcond is empty.
    get_terragrunt_source_cli_flag() -> string = |_, _| Ok("".into());

    /// What a command prints. tfcond never runs it.
    run_cmd(arguments: any [VARIADIC ANYTHING]) -> string =
        |_, _| undetermined("it comes from run_cmd, which tfcond never runs");
    /// The text of a file that SOPS has encrypted. tfcond never decrypts it.
    sops_decrypt_file(path: string [ANYTHING]) -> string =
        |_, _| undetermined("it comes from sops_decrypt_file, and tfcond decrypts nothing");
    /// The alias of the current AWS account. tfcond never asks for it.
    get_aws_account_alias() -> string = from_aws;
    /// The ID of the current AWS account. tfcond never asks for it.
    get_aws_account_id() -> string = from_aws;
    /// The ARN of the current AWS identity. tfcond never asks for it.
    get_aws_caller_identity_arn() -> string = from_aws;
    /// The user ID of the current AWS identity. tfcond never asks for it.
    get_aws_caller_identity_user_id() -> string = from_aws;

    /// The operating system that Terragrunt runs on. Unknown until then.
    get_platform() -> string = from_the_run;
    /// The options that Terraform is run with. Unknown until then.
    get_terraform_cli_args() -> list(string) = from_the_run;
    /// The folder in Terragrunt's cache where Terraform runs. Unknown until then.
    get_working_dir() -> string = from_the_run;
    /// The patterns of the errors that Terragrunt retries, which depend on its release.
    get_default_retryable_errors() -> list(string) = from_the_run;
    /// The time at which Terragrunt runs, in RFC 3339 form. Unknown until then.
    timestamp() -> string = from_the_run;
    /// A random UUID. Unknown until Terragrunt runs.
    uuid() -> string = from_the_run;
    /// A salted hash of the text. Unknown until Terragrunt runs.
    bcrypt(text: string, cost: number [OPTIONAL]) -> string = from_the_run;

    /// Whether a version meets a constraint such as `>= 1.2`. tfcond does not work it out.
    constraint_check(version: string, constraint: string) -> bool = unsupported;
    /// The maps, merged at every depth. It is an experiment, which tfcond does not work out.
    deep_merge(maps: any [VARIADIC ANYTHING]) -> any = unsupported;
    /// The files that match a pattern, on which the unit then depends. tfcond does not list them.
    mark_glob_as_read(arguments: string [VARIADIC]) -> list(string) = unsupported;
}

/// Terragrunt's own functions, and those of Terraform's that work differently in it.
pub fn functions() -> &'static [Function] {
    static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(declared::functions);
    &FUNCTIONS
}

/// Why `get_env` does not know the variable `name`.
pub(crate) fn unset_variable(name: &str) -> Reason {
    Reason::new(Cause::NoInput, format!("the environment variable {name} is not set"))
}

fn text(arguments: &[Value], index: usize) -> Option<&str> {
    arguments.get(index)?.as_str()
}

fn path_value(path: &Path) -> Value {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}

fn words(text: &str) -> CallResult {
    Ok(Value::list(Type::String, text.split(' ').map(Value::from)))
}

fn undetermined(why: &str) -> CallResult {
    Err(CallError::Unknown(Reason::new(Cause::Undetermined, why)))
}

fn from_aws(_: ConfigFrame, _: &[Value]) -> CallResult {
    undetermined("only AWS knows it, and tfcond opens no connection")
}

fn from_the_run(_: ConfigFrame, _: &[Value]) -> CallResult {
    undetermined("it is decided when Terragrunt runs")
}

fn unsupported(_: ConfigFrame, _: &[Value]) -> CallResult {
    let why = "it comes from a function of Terragrunt's that tfcond does not work out";
    Err(CallError::Unknown(Reason::new(Cause::Unsupported, why)))
}

fn find_above(frame: ConfigFrame, arguments: &[Value]) -> CallResult {
    let name = text(arguments, 0).filter(|it| !it.is_empty());
    if let Some(found) = frame.find_above(name) {
        return Ok(path_value(&found));
    }
    if let Some(fallback) = arguments.get(1) {
        return Ok(fallback.clone());
    }
    // It is no mistake if the file may yet be made in one of these folders.
    let start = frame.terragrunt_dir();
    for dir in start.ancestors().skip(1).take_while(|dir| dir.starts_with(frame.boundary())) {
        let candidate = frame.candidate_in(dir, name);
        if let Err(FileError::Unavailable(reason)) = frame.read_file(&candidate.to_string_lossy()) {
            return Err(CallError::Unknown(reason));
        }
    }
    let (name, start) = (name.unwrap_or("terragrunt.hcl"), frame.shown_path(start));
    Err(CallError::new(format!("there is no {name} in any folder above {}", start.display())))
}

/// The folder of the included file that the arguments name, or of the only one.
fn included_dir<'e>(frame: ConfigFrame<'e>, arguments: &[Value]) -> Result<&'e Path, CallError> {
    if frame.is_included() || frame.stage == Stage::Includes {
        return Ok(frame.own_dir());
    }
    let include = match (frame.includes(), text(arguments, 0)) {
        ([], _) => return Ok(frame.own_dir()),
        ([only], _) => only,
        (_, Some(name)) => frame
            .include_named(name)
            .ok_or_else(|| CallError::at(0, format!("there is no block include {name:?}")))?,
        (_, None) => return Err(CallError::new("with several includes, it needs the name of one")),
    };
    frame.included(include).map(ConfigFrame::own_dir).map_err(CallError::Unknown)
}

fn repository_root(frame: ConfigFrame) -> Result<PathBuf, CallError> {
    let root = repository(frame.reader(), frame.boundary()).ok_or_else(|| {
        CallError::Unknown(Reason::new(Cause::Undetermined, "the unit is in no Git repository"))
    })?;
    Ok(root.to_owned())
}

impl<'e> ConfigFrame<'e> {
    /// The file that a function is given the path of. A folder stands for the unit in it.
    pub(super) fn read_config(self, path: &str) -> Result<ConfigFrame<'e>, FileError> {
        let path = join(self.terragrunt_dir(), path);
        match self.open(&path, Usage::Read) {
            Err(FileError::NotAFile) => {
                self.open(&self.config.folder.unit_file_in(self.reader(), &path), Usage::Read)
            }
            opened => opened,
        }
    }

    pub(super) fn read_var_file(self, path: &str) -> Result<ConfigFrame<'e>, FileError> {
        self.open(&join(self.terragrunt_dir(), path), Usage::VarFile)
    }
}

fn read_config(frame: ConfigFrame, arguments: &[Value]) -> CallResult {
    let file = match (frame.read_config(text(arguments, 0).unwrap_or_default()), arguments.get(1)) {
        (Ok(file), _) => file,
        (Err(FileError::NotFound), Some(fallback)) => return Ok(fallback.clone()),
        (Err(error), _) => return Err(unreadable(frame, arguments, error)),
    };
    if file.config.progress.get() == Progress::UnderWay {
        let name = file_name(&file.config.path);
        return Err(CallError::at(
            0,
            format!("reading {name} leads back to this call, without end"),
        ));
    }
    Ok(file.export())
}

fn read_variables(frame: ConfigFrame, arguments: &[Value]) -> CallResult {
    let file = frame.read_var_file(text(arguments, 0).unwrap_or_default());
    let variables = file.map_err(|error| unreadable(frame, arguments, error))?.export();
    if let Some(unknown) = variables.first_unknown() {
        return Err(CallError::Unknown(unknown.reason.clone()));
    }
    Ok(Value::from(variables.to_json().unwrap_or_default()).with_marks(variables.deep_marks()))
}

fn unreadable(frame: ConfigFrame, arguments: &[Value], error: FileError) -> CallError {
    if let FileError::Unavailable(reason) = error {
        return CallError::Unknown(reason);
    }
    let path = join(frame.terragrunt_dir(), text(arguments, 0).unwrap_or_default());
    CallError::at(0, format!("there is no file at {}", frame.shown_path(&path).display()))
}

fn environment_variable(frame: ConfigFrame, arguments: &[Value]) -> CallResult {
    let (evaluation, name) = (frame.evaluation, text(arguments, 0).unwrap_or_default());
    if let Some(value) = evaluation.env.get(name) {
        return Ok(value.as_str().into());
    }
    if let Some(value) = evaluation.reader.env(name) {
        return Ok(Value::from(value).with_marks(Marks::WITHHELD));
    }
    match arguments.get(1) {
        Some(default) if evaluation.defaults == EnvDefaults::Taken => {
            evaluation.assumed_env.borrow_mut().push(name.into());
            Ok(default.clone())
        }
        _ => Err(CallError::Unknown(unset_variable(name))),
    }
}
