// Generated from the WIT by `make generate`.

/** A message's `seq` or its `id`. */
export type MessageRef = number | string;
export type Metadata = Record<string, unknown>;
export type Success = { success: true };

/** A line that is not a message. */
export interface DamagedLine {
  /** Its number, from 1. */
  line: number;
  /** What is wrong with it. */
  reason: string;
}

/** What readers see of an attachment until they ask for it. */
export interface Attachment {
  /** A label, never a path. */
  name: string;
  /** Its size. */
  bytes: number;
  /** How many lines it has. */
  lines: number;
}

/** A claim that is in force. */
export interface HeldClaim {
  /** The key, as its holder wrote it. */
  key: string;
  /** The holder. */
  heldBy: string;
  /** When it ends, unless it is renewed. */
  expiresAt: string;
  /** What the holder said about it. */
  note?: string;
}

/** What a reply decides about the message that it replies to. */
export type Verdict = 'approve' | 'reject' | 'withdraw';

/** A stored message. */
export interface Message {
  /** A UUID v4. */
  id: string;
  /** Its place in the room. */
  seq: number;
  /** The sender. */
  agentName: string;
  /** The room. */
  roomName: string;
  /** The text. */
  message: string;
  /** Like `2024-01-01T10:00:00.000Z`. A timestamp that another program wrote is returned in whatever form it has. */
  timestamp: string;
  /** The names after `@`, in order, without repeats. */
  mentions: string[];
  /** As the sender gave it. */
  metadata?: Metadata;
  /** The message that it replies to. */
  replyTo?: number;
  /** Whether it is a request. Left out of JSON when false. */
  expectsReply?: boolean;
  /** What is attached. */
  attachment?: Attachment;
  /** Whether a person sent it. Left out of JSON when false. */
  person?: boolean;
  /** What it decides about the message that it replies to. */
  verdict?: Verdict;
}

/** A message in brief. */
export interface Excerpt {
  /** Its place in the room. */
  seq: number;
  /** The sender. */
  agentName: string;
  /** The text; it ends in `…` if it was cut. */
  message: string;
  /** When it was sent. */
  timestamp: string;
  /** What is attached. */
  attachment?: Attachment;
  /** Present for a request: who has yet to reply. Empty if the request addresses nobody. */
  waitingFor?: string[];
}

/** A page of an attachment. It takes up to 24000 bytes of JSON, or more if its one line is longer than that. */
export interface AttachmentPage {
  /** The attachment's name. */
  name: string;
  /** Whole lines, with their line ends. */
  text: string;
  /** How many lines the attachment has. */
  totalLines: number;
  /** Whether more lines follow. */
  hasMore: boolean;
  /** The `offset` of the next page, if there is one. */
  nextOffset?: number;
}

/** Another agent's claim that overlaps a requested key. */
export interface Conflict {
  /** The key, as its holder wrote it. */
  key: string;
  /** The holder. */
  heldBy: string;
  /** When it ends, unless it is renewed. */
  expiresAt: string;
  /** What the holder said about it. */
  note?: string;
  /** Whether the holder is offline. Left out of JSON when false. */
  offline?: boolean;
}

/** The answer to a claim. */
export interface ClaimOutcome {
  /** Whether the agent now holds all the keys. Otherwise it got none. */
  granted: boolean;
  /** Up to 50 overlapping claims of other agents. Left out of JSON when empty. */
  conflicts?: Conflict[];
  /** From `poll-claim`: that the wait would never end, and what to do. The host then stops waiting. */
  warning?: string;
}

/** Which unread messages are wanted. Messages that a filter skips stay unread. */
export interface UnreadQuery {
  /** The reader. */
  agentName: string;
  /** Absent for all the rooms that the agent is in. */
  roomName?: string;
  /** Only messages addressed to the agent. */
  mentionsOnly?: boolean;
  /** Only replies to this message. Needs `room-name`. */
  replyTo?: MessageRef;
  /** 1 to 1000; 50 if absent. */
  limit?: number;
  /** How many bytes of JSON the messages may take: at most 24000. The first message is returned whatever its size. */
  maxBytes?: number;
}

