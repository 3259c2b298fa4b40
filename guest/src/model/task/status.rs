//! Where a task stands.

use serde::{Deserialize, Serialize};

use crate::wit::tasks::TaskState;

/// A task that agents have moved backwards this often is stuck, so that no loop between them goes on for ever.
pub const MAX_SETBACKS: u32 = 5;
/// As many as agents can hand in before only a person can move the task.
const COMMITS_REMEMBERED: usize = 2 * MAX_SETBACKS as usize;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// This is never stored. It is `Ready` with a need that is not done.
    Blocked,
    #[default]
    Ready,
    Working,
    Checking,
    Review,
    Landing,
    Stuck,
    Done,
    Failed,
    Cancelled,
}

impl State {
    pub const ALL: [Self; 10] = [
        Self::Blocked,
        Self::Ready,
        Self::Working,
        Self::Checking,
        Self::Review,
        Self::Landing,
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
            Self::Checking => "checking",
            Self::Review => "review",
            Self::Landing => "landing",
            Self::Stuck => "stuck",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    /// Whether a task in this state has a holder, for whom its paths are claimed.
    pub fn is_held(self) -> bool {
        self == Self::Working || self.is_handed_in()
    }

    /// Whether the holder has done its part, and the task waits for its reviewer or for the queue.
    pub fn is_handed_in(self) -> bool {
        self == Self::Review || self.is_queued()
    }

    pub fn is_queued(self) -> bool {
        matches!(self, Self::Checking | Self::Landing)
    }

    pub fn has_ended(self) -> bool {
        matches!(self, Self::Done | Self::Failed | Self::Cancelled)
    }

    /// Whether it has ended and needs nobody any more, unlike a task that has failed.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

impl From<State> for TaskState {
    fn from(state: State) -> Self {
        match state {
            State::Blocked => Self::Blocked,
            State::Ready => Self::Ready,
            State::Working => Self::Working,
            State::Checking => Self::Checking,
            State::Review => Self::Review,
            State::Landing => Self::Landing,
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
            TaskState::Checking => Self::Checking,
            TaskState::Review => Self::Review,
            TaskState::Landing => Self::Landing,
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
    /// The `seq` of the line that handed it in, which is its place in the queue.
    #[serde(skip_serializing_if = "is_default")]
    pub place: u64,
    /// Who has approved what is handed in now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// Whether the commit has passed a check only at the second try.
    #[serde(skip_serializing_if = "is_default")]
    pub is_flaky: bool,
    /// The merge to which the queue is about to move the team's branch. Meanwhile only the queue can change the task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pledge: Option<String>,
    /// The merge that has put the commit on the team's branch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landed: Option<String>,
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
    /// Whether an agent has moved it on from `failed` or `stuck`, or has cancelled it when its team was getting
    /// nowhere with it, and no person has done so since.
    #[serde(skip_serializing_if = "is_default")]
    pub was_at_dead_end: bool,
    /// It is not offered to these agents again.
    #[serde(skip_serializing_if = "is_default")]
    pub given_back_by: Vec<String>,
    /// How often it has gone to its reviewer or to the queue, counting each correction during a review.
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
    /// The latest commits that were handed in since it last landed, oldest first.
    #[serde(skip_serializing_if = "is_default")]
    pub commits: Vec<String>,
    /// Where the team's branch was when the queue last sent it back.
    #[serde(skip_serializing_if = "is_default")]
    pub team_commit: Option<String>,
    /// Whether the queue has sent it back for a commit that the team's branch had already.
    #[serde(skip_serializing_if = "is_default")]
    pub has_added_nothing: bool,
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

    /// Records a commit that the line `seq` hands in. A task that has just got stuck only remembers it.
    pub fn record_commit(&mut self, commit: &str, seq: u64) {
        let commits = &mut self.history.commits;
        commits.retain(|earlier| earlier != commit);
        commits.push(commit.into());
        commits.drain(..commits.len().saturating_sub(COMMITS_REMEMBERED));
        if self.state != State::Stuck {
            self.commit = Some(commit.into());
            self.place = seq;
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
        diffs > 1 || (diffs == 1 && hand_ins > 1) || self.history.commits.len() > 1
    }

    pub fn handed_in_seq(&self) -> Option<u64> {
        self.handed_in.as_ref().map(|(seq, _)| *seq)
    }
}
