//! The arguments that the user passes on to a client.

use std::ffi::OsString;

use anyhow::{Result, bail};

/// Each method takes all the names of one flag, such as `["--model", "-m"]`.
#[derive(Clone, Default)]
pub struct Arguments(pub Vec<OsString>);

impl Arguments {
    pub fn has(&self, names: &[&str]) -> bool {
        !self.uses(names).is_empty()
    }

    /// Fails if one of `flags` is given. `effect` completes the sentence "With it, …".
    pub fn refuse(&self, flags: &[&str], effect: &str) -> Result<()> {
        match flags.iter().find(|flag| self.has(&[flag])) {
            Some(flag) => bail!("leave out {flag} after --. With it, {effect}."),
            None => Ok(()),
        }
    }

    /// The value of each use of a flag that takes one.
    pub fn values(&self, names: &[&str]) -> Vec<String> {
        self.uses(names).into_iter().filter_map(|values| values.into_iter().next()).collect()
    }

    /// All the values of a flag that takes every word up to the next flag.
    pub fn lists(&self, names: &[&str]) -> Vec<String> {
        self.uses(names).concat()
    }

    /// The items of those values, where a comma separates items too.
    pub fn items(&self, names: &[&str]) -> Vec<String> {
        self.lists(names).iter().flat_map(|list| list.split(',')).map(|item| item.trim().to_owned()).collect()
    }

    /// The arguments without a flag that takes one value, and without that value.
    pub fn without(&self, name: &str) -> Vec<&OsString> {
        let mut kept = Vec::new();
        let mut words = self.0.iter();
        while let Some(word) = words.next() {
            if word == name {
                words.next();
            } else if attached_value(&word.to_string_lossy(), name).is_none() {
                kept.push(word);
            }
        }
        kept
    }

    /// For each use of the flag, the words between it and the next flag.
    fn uses(&self, names: &[&str]) -> Vec<Vec<String>> {
        let words: Vec<String> = self.0.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let mut uses = Vec::new();
        for (position, word) in words.iter().enumerate() {
            let attached = names.iter().find_map(|name| attached_value(word, name));
            if attached.is_some() || names.contains(&word.as_str()) {
                let mut values = Vec::from_iter(attached.map(String::from));
                values.extend(words[position + 1..].iter().take_while(|next| !next.starts_with('-')).cloned());
                uses.push(values);
            }
        }
        uses
    }
}

/// The value in `--name=value`, `-n=value` or `-nvalue`.
fn attached_value<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    let rest = word.strip_prefix(name)?;
    if let Some(value) = rest.strip_prefix('=') {
        return Some(value);
    }
    let is_short = !name.starts_with("--");
    (is_short && !rest.is_empty()).then_some(rest)
}
