// The answers of the routes in host/src/http/queue.rs. wit/landing.wit and wit/timeline.wit explain the fields.

export interface Check {
  beganMs: number;
  endedMs?: number;
  /** With none, the team's branch is checked alone. */
  tasks: string[];
  isSecondTry: boolean;
  stage: 'setup' | 'check';
  outcome?: 'passed' | 'failed' | 'interrupted';
}

export interface Mishap {
  id: string;
  at: string;
  reason?: string;
}

export interface QueueState {
  isAlive: boolean;
  isPaused: boolean;
  isHalted: boolean;
  needsPerson?: string;
  waiting: { id: string; isToLand: boolean }[];
  waitingCount: number;
  mishaps: Mishap[];
}

export interface QueueAnswer {
  /** Absent in a room that does not land work, and so is all the rest. */
  queue?: QueueState;
  /** Whether the queue has run on the server's machine. Only then is there a `check`. */
  isHere: boolean;
  check?: Check;
  nowMs: number;
}

export interface OutputAnswer {
  beganMs?: number;
  /** Absent if it has been erased. */
  output?: { from: number; to: number; text: string };
}

export type SpanKind = 'work' | 'review' | 'waiting' | 'paused' | 'check' | 'landing' | 'sent-back' | 'failure';

export interface Sitting {
  fromMs: number;
  toMs: number;
}

export interface Span extends Sitting {
  kind: SpanKind;
  task?: string;
  count: number;
}

export interface Lane {
  /** Absent for the queue. */
  agentName?: string;
  spans: Span[];
  marks: Span[];
}

export interface JobTimeline {
  isRunning: boolean;
  sittings: Sitting[];
  lanes: Lane[];
  lanesLeftOut: number;
}
