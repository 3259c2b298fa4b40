//! Serves the files of the web page, which are embedded in the program.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

pub async fn file(uri: Uri) -> Response {
    let script = "text/javascript; charset=utf-8";
    let (content_type, content) = match uri.path() {
        "/" => ("text/html; charset=utf-8", include_str!("page/index.html")),
        "/style.css" => ("text/css; charset=utf-8", include_str!("page/style.css")),
        "/icon.svg" => ("image/svg+xml", include_str!("page/icon.svg")),
        "/app.js" => (script, include_str!("page/app.js")),
        "/highlight.js" => (script, include_str!("page/highlight.js")),
        "/licenses.txt" => ("text/plain; charset=utf-8", include_str!("page/licenses.txt")),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(header::CONTENT_TYPE, content_type)], content).into_response()
}
