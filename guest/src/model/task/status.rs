//! Where a task stands.

use serde::{Deserialize, Serialize};

use crate::wit::tasks::TaskState;

/// A task that agents have moved backwards this often is stuck, so that no loop between them goes on for ever.
pub const MAX_SETBACKS: u32 = 5;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// This is never stored. It is `Ready` with a need that is not done.
    Blocked,
    #[default]
    Ready,
    Working,
    Review,
    Stuck,
    Done,
    Failed,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 8] = [
        Self::Blocked,
        Self::Ready,
        Self::Working,
        Self::Review,
        Self::Stuck,
        Self::Done,
        Self::Failed,
        Self::Cancelled,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Blocked => "blocked",
            Self::Ready => "ready",
            Self::Working => "working",
            Self::Review => "review",
            Self::Stuck => "stuck",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    /// Whether a task in this state has a holder, for whom its paths are claimed.
    pub fn is_held(self) -> bool {
        matches!(self, Self::Working | Self::Review)
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Cancelled)
    }
}

impl From<State> for TaskState {
    fn from(state: State) -> Self {
        match state {
            State::Blocked => Self::Blocked,
            State::Ready => Self::Ready,
            State::Working => Self::Working,
            State::Review => Self::Review,
            State::Stuck => Self::Stuck,
            State::Done => Self::Done,
            State::Failed => Self::Failed,
            State::Cancelled => Self::Cancelled,
        }
    }
}

impl From<TaskState> for State {
    fn from(state: TaskState) -> Self {
        match state {
            TaskState::Blocked => Self::Blocked,
            TaskState::Ready => Self::Ready,
            TaskState::Working => Self::Working,
            TaskState::Review => Self::Review,
            TaskState::Stuck => Self::Stuck,
            TaskState::Done => Self::Done,
            TaskState::Failed => Self::Failed,
            TaskState::Cancelled => Self::Cancelled,
        }
    }
}

/// The value of `task/ID/state`.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub state: State,
    /// Who holds it, or held it when it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    /// When the holder had joined the room. If its membership shows another time, it has left in between.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined_at: Option<String>,
    /// Who held it before, and lost it or gave it back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_over_from: Option<String>,
    /// Replaces the definition's assignee. An empty name means anyone.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub assignee: Option<String>,
    /// Replaces the definition's needs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub needs: Option<Vec<String>>,
    /// The `seq` of the closing note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<u64>,
    /// The `seq` and the SHA-256 of the attachment that a verdict would judge: the holder's last, unless it was rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handed_in: Option<(u64, String)>,
    /// The reviewer who has taken the hand-in as it is now. It is recorded only where there was an earlier one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_to: Option<String>,
    /// Whether the agent that it waits for has stopped without ending it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stalled: bool,
    /// Present once a holder with a worktree has set it to done, until `run` has committed the work.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intent: Option<Intent>,
    /// The commit that was last handed in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Whether its holder has it back because its last hand-in changed nothing.
    #[serde(skip_serializing_if = "is_default")]
    pub was_unchanged: bool,
    /// Whether it is done without a change, since its holder has insisted.
    #[serde(skip_serializing_if = "is_default")]
    pub is_unchanged: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub history: History,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Intent {
    /// The `seq` of the note that came with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<u64>,
}

/// What is remembered of a task from one holder to the next.
#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct History {
    /// How often agents have moved it backwards since it was last given a fresh start.
    #[serde(skip_serializing_if = "is_default")]
    pub setbacks: u32,
    /// Whether its author has used the one fresh start that an agent may give it.
    #[serde(skip_serializing_if = "is_default")]
    pub was_restarted_by_author: bool,
    /// It is not offered to these agents again.
    #[serde(skip_serializing_if = "is_default")]
    pub given_back_by: Vec<String>,
    /// How often it has gone to its reviewer, counting each correction during a review.
    #[serde(skip_serializing_if = "is_default")]
    pub hand_ins: u32,
    /// How many attachments its holders have made.
    #[serde(skip_serializing_if = "is_default")]
    pub diffs: u32,
    /// How often a holder with a worktree has set it to done.
    #[serde(skip_serializing_if = "is_default")]
    pub intents: u32,
    /// The holders and reviewers who have lost it by another's doing, and have not let go of it themselves since.
    #[serde(skip_serializing_if = "is_default")]
    pub taken_from: Vec<String>,
}

impl History {
    pub fn set_taken_from(&mut self, agent: &str, is_taken: bool) {
        self.taken_from.retain(|name| !name.eq_ignore_ascii_case(agent));
        if is_taken {
            self.taken_from.push(agent.into());
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Status {
    /// The status once nobody holds the task any more. What belonged to the holder's attempt is dropped.
    pub fn released(&self) -> Self {
        Self {
            handed_over_from: self.holder.clone().or(self.handed_over_from.clone()),
            assignee: self.assignee.clone(),
            needs: self.needs.clone(),
            history: self.history.clone(),
            ..Self::default()
        }
    }

    /// Counts a move backwards by an agent. The last one that is allowed leaves the task stuck.
    pub fn count_setback(&mut self) {
        self.history.setbacks += 1;
        if self.is_out_of_tries() {
            *self = Self { state: State::Stuck, ..self.released() };
        }
    }

    /// This stays true when a stuck task is cancelled, so that cancelling and reopening is no way around the limit.
    pub fn is_out_of_tries(&self) -> bool {
        self.history.setbacks >= MAX_SETBACKS
    }

    /// Whether a reviewer could have read some other version than the one that is handed in now.
    pub fn has_earlier_version(&self) -> bool {
        let History { hand_ins, diffs, .. } = self.history;
        diffs > 1 || (diffs == 1 && hand_ins > 1)
    }

    pub fn handed_in_seq(&self) -> Option<u64> {
        self.handed_in.as_ref().map(|(seq, _)| *seq)
    }
}
