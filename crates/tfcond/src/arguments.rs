//! The command line.

use std::io;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Parser, ValueEnum};
use itertools::Itertools;
use tfcond_analysis::{Code, CommandInput};

/// Evaluates Terraform's validations, preconditions, postconditions and assertions, with no plan.
#[derive(Parser)]
#[command(name = "tfcond", version)]
pub(crate) enum Command {
    /// Judge every rule in every scenario
    #[command(
        after_help = "Exits with 0 if there is no error, 1 if there is, and 2 if it could not check."
    )]
    Check(CheckArguments),
    /// Predict what `terraform test` will make of each run, with no provider
    #[command(
        after_help = "Exits with 0 if no run fails, 1 if one does or a file has an error, and 2 if \
        it found no run or could not do its job."
    )]
    Test(TestArguments),
    /// Download the remote modules that the roots call, and the schemas of their providers
    #[command(
        after_help = "Runs your terraform or tofu, and writes only to your cache folder, or to \
        TFCOND_CACHE_DIR. Exits with 1 if a module or a schema could not be fetched, and 2 if it could not try."
    )]
    Fetch {
        /// Folders to search for modules, or files whose modules to fetch for
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<PathBuf>,
        /// Fetch branches and version ranges again, however recent the last time was
        #[arg(long)]
        update: bool,
        /// Fetch only modules, and neither download nor start any provider
        #[arg(long)]
        no_schemas: bool,
        /// Where to work. The language server names a folder in the cache, and removes it afterwards
        #[arg(long, hide = true)]
        scratch: Option<PathBuf>,
    },
    /// Evaluate an expression in a module
    Eval(EvalArguments),
    /// Write the passing and failing test runs that a module's validations lack
    #[command(
        after_help = "Never overwrites a file. Exits with 1 if runs are lacking and it found inputs for none, and 2 if the file exists or the module cannot be mocked."
    )]
    GenTests {
        /// The module's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// The file to create [default: DIR/tests/validations.tftest.hcl]
        #[arg(long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// List each module's scenarios and the files behind them
    Scenarios {
        /// Folders to search for modules, or files whose modules to list
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<PathBuf>,
    },
    /// Explain a diagnostic code, or list them all
    Explain {
        /// Such as validation-failed
        #[arg(value_parser = code_parser(), hide_possible_values = true)]
        code: Option<Code>,
    },
    /// Run the language server on standard input and output
    Lsp {
        /// Accepted because editors pass it; there is no other transport
        #[arg(long)]
        stdio: bool,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(crate) struct CheckArguments {
    /// Folders to search for modules, or files to check along with the modules that read them
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) inputs: PlanInputs,
    /// Judge this scenario only (`tfcond scenarios` lists them)
    #[arg(long, value_name = "NAME")]
    pub(crate) scenario: Option<String>,
    /// Do not search for faults in the rules themselves
    #[arg(long)]
    pub(crate) no_probe: bool,
    /// Apply the safe fixes, then report what is left
    #[arg(long)]
    pub(crate) fix: bool,
    /// Exit with 1 on a warning too
    #[arg(long)]
    pub(crate) deny_warnings: bool,
    /// Exit with 1 if something could not be looked at, such as a module that is not installed
    #[arg(long)]
    pub(crate) deny_unchecked: bool,
    /// Leave out the diagnostics that this file records
    #[arg(long, value_name = "FILE")]
    pub(crate) baseline: Option<PathBuf>,
    /// Record today's diagnostics in this file, and exit with 0
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    pub(crate) write_baseline: Option<PathBuf>,
    /// Add a table of each scenario's verdicts, and the causes of the unknown ones
    #[arg(long)]
    pub(crate) summary: bool,
    /// How to write the report
    #[arg(long, value_enum, default_value = "text")]
    pub(crate) format: CheckFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum CheckFormat {
    Text,
    Json,
    Sarif,
    Github,
}

#[derive(Args)]
pub(crate) struct TestArguments {
    /// Folders to search for test files, or test files
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,
    /// Only this test file, named from its module or from the working directory
    #[arg(long = "filter", value_name = "FILE")]
    pub(crate) filters: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) inputs: Inputs,
    /// Write in LCOV format which rules the runs make pass and fail
    #[arg(long, value_name = "FILE")]
    pub(crate) coverage: Option<PathBuf>,
    /// Exit with 1 on a run whose outcome is unknown too
    #[arg(long)]
    pub(crate) deny_unknown: bool,
}

#[derive(Args)]
pub(crate) struct EvalArguments {
    /// Without it, each line of standard input is an expression
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    pub(crate) expression: Option<String>,
    /// The module whose variables and locals the expression sees
    #[arg(long, default_value = ".")]
    pub(crate) dir: PathBuf,
    #[command(flatten)]
    pub(crate) inputs: PlanInputs,
    /// Evaluate with this scenario's inputs (`tfcond scenarios` lists them)
    #[arg(long, value_name = "NAME", conflicts_with_all = INPUT_OPTIONS)]
    pub(crate) scenario: Option<String>,
    /// How to write values; only JSON shows sensitive ones
    #[arg(long, value_enum, default_value = "text")]
    pub(crate) format: EvalFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum EvalFormat {
    Text,
    Json,
}

/// `--var-file` and `--var` in the order given, since the last one wins. clap's derive would keep
/// them apart.
pub(crate) struct Inputs(pub(crate) Vec<CommandInput>);

const INPUT_OPTIONS: [&str; 2] = ["var-file", "var"];

impl Args for Inputs {
    fn augment_args(command: clap::Command) -> clap::Command {
        let [file, variable] =
            INPUT_OPTIONS.map(|it| Arg::new(it).long(it).action(ArgAction::Append));
        command.args([
            file.value_name("FILE")
                .value_parser(PathBufValueParser::new().map(CommandInput::File))
                .help("Load variables from a file, as Terraform's -var-file does"),
            variable
                .value_name("NAME=VALUE")
                .value_parser(parse_variable)
                .help("Set a variable, as Terraform's -var does"),
        ])
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Inputs::augment_args(command)
    }
}

impl FromArgMatches for Inputs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Inputs, clap::Error> {
        let indexed = INPUT_OPTIONS.into_iter().filter_map(|option| {
            Some(matches.indices_of(option)?.zip(matches.get_many::<CommandInput>(option)?))
        });
        let in_order = indexed.flatten().sorted_by_key(|&(index, _)| index);
        Ok(Inputs(in_order.map(|(_, input)| input.clone()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Inputs::from_arg_matches(matches).map(|inputs| *self = inputs)
    }
}

/// The same, and `--state`.
pub(crate) struct PlanInputs(pub(crate) Vec<CommandInput>);

impl Args for PlanInputs {
    fn augment_args(command: clap::Command) -> clap::Command {
        let state = Arg::new("state")
            .long("state")
            .value_name("FILE")
            .value_parser(PathBufValueParser::new().try_map(existing_state))
            .help(
                "Take resource values from a state, or `terraform show -json` of a state or plan",
            );
        Inputs::augment_args(command).arg(state)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        PlanInputs::augment_args(command)
    }
}

impl FromArgMatches for PlanInputs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<PlanInputs, clap::Error> {
        let Inputs(mut inputs) = Inputs::from_arg_matches(matches)?;
        inputs.extend(matches.get_one::<CommandInput>("state").cloned());
        Ok(PlanInputs(inputs))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        PlanInputs::from_arg_matches(matches).map(|inputs| *self = inputs)
    }
}

fn existing_state(path: PathBuf) -> io::Result<CommandInput> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    Ok(CommandInput::State(path))
}

fn parse_variable(assignment: &str) -> Result<CommandInput, &'static str> {
    let (name, value) = assignment.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok(CommandInput::Variable { name: name.into(), value: value.into() })
}

fn code_parser() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.iter().map(|code| code.name())).try_map(|name| {
        Code::ALL.iter().copied().find(|code| code.name() == name).ok_or("no such code")
    })
}
