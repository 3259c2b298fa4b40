//! Whom a message is meant for, and whose answer a request awaits.

use std::collections::HashSet;

use super::member::{Member, Members};
use super::mentions::{Intent, Mention};
use super::record::Record;
use super::{mentions, time};

fn find<'a>(text: &'a str, members: &'a Members) -> Vec<Mention<'a>> {
    mentions::find(text, members.keys().map(String::as_str))
}

fn named<'m>(members: &'m Members, name: &str) -> impl Iterator<Item = &'m Member> {
    members.iter().filter(move |(member, _)| member.eq_ignore_ascii_case(name)).map(|(_, member)| member)
}

/// The mentions to store with a message, by which it is delivered.
pub fn mentioned<'a>(text: &'a str, members: &'a Members) -> Vec<&'a str> {
    find(text, members).into_iter().map(|mention| mention.name).collect()
}

fn is_here(members: &Members, name: &str) -> bool {
    mentions::is_everyone(name) || named(members, name).any(|member| !member.left)
}

/// The names that a text means to address, and that no member has.
pub fn not_in_room(text: &str, members: &Members) -> Vec<String> {
    let meant = find(text, members).into_iter().filter(|mention| mention.intent == Intent::Meant);
    meant.filter(|mention| !is_here(members, mention.name)).map(|mention| mention.name.into()).collect()
}

/// The names whose reply a request awaits if they join later. Besides those of [`not_in_room`], a name such as
/// `team/review` turns out to be meant once a member has it.
pub fn expected_to_join(text: &str, members: &Members) -> Vec<String> {
    let may_be_meant = |mention: &Mention| mention.intent == Intent::Meant || !mentions::is_plain(mention.name);
    let names = find(text, members).into_iter().filter(may_be_meant).map(|mention| mention.name);
    names.filter(|name| !is_here(members, name)).map(Into::into).collect()
}

/// A name that a reply addresses besides its sender and the writer of its parent. A name that nobody has counts only
/// if it is meant.
pub fn third_party<'a>(reply: &'a Record, members: &'a Members) -> Option<&'a str> {
    let is_party = |name: &str| {
        name.eq_ignore_ascii_case(&reply.agent_name)
            || reply.reply_to_agent.as_ref().is_some_and(|writer| name.eq_ignore_ascii_case(writer))
    };
    let reaches_anyone = |mention: &Mention| {
        mention.intent == Intent::Meant
            || mentions::is_everyone(mention.name)
            || named(members, mention.name).count() > 0
    };
    let names = find(&reply.message, members).into_iter().filter(reaches_anyone);
    names.map(|mention| mention.name).find(|name| !is_party(name))
}

/// The members whom a message addresses, other than its sender.
pub fn addressees<'m>(record: &Record, members: &'m Members) -> impl Iterator<Item = &'m String> {
    let is_meant = |name: &&str| !mentions::is_everyone(name) || means_everyone(&find(&record.message, members));
    let names: Vec<_> = record.addressees().filter(is_meant).collect();
    let others = members.iter().filter(|(name, member)| !member.left && **name != record.agent_name);
    others.map(|(name, _)| name).filter(move |member| names.iter().any(|name| mentions::reaches(name, member)))
}

fn means_everyone(found: &[Mention]) -> bool {
    found.iter().any(|mention| mention.intent == Intent::Meant && mentions::is_everyone(mention.name))
}

/// How surely a message means one of its addressees, given the mentions `found` in its text.
fn intent_for(record: &Record, name: &str, found: &[Mention]) -> Intent {
    let intents = found.iter().filter(|mention| mention.name.eq_ignore_ascii_case(name)).map(|mention| mention.intent);
    match intents.max() {
        _ if record.reply_to_agent.as_deref() == Some(name) => Intent::Meant,
        Some(intent) => intent,
        None if mentions::extract(&record.message).contains(&name) => Intent::StartOfName,
        // The name is not in the text, because that was erased or another program wrote the line.
        None => Intent::Meant,
    }
}

