//! The route through which the page learns where in an attachment a search has found its words.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, Query};
use axum::response::Response;
use serde::Deserialize;

use super::responses;
use super::scopes::TokenScope;
use crate::tools::wire;
use crate::types::SearchQuery;

#[derive(Deserialize)]
pub struct Words {
    query: String,
}

pub async fn line(
    Extension(scope): Extension<Arc<TokenScope>>,
    Path((room, seq)): Path<(String, String)>,
    Query(words): Query<Words>,
) -> Response {
    let found = scope.rooms.find_line(&room, &seq, &SearchQuery::new(&words.query)).await;
    responses::json_or_error(found.map(|line| wire::to_json(&wire::to_value(line))))
}
