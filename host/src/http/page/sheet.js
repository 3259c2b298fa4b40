// The side sheet: a thread, an attachment or search results.

import { tool } from './api.js';
import { $, codeLines, h, message } from './render.js';

$('sheet-close').onclick = () => $('sheet').close();
$('sheet').onclick = ({ target }) => target === $('sheet') && $('sheet').close();

/** `load` takes the previous page, if any, and gives the next one with its elements. */
async function show(title, load, previous) {
  const { page, elements } = await load(previous);
  const more = h('button', { className: 'primary', onclick: () => (more.remove(), show(title, load, page)) }, 'Show more');
  if (!previous) $('sheet-body').replaceChildren(elements.length ? '' : h('p', { className: 'empty' }, 'Nothing found.'));
  $('sheet-body').append(...elements, page.hasMore ? more : '');
  $('sheet-title').textContent = title;
  if (!$('sheet').open) $('sheet').showModal();
}

export function showThread({ roomName, seq }, me) {
  return show(`Thread in ${roomName}`, async (previous) => {
    const page = await tool('get_messages', { roomName, thread: seq, after: previous?.messages.at(-1).seq ?? 0 });
    return { page, elements: page.messages.map((one) => message(one, { me })) };
  });
}

export function showAttachment({ roomName, seq, attachment }) {
  return show(attachment.name, async (previous) => {
    const page = await tool('read_attachment', { roomName, message: seq, offset: previous?.nextOffset });
    return { page, elements: [h('pre', {}, codeLines(page.text))] };
  });
}

export function showSearch(query, me) {
  return show(`Search: ${query}`, async (previous) => {
    const page = await tool('search_messages', { query, cursor: previous?.cursor });
    return { page, elements: page.messages.map((one) => message(one, { me, withRoom: true })) };
  });
}
