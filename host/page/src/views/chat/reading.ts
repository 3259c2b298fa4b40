// Reading a room: which messages are loaded, where the reader is among them, and how far they have seen.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { replaceRoute, revisits, route } from '../../state/route';
import type { Range } from '../../state/seen';
import { useStore } from '../../state/store';
import { MAX_SHOWN, Stretch } from '../../state/stretch';
import { useRoom } from '../room';
import { Place } from './place';

const LOAD_WITHIN_PIXELS = 600;

export interface Reading {
  stretch: Stretch;
  place: Place;
  /** The `seq` that the URL names. */
  target?: number;
  /** The line that marks the start of the unread messages goes after this `seq`. */
  unreadAfter?: number;
  /** Whether there are unread messages above those in view, and how many there are below. */
  hasUnreadAbove: boolean;
  unreadBelow: number;
  toFirstUnread: () => void;
  markAllRead: () => void;
  onScroll: () => void;
  toNewest: () => void;
  retry: () => void;
}

export function useReading(): Reading {
  const [store, { room }] = [useStore(), useRoom()];
  const target = /^\d+$/.test(route.value.message ?? '') ? Number(route.value.message) : undefined;
  const latest = useRef(room);
  latest.current = room;
  const [[stretch, place]] = useState(() => [new Stretch(store.client, () => latest.current), new Place()] as const);
  const { seen } = store;
  const [start] = useState(() => (seen.wasOpened(room) ? seen.firstUnread(room) : undefined));
  const [unreadAfter, setUnreadAfter] = useState(start && start - 1);
  /** What the reader has scrolled through. A jump begins it anew, so that what is jumped over stays unread. */
  const passed = useRef<Range | undefined>(undefined);
  const [inView, setInView] = useState<Range>();
  const [, setIsFollowing] = useState(true);
  /** The message to load next, and to scroll to once it has loaded. */
  const wish = useRef<{ seq?: number; isLoaded?: boolean } | undefined>(undefined);
  const endIsNewest = (): boolean => (stretch.shown.peek()?.upTo ?? 0) >= latest.current.lastSeq;

  const open = (seq?: number): void => {
    passed.current = undefined;
    const own: typeof wish.current = (wish.current = { seq });
    void stretch.open(seq, () => (own.isLoaded = true));
  };

  const extend = (): void => {
    const [shown, { view }] = [stretch.shown.peek(), place];
    if (!shown || !view || wish.current || stretch.isBusy.peek() || stretch.problem.peek()) return;
    const behind = latest.current.lastSeq - shown.upTo;
    if (behind > MAX_SHOWN && place.isFollowing) open();
    else if (behind > 0 && (place.isFollowing || place.toEnd < LOAD_WITHIN_PIXELS)) void stretch.extendDown(shown);
    else if (shown.hasOlder && view.clientHeight && view.scrollTop < LOAD_WITHIN_PIXELS) void stretch.extendUp(shown);
  };

  const rangeInView = (): Range | undefined => {
    if (document.hidden || !stretch.shown.peek() || !place.view?.clientHeight) return undefined;
    const seqs = place.inView().map((article) => Number(article.dataset.seq));
    const last = place.isFollowing && endIsNewest() ? latest.current.lastSeq : seqs.at(-1);
    return last === undefined ? undefined : [seqs[0] ?? last, last];
  };

  const recordSeen = (): void => {
    const range = rangeInView();
    setInView((old) => (String(old) === String(range) ? old : range));
    if (!range) return void (passed.current = undefined);
    // The history from before a person's first visit is not news to them.
    if (!seen.wasOpened(room) && target === undefined) passed.current = [0, 0];
    const [first, last] = passed.current ?? range;
    passed.current = [Math.min(first, range[0]), Math.max(last, range[1])];
    seen.see(room, range);
    seen.pass(room, passed.current);
  };

  const settle = (): void => {
    if (!wish.current) recordSeen();
    setIsFollowing(place.isFollowing);
    extend();
  };
  const onChange = useRef(settle);
  onChange.current = settle;

  const wasWhole = useRef(true);
  place.note(wasWhole.current);
  useLayoutEffect(() => {
    const { seq, isLoaded } = wish.current ?? {};
    if (isLoaded) {
      const found = seq && stretch.shown.peek()?.messages.find((message) => message.seq >= seq);
      if (found) place.moveTo(found.seq);
      if (!found || (place.toEnd < 1 && endIsNewest())) place.follow();
      wish.current = undefined;
    }
    wasWhole.current = endIsNewest() || place.isFollowing;
    place.restore();
    settle();
  });

  const isFirst = useRef(true);
  useLayoutEffect(() => {
    open(target ?? (isFirst.current ? start : undefined));
    isFirst.current = false;
  }, [target, target && revisits.value]);

  const edition = store.editions.of(room.name);
  const readEdition = useRef(edition);
  useLayoutEffect(() => {
    if (readEdition.current === edition) return;
    readEdition.current = edition;
    stretch.isOutdated = true;
    const shown = stretch.shown.peek();
    if (shown && !wish.current && !place.isFollowing) void stretch.reread(shown);
    else open(wish.current?.seq);
  }, [edition]);

  // Messages that arrive while the tab is hidden, or scrolled away from the end, go below the unread line.
  const previousSeq = useRef(room.lastSeq);
  useEffect(() => {
    const isAway = document.hidden || !place.isFollowing;
    if (isAway && room.lastSeq > previousSeq.current && seen.has(room, previousSeq.current))
      setUnreadAfter(previousSeq.current);
    previousSeq.current = room.lastSeq;
  }, [room.lastSeq]);

  useEffect(() => {
    const resized = new ResizeObserver(() => {
      place.restore();
      onChange.current();
    });
    [place.view!, place.view!.firstElementChild!].forEach((box) => resized.observe(box));
    const onVisibility = (): void => onChange.current();
    document.addEventListener('visibilitychange', onVisibility);
    return () => {
      resized.disconnect();
      document.removeEventListener('visibilitychange', onVisibility);
    };
  }, []);

  const retry = (): void => {
    if (!stretch.problem.peek()) return;
    stretch.problem.value = '';
    if (wish.current || !stretch.shown.peek()) open(wish.current?.seq);
  };
  useEffect(retry, [store.version.value, room.lastSeq]);

  const toNewest = (): void => {
    if (!place.isFollowing) passed.current = undefined;
    if (target !== undefined) replaceRoute({ ...route.value, message: undefined });
    else if (endIsNewest()) place.follow();
    else open();
    settle();
  };
  const onScroll = (): void => {
    place.note(wasWhole.current);
    settle();
  };
  const toFirstUnread = (): void => {
    const seq = seen.firstUnread(room);
    setUnreadAfter(seq && seq - 1);
    open(seq);
  };
  const unread = {
    unreadAfter,
    hasUnreadAbove: inView !== undefined && seen.hasUnreadBefore(room, inView[0]),
    unreadBelow: seen.unread(room).filter((seq) => seq > (inView?.[1] ?? 0)).length,
    toFirstUnread,
    markAllRead: () => seen.see(room, [0, room.lastSeq]),
  };
  return { stretch, place, target, ...unread, onScroll, toNewest, retry };
}
