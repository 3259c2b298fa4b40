//! Output for people. Users' text is escaped, so that it cannot drive the terminal.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use comfy_table::{Table, presets};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::args::Format;
use crate::tools::wire;
use crate::types::{MessageV2, Room, Status, UserList};

const DIM: Style = Style::new().dimmed();
const MENTION: Style = Style::new().bold().underline();
const AGENT_COLOURS: [AnsiColor; 6] =
    [AnsiColor::Cyan, AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Magenta, AnsiColor::Blue, AnsiColor::Red];

impl Format {
    pub fn print(self, record: impl Serialize, for_people: impl FnOnce() -> String) -> Result<()> {
        if self.json { print_json(&wire::to_json(&wire::to_value(record))) } else { print(&for_people()) }
    }
}

/// Colours are dropped unless the output is a terminal that wants them.
pub fn print(text: &str) -> Result<()> {
    progress("");
    if !text.is_empty() {
        writeln!(anstream::stdout(), "{text}")?;
    }
    Ok(())
}

pub fn print_json(text: &str) -> Result<()> {
    print(&json(text))
}

/// JSON allows some control characters in strings, but a terminal obeys them.
pub fn json(text: &str) -> String {
    escape(text, |c| if c.is_ascii_whitespace() { " ".into() } else { format!("\\u{:04x}", u32::from(c)) })
}

pub fn warn(warning: Option<&str>) {
    if let Some(warning) = warning {
        progress("");
        eprintln!("warning: {}", line(warning));
    }
}

/// Keeps one line of a terminal up to date. An empty text wipes it.
pub fn progress(text: &str) {
    static SHOWN: AtomicBool = AtomicBool::new(false);
    if (SHOWN.swap(!text.is_empty(), Ordering::Relaxed) || !text.is_empty()) && io::stderr().is_terminal() {
        eprint!("\r{text}\x1b[K");
    }
}

fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            true => escaped += &spell(c),
            false => escaped.push(c),
        }
    }
    escaped
}

pub fn line(text: &str) -> String {
    escape(text, |c| c.escape_default().to_string())
}

/// Later lines are indented, so that none can pass for another message.
pub fn block(text: &str, indent: &str) -> String {
    text.lines().map(|part| line(&part.replace('\t', "    "))).collect::<Vec<_>>().join(&format!("\n{indent}"))
}

pub fn time(timestamp: &str) -> String {
    match timestamp.parse::<Timestamp>() {
        Ok(time) => time.to_zoned(TimeZone::system()).strftime("%F %T").to_string(),
        Err(_) => line(timestamp),
    }
}

pub fn messages<'a>(messages: impl IntoIterator<Item = &'a MessageV2>, with_room: bool) -> String {
    messages.into_iter().map(|one| message(one, with_room)).collect::<Vec<_>>().join("\n")
}

fn message(message: &MessageV2, with_room: bool) -> String {
    let mut hasher = DefaultHasher::new();
    message.agent_name.hash(&mut hasher);
    let colour = AGENT_COLOURS[hasher.finish() as usize % AGENT_COLOURS.len()].on_default().bold();
    let room = if with_room { &message.room_name } else { "" };
    let head = format!("{} {room}#{}", time(&message.timestamp), message.seq);
    let text = highlight(&block(&message.message, "    "), &message.mentions);
    format!("{DIM}{head}{DIM:#} {colour}{}{colour:#}{}: {text}", line(&message.agent_name), remarks(message))
}

/// What a message is besides its text.
pub fn remarks(message: &MessageV2) -> String {
    let reply = message.reply_to.map(|seq| format!(" (reply to #{seq})"));
    let request = message.expects_reply.map(|_| " (expects a reply)".into());
    let attached =
        message.attachment.as_ref().map(|file| format!(" (attached: {}, {} lines)", line(&file.name), file.lines));
    let person = message.person.map(|_| " (person)".into());
    let verdict = message.verdict.as_ref().map(|verdict| format!(" (verdict: {})", line(verdict)));
    [person, reply, verdict, request, attached].into_iter().flatten().collect()
}

fn highlight(text: &str, mentions: &[String]) -> String {
    let mut parts = text.split('@');
    let mut shown = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        shown += &match mentions.iter().filter(|name| part.starts_with(*name)).max_by_key(|name| name.len()) {
            Some(name) => format!("{MENTION}@{name}{MENTION:#}{}", &part[name.len()..]),
            None => format!("@{part}"),
        };
    }
    shown
}

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header);
    table.add_rows(rows.into_iter().map(|row| row.map(|cell| line(&cell))));
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}

pub fn rooms(rooms: &[Room]) -> String {
    if rooms.is_empty() {
        return "No rooms yet. Make one with: agent-rooms create ROOM".into();
    }
    let row = |room: &Room| {
        let description = room.warning.clone().or(room.description.clone()).unwrap_or_default();
        [
            room.name.clone(),
            room.message_count.to_string(),
            room.user_count.to_string(),
            time(&room.created_at),
            description,
        ]
    };
    table(["ROOM", "MESSAGES", "MEMBERS", "CREATED", "DESCRIPTION"], rooms.iter().map(row))
}

pub fn status(status: &Status) -> String {
    let rows = status.rooms.iter().map(|room| {
        let damage = room.damaged_lines.zip(room.first_damaged_line);
        let damage = damage.map_or("0".into(), |(count, first)| format!("{count}, from line {first}"));
        [
            room.name.clone(),
            room.online_users.to_string(),
            room.total_messages.to_string(),
            room.storage_size.to_string(),
            room.warning.clone().unwrap_or(damage),
        ]
    });
    table(["ROOM", "ONLINE", "MESSAGES", "BYTES", "DAMAGED LINES"], rows)
}

pub fn users(list: &UserList) -> String {
    let rows = list.users.iter().map(|user| {
        let status = if user.waiting { "waiting".into() } else { user.status.clone() };
        let claims: Vec<_> = user.claims.iter().flatten().map(|claim| claim.key.as_str()).collect();
        let role = user.profile.as_ref().and_then(|profile| profile.role.clone()).unwrap_or_default();
        [user.name.clone(), status, time(&user.last_seen), user.message_count.to_string(), role, claims.join(", ")]
    });
    table(["AGENT", "STATUS", "LAST SEEN", "MESSAGES", "ROLE", "CLAIMS"], rows)
}
