// Reading a room: which messages are loaded, where the reader is among them, and how far they have seen.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';

import { replaceRoute, revisits, route } from '../../state/route';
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
  const [unreadAfter, setUnreadAfter] = useState(() => (store.unread(room) ? store.seenSeq(room) : undefined));
  const [, setIsFollowing] = useState(true);
  /** The message to load next, and to scroll to once it has loaded. */
  const wish = useRef<{ seq?: number; isLoaded?: boolean } | undefined>(undefined);
  const endIsNewest = (): boolean => (stretch.shown.peek()?.upTo ?? 0) >= latest.current.lastSeq;

  const open = (seq?: number): void => {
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

  const settle = (): void => {
    const last = place.inView().at(-1);
    const isAtEnd = place.isFollowing && endIsNewest() && place.view?.clientHeight;
    if (!document.hidden && stretch.shown.peek() && !wish.current)
      store.see(room, isAtEnd ? latest.current.lastSeq : Number(last?.dataset.seq ?? 0));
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
    open(target ?? (isFirst.current && unreadAfter !== undefined ? unreadAfter + 1 : undefined));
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
  useEffect(() => {
    if ((document.hidden || !place.isFollowing) && store.unread(room) && stretch.shown.peek()) {
      const seen = store.seenSeq(room);
      if (unreadAfter === undefined || (seen ?? 0) > unreadAfter) setUnreadAfter(seen);
    }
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
    if (target !== undefined) replaceRoute({ ...route.value, message: undefined });
    else if (endIsNewest()) place.follow();
    else open();
    settle();
  };
  const onScroll = (): void => {
    place.note(wasWhole.current);
    settle();
  };
  return { stretch, place, target, unreadAfter, onScroll, toNewest, retry };
}
