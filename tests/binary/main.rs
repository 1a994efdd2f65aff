//! The real binary, on real files: as a command, and as a language server over standard I/O.

mod assistance;
mod baseline;
mod cases;
mod check;
mod codes;
mod commands;
mod documents;
mod fetch;
mod fix;
mod gen_tests;
mod layers;
#[cfg(unix)]
mod links;
mod missions;
mod mistakes;
mod previews;
mod probe;
mod protocol;
mod reports;
mod saved_files;
mod secrets;
mod settings;
mod shapes;
mod spellings;
mod state;
mod test_command;
mod test_runs;
mod units;
mod walk;
mod workspace;

#[path = "../support/client.rs"]
mod client;
#[path = "../support/folder.rs"]
mod folder;
#[path = "../support/cases.rs"]
mod recorded_cases;
#[path = "../support/shapes.rs"]
#[expect(dead_code, reason = "shared with the benchmark")]
mod shape_writers;
