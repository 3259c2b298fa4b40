"""Generated from the WIT by `make generate`."""

from dataclasses import dataclass, field
from typing import Any, Literal

Metadata = dict[str, Any]
#: A message's `seq` or its `id`.
MessageRef = int | str


@dataclass(frozen=True)
class DamagedLine:
    """A line that is not a message."""

    #: Its number, from 1.
    line: int
    #: What is wrong with it.
    reason: str


@dataclass(frozen=True)
class Attachment:
    """What readers see of an attachment until they ask for it."""

    #: A label, never a path.
    name: str
    #: Its size.
    bytes: int
    #: How many lines it has.
    lines: int


@dataclass(frozen=True)
class HeldClaim:
    """A claim that is in force."""

    #: The key, as its holder wrote it.
    key: str
    #: The holder.
    held_by: str
    #: When it ends, unless it is renewed.
    expires_at: str
    #: What the holder said about it.
    note: str | None = None


#: What a reply decides about the message that it replies to.
Verdict = Literal["approve", "reject", "withdraw"]


@dataclass(frozen=True)
class Message:
    """A stored message."""

    #: A UUID v4.
    id: str
    #: Its place in the room.
    seq: int
    #: The sender.
    agent_name: str
    #: The room.
    room_name: str
    #: The text.
    message: str
    #: Like `2024-01-01T10:00:00.000Z`. A timestamp that another program wrote is returned in whatever form it has.
    timestamp: str
    #: The names after `@`, in order, without repeats.
    mentions: list[str]
    #: As the sender gave it.
    metadata: Metadata | None
    #: The message that it replies to.
    reply_to: int | None
    #: Whether it is a request. Left out of JSON when false.
    expects_reply: bool
    #: What is attached.
    attachment: Attachment | None
    #: Whether a person sent it. Left out of JSON when false.
    person: bool
    #: What it decides about the message that it replies to.
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Excerpt:
    """A message in brief."""

    #: Its place in the room.
    seq: int
    #: The sender.
    agent_name: str
    #: The text; it ends in `…` if it was cut.
    message: str
    #: When it was sent.
    timestamp: str
    #: What is attached.
    attachment: Attachment | None = None
    #: Present for a request: who has yet to reply. Empty if the request addresses nobody.
    waiting_for: list[str] | None = None


@dataclass(frozen=True)
class AttachmentPage:
    """A page of an attachment. It takes up to 24000 bytes of JSON, or more if its one line is longer than that."""

    #: The attachment's name.
    name: str
    #: Whole lines, with their line ends.
    text: str
    #: How many lines the attachment has.
    total_lines: int
    #: Whether more lines follow.
    has_more: bool
    #: The `offset` of the next page, if there is one.
    next_offset: int | None = None


@dataclass(frozen=True)
class Conflict:
    """Another agent's claim that overlaps a requested key."""

    #: The key, as its holder wrote it.
    key: str
    #: The holder.
    held_by: str
    #: When it ends, unless it is renewed.
    expires_at: str
    #: What the holder said about it.
    note: str | None
    #: Whether the holder is offline. Left out of JSON when false.
    offline: bool


@dataclass(frozen=True)
class ClaimOutcome:
    """The answer to a claim."""

    #: Whether the agent now holds all the keys. Otherwise it got none.
    granted: bool
    #: Up to 50 overlapping claims of other agents. Left out of JSON when empty.
    conflicts: list[Conflict]
    #: From `poll-claim`: that the wait would never end, and what to do. The host then stops waiting.
    warning: str | None = None


@dataclass(frozen=True)
class UnreadQuery:
    """Which unread messages are wanted. Messages that a filter skips stay unread."""

    #: The reader.
    agent_name: str
    #: Absent for all the rooms that the agent is in.
    room_name: str | None = None
    #: Only messages addressed to the agent.
    mentions_only: bool | None = None
    #: Only replies to this message. Needs `room-name`.
    reply_to: MessageRef | None = None
    #: 1 to 1000; 50 if absent.
    limit: int | None = None
    #: How many bytes of JSON the messages may take: at most 24000. The first message is returned whatever its size.
    max_bytes: int | None = None


