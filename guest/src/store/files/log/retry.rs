//! Repeating a write that lost its race, so that a slow host is not starved by fast ones.
//!
//! A writer that keeps losing puts up a *turn* file, and the others hold back while it is there.
//! This is only courtesy: no write depends on it for safety.

use super::Paths;
use crate::model::error::{Error, Result};
use crate::rules::context::Context;
use crate::store::files::log::disk::Access;

const ASK_FOR_TURN_AFTER_MS: u64 = 20;
/// After this long, the holder of a turn is taken to be dead or paused.
const TURN_MS: u64 = 200;
/// A process that was paused past its timeout still gets a fair try.
const MIN_ATTEMPTS: u32 = 8;

/// Calls `attempt` until it gives a value.
pub fn retry<T>(cx: &Context, paths: &Paths, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let turn = paths.pending(&[paths.name, ".turn"].concat());
    let started_ms = cx.disk.now_ms();
    let (mut has_turn, mut attempts) = (false, 0);
    let result = loop {
        if !has_turn {
            wait_out(cx, &turn);
        }
        if let Some(result) = attempt().transpose() {
            break result;
        }
        attempts += 1;
        let waited_ms = cx.disk.now_ms().saturating_sub(started_ms);
        if waited_ms > cx.settings.lock_timeout_ms && attempts >= MIN_ATTEMPTS {
            break Err(Error::storage(format!(
                "other writers kept {} busy for {waited_ms} ms; nothing was written, try again",
                paths.log
            )));
        }
        has_turn |= waited_ms >= ASK_FOR_TURN_AFTER_MS && cx.disk.open(&turn, Access::Create).is_ok();
    };
    if has_turn {
        cx.disk.discard(&turn);
    }
    result
}

fn wait_out(cx: &Context, turn: &str) {
    for _ in 0..TURN_MS {
        match cx.disk.stat(turn) {
            Err(_) => return,
            Ok(stat) if cx.disk.now_ms().abs_diff(stat.modified_ns / 1_000_000) > TURN_MS => {
                return cx.disk.discard(turn);
            }
            Ok(_) => cx.disk.pause(),
        }
    }
}
