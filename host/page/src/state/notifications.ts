// The desktop notifications that this tab has shown.

import type { Need } from './needs';
import { go } from './route';

const shown = new Map<Notification, Need>();

export function notify([first, ...others]: Need[]): void {
  if (!first || document.hasFocus() || globalThis.Notification?.permission !== 'granted') return;
  const title = `${first.agentName ?? 'agent-rooms'} in ${first.roomName}${others.length ? `, and ${others.length} more` : ''}`;
  try {
    const notification = new Notification(title, { body: first.text, tag: first.key });
    shown.set(notification, first);
    notification.onclick = () => {
      focus();
      go({ view: 'needs' });
    };
  } catch {
    // Phones allow only a service worker to show notifications.
  }
}

/** Takes back every notification whose item is gone or has other words now, as after a redaction. */
export function keepNotificationsOf(needs: Need[]): void {
  for (const [notification, { key, text }] of shown) {
    if (needs.some((need) => need.key === key && need.text === text)) continue;
    notification.close();
    shown.delete(notification);
  }
}