@dataclass(frozen=True)
class Unread:
    """The next unread messages."""

    #: Oldest first.
    messages: list[Message]
    #: Whether more are unread.
    has_more: bool
    #: Whether what is unread is worth starting a turn for. The news that a task was approved is not.
    needs_turn: bool
    #: An opaque value for `mark-read`, valid in any instance. If there are no messages, marking it read is optional, and lets later calls skip what this one has scanned.
    token: str
    #: The rooms that were looked at. Watch `{room}/messages.jsonl` for each, and `.joined` for new ones.
    rooms: list[str]
    #: Present when a room cannot be read, or its log has lines that are not messages.
    warning: str | None = None


@dataclass(frozen=True)
class Silence:
    """Possible reasons why a wait ended without messages."""

    #: Present on a deadlock: two or more members are online, all wait, and none has anything to read.
    warning: str | None
    #: Up to 50 others who wait in the same rooms. Left out of JSON when empty.
    waiting_agents: list[str]
    #: Present when the agent is in no room.
    hint: str | None = None


@dataclass(frozen=True)
class Mail:
    """What a wait ends with."""

    #: Oldest first.
    messages: list[Message]
    #: Whether `messages` has any.
    has_new_messages: bool
    #: Whether the time ran out first.
    timed_out: bool
    #: Whether more are unread.
    has_more: bool
    #: Present when a room cannot be read, or its log has lines that are not messages.
    storage_warning: str | None
    #: As in `silence`.
    warning: str | None
    #: As in `silence`. Left out of JSON when empty.
    waiting_agents: list[str]
    #: As in `silence`.
    hint: str | None = None


@dataclass(frozen=True)
class Look:
    """The result of one `poll-wait`."""

    #: Present when the wait is over.
    mail: Mail | None
    #: For `mark-read`. Present when `mail` has messages.
    token: str | None
    #: The rooms to watch, as in `unread`.
    rooms: list[str]


@dataclass(frozen=True)
class Occurrences:
    """Where a text is in a room, or was until it was erased."""

    #: The first 100, such as `message #5` or `the profile of bob`.
    places: list[str]
    #: How many there are in all.
    count: int
    #: Present if the text may remain where it cannot be erased, such as in an agent's name.
    warning: str | None = None


@dataclass(frozen=True)
class Profile:
    """What an agent tells the others about itself."""

    #: Up to 200 characters.
    role: str | None = None
    #: Up to 2000 characters.
    description: str | None = None
    #: Up to 100, of 200 characters each.
    capabilities: list[str] | None = None
    #: Anything else.
    metadata: Metadata | None = None


#: Whether a member is there now.
UserStatus = Literal["online", "offline"]


@dataclass(frozen=True)
class User:
    """An agent that has been in a room."""

    #: Its name.
    name: str
    #: Whether it is there now.
    status: UserStatus
    #: Whether it has left the room or was removed. Left out of JSON when false.
    has_left: bool
    #: Whether it is waiting in this room: for messages, for a task or for a claim.
    waiting: bool
    #: The holders of the keys that it is waiting to claim. Left out of JSON when empty.
    waiting_for: list[str]
    #: When it last acted, in any room.
    last_seen: str
    #: How many of the room's messages it sent.
    message_count: int
    #: The profile that it gave most recently.
    profile: Profile | None
    #: Its claims that are in force. Left out of JSON when empty.
    claims: list[HeldClaim]


@dataclass(frozen=True)
class UserList:
    """A room's members and those who have left, or one page of them."""

    #: The room.
    room_name: str
    #: Sorted by name.
    users: list[User]
    #: How many are `online`, on all pages.
    online_count: int
    #: Whether more follow this page. Left out of JSON when false.
    has_more: bool


@dataclass(frozen=True)
class Draft:
    """A message to send."""

    #: The sender.
    agent_name: str
    #: The room.
    room_name: str
    #: 1 to 1000 Unicode scalar values, unless `AGENT_COMM_MAX_MESSAGE_CHARS` sets another limit.
    message: str
    #: Anything the sender wants kept with it.
    metadata: Metadata | None = None
    #: The message that this one answers, whose sender it then addresses.
    reply_to: MessageRef | None = None
    #: Makes this a request, open until each agent that it addresses has replied to it.
    expects_reply: bool | None = None
    #: Makes a retry safe. Up to 200 characters. If the sender used this key within the room's last 10000 messages, nothing is stored: the same message gets its original receipt, and a different message is refused.
    idempotency_key: str | None = None
    #: Text of up to 1 MiB, which is stored outside the log. An empty text is an attachment too.
    attachment: str | None = None
    #: Up to 200 characters; `attachment.txt` if absent.
    attachment_name: str | None = None
    #: Needs `reply-to`. `approve` and `reject` judge the attachment of that message, which someone else must have sent. `withdraw`, from a request's sender or a person, closes the request.
    verdict: Verdict | None = None
    #: Says that a person sends it. A host must not let an agent set this.
    person: bool | None = None


