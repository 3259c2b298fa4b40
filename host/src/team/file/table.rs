//! Reading the values of a TOML table, with errors that name the line.

use std::time::Duration;

use anyhow::{Error, Result, anyhow};
use toml_edit::{Item, TableLike};

use super::syntax;
use crate::runner::amounts;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// The whole file, for counting its lines.
    source: &'a str,
    entries: &'a dyn TableLike,
}

impl<'a> Table<'a> {
    pub fn new(source: &'a str, entries: &'a dyn TableLike) -> Self {
        Self { source, entries }
    }

    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.entries.iter().map(|(key, _)| key)
    }

    /// An error about a key that the table has.
    pub fn mistake(self, key: &str, complaint: impl AsRef<str>) -> Error {
        anyhow!("line {}: {}", self.line_of(key), complaint.as_ref())
    }

    pub fn line_of(self, key: &str) -> usize {
        syntax::line_at(self.source, self.entries.key(key).and_then(|key| key.span()).map_or(0, |span| span.start))
    }

    pub fn refuse_unknown_keys(self, known: &[&str]) -> Result<()> {
        match self.keys().find(|key| !known.contains(key)) {
            Some(key) => {
                let complaint = format!("there is no key {key:?} here. Did you mean {}?", nearest(key, known));
                Err(self.mistake(key, complaint))
            }
            None => Ok(()),
        }
    }

    pub fn table(self, key: &str, example: &str) -> Result<Option<Self>> {
        let entries = self.value(key, &format!("a table, such as {example}"), Item::as_table_like)?;
        Ok(entries.map(|entries| Self { entries, ..self }))
    }

    pub fn text(self, key: &str) -> Result<Option<String>> {
        let Some(text) = self.value(key, "text in quotes", Item::as_str)? else { return Ok(None) };
        // A file that was saved on Windows has these line ends inside a text of several lines too.
        let text = text.replace("\r\n", "\n");
        match syntax::hidden_character(&text) {
            Some(complaint) => Err(self.mistake(key, format!("{key} {complaint}"))),
            None if text.trim().is_empty() => Err(self.mistake(key, format!("{key} is empty"))),
            None => Ok(Some(text)),
        }
    }

    pub fn texts(self, key: &str) -> Result<Vec<String>> {
        let read = |item: &Item| item.as_array()?.iter().map(|value| value.as_str().map(String::from)).collect();
        Ok(self.value(key, r#"a list of texts, such as ["one", "two"]"#, read)?.unwrap_or_default())
    }

    pub fn flag(self, key: &str) -> Result<bool> {
        Ok(self.value(key, "true or false, without quotes", Item::as_bool)?.unwrap_or(false))
    }

    pub fn count<T: TryFrom<i64>>(self, key: &str) -> Result<Option<T>> {
        let read = |item: &Item| item.as_integer().filter(|count| *count > 0)?.try_into().ok();
        self.value(key, "a whole number above 0, without quotes", read)
    }

    pub fn duration(self, key: &str) -> Result<Option<Duration>> {
        let text = self.value(key, r#"a duration in quotes, such as "90s", "20m" or "8h""#, Item::as_str)?;
        text.map(|text| amounts::duration(text).map_err(|cause| self.mistake(key, format!("{key}: {cause}"))))
            .transpose()
    }

    /// Gives millionths of a dollar.
    pub fn dollars(self, key: &str) -> Result<Option<u64>> {
        let read = |item: &Item| {
            let number = item.as_float().or(item.as_integer().map(|whole| whole as f64));
            let text = number.map(|number| number.to_string()).or(item.as_str().map(String::from))?;
            amounts::micro_dollars(&text).ok()
        };
        self.value(key, "a number of dollars above 0, such as 5 or 0.50", read)
    }

    fn value<T>(self, key: &str, kind: &str, read: impl Fn(&'a Item) -> Option<T>) -> Result<Option<T>> {
        let Some(item) = self.entries.get(key) else { return Ok(None) };
        read(item).map(Some).ok_or_else(|| self.mistake(key, format!("{key} must be {kind}")))
    }
}

fn nearest<'k>(word: &str, known: &[&'k str]) -> &'k str {
    let likeness = |candidate: &str| strsim::jaro_winkler(&word.to_lowercase(), candidate);
    known.iter().copied().max_by(|one, other| likeness(one).total_cmp(&likeness(other))).unwrap_or_default()
}
