// The server. The token goes in a header and never in a cookie, so no other site can use it.

const RETRY_MS = 1000;
/** The server sends something every 15 seconds. */
const SILENCE_MS = 40_000;

export class SignInNeeded extends Error {}

export function useToken(token) {
  localStorage.setItem('token', token);
}

async function request(path, options) {
  const headers = { authorization: `Bearer ${localStorage.getItem('token')}` };
  const response = await fetch(`api/${path}`, { ...options, headers });
  if (response.status === 401) throw new SignInNeeded();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function get(path) {
  return (await request(path)).json();
}

export async function tool(name, args) {
  return (await request(`tools/${name}`, { method: 'POST', body: JSON.stringify(args) })).json();
}

/** Passes on the list of rooms whenever it changes, and reconnects for as long as the token is good. */
export async function followRooms(onRooms, onConnection) {
  for (;;) {
    const connection = new AbortController();
    try {
      const reader = (await request('events', { signal: connection.signal })).body.pipeThrough(new TextDecoderStream()).getReader();
      onConnection(true);
      for (let unfinished = ''; ; ) {
        const silence = setTimeout(() => connection.abort(), SILENCE_MS);
        const { value, done } = await reader.read().finally(() => clearTimeout(silence));
        if (done) break;
        const lines = (unfinished + value).split('\n');
        unfinished = lines.pop();
        const latest = lines.findLast((line) => line.startsWith('data:'));
        if (latest) await onRooms(JSON.parse(latest.slice('data:'.length)));
      }
    } catch (error) {
      if (error instanceof SignInNeeded) throw error;
    }
    connection.abort();
    onConnection(false);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}
