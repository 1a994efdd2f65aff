//! The language server: documents, protocol and scheduling. Knows nothing about Terraform's
//! semantics.
//!
//! One thread reads messages and applies edits to the [`session`] in order. Each of the
//! [`requests`] is answered from a [`snapshot`] on a thread pool. The [`worker`] judges snapshots
//! and is the only publisher of diagnostics.

mod disk_cache;
mod document;
mod fetch;
mod focus;
mod folders;
mod framing;
mod hints;
mod overlay;
mod position;
mod progress;
mod publisher;
mod requests;
mod server;
mod session;
mod snapshot;
mod status;
mod test_file;
mod test_runs;
mod to_protocol;
mod transport;
mod uri;
mod worker;

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::Arc;

use tfcond_analysis::{STACK_BYTES, System};

pub use crate::fetch::{FetchEnd, FetchJob, Fetcher};

/// Serves one client until it sends `exit` or closes `input`.
pub fn serve(
    input: impl Read + Send + 'static,
    output: impl Write,
    disk: Arc<dyn System>,
    fetcher: Fetcher,
) -> io::Result<ExitCode> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).build()?;
    let status = runtime.block_on(async {
        let (service, socket) = server::service(disk, fetcher);
        transport::run(input, output, service, socket).await
    });
    // A request that is still being evaluated must not hold up the exit.
    runtime.shutdown_background();
    status
}

#[cfg(test)]
mod tests;
