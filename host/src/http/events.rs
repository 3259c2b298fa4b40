//! `/api/events`: the stream through which the page follows the rooms.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use tokio::sync::mpsc;

use super::app::App;
use super::scopes::TokenScope;
use crate::Rooms;
use crate::tools::wire;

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
    tokio::spawn(app.stopping.clone().run_until_cancelled_owned(async move {
        send_updates(&scope.rooms, sender).await;
        drop(permit);
    }));
    let events = futures::stream::poll_fn(move |cx| receiver.poll_recv(cx).map(|event| event.map(Ok::<_, Infallible>)));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()))
}

/// Returns when the page has gone, or the rooms cannot be listed.
async fn send_updates(rooms: &Rooms, sender: mpsc::Sender<Event>) {
    let mut changes = rooms.changes();
    let mut last_sent = None;
    while let Ok(listing) = rooms.all_rooms().await
        && !sender.is_closed()
    {
        let names: Vec<_> = listing.iter().map(|room| room.name.clone()).collect();
        if last_sent.as_ref() != Some(&listing) {
            let event = Event::default().data(wire::to_json(&wire::to_value(&listing)));
            if sender.send(event).await.is_err() {
                return;
            }
            last_sent = Some(listing);
            tokio::time::sleep(PAUSE_AFTER_UPDATE).await;
        }
        changes.next(&names, true).await;
    }
}
