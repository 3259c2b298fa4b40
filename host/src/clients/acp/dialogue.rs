//! One turn's requests to an agent, in their order, and the answers to its own.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    AGENT_METHOD_NAMES, CLIENT_METHOD_NAMES, CancelNotification, EnvVariable, Error, ErrorCode, HttpHeader,
    Implementation, InitializeRequest, InitializeResponse, LoadSessionRequest, McpServer, McpServerHttp,
    McpServerStdio, NewSessionRequest, NewSessionResponse, PermissionOptionKind, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SelectedPermissionOutcome,
    SessionNotification, StopReason,
};
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::dialect::Dialect;
use super::permissions::Permissions;
use super::progress::Progress;
use crate::clients::launch::{Launch, SERVER_NAME};
use crate::clients::output::{Cause, Output, Reader, Trouble, TurnFacts, TurnReport};

/// Some agents end their turn at a refusal. They are told to go on, but no more often than this in one turn.
const MAX_PROMPTS_AFTER_REFUSALS: u32 = 20;

/// The two ways in which an agent can reach our tools.
#[derive(Clone)]
pub struct OurServer {
    pub launch: Launch,
    pub variables: Vec<(String, String)>,
    /// Starts to serve them over HTTP until the turn ends, and gives the URL and the bearer token.
    pub open_http: Arc<dyn Fn() -> Result<(String, String)> + Send + Sync>,
}

#[derive(Clone)]
pub struct AcpTurn {
    pub prompt: String,
    /// The session to load.
    pub session: Option<String>,
    pub working_dir: PathBuf,
    pub server: OurServer,
    pub permissions: Permissions,
}

impl Output for AcpTurn {
    fn reader(&self) -> Box<dyn Reader> {
        let mut dialogue = Dialogue {
            turn: self.clone(),
            stage: Stage::Greeting,
            last_id: 0,
            session: String::new(),
            can_load: false,
            is_cancelled: false,
            prompts_after_refusals: 0,
            progress: Progress::default(),
            unsent: String::new(),
        };
        let us = Implementation::new(SERVER_NAME, env!("CARGO_PKG_VERSION"));
        let greeting = InitializeRequest::new(ProtocolVersion::V1).client_info(us);
        dialogue.ask(Stage::Greeting, AGENT_METHOD_NAMES.initialize, greeting);
        Box::new(dialogue)
    }

    fn login_advice(&self) -> &'static str {
        "Start the agent yourself and log in, or give it a valid API key."
    }

    fn startup_messages(&self) -> &'static [(&'static str, Cause)] {
        &[]
    }
}

/// Which request of ours is open.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Greeting,
    Creating,
    Loading,
    Prompting,
    Over,
}

struct Dialogue {
    turn: AcpTurn,
    stage: Stage,
    last_id: u64,
    session: String,
    can_load: bool,
    is_cancelled: bool,
    prompts_after_refusals: u32,
    progress: Progress,
    unsent: String,
}

impl Reader for Dialogue {
    fn read_line(&mut self, line: &Value, report: &mut TurnReport) {
        match (line["method"].as_str(), line.get("id")) {
            (Some(method), Some(id)) => self.answer(id, method, &line["params"], report),
            // What comes before the prompt is the history of a session that is being loaded.
            (Some(method), None) if method == CLIENT_METHOD_NAMES.session_update && self.stage == Stage::Prompting => {
                // An update that is newer than our types is still a sign of life.
                if let Ok(notification) = SessionNotification::deserialize(&line["params"]) {
                    self.progress.read(notification.update, report);
                }
            }
            (None, Some(id)) if *id == self.last_id && self.stage != Stage::Over => self.read_response(line, report),
            (None, None) if line["type"] == SERVER_NAME => self.progress.read_plugin_line(line, report),
            _ => {}
        }
    }

    fn take_input(&mut self) -> String {
        mem::take(&mut self.unsent)
    }

    fn ask_to_stop(&mut self) -> bool {
        self.is_cancelled = true;
        if self.stage == Stage::Prompting {
            let params = CancelNotification::new(self.session.clone());
            self.send(json!({ "method": AGENT_METHOD_NAMES.session_cancel, "params": params }));
        }
        self.stage == Stage::Prompting
    }

