// What the tab is showing. All of it is kept in the URL's fragment, so that links can be shared and Back works.

import { signal } from '@preact/signals';

import type { Room } from '../server/types';

export interface Route {
  view?: 'needs' | 'board' | 'job';
  room?: string;
  /** The `seq` that the conversation opens at. */
  message?: string;
  // The panels. At most one of them is open beside the conversation.
  thread?: string;
  attachment?: string;
  /** The line of the attachment to open at, counted from 1. */
  line?: string;
  task?: string;
  /** Present for the queue's panel. */
  check?: string;
  agent?: string;
  search?: string;
  /** With `task`: the `seq` of the version that is shown. */
  version?: string;
  /** With `version`: present if only the changes since the last review are shown. */
  since?: string;
  /** With `task`: present while it is being edited. */
  editing?: string;
  // The search's filters: a room and a sender.
  in?: string;
  from?: string;
  /** Present if the search includes attachments. */
  attached?: string;
}

function current(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export const route = signal<Route>(current());
addEventListener('hashchange', () => (route.value = current()));

/** Counts the clicks on links to the present route. They change no URL, but must lead back to what it names. */
export const revisits = signal(0);
addEventListener('click', ({ target }) => {
  if (target instanceof Element && target.closest('a')?.href === location.href) revisits.value++;
});

export function link(to: Route): string {
  return `#${new URLSearchParams(Object.entries(to).filter(([, value]) => value !== undefined))}`;
}

export function go(to: Route): void {
  location.hash = link(to);
}

export function replaceRoute(to: Route): void {
  history.replaceState(null, '', link(to) === '#' ? location.pathname : link(to));
  route.value = to;
}

/** The current route, with its panel replaced by `panel`. An empty `panel` closes it. */
export function beside(panel: Route): Route {
  const { view, room, message } = route.value;
  return { view, room, message, ...panel };
}

/** What is shown of a room first. */
export function homeOf({ name, hasTeam }: Room): Route {
  return { room: name, view: hasTeam ? 'job' : undefined };
}

export function atMessage(room: string, seq: number): Route {
  return { room, message: String(seq) };
}
