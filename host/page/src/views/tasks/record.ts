// Loading a task's record, and acting on it.

import type { Move, TaskRecord, Version } from '../../server/histories';
import type { Route } from '../../state/route';
import type { Store } from '../../state/store';

/** Tasks are also polled, because a task whose holder has gone becomes free without any event. */
export const TASKS_REFRESH_MS = 5000;

export function loadRecord({ client }: Store, roomName: string, id: string): Promise<TaskRecord> {
  return client.get(`task/${roomName}?${new URLSearchParams({ id })}`);
}

/** The rules refuse the move unless `shown` is still the task's last version. */
export function makeMove(
  store: Store,
  roomName: string,
  id: string,
  move: Move,
  shown: Version | undefined,
  words?: { note: string; attachment?: string },
): Promise<unknown> {
  return store.changing(store.client.post(`task/${roomName}`, { id, move, versionSeq: shown?.seq, ...words }));
}

export function atVersion(id: string, version: Version, isSinceReview?: boolean): Route {
  return { task: id, version: String(version.seq), since: isSinceReview ? 'review' : undefined };
}

/** What a person must know before taking the task from its holder. */
export function whatIsLost({ task, versions, isHandedIn }: TaskRecord): string {
  const version = versions.length ? `Version ${versions.at(-1)!.number}` : 'The work';
  if (isHandedIn) return `${version}, which ${task.heldBy ?? 'an agent'} has handed in, is discarded.`;
  return task.state === 'working' ? `${task.heldBy} is working on it, and loses it.` : '';
}
