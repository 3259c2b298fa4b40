//! The route through which the page learns what calls for its user's attention.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use axum::{Extension, Json};
use serde::Deserialize;

use super::app::App;
use super::oversight::answer;
use super::scopes::TokenScope;
use crate::tools::Caller;
use crate::types::{MarksQuery, SeenRoom, SeqRange};

#[derive(Deserialize)]
pub struct Body {
    /// For each room, the first and the last `seq` of each stretch that has been seen.
    seen: BTreeMap<String, Vec<(u64, u64)>>,
}

pub async fn marks(
    app: State<Arc<App>>,
    scope: Extension<Arc<TokenScope>>,
    caller: Extension<Caller>,
    Json(body): Json<Body>,
) -> Response {
    let seen = body.seen.into_iter().map(|(room_name, ranges)| SeenRoom {
        room_name,
        ranges: ranges.into_iter().map(|(first, last)| SeqRange { first, last }).collect(),
    });
    let query = MarksQuery { by: app.name_of(&caller).into(), is_watching: caller.is_person, seen: seen.collect() };
    answer(scope.rooms.get_marks(&query).await)
}