/** The next unread messages. */
export interface Unread {
  /** Oldest first. */
  messages: Message[];
  /** Whether more are unread. */
  hasMore: boolean;
  /** Whether what is unread is worth starting a turn for. The news that a task was approved is not. */
  needsTurn: boolean;
  /** An opaque value for `mark-read`, valid in any instance. If there are no messages, marking it read is optional, and lets later calls skip what this one has scanned. */
  token: string;
  /** The rooms that were looked at. Watch `{room}/messages.jsonl` for each, and `.joined` for new ones. */
  rooms: string[];
  /** Present when a room cannot be read, or its log has lines that are not messages. */
  warning?: string;
}

/** Possible reasons why a wait ended without messages. */
export interface Silence {
  /** Present on a deadlock: two or more members are online, all wait, and none has anything to read. */
  warning?: string;
  /** Up to 50 others who wait in the same rooms. Left out of JSON when empty. */
  waitingAgents?: string[];
  /** Present when the agent is in no room. */
  hint?: string;
}

/** What a wait ends with. */
export interface WaitResult {
  /** Oldest first. */
  messages: Message[];
  /** Whether `messages` has any. */
  hasNewMessages: boolean;
  /** Whether the time ran out first. */
  timedOut: boolean;
  /** Whether more are unread. */
  hasMore: boolean;
  /** Present when a room cannot be read, or its log has lines that are not messages. */
  storageWarning?: string;
  /** As in `silence`. */
  warning?: string;
  /** As in `silence`. Left out of JSON when empty. */
  waitingAgents?: string[];
  /** As in `silence`. */
  hint?: string;
}

/** The result of one `poll-wait`. */
export interface Look {
  /** Present when the wait is over. */
  mail?: WaitResult;
  /** For `mark-read`. Present when `mail` has messages. */
  token?: string;
  /** The rooms to watch, as in `unread`. */
  rooms: string[];
}

/** Where a text is in a room, or was until it was erased. */
export interface Occurrences {
  /** The first 100, such as `message #5` or `the profile of bob`. */
  places: string[];
  /** How many there are in all. */
  count: number;
  /** Present if the text may remain where it cannot be erased, such as in an agent's name. */
  warning?: string;
}

/** What an agent tells the others about itself. */
export interface Profile {
  /** Up to 200 characters. */
  role?: string;
  /** Up to 2000 characters. */
  description?: string;
  /** Up to 100, of 200 characters each. */
  capabilities?: string[];
  /** Anything else. */
  metadata?: Metadata;
}

/** Whether a member is there now. */
export type UserStatus = 'online' | 'offline';

/** An agent that has been in a room. */
export interface User {
  /** Its name. */
  name: string;
  /** Whether it is there now. */
  status: UserStatus;
  /** Whether it has left the room or was removed. Left out of JSON when false. */
  hasLeft?: boolean;
  /** Whether it is waiting in this room: for messages, for a task or for a claim. */
  waiting: boolean;
  /** The holders of the keys that it is waiting to claim. Left out of JSON when empty. */
  waitingFor?: string[];
  /** When it last acted, in any room. */
  lastSeen: string;
  /** How many of the room's messages it sent. */
  messageCount: number;
  /** The profile that it gave most recently. */
  profile?: Profile;
  /** Its claims that are in force. Left out of JSON when empty. */
  claims?: HeldClaim[];
}

/** A room's members and those who have left, or one page of them. */
export interface UserList {
  /** The room. */
  roomName: string;
  /** Sorted by name. */
  users: User[];
  /** How many are `online`, on all pages. */
  onlineCount: number;
  /** Whether more follow this page. Left out of JSON when false. */
  hasMore?: boolean;
}

/** A message to send. */
export interface Draft {
  /** The sender. */
  agentName: string;
  /** The room. */
  roomName: string;
  /** 1 to 1000 Unicode scalar values, unless `AGENT_COMM_MAX_MESSAGE_CHARS` sets another limit. */
  message: string;
  /** Anything the sender wants kept with it. */
  metadata?: Metadata;
  /** The message that this one answers, whose sender it then addresses. */
  replyTo?: MessageRef;
  /** Makes this a request, open until each agent that it addresses has replied to it. */
  expectsReply?: boolean;
  /** Makes a retry safe. Up to 200 characters. If the sender used this key within the room's last 10000 messages, nothing is stored: the same message gets its original receipt, and a different message is refused. */
  idempotencyKey?: string;
  /** Text of up to 1 MiB, which is stored outside the log. An empty text is an attachment too. */
  attachment?: string;
  /** Up to 200 characters; `attachment.txt` if absent. */
  attachmentName?: string;
  /** Needs `reply-to`. `approve` and `reject` judge the attachment of that message, which someone else must have sent. `withdraw`, from a request's sender or a person, closes the request. */
  verdict?: Verdict;
  /** Says that a person sends it. A host must not let an agent set this. */
  person?: boolean;
}

