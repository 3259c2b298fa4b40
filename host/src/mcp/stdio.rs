//! MCP on standard input and output, one message a line.

use std::io;

use futures::StreamExt;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio_util::codec::FramedRead;

use super::Server;
use super::envelope::{Envelope, MAX_REQUEST_BYTES};
use super::lines::{Line, Lines};
use crate::platform::{self, Input, Output};

/// Serves until the client closes standard input.
pub async fn serve(server: Server) -> anyhow::Result<()> {
    let (outbox, queued) = mpsc::unbounded_channel();
    let writer = tokio::spawn(write_all(platform::output(), queued));
    let input = FramedRead::new(platform::input(), Lines::new(MAX_REQUEST_BYTES));
    match server.serve(Stdio { input, outbox }).await {
        Ok(running) => drop(running.waiting().await?),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => {
            writer.await?;
            return Err(error.into());
        }
    }
    Ok(writer.await?)
}

struct Stdio {
    input: FramedRead<Input, Lines>,
    outbox: mpsc::UnboundedSender<ServerJsonRpcMessage>,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.outbox.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match decode(self.input.next().await?.ok()?) {
                Ok(message) => return Some(message),
                Err(refusal) => self.outbox.send(*refusal).ok()?,
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn decode(Line { mut bytes, cut }: Line) -> Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>> {
    let envelope = Envelope::open(&mut bytes);
    let error = match serde_json::from_slice(&bytes) {
        _ if cut => {
            ErrorData::invalid_request(format!("the limit of a request is {} MiB", MAX_REQUEST_BYTES >> 20), None)
        }
        Ok(JsonRpcMessage::Request(mut request)) => {
            GetExtensions::extensions_mut(&mut request.request).insert(envelope);
            return Ok(JsonRpcMessage::Request(request));
        }
        Ok(message) => return Ok(message),
        Err(error) if error.is_data() => ErrorData::invalid_request("not a JSON-RPC message of MCP", None),
        Err(error) => ErrorData::parse_error(error.to_string(), None),
    };
    Err(Box::new(JsonRpcMessage::error(error, id_of(&bytes))))
}

/// Even a broken request is answered by its id, so that the client does not wait for ever.
fn id_of(request: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Id {
        id: RequestId,
    }
    let key = br#""id":"#;
    let first = || {
        let at = request.windows(key.len()).position(|window| window == key)?;
        serde_json::Deserializer::from_slice(&request[at + key.len()..]).into_iter().next()?.ok()
    };
    serde_json::from_slice(request).map(|Id { id }| id).ok().or_else(first)
}

async fn write_all(mut output: Output, mut queued: mpsc::UnboundedReceiver<ServerJsonRpcMessage>) {
    while let Some(message) = queued.recv().await {
        let mut line = serde_json::to_vec(&message).expect("messages have string keys");
        line.push(b'\n');
        if output.write_all(&line).await.is_err() || output.flush().await.is_err() {
            return;
        }
    }
}
