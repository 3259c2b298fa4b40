//! An update as its caller sent it, checked for what needs no look at the room.

use super::commits;
use super::needs::parse_needs;
use crate::model::error::{Error, Result};
use crate::model::keys::Key;
use crate::model::names::AgentName;
use crate::model::record::Attachment;
use crate::model::task::State;
use crate::model::{mentions, validate};
use crate::rules::attachments;
use crate::rules::histories::Seen;
use crate::wit::tasks::TaskUpdate;

pub const MAX_TEXT_CHARS: usize = 4000;

pub struct Request {
    pub agent: AgentName,
    pub is_person: bool,
    pub id: String,
    pub state: Option<State>,
    pub note: Option<String>,
    pub attachment: Option<Attachment>,
    pub commit: Option<String>,
    /// The hand-in that the caller has read, if it says so.
    pub attachment_seq: Option<u64>,
    /// Present if the caller has chosen among the moves that it was offered.
    pub seen: Option<Seen>,
    pub text: Option<String>,
    pub paths: Option<Vec<String>>,
    pub needs: Option<Vec<String>>,
    /// `Some(None)` lets anyone take the task.
    pub assignee: Option<Option<String>>,
    /// `Some(None)` leaves the task without a reviewer.
    pub reviewer: Option<Option<String>>,
}

impl Request {
    pub fn parse(given: TaskUpdate) -> Result<Self> {
        Ok(Self {
            agent: AgentName::parse(&given.agent_name)?,
            is_person: given.person == Some(true),
            id: given.id,
            state: given.state.map(State::from),
            note: parse_note(given.note)?,
            attachment: attachments::parse(given.attachment, None)?,
            commit: given.commit.filter(|commit| !commit.is_empty()).as_deref().map(commits::parse_id).transpose()?,
            attachment_seq: given.attachment_seq,
            seen: None,
            text: given.text.map(parse_text).transpose()?,
            paths: given.paths.map(parse_paths).transpose()?,
            needs: given.needs.map(parse_needs).transpose()?,
            assignee: given.for_.as_deref().map(parse_name).transpose()?,
            reviewer: given.reviewer.as_deref().map(parse_name).transpose()?,
        })
    }

    pub fn without_changes(agent: AgentName, id: &str) -> Self {
        Self {
            agent,
            is_person: false,
            id: id.into(),
            state: None,
            note: None,
            attachment: None,
            commit: None,
            attachment_seq: None,
            seen: None,
            text: None,
            paths: None,
            needs: None,
            assignee: None,
            reviewer: None,
        }
    }

    pub fn attached_text(&self) -> Option<&str> {
        self.attachment.as_ref()?.text.as_deref()
    }
}

pub fn parse_note(note: Option<String>) -> Result<Option<String>> {
    validate::optional_length("note", note.as_deref(), MAX_TEXT_CHARS)?;
    Ok(note.filter(|note| !note.is_empty()))
}

pub fn parse_text(text: String) -> Result<String> {
    validate::length("text", &text, 1..=MAX_TEXT_CHARS)?;
    Ok(text)
}

pub fn parse_paths(paths: Vec<String>) -> Result<Vec<String>> {
    if !paths.is_empty() {
        Key::parse_all("paths", &paths)?;
    }
    Ok(paths)
}

/// `None` for `all`, which names nobody in particular.
pub fn parse_name(name: &str) -> Result<Option<String>> {
    let name = AgentName::parse(name.strip_prefix('@').unwrap_or(name))?;
    Ok(if mentions::is_everyone(&name) { None } else { Some(name.to_string()) })
}

pub fn check_roles(worker: Option<&str>, reviewer: Option<&str>) -> Result<()> {
    match (worker, reviewer) {
        (Some(worker), Some(reviewer)) if worker.eq_ignore_ascii_case(reviewer) => {
            Err(Error::validation(format!("{worker} cannot both do a task and be its reviewer")))
        }
        _ => Ok(()),
    }
}