/** Proof that a message is stored. It survives the death of any process. */
export interface Receipt {
  /** The message's id. */
  messageId: string;
  /** Its place in the room. */
  seq: number;
  /** The room. */
  roomName: string;
  /** When it was sent. */
  timestamp: string;
  /** The names it mentions. */
  mentions: string[];
  /** The mentions that reach no member, except incidental ones. Left out of JSON when empty. */
  notInRoom?: string[];
  /** How many messages in this room are addressed to the sender and unread. Left out of JSON when 0. */
  unread?: number;
  /** Whether `idempotency-key` found an earlier message. Left out of JSON when false. */
  replayed?: boolean;
  /** The addressed members who are offline: up to 50, of the first 100 addressed. Left out of JSON when empty. */
  offline?: string[];
}

/** One message of a batch. */
export interface BatchItem {
  /** As in `draft`. */
  message: string;
  /** As in `draft`. */
  metadata?: Metadata;
  /** As in `draft`. */
  replyTo?: MessageRef;
  /** As in `draft`. */
  expectsReply?: boolean;
}

/** Proof that a batch is stored. */
export interface BatchReceipt {
  /** How many messages it has. */
  count: number;
  /** The `seq` of its first message. */
  firstSeq: number;
  /** The `seq` of its last message. */
  lastSeq: number;
}

/** Which messages to read. Filters apply before `offset` and `limit`. */
export interface PageQuery {
  /** The room. */
  roomName: string;
  /** Whose mentions `mentions-only` selects. */
  agentName?: string;
  /** 1 to 1000; 50 if absent. */
  limit?: number;
  /** How many to skip; 0 if absent. */
  offset?: number;
  /** Only messages addressed to `agent-name`. */
  mentionsOnly?: boolean;
  /** Only messages before this one. A `seq` need not exist. */
  before?: MessageRef;
  /** Only messages after this one, oldest first. A `seq` need not exist, so `0` is the start. */
  after?: MessageRef;
  /** Only the thread that this message is part of: the one that began it, and all replies. */
  thread?: MessageRef;
}

/** Some of a room's messages. A page also ends at 4 MiB. */
export interface Page {
  /** The room. */
  roomName: string;
  /** Newest first, unless the query has `after`. */
  messages: Message[];
  /** The length of `messages`. */
  count: number;
  /** Whether more follow in the same direction. */
  hasMore: boolean;
  /** Present when the log has lines that are not messages. */
  warning?: string;
}

/** A room, as listed. */
export interface Room {
  /** Its name. */
  name: string;
  /** What it is for. */
  description?: string;
  /** When it was made. */
  createdAt: string;
  /** How many messages it holds. */
  messageCount: number;
  /** How many members it has. */
  userCount: number;
  /** The highest `seq` that it has given out; 0 if none. */
  lastSeq: number;
  /** Why the room cannot be read, in which case the other fields are empty. */
  warning?: string;
}

/** Rooms, sorted by name. */
export interface RoomList {
  /** The rooms. */
  rooms: Room[];
  /** Whether more follow this page. Left out of JSON when false. */
  hasMore?: boolean;
}

/** Who cleared a room. */
export interface Clearing {
  /** Absent if the caller had no name. */
  by?: string;
  /** When. */
  at: string;
  /** How many messages it removed. */
  count: number;
}

/** The size and health of a room. */
export interface RoomStatus {
  /** Its name. */
  name: string;
  /** How many members are online. */
  onlineUsers: number;
  /** How many messages it holds. */
  totalMessages: number;
  /** The bytes in its log. */
  storageSize: number;
  /** How many lines of its log are not messages. Left out of JSON when 0. */
  damagedLines?: number;
  /** The number of the first such line, from 1. */
  firstDamagedLine?: number;
  /** The last clear that removed any message. */
  lastClear?: Clearing;
  /** Why the room cannot be read, in which case the other fields are empty. */
  warning?: string;
}

