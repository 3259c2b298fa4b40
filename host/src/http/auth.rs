//! Checks the bearer token of a request, and ends the request if the token is revoked while it is open.

use std::sync::Arc;
use std::task::Poll;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use tokio::sync::OwnedSemaphorePermit;

use super::app::App;
use super::responses::{refuse, store_unavailable};
use crate::backend::presumed_token::{PresumedToken, Standing};
use crate::backend::tokens::{Grant, REVOCATION_CHECK, Tokens, Validity};
use crate::tools::Caller;

/// Whether a request may see figures about all rooms.
#[derive(Clone, Copy)]
pub struct MaySeeMetrics(pub bool);

/// Tells the handlers who calls and what they may reach, through the extensions [`Caller`], [`MaySeeMetrics`] and
/// `Arc<TokenScope>`.
pub async fn authenticate(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Result<Response, Response> {
    let permit = app.limits.begin_request()?;
    let (grant, validity) = check_token(&app, &mut request).await?.unzip();
    let is_mcp = is_mcp(&request);
    let caller = caller_of(grant.as_ref(), is_mcp);
    if is_mcp {
        tracing::info!(method = %request.method(), agent = caller.pinned, "request");
    }
    let only_rooms = grant.map(|grant| grant.rooms).unwrap_or_default();
    request.extensions_mut().insert(MaySeeMetrics(caller.may_delete && only_rooms.is_empty()));
    request.extensions_mut().insert(app.scopes.get(only_rooms));
    request.extensions_mut().insert(caller);

    let response = unless_revoked(validity.as_ref(), next.run(request)).await.ok_or_else(unauthorized)?;
    let is_stream = response.body().size_hint().exact().is_none();
    if is_stream { Ok(response.map(|body| stream_until_revoked(body, validity, permit))) } else { Ok(response) }
}

fn is_mcp(request: &Request) -> bool {
    request.uri().path() == "/mcp"
}

/// Gives `None` if the server runs without tokens. A request that may be a send can pass on a token that was valid
/// last time. It then has the extension [`PresumedToken`], and its handler must [`confirm`] that.
async fn check_token(app: &App, request: &mut Request) -> Result<Option<(Grant, Validity)>, Response> {
    if !app.config.needs_tokens {
        return Ok(None);
    }
    let token = bearer_token(request.headers()).ok_or_else(unauthorized)?.to_owned();
    if is_mcp(request)
        && request.method() == Method::POST
        && let Some((grant, validity, presumed)) = Tokens(&app.backend).recall(&token)
    {
        request.extensions_mut().insert(presumed);
        return Ok(Some((grant, validity)));
    }
    match Tokens(&app.backend).look_up(&token).await {
        Ok(Some(found)) => Ok(Some(found)),
        Ok(None) => Err(unauthorized()),
        Err(error) => Err(store_unavailable(&error.message)),
    }
}

/// Refuses a request whose token is revoked. It asks the store, unless that has been done for this request.
pub async fn confirm(app: &App, token: &PresumedToken) -> Result<(), Response> {
    if token.standing() == Standing::Unchecked {
        Tokens(&app.backend).confirm(token).await.map_err(|error| store_unavailable(&error.message))?;
    }
    if token.standing() == Standing::Revoked { Err(unauthorized()) } else { Ok(()) }
}

fn caller_of(grant: Option<&Grant>, is_mcp: bool) -> Caller {
    Caller {
        may_delete: grant.is_none_or(|grant| grant.admin),
        // Without tokens, the route is all there is to go by: agents use `/mcp`, and people use the page.
        is_person: grant.map_or(!is_mcp, |grant| grant.person || grant.sign_in),
        pinned: grant.map(|grant| grant.name.clone()),
        uncertain_name: None,
    }
}

fn unauthorized() -> Response {
    let refusal =
        refuse(StatusCode::UNAUTHORIZED, "a valid bearer token is needed; make one with: agent-rooms token add NAME");
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// The stream keeps the permit, so that the request counts as open until the stream ends.
fn stream_until_revoked(body: Body, validity: Option<Validity>, permit: OwnedSemaphorePermit) -> Body {
    let state = (body.into_data_stream(), validity, permit);
    Body::from_stream(futures::stream::unfold(state, async |(mut frames, validity, permit)| {
        let frame = unless_revoked(validity.as_ref(), frames.next()).await.flatten()?;
        Some((frame, (frames, validity, permit)))
    }))
}

/// Runs `work`, or gives `None` once the token is revoked. The token is checked each time before `work` is polled, so
/// that the work makes no progress after a revocation. The timer ends work that is waiting and so is not polled.
async fn unless_revoked<T>(validity: Option<&Validity>, work: impl Future<Output = T>) -> Option<T> {
    let mut work = std::pin::pin!(work);
    loop {
        let checked_work = std::future::poll_fn(|cx| {
            if validity.is_none_or(Validity::is_valid) { work.as_mut().poll(cx).map(Some) } else { Poll::Ready(None) }
        });
        if let Ok(outcome) = tokio::time::timeout(REVOCATION_CHECK.get(), checked_work).await {
            return outcome;
        }
    }
}
