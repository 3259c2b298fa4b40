//! Mail that named an agent before it joined. It is delivered however many messages have followed, whereas an old
//! `@all` was meant for the members of its time.

use std::collections::BTreeSet;
use std::ops::Range;

use super::rebasing;
use crate::model::error::Result;
use crate::model::mentions;
use crate::model::position::Position;
use crate::store::{Room, Row, Select, Tag};

/// A newcomer is given this many early messages at most. It is told how to get any older ones.
const MAX_EARLY: usize = 1000;

/// The position of an agent that joins now.
pub fn first_position(room: &dyn Room, agent: &str) -> Result<Position> {
    let position = rebasing::on_joining(room, u64::MAX)?;
    let mut early = BTreeSet::new();
    if position.all.is_some() && !mentions::is_everyone(agent) {
        early = naming(room, agent, 0..position.all_seq() + 1)?;
    }
    early.extend(naming_in_other_form(room, agent, position.all_seq())?);
    // In an imported history, the agent may have taken part. It has then seen what came before its last message.
    if let Some(oldest) = early.first().copied()
        && room.sent_by(&[agent])? != [0]
        && let Some(own) = room.first(Select::newest(oldest..u64::MAX).with([Tag::From(agent)]))?
    {
        early.retain(|seq| *seq > own.seq);
    }
    let early_is_cut = early.len() > MAX_EARLY;
    Ok(Position { early: early.into_iter().rev().take(MAX_EARLY).collect(), early_is_cut, ..position })
}

/// What to tell a reader who is not given all of its early mail.
pub fn warning(room: &dyn Room, position: &Position) -> Option<String> {
    if !position.early_is_cut {
        return None;
    }
    let oldest = position.early.first()?;
    Some(format!(
        "More than {MAX_EARLY} messages in room '{}' named you before you joined, and only the newest are delivered. \
         For the others, call get_messages with mentionsOnly and before {oldest}.",
        room.name()
    ))
}

/// The newest messages in `seqs` that are stored as addressed to `name` itself. One more than [`MAX_EARLY`] shows that
/// there are too many.
fn naming(room: &dyn Room, name: &str, seqs: Range<u64>) -> Result<BTreeSet<u64>> {
    let rows = room.select(Select::newest(seqs).with([Tag::Names(name)]).without([Tag::WaitNotice]))?;
    rows.take(MAX_EARLY + 1).map(|row| Ok(row?.seq)).collect()
}

/// The messages whose text names the agent, but which were stored under another form of its name, because nobody could
/// know that `@ann lee` or `@JOSÉ` meant "Ann Lee" or "José". Those after `read_seq` are not yet counted as read.
fn naming_in_other_form(room: &dyn Room, agent: &str, read_seq: u64) -> Result<Vec<u64>> {
    let first_word = mentions::whole_word(agent);
    let mut forms = BTreeSet::from([mentions::ascii_name(agent).to_owned(), first_word.to_owned()]);
    if !first_word.is_ascii() {
        forms.extend([first_word.to_lowercase(), first_word.to_uppercase()]);
    }
    let is_named_in = |row: &Row| {
        room.with_record(row, |line| {
            mentions::find(&line.message, [agent].into_iter()).iter().any(|one| one.name == agent)
        })
    };
    let mut found = Vec::new();
    for form in forms {
        // What is stored under a member's name was meant for that member.
        if form.is_empty()
            || mentions::is_everyone(&form)
            || form.eq_ignore_ascii_case(agent)
            || room.has_member(&form)?
        {
            continue;
        }
        for seq in naming(room, &form, Select::EVERY_SEQ)? {
            let Some(row) = room.row(seq)? else { continue };
            let comes_anyway = seq > read_seq && room.has(&row, Tag::For(agent))?;
            if !comes_anyway && is_named_in(&row)? {
                found.push(seq);
            }
        }
    }
    Ok(found)
}
