import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

import { joined } from '../../state/draft';
import { useDraft } from '../../state/drafts';
import { useAttempt } from '../../state/loading';
import { go, replaceRoute } from '../../state/route';
import { useStore } from '../../state/store';
import { Form, Problem } from '../parts';

const PLACE = { name: 'New room' };

/** Makes a room and goes on in its composer. What was typed after the name, while the room was made, goes there too. */
export function NewRoom(): VNode {
  const store = useStore();
  const name = useDraft(PLACE);
  const attempt = useAttempt();
  /** The name as it was typed, from when the room is made until the page has heard of it. */
  const [made, setMade] = useState<string>();
  const room = store.room(made?.trim());

  useLayoutEffect(() => {
    if (!room) return;
    const typed = store.drafts.get(PLACE).message;
    if (typed.startsWith(made!)) {
      store.drafts.clear(PLACE);
      store.drafts.change({ room }, { message: joined(store.drafts.get({ room }).message, typed.slice(made!.length)) });
    }
    store.drafts.compose({ room });
    setMade(undefined);
    go({ room: room.name });
    // The browser reports the new address only later, and a key that came before then would miss the composer.
    replaceRoute({ room: room.name });
  }, [room]);

  const make = (): void => {
    const typed = store.drafts.get(PLACE).message;
    if (made !== undefined) return;
    attempt.run(async () => {
      await store.client.tool('create_room', { roomName: typed.trim() });
      setMade(typed);
    });
  };
  return (
    <Form onSubmit={make}>
      <input {...name.field} aria-label="New room" placeholder="+ New room" autocomplete="off" required />
      <Problem text={attempt.problem} />
    </Form>
  );
}
