// Who is signed in to this tab. A new tab takes the identity that signed in last, and an open tab keeps its own.

import { effect, signal, untracked } from '@preact/signals';

import { Client } from '../server/client';
import { Failure, wordsFor } from '../server/failure';
import type { Me } from '../server/types';
import { forgetToken, recordSignOut, storedToken, storeToken } from './identity';
import { replaceRoute, route, type Route } from './route';
import { Store } from './store';

const RETRY_MS = 1000;

export const session = signal<Store | 'connecting' | 'signed-out'>('connecting');
export const signInProblem = signal('');

function currentStore(): Store | undefined {
  const store = session.peek();
  return store instanceof Store ? store : undefined;
}

/** A person may paste the whole link that the server printed, or the whole line. */
export function tokenIn(pasted: string): string {
  return /[#&]token=([^&\s]+)/.exec(pasted)?.[1] ?? pasted.trim();
}

export async function signIn(token: string): Promise<void> {
  if (/[^\x21-\x7e]/.test(token)) {
    throw new Failure('A token has only ASCII letters, digits and _. This has others, perhaps full-width.', 'refused');
  }
  const me = await new Client(token).get<Me>('me');
  const store: Store = new Store(me, new Client(token, () => currentStore() === store && onTokenLost(store)));
  currentStore()?.end();
  storeToken(token, me.name);
  signInProblem.value = '';
  session.value = store;
}

function leave(why: string): void {
  currentStore()?.end();
  signInProblem.value = why;
  session.value = 'signed-out';
}

/** What was typed stays in the browser, because the person has not chosen to go, and will want it when they are back. */
function onRefused(token: string, why: string): void {
  forgetToken(token);
  leave(why);
}

/** The address of a team that has ended may be taken by another project's team. That must not cost the last state. */
function onTokenLost(store: Store): void {
  if (!store.hasTeamEnded.peek())
    return onRefused(store.client.token, 'You were signed out: the token is no longer valid.');
  store.end();
  store.isCutOff.value = true;
}

/** Signs the person out of all their tabs, and removes what they have typed from the browser. */
export function signOut(store: Store): void {
  // The other tabs must hear of this while they still listen, or one could store a message again as it fails to send it.
  for (const [key] of store.drafts.all()) store.drafts.discard(key);
  for (const [key] of store.outbox.of()) store.outbox.discard(key);
  recordSignOut(store.me.name);
  leave('');
}

/** Signs in with the linked or stored token. If there is none it still tries, in case the server needs no token. */
async function resume(linked?: string): Promise<void> {
  const token = linked ?? storedToken();
  try {
    await signIn(token);
  } catch (error) {
    if (error instanceof Failure && error.kind === 'unreachable') {
      signInProblem.value = `${error.message} Trying again…`;
      return void setTimeout(resume, RETRY_MS, linked);
    }
    if (linked !== undefined && session.peek() === 'connecting') await resume();
    const [store, why] = [currentStore(), token && wordsFor(error)];
    if (store) store.notice.value = `That link did not sign you in, so you are still ${store.me.name}. ${why}`;
    else onRefused(token, why);
  }
}

export function startSession(): void {
  const linked = (): Route & { token?: string } => route.value;
  if (linked().token === undefined) void resume();
  effect(() => {
    const { token, ...rest } = linked();
    if (token === undefined) return;
    replaceRoute(rest);
    void untracked(() => resume(token));
  });
  const leaveIfSignedOut = (): void => {
    const store = currentStore();
    if (store && store.client.token !== storedToken()) leave('');
  };
  // A page that comes back from the browser's history has missed the events of the storage.
  for (const type of ['storage', 'pageshow']) addEventListener(type, leaveIfSignedOut);
}
