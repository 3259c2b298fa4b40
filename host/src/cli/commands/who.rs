//! `who`: lists a room's members.

use anyhow::Result;

use crate::cli::context::Settings;
use crate::cli::output::{self, Format};
use crate::types::UserList;

#[derive(clap::Args)]
pub struct Args {
    room: String,
    #[command(flatten)]
    format: Format,
}

pub async fn run(settings: &Settings, Args { room, format }: Args) -> Result<()> {
    let rooms = settings.open().await?;
    let list = rooms.list_room_users(&room, None, None).await?;
    format.print(&list, || render(&list))
}

fn render(list: &UserList) -> String {
    let rows = list.users.iter().map(|user| {
        let status = if !user.waiting_for.is_empty() {
            format!("waiting for {}", user.waiting_for.join(", "))
        } else if user.waiting {
            "waiting".into()
        } else if user.has_left {
            "left".into()
        } else {
            user.status.to_string()
        };
        let role = user.profile.as_ref().and_then(|profile| profile.role.clone());
        let claims: Vec<_> = user.claims.iter().map(|claim| claim.key.as_str()).collect();
        [
            user.name.clone(),
            status,
            output::local_time(&user.last_seen),
            user.message_count.to_string(),
            role.unwrap_or_default(),
            claims.join(", "),
        ]
    });
    output::table(["AGENT", "STATUS", "LAST SEEN", "MESSAGES", "ROLE", "CLAIMS"], rows)
}
