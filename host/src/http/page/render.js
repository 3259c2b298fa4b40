// Elements from data. Users' text only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);

export function h(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/** Asks `app.js` to do something, so that a message works wherever it is shown. */
export function action(name, detail, className, ...children) {
  return h('button', { className, onclick: () => document.dispatchEvent(new CustomEvent(name, { detail })) }, ...children);
}

export function agent(name, className = '', text = name) {
  const element = h('b', { className: `agent ${className}` }, h('bdi', {}, text));
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 9973, 7);
  element.style.setProperty('--hue', (hash * 137) % 360);
  return element;
}

export function time(timestamp) {
  const date = new Date(timestamp);
  const isToday = date.toDateString() === new Date().toDateString();
  const shown = isNaN(date) ? timestamp : date.toLocaleString([], { timeStyle: 'short', dateStyle: isToday ? undefined : 'medium' });
  return h('time', { title: timestamp }, shown);
}

export function codeLines(text) {
  if (!/^(@@ |diff |--- )/m.test(text)) return [text];
  return text.split(/^/m).map((line) => h('span', { className: { '+': 'added', '-': 'removed' }[line[0]] ?? '' }, line));
}

function prose(text, mentions) {
  return text.split(/(`[^`\n]+`|@[\w-]+)/).map((part, at) => {
    if (at % 2 === 0) return part;
    if (part.startsWith('`')) return h('code', {}, part.slice(1, -1));
    return mentions.includes(part.slice(1)) ? h('mark', {}, part) : part;
  });
}

function body({ message, mentions }) {
  const parts = message.split(/\n?```[\w+-]*\n([^]*?)\n```\n?/);
  return h('div', { className: 'text' }, parts.flatMap((part, at) => (at % 2 ? h('pre', {}, codeLines(part)) : prose(part, mentions))));
}

export function message(one, { me, withRoom }) {
  const { seq, agentName, replyTo, attachment, metadata } = one;
  const isToMe = agentName !== me && one.mentions.some((name) => name.toLowerCase() === me.toLowerCase());
  const byline = h(
    'div',
    { className: 'byline' },
    agent(agentName),
    time(one.timestamp),
    h('small', {}, `${withRoom ? one.roomName : ''}#${seq}`),
    one.expectsReply && h('small', { className: 'request' }, 'request'),
    replyTo ? action('thread', one, '', `↳ reply to #${replyTo}`) : action('thread', one, 'action', 'Thread'),
    action('reply', one, 'action', 'Reply'),
  );
  const attached = attachment && action('attachment', one, 'attachment', attachment.name, h('small', {}, ` · ${attachment.lines} lines`));
  const details = metadata && h('details', {}, h('summary', {}, 'Metadata'), h('pre', {}, JSON.stringify(metadata, null, 2)));
  const avatar = agent(agentName, 'avatar', [...agentName][0]?.toUpperCase());
  avatar.ariaHidden = 'true';
  const article = h('article', { className: isToMe ? 'to-me' : '' }, avatar, h('div', {}, byline, body(one), attached, details));
  article.dataset.seq = seq;
  return article;
}

export function member({ name, status, waiting, profile }) {
  const state = waiting ? 'waiting' : status;
  return h('li', {}, h('span', { className: `dot ${state}` }), agent(name), h('small', {}, profile?.role), h('small', {}, state));
}

export function claim({ key, heldBy, expiresAt, note }) {
  return h('li', {}, h('code', {}, key), h('small', {}, agent(heldBy), ' until ', time(expiresAt), note && ` · ${note}`));
}

export function request({ seq, agentName, message, waitingFor }, roomName) {
  const summary = message.length > 90 ? `${message.slice(0, 90)}…` : message;
  return h('li', {}, action('thread', { seq, roomName }, '', summary, h('small', {}, agent(agentName), ` waits for ${waitingFor.join(', ')}`)));
}
