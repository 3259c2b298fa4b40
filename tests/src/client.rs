//! An MCP client on stdio that can also misbehave: pipeline, cancel, send raw text, and die.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

/// A server that lives this long is taken to have hung. A watchdog thread kills it, so that its test fails.
/// Under Wine, a send takes a hundred times longer than on Linux.
const WATCHDOG_TIMEOUT: Duration = Duration::from_secs(if cfg!(windows) { 600 } else { 100 });

/// The JSON result of a tool call, or the text of its error.
pub type Outcome = Result<Value, String>;

/// A client together with its server process, which is killed when the client is dropped.
pub struct Client {
    child: Arc<Mutex<Child>>,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    last_id: u64,
    /// The replies that have been read but not yet asked for, by the id of their request.
    replies: HashMap<u64, Value>,
    cancel_watchdog: mpsc::Sender<()>,
    /// The messages that arrived without an id: notifications, and errors about lines that were not requests.
    pub notices: Vec<Value>,
    /// The server's answer to `initialize`.
    pub handshake: Value,
    /// What this server's tool names begin with. Calls add it to the name that they are given.
    pub prefix: &'static str,
    /// The total size of the tool results so far.
    pub result_bytes: usize,
}

impl Client {
    /// Starts a server, and sends no `initialize`.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let stdin = child.stdin.take();
        let stdout = BufReader::with_capacity(1 << 16, child.stdout.take().unwrap());
        let child = Arc::new(Mutex::new(child));
        Self {
            cancel_watchdog: start_watchdog(child.clone()),
            child,
            stdin,
            stdout,
            last_id: 0,
            replies: HashMap::new(),
            notices: Vec::new(),
            handshake: Value::Null,
            prefix: "",
            result_bytes: 0,
        }
    }

    /// Starts a server, and completes the handshake.
    pub fn start(command: &mut Command) -> Self {
        Self::start_as("tests", command)
    }

    /// Like [`Self::start`], but gives `name` in the handshake. The server tells coding clients apart by that name.
    pub fn start_as(name: &str, command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": name, "version": "0" } });
        client.handshake = client.ask("initialize", hello)["result"].take();
        client.notify("notifications/initialized", json!({}));
        client
    }

    /// Lets the server outlive [`WATCHDOG_TIMEOUT`], as benchmarks and the soak test need.
    pub fn without_watchdog(self) -> Self {
        self.cancel_watchdog.send(()).unwrap();
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    /// Returns a function that kills the server, and that another thread can call.
    pub fn killer(&self) -> impl FnOnce() + Send + use<> {
        let child = self.child.clone();
        move || {
            let mut child = child.lock().unwrap();
            child.kill().and_then(|()| child.wait()).unwrap();
        }
    }

    /// Closes the server's stdin and waits for it to exit.
    pub fn hang_up(&mut self) -> ExitStatus {
        self.stdin = None;
        while self.read().is_some() {}
        self.child.lock().unwrap().wait().unwrap()
    }

    /// Ignores a failure to write, because reading the reply reports a server that has died.
    pub fn write_line(&mut self, line: &str) {
        let _ = self.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write_line(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request and returns its id. The id is the last field, which is where the TypeScript SDK puts it.
    pub fn request(&mut self, method: &str, params: impl std::fmt::Display) -> u64 {
        self.last_id += 1;
        self.write_line(&format!(r#"{{"method":"{method}","params":{params},"jsonrpc":"2.0","id":{}}}"#, self.last_id));
        self.last_id
    }

    /// Sends a request, and waits for its reply.
    pub fn ask(&mut self, method: &str, params: impl std::fmt::Display) -> Value {
        let id = self.request(method, params);
        self.reply(id).expect("the server died")
    }

    /// Reads one message into `replies` or `notices`. Returns `None` if the server has closed its stdout.
    fn read(&mut self) -> Option<()> {
        let mut line = String::new();
        self.stdout.read_line(&mut line).ok()?;
        if !line.ends_with('\n') {
            return None;
        }
        let message: Value = serde_json::from_str(&line).expect("only JSON goes to stdout");
        match message["id"].as_u64() {
            Some(id) => assert!(self.replies.insert(id, message).is_none()),
            None => self.notices.push(message),
        }
        Some(())
    }

    /// Waits for the reply to a request. Returns `None` if the server died first.
    pub fn reply(&mut self, id: u64) -> Option<Value> {
        while !self.replies.contains_key(&id) {
            self.read()?;
        }
        self.replies.remove(&id)
    }

    /// Whether a request is still open after the server has answered a later one.
    pub fn is_pending(&mut self, id: u64) -> bool {
        self.ask("ping", "{}");
        !self.replies.contains_key(&id)
    }

    /// Waits for a notification of this method, and returns its parameters.
    pub fn notice(&mut self, method: &str) -> Value {
        loop {
            match self.notices.iter().position(|notice| notice["method"] == method) {
                Some(at) => return self.notices.remove(at)["params"].take(),
                None => self.read().expect("the server died"),
            }
        }
    }

    /// Starts a tool call, and returns the id with which to [`finish`](Self::finish) it.
    pub fn begin(&mut self, tool: &str, arguments: impl std::fmt::Display) -> u64 {
        self.request("tools/call", format!(r#"{{"name":"{}{tool}","arguments":{arguments}}}"#, self.prefix))
    }

    /// Waits for the unparsed result of a call, or its error. Returns `None` if the server died first.
    pub fn finish_text(&mut self, id: u64) -> Option<Result<String, String>> {
        let reply = self.reply(id)?;
        let Some(text) = reply["result"]["content"][0]["text"].as_str() else {
            return Some(Err(reply["error"].to_string()));
        };
        self.result_bytes += text.len();
        Some(if reply["result"]["isError"] == true { Err(text.into()) } else { Ok(text.into()) })
    }

    /// Waits for the outcome of a call. Returns `None` if the server died first.
    pub fn try_finish(&mut self, id: u64) -> Option<Outcome> {
        Some(self.finish_text(id)?.map(|text| serde_json::from_str(&text).unwrap()))
    }

    /// Waits for the result of a call that must succeed.
    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Value {
        self.try_finish(id).expect("the server died").unwrap()
    }

    pub fn try_call(&mut self, tool: &str, arguments: impl std::fmt::Display) -> Outcome {
        let id = self.begin(tool, arguments);
        self.try_finish(id).expect("the server died")
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: impl std::fmt::Display) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    /// The error of a call that must fail.
    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: impl std::fmt::Display) -> String {
        self.try_call(tool, arguments).unwrap_err()
    }

    /// Sends to room `r`.
    #[track_caller]
    pub fn send(&mut self, agent: &str, text: &str) -> Value {
        self.call("send_message", json!({ "agentName": agent, "roomName": "r", "message": text }))
    }

    /// Returns the texts of an agent's unread messages in room `r`, and marks them read.
    #[track_caller]
    pub fn unread(&mut self, agent: &str) -> Vec<String> {
        crate::texts(&self.call("wait_for_messages", json!({ "agentName": agent, "roomName": "r", "timeout": 0 })))
    }

    /// Starts a long wait in room `r`, and returns once the agent shows as waiting.
    pub fn begin_waiting(&mut self, agent: &str) -> u64 {
        let id = self.begin("wait_for_messages", json!({ "agentName": agent, "roomName": "r", "timeout": 300 }));
        crate::eventually("the wait begins", || self.user(agent)["waiting"] == true);
        id
    }

    /// An agent's entry in the member list of room `r`, or `null` if it has none.
    pub fn user(&mut self, agent: &str) -> Value {
        let list = self.call("list_room_users", json!({ "roomName": "r" }));
        list["users"].as_array().unwrap().iter().find(|user| user["name"] == agent).cloned().unwrap_or_default()
    }

    /// The texts in room `r`, oldest first.
    #[track_caller]
    pub fn history(&mut self) -> Vec<String> {
        crate::texts(&self.call("get_messages", json!({ "roomName": "r", "limit": 1000 }))).into_iter().rev().collect()
    }
}

/// Kills `child` after [`WATCHDOG_TIMEOUT`], unless the returned sender is used or dropped before then.
fn start_watchdog(child: Arc<Mutex<Child>>) -> mpsc::Sender<()> {
    let (cancel, cancelled) = mpsc::channel();
    std::thread::spawn(move || {
        if cancelled.recv_timeout(WATCHDOG_TIMEOUT) == Err(mpsc::RecvTimeoutError::Timeout) {
            child.lock().unwrap().kill().unwrap();
        }
    });
    cancel
}

impl Drop for Client {
    fn drop(&mut self) {
        self.killer()();
    }
}
