//! The mail that a runner has put in a turn's prompt. It is marked read once the model has evidently had the prompt.

use super::conversation::Conversation;
use super::evidence::{self, ReadPositions};
use super::store::Record;
use crate::{Rooms, env};

/// The value of [`env::PROMPT_MAIL`] for a prompt without mail.
const NO_MAIL: &str = "none";

pub struct PromptMail {
    /// Marks the mail read. `None` if the prompt has no mail.
    pub token: Option<String>,
}

impl PromptMail {
    /// For a server or a hook. It gives `None` unless a runner has started the turn.
    pub fn from_environment() -> Option<Self> {
        let value = std::env::var(env::PROMPT_MAIL).ok()?;
        Some(Self { token: if value == NO_MAIL { None } else { Some(value) } })
    }

    /// What the runner sets [`env::PROMPT_MAIL`] to.
    pub fn variable_value(&self) -> &str {
        self.token.as_deref().unwrap_or(NO_MAIL)
    }

    /// Call this when the model has called a tool or finished its turn.
    pub async fn confirm(&self, rooms: &Rooms) {
        if let Some(token) = &self.token {
            evidence::mark_read(rooms, token).await;
        }
    }

    /// Like [`Self::confirm`], for the hooks after tool calls. Only the first of a turn has anything to do.
    pub async fn confirm_once(&self, rooms: &impl ReadPositions, conversation: &Record<Conversation>) {
        if let Some(token) = &self.token
            && conversation.read().confirmed_prompt_mail != self.token
            && evidence::mark_read(rooms, token).await
        {
            conversation.try_update(|conversation| conversation.confirmed_prompt_mail = Some(token.clone()));
        }
    }
}