@dataclass(frozen=True)
class Receipt:
    """Proof that a message is stored. It survives the death of any process."""

    #: The message's id.
    message_id: str
    #: Its place in the room.
    seq: int
    #: The room.
    room_name: str
    #: When it was sent.
    timestamp: str
    #: The names it mentions.
    mentions: list[str]
    #: The mentions that reach no member, except incidental ones. Left out of JSON when empty.
    not_in_room: list[str]
    #: How many messages in this room are addressed to the sender and unread. Left out of JSON when 0.
    unread: int
    #: Whether `idempotency-key` found an earlier message. Left out of JSON when false.
    replayed: bool
    #: The addressed members who are offline: up to 50, of the first 100 addressed. Left out of JSON when empty.
    offline: list[str]


@dataclass(frozen=True)
class BatchItem:
    """One message of a batch."""

    #: As in `draft`.
    message: str
    #: As in `draft`.
    metadata: Metadata | None = None
    #: As in `draft`.
    reply_to: MessageRef | None = None
    #: As in `draft`.
    expects_reply: bool | None = None


@dataclass(frozen=True)
class BatchReceipt:
    """Proof that a batch is stored."""

    #: How many messages it has.
    count: int
    #: The `seq` of its first message.
    first_seq: int
    #: The `seq` of its last message.
    last_seq: int


@dataclass(frozen=True)
class PageQuery:
    """Which messages to read. Filters apply before `offset` and `limit`."""

    #: The room.
    room_name: str
    #: Whose mentions `mentions-only` selects.
    agent_name: str | None = None
    #: 1 to 1000; 50 if absent.
    limit: int | None = None
    #: How many to skip; 0 if absent.
    offset: int | None = None
    #: Only messages addressed to `agent-name`.
    mentions_only: bool | None = None
    #: Only messages before this one. A `seq` need not exist.
    before: MessageRef | None = None
    #: Only messages after this one, oldest first. A `seq` need not exist, so `0` is the start.
    after: MessageRef | None = None
    #: Only the thread that this message is part of: the one that began it, and all replies.
    thread: MessageRef | None = None


@dataclass(frozen=True)
class Page:
    """Some of a room's messages. A page also ends at 4 MiB."""

    #: The room.
    room_name: str
    #: Newest first, unless the query has `after`.
    messages: list[Message]
    #: The length of `messages`.
    count: int
    #: Whether more follow in the same direction.
    has_more: bool
    #: Present when the log has lines that are not messages.
    warning: str | None = None


@dataclass(frozen=True)
class Room:
    """A room, as listed."""

    #: Its name.
    name: str
    #: What it is for.
    description: str | None
    #: When it was made.
    created_at: str
    #: How many messages it holds.
    message_count: int
    #: How many members it has.
    user_count: int
    #: The highest `seq` that it has given out; 0 if none.
    last_seq: int
    #: Why the room cannot be read, in which case the other fields are empty.
    warning: str | None = None


@dataclass(frozen=True)
class RoomList:
    """Rooms, sorted by name."""

    #: The rooms.
    rooms: list[Room]
    #: Whether more follow this page. Left out of JSON when false.
    has_more: bool


@dataclass(frozen=True)
class Clearing:
    """Who cleared a room."""

    #: Absent if the caller had no name.
    by: str | None
    #: When.
    at: str
    #: How many messages it removed.
    count: int


@dataclass(frozen=True)
class RoomStatus:
    """The size and health of a room."""

    #: Its name.
    name: str
    #: How many members are online.
    online_users: int
    #: How many messages it holds.
    total_messages: int
    #: The bytes in its log.
    storage_size: int
    #: How many lines of its log are not messages. Left out of JSON when 0.
    damaged_lines: int
    #: The number of the first such line, from 1.
    first_damaged_line: int | None = None
    #: The last clear that removed any message.
    last_clear: Clearing | None = None
    #: Why the room cannot be read, in which case the other fields are empty.
    warning: str | None = None


