//! An MCP client on stdio that can also misbehave: pipeline, cancel, send raw text, and die.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

/// A server that lives this long has hung, and is killed so that its test fails.
const PATIENCE: Duration = Duration::from_secs(100);

/// A tool's JSON, or the text of its refusal.
pub type Outcome = Result<Value, String>;

pub struct Client {
    child: Arc<Mutex<Child>>,
    stdin: Option<ChildStdin>,
    stdout: BufReader<ChildStdout>,
    last_id: u64,
    replies: HashMap<u64, Value>,
    disarm: mpsc::Sender<()>,
    /// Whatever arrived without an id.
    pub notices: Vec<Value>,
    pub handshake: Value,
    /// Put before each tool's name.
    pub prefix: &'static str,
    /// The bytes of all tool results so far.
    pub result_bytes: usize,
}

impl Client {
    /// Starts a server without greeting it.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdin, stdout) = (child.stdin.take(), BufReader::with_capacity(1 << 16, child.stdout.take().unwrap()));
        let (child, (disarm, disarmed)) = (Arc::new(Mutex::new(child)), mpsc::channel());
        let hung = child.clone();
        std::thread::spawn(move || disarmed.recv_timeout(PATIENCE).map_err(|_| hung.lock().unwrap().kill()));
        let (replies, notices, handshake) = Default::default();
        Self { child, stdin, stdout, last_id: 0, replies, disarm, notices, handshake, prefix: "", result_bytes: 0 }
    }

    pub fn start(command: &mut Command) -> Self {
        Self::start_as("tests", command)
    }

    /// Under the name of some client.
    pub fn start_as(name: &str, command: &mut Command) -> Self {
        let mut client = Self::spawn(command);
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": name, "version": "0" } });
        client.handshake = client.ask("initialize", hello)["result"].take();
        client.notify("notifications/initialized", json!({}));
        client
    }

    /// Lets the server live for as long as it takes.
    pub fn patient(self) -> Self {
        self.disarm.send(()).unwrap();
        self
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    /// Kills the server, from any thread.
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

    /// A dead server shows when its reply is read.
    pub fn write_line(&mut self, line: &str) {
        let _ = self.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write_line(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The id comes last, as the TypeScript SDK has it.
    pub fn request(&mut self, method: &str, params: impl std::fmt::Display) -> u64 {
        self.last_id += 1;
        self.write_line(&format!(r#"{{"method":"{method}","params":{params},"jsonrpc":"2.0","id":{}}}"#, self.last_id));
        self.last_id
    }

    pub fn ask(&mut self, method: &str, params: impl std::fmt::Display) -> Value {
        let id = self.request(method, params);
        self.reply(id).expect("the server died")
    }

    fn read(&mut self) -> Option<()> {
        let mut line = String::new();
        self.stdout.read_line(&mut line).ok().filter(|_| line.ends_with('\n'))?;
        let message: Value = serde_json::from_str(&line).expect("only JSON goes to stdout");
        match message["id"].as_u64() {
            Some(id) => assert!(self.replies.insert(id, message).is_none()),
            None => self.notices.push(message),
        }
        Some(())
    }

    /// `None` if the server died first.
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

    pub fn notice(&mut self, method: &str) -> Value {
        loop {
            match self.notices.iter().position(|notice| notice["method"] == method) {
                Some(at) => return self.notices.remove(at)["params"].take(),
                None => self.read().expect("the server died"),
            }
        }
    }

    pub fn begin(&mut self, tool: &str, arguments: impl std::fmt::Display) -> u64 {
        self.request("tools/call", format!(r#"{{"name":"{}{tool}","arguments":{arguments}}}"#, self.prefix))
    }

    /// The text of a result, or of a refusal. `None` if the server died first.
    pub fn finish_text(&mut self, id: u64) -> Option<Result<String, String>> {
        let reply = self.reply(id)?;
        let Some(text) = reply["result"]["content"][0]["text"].as_str() else {
            return Some(Err(reply["error"].to_string()));
        };
        self.result_bytes += text.len();
        Some(if reply["result"]["isError"] == true { Err(text.into()) } else { Ok(text.into()) })
    }

    pub fn try_finish(&mut self, id: u64) -> Option<Outcome> {
        Some(self.finish_text(id)?.map(|text| serde_json::from_str(&text).unwrap()))
    }

    #[track_caller]
    pub fn finish(&mut self, id: u64) -> Value {
        self.try_finish(id).expect("the server died").unwrap()
    }

    pub fn try_call(&mut self, tool: &str, arguments: impl std::fmt::Display) -> Outcome {
        let id = self.begin(tool, arguments);
        self.try_finish(id).expect("the server died")
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: impl std::fmt::Display) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    #[track_caller]
    pub fn refusal(&mut self, tool: &str, arguments: impl std::fmt::Display) -> String {
        self.try_call(tool, arguments).unwrap_err()
    }

    /// Sends to room `r`.
    #[track_caller]
    pub fn send(&mut self, agent: &str, text: &str) -> Value {
        self.call("send_message", json!({ "agentName": agent, "roomName": "r", "message": text }))
    }

    /// The texts that an agent has not read in room `r`, which it now has.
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

    /// What room `r` lists about an agent.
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

impl Drop for Client {
    fn drop(&mut self) {
        self.killer()();
    }
}
