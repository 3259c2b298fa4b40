//! Splitting a line of shell into its commands, for lines whose meaning can be read without running anything.

use std::mem;
use std::str::Chars;

use anyhow::{Context, Result, bail, ensure};

/// These words begin a loop, a condition or a group, instead of naming a program.
const KEYWORDS: [&str; 11] = ["if", "for", "while", "until", "case", "select", "function", "coproc", "{", "[[", "!"];

/// One program with its arguments, and without its redirections.
#[derive(Clone, PartialEq)]
pub struct SimpleCommand {
    /// The words as the program gets them.
    pub words: Vec<String>,
    /// The words as they were written, with their quotes.
    pub spellings: Vec<String>,
}

impl SimpleCommand {
    pub fn text(&self) -> String {
        self.spellings.join(" ")
    }

    /// The first word that does not set a variable, as `CI=1` does.
    pub fn program(&self) -> Option<&str> {
        self.words.iter().map(String::as_str).find(|word| !is_assignment(word))
    }
}

fn is_assignment(word: &str) -> bool {
    let Some((name, _)) = word.split_once('=') else { return false };
    let name = name.strip_suffix('+').unwrap_or(name);
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The commands that `line` joins with `&&`, `||`, `;`, `|`, `&` or line breaks.
pub fn split(line: &str) -> Result<Vec<SimpleCommand>> {
    Ok(read(line)?.commands)
}

/// The same, but it fails for a line that redirects from or to a file. `2>&1` and `/dev/null` are no files.
pub fn split_without_files(line: &str) -> Result<Vec<SimpleCommand>> {
    let splitter = read(line)?;
    ensure!(!splitter.opens_file, "it redirects from or to a file");
    Ok(splitter.commands)
}

fn read(line: &str) -> Result<Splitter<'_>> {
    let mut splitter = Splitter {
        rest: line.chars(),
        commands: Vec::new(),
        spellings: Vec::new(),
        word: String::new(),
        is_redirecting: false,
        is_joining_streams: false,
        opens_file: false,
    };
    while let Some(c) = splitter.rest.next() {
        splitter.read(c)?;
    }
    splitter.end_command()?;
    Ok(splitter)
}

struct Splitter<'a> {
    rest: Chars<'a>,
    commands: Vec<SimpleCommand>,
    /// The finished words of the command that is being read.
    spellings: Vec<String>,
    word: String,
    /// Whether the next word is the target of a redirection.
    is_redirecting: bool,
    /// Whether that redirection ends in `&`, so that a number names a stream.
    is_joining_streams: bool,
    opens_file: bool,
}

impl Splitter<'_> {
    fn read(&mut self, c: char) -> Result<()> {
        match c {
            ' ' | '\t' => self.end_word(),
            '&' if self.peek() == Some('>') => self.end_word(),
            ';' | '&' | '|' | '\n' => self.end_command()?,
            '<' | '>' => self.read_redirection(c)?,
            '\'' | '"' => self.read_quoted(c)?,
            '\\' => self.read_escaped()?,
            '$' | '`' => bail!("what {c} stands for is known only when the command runs"),
            '(' | ')' => bail!("it has a {c} outside quotes"),
            '#' if self.word.is_empty() => {
                self.rest.find(|&c| c == '\n');
                self.end_command()?;
            }
            _ => self.word.push(c),
        }
        Ok(())
    }

    fn peek(&self) -> Option<char> {
        self.rest.clone().next()
    }

    fn read_escaped(&mut self) -> Result<()> {
        match self.rest.next().context("it ends with a backslash")? {
            '\n' => {}
            escaped => self.word.extend(['\\', escaped]),
        }
        Ok(())
    }

    fn read_quoted(&mut self, quote: char) -> Result<()> {
        self.word.push(quote);
        loop {
            let c = self.rest.next().with_context(|| format!("a {quote} is never closed"))?;
            match c {
                '\\' if quote == '"' => self.read_escaped()?,
                '$' | '`' if quote == '"' => bail!("what {c} stands for is known only when the command runs"),
                _ => self.word.push(c),
            }
            if c == quote {
                return Ok(());
            }
        }
    }

    fn read_redirection(&mut self, first: char) -> Result<()> {
        ensure!(first != '<' || self.peek() != Some('<'), "it has a here-document");
        // Digits just before the operator name a file descriptor, as in `2>`.
        if !self.is_redirecting && self.word.chars().all(|c| c.is_ascii_digit()) {
            self.word.clear();
        }
        self.end_word();
        self.is_joining_streams = self.peek() == Some('&');
        if matches!(self.peek(), Some('>' | '&' | '|')) {
            self.rest.next();
        }
        self.is_redirecting = true;
        Ok(())
    }

    fn end_word(&mut self) {
        let word = mem::take(&mut self.word);
        if word.is_empty() {
            return;
        }
        if self.is_redirecting {
            self.is_redirecting = false;
            let is_stream = self.is_joining_streams && (word == "1" || word == "2");
            self.opens_file |= !is_stream && word != "/dev/null";
        } else {
            self.spellings.push(word);
        }
    }

    fn end_command(&mut self) -> Result<()> {
        self.end_word();
        ensure!(!self.is_redirecting, "a redirection has no target");
        let spellings = mem::take(&mut self.spellings);
        let Some(first) = spellings.first() else { return Ok(()) };
        ensure!(!KEYWORDS.contains(&first.as_str()), "it uses the shell's `{first}`");
        let words = shlex::split(&spellings.join(" ")).context("its quotes cannot be read")?;
        self.commands.push(SimpleCommand { words, spellings });
        Ok(())
    }
}
