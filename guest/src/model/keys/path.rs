//! A key without alternatives, as a list of steps from the repository's root.

use std::collections::BTreeSet;

use super::name::{Name, looks_like_file};

#[derive(PartialEq)]
enum Step {
    Name(Name),
    /// `**`: any number of directories. It is never the last step.
    AnyDepth,
}

/// A path covers what its steps match, and all that is below. It has at least one step.
pub struct Path {
    steps: Vec<Step>,
    /// Whether the last step is taken for a file. Otherwise `**/*.md` would conflict with `src/lib.rs`, which could be
    /// a directory that holds a `README.md`.
    is_file: bool,
}

/// The names in a path, with `.` and `..` resolved.
pub fn split(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for name in text.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            _ => names.push(name),
        }
    }
    names
}

impl Path {
    pub fn of_key(text: &str) -> Self {
        let names = split(text);
        let mut is_file = names.last().is_some_and(|last| looks_like_file(last));
        let mut steps = Vec::new();
        for name in names {
            if name.starts_with("**") && steps.last() != Some(&Step::AnyDepth) {
                steps.push(Step::AnyDepth);
            }
            if name != "**" {
                steps.push(Step::Name(Name::literal_or_pattern(name)));
            }
        }
        // `src/`, `src/**` and `src/**/*` all become `src/*`, which says that `src` is a directory.
        if matches!(&steps[..], [.., Step::AnyDepth, Step::Name(name)] if name.is_any()) {
            steps.pop();
        }
        let ends_at_any_depth = steps.pop_if(|last| *last == Step::AnyDepth).is_some();
        if ends_at_any_depth || steps.is_empty() || text.ends_with(['/', '\\']) {
            steps.push(Step::Name(Name::any()));
            is_file = false;
        }
        Self { steps, is_file }
    }

    pub fn of_file(text: &str) -> Self {
        let steps = Vec::from_iter(split(text).into_iter().map(|name| Step::Name(Name::literal(name))));
        if steps.is_empty() { Self::of_key(".") } else { Self { steps, is_file: true } }
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.without_last_star().starts_with(other.without_last_star())
    }

    fn without_last_star(&self) -> &[Step] {
        match &self.steps[..] {
            [directory @ .., Step::Name(last)] if last.is_any() => directory,
            steps => steps,
        }
    }

    /// The steps before the first pattern, each after a slash.
    pub fn fixed_start(&self) -> String {
        let mut start = String::new();
        for step in &self.steps {
            let Step::Name(Name::Literal(name)) = step else { break };
            start.push('/');
            start.push_str(name);
        }
        start
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        Comparison { ours: self, theirs: other, tried: BTreeSet::new() }.overlap_from(0, 0)
    }

    fn ends_at(&self, step: usize) -> bool {
        step + 1 == self.steps.len()
    }

    fn has_file_at(&self, step: usize) -> bool {
        self.is_file && self.ends_at(step)
    }

    /// Whether the path covers what lies below its last step, given that another path has the directory `name` there.
    /// A directory that is spelled out, as in `next.js/app`, shows that what looked like a file is none.
    fn covers_below(&self, name: &Name) -> bool {
        !self.is_file || !name.has_wildcard()
    }
}

/// A search for a path that two keys both cover.
struct Comparison<'p> {
    ours: &'p Path,
    theirs: &'p Path,
    /// The pairs of steps at which a `**` was tried. Trying one again would take exponential time.
    tried: BTreeSet<(usize, usize)>,
}

impl Comparison<'_> {
    /// Whether the paths overlap, given that they match the same directory before our step `i` and their step `j`.
    fn overlap_from(&mut self, i: usize, j: usize) -> bool {
        let Self { ours, theirs, .. } = *self;
        match (ours.steps.get(i), theirs.steps.get(j)) {
            (None, _) | (_, None) => true,
            (Some(Step::Name(our_name)), Some(Step::Name(their_name))) => {
                if !our_name.shares_a_match(their_name) {
                    return false;
                }
                match (ours.ends_at(i), theirs.ends_at(j)) {
                    (true, true) => true,
                    (true, false) => ours.covers_below(their_name),
                    (false, true) => theirs.covers_below(our_name),
                    (false, false) => self.overlap_from(i + 1, j + 1),
                }
            }
            // A `**` either ends here, or takes in the other path's step, which must then be a directory.
            _ => {
                if !self.tried.insert((i, j)) {
                    return false;
                }
                (!ours.has_file_at(i) && self.overlap_from(i + 1, j))
                    || (!theirs.has_file_at(j) && self.overlap_from(i, j + 1))
            }
        }
    }
}
