// Writing a message, with completion of mentions.

import { $, h } from './render.js';

const MAX_COMPLETIONS = 8;

export class Composer {
  /** Whom a mention can name. */
  names = [];
  #draft = $('draft');
  #completions = [];
  #chosen = 0;
  #replyTo;
  /** Lasts until the text changes, so that sending again after a lost answer posts once. */
  #idempotencyKey;

  constructor(send) {
    this.#draft.oninput = () => {
      this.#idempotencyKey = undefined;
      this.#suggest();
    };
    this.#draft.onkeydown = (event) => event.isComposing || this.#press(event);
    this.#draft.onblur = () => this.#offer([]);
    $('replying').onclick = () => this.replyTo(undefined);
    $('composer').onsubmit = async (event) => {
      event.preventDefault();
      const message = this.#draft.value;
      if (!message.trim()) return;
      const idempotencyKey = (this.#idempotencyKey ??= crypto.getRandomValues(new Uint32Array(4)).join('-'));
      await send({ message, idempotencyKey, replyTo: this.#replyTo, expectsReply: $('expects-reply').checked });
      if (this.#draft.value.startsWith(message)) this.#draft.value = this.#draft.value.slice(message.length);
      $('expects-reply').checked = false;
      this.replyTo(undefined);
    };
  }

  replyTo(message) {
    this.#replyTo = message?.seq;
    Object.assign($('replying'), { hidden: !message, textContent: `Replying to ${message?.agentName} #${message?.seq} ✕` });
    if (message) this.#draft.focus();
  }

  #typed() {
    return this.#draft.value.slice(0, this.#draft.selectionStart).match(/@([\w-]*)$/)?.[1];
  }

  #suggest() {
    const typed = this.#typed()?.toLowerCase();
    const fits = (name) => typed !== undefined && /^[\w-]+$/.test(name) && name.toLowerCase().startsWith(typed);
    this.#offer([...this.names, 'all'].filter(fits).slice(0, MAX_COMPLETIONS));
  }

  #offer(names, chosen = 0) {
    [this.#completions, this.#chosen] = [names, chosen];
    const options = names.map((name, at) => {
      const onmousedown = (event) => (event.preventDefault(), this.#complete(name));
      return h('li', { id: `completion-${at}`, role: 'option', ariaSelected: String(at === chosen), onmousedown }, `@${name}`);
    });
    $('completions').replaceChildren(...options);
    $('completions').hidden = !names.length;
    this.#draft.setAttribute('aria-activedescendant', options[chosen]?.id ?? '');
  }

  #complete(name) {
    const end = this.#draft.selectionStart;
    this.#draft.setRangeText(`${name} `, end - (this.#typed()?.length ?? 0), end, 'end');
    this.#offer([]);
  }

  #press(event) {
    const { length } = this.#completions;
    const step = { ArrowDown: 1, ArrowUp: length - 1 }[event.key];
    if (length && step !== undefined) this.#offer(this.#completions, (this.#chosen + step) % length);
    else if (length && ['Enter', 'Tab'].includes(event.key)) this.#complete(this.#completions[this.#chosen]);
    else if (length && event.key === 'Escape') this.#offer([]);
    else if (event.key === 'Escape') this.replyTo(undefined);
    else if (event.key === 'Enter' && !event.shiftKey) $('composer').requestSubmit();
    else return true;
    return false;
  }
}