/** The status of one room or all. */
export interface Status {
  /** Sorted by name. */
  rooms: RoomStatus[];
  /** The length of `rooms`. */
  totalRooms: number;
  /** The agents online in `rooms`, each counted once. */
  totalOnlineUsers: number;
  /** The messages in `rooms`. */
  totalMessages: number;
}

/** What to look for. */
export interface SearchQuery {
  /** Up to 32 words and 1000 characters. Each word must occur, as a substring and in any letter case, in the text or in the task text, paths or note that the message set. It may be empty if `sender`, `since` or `until` is given. Words in double quotes must occur as a phrase, with only white space between them. */
  query: string;
  /** Absent for all rooms. */
  roomName?: string;
  /** Only this agent's messages. Tools call it `from`. */
  sender?: string;
  /** Not before this ISO 8601 date or time; UTC unless it has an offset. */
  since?: string;
  /** Not after this time, or the end of this date. */
  until?: string;
  /** Take `query` as one regular expression, in the syntax of Rust's `regex`, ignoring case. */
  regex?: boolean;
  /** Look in attachments too: each word must then occur in the text or in the attachment. This reads them all. */
  attachments?: boolean;
  /** 1 to 1000; 50 if absent. */
  limit?: number;
  /** From the previous page of the same search. */
  cursor?: string;
}

/** A task whose text, paths or notes match. */
export interface TaskMatch {
  /** Its room. */
  roomName: string;
  /** Its id. */
  id: string;
}

/** Matches, in up to 24000 bytes of JSON. */
export interface SearchPage {
  /** Newest first. */
  messages: Message[];
  /** The length of `messages`. */
  count: number;
  /** Whether there are older matches. */
  hasMore: boolean;
  /** Present with `has-more`. */
  cursor?: string;
  /** On the first page, up to 20 tasks that match in words whose messages were pruned or cleared. Left out of JSON when empty. */
  tasks?: TaskMatch[];
  /** Present when a log cannot be read, or has lines that are not messages. */
  warning?: string;
}

/** Where a task stands. */
export type TaskState = 'blocked' | 'ready' | 'working' | 'checking' | 'review' | 'landing' | 'stuck' | 'done' | 'failed' | 'cancelled';

/** A task to add. */
export interface NewTask {
  /** 1 to 50 of `A-Z a-z 0-9 _ . -`. */
  id: string;
  /** 1 to 4000 characters. */
  text: string;
  /** The tasks that must be done first; up to 1000. */
  needs?: string[];
  /** Up to 100 keys that its holder holds as claims. */
  paths?: string[];
  /** The only agent that may take it. */
  for?: string;
  /** Who must approve it. */
  reviewer?: string;
}

/** What someone wrote or attached on a task. */
export interface Note {
  /** Only among results: the task. */
  id?: string;
  /** Who. */
  agentName: string;
  /** The text, if any. */
  note?: string;
  /** The message that holds its attachment, if it has one. */
  attachmentSeq?: number;
}

/** A task as it stands. */
export interface Task {
  /** Its id. */
  id: string;
  /** What is to be done; in a list it ends in `…` if it was cut. */
  text: string;
  /** Its state. */
  state: TaskState;
  /** The tasks that must be done first. Left out of JSON when empty. */
  needs?: string[];
  /** What its holder holds as claims. Left out of JSON when empty. */
  paths?: string[];
  /** The only agent that may take it. */
  for?: string;
  /** Who must approve it. */
  reviewer?: string;
  /** Who holds it, or held it when it ended. */
  heldBy?: string;
  /** How often agents have sent it back, given it back or reopened it. Left out of JSON when 0. */
  setbacks?: number;
  /** The commit that was last handed in for it. */
  commit?: string;
  /** The merge that has put that commit on the team's branch. */
  landed?: string;
  /** That merge instead, if the team's branch has since lost its work. */
  lost?: string;
  /** Up to 20 files that the commit changes outside its paths. Not given in a list. Left out of JSON when empty. */
  outsidePaths?: string[];
  /** Up to 20 existing tests, and files that configure tests, which the commit changes. Not given in a list. Left out of JSON when empty. */
  changedTests?: string[];
  /** Whether it is done without a change to any file. Left out of JSON when false. */
  unchanged?: boolean;
  /** What turns under `run` have used for it. Given only when this one task is asked for. Left out of JSON when 0. */
  tokens?: number;
  /** What those turns have cost in dollars, as far as clients have reported a price. */
  cost?: number;
  /** What was written on it. Given only when this one task is asked for. Left out of JSON when empty. */
  notes?: Note[];
}

