//! Whom a message is meant for, and whose answer a request awaits.

use std::collections::HashSet;

use super::member::{Member, Members};
use super::record::Record;
use super::{mentions, time};

fn intended<'a>(text: &'a str, members: &'a Members) -> Vec<&'a str> {
    mentions::intended(text, members.keys().map(String::as_str))
}

fn named<'m>(members: &'m Members, name: &str) -> impl Iterator<Item = &'m Member> {
    members.iter().filter(move |(member, _)| member.eq_ignore_ascii_case(name)).map(|(_, member)| member)
}

/// The mentions to store with a message: the matches of the ASCII pattern, then the members who are addressed in
/// another script or with a wide `＠`.
pub fn mentioned<'a>(text: &'a str, members: &'a Members) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    mentions::extract(text).into_iter().chain(intended(text, members)).filter(|name| seen.insert(*name)).collect()
}

/// The names that a text means to address, and that no member has.
pub fn not_in_room(text: &str, members: &Members) -> Vec<String> {
    let is_here = |name: &str| mentions::is_everyone(name) || named(members, name).any(|member| !member.left);
    intended(text, members).into_iter().filter(|name| !is_here(name)).map(Into::into).collect()
}

/// The members whom a message addresses, other than its sender.
pub fn addressees<'m>(record: &Record, members: &'m Members) -> impl Iterator<Item = &'m String> {
    let is_meant = |name: &&str| !mentions::is_everyone(name) || means_everyone(&intended(&record.message, members));
    let names: Vec<_> = record.addressees().filter(is_meant).collect();
    let others = members.iter().filter(|(name, member)| !member.left && **name != record.agent_name);
    others.map(|(name, _)| name).filter(move |member| names.iter().any(|name| mentions::reaches(name, member)))
}

fn means_everyone(intended: &[&str]) -> bool {
    intended.iter().any(|name| mentions::is_everyone(name))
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

    let meant = intended(&request.message, members);
    let mut asked = Vec::new();
    for name in request.addressees().filter(|name| !mentions::is_everyone(name)) {
        let is_incidental = !meant.iter().any(|meant| meant.eq_ignore_ascii_case(name))
            && request.reply_to_agent.as_deref() != Some(name)
            && mentions::extract(&request.message).contains(&name);
        let known: Vec<_> = named(members, name).filter(|member| !is_incidental || was_there(member)).collect();
        if !is_incidental || !known.is_empty() {
            let owes_reply = known.is_empty() || known.iter().any(|member| is_awaited(name, member));
            asked.push((name, owes_reply));
        }
    }
    let is_wanted = |name: &str| {
        only.is_none_or(|only| name.eq_ignore_ascii_case(only)) && !name.eq_ignore_ascii_case(&request.agent_name)
    };
    let asked_by_name = asked.into_iter().filter(|(name, _)| is_wanted(name));
    let everyone = if means_everyone(&meant) { members.iter() } else { Default::default() };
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