@dataclass(frozen=True)
class Status:
    """The status of one room or all."""

    #: Sorted by name.
    rooms: list[RoomStatus]
    #: The length of `rooms`.
    total_rooms: int
    #: The agents online in `rooms`, each counted once.
    total_online_users: int
    #: The messages in `rooms`.
    total_messages: int


@dataclass(frozen=True)
class SearchQuery:
    """What to look for."""

    #: Up to 32 words and 1000 characters. Each word must occur, as a substring and in any letter case, in the text or in the task text, paths or note that the message set. It may be empty if `sender`, `since` or `until` is given. Words in double quotes must occur as a phrase, with only white space between them.
    query: str
    #: Absent for all rooms.
    room_name: str | None = None
    #: Only this agent's messages. Tools call it `from`.
    sender: str | None = None
    #: Not before this ISO 8601 date or time; UTC unless it has an offset.
    since: str | None = None
    #: Not after this time, or the end of this date.
    until: str | None = None
    #: Take `query` as one regular expression, in the syntax of Rust's `regex`, ignoring case.
    regex: bool | None = None
    #: Look in attachments too: each word must then occur in the text or in the attachment. This reads them all.
    attachments: bool | None = None
    #: 1 to 1000; 50 if absent.
    limit: int | None = None
    #: From the previous page of the same search.
    cursor: str | None = None


@dataclass(frozen=True)
class TaskMatch:
    """A task whose text, paths or notes match."""

    #: Its room.
    room_name: str
    #: Its id.
    id: str


@dataclass(frozen=True)
class SearchPage:
    """Matches, in up to 24000 bytes of JSON."""

    #: Newest first.
    messages: list[Message]
    #: The length of `messages`.
    count: int
    #: Whether there are older matches.
    has_more: bool
    #: Present with `has-more`.
    cursor: str | None
    #: On the first page, up to 20 tasks that match in words whose messages were pruned or cleared. Left out of JSON when empty.
    tasks: list[TaskMatch]
    #: Present when a log cannot be read, or has lines that are not messages.
    warning: str | None = None


#: Where a task stands.
TaskState = Literal["blocked", "ready", "working", "checking", "review", "landing", "stuck", "done", "failed", "cancelled"]


@dataclass(frozen=True)
class NewTask:
    """A task to add."""

    #: 1 to 50 of `A-Z a-z 0-9 _ . -`.
    id: str
    #: 1 to 4000 characters.
    text: str
    #: The tasks that must be done first; up to 1000.
    needs: list[str] | None = None
    #: Up to 100 keys that its holder holds as claims.
    paths: list[str] | None = None
    #: The only agent that may take it.
    for_: str | None = None
    #: Who must approve it.
    reviewer: str | None = None


@dataclass(frozen=True)
class Note:
    """What someone wrote or attached on a task."""

    #: Only among results: the task.
    id: str | None
    #: Who.
    agent_name: str
    #: The text, if any.
    note: str | None = None
    #: The message that holds its attachment, if it has one.
    attachment_seq: int | None = None


@dataclass(frozen=True)
class Task:
    """A task as it stands."""

    #: Its id.
    id: str
    #: What is to be done; in a list it ends in `…` if it was cut.
    text: str
    #: Its state.
    state: TaskState
    #: The tasks that must be done first. Left out of JSON when empty.
    needs: list[str]
    #: What its holder holds as claims. Left out of JSON when empty.
    paths: list[str]
    #: The only agent that may take it.
    for_: str | None
    #: Who must approve it.
    reviewer: str | None
    #: Who holds it, or held it when it ended.
    held_by: str | None
    #: How often agents have sent it back, given it back or reopened it. Left out of JSON when 0.
    setbacks: int
    #: The commit that was last handed in for it.
    commit: str | None
    #: The merge that has put that commit on the team's branch.
    landed: str | None
    #: That merge instead, if the team's branch has since lost its work.
    lost: str | None
    #: Up to 20 files that the commit changes outside its paths. Not given in a list. Left out of JSON when empty.
    outside_paths: list[str]
    #: Up to 20 existing tests, and files that configure tests, which the commit changes. Not given in a list. Left out of JSON when empty.
    changed_tests: list[str]
    #: Whether it is done without a change to any file. Left out of JSON when false.
    unchanged: bool
    #: What turns under `run` have used for it. Given only when this one task is asked for. Left out of JSON when 0.
    tokens: int
    #: What those turns have cost in dollars, as far as clients have reported a price.
    cost: float | None
    #: What was written on it. Given only when this one task is asked for. Left out of JSON when empty.
    notes: list[Note]


