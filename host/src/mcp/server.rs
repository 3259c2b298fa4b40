//! Answers the requests of MCP, whatever the transport.

use std::collections::HashMap;
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::connection::{self, LocalConnection};
use super::envelope::Envelope;
use super::habits::QuickCalls;
use super::{instructions, legacy, resources};
use crate::backend::presumed_token::PresumedToken;
use crate::env::NamedDuration;
use crate::tools::{self, Caller, CallingClient, Entry, Tools};

const PROGRESS_EVERY: NamedDuration = NamedDuration::new("progress-every", Duration::from_secs(5));

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

/// Serves one connection.
pub struct Server {
    tools: Tools,
    /// Whether it offers the tools of `--legacy-tools`.
    legacy: bool,
    /// The agent name that the handshake tells the client, if the transport knows it before any request.
    pinned: Option<String>,
    /// Present on stdio.
    local: Option<LocalConnection>,
    /// The task that serves each `resources/subscribe`, by URI.
    subscriptions: Mutex<HashMap<String, AbortOnDropHandle<()>>>,
    quick_calls: QuickCalls,
}

impl Server {
    pub fn new(tools: Tools, legacy: bool, pinned: Option<String>, local: Option<LocalConnection>) -> Self {
        Self { tools, legacy, pinned, local, subscriptions: Mutex::default(), quick_calls: QuickCalls::default() }
    }

    fn find_tool(&self, name: &str) -> Answer<&'static Entry> {
        let tool = if self.legacy { legacy::find(name) } else { tools::find(name) };
        tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("Unknown tool: {name}"), Some(json!({ "errorCode": "UNKNOWN_TOOL" })))
        })
    }

    /// Who makes a request, and through which client if we know it.
    fn identify(&self, cx: &Context) -> Answer<(Caller, Option<Box<dyn CallingClient>>)> {
        let caller = Envelope::of(cx)?.caller.clone();
        let client_name = cx.client_info().map(|client| client.name).unwrap_or_default();
        Ok(match &self.local {
            Some(local) => local.identify(&client_name, &cx.meta, caller),
            None => (caller, connection::remote_client(&client_name)),
        })
    }

    fn describe_all(&self, caller: &Caller, client: Option<&dyn CallingClient>) -> Vec<Tool> {
        let describe = |tool: &Entry| self.tools.describe(tool, caller, client);
        if self.legacy { legacy::list(describe) } else { self.tools.offered().map(describe).collect() }
    }
}

