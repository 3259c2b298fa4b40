//! Who gets in.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures::StreamExt;
use tokio::sync::OwnedSemaphorePermit;

use super::App;
use super::monitoring::Oversees;
use crate::backend::tokens::{Pass, Tokens};
use crate::tools::Caller;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
const LOOK_FOR_REVOCATION_EVERY: Duration = Duration::from_secs(1);
static HEADERS: [(header::HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    // nginx would hold back the events of a stream.
    (header::HeaderName::from_static("x-accel-buffering"), "no"),
];

/// Keeps out other sites that a browser on this machine has open.
pub async fn admit(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match check_names(&app, request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => refuse(StatusCode::FORBIDDEN, reason),
    };
    response.headers_mut().extend(HEADERS.clone().map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

fn check_names(app: &App, headers: &HeaderMap) -> Result<(), &'static str> {
    let is_listed = |name: &Authority| {
        let listed = |allowed: &String| allowed.eq_ignore_ascii_case(name.host()) || *name == **allowed;
        app.config.allowed_hosts.iter().any(listed)
    };
    // Only a name can be rebound to this machine, so its addresses need no listing.
    let is_ours = |ip: IpAddr| app.address.ip().is_unspecified() || ip == app.address.ip();
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok()).filter(|host| {
        LOOPBACK.contains(&host.host())
            || is_listed(host)
            || host.host().trim_matches(['[', ']']).parse().is_ok_and(is_ours)
    });
    let host = host.ok_or("this Host is not allowed; name it with --allow-host")?;
    let is_friendly = |origin: &HeaderValue| {
        Uri::try_from(origin.as_bytes())
            .is_ok_and(|origin| origin.authority().is_some_and(|name| *name == host || is_listed(name)))
    };
    headers.get(header::ORIGIN).is_none_or(is_friendly).then_some(()).ok_or("this Origin is not allowed")
}

pub async fn authenticate(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Result<Response, Response> {
    let permit = app.requests.clone().try_acquire_owned().map_err(|_| overloaded(super::MAX_REQUESTS, "requests"))?;
    let admitted = match (app.config.needs_tokens, bearer(request.headers())) {
        (false, _) => None,
        (true, None) => return Err(unauthorized()),
        (true, Some(token)) => Some(
            Tokens(&app.store)
                .admit(token)
                .await
                .map_err(|error| without_store(&error.message))?
                .ok_or_else(unauthorized)?,
        ),
    };
    let (grant, pass) = admitted.unzip();
    let rooms = grant.as_ref().map(|grant| grant.rooms.clone()).unwrap_or_default();
    let caller = Caller {
        may_delete: grant.as_ref().is_none_or(|grant| grant.admin),
        // Without tokens, only the page's own routes tell.
        is_person: grant.as_ref().map_or(request.uri().path() != "/mcp", |grant| grant.person || grant.sign_in),
        pinned: grant.map(|grant| grant.name),
        doubt: None,
    };
    if request.uri().path() == "/mcp" {
        tracing::info!(method = %request.method(), agent = caller.pinned, "request");
    }
    request.extensions_mut().insert(Oversees(caller.may_delete && rooms.is_empty()));
    request.extensions_mut().insert(app.realms.of(rooms));
    request.extensions_mut().insert(caller);
    let response = unless_revoked(pass.as_ref(), next.run(request)).await.ok_or_else(unauthorized)?;
    if response.body().size_hint().exact().is_some() {
        return Ok(response);
    }
    Ok(response.map(|body| {
        Body::from_stream(futures::stream::unfold((body.into_data_stream(), pass, permit), async |mut open| {
            Some((unless_revoked(open.1.as_ref(), open.0.next()).await??, open))
        }))
    }))
}

/// Leave to keep a request open for long.
pub async fn stand(app: &App) -> Result<OwnedSemaphorePermit, Response> {
    app.standing.clone().try_acquire_owned().map_err(|_| overloaded(super::MAX_STANDING, "waits and streams"))
}

fn overloaded(limit: usize, what: &str) -> Response {
    let refusal = refuse(StatusCode::SERVICE_UNAVAILABLE, format!("the limit is {limit} open {what}"));
    ([(header::RETRY_AFTER, "1")], refusal).into_response()
}

pub fn without_store(cause: &str) -> Response {
    tracing::error!("{cause}");
    let refusal = (StatusCode::SERVICE_UNAVAILABLE, "the store cannot be reached; this server's log says why\n");
    ([(header::RETRY_AFTER, "1")], refusal).into_response()
}

fn unauthorized() -> Response {
    let refusal =
        refuse(StatusCode::UNAUTHORIZED, "a valid bearer token is needed; make one with: agent-rooms token add NAME");
    ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// The token is checked before each step of `work`, so nothing comes of it after a revocation.
async fn unless_revoked<T>(pass: Option<&Pass>, work: impl Future<Output = T>) -> Option<T> {
    let mut work = std::pin::pin!(work);
    loop {
        let step = std::future::poll_fn(|cx| match pass.is_none_or(Pass::holds) {
            true => work.as_mut().poll(cx).map(Some),
            false => std::task::Poll::Ready(None),
        });
        if let Ok(outcome) = tokio::time::timeout(LOOK_FOR_REVOCATION_EVERY, step).await {
            return outcome;
        }
    }
}

pub fn refuse(status: StatusCode, reason: impl std::fmt::Display) -> Response {
    tracing::warn!(status = status.as_u16(), "refused: {reason}");
    (status, format!("{reason}\n")).into_response()
}

/// A request's body, within the limit.
pub async fn read_body(body: Body) -> Result<Vec<u8>, Response> {
    let too_large = |_| {
        refuse(StatusCode::PAYLOAD_TOO_LARGE, format!("the limit of a request is {} MiB", super::MAX_BODY_BYTES >> 20))
    };
    axum::body::to_bytes(body, super::MAX_BODY_BYTES).await.map(Vec::from).map_err(too_large)
}
