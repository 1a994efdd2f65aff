//! The real binary, on real files: as a command, and as a language server over standard I/O.

mod check;
mod client;
mod commands;
mod documents;
mod missions;
mod protocol;
mod workspace;

#[path = "../support/folder.rs"]
mod folder;
