// What the browser keeps of a sign-in. Each start of a server gives out another token, so one person's tabs may hold
// several. Signing out therefore goes by the person's name.

const TOKEN = 'token';
const HOLDER = 'token holder';
const lastSignOutKey = (name: string): string => `signed-out ${name.toLowerCase()}`;

interface Holder {
  name: string;
  /** When the person had last signed out, at the time that this token was stored. */
  lastSignOut: string | null;
}

/** Removes a token that was stored before its holder signed out, as in a tab that was closed or asleep then. */
function dropIfSignedOut(storage: Storage): void {
  const holder: Holder | null = JSON.parse(storage.getItem(HOLDER) ?? 'null');
  if (!holder || holder.lastSignOut === localStorage.getItem(lastSignOutKey(holder.name))) return;
  if (storage === sessionStorage) storage.clear();
  storage.setItem(TOKEN, '');
  storage.removeItem(HOLDER);
}

/** This tab's token, or else the one that signed in last. It is empty if there is none. */
export function storedToken(): string {
  [sessionStorage, localStorage].forEach(dropIfSignedOut);
  return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN) ?? '';
}

export function storeToken(token: string, name: string): void {
  const holder: Holder = { name, lastSignOut: localStorage.getItem(lastSignOutKey(name)) };
  for (const storage of [sessionStorage, localStorage]) {
    storage.setItem(TOKEN, token);
    storage.setItem(HOLDER, JSON.stringify(holder));
  }
}

/** Forgets a token that the server refuses. */
export function forgetToken(token: string): void {
  if (localStorage.getItem(TOKEN) === token) localStorage.removeItem(TOKEN);
  sessionStorage.setItem(TOKEN, '');
  sessionStorage.removeItem(HOLDER);
}

/** Ends every sign-in of this person in this browser. */
export function recordSignOut(name: string): void {
  localStorage.setItem(lastSignOutKey(name), String(Date.now()));
  [sessionStorage, localStorage].forEach(dropIfSignedOut);
}
