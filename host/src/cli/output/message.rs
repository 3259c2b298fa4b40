//! Shows chat messages to people.

use std::hash::{DefaultHasher, Hash, Hasher};

use anstyle::{AnsiColor, Style};

use super::escape;
use super::time::local_time;
use crate::types::Message;

const DIM: Style = Style::new().dimmed();
const MENTION: Style = Style::new().bold().underline();
const AGENT_COLOURS: [AnsiColor; 6] =
    [AnsiColor::Cyan, AnsiColor::Green, AnsiColor::Yellow, AnsiColor::Magenta, AnsiColor::Blue, AnsiColor::Red];

pub fn render_all<'a>(messages: impl IntoIterator<Item = &'a Message>, with_room: bool) -> String {
    let rendered: Vec<_> = messages.into_iter().map(|message| render(message, with_room)).collect();
    rendered.join("\n")
}

pub fn render(message: &Message, with_room: bool) -> String {
    let room = if with_room { &message.room_name } else { "" };
    let heading = format!("{} {room}#{}", local_time(&message.timestamp), message.seq);
    let style = style_of_agent(&message.agent_name);
    let sender = escape::line(&message.agent_name);
    let text = highlight_mentions(&escape::block(&message.message, "    "), &message.mentions);
    format!("{DIM}{heading}{DIM:#} {style}{sender}{style:#}{}: {text}", annotations(message))
}

/// Gives the notes that follow the sender's name, such as ` (reply to #3)`.
pub fn annotations(message: &Message) -> String {
    let mut notes = String::new();
    if message.person {
        notes += " (person)";
    }
    if let Some(seq) = message.reply_to {
        notes += &format!(" (reply to #{seq})");
    }
    if let Some(verdict) = &message.verdict {
        notes += &format!(" (verdict: {verdict})");
    }
    if message.expects_reply {
        notes += " (expects a reply)";
    }
    if let Some(file) = &message.attachment {
        notes += &format!(" (attached: {}, {} lines)", escape::line(&file.name), file.lines);
    }
    notes
}

/// An agent has the same colour every time.
fn style_of_agent(name: &str) -> Style {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    let colour = AGENT_COLOURS[hasher.finish() as usize % AGENT_COLOURS.len()];
    colour.on_default().bold()
}

fn highlight_mentions(text: &str, mentions: &[String]) -> String {
    let mut parts = text.split('@');
    let mut highlighted = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let longest_match = mentions.iter().filter(|name| part.starts_with(*name)).max_by_key(|name| name.len());
        highlighted += &match longest_match {
            Some(name) => format!("{MENTION}@{name}{MENTION:#}{}", &part[name.len()..]),
            None => format!("@{part}"),
        };
    }
    highlighted
}