    fn after_exit(&mut self, _: &TurnFacts, exit_code: Option<i32>, report: &mut TurnReport) {
        self.progress.finish_words(report);
        self.progress.count_tokens(&Value::Null, report);
        if self.stage == Stage::Greeting && exit_code == Some(0) {
            let message = "it exited without a word of the Agent Client Protocol. Does its command need --acp?";
            report.failure = Some(Trouble::new(Cause::Unknown, message));
        }
    }
}

impl Dialogue {
    fn send(&mut self, mut message: Value) {
        if self.stage != Stage::Over {
            message["jsonrpc"] = "2.0".into();
            self.unsent.push_str(&format!("{message}\n"));
        }
    }

    fn ask(&mut self, stage: Stage, method: &str, params: impl Serialize) {
        self.stage = stage;
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
    }

    fn prompt(&mut self, text: String) {
        let request = PromptRequest::new(self.session.clone(), vec![text.into()]);
        self.ask(Stage::Prompting, AGENT_METHOD_NAMES.session_prompt, request);
    }

    /// An empty line has the keeper close the agent's stdin, upon which an agent saves its session and exits.
    fn finish(&mut self, report: &mut TurnReport) {
        self.stage = Stage::Over;
        report.has_result = true;
        self.unsent.push('\n');
    }

    fn read_response(&mut self, response: &Value, report: &mut TurnReport) {
        if self.stage == Stage::Prompting {
            self.progress.finish_words(report);
            self.progress.count_tokens(&response["result"]["usage"], report);
        }
        if !response["error"].is_null() {
            let trouble = self.trouble(&response["error"]);
            report.fail(trouble);
            return self.finish(report);
        }
        if let Err(error) = self.go_on(&response["result"], report) {
            report.failure = Some(Trouble::new(Cause::Unknown, &format!("{error:#}")));
            self.finish(report);
        }
    }

    fn go_on(&mut self, result: &Value, report: &mut TurnReport) -> Result<()> {
        const INVALID: &str = "its answer does not follow the Agent Client Protocol";
        match self.stage {
            Stage::Greeting => return self.open_session(Deserialize::deserialize(result).context(INVALID)?, report),
            Stage::Creating => {
                self.session = NewSessionResponse::deserialize(result).context(INVALID)?.session_id.to_string();
            }
            Stage::Loading => {}
            Stage::Prompting | Stage::Over => {
                return self.end_prompt(PromptResponse::deserialize(result).context(INVALID)?.stop_reason, report);
            }
        }
        report.session = self.can_load.then(|| self.session.clone());
        self.prompt(self.turn.prompt.clone());
        Ok(())
    }

    fn open_session(&mut self, agent: InitializeResponse, report: &mut TurnReport) -> Result<()> {
        let version = agent.protocol_version;
        ensure!(version == ProtocolVersion::V1, "it speaks version {version} of the protocol, and we speak version 1");
        self.progress.dialect = Dialect::of(agent.agent_info.as_ref());
        self.can_load = agent.agent_capabilities.load_session;
        let dir = self.turn.working_dir.clone();
        ensure!(dir.to_str().is_some(), "the protocol cannot name {}, which is not UTF-8", dir.display());
        match self.turn.session.clone() {
            Some(_) if !self.can_load => {
                report.failure = Some(Trouble::new(Cause::LostSession, "its client cannot load the last one"));
                self.finish(report);
            }
            Some(session) => {
                self.session = session.clone();
                let request = LoadSessionRequest::new(session, dir).mcp_servers(vec![self.our_server()?]);
                self.ask(Stage::Loading, AGENT_METHOD_NAMES.session_load, request);
            }
            None => {
                let request = NewSessionRequest::new(dir).mcp_servers(vec![self.our_server()?]);
                self.ask(Stage::Creating, AGENT_METHOD_NAMES.session_new, request);
            }
        }
        Ok(())
    }

