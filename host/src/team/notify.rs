//! Running the team's `notify` command. Nothing but the team's very end waits for it, and that only for a while.

use std::path::PathBuf;
use std::time::Duration;

use tokio::sync::mpsc::Receiver;
use tokio_util::sync::CancellationToken;

use crate::env::NamedDuration;
use crate::platform::shell;

const TIME_LIMIT: NamedDuration = NamedDuration::new("notify", Duration::from_secs(15));

pub struct Notifier {
    pub command: Option<String>,
    /// The person's checkout.
    pub dir: PathBuf,
    /// The path of this program.
    pub own_program: PathBuf,
    /// Gets a sentence for each run of the command that fails.
    pub on_failure: fn(&str),
}

impl Notifier {
    /// Sends the `calls` one by one while `work` runs. Those that are left at its end get one more time limit in all.
    pub async fn during<T>(&self, mut calls: Receiver<String>, work: impl Future<Output = T>) -> T {
        let work_ended = CancellationToken::new();
        let work = async {
            let outcome = work.await;
            work_ended.cancel();
            outcome
        };
        let sending = async {
            while let Some(Some(line)) = work_ended.run_until_cancelled(calls.recv()).await {
                self.send(&line).await;
            }
            while let Ok(line) = calls.try_recv() {
                self.send(&line).await;
            }
        };
        let giving_up = async {
            work_ended.cancelled().await;
            tokio::time::sleep(TIME_LIMIT.get()).await;
        };
        tokio::join!(work, async {
            tokio::select! { () = sending => {}, () = giving_up => {} }
        })
        .0
    }

    /// The line goes to the command's stdin, and so never through a shell.
    pub async fn send(&self, line: &str) {
        let Some(command) = &self.command else { return };
        let mut command = shell::command(command);
        command.current_dir(&self.dir);
        let never = CancellationToken::new();
        match shell::run(&self.own_program, command, format!("{line}\n"), None, TIME_LIMIT.get(), &never).await {
            Ok(finished) if finished.is_success() => {}
            Ok(finished) => (self.on_failure)(&format!("notify {}", finished.failure())),
            Err(error) => (self.on_failure)(&format!("notify cannot be run: {error:#}")),
        }
    }
}