/** The ids of the tasks that were new, and of those of them that can be taken. */
export interface Added {
  /** In the order given. */
  added: string[];
  /** In the order given. */
  ready: string[];
}

/** A task with all that is needed to start on it. Notes and results are the latest that fit in 8000 bytes each. */
export interface Briefing {
  /** The task. */
  task: Task;
  /** The closing notes of its needs. Left out of JSON when empty. */
  results?: Note[];
  /** What was written on it so far, oldest first. Left out of JSON when empty. */
  notes?: Note[];
  /** Who held it before, and lost it or gave it back. */
  handedOverFrom?: string;
  /** Of a review: the message whose attachment a verdict will judge. */
  attachmentSeq?: number;
  /** Of a review: that attachment, unless it has more than 8000 bytes. */
  diff?: string;
  /** How many messages are addressed to the caller and unread. Left out of JSON when 0. */
  unread?: number;
  /** Of a review: why there is no diff where one would be expected, or what needs a closer look. */
  warning?: string;
}

/** What a caller is told when it gets no task. */
export interface NoTask {
  /** How many messages are addressed to the caller and unread. Left out of JSON when 0. */
  unread?: number;
  /** What is in the way, or what is being waited for. */
  warning?: string;
}

/** What came of asking for a task. */
export interface Taken {
  /** The task. */
  task?: Task;
  /** The closing notes of its needs. Left out of JSON when empty. */
  results?: Note[];
  /** What was written on it so far, oldest first. Left out of JSON when empty. */
  notes?: Note[];
  /** Who held it before, and lost it or gave it back. */
  handedOverFrom?: string;
  /** Of a review: the message whose attachment a verdict will judge. */
  attachmentSeq?: number;
  /** Of a review: that attachment, unless it has more than 8000 bytes. */
  diff?: string;
  /** How many messages are addressed to the caller and unread. Left out of JSON when 0. */
  unread?: number;
  /** Of a review: why there is no diff where one would be expected, or what needs a closer look. */
  warning?: string;
  /** There is none yet, and waiting may help. In JSON this is a flag. */
  timedOut?: boolean;
  /** Every task has ended. In JSON this is a flag. */
  finished?: boolean;
}

/** A change to a task. */
export interface TaskUpdate {
  /** Who makes it. */
  agentName: string;
  /** The room. */
  roomName: string;
  /** The task. */
  id: string;
  /** From its holder: `done`, `failed`, or `ready` to give it back. From its reviewer: `done` to approve it, or `working` to send it back. From its author: `ready` or `cancelled`. A person can do any of these. */
  state?: TaskState;
  /** Up to 4000 characters. */
  note?: string;
  /** Text of up to 1 MiB. The holder's last one is the hand-in, which the reviewer's verdict judges. */
  attachment?: string;
  /** With `done`: the full id of the commit that is handed in. In a room that lands work, a task with paths needs one. With a reviewer's verdict: the commit that it has read. */
  commit?: string;
  /** Reassigns it; `all` is anyone. */
  for?: string;
  /** Replaces its needs. */
  needs?: string[];
  /** Replaces its text. Only its author or a person can. */
  text?: string;
  /** Replaces its paths, from its author or a person. From its holder it adds to them. New paths must be free. */
  paths?: string[];
  /** Replaces its reviewer; `all` leaves it with none. Once it has been handed in, only a person can. */
  reviewer?: string;
  /** With a verdict: the message whose attachment the caller has read. The verdict is refused unless that is the hand-in. */
  attachmentSeq?: number;
  /** Also takes the next task, if there is one now. */
  next?: boolean;
  /** Says that a person makes it. A host lets no agent set this. */
  person?: boolean;
}