/// Reports progress, so that a client does not give up on a long call. When the client cancels the call, it tells the
/// tool. It never returns, so that the tool always gets to finish.
async fn report_progress(cx: &Context, envelope: &Envelope) -> std::convert::Infallible {
    let interval = PROGRESS_EVERY.get();
    let mut seconds = 0.0;
    while tokio::time::timeout(interval, cx.ct.cancelled()).await.is_err() {
        seconds += interval.as_secs_f64();
        if let Some(token) = cx.meta.get_progress_token() {
            // This fails only when the client has gone, which the transport notices too.
            let _ = cx.peer.notify_progress(ProgressNotificationParam::new(token, seconds)).await;
        }
    }
    envelope.reply.abandoned.cancel();
    std::future::pending().await
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let instructions = match &self.tools.scope {
            Some(scope) => instructions::under_run(scope),
            None => instructions::usual(self.legacy, self.pinned.as_deref()),
        };
        ServerConfig::new(
            ServerCapabilities::builder()
                .enable_completions()
                .enable_tools()
                .enable_resources()
                .enable_resources_subscribe()
                .build(),
        )
        .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
    }

    async fn list_tools(&self, _: Option<PaginatedRequestParams>, cx: Context) -> Answer<ListToolsResult> {
        let (caller, client) = self.identify(&cx)?;
        Ok(ListToolsResult::with_all_items(self.describe_all(&caller, client.as_deref())))
    }

    async fn call_tool(&self, request: CallToolRequestParams, cx: Context) -> Answer<CallToolResponse> {
        let tool = self.find_tool(&request.name)?;
        let envelope = Envelope::of(&cx)?;
        let (caller, known_client) = self.identify(&cx)?;
        let client = known_client.or_else(|| self.quick_calls.client());
        if let Some(local) = &self.local {
            local.confirm_prompt_mail(&self.tools.rooms).await;
        }
        let run = self.tools.run(tool, &envelope.arguments, caller, client, envelope.reply.clone());
        let outcome = tokio::select! {
            biased;
            outcome = PresumedToken::guard(envelope.token.clone(), run) => outcome,
            never = report_progress(&cx, envelope) => match never {},
        };
        if !tools::is_wait(tool.name) {
            self.quick_calls.finished(cx.id.clone());
        }
        match outcome {
            Ok(json) => Ok(CallToolResult::success(vec![ContentBlock::text(json)]).into()),
            Err(error) if self.legacy => Err(legacy::error(error)),
            Err(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.to_string())]).into()),
        }
    }

    async fn on_cancelled(&self, cancelled: CancelledNotificationParam, _: NotificationContext<RoleServer>) {
        if let Some(id) = &cancelled.request_id {
            self.quick_calls.cancelled(id);
        }
    }

    async fn list_resources(&self, _: Option<PaginatedRequestParams>, _: Context) -> Answer<ListResourcesResult> {
        resources::list(&self.tools.rooms)
            .await
            .map(ListResourcesResult::with_all_items)
            .map_err(|error| resources::error(error, None))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourceTemplatesResult> {
        Ok(ListResourceTemplatesResult::with_all_items(vec![resources::template()]))
    }

    async fn complete(&self, request: CompleteRequestParams, _: Context) -> Answer<CompleteResult> {
        resources::complete(&self.tools.rooms, &request.argument.value)
            .await
            .map(CompleteResult::new)
            .map_err(|error| resources::error(error, None))
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> Answer<ReadResourceResponse> {
        let contents = resources::read(&self.tools.rooms, &request.uri)
            .await
            .map_err(|error| resources::error(error, Some(&request.uri)))?;
        Ok(ReadResourceResult::new(vec![contents]).into())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(requested.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Answer<()> {
        let rooms = &self.tools.rooms;
        let sink = subscription.sink();
        let follows = subscription.accepted().resource_subscriptions.iter().flatten().map(|uri| async move {
            let notify = || async move { sink.notify_resource_updated(uri).await.is_ok() };
            resources::follow(rooms, uri, resources::version(rooms, uri).await, notify).await;
        });
        let hung_up = Envelope::of(subscription.request_context())?.reply.abandoned.cancelled();
        let follow_all = async {
            futures::future::join_all(follows).await;
            // The subscription stays open even when there is nothing left to follow.
            std::future::pending::<()>().await
        };
        tokio::select! {
            () = follow_all => {}
            () = subscription.cancelled() => {}
            () = hung_up => {}
        }
        Ok(())
    }

    async fn subscribe(&self, request: SubscribeRequestParams, cx: Context) -> Answer<()> {
        let rooms = self.tools.rooms.clone();
        let uri = request.uri.clone();
        let seen = resources::version(&rooms, &uri).await.map_err(|error| resources::error(error, Some(&uri)))?;
        let follow = tokio::spawn(async move {
            let notify =
                || async { cx.peer.notify_resource_updated(ResourceUpdatedNotificationParam::new(&uri)).await.is_ok() };
            resources::follow(&rooms, &uri, Ok(seen), notify).await;
        });
        self.subscriptions.lock().await.insert(request.uri, AbortOnDropHandle::new(follow));
        Ok(())
    }

    async fn unsubscribe(&self, request: UnsubscribeRequestParams, _: Context) -> Answer<()> {
        self.subscriptions.lock().await.remove(&request.uri);
        Ok(())
    }
}
