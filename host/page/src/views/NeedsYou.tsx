import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

import { useStore } from '../state/store';
import { RoomNeeds } from './needs/RoomNeeds';

export function NeedsYou(): VNode {
  const { needs } = useStore();
  const [permission, setPermission] = useState(globalThis.Notification?.permission);
  const hidden = needs.hidden.value;
  return (
    <div class="scroller sheet">
      {!needs.count.value && <p class="empty">{needs.open.value ? 'Nothing needs you.' : 'Loading…'}</p>}
      <RoomNeeds />
      <div class="buttons">
        {permission === 'default' && (
          <button class="button" onClick={() => Notification.requestPermission().then(setPermission)}>
            Notify me
          </button>
        )}
        {hidden.length > 0 && (
          <button class="button" onClick={() => hidden.forEach((need) => needs.dismiss(need, false))}>
            Show {hidden.length} dismissed
          </button>
        )}
      </div>
    </div>
  );
}
