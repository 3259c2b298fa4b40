// What the server sends. The WIT describes each field.

export interface Me {
  name: string;
  admin: boolean;
  person: boolean;
  maxMessageChars: number;
}

export interface Room {
  name: string;
  description?: string;
  createdAt: string;
  messageCount: number;
  lastSeq: number;
  warning?: string;
  /** Changes when stored text is erased or removed. It is the same in every tab, and after a reload. */
  edition: string;
  newest?: Landmark;
  hasTeam: boolean;
}

/** Names one message for good. A `seq` alone does not, because a restored room gives it out again. */
export interface Landmark {
  seq: number;
  id: string;
  timestamp: string;
}

export interface Excerpt {
  seq: number;
  agentName: string;
  message: string;
  waitingFor?: string[];
}

export interface Message extends Excerpt {
  id: string;
  roomName: string;
  timestamp: string;
  mentions: string[];
  metadata?: unknown;
  replyTo?: number;
  expectsReply?: boolean;
  attachment?: { name: string; lines: number };
  person?: boolean;
  verdict?: Verdict;
}

export type Verdict = 'approve' | 'reject' | 'withdraw';

export interface Page {
  messages: Message[];
  hasMore: boolean;
  cursor?: string;
  warning?: string;
}

export interface Receipt {
  seq: number;
  notInRoom?: string[];
}

export interface User {
  name: string;
  status: 'online' | 'offline';
  hasLeft?: boolean;
  waiting: boolean;
  profile?: { role?: string };
  claims?: { key: string; heldBy: string; expiresAt: string; note?: string }[];
}

export interface RoomState {
  paused?: string;
  pinned: Excerpt[];
}

export type TaskState =
  'blocked' | 'ready' | 'working' | 'checking' | 'review' | 'landing' | 'stuck' | 'done' | 'failed' | 'cancelled';

export interface Task {
  id: string;
  text: string;
  state: TaskState;
  needs?: string[];
  paths?: string[];
  for?: string;
  reviewer?: string;
  heldBy?: string;
  commit?: string;
  landed?: string;
  lost?: string;
  outsidePaths?: string[];
  changedTests?: string[];
  notes?: { agentName: string; note?: string; attachmentSeq?: number }[];
}

export interface PlannedTask {
  task: Task;
  blockedBy: string[];
  attachmentSeq?: number;
  changedAt?: string;
}

export interface Plan {
  tasks: PlannedTask[];
  /** The states of the merge queue are left out while they are empty. */
  counts: Partial<Record<TaskState, number>>;
}

export interface BoardItem {
  kind: 'request' | 'task' | 'ring' | 'wait' | 'pause' | 'damage' | 'refusal' | 'failure' | 'queue';
  roomName: string;
  id?: string;
  seq?: number;
  agentName?: string;
  text: string;
  note?: string;
  state?: TaskState;
  waitingFor?: string[];
  attachmentSeq?: number;
  changedAt?: string;
}

export interface Attachment {
  name: string;
  text: string;
  sha256: string;
  standing: { approved: boolean; reason: string };
}

export interface Judged {
  seq: number;
  sha256: string;
}
