//! Reading the text of a plain message several times faster than parsing its line would.

use std::borrow::Cow;

use memchr::memchr2;

/// All that a search looks at in a message that has no facts and no attachment.
#[derive(Debug, PartialEq)]
pub struct Glance<'a> {
    pub agent_name: Cow<'a, str>,
    pub message: Cow<'a, str>,
    pub timestamp: Cow<'a, str>,
}

impl<'a> Glance<'a> {
    /// Takes a line that is known to be a message. Gives `None` if the line must be parsed: because it may have facts
    /// or an attachment, or because a value other than a string comes before one of the three.
    pub fn at(line: &'a [u8]) -> Option<Self> {
        let mut rest = line.strip_prefix(b"{")?;
        let (mut agent_name, mut message, mut timestamp) = (None, None, None);
        while agent_name.is_none() || message.is_none() || timestamp.is_none() {
            let key = Quoted::take(&mut rest)?;
            rest = rest.strip_prefix(b":")?;
            let value = Quoted::take(&mut rest)?;
            rest = rest.strip_prefix(b",").unwrap_or(rest);
            match key.json {
                b"\"agentName\"" => agent_name = Some(value),
                b"\"message\"" => message = Some(value),
                b"\"timestamp\"" => timestamp = Some(value),
                // Facts and an attachment are objects, so this is neither.
                _ => {}
            }
        }
        if may_have_more_words(rest) {
            return None;
        }
        Some(Self { agent_name: agent_name?.text()?, message: message?.text()?, timestamp: timestamp?.text()? })
    }
}

fn may_have_more_words(json: &[u8]) -> bool {
    json.iter().enumerate().any(|(at, byte)| match byte {
        b'"' => json[at..].starts_with(b"\"sets\"") || json[at..].starts_with(b"\"attachment\""),
        // An escape could spell either key.
        b'\\' => json[at..].starts_with(b"\\u00"),
        _ => false,
    })
}

/// A JSON string with its quotes.
struct Quoted<'a> {
    json: &'a [u8],
    has_escapes: bool,
}

impl<'a> Quoted<'a> {
    /// Takes a string from the start of `rest`.
    #[inline]
    fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let start = rest.trim_ascii_start();
        if start.first() != Some(&b'"') {
            return None;
        }
        let mut end = 1;
        let mut has_escapes = false;
        loop {
            end += memchr2(b'"', b'\\', start.get(end..)?)?;
            if start[end] == b'"' {
                let (json, after) = start.split_at(end + 1);
                *rest = after;
                return Some(Self { json, has_escapes });
            }
            has_escapes = true;
            end += 2;
        }
    }

    fn text(&self) -> Option<Cow<'a, str>> {
        let json = str::from_utf8(self.json).ok()?;
        if self.has_escapes {
            serde_json::from_str::<String>(json).ok().map(Cow::Owned)
        } else {
            Some(Cow::Borrowed(&json[1..json.len() - 1]))
        }
    }
}
