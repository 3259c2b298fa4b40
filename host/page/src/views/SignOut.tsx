import type { VNode } from 'preact';

import { signOut } from '../state/session';
import { useStore } from '../state/store';

/** Asks first, if signing out would discard something that the person has typed. */
export function SignOut(): VNode | null {
  const store = useStore();
  const onClick = (): void => {
    const count = store.drafts.all().length + store.outbox.of().length;
    if (!count) return signOut(store);
    store.question.value = {
      title: `Discard ${count} unsent ${count > 1 ? 'texts' : 'text'}?`,
      detail: 'Signing out removes your drafts and your unsent messages from this browser, in all its tabs.',
      verb: 'Discard and sign out',
      act: async () => signOut(store),
    };
  };
  if (!store.client.token) return null;
  return (
    <button class="link" onClick={onClick}>
      Sign out
    </button>
  );
}
