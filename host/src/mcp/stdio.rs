//! MCP on standard input and output, one message a line.

use std::io;
use std::sync::Arc;

use futures::StreamExt;
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, GetExtensions, JsonRpcError, JsonRpcMessage, JsonRpcResponse, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServiceExt};
use serde::Deserialize;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio_util::codec::FramedRead;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection::LocalConnection;
use super::envelope::{Envelope, MAX_REQUEST_BYTES};
use super::ledger::Ledger;
use super::lines::{Line, Lines};
use super::server::Server;
use crate::Rooms;
use crate::api::heartbeat::Heartbeat;
use crate::platform::{self, Input, Output};
use crate::tools::wire;
use crate::tools::{AfterClear, Caller, Reply, Tools};

/// Serves until the client closes standard input.
pub async fn serve(
    rooms: Rooms,
    caller: Caller,
    local: LocalConnection,
    legacy: bool,
    after_clear: AfterClear,
) -> anyhow::Result<()> {
    let mut heartbeat = Heartbeat::new(rooms.clone());
    heartbeat.is_under_run = local.is_under_runner();
    let heartbeat = Arc::new(heartbeat);
    let certain_name = local.certain_name().map(String::from);
    if let Some(agent) = &certain_name {
        heartbeat.include(agent).await?;
    }
    let mut tools = Tools::new(rooms.clone(), Some(heartbeat.clone()), after_clear);
    tools.scope.clone_from(&local.scope);
    // The original's tools can neither end a task nor do without a room, so a role's tools take their place.
    let legacy = legacy && tools.scope.is_none();
    let server = Server::new(tools, legacy, certain_name, Some(local));
    let (outbox, queued) = mpsc::unbounded_channel();
    let ledger = Arc::new(Ledger::new(rooms));
    let tasks = TaskTracker::new();
    tasks.spawn(write_all(platform::output(), queued, ledger.clone()));
    let input = FramedRead::new(platform::input(), Lines::new(MAX_REQUEST_BYTES));
    let transport = Stdio { input, outbox, caller, ledger, tasks: tasks.clone(), hung_up: CancellationToken::new() };
    let session = async {
        let outcome = match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        };
        tasks.close();
        tasks.wait().await;
        outcome
    };
    heartbeat.during(session).await
}

struct Stdio {
    input: FramedRead<Input, Lines>,
    outbox: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    caller: Caller,
    ledger: Arc<Ledger>,
    /// The tasks that must finish before the process exits.
    tasks: TaskTracker,
    /// It is cancelled when the client closes our input.
    hung_up: CancellationToken,
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(self.outbox.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(Ok(line)) = self.input.next().await {
            match self.decode(line) {
                Ok(message) => return Some(message),
                Err(refusal) => _ = self.outbox.send(*refusal),
            }
        }
        self.hung_up.cancel();
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stdio {
    /// Gives the message that a line holds, or the error to answer it with.
    fn decode(
        &self,
        Line { mut bytes, is_truncated }: Line,
    ) -> Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>> {
        let envelope = Envelope::open(&mut bytes, self.caller.clone(), Reply::on(&self.hung_up));
        let error = match serde_json::from_slice(&bytes) {
            _ if is_truncated => {
                ErrorData::invalid_request(format!("the limit of a request is {} MiB", MAX_REQUEST_BYTES >> 20), None)
            }
            Ok(message) => return Ok(self.register(message, envelope)),
            Err(error) if error.is_data() => ErrorData::invalid_request("not a JSON-RPC message of MCP", None),
            Err(error) => ErrorData::parse_error(error.to_string(), None),
        };
        Err(Box::new(JsonRpcMessage::error(error, id_of(&bytes))))
    }

    /// Enters a request or a cancellation in the ledger, and attaches the envelope to a request.
    fn register(&self, mut message: ClientJsonRpcMessage, envelope: Envelope) -> ClientJsonRpcMessage {
        match &mut message {
            JsonRpcMessage::Request(request) => {
                self.ledger.owe(request.id.clone(), envelope.reply.clone());
                request.request.extensions_mut().insert(envelope);
            }
            JsonRpcMessage::Notification(notice) => {
                if let ClientNotification::CancelledNotification(cancelled) = &notice.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.tasks.spawn(self.ledger.cancel(id));
                }
            }
            _ => {}
        }
        message
    }
}

/// Even a broken request is answered by its id, so that the client does not wait for ever.
fn id_of(request: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Id {
        id: RequestId,
    }
    let key = br#""id":"#;
    // If the request does not parse, the first "id" in its text is the best guess.
    let first = || {
        let at = request.windows(key.len()).position(|window| window == key)?;
        serde_json::Deserializer::from_slice(&request[at + key.len()..]).into_iter().next()?.ok()
    };
    serde_json::from_slice(request).map(|Id { id }| id).ok().or_else(first)
}

/// Writes each message as a line, and tells the ledger whether a reply has gone out.
async fn write_all(mut output: Output, mut queued: mpsc::UnboundedReceiver<ServerJsonRpcMessage>, ledger: Arc<Ledger>) {
    while let Some(message) = queued.recv().await {
        let line = wire::one_line(serde_json::to_string(&message).expect("messages have string keys")) + "\n";
        let written = output.write_all(line.as_bytes()).await.and(output.flush().await).is_ok();
        match &message {
            JsonRpcMessage::Response(JsonRpcResponse { id, .. })
            | JsonRpcMessage::Error(JsonRpcError { id: Some(id), .. }) => {
                if written {
                    ledger.sent(id).await
                } else {
                    ledger.abandon(id)
                }
            }
            _ => {}
        }
    }
}
