//! The MCP server, whatever the transport.

pub mod envelope;
pub mod stdio;

mod lines;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::Rooms;
use crate::tools::{self, Caller, Tools};
use envelope::Envelope;

const INSTRUCTIONS: &str = include_str!("instructions.txt");

type Context = RequestContext<RoleServer>;

/// Serves one connection.
pub struct Server {
    tools: Tools,
    caller: Caller,
}

impl Server {
    pub fn new(rooms: Rooms, caller: Caller) -> Self {
        Self { tools: Tools::new(rooms), caller }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let name = self.caller.pinned.as_ref().map(|name| format!("Your agentName is {name:?}; you may omit it. "));
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
            .with_instructions(name.unwrap_or_default() + INSTRUCTIONS.trim_end())
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all().map(|tool| self.tools.describe(tool, &self.caller)).collect()))
    }

    async fn call_tool(&self, request: CallToolRequestParams, cx: Context) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::find(&request.name);
        let tool = tool.ok_or_else(|| ErrorData::invalid_params(format!("Unknown tool: {}", request.name), None))?;
        let envelope = Envelope::of(&cx)?;
        Ok(match self.tools.run(tool, &envelope.arguments, self.caller.clone()).await {
            Ok(json) => CallToolResult::success(vec![ContentBlock::text(json)]).into(),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into(),
        })
    }
}