/// Who has yet to reply to a request. It is `None` once the request is closed, and an empty list if anyone's reply will
/// do. `repliers` are those who have replied, in lower case. At most `limit` names are given. With `only`, no other
/// agent is considered.
pub fn awaited(
    request: &Record,
    repliers: &HashSet<String>,
    members: &Members,
    only: Option<&str>,
    limit: usize,
) -> Option<Vec<String>> {
    let sent_ms = time::parse(&request.timestamp).unwrap_or(i64::MAX);
    let was_there = |member: &Member| time::parse(&member.joined_at).is_none_or(|joined_ms| joined_ms <= sent_ms);
    // Leaving the room ends the duty to reply. Someone who was a member when the request was sent, but whose latest
    // join is later, must have left in between.
    let is_awaited = |name: &str, member: &Member| {
        let was_absent = |absent: &Vec<String>| absent.iter().any(|other| other.eq_ignore_ascii_case(name));
        !member.left && (was_there(member) || request.not_in_room.as_ref().is_none_or(was_absent))
    };
    if members.get(&*request.agent_name).is_some_and(|sender| !is_awaited(&request.agent_name, sender)) {
        return None;
    }

    // The text is read with the names that it was read with when it was sent.
    let is_stored = |name: &str| request.addressees().any(|stored| stored.eq_ignore_ascii_case(name));
    let known_then = members.iter().filter(|(name, member)| is_stored(name) || was_there(member));
    let known_then: Vec<_> = known_then.map(|(name, _)| name.as_str()).collect();
    let found = mentions::find(&request.message, known_then.iter().copied());
    // A name that nobody has may be the start of, or another spelling of, that of a member who has joined since.
    let latecomer_for = |name: &str| {
        let rest = found.iter().find(|mention| mention.name == name)?.rest;
        let latecomers = members.iter().filter(|(_, member)| !was_there(member));
        latecomers.filter(|(name, _)| mentions::starts_with_name(rest, name)).max_by_key(|(name, _)| name.len())
    };
    let mut asked = Vec::new();
    for name in request.addressees().filter(|name| !mentions::is_everyone(name)) {
        let intent = intent_for(request, name, &found);
        let counts = |member: &&Member| intent == Intent::Meant || (intent == Intent::Incidental && was_there(member));
        let known: Vec<_> = named(members, name).filter(counts).collect();
        if !known.is_empty() {
            asked.push((name, known.iter().any(|member| is_awaited(name, member))));
        } else if intent == Intent::Meant {
            asked.push(latecomer_for(name).map_or((name, true), |(name, member)| (name.as_str(), !member.left)));
        }
    }
    let is_wanted = |name: &str| {
        only.is_none_or(|only| name.eq_ignore_ascii_case(only)) && !name.eq_ignore_ascii_case(&request.agent_name)
    };
    let asked_by_name = asked.into_iter().filter(|(name, _)| is_wanted(name));
    let everyone = if means_everyone(&found) { members.iter() } else { Default::default() };
    let asked_as_everyone = everyone
        .filter(|(name, member)| is_wanted(name) && was_there(member))
        .map(|(name, member)| (name.as_str(), !member.left));
    let mut asked = asked_by_name.chain(asked_as_everyone).peekable();
    if asked.peek().is_none() {
        // The request names nobody, so the first reply from anyone but its sender closes it.
        let is_answered = repliers.iter().any(|name| !name.eq_ignore_ascii_case(&request.agent_name));
        return if is_answered { None } else { Some(Vec::new()) };
    }
    let mut replied_or_listed = repliers.clone();
    let awaited = asked.filter(|(name, owes_reply)| *owes_reply && replied_or_listed.insert(name.to_ascii_lowercase()));
    let names: Vec<String> = awaited.take(limit).map(|(name, _)| name.into()).collect();
    if names.is_empty() { None } else { Some(names) }
}
