//! Turns new rows into one array for each column, which is how the schema's functions take them.

use super::pool::Parameter;
use crate::bindings::hosted::NewRow;

#[derive(Default)]
pub struct Columns<'a> {
    size: i64,
    seqs: Vec<i64>,
    senders: Vec<i64>,
    summaries: Vec<&'a [u8]>,
    lines: Vec<&'a [u8]>,
    words: Vec<&'a str>,
    tag_seqs: Vec<i64>,
    tags: Vec<i64>,
    attachment_seqs: Vec<i64>,
    attachment_names: Vec<&'a str>,
    attachments: Vec<Option<&'a [u8]>>,
}

impl<'a> Columns<'a> {
    pub fn of(rows: &'a [NewRow]) -> Self {
        let mut columns = Self::default();
        for row in rows {
            let seq = row.seq as i64;
            columns.size += row.line.len() as i64;
            columns.seqs.push(seq);
            columns.senders.push(row.sender as i64);
            columns.summaries.push(&row.summary);
            columns.lines.push(&row.line);
            columns.words.push(&row.words);
            columns.tags.extend(row.tags.iter().map(|tag| *tag as i64));
            columns.tag_seqs.resize(columns.tags.len(), seq);
            if let Some((name, text)) = &row.attachment {
                columns.attachment_seqs.push(seq);
                columns.attachment_names.push(name);
                columns.attachments.push(text.as_deref());
            }
        }
        columns
    }

    /// The parameters of a call: those in `first`, and then the columns.
    pub fn parameters_after<'p>(&'p self, first: &[&'p dyn Parameter]) -> Vec<&'p dyn Parameter> {
        let Self { size, seqs, senders, summaries, lines, words, tag_seqs, tags, .. } = self;
        let rows: [&dyn Parameter; 8] = [size, seqs, senders, summaries, lines, words, tag_seqs, tags];
        [first, &rows, &[&self.attachment_seqs, &self.attachment_names, &self.attachments]].concat()
    }
}
