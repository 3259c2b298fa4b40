//! The server's side of [`questions`](super::questions).

use super::questions::{Answer, Channel, Question, socket_of};
use crate::minor_failures::tolerate;
use crate::platform::Process;
use crate::sessions::frame;
use crate::{Result, Rooms};

/// Answers the hooks of the client that has started this process, for as long as `work` runs.
pub async fn answer_during<T>(rooms: &Rooms, store: &str, work: impl Future<Output = T>) -> T {
    let answering = async {
        if let Some(client) = Process::lineage().next() {
            let serve = |connection| drop(tokio::spawn(answer_all(rooms.clone(), Channel::new(connection))));
            tolerate("listen for hooks, which are slower without that", socket_of(client, store).listen(serve).await);
        }
        std::future::pending().await
    };
    tokio::select! { biased; never = answering => never, outcome = work => outcome }
}

/// At a failure it hangs up. The hook then makes the call itself, and reports what comes of that.
async fn answer_all(rooms: Rooms, mut hook: Channel) -> Option<()> {
    loop {
        let question = hook.receive().await?;
        let answer = answer(&rooms, question).await.ok()?;
        hook.send(&answer).await?;
    }
}

async fn answer(rooms: &Rooms, question: Question) -> Result<Answer> {
    Ok(match question {
        Question::CheckAction { agent, paths } => Answer::Checked(rooms.check_action(&agent, &paths).await?),
        Question::HasMail { agent } => Answer::HasMail(frame::has_mail(rooms, &agent).await?),
        Question::MarkRead { token } => {
            rooms.mark_read(&token).await?;
            Answer::Marked
        }
    })
}
