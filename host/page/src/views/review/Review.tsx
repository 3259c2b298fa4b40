// The panel that shows an attachment beside the conversation.

import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';

import { LONG_TIMEOUT_MS } from '../../server/client';
import type { Attachment } from '../../server/types';
import { useLive } from '../../state/loading';
import { go, route } from '../../state/route';
import { useStore } from '../../state/store';
import { asDiff, asPlain } from '../../text/diff';
import { Panel, Progress } from '../parts';
import { useRoom } from '../room';
import { Files } from './Files';
import type { Chosen } from './Rows';
import { Verdict } from './Verdict';

function download({ name, text }: Attachment): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function Review({ seq }: { seq: number }): VNode {
  const [store, { room }] = [useStore(), useRoom()];
  const [[wraps, setWraps], [isRaw, setIsRaw]] = [useState(true), useState(false)];
  const load = async (): Promise<Attachment & { sender?: string }> => {
    const [attachment, message] = await Promise.all([
      store.client.get<Attachment>(`attachments/${room.name}/${seq}`, LONG_TIMEOUT_MS),
      store.client.message(room.name, seq),
    ]);
    return { ...attachment, sender: message?.agentName };
  };
  const loaded = useLive(room.name, load);
  const attachment = loaded.value;
  const diff = useMemo(() => attachment && asDiff(attachment.text), [attachment?.sha256]);
  const files = useMemo(
    () => attachment && ((!isRaw && diff) || asPlain(attachment.name, attachment.text)),
    [attachment?.sha256, isRaw],
  );

  const onQuote = ([from, to]: Chosen): void => {
    store.drafts.change({ room }, { replyTo: seq, replyToName: attachment!.sender });
    store.drafts.quote({ room }, { seq, sha256: attachment!.sha256, from, to, isRaw });
    go({ ...route.value, view: undefined });
  };
  const tools = attachment && (
    <>
      <button class="button" aria-pressed={wraps} onClick={() => setWraps(!wraps)}>
        Wrap
      </button>
      {diff && (
        <button class="button" aria-pressed={isRaw} onClick={() => setIsRaw(!isRaw)}>
          Raw
        </button>
      )}
      <button class="button" onClick={() => download(attachment)}>
        Download
      </button>
    </>
  );
  return (
    <Panel title={attachment ? `${attachment.name} · #${seq} from ${attachment.sender}` : 'Attachment'} tools={tools}>
      <Progress of={loaded} />
      {files && <Files key={isRaw} files={files} wraps={wraps} onQuote={onQuote} />}
      {attachment && <Verdict seq={seq} attachment={attachment} isOwn={store.isMe(attachment.sender)} />}
    </Panel>
  );
}