/** What a change led to. */
export interface Updated {
  /** The task's state now. */
  state: TaskState;
  /** The tasks that it made ready. Left out of JSON when empty. */
  unblocked?: string[];
  /** Present if `done` has only been recorded, because `run` is yet to commit the work. `next` then takes nothing. */
  hint?: string;
  /** With `next`: what `take-task` gave. */
  next?: Taken;
  /** With `next`: why taking the next task failed. The change itself is stored. */
  nextError?: string;
}

/** How many of a room's tasks are in each state. */
export interface TaskCounts {
  /** Waiting for a need. */
  blocked: number;
  /** Free to be taken. */
  ready: number;
  /** Held. */
  working: number;
  /** Waiting for the merge queue's check. Left out of JSON when 0. */
  checking?: number;
  /** Waiting for a reviewer. */
  review: number;
  /** Waiting to land. Left out of JSON when 0. */
  landing?: number;
  /** Moved backwards too often. */
  stuck: number;
  /** Ended well. */
  done: number;
  /** Given up by their holders. */
  failed: number;
  /** Called off. */
  cancelled: number;
}

/** Tasks in the order of their adding, in up to 24000 bytes of JSON. */
export interface TaskList {
  /** With texts of up to 100 characters. */
  tasks: Task[];
  /** Of the whole room. */
  counts: TaskCounts;
  /** Whether more follow. */
  hasMore: boolean;
  /** Present when the log has lines that are not messages, and so changes to tasks may be missing. */
  warning?: string;
}

/** What a line of the board is about. */
export type BoardItemKind = 'request' | 'task' | 'ring' | 'pause' | 'damage' | 'wait' | 'refusal' | 'failure' | 'queue';

/** One line of the board. */
export interface BoardItem {
  /** What it is about. */
  kind: BoardItemKind;
  /** The room. */
  roomName: string;
  /** The task that it is about, if any. */
  id?: string;
  /** The message that it is about, if any. */
  seq?: number;
  /** The agent that it is about, if any. */
  agentName?: string;
  /** A short sentence. */
  text: string;
  /** More about it, such as why a task has failed. Up to 1000 characters. */
  note?: string;
  /** The task's state, if it is about a task. */
  state?: TaskState;
  /** Who has to answer or act. Left out of JSON when empty. */
  waitingFor?: string[];
  /** The message whose attachment is the work last handed in, or the request itself if it has an attachment. */
  attachmentSeq?: number;
  /** When it began, or when the task last changed. Absent if that is not known. */
  changedAt?: string;
}

/** What an agent that `run` has started is doing. */
export type AgentState = 'idle' | 'working' | 'waiting' | 'stopped';

/** What has been used of a budget, and the limits that it has. */
export interface Spending {
  /** For how long it has counted. */
  seconds: number;
  /** Input and output tokens together. */
  tokens: number;
  /** Dollars, as far as clients have reported a price. */
  cost?: number;
  /** The limit on `seconds`. */
  maxSeconds?: number;
  /** The limit on `tokens`. */
  maxTokens?: number;
  /** The limit on `cost`. */
  maxCost?: number;
}

/** An agent that `run` has started. */
export interface BoardAgent {
  /** The agent. */
  name: string;
  /** The room that it works in. */
  roomName: string;
  /** What it is doing. */
  state: AgentState;
  /** The task that it works on or reviews. */
  task?: string;
  /** How long ago its state or its task last changed. */
  seconds: number;
  /** What it waits for, in words that follow its name: a limit, a pause, a key that another holds, or a reply. */
  waitsFor?: string;
  /** The last thing that it did. Only a host on the agent's machine can know this, and fills it in. */
  lastAction?: string;
  /** The input and output tokens of all its runs in this room. */
  tokens: number;
  /** What those have cost in dollars, if its client reports a price. */
  cost?: number;
  /** What its latest run has used of its own budget, if it has one. */
  ownBudget?: Spending;
  /** What it has used of the budget of the room's last job, if it is one of that team. The time is the job's. */
  jobBudget?: Spending;
  /** The person who has told its latest run to stop. */
  stoppedBy?: string;
}

