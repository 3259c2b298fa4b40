// Where the tab is. All of it is in the URL's fragment, so that it can be shared and Back works.

import { signal } from '@preact/signals';

export interface Route {
  view?: 'needs' | 'board';
  room?: string;
  /** The `seq` that the conversation opens at. */
  message?: string;
  // At most one of these is open beside it.
  thread?: string;
  attachment?: string;
  task?: string;
  search?: string;
  // What the search is narrowed to.
  in?: string;
  from?: string;
  /** Present if it looks in attachments too. */
  attached?: string;
}

function current(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export const route = signal<Route>(current());
addEventListener('hashchange', () => (route.value = current()));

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

/** Here, with another panel or none. */
export function beside(panel: Route): Route {
  const { view, room, message } = route.value;
  return { view, room, message, ...panel };
}

export function atMessage(room: string, seq: number): Route {
  return { room, message: String(seq) };
}
