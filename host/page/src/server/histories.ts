// A task's past, as the server sends it. `wit/histories.wit` describes each field.

import type { Task, TaskState } from './types';

export type StepKind = 'added' | 'handed-in' | 'approved' | 'rejected' | 'returned' | 'landed' | 'other';
export type Move = 'approve' | 'reject' | 'overrule' | 'finish' | 'reopen' | 'cancel';

export interface Version {
  number: number;
  seq: number;
  agentName?: string;
  at?: string;
  commit?: string;
  diff: 'kept' | 'awaited' | 'absent' | 'pruned' | 'erased';
  diffSeq?: number;
  outsidePaths: string[];
  changedTests: string[];
  outcome?: StepKind;
  lastJudged?: number;
}

export interface Step {
  seq: number;
  kind: StepKind;
  agentName: string;
  at?: string;
  version?: number;
  state?: TaskState;
  inPlaceOf?: string;
  edited: string[];
  note?: string;
  hasAttachment: boolean;
}

export interface TaskRecord {
  task: Task & { tokens?: number; cost?: number; setbacks?: number };
  blockedBy: string[];
  changedAt?: string;
  versions: Version[];
  isHandedIn: boolean;
  steps: Step[];
  earlierSteps: number;
  moves: Move[];
  mayEdit: boolean;
}
