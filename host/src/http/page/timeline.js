// One room's messages: an unbroken run that ends with the newest, and grows upwards on scrolling.

import { tool } from './api.js';
import { $, h, message } from './render.js';

/** More than this are dropped from the top, or not caught up on one by one. */
const MAX_SHOWN = 500;
const NEAR_PIXELS = 200;

export class Timeline {
  #view = $('timeline');
  #queue = Promise.resolve();
  #hasOlder = false;
  #known;

  constructor(roomName, me) {
    Object.assign(this, { roomName, me });
    this.#view.replaceChildren();
    this.#view.onscroll = this.onscroll = () => this.#inTurn(() => this.#loadOlder());
  }

  /** Brings it up to date with the room's entry in the list of rooms. */
  update(room) {
    return this.#inTurn(async () => {
      const added = room.lastSeq - this.#known?.lastSeq;
      const onlyGrew = added >= 0 && added <= MAX_SHOWN && room.messageCount - this.#known.messageCount === added;
      if (onlyGrew && this.#seq(-1)) await this.#loadNewer(room.lastSeq);
      else await this.#reload();
      this.#known = room;
    });
  }

  #inTurn(step) {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  #seq(at) {
    return Number([...this.#view.children].at(at)?.dataset.seq ?? 0);
  }

  /** `undefined` if another room has taken over the view meanwhile. */
  async #fetch(query) {
    const page = await tool('get_messages', { roomName: this.roomName, ...query });
    const articles = page.messages.sort((a, b) => a.seq - b.seq).map((one) => message(one, { me: this.me }));
    return this.#view.onscroll === this.onscroll ? { ...page, articles } : undefined;
  }

  async #reload() {
    const page = await this.#fetch({});
    if (!page) return;
    this.#hasOlder = page.hasMore;
    this.#view.replaceChildren(...(page.count ? page.articles : [h('p', { className: 'empty' }, 'No messages yet.')]));
    this.#view.scrollTop = this.#view.scrollHeight;
    if (page.warning) Object.assign($('problem'), { textContent: page.warning, hidden: false });
  }

  async #loadNewer(lastSeq) {
    const view = this.#view;
    while (this.#seq(-1) < lastSeq) {
      const page = await this.#fetch({ after: this.#seq(-1), limit: MAX_SHOWN });
      if (!page?.count) return;
      const wasAtEnd = view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_PIXELS;
      view.append(...page.articles);
      if (!wasAtEnd) continue;
      this.#hasOlder ||= view.childElementCount > MAX_SHOWN;
      while (view.childElementCount > MAX_SHOWN) view.firstChild.remove();
      view.scrollTop = view.scrollHeight;
    }
  }

  async #loadOlder() {
    const view = this.#view;
    const page = this.#hasOlder && view.scrollTop < NEAR_PIXELS && (await this.#fetch({ before: this.#seq(0) }));
    if (!page) return;
    const fromEnd = view.scrollHeight - view.scrollTop;
    this.#hasOlder = page.hasMore;
    view.prepend(...page.articles);
    view.scrollTop = view.scrollHeight - fromEnd;
  }
}