    fn our_server(&self) -> Result<McpServer> {
        let OurServer { launch, variables, open_http } = &self.turn.server;
        if self.progress.dialect.needs_http() {
            let (url, token) = open_http().context("cannot serve our tools over HTTP")?;
            let header = HttpHeader::new("Authorization", format!("Bearer {token}"));
            return Ok(McpServer::Http(McpServerHttp::new(SERVER_NAME, url).headers(vec![header])));
        }
        let variables = variables.iter().map(|(name, value)| EnvVariable::new(name, value)).collect();
        let server = McpServerStdio::new(SERVER_NAME, &launch.program).args(launch.flags.clone()).env(variables);
        Ok(McpServer::Stdio(server))
    }

    fn end_prompt(&mut self, reason: StopReason, report: &mut TurnReport) -> Result<()> {
        let was_ended_by_refusal = mem::take(&mut self.progress.ends_in_refusal);
        match reason {
            _ if self.is_cancelled || report.failure.is_some() => {}
            StopReason::EndTurn | StopReason::Cancelled if was_ended_by_refusal => {
                if self.prompts_after_refusals < MAX_PROMPTS_AFTER_REFUSALS {
                    self.prompts_after_refusals += 1;
                    self.prompt(self.turn.permissions.explain());
                    return Ok(());
                }
            }
            StopReason::EndTurn | StopReason::MaxTurnRequests => {}
            StopReason::MaxTokens => {
                report.failure = Some(Trouble::new(Cause::TooLong, "it has reached its model's limit of tokens"));
            }
            StopReason::Refusal => bail!("the model refused to go on"),
            _ => bail!("it cancelled its own turn"),
        }
        self.finish(report);
        Ok(())
    }

    fn trouble(&mut self, error: &Value) -> Trouble {
        let Ok(Error { code, mut message, data, .. }) = Error::deserialize(error) else {
            return Trouble::new(Cause::Unknown, &error.to_string());
        };
        // An internal error keeps its cause here.
        let data = data.unwrap_or_default();
        if let Some(details) = [&data, &data["details"], &data["message"]].into_iter().find_map(Value::as_str) {
            message = format!("{message}: {details}");
        }
        // Gemini gives the HTTP status of its model's API as the code.
        let status = u64::try_from(i32::from(code)).ok().filter(|status| (400..600).contains(status));
        let trouble = self.progress.reported_error.take().unwrap_or_else(|| Trouble::of_api(status, &message));
        match trouble.cause {
            _ if code == ErrorCode::AuthRequired => Trouble::new(Cause::Login, &message),
            Cause::Unknown if self.stage == Stage::Loading => {
                Trouble::new(Cause::LostSession, &format!("its client cannot load the last one ({message})"))
            }
            _ => trouble,
        }
    }

    /// We offer the agent neither files nor terminals, so permission is all that it can ask for.
    fn answer(&mut self, id: &Value, method: &str, params: &Value, report: &mut TurnReport) {
        if method != CLIENT_METHOD_NAMES.session_request_permission {
            return self.send(json!({ "id": id, "error": Error::method_not_found() }));
        }
        match RequestPermissionRequest::deserialize(params) {
            Ok(request) => {
                let outcome = self.decide(request, report);
                self.send(json!({ "id": id, "result": RequestPermissionResponse::new(outcome) }));
            }
            Err(_) => self.send(json!({ "id": id, "error": Error::invalid_params() })),
        }
    }

    /// It never chooses an option that lasts, because the agent would then stop asking, or keep it in the user's files.
    fn decide(&mut self, request: RequestPermissionRequest, report: &mut TurnReport) -> RequestPermissionOutcome {
        if self.is_cancelled || self.stage != Stage::Prompting {
            return RequestPermissionOutcome::Cancelled;
        }
        report.note_answer();
        let dialect = self.progress.dialect;
        let call = self.progress.read_call(request.tool_call, report);
        let choose = |kind| {
            let option = request.options.iter().find(|option| option.kind == kind)?;
            Some(RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone())))
        };
        if self.turn.permissions.permit(&call, dialect)
            && let Some(granted) = choose(PermissionOptionKind::AllowOnce)
        {
            return granted;
        }
        self.progress.ends_in_refusal = true;
        if !self.turn.permissions.is_paused() {
            report.refuse(call.describe(dialect));
        }
        choose(PermissionOptionKind::RejectOnce).unwrap_or(RequestPermissionOutcome::Cancelled)
    }
}