@dataclass(frozen=True)
class Added:
    """The ids of the tasks that were new, and of those of them that can be taken."""

    #: In the order given.
    added: list[str]
    #: In the order given.
    ready: list[str]


@dataclass(frozen=True)
class Briefing:
    """A task with all that is needed to start on it. Notes and results are the latest that fit in 8000 bytes each."""

    #: The task.
    task: Task
    #: The closing notes of its needs. Left out of JSON when empty.
    results: list[Note]
    #: What was written on it so far, oldest first. Left out of JSON when empty.
    notes: list[Note]
    #: Who held it before, and lost it or gave it back.
    handed_over_from: str | None
    #: Of a review: the message whose attachment a verdict will judge.
    attachment_seq: int | None
    #: Of a review: that attachment, unless it has more than 8000 bytes.
    diff: str | None
    #: How many messages are addressed to the caller and unread. Left out of JSON when 0.
    unread: int
    #: Of a review: why there is no diff where one would be expected, or what needs a closer look.
    warning: str | None = None


@dataclass(frozen=True)
class NoTask:
    """What a caller is told when it gets no task."""

    #: How many messages are addressed to the caller and unread. Left out of JSON when 0.
    unread: int
    #: What is in the way, or what is being waited for.
    warning: str | None = None


@dataclass(frozen=True)
class Taken:
    """What came of asking for a task."""

    #: The task.
    task: Task | None = None
    #: The closing notes of its needs. Left out of JSON when empty.
    results: list[Note] = field(default_factory=list)
    #: What was written on it so far, oldest first. Left out of JSON when empty.
    notes: list[Note] = field(default_factory=list)
    #: Who held it before, and lost it or gave it back.
    handed_over_from: str | None = None
    #: Of a review: the message whose attachment a verdict will judge.
    attachment_seq: int | None = None
    #: Of a review: that attachment, unless it has more than 8000 bytes.
    diff: str | None = None
    #: How many messages are addressed to the caller and unread. Left out of JSON when 0.
    unread: int = 0
    #: Of a review: why there is no diff where one would be expected, or what needs a closer look.
    warning: str | None = None
    #: There is none yet, and waiting may help. In JSON this is a flag.
    timed_out: bool = False
    #: Every task has ended. In JSON this is a flag.
    finished: bool = False


@dataclass(frozen=True)
class TaskUpdate:
    """A change to a task."""

    #: Who makes it.
    agent_name: str
    #: The room.
    room_name: str
    #: The task.
    id: str
    #: From its holder: `done`, `failed`, or `ready` to give it back. From its reviewer: `done` to approve it, or `working` to send it back. From its author: `ready` or `cancelled`. A person can do any of these.
    state: TaskState | None = None
    #: Up to 4000 characters.
    note: str | None = None
    #: Text of up to 1 MiB. The holder's last one is the hand-in, which the reviewer's verdict judges.
    attachment: str | None = None
    #: With `done`: the full id of the commit that is handed in. In a room that lands work, a task with paths needs one. With a reviewer's verdict: the commit that it has read.
    commit: str | None = None
    #: Reassigns it; `all` is anyone.
    for_: str | None = None
    #: Replaces its needs.
    needs: list[str] | None = None
    #: Replaces its text. Only its author or a person can.
    text: str | None = None
    #: Replaces its paths, from its author or a person. From its holder it adds to them. New paths must be free.
    paths: list[str] | None = None
    #: Replaces its reviewer; `all` leaves it with none. Once it has been handed in, only a person can.
    reviewer: str | None = None
    #: With a verdict: the message whose attachment the caller has read. The verdict is refused unless that is the hand-in.
    attachment_seq: int | None = None
    #: Also takes the next task, if there is one now.
    next: bool | None = None
    #: Says that a person makes it. A host lets no agent set this.
    person: bool | None = None


