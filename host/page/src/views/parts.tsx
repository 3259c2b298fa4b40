// Small components that many views share.

import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

import { beside, go, link } from '../state/route';

export function Agent({ name, asAvatar }: { name: string; asAvatar?: boolean }): VNode {
  const letters = [...name];
  const hash = letters.reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)!) % 9973, 7);
  return (
    <b class={asAvatar ? 'agent avatar' : 'agent'} style={{ '--hue': (hash * 137) % 360 }} aria-hidden={asAvatar}>
      <bdi>{asAvatar ? letters[0]?.toUpperCase() : name}</bdi>
    </b>
  );
}

const TIME = new Intl.DateTimeFormat([], { timeStyle: 'short' });
const DATE_AND_TIME = new Intl.DateTimeFormat([], { timeStyle: 'short', dateStyle: 'medium' });

export function Time({ at }: { at: string }): VNode {
  const date = new Date(at);
  const format = date.toDateString() === new Date().toDateString() ? TIME : DATE_AND_TIME;
  return <time title={at}>{isNaN(date.getTime()) ? at : format.format(date)}</time>;
}

export function Age({ since }: { since?: string }): VNode | null {
  if (!since) return null;
  const minutes = Math.floor((Date.now() - Date.parse(since)) / 60_000);
  const age =
    minutes < 60
      ? `${minutes} min`
      : minutes < 2880
        ? `${Math.floor(minutes / 60)} h`
        : `${Math.floor(minutes / 1440)} d`;
  return <time title={`Last changed ${since}`}>{minutes < 1 ? 'just now' : age}</time>;
}

export function Problem({ text, retry }: { text?: string; retry?: () => void }): VNode | null {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      {text}{' '}
      {retry && (
        <button type="button" onClick={retry}>
          Try again
        </button>
      )}
    </p>
  );
}

/** A placeholder for something that is loading. If loading fails, it shows the problem instead. */
export function Progress({ of }: { of: { value?: unknown; problem?: string; reload: () => void } }): VNode | null {
  if (of.problem) return <Problem text={of.problem} retry={of.reload} />;
  return of.value === undefined ? <p class="empty">Loading…</p> : null;
}

export function shortCount(count: number): string {
  return count > 99 ? '99+' : String(count);
}

export function Count({ of, label, isUrgent }: { of: number; label: string; isUrgent?: boolean }): VNode | null {
  if (!of) return null;
  return (
    <b class={isUrgent ? 'count urgent' : 'count'}>
      {shortCount(of)}
      <span class="unseen"> {label}</span>
    </b>
  );
}

export function Form(props: {
  onSubmit: (fields: Record<string, string>, form: HTMLFormElement) => void;
  class?: string;
  label?: string;
  children: ComponentChildren;
}): VNode {
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    props.onSubmit(Object.fromEntries(new FormData(form, event.submitter)) as Record<string, string>, form);
  };
  return (
    <form class={props.class} aria-label={props.label} onSubmit={submit}>
      {props.children}
    </form>
  );
}

export function closePanel(): void {
  go(beside({}));
}

/** A panel beside the conversation. It takes the focus when it opens, and gives it back when it closes. */
export function Panel({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const [opener, own] = [document.activeElement as HTMLElement | null, panel.current!];
    (own.querySelector<HTMLElement>('[data-first]') ?? own).focus();
    return () => void setTimeout(() => document.activeElement === document.body && opener?.focus());
  }, []);
  return (
    <section class="panel" aria-label={title} tabIndex={-1} ref={panel}>
      <div class="bar">
        <h2>{title}</h2>
        {tools}
        <a class="button" href={link(beside({}))}>
          Close
        </a>
      </div>
      {children}
    </section>
  );
}
