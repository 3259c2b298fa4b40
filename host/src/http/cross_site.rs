//! Keeps out the other sites that a browser has open, which could otherwise send requests to a server on its machine.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::Response;

use super::app::App;
use super::responses::refuse;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
static RESPONSE_HEADERS: [(header::HeaderName, &str); 5] = [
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

/// Refuses a request with a foreign `Host` or `Origin`, and adds [`RESPONSE_HEADERS`] to every response.
pub async fn protect(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let mut response = match check_host_and_origin(&app, request.headers()) {
        Ok(()) => next.run(request).await,
        Err(reason) => refuse(StatusCode::FORBIDDEN, reason),
    };
    let headers = RESPONSE_HEADERS.clone().map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(headers);
    response
}

fn check_host_and_origin(app: &App, headers: &HeaderMap) -> Result<(), &'static str> {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let Some(host) = host.filter(|host| is_allowed_host(app, host)) else {
        return Err("this Host is not allowed; name it with --allow-host");
    };
    match headers.get(header::ORIGIN) {
        Some(origin) if !is_allowed_origin(app, origin, &host) => Err("this Origin is not allowed"),
        _ => Ok(()),
    }
}

fn is_allowed_host(app: &App, host: &Authority) -> bool {
    // DNS rebinding needs a name, so the server's own addresses are safe without being listed.
    let is_own_address = |ip: IpAddr| app.address.ip().is_unspecified() || ip == app.address.ip();
    LOOPBACK.contains(&host.host())
        || is_listed(app, host)
        || host.host().trim_matches(['[', ']']).parse().is_ok_and(is_own_address)
}

fn is_allowed_origin(app: &App, origin: &HeaderValue, host: &Authority) -> bool {
    let Ok(origin) = Uri::try_from(origin.as_bytes()) else { return false };
    origin.authority().is_some_and(|name| name == host || is_listed(app, name))
}

/// Whether `--allow-host` names it, with or without its port.
fn is_listed(app: &App, name: &Authority) -> bool {
    app.config.allowed_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name.host()) || *name == **allowed)
}
