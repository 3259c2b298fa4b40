//! How the page follows the rooms: `/api/events` is a stream of updates, and `/api/rooms` gives one update.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use tokio::sync::{mpsc, watch};

use super::app::App;
use super::responses;
use super::scopes::TokenScope;
use crate::Rooms;
use crate::tools::wire;
use crate::types::LiveRoom;

/// The pause after an update, so that a burst of messages causes one update and not many.
const PAUSE_AFTER_UPDATE: Duration = Duration::from_millis(50);

/// Sends the list of rooms whenever it changes. The page then fetches the messages that it lacks by their `seq`, so it
/// misses none even if it misses an update.
pub async fn stream(
    State(app): State<Arc<App>>,
    Extension(scope): Extension<Arc<TokenScope>>,
) -> Result<impl IntoResponse, Response> {
    let permit = app.limits.begin_long_request()?;
    let (sender, mut receiver) = mpsc::channel(1);
    let farewell = app.farewell.listen();
    tokio::spawn(app.stopping.clone().run_until_cancelled_owned(async move {
        send_updates(&scope.rooms, sender, farewell).await;
        drop(permit);
    }));
    let events = futures::stream::poll_fn(move |cx| receiver.poll_recv(cx).map(|event| event.map(Ok::<_, Infallible>)));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

/// For a page that cannot hold a stream.
pub async fn poll(Extension(scope): Extension<Arc<TokenScope>>) -> Response {
    responses::json_or_error(scope.rooms.list_live_rooms().await.map(|listing| update(&listing, false)))
}

/// Returns when the page has gone, or the rooms cannot be listed.
async fn send_updates(rooms: &Rooms, sender: mpsc::Sender<Event>, mut farewell: watch::Receiver<bool>) {
    let mut changes = rooms.changes();
    let mut last_sent = None;
    loop {
        // This is read before the rooms, so that the last update has all that happened before the farewell.
        let is_last = *farewell.borrow_and_update();
        let Ok(listing) = rooms.list_live_rooms().await else { return };
        let update = update(&listing, is_last);
        if last_sent.as_ref() != Some(&update) {
            if sender.send(Event::default().data(&update)).await.is_err() {
                return;
            }
            last_sent = Some(update);
            tokio::time::sleep(PAUSE_AFTER_UPDATE).await;
        }
        let names: Vec<_> = listing.into_iter().map(|live| live.room.name).collect();
        tokio::select! {
            () = changes.next(&names, true) => {}
            Ok(()) = farewell.changed() => {}
            () = sender.closed() => return,
        }
    }
}

fn update(listing: &[LiveRoom], is_last: bool) -> String {
    let flattened = listing.iter().map(|live| {
        let mut room = wire::to_value(&live.room);
        room["edition"] = live.edition.as_str().into();
        room["hasTeam"] = live.has_team.into();
        room["newest"] = wire::to_value(&live.newest);
        room
    });
    wire::to_json(&json!({ "rooms": Vec::from_iter(flattened), "isLast": is_last }))
}
