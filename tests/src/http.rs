//! Runs `serve` and sends it requests. They go over plain sockets, so a test can send any header and hang up at will.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::{Data, stateless};

/// A `serve` process, which is killed when this is dropped.
pub struct Http {
    pub child: Child,
    endpoint: Endpoint,
    /// The link to the web page, which signs in as `pat`.
    pub page: String,
}

/// Where requests go: a `serve` process, or a proxy in front of several.
pub struct Endpoint {
    pub address: String,
}

impl std::ops::Deref for Http {
    type Target = Endpoint;

    fn deref(&self) -> &Endpoint {
        &self.endpoint
    }
}

impl Http {
    /// Starts `serve` on a port that the system picks. Its log goes to `serve.log` in the data directory.
    pub fn start(data: &Data, flags: &[&str]) -> Self {
        Self::start_on(data, "127.0.0.1:0", flags)
    }

    pub fn start_on(data: &Data, address: &str, flags: &[&str]) -> Self {
        let mut command = data.command(&["serve", "--listen", address, "--agent", "pat"]);
        let log = std::fs::File::create(data.path("serve.log")).unwrap();
        let mut child = command.args(flags).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        // Once it listens, it prints the URL for MCP and then the link to the page.
        let line = BufReader::new(child.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
        let page = line.split(' ').next_back().unwrap().to_owned();
        let address = page.split('/').nth(2).unwrap().to_owned();
        Self { child, endpoint: Endpoint { address }, page }
    }
}

impl Endpoint {
    /// The URL for MCP clients.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Sends a request, without waiting for the response. `Host` is added unless `headers` has it.
    pub fn request(&self, method_and_path: &str, headers: &[&str], body: &str) -> Response {
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let has_host = headers.iter().any(|header| header.starts_with("Host:"));
        let mut headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        if !has_host {
            headers += &format!("Host: {}\r\n", self.address);
        }
        let length = body.len();
        // Writing may fail, because the server may answer and hang up before it has read everything.
        let _ = socket.write_all(
            format!("{method_and_path} HTTP/1.0\r\n{headers}Content-Length: {length}\r\n\r\n{body}").as_bytes(),
        );
        Response(BufReader::new(socket))
    }

    /// Posts a JSON-RPC message to `/mcp`.
    pub fn post(&self, token: &str, headers: &[&str], message: Value) -> Response {
        let authorization = format!("Authorization: Bearer {}", token.trim());
        let usual = [&*authorization, "Content-Type: application/json", "Accept: application/json, text/event-stream"];
        self.request("POST /mcp", &[&usual[..], headers].concat(), &message.to_string())
    }

    /// Starts a tool call. With the header from [`Self::initialize`] it is made in that session, and without one in
    /// the stateless 2026-07-28 revision of MCP.
    pub fn begin(&self, token: &str, session: Option<&str>, tool: &str, arguments: Value) -> Response {
        // Ids are never reused. Otherwise a call in a session could get the answer to an earlier, abandoned one.
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let call = |params| json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params });
        let params = json!({ "name": tool, "arguments": arguments });
        match session {
            Some(session) => self.post(token, &[session], call(params)),
            None => {
                let headers =
                    ["MCP-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", &format!("Mcp-Name: {tool}")];
                self.post(token, &headers, call(stateless(params)))
            }
        }
    }

    /// Opens an MCP session, and returns the header that names it.
    pub fn initialize(&self, token: &str) -> String {
        self.initialize_as("tests", token)
    }

    /// Like [`Self::initialize`], but gives `name` in the handshake.
    pub fn initialize_as(&self, name: &str, token: &str) -> String {
        let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": { "name": name, "version": "0" } });
        let response =
            self.post(token, &[], json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello })).text();
        let session = response.lines().find(|line| line.starts_with("mcp-session-id:")).expect(&response);
        assert_eq!(
            self.post(token, &[session], json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).status(),
            202
        );
        session.into()
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

/// A response that has yet to be read. Dropping it hangs up.
pub struct Response(BufReader<TcpStream>);

impl Response {
    pub fn status(&mut self) -> u16 {
        (&mut self.0).lines().next().unwrap().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
    }

    /// Reads up to the first line that contains `text`, and returns that line.
    pub fn line_with(&mut self, text: &str) -> String {
        (&mut self.0).lines().map(Result::unwrap).find(|line| line.contains(text)).expect("the stream ended")
    }

    /// Reads the rest of the response, until the server closes the connection.
    pub fn text(self) -> String {
        std::io::read_to_string(self.0).unwrap()
    }

    /// The text of a tool's result.
    pub fn result(self) -> String {
        self.try_result().expect("no result came")
    }

    /// Returns `None` if the response ends without a result.
    pub fn try_result(self) -> Option<String> {
        let lines = self.0.lines().map_while(Result::ok);
        let mut data = lines.filter_map(|line| serde_json::from_str::<Value>(line.trim_start_matches("data:")).ok());
        data.find_map(|message| Some(message["result"]["content"][0]["text"].as_str()?.into()))
    }
}
