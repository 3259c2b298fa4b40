//! Stretches of time, and ways to keep a list of them short.

use serde::{Deserialize, Serialize};

use crate::wit::timeline as wit;

/// Times are milliseconds since 1970.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Span {
    pub kind: Kind,
    pub from_ms: u64,
    pub to_ms: u64,
    pub task: Option<String>,
    /// How many spans have been merged into this one, itself included.
    pub count: u32,
}

/// A span is stored without the names of its fields, and with its length, since a record holds many.
type Stored = (Kind, u64, u64, Option<String>, u32);

/// `wit/timeline.wit` says what each means.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    Work,
    Review,
    Waiting,
    Paused,
    Check,
    Landing,
    SentBack,
    Failure,
}

impl Span {
    /// An end before the start, as after the clock was set back, gives a span of no length.
    pub fn new(kind: Kind, from_ms: u64, to_ms: u64, task: Option<&str>) -> Self {
        Self { kind, from_ms, to_ms: to_ms.max(from_ms), task: task.map(Into::into), count: 1 }
    }

    pub fn length_ms(&self) -> u64 {
        self.to_ms.saturating_sub(self.from_ms)
    }

    /// Takes in a span that follows. The longer of the two gives the kind and the task, unless the other is a landing,
    /// which is short but is what the checks before it were for.
    pub fn absorb(&mut self, next: &mut Self) {
        let is_next_shown = match (self.kind, next.kind) {
            (Kind::Check, Kind::Landing) => true,
            (Kind::Landing, Kind::Check) => false,
            _ => next.length_ms() > self.length_ms(),
        };
        if is_next_shown {
            self.kind = next.kind;
            self.task = next.task.take();
        }
        self.to_ms = self.to_ms.max(next.to_ms);
        self.count = self.count.saturating_add(next.count);
    }
}

/// Merges the shortest runs of neighbours until at most `most` spans are left. They must be in order of time.
pub fn coarsen(spans: &mut Vec<Span>, most: usize) {
    let mut grain_ms = 100_u64;
    while spans.len() > most.max(1) {
        spans.dedup_by(|next, last| {
            let fits = next.to_ms.saturating_sub(last.from_ms) <= grain_ms;
            if fits {
                last.absorb(next);
            }
            fits
        });
        grain_ms = grain_ms.saturating_add(grain_ms / 2);
    }
}

/// What is left of `spans` outside of `holes`. Both must be in order of time, and the holes must not overlap.
pub fn without(spans: Vec<Span>, holes: &[Span]) -> Vec<Span> {
    let mut left = Vec::new();
    for mut span in spans {
        let first = holes.partition_point(|hole| hole.to_ms <= span.from_ms);
        let (mut is_covered, to_ms) = (false, span.to_ms);
        for hole in holes[first..].iter().take_while(|hole| hole.from_ms < to_ms) {
            if hole.from_ms > span.from_ms {
                left.push(Span { to_ms: hole.from_ms, ..span.clone() });
                span.count = 1;
            }
            span.from_ms = hole.to_ms;
            is_covered = hole.to_ms >= to_ms;
        }
        if !is_covered {
            left.push(span);
        }
    }
    left
}

/// Both lists as one, in order of time. Where they overlap, `upper` is kept.
pub fn overlay(lower: Vec<Span>, upper: Vec<Span>) -> Vec<Span> {
    let mut all = without(lower, &upper);
    all.extend(upper);
    all.sort_by_key(|span| (span.from_ms, span.to_ms));
    all
}

impl From<Stored> for Span {
    fn from((kind, from_ms, length_ms, task, count): Stored) -> Self {
        Self { kind, from_ms, to_ms: from_ms.saturating_add(length_ms), task, count }
    }
}

impl From<Span> for Stored {
    fn from(span: Span) -> Self {
        (span.kind, span.from_ms, span.length_ms(), span.task, span.count)
    }
}

impl From<Span> for wit::Span {
    fn from(Span { kind, from_ms, to_ms, task, count }: Span) -> Self {
        let kind = match kind {
            Kind::Work => wit::SpanKind::Work,
            Kind::Review => wit::SpanKind::Review,
            Kind::Waiting => wit::SpanKind::Waiting,
            Kind::Paused => wit::SpanKind::Paused,
            Kind::Check => wit::SpanKind::Check,
            Kind::Landing => wit::SpanKind::Landing,
            Kind::SentBack => wit::SpanKind::SentBack,
            Kind::Failure => wit::SpanKind::Failure,
        };
        Self { kind, from_ms, to_ms, task, count }
    }
}
