// A room's job, its agents and their journals. `wit/reports.wit` and `wit/board.wit` describe each field.

import type { TaskState } from './types';

export interface Spending {
  seconds: number;
  tokens: number;
  cost?: number;
  maxSeconds?: number;
  maxTokens?: number;
  maxCost?: number;
}

export interface RunningAgent {
  name: string;
  state: 'idle' | 'working' | 'waiting' | 'stopped';
  task?: string;
  seconds: number;
  waitsFor?: string;
  lastAction?: string;
  tokens: number;
  cost?: number;
  ownBudget?: Spending;
  jobBudget?: Spending;
  stoppedBy?: string;
}

export interface TaskReport {
  id: string;
  subject: string;
  state: TaskState;
  landed?: string;
  lost?: string;
  agent?: string;
  reviewer?: string;
  approvedBy?: string;
  rounds: number;
  tokens: number;
  cost?: number;
  isFlaky: boolean;
  isUnchanged: boolean;
  reason?: string;
  note?: string;
  waitsFor: string[];
  outsidePaths: string[];
  changedTests: string[];
}

export interface TaskGroup {
  tasks: TaskReport[];
  count: number;
}

export interface Job {
  number: number;
  text?: string;
  phase: 'planning' | 'running' | 'resting' | 'ended' | 'interrupted';
  summary: { tasks: number; landed: number; problems: string[]; isSuccess: boolean };
  budget: Spending;
  stuck: TaskGroup;
  underWay: TaskGroup;
  done: TaskGroup;
}

export interface JobOverview {
  job?: Job;
  agents: RunningAgent[];
  branch: string;
}

export interface JournalPosition {
  file: number;
  offset: number;
}

export type JournalLine = { at: JournalPosition; time: string } & (
  | { kind: 'turnStarted'; turn: number; reason: string; prompt: string }
  | { kind: 'said' | 'action' | 'refusal' | 'notice'; text: string }
  | {
      kind: 'turnEnded';
      result: string;
      milliseconds: number;
      inputTokens?: number;
      outputTokens?: number;
      microDollars?: number;
    }
  | { kind: 'turnLost' }
);

export interface JournalPage {
  lines: JournalLine[];
  start: JournalPosition;
  end: JournalPosition;
  hasEarlier: boolean;
}
