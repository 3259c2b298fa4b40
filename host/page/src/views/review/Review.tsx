// The panel that shows an attachment beside the conversation. One that is a task's diff is shown as that version.

import type { VNode } from 'preact';

import type { TaskRecord } from '../../server/histories';
import type { Message } from '../../server/types';
import { useLive, useStored } from '../../state/loading';
import { useStore } from '../../state/store';
import { Panel, Progress } from '../parts';
import { useRoom } from '../room';
import { Reader } from './Reader';
import { Verdict } from './Verdict';
import { titleOf, VersionView } from './VersionView';

function Plain({ message: { seq, agentName } }: { message: Message }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const loaded = useLive(room.name, () => client.attachment(room.name, seq));
  const attachment = loaded.value;
  const place = { room, name: `Review of #${seq}` };
  return (
    <>
      <Progress of={loaded} />
      {attachment && <Reader seq={seq} attachment={attachment} place={place} />}
      {attachment && <Verdict seq={seq} sender={agentName} attachment={attachment} place={place} />}
    </>
  );
}

export function Review({ seq }: { seq: number }): VNode {
  const [{ client }, { room }] = [useStore(), useRoom()];
  const stored = useStored(room.name, () => client.message(room.name, seq));
  const loaded = useLive(room.name, () => client.get<TaskRecord | null>(`task/${room.name}?attachment=${seq}`));
  const [message, record] = [stored.value, loaded.value];
  const version = record?.versions.find(({ diffSeq }) => diffSeq === seq);
  const title = message
    ? `${message.attachment?.name ?? 'Attachment'} · #${seq} from ${message.agentName}`
    : 'Attachment';
  return (
    <Panel title={version ? titleOf(record!, version) : title}>
      <Progress of={record === undefined || version ? loaded : stored} />
      {version ? (
        <VersionView record={record!} version={version} />
      ) : (
        record !== undefined && message && <Plain message={message} />
      )}
    </Panel>
  );
}
