// Who is signed in to this tab. A new tab takes the identity that signed in last, and an open tab keeps its own.

import { effect, signal, untracked } from '@preact/signals';

import { Client } from '../server/client';
import { Failure, wordsFor } from '../server/failure';
import type { Me } from '../server/types';
import { replaceRoute, route, type Route } from './route';
import { Store } from './store';

const RETRY_MS = 1000;

export const session = signal<Store | 'connecting' | 'signed-out'>('connecting');
export const signInProblem = signal('');

function currentStore(): Store | undefined {
  const store = session.peek();
  return store instanceof Store ? store : undefined;
}

export async function signIn(token: string): Promise<void> {
  if (/[^\x21-\x7e]/.test(token)) {
    throw new Failure('A token has only ASCII letters, digits and _. This has others, perhaps full-width.', 'refused');
  }
  const me = await new Client(token).get<Me>('me');
  const store: Store = new Store(
    me,
    new Client(token, () => currentStore() === store && signOut('You were signed out: the token is no longer valid.')),
  );
  currentStore()?.end();
  for (const storage of [sessionStorage, localStorage]) storage.setItem('token', token);
  signInProblem.value = '';
  session.value = store;
}

export function signOut(why: string = ''): void {
  const store = currentStore();
  store?.end();
  if (localStorage.getItem('token') === store?.client.token) localStorage.removeItem('token');
  sessionStorage.setItem('token', '');
  signInProblem.value = why;
  session.value = 'signed-out';
}

/** Signs in with the linked or stored token. If there is none it still tries, in case the server needs no token. */
async function resume(linked?: string): Promise<void> {
  const token = linked ?? sessionStorage.getItem('token') ?? localStorage.getItem('token') ?? '';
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
    else signOut(why);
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
  addEventListener('storage', ({ key, oldValue, newValue }) => {
    if (key === 'token' && newValue === null && oldValue === currentStore()?.client.token) signOut();
  });
}