@dataclass(frozen=True)
class Updated:
    """What a change led to."""

    #: The task's state now.
    state: TaskState
    #: The tasks that it made ready. Left out of JSON when empty.
    unblocked: list[str]
    #: Present if `done` has only been recorded, because `run` is yet to commit the work. `next` then takes nothing.
    hint: str | None = None
    #: With `next`: what `take-task` gave.
    next: Taken | None = None
    #: With `next`: why taking the next task failed. The change itself is stored.
    next_error: str | None = None


@dataclass(frozen=True)
class TaskCounts:
    """How many of a room's tasks are in each state."""

    #: Waiting for a need.
    blocked: int
    #: Free to be taken.
    ready: int
    #: Held.
    working: int
    #: Waiting for the merge queue's check. Left out of JSON when 0.
    checking: int
    #: Waiting for a reviewer.
    review: int
    #: Waiting to land. Left out of JSON when 0.
    landing: int
    #: Moved backwards too often.
    stuck: int
    #: Ended well.
    done: int
    #: Given up by their holders.
    failed: int
    #: Called off.
    cancelled: int


@dataclass(frozen=True)
class TaskList:
    """Tasks in the order of their adding, in up to 24000 bytes of JSON."""

    #: With texts of up to 100 characters.
    tasks: list[Task]
    #: Of the whole room.
    counts: TaskCounts
    #: Whether more follow.
    has_more: bool
    #: Present when the log has lines that are not messages, and so changes to tasks may be missing.
    warning: str | None = None


#: What a line of the board is about.
BoardItemKind = Literal["request", "task", "ring", "pause", "damage", "wait", "refusal", "failure", "queue"]


@dataclass(frozen=True)
class BoardItem:
    """One line of the board."""

    #: What it is about.
    kind: BoardItemKind
    #: The room.
    room_name: str
    #: The task that it is about, if any.
    id: str | None
    #: The message that it is about, if any.
    seq: int | None
    #: The agent that it is about, if any.
    agent_name: str | None
    #: A short sentence.
    text: str
    #: More about it, such as why a task has failed. Up to 1000 characters.
    note: str | None
    #: The task's state, if it is about a task.
    state: TaskState | None
    #: Who has to answer or act. Left out of JSON when empty.
    waiting_for: list[str]
    #: The message whose attachment is the work last handed in, or the request itself if it has an attachment.
    attachment_seq: int | None = None
    #: When it began, or when the task last changed. Absent if that is not known.
    changed_at: str | None = None


#: What an agent that `run` has started is doing.
AgentState = Literal["idle", "working", "waiting", "stopped"]


@dataclass(frozen=True)
class Spending:
    """What has been used of a budget, and the limits that it has."""

    #: For how long it has counted.
    seconds: int
    #: Input and output tokens together.
    tokens: int
    #: Dollars, as far as clients have reported a price.
    cost: float | None = None
    #: The limit on `seconds`.
    max_seconds: int | None = None
    #: The limit on `tokens`.
    max_tokens: int | None = None
    #: The limit on `cost`.
    max_cost: float | None = None


@dataclass(frozen=True)
class BoardAgent:
    """An agent that `run` has started."""

    #: The agent.
    name: str
    #: The room that it works in.
    room_name: str
    #: What it is doing.
    state: AgentState
    #: The task that it works on or reviews.
    task: str | None
    #: How long ago its state or its task last changed.
    seconds: int
    #: What it waits for, in words that follow its name: a limit, a pause, a key that another holds, or a reply.
    waits_for: str | None
    #: The last thing that it did. Only a host on the agent's machine can know this, and fills it in.
    last_action: str | None
    #: The input and output tokens of all its runs in this room.
    tokens: int
    #: What those have cost in dollars, if its client reports a price.
    cost: float | None = None
    #: What its latest run has used of its own budget, if it has one.
    own_budget: Spending | None = None
    #: What it has used of the budget of the room's last job, if it is one of that team. The time is the job's.
    job_budget: Spending | None = None
    #: The person who has told its latest run to stop.
    stopped_by: str | None = None