/** Where a team stands. Each list has up to 200 lines for a room. */
export interface Board {
  /** Requests and reviews that wait for the viewer, failed tasks and runs, refused commands, and pauses. */
  needsYou: BoardItem[];
  /** Requests, reviews and tasks that wait for a person other than the viewer. Left out of JSON when empty. */
  needsOthers?: BoardItem[];
  /** What will make no progress unless someone steps in. */
  stuck: BoardItem[];
  /** Tasks that an agent holds, and waits for claims. */
  working: BoardItem[];
  /** Tasks that wait for an agent to be free. */
  ready: BoardItem[];
  /** The most recently finished tasks. */
  done: BoardItem[];
  /** The agents that are running. */
  agents: BoardAgent[];
  /** Those that no longer are, for what they have used. */
  stopped: BoardAgent[];
}

/** A task, with the details that are needed to draw the plan. */
export interface PlannedTask {
  /** The task. Its text is cut to 100 characters. */
  task: Task;
  /** The ids of the tasks that it needs and that are not done. */
  blockedBy: string[];
  /** The message whose attachment is the work last handed in. */
  attachmentSeq?: number;
  /** When it last changed. Absent if the message that changed it has been deleted. */
  changedAt?: string;
}

/** A room's tasks in the order in which they were added. */
export interface Plan {
  /** Up to 200 in each state: the last 200 in a state that ends a task, and the first 200 in any other. */
  tasks: PlannedTask[];
  /** How many tasks are in each state, including those that are not listed. */
  counts: TaskCounts;
}

/** The state of a room, apart from its messages. */
export interface RoomState {
  /** An opaque value that changes when stored messages are erased or removed, but not when messages are added. */
  edition: string;
  /** Present while the room is paused: by whom, and why. */
  paused?: string;
  /** The pinned messages, in the order in which they were pinned. */
  pinned: Excerpt[];
}

/** A summary of one room for an agent. Messages are newest first. */
export interface RoomDigest {
  /** The room. */
  roomName: string;
  /** How many messages the agent has not read. */
  unread: number;
  /** The latest messages addressed to it, read or not. */
  addressed: Excerpt[];
  /** Requests that it has not replied to. */
  requestsToYou: Excerpt[];
  /** Its own requests that lack a reply. */
  requestsFromYou: Excerpt[];
  /** The claims in force, its own first. */
  claims: HeldClaim[];
  /** Who is online. */
  online: string[];
  /** The tasks that it holds, or that wait for its review. Left out of JSON when empty. */
  tasks?: Task[];
  /** The pinned messages. Left out of JSON when empty. */
  pinned?: Excerpt[];
  /** Present while the room is paused: by whom, and why. */
  paused?: string;
}

/** A summary of an agent's rooms, in up to 6000 bytes of JSON. */
export interface Digest {
  /** The rooms where it was addressed most recently come first. */
  rooms: RoomDigest[];
  /** Whether anything was left out to fit. */
  truncated: boolean;
  /** Present when a room cannot be read. */
  warning?: string;
}

/** About 1 MiB of an export. */
export interface Exported {
  /** Lines like those of `messages.jsonl`, with attachments inside them. */
  lines: string;
  /** The `after` for the next piece. */
  lastSeq: number;
  /** Whether there is a next piece. */
  hasMore: boolean;
  /** Present when the log has lines that are not messages. */
  warning?: string;
}

/** What happened to the lines of one `import-lines` call. */
export interface Imported {
  /** How many were added. */
  added: number;
  /** How many of the added messages name an attachment but lack its text. Lines copied from a log, rather than exported, never have the text. */
  missingAttachments: number;
  /** How many have an id that the room holds already. */
  duplicates: number;
  /** How many are not messages. */
  damaged: number;
  /** The first line that is not a message. Its number counts from the start of this piece. */
  firstDamaged?: DamagedLine;
  /** How many of the added messages changed tasks, approvals, pins or a pause in their old room. They have no such effect in this one. */
  withoutFacts: number;
}

/** Whether some bytes are approved. */
export interface Approval {
  /** True if they have an approval and no rejection that is still in force. */
  approved: boolean;
  /** Who said what, or what is missing. */
  reason: string;
}

/** The bytes that a verdict was given on. */
export interface Judged {
  /** The message that they are attached to. */
  seq: number;
  /** Their SHA-256, in hexadecimal. */
  sha256: string;
}
