//! Drives the service.
//!
//! This stands in for `tower_lsp::Server`, which lets handlers overtake each other, stops at a bad
//! frame or a panic, and keeps running after `exit`.

use std::io::{self, BufReader, Read, Write};
use std::panic::AssertUnwindSafe;
use std::process::ExitCode;
use std::thread;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, SinkExt, StreamExt};
use tokio::sync::mpsc;
use tower::{Service, ServiceExt};
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::{ClientSocket, LspService};

use crate::framing::{self, Incoming};
use crate::server::Server;

pub(crate) async fn run(
    input: impl Read + Send + 'static,
    mut output: impl Write,
    mut service: LspService<Server>,
    mut socket: ClientSocket,
) -> io::Result<ExitCode> {
    let mut incoming = read_in_background(input);
    let mut running = FuturesUnordered::new();
    let mut status = ExitCode::FAILURE;
    loop {
        let response = tokio::select! {
            biased;
            Some(request) = socket.next() => {
                framing::write(&mut output, &request)?;
                continue;
            }
            Some(response) = running.next() => response,
            message = incoming.recv() => match message {
                None => return Ok(status),
                Some(Incoming::Refused(response)) => Some(response),
                Some(Incoming::Response(response)) => {
                    socket.send(response).await.map_err(io::Error::other)?;
                    continue;
                }
                Some(Incoming::Request(request)) => {
                    match request.method() {
                        "exit" => return Ok(status),
                        "shutdown" => status = ExitCode::SUCCESS,
                        _ => {}
                    }
                    // Each handler runs up to its first await before the next message is looked at.
                    let mut handler = call(service.ready().await.map_err(io::Error::other)?, request);
                    (&mut handler).now_or_never().unwrap_or_else(|| {
                        running.push(handler);
                        None
                    })
                }
            },
        };
        let Some(response) = response else { continue };
        // A response never overtakes the notifications that were sent before it.
        while let Some(Some(request)) = socket.next().now_or_never() {
            framing::write(&mut output, &request)?;
        }
        framing::write(&mut output, &response)?;
    }
}

/// The queue has no bound, so that a client that writes without reading cannot deadlock with us.
fn read_in_background(input: impl Read + Send + 'static) -> mpsc::UnboundedReceiver<Incoming> {
    let (sender, receiver) = mpsc::unbounded_channel();
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Some(message) = framing::read(&mut input)
            && sender.send(message).is_ok()
        {}
    });
    receiver
}

fn call(
    service: &mut LspService<Server>,
    request: Request,
) -> BoxFuture<'static, Option<Response>> {
    let id = request.id().cloned();
    let handler = AssertUnwindSafe(service.call(request)).catch_unwind();
    Box::pin(handler.map(|outcome| match outcome {
        Ok(response) => response.ok().flatten(),
        Err(_panic) => id.map(|id| Response::from_error(id, Error::internal_error())),
    }))
}