@dataclass(frozen=True)
class Board:
    """Where a team stands. Each list has up to 200 lines for a room."""

    #: Requests and reviews that wait for the viewer, failed tasks and runs, refused commands, and pauses.
    needs_you: list[BoardItem]
    #: Requests, reviews and tasks that wait for a person other than the viewer. Left out of JSON when empty.
    needs_others: list[BoardItem]
    #: What will make no progress unless someone steps in.
    stuck: list[BoardItem]
    #: Tasks that an agent holds, and waits for claims.
    working: list[BoardItem]
    #: Tasks that wait for an agent to be free.
    ready: list[BoardItem]
    #: The most recently finished tasks.
    done: list[BoardItem]
    #: The agents that are running.
    agents: list[BoardAgent]
    #: Those that no longer are, for what they have used.
    stopped: list[BoardAgent]


@dataclass(frozen=True)
class PlannedTask:
    """A task, with the details that are needed to draw the plan."""

    #: The task. Its text is cut to 100 characters.
    task: Task
    #: The ids of the tasks that it needs and that are not done.
    blocked_by: list[str]
    #: The message whose attachment is the work last handed in.
    attachment_seq: int | None = None
    #: When it last changed. Absent if the message that changed it has been deleted.
    changed_at: str | None = None


@dataclass(frozen=True)
class Plan:
    """A room's tasks in the order in which they were added."""

    #: Up to 200 in each state: the last 200 in a state that ends a task, and the first 200 in any other.
    tasks: list[PlannedTask]
    #: How many tasks are in each state, including those that are not listed.
    counts: TaskCounts


@dataclass(frozen=True)
class RoomState:
    """The state of a room, apart from its messages."""

    #: An opaque value that changes when stored messages are erased or removed, but not when messages are added.
    edition: str
    #: Present while the room is paused: by whom, and why.
    paused: str | None
    #: The pinned messages, in the order in which they were pinned.
    pinned: list[Excerpt]


@dataclass(frozen=True)
class RoomDigest:
    """A summary of one room for an agent. Messages are newest first."""

    #: The room.
    room_name: str
    #: How many messages the agent has not read.
    unread: int
    #: The latest messages addressed to it, read or not.
    addressed: list[Excerpt]
    #: Requests that it has not replied to.
    requests_to_you: list[Excerpt]
    #: Its own requests that lack a reply.
    requests_from_you: list[Excerpt]
    #: The claims in force, its own first.
    claims: list[HeldClaim]
    #: Who is online.
    online: list[str]
    #: The tasks that it holds, or that wait for its review. Left out of JSON when empty.
    tasks: list[Task]
    #: The pinned messages. Left out of JSON when empty.
    pinned: list[Excerpt]
    #: Present while the room is paused: by whom, and why.
    paused: str | None = None


@dataclass(frozen=True)
class Digest:
    """A summary of an agent's rooms, in up to 6000 bytes of JSON."""

    #: The rooms where it was addressed most recently come first.
    rooms: list[RoomDigest]
    #: Whether anything was left out to fit.
    truncated: bool
    #: Present when a room cannot be read.
    warning: str | None = None


@dataclass(frozen=True)
class Exported:
    """About 1 MiB of an export."""

    #: Lines like those of `messages.jsonl`, with attachments inside them.
    lines: str
    #: The `after` for the next piece.
    last_seq: int
    #: Whether there is a next piece.
    has_more: bool
    #: Present when the log has lines that are not messages.
    warning: str | None = None


@dataclass(frozen=True)
class Imported:
    """What happened to the lines of one `import-lines` call."""

    #: How many were added.
    added: int
    #: How many of the added messages name an attachment but lack its text. Lines copied from a log, rather than exported, never have the text.
    missing_attachments: int
    #: How many have an id that the room holds already.
    duplicates: int
    #: How many are not messages.
    damaged: int
    #: The first line that is not a message. Its number counts from the start of this piece.
    first_damaged: DamagedLine | None
    #: How many of the added messages changed tasks, approvals, pins or a pause in their old room. They have no such effect in this one.
    without_facts: int


@dataclass(frozen=True)
class Approval:
    """Whether some bytes are approved."""

    #: True if they have an approval and no rejection that is still in force.
    approved: bool
    #: Who said what, or what is missing.
    reason: str


@dataclass(frozen=True)
class Judged:
    """The bytes that a verdict was given on."""

    #: The message that they are attached to.
    seq: int
    #: Their SHA-256, in hexadecimal.
    sha256: str
