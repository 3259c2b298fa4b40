//! Runs the one statement of a send, and finds out what became of it if it fails.

use std::sync::Arc;
use std::time::Duration;

use super::answers::{self, Answer, MAX_INLINE_BYTES, MAX_NEW_ROWS, signed};
use super::clock::{self, Clock};
use super::columns::Columns;
use super::failure::StatementError;
use super::notice::Notice;
use super::notifier::Notifier;
use super::pool::{Outcome, Parameter, Pool, sql};
use super::schema;
use crate::backend::presumed_token::{PresumedToken, Standing};
use crate::bindings::hosted::{Failure, Posted, Posting};
use crate::env::NamedDuration;

/// A message has its timestamp from our idea of the database's clock. If the writer has not just read that clock, the
/// post is stored only if the idea is at most this far ahead of it.
const MAX_CLOCK_AHEAD: Duration = Duration::from_millis(5);
/// How far behind it may be. This is more, because it includes the time that the statement takes to get there.
const MAX_CLOCK_BEHIND: NamedDuration = NamedDuration::new("clock-behind", Duration::from_millis(500));

const POST: &str = "call agent_rooms.post($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, \
                    $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31, $32, $33)";

pub struct Poster<'a> {
    pub pool: &'a Pool,
    pub notifier: &'a Arc<Notifier>,
    pub clock: &'a Clock,
}

impl Poster<'_> {
    pub async fn post(&self, name: &str, post: &Posting) -> Answer<Posted> {
        let outcome = self.post_or_recover(name, post).await;
        if let Some(token) = PresumedToken::unconfirmed() {
            match &outcome {
                Ok(posted) if posted.first_seq.is_some() || posted.view.is_some() => {
                    token.set_standing(Standing::Valid)
                }
                // For a revoked token the statement gives nothing, as it does for a room that is gone.
                Ok(_) => {}
                Err(_) => token.set_standing(Standing::Unknown),
            }
        }
        outcome
    }

    async fn post_or_recover(&self, name: &str, post: &Posting) -> Answer<Posted> {
        self.pool.end_outage().await.map_err(|error| Failure::Failed(self.pool.describe(&error)))?;
        let error = match self.attempt(name, post).await {
            Ok(posted) => return Ok(posted),
            Err(error) => error,
        };
        let outcome = match &error {
            StatementError::Unreachable(_) => return Err(answers::write_failure(self.pool, &error)),
            StatementError::TimedOut(_) => None,
            StatementError::Disconnected(_) => self.repeat(name, post).await,
            // The statement commits part of the way through, so even a refusal does not prove that nothing was stored.
            StatementError::Refused(..) => match self.find(post).await {
                Ok(None) => return Err(answers::write_failure(self.pool, &error)),
                Ok(first_seq) => Some(Posted { first_seq, view: None, signs: Vec::new() }),
                Err(_) => None,
            },
        };
        self.notifier.defer(Notice::Log(name));
        outcome.ok_or_else(|| Failure::OutcomeOpen(self.pool.describe(&error)))
    }

    /// Tries again on a new connection, since one that has been idle may have been dead all along. The statement
    /// finds its own rows if the first attempt stored them. Gives `None` if it remains open whether that did.
    async fn repeat(&self, name: &str, post: &Posting) -> Option<Posted> {
        let posted = self.attempt(name, post).await.ok()?;
        // In a new epoch, the rows may have been stored and then erased.
        let is_same_epoch = posted.view.as_ref().is_some_and(|view| view.known.at.epoch == post.known.at.epoch);
        (posted.first_seq.is_some() || is_same_epoch).then_some(posted)
    }

    /// The `seq` of the post's first row, if it is stored.
    async fn find(&self, post: &Posting) -> Outcome<Option<u64>> {
        let [room, id] = [post.known.at.room, post.id].map(|number| number as i64);
        let rows = self.pool.run_with_retry(sql("select agent_rooms.find_tag($1, $2)", &[&room, &id])).await?;
        Ok(rows[0].get::<_, Option<i64>>(0).map(|seq| seq as u64))
    }

    async fn attempt(&self, name: &str, post: &Posting) -> Outcome<Posted> {
        let [room, lineage, epoch, last_seq, since] = answers::versions(post.known);
        let opening: [&dyn Parameter; 9] =
            [&schema::VERSION, &name, &room, &lineage, &epoch, &last_seq, &since, &MAX_NEW_ROWS, &MAX_INLINE_BYTES];

        let guess = post.premises.as_ref();
        let roster = guess.map(|_| post.known.at.roster as i64);
        let now_us = self.clock.now_us();
        let earliest_us = now_us - MAX_CLOCK_AHEAD.as_micros() as i64;
        let latest_us = now_us + MAX_CLOCK_BEHIND.get().as_micros() as i64;
        let place = guess.and_then(|premises| premises.position.as_deref());
        let absent = guess.into_iter().flat_map(|premises| premises.absent.iter().copied()).chain([(post.id, 0)]);
        let (tags, starts): (Vec<_>, Vec<_>) = absent.map(|(tag, start)| (tag as i64, start as i64)).unzip();
        let token = PresumedToken::unconfirmed();
        let token_hash = token.as_ref().map(|token| &*token.hash);
        let premises: [&dyn Parameter; 7] = [&token_hash, &roster, &earliest_us, &latest_us, &place, &tags, &starts];

        let id = post.id as i64;
        let sender = post.sender.as_bytes();
        let acted_ms = post.acted_ms.map(|ms| ms as i64);
        let signs_of = Vec::from_iter(post.signs_of.iter().map(String::as_bytes));
        let notice = Notice::Log(name).to_payload();
        let notice = notice.as_str();
        let unless = post.append.unless.as_deref().map(signed);
        let writing: [&dyn Parameter; 6] = [&id, &sender, &acted_ms, &signs_of, &notice, &unless];

        let columns = Columns::of(&post.append.rows);
        let parameters = columns.parameters_after(&[&opening[..], &premises, &writing].concat());
        let asked_us = clock::local_us();
        let outcome = self.pool.run_once(sql(POST, &parameters)).await;
        self.pool.note_contact(&outcome);
        let row = &outcome?[0];
        let first_seq = row.get::<_, Option<i64>>("first_seq").map(|seq| seq as u64);
        Ok(Posted { first_seq, view: answers::view(row, self.pool, self.clock, asked_us), signs: answers::signs(row) })
    }
}
